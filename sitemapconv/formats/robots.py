"""The `Sitemap:` lines of a robots.txt."""

import re
from collections.abc import Iterator

from ..model.entries import Entry
from ..model.wording import option
from ..values.kinds import Url
from .context import Found
from .detect import Candidate
from .lines import LineReader
from .robots_lines import RobotsLine, parse_line

_URL = Url(page=True, any_relative=True)
_FIRST_LINE = rb"(?i)(?:user-agent|(?:dis)?allow|crawl-delay)\s*:|site-?map\s*:\s*(?:https?:|/)"


def recognises(first: Candidate) -> bool:
    """Whether a line is a rule of a robots.txt."""
    return bool(re.match(_FIRST_LINE, first.line))


def _sitemap_line(line: str) -> RobotsLine | None:
    parsed = parse_line(line)
    return parsed if parsed and parsed.field == "sitemap" else None


class RobotsReader(LineReader):
    """Each line that names a sitemap gives an entry of the kind "sitemap"."""

    _has_rules = False
    #: Whether the line before was a `Sitemap:` without a value.
    _awaits_url = False

    def read(self, lines: list[str], first: int) -> Iterator[Found]:
        entries = []
        numbers = []
        for number, line in enumerate(lines, first):
            text = self._named(line, number)
            if text and (url := self.context.values.read(_URL, "the sitemap", text, number)):
                entries.append(Entry(url, "sitemap", source=self.context.settings.source))
                numbers.append(number)
        self.context.facts.lists_sitemaps = True
        yield Found(entries, numbers)

    def may_be_cut_off(self, line: str) -> bool:
        # An address that ends in .xml or .gz counts as complete. If it was cut off after all, the
        # error in fetching it shows that.
        names_a_sitemap = _sitemap_line(line) or line.lstrip().startswith("http")
        return bool(names_a_sitemap) and not line.rstrip().endswith((".xml", ".gz"))

    def _named(self, line: str, number: int) -> str | None:
        """The address of the sitemap that a line names."""
        problem = self.context.log.problem
        bare = line.partition("#")[0].strip()
        if not bare:
            return None
        awaited = self._awaits_url
        self._awaits_url = False
        if sitemap := _sitemap_line(line):
            if not sitemap.has_colon:
                problem("value-form", number, "a Sitemap line without its colon")
            if not sitemap.value.strip():
                problem("value-empty", number, "Sitemap:")
                self._awaits_url = True
                return None
            return sitemap.value
        if bare.lower().startswith(("http://", "https://")):
            if awaited or re.search(r"(?i)sitemap|\.xml(?:\.gz)?\Z", bare):
                problem("value-form", number, "a sitemap's address without Sitemap:")
                return bare
            if self._has_rules:
                problem("line-ignored", number, bare)
            else:
                advice = f"no robots.txt lists pages; try {option('source_format=txt')}"
                problem("entry-unreadable", number, advice)
        elif "<loc>" in bare:
            advice = f"XML follows a robots.txt; try {option('source_format=xml')}"
            self.context.log.once("unreadable", number, advice)
        elif not self.context.log.notice_failure(bare, number):
            self._has_rules = True
        return None
