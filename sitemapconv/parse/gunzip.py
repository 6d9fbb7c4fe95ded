"""Takes off any layers of gzip, a bounded piece at a time."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from ..formats.problem_log import ProblemLog
from ..model.errors import FormatError, SitemapError, WriteError
from ..model.limits import Limits
from ..values.streams import chunks_of

_CHUNK_BYTES = 2**21
_BYTES = (bytes, bytearray, memoryview)
_MAGIC = b"\x1f\x8b"
# The blank lines and byte order mark that a PHP file prints before its own output.
_LEAD = b" \t\r\n\xef\xbb\xbf"
_MOST_LEAD = 64
# Each member's end copies the rest of the input, so the inflater is fed in small steps.
_STEP = 2**14
# How far from the true size damage is likely to move the size of the output.
_SIZE_DRIFT = 2**16


class DamagedError(FormatError):
    """Gzip data is not what was compressed, and so nothing that came out of it can be trusted."""


def checked_first(chunks: Iterable[bytes], limits: Limits) -> Iterator[bytes]:
    """Yield the same bytes, but hold gzip back until its checksum has been verified.

    One wrong bit silently changes all that follows it, and only the checksum at the end tells.
    """
    chunks = iter(chunks)
    head = b""
    while head.lstrip(_LEAD) in (b"", _MAGIC[:1]) and len(head) < _MOST_LEAD:
        chunk = next(chunks, None)
        if not isinstance(chunk, _BYTES):
            yield head
            if chunk is not None:  # It is text, which the parser will refuse.
                yield chunk
            return
        head += chunk
    if not head[:_MOST_LEAD].lstrip(_LEAD).startswith(_MAGIC):
        yield from chain([head], chunks)
        return
    from ..values.spool import temporary_file

    gunzip = Gunzip(limits)
    ended_by = None
    with temporary_file(2 * _CHUNK_BYTES) as spool:
        try:
            for chunk in chain([head], chunks):
                spool.write(chunk)
                deque(gunzip.feed(chunk), maxlen=0)
            deque(gunzip.feed(b"", final=True), maxlen=0)
        except (DamagedError, WriteError):
            raise
        except SitemapError as error:  # The bytes stopped early, or passed a limit.
            ended_by = error
        spool.seek(0)
        yield from chunks_of(spool)
    if ended_by:
        raise ended_by


class Gunzip:
    """Passes plain bytes through, and inflates bytes that begin as gzip does."""

    def __init__(
        self,
        limits: Limits,
        log: ProblemLog | None = None,
        in_transit: bool = False,
        layer: int = 0,
    ) -> None:
        """`in_transit` means that HTTP added a layer, so that a second one is no fault."""
        self._limits = limits
        self._log = log
        self._in_transit = in_transit
        self._layer = layer
        self._plain = False
        self._head = b""
        self._inner: Gunzip | None = None
        self._member: Any = None
        self._ended = False
        self._tail = b""
        self._member_size = 0
        self._read = 0
        self._written = 0
        self._without_output = 0

    def feed(self, data: bytes, final: bool = False) -> Iterator[bytes]:
        """Yield the plain bytes of `data`, in pieces of about 2 MiB at most."""
        if not self._plain and self._inner is None:
            data = self._head + data
            self._head = b""
            bare = data[:_MOST_LEAD].lstrip(_LEAD)
            if bare in (b"", _MAGIC[:1]) and len(data) < _MOST_LEAD and not final:
                self._head = data
                return
            self._decide(bare)
            if self._inner and not data.startswith(_MAGIC):
                self._report("text-before", "white space")
                data = data.lstrip(_LEAD)
        if self._plain:
            for start in range(0, len(data), _CHUNK_BYTES):
                yield data[start : start + _CHUNK_BYTES]
            return
        pieces: list[bytes] = []
        size = 0
        self._tail = (self._tail + data[-4:])[-4:]
        try:
            for piece in self._inflate(data):
                pieces.append(piece)
                size += len(piece)
                if size >= _CHUNK_BYTES:
                    yield from self._pass_on(pieces)
                    size = 0
            if final and self._ends_with_its_size():
                raise DamagedError("the gzip data is damaged (it runs on past its end)")
        except DamagedError:
            yield from self._pass_on(pieces)
            raise
        yield from self._pass_on(pieces, final)

    @property
    def cut_off(self) -> bool:
        """Whether the bytes so far end inside a gzip member."""
        return self._member is not None or (self._inner is not None and self._inner.cut_off)

    def _report(self, code: str, detail: str = "") -> None:
        if self._log:
            self._log.once(code, None, detail)

    def _ends_with_its_size(self) -> bool:
        """Whether an unfinished member is damaged, and not merely truncated.

        A member ends with its uncompressed size. If the last four bytes are near the size of the
        output, that trailer is there, and damage has hidden the end of the compressed data.
        """
        drift = abs(int.from_bytes(self._tail, "little") - self._member_size % 2**32)
        return self._member is not None and drift < min(self._member_size // 2, _SIZE_DRIFT)

    def _decide(self, head: bytes) -> None:
        if not head.startswith(_MAGIC):
            self._plain = True
            return
        if self._layer >= self._limits.gzip_layers:
            raise self._limits.refusal("gzip_layers", "the compression")
        if self._layer > self._in_transit:
            self._report("gzip-nested")
        self._inner = Gunzip(self._limits, self._log, self._in_transit, self._layer + 1)

    def _pass_on(self, pieces: list[bytes], final: bool = False) -> Iterator[bytes]:
        assert self._inner
        data = b"".join(pieces)
        pieces.clear()
        limits = self._limits
        self._without_output += len(data)
        for piece in self._inner.feed(data, final):
            self._without_output = 0
            self._written += len(piece)
            limits.check_ratio(self._written, self._read)
            yield piece
        # An inner layer can take any amount of padding or empty members, and give nothing.
        if self._without_output > limits.entry_bytes:
            raise limits.refusal("entry_bytes", "gzip padding")

    def _inflate(self, whole: bytes) -> Iterator[bytes]:
        from zlib_ng import zlib_ng

        for start in range(0, len(whole), _STEP):
            data = whole[start : start + _STEP]
            self._read += len(data)
            while not self._ended:
                if self._member is None:
                    data = (self._head + data).lstrip(b"\0\r\n ")
                    self._head = b""
                    if data in (b"", _MAGIC[:1]):
                        self._head = data
                        break
                    if not data.startswith(_MAGIC):
                        self._ended = True
                        self._report("gzip-trailing")
                        break
                    self._member = zlib_ng.decompressobj(wbits=31)
                    self._member_size = 0
                before = self._member.copy()
                try:
                    piece = self._member.decompress(data, _CHUNK_BYTES // 4)
                except zlib_ng.error as error:  # type: ignore[misc]
                    # The failed call's output is lost. Replay it byte by byte, so that the output
                    # before the damage does not depend on how the input was cut.
                    with suppress(type(error)):
                        yield from (before.decompress(data[n : n + 1]) for n in range(len(data)))
                    raise DamagedError(f"the gzip data is damaged ({error})") from None
                self._member_size += len(piece)
                yield piece
                if self._member.eof:
                    data = self._member.unused_data
                    self._member = None
                else:
                    data = self._member.unconsumed_tail
                    if not data and len(piece) < _CHUNK_BYTES // 4:
                        break
