"""Parquet: our own files, which are snapshots, and any other that has a column of URLs."""

from collections.abc import Iterator
from datetime import datetime
from itertools import compress
from typing import IO, Any

from ...context import Found
from ...diagnostics.report import Report
from ...model import Entry, FeedInfo
from ...streams import Sink
from ...values.columns import Columns
from ..writer import Writer
from . import arrow
from .binary import BinaryReader
from .cells import cell_text
from .exports import row_filter
from .rows import entries_from, unread_rows
from .table_reader import TableReader

# isort: split
# `arrow` has by now explained a missing pyarrow.
import pyarrow as pa
from pyarrow import compute, parquet

_ROWS_READ = 4096
_GROUP_BYTES = 2**23


def _expanded_size(array: Any) -> int:
    """The bytes that an array will take once every use of a shared text is a copy of it."""
    if pa.types.is_dictionary(array.type):
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        return int(compute.sum(lengths).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_expanded_size, array.flatten()))
    if pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        return _expanded_size(array.flatten())
    return int(array.nbytes)


def _as_text(batch: Any) -> Iterator[list[str]]:
    return map(list, zip(*(map(cell_text, column.to_pylist()) for column in batch.columns)))


def _exact(value: Any) -> Any:
    """A row of our own, with each time and its offset joined into the date that was written."""
    if isinstance(value, list):
        return list(map(_exact, value))
    if not isinstance(value, dict):
        return value
    row = {}
    for name, inner in value.items():
        if isinstance(inner, datetime):
            offset = value.get(name + arrow.OFFSET)
            zone = datetime.strptime(offset or "Z", "%z").tzinfo
            row[name] = (
                inner.date().isoformat() if offset == "" else inner.astimezone(zone).isoformat()
            )
        elif not name.endswith(arrow.OFFSET):
            row[name] = _exact(inner) if isinstance(inner, list | dict) else inner
    return row


class ParquetReader(BinaryReader):
    """A file without our columns is read by the same rules as CSV. A line is a row's number."""

    noun = "Parquet file"

    def read(self, file: IO[bytes]) -> Iterator[Found]:
        metadata, context = parquet.read_metadata(file), self.context
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        # Repeated values take next to no room in the file, but each takes some once it is read.
        values = (g.column(n).num_values for g in groups for n in range(min(g.num_columns, 1)))
        self.check_ratio(8 * sum(values))
        texts = [c.path for c in metadata.schema if c.physical_type == "BYTE_ARRAY"]
        source = parquet.ParquetFile(file, metadata=metadata, read_dictionary=texts)
        names = source.schema_arrow.names
        table = None if {"loc", "lastmod" + arrow.OFFSET} <= set(names) else TableReader(context)
        keeps = None if table else row_filter(names, context)
        yield from table.feed([(names, 0)]) if table else ()
        size, line = 0, 1
        for batch in source.iter_batches(_ROWS_READ, use_threads=False):
            batch_size = sum(map(_expanded_size, batch.columns))
            self.check_ratio(size := size + batch_size)
            if batch_size > context.limits.document_bytes:
                raise context.limits.refusal("document_bytes", "a batch of rows")
            lines, line = list(range(line, line + len(batch))), line + len(batch)
            if table:
                yield from table.feed(zip(_as_text(batch), lines))
                continue
            if keeps:
                kept = list(map(keeps, _as_text(batch)))
                batch, lines = batch.filter(kept), list(compress(lines, kept))
            if len(batch):
                used = [n for n in names if n != "date" and batch[n].null_count < len(batch)]
                yield entries_from(_exact(batch.select(used).to_pylist()), lines, context)
        yield from table.close() if table else ()


class ParquetWriter(Writer):
    """Writes entries, and then an "unread" row for each document of which something is missing."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._sink = Sink()
        self._file = parquet.ParquetWriter(self._sink, arrow.schema(True), compression="zstd")
        self._group: list[Any] = []
        self._group_bytes = 0

    def write(self, entries: list[Entry], columns: Columns) -> bytes:
        self._group.append(batch := arrow.entries_batch(entries, columns, is_snapshot=True))
        self._group_bytes += batch.get_total_buffer_size()
        if self._group_bytes >= _GROUP_BYTES:
            self._write_group()
        return self._sink.take()

    def _write_group(self) -> None:
        if self._group:
            self._file.write_table(pa.Table.from_batches(self._group))
        self._group, self._group_bytes = [], 0

    def end(self, feed: FeedInfo) -> Iterator[bytes]:
        if rows := unread_rows(self.report):
            self._group.append(arrow.rows_batch(rows, is_snapshot=True))
        self._write_group()
        self._file.close()
        yield self._sink.take()
