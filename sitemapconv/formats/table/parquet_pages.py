"""Measures the columns of a Parquet file by the headers of their pages.

pyarrow cannot do this. It shows only the footer's figures, which may lie, while it allocates what
the pages ask for. And asking it about a column whose metadata is damaged aborts the process.
The numbers of the fields are those of the format's parquet.thrift.
"""

import os
from typing import IO, NamedTuple

from .thrift import Fields, read_struct

# FileMetaData, RowGroup and ColumnChunk.
_ROW_GROUPS = 4
_COLUMNS = 1
_ROW_COUNT = 3
_COLUMN_METADATA = 3
# ColumnMetaData.
_ENCODINGS = 2
_CHUNK_VALUES = 5
_CHUNK_BYTES = 7
_DATA_OFFSET = 9
_DICTIONARY_OFFSET = 11
# PageHeader. The last three are structs, whose first field counts the values.
_UNCOMPRESSED_SIZE = 2
_COMPRESSED_SIZE = 3
_DATA_PAGE = 5
_DICTIONARY_PAGE = 7
_DATA_PAGE_V2 = 8
_PAGE_VALUES = 1
# DELTA_LENGTH_BYTE_ARRAY and DELTA_BYTE_ARRAY.
_DELTA_TEXT_ENCODINGS = {6, 7}


class Chunk(NamedTuple):
    """What one column of one row group holds."""

    values: int
    uncompressed_bytes: int
    has_delta_text: bool


class RowGroup(NamedTuple):
    """The number of rows in a row group, and its chunk of each column."""

    rows: int
    chunks: list[Chunk]


def row_groups(file: IO[bytes], footer_length: int) -> list[RowGroup]:
    """Measure a whole file. Raises `ValueError` if its metadata is damaged."""
    file.seek(-8 - footer_length, os.SEEK_END)  # The footer's length and "PAR1" follow it.
    groups = []
    try:
        for group in read_struct(file)[_ROW_GROUPS]:
            chunks = [_measure(file, column[_COLUMN_METADATA]) for column in group[_COLUMNS]]
            groups.append(RowGroup(max(group[_ROW_COUNT], 0), chunks))
    except (KeyError, TypeError, AttributeError):
        # Thrift data declares its own types, so in a damaged file a field can have any type.
        raise ValueError("a field of its metadata is missing or has the wrong type") from None
    return groups


def _measure(file: IO[bytes], column: Fields) -> Chunk:
    start = column[_DATA_OFFSET]
    if 0 < column.get(_DICTIONARY_OFFSET, 0) < start:
        start = column[_DICTIONARY_OFFSET]
    values = dictionary_values = size = 0
    file.seek(start)
    while column[_CHUNK_VALUES] and file.tell() < start + column[_CHUNK_BYTES]:
        header = read_struct(file)
        if min(header[_UNCOMPRESSED_SIZE], header[_COMPRESSED_SIZE]) < 0:
            raise ValueError("a page has a negative size")
        size += header[_UNCOMPRESSED_SIZE]
        values += max(_count(header, _DATA_PAGE), _count(header, _DATA_PAGE_V2))
        dictionary_values += _count(header, _DICTIONARY_PAGE)
        file.seek(header[_COMPRESSED_SIZE], os.SEEK_CUR)
    has_delta_text = not _DELTA_TEXT_ENCODINGS.isdisjoint(column[_ENCODINGS])
    return Chunk(max(values, dictionary_values), size, has_delta_text)


def _count(header: Fields, page: int) -> int:
    return max(header[page][_PAGE_VALUES], 0) if page in header else 0
