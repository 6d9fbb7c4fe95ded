"""Turns the rows of cells of any table into entries, whichever kind of file they came from."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any

import msgspec

from ...context import Found, ReadContext
from ...values.fields import DATE_FIELDS
from .cells import JSON_FIELDS, unguard
from .date_order import DateOrder
from .exports import Languages, row_filter
from .header import HeaderSearch, NumberedRow, column_labels, is_address, map_columns
from .rows import Row, entries_from

_SERIAL_DATE = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")


class TableReader:
    """Finds the header below any title rows, and then reads one entry a row."""

    def __init__(self, context: ReadContext, is_guarded: bool = False) -> None:
        """With `is_guarded`, an apostrophe stands before text that would be a formula."""
        self._context = context
        self._unguard: Callable[[str], str] = unguard if is_guarded else str
        self._keeps: Callable[[list[str]], bool] | None = None
        self._languages = Languages([], [])
        self._search = HeaderSearch(context)
        self._header: list[str] = []
        #: The field that each column fills, or its heading in angle brackets.
        self._fields: list[str] = []
        self._dates = DateOrder(context, [])

    def feed(self, rows: Iterable[NumberedRow]) -> Iterator[Found]:
        """Yield the entries that a batch of rows completes."""
        rows = iter(rows)
        if self._fields:
            yield self._entries(self._dates.passed(list(rows)))
        elif any(self._search.add(*row) for row in rows):
            yield from self.feed([*self._begin(), *rows])

    def close(self) -> Iterator[Found]:
        """Yield the entries of all the rows that have been waiting."""
        if not self._fields:
            yield from self.feed(self._begin())
        yield from self.release()

    def release(self) -> Iterator[Found]:
        """Yield the entries that wait for the order of dates. An error must not lose them."""
        return map(self._entries, self._dates.release())

    def _begin(self) -> list[NumberedRow]:
        context = self._context
        self._header, rows = self._search.result()
        labels = column_labels(self._header, rows)
        self._keeps, self._languages = row_filter(labels, context), Languages(labels, rows)
        self._fields = map_columns(self._header, rows, context, self._languages.used)
        context.fields = frozenset(field or "alternates" for field in self._fields)
        dated = [index for index, field in enumerate(self._fields) if field in DATE_FIELDS]
        self._dates = DateOrder(context, dated)
        return rows

    def _entries(self, rows: list[NumberedRow]) -> Found:
        found, lines = [], []
        for cells, line in rows:
            if row := self._row(cells, line):
                pages = self._pages(row, cells, line) if self._languages.used else [row]
                found += pages
                lines += [line] * len(pages)
        return entries_from(found, lines, self._context)

    def _pages(self, row: Row, cells: list[str], line: int) -> list[Row]:
        """The row with its hreflang. In a table of nothing but languages, each URL is a page."""
        links = row["alternates"] = self._languages.alternates(cells, line, self._context)
        if "loc" in self._fields or not links:
            return [row]
        return [row | {"loc": href} for href in dict.fromkeys(link["href"] for link in links)]

    def _row(self, cells: list[str], line: int) -> Row | None:
        if cells == self._header:  # Exports that were joined end to end.
            return None
        fields, context = self._fields, self._context
        if len(cells) != len(fields) or len(cells) == 1:
            if not any(map(is_address, cells)) and context.notice_failure(" ".join(cells), line):
                return None
            if any(cell.strip() for cell in cells[len(fields) :]):
                # An unquoted comma in the URL has split it, and its first half is another URL.
                sizes = f"the row has {len(cells)} cells, not {len(fields)}"
                context.problem(
                    "entry-unreadable", line, f"{sizes}; quote cells that hold the separator"
                )
                return None
        if self._keeps and not self._keeps(cells):
            return None
        row: dict[str, Any] = {}
        unguard = self._unguard
        for field, cell in zip(fields, cells):
            if not cell or not field or cell.isspace():
                continue
            if field[0] == "<":
                context.lose("column", f"column '{field[1:-1]}'")
            elif field == "lastmod" and _SERIAL_DATE.fullmatch(cell):
                row[field] = _serial_date(cell)
            elif field in JSON_FIELDS:
                row[field] = _structure(cell)
            else:
                row[field] = unguard(cell).strip() if field == "kind" else unguard(cell)
        return row or ({"loc": ""} if any(cell.strip() for cell in cells) else None)


def _serial_date(cell: str) -> str:
    """A spreadsheet's count of days, which a date becomes when its cell loses its format."""
    moment = datetime(1899, 12, 30) + timedelta(
        seconds=round(float(cell.replace(",", ".")) * 86400)
    )
    return moment.date().isoformat() if cell.isdigit() else moment.isoformat()


def _structure(cell: str) -> object:
    try:
        return msgspec.json.decode(cell)
    except (msgspec.DecodeError, RecursionError):
        return [unguard(cell)]
