"""Entries apart from their events, for the filters that must hold them back."""

from collections.abc import Iterable, Iterator
from itertools import groupby, repeat
from operator import itemgetter

from ..events import Document, Entries
from ..model import Entry

# An entry, the number of its document, and its URL before any rewrite.
Row = tuple[Entry, int, str]


class Rows:
    """Takes batches apart into rows, and later puts rows together into batches."""

    def __init__(self) -> None:
        self._documents: dict[int, Document] = {}

    def of(self, event: Entries) -> list[Row]:
        """The rows of a batch."""
        self._documents[number := event.document.number] = event.document
        return list(zip(event.entries, repeat(number), event.originals or repeat("")))

    def events(self, rows: Iterable[Row]) -> Iterator[Entries]:
        """A batch for each run of rows from one document."""
        for number, group in groupby(rows, itemgetter(1)):
            entries, _, originals = zip(*group)
            yield Entries(
                self._documents[number], list(entries), (), originals if originals[0] else ()
            )
