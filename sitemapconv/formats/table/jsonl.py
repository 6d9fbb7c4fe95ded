"""JSON Lines: one entry a line, with the model's own field names."""

from collections.abc import Iterator
from typing import Any

import msgspec

from ...model.entries import Entry, FeedInfo
from ...model.errors import FormatError
from ...model.wording import shown
from ...values.columns import Columns
from ..context import Found
from ..detect import Candidate
from ..lines import LineReader
from ..problem_log import ProblemLog, ValueReader
from ..writer import Writer
from .json_text import BAD_JSON, encode_columns, encode_lines
from .rows import entries_from, unread_rows

_decode = msgspec.json.Decoder(dict[str, Any]).decode


def stored_entries(rows: list[dict[str, Any]]) -> list[Entry]:
    """The entries of JSON objects that we wrote ourselves. Their problems were reported then."""
    return entries_from(rows, range(len(rows)), ValueReader(ProblemLog())).entries


def recognises(first: Candidate) -> bool:
    """Whether a line starts like JSON."""
    return first.line.startswith((b"{", b"[{"))


class JsonLinesReader(LineReader):
    """Reads what the JSON Lines writer wrote, as untrusted input."""

    _first_keys: list[str] | None = None
    _rows = 0

    def read(self, lines: list[str], first: int) -> Iterator[Found]:
        numbers: range | list[int] = range(first, first + len(lines))
        try:
            # A long line may have too many elements, so it takes the slow path, which counts them.
            if max(map(len, lines)) > self.context.settings.limits.entry_elements:
                raise msgspec.DecodeError
            rows = list(map(_decode, lines))
        except BAD_JSON:
            found = [(self._row(line, n), n) for n, line in zip(numbers, lines) if line.strip()]
            rows = [row for row, _ in found if row is not None]
            numbers = [n for row, n in found if row is not None]
        if rows and self._first_keys is None:
            self._first_keys = list(rows[0])
        self._rows += len(rows)
        yield entries_from(rows, numbers, self.context.values)

    def close(self, cut_off: bool) -> Iterator[Found]:
        try:
            _decode(self.unfinished_line.strip() or b"{}")
        except BAD_JSON:
            # A snapshot that ends in the middle of a row has lost what followed.
            if self._rows and not cut_off:
                self.context.log.problem("truncated", self.line_reached(), "it ends inside a row")
                cut_off = True
        yield from super().close(cut_off)
        keys = self._first_keys or ()
        if self._rows == 1 and "loc" not in keys and "kind" not in keys:
            raise FormatError(f"not a sitemap: it is JSON with the keys {shown(', '.join(keys))}")

    def _row(self, line: str, number: int) -> dict[str, Any] | None:
        limits = self.context.settings.limits
        if line.count("{") + line.count("[") > 2 * limits.entry_elements:
            self.context.log.problem(
                "entry-too-large", number, limits.passed("entry_elements", "a row")
            )
            return None
        line = line.strip().lstrip("\ufeff")
        try:
            row = _decode(line)
        except BAD_JSON as error:
            if number == 1 and (line[:1] == "[" or line == "{"):
                raise FormatError("not a sitemap: it is a JSON document, not JSON Lines") from None
            self.context.log.problem("entry-unreadable", number, error)
            return None
        return row


class JsonLinesWriter(Writer):
    """Writes entries, then an "unread" row for each document that was not read in full."""

    def write(self, entries: list[Entry], columns: Columns) -> bytes:
        return encode_columns(columns)

    def end(self, feed: FeedInfo) -> Iterator[bytes]:
        yield encode_lines(unread_rows(self.report))
