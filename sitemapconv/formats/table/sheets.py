"""The cells of a workbook's sheets as text, for a source and for a map of URLs."""

import zipfile
from collections.abc import Callable, Iterator
from typing import IO, Any

from ...model.errors import FormatError
from ..context import ReadContext
from .cells import cell_text
from .formulas import LINK, with_formulas_marked
from .header import HeaderSearch, is_url_like
from .workbook_size import growing_size

#: A header is looked for in so many rows.
SEARCHED_ROWS = 120


def sheets_of(file: IO[bytes], check_size: Callable[[int], None]) -> Iterator[Any]:
    """The library's sheets that are not empty, once it is sure that they fit in memory."""
    from python_calamine import CalamineWorkbook

    if not zipfile.is_zipfile(file):
        raise FormatError("the workbook or ZIP archive is damaged or cut off")
    with zipfile.ZipFile(file) as archive:
        if not any(name.endswith("workbook.xml") for name in archive.namelist()):
            raise FormatError("not a sitemap: it is a ZIP archive, but no xlsx; unpack it")
        for size in growing_size(archive):
            check_size(size)
        file = with_formulas_marked(archive) or file
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False, load_hyperlinks=True)
        if sheet.height:
            yield sheet


def rows_of(sheet: Any, context: ReadContext, urls_wanted: int = 1) -> Iterator[list[str]]:
    """The rows of a sheet as text. Where a row shows too few URLs, links stand for their targets.

    If headings name the columns of URLs, only those count, so that a linked title stays a title.
    """
    is_heading, named = HeaderSearch(context).is_url_heading, list[int]()
    for number, (cells, links) in enumerate(_cells_and_links(sheet)):
        if number < SEARCHED_ROWS and not (named or links):
            headings = [i for i, cell in enumerate(cells) if is_heading(cell)]
            named = headings if len(headings) >= urls_wanted else []
        if links and sum(is_url_like(cells[i]) for i in named or range(len(cells))) < urls_wanted:
            for index in [i for i in links if i in named] or links:
                if not is_url_like(cells[index]):
                    cells[index] = links[index]
                    context.lose("minor", "<text of a link>")
        yield cells


def _cells_and_links(sheet: Any) -> Iterator[tuple[list[str], dict[int, str]]]:
    """The text of each row's cells, and for the columns that link to a URL, that URL."""
    targets: dict[int, dict[int, str]] = {}
    for link in filter(lambda link: link.target, sheet.hyperlinks):
        (row, column), fragment = link.range[0], f"#{link.location}" if link.location else ""
        targets.setdefault(row, {})[column - sheet.start[1]] = link.target + fragment
    for number, values in enumerate(sheet.iter_rows(preserve_errors=True)):
        # A formula's error, such as #REF!, has its text as `value`.
        cells = [v if type(v) is str else cell_text(getattr(v, "value", v)) for v in values]
        links = targets.get(number, {})
        if LINK in "".join(cells):
            for index, cell in enumerate(cells):
                if LINK in cell:
                    cells[index], _, links[index] = cell.partition(LINK)
        if links:
            links = {
                i: links[i] for i, c in enumerate(cells) if c and is_url_like(links.get(i, ""))
            }
        yield cells, links
