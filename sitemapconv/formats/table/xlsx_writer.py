"""Writes a snapshot as an Excel workbook."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from ...model.diagnostics.report import Report
from ...model.entries import Entry, FeedInfo
from ...model.errors import WriteError
from ...model.wording import option
from ...values.columns import Columns
from ...values.dates import is_date_only
from ..writer import Writer
from .cells import COLUMNS, EXACT_DATES, JSON_FIELDS, json_cell
from .rows import unread_rows
from .workbook import Workbook

_HEADER = (*COLUMNS, *EXACT_DATES.values())


def _exact_text(date: datetime) -> str:
    return date.date().isoformat() if is_date_only(date) else date.isoformat()


class XlsxWriter(Writer):
    """Writes the columns of CSV, and two more with the exact dates."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._book = Workbook()
        self._book.add_sheet("Pages", _HEADER)

    def write(self, entries: list[Entry], columns: Columns) -> bytes:
        cells: dict[str, Sequence[Any]] = dict(columns)
        for name in JSON_FIELDS & cells.keys():
            cells[name] = list(map(json_cell, cells[name]))
        for name in EXACT_DATES.keys() & cells.keys():
            cells[EXACT_DATES[name]] = [date and _exact_text(date) for date in cells[name]]
        self._add(cells, len(entries))
        return b""

    def _add(self, cells: dict[str, Sequence[Any]], count: int) -> None:
        used = {index: cells[name] for index, name in enumerate(_HEADER) if cells.get(name)}
        try:
            self._book.add_columns(used, count)
        except WriteError as error:
            error.reason += (
                f"; write jsonl or parquet, or less with {option('drop')} or {option('limit')}"
            )
            raise

    def end(self, feed: FeedInfo) -> Iterator[bytes]:
        rows = unread_rows(self.report)
        self._add({name: [row.get(name) for row in rows] for name in _HEADER}, len(rows))
        return self._book.chunks()
