"""Finds the header of a table among its first rows, and says which field each column fills."""

import re
from collections.abc import Callable, Collection

from ...model.entries import Entry
from ...model.errors import FormatError
from ...model.wording import option, shown
from ...values.urls import is_absolute
from ..context import ReadContext, ReadSettings
from ..problem_log import ProblemLog
from .shape import URL_HEADINGS, heading

#: The cells of a row as text, and the line that it starts on.
NumberedRow = tuple[list[str], int]

_DATE_HEADINGS = "lastmod|last modified|modified|updated|last updated|date modified".split("|")
# Screaming Frog numbers the titles of a page, and the first is the one that browsers show.
_SYNONYMS = {"change frequency": "changefreq", "change freq": "changefreq", "title 1": "title"}
# The columns for `loc` and `lastmod` are chosen by rules of their own.
_OUR_FIELDS = {*Entry.__struct_fields__, "error"} - {"loc", "lastmod"}
_DATE = re.compile(r"\s*\d{1,4}[-/.]\d\d?[-/.]\d\d")
_EMPTY_OR_LOOSE_URL = r"\s*(?:\Z|\S*/|www\.)"
# The most title rows that may stand above the header, and the most of them that may hold a URL.
_MOST_TITLE_ROWS = 10_000
_MOST_TITLE_URLS = 2
# Those rows wait in memory, so their cells and characters are bounded too.
_MOST_TITLE_SIZE = 2**21


def is_absolute_url(cell: str) -> bool:
    """Whether a cell holds an absolute URL."""
    return is_absolute(cell.strip())


def is_url_like(cell: str) -> bool:
    """Whether a cell holds a URL, though that may lack its scheme or its host."""
    return is_absolute_url(cell) or bool(re.fullmatch(r"(?:/|www\.)\S*", cell.strip()))


def may_be_header(cells: list[str], number: int) -> bool:
    """A quick test that rules out most rows: a header stands near the top, and holds no URL."""
    return number <= _MOST_TITLE_ROWS and "://" not in "".join(cells)


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


class HeaderSearch:
    """Collects the first rows until the header is known.

    The first row with a URL does not end the search, because a title row may name the site.
    """

    def __init__(self, settings: ReadSettings) -> None:
        self._settings = settings
        self._headings = (heading(settings.url_column),) if settings.url_column else URL_HEADINGS
        #: The rows so far that are not empty.
        self.rows: list[NumberedRow] = []
        #: The index in `rows` of the row that has a heading for the column of URLs.
        self.named: int | None = None
        self._with_urls = 0
        self._size = 0

    def is_url_heading(self, cell: str) -> bool:
        """Whether a cell is a heading for the column of URLs."""
        return heading(cell) in self._headings

    def names_the_urls(self, cells: list[str]) -> bool:
        """Whether one of the cells is a heading for the column of URLs."""
        return any(map(self.is_url_heading, cells))

    def add(self, cells: list[str], line: int) -> bool:
        """Keep a row, and say whether enough rows have been seen."""
        limits = self._settings.limits
        if len(cells) > limits.entry_elements:
            raise limits.refusal("entry_elements", "a row", line)
        if not _filled(cells):
            return False
        self.rows.append((cells, line))
        self._size += len(cells) + sum(map(len, cells))
        has_url = any("://" in cell for cell in cells)
        # A heading that stands alone may be a title, with the real header still to come.
        if self.named is not None and (has_url or _filled(self.rows[self.named][0]) > 1):
            return True
        self._with_urls += has_url
        if not has_url and self.names_the_urls(cells):
            self.named = len(self.rows) - 1
        is_full = len(self.rows) > _MOST_TITLE_ROWS or self._size > _MOST_TITLE_SIZE
        return is_full or self._with_urls > _MOST_TITLE_URLS

    def result(self, log: ProblemLog) -> tuple[list[str], list[NumberedRow]]:
        """The header, or [] if there is none, and the rows below it. Title rows are reported."""
        rows = self.rows
        settings = self._settings
        header = self.named
        if header is not None:
            start = header + 1
        else:
            with_urls = [i for i, (cells, _) in enumerate(rows) if any(map(is_url_like, cells))]
            # From a site, some words and a single URL are more likely an error text.
            is_stated = settings.given_format or settings.url_column
            is_doubtful = settings.is_from_a_site and not is_stated
            if len(with_urls) < (2 if is_doubtful else 1):
                raise _no_column(rows[0][0] if rows else [])
            start = with_urls[0]
            if start and len(rows[start - 1][0]) == len(rows[start][0]):
                header = start - 1
            else:
                log.problem("header-missing", rows[start][1])
        for cells, line in rows[: start if header is None else header]:
            title = ", ".join(cell.strip() for cell in cells if cell.strip())
            if not (title.lower().startswith("sep=") or log.notice_failure(title, line)):
                log.problem("line-ignored", line, title)
        return [] if header is None else rows[header][0], rows[start:]


def _no_column(first_row: list[str]) -> FormatError:
    return FormatError(
        f"no column of URLs was found in the table that starts '{shown(', '.join(first_row))}'; "
        f"name one with {option('url_column')}"
    )


def column_labels(header: list[str], rows: list[NumberedRow]) -> list[str]:
    """What the columns are called. Without a header, they are numbered."""
    if header:
        return [cell.strip() for cell in header]
    width = next((len(cells) for cells, _ in rows if len(cells) > 1), 1)
    return [f"column {number}" for number in range(1, width + 1)]


def map_columns(
    header: list[str], rows: list[NumberedRow], context: ReadContext, taken: Collection[int] = ()
) -> list[str]:
    """The field that each column fills, or else its label in angle brackets.

    The `taken` columns hold hreflang, and fill none. Beside them, no column of URLs is needed.
    """
    labels = column_labels(header, rows)
    headings = list(map(heading, labels))
    # In someone else's export, "id" or "source" means something else.
    known = _OUR_FIELDS if "loc" in headings else ("changefreq", "priority", "title")
    fields: list[str] = []
    for label, name in zip(labels, (_SYNONYMS.get(h, h) for h in headings)):
        is_field = name in known and name not in fields
        fields.append(name if is_field else f"<{label or 'unnamed column'}>")
    fields = ["" if index in taken else field for index, field in enumerate(fields)]

    def headed(names: Collection[str]) -> list[int]:
        return [index for index, name in enumerate(headings) if name in names]

    def holding(test: Callable[[str], object]) -> list[int]:
        return sorted({i for row, _ in rows for i, c in enumerate(row[: len(labels)]) if test(c)})

    # Each way to find a column is tried only if those before it find none.
    named = headed(URL_HEADINGS)
    with_urls = holding(is_absolute_url)
    first, line = rows[0] if rows else ([], None)
    urls = (
        headed(["loc"])[:1]
        or [i for i in named if i in with_urls]
        # A column called "Page" may hold titles. An empty or relative URL does not disqualify it.
        or [i for i in named if i >= len(first) or re.match(_EMPTY_OR_LOOSE_URL, first[i])]
        or [i for i in holding(is_url_like) if i not in taken]
        or named
    )
    named_dates = headed(["lastmod"])[:1] or headed(_DATE_HEADINGS)
    dates = named_dates if header else holding(_DATE.match)

    url = _choose("url_column", context.settings.url_column, urls, labels, line)
    if url is None and not taken:
        raise _no_column(labels)
    date = _choose("date_column", context.settings.date_column, dates, labels, line)
    if date is not None:
        fields[date] = "lastmod"
    if url is not None:
        fields[url] = "loc"
    return fields


def find_column(chosen: str, labels: list[str]) -> int:
    """The index of the column that a user named, by its heading or its number."""
    if chosen.isdecimal() and 0 < int(chosen) <= len(labels):
        return int(chosen) - 1
    headings = list(map(heading, labels))
    if heading(chosen) not in headings:
        there_are = shown(", ".join(labels), 300)
        raise FormatError(f"no column is called '{chosen}'; there are: {there_are}")
    return headings.index(heading(chosen))


def _choose(
    keyword: str, chosen: str | None, candidates: list[int], labels: list[str], line: int | None
) -> int | None:
    if chosen:
        return find_column(chosen, labels)
    if len(candidates) > 1:
        names = shown(" and ".join(f"'{labels[i]}'" for i in candidates), 300)
        reason = f"columns {names} could each be meant; choose one with {option(keyword)}"
        raise FormatError(reason, line=line)
    return candidates[0] if candidates else None
