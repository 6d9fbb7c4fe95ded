"""Local files and streams."""

import os
from collections.abc import Iterable, Iterator
from typing import IO, Any

from ..errors import SourceError

CHUNK = 2**20


class Stdin:
    """Standard input. Unlike another stream, it is a person's source: they want its pages."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream


def check_file(path: str) -> None:
    """Fail early, and clearly, if `path` cannot be read."""
    if os.path.isdir(path):
        raise SourceError("this is a folder; name the sitemap or feed in it", path)
    if not os.path.exists(path):
        if path.lstrip().startswith("<") or "\n" in path:
            raise SourceError("a str is a path or a URL; pass a document itself as bytes")
        scheme, separator, _ = path.partition("://")
        if separator and scheme.isalpha():
            raise SourceError(f"only http and https addresses can be read, not {scheme}")
        raise SourceError("no such file", path)


def file_chunks(path: str) -> Iterator[bytes]:
    """The bytes of a file."""
    try:
        with open(path, "rb") as file:
            yield from chunks_of(file)
    except OSError as error:
        raise SourceError(f"cannot be read: {error.strerror}", path) from error


def chunks_of(content: Any) -> Iterable[bytes]:
    """The pieces of bytes, of a binary file, or of an iterable of bytes."""
    if isinstance(content, bytes | bytearray | memoryview):
        return (content,)  # type: ignore[return-value]
    # read1 gives what a pipe has now, and does not wait for more.
    if read := getattr(content, "read1", None) or getattr(content, "read", None):
        return iter(lambda: read(CHUNK) or b"", b"")
    pieces: Iterable[bytes] = content
    return pieces
