"""Reads a table of URLs with their clicks, sessions or hits, as analytics tools export it."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ...filters.map_rows import address_in, is_address, tables_in
from ...formats.table.plain import Table
from ...formats.table.shape import heading
from ...model.errors import FormatError, SitemapError
from ...model.wording import shown

TrafficSource = str | os.PathLike[str] | Mapping[str, int]
#: The cells of each row, and its line.
_Rows = list[tuple[list[str], int]]

# The words that head a count of visits, the preferred ones first.
# Search Console translates its heading.
_COUNTS = """clicks klicks klick klikken clics clic cliques kliknięcia
    sessions visits entrances hits pageviews views requests traffic users""".split()
# A whole number whose thousands are set apart as in any language, or a number with a fraction.
_GROUPED = re.compile(r"\d{1,3}(?:[\s,.'’]\d{2,3})*[\s,.'’]\d{3}")
_PLAIN = re.compile(r"\d{1,18}(?:[.,]\d+)?")
_NO_VISITS = ("", "-", "–", "—")


def read_traffic(sources: TrafficSource | Sequence[TrafficSource]) -> Counter[str]:
    """The visits to each URL or path, summed over all rows and files."""
    if isinstance(sources, str | os.PathLike | Mapping):
        sources = [sources]
    visits = Counter[str]()
    for source in sources:
        if isinstance(source, Mapping):
            rows = [(address_in(url), count) for url, count in source.items()]
        else:
            rows = _rows_of_file(os.fspath(source))
        for address, count in rows:
            visits[address] += count
    return visits


def _rows_of_file(path: str) -> list[tuple[str, int]]:
    """An export also has tables of queries, countries and filters, so the best one is chosen."""
    try:
        tables = [_without_comments(table) for table in tables_in(path, _fits, urls_in_a_row=1)]
        rows = max(tables, key=lambda rows: len(_fitting(rows)), default=[])
        if not _fitting(rows):
            raise FormatError("it has no column of URLs with clicks, sessions or hits beside it")
        return list(_visits(rows))
    except SitemapError as error:
        error.source = path
        raise


def _fits(cells: list[str]) -> bool:
    return any(map(is_address, cells)) and any(_number(cell) is not None for cell in cells)


def _without_comments(table: Table) -> _Rows:
    return [(cells, line) for cells, line in table.rows if not cells[0].startswith("#")]


def _fitting(rows: _Rows) -> list[list[str]]:
    """The rows with an address and a number, if most rows are such."""
    fitting = [cells for cells, _ in rows if _fits(cells)]
    # People also search for domain names, so a table of queries has a few addresses too.
    return fitting if 2 * len(fitting) >= sum(len(cells) > 1 for cells, _ in rows) - 3 else []


def _visits(rows: _Rows) -> Iterator[tuple[str, int]]:
    fitting = _fitting(rows)
    url_column = _url_column(fitting)
    first = next(number for number, (cells, _) in enumerate(rows) if cells is fitting[0])
    count_column = _count_column([cells for cells, _ in rows[:first]], fitting)
    for cells, line in rows:
        if len(cells) > url_column and is_address(cells[url_column]):
            cell = cells[count_column].strip() if count_column < len(cells) else ""
            count = 0 if cell in _NO_VISITS else _number(cell)
            if count is None:
                raise FormatError(f"'{shown(cell)}' is no number of visits", line=line)
            yield address_in(cells[url_column], line), count


def _url_column(rows: list[list[str]]) -> int:
    """The column with the most addresses. A title or a query can look like a host, so paths win."""
    scores = Counter[int]()
    for cells in rows:
        for index, cell in enumerate(cells):
            if is_address(cell):
                scores[index] += 2 if "/" in cell else 1
    return scores.most_common(1)[0][0]


def _count_column(rows_above: list[list[str]], rows: list[list[str]]) -> int:
    """The only column of numbers, or else the one that a heading names."""
    numeric = sorted({i for row in rows for i, cell in enumerate(row) if _number(cell) is not None})
    labels = [(i, cells[i]) for cells in rows_above for i in numeric if i < len(cells)]
    candidates = numeric
    for word in _COUNTS:
        # `Sessions` beats `Engaged sessions`.
        whole = {index for index, label in labels if heading(label) == word}
        partly = {index for index, label in labels if word in heading(label).split()}
        if partly:
            candidates = sorted(whole or partly)
            break
    if len(candidates) > 1:
        # A row of totals may stand between the headings and the first URL.
        names = {i: f"'{shown(text)}'" for i, text in labels if text and _number(text) is None}
        listed = ", ".join(names.get(index, str(index + 1)) for index in candidates)
        advice = "give the right one, and no other, the heading 'clicks'"
        raise FormatError(f"columns {listed} could each be the traffic; {advice}")
    return candidates[0]


def _number(cell: str) -> int | None:
    text = cell.strip()
    if _GROUPED.fullmatch(text):
        return int(re.sub(r"\D", "", text))
    return round(float(text.replace(",", "."))) if _PLAIN.fullmatch(text) else None
