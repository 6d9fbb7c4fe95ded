"""Reads a table that lists something other than entries, such as a map of URLs."""

from functools import partial

from ..formats.context import ReadContext
from ..formats.table.plain import PlainReader, RowTest, Table
from ..model.errors import FormatError
from ..model.limits import DEFAULT_LIMITS, Limits
from .gunzip import Gunzip
from .zipped_text import decoded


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
    context = ReadContext(limits=limits)
    gunzip = Gunzip(context, in_transit=False)
    data = b"".join(gunzip.feed(data, final=True))
    if gunzip.cut_off:
        raise FormatError("the gzip data ends early")
    decode = partial(decoded, encoding=None)
    return PlainReader(context, decode, urls_in_a_row, fits).tables(data)
