"""Format detection for CSV: tells a table from a plain list of URLs by its first lines.

The tests here return None when they need more lines to decide.
"""

import re
from collections.abc import Container

from ...model.errors import FormatError
from ...model.wording import option, shown
from ..detect import URL_START, Candidate

DELIMITERS = "\t;,|"
URL_HEADINGS = ("loc", "url", "address", "link", "page", "urls", "pages", "page url", "top pages")

# A line that looks like a row. A comma or a semicolon is legal in a URL, so it counts as a
# delimiter only before something unlikely in one: a space, a quote, a URL, a date or a status code.
_ROW = (
    rb"""[^\t]*\t\s*\S|"[^"]*"[,;]|[^?#]*?[,;](?:[ ",;]|\Z)|.*[,;|] ?"?%b"""
    rb"""|.*[,;|] ?\d{1,4}[-/.]\d\d?[-/.]\d{2}"""
    rb"""|[^,;|]*+[,;|] ?(?:20[04]|30[123478]|40[0134]|410|429|50[0234])(?:[,;|]|\Z)""" % URL_START
)
# Numbers and such words could as well be cells as the end of a URL.
_CELL = rb"[\d.]++%?|[A-Z][A-Za-z]*+|always|never|(?:hour|dai|week|month|year)ly|true|false|yes|no"
_DOUBTFUL = rb"[^?#,;|]++(?:[,;|](?:%b))++\Z" % _CELL
_TABLE_NAME = r"(?i)\.[ct]sv(?:\.gz)?(?:\?|\Z)"
# A line like this is a row only if some line has a phrase in that cell.
_MAYBE_ROW = rb"[^?#,;\s]*+[,;][^/]*+\Z"
_URL_IN_A_LATER_CELL = rb'(?:[,;|]|\t *|[,;] ")"?' + URL_START


def heading(cell: str) -> str:
    """A column's heading, in one spelling."""
    return " ".join(re.sub(r"[_-]", " ", cell.strip().strip("\ufeff")).lower().split())


def has_heading(line: str, headings: Container[str] = URL_HEADINGS) -> bool:
    """Whether a line has one of these headings, whichever its delimiter is."""
    cells = re.split(f'[{DELIMITERS}"]', line)
    return "://" not in line and any(heading(cell) in headings for cell in cells)


def is_header(line: str) -> bool:
    """Whether a line heads a table of several columns, one of which holds URLs."""
    return any(delimiter in line for delimiter in DELIMITERS) and has_heading(line)


def recognises(first: Candidate) -> bool | None:
    """Whether a document is a table. If its first line could be a URL, the next lines decide."""
    line = first.line
    if first.settings.url_column:
        return True
    if not re.match(rb'(?:"|\xe2\x80\x9c)?' + URL_START, line):
        if is_header(line.decode(errors="replace")) or re.search(_URL_IN_A_LATER_CELL, line):
            return True
        if not line.startswith((b"/", b"www.")):
            return _heads_rows(first)
    if re.search(_TABLE_NAME, first.settings.source or ""):
        has_cells = _has_cells(first)
        if has_cells is not False:
            return has_cells
    starts_rows = _starts_rows(first)
    return _refuse_if_doubtful(first) if starts_rows is False else starts_rows


def _heads_rows(first: Candidate) -> bool | None:
    """Whether the lines below have URLs, and as many cells as this line, whatever it calls them."""
    delimiters = [d for d in DELIMITERS.encode() if d in first.line]
    if not delimiters:
        return False
    if b"://" in first.line:
        return False
    lines, more_may_come = first.lines(4)
    rows = lines[1:]
    if not all(b"://" in row for row in rows):
        return False
    if more_may_come:
        return None
    return bool(rows) and any(
        all(row.count(d) >= first.line.count(d) for row in rows) for d in delimiters
    )


def _has_cells(first: Candidate) -> bool | None:
    """For a file named .csv or .tsv: whether its lines share a delimiter, or any is like a row."""
    lines, more_may_come = first.lines(3)
    if more_may_come:
        return None
    return any(all(d in line for line in lines) for d in DELIMITERS.encode()) or any(
        re.match(_ROW, line) or re.match(_DOUBTFUL, line) for line in lines
    )


def _refuse_if_doubtful(first: Candidate) -> bool | None:
    if not re.match(_DOUBTFUL, first.line):
        return False
    lines, more_may_come = first.lines(10)
    if not all(re.match(_DOUBTFUL, line) for line in lines):
        return False
    if more_may_come:
        return None
    if len(lines) < 2:
        return False
    raise FormatError(
        f"lines such as '{shown(first.line.decode(errors='replace'))}' may be whole URLs, or rows "
        f"without a header; give {option('source_format=txt')} or {option('source_format=csv')}"
    )


def _starts_rows(first: Candidate) -> bool | None:
    line = first.line
    if not (re.match(_ROW, line) or re.match(_MAYBE_ROW, line)):
        return False
    if re.match(_ROW, line) and re.search(rb'[\s"]', line):
        return True
    lines, more_may_come = first.lines(3)
    if len(lines) > 1 and is_header(lines[1].decode(errors="replace")):
        return True
    if line.endswith((b",", b";")) and not more_may_come:
        return len(lines) > 1 and (lines[1].endswith((b",", b";")) or _all_rows(lines))
    if not all(re.match(_ROW, line) or re.match(_MAYBE_ROW, line) for line in lines):
        return False
    if more_may_come:
        return None
    return _all_rows(lines) or (len(lines) > 1 and any(b" " in line for line in lines))


def _all_rows(lines: list[bytes]) -> bool:
    return all(re.match(_ROW, line) for line in lines)
