"""Groups pages by their place and by the name of their sitemap, in tallies that stay small."""

import re

from ...values.tally import MOST_KEYS, Tally


def sitemap_section(source: str) -> str:
    """What a sitemap's name says that it lists: "products" for sitemap_products_1.xml."""
    name = re.split(r"[/\\]", source.partition("?")[0].rstrip("/"))[-1].lower()
    words = re.findall(r"[^\W\d_]+", re.sub(r"\.(?:xml|gz|txt|php)\b|site-?maps?|\bwp-", " ", name))
    return "-".join(dict.fromkeys(words))[:60] or "sitemap"


class PlaceTally(Tally):
    """Past 20,000 places, the deepest rare ones are counted in the folder above them."""

    def _shrink(self) -> None:
        for depth in (3, 2, 1):
            for place, _ in self.counts.most_common()[MOST_KEYS // 10 :]:
                if place.count("/") == depth:
                    above = place.rpartition("/")[0]
                    time = self.newest.pop(place, 0)
                    self.counts[above] += self.counts.pop(place)
                    self.newest[above] = max(self.newest.get(above, 0), time)
            if len(self.counts) <= MOST_KEYS // 2:
                return
        super()._shrink()
