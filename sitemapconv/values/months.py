"""The names of months. Those of other languages than English are CLDR's, as Babel ships them."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from unicodedata import normalize

from ..model.entries import Record

_ENGLISH = (
    "january february march april may june july august september october november december"
).split()
# Loading all of CLDR takes seconds, so these are the languages with the most sites. Thai and
# Persian are left out, because their dates use other calendars.
_LANGUAGES = (
    "af ar ar_SY az be bg bn bs ca cs cy da de de_AT el es es_PE et eu fi fr ga gl he hi hr hu hy "
    "id is it ja ka kk ko lt lv mk ms nb nl pl pt ro ru sk sl sq sr sr_Latn sv sw ta tr uk ur uz"
).split()
# Windows and typists write these for the German März, and CLDR has neither.
_NOT_IN_CLDR = {"mrz": 3, "maerz": 3}
_SHORTEST_ABBREVIATION = 3


class _Language(Record, frozen=True):
    months: dict[str, int]
    weekdays: dict[str, int]


def without_accents(text: str) -> str:
    """The text without its diacritics, as people type it on a keyboard that lacks them."""
    letters = re.sub(r"[\u0300-\u036f]", "", normalize("NFKD", text))
    return normalize("NFC", letters).replace("ı", "i")


@lru_cache(maxsize=1024)
def month_number(name: str, weekday: str | None = None) -> int:
    """The month that a lower-case name or its start stands for. Raises ValueError if unclear.

    Languages disagree: listopad is November in Polish, and October in Croatian. The name of the
    weekday beside it may show which is meant.
    """
    for number, english in enumerate(_ENGLISH, 1):
        if _abbreviates(name, english):
            return number
    name = without_accents(name)
    if name in _NOT_IN_CLDR:
        return _NOT_IN_CLDR[name]
    languages = _languages()
    day = without_accents(weekday or "")
    with_weekday = [language for language in languages if day in language.weekdays]
    numbers = _months_named(name, with_weekday) or _months_named(name, languages)
    if len(numbers) != 1:
        raise ValueError(f"'{name}' is not the name of one month")
    return numbers.pop()


def _abbreviates(start: str, name: str) -> bool:
    return len(start) >= _SHORTEST_ABBREVIATION and name.startswith(start)


def _months_named(name: str, languages: list[_Language]) -> set[int]:
    """The months that have this name or, if none has, a name that starts with it."""
    exact = {language.months[name] for language in languages if name in language.months}
    return exact or {
        number
        for language in languages
        for whole, number in language.months.items()
        if _abbreviates(name, whole)
    }


@cache
def _languages() -> list[_Language]:
    from babel import Locale

    locales = map(Locale.parse, _LANGUAGES)
    return [_Language(_numbers(locale.months), _numbers(locale.days)) for locale in locales]


def _numbers(names: Mapping[str, Mapping[str, Mapping[int, str]]]) -> dict[str, int]:
    """Each name and its number. Many languages inflect a name when it stands in a date."""
    return {
        without_accents(name.lower()).rstrip(".").split()[-1]: number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in names[context][width].items()
    }
