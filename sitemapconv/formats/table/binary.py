"""The base of the tables that are binary files, which can be read only when they are whole."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from ...model.errors import FormatError, SitemapError
from ...model.wording import shown
from ...values.spool import temporary_file
from ..context import Found, ReadContext
from ..detect import Decode

#: Raises `LimitError` if a file is not allowed to expand to the given number of bytes.
CheckSize = Callable[[int], None]


@contextmanager
def errors_as_damage(noun: str) -> Iterator[None]:
    """Whatever a library raises while it reads a file becomes a `FormatError`."""
    try:
        yield
    except (SitemapError, GeneratorExit, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a Rust library is not an `Exception`.
        raise FormatError(f"the {noun} is damaged: {shown(error, 200)}") from error


class BinaryReader:
    """Keeps the bytes in a temporary file, and bounds what they may expand to."""

    #: What to call the file in a message.
    noun: str

    def __init__(self, context: ReadContext, decode: Decode) -> None:
        self.context = context
        self.decode = decode
        self._file = temporary_file(2**22)
        self._size = 0

    def read(self, file: IO[bytes]) -> Iterator[Found]:
        """Yield the entries of the whole file."""
        raise NotImplementedError

    def feed(self, data: bytes) -> Iterator[Found]:
        self._size += self._file.write(data)
        return iter(())

    def line_reached(self) -> int:
        return 1

    def check_size(self, expanded: int) -> None:
        """Refuse a decompression bomb, by the ratio and, for a file from a site, by the size."""
        limits = self.context.settings.limits
        what = f"the content of the {self.noun}"
        limits.check_ratio(expanded, self._size, what)
        if self.context.settings.is_from_a_site and expanded > limits.document_bytes:
            raise limits.refusal("document_bytes", what)

    def close(self, cut_off: bool) -> Iterator[Found]:
        with self._file as file, errors_as_damage(self.noun):
            file.seek(0)
            yield from self.read(file)
