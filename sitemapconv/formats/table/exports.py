"""The extra columns in the exports of crawlers: those that rows are filtered by, and hreflang."""

import re
from collections.abc import Callable

from ...model.wording import option
from ...values.kinds import LINK
from ...values.locales import is_language
from ..context import ReadContext
from .header import NumberedRow, find_column, is_url_like
from .shape import heading

# For each column that crawlers export, the `where` condition that keeps only indexable pages.
_PAGES = {"status code": "=200", "content type": "~html", "indexability": "=Indexable"}
# As headings, these are far more often English words than the codes for Indonesian and Tongan.
_WORDS = ("id", "to")


def row_filter(labels: list[str], context: ReadContext) -> Callable[[list[str]], bool] | None:
    """The test that `where` asks for, or None. For an unfiltered crawl, a filter is suggested."""
    if not context.settings.where:
        known = [label + _PAGES[heading(label)] for label in labels if heading(label) in _PAGES]
        if known:
            context.log.problem("table-unfiltered", None, option("where", *known))
        return None
    tests = [(find_column(c.column, labels), c.holds) for c in context.settings.where]
    # A snapshot's "unread" rows pass every filter, so that its gaps are still reported.
    kind = labels.index("kind") if "kind" in labels else len(labels)

    def keeps(cells: list[str]) -> bool:
        is_unread = cells[kind : kind + 1] == ["unread"]
        return is_unread or all(holds(cells[i] if i < len(cells) else "") for i, holds in tests)

    return keeps


class Languages:
    """Columns of URLs that are headed by a language, or that have their language beside them."""

    def __init__(self, labels: list[str], rows: list[NumberedRow]) -> None:
        headings = list(map(heading, labels))
        #: For each column of URLs, its language or the column that gives it.
        self._columns: dict[int, str | int] = {}
        for index, (label, name) in enumerate(zip(labels, headings)):
            code = label.replace("_", "-")
            if re.fullmatch(r".*hreflang \d+ url", name) and name[:-4] in headings:
                self._columns[index] = headings.index(name[:-4])
            elif name == "x default" or (is_language(code) and name not in _WORDS):
                cells = (cell for row, _ in rows for cell in row[index : index + 1] if cell.strip())
                if is_url_like(next(cells, "/")):
                    self._columns[index] = code
        self.used = {*self._columns, *(c for c in self._columns.values() if isinstance(c, int))}

    def alternates(self, cells: list[str], line: int, context: ReadContext) -> list[dict[str, str]]:
        """The links of one row, each once."""
        links = {}
        for index, language in self._columns.items():
            if index < len(cells) and cells[index].strip():
                if isinstance(language, str):
                    code = language
                else:
                    code = cells[language] if language < len(cells) else ""
                code = code.strip()
                href = context.values.read(LINK, "hreflang", cells[index], line)
                if href and code:
                    links[href, code] = {"href": href, "hreflang": code}
                elif href:
                    context.log.problem("value-invalid", line, "hreflang without a language")
        return list(links.values())
