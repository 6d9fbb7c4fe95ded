"""Parquet: our own files, which are snapshots, and any other that has a column of URLs."""

import zlib
from collections.abc import Iterator
from datetime import datetime, tzinfo
from functools import lru_cache
from itertools import compress
from typing import IO, Any

from ...model.diagnostics.report import Report
from ...model.entries import Entry, FeedInfo
from ...model.limits import Limits
from ...values.columns import Columns
from ...values.fields import DATE_FIELDS
from ...values.streams import Sink
from ..context import Found
from ..writer import Writer
from . import arrow
from .binary import BinaryReader, CheckSize
from .cells import JSON_FIELDS, cell_text
from .exports import row_filter
from .header import NumberedRow
from .parquet_checksum import with_checksum
from .rows import entries_from_columns, unread_rows
from .table_reader import TableReader

# isort: split
# `arrow` is imported first, because it raises a helpful error if pyarrow is not installed.
import pyarrow as pa
from pyarrow import compute, parquet

from .parquet_batches import Batches, ParquetSource


def _as_text(batch: Any) -> Iterator[list[str]]:
    return map(list, zip(*(map(cell_text, _values(column)) for column in batch.columns)))


def _plain_type(type: Any) -> Any:
    """The type with times as strings and dictionaries decoded, on which `to_pylist` is faster."""
    if pa.types.is_struct(type):
        return pa.struct([(field.name, _plain_type(field.type)) for field in type])
    if pa.types.is_list(type) or pa.types.is_large_list(type):
        return pa.list_(_plain_type(type.value_type))
    if pa.types.is_dictionary(type):
        return type.value_type
    # As a Python float, the 32 bits of 0.1 would be 0.10000000149011612.
    return pa.string() if pa.types.is_timestamp(type) or pa.types.is_float32(type) else type


def _values(array: Any) -> list[Any]:
    if array.null_count == len(array):
        return [None] * len(array)
    plain = array.cast(_plain_type(array.type))
    if pa.types.is_timestamp(array.type):  # Arrow writes 2024-05-01 08:00:00+0200.
        plain = compute.replace_substring(plain, " ", "T")
        plain = compute.replace_substring_regex(plain, r"([+-]\d\d)(\d\d)$", r"\1:\2")
    values: list[Any] = plain.to_pylist()
    return values


@lru_cache(maxsize=256)
def _zone(offset: str) -> tzinfo | None:
    return datetime.strptime(offset, "%z").tzinfo


def _as_written(time: str | None, offset: str | None) -> str | None:
    """A date as its document gave it."""
    if not time or offset is None:
        return time
    try:
        if not offset:
            return time[:10]
        return datetime.fromisoformat(time).astimezone(_zone(offset)).isoformat()
    except (TypeError, ValueError, OverflowError):
        return f"{time} with the offset {offset}"  # It is then reported as no date.


def _exact(value: Any) -> Any:
    """A nested value of our own, with each time and its offset joined."""
    if isinstance(value, list):
        return list(map(_exact, value))
    if not isinstance(value, dict):
        return value
    return {
        name: _as_written(inner, value.get(name + arrow.OFFSET))
        if name in DATE_FIELDS
        else _exact(inner)
        for name, inner in value.items()
        if inner is not None and not name.endswith(arrow.OFFSET)
    }


def _own_columns(batch: Any) -> Columns:
    used = (n for n in batch.schema.names if n != "date" and batch[n].null_count < len(batch))
    columns: Columns = {name: _values(batch[name]) for name in used}
    for name in list(columns):
        if name in JSON_FIELDS:
            columns[name] = _exact(columns[name])
        elif name in DATE_FIELDS and (offsets := columns.pop(name + arrow.OFFSET, None)):
            columns[name] = list(map(_as_written, columns[name], offsets))
    return columns


def text_rows(file: IO[bytes], check_size: CheckSize, limits: Limits) -> Iterator[NumberedRow]:
    """The rows of any Parquet file as text, after the names of its columns as row 0."""
    source = ParquetSource(file, check_size, limits)
    yield source.names, 0
    for batch, lines in source.batches():
        yield from zip(_as_text(batch), lines)


class ParquetReader(BinaryReader):
    """A file without our columns is read by the same rules as CSV. A line is a row's number."""

    noun = "Parquet file"

    def read(self, file: IO[bytes]) -> Iterator[Found]:
        source = ParquetSource(file, self.check_size, self.context.settings.limits)
        is_ours = {"loc", "lastmod" + arrow.OFFSET} <= set(source.names)
        read = self._own if is_ours else self._foreign
        yield from read(source.names, source.batches())

    def _own(self, names: list[str], batches: Batches) -> Iterator[Found]:
        keeps = row_filter(names, self.context)
        for batch, lines in batches:
            if keeps:
                kept = list(map(keeps, _as_text(batch)))
                batch = batch.filter(kept)
                lines = list(compress(lines, kept))
            yield entries_from_columns(_own_columns(batch), lines, self.context.values)

    def _foreign(self, names: list[str], batches: Batches) -> Iterator[Found]:
        table = TableReader(self.context)
        yield from table.feed([(names, 0)])
        for batch, lines in batches:
            yield from table.feed(zip(_as_text(batch), lines))
        yield from table.close()


class ParquetWriter(Writer):
    """Writes entries, and then an "unread" row for each document of which something is missing."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._sink = Sink()
        self._file = parquet.ParquetWriter(
            self._sink, arrow.schema(True), compression="zstd", write_page_checksum=True
        )
        self._checksum = 0
        self._batcher = arrow.Batcher(is_snapshot=True, use=self._write_group)

    def _write_group(self, batch: Any) -> bytes:
        self._file.write_batch(batch)
        data = self._sink.take()
        self._checksum = zlib.crc32(data, self._checksum)
        return data

    def write(self, entries: list[Entry], columns: Columns) -> bytes:
        return b"".join(self._batcher.add_entries(entries, columns))

    def end(self, feed: FeedInfo) -> Iterator[bytes]:
        yield from self._batcher.end(unread_rows(self.report))
        self._file.close()
        yield with_checksum(self._sink.take(), self._checksum)
