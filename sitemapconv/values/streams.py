"""The bytes of whatever a caller hands over, a piece at a time."""

import io
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from ..model.errors import SourceError

CHUNK = 2**20


def chunks_of(content: Any) -> Iterable[bytes]:
    """The content in chunks, whether it is bytes, a binary file or an iterable of bytes."""
    if isinstance(content, bytes | bytearray | memoryview):
        return (content,)  # type: ignore[return-value]
    # read1 gives what a pipe has now, and does not wait for more.
    if read := getattr(content, "read1", None) or getattr(content, "read", None):
        return iter(lambda: read(CHUNK) or b"", b"")
    pieces: Iterable[bytes] = content
    return pieces


class Sink(io.BytesIO):
    """An in-memory file for a library to write to, which `take` drains."""

    def take(self) -> bytes:
        """What has been written since the last call."""
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data


def gunzipped_start(body: bytes, most: int) -> bytes:
    """The first `most` bytes of a body, without the gzip that it may come in."""
    try:
        return zlib.decompressobj(wbits=31).decompress(body, most)
    except zlib.error:
        return body[:most]


def file_chunks(path: str) -> Iterator[bytes]:
    """The bytes of a file."""
    try:
        with open(path, "rb") as file:
            yield from chunks_of(file)
    except OSError as error:
        raise SourceError(f"cannot be read: {error.strerror}", path) from error
