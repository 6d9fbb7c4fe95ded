"""Makes formulas visible to calamine, the library that reads workbooks, which gives only values.

A formula that has no value would look like an empty cell, and `=HYPERLINK(url, text)` like its
text. So the library is given a copy of the workbook in which such cells hold marked text.
"""

import io
import re
import zipfile
from typing import IO

from .workbook_size import pieces_of

#: A cell with a link holds its text, this mark and its target. One without a value holds `NO_VALUE`
#: and its formula. The marks are Unicode noncharacters, which are reserved for such internal use.
LINK_MARK = "\ufdd0link\ufdd1"
NO_VALUE = "\ufdd0=\ufdd1"
WITHOUT_VALUE = "a formula without a value (open the workbook in Excel, and save it again)"

_FORMULA_CELL = re.compile(
    rb"<(?P<prefix>(?:\w++:)?)c(?P<attributes>\s[^<>]*+)?>\s*+"
    rb"<(?P=prefix)f\b[^<>]*+>(?P<formula>[^<]*+)(?:</(?P=prefix)f>\s*+)?"
    rb"(?:<(?P=prefix)v\b[^<>]*+>(?P<value>[^<]*+)(?:</(?P=prefix)v>\s*+)?)?</(?P=prefix)c>"
)
_TYPE = rb"""\st\s*=\s*["'](\w*)["']"""
_STRING = rb'"((?:[^"]|"")*+)"'
_HYPERLINK = re.compile(
    rb"(?i)\s*=?HYPERLINK\(\s*%b\s*(?:\)|[,;]\s*(?:%b|.*)\))" % ((_STRING,) * 2)
)


def with_formulas_marked(archive: zipfile.ZipFile) -> IO[bytes] | None:
    """A copy of the workbook with those cells marked, or None if it has no such cell."""
    parts = list(map(archive.getinfo, dict.fromkeys(archive.namelist())))
    # Programs that cannot evaluate formulas set fullCalcOnLoad, and some save 0 as each result.
    books = (archive.read(part) for part in parts if part.filename.endswith("workbook.xml"))
    zero_is_no_value = any(re.search(rb"""fullCalcOnLoad=["'](?:1|true)""", xml) for xml in books)

    def marked(xml: bytes) -> bytes:
        if b"<f" not in xml and b":f" not in xml:
            return xml
        return _FORMULA_CELL.sub(lambda cell: _marked_cell(cell, zero_is_no_value), xml)

    if all(marked(xml) == xml for part in parts for xml in pieces_of(archive, part)):
        return None
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for part in parts:
            with copy.open(part.filename, "w", force_zip64=True) as content:
                content.writelines(map(marked, pieces_of(archive, part)))
    return out


def _marked_cell(cell: re.Match[bytes], zero_is_no_value: bool) -> bytes:
    formula = cell["formula"].replace(b"&quot;", b'"')
    value = cell["value"]
    attributes = cell["attributes"] or b""
    types = re.findall(_TYPE, attributes)
    is_text = types == [b"str"] and value is not None
    has_value = is_text or (value and not (zero_is_no_value and value == b"0"))
    if link := _HYPERLINK.match(formula):
        is_shown = has_value and types != [b"s"]  # The value of a shared text is only its number.
        text = value if is_shown else (link[2] or link[1]).replace(b'""', b'"')
        text += LINK_MARK.encode() + link[1]
    elif has_value:
        return cell[0]
    else:
        text = NO_VALUE.encode() + formula
    # calamine ignores namespace prefixes, so the new cell needs none.
    return b'<c%b t="inlineStr"><is><t>%b</t></is></c>' % (re.sub(_TYPE, b"", attributes), text)
