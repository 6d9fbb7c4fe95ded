"""When pages were published and changed, apart from time stamps and bulk edits.

A time is an hour on the page's own clock, counted from the year 1. Zero stands for no date.
"""

import re
from bisect import bisect_left, bisect_right
from calendar import monthrange
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from statistics import median_low

from ...values.dates import MONTHS, day, format_w3c
from ...values.generated_dates import true_stamps
from ...values.paths import MONTH_NAME
from .figures import Burst, Stamped

# The last day of each band, counted back from today.
FRESHNESS = {
    "future": -2,
    "last 7 days": 7,
    "8 to 30 days": 30,
    "31 to 90 days": 90,
    "91 to 365 days": 365,
    "older": 10**7,
}
RECENT_DAYS = 90
# A burst has at least this many pages, in hours that have this many times the usual number.
_FEWEST_IN_BURST = 30
_TIMES_USUAL = 8
_YEAR = r"(199\d|20\d\d)"
_URL_DATE = re.compile(
    rf"/{_YEAR}/(\d\d?|{MONTH_NAME})(?:/(\d\d?))?/(?=[^?#])"
    rf"|[/_-]{_YEAR}-(\d\d)-(\d\d)(?!\d)|/{_YEAR}/?(\d\d)(\d\d)/"
)
_MAY_HAVE_DATE = re.compile(r"20\d\d(?:[/-]\w|\d{4}/)")


def dates_in(urls: Sequence[str], today: int) -> list[datetime | None] | None:
    """The date in each URL, or None if there are none. A month stands for its first day."""
    joined = "\n".join(urls)
    if not _MAY_HAVE_DATE.search(joined) and "/199" not in joined:
        return None
    return [match and _date_of(match, today) for match in map(_URL_DATE.search, urls)]


def _date_of(match: re.Match[str], today: int) -> datetime | None:
    year, month, *rest = filter(None, match.groups())
    day_of_month = int(rest[0]) if rest else 1
    try:
        month_number = int(month) if month.isdigit() else MONTHS.index(month.title()) + 1
        found = date(int(year), month_number, day_of_month)
    except ValueError:
        return None
    return day(found) if found.toordinal() <= today + 1 else None


def hours_of(dates: Sequence[datetime | None]) -> list[int]:
    """Dates as hours."""
    return [0 if date is None else date.toordinal() * 24 + date.hour for date in dates]


def day_of(hour: int) -> str | None:
    """An hour's date, as YYYY-MM-DD."""
    return date.fromordinal(hour // 24).isoformat() if hour else None


def by_month(hours: Mapping[int, int]) -> dict[str, int]:
    """Counts by hour as counts by YYYY-MM, in order."""
    months: dict[str, int] = {}
    month = ""
    end_of_month = 0
    for hour in sorted(hours):
        if hour >= end_of_month:
            today = date.fromordinal(hour // 24)
            days_left = monthrange(today.year, today.month)[1] - today.day
            month = today.isoformat()[:7]
            end_of_month = (today.toordinal() + days_left + 1) * 24
            months[month] = 0
        months[month] += hours[hour]
    return months


class Dates:
    """Counts pages by the hour."""

    def __init__(self) -> None:
        #: Every dated page, by its date.
        self.changed: Counter[int] = Counter()
        #: Those that also say when they were first published: by their date, and by that one.
        self.republished: Counter[int] = Counter()
        self.published: Counter[int] = Counter()

    def merge(self, other: "Dates") -> None:
        """Take in other counts."""
        self.changed.update(other.changed)
        self.republished.update(other.republished)
        self.published.update(other.published)


class Activity:
    """Judges the dates of a whole site.

    `dates` has them by how their sitemap is dated: "true", "stamped" or "one day".
    """

    def __init__(
        self, dates: Mapping[str, Dates], stamps: Mapping[str, tuple[datetime, int]], today: int
    ) -> None:
        self.stamped = {
            source: Stamped(source, urls, format_w3c(stamp))
            for source, (stamp, urls) in true_stamps(stamps).items()
        }
        is_daily = len(self.stamped) < len(stamps)
        every = Dates()
        true = Dates()
        for kind, part in dates.items():
            every.merge(part)
            if kind == "true" or (kind == "one day" and is_daily):
                true.merge(part)
        self.future = (today + 2) * 24
        self.recent = (today - RECENT_DAYS + 1) * 24
        bursts = _bursts({hour: n for hour, n in true.changed.items() if hour < self.future})
        self._in_bursts = {hour for hours in bursts for hour in hours}
        self.bursts = [Burst(day_of(b[0]) or "", sum(true.changed[h] for h in b)) for b in bursts]
        self.dated = every.changed
        self.changed = Counter({h: n for h, n in true.changed.items() if self.counts(h)})
        self.published = self.changed - true.republished + every.published
        self.freshness = dict.fromkeys(FRESHNESS, 0)
        ages = list(FRESHNESS.values())
        bands = list(FRESHNESS)
        for hour in true.changed.keys() - self._in_bursts:
            self.freshness[bands[bisect_left(ages, today - hour // 24)]] += true.changed[hour]

    def counts(self, hour: int, source: str | None = None) -> bool:
        """Whether a page's date is true activity."""
        return 0 < hour < self.future and hour not in self._in_bursts and source not in self.stamped

    def per_week(self) -> float | None:
        """Pages published per week, in the last 90 days or in as many as the dates span."""
        if not self.published:
            return None
        days = self.future // 24 - 1 - max(min(self.published), self.recent) // 24
        pages = sum(n for hour, n in self.published.items() if hour >= self.recent)
        return round(7 * pages / max(days, 1 if pages >= 20 else 7), 1)


def _bursts(counts: Mapping[int, int]) -> list[list[int]]:
    """Runs of hours with far more pages than those around them, or that hour on other days."""
    hours = sorted(counts)
    by_clock = defaultdict(list)
    for hour in hours:
        by_clock[hour % 24].append(hour)

    def stands_out(hour: int, others: list[int], quiet: list[int]) -> bool:
        """Whether the median of the hours on each side is a small part of this one."""
        most = counts[hour] // _TIMES_USUAL
        before = bisect_left(others, hour - 3)
        after = bisect_right(others, hour + 3)
        for side in others[max(before - 12, 0) : before], others[after : after + 12]:
            if median_low([*quiet, *map(counts.__getitem__, side)] or [1]) > most:
                return False
        return True

    sizes = list(map(counts.__getitem__, hours))

    def is_busy(position: int, hour: int) -> bool:
        most = sizes[position] // _TIMES_USUAL
        # A quick test comes first: one of the hours just before must be much quieter.
        if not most or (position >= 16 and min(sizes[position - 16 : position]) > most):
            return False
        # A site may publish much at one hour of every day. Three quiet days are added to the
        # median, so that a few earlier bursts at that hour do not pass for such a routine.
        return stands_out(hour, hours, []) and stands_out(hour, by_clock[hour % 24], [1, 1, 1])

    runs: list[list[int]] = []
    for position, hour in enumerate(hours):
        if not is_busy(position, hour):
            continue
        if runs and runs[-1][-1] == hour - 1:
            runs[-1].append(hour)
        else:
            runs.append([hour])
    return [run for run in runs if sum(counts[hour] for hour in run) >= _FEWEST_IN_BURST]
