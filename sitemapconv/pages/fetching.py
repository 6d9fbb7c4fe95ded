"""Fetches any number of pages in flat memory, as each site's robots.txt permits."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from datetime import UTC, datetime
from functools import partial
from itertools import count
from typing import Protocol, TypeVar

from ..formats.webpage.page import PAGE_BYTES, is_html_type
from ..net.address import Address
from ..net.client import Client
from ..net.messages import Read, Request, Response
from ..net.robots_gate import RobotsGate
from ..net.robots_rules import Robots
from ..net.session import Session
from ..net.share import Share
from ..values.columns import in_batches
from .progress import Tally, shared_tally
from .verdict import Verdict, judge, page_of

# Two batches are under way at once. A slow page holds the others up only past these.
_BATCH = 256
_numbers = count()


class Listing(Protocol):
    """A page, and the position of the source that lists it."""

    @property
    def url(self) -> str: ...

    @property
    def source_number(self) -> int: ...


Item = TypeVar("Item", bound=Listing)
Result = TypeVar("Result")


class Fetcher:
    """Each page is fetched with the trust and the headers of its own source, and no other's.

    Like a search engine, it keeps no cookies. It must be closed.
    """

    def __init__(
        self,
        client: Client,
        named: Sequence[Sequence[Address]],
        robots: Robots | None = None,
        *,
        is_crawl: bool = False,
    ) -> None:
        """`named` has each source's addresses. `robots` is for the first page's site.

        Crawls that run at once share the connections fairly, and their progress is added up.
        """
        self.client = client
        self._named = named
        self._sessions: dict[int, Session] = {}
        self._gate = RobotsGate(robots)
        self._share = Share(lambda: client.fair_share_of_a_crawl) if is_crawl else None
        self._number = next(_numbers)
        self._tally: Tally | None = None
        if on_pages := client.options.get("on_pages"):
            self._tally = shared_tally(on_pages) if is_crawl else Tally(on_pages)
        #: How many pages have been fetched in this round, and how many it has so far.
        self.done = self.total = 0

    def verdicts(self, items: Iterable[Item], total: int) -> Iterator[tuple[Item, Verdict]]:
        """Yield the items in order, each with its verdict. Googlebot's rules are obeyed too."""
        read = partial(_verdict, self.client.mirrors.live_address)
        return self.each(lambda _: read, items, total)

    def each(
        self,
        read_for: Callable[[Item], Read[Result]],
        items: Iterable[Item],
        total: int,
        *,
        only_status: bool = False,
    ) -> Iterator[tuple[Item, Result]]:
        """Yield the items in order, each with what its `Read` makes of its response."""
        self.begin_round(total)
        waiting: deque[tuple[list[Item], Future[list[Result]]]] = deque()
        for batch in in_batches(items, _BATCH):
            waiting.append((batch, self.start(read_for, batch, only_status=only_status)))
            if len(waiting) > 1:
                batch, results = waiting.popleft()
                yield from zip(batch, results.result())
        for batch, results in waiting:
            yield from zip(batch, results.result())

    def begin_round(self, total: int) -> None:
        """Count the progress from nothing."""
        self.done, self.total = 0, total
        self._report()

    def start(
        self,
        read_for: Callable[[Item], Read[Result]],
        items: Sequence[Item],
        *,
        only_status: bool = False,
        follows_redirects: bool = True,
    ) -> Future[list[Result]]:
        """Begin to fetch some pages. Only what each item's `Read` makes of its response is kept.

        With `only_status`, no body is read, and it does not matter what Googlebot may fetch.
        """

        async def fetch(session: Session, request: Request, read: Read[Result]) -> Result:
            result = await session.read(request, read, self._share)
            self.done += 1
            self._report()
            return result

        fetches = []
        for item in items:
            session = self._session(item.source_number)
            request = Request(
                item.url,
                until=_has_status if only_status else _has_page,
                is_page=True,
                gate=partial(self._gate.admit, session, not only_status),
                follows_redirects=follows_redirects,
            )
            fetches.append(partial(fetch, session, request, read_for(item)))
        return self.client.run_all(fetches)

    def close(self) -> None:
        """Stop its requests."""
        for session in self._sessions.values():
            session.close()
        self._tally = None

    def _report(self) -> None:
        if tally := self._tally:
            tally.report(self._number, self.done, max(self.total, self.done))

    def _session(self, source_number: int) -> Session:
        if source_number not in self._sessions:
            named = self._named[source_number]
            self._sessions[source_number] = Session(self.client, named, keeps_cookies=False)
        return self._sessions[source_number]


def _verdict(live_address: Callable[[str], str], response: Response) -> Verdict:
    return judge(response, page_of(response), datetime.now(UTC), live_address)


def _has_page(response: Response) -> bool:
    """Whether the download of a page can stop. Only the headers count if it is not HTML."""
    return response.size >= PAGE_BYTES or not is_html_type(response.headers)


def _has_status(response: Response) -> bool:
    return True
