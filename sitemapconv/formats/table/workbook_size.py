"""Estimates the memory that a workbook will take, before the library that reads it can run out.

Three things expand: the compressed parts, the empty cells between those that have values, and a
shared text or link, which each cell that uses it copies.
"""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from copy import copy

from ...values.streams import chunks_of

_CELL_BYTES = 32
_FILLED_CELL = rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?(r\s*=\s*["'][^"'<>]*)[^<>]*+(?<!/)>"""
_CELL_WITHOUT_PLACE = rb"<(?:\w+:)?c(?![^<>]*\sr\s*=)[\s>]"
_COLUMN = rb"""\br\s*=\s*["']([A-Za-z]{1,7})\d"""
_ROW = rb"""\br\s*=\s*["'][A-Za-z]*0*(\d{1,10})"""
_SHARED_TEXT = rb"""t\s*=\s*["']s["'][^<]*<(?:\w+:)?v>\s*(\d{1,10})"""
_LINK_ID = rb""":id\s*=\s*["'](?:(\w+)["'])?"""


def growing_size(archive: zipfile.ZipFile) -> Iterator[int]:
    """The estimate after each piece that is unpacked, so that the caller can stop early."""
    size = 0
    # The size of each shared string, after that of the XML before the first one.
    lengths = [0]
    # Hyperlinks are bounded by the size of all their targets, times the uses of the most used one.
    link_bytes = 0
    most_uses = 0
    # The shared strings come first, so that their sizes are known when the sheets use them.
    for part in sorted(archive.infolist(), key=lambda part: not _holds_texts(part)):
        width = height = 0
        link_uses = Counter[bytes]()
        for xml in pieces_of(archive, part):
            size += len(xml)
            if _holds_texts(part):
                first, *others = map(len, re.split(rb"<(?:\w+:)?si[\s>/]", xml))
                lengths[-1] += first
                lengths += others
            uses = map(int, re.findall(_SHARED_TEXT, xml))
            size += sum(lengths[min(number + 1, len(lengths) - 1)] for number in uses)
            last_column, last_row = _extent(xml)
            width = max(width, last_column)
            height = max(height, last_row)
            if part.filename.lower().endswith(".rels"):
                link_bytes += len(xml)
            ids = re.findall(_LINK_ID, xml)
            link_uses.update(ids)
            most_uses = max([most_uses, *map(link_uses.__getitem__, ids)])
            yield size + width * height * _CELL_BYTES + link_bytes * most_uses


def _holds_texts(part: zipfile.ZipInfo) -> bool:
    return "sharedstrings" in part.filename.lower()


def pieces_of(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """All that a part really holds, whatever size it claims, in pieces that end between cells."""
    part = copy(part)
    part.file_size = 2**62  # zipfile would stop at the declared size, which may be a lie.
    rest = b""
    with archive.open(part) as content:
        for chunk in chunks_of(content):
            whole, end, rest = (rest + chunk).rpartition(b"c>")
            if not end and len(rest) > 2**20:
                whole = rest
                rest = b""
            yield whole + end
    yield rest


def _extent(xml: bytes) -> tuple[int, int]:
    """The last column and row that have a value. Cells that only have a style take no room."""
    in_a_row = 0
    if re.search(_CELL_WITHOUT_PLACE, xml):  # It comes after the cell or the row before it.
        in_a_row = max(row.count(b"<") for row in xml.split(b"row>"))
    else:
        xml = b" ".join(re.findall(_FILLED_CELL, xml))
    columns = map(_column_number, set(re.findall(_COLUMN, xml)))
    rows = map(int, set(re.findall(_ROW, xml)))
    return max(columns, default=0) + in_a_row, max(rows, default=0)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**n for n, letter in enumerate(reversed(letters.upper())))
