"""Records as columns. Whole columns are converted at once, so that the loops run in C."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import islice, repeat
from operator import iadd
from typing import Any, TypeVar

from msgspec import structs

from ..model import Record

R = TypeVar("R", bound=Record)
T = TypeVar("T")
Columns = dict[str, Sequence[Any]]


def in_batches(items: Iterable[T], size: int = 1000) -> Iterator[list[T]]:
    """Group items into lists."""
    items = iter(items)
    return iter(lambda: list(islice(items, size)), [])


def from_columns(record: type[R], columns: Mapping[str, Iterable[Any]], size: int) -> list[R]:
    """Build `size` records from one column for each field present."""
    names, defaults = record.__struct_fields__, record.__struct_defaults__
    defaults = (None,) * (len(names) - len(defaults)) + defaults
    used = max(map(names.index, columns), default=0) + 1
    values = [columns.get(n) or repeat(d, size) for n, d in zip(names[:used], defaults)]
    return list(map(record, *values))


def to_columns(records: Sequence[Record]) -> Columns:
    """One column for each field that at least one of the records has a value for."""
    if not records:
        return {}
    names, none, empty = records[0].__struct_fields__, [None] * len(records), [()] * len(records)
    # Slicing one flat list is quicker than zipping a tuple for each record.
    flat: list[Any] = reduce(iadd, map(structs.astuple, records), [])
    columns = ((name, flat[index :: len(names)]) for index, name in enumerate(names))
    return {name: tuple(values) for name, values in columns if values != none and values != empty}


def count_present(column: Sequence[Any]) -> int:
    """How many values of a column are not absent. Zero and False are values."""
    return sum(value is not None and value != () for value in column)


def convert_present(
    convert: Callable[[Any], Sequence[Any] | None], column: Sequence[Any], absent: Any = None
) -> Sequence[Any] | None:
    """Convert a column's values in one call, and put `absent` where it has None.

    If `convert` gives None, so does this.
    """
    if all(column) or None not in column:
        return convert(column)
    present = [value for value in column if value is not None]
    if (converted := convert(present) if present else ()) is None:
        return None
    rest = iter(converted)
    return [absent if value is None else next(rest) for value in column]
