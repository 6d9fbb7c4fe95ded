"""Entries as Arrow tables, for Parquet and for data frames. The columns are always the same."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any

import msgspec

from ...errors import OptionError, WriteError
from ...model import Entry, Record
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

#: Arrow's times are all in UTC, so in a snapshot a column with this ending is beside each. It holds
#: the offset that the document gave, such as +02:00, or nothing for a day without a time.
OFFSET = "_offset"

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


@cache
def _parse_options() -> Any:
    fields = [*_fields(Entry), pa.field("date", pa.string()), pa.field("error", pa.string())]
    return json.ParseOptions(explicit_schema=pa.schema(fields))


def _with_times(names: list[str], arrays: list[Any], offsets: bool) -> dict[str, Any]:
    """The same columns, with the dates at any depth turned from text into times."""
    columns = {}
    for name, array in zip(names, arrays):
        if name in DATE_FIELDS or name == "date":
            whole = compute.replace_substring_regex(array, r"^(.{10})$", r"\1T00:00:00Z")
            columns[name] = whole.cast(_TIME)
            if offsets and name != "date":
                columns[name + OFFSET] = compute.replace_substring_regex(
                    array, r"^.{10}(T[\d:.]+)?", ""
                )
        else:
            columns[name] = _nested(array, offsets)
    return columns


def _nested(array: Any, offsets: bool) -> Any:
    if pa.types.is_list(array.type):
        return pa.ListArray.from_arrays(array.offsets, _nested(array.values, offsets))
    if pa.types.is_struct(array.type):
        columns = _with_times(array.type.names, array.flatten(), offsets)
        return pa.StructArray.from_arrays(
            list(columns.values()), list(columns), mask=array.is_null()
        )
    return array


def _batch(lines: bytes, is_snapshot: bool) -> Any:
    """Going through JSON keeps the loops in C, and spares pyarrow its import of pandas."""
    whole = json.ReadOptions(use_threads=False, block_size=len(lines) + 1)
    try:
        table = json.read_json(pa.BufferReader(lines), whole, _parse_options())
    except pa.ArrowInvalid as error:
        raise WriteError(f"a value does not fit its column: {error}") from None
    names = [name for name in table.column_names if is_snapshot or name != "error"]
    arrays = [table[name].chunk(0) for name in names]
    return pa.RecordBatch.from_pydict(_with_times(names, arrays, is_snapshot))


def rows_batch(rows: list[Any], is_snapshot: bool) -> Any:
    """A record batch of plain rows."""
    return _batch(msgspec.json.Encoder().encode_lines(rows), is_snapshot)


def entries_batch(entries: list[Entry], columns: Columns, is_snapshot: bool) -> Any:
    """A record batch of entries, with their `date`."""
    has_other_dates = columns.keys() & {"published", "news", "videos"}
    dates = [entry.date for entry in entries] if has_other_dates else columns.get("lastmod", ())
    columns = columns | {"date": dates} | (with_days_in(columns) if is_snapshot else {})
    return rows_batch(from_columns(_Row, columns, len(entries)), is_snapshot)


@cache
def schema(is_snapshot: bool) -> Any:
    """The columns of a data frame or, with the offsets and `error`, of a snapshot."""
    return rows_batch([{}], is_snapshot).schema


def stream(batches: Iterator[list[Entry]]) -> Any:
    """An Arrow stream of the entries. Nothing is read until the stream is."""
    tables = (entries_batch(entries, to_columns(entries), False) for entries in batches)
    return pa.RecordBatchReader.from_batches(schema(False), tables)
