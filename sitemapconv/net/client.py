"""What all the requests of a run share: connections, each host's pace, and robots.txt files."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from math import inf
from threading import RLock
from typing import Any, Protocol, TypeVar, cast
from weakref import WeakSet

from ..model.errors import SourceError
from ..options import FetchOptions
from . import loop
from .curl import Curl
from .guard import Origin, origin_of
from .hosts import Host, Waits
from .mirrors import Mirrors
from .robots import RobotsCache, RobotsFile
from .robots_rules import CRAWLER
from .workers import ResponseWorkers

MOST_AT_ONCE = 100
Result = TypeVar("Result")


class Closable(Protocol):
    """What a client needs of a session."""

    def close(self) -> None: ...


class Client:
    """Requests are sent through a `Session`. They run on a thread that all clients share.

    Any thread may call these methods.
    """

    def __init__(
        self,
        options: FetchOptions,
        waits: Mapping[str, Waits] | None = None,
        sources_at_once: Callable[[], int] = lambda: 0,
    ) -> None:
        """`waits` are those that an earlier run was asked to keep, by `host:port`.

        `sources_at_once` counts the sources that are being read, with or without a session yet.
        """
        self._sources_at_once = sources_at_once
        self.options = options
        self.curl = Curl(options)
        self.mirrors = Mirrors(options)
        self.robots = RobotsCache()
        #: The sessions that are open.
        self.sessions: set[Closable] = set()
        # Each call of the caller's own client needs a thread.
        self._most_at_once = max(options["concurrency"], 0 if options["fetch"] else MOST_AT_ONCE)
        self._overall = asyncio.Semaphore(self._most_at_once)
        self._hosts: dict[str, Host] = {}
        self._earlier_waits = waits or {}
        self._coroutines: WeakSet[object] = WeakSet()
        self._lock = RLock()
        self._loop = loop.acquire()
        self.workers = ResponseWorkers(cast(int | None, options.get("jobs")), self._loop)
        self.is_closed = False

    @property
    def fair_share(self) -> int:
        """How many requests one session may have under way, so that none can starve the others."""
        return self._share_among(max(len(self.sessions), self._sources_at_once()))

    @property
    def fair_share_of_a_crawl(self) -> int:
        """The same for the pages of a crawl, whose site has a second session for its sitemaps."""
        return self._share_among(self._sources_at_once())

    def _share_among(self, count: int) -> int:
        return max(self._most_at_once // max(count, 1), 1)

    def run(self, coroutine: Coroutine[Any, Any, Result]) -> Future[Result]:
        """Run a coroutine on the client's thread. Closing the client cancels it."""
        with self._lock:
            if not self.is_closed:
                self._coroutines.add(coroutine)
                return asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        coroutine.close()
        cancelled: Future[Result] = Future()
        cancelled.cancel()
        return cancelled

    def run_all(
        self, functions: Sequence[Callable[[], Coroutine[Any, Any, Result]]]
    ) -> Future[list[Result]]:
        """The same for many at once, which wakes each thread only once."""

        async def gather() -> list[Result]:
            return await asyncio.gather(*(function() for function in functions))

        return self.run(gather())

    def host_of(self, url: str) -> Host:
        """The host that serves a URL, which may be its mirror. Raises if it cannot be fetched."""
        return self.host_at(origin_of(self.mirrors.preview_address(url)))

    def host_at(self, origin: Origin) -> Host:
        """The host with this name and port."""
        _, hostname, port = origin
        name = f"{hostname}:{port}"
        if name not in self._hosts:
            host = Host(name, self.options["concurrency"], self.options["delay"], self._overall)
            if name in self._earlier_waits:
                host.resume(self._earlier_waits[name])
            self._hosts.setdefault(name, host)  # Another thread may have been quicker.
        return self._hosts[name]

    def keep_crawl_delay(self, url: str, seconds: float) -> None:
        """Leave so long between the requests to a URL's host, starting with the next."""
        with suppress(SourceError):  # An address that cannot be fetched has no pace.
            self.host_of(url).set_crawl_delay(seconds)

    def obey(self, robots: RobotsFile, crawler: str | None = None, longest: float = inf) -> None:
        """Keep to a file's `Crawl-delay` from now on, also on the host that it redirected to."""
        if not robots.is_obeyed:
            robots.is_obeyed = True
            delay = min(robots.rules.delay(crawler or CRAWLER), longest)
            for url in (robots.url, robots.body_url):
                self.keep_crawl_delay(url, delay)

    def waits(self) -> dict[str, Waits]:
        """The waits that a later run must keep to, for each host that this one has met."""
        return {name: host.waits for name, host in list(self._hosts.items())}

    def close(self) -> None:
        """Stop every request at once."""
        with self._lock:
            if not self.is_closed:
                self.is_closed = True
                asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop)
        for session in list(self.sessions):
            session.close()
        self.robots.close()
        self.workers.close()

    async def _shut_down(self) -> None:
        tasks = [task for task in asyncio.all_tasks() if task.get_coro() in self._coroutines]
        dispatchers = [host.dispatcher for host in list(self._hosts.values()) if host.dispatcher]
        for task in (*tasks, *dispatchers):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self.curl.close()
        self._loop.call_soon(loop.release, self._loop)
