"""Writes a snapshot as an Excel workbook."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...model.diagnostics.report import Report
from ...model.entries import Entry, FeedInfo
from ...model.errors import WriteError
from ...model.wording import option
from ...values.columns import Columns
from ..writer import Writer
from .cells import COLUMNS, EXACT_DATES, JSON_FIELDS, cell_text, json_cell
from .json_text import with_days
from .rows import unread_rows
from .workbook import Workbook

_HEADER = (*COLUMNS, *EXACT_DATES.values())


class XlsxWriter(Writer):
    """Writes the columns of CSV, and two more with the exact dates."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._book = Workbook()
        self._book.add_sheet("Pages", _HEADER)

    def write(self, entries: list[Entry], columns: Columns) -> bytes:
        cells: dict[str, Sequence[Any]] = dict(columns)
        cells |= {name: list(map(json_cell, cells[name])) for name in JSON_FIELDS & cells.keys()}
        for name in EXACT_DATES.keys() & cells.keys():
            cells[EXACT_DATES[name]] = [cell_text(with_days(value)) for value in cells[name]]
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
