"""A table of old and new URLs, as people keep it in a spreadsheet."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice

import msgspec

from ..formats import FORMATS
from ..formats.context import ReadContext
from ..formats.table.binary import errors_as_damage
from ..formats.table.cells import cell_text
from ..formats.table.formulas import NO_VALUE, WITHOUT_VALUE
from ..formats.table.shape import DELIMITERS, heading
from ..formats.table.sheets import rows_of, sheets_of
from ..model.entries import Record
from ..model.errors import FormatError, SitemapError, SourceError
from ..model.limits import DEFAULT_LIMITS
from ..model.wording import shown
from ..options import UrlMapSource
from ..parse.decoding import as_utf8
from ..parse.gunzip import Gunzip
from ..values.urls import is_absolute, normalise, without_credentials

_OLD = {"old", "from", "source", "origin", "original", "current", "legacy", "previous"}
_NEW = {"new", "to", "target", "destination", "final"}
# A host without its scheme. A first segment such as `about.html` is a file.
_HOST = r"(?:[\w-]+\.)+(?!(?:s?html?|php|aspx?|jsp|cfm|pdf)\b)[a-z]{2,}(?::\d+)?(?:[/?]|\Z)"
_PADDING = r"[\s\u200b\ufeff]*+"
# What a spreadsheet leaves of a formula that it did not calculate, or could not.
_FAILED = re.compile(rf"{NO_VALUE}|=[\w\"$]|#[A-Z/0]+[!?]\Z")
_FIRST_ROWS = 100

Rows = list[list[str]]


class Move(Record, frozen=True):
    """One row. Each side is a URL, `//host/path` or a path. `new` is empty if none is known."""

    old: str
    new: str
    #: Its line, and what `redirects` called it if that wrote the table.
    line: int = 0
    match: str = ""


class UrlMap:
    """Finds the row for a URL, whatever its scheme, its percent-encoding or its final slash."""

    def __init__(self, source: UrlMapSource) -> None:
        self.name = "the map" if isinstance(source, Mapping) else os.fspath(source)
        self._exact: dict[str, Move] = {}
        #: For each key without its final slash, the first key in `_exact` that gives it.
        self._loose: dict[str, str] = {}
        try:
            if isinstance(source, Mapping):
                self._add(Move(_address(old), _address(new)) for old, new in source.items())
            else:
                self._add(move for rows in _tables(self.name) for move in _moves(rows))
            if not self._exact:
                raise FormatError("it has no rows of an old and a new URL")
        except SitemapError as error:
            error.source = self.name
            raise

    def _add(self, moves: Iterable[Move]) -> None:
        for move in moves:
            earlier = self._exact.setdefault(key := _key(move.old), move)
            if move.new and not earlier.new:
                self._exact[key] = move
            elif move.new and _key(move.new) != _key(earlier.new):
                both = f"{shown(move.new)} here, and to {shown(earlier.new)} on line {earlier.line}"
                raise FormatError(f"{shown(move.old)} goes to {both}", line=move.line)
            self._loose.setdefault(_without_slash(key), key)

    def __iter__(self) -> Iterator[Move]:
        return iter(self._exact.values())

    def __len__(self) -> int:
        return len(self._exact)

    def find(self, url: str) -> Move | None:
        """A row that names the URL's host beats one that gives only a path."""
        with_host = _key(url)
        path = with_host[with_host.find("/", 2) :]
        if move := self._exact.get(with_host) or self._exact.get(path):
            return move
        key = self._loose.get(_without_slash(with_host)) or self._loose.get(_without_slash(path))
        return self._exact[key] if key else None


def completed(address: str, origin: str) -> str:
    """A URL, `//host/path` or a path as a URL, with what it lacks taken from `origin`."""
    if address.startswith("//"):
        return origin.partition("//")[0] + address
    return origin + address if address.startswith("/") else address


def _key(address: str) -> str:
    url = normalise(without_credentials(completed(address, "https://-")))
    return url.partition(":")[2].removeprefix("//-")


def _without_slash(key: str) -> str:
    return re.sub(r"/(?=[?#]|\Z)", "", key, count=1)


def _address(cell: str, line: int = 0) -> str:
    text = cell.strip().strip("\u200b\ufeff")
    if text and "://" not in text.partition("?")[0] and not text.startswith("/"):
        text = ("//" if re.match(_HOST, text, re.IGNORECASE) else "/") + text
    if text and not is_absolute(completed(text, "https://a")):
        raise _no_address(text, line)
    return text


def _no_address(cell: str, line: int, advice: str = "") -> FormatError:
    what = WITHOUT_VALUE if NO_VALUE in cell else f"'{shown(without_credentials(cell))}'"
    return FormatError(f"{what} is no URL or path{advice}", line=line)


def _is_address(cell: str) -> bool:
    return bool(re.match(rf"(?i){_PADDING}(?:/|https?://|{_HOST})", cell))


def _tables(path: str) -> Iterator[Rows]:
    """The cells of each sheet of a workbook, of JSON Lines, or of text with any delimiter."""
    try:
        with open(path, "rb") as file:
            data = b"".join(Gunzip(ReadContext(), in_transit=False).feed(file.read(), final=True))
    except OSError as error:
        raise SourceError(f"cannot be read: {error.strerror}") from error
    if data.startswith(FORMATS["xlsx"].magic):
        with errors_as_damage("workbook"):
            check_size = partial(DEFAULT_LIMITS.check_ratio, compressed=len(data))
            for sheet in sheets_of(io.BytesIO(data), check_size):
                yield list(rows_of(sheet, ReadContext(), urls_wanted=2))
        return
    text = as_utf8(data).decode()
    try:
        if text.startswith("{"):
            rows = msgspec.json.Decoder(dict[str, object]).decode_lines(text)
            yield [list(rows[0]), *([cell_text(row.get(key)) for key in rows[0]] for row in rows)]
        else:
            yield list(_split(text, max(DELIMITERS + " ", key=lambda d: _pairs(text, d))))
    except (msgspec.MsgspecError, csv.Error) as error:
        raise FormatError(f"it is no table: {error}") from None


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    if delimiter == " ":  # The lines of a map for nginx end in a semicolon.
        text = re.sub(r"(?m);[ \r]*$", "", text)
    return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)


def _pairs(text: str, delimiter: str) -> int:
    """How many of the first rows this delimiter gives two addresses, or the headings for them."""
    rows = islice(_split(text[: 2**16], delimiter), _FIRST_ROWS)
    return sum(sum(map(_is_address, row)) > 1 or all(_headed(row)) for row in rows)


def _headed(row: list[str]) -> list[list[int]]:
    """The columns whose heading means old, and those whose heading means new."""
    words = [set() if _is_address(cell) else set(heading(cell).split()) for cell in row]
    pairs = (_OLD, _NEW), (_NEW, _OLD)
    return [[i for i, w in enumerate(words) if w & own and not w & other] for own, other in pairs]


def _moves(rows: Rows) -> Iterator[Move]:
    """The two columns are those that a header names, or else those that hold addresses."""
    first = rows[:_FIRST_ROWS]
    filled = sorted({i for row in first for i, cell in enumerate(row) if _is_address(cell)})
    header_line = next((line for line, row in enumerate(first, 1) if all(_headed(row))), 0)
    header = rows[header_line - 1] if header_line else []
    # `Old title` may stand beside `Old URL`.
    sides = ([i for i in side if i in filled] or side for side in _headed(header))
    columns = list(chain(*sides)) or filled
    if len(columns) > 2:
        numbers = ", ".join(str(index + 1) for index in sorted(columns))
        advice = "head two of them 'old' and 'new'"
        raise FormatError(f"columns {numbers} could each be meant; {advice}")
    columns = columns + [i for i, label in enumerate(header) if heading(label) == "match"][:1]
    for line, row in enumerate(rows[header_line:] if columns else (), header_line + 1):
        cells = [row[index] if index < len(row) else "" for index in columns]
        # Without a header, any column that a formula fills may be one of the two.
        if failed := next(filter(_FAILED.match, cells if header else row), None):
            raise _no_address(failed, line)
        if len(cells) < 2:
            continue
        old, new, *match = cells
        is_a_move = header or _is_address(old) or _is_address(new)
        if not (is_a_move and old.strip()) or old.startswith("#") or all(_headed(row)):
            continue
        if header and any(cell.strip() for cell in row[len(header) :]):
            raise FormatError("the row has too many cells; quote URLs that hold commas", line=line)
        new = "" if new.strip() == "#N/A" else new  # A spreadsheet's lookup found nothing.
        # Among URLs and paths, a bare word is more likely a remark, such as "delete" or "410".
        if columns[1] in filled and re.match(_PADDING + "[^?/]", new) and not _is_address(new):
            raise _no_address(new, line, "; start a path with /, or leave the cell empty")
        yield Move(_address(old, line), _address(new, line), line, *match)
