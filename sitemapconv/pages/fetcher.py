"""Fetches any number of pages in flat memory, as each site's robots.txt permits."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from ..model.errors import SitemapError, fetch_error
from ..net.address import Address
from ..net.messages import Request, Response
from ..net.robots_rules import CRAWLER, Robots
from ..sources.scheduler import Scheduler
from ..values.columns import in_batches
from ..values.urls import split_origin

Item = TypeVar("Item")
Result = TypeVar("Result")

# Two batches are under way at once. A slow page holds the others up only past these.
_BATCH = 256


class Fetcher:
    """Like a search engine, it keeps no cookies. It must be closed."""

    def __init__(
        self, scheduler: Scheduler, named: Iterable[Address], robots: Robots | None = None
    ) -> None:
        """`named` are the addresses that the user gave. `robots` is for the first page's site."""
        self.client = scheduler.client
        self._session = scheduler.session(named, keeps_cookies=False)
        self._given = robots
        self._given_for: str | None = None
        self._on_pages = self.client.options["on_pages"] or (lambda done, total: None)

    def each(
        self, work: Callable[[Item], Awaitable[Result]], items: Iterable[Item], total: int
    ) -> Iterator[tuple[Item, Result]]:
        """Yield the items in their order, each with its result. `work` runs on the client's thread,
        for many items at once, and calls `fetch`.
        """
        done = 0
        waiting: deque[Future[list[tuple[Item, Result]]]] = deque()

        async def one(item: Item) -> tuple[Item, Result]:
            nonlocal done
            result = await work(item)
            done += 1
            self._on_pages(done, total)
            return item, result

        async def all_of(batch: list[Item]) -> list[tuple[Item, Result]]:
            return await asyncio.gather(*map(one, batch))

        self._on_pages(0, total)
        for batch in in_batches(items, _BATCH):
            waiting.append(self.client.run(all_of(batch)))
            if len(waiting) > 1:
                yield from waiting.popleft().result()
        if waiting:
            yield from waiting.popleft().result()

    async def fetch(self, url: str, until: Callable[[Response], object]) -> Response:
        """Fetch a page as far as `until` wants it. The caller closes the response."""
        request = Request(url, until=until, is_page=True, permit=self._permit)
        return await self._session.fetch(request)

    async def robots(self, url: str) -> Robots | SitemapError:
        """The rules for a URL's site, or the reason why they cannot be known."""
        origin = split_origin(url)[0]
        if self._given and self._given_for is None:
            self._given_for = origin
            self.client.keep_crawl_delay(origin, self._given.delay())
        if self._given and origin == self._given_for:
            return self._given
        file = self._session.robots(origin)
        await file.arrival()
        if file.forbids_crawling and (error := file.failure) and error.kind:
            return fetch_error(error.kind, f"robots.txt could not be read: {error.reason}")
        self.client.obey(file)
        return file.rules

    def close(self) -> None:
        """Stop its requests."""
        self._session.close()

    async def _permit(self, url: str) -> None:
        if isinstance(rules := await self.robots(url), SitemapError):
            raise fetch_error("refused", rules.reason)
        if not rules.allows(url, CRAWLER):
            raise fetch_error("refused", f"robots.txt does not let {CRAWLER} fetch it")
