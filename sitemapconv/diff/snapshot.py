"""One side of a diff: a source copied to a table, to be read again in order of URL."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from ..formats import FORMATS
from ..formats.table.jsonl_writer import encode_rows
from ..model import Entry, to_columns
from ..reader import Run, checked
from ..stats.sections import Tally, locate, places, top_level
from ..values.urls import normalise_all
from .compare import spelling

_SOURCE_KEY = b',"source":'

# The normalised URL, the number of its listing, the entry as JSON, whether it is within
# --since and --until, and its position on its side.
Row = tuple[str, int, bytes, bool, int]


class Listing(NamedTuple):
    """A document that listed pages, and what its format was able to say of them."""

    source: str
    fields: frozenset[str]
    family: str | None


class Side:
    """A source, and its table."""

    def __init__(self, table: str, run: Run, database: sqlite3.Connection) -> None:
        self.table = table
        self.run = run
        self.database = database
        self.sizes = Tally()
        self.urls = 0
        self.listings: list[Listing] = []
        self._numbers: dict[tuple[str | None, str | None], int] = {}

    def load(self) -> None:
        """Read the source. A page outside the period is kept, as its other date may be inside."""
        self.database.execute(f"CREATE TABLE {self.table} (key, listing, row, inside)")
        self.run.filters.on_outside = lambda entries: self._insert(entries, inside=False)
        for entries in checked(self.run):
            self._insert(entries, inside=True)

    def _insert(self, entries: list[Entry], inside: bool) -> None:
        columns = to_columns(entries)
        keys = normalise_all(columns["loc"])
        keys = list(map(spelling, keys)) if "%" in "".join(keys) else keys
        if inside:
            self.sizes.add(by_section(keys))
        sources = columns.get("source") or repeat(None, len(entries))
        numbers = {source: self._number(source) for source in set(columns.get("source", [None]))}
        # The source is the last key, and no part of what a page says.
        rows = [
            row.partition(_SOURCE_KEY)[0] + b"}" if _SOURCE_KEY in row else row
            for row in encode_rows(entries, columns).splitlines()
        ]
        self.database.executemany(
            f"INSERT INTO {self.table} VALUES (?, ?, ?, {inside:d})",
            zip(keys, map(numbers.get, sources), rows),
        )

    def _number(self, source: str | None) -> int:
        document = self.run.walk.opener.current
        assert document and document.format
        if (key := (source, document.format)) not in self._numbers:
            format = FORMATS[document.format]
            self._numbers[key] = len(self.listings)
            fields = frozenset(document.fields or format.holds)
            self.listings.append(Listing(source or "", fields, format.family))
        return self._numbers[key]

    def rows(self) -> Iterator[Row]:
        """In order of URL. Of a URL that is listed twice, the first entry counts."""
        previous = None
        for row in self.database.execute(f"SELECT *, rowid FROM {self.table} ORDER BY key, rowid"):
            if row[0] != previous:
                previous = row[0]
                self.urls += row[3]
                yield row


def by_section(keys: Sequence[str]) -> Counter[str]:
    """How many of these normalised URLs are in each top-level section."""
    sections: Counter[str] = Counter()
    for place, count in Counter(places(keys)).items():
        sections[top_level(locate(place)[2])] += count
    return sections
