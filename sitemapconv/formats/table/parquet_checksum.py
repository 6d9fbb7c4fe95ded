"""A checksum of a whole Parquet file. Parquet's own checksums omit page headers and the footer.

It stands between the last page and the footer. Other readers go by the offsets in the footer, so
they never look there, and a program that saves the table again does not copy it.
"""

import os
import struct
import zlib
from typing import IO

from ...model.errors import FormatError
from ...values.streams import CHUNK

_LABEL = b"sitemapconv crc32"
# The label, the length of the footer, and the checksum of all that is before and after these.
_STAMP = struct.Struct(f"<{len(_LABEL)}sII")
# A file ends with the length of its footer, and "PAR1".
_END = struct.Struct("<I4s")


def with_checksum(end: bytes, checksum: int) -> bytes:
    """The end of a file with its checksum put in. `checksum` is that of the bytes before `end`."""
    footer_length, _ = _END.unpack(end[-_END.size :])
    footer_start = len(end) - _END.size - footer_length
    stamp = _STAMP.pack(_LABEL, footer_length, zlib.crc32(end, checksum))
    return end[:footer_start] + stamp + end[footer_start:]


def verify_checksum(file: IO[bytes]) -> None:
    """Raise `FormatError` if the file has our checksum, and does not match it."""
    size = file.seek(0, os.SEEK_END)
    if size < _STAMP.size + _END.size:
        return
    file.seek(size - _END.size)
    footer_length, _ = _END.unpack(file.read(_END.size))
    stamp_start = size - _END.size - footer_length - _STAMP.size
    if stamp_start < 0:
        return
    file.seek(stamp_start)
    label, stamped_length, expected = _STAMP.unpack(file.read(_STAMP.size))
    # Some programs add their own metadata by rewriting only the footer.
    if (label, stamped_length) != (_LABEL, footer_length):
        return
    file.seek(0)
    checksum = 0
    for start in range(0, stamp_start, CHUNK):
        checksum = zlib.crc32(file.read(min(CHUNK, stamp_start - start)), checksum)
    file.seek(_STAMP.size, os.SEEK_CUR)
    if zlib.crc32(file.read(), checksum) != expected:
        raise FormatError("the Parquet file is damaged: its checksum does not match")
