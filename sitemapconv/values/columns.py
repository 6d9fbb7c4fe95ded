"""Records as columns. Whole columns are converted at once, so that the loops run in C."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache, reduce
from itertools import islice, repeat
from operator import iadd
from typing import Any, TypeVar

from msgspec import structs

from ..model.entries import Entry, Record
from .dates import DateColumn

R = TypeVar("R", bound=Record)
T = TypeVar("T")
Columns = dict[str, Sequence[Any]]


def in_batches(items: Iterable[T], size: int = 1000) -> Iterator[list[T]]:
    """Group items into lists."""
    items = iter(items)
    return iter(lambda: list(islice(items, size)), [])


class _Built(list[R]):
    """Records that keep the columns that they were built from. The list must not be changed."""

    columns: Columns

    def __reduce__(self) -> tuple[Any, ...]:
        """Columns are several times quicker to pickle than records."""
        dates = {n: DateColumn(self.columns[n]) for n in self.columns.keys() & {"lastmod"}}
        return from_columns, (type(self[0]), self.columns | dates, len(self))


@cache
def _defaults(record: type[Record]) -> dict[str, Any]:
    """The default of each field, with None for those that are required."""
    names = record.__struct_fields__
    defaults = record.__struct_defaults__
    required = len(names) - len(defaults)
    return dict(zip(names, (None,) * required + defaults))


@cache
def _endless_defaults(record: type[Record]) -> dict[str, Iterable[Any]]:
    return {name: repeat(default) for name, default in _defaults(record).items()}


def from_columns(record: type[R], columns: Columns, size: int) -> list[R]:
    """Build `size` records from one column for each field present."""
    if not all(columns.values()):
        columns = {name: values for name, values in columns.items() if values}
    arguments = list((_endless_defaults(record) | columns).values())
    used = max(map(record.__struct_fields__.index, columns), default=0) + 1
    built = _Built(islice(map(record, *arguments[:used]), size))
    built.columns = columns
    return built if size else []


def to_columns(records: Sequence[Record]) -> Columns:
    """One column for each field that at least one of the records has a value for."""
    size = len(records)
    if not size:
        return {}
    defaults = _defaults(type(records[0]))
    if isinstance(records, _Built):
        given: Columns = {name: [value] * size for name, value in defaults.items() if value}
        given |= records.columns
    else:  # Slicing one flat list is quicker than zipping a tuple for each record.
        flat: list[Any] = reduce(iadd, map(structs.astuple, records), [])
        given = {name: flat[index :: len(defaults)] for index, name in enumerate(defaults)}
    # The forms that an empty column can take. Comparing with each whole keeps the loop in C.
    absent = [None] * size, [()] * size, (None,) * size, ((),) * size
    return {
        name: tuple(given[name]) for name in defaults if given.get(name, absent[0]) not in absent
    }


def are_pages(entries: list[Entry]) -> bool:
    """Whether no entry is a child sitemap."""
    if isinstance(entries, _Built):
        return "sitemap" not in entries.columns.get("kind", ())
    return all(entry.kind == "page" for entry in entries)


def dates_of(entries: list[Entry], columns: Columns) -> Sequence[datetime | None]:
    """The best date of each entry."""
    return columns["lastmod"] if all(columns.get("lastmod", [None])) else [e.date for e in entries]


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
    converted = convert(present) if present else ()
    if converted is None:
        return None
    rest = iter(converted)
    return [absent if value is None else next(rest) for value in column]
