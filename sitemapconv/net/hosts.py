"""Gives out the turns to ask one host, and slows down when the host says so."""

import asyncio
import logging
from heapq import heappop, heappush
from math import inf
from time import monotonic, time
from typing import NamedTuple

from ..model.errors import SourceError, fetch_error
from ..model.wording import option

FIRST_BACK_OFF = 0.5
LONGEST_RETRY_AFTER = 60
# After so many refusals in a row a host is left alone, and so many answers double the pace again.
_STREAK = 10
_MOST_TIMEOUTS = 50
# A host is under strain when its recent answers take so many times as long as they did at best.
_STRAIN = 4
_WEEK = 7 * 86400
_log = logging.getLogger("sitemapconv")


class Waits(NamedTuple):
    """What a host has asked for that outlasts a run. The times are in Unix time."""

    crawl_delay: float
    #: When the last request was sent, and when the next may be.
    asked: float
    retry_at: float


class Host:
    """One host and port. All hosts share the slots of `overall`."""

    def __init__(
        self, name: str, concurrency: int, delay: float, overall: asyncio.Semaphore
    ) -> None:
        self.name = name
        # The least time between two requests, as the user asks and as the site does.
        self._delay, self.crawl_delay = delay, 0.0
        self._asked = self._retry_at = 0.0
        #: Whether it has asked for a longer wait than we would keep. That ends this run for it.
        self.is_resting = False
        self._last_refusal: SourceError | None = None
        self._slots, self._overall = asyncio.Semaphore(concurrency), overall
        self._waiting: list[tuple[int, int, asyncio.Future[None]]] = []
        self.dispatcher: asyncio.Task[None] | None = None
        self._not_before = self._interval = self._slowed_at = 0.0
        self._refusals = self._answers = self._timeouts = 0
        # The running mean of the seconds that a page takes, its lowest value, and the pause.
        self._mean, self._best_mean, self._relief = 0.0, inf, 0.0

    @property
    def waits(self) -> Waits:
        """What a later run must keep to."""
        return Waits(self.crawl_delay, self._asked, self._retry_at)

    def resume(self, waits: Waits) -> None:
        """Go on from where an earlier run left off."""
        self.crawl_delay, self._retry_at = waits.crawl_delay, waits.retry_at
        self._asked = min(waits.asked, time())
        self.is_resting = waits.retry_at > time() + LONGEST_RETRY_AFTER
        self.rest(max(self._retry_at, self._asked + self.crawl_delay) - time())

    @property
    def ready_at(self) -> float:
        """The `time.monotonic()` before which no request begins."""
        return self._not_before

    @property
    def is_slowed_down(self) -> bool:
        """Whether it has asked us to wait, and has not answered since."""
        return self._refusals > 0 or self._retry_at > time()

    @property
    def refuses_all(self) -> bool:
        """Whether asking again in this run would be rude."""
        return self._refusals >= _STREAK or self.is_resting

    def refusal(self) -> SourceError:
        """The error for a request that is not sent, because the host has asked us to wait."""
        wait = self._retry_at - time()
        asks = f"asked for a wait of {wait:,.0f} seconds" if wait > 1 else "keeps asking us to wait"
        reason = f"not fetched: the site {asks}; try later, or with {option('delay')}"
        error = fetch_error("rate-limited", reason)
        if last := self._last_refusal:
            error.status, error.retry_after = last.status, last.retry_after
        return error

    @property
    def is_silent(self) -> bool:
        """Whether so many requests in a row have timed out that the rest are not worth the wait."""
        return self._timeouts >= _MOST_TIMEOUTS

    async def take_turn(self, rank: tuple[int, int]) -> None:
        """Wait until a request may be sent, the lowest rank first. Call `end_turn` afterwards."""
        granted = asyncio.get_running_loop().create_future()
        heappush(self._waiting, (*rank, granted))
        if not self.dispatcher or self.dispatcher.done():
            self.dispatcher = asyncio.create_task(self._dispatch())
        try:
            await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self.end_turn()
            raise
        self._asked = time()

    def end_turn(self) -> None:
        """A request has ended."""
        is_paced = self._pause() or self._not_before > monotonic()
        # Where nothing has to be waited for, the slots go straight to the next request.
        while self._waiting and not is_paced and not self._overall.locked():
            if not (granted := heappop(self._waiting)[-1]).cancelled():
                granted.set_result(None)
                return
        self._slots.release()
        self._overall.release()

    async def _dispatch(self) -> None:
        while self._waiting:
            await self._slots.acquire()
            while (wait := self._not_before - monotonic()) > 0 and not self.refuses_all:
                _log.debug("wait %.2f s for %s", wait, self.name)
                await asyncio.sleep(wait)
            await self._overall.acquire()
            if not self._waiting or (granted := heappop(self._waiting)[-1]).cancelled():
                self._slots.release()
                self._overall.release()
            else:
                self.rest(self._pause())
                granted.set_result(None)

    def _pause(self) -> float:
        return max(self._delay, self.crawl_delay, self._interval, self._relief)

    def rest(self, seconds: float) -> None:
        """Begin no request for so long."""
        self._not_before = max(self._not_before, monotonic() + seconds)

    def set_crawl_delay(self, seconds: float) -> None:
        """Keep to the Crawl-delay of the site's robots.txt, starting with the next request."""
        self.crawl_delay = seconds
        self.rest(seconds)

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

    def took_too_long(self) -> None:
        """A download used up all the time that one may take. Two in a row are enough."""
        self._timeouts += _MOST_TIMEOUTS // 2

    def slow_down(self, sent_at: float, refusal: SourceError) -> None:
        """The host refused a request for now. Those that were sent together count once."""
        wait = min(refusal.retry_after or 0, _WEEK)
        self._last_refusal = refusal
        self.is_resting |= wait > LONGEST_RETRY_AFTER
        self._retry_at = max(self._retry_at, time() + wait)
        if sent_at > self._slowed_at:
            self._slowed_at, self._refusals, self._answers = monotonic(), self._refusals + 1, 0
            # The margins keep a request from arriving just before the host's own second is up.
            interval = max(self._interval * 1.5, min(wait, 1) * 1.05, FIRST_BACK_OFF * 1.4)
            self._interval = min(interval, FIRST_BACK_OFF * 16)
        self.rest(max(wait, self._interval))

    def answered(self) -> None:
        """The host did not ask us to slow down."""
        self._refusals, self._timeouts, self._answers = 0, 0, self._answers + 1
        if self._answers % _STREAK == 0:
            self._interval = self._interval / 2 if self._interval > 0.01 else 0
