"""A request, and its response, which the client fills while any thread reads it."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future
from math import inf
from threading import RLock
from typing import IO, Any, TypeVar
from weakref import finalize

from ..formats.encodings import charset_in
from ..model.entries import Record
from ..model.errors import SitemapError, fetch_error
from ..values.spool import temporary_file
from ..values.streams import CHUNK

#: A longer body waits on disk, so a slow reader costs no memory and trips no timeout.
IN_MEMORY = 2**18
# So does one that comes in tiny pieces, as each would take far more memory than its bytes.
_MOST_PIECES = 1000


class Request(Record, frozen=True):
    """A GET."""

    url: str
    #: Headers such as `If-None-Match`, which are sent at every hop. With any, 304 is no error.
    conditions: Mapping[str, str] = {}
    #: Of the requests that wait for a host, the highest goes first.
    priority: int = 0
    retries: int | None = None
    #: The body stops after a piece that makes this true of it.
    until: Callable[["Response"], object] | None = None
    #: Pages are many and alike, so their answers show when a host is in trouble, and set its pace.
    is_page: bool = False
    #: Is given the response before each hop is asked for, and may raise a `SourceError`.
    gate: Callable[["Response"], Awaitable[None]] | None = None
    #: If not, a redirect ends the response, whose `final_url` has then not been asked for.
    follows_redirects: bool = True


class RestartedError(Exception):
    """The download broke and was begun again. What was read of it is void."""


class Response:
    """What a server has said so far. It is final once `is_done`."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.url = self.final_url = request.url
        #: The values of each header, by its name in lower case.
        self.headers: dict[str, list[str]] = {}
        #: Where the body came from, and its headers. A later try that fails does not change them.
        self.body_url = request.url
        self.body_headers: dict[str, list[str]] = {}
        #: What a page's relative links resolve against, where that is not `final_url`.
        self.link_base: str | None = None
        #: The status and the URL of each redirect that led to `final_url`.
        self.hops: list[tuple[int, str]] = []
        self.status = self.size = self._attempt = 0
        #: False if only the closing of the connection ends the body.
        self.has_sure_end = True
        self.error: SitemapError | None = None
        #: Why the last hop failed, without the redirects that `error` also names.
        self.last_failure = ""
        #: How the body of a failed answer begins. It is no part of the response's own body.
        self.error_page = b""
        self.is_done = False
        #: The body is in these pieces, until it is long enough to need a file.
        self._pieces: list[bytes] = []
        self._file: IO[bytes] | None = None
        self._is_closed = False
        self._lock = RLock()
        self._waiting: list[tuple[float, Future[None]]] = []

    def header(self, name: str) -> str:
        """The first value of a header whose name is in lower case, or an empty string."""
        return self.headers.get(name, [""])[0]

    @property
    def charset(self) -> str | None:
        """The encoding that Content-Type names."""
        return charset_in(self.body_headers.get("content-type", [""])[0])

    def begin(self) -> None:
        """A body is about to come, in place of any earlier one."""
        with self._lock:
            self.body_url, self.body_headers = self.final_url, self.headers
            if self.size and not self.is_done:
                self._attempt += 1
                self.size, self._pieces = 0, []
                if self._file:
                    self._file.truncate(0)

    def add(self, data: bytes) -> None:
        """More of the body has come."""
        with self._lock:
            if self.is_done:
                raise fetch_error("unreachable", "the download was stopped")
            is_large = self.size + len(data) > IN_MEMORY or len(self._pieces) == _MOST_PIECES
            if is_large and not self._file:
                self._move_to_file()
            if self._file:
                self._file.seek(self.size)
                self._file.write(data)
            else:
                self._pieces.append(data)
            self.size += len(data)
            if self._waiting:
                self._wake()

    def _move_to_file(self) -> None:
        file = temporary_file()
        finalize(self, file.close)
        file.writelines(self._pieces)
        self._file, self._pieces = file, []

    def end(self, error: SitemapError | None = None) -> None:
        """No more will come. Only the first call counts."""
        with self._lock:
            if not self.is_done:
                self.error, self.is_done = error, True
                if self._waiting:
                    self._wake()

    def close(self) -> None:
        """Free the body."""
        with self._lock:
            if not self.is_done:
                self.end(fetch_error("unreachable", "the download was stopped"))
            self._is_closed, self._pieces = True, []
            if self._file:
                self._file.close()

    def copy_for(self, url: str) -> "Response":
        """A copy of a finished response, as the answer for a URL that leads to the same place."""
        copy = Response(Request(url))
        copy.final_url, copy.status, copy.headers = self.final_url, self.status, self.headers
        copy.begin()
        copy.add(self.read())
        copy.end(self.error)
        return copy

    def __getstate__(self) -> dict[str, Any]:
        """A finished response can be sent to another process, without its request's functions."""
        pieces = [self.read()] if self._file else self._pieces
        return vars(self) | {"request": None, "_pieces": pieces, "_file": None, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state
        self.request, self._lock = Request(self.url), RLock()

    def _wake(self) -> None:
        for waiter in [w for w in self._waiting if self.is_done or w[0] <= self.size]:
            self._waiting.remove(waiter)
            waiter[1].set_result(None)

    def ready(self, size: float = inf) -> Future[None]:
        """A future that is done when so many bytes have come, or the response has ended."""
        future: Future[None] = Future()
        future.set_running_or_notify_cancel()
        with self._lock:
            self._waiting.append((size, future))
            self._wake()
        return future

    def read(self, size: int = -1, start: int = 0) -> bytes:
        """Bytes of the body that have come already."""
        with self._lock:
            if self._is_closed:
                raise fetch_error("unreachable", "the download was stopped")
            if self._file:
                self._file.seek(start)
                return self._file.read(size)
            self._pieces = [body := b"".join(self._pieces)]
            return body[start:] if size < 0 else body[start : start + size]

    def head(self, size: int) -> bytes:
        """Wait for the first bytes. There are fewer if the response has ended or failed."""
        while self.size < size and not self.is_done:  # A retry may empty the body again.
            self.ready(size).result()
        return self.read(size)

    def chunks(self) -> Iterator[bytes]:
        """Yield the body as it comes, and then raise its error if it broke off. This blocks."""
        position, attempt = 0, self._attempt
        while True:
            self.ready(position + 1).result()
            with self._lock:
                if position and attempt != self._attempt:
                    raise RestartedError
                attempt, data, is_done = self._attempt, self.read(CHUNK, position), self.is_done
            if data:
                position += len(data)
                yield data
            elif self.error and is_done:
                raise self.error
            elif is_done:
                return


_Result = TypeVar("_Result")
#: Makes something of a finished response. It is called on the client's thread, where it must not
#: wait for anything, or in a worker process, to which it is sent by pickle.
Read = Callable[[Response], _Result]
