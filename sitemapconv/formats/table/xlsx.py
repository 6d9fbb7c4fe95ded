"""Excel workbooks: our own, which are snapshots, and those that people and crawlers make."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count, islice
from typing import IO, Any

from ...model.diagnostics.report import Report
from ...model.entries import Entry, FeedInfo
from ...model.errors import FormatError, WriteError
from ...model.wording import option, shown
from ...values.columns import Columns, in_batches
from ..context import Found, ReadContext
from ..writer import Writer
from . import zipped
from .binary import BinaryReader
from .cells import COLUMNS, JSON_FIELDS, cell_text, json_cell
from .formulas import NO_VALUE, WITHOUT_VALUE
from .header import HeaderSearch, NumberedRow, is_url_like
from .json_text import with_days
from .rows import unread_rows
from .shape import heading
from .sheets import rows_of, sheets_of
from .table_reader import TableReader
from .workbook import Workbook

# Excel's dates have no zone, and cannot tell a day from midnight, so each is also kept as text.
_EXACT = {"lastmod": "lastmod_exact", "published": "published_exact"}
SEARCHED_ROWS = 120
_HEADER = (*COLUMNS, *_EXACT.values())


class XlsxReader(BinaryReader):
    """Reads each sheet that lists URLs, by the same rules as CSV."""

    noun = "workbook"

    def read(self, file: IO[bytes]) -> Iterator[Found]:
        context, table = self.context, None
        for sheet in self._sheets(file):
            if not self._lists_urls(sheet):
                context.lose("minor", f"sheet '{shown(sheet.name)}'")
                continue
            table, rows = TableReader(context), _with_exact_dates(rows_of(sheet, context))
            for batch in in_batches(map(self._with_values, rows, count(1))):
                yield from table.feed(batch)
            yield from table.close()
        if table is None:
            name_one = f"name one with {option('url_column')}"
            raise FormatError(f"no sheet has a column of URLs; {name_one}")

    def _sheets(self, file: IO[bytes]) -> Iterator[Any]:
        with zipped.opened(file) as archive:
            if not zipped.is_workbook(archive):
                raise FormatError("not a sitemap: it is a ZIP archive, but no xlsx; unpack it")
            yield from sheets_of(file, self.check_size)

    def _lists_urls(self, sheet: Any) -> bool:
        search = HeaderSearch(self.context)
        rows = list(filter(any, islice(rows_of(sheet, ReadContext()), SEARCHED_ROWS)))
        with_urls = sum(any(map(_may_be_url, cells)) for cells in rows)
        return any(map(search.names_the_urls, rows)) or with_urls * 2 > len(rows)

    def _with_values(self, cells: list[str], line: int) -> NumberedRow:
        """Report the formulas that have no value. In a row without a URL, one may have been it."""
        if NO_VALUE not in "".join(cells):
            return cells, line
        if not any(map(is_url_like, cells)):
            self.context.problem("entry-unreadable", line, f"it has {WITHOUT_VALUE}")
            return [], line
        self.context.problem("value-invalid", line, WITHOUT_VALUE)
        return ["" if NO_VALUE in cell else cell for cell in cells], line


def _may_be_url(cell: str) -> bool:
    return is_url_like(cell) or (NO_VALUE in cell and "://" in cell)


def _with_exact_dates(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    """In a sheet of our own, each date is replaced by its exact form."""
    exact: list[tuple[int, int]] = []
    for number, cells in enumerate(rows):
        for date, text in exact:
            if _is_same_clock(cells[date], cells[text]):
                cells[date] = cells[text]
        if not exact and number < SEARCHED_ROWS:
            column = {heading(cell): index for index, cell in enumerate(cells)}
            pairs = ((column.get(name), column.get(heading(_EXACT[name]))) for name in _EXACT)
            exact = [(date, text) for date, text in pairs if date is not None and text]
        for _, text in exact:
            cells[text] = ""
        yield cells


def _is_same_clock(date: str, exact: str) -> bool:
    """If not, a person has changed the date, and theirs counts."""
    try:
        first, second = map(datetime.fromisoformat, (date, exact))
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
