"""Results that are rows, such as the changes of a diff, as text, JSON Lines, CSV or xlsx."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, Generic, NamedTuple, TypeVar

from ..errors import OptionError
from ..formats import FORMATS
from ..formats.table.cells import cell_text, guard
from ..formats.table.csv_writer import BOM, encode_table
from ..formats.table.json_text import encode_lines
from ..formats.table.workbook import Cell, Workbook
from ..values.columns import in_batches
from ..values.dates import format_w3c
from ..wording import option, printable
from .files import is_device
from .names import split_name

Row = TypeVar("Row")


class Layout(NamedTuple, Generic[Row]):
    """How one kind of row looks: as a line for people, as a JSON object, and as cells."""

    line: Callable[[Row], str]
    object: Callable[[Row], dict[str, Any]]
    columns: Sequence[str]
    cells: Callable[[Row], Sequence[Cell]]


def _as_text(rows: Iterable[Row], layout: Layout[Row]) -> Iterator[bytes]:
    for batch in in_batches(rows):
        yield "".join(printable(layout.line(row)) + "\n" for row in batch).encode()


def _as_json_lines(rows: Iterable[Row], layout: Layout[Row]) -> Iterator[bytes]:
    return map(encode_lines, in_batches(map(layout.object, rows)))


def _as_csv(rows: Iterable[Row], layout: Layout[Row]) -> Iterator[bytes]:
    yield BOM + encode_table([layout.columns])
    for batch in in_batches(map(layout.cells, rows)):
        yield encode_table(map(_csv_cell, cells) for cells in batch)


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, datetime):
        return format_w3c(cell)
    return guard(printable(cell)) if isinstance(cell, str) else cell_text(cell)


def _as_workbook(rows: Iterable[Row], layout: Layout[Row]) -> Iterator[bytes]:
    book = Workbook()
    book.add_sheet("Rows", layout.columns)
    book.add_rows(map(layout.cells, rows))
    yield from book.chunks()


ENCODERS = {"txt": _as_text, "jsonl": _as_json_lines, "csv": _as_csv, "xlsx": _as_workbook}


def rows_format(path: str, *others: str) -> str:
    """The format that the name of a file of rows asks for. An error offers `others` too."""
    suffix = split_name(path)[1].lower()
    if name := next((name for name in ENCODERS if suffix in FORMATS[name].suffixes), None):
        return name
    if suffix == ".diff" or is_device(path):
        return "txt"
    choices = ", ".join((*ENCODERS, *others))
    raise OptionError(
        f"the name gives no format; choose one of {choices} with {option('format')}", path
    )
