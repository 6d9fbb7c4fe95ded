"""The XML of a sheet's rows, made a column at a time. Text is always text, and never a formula."""

import math
import re
from collections.abc import Sequence
from datetime import date, datetime
from itertools import chain, repeat
from typing import Any

from ...model.errors import WriteError
from ...model.wording import shown
from ...values.dates import is_date_only
from .cells import Cell

# Excel counts in UTF-16, in which an emoji is two characters.
LONGEST_CELL = 32_767
# Excel's dates are days since this one. They are wrong before March 1900.
_EPOCH = date(1899, 12, 30).toordinal()
_FIRST_YEAR = 1901
_DAY_SECONDS = 86_400
# The numbers of the workbook's formats for a day and for a time. The header's is 1.
_DAY_STYLE = 2
_TIME_STYLE = 3
# Excel writes a character that XML forbids as an escape such as _x000B_. A literal underscore that
# would start such an escape must be escaped too.
_NEEDS_ESCAPE = re.compile(
    r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[\da-fA-F]{4})"
)
_TEXT_START = ' t="inlineStr"><is><t>'
_PADDED_TEXT_START = ' t="inlineStr"><is><t xml:space="preserve">'
_TEXT_END = "</t></is></c>"


def column_letters(index: int) -> str:
    """What Excel calls a column: A for the index 0, and AA for 26."""
    from xlsxwriter import utility

    return str(utility.xl_col_to_name(index))


def rows_xml(columns: dict[int, Sequence[Cell]], headings: Sequence[str], rows: range) -> str:
    """The rows with these numbers, given the cells of each column that has any, by its index."""
    numbers = list(map(str, rows))
    parts = [[f'<row r="{number}">' for number in numbers]]
    for index, cells in sorted(columns.items()):
        start = f'<c r="{column_letters(index)}'
        contents = _contents(cells, headings[index])
        parts.append([xml and f'{start}{number}"{xml}' for number, xml in zip(numbers, contents)])
    return "".join(chain.from_iterable(zip(*parts, repeat("</row>"))))


def _contents(cells: Sequence[Any], heading: str) -> list[str]:
    """Each cell's XML after its reference, or "" for an empty cell."""
    if set(map(type, cells)) <= {str, type(None)} and _are_plain(list(filter(None, cells))):
        return [f"{_TEXT_START}{_as_xml(text)}{_TEXT_END}" if text else "" for text in cells]
    return [_content(cell, heading) for cell in cells]


def _are_plain(texts: list[str]) -> bool:
    """Whether all the texts surely fit in a cell, and need only the escapes of XML."""
    joined = "".join(texts)
    return (
        joined.isprintable()
        and "_x" not in joined
        and max(map(len, texts), default=0) * 2 <= LONGEST_CELL
        and texts == list(map(str.strip, texts))
    )


def _as_xml(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _content(cell: Cell, heading: str) -> str:
    if cell is None or cell == "":
        return ""
    if isinstance(cell, date):
        return _date(cell)
    if isinstance(cell, bool):
        return f' t="b"><v>{cell:d}</v></c>'
    if isinstance(cell, int | float) and math.isfinite(cell):
        return f"><v>{cell}</v></c>"
    return _text(str(cell), heading)


def _text(text: str, heading: str) -> str:
    if len(text.encode("utf-16-le", "surrogatepass")) > 2 * LONGEST_CELL:
        limit = f"the {LONGEST_CELL:,} characters of an Excel cell, where an emoji counts as two"
        raise WriteError(f"the {heading} '{shown(text, 40)}' is over {limit}")
    escaped = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    # An XML parser would turn a bare carriage return into a line feed.
    return _PADDED_TEXT_START + _as_xml(escaped).replace("\r", "&#13;") + _TEXT_END


def _date(value: date) -> str:
    """A date's cell. Excel has no time zones, so a time is written as local time."""
    days = value.toordinal() - _EPOCH
    if isinstance(value, datetime) and not is_date_only(value):
        if value.year < _FIRST_YEAR:
            return _TEXT_START + value.isoformat() + _TEXT_END
        seconds = value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
        return f' s="{_TIME_STYLE}"><v>{days + seconds / _DAY_SECONDS}</v></c>'
    if value.year < _FIRST_YEAR:
        return _TEXT_START + date.isoformat(value) + _TEXT_END
    return f' s="{_DAY_STYLE}"><v>{days}</v></c>'
