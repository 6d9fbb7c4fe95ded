"""Any table as plain rows of cells, for the tables that list something other than entries."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import count, islice

import msgspec

from ...model.entries import Record
from ...model.errors import FormatError
from ...model.limits import Limits
from .. import FORMATS
from ..context import ReadSettings
from ..detect import Decode
from ..problem_log import ProblemLog
from . import zipped
from .binary import CheckSize, errors_as_damage
from .cells import cell_text, unguard
from .csv_records import RecordJoiner, split
from .delimiter import DelimiterSearch
from .header import NumberedRow
from .json_text import BAD_JSON
from .shape import DELIMITERS
from .sheets import rows_of, sheets_of

# How many of the first lines the caller's `RowTest` is tried on, to choose the delimiter.
_TESTED_LINES = 1000

#: Says whether a row has the cells that the caller expects, such as two URLs.
RowTest = Callable[[list[str]], bool]


class Table(Record, frozen=True):
    """A CSV file or a sheet. Its title rows, its header and its comments are rows too."""

    #: The rows that are not empty: the text of their cells, and the line that they start on.
    rows: list[NumberedRow]
    #: The name of the sheet, or of the file in a ZIP archive.
    name: str = ""
    is_hidden: bool = False
    #: What separates the cells, if the table is text.
    delimiter: str = ""


class PlainReader:
    """Reads CSV, a workbook, a ZIP archive of CSV files, Parquet or JSON Lines."""

    def __init__(
        self, limits: Limits, decode: Decode, urls_in_a_row: int, fits: RowTest | None
    ) -> None:
        self._settings = ReadSettings(limits=limits)
        self._log = ProblemLog(limits=limits)
        self._decode = decode
        self._urls_in_a_row = urls_in_a_row
        self._fits = fits

    def tables(self, data: bytes) -> list[Table]:
        """The tables of a whole file."""

        def check_size(expanded: int) -> None:
            self._settings.limits.check_ratio(expanded, len(data))

        if data.startswith(FORMATS["xlsx"].magic):
            with errors_as_damage("workbook or ZIP archive"):
                return list(self._zipped(data, check_size))
        if data.startswith(FORMATS["parquet"].magic):
            from .parquet import text_rows

            with errors_as_damage("Parquet file"):
                rows = text_rows(io.BytesIO(data), check_size, self._settings.limits)
                return [Table(_filled(rows))]
        text = b"".join(self._decode([data], self._log)).decode()
        return [_json_table(text) if text.startswith("{") else self._csv(text)]

    def _zipped(self, data: bytes, check_size: CheckSize) -> Iterator[Table]:
        file = io.BytesIO(data)
        with zipped.opened(file) as archive:
            if zipped.is_workbook(archive):
                for sheet in sheets_of(file, check_size):
                    rows = rows_of(sheet, self._settings, self._log, self._urls_in_a_row)
                    yield Table(_filled(zip(rows, count(1))), sheet.name, sheet.is_hidden)
                return
            for part in zipped.csv_files(archive, check_size):
                pieces = self._decode(zipped.content_of(archive, part), self._log)
                yield self._csv(b"".join(pieces).decode(), part.filename)

    def _csv(self, text: str, name: str = "") -> Table:
        lines = re.split(r"\r\n?|\n", text)
        delimiter = self._fitting_delimiter(lines) or delimiter_of(lines, self._settings)
        rows = csv_rows(lines, delimiter, self._settings.limits, self._log)
        unguarded = _filled((list(map(unguard, cells)), line) for cells, line in rows)
        if lost := self._log.first_loss:
            raise FormatError(f"{name}: {lost.detail}" if name else lost.detail, line=lost.line)
        return Table(unguarded, name, delimiter=delimiter)

    def _fitting_delimiter(self, lines: list[str]) -> str | None:
        """The delimiter that makes the most rows pass the caller's test. It may be a space."""
        if (fits := self._fits) is None:
            return None
        first = list(islice(filter(None, lines), _TESTED_LINES))
        passed = {d: sum(fits(split(line, d)) for line in first) for d in DELIMITERS + " "}
        best = max(passed, key=passed.__getitem__)
        return best if passed[best] else None


def delimiter_of(lines: list[str], settings: ReadSettings) -> str:
    """The delimiter that the reader of entries would choose for these lines."""
    search = DelimiterSearch(settings)
    # The problems of this trial are dropped, because reading the rows finds them again.
    records = RecordJoiner(settings.limits, ProblemLog(limits=settings.limits))
    for record, line in records.feed(lines, 1):
        if search.add(record, line):
            break
    return search.result()


def csv_rows(
    lines: list[str], delimiter: str, limits: Limits, log: ProblemLog
) -> Iterator[NumberedRow]:
    """The rows of a whole CSV file. A quote that is never closed is reported to `log`."""
    records = RecordJoiner(limits, log)
    records.delimiter = delimiter
    for record, line in records.feed(lines, 1):
        yield split(record, delimiter), line
    records.close()


def _json_table(text: str) -> Table:
    """JSON Lines, with the keys as a header on line 0."""
    objects: dict[int, dict[str, object]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                objects[number] = msgspec.json.decode(line, type=dict[str, object])
        except BAD_JSON as error:
            raise FormatError(f"it is no table: {error}", line=number) from None
    keys = list(dict.fromkeys(key for row in objects.values() for key in row))
    rows = [([cell_text(row.get(key)) for key in keys], line) for line, row in objects.items()]
    return Table([(keys, 0), *rows])


def _filled(rows: Iterator[NumberedRow]) -> list[NumberedRow]:
    return [(cells, line) for cells, line in rows if any(map(str.strip, cells))]
