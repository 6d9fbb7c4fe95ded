"""Plain text: one URL a line."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from ..model.entries import Entry
from ..model.errors import FormatError
from ..model.wording import option, shown
from ..values.columns import Columns, from_columns
from ..values.kinds import PAGE_URL
from ..values.urls import encode_urls, is_absolute
from .context import Found
from .detect import URL_START, Candidate
from .lines import LineReader
from .table.shape import has_heading, is_header
from .writer import ListWriter

# A space can be part of a sloppy URL. Next to one of these, it starts a remark instead.
_REMARK = r"(?:/|\.html?|\.php|[,;])\s|\s(?:[-–|(]\s?|\d{1,4}[-/.]\d\d?[-/.]\d\d)|\s\s"
_MEANT_BREAK = r"(?i)<br ?/?>|(?:\\r)?\\n(?=https?://|\Z)"
# Lists that were joined without a line break: the site's address comes again inside the path.
_JOINED = r"(\w+://[^/?#]{1,300}+/)[^?#]*?[^\W_]\1"
_URL_LINE = rb'(?:"|\xe2\x80\x9c)?%b|(?:/|www\.)[\w/][^\s<>]*\Z' % URL_START
# Real lists hold comments and PHP's warnings too, so those are no sign of an error message.
_NO_PROSE = r"#|<!--|<br ?/?>\Z|.* on line (?:<b>)?\d"
_SENTENCE = r"\A[^\s/]+ +\S|\s[^\W\d]+ [^\W\d]+\W*\Z"
_MOST_QUOTED_URLS = 3
_MOST_PROSE_BYTES = 2**13


def recognises(first: Candidate) -> bool | None:
    """Whether a line is a URL, or one that lacks its scheme or its host."""
    if not re.match(_URL_LINE, first.line):
        return False
    if not first.settings.is_from_a_site:
        return True
    # A site's error text may quote a few URLs below its words, or one above them.
    lines, more_may_come = first.lines(10)
    start = first.head[: min(first.start, _MOST_PROSE_BYTES)]
    above = [line for line in _prose(start.splitlines()) if not has_heading(line)]
    if sum(1 for line in lines if re.match(_URL_LINE, line)) > (_MOST_QUOTED_URLS if above else 1):
        return True
    if more_may_come:
        return None
    below = list(takewhile(lambda line: b"Fatal error" not in line, lines))
    if words := above or [line for line in _prose(below) if re.search(_SENTENCE, line)]:
        raise FormatError(
            f"not a sitemap: it looks like a message that quotes a URL, and says "
            f"'{shown(words[0])}'; if it is a list, give {option('source_format=txt')}"
        )
    return True


def _prose(lines: Sequence[bytes | bytearray]) -> list[str]:
    texts = (line.decode(errors="replace").strip().strip("\ufeff") for line in lines)
    return [text for text in texts if text and not re.match(_NO_PROSE, text)]


class TextReader(LineReader):
    """Headings and # comments are noted; any other line that is no URL is a lost entry."""

    #: Whether the list has begun. Before that, a line that is not a URL counts as a heading.
    _begun = False
    #: The line of a table's header that was found among the URLs, or 0.
    _table_from = 0
    _count = 0
    #: The delimiters that every URL so far has held.
    _shared = ",;|"

    def read(self, lines: list[str], first: int) -> Iterator[Found]:
        joined = "".join(lines)
        has_one_url_a_line = joined.count("://") == len(lines) and "\\" not in joined
        locs = PAGE_URL.read_clean(lines) if has_one_url_a_line else None
        numbers: range | list[int] = range(first, first + len(lines))
        if locs is None:
            found = [
                (self._url(part, number), number)
                for number, line in zip(numbers, lines)
                for part in self._parts(line, number)
            ]
            locs = [u for u, _ in found if u]
            numbers = [n for u, n in found if u]
        self._begun = self._begun or bool(locs)
        self._count += len(locs)
        self._shared = "".join(d for d in self._shared if all(d in loc for loc in locs))
        columns = {"loc": locs, "source": [self.context.settings.source] * len(locs)}
        yield Found(from_columns(Entry, columns, len(locs)), numbers)
        if self._table_from:
            reason = f"this line heads a table; read it with {option('source_format=csv')}"
            raise FormatError(reason, line=self._table_from)

    def may_be_cut_off(self, line: str) -> bool:
        return True

    def close(self, cut_off: bool) -> Iterator[Found]:
        yield from super().close(cut_off)
        if self._shared and self._count > 1:
            self.context.log.problem("list-like-table", 1, self._shared[0])

    def _parts(self, line: str, number: int) -> list[str]:
        """A script that lists URLs may print <br>, or a backslash and an n, for a line break."""
        if ("<" not in line and "\\" not in line) or not is_absolute(line):
            return [line]
        parts = re.split(_MEANT_BREAK, line, maxsplit=self.context.settings.limits.entry_elements)
        if len(parts) > 1:
            self.context.log.once("markup-malformed", number, "<br> or \\n stands for a line break")
        return parts

    def _url(self, line: str, number: int) -> str | None:
        line = line.strip().strip("\ufeff\u200b\x1a")
        if not line or self._table_from:
            return None
        like_url = re.search(r"://|\A\W?(?:\.{0,2}/|www\.|[\w-]+(?:\.[\w-]+)+(?:/|\Z))", line)
        if not like_url and self._begun and is_header(line):
            # Otherwise the table's rows would be read as URLs that hold commas.
            self._table_from = number
            return None
        is_comment = line[0] == "#" or (line.startswith("<!--") and line.endswith("-->"))
        if not is_comment and " " in line and self.context.log.notice_failure(line, number):
            return None
        if is_comment or (not like_url and (not self._begun or line[-1] == ":")):
            self.context.log.problem("line-ignored", number, line)
            return None
        self._begun = True
        if comment := re.search(r"\s#(?:\s|\Z)", line):
            self.context.log.problem("line-ignored", number, line[comment.start() + 1 :])
            line = line[: comment.start()].rstrip()
        if "://" in line[:9] and (re.search(_REMARK, line) or re.match(_JOINED, line)):
            self.context.log.problem("url-damaged", number, line)
            return None
        url: str | None = self.context.values.read(PAGE_URL, "the URL", line, number)
        return url


class TextWriter(ListWriter):
    """Writes the URLs alone."""

    def records(self, entries: list[Entry], columns: Columns) -> Sequence[str]:
        return [url + "\n" for url in encode_urls(columns["loc"])]
