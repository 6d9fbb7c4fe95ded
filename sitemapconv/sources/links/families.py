"""Sorts URLs into families: those that a program could go on making from one pattern."""

import re
from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import unquote

from ...values.queries import split_query
from ...values.seen import Seen
from ...values.urls import split_origin

#: The kinds of family. Each is also how a message names the URLs of such a trap.
CALENDAR = "of an endless calendar"
FACETS = "with more combinations of facets"
NUMBERS = "of endless pagination"
TOKENS = "with ever new tokens or session ids"

# A post such as /2024/05/story-17 has a date, but is no page of a calendar.
_DATE = re.compile(
    r"(?i)(?<!\d)\d{4}[-/](?:0?[1-9]|1[0-2]|w\d\d?)(?!\d)(?![/\d-]*/[a-z][a-z-]*\d)"
    r"|(?<!\d)(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?!\d)"
    r"|(?<!\d)\d\d?([-.])\d\d?\1(?:19|20)\d\d(?!\d)"
    r"|[?&][\w\[\]%-]*(?:year|month|week|day|date)[\w\[\]%-]*=-?\d"
    r"|[?&](?:y|yr)=\d{4}(?!\d)|=1\d{9}(?:000)?(?!\d)"  # A year, or a Unix time.
    r"|(?:calendar|agenda|kalender)\D{0,40}\d"
)
_YEAR = re.compile(r"(?<![\d%])(?:19|20)\d\d(?=(?:[01]\d[0-3]\d)?(?!\d))")
_MONTH_NAME = re.compile(
    r"(?i)(?<![a-z])(?:(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|(?:sept?|nov|dec)(?:ember)?|oct(?:ober)?)(?![a-z])"
)
_PAGE_NUMBER = re.compile(r"(?i)[?&/](?:page|paged|pg|p|start|offset)[=/-](?![01](?!\d))\d")
_TOKEN = re.compile(
    r"(?i)(?<![a-z\d%])(?:[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}|[a-f\d]{16,}"
    r"|(?=[a-z]*\d+[a-z])[a-z\d]{8,})(?![a-z\d])"
)
# The part of a URL that changes within a family. The digits of an escape such as %20 are none.
_VARIABLE = re.compile(_TOKEN.pattern + r"|(?<!%)(?<!%[\da-f])\d+")
_WORD = re.compile(r"[^\W_]+")
#: Honest sites combine two things, such as a version and a chapter, or a topic and a page number.
FEWEST_FACETS = 3
_LONGEST_FACET, _MOST_WORDS = 4, 40
# No site has so many pages in a row, and the number still fits into 32 bits.
_FAR = 10_000_000
_FIRST_YEAR_OF_THE_WEB = 1991


class Family(NamedTuple):
    """URLs of one form. Most families are honest, such as /product/1 and /product/2."""

    kind: str
    pattern: str


class Member(NamedTuple):
    """What the form of one URL says about it."""

    family: Family
    #: The facets that it combines.
    facets: frozenset[str] = frozenset()


class Families:
    """Facets are told by the URLs that came before, so it must see them in a fixed order."""

    def __init__(self) -> None:
        self._seen = Seen()

    def place(self, url: str) -> Member | None:
        """The family of a URL that has not been placed before, if it has one."""
        address = split_origin(url)[1]
        path, parameters = split_query(address)
        combination = self._in_query(path, parameters) if parameters else self._in_path(path)
        if has_date(url):
            return Member(Family(CALENDAR, _MONTH_NAME.sub("0", _VARIABLE.sub("0", path))))
        if combination and (len(combination.facets) >= FEWEST_FACETS or not has_page_number(url)):
            return combination
        return numbered(url)

    def _in_query(self, path: str, parameters: list[str]) -> Member | None:
        """A query combines facets if each of its values has been seen with this path before."""
        # A facet may have several values, as in color=red,blue.
        facets = frozenset(
            f"{name}={value}"
            for name, _, values in (unquote(each).partition("=") for each in parameters)
            for value in re.split("[,|]", values)
        )
        known = self._seen.add_all([f"{path}?{facet}" for facet in facets])
        return Member(Family(FACETS, path), facets) if len(known) == len(facets) > 1 else None

    def _in_path(self, path: str) -> Member | None:
        """/shop/red/large combines facets if /shop/red and /shop/large have been seen."""
        names = list(map(_WORD.findall, unquote(path).removesuffix(".html").split("/")))
        words = [word for name in names for word in name]
        self._seen.add_all([" ".join(words)])
        if not 2 <= sum(not word.isdecimal() for word in words) <= _MOST_WORDS:
            return None
        start = 0
        for name in names:
            start += len(name)
            if len(words) - start < 2:
                break
            if len(facets := self._split_into_facets(words[:start], words[start:])) > 1:
                return Member(Family(FACETS, "/".join(words[:start])), facets)
        return None

    def _split_into_facets(self, base: list[str], words: list[str]) -> frozenset[str]:
        """The runs of words that each make a known path with `base`, if they leave no word over."""
        facets, facet = set(), []
        for word in words:
            facet.append(word)
            if not "".join(facet).isdecimal() and " ".join(base + facet) in self._seen:
                facets.add(" ".join(facet))
                facet = []
            elif len(facet) == _LONGEST_FACET:
                break
        return frozenset(() if facet else facets)


def numbered(url: str) -> Member | None:
    """The family of the URLs that differ from this one in their numbers or tokens."""
    address = split_origin(url)[1]
    if not _VARIABLE.search(address):
        return None
    path, parameters = split_query(address)
    names = sorted(each.partition("=")[0] for each in parameters if _VARIABLE.search(each))
    kind = TOKENS if _TOKEN.search(address) else NUMBERS
    return Member(Family(kind, _VARIABLE.sub("0", " ".join([path, *names]))))


def are_related(page: Family, link: Family, link_url: str) -> bool:
    """Whether a link stays among the pages of one program, as from a month to its days."""
    if page.kind == link.kind:
        return page == link or page.kind != NUMBERS
    return page.kind == FACETS and has_page_number(link_url)


def is_view_of(page: str, page_family: Family, link: str, link_family: Family) -> bool:
    """Whether a link only adds words to a numbered page's URL, as /list/print/7 does to /list/7."""
    if page_family == link_family or not page_family.kind == link_family.kind == NUMBERS:
        return False
    has_more_words = set(_WORD.findall(page)) < set(_WORD.findall(link))
    return has_more_words and variables_of(page) == variables_of(link)


def is_one_choice(combinations: list[frozenset[str]]) -> bool:
    """Whether links differ only in the single value of one parameter, as a hierarchy's do."""
    common = frozenset.intersection(*combinations)
    names = {facet.partition("=")[0] for facets in combinations for facet in facets - common}
    return len(names) <= 1 and names.isdisjoint(facet.partition("=")[0] for facet in common)


def has_date(url: str) -> bool:
    """Whether a URL may be that of a calendar's page."""
    address = split_origin(url)[1]
    return bool(_DATE.search(address) or (_YEAR.search(address) and _MONTH_NAME.search(address)))


def has_page_number(url: str) -> bool:
    """Whether a URL is that of a later page of a list."""
    return bool(_PAGE_NUMBER.search(url))


def variables_of(url: str) -> list[str]:
    """The numbers and tokens of a URL."""
    return _VARIABLE.findall(split_origin(url)[1])


def in_distant_years(url: str) -> list[str]:
    """A URL with its year moved to the far future and the far past, if it has a year."""
    origin, address = split_origin(url)
    if not (match := _YEAR.search(address)):
        return []
    year = int(match[0])
    distant = max(year, datetime.now(UTC).year) + 8, min(year, _FIRST_YEAR_OF_THE_WEB) - 8
    leap_years = [each - each % 4 for each in distant]  # They have every day.
    return [origin + _YEAR.sub(str(each), address) for each in leap_years]


class MadeUp(NamedTuple):
    """A URL that has the form of a family, but that no real page can have."""

    url: str
    #: Which of its numbers and tokens is made up.
    position: int

    @classmethod
    def beyond(cls, page: str, link: str) -> "MadeUp":
        """Go very far in the direction in which a link leads from its page."""
        origin, address = split_origin(link)
        old, new = variables_of(page), list(_VARIABLE.finditer(address))
        changed = [n for n, match in enumerate(new) if old[n : n + 1] != [match[0]]]
        position = changed[-1] if changed else len(new) - 1
        match, before = new[position], "".join(old[position : position + 1])
        if match[0].isdecimal():
            # An offset may have to be a multiple of the length of a page.
            step = abs(int(match[0]) - int(before)) if before.isdecimal() else 1
            value = str(int(match[0]) + max(step, 1) * _FAR)
        else:
            value = match[0].translate(str.maketrans("0123456789", "1234567890"))
        return cls(origin + address[: match.start()] + value + address[match.end() :], position)

    def is_continued_by(self, link: str) -> bool:
        """Whether a link on its page leads further still, and not merely back."""
        own, other = numbered(self.url), numbered(link)
        if not own or own != other:
            return False
        value = variables_of(self.url)[self.position]
        further = "".join(variables_of(link)[self.position : self.position + 1])
        if value.isdecimal() and further.isdecimal():
            return int(further) > int(value)
        return further != value


def repeats_itself(url: str) -> bool:
    """Whether a path has one name three times. A number needs more, as in /2011/11/11/11."""
    names = url.partition("?")[0].split("/")[3:]
    if len(set(names)) > len(names) - 2:
        return False
    return any(count >= (6 if name.isdecimal() else 3) for name, count in Counter(names).items())
