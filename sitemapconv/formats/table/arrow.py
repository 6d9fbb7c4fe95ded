"""Entries as Arrow tables, for Parquet and for data frames. The columns are always the same."""

from collections.abc import Callable, Container, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from functools import cache
from typing import Any

import msgspec

from ...model.entries import Entry, Record
from ...model.errors import OptionError, WriteError
from ...values.coercion import item_type
from ...values.columns import Columns, from_columns, to_columns
from ...values.fields import DATE_FIELDS, fields_of
from .json_text import with_days_in

try:
    import pyarrow as pa
    from pyarrow import compute, json
except ImportError:
    raise OptionError(
        "Parquet and data frames need pyarrow, which is the extra [parquet]: in the project's "
        "folder, run pip install '.[parquet]' (or pip install pyarrow)"
    ) from None

#: Arrow stores times in UTC, so a snapshot has a second column for each date, with this suffix. It
#: holds the offset that the document gave, such as +02:00, or "" for a day without a time.
OFFSET = "_offset"
# A record batch is made each time that this many bytes of JSON have been collected.
_BATCH_BYTES = 2**21

_encode = msgspec.json.Encoder().encode_lines
_TIME = pa.timestamp("us", "UTC")
_TYPES = {
    str: pa.string(),
    datetime: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
}
_NAMES = (*Entry.__struct_fields__, "date", "error")
_Row: Any = msgspec.defstruct("Row", [(name, Any, None) for name in _NAMES], omit_defaults=True)


def _fields(record: type[Record]) -> list[Any]:
    """A record's fields as they are in JSON, where dates are text."""
    fields = []
    for name, field in fields_of(record).items():
        inner = pa.struct(_fields(field.record)) if field.record else _TYPES[item_type(field.type)]
        fields.append(pa.field(name, pa.list_(inner) if field.default == () else inner))
    return fields


_FIELDS = [*_fields(Entry), pa.field("date", pa.string()), pa.field("error", pa.string())]


def _with_times(names: list[str], arrays: list[Any], offsets: bool) -> dict[str, Any]:
    """The same columns, with the dates at any depth turned from text into times."""
    columns = {}
    for name, array in zip(names, arrays):
        if name not in (*DATE_FIELDS, "date"):
            columns[name] = _nested(array, offsets)
            continue
        has_time = compute.match_substring(array, "T")
        midnight = compute.binary_replace_slice(array, 10, 99, "T00:00:00Z")
        columns[name] = compute.if_else(has_time, array, midnight).cast(_TIME)
        if offsets and name != "date":
            substring = compute.utf8_slice_codeunits
            is_utc = compute.ends_with(array, "Z")
            zone = compute.if_else(is_utc, substring(array, -1), substring(array, -6))
            columns[name + OFFSET] = compute.if_else(has_time, zone, substring(array, 0, 0))
    return columns


def _nested(array: Any, offsets: bool) -> Any:
    if pa.types.is_list(array.type):
        values = _nested(array.values, offsets)
        return pa.ListArray.from_arrays(array.offsets, values, mask=array.is_null())
    if pa.types.is_struct(array.type):
        columns = _with_times(array.type.names, array.flatten(), offsets)
        return pa.StructArray.from_arrays([*columns.values()], [*columns], mask=array.is_null())
    return array


def _parsed(lines: bytes | bytearray, names: Container[str], is_snapshot: bool) -> dict[str, Any]:
    """Parse JSON Lines into Arrow arrays.

    Converting by way of JSON keeps the loops in C. It also keeps pyarrow from importing pandas.
    """
    whole = json.ReadOptions(use_threads=False, block_size=len(lines) + 1)
    typed = json.ParseOptions(pa.schema(field for field in _FIELDS if field.name in names))
    try:
        table = json.read_json(pa.BufferReader(lines), whole, typed)
        return _with_times(table.column_names, [c.chunk(0) for c in table.columns], is_snapshot)
    except pa.ArrowInvalid as error:
        raise WriteError(f"a value does not fit its column: {error}") from None


@cache
def schema(is_snapshot: bool) -> Any:
    """The columns of a data frame or, with the offsets and `error`, of a snapshot."""
    names = _NAMES if is_snapshot else set(_NAMES) - {"error"}
    return pa.RecordBatch.from_pydict(_parsed(b"{}", names, is_snapshot)).schema


def _batch(lines: bytearray, names: Container[str], is_snapshot: bool) -> Any:
    """A record batch with the whole schema, from rows of JSON that have only the keys `names`."""
    found = _parsed(lines, names, is_snapshot)
    wanted = schema(is_snapshot)
    page = _parsed(b'{"kind": "page"}', ["kind"], False)["kind"][0]
    found["kind"] = compute.coalesce(found["kind"], page)
    found["date"] = compute.coalesce(found["date"], found["lastmod"])
    size = len(found["kind"])
    arrays = [found[f.name] if f.name in found else pa.nulls(size, f.type) for f in wanted]
    return pa.RecordBatch.from_arrays(arrays, schema=wanted)


class Batcher:
    """Gathers rows into large record batches, because each call of pyarrow has a fixed cost.

    pyarrow releases the GIL, so a thread makes one batch and calls `use` on it while the next
    is being read. The methods return the results of `use` that have become ready.
    """

    def __init__(self, is_snapshot: bool, use: Callable[[Any], Any] = lambda batch: batch) -> None:
        self._is_snapshot = is_snapshot
        self._use = use
        self._lines = bytearray()
        self._names: set[str] = set()
        self._thread = ThreadPoolExecutor(1)
        self._working: Future[list[Any]] = self._thread.submit(list)

    def add_entries(self, entries: list[Entry], columns: Columns) -> list[Any]:
        """Add entries, given also as their columns."""
        changed = with_days_in(columns)
        if columns.keys() & {"published", "news", "videos"}:
            changed["date"] = [entry.date for entry in entries]
        rows = from_columns(_Row, columns | changed, len(entries)) if changed else entries
        self._lines += _encode(rows)
        self._names.update(columns)
        return self._begin_batch() if len(self._lines) >= _BATCH_BYTES else []

    def end(self, last_rows: Sequence[dict[str, Any]] = ()) -> list[Any]:
        """Add any plain rows, and finish."""
        self._lines += _encode(last_rows)
        self._names.update(*last_rows)
        with self._thread:
            return self._begin_batch() + self._working.result()

    def _begin_batch(self) -> list[Any]:
        ready = self._working.result()
        names = {"kind", "lastmod", "date", *self._names}
        self._working = self._thread.submit(self._convert, self._lines, names)
        self._lines = bytearray()
        self._names = set()
        return ready

    def _convert(self, lines: bytearray, names: set[str]) -> list[Any]:
        return [self._use(_batch(lines, names, self._is_snapshot))] if lines else []


def stream(batches: Iterator[list[Entry]]) -> Any:
    """An Arrow stream of the entries. Nothing is read until the stream is."""

    def converted() -> Iterator[Any]:
        batcher = Batcher(is_snapshot=False)
        for entries in batches:
            yield from batcher.add_entries(entries, to_columns(entries))
        yield from batcher.end()

    return pa.RecordBatchReader.from_batches(schema(False), converted())


def record_batches(given: Any, most_rows: int) -> Iterator[Any]:
    """The record batches of another library's Arrow stream."""
    for batch in pa.RecordBatchReader.from_stream(given):
        for start in range(0, len(batch), most_rows):
            yield batch.slice(start, most_rows)
