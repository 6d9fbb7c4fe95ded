"""The base of the formats that no library can read in pieces, and that therefore have a limit."""

from collections.abc import Iterator

from ..model.errors import FormatError
from .context import Found, ReadContext

# A parsed value or tag takes far more memory than its text, so each counts as at least this much.
_PART_BYTES = 32


class WholeReader:
    """Gathers the text, and reads it at the end."""

    #: The byte that comes once for each value or tag.
    separator: bytes

    def __init__(self, context: ReadContext) -> None:
        self.context = context
        self._data = bytearray()
        self._line = 1
        self._parts = 0

    def read(self, data: bytearray) -> Iterator[Found]:
        """Yield the entries of the whole document."""
        raise NotImplementedError

    def feed(self, data: bytes) -> Iterator[Found]:
        self._data += data
        self._line += data.count(b"\n")
        self._parts += data.count(self.separator)
        limits = self.context.settings.limits
        if max(len(self._data), self._parts * _PART_BYTES) > limits.whole_bytes:
            raise limits.refusal("whole_bytes", "the parsed document")
        return iter(())

    def line_reached(self) -> int:
        return self._line

    def close(self, cut_off: bool) -> Iterator[Found]:
        if not self._data or self._data.isspace():
            raise FormatError("the document is empty")
        return self.read(self._data)
