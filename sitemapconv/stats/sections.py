"""Groups URLs into the sections of a site, in tallies that stay small."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from heapq import nlargest
from urllib.parse import unquote

from ..values.locales import is_language

# The host, and up to three folders. A folder is followed by more of the path, except that a
# language's home page, such as /en/, counts as inside that language.
_FOLDERS = re.compile(
    r"^\w+://(?:[^/\n@]*+@)?+([^/\n]*+"
    r"(?:/[a-z]{2}(?:[-_][a-zA-Z]{2,4})?(?=/?(?:[?#]|$))|/(?:/*+[^/?#\n]++/(?=/*+[^/?#\n])){0,3})).*",
    re.MULTILINE,
)
_MOST_KEYS = 20_000


def places(urls: Sequence[str]) -> list[str]:
    """For each normalised URL, its host and leading folders. Many URLs share one."""
    return _FOLDERS.findall("\n".join(urls))


@lru_cache(maxsize=4096)
def locate(place: str) -> tuple[str, str | None, str]:
    """The host, the language prefix and the section, such as /blog/2024/, of a place."""
    host, _, path = place.partition("/")
    folders = [folder for folder in path.split("/") if folder]
    language = None
    if (
        folders
        and len(folders[0]) <= 10
        and is_language(code := folders[0].replace("_", "-").lower())
    ):
        language, folders = code, folders[1:]
    elif not path.endswith("/"):  # A short page name that is no language.
        folders = []
    section = "".join(f"/{folder[:100]}" for folder in folders[:2]) + "/"
    return host, language, unquote(section.replace("%2F", "%252F"))


def top_level(section: str) -> str:
    """/blog/ for /blog/2024/."""
    return section[: section.find("/", 1) + 1] or "/"


def sitemap_section(source: str) -> str:
    """What a sitemap's name says that it lists: "products" for sitemap_products_1.xml."""
    name = re.split(r"[/\\]", source.partition("?")[0].rstrip("/"))[-1].lower()
    words = re.findall(r"[^\W\d_]+", re.sub(r"\.(?:xml|gz|txt|php)\b|site-?maps?|\bwp-", " ", name))
    return "-".join(dict.fromkeys(words))[:60] or "sitemap"


class Tally:
    """Counts by key, with each key's newest day. Past 20,000 keys, the rarest are forgotten."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.newest: dict[str, int] = {}
        #: Whether counts may be too low, and rare keys missing.
        self.approximate = False

    def add(
        self, counts: Iterable[str] | Mapping[str, int], newest: Mapping[str, int] | None = None
    ) -> None:
        """Count keys. Days are ordinals."""
        self.counts.update(counts)
        for key, day in (newest or {}).items():
            if day > self.newest.get(key, 0):
                self.newest[key] = day
        if len(self.counts) > _MOST_KEYS:
            self.approximate = True
            self.counts = Counter(
                dict(nlargest(_MOST_KEYS // 4, self.counts.items(), key=lambda item: item[1]))
            )
            self.newest = {key: self.newest[key] for key in self.counts if key in self.newest}

    def merge(self, other: "Tally", dated: bool = True) -> None:
        """Take in another tally, with its dates or without."""
        self.add(other.counts, other.newest if dated else None)
        self.approximate |= other.approximate

    def largest(self, most: int | None = None) -> dict[str, int]:
        """The counts, largest first."""
        return dict(sorted(self.counts.items(), key=lambda item: (-item[1], item[0]))[:most])
