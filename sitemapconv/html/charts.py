"""The geometry of the report's charts, in percent, so that they fit any width."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..values.dates import MONTHS


class Box(NamedTuple):
    """A rectangle of a treemap."""

    x: float
    y: float
    width: float
    height: float


def treemap(sizes: Sequence[int], aspect: float = 2.0) -> list[Box]:
    """Tile a rectangle, `aspect` times as wide as it is high, with areas in descending order."""

    def tile(part: Sequence[int], box: Box) -> list[Box]:
        if len(part) == 1:
            return [box]
        total = sum(part)
        cut = min(range(1, len(part)), key=lambda n: abs(sum(part[:n]) * 2 - total))
        share = sum(part[:cut]) / total
        x, y, width, height = box
        if width * aspect >= height:
            first = box._replace(width=width * share)
            rest = box._replace(x=x + first.width, width=width - first.width)
        else:
            first = box._replace(height=height * share)
            rest = box._replace(y=y + first.height, height=height - first.height)
        return tile(part[:cut], first) + tile(part[cut:], rest)

    return tile(sizes, Box(0, 0, 100, 100)) if sizes else []


class Period(NamedTuple):
    """One column of a timeline."""

    label: str
    urls: int
    #: What to write under it, if anything.
    tick: str


def months_until(last: str, count: int) -> list[str]:
    """The `count` months that end with `last`, as YYYY-MM."""
    end = int(last[:4]) * 12 + int(last[5:7])
    return [f"{n // 12:04}-{n % 12 + 1:02}" for n in range(max(end - count, 12), end)]


def timeline(by_month: Mapping[str, int], first: str, last: str, most: int) -> list[Period]:
    """Every month from `first` to `last`, empty ones too: at least 12, and at most `most`."""
    span = (int(last[:4]) - int(first[:4])) * 12 + int(last[5:7]) - int(first[5:7]) + 1
    months = months_until(last, min(max(span, 12), most))
    every = 3 if len(months) <= 18 else 6 if len(months) <= 30 else 12
    periods = []
    for month in months:
        number = int(month[5:]) - 1
        tick = "" if number % every else MONTHS[number] if number else month[:4]
        periods.append(Period(f"{MONTHS[number]} {month[:4]}", by_month.get(month, 0), tick))
    return periods
