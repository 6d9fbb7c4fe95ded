"""Runs many sources at once, each on a thread, so that a slow site holds up no other."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from threading import Lock, RLock, Semaphore, Thread
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar

from ..net.address import Address
from ..options import Settings
from ..parse.events import Event, Started

if TYPE_CHECKING:
    from concurrent.futures import Future

    from ..net.client import Client
    from ..net.hosts import Waits
    from ..net.session import Session
    from ..values.spool import Shelf

#: The most sources to read at once.
SOURCES_AT_ONCE = 50
Result = TypeVar("Result")


class Scheduler:
    """The threads and the HTTP client of one call. Nothing is started until it is needed.

    Any thread may use it. It must be closed.
    """

    def __init__(self, options: Settings, waits: "Mapping[str, Waits] | None" = None) -> None:
        """`waits` has the Crawl-delay and the Retry-After that each host gave an earlier run."""
        self._options = options
        self._waits = waits
        self._client: Client | None = None
        self._lock = RLock()
        self._queue: deque[tuple[Future[Any], Callable[[], object]]] = deque()
        self._threads = 0
        # The caller's own `fetch` runs only `concurrency` times at once, and each source needs one
        # of those calls to go on. One is left for the source that the consumer is reading.
        few = max(min(options["concurrency"] - 1, SOURCES_AT_ONCE), 1)
        self._most_threads = few if options["fetch"] else SOURCES_AT_ONCE
        self._may_parse: Semaphore | None = None
        self._shelf: Shelf | None = None
        self.is_closed = False

    @property
    def client(self) -> "Client":
        """The client that all sources share."""
        with self._lock:
            if self._client is None:
                from ..net.client import Client

                self._client = Client(self._options, self._waits, lambda: self._threads)
                if self.is_closed:
                    self._client.close()
            return self._client

    @property
    def has_fetched(self) -> bool:
        """Whether anything has needed the client."""
        return self._client is not None

    @property
    def prefetch_window(self) -> int:
        """How many children of one index are downloaded ahead. They take memory while they wait."""
        at_once = self._options["concurrency"]
        return 2 * (min(at_once, self._client.fair_share) if self._client else at_once)

    def session(
        self, named: Iterable[Address], keeps_cookies: bool = True, seconds: float | None = None
    ) -> "Session":
        """A new `Session` of the client."""
        from ..net.session import Session

        return Session(self.client, named, keeps_cookies, seconds)

    @contextmanager
    def together(self) -> Iterator[None]:
        """The tasks that are submitted inside begin together, each with its fair share."""
        with self._lock:
            yield

    def submit(self, task: Callable[[], Result]) -> "Future[Result]":
        """Call a function on one of the threads. Tasks begin in the order in which they come."""
        from concurrent.futures import Future

        future: Future[Result] = Future()
        with self._lock:
            self._may_parse = self._may_parse or Semaphore()
            self._queue.append((future, task))
            if self._threads < self._most_threads:
                self._threads += 1
                # Unlike an executor's thread, this one cannot hold up the exit.
                Thread(target=self._work, name="sitemapconv-source", daemon=True).start()
        return future

    def read_ahead(
        self, events: Generator[Event, None, None], is_awaited: "Future[None]"
    ) -> "ReadAhead":
        """Begin to take a source's events. They wait on disk until the consumer comes to them."""
        from ..values.spool import Shelf

        with self._lock:
            self._shelf = self._shelf or Shelf()
        ahead = ReadAhead(events, self._shelf, is_awaited)
        self.submit(ahead.fill)
        return ahead

    @contextmanager
    def parsing(self, session: "Session") -> Iterator[None]:
        """The threads parse one document at a time, which keeps memory flat.

        More would be no quicker. The time spent here is added to the site's deadline.
        """
        assert self._may_parse
        began = monotonic()
        with self._may_parse:
            try:
                yield
            finally:
                session.postpone_deadline(monotonic() - began)

    def close(self) -> None:
        """Stop all downloads, and begin no more tasks."""
        with self._lock:
            self.is_closed = True
            while self._queue:
                future = self._queue.pop()[0]
                future.cancel()
                future.set_running_or_notify_cancel()
        if self._client:
            self._client.close()
        if self._shelf:
            self._shelf.close()

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._queue:
                    self._threads -= 1
                    return
                future, task = self._queue.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(task())
                except BaseException as error:
                    future.set_exception(error)


class ReadAhead:
    """The events of one source. A thread takes them until the consumer takes over."""

    def __init__(
        self, events: Generator[Event, None, None], shelf: "Shelf", is_awaited: "Future[None]"
    ) -> None:
        self._events = events
        self._shelf = shelf
        self._places: list[int] = []
        self._error: Exception | None = None
        self._is_awaited = is_awaited
        self._in_use = Lock()

    def fill(self) -> None:
        """Put the events on the shelf, up to the next document once the consumer wants them."""
        with self._in_use:
            if self._is_awaited.done():
                return
            try:
                for event in self._events:
                    self._places.append(self._shelf.put(event))
                    if self._is_awaited.done() and isinstance(event, Started):
                        return
            except Exception as error:
                self._error = error
                self._events.close()

    def take_over(self) -> None:
        """Wait until the thread has let go of the source."""
        self._is_awaited.set_result(None)
        with self._in_use:
            pass

    def __iter__(self) -> Iterator[Event]:
        """All the events, after `take_over`. Those that are still to come are read on demand."""
        yield from map(self._shelf.get, self._places)
        if self._error:
            raise self._error
        yield from self._events

    def close(self) -> None:
        """Give the source up, after `take_over`."""
        self._events.close()
