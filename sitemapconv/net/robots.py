"""The robots.txt files of a run. Each is fetched once, for all the jobs that need it."""

import asyncio
from collections.abc import Callable, Mapping
from functools import cached_property
from threading import Lock
from weakref import WeakValueDictionary

from ..model.errors import LimitError, SitemapError, kind_of
from .messages import Request, Response
from .robots_rules import MOST_BYTES, Robots

#: Some sites have thousands of `Sitemap:` lines, so more is read than holds rules.
LARGEST_FILE = 2**24
_MOST_KEPT = 256
_FIRST = 2**20


class RobotsFile(Response):
    """The answer to a request for a robots.txt."""

    def __init__(self, origin: str, conditions: Mapping[str, str], retries: int | None) -> None:
        super().__init__(Request(origin + "/robots.txt", conditions, _FIRST, retries, _check_size))
        #: Whether its `Crawl-delay` has been set on its host.
        self.is_obeyed = False

    @cached_property
    def rules(self) -> Robots:
        """Wait for its rules. One that could not be read has none."""
        text = self.head(MOST_BYTES)
        return Robots(b"" if self.failure else text)

    @property
    def failure(self) -> SitemapError | None:
        """The error, unless it came after all the bytes that hold rules."""
        return self.error if self.size < MOST_BYTES else None

    @property
    def forbids_crawling(self) -> bool:
        """RFC 9309 forbids crawling while the server fails to give its rules."""
        return kind_of(self.failure) in ("server-error", "rate-limited")

    async def arrival(self) -> None:
        """Wait on the client's thread until `rules` no longer blocks."""
        while self.size < MOST_BYTES and not self.is_done:
            await asyncio.wrap_future(self.ready(MOST_BYTES))


class RobotsCache:
    """Keeps the files that were used last, and any that is still in use. It is thread-safe."""

    def __init__(self) -> None:
        self._files: dict[object, RobotsFile] = {}
        self._in_use = WeakValueDictionary[object, RobotsFile]()
        self._lock = Lock()

    def file(self, key: object, fetch: Callable[[], RobotsFile]) -> RobotsFile:
        """The file that is kept under a key, or else the one that `fetch` begins."""
        with self._lock:
            file = self._files.pop(key, None) or self._in_use.get(key) or fetch()
            self._files[key] = self._in_use[key] = file
            if len(self._files) > _MOST_KEPT:
                del self._files[next(iter(self._files))]
        return file

    def close(self) -> None:
        """Free the files, and wake whoever waits for one."""
        with self._lock:
            for file in list(self._in_use.values()):
                file.close()
            self._in_use.clear()
            self._files.clear()


def _check_size(response: Response) -> None:
    if response.size > LARGEST_FILE:
        raise LimitError(f"robots.txt is larger than {LARGEST_FILE // 2**20} MiB")
