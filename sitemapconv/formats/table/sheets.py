"""The cells of a workbook's sheets as text."""

from collections.abc import Iterator
from typing import IO, Any

from ...model.entries import Record
from ..context import ReadSettings
from ..problem_log import ProblemLog
from . import zipped
from .binary import CheckSize
from .cells import cell_text
from .formulas import LINK_MARK, with_formulas_marked
from .header import HeaderSearch, is_url_like, may_be_header
from .workbook_size import growing_size


class Sheet(Record, frozen=True):
    """A sheet that is not empty."""

    name: str
    is_hidden: bool
    #: The library's own object, which holds the cells.
    content: Any


def sheets_of(file: IO[bytes], check_size: CheckSize) -> Iterator[Sheet]:
    """The sheets of a workbook, once it is sure that they fit in memory."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with zipped.opened(file) as archive:
        for size in growing_size(archive):
            check_size(size)
        file = with_formulas_marked(archive) or file
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    for about in book.sheets_metadata:
        content = book.get_sheet_by_name(about.name, load_merged_cells=False, load_hyperlinks=True)
        if content.height:
            yield Sheet(about.name, about.visible != SheetVisibleEnum.Visible, content)


def rows_of(
    sheet: Sheet, settings: ReadSettings, log: ProblemLog, urls_wanted: int = 1
) -> Iterator[list[str]]:
    """The rows of a sheet as text. In a row with too few URLs, hyperlinks give their targets.

    If headings name the columns of URLs, only those count, so that a linked title stays a title.
    """
    is_heading = HeaderSearch(settings).is_url_heading
    url_columns: list[int] = []
    for number, (cells, links) in enumerate(_cells_and_links(sheet.content)):
        if links:
            _show_targets(cells, links, url_columns, urls_wanted, log)
        elif not url_columns and may_be_header(cells, number):
            headed = [index for index, cell in enumerate(cells) if is_heading(cell)]
            if len(headed) >= urls_wanted:
                url_columns = headed
        yield cells


def _show_targets(
    cells: list[str],
    links: dict[int, str],
    url_columns: list[int],
    urls_wanted: int,
    log: ProblemLog,
) -> None:
    """Put the targets of a row's links in place of their texts, unless it shows enough URLs."""
    counted = [cells[index] for index in url_columns] or cells
    if sum(map(is_url_like, counted)) >= urls_wanted:
        return
    for index in [index for index in links if index in url_columns] or links:
        if not is_url_like(cells[index]):
            cells[index] = links[index]
            log.lose("minor", "<text of a link>")


def _cells_and_links(sheet: Any) -> Iterator[tuple[list[str], dict[int, str]]]:
    """The text of each row's cells, and for the columns that link to a URL, that URL."""
    targets: dict[int, dict[int, str]] = {}
    for link in filter(lambda link: link.target, sheet.hyperlinks):
        row, column = link.range[0]
        fragment = f"#{link.location}" if link.location else ""
        targets.setdefault(row, {})[column - sheet.start[1]] = link.target + fragment
    for number, values in enumerate(sheet.iter_rows(preserve_errors=True)):
        # A formula's error, such as #REF!, has its text as `value`.
        cells = [v if type(v) is str else cell_text(getattr(v, "value", v)) for v in values]
        links = targets.get(number, {})
        if LINK_MARK in "".join(cells):
            for index, cell in enumerate(cells):
                if LINK_MARK in cell:
                    cells[index], _, links[index] = cell.partition(LINK_MARK)
        if links:
            links = {
                i: links[i] for i, c in enumerate(cells) if c and is_url_like(links.get(i, ""))
            }
        yield cells, links
