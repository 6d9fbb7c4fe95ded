"""Excel workbooks: our own, which are snapshots, and those that people and crawlers make."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from copy import copy
from datetime import datetime, timedelta
from itertools import count, islice
from typing import IO, Any

from ...context import Found
from ...diagnostics.report import Report
from ...errors import FormatError, WriteError
from ...model import Entry, FeedInfo
from ...streams import chunks_of
from ...values.columns import Columns, in_batches
from ...wording import option
from ..writer import Writer
from .binary import BinaryReader
from .cells import COLUMNS, JSON_FIELDS, cell_text, json_cell
from .header import HeaderSearch, is_address
from .json_text import with_days
from .rows import unread_rows
from .table_reader import TableReader
from .workbook import Workbook

# Excel's dates have no zone, and cannot tell a day from midnight, so each is also kept as text.
_EXACT = {"lastmod": "lastmod_exact", "published": "published_exact"}
_HEADER = (*COLUMNS, *_EXACT.values())
_SEARCHED_ROWS = 120
# What the library takes in memory for each cell, whether that is empty or not.
_CELL_BYTES = 16
_COLUMN = rb"""\sr\s*=\s*["']([A-Za-z]{1,7})\d"""
_ROW = rb"""\sr\s*=\s*["'][A-Za-z]*0*(\d{1,10})"""
_SHARED_TEXT = rb"""t\s*=\s*["']s["'][^<]*<(?:\w+:)?v>\s*(\d{1,10})"""


class XlsxReader(BinaryReader):
    """Reads each sheet that lists URLs, by the same rules as CSV."""

    noun = "workbook"

    def read(self, file: IO[bytes]) -> Iterator[Found]:
        from python_calamine import CalamineWorkbook

        self._check_size(file)
        file.seek(0)
        book, context = CalamineWorkbook.from_filelike(file), self.context
        sheets = filter(self._lists_urls, map(book.get_sheet_by_name, book.sheet_names))
        table = None
        for sheet in sheets:
            table = TableReader(context)
            for batch in in_batches(zip(_rows_of(sheet), count(1))):
                yield from table.feed(batch)
            yield from table.close()
        if table is None:
            name_one = f"name one with {option('url_column')}"
            raise FormatError(f"no sheet has a column of URLs; {name_one}")

    def _lists_urls(self, sheet: Any) -> bool:
        search = HeaderSearch(self.context)
        rows = [cells for cells in islice(_rows_of(sheet), _SEARCHED_ROWS) if any(cells)]
        return any(map(search.names_the_urls, rows)) or sum(
            any(map(is_address, r)) for r in rows
        ) * 2 > len(rows)

    def _check_size(self, file: IO[bytes]) -> None:
        """Bound what the library would hold: the parts, the cells, and their shared texts."""
        limits, unpacked, lengths, shared, cells = self.context.limits, 0, [0], 0, 0
        if not zipfile.is_zipfile(file):
            raise FormatError("the workbook or ZIP archive is damaged or cut off")
        with zipfile.ZipFile(file) as archive:
            if not any(name.endswith("workbook.xml") for name in archive.namelist()):
                raise FormatError(
                    "not a sitemap: it is a ZIP archive, but no xlsx workbook; unpack it"
                )
            for part in sorted(
                archive.infolist(), key=lambda p: "shared" not in p.filename.lower()
            ):
                widest, highest, is_shared = 0, 0, "shared" in part.filename.lower()
                for text in _pieces(archive, part):
                    unpacked += len(text)
                    if is_shared:
                        first, *others = map(len, re.split(rb"<(?:\w+:)?si[\s>/]", text))
                        lengths[-1] += first
                        lengths += others
                    elif "sheet" in part.filename.lower():
                        uses = re.findall(_SHARED_TEXT, text)
                        shared += sum(lengths[min(int(n) + 1, len(lengths) - 1)] for n in uses)
                        widest = max([widest, *map(_column, set(re.findall(_COLUMN, text)))])
                        highest = max([highest, *map(int, set(re.findall(_ROW, text)))])
                    largest = max(unpacked + shared, cells + widest * highest * _CELL_BYTES)
                    self.check_ratio(largest)
                    if largest > limits.document_bytes:
                        raise limits.refusal("document_bytes", "the content of the workbook")
                cells += widest * highest * _CELL_BYTES


def _pieces(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """All that a part really holds, whatever size it claims, in pieces that end between cells."""
    part, rest = copy(part), b""
    part.file_size = 2**62
    with archive.open(part) as content:
        for chunk in chunks_of(content):
            whole, end, rest = (rest + chunk).rpartition(b"c>")
            if not end and len(rest) > 2**20:
                whole, rest = rest, b""
            yield whole + end
    yield rest


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**n for n, letter in enumerate(reversed(letters.upper())))


def _rows_of(sheet: Any) -> Iterator[list[str]]:
    """The rows of a sheet as text. In our own, each date is in its exact form."""
    exact: list[tuple[int, int]] = []
    for number, values in enumerate(sheet.iter_rows() if sheet.height else ()):
        if not number and set(_EXACT.values()) | set(_EXACT) <= set(values):
            exact = [(values.index(shown), values.index(text)) for shown, text in _EXACT.items()]
        for shown, text in exact:
            if number and _is_same_clock(values[shown], values[text]):
                values[shown] = values[text]
            values[text] = ""
        yield list(map(cell_text, values))


def _is_same_clock(shown: object, exact: object) -> bool:
    """If not, a person has changed the date, and theirs counts."""
    try:
        first, second = (datetime.fromisoformat(cell_text(cell)) for cell in (shown, exact))
    except ValueError:
        return False
    return abs(first.replace(tzinfo=None) - second.replace(tzinfo=None)) < timedelta(seconds=1)


class XlsxWriter(Writer):
    """Writes the columns of CSV, and two more with the exact dates."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._book = Workbook()
        self._book.add_sheet("Pages", _HEADER)

    def write(self, entries: list[Entry], columns: Columns) -> bytes:
        cells: dict[str, Sequence[Any]] = dict(columns)
        cells |= {name: list(map(json_cell, cells[name])) for name in JSON_FIELDS & cells.keys()}
        for name in _EXACT.keys() & cells.keys():
            cells[_EXACT[name]] = [cell_text(with_days(value)) for value in cells[name]]
        self._add(zip(*(cells.get(name) or [None] * len(entries) for name in _HEADER)))
        return b""

    def _add(self, rows: Any) -> None:
        try:
            self._book.add_rows(rows)
        except WriteError as error:
            error.reason += (
                f"; write jsonl or parquet, or less with {option('drop')} or {option('limit')}"
            )
            raise

    def end(self, feed: FeedInfo) -> Iterator[bytes]:
        self._add([row.get(name) for name in _HEADER] for row in unread_rows(self.report))
        return self._book.chunks()
