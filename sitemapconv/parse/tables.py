"""Reads a table that lists something other than entries, such as a map of URLs."""

from functools import partial

from ..formats.table.plain import PlainReader, RowTest, Table
from ..model.errors import FormatError
from ..model.limits import DEFAULT_LIMITS, Limits
from .decoding import decoded
from .gunzip import Gunzip


def read_tables(
    data: bytes,
    *,
    urls_in_a_row: int = 1,
    fits: RowTest | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> list[Table]:
    """The tables in the bytes of a file, which may be gzipped. Raises `SitemapError`.

    Where a row of a sheet shows fewer than `urls_in_a_row` URLs, its links stand for their targets.
    With `fits`, the delimiter of CSV is the one that makes the most rows pass that test.
    """
    gunzip = Gunzip(limits)
    data = b"".join(gunzip.feed(data, final=True))
    if gunzip.cut_off:
        raise FormatError("the gzip data ends early")
    decode = partial(decoded, encoding=None)
    return PlainReader(limits, decode, urls_in_a_row, fits).tables(data)
