"""Reads the rows of an untrusted Parquet file, in batches that are sure to fit in memory.

A few bytes can stand for millions of values. So each row group is measured by its pages before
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
from .parquet_pages import RowGroup, row_groups

_ROWS_READ = 4096
# The memory charged for each row, even an empty one, and for decoding each item of a list.
_ROW_BYTES = 8
_ITEM_BYTES = 32
# How many times the bytes of a page are copied on their way to a Python string.
_COPIES = 4
# The most memory, in one batch, for strings that are not dictionary-encoded.
_EXPANDED_BYTES = 2**25

#: Record batches, each with the numbers of its rows.
Batches = Iterator[tuple[Any, Sequence[int]]]


class ParquetSource:
    """A Parquet file whose checksum and metadata have been checked."""

    def __init__(self, file: IO[bytes], check_size: CheckSize, limits: Limits) -> None:
        self._check_size = check_size
        self._limits = limits
        verify_checksum(file)
        metadata = parquet.read_metadata(file)
        groups = row_groups(file, metadata.serialized_size)
        check_size(_ROW_BYTES * sum(group.rows for group in groups))
        texts = _dictionary_columns(metadata.schema, groups)
        self._file = parquet.ParquetFile(
            file, metadata=metadata, read_dictionary=texts, page_checksum_verification=True
        )
        self._batch_sizes = [self._measure(group) for group in groups]
        #: The names of the columns.
        self.names: list[str] = self._file.schema_arrow.names

    def batches(self) -> Batches:
        """All the rows. Raises `FormatError` at the end if some are missing."""
        size = 0
        rows = 0
        for number, batch_size in enumerate(self._batch_sizes):
            for batch in self._file.iter_batches(batch_size, [number], use_threads=False):
                size += sum(map(_expanded_size, batch.columns))
                self._check_size(size)
                yield from self._in_parts(batch, rows + 1)
                rows += len(batch)
        promised = self._file.metadata.num_rows
        if rows != promised:
            raise FormatError(f"the Parquet file is damaged: it has {rows:,} of {promised:,} rows")

    def _measure(self, group: RowGroup) -> int:
        """Refuse a row group that is too large to decode, or say how many rows to read at once."""
        size = row_size = 0
        for index, type in enumerate(_leaf_types(pa.struct(self._file.schema_arrow))):
            column = self._file.metadata.schema.column(index)
            values, uncompressed, _ = group.chunks[index]
            # Each row has one value, so the others are items of lists, which may all be in one row.
            items = max(values - group.rows, 0)
            size += uncompressed * _COPIES + items * _ITEM_BYTES
            longest = max(column.length, 0)
            if column.physical_type == "BYTE_ARRAY" and not pa.types.is_dictionary(type):
                longest = uncompressed  # Every value may be a copy of one long text.
            size += items * longest
            row_size += longest
        self._check_size(size + row_size)
        return max(1, min(_ROWS_READ, _EXPANDED_BYTES // max(row_size, 1)))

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


def _dictionary_columns(schema: Any, groups: list[RowGroup]) -> list[str]:
    """The columns of text that Arrow can read as a dictionary, which holds a shared text once."""
    paths = []
    for index, column in enumerate(schema):
        is_delta = any(group.chunks[index].has_delta_text for group in groups)
        if column.physical_type == "BYTE_ARRAY" and not is_delta:
            paths.append(column.path)
    return paths


def _leaf_types(type: Any) -> Iterator[Any]:
    """The Arrow type of each column that a possibly nested type is stored in."""
    stored = getattr(type, "storage_type", type)
    if not stored.num_fields:
        yield type
    for index in range(stored.num_fields):
        yield from _leaf_types(stored.field(index).type)


def _inner_arrays(array: Any) -> list[Any]:
    """The arrays of a record's fields, or the one array of a list's items."""
    if isinstance(array, pa.ExtensionArray):
        return [array.storage]
    if pa.types.is_struct(array.type):
        return list(array.flatten())
    if pa.types.is_map(array.type):
        start = array.offsets[0].as_py()
        end = array.offsets[-1].as_py()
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
