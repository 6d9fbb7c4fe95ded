"""Results that are rows, such as the changes of a diff, as text, JSON Lines, CSV or xlsx."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, Generic, NamedTuple, TypeVar

from ..formats.table.cells import Cell, cell_text, guard
from ..formats.table.csv_writer import BOM, encode_table
from ..formats.table.json_text import encode_lines
from ..model.wording import printable
from ..values.columns import in_batches
from ..values.dates import format_w3c

ROW_FORMATS = ("txt", "jsonl", "csv", "xlsx")
Row = TypeVar("Row")


class Layout(NamedTuple, Generic[Row]):
    """How one kind of row looks: as a line for people, as a JSON object, and as cells."""

    line: Callable[[Row], str]
    object: Callable[[Row], dict[str, Any]]
    columns: Sequence[str]
    cells: Callable[[Row], Sequence[Cell]]

    def encode(self, rows: Iterable[Row], format: str) -> Iterator[bytes]:
        """The bytes of some rows. A format that is no table has the line of each."""
        tables = {"jsonl": self._as_json_lines, "csv": self._as_csv, "xlsx": self._as_workbook}
        return tables.get(format, self._as_lines)(rows)

    def _as_lines(self, rows: Iterable[Row]) -> Iterator[bytes]:
        for batch in in_batches(rows):
            yield "".join(printable(self.line(row)) + "\n" for row in batch).encode()

    def _as_json_lines(self, rows: Iterable[Row]) -> Iterator[bytes]:
        return map(encode_lines, in_batches(map(self.object, rows)))

    def _as_csv(self, rows: Iterable[Row]) -> Iterator[bytes]:
        yield BOM + encode_table([self.columns])
        for batch in in_batches(map(self.cells, rows)):
            yield encode_table(map(_csv_cell, cells) for cells in batch)

    def _as_workbook(self, rows: Iterable[Row]) -> Iterator[bytes]:
        from ..formats.table.workbook import Workbook

        book = Workbook()
        book.add_sheet("Rows", self.columns)
        book.add_rows(map(self.cells, rows))
        yield from book.chunks()


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, datetime):
        return format_w3c(cell)
    return guard(printable(cell)) if isinstance(cell, str) else cell_text(cell)
