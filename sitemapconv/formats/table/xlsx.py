"""Excel workbooks and ZIP archives of CSV files, which begin with the same bytes."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import count
from typing import IO

from ...model.errors import FormatError
from ...model.wording import option, shown
from ...values.columns import in_batches
from ..context import Found
from ..problem_log import ProblemLog
from . import zipped
from .binary import BinaryReader
from .cells import EXACT_DATES
from .choice import lists_urls
from .csv_reader import CsvReader
from .formulas import NO_VALUE, WITHOUT_VALUE
from .header import NumberedRow, is_url_like, may_be_header
from .plain import csv_rows, delimiter_of
from .shape import heading
from .sheets import Sheet, rows_of, sheets_of
from .table_reader import TableReader

_SECOND = timedelta(seconds=1)


class XlsxReader(BinaryReader):
    """Reads each sheet or zipped CSV file that lists URLs, by the same rules as CSV."""

    noun = "workbook or ZIP archive"

    def read(self, file: IO[bytes]) -> Iterator[Found]:
        with zipped.opened(file) as archive:
            if zipped.is_workbook(archive):
                yield from self._read_sheets(file)
            else:
                yield from self._read_files(archive)

    def _read_sheets(self, file: IO[bytes]) -> Iterator[Found]:
        context = self.context
        has_read = False
        for sheet in sheets_of(file, self.check_size):
            if not self._sheet_lists_urls(sheet):
                context.log.lose("minor", f"sheet '{shown(sheet.name)}'")
                continue
            if sheet.is_hidden:
                context.log.problem("sheet-hidden", None, sheet.name)
            has_read = True
            table = TableReader(context)
            rows = _with_exact_dates(rows_of(sheet, context.settings, context.log))
            for batch in in_batches(map(self._with_values, rows, count(1))):
                yield from table.feed(batch)
            yield from table.close()
        if not has_read:
            raise _no_urls("sheet")

    def _read_files(self, archive: zipfile.ZipFile) -> Iterator[Found]:
        context = self.context
        tables = zipped.csv_files(archive, self.check_size)
        wanted = {part for part in tables if self._file_lists_urls(archive, part)}
        if not wanted:
            raise _no_urls("CSV file in the ZIP archive")
        context.facts.format = "csv"
        for part in zipped.files_of(archive):
            if part not in wanted:
                context.log.lose("minor", f"file '{shown(part.filename)}'")
                continue
            reader = CsvReader(context)
            for text in self.decode(zipped.content_of(archive, part), context.log):
                yield from reader.feed(text)
            yield from reader.close(cut_off=False)

    def _sheet_lists_urls(self, sheet: Sheet) -> bool:
        settings = self.context.settings
        return lists_urls(rows_of(sheet, settings, self._trial_log()), settings)

    def _trial_log(self) -> ProblemLog:
        """A log that is dropped. If the table is then read, its problems are found again."""
        return ProblemLog(limits=self.context.settings.limits)

    def _file_lists_urls(self, archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bool:
        """Judge a file by its start. The whole is unpacked first, which verifies its checksum."""
        pieces = zipped.content_of(archive, part)
        start = next(pieces, b"")
        for _ in pieces:
            pass
        settings = self.context.settings
        log = self._trial_log()
        text = b"".join(self.decode([start], log)).decode()
        lines = re.split(r"\r\n?|\n", text)
        rows = csv_rows(lines, delimiter_of(lines, settings), settings.limits, log)
        return lists_urls((cells for cells, _ in rows), settings)

    def _with_values(self, cells: list[str], line: int) -> NumberedRow:
        """Report the formulas that have no value. In a row without a URL, one may have been it."""
        if NO_VALUE not in "".join(cells):
            return cells, line
        if not any(map(is_url_like, cells)):
            self.context.log.problem("entry-unreadable", line, f"it has {WITHOUT_VALUE}")
            return [], line
        self.context.log.problem("value-invalid", line, WITHOUT_VALUE)
        return ["" if NO_VALUE in cell else cell for cell in cells], line


def _no_urls(table: str) -> FormatError:
    return FormatError(f"no {table} has a column of URLs; name one with {option('url_column')}")


def _with_exact_dates(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    """In a sheet of our own, each date is replaced by its exact form."""
    exact: list[tuple[int, int]] = []
    for number, cells in enumerate(rows):
        for date, text in exact:
            if _is_same_clock(cells[date], cells[text]):
                cells[date] = cells[text]
        if not exact and may_be_header(cells, number):
            column = {heading(cell): index for index, cell in enumerate(cells)}
            pairs = ((name, heading(text)) for name, text in EXACT_DATES.items())
            exact = [(column[a], column[b]) for a, b in pairs if a in column and b in column]
        for _, text in exact:
            cells[text] = ""
        yield cells


def _is_same_clock(date: str, exact: str) -> bool:
    """Whether a date cell still agrees with its exact text. If not, it was edited, and it wins."""
    try:
        first, second = map(datetime.fromisoformat, (date, exact))
    except ValueError:
        return False
    return abs(_clock(first) - _clock(second)) < _SECOND


def _clock(moment: datetime) -> datetime:
    """A time without its zone. `replace` would take several times as long."""
    return datetime.combine(moment, moment.time())
