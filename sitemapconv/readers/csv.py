"""CSV: our own output, and the lists of URLs that spreadsheets and crawlers export."""

import csv
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import msgspec

from ..core.cells import JSON_FIELDS, unguard
from ..core.display import shown
from ..core.errors import FormatError
from ..core.model import Entry
from ..core.urls import is_absolute
from .document import Document
from .lines import LineReader
from .recognise import URL_HEADINGS
from .rows import Row, entries_from

_DATE_HEADINGS = (
    "lastmod",
    "last modified",
    "modified",
    "updated",
    "last updated",
    "date modified",
)
_SYNONYMS = {"change frequency": "changefreq", "change freq": "changefreq"}
_DELIMITERS = "\t;,|"
_MOST_TITLE_ROWS = 100


def _heading(cell: str) -> str:
    return " ".join(re.sub(r"[_-]", " ", cell.strip().strip("\ufeff")).lower().split())


def _is_address(cell: str) -> bool:
    return is_absolute(cell.strip())


def _split(record: str, delimiter: str) -> list[str]:
    if '"' not in record:
        return record.split(delimiter)
    # The limit is the process's own, and is only ever raised. Ours has bounded the record.
    csv.field_size_limit(max(csv.field_size_limit(), len(record)))
    try:
        return next(csv.reader([record], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # With another delimiter, its line breaks are inside quotes.
        return [record]


@cache
def _balanced(delimiter: str) -> Callable[[str], object]:
    """A test that a line closes its quotes. A quote in the middle of a cell opens nothing."""
    between = re.escape(delimiter or _DELIMITERS)
    cell = rf'(?: *+"(?:[^"]++|"")*+"[^{between}]*+|(?! *")[^{between}]*+)'
    return re.compile(rf"{cell}(?:[{between}]{cell})*+").fullmatch


class CsvReader(LineReader):
    """Finds the header below any title rows, and then reads one entry a row."""

    format = "csv"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._delimiter = ""
        self._above: list[tuple[str, int]] = []
        #: The field that each column fills, or its heading in angle brackets.
        self._fields: list[str] = []
        self._header: list[str] = []
        self._unfinished: list[str] = []
        self._unfinished_size = self._starts_on = 0

    def read(self, lines: list[str], first: int) -> Iterator[list[Entry]]:
        rows, numbers = [], []
        for record, number in self._records(lines, first):
            if not self._fields and not self._settle(record, number):
                continue
            if row := self._row(_split(record, self._delimiter), number):
                rows.append(row)
                numbers.append(number)
        yield from self.document.observed(*entries_from(rows, numbers, self.document))

    def close(self, cut_off: bool) -> Iterator[list[Entry]]:
        yield from super().close(cut_off)
        if self._unfinished:
            self.document.problem("truncated", self._starts_on, "a quoted cell is never closed")
        elif not self._fields and not any(
            _heading(c) in URL_HEADINGS for r, _ in self._above for c in re.split('[\t;,|"]', r)
        ):
            raise self._no_column()

    def _records(self, lines: list[str], first: int) -> Iterator[tuple[str, int]]:
        """Join the lines of quoted cells."""
        for number, line in enumerate(lines, first):
            if self._unfinished:
                self._unfinished.append(line)
                self._unfinished_size += len(line) + 1
                if self._unfinished_size > self.document.limits.entry_bytes:
                    raise self.document.limits.refusal(
                        "entry_bytes", "a quoted cell", self._starts_on
                    )
                if _balanced(self._delimiter)('"' + line):
                    record, self._unfinished = "\n".join(self._unfinished), []
                    yield record, self._starts_on
            elif '"' in line and not _balanced(self._delimiter)(line):
                self._unfinished, self._unfinished_size, self._starts_on = [line], len(line), number
            elif line.strip():
                yield line, number

    def _settle(self, record: str, number: int) -> bool:
        """Hold rows back until one has a URL. The nearest filled row above it is the header."""
        splits = {delimiter: _split(record, delimiter) for delimiter in _DELIMITERS}
        usable = [d for d, cells in splits.items() if any(map(_is_address, cells))]
        above = next((row for row, _ in reversed(self._above) if row.strip(_DELIMITERS + ' "')), "")
        named = [
            (row, d)
            for row, _ in reversed(self._above)
            for d in _DELIMITERS
            if any(_heading(cell) in self._url_headings() for cell in _split(row, d))
        ]
        if named:
            header, delimiter = named[0]
            if delimiter not in header:
                delimiter = "\t"  # One column: commas are the URL's own.
        elif usable:
            # A delimiter that the header shares wins, then one that does split the row.
            delimiter = max(usable, key=lambda d: (d in above, len(splits[d]) > 1))
            header = above if len(_split(above, delimiter)) == len(splits[delimiter]) else ""
        if not usable and not (named and delimiter in header and record.strip(_DELIMITERS + ' "')):
            self._above.append((record, number))
            if len(self._above) > _MOST_TITLE_ROWS:
                raise self._no_column()
            return False
        for row, line in self._above:
            if (
                row != header
                and row.strip(_DELIMITERS + ' "')
                and not row.lower().startswith("sep=")
            ):
                self.document.problem("line-ignored", line, row)
        self._delimiter = delimiter
        self._header = _split(header, delimiter) if header else []
        self._fields = self._map_columns(splits[delimiter], number)
        self.document.fields = frozenset(self._fields)
        return True

    def _url_headings(self) -> tuple[str, ...]:
        chosen = self.document.parsing.url_column
        return (_heading(chosen),) if chosen else URL_HEADINGS

    def _map_columns(self, cells: list[str], line: int) -> list[str]:
        parsing = self.document.parsing
        written = [cell.strip() for cell in self._header] or [
            f"column {n + 1}" for n in range(len(cells))
        ]
        headings = list(map(_heading, written))
        fields = [f"<{heading or 'unnamed column'}>" for heading in written]
        ours = "loc" in headings
        for index, heading in enumerate(headings):
            name = _SYNONYMS.get(heading, heading)
            # In someone else's export, "id" or "source" means something else.
            known = Entry.__struct_fields__ if ours else ("changefreq", "priority", "title")
            if (
                name in (*known, "error")
                and (ours or name != "error")
                and name not in (*fields, "loc", "lastmod")
            ):
                fields[index] = name

        def choose(option: str, chosen: str | None, candidates: list[int]) -> int | None:
            if chosen:
                if chosen.isdigit() and 0 < int(chosen) <= len(headings):
                    return int(chosen) - 1
                if _heading(chosen) not in headings:
                    raise FormatError(
                        f"no column is called '{chosen}'; there are: "
                        f"{shown(', '.join(written), 300)}"
                    )
                return headings.index(_heading(chosen))
            if len(candidates) > 1:
                names = shown(" and ".join(f"'{written[i]}'" for i in candidates), 300)
                raise FormatError(
                    f"columns {names} could each be meant; choose one with {option}", line=line
                )
            return candidates[0] if candidates else None

        with_urls = [i for i, cell in enumerate(cells[: len(headings)]) if _is_address(cell)]
        named = [i for i, heading in enumerate(headings) if heading in URL_HEADINGS]
        candidates = (
            [headings.index("loc")]
            if ours
            else [i for i in named if i in with_urls] or with_urls or named
        )
        if (url := choose("--url-column", parsing.url_column, candidates)) is None:
            raise self._no_column()
        dated = [i for i, heading in enumerate(headings) if heading in _DATE_HEADINGS]
        if "lastmod" in headings:
            dated = [headings.index("lastmod")]
        elif not self._header:
            dated = [
                i
                for i, cell in enumerate(cells)
                if re.match(r"\s*\d{1,4}[-/.]\d\d?[-/.]\d\d", cell)
            ]
        if (date := choose("--date-column", parsing.date_column, dated)) is not None:
            fields[date] = "lastmod"
        fields[url] = "loc"
        return fields

    def _no_column(self) -> FormatError:
        first = shown(self._above[0][0]) if self._above else ""
        return FormatError(
            "no column of URLs was found in the table that starts "
            f"'{first}'; name one with --url-column"
        )

    def _row(self, cells: list[str], line: int) -> Row | None:
        if cells == self._header:  # Exports that were joined end to end.
            return None
        fields, document = self._fields, self.document
        if len(cells) > len(fields) and any(cell.strip() for cell in cells[len(fields) :]):
            # An unquoted comma in the URL has split it, and its first half is another URL.
            document.problem(
                "entry-unreadable",
                line,
                f"the row has {len(cells)} cells, not {len(fields)}; "
                f"quote cells that hold '{self._delimiter}'",
            )
            return None
        row: dict[str, Any] = {}
        for field, cell in zip(fields, cells):
            if not cell or cell.isspace():
                continue
            if field[0] == "<":
                document.report.losses.add("field", f"column '{field[1:-1]}'")
            elif field == "lastmod" and re.fullmatch(r"[2-6]\d{4}(?:[.,]\d+)?", cell):
                row[field] = _serial_date(cell)
            elif field in JSON_FIELDS:
                row[field] = _structure(cell)
            else:
                row[field] = unguard(cell).strip() if field == "kind" else unguard(cell)
        return row or ({"loc": ""} if any(cell.strip() for cell in cells) else None)


def _serial_date(cell: str) -> str:
    """A spreadsheet's count of days, which a date becomes when its cell loses its format."""
    moment = datetime(1899, 12, 30) + timedelta(seconds=round(float(cell.replace(",", ".")) * 86400))
    return moment.date().isoformat() if cell.isdigit() else moment.isoformat()


def _structure(cell: str) -> object:
    try:
        return msgspec.json.decode(cell)
    except (msgspec.DecodeError, RecursionError):
        return [unguard(cell)]
