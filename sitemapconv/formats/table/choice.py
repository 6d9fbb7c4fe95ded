"""Tells the tables that list URLs from the others in a workbook or a ZIP archive."""

import re
from collections.abc import Iterable

from ..context import ReadSettings
from .formulas import NO_VALUE
from .header import HeaderSearch, is_url_like

# The lead goes up by one for each row with a URL, and down by one for each other row, but never
# below zero. Once it reaches this value, the table lists URLs and the search can stop.
_SURE_LEAD = 10
# At the end of a table, a smaller lead is enough. Notes often end with a link or two.
_FINAL_LEAD = 3
# A loosely written address, such as example.com/a. One below a URL heading confirms that heading.
_LOOSE_ADDRESS = re.compile(r"\s*[\w-]+(?:\.[\w-]+)*(?:/|\.[a-z]{2,}\b)\S*\s*")


def lists_urls(rows: Iterable[list[str]], settings: ReadSettings) -> bool:
    """Whether a table has a header for URLs, or a stretch of rows that mostly hold one.

    A heading below the first row counts only with a URL under it and no number beside it, because
    a table of search queries or of filters may hold the word "page" or "address" too.
    """
    is_heading = HeaderSearch(settings).is_url_heading
    headed_columns: set[int] = set()
    filled = 0
    with_urls = 0
    lead = 0
    for cells in filter(any, rows):
        if any(_is_loose_address(cells[index]) for index in headed_columns if index < len(cells)):
            return True
        has_url = any(map(_may_be_url, cells))
        has_number = any(map(str.isdecimal, cells))
        if not filled or not (has_url or has_number):
            headed_columns |= {index for index, cell in enumerate(cells) if is_heading(cell)}
            if headed_columns and not filled:
                return True
        filled += 1
        with_urls += has_url
        lead = lead + 1 if has_url else max(lead - 1, 0)
        if lead >= _SURE_LEAD:
            return True
    return lead >= _FINAL_LEAD or with_urls * 2 > filled


def _may_be_url(cell: str) -> bool:
    return is_url_like(cell) or (NO_VALUE in cell and "://" in cell)


def _is_loose_address(cell: str) -> bool:
    return is_url_like(cell) or NO_VALUE in cell or bool(_LOOSE_ADDRESS.fullmatch(cell))
