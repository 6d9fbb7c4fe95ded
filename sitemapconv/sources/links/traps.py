"""Crawler traps: links that lead on for ever, and to nothing new.

A URL's form alone does not make a trap, since blogs have dates and forums have long queries. So a
series of such URLs is followed for as long as its pages bring something new.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from ...model.wording import counted, shown
from ...values.queries import split_query
from ...values.seen import Seen

#: So many links are followed from the pages of one series, after the last that brought anything.
PATIENCE = 50
_MOST_SERIES = 50_000

_DATE = re.compile(
    r"(?i)(?<!\d)\d{4}[-/](?:0?[1-9]|1[0-2]|w\d\d?)(?!\d)"
    r"|(?<!\d)(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?!\d)"
    r"|[?&][\w\[\]%-]*(?:year|month|week|day|date)[\w\[\]%-]*=-?\d"
    r"|[?&](?:y|yr)=\d{4}(?!\d)|=1\d{9}(?:000)?(?!\d)"  # A year, or a Unix time.
    r"|(?:calendar|agenda|kalender)\D{0,40}\d"
)
_PAGE_NUMBER = re.compile(r"(?i)[?&](?:page|paged|pg|start|offset)=-?\d")
_REPEATING, _CALENDAR = "whose path repeats itself", "of an endless calendar"
_FACETS, _PAGINATION = "with more combinations of facets", "of endless pagination"


class Series(NamedTuple):
    """URLs of one form, which may be a trap of this kind."""

    kind: str
    pattern: str


def may_be_endless(url: str) -> str | None:
    """The kind of trap that a URL with a date or a page number may belong to."""
    path = url[url.find("/", 8) :]
    if _DATE.search(path):
        return _CALENDAR
    return _PAGINATION if "?" in path and _PAGE_NUMBER.search(path) else None


class Traps:
    """Decides which new links are followed. It must be told of the pages in a fixed order."""

    def __init__(self) -> None:
        self._seen = Seen()
        #: For each series, the links that were followed since a page last brought something new.
        self._followed: dict[Series, int] = {}
        self._left_out: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def follow(
        self, links: list[str], series: Series | None, wording: int
    ) -> Iterator[tuple[str, Series | None]]:
        """Those of a page's new links that are followed, each with its series.

        `series` and `wording` are the page's own.
        """
        found = []
        for url in links:
            if _repeats_itself(url):
                self.leave_out(_REPEATING, url)
            else:
                found.append((url, self._series_of(url)))
        is_limited = series and not self._brings_news(series, wording, [s for _, s in found])
        if len(self._followed) > _MOST_SERIES:
            self._followed = {each: count for each, count in self._followed.items() if count > 1}
        for url, its_series in found:
            if its_series and is_limited:
                if (count := self._followed.get(its_series, 0)) >= PATIENCE:
                    self.leave_out(its_series.kind, url)
                    continue
                self._followed[its_series] = count + 1
            yield url, its_series

    def leave_out(self, kind: str, url: str) -> None:
        """Count a URL that is no page of its own."""
        self._left_out[kind] += 1
        self._examples.setdefault(kind, url)

    def sentences(self) -> Iterator[tuple[str, str]]:
        """For each kind of trap that was met, what was left out, and an example."""
        for kind, count in self._left_out.items():
            urls, example = counted(count, "URL"), self._examples[kind]
            yield f"the crawl left out {urls} {kind}, such as {shown(example)}", example

    def _series_of(self, url: str) -> Series | None:
        path, parameters = split_query(url)
        # A facet may have several values, as in color=red,blue.
        values = [
            f"value {path} {name}={value}"
            for name, _, joined in (unquote(each).partition("=") for each in parameters)
            for value in re.split("[,|]", joined)
        ]
        known = self._seen.add_all(values) if values else []
        if kind := may_be_endless(url):
            return Series(kind, re.sub(r"-?\d+", "0", path) if kind == _CALENDAR else path)
        is_only_a_combination = len(values) > 1 and len(known) == len(values)
        return Series(_FACETS, path) if is_only_a_combination else None

    def _brings_news(self, series: Series, wording: int, links: list[Series | None]) -> bool:
        """Whether a page leads out of the known series, or says what none of its series has said.

        The wording of facets does not count, since each combination shows other products.
        """
        news = [f"series {each}" for each in links if each]
        if series.kind != _FACETS:
            news.append(f"wording {series} {wording}")
        has_news = len(self._seen.add_all(news)) < len(news) or None in links
        if has_news:
            self._followed.pop(series, None)
        return has_news


def _repeats_itself(url: str) -> bool:
    """Whether a path has one name three times. A number needs more, as in /2011/11/11/11."""
    names = url.partition("?")[0].split("/")[3:]
    if len(set(names)) > len(names) - 2:
        return False
    return any(count >= (6 if name.isdecimal() else 3) for name, count in Counter(names).items())
