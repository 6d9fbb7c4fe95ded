"""A download in progress: one thread fills it while another reads it.

It is kept on disk once it is large, so a slow reader costs no memory and trips no timeout.
"""

from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from threading import Condition

from ..errors import SitemapError, SourceError
from ..streams import CHUNK

_IN_MEMORY = 2**19


class RestartedError(Exception):
    """The download broke and was begun again. What was read of it is void."""


class Download:
    """The body of one URL, and what the server said about it."""

    def __init__(self, url: str) -> None:
        self.url = self.final_url = url
        self.charset: str | None = None
        self.gzipped = False
        self.closed = False
        self.size = 0
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._changed = Condition()
        self._attempt = 0
        self._done = False
        self._error: SitemapError | None = None

    def begin(self, final_url: str, charset: str | None = None, gzipped: bool = False) -> None:
        """A body is about to come, in place of any earlier one."""
        with self._changed:
            self._check_open()
            self.final_url, self.charset, self.gzipped = final_url, charset, gzipped
            self._attempt += 1
            self._file.truncate(0)
            self.size = 0

    def add(self, data: bytes) -> None:
        """More of the body has come."""
        with self._changed:
            self._check_open()
            self._file.seek(self.size)
            self.size += self._file.write(data)
            self._changed.notify_all()

    def _check_open(self) -> None:
        if self._done:
            raise SourceError("the download was stopped")

    def end(self, error: SitemapError | None = None) -> None:
        """No more will come. Only the first call counts."""
        with self._changed:
            if not self._done:
                self._done, self._error = True, error
                self._changed.notify_all()

    def close(self) -> None:
        """Give the download up."""
        with self._changed:
            self.end(SourceError("the download was stopped"))
            self.closed = True
            self._file.close()

    def head(self, size: int) -> bytes:
        """Wait for the first bytes. Raises the download's error if none came."""
        with self._changed:
            self._changed.wait_for(lambda: self._done or self.size >= size)
            if self._error and (not self.size or self.closed):
                raise self._error
            self._file.seek(0)
            return self._file.read(size)

    def chunks(self) -> Iterator[bytes]:
        """Yield the body as it comes, and then raise its error if it broke off."""
        position = attempt = 0
        while True:
            with self._changed:
                while (
                    not self._done
                    and self.size <= position
                    and (not position or attempt == self._attempt)
                ):
                    self._changed.wait()
                if self.closed:
                    raise SourceError("the download was stopped")
                if position and attempt != self._attempt:
                    raise RestartedError
                attempt = self._attempt
                self._file.seek(position)
                data = self._file.read(CHUNK)
            if not data:
                break
            position += len(data)
            yield data
        if self._error:
            raise self._error
