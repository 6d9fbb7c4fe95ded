"""Detects a sitemap whose lastmod values are only the time at which it was generated.

That time is called the sitemap's *stamp*. It says nothing about when the pages changed.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta
from itertools import pairwise
from statistics import median_low

# Fewer pages than this can well have been changed together.
_FEWEST_PAGES = 5
#: How far a date may be from the stamp. A generator may read the clock anew for each page.
SPREAD = timedelta(minutes=1)
# A few pages, such as the home page, may have a true date. Both these bounds apply to them.
_MOST_OUTLIERS = 10
_MOST_SHARE = 0.05


class GeneratedDate:
    """Finds a sitemap's stamp: a time that nearly all of its dates are within a minute of.

    `read_at` is when the sitemap was read. If the dates equal that time, two of them are enough.
    """

    def __init__(self, read_at: datetime | None = None) -> None:
        self._read_at = read_at
        self.count = 0
        # The first dates. Outliers cannot be half of them, so any stamp is their median.
        self._first: list[datetime] = []
        self._later_outliers = 0

    def add(self, dates: Sequence[datetime]) -> None:
        """Take more dates."""
        self.count += len(dates)
        room = 2 * _MOST_OUTLIERS + 1 - len(self._first)
        self._first += dates[:room]
        if len(dates) > room and not self.is_ruled_out:
            self._later_outliers += self._count_outliers(dates[room:])

    @property
    def is_ruled_out(self) -> bool:
        """Whether so many dates differ that further ones cannot make a stamp."""
        return self.count > _MOST_OUTLIERS and self._outliers() > _MOST_OUTLIERS

    @property
    def date(self) -> datetime | None:
        """The one time that nearly all the pages have, if they do."""
        if self.count >= _FEWEST_PAGES:
            allowed = min(_MOST_OUTLIERS, self.count * _MOST_SHARE)
            return self._median() if self._outliers() <= allowed else None
        if self.count > 1 and all(is_stamp(date, self._read_at) for date in self._first):
            return self._read_at
        return None

    def stamp_of(self, source: str) -> datetime | None:
        """The stamp, unless the sitemap's name holds that day, as in a series of daily sitemaps."""
        stamp = self.date
        return None if stamp and is_named_for(source, stamp) else stamp

    def _median(self) -> datetime:
        return sorted(self._first)[len(self._first) // 2]

    def _count_outliers(self, dates: Sequence[datetime]) -> int:
        median = self._median()
        return sum(abs(date - median) > SPREAD for date in dates if date != median)

    def _outliers(self) -> int:
        return self._count_outliers(self._first) + self._later_outliers


def is_stamp(date: datetime | None, stamp: datetime | None) -> bool:
    """Whether a page's date is the stamp of its sitemap."""
    return date is not None and stamp is not None and abs(date - stamp) <= SPREAD


def is_a_day(stamp: datetime) -> bool:
    """Whether a stamp is at midnight, and so may be the day that the sitemap covers."""
    return stamp.time() == time.min


def is_named_for(source: str, stamp: datetime) -> bool:
    """Whether a stamp is a day that also appears in the sitemap's name."""
    return is_a_day(stamp) and f"{stamp:%Y%m%d}" in "".join(filter(str.isdigit, source))


def true_stamps(stamps: Mapping[str, tuple[datetime, int]]) -> dict[str, tuple[datetime, int]]:
    """Leave out the stamps of daily sitemaps, whose one date is true.

    `stamps` maps each sitemap to its stamp and its number of pages. Stamps at midnight are a daily
    series if they fall on three or more days, and the median gap between those is at most a week.
    """
    days = sorted({stamp.toordinal() for stamp, _ in stamps.values() if is_a_day(stamp)})
    if len(days) < 3 or median_low(later - earlier for earlier, later in pairwise(days)) > 7:
        return dict(stamps)
    return {source: found for source, found in stamps.items() if not is_a_day(found[0])}
