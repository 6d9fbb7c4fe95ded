"""The values that filters are given: URL patterns, moments, and conditions on columns."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

from ..model.errors import OptionError
from ..model.wording import option
from .dates import aware, is_date_only
from .kinds import DATE

#: A function is given a URL, and says whether it matches.
UrlPattern = str | re.Pattern[str] | Callable[[str], object]
Patterns = UrlPattern | Sequence[UrlPattern]
Moment = str | date | timedelta
_Test = Callable[[str], object]

_UNITS = {"min": 1 / 1440, "h": 1 / 24, "d": 1, "w": 7, "mo": 30, "y": 365}
_AGE = rf"(\d{{1,6}})({'|'.join(_UNITS)}|m)"
# A pattern with any of these is a regular expression, as a plain one has no use for them.
_REGULAR = r"\A[^*].*(?:\.[*+]|\$\Z)|\A\.[*+]|[\\^|\[]"
# URLs have these too, so a pattern with one matches both as text and as a regular expression.
_EITHER = r"\?.|\(|\{\d"


def comma_separated(given: str | Sequence[str]) -> frozenset[str]:
    """The names in an option that may be repeated, or may hold several with commas between."""
    if not given:
        return frozenset()
    lists = [given] if isinstance(given, str) else given
    return frozenset(name.strip() for names in lists for name in names.split(","))


def pattern_list(patterns: Patterns) -> list[UrlPattern]:
    """One pattern or several, as a list."""
    if isinstance(patterns, str | re.Pattern) or callable(patterns):
        return [patterns] if patterns else []
    return list(patterns or ())


def matcher(patterns: Patterns) -> Callable[[str], bool] | None:
    """A test for URLs, however they are percent-encoded. None if there are no patterns."""
    if not patterns:
        return None
    listed = pattern_list(patterns)
    functions = [pattern for pattern in listed if callable(pattern)]
    tests = [test for pattern in listed if not callable(pattern) for test in _tests(pattern)]
    return partial(_matches, tests, functions)  # Unlike a closure, this can be sent to a worker.


def _matches(tests: list[_Test], functions: list[_Test], url: str) -> bool:
    for test in tests:
        if test(url) or ("%" in url and test(unquote(url))):
            return True
    return any(function(url) for function in functions) if functions else False


def _tests(pattern: str | re.Pattern[str]) -> list[_Test]:
    if not isinstance(pattern, str):
        return [pattern.search]
    if re.search(_REGULAR, pattern):
        try:
            return [re.compile(pattern).search]
        except re.error as error:
            raise OptionError(f"'{pattern}' is not a valid regular expression: {error}") from None
    if "*" in pattern:
        from fnmatch import translate

        return [re.compile(translate("*" + pattern.replace("?", "[?]"))).match]
    as_text = re.compile(re.escape(pattern)).search
    if re.search(_EITHER, pattern):
        with suppress(re.error):
            return [as_text, re.compile(pattern).search]
    return [as_text]


def moment(value: Moment, keyword: str) -> datetime:
    """The value of `since` or `until`: a date, a time, or an age such as `7d`."""
    try:
        if isinstance(value, str) and (age := re.fullmatch(_AGE, value.strip())):
            if age[2] == "m":
                meanings = f"{age[1]}min for minutes or {age[1]}mo for months"
                raise OptionError(f"'{age[0]}' is ambiguous: give {option(keyword)} {meanings}")
            value = timedelta(days=int(age[1]) * _UNITS[age[2]])
        if isinstance(value, timedelta):
            return datetime.now(UTC) - value
    except OverflowError:
        raise OptionError(f"{option(keyword)} is too long ago") from None
    if isinstance(value, date):
        return aware(value)
    parsed: datetime | None = DATE.read(value)[0]
    if parsed is None:
        raise OptionError(
            f"{option(keyword)} takes a date such as 2024-05-01 or an age such as 7d, not '{value}'"
        )
    if keyword == "until" and re.fullmatch(r"\d{4}(?:-\d\d)?", value.strip()):
        # A year or a month lasts until its last day.
        month = 12 if len(value.strip()) == 4 else parsed.month
        after = parsed.replace(month=month, day=28) + timedelta(days=4)
        return after - timedelta(days=after.day)
    return parsed


def precedes(first: datetime, second: datetime) -> bool:
    """Whether `first` is wholly before `second`. If either is a day, only the days count."""
    if is_date_only(first) or is_date_only(second):
        return first.date() < second.date()
    return first < second


class Condition(NamedTuple):
    """A test of one column of a table. Case and the white space around a cell do not count."""

    column: str
    sign: str
    value: str

    def holds(self, cell: str) -> bool:
        """Whether a cell passes."""
        text = cell.strip().casefold()
        if self.sign == "~":
            return self.value in text
        if self.sign == "=":
            return text == self.value
        return text != self.value


def conditions(given: str | Sequence[str]) -> list[Condition]:
    """Read conditions such as `Status Code=200`, `Indexability!=Non-Indexable` or `Type~html`."""
    found = []
    for text in [given] if isinstance(given, str) else given:
        if not (match := re.fullmatch(r"(?s)(.+?)(!=|==?|~)(.*)", text)):
            ways = "COLUMN=VALUE, COLUMN!=VALUE or COLUMN~TEXT"
            raise OptionError(f"{option('where')} takes {ways}, not '{text}'")
        sign = match[2].replace("==", "=")
        found.append(Condition(match[1].strip(), sign, match[3].strip().casefold()))
    return found
