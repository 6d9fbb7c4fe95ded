"""Measures a Parquet column by the headers of its pages, which pyarrow does not show.

The footer gives the same figures, but it may lie, and Arrow allocates what the pages ask for.
The headers are structs in Thrift's compact protocol, defined in the format's parquet.thrift.
"""

import os
from typing import IO, Any, NamedTuple

# The fields of PageHeader. The last three are structs, whose first field counts the values.
_UNCOMPRESSED_SIZE, _COMPRESSED_SIZE = 2, 3
_DATA_PAGE, _DICTIONARY_PAGE, _DATA_PAGE_V2 = 5, 7, 8
_VALUE_COUNT = 1
# The types of the compact protocol that a page header uses.
_BOOLEANS, _INTEGERS, _BINARY, _STRUCT = (1, 2), (4, 5, 6), 8, 12


class ChunkSize(NamedTuple):
    """What one column of one row group holds."""

    values: int
    uncompressed_bytes: int


def chunk_size(file: IO[bytes], chunk: Any) -> ChunkSize:
    """Add up the pages of a column chunk. Raises `ValueError` if a header is damaged."""
    start = chunk.data_page_offset
    if chunk.has_dictionary_page and 0 < chunk.dictionary_page_offset < start:
        start = chunk.dictionary_page_offset
    values = dictionary_values = size = 0
    file.seek(start)
    while chunk.num_values and file.tell() < start + chunk.total_compressed_size:
        header = _read_struct(file)
        if min(header[_UNCOMPRESSED_SIZE], header[_COMPRESSED_SIZE]) < 0:
            raise ValueError("a page has a negative size")
        size += header[_UNCOMPRESSED_SIZE]
        values += max(_count(header, _DATA_PAGE), _count(header, _DATA_PAGE_V2))
        dictionary_values += _count(header, _DICTIONARY_PAGE)
        file.seek(header[_COMPRESSED_SIZE], os.SEEK_CUR)
    return ChunkSize(max(values, dictionary_values), size)


def _count(header: dict[int, Any], page: int) -> int:
    return max(header[page][_VALUE_COUNT], 0) if page in header else 0


def _read_struct(file: IO[bytes]) -> dict[int, Any]:
    """The integers and structs in a struct, by the numbers of their fields."""
    fields: dict[int, Any] = {}
    number = 0
    while byte := _read_byte(file):
        step, type = divmod(byte, 16)
        number = number + step if step else _read_integer(file)
        if type in _INTEGERS:
            fields[number] = _read_integer(file)
        elif type == _STRUCT:
            fields[number] = _read_struct(file)
        elif type == _BINARY:
            file.seek(_read_varint(file), os.SEEK_CUR)
        elif type not in _BOOLEANS:  # A boolean's value is its type.
            raise ValueError("a page header has a field of an unknown type")
    return fields


def _read_integer(file: IO[bytes]) -> int:
    """A signed integer, in zigzag encoding."""
    half, is_negative = divmod(_read_varint(file), 2)
    return -half - 1 if is_negative else half


def _read_varint(file: IO[bytes]) -> int:
    value = 0
    for shift in range(0, 64, 7):
        byte = _read_byte(file)
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    raise ValueError("a page header has an endless number")


def _read_byte(file: IO[bytes]) -> int:
    if not (data := file.read(1)):
        raise ValueError("the file ends inside a page header")
    return data[0]
