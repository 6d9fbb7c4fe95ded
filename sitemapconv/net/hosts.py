"""Gives out the turns to ask one host, and slows down when the host says so."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from heapq import heappop, heappush
from time import monotonic

FIRST_BACK_OFF = 0.5
LONGEST_RETRY_AFTER = 60
# After so many refusals in a row a host is left alone, and so many answers double the pace again.
_STREAK = 10


class Host:
    """One host and port. All hosts share the slots of `overall`."""

    def __init__(self, concurrency: int, delay: float, overall: asyncio.Semaphore) -> None:
        #: The least time between two requests, as the user or the site's Crawl-delay asks.
        self.delay = delay
        self._slots, self._overall = asyncio.Semaphore(concurrency), overall
        self._waiting: list[tuple[tuple[int, int], asyncio.Future[None]]] = []
        self.dispatcher: asyncio.Task[None] | None = None
        self._not_before = self._interval = self._slowed_at = 0.0
        self._refusals = self._answers = 0

    @property
    def refuses_all(self) -> bool:
        """Whether slowing down has not helped, so that asking again would be rude."""
        return self._refusals >= _STREAK

    @asynccontextmanager
    async def turn(self, rank: tuple[int, int]) -> AsyncIterator[None]:
        """Wait until a request may be sent. The lowest rank goes first."""
        granted = asyncio.get_running_loop().create_future()
        heappush(self._waiting, (rank, granted))
        if not self.dispatcher or self.dispatcher.done():
            self.dispatcher = asyncio.create_task(self._dispatch())
        try:
            await granted
            yield
        finally:
            if not granted.cancelled():
                self._slots.release()
                self._overall.release()

    async def _dispatch(self) -> None:
        while self._waiting:
            await self._slots.acquire()
            while (wait := self._not_before - monotonic()) > 0 and not self.refuses_all:
                await asyncio.sleep(wait)
            await self._overall.acquire()
            if (granted := heappop(self._waiting)[1]).cancelled():
                self._slots.release()
                self._overall.release()
            else:
                pause = max(self.delay, self._interval)
                self._not_before = max(self._not_before, monotonic() + pause)
                granted.set_result(None)

    def slow_down(self, sent_at: float, retry_after: float | None) -> None:
        """The host refused a request for now. Those that were sent together count once."""
        wait = min(retry_after or 0, LONGEST_RETRY_AFTER)
        if sent_at > self._slowed_at:
            self._slowed_at, self._refusals, self._answers = monotonic(), self._refusals + 1, 0
            # The margins keep a request from arriving just before the host's own second is up.
            interval = max(self._interval * 1.5, min(wait, 1) * 1.05, FIRST_BACK_OFF * 1.4)
            self._interval = min(interval, FIRST_BACK_OFF * 16)
        self._not_before = max(self._not_before, monotonic() + max(wait, self._interval))

    def answered(self) -> None:
        """The host did not ask us to slow down."""
        self._refusals, self._answers = 0, self._answers + 1
        if self._answers % _STREAK == 0:
            self._interval = self._interval / 2 if self._interval > 0.01 else 0
