"""The time axis of the reports' charts."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from ..values.dates import MONTHS


class Period(NamedTuple):
    """One column of a timeline: the months from `first` up to `end`, counted from the year 0."""

    first: int
    end: int
    label: str
    #: What to write under it, if anything.
    tick: str


def _number(month: str) -> int:
    return int(month[:4]) * 12 + int(month[5:7]) - 1


def periods_for(series: Sequence[Mapping[str, int]], most: int) -> list[Period]:
    """About `most` months, quarters or years at most, for counts by YYYY-MM.

    They hold all but the oldest 2% of each series, which may be stray dates such as 1970.
    """
    starts = []
    ends = []
    for counts in filter(None, series):
        months = sorted(counts)
        total = sum(counts.values())
        so_far = accumulate(map(counts.__getitem__, months))
        starts.append(_number(next(m for m, n in zip(months, so_far) if n * 50 > total)))
        ends.append(_number(months[-1]) + 1)
    if not starts:
        return []
    end = max(ends)
    start = max(min(*starts, end - 12), 12)
    size = next(n for n in (1, 3, 6, 12, 60, 600, 6000) if end - start <= n * most)
    every = next(n for n in (3, 6, 12, 24, 60, 120, 600, 6000, 60000) if end - start <= n * 7)
    periods = []
    for first in range(start - start % size, end, size):
        year, month = divmod(first, 12)
        last = f" to {MONTHS[(month + size - 1) % 12]}" if size > 1 else ""
        years = f"{year} to {year + size // 12 - 1}" if size > 12 else str(year)
        label = f"{MONTHS[month]}{last} {year}" if size < 12 else years
        tick = "" if first % every else MONTHS[month] if month else str(year)
        periods.append(Period(first, first + size, label, tick))
    return periods


def totals_in(periods: Sequence[Period], by_month: Mapping[str, int]) -> list[int]:
    """Counts by YYYY-MM, added up for each period."""
    numbered = {_number(month): count for month, count in by_month.items()}
    return [sum(numbered.get(month, 0) for month in range(p.first, p.end)) for p in periods]
