"""Notices a sitemap that stamps its pages with the time at which it was generated."""

from collections.abc import Sequence
from datetime import datetime, timedelta

# Fewer pages than this can well have been changed together.
_FEWEST_PAGES = 5
# A generator that asks the clock for each page spreads them over its running time.
_SPREAD = timedelta(minutes=1)
# A few pages, such as the home page, may have a true date: this many, and this share.
_MOST_OTHERS, _MOST_SHARE = 10, 0.05


class GeneratedDate:
    """Watches the dates of one sitemap. If nearly all are within a minute, they are no activity."""

    def __init__(self) -> None:
        self.count = 0
        # If there is a stamp, it is the median of these.
        self._first: list[datetime] = []
        self._later_others = 0

    def add(self, dates: Sequence[datetime]) -> None:
        """Take more dates."""
        self.count += len(dates)
        room = 2 * _MOST_OTHERS + 1 - len(self._first)
        self._first += dates[:room]
        if len(dates) > room and self._others() <= _MOST_OTHERS:
            self._later_others += self._far(dates[room:])

    @property
    def date(self) -> datetime | None:
        """The one time that nearly all the pages have, if they do."""
        allowed = min(_MOST_OTHERS, self.count * _MOST_SHARE)
        return self._median() if self.count >= _FEWEST_PAGES and self._others() <= allowed else None

    def _median(self) -> datetime:
        return sorted(self._first)[len(self._first) // 2]

    def _far(self, dates: Sequence[datetime]) -> int:
        median = self._median()
        return sum(abs(date - median) > _SPREAD for date in dates)

    def _others(self) -> int:
        return self._far(self._first) + self._later_others
