"""Local files and streams, and the search for an index's children in its own folder."""

import os
from collections.abc import Iterable, Iterator
from typing import IO, Any
from urllib.parse import unquote, urlsplit

from ..core.errors import SourceError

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


def find_child(url: str, index: str, root: str, base_url: str | None) -> str | None:
    """The file for a child of the file `index`. It is never outside the folder `root`.

    That is its path relative to `base_url`, or else the longest tail of its path that exists.
    """
    try:
        parts, base = urlsplit(url), urlsplit(base_url or "")
    except ValueError:
        return None
    path = unquote(parts.path)
    base_path = unquote(base.path).rpartition("/")[0] + "/"
    if base_url and parts.netloc.lower() == base.netloc.lower() and path.startswith(base_path):
        tails = [path.removeprefix(base_path)]
    else:
        segments = path.strip("/").split("/")[-20:]
        tails = ["/".join(segments[start:]) for start in range(len(segments))]
    # sitemap.xml?page=2 is not sitemap.xml; wget saves it with its query.
    endings = [f"?{parts.query}", ""] if parts.query else [""]
    inside = os.path.join(os.path.realpath(root), "")
    for tail in tails:
        for folder in dict.fromkeys((root, os.path.dirname(index))):
            for ending in endings:
                candidate = os.path.join(folder, tail + ending)
                if os.path.isfile(candidate) and os.path.realpath(candidate).startswith(inside):
                    return os.path.normpath(candidate)
    return None
