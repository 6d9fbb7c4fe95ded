"""The base of the formats that are read a line at a time."""

from collections.abc import Iterator

from ..context import Document
from ..model import Entry

_BATCH_BYTES = 2**18


class LineReader:
    """Splits UTF-8 at LF, CRLF and CR, and hands on whole lines."""

    format: str

    def __init__(self, document: Document) -> None:
        self.document = document
        document.format = self.format
        self._rest = bytearray()
        self._line = 1
        self._after_cr = False

    def read(self, lines: list[str], first: int) -> Iterator[list[Entry]]:
        """Yield the entries of `lines`, the first of which has the number `first`."""
        raise NotImplementedError

    def feed(self, data: bytes) -> Iterator[list[Entry]]:
        limits = self.document.limits
        step = min(_BATCH_BYTES, limits.entry_bytes)
        for start in range(0, len(data), step):
            piece = data[start : start + step]
            if self._after_cr:
                piece = piece.removeprefix(b"\n")
            self._after_cr = piece.endswith(b"\r")
            if b"\r" in piece:
                piece = piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            whole, newline, rest = piece.rpartition(b"\n")
            if (
                len(self._rest) + (piece.find(b"\n") if newline else len(piece))
                > limits.entry_bytes
            ):
                raise limits.refusal("entry_bytes", "a line", self._line)
            if not newline:
                self._rest += rest
                continue
            lines = (self._rest + whole).decode().split("\n")
            self._rest = bytearray(rest)
            first, self._line = self._line, self._line + len(lines)
            if any(lines):
                yield from self.read(lines, first)

    def line_reached(self) -> int:
        return self._line

    def close(self, cut_off: bool) -> Iterator[list[Entry]]:
        if self._rest and not cut_off:
            yield from self.read([self._rest.decode()], self._line)
