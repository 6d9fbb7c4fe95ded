"""CSV: our own output, and the lists of URLs that spreadsheets and crawlers export."""

import re
from collections.abc import Iterable, Iterator

from ...model.errors import FormatError, LimitError
from ..context import Found, ReadContext
from ..lines import LineReader
from .csv_records import Records, split
from .header import HeaderSearch, NumberedRow, is_url_like
from .shape import DELIMITERS
from .table_reader import TableReader

_QUOTED = re.compile('"[^"]*"')


class CsvReader(LineReader):
    """Finds the delimiter, and splits the text into rows of cells for a `TableReader`."""

    def __init__(self, context: ReadContext) -> None:
        super().__init__(context)
        self._records = Records(context)
        self._table = TableReader(context, is_guarded=True)
        #: The first records, by their line. The search sees them split at every delimiter.
        self._waiting: dict[int, str] = {}
        self._search = HeaderSearch(context)
        self._is_padded = False

    def feed(self, data: bytes) -> Iterator[Found]:
        try:
            yield from super().feed(data)
        except LimitError:
            yield from self._table.release()
            raise

    def read(self, lines: list[str], first: int) -> Iterator[Found]:
        if (columns := self._records.columns(lines)) and len(columns) > 1:
            yield from self._table.feed_columns(columns, range(first, first + len(lines)))
            return
        records = self._records.feed(lines, first)
        if not self._records.delimiter and any(self._wait(*record) for record in records):
            yield from self._begin()
        yield from self._table.feed(self._split(records))

    def may_be_cut_off(self, line: str) -> bool:
        return True

    def close(self, cut_off: bool) -> Iterator[Found]:
        yield from super().close(cut_off)
        is_whole = self._records.close()
        if not self._records.delimiter:
            yield from self._begin()
        try:
            yield from self._table.close()
        except FormatError:
            if is_whole:  # Otherwise the open quote is the cause, and has been reported.
                raise

    def _wait(self, record: str, line: int) -> bool:
        """Keep a record, and say whether there are enough to choose the delimiter."""
        if not record.replace('"', "").strip().strip(DELIMITERS + " "):
            return False
        self._waiting[line] = record
        most = self.context.limits.entry_elements
        cells = re.split(f"[{DELIMITERS}]", record.replace('"', ""), maxsplit=most)
        return self._search.add(cells, line)

    def _begin(self) -> Iterator[Found]:
        # In a single column, commas are the URL's own.
        self._records.delimiter = self._delimiter() or "\t"
        waiting, self._waiting = self._waiting, {}
        return self._table.feed(self._split((record, line) for line, record in waiting.items()))

    def _delimiter(self) -> str | None:
        """The one that splits the header, or else one that sets the first URLs apart."""
        search, records = self._search, list(self._waiting.values())
        if search.named is not None:
            header = self._waiting[search.rows[search.named][1]]
            fitting = (d for d in DELIMITERS if d in header)
            return next((d for d in fitting if search.names_the_urls(split(header, d))), None)
        for index, record in enumerate(records):
            if usable := [d for d in DELIMITERS if any(map(is_url_like, split(record, d)))]:
                above, rows = records[index - 1] if index else "", records[index:]
                # One that the row above shares wins, and then the one that splits the most rows.
                return max(
                    usable, key=lambda d: (d in above, sum(len(split(r, d)) > 1 for r in rows))
                )
        return None

    def _split(self, records: Iterable[tuple[str, int]]) -> Iterator[NumberedRow]:
        delimiter = self._records.delimiter
        padded = delimiter + " "
        for record, line in records:
            if not self._is_padded and padded in record and padded in _QUOTED.sub("_", record):
                self._is_padded = True
                self.context.problem("cell-padded", line, delimiter)
            yield split(record, delimiter), line
