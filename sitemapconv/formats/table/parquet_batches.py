"""Reads the rows of an untrusted Parquet file, in batches that are sure to fit in memory.

A few bytes can stand for millions of values. So each row group is measured by its metadata before
Arrow decodes it, and each batch is measured before its values become Python objects.
"""

from collections.abc import Iterator, Sequence
from typing import IO, Any

import pyarrow as pa
from pyarrow import compute, parquet

from ...model.errors import FormatError
from ...model.limits import Limits
from .binary import CheckSize
from .parquet_checksum import verify_checksum

_ROWS_READ = 4096
# What a row counts for even if it is empty, and what Arrow needs to decode one item of a list.
_ROW_BYTES = 8
_ITEM_BYTES = 32

#: Record batches, each with the numbers of its rows.
Batches = Iterator[tuple[Any, Sequence[int]]]


class ParquetSource:
    """A Parquet file whose checksum and metadata have been checked."""

    def __init__(self, file: IO[bytes], check_size: CheckSize, limits: Limits) -> None:
        self._check_size = check_size
        self._limits = limits
        verify_checksum(file)
        metadata = parquet.read_metadata(file)
        self._groups = list(map(metadata.row_group, range(metadata.num_row_groups)))
        check_size(_ROW_BYTES * sum(group.num_rows for group in self._groups))
        for group in self._groups:
            check_size(_decoded_size(group, metadata.schema))
        # As a dictionary, a text that many rows share is held once.
        texts = [column.path for column in metadata.schema if column.physical_type == "BYTE_ARRAY"]
        self._file = parquet.ParquetFile(
            file, metadata=metadata, read_dictionary=texts, page_checksum_verification=True
        )
        #: The names of the columns.
        self.names: list[str] = self._file.schema_arrow.names

    def batches(self) -> Batches:
        """All the rows. Raises `FormatError` at the end if some are missing."""
        size = rows = 0
        for number in range(len(self._groups)):
            for batch in self._file.iter_batches(_ROWS_READ, [number], use_threads=False):
                size += sum(map(_expanded_size, batch.columns))
                self._check_size(size)
                yield from self._in_parts(batch, rows + 1)
                rows += len(batch)
        if rows != (promised := self._file.metadata.num_rows):
            raise FormatError(f"the Parquet file is damaged: it has {rows:,} of {promised:,} rows")

    def _in_parts(self, batch: Any, first_row: int) -> Batches:
        """Halve a batch until its lists have no more items than one entry may have."""
        if sum(map(_list_items, batch.columns)) <= self._limits.entry_elements:
            yield batch, range(first_row, first_row + len(batch))
        elif len(batch) == 1:
            raise self._limits.refusal("entry_elements", "a row", first_row)
        else:
            half = len(batch) // 2
            yield from self._in_parts(batch[:half], first_row)
            yield from self._in_parts(batch[half:], first_row + half)


def _decoded_size(group: Any, schema: Any) -> int:
    """The most memory that Arrow may need for a batch of this row group."""
    size = 0
    for index in range(group.num_columns):
        chunk = group.column(index)
        # Each row has one value, so the others are items of lists, which may all be in one row.
        items = max(chunk.num_values - group.num_rows, 0)
        fixed_length = max(schema.column(index).length, 0)
        size += chunk.total_uncompressed_size + items * _ITEM_BYTES
        size += (items + min(group.num_rows, _ROWS_READ)) * fixed_length
    return size


def _inner_arrays(array: Any) -> list[Any]:
    """The arrays of a record's fields, or the one array of a list's items."""
    if isinstance(array, pa.ExtensionArray):
        return [array.storage]
    if pa.types.is_struct(array.type):
        return list(array.flatten())
    if pa.types.is_map(array.type):
        start, end = array.offsets[0].as_py(), array.offsets[-1].as_py()
        return [array.values[start:end]]
    return [array.flatten()] if pa.types.is_nested(array.type) else []


def _list_items(array: Any) -> int:
    """How many items the lists in an array have, at any depth."""
    inner = _inner_arrays(array)
    is_list = pa.types.is_nested(array.type) and not pa.types.is_struct(array.type)
    return (len(inner[0]) if is_list else 0) + sum(map(_list_items, inner))


def _expanded_size(array: Any) -> int:
    """The bytes that an array will take once every use of a shared text is a copy of it."""
    if pa.types.is_dictionary(array.type):
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        return int(compute.sum(lengths).as_py() or 0)
    if inner := _inner_arrays(array):
        return sum(map(_expanded_size, inner))
    return int(array.nbytes)
