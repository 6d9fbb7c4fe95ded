"""Parses the non-standard dates that generators and people write. It never guesses if in doubt."""

import re
from datetime import UTC, datetime, timedelta, timezone
from functools import cache

from .dates import DATE_ONLY, WEEKDAYS
from .months import month_number, without_accents

# Hours from UTC. RFC 822 settles the American names; of the others, those that mean several
# zones (IST, AST) are left out. BST is Britain's: Bangladesh's is not used in feeds.
_RFC822_ZONES = {"ut": 0, "gmt": 0, "z": 0, "est": -5, "edt": -4, "cst": -6, "cdt": -5}
_RFC822_ZONES |= {"mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONES: dict[str, float] = {
    **_RFC822_ZONES,
    "utc": 0,
    "wet": 0,
    "west": 1,
    "bst": 1,
    "cet": 1,
    "cest": 2,
    "met": 1,
    "mest": 2,
    "mez": 1,
    "mesz": 2,
    "eet": 2,
    "eest": 3,
    "msk": 3,
    "sast": 2,
    "wat": 1,
    "eat": 3,
    "pkt": 5,
    "wib": 7,
    "ict": 7,
    "hkt": 8,
    "sgt": 8,
    "pht": 8,
    "awst": 8,
    "jst": 9,
    "kst": 9,
    "acst": 9.5,
    "acdt": 10.5,
    "aest": 10,
    "aedt": 11,
    "nzst": 12,
    "nzdt": 13,
    "hst": -10,
    "akst": -9,
    "akdt": -8,
    "brt": -3,
    "art": -3,
}

# The named groups of a date: y, m and d are the year, month and day; a and b are a day and a month
# in unknown order; H, M, S and f are the time and its fraction; half is am or pm; name is a zone's
# name; and sign, zh and zm are its offset.
_TIME = (
    r"(?:(?:t|,? (?:at |- )?)(?P<H>\d\d?):(?P<M>\d\d?)(?::(?P<S>\d\d?)(?:[.,](?P<f>\d+))?)?"
    r" ?(?P<half>[ap]\.?m\b\.?)?)?"
)
_ZONE = (
    r" ?(?P<name>[a-z]{1,5}|etc/gmt[+-]\d\d?|[a-z]+/[a-z_/-]*[a-z])?"
    r" ?(?:(?P<sign>[+-])(?P<zh>\d\d?)(?:[:.]?(?P<zm>\d\d))?)?"
    r"(?: ?(?:\([^()]*\)|(?<=\d )[a-z]+/[\w/-]+|\[[\w/+-]*\]|(?<=\d )[a-z]{3,5}|(?<=\d)z))?"
)
# A word in any script. Python does not count the vowel signs of Indian scripts as letters.
_WORD = r"(?:[^\W\d]|[\u0900-\u0dff])++"
_WEEKDAY = rf"(?:(?P<weekday>{_WORD})(?:-feira)?(?:\.?,? |,))?"
_MONTH = rf"(?P<m>{_WORD}|\d\d?[月월])"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|\.?o|°|\.)?"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_WEEKDAY}(?P<y>\d{{4}})[-/.](?P<m>\d\d?|{_WORD})[-/.](?P<d>\d\d?){_TIME}{_ZONE}",
        rf"{_WEEKDAY}{_DAY}[ /-]{_MONTH}\.?,?[ /-](?P<y>\d{{4}}|\d\d){_TIME}{_ZONE}",
        rf"{_WEEKDAY}{_MONTH}\.? {_DAY},? (?P<y>\d{{4}}){_TIME}{_ZONE}",
        rf"{_WEEKDAY}{_MONTH} {_DAY}{_TIME}{_ZONE} (?P<y>\d{{4}})",
        rf"(?P<y>\d{{4}})\.? {_MONTH}\.? {_DAY}{_TIME}{_ZONE}",
        rf"{_WEEKDAY}(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<y>\d{{4}}|\d\d){_TIME}{_ZONE}",
        rf"(?P<y>\d{{4}})(?P<m>\d\d)(?P<d>\d\d)"
        rf"(?:[t ]?(?P<H>\d\d):?(?P<M>\d\d):?(?P<S>\d\d){_ZONE})?",
        r"(?P<y>\d{4})(?:-(?P<m>\d\d))?",
    )
]
_RESPELLINGS = (
    # In PHP's date(), an unescaped T prints the zone.
    (r"(?<=-\d\d)([a-z]{3,5})(\d\d:\d\d:\d\d)\Z", r" \2 \1"),
    (r"(?<=-\d\d)[a-z]{3,5}(?=\d\d:\d\d:\d\d[+-])|(?<=-\d\d)(?:utc|gmt)(?=\d\d:)", " "),
    # Django's default format leaves out zero minutes.
    (r"(?<=, )(\d\d?)(?= [ap]\.m\.)", r"\1:00"),
    (r"(?<=, )noon", "12:00"),
    (r"(?<=, )midnight", "0:00"),
    # Chinese, Japanese and Korean put the unit after each number.
    (r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일] ?", r"\1-\2-\3 "),
    # Slavic languages put the word for "year", or its first letter, after the year.
    (r"(?<=\d{4}) ?(?:года|року|[грr])\b\.?", ""),
    # Small words, as in "5 de março de 2024 às 10h30" or "um 10:30 Uhr".
    (r"\b(?:de|del|den|le|um|uhr|om|uur|a las?|as|alle|ore|kl\.?|klo|в)(?: |\Z)", ""),
    (r"(?<=\d )a (?=\d)", ""),
    (r"(?<=\d) ?t ?(?=\d)", "t"),
    # A time with dots, with an h, or with nothing between its parts.
    (r"(?<=\d[t ]|\d,)( ?\d\d?)\.(\d\d)\.(\d\d)(?!\d)", r"\1:\2:\3"),
    (r"(?<=\d[t ]|\d,)( ?\d\d?)[.h](\d\d)(?![\d.])", r"\1:\2"),
    (r"(?<=\dt)(\d\d)(\d\d)(\d\d)(?!\d)", r"\1:\2:\3"),
    (r"(?<=\dt)(\d\d)(\d\d)(?!\d)", r"\1:\2"),
)
_ZERO = re.compile(
    r"0+|(?:0000-00-00|0001-01-01|-0*1-11-30|00[./]00[./]0000).*|.* (?:-0001|0001) .*"
)
_UNIX = re.compile(r"(1\d{9})(\d{3})?")
_RFC822 = re.compile(
    rf"(?:(?:{'|'.join(WEEKDAYS)}), ?)?\d\d? [a-z]{{3}} (?:\d\d){{1,2}} \d\d:\d\d(?::\d\d)? "
    rf"(?:[+-]\d{{4}}|{'|'.join(_RFC822_ZONES)})",
    re.IGNORECASE,
)
_LONGEST = 100


def is_rfc822(text: str) -> bool:
    """Whether RFC 822 allows this spelling."""
    return bool(_RFC822.fullmatch(text))


def parse_spelling(text: str, order: str | None = None) -> tuple[datetime | None, str]:
    """The date, if there is one, and the problem code to report for its spelling.

    `order` is "dmy" or "mdy", and settles dates such as 03/04/2024.
    """
    text = " ".join(text.lower().split())
    if len(text) > _LONGEST:
        return None, "date-invalid"
    if "/" in text:  # An IANA zone may stand in brackets.
        text = re.sub(r" ?[\[(]([a-z]+/[a-z_/-]+)[\])]\Z", r" \1", text)
    if _ZERO.fullmatch(text):
        return None, "date-zero"
    if unix := _UNIX.fullmatch(text):
        since_epoch = timedelta(seconds=int(unix[1]), milliseconds=int(unix[2] or 0))
        return datetime(1970, 1, 1, tzinfo=UTC) + since_epoch, "date-form"
    return _match(text, order) or _match(_respelt(text), order) or (None, "date-invalid")


def _respelt(text: str) -> str:
    text = without_accents(text)
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def _match(text: str, order: str | None) -> tuple[datetime | None, str] | None:
    for form in _FORMS:
        if match := form.fullmatch(text):
            try:
                return _assemble({k: v for k, v in match.groupdict().items() if v}, order)
            except (ValueError, OverflowError):
                continue
    return None


def _assemble(parts: dict[str, str], order: str | None) -> tuple[datetime | None, str]:
    year = int(parts["y"])
    if len(parts["y"]) == 2:  # RFC 5322, section 4.3.
        year += 2000 if year < 50 else 1900
    if "a" in parts:
        a = int(parts["a"])
        b = int(parts["b"])
        # With a short year, the year could also be the first number.
        if order is None and ((a != b and max(a, b) <= 12) or len(parts["y"]) == 2):
            return None, "date-ambiguous"
        is_day_first = order == "dmy" or (order is None and a > 12)
        day = a if is_day_first else b
        month = b if is_day_first else a
    else:
        name = parts.get("m", "1")
        month = int(name) if name.isdigit() else month_number(name, parts.get("weekday"))
        day = int(parts.get("d", 1))
    date = datetime(year, month, day, tzinfo=DATE_ONLY)
    if "H" not in parts:
        zone = parts.get("name", "z")
        if zone not in _ZONES and zone not in _iana_names():
            raise ValueError
        return date, "date-form"

    hour, minute, second = (int(parts.get(key, 0)) for key in "HMS")
    if "half" in parts and hour <= 12:
        hour = hour % 12 + (12 if parts["half"][0] == "p" else 0)
    if (hour, minute, second) > (24, 0, 0) or minute > 59 or second > 60:
        raise ValueError
    microsecond = int(parts.get("f", "")[:6].ljust(6, "0"))
    clock = timedelta(hours=hour, minutes=minute, seconds=min(second, 59), microseconds=microsecond)
    if "sign" in parts:
        offset = timedelta(hours=int(parts["zh"]), minutes=int(parts.get("zm", 0)))
        offset = -offset if parts["sign"] == "-" else offset
    elif "name" not in parts:
        return date.replace(tzinfo=UTC) + clock, "date-no-zone"
    elif parts["name"] in _ZONES:
        offset = timedelta(hours=_ZONES[parts["name"]])
    elif (local := _iana_offset(parts["name"], date + clock)) is not None:
        offset = local
    else:
        return date, "date-zone-unknown"
    return date.replace(tzinfo=timezone(offset)) + clock, "date-form"


@cache
def _iana_names() -> dict[str, str]:
    from zoneinfo import available_timezones

    return {name.lower(): name for name in available_timezones() if "/" in name}


def _iana_offset(name: str, clock: datetime) -> timedelta | None:
    """An IANA zone's offset at a local time, or None if a change of clocks makes it ambiguous."""
    if "/" not in name or name not in _iana_names():
        return None
    from zoneinfo import ZoneInfo

    local = clock.replace(tzinfo=ZoneInfo(_iana_names()[name]))
    return local.utcoffset() if local.utcoffset() == local.replace(fold=1).utcoffset() else None
