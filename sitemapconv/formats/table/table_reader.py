"""Turns the rows of cells of any table into entries, whichever kind of file they came from."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import Any

import msgspec

from ...values.columns import Columns
from ...values.fields import DATE_FIELDS
from ..context import Found, ReadContext
from .cells import JSON_FIELDS, unguard
from .date_order import DateOrder, years_come_first
from .exports import Languages, row_filter
from .header import (
    HeaderSearch,
    NumberedRow,
    column_labels,
    is_absolute_url,
    is_url_like,
    map_columns,
)
from .json_text import BAD_JSON
from .rows import entries_from_columns

_SERIAL_DATE = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")
# Cells that start with # but are not comments: a formula's error, such as #REF! or #N/A, and a
# route, such as #/about or #!/about.
_NOT_A_COMMENT = re.compile(r"#(?:[A-ZÄÖÜ/0_¡¿]+[!?]|N/[AD]|NV)\s*\Z|#!?/")


class TableReader:
    """Finds the header below any title rows, and then reads one entry a row."""

    def __init__(self, context: ReadContext, is_guarded: bool = False) -> None:
        """With `is_guarded`, an apostrophe stands before text that would be a formula."""
        self._context = context
        self._is_guarded = is_guarded
        self._keeps: Callable[[list[str]], bool] | None = None
        self._languages = Languages([], [])
        self._search = HeaderSearch(context.settings)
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

    def feed_columns(self, table: list[list[str]], lines: Sequence[int]) -> Iterator[Found]:
        """As `feed`, for a batch given as columns.

        The fast path reads the columns as they are. It applies if no row can be a repeated header,
        a blank or a comment, or need a filter, hreflang or the order of dates.
        """
        if (
            len(table) == len(self._fields)
            and not (self._keeps or self._languages.used)
            and not (self._header and self._header[0] in table[0])
            and all(map(str.strip, table[0]))
            and "\n#" not in "\n" + "\n".join(table[0])
            and self._dates.lets_pass(table)
        ):
            yield entries_from_columns(self._columns(table), lines, self._context.values)
        else:
            yield from self.feed(zip(map(list, zip(*table)), lines))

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
        self._header, rows = self._search.result(self._context.log)
        labels = column_labels(self._header, rows)
        self._keeps = row_filter(labels, context)
        self._languages = Languages(labels, rows)
        self._fields = map_columns(self._header, rows, context, self._languages.used)
        context.facts.fields = frozenset(field or "alternates" for field in self._fields)
        dated = [index for index, field in enumerate(self._fields) if field in DATE_FIELDS]
        self._dates = DateOrder(context, dated)
        return rows

    def _entries(self, rows: list[NumberedRow]) -> Found:
        if not (rows := [row for row in rows if self._is_wanted(*row)]):
            return Found([])
        table, lines = zip(*rows)
        columns = self._columns(zip_longest(*table, fillvalue=""))
        if self._languages.used:
            links = [self._languages.alternates(*row, self._context) for row in rows]
            columns["alternates"] = links
            if "loc" not in self._fields:
                columns, lines = _page_for_each_link(columns, links, lines)
        return entries_from_columns(columns, lines, self._context.values)

    def _is_wanted(self, cells: list[str], line: int) -> bool:
        if cells == self._header:  # Exports that were joined end to end.
            return False
        fields = self._fields
        context = self._context
        if cells and cells[0].startswith("#") and self._is_comment(cells):
            comment = ", ".join(filter(None, cells))
            if not context.log.notice_failure(comment, line):
                context.log.problem("line-ignored", line, comment)
            return False
        if len(cells) != len(fields) or len(cells) == 1:
            has_url = any(map(is_absolute_url, cells))
            if not has_url and context.log.notice_failure(" ".join(cells), line):
                return False
            if any(cell.strip() for cell in cells[len(fields) :]):
                # An unquoted comma in the URL has split it, and its first half is another URL.
                sizes = f"the row has {len(cells)} cells, not {len(fields)}"
                context.log.problem(
                    "entry-unreadable", line, f"{sizes}; quote cells that hold the separator"
                )
                return False
        is_filled = cells and (cells[0].strip() or any(map(str.strip, cells)))
        return bool(is_filled) and (not self._keeps or self._keeps(cells))

    def _is_comment(self, cells: list[str]) -> bool:
        """Whether a row that starts with "#" is a comment. A cell such as "#12" may be a value."""
        if _NOT_A_COMMENT.match(cells[0]):
            return False
        if self._fields[0] == "loc":
            return True
        if len(cells) == len(self._fields) and any(map(str.strip, cells[1:])):
            return False
        url_cells = (cell for cell, field in zip(cells, self._fields) if field in ("loc", ""))
        return not any(map(is_url_like, url_cells))

    def _columns(self, table: Iterable[Sequence[str]]) -> Columns:
        columns: Columns = {}
        for field, cells in zip(self._fields, table):
            if field.startswith("<"):
                if count := sum(map(bool, map(str.strip, cells))):
                    self._context.log.lose("column", f"column '{field[1:-1]}'", count)
            elif field and any(cells):
                columns[field] = self._values(field, cells)
        return columns

    def _values(self, field: str, cells: Sequence[str]) -> Sequence[Any]:
        """The plain data in a column's cells, with None for a blank one."""
        if field in JSON_FIELDS:
            return [_structure(cell) if cell.strip() else None for cell in cells]
        values: Sequence[Any] = cells
        if self._is_guarded and "'" in "".join(cells):
            values = list(map(unguard, cells))
        if field == "kind":
            values = list(map(str.strip, values))
        if field == "lastmod" and not years_come_first(cells):
            values = [_serial_date(v) if _SERIAL_DATE.fullmatch(v) else v for v in values]
        if all(map(str.strip, cells)):
            return values
        return [value if cell.strip() else None for value, cell in zip(values, cells)]


def _page_for_each_link(
    columns: Columns, links: list[list[dict[str, str]]], lines: Sequence[int]
) -> tuple[Columns, tuple[int, ...]]:
    """Make a page of each URL, for a table that has a column for each language but no `loc`."""
    rows = []
    locs = []
    for row, row_links in enumerate(links):
        # A row without a URL gets an empty one, so that it is reported.
        for url in dict.fromkeys(link["href"] for link in row_links) or [""]:
            rows.append(row)
            locs.append(url)
    repeated: Columns = {name: [values[row] for row in rows] for name, values in columns.items()}
    return repeated | {"loc": locs}, tuple(lines[row] for row in rows)


def _serial_date(cell: str) -> str:
    """Convert an Excel serial date, the count of days that an unformatted date cell shows."""
    days = float(cell.replace(",", "."))
    moment = datetime(1899, 12, 30) + timedelta(seconds=round(days * 86400))
    return moment.date().isoformat() if cell.isdigit() else moment.isoformat()


def _structure(cell: str) -> object:
    try:
        return msgspec.json.decode(cell)
    except BAD_JSON:
        return [unguard(cell)]
