"""Writes Excel workbooks, with real dates, a frozen header, filters, and never a formula.

XlsxWriter makes the workbook with only the header of each sheet. It is slow to write rows, because
it takes one call for each cell, so their XML is made by `sheet_xml` and put into its archive.
"""

import io
import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

from ...model.errors import WriteError
from ...values.columns import in_batches
from ...values.spool import temporary_file, temporary_folder, writing_temporary_files
from ...values.streams import CHUNK, chunks_of
from .cells import Cell as Cell
from .sheet_xml import column_letters, rows_xml

# Excel's own limit, without the header.
MOST_ROWS = 1_048_575
_NARROWEST_COLUMN = 12
_WIDEST_COLUMN = 70
# Higher levels take twice the time, and save little on XML that repeats itself so much.
_COMPRESSION_LEVEL = 3


class _Sheet:
    """One sheet: XlsxWriter's object for it, and the file in which its rows wait."""

    def __init__(self, worksheet: Any, headings: Sequence[str], path: Path) -> None:
        self.worksheet = worksheet
        self.headings = headings
        self.path = path
        self.rows = 0
        with writing_temporary_files():
            path.touch()

    def fit_columns(self, first_row: dict[int, Cell]) -> None:
        """Set the width of each column from its heading and its first cell."""
        for index, heading in enumerate(self.headings):
            cell = first_row.get(index)
            length = 18 if isinstance(cell, date) else len(str(cell or "")) * 1.4
            width = max(len(heading) + 4, length, _NARROWEST_COLUMN)
            self.worksheet.set_column(index, index, min(width, _WIDEST_COLUMN))

    def save(self, without_rows: bytes, archive: zipfile.ZipFile, name: str) -> None:
        """Write XlsxWriter's XML for the sheet to the archive, with the rows in their place."""
        head = without_rows[: without_rows.index(b'<row r="2"')]
        tail = without_rows[without_rows.index(b"</sheetData>") :]
        last_cell = f"{column_letters(len(self.headings) - 1)}{self.rows + 1}".encode()
        head = re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="A1:%b"' % last_cell, head)
        # Some spreadsheets cannot open ZIP64, so it is used only where the size demands it.
        is_huge = self.path.stat().st_size + len(without_rows) + CHUNK > zipfile.ZIP64_LIMIT
        with self.path.open("rb") as rows, archive.open(name, "w", force_zip64=is_huge) as part:
            part.write(head)
            shutil.copyfileobj(rows, part, CHUNK)
            part.write(tail)


class Workbook:
    """Takes sheets one after another. Rows wait in a temporary folder, so memory stays flat."""

    def __init__(self) -> None:
        import xlsxwriter

        self._folder = temporary_folder()
        self._without_rows = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._without_rows, {"in_memory": True})
        # A fixed date makes the output reproducible.
        self._book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        self._bold = self._book.add_format({"bold": True})
        self._day = self._book.add_format({"num_format": "yyyy-mm-dd"})
        self._time = self._book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        #: The sheets, by the name of their part in the archive.
        self._sheets: dict[str, _Sheet] = {}

    def add_sheet(self, name: str, columns: Sequence[str]) -> None:
        """Begin a sheet with this header."""
        worksheet = self._book.add_worksheet(name)
        worksheet.freeze_panes(1, 0)
        for index, heading in enumerate(columns):
            worksheet.write_string(0, index, heading, self._bold)
        # XlsxWriter saves only the formats that cells use, and numbers them in that order. The real
        # rows take the place of this one.
        worksheet.write_blank(1, 0, None, self._day)
        worksheet.write_blank(1, 1, None, self._time)
        file = f"sheet{len(self._sheets) + 1}.xml"
        self._sheet = _Sheet(worksheet, columns, Path(self._folder.name, file))
        self._sheets[f"xl/worksheets/{file}"] = self._sheet

    def add_rows(self, rows: Iterable[Sequence[Cell]]) -> None:
        """Add rows to the sheet."""
        for batch in in_batches(rows):
            self.add_columns(dict(enumerate(zip_longest(*batch))), len(batch))

    def add_columns(self, columns: dict[int, Sequence[Cell]], count: int) -> None:
        """Add `count` rows to the sheet, given the cells of each used column by its index."""
        sheet = self._sheet
        if sheet.rows + count > MOST_ROWS:
            raise WriteError(f"a sheet cannot hold more than Excel's {MOST_ROWS:,} rows")
        if count and not sheet.rows:
            sheet.fit_columns({index: cells[0] for index, cells in columns.items()})
        first = sheet.rows + 2  # Rows are numbered from 1, which is the header.
        xml = rows_xml(columns, sheet.headings, range(first, first + count))
        with writing_temporary_files(), sheet.path.open("ab") as file:
            file.write(xml.encode())
        sheet.rows += count

    def chunks(self) -> Iterator[bytes]:
        """End the workbook, and give its bytes."""
        for sheet in self._sheets.values():
            sheet.worksheet.autofilter(0, 0, sheet.rows, len(sheet.headings) - 1)
        self._book.close()
        with self._folder, temporary_file() as file:
            self._save(file)
            file.seek(0)
            yield from chunks_of(file)

    def _save(self, file: IO[bytes]) -> None:
        source = zipfile.ZipFile(self._without_rows)
        target = zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=_COMPRESSION_LEVEL)
        with source, target:
            for part in source.infolist():
                if sheet := self._sheets.get(part.filename):
                    sheet.save(source.read(part), target, part.filename)
                else:
                    target.writestr(part, source.read(part))
