"""Learns from a table's whole column of dates whether the day or the month comes first."""

import re
from collections.abc import Iterator, Sequence
from typing import IO

from msgspec import json

from ...values.kinds import ValueContext
from ..context import ReadContext
from .header import NumberedRow

_NUMERIC = re.compile(r"\D*+(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?!\d)", re.ASCII)
_HELD_IN_MEMORY = 2**22
_BATCH_BYTES = 2**18


def years_come_first(cells: Sequence[str]) -> bool:
    """Whether every cell is empty or starts as an ISO date does."""
    return not re.search(r"\n(?!\d{4}-|\n|\Z)", "\n" + "\n".join(cells))


class DateOrder:
    """Holds back rows with ambiguous dates until the order of day and month is known.

    Any later row may reveal the order or contradict it. So from the first date such as 03/04/2024
    on, all rows wait for the end of the table, in a temporary file if there are many.
    """

    def __init__(self, context: ReadContext, columns: list[int]) -> None:
        self._context = context
        self._columns = [] if context.values.context.date_order else columns
        #: Each order that a row has shown, and the line of the first such row.
        self._shown: dict[str, int] = {}
        self._held: IO[bytes] | None = None

    def lets_pass(self, columns: Sequence[Sequence[str]]) -> bool:
        """Whether a batch can bypass this class: no rows are held, and its dates are all ISO."""
        return not self._held and all(years_come_first(columns[index]) for index in self._columns)

    def passed(self, rows: list[NumberedRow]) -> list[NumberedRow]:
        """The rows that can be read now. The others are kept."""
        ready = 0 if self._held else len(rows)
        for column in self._columns:
            for index, (cells, line) in enumerate(rows):
                match = column < len(cells) and _NUMERIC.match(cells[column])
                if match and self._needs_the_order(match, line):
                    ready = min(ready, index)
        if ready < len(rows):
            from ...values.spool import temporary_file

            self._held = self._held or temporary_file(_HELD_IN_MEMORY)
            self._held.write(json.Encoder().encode_lines(rows[ready:]))
        return rows[:ready]

    def _needs_the_order(self, date: re.Match[str], line: int) -> bool:
        """Whether a date is ambiguous. If it reveals the order instead, that is recorded."""
        first = int(date[1])
        second = int(date[2])
        is_short = len(date[3]) == 2
        # With a short year, a large first number may be the year, so it shows nothing.
        if 1 <= first <= 12 < second <= 31 or (1 <= second <= 12 < first <= 31 and not is_short):
            order = "dmy" if first > second else "mdy"
            self._shown[order] = min(line, self._shown.get(order, line))
        return is_short or (first != second and max(first, second) <= 12)

    def release(self) -> Iterator[list[NumberedRow]]:
        """The rows that were kept, in batches. If all rows agree on an order, it now applies."""
        held = self._held
        self._held = None
        context = self._context
        if not held:
            return
        if len(self._shown) == 1:
            order, line = self._shown.popitem()
            context.values.context = ValueContext(context.values.base, order)
            context.log.problem("date-order", line, "day" if order == "dmy" else "month")
        with held:
            held.seek(0)
            while lines := held.readlines(_BATCH_BYTES):
                yield json.Decoder(NumberedRow).decode_lines(b"".join(lines))
