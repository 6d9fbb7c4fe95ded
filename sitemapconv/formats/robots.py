"""The `Sitemap:` lines of a robots.txt."""

import re
from collections.abc import Iterator

from ..model import Entry
from ..values.kinds import Url
from .lines import LineReader

_SITEMAP = re.compile(r"[\s\ufeff]*site-?maps?(?:\s*(:)|\s+(?=https?://))([^#]*)", re.IGNORECASE)
_URL = Url(page=True, any_relative=True)


class RobotsReader(LineReader):
    """Each line that names a sitemap gives an entry of the kind "sitemap"."""

    format = "robots"
    _has_rules = _awaits_url = False

    def read(self, lines: list[str], first: int) -> Iterator[list[Entry]]:
        entries, numbers = [], []
        for number, line in enumerate(lines, first):
            text = self._named(line, number)
            if text and (url := self.document.value(_URL, "the sitemap", text, number)):
                entries.append(Entry(url, "sitemap", source=self.document.source))
                numbers.append(number)
        self.document.lists_sitemaps = True
        yield from self.document.observed(entries, numbers)

    def _named(self, line: str, number: int) -> str | None:
        """The address of the sitemap that a line names."""
        problem, bare = self.document.problem, line.partition("#")[0].strip()
        if not bare:
            return None
        awaited, self._awaits_url = self._awaits_url, False
        if match := _SITEMAP.match(line):
            if not match[1]:
                problem("value-form", number, "a Sitemap line without its colon")
            if not match[2].strip():
                problem("value-empty", number, "Sitemap:")
                self._awaits_url = True
                return None
            return match[2]
        if bare.lower().startswith(("http://", "https://")):
            if awaited or re.search(r"(?i)sitemap|\.xml(?:\.gz)?\Z", bare):
                problem("value-form", number, "a sitemap's address without Sitemap:")
                return bare
            if self._has_rules:
                problem("line-ignored", number, bare)
            else:
                problem("entry-unreadable", number, "no robots.txt lists pages; try -f txt")
        elif "<loc>" in bare:
            self.document.once("unreadable", number, "XML follows a robots.txt; try -f xml")
        else:
            self._has_rules = True
        return None
