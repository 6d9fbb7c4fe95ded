"""The `Sitemap:` lines of a robots.txt."""

import re
from collections.abc import Iterator

from ..core.model import Entry
from ..core.values import Url
from .lines import LineReader

_SITEMAP = re.compile(r"[\s\ufeff]*site-?map\s*:([^#]*)", re.IGNORECASE)
_URL = Url(page=True, any_relative=True)


class RobotsReader(LineReader):
    """Each line that names a sitemap gives an entry of the kind "sitemap"."""

    format = "robots"

    def read(self, lines: list[str], first: int) -> Iterator[list[Entry]]:
        entries, numbers = [], []
        for number, line in enumerate(lines, first):
            match = _SITEMAP.match(line)
            if match and not match[1].strip():
                self.document.problem("value-empty", number, "Sitemap:")
            elif match and (url := self.document.value(_URL, "the sitemap", match[1], number)):
                entries.append(Entry(url, "sitemap", source=self.document.source))
                numbers.append(number)
        self.document.lists_sitemaps = True
        yield from self.document.observed(entries, numbers)
