"""Fetches any number of pages in flat memory, as each site's robots.txt permits."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import TypeVar

from ..model.errors import SitemapError, fetch_error, kind_of
from ..net.client import Client
from ..net.messages import Request, Response
from ..net.robots_rules import CRAWLER, MOST_BYTES, Robots
from ..options import ReadOptions
from ..sources.crawler import is_url, source_list
from ..values.columns import in_batches
from ..values.urls import split_origin

Item = TypeVar("Item")
Result = TypeVar("Result")

# Two batches are under way at once. A slow page holds the others up only past these.
_BATCH = 256
_MOST_SITES = 256


class Fetcher:
    """Like a search engine, it keeps no cookies. It must be closed."""

    def __init__(self, sources: object, options: ReadOptions, robots: Robots | None = None) -> None:
        """`sources` are those that the user named. `robots` is for the first page's site."""
        named = filter(is_url, [*source_list(sources), options["base_url"] or ""])
        self.client = Client(options, named, keeps_cookies=False)
        self._given = robots
        self._sites: dict[str, asyncio.Future[Robots | SitemapError]] = {}
        self._on_pages = options["on_pages"] or (lambda done, total: None)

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
        return await self.client.fetch(request)

    async def robots(self, url: str) -> Robots | SitemapError:
        """The rules for a URL's site, or the reason why they cannot be known."""
        if (origin := split_origin(url)[0]) not in self._sites:
            if len(self._sites) >= _MOST_SITES:
                del self._sites[list(self._sites)[1]]  # The first may have been given.
            given, self._given = self._given, None
            work = self.client.run(self._read_robots(origin, url, given))
            self._sites[origin] = asyncio.wrap_future(work)
        # A request that runs out of time must not cancel what others wait for too.
        return await asyncio.shield(self._sites[origin])

    def close(self) -> None:
        """Stop every request."""
        self.client.close()

    async def _permit(self, url: str) -> None:
        if isinstance(rules := await self.robots(url), SitemapError):
            raise fetch_error("refused", rules.reason)
        if not rules.allows(url, CRAWLER):
            raise fetch_error("refused", f"robots.txt does not let {CRAWLER} fetch it")

    async def _read_robots(
        self, origin: str, url: str, rules: Robots | None
    ) -> Robots | SitemapError:
        if not rules:
            address = origin + "/robots.txt"
            request = Request(address, until=lambda r: r.size >= MOST_BYTES, decompress=True)
            with closing(await self.client.fetch(request)) as response:
                error, kind = response.error, kind_of(response.error)
                # RFC 9309 forbids crawling while the server fails to give its rules.
                if error and kind in ("server-error", "rate-limited"):
                    return fetch_error(kind, f"robots.txt could not be read: {error.reason}")
                rules = Robots(b"" if error else response.read())
        if delay := rules.delay():
            with suppress(SitemapError):  # An address that cannot be fetched has no pace.
                self.client.host_of(url).set_crawl_delay(delay)
        return rules
