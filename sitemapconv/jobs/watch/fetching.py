"""Fetches for many sites: at the pace that each host has asked for, and only what has changed."""

from asyncio import Semaphore
from collections.abc import Mapping
from time import monotonic, time
from typing import cast

from msgspec import Struct

from ...net.client import Client
from ...net.hosts import LONGEST_RETRY_AFTER, Host
from ...net.messages import Request, Response
from ...net.robots_rules import CRAWLER, MOST_BYTES, Robots
from ...options import ReadOptions
from ...sources.downloads import Downloads
from . import validators
from .state import SitemapRow, State

#: How long a site may take, unless `max_time` says otherwise.
SITE_SECONDS = 600
#: A longer Crawl-delay counts as this. Otherwise no run could read the few sitemaps of such a site.
LONGEST_CRAWL_DELAY = 60
_WEEK = 7 * 86400


class RememberedHost(Host):
    """A host whose waits last from one run to the next. Its times are in Unix time."""

    asked = retry_at = 0.0

    def restore(self, crawl_delay: float, asked: float, retry_at: float) -> None:
        """Go on from where an earlier run left off."""
        self.crawl_delay = min(crawl_delay, LONGEST_CRAWL_DELAY)
        self.asked, self.retry_at = min(asked, time()), retry_at
        self.rest(max(self.retry_at, self.asked + self.crawl_delay) - time())

    @property
    def is_resting(self) -> bool:
        """Whether the host has asked for so long a wait that it is left to a later run."""
        return self.retry_at > time() + LONGEST_RETRY_AFTER

    @property
    def refuses_all(self) -> bool:
        return self.is_resting or super().refuses_all

    async def take_turn(self, rank: tuple[int, int]) -> None:
        await super().take_turn(rank)
        self.asked = time()

    def slow_down(self, sent_at: float, retry_after: float | None) -> None:
        super().slow_down(sent_at, retry_after)
        self.retry_at = max(self.retry_at, time() + min(retry_after or 0, _WEEK))
        self.rest(self.retry_at - time())


class PacedClient(Client):
    """The one client of a run. `max_time` is each site's own, so it is not applied here."""

    def __init__(self, options: ReadOptions, state: State) -> None:
        super().__init__(options | {"max_time": None}, ())
        self._state = state
        self._stored = {name: rest for name, *rest in state.rows("SELECT * FROM hosts")}
        self._remembered: dict[str, RememberedHost] = {}

    def new_host(self, name: str, overall: Semaphore) -> Host:
        host = RememberedHost(self.options["concurrency"], self.options["delay"], overall)
        host.restore(*self._stored.get(name, (0, 0, 0)))
        return self._remembered.setdefault(name, host)

    def save(self) -> None:
        """Store the waits that a later run must keep to."""
        for name, host in list(self._remembered.items()):
            row = [host.crawl_delay, host.asked, host.retry_at]
            has_waits = host.crawl_delay or host.retry_at or name in self._stored
            if has_waits and row != self._stored.get(name):
                self._state.rows("REPLACE INTO hosts VALUES (?, ?, ?, ?)", name, *row)
                self._stored[name] = row


class Deadline(Struct):
    """The `time.monotonic()` at which a site's time is up. Waiting and parsing put it off."""

    at: float


class SiteDownloads(Downloads):
    """The downloads of one site, which share a deadline. Those of `known` URLs are conditional."""

    def __init__(self, client: PacedClient, options: ReadOptions, url: str) -> None:
        super().__init__(options, (), client)
        self._agent, self._has_max_time = options["user_agent"] or CRAWLER, options["max_time"]
        self.host = cast(RememberedHost, client.host_of(url))
        self.known: Mapping[str, SitemapRow] = {}
        self.deadline = Deadline(monotonic() + (options["max_time"] or SITE_SECONDS))

    def start(self, url: str, depth: int = 0, retries: int | None = None) -> Response:
        row = self.known.get(url)
        conditions = validators.conditions(row) if row else {}
        if not self._has_max_time:  # The waits do not count against the site's time.
            self.deadline.at += self.host.crawl_delay
        request = Request(url, conditions, depth, retries, self.deadline.at)
        return self.early.pop(url, None) or self.client.send(request)

    def read_crawl_delay(self, robots: Response) -> None:
        """Keep to the Crawl-delay of a robots.txt from now on, also on the host that it led to."""
        delay = Robots(robots.read(MOST_BYTES)).delay(self._agent)
        for url in (robots.url, robots.body_url):
            self.client.host_of(url).set_crawl_delay(min(delay, LONGEST_CRAWL_DELAY))
