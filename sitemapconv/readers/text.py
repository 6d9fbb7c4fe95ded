"""Plain text: one URL a line."""

import re
from collections.abc import Iterator

from ..core.model import Entry, from_columns
from ..core.values import PAGE_URL
from .lines import LineReader

# A space can be part of a sloppy URL. After these, or before these, it starts a remark.
_REMARK = r"(?:/|\.html?|\.php|[,;])\s|\s(?:[-–|(]\s?|\d{1,4}[-/.]\d\d?[-/.]\d\d)|\s\s"


class TextReader(LineReader):
    """Headings and # comments are noted; any other line that is no URL is a lost entry."""

    format = "txt"
    _begun = False

    def read(self, lines: list[str], first: int) -> Iterator[list[Entry]]:
        locs = PAGE_URL.read_clean(lines)
        numbers: range | list[int] = range(first, first + len(lines))
        if locs is None:
            found = [(self._url(line, n), n) for n, line in zip(numbers, lines) if line.strip()]
            locs, numbers = [u for u, _ in found if u], [n for u, n in found if u]
        self._begun = self._begun or bool(locs)
        columns = {"loc": locs, "source": [self.document.source] * len(locs)}
        yield from self.document.observed(from_columns(Entry, columns, len(locs)), numbers)

    def _url(self, line: str, number: int) -> str | None:
        line = line.strip().strip("\ufeff\u200b\x1a")
        if not line:
            return None
        like_url = re.search(r"://|\A\W?(?:\.{0,2}/|www\.|[\w-]+(?:\.[\w-]+)+(?:/|\Z))", line)
        if line[0] == "#" or (not like_url and (not self._begun or line[-1] == ":")):
            self.document.problem("line-ignored", number, line)
            return None
        self._begun = True
        if comment := re.search(r"\s#(?:\s|\Z)", line):
            self.document.problem("line-ignored", number, line[comment.start() + 1 :])
            line = line[: comment.start()].rstrip()
        if "://" in line[:9] and re.search(_REMARK, line):
            self.document.problem("url-damaged", number, line)
            return None
        url: str | None = self.document.value(PAGE_URL, "the URL", line, number)
        return url
