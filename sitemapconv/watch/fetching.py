"""Fetches for many sites: at the pace that each host has asked for, and only what has changed."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from time import monotonic, time
from typing import Any

from ..crawl.downloads import Downloads
from ..crawl.site import ROBOTS_BYTES
from ..errors import fetch_error
from ..net.client import Client
from ..net.guard import Origin, origin_of
from ..net.hosts import LONGEST_RETRY_AFTER, Host
from ..net.messages import Request, Response
from ..options import ReadOptions
from .state import SitemapRow, State

#: How long a site may take, unless `max_time` says otherwise.
SITE_SECONDS = 600
_WEEK = 7 * 86400


class Pace:
    """Stands in for a `Host`, and adds the waits that last from one run to the next."""

    def __init__(self, host: Host, crawl_delay: float, asked: float, retry_at: float) -> None:
        self._host, self._queue = host, asyncio.Lock()
        self.crawl_delay, self.asked, self.retry_at = crawl_delay, min(asked, time()), retry_at

    def __getattr__(self, name: str) -> object:
        return getattr(self._host, name)

    @property
    def resumes_at(self) -> float:
        """When the host may next be asked."""
        return max(self.retry_at, self.asked + self.crawl_delay)

    @property
    def is_resting(self) -> bool:
        """Whether the wait is so long that it is left to a later run."""
        now = time()
        return self.retry_at > now + LONGEST_RETRY_AFTER or self.resumes_at > now + SITE_SECONDS

    @property
    def refuses_all(self) -> bool:
        """Whether a request that has its turn must fail without being sent."""
        return self._host.refuses_all or self.retry_at > time() + LONGEST_RETRY_AFTER

    @asynccontextmanager
    async def turn(self, rank: tuple[int, int]) -> AsyncIterator[None]:
        """Wait until a request may be sent."""
        async with self._queue:
            while not self.is_resting and (wait := self.resumes_at - time()) > 0:
                await asyncio.sleep(min(wait, 1))
            if self.is_resting:
                raise fetch_error("rate-limited", "not fetched: the site has asked us to wait")
            self.asked = time()
        async with self._host.turn(rank):
            self.asked = time()
            yield

    def slow_down(self, sent_at: float, retry_after: float | None) -> None:
        """The host refused a request for now."""
        self.retry_at = max(self.retry_at, time() + min(retry_after or 0, _WEEK))
        self._host.slow_down(sent_at, None if self.is_resting else retry_after)


class PacedClient(Client):
    """The one client of a run. `max_time` is each site's own, so it is not applied here."""

    def __init__(self, options: ReadOptions, state: State) -> None:
        super().__init__(options | {"max_time": None}, options["limits"])
        self._state = state
        self._stored = {host: rest for host, *rest in state.rows("SELECT * FROM hosts")}
        self._paces: dict[str, Pace] = {}
        self.is_stopped = False

    def close(self) -> None:
        self.is_stopped = True
        super().close()

    def host(self, origin: Origin) -> Any:
        """The `Pace` of a host and port."""
        if (key := f"{origin[1]}:{origin[2]}") not in self._paces:
            pace = Pace(super().host(origin), *self._stored.get(key, (0, 0, 0)))
            self._paces.setdefault(key, pace)
        return self._paces[key]

    def save(self) -> None:
        """Store the waits that a later run must keep to."""
        for key, pace in list(self._paces.items()):
            row = [pace.crawl_delay, pace.asked, pace.retry_at]
            if row != self._stored.get(key) and (row[0] or row[2] or key in self._stored):
                self._state.rows("REPLACE INTO hosts VALUES (?, ?, ?, ?)", key, *row)
                self._stored[key] = row


class SiteDownloads(Downloads):
    """The downloads of one site, which share a deadline. Those of `known` URLs are conditional."""

    def __init__(self, client: PacedClient, options: ReadOptions, url: str) -> None:
        super().__init__(options, ())
        self._shared, self._agent = client, options["user_agent"] or "sitemapconv"
        self.pace: Pace = client.host(origin_of(url))
        self.known: Mapping[str, SitemapRow] = {}
        self.deadline = monotonic() + (options["max_time"] or SITE_SECONDS)
        self._allows_for_delay = not options["max_time"]

    @property
    def client(self) -> PacedClient:
        return self._shared

    def start(self, url: str, depth: int = 0, retries: int | None = None) -> Response:
        row = self.known.get(url)
        conditions = {"If-None-Match": row.etag, "If-Modified-Since": row.modified} if row else {}
        headers = {name: value for name, value in conditions.items() if value}
        if self._allows_for_delay:  # Otherwise the last children of a large site are never read.
            self.deadline += min(self.pace.crawl_delay, LONGEST_RETRY_AFTER)
        request = Request(url, headers, depth, retries, self.deadline)
        return self.early.pop(url, None) or self.client.send(request)

    def read_crawl_delay(self, robots: Response) -> None:
        """Keep to the Crawl-delay of a robots.txt from now on, also on the host that it led to."""
        from protego import Protego

        rules = Protego.parse(robots.read(ROBOTS_BYTES).decode("utf-8-sig", "replace"))
        delay = rules.crawl_delay(self._agent) or 0
        for url in (robots.url, robots.body_url):
            self.client.host(origin_of(url)).crawl_delay = min(delay, _WEEK) if delay > 0 else 0
