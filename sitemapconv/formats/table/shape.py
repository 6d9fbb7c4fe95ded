"""Tells the header and the rows of a table from the lines of a list."""

import re
from collections.abc import Container

from ..detect import URL_START, Candidate

DELIMITERS = "\t;,|"
URL_HEADINGS = ("loc", "url", "address", "link", "page", "urls", "pages", "page url", "top pages")

# A comma or semicolon is legal in a URL, so it ends a cell only before what no URL goes on with.
_ROW = (
    rb"""[^\t]*\t\s*\S|"[^"]*"[,;]|[^?#]*?[,;](?:[ ",;]|\Z"""
    rb"""|%b)|.*[,;|] ?\d{1,4}[-/.]\d\d?[-/.]\d{2}""" % URL_START
)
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
    """Whether a line is a table's. One that could be a URL is a row only if the next are too."""
    line = first.line
    if not re.match(rb'(?:"|\xe2\x80\x9c)?' + URL_START, line):
        return is_header(line.decode(errors="replace")) or bool(
            re.search(_URL_IN_A_LATER_CELL, line)
        )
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
