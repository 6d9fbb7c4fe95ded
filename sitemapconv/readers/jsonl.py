"""JSON Lines: one entry a line, with the model's own field names."""

from collections.abc import Iterator
from typing import Any

import msgspec

from ..core.display import shown
from ..core.errors import FormatError
from ..core.model import Entry
from .lines import LineReader
from .rows import entries_from

_decode = msgspec.json.Decoder(dict[str, Any]).decode
_BAD_JSON = (msgspec.MsgspecError, RecursionError)


class JsonLinesReader(LineReader):
    """Reads what the JSON Lines writer wrote, as untrusted input."""

    format = "jsonl"
    _begun = False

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
        if rows and not self._begun:
            self._begun = True
            if (
                not {"loc", "kind"} & rows[0].keys()
                and numbers[0] == 1
                and self.document.parsing.format is None
            ):
                keys = shown(", ".join(rows[0]))
                raise FormatError(f"not a sitemap: it is JSON with no 'loc' key (it has: {keys})")
        yield from self.document.observed(*entries_from(rows, numbers, self.document))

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
            if not self._begun and (line[:1] == "[" or line == "{"):
                raise FormatError("not a sitemap: it is a JSON document, not JSON Lines") from None
            self.document.problem("entry-unreadable", number, error)
            return None
        return row
