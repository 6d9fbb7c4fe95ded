"""`drop`: removes fields from every entry."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..model.entries import CONTENT_FIELDS, Entry
from ..model.errors import OptionError
from ..parse.events import Entries, Event, Listed, OutsidePeriod
from ..values.columns import from_columns, to_columns
from .step import Step

DROPPABLE = (*CONTENT_FIELDS, "source", "feed")


class FieldDropper(Step):
    """A diff compares the entries outside the period too, so they lose the same fields."""

    keyword = "drop"
    takes = (Entries, OutsidePeriod)

    def __init__(self, names: frozenset[str]) -> None:
        if unknown := names.difference(DROPPABLE):
            choices = ", ".join(DROPPABLE)
            raise OptionError(f"'{min(unknown)}' cannot be dropped; choose from {choices}")
        self._names = names

    def apply(self, batch: Listed) -> Iterator[Event]:
        columns = to_columns(batch.entries)
        kept = {name: values for name, values in columns.items() if name not in self._names}
        if "html" in kept:
            kept["html"] = [
                tuple(name for name in names if name not in self._names) for names in kept["html"]
            ]
        yield replace(batch, entries=from_columns(Entry, kept, len(batch.entries)))
