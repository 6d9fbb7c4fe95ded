"""CSV: our own output, and the lists of URLs that spreadsheets and crawlers export."""

import re
from collections.abc import Iterable, Iterator

from ...model.errors import FormatError, LimitError
from ..context import Found, ReadContext
from ..lines import LineReader
from .csv_records import RecordJoiner, split
from .delimiter import DelimiterSearch
from .header import NumberedRow
from .table_reader import TableReader

_QUOTED = re.compile('"[^"]*"')


class CsvReader(LineReader):
    """Finds the delimiter, and splits the text into rows of cells for a `TableReader`."""

    def __init__(self, context: ReadContext) -> None:
        super().__init__(context)
        self._records = RecordJoiner(context.settings.limits, context.log)
        self._table = TableReader(context, is_guarded=True)
        self._search = DelimiterSearch(context.settings)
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
        if not self._records.delimiter and any(self._search.add(*record) for record in records):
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

    def _begin(self) -> Iterator[Found]:
        self._records.delimiter = self._search.result()
        waiting = ((record, line) for line, record in self._search.records.items())
        return self._table.feed(self._split(waiting))

    def _split(self, records: Iterable[tuple[str, int]]) -> Iterator[NumberedRow]:
        delimiter = self._records.delimiter
        padded = delimiter + " "
        for record, line in records:
            if not self._is_padded and padded in record and padded in _QUOTED.sub("_", record):
                self._is_padded = True
                self.context.log.problem("cell-padded", line, delimiter)
            yield split(record, delimiter), line
