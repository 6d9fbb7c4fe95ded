"""Dates in the two standard forms: W3C Datetime and RFC 822. Nothing here uses the locale."""

import re
import sys
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from operator import attrgetter
from typing import Any

from msgspec import json

from ..model.days import DATE_ONLY as DATE_ONLY
from ..model.days import is_date_only as is_date_only

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

_MONTH_NUMBER = {name: f"{number:02}" for number, name in enumerate(MONTHS, 1)}
_W3C_TIME = re.compile(
    r"\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)", re.ASCII
)
_RFC822 = re.compile(
    r"\w{3}, (\d\d) (\w{3}) (\d{4}) ((?!24)\d\d:\d\d:\d\d) (?:([+-]\d{4})|GMT|UT|Z)", re.ASCII
)
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_WIDEST_OFFSET = timedelta(hours=14)
_MIDNIGHT = "T00:00:00Z"
# W3C Datetime does not allow the hour 24, but `fromisoformat` accepts it from Python 3.14 on.
_END_OF_DAY = "T24"


def day(value: date) -> datetime:
    """A day without a time, as entries hold it."""
    return datetime(value.year, value.month, value.day, tzinfo=DATE_ONLY)


def aware(value: date) -> datetime:
    """A caller's date or time as entries hold it. A time without a zone is UTC."""
    if not isinstance(value, datetime):
        return day(value)
    offset = value.utcoffset()
    zone = value.tzinfo if type(value.tzinfo) is timezone else timezone(offset or timedelta(0))
    return datetime.combine(value.date(), value.time(), zone)


@lru_cache(maxsize=8192)
def _parse_day(text: str) -> datetime | None:
    try:
        return day(date.fromisoformat(text)) if text[4] == text[7] == "-" else None
    except ValueError:
        return None


def parse_w3c(text: str) -> datetime | None:
    """A W3C date, or a time with its zone. Anything else gives None."""
    if len(text) == 10:
        return _parse_day(text)
    try:
        standard = _W3C_TIME.fullmatch(text) and _END_OF_DAY not in text
        return datetime.fromisoformat(text) if standard else None
    except ValueError:
        return None


def parse_w3c_times(texts: list[str]) -> list[datetime] | None:
    """Parse a column in which every value is a W3C time; otherwise give None."""
    # With every digit made zero, a column has very few distinct shapes to check.
    joined = "|".join(texts)
    if sys.version_info >= (3, 14) and _END_OF_DAY in joined:
        return None
    shapes = joined.encode().translate(_DIGITS_TO_ZERO)
    first = shapes[: len(texts[0])]
    distinct = {first} if shapes == b"|".join([first] * len(texts)) else set(shapes.split(b"|"))
    try:
        if all(_W3C_TIME.fullmatch(shape.decode()) for shape in distinct):
            return list(map(datetime.fromisoformat, texts))
    except ValueError:
        pass
    return None


def parse_rfc822(text: str) -> datetime | None:
    """The usual spelling of an RFC 822 date. Anything else gives None."""
    if not (match := _RFC822.fullmatch(text)):
        return None
    day_, month, year, clock, zone = match.groups("Z")
    try:
        return datetime.fromisoformat(f"{year}-{_MONTH_NUMBER[month]}-{day_}T{clock}{zone}")
    except (KeyError, ValueError):
        return None


def parse_near_miss(text: str) -> tuple[datetime, str] | None:
    """Parse the commonest wrong forms, and give the problem code too.

    These are RFC 822 in place of W3C or the reverse, a space for the T, and a time without a zone.
    """
    code = "date-form"
    if text[:1].isalpha():
        value = parse_rfc822(text)
    else:
        iso = text.replace(" ", "T")
        value = parse_w3c(iso)
        if not value and len(text) > 10:
            value = parse_w3c(iso + "Z")
            code = "date-no-zone"
    return (value, code) if value and value.year > 1 else None


@lru_cache(maxsize=256)
def _writable_zone(zone: object) -> bool:
    if type(zone) is not timezone:
        return False
    offset = zone.utcoffset(None)
    return abs(offset) <= _WIDEST_OFFSET and not offset % timedelta(minutes=1)


def _writable(value: datetime) -> datetime:
    """The same instant, with an offset that the schemas accept."""
    if type(value) is not datetime or type(value.tzinfo) is not timezone:
        value = aware(value)
    if _writable_zone(value.tzinfo):
        return value
    try:
        return value.astimezone(UTC)
    except OverflowError:  # Within a day of year 1 or 9999, which no document means exactly.
        return value.replace(tzinfo=UTC)


def format_w3c_all(values: Sequence[datetime], with_time: bool = False) -> list[str]:
    """Dates in the form that both W3C Datetime and XML Schema accept."""
    if not values:
        return []
    exact = set(map(type, values)) == {datetime}
    if not (exact and all(map(_writable_zone, set(map(attrgetter("tzinfo"), values))))):
        values = list(map(_writable, values))
    # msgspec formats the whole column in one call, as a JSON array that is then split.
    encoded = json.encode(values).decode()
    texts = encoded[2:-2].replace("Z", "+00:00").split('","')
    if with_time or _MIDNIGHT not in encoded:
        return texts
    return [t[:10] if is_date_only(v) else t for t, v in zip(texts, values)]


class DateColumn(tuple[datetime | None, ...]):
    """Dates that are pickled as one text, which is ten times as fast as one by one."""

    def __reduce__(self) -> tuple[Any, ...]:
        text = json.encode(tuple(self))
        zones = set(map(attrgetter("tzinfo"), filter(None, self)))
        # JSON has no way to mark a day without a time, or an offset with seconds.
        if _MIDNIGHT.encode() in text or not all(map(_writable_zone, zones)):
            return tuple, (list(self),)
        return _decode_dates, (text,)


def _decode_dates(text: bytes) -> list[datetime | None]:
    return json.decode(text, type=list[datetime | None])


def format_w3c(value: datetime, with_time: bool = False) -> str:
    """One date, as `format_w3c_all` writes it."""
    value = _writable(value)
    return value.date().isoformat() if is_date_only(value) and not with_time else value.isoformat()


@lru_cache(maxsize=8192)
def _rfc822_day(text: str) -> str:
    value = date.fromisoformat(text)
    return f"{WEEKDAYS[value.weekday()]}, {text[8:]} {MONTHS[value.month - 1]} {text[:4]}"


def format_rfc822_all(values: Sequence[datetime]) -> list[str]:
    """Dates as RSS writes them. Fractions of a second are left out."""
    texts = format_w3c_all(values, with_time=True)
    return [f"{_rfc822_day(t[:10])} {t[11:19]} {t[-6:-3]}{t[-2:]}" for t in texts]
