"""Writes Excel workbooks, with real dates, a frozen header, filters, and never a formula."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from tempfile import TemporaryDirectory
from typing import Any

from ...model.errors import WriteError
from ...model.wording import shown
from ...values.dates import is_date_only
from ...values.streams import chunks_of

Cell = str | int | float | date | None

# Excel's own limits. Its dates are wrong before March 1900.
MOST_ROWS, LONGEST_CELL, _FIRST_YEAR = 1_048_575, 32_767, 1901
_WIDTHS = (12, 70)


class Workbook:
    """Takes sheets one after another. Rows wait in a temporary folder, so memory stays flat."""

    def __init__(self) -> None:
        import xlsxwriter

        self._folder = TemporaryDirectory()
        self._path = f"{self._folder.name}/book.xlsx"
        self._book = xlsxwriter.Workbook(
            self._path, {"constant_memory": True, "tmpdir": self._folder.name, "use_zip64": True}
        )
        # The same rows always give the same bytes.
        self._book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        self._bold = self._book.add_format({"bold": True})
        self._day = self._book.add_format({"num_format": "yyyy-mm-dd"})
        self._time = self._book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self._sheet: Any = None
        self._columns: Sequence[str] = ()
        self._rows = 0

    def add_sheet(self, name: str, columns: Sequence[str]) -> None:
        """Begin a sheet with this header."""
        self._end_sheet()
        self._sheet, self._columns, self._rows = self._book.add_worksheet(name), columns, 0
        self._sheet.freeze_panes(1, 0)
        for index, heading in enumerate(columns):
            self._sheet.write_string(0, index, heading, self._bold)

    def add_rows(self, rows: Iterable[Sequence[Cell]]) -> None:
        """Add rows to the sheet. A time is shown as its own clock gave it, without its zone."""
        sheet = self._sheet
        for row in rows:
            self._rows += 1
            if self._rows == 1:
                self._fit_columns(row)
            elif self._rows > MOST_ROWS:
                raise WriteError(f"a sheet cannot hold more than Excel's {MOST_ROWS:,} rows")
            for index, cell in enumerate(row):
                if cell is None or cell == "":
                    continue
                if isinstance(cell, str):
                    self._write_text(index, cell)
                elif isinstance(cell, date):
                    self._write_date(index, cell)
                else:
                    sheet.write(self._rows, index, cell)

    def _write_text(self, index: int, text: str) -> None:
        if len(text) > LONGEST_CELL:
            limit = f"the {LONGEST_CELL:,} characters of an Excel cell"
            raise WriteError(f"the {self._columns[index]} '{shown(text, 40)}' is over {limit}")
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter 3.2 takes this for XML.
            self._sheet.write_rich_string(self._rows, index, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(self._rows, index, text)

    def _write_date(self, index: int, value: date) -> None:
        if isinstance(value, datetime) and is_date_only(value):
            value = value.date()
        if value.year < _FIRST_YEAR:
            self._sheet.write_string(self._rows, index, value.isoformat())
        elif isinstance(value, datetime):
            self._sheet.write_datetime(self._rows, index, value.replace(tzinfo=None), self._time)
        else:
            self._sheet.write_datetime(self._rows, index, value, self._day)

    def _fit_columns(self, first_row: Sequence[Cell]) -> None:
        for index, (heading, cell) in enumerate(zip(self._columns, first_row)):
            length = 18 if isinstance(cell, date) else len(str(cell or "")) * 1.4
            width = min(max(len(heading) + 4, length, _WIDTHS[0]), _WIDTHS[1])
            self._sheet.set_column(index, index, width)

    def _end_sheet(self) -> None:
        if self._sheet:
            self._sheet.autofilter(0, 0, self._rows, len(self._columns) - 1)

    def chunks(self) -> Iterator[bytes]:
        """End the workbook, and give its bytes."""
        with self._folder:
            self._end_sheet()
            self._book.close()
            with open(self._path, "rb") as file:
                yield from chunks_of(file)
