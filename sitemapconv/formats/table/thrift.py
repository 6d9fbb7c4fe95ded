"""Reads the numbers in a struct of Thrift's compact protocol, in which Parquet describes itself."""

import os
from typing import IO, Any

#: The fields of a struct, by their numbers. Texts, booleans and floats are given as None.
Fields = dict[int, Any]

_BOOLEANS = (1, 2)
_INTEGERS = (4, 5, 6)
_BYTE = 3
_DOUBLE = 7
_BINARY = 8
_LIST = 9
_STRUCT = 12
# A list of this length or more gives its length in a number of its own.
_LONG_LIST = 15


def read_struct(file: IO[bytes]) -> Fields:
    """The struct at the file's position. Raises `ValueError` if it is damaged."""
    fields: Fields = {}
    number = 0
    while byte := _read_byte(file):
        step, type = divmod(byte, 16)
        number = number + step if step else _read_integer(file)
        # A boolean field has its value in its type, and takes no more bytes.
        fields[number] = None if type in _BOOLEANS else _read_value(file, type)
    return fields


def _read_value(file: IO[bytes], type: int) -> Any:
    if type in _INTEGERS:
        return _read_integer(file)
    if type == _STRUCT:
        return read_struct(file)
    if type == _LIST:
        length, item_type = divmod(_read_byte(file), 16)
        if length == _LONG_LIST:
            length = _read_varint(file)
        return [_read_value(file, item_type) for _ in range(length)]
    if type == _BINARY:
        file.seek(_read_varint(file), os.SEEK_CUR)
    elif type in (*_BOOLEANS, _BYTE, _DOUBLE):
        for _ in range(8 if type == _DOUBLE else 1):
            _read_byte(file)
    else:
        raise ValueError("its metadata has a value of an unknown type")
    return None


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
    raise ValueError("its metadata has an endless number")


def _read_byte(file: IO[bytes]) -> int:
    if not (data := file.read(1)):
        raise ValueError("it ends inside its metadata")
    return data[0]
