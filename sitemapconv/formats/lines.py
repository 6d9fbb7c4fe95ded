"""The base of the formats that are read a line at a time."""

from collections.abc import Iterator

from .context import Found, ReadContext

_BATCH_BYTES = 2**18


class LineReader:
    """Splits UTF-8 at LF, CRLF and CR, and hands on whole lines."""

    def __init__(self, context: ReadContext) -> None:
        self.context = context
        self.unfinished_line = bytearray()
        self._next_line = 1
        self._after_cr = False

    def read(self, lines: list[str], first: int) -> Iterator[Found]:
        """Yield the entries of `lines`, the first of which has the number `first`."""
        raise NotImplementedError

    def may_be_cut_off(self, line: str) -> bool:
        """Whether a last line would still look complete if its end had been cut off."""
        return False

    def feed(self, data: bytes) -> Iterator[Found]:
        limits = self.context.settings.limits
        step = min(_BATCH_BYTES, limits.entry_bytes)
        for start in range(0, len(data), step):
            piece = data[start : start + step]
            if self._after_cr:
                piece = piece.removeprefix(b"\n")
            self._after_cr = piece.endswith(b"\r")
            if b"\r" in piece:
                piece = b"\n".join(piece.splitlines()) + b"\n" * piece.endswith((b"\r", b"\n"))
            whole, newline, rest = piece.rpartition(b"\n")
            first_length = piece.find(b"\n") if newline else len(piece)
            if len(self.unfinished_line) + first_length > limits.entry_bytes:
                raise limits.refusal("entry_bytes", "a line", self._next_line)
            if not newline:
                self.unfinished_line += rest
                continue
            lines = (self.unfinished_line + whole).decode().split("\n")
            self.unfinished_line = bytearray(rest)
            first = self._next_line
            self._next_line += len(lines)
            if any(lines):
                yield from self.read(lines, first)

    def line_reached(self) -> int:
        return self._next_line

    def close(self, cut_off: bool) -> Iterator[Found]:
        if cut_off or not (line := self.unfinished_line.decode()):
            return
        if not self.context.settings.has_sure_end and line.strip() and self.may_be_cut_off(line):
            self.context.log.problem("end-unsure", self._next_line, line)
        else:
            yield from self.read([line], self._next_line)
