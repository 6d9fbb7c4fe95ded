"""Excel workbooks: our own, which are snapshots, and those that people and crawlers make."""

import zipfile
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count, islice
from typing import IO, Any

from ...context import Found, ReadContext
from ...diagnostics.report import Report
from ...errors import FormatError, WriteError
from ...model import Entry, FeedInfo
from ...values.columns import Columns, in_batches
from ...wording import option, shown
from ..writer import Writer
from .binary import BinaryReader
from .cells import COLUMNS, JSON_FIELDS, cell_text, json_cell
from .header import HeaderSearch, is_address, is_url_like
from .json_text import with_days
from .rows import unread_rows
from .shape import heading
from .table_reader import TableReader
from .workbook import Workbook
from .workbook_size import growing_size, has_uncalculated_urls

# Excel's dates have no zone, and cannot tell a day from midnight, so each is also kept as text.
_EXACT = {"lastmod": "lastmod_exact", "published": "published_exact"}
_HEADER = (*COLUMNS, *_EXACT.values())
_SEARCHED_ROWS = 120


class XlsxReader(BinaryReader):
    """Reads each sheet that lists URLs, by the same rules as CSV."""

    noun = "workbook"

    def read(self, file: IO[bytes]) -> Iterator[Found]:
        table = None
        for sheet in self.sheets(file):
            if not self._lists_urls(sheet):
                if sheet.height:
                    self.context.lose("minor", f"sheet '{shown(sheet.name)}'")
                continue
            table = TableReader(self.context)
            for batch in in_batches(zip(_rows_of(sheet, self.context), count(1))):
                yield from table.feed(batch)
            yield from table.close()
        if table is None:
            name_one = f"name one with {option('url_column')}"
            raise FormatError(f"no sheet has a column of URLs; {name_one}")

    def _lists_urls(self, sheet: Any) -> bool:
        search = HeaderSearch(self.context)
        rows = list(filter(any, islice(_rows_of(sheet, ReadContext()), _SEARCHED_ROWS)))
        with_urls = sum(any(map(is_url_like, cells)) for cells in rows)
        return any(map(search.names_the_urls, rows)) or with_urls * 2 > len(rows)

    def sheets(self, file: IO[bytes]) -> Iterator[Any]:
        """The library's sheets, once it is sure that they fit in memory."""
        from python_calamine import CalamineWorkbook

        if not zipfile.is_zipfile(file):
            raise FormatError("the workbook or ZIP archive is damaged or cut off")
        with zipfile.ZipFile(file) as archive:
            if not any(name.endswith("workbook.xml") for name in archive.namelist()):
                raise FormatError("not a sitemap: it is a ZIP archive, but no xlsx; unpack it")
            for size in growing_size(archive):
                self.check_size(size)
            if has_uncalculated_urls(archive):
                advice = "its formula has no value yet; open the workbook, and save it again"
                self.context.problem("entry-unreadable", None, advice)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        for name in book.sheet_names:
            yield book.get_sheet_by_name(name, load_merged_cells=False, load_hyperlinks=True)


def sheets_in(data: bytes) -> list[list[list[str]]]:
    """The cells of each sheet of a workbook, as text."""
    reader = XlsxReader(ReadContext())
    reader.feed(data)
    with reader.whole_file() as file:
        return [list(_rows_of(sheet, reader.context)) for sheet in reader.sheets(file)]


def _cells_of(sheet: Any, context: ReadContext) -> Iterator[list[str]]:
    """The rows of a sheet as text. In a row that shows no URL, each link stands for its target."""
    links: dict[int, dict[int, str]] = {}
    for link in sheet.hyperlinks if sheet.height else ():
        if is_address(link.target or ""):
            (row, column), fragment = link.range[0], f"#{link.location}" if link.location else ""
            links.setdefault(row, {})[column - sheet.start[1]] = link.target + fragment
    for number, values in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.height else ()):
        # A formula's error, such as #REF!, has its text as `value`.
        cells = [v if type(v) is str else cell_text(getattr(v, "value", v)) for v in values]
        if number in links and not any(map(is_url_like, cells)):
            context.lose("minor", "<text of a link>", len(links[number]))
            cells = [cell and links[number].get(i, cell) for i, cell in enumerate(cells)]
        yield cells


def _rows_of(sheet: Any, context: ReadContext) -> Iterator[list[str]]:
    """The rows of a sheet as text. In our own, each date is in its exact form."""
    exact: list[tuple[int, int]] = []
    for number, cells in enumerate(_cells_of(sheet, context)):
        for date, text in exact:
            if _is_same_clock(cells[date], cells[text]):
                cells[date] = cells[text]
        if not exact and number < _SEARCHED_ROWS:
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
