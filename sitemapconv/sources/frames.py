"""The rows of a data frame or an Arrow stream, as dictionaries."""

from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from ..values.dates import day
from ..values.optional import is_instance

_BATCH_ROWS = 5000

# A number of rows, and the values of their columns.
_Batch = tuple[int, dict[str, list[Any]]]


def is_frame(given: object) -> bool:
    """Whether this is a table. A single column is an Arrow stream too, but holds plain items."""
    if is_instance(given, "polars", "LazyFrame"):
        return True
    kind = type(given)  # A frame has an attribute for each of its columns, but its type has not.
    is_column = hasattr(kind, "dtype") or hasattr(kind, "chunks")
    return hasattr(kind, "__arrow_c_stream__") and not is_column


def rows_of(frame: Any) -> Iterator[dict[str, Any]]:
    """Each row. A column is left out of the batches in which it is empty, which saves time."""
    for size, columns in _batches(frame):
        rows: list[dict[str, Any]] = [{} for _ in range(size)]
        for name, values in columns.items():
            for row, value in zip(rows, values):
                row[name] = _midnight_as_day(value)
        yield from rows


def _batches(frame: Any) -> Iterator[_Batch]:
    """pandas and polars are read without pyarrow, which is an optional dependency."""
    if is_instance(frame, "pandas", "DataFrame"):
        return _pandas_batches(frame)
    if is_instance(frame, "polars", "LazyFrame"):
        return _polars_batches(frame.collect())
    if is_instance(frame, "polars", "DataFrame"):
        return _polars_batches(frame)
    return _arrow_batches(frame)


def _pandas_batches(frame: Any) -> Iterator[_Batch]:
    # After set_index("loc") or a groupby, the URLs are in the index.
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    for start in range(0, len(frame), _BATCH_ROWS):
        batch = frame.iloc[start : start + _BATCH_ROWS]
        yield len(batch), {name: c.tolist() for name, c in batch.items() if c.notna().any()}


def _polars_batches(frame: Any) -> Iterator[_Batch]:
    for batch in frame.iter_slices(_BATCH_ROWS):
        columns = batch.get_columns()
        yield len(batch), {c.name: c.to_list() for c in columns if c.null_count() < len(c)}


def _arrow_batches(frame: Any) -> Iterator[_Batch]:
    from ..formats.table.arrow import record_batches

    for batch in record_batches(frame, _BATCH_ROWS):
        columns = zip(batch.schema.names, batch.columns)
        yield len(batch), {name: c.to_pylist() for name, c in columns if c.null_count < len(c)}


def _midnight_as_day(value: Any) -> Any:
    """A column of times has no other way to hold a day than as midnight in UTC."""
    if not isinstance(value, datetime) or value != value:  # pandas' NaT is unequal to itself.
        return value
    return day(value) if value.time() == time.min and not value.utcoffset() else value
