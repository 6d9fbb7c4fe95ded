"""Notices a sitemap that stamps its pages with the time at which it was generated."""

from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta
from itertools import pairwise
from statistics import median_low

# Fewer pages than this can well have been changed together.
_FEWEST_PAGES = 5
#: A generator that asks the clock for each page spreads them over its running time.
SPREAD = timedelta(minutes=1)
# A few pages, such as the home page, may have a true date: this many, and this share.
_MOST_OTHERS, _MOST_SHARE = 10, 0.05


class GeneratedDate:
    """Watches the dates of one sitemap. If nearly all are within a minute, they are no activity.

    `read_at` is when the sitemap was read. Even two dates are a stamp if they are that time.
    """

    def __init__(self, read_at: datetime | None = None) -> None:
        self._read_at = read_at
        self.count = 0
        # If there is a stamp, it is the median of these.
        self._first: list[datetime] = []
        self._later_others = 0

    def add(self, dates: Sequence[datetime]) -> None:
        """Take more dates."""
        self.count += len(dates)
        room = 2 * _MOST_OTHERS + 1 - len(self._first)
        self._first += dates[:room]
        if len(dates) > room and not self.is_ruled_out:
            self._later_others += self._far(dates[room:])

    @property
    def is_ruled_out(self) -> bool:
        """Whether so many dates differ that further ones cannot make a stamp."""
        return self.count > _MOST_OTHERS and self._others() > _MOST_OTHERS

    @property
    def date(self) -> datetime | None:
        """The one time that nearly all the pages have, if they do."""
        if self.count >= _FEWEST_PAGES:
            allowed = min(_MOST_OTHERS, self.count * _MOST_SHARE)
            return self._median() if self._others() <= allowed else None
        if self.count > 1 and all(is_stamp(date, self._read_at) for date in self._first):
            return self._read_at
        return None

    def stamp_of(self, source: str) -> datetime | None:
        """That time, unless the sitemap is named for it, as one of a sitemap for each day is."""
        stamp = self.date
        return None if stamp and is_named_for(source, stamp) else stamp

    def _median(self) -> datetime:
        return sorted(self._first)[len(self._first) // 2]

    def _far(self, dates: Sequence[datetime]) -> int:
        median = self._median()
        return sum(abs(date - median) > SPREAD for date in dates if date != median)

    def _others(self) -> int:
        return self._far(self._first) + self._later_others


def is_stamp(date: datetime | None, stamp: datetime | None) -> bool:
    """Whether a page's date is the stamp of its sitemap."""
    return date is not None and stamp is not None and abs(date - stamp) <= SPREAD


def is_a_day(stamp: datetime) -> bool:
    """Whether a sitemap's one date may be the day that it covers, and not when it was made."""
    return stamp.time() == time.min


def is_named_for(source: str, stamp: datetime) -> bool:
    """Whether a sitemap's one date is a day that its name gives too."""
    return is_a_day(stamp) and f"{stamp:%Y%m%d}" in "".join(filter(str.isdigit, source))


def true_stamps(stamps: Mapping[str, tuple[datetime, int]]) -> dict[str, tuple[datetime, int]]:
    """The stamps of a site's sitemaps, with their numbers of pages, less those of a daily series.

    Three or more days that are a week or less apart mean that each day has its own sitemap.
    """
    days = sorted({stamp.toordinal() for stamp, _ in stamps.values() if is_a_day(stamp)})
    if len(days) < 3 or median_low(later - earlier for earlier, later in pairwise(days)) > 7:
        return dict(stamps)
    return {source: found for source, found in stamps.items() if not is_a_day(found[0])}
