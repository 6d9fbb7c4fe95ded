"""Finds the first line of a document that shows its format, and asks the formats about it."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from ..model.entries import Record
from ..model.errors import FormatError
from ..model.wording import option
from . import FORMATS, UNKNOWN, Format, xml_reader
from .context import FormatReader, ReadContext, ReadSettings
from .problem_log import ProblemLog

#: Turns the bytes of a text file into UTF-8, and reports its problems to the log.
Decode = Callable[[Iterable[bytes], ProblemLog], Iterator[bytes]]

URL_START = rb"(?i:https?|ftp)://"
# The first line of an error page, which may go on to give the address of some help.
ERROR_PAGE = (
    rb"(?i)(?:error )?(?:[45]\d\d\W+)?(?:access denied|forbidden|not found|unauthori[sz]ed)\W*"
)

# Any tag but the <br> and <b> of a PHP warning, which may also stand before a list.
_MARKUP = rb"<(?:[?!]|(?!br?[ />]|https?:)[A-Za-z][\w:.-]*[\s/>])"
_LINE = rb"(?:\s|\xef\xbb\xbf|\xc2\xa0|\xe2\x80\x8b)*+([^\r\n]*)"
# A line that starts like this is data, whatever markup it holds.
_DATA = rb'#|[{\[]|> |[-*+] \[|"?' + URL_START
_BULLET = rb"(?:[-*+]|\d{1,9}[.)])\s+"
_MARKDOWN_LINK = _BULLET + rb"[^\[]*+\[.*\]\("
# Below a heading, a bare URL or a reference in a list is a link too.
_LISTED_LINK = _BULLET + rb".*(?:\][(\[]|https?://)"
# This one format stands for all the XML formats, which the engine tells apart by the root.
_ANY_XML = next(format for format in FORMATS.values() if format.syntax)
# The search ends after this much text that shows no format. Each line adds a fixed cost to its
# length.
_MOST_SEARCHED = 2**20
_LOOK_AHEAD = 2**16
# JSON may be all on one line, so it is judged by this much of its start.
_JSON_HEAD = 4096


class Candidate(Record, frozen=True):
    """A line that may show the format. A format's `recognises` answers yes, no, or None to wait."""

    line: bytes
    head: bytearray
    start: int
    is_final: bool
    settings: ReadSettings

    def lines(self, count: int) -> tuple[list[bytes], bool]:
        """The first whole lines from this one on, and whether waiting may bring more of them."""
        text = self.head[self.start : self.start + _LOOK_AHEAD] + (b"\n" if self.is_final else b"")
        whole = text[: max(text.rfind(b"\n"), text.rfind(b"\r"), 0)]
        lines = [m[0].rstrip() for m in islice(re.finditer(rb"\S[^\r\n]*+", whole), count)]
        return lines, len(lines) < count and not self.is_final and len(text) < _LOOK_AHEAD


# These two tests run on every list and table. They are here so that their readers need not be
# imported for that.
def is_json_feed(first: Candidate) -> bool | None:
    """Whether a JSON document starts here that gives JSON Feed's version, or its items."""
    if not first.line.startswith(b"{"):
        return False
    head = first.head[first.start : first.start + _JSON_HEAD]
    if re.search(rb'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org', first.line[:_JSON_HEAD]):
        return True
    if re.search(rb'"(?:loc|kind)"\s*:', first.line[:_JSON_HEAD]):  # A row of JSON Lines.
        return False
    if re.search(rb'"items"\s*:\s*\[|"https?:[\\/]+jsonfeed\.org/', head):
        return True
    return None if len(head) < _JSON_HEAD and not first.is_final else False


def is_markdown_list(first: Candidate) -> bool | None:
    """Whether a line is a link in a Markdown list, or stands between a heading and such links."""
    if first.line[:1] in b"-*+1" and re.match(_MARKDOWN_LINK, first.line):
        return True
    if not first.head[: first.start].lstrip().startswith(b"#"):
        return False
    if re.match(rb'"?(?:\w+://|/|www\.)|(?i:user-agent|sitemap|(?:dis)?allow)\s*:', first.line):
        return False
    lines, more_may_come = first.lines(200)
    if any(re.match(_LISTED_LINK, line) for line in lines):
        return True
    return None if more_may_come else first.line.startswith(b"> ")


class Detector:
    """Gathers the start of a document until its format shows."""

    def __init__(self, settings: ReadSettings) -> None:
        self._settings = settings
        self.head = bytearray()
        #: Where the current line starts in `head`.
        self._at = 0
        #: How far that line has been searched for markup, while it is unfinished.
        self._searched_until = 0
        #: The work done so far, which `_MOST_SEARCHED` bounds.
        self._effort = 0
        #: Whether the current line starts as `_DATA` does.
        self._is_data = False

    def line_reached(self) -> int:
        """The line on which the text fed so far ends."""
        return self.head.count(b"\n") + 1

    def feed(self, data: bytes, final: bool = False) -> Format | None:
        """The format, `UNKNOWN` if the text has none, or None if it is too early to say."""
        head = self.head
        head += data
        if head.startswith(b"<?xml"):
            return _ANY_XML
        markup = re.compile(_MARKUP)
        # A long unfinished line is looked at again only when there is something new to see.
        is_long = len(head) - self._at > 4096 and self._searched_until and not final
        goes_on = is_long and head[self._at] != ord("{") and not re.search(rb"[\r\n]", data)
        if goes_on and (self._is_data or not markup.search(head, self._searched_until - 64)):
            self._searched_until = len(head)
            return None
        while match := re.compile(_LINE).match(head, self._at):
            line = bytes(match[1])
            self._at = match.start(1)
            self._is_data = bool(re.match(_DATA, line))
            if not self._is_data and markup.search(head, self._at, match.end() + 1):
                return _ANY_XML
            is_long_json = line.startswith(b"{") and len(line) >= _JSON_HEAD
            if not line or not (final or match.end() < len(head) or is_long_json):
                self._searched_until = len(head)
                return UNKNOWN if final else None
            self._effort += 10
            if not line.startswith(b"#"):
                candidate = Candidate(line.rstrip()[:8192], head, self._at, final, self._settings)
                for format in FORMATS.values():
                    answer = format.recognises(candidate) if format.recognises else False
                    if answer is None:
                        return None
                    if answer:
                        return format
                if b"\0" in line.strip(b"\0") or re.fullmatch(ERROR_PAGE, line):
                    break
                self._effort += len(line) + 100
            if self._effort > _MOST_SEARCHED:
                break
            self._at = match.end()
        return UNKNOWN


def no_table_for_where() -> FormatError:
    """The error for `where` when no source is a table."""
    return FormatError(
        f"{option('where')} chooses rows of a table, and no source is one; use {option('include')}"
    )


def new_reader(format: Format, context: ReadContext, decode: Decode) -> FormatReader:
    """A reader for one document. A binary format's reader uses `decode` for the text in it."""
    context.facts.format = format.name if format.reader else None  # The root tells which XML it is.
    arguments = (context, decode) if format.magic else (context,)
    reader: FormatReader = (format.reader or xml_reader)(*arguments)
    return reader
