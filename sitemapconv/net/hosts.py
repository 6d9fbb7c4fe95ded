"""Gives out the turns to ask one host, and slows down when the host says so."""

import asyncio
from collections.abc import Callable
from heapq import heappop, heappush
from math import inf
from time import monotonic

FIRST_BACK_OFF = 0.5
LONGEST_RETRY_AFTER = 60
# After so many refusals in a row a host is left alone, and so many answers double the pace again.
_STREAK = 10
_MOST_TIMEOUTS = 50
# A host is under strain when its recent answers take so many times as long as they did at best.
_STRAIN = 4


class _Turn:
    """Holds the slots of one request. It is a class because that is quicker than a generator."""

    def __init__(self, granted: asyncio.Future[None], end: Callable[[], None]) -> None:
        self._granted, self._end = granted, end

    async def __aenter__(self) -> None:
        try:
            await self._granted
        except asyncio.CancelledError:
            if not self._granted.cancelled():
                self._end()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._end()


class Host:
    """One host and port. All hosts share the slots of `overall`."""

    def __init__(self, concurrency: int, delay: float, overall: asyncio.Semaphore) -> None:
        #: The least time between two requests, as the user or the site's Crawl-delay asks.
        self.delay = delay
        self._slots, self._overall = asyncio.Semaphore(concurrency), overall
        self._waiting: list[tuple[tuple[int, int], asyncio.Future[None]]] = []
        self.dispatcher: asyncio.Task[None] | None = None
        self._not_before = self._interval = self._slowed_at = 0.0
        self._refusals = self._answers = self._timeouts = 0
        # The running mean of the seconds that a page takes, its lowest value, and the pause.
        self._mean, self._best_mean, self._relief = 0.0, inf, 0.0

    @property
    def refuses_all(self) -> bool:
        """Whether slowing down has not helped, so that asking again would be rude."""
        return self._refusals >= _STREAK

    @property
    def is_silent(self) -> bool:
        """Whether so many requests in a row have timed out that the rest are not worth the wait."""
        return self._timeouts >= _MOST_TIMEOUTS

    def turn(self, rank: tuple[int, int]) -> _Turn:
        """`async with` this waits until a request may be sent. The lowest rank goes first."""
        granted = asyncio.get_running_loop().create_future()
        heappush(self._waiting, (rank, granted))
        if not self.dispatcher or self.dispatcher.done():
            self.dispatcher = asyncio.create_task(self._dispatch())
        return _Turn(granted, self._end_turn)

    def _end_turn(self) -> None:
        is_paced = self.delay or self._interval or self._relief or self._not_before > monotonic()
        # Where nothing has to be waited for, the slots go straight to the next request.
        while self._waiting and not is_paced and not self._overall.locked():
            if not (granted := heappop(self._waiting)[1]).cancelled():
                granted.set_result(None)
                return
        self._slots.release()
        self._overall.release()

    async def _dispatch(self) -> None:
        while self._waiting:
            await self._slots.acquire()
            while (wait := self._not_before - monotonic()) > 0 and not self.refuses_all:
                await asyncio.sleep(wait)
            await self._overall.acquire()
            if not self._waiting or (granted := heappop(self._waiting)[1]).cancelled():
                self._slots.release()
                self._overall.release()
            else:
                pause = max(self.delay, self._interval, self._relief)
                self._not_before = max(self._not_before, monotonic() + pause)
                granted.set_result(None)

    def keep_apart(self, seconds: float) -> None:
        """Raise the delay, starting with the next request."""
        self.delay = max(self.delay, seconds)
        self._not_before = max(self._not_before, monotonic() + seconds)

    def took(self, seconds: float, is_overloaded: bool) -> None:
        """A page has come. A host that has slowed down gets pauses until it is quick again."""
        seconds += FIRST_BACK_OFF if is_overloaded else 0
        self._mean += (seconds - self._mean) / 5 if self._mean else seconds
        # The best creeps up, so that a slower part of a site comes to count as normal.
        self._best_mean = min(self._best_mean * 1.01, self._mean)
        excess = self._mean - _STRAIN * self._best_mean
        self._relief = min(excess / 2, FIRST_BACK_OFF * 16) if excess > 0.02 else 0

    def timed_out(self) -> None:
        """A request got no answer in time."""
        self._timeouts += 1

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
        self._refusals, self._timeouts, self._answers = 0, 0, self._answers + 1
        if self._answers % _STREAK == 0:
            self._interval = self._interval / 2 if self._interval > 0.01 else 0
