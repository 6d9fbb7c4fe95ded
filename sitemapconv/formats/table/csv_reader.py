"""CSV: our own output, and the lists of URLs that spreadsheets and crawlers export."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any

import msgspec

from ...context import Found, ReadContext
from ...errors import FormatError
from ...model import Entry
from ...values.urls import is_absolute
from ...wording import option, shown
from ..lines import LineReader
from .cells import JSON_FIELDS, unguard
from .csv_records import Records, split
from .rows import Row, entries_from
from .shape import DELIMITERS, URL_HEADINGS, has_heading, heading

_DATE_HEADINGS = "lastmod|last modified|modified|updated|last updated|date modified".split("|")
_SYNONYMS = {"change frequency": "changefreq", "change freq": "changefreq"}
_POOR_URL = r"\s*(?:\Z|\S*/|www\.)"
_MOST_TITLE_ROWS, _MOST_TITLE_URLS = 100, 2

# A record, and the line that it starts on.
Numbered = tuple[str, int]


def _is_address(cell: str) -> bool:
    return is_absolute(cell.strip())


def _is_filled(record: str) -> bool:
    return bool(record.strip(DELIMITERS + ' "'))


class CsvReader(LineReader):
    """Finds the header below any title rows, and then reads one entry a row."""

    def __init__(self, context: ReadContext) -> None:
        super().__init__(context)
        self._records = Records(context)
        self._waiting: list[Numbered] | None = []
        self._above: list[Numbered] = []
        #: The field that each column fills, or its heading in angle brackets.
        self._fields: list[str] = []
        self._header: list[str] = []

    def read(self, lines: list[str], first: int) -> Iterator[Found]:
        return self._read(self._past_titles(self._records.feed(lines, first)))

    def _read(self, records: Iterable[Numbered]) -> Iterator[Found]:
        rows, numbers = [], []
        for record, number in records:
            if not self._fields and not self._find_header(record, number):
                continue
            if row := self._row(split(record, self._records.delimiter), number):
                rows.append(row)
                numbers.append(number)
        yield entries_from(rows, numbers, self.context)

    def close(self, cut_off: bool) -> Iterator[Found]:
        yield from super().close(cut_off)
        yield from self._read(self._waiting or ())
        has_header = self._fields or any(self._is_header(row) for row, _ in self._above)
        if self._records.close() and not has_header:
            raise self._no_column()

    def _past_titles(self, records: Iterator[Numbered]) -> Iterator[Numbered]:
        """A title row may name the site. The first URLs wait to see if a header follows them."""
        limits = self.context.limits
        while self._waiting is not None and (numbered := next(records, None)):
            record, number = numbered
            if sum(map(record.count, DELIMITERS)) > limits.entry_elements:
                raise limits.refusal("entry_elements", "a row", number)
            self._waiting.append(numbered)
            if self._is_header(record):
                for title, line in self._waiting[:-1]:
                    if "://" in title:
                        self.context.problem("line-ignored", line, title)
                self._waiting = [row for row in self._waiting if "://" not in row[0]]
            elif (
                sum("://" in row for row, _ in self._waiting) <= _MOST_TITLE_URLS
                and len(self._waiting) <= _MOST_TITLE_ROWS
            ):
                continue
            waiting, self._waiting = self._waiting, None
            yield from waiting
        yield from records

    def _is_header(self, record: str) -> bool:
        return has_heading(record, self._url_headings())

    def _find_header(self, record: str, number: int) -> bool:
        """Hold rows back until one has a URL. The nearest filled row above it is the header."""
        splits = {delimiter: split(record, delimiter) for delimiter in DELIMITERS}
        usable = [d for d, cells in splits.items() if any(map(_is_address, cells))]
        above = next((row for row, _ in reversed(self._above) if _is_filled(row)), "")
        named = [
            (row, d)
            for row, _ in reversed(self._above)
            for d in DELIMITERS
            if any(heading(cell) in self._url_headings() for cell in split(row, d))
        ]
        if named:
            header, delimiter = named[0]
            if delimiter not in header:
                delimiter = "\t"  # One column: commas are the URL's own.
        elif usable:
            # A delimiter that the header shares wins, then one that does split the row.
            delimiter = max(usable, key=lambda d: (d in above, len(splits[d]) > 1))
            header = above if len(split(above, delimiter)) == len(splits[delimiter]) else ""
        if not usable and not (named and delimiter in header and _is_filled(record)):
            self._above.append((record, number))
            if len(self._above) > _MOST_TITLE_ROWS:
                raise self._no_column()
            return False
        for row, line in self._above:
            if row != header and _is_filled(row) and not row.lower().startswith("sep="):
                self.context.problem("line-ignored", line, row)
        self._records.delimiter = delimiter
        self._header = split(header, delimiter) if header else []
        self._fields = self._map_columns(splits[delimiter], number)
        self.context.fields = frozenset(self._fields)
        return True

    def _url_headings(self) -> tuple[str, ...]:
        chosen = self.context.url_column
        return (heading(chosen),) if chosen else URL_HEADINGS

    def _map_columns(self, cells: list[str], line: int) -> list[str]:
        written = [cell.strip() for cell in self._header] or [
            f"column {n + 1}" for n in range(len(cells))
        ]
        headings = list(map(heading, written))
        fields = [f"<{label or 'unnamed column'}>" for label in written]
        ours = "loc" in headings
        # In someone else's export, "id" or "source" means something else.
        known = (*Entry.__struct_fields__, "error") if ours else ("changefreq", "priority", "title")
        for index, label in enumerate(headings):
            name = _SYNONYMS.get(label, label)
            if name in known and name not in (*fields, "loc", "lastmod"):
                fields[index] = name

        def choose(keyword: str, chosen: str | None, candidates: list[int]) -> int | None:
            if chosen:
                if chosen.isdigit() and 0 < int(chosen) <= len(headings):
                    return int(chosen) - 1
                if heading(chosen) not in headings:
                    raise FormatError(
                        f"no column is called '{chosen}'; there are: "
                        f"{shown(', '.join(written), 300)}"
                    )
                return headings.index(heading(chosen))
            if len(candidates) > 1:
                names = shown(" and ".join(f"'{written[i]}'" for i in candidates), 300)
                raise FormatError(
                    f"columns {names} could each be meant; choose one with {option(keyword)}",
                    line=line,
                )
            return candidates[0] if candidates else None

        with_urls = [i for i, cell in enumerate(cells[: len(headings)]) if _is_address(cell)]
        named = [i for i, label in enumerate(headings) if label in URL_HEADINGS]
        # A column called "Page" may hold titles. An empty or relative URL does not disqualify it.
        plausible = [i for i in named if i >= len(cells) or re.match(_POOR_URL, cells[i])]
        candidates = (
            [headings.index("loc")]
            if ours
            else [i for i in named if i in with_urls] or plausible or with_urls or named
        )
        if (url := choose("url_column", self.context.url_column, candidates)) is None:
            raise self._no_column()
        dated = [i for i, label in enumerate(headings) if label in _DATE_HEADINGS]
        if "lastmod" in headings:
            dated = [headings.index("lastmod")]
        elif not self._header:
            dated = [
                i
                for i, cell in enumerate(cells)
                if re.match(r"\s*\d{1,4}[-/.]\d\d?[-/.]\d\d", cell)
            ]
        if (date := choose("date_column", self.context.date_column, dated)) is not None:
            fields[date] = "lastmod"
        fields[url] = "loc"
        return fields

    def _no_column(self) -> FormatError:
        first = shown(self._above[0][0]) if self._above else ""
        return FormatError(
            "no column of URLs was found in the table that starts "
            f"'{first}'; name one with {option('url_column')}"
        )

    def _row(self, cells: list[str], line: int) -> Row | None:
        if cells == self._header:  # Exports that were joined end to end.
            return None
        fields, context = self._fields, self.context
        if len(cells) > len(fields) and any(cell.strip() for cell in cells[len(fields) :]):
            # An unquoted comma in the URL has split it, and its first half is another URL.
            context.problem(
                "entry-unreadable",
                line,
                f"the row has {len(cells)} cells, not {len(fields)}; "
                f"quote cells that hold '{self._records.delimiter}'",
            )
            return None
        row: dict[str, Any] = {}
        for field, cell in zip(fields, cells):
            if not cell or cell.isspace():
                continue
            if field[0] == "<":
                context.lose("column", f"column '{field[1:-1]}'")
            elif field == "lastmod" and re.fullmatch(r"[2-6]\d{4}(?:[.,]\d+)?", cell):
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
