"""The lines of a CSV file as records, and records as cells."""

import csv
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, repeat

from ...model.limits import Limits
from ..problem_log import ProblemLog
from .shape import DELIMITERS


def split(record: str, delimiter: str) -> list[str]:
    """The cells of a record. Spaces after a delimiter are dropped."""
    if '"' not in record and delimiter != " ":
        cells = record.split(delimiter)
        return [cell.lstrip(" ") for cell in cells] if " " in record else cells
    # This limit is global to the process, so it is never lowered. `Limits` has bounded the record.
    csv.field_size_limit(max(csv.field_size_limit(), len(record)))
    try:
        return next(csv.reader([record], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # With another delimiter, its line breaks are inside quotes.
        return [record]


@cache
def _balanced(delimiter: str) -> Callable[[str], object]:
    """A test that a line closes its quotes. A quote in the middle of a cell opens nothing."""
    between = re.escape(delimiter or DELIMITERS)
    cell = rf'(?: *+"(?:[^"]++|"")*+"[^{between}]*+|(?! *")[^{between}]*+)'
    return re.compile(rf"{cell}(?:[{between}]{cell})*+").fullmatch


class RecordJoiner:
    """Joins the lines of quoted cells. Unlike `csv.reader`, it can wait for more of them."""

    def __init__(self, limits: Limits, log: ProblemLog) -> None:
        self._limits = limits
        self._log = log
        #: Until it is known, any of the delimiters may end a cell.
        self.delimiter = ""
        self._unfinished: list[str] = []
        self._size = 0
        self._starts_on = 0

    def columns(self, lines: list[str]) -> list[list[str]] | None:
        """The cells by column, if each line is a record, all are as wide, and none is padded."""
        delimiter = self.delimiter
        if self._unfinished or not delimiter:
            return None
        text = delimiter.join(lines)
        if '"' in text:
            try:
                rows = list(csv.reader(lines, delimiter=delimiter, strict=True))
            except csv.Error:
                return None
            widths = list(map(len, rows))
            cells = list(chain.from_iterable(rows))
        else:
            widths = list(map(str.count, lines, repeat(delimiter)))
            cells = text.split(delimiter)
        is_padded = " " in text and any(map(str.startswith, cells, repeat(" ")))
        if is_padded or widths != widths[:1] * len(lines):
            return None
        width = len(cells) // len(lines)
        return [cells[index::width] for index in range(width)]

    def feed(self, lines: list[str], first: int) -> Iterator[tuple[str, int]]:
        """Each record that `lines` complete, with the number of its first line."""
        for number, line in enumerate(lines, first):
            if self._unfinished:
                self._unfinished.append(line)
                self._size += len(line) + 1
                if self._size > self._limits.entry_bytes:
                    raise self._limits.refusal("entry_bytes", "a quoted cell", self._starts_on)
                if '"' in line:
                    yield from self._at_quote(line)
            elif '"' in line and not _balanced(self.delimiter)(line):
                self._unfinished = [line]
                self._size = len(line)
                self._starts_on = number
            elif line.strip():
                yield line, number

    def _at_quote(self, line: str) -> Iterator[tuple[str, int]]:
        lines = self._unfinished
        start = self._starts_on
        if re.match(rf'(?:[^"]++|"")*+"(?!") *+[^{DELIMITERS}]', line):
            # A closing quote would be followed by a delimiter. So the opening quote was a stray
            # one, and the lines after it are rows of their own.
            self._unfinished = []
            self._log.problem("entry-unreadable", start, "a quote is never closed")
            yield from self.feed(lines[1:], start + 1)
        elif _balanced(self.delimiter)('"' + line):
            self._unfinished = []
            yield "\n".join(lines), start

    def close(self) -> bool:
        """Whether the last record was whole."""
        if self._unfinished:
            self._log.problem("truncated", self._starts_on, "a quoted cell is never closed")
        return not self._unfinished
