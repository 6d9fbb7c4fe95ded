"""Local files and streams."""

import os
from collections.abc import Iterator, Sized
from typing import IO

from ..model.errors import SourceError
from ..model.wording import option
from ..values.streams import chunks_of


class Stdin:
    """Standard input. An index on it is followed by default; one on another stream is not."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream


def is_live(source: object) -> bool:
    """Whether a source is a pipe or the like, whose bytes may still be being made."""
    stream = source.stream if isinstance(source, Stdin) else source
    return not (isinstance(stream, Sized) or getattr(stream, "seekable", bool)())


def check_file(path: str, may_be_folder: bool = False) -> None:
    """Fail early, and clearly, if `path` cannot be read."""
    if os.path.isdir(path) and not may_be_folder:
        ways = f"name the sitemap or feed in it, or list its pages with {option('base_url')}"
        raise SourceError(f"this is a folder; {ways}", path)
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
