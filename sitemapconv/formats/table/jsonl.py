"""JSON Lines: one entry a line, with the model's own field names."""

from collections.abc import Iterator
from typing import Any

import msgspec

from ...errors import FormatError
from ...model import Entry
from ...wording import shown
from ..lines import LineReader
from .rows import entries_from

_decode = msgspec.json.Decoder(dict[str, Any]).decode
_BAD_JSON = (msgspec.MsgspecError, RecursionError)


class JsonLinesReader(LineReader):
    """Reads what the JSON Lines writer wrote, as untrusted input."""

    format = "jsonl"
    _first_keys: list[str] | None = None
    _rows = 0

    def read(self, lines: list[str], first: int) -> Iterator[list[Entry]]:
        numbers: range | list[int] = range(first, first + len(lines))
        try:
            if max(map(len, lines)) > self.document.limits.entry_elements:
                raise msgspec.DecodeError
            rows = list(map(_decode, lines))
        except _BAD_JSON:
            found = [(self._row(line, n), n) for n, line in zip(numbers, lines) if line.strip()]
            rows = [row for row, _ in found if row is not None]
            numbers = [n for row, n in found if row is not None]
        if rows and self._first_keys is None:
            self._first_keys = list(rows[0])
        self._rows += len(rows)
        yield from self.document.observed(*entries_from(rows, numbers, self.document))

    def close(self, cut_off: bool) -> Iterator[list[Entry]]:
        try:
            _decode(self._rest.strip() or b"{}")
        except _BAD_JSON:
            if (
                self._rows and not cut_off
            ):  # A snapshot that ends in mid-row has lost what followed.
                self.document.problem("truncated", self._line, "it ends inside a row")
                cut_off = True
        yield from super().close(cut_off)
        if self._rows == 1 and not {"loc", "kind"}.intersection(keys := self._first_keys or ()):
            raise FormatError(f"not a sitemap: it is JSON with the keys {shown(', '.join(keys))}")

    def _row(self, line: str, number: int) -> dict[str, Any] | None:
        limits = self.document.limits
        if line.count("{") + line.count("[") > 2 * limits.entry_elements:
            self.document.problem(
                "entry-too-large", number, limits.passed("entry_elements", "a row")
            )
            return None
        line = line.strip().lstrip("\ufeff")
        try:
            row = _decode(line)
        except _BAD_JSON as error:
            if number == 1 and (line[:1] == "[" or line == "{"):
                raise FormatError("not a sitemap: it is a JSON document, not JSON Lines") from None
            self.document.problem("entry-unreadable", number, error)
            return None
        return row
