"""One side of a diff: a copy of a source, whose rows that may differ are read in order of URL."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from io import BytesIO
from itertools import compress, count, groupby, islice, starmap
from operator import attrgetter
from typing import NamedTuple

from msgspec import json

from ...formats.table.json_text import encode_columns
from ...formats.table.jsonl import stored_entries
from ...model.entries import Entry, Record
from ...parse.events import Document, Listed, Partial
from ...parse.job import Job
from ...run import Run
from ...values.columns import to_columns
from ...values.dates import DateColumn
from ...values.generated_dates import GeneratedDate
from ...values.hashes import hashes_of, url_hashes
from ...values.paths import count_top_sections, top_sections
from ...values.spool import Spool, TemporaryDatabase
from ...values.tally import Tally
from ...values.urls import normalise_all
from .suspects import SideHashes

_ROWS_IN_MEMORY = 10_000


class Row(Record, frozen=True):
    """One entry of a snapshot."""

    #: The normalised URL.
    key: str
    #: The number of its listing.
    listing: int
    json: bytes
    in_period: bool
    position: int
    #: Its URL before any rewrite, if there is a rule.
    original: str | None


class Listing(NamedTuple):
    """A sitemap that listed pages, and the document that they were read from."""

    source: str
    document: Document


class _Packed(NamedTuple):
    """A batch of entries, with a line of `json` for each, and the hashes of its key and line."""

    json: bytes
    keys: "array[int]"
    rows: "array[int]"
    #: The source of each entry, or the one source of all.
    sources: Sequence[str | None]
    originals: Sequence[str]
    sections: Counter[str]
    #: The `lastmod` dates of each source, or None where they differ too much to be a stamp.
    dates: dict[str | None, Sequence[datetime | None] | None]


def _packed(event: Listed) -> _Packed:
    size, columns = len(event.entries), to_columns(event.entries)
    keys = normalise_all(columns["loc"])
    sources = columns.pop("source", [None] * size)  # It is no part of what a page says.
    sources = sources[:1] if sources.count(sources[0]) == size else sources
    lines = encode_columns(columns)
    hashes = url_hashes(keys), hashes_of(lines)
    dates = _possible_stamps(sources, columns.get("lastmod", ()))
    return _Packed(lines, *hashes, sources, event.originals, count_top_sections(keys), dates)


def _possible_stamps(
    sources: Sequence[str | None], dates: Sequence[datetime | None]
) -> dict[str | None, Sequence[datetime | None] | None]:
    by_source: defaultdict[str | None, list[datetime]] = defaultdict(list)
    if len(sources) == 1:
        by_source[sources[0]] = list(filter(None, dates))
    else:
        for source, date in zip(sources, dates):
            if date:
                by_source[source].append(date)
    possible: dict[str | None, Sequence[datetime | None] | None] = {}
    for source, present in by_source.items():
        trial = GeneratedDate()
        trial.add(present)
        possible[source] = None if trial.is_ruled_out else DateColumn(present)
    return possible


class _Located(Record, frozen=True):
    """The URL alone, out of an entry's JSON."""

    loc: str


def _unpacked(
    batch: _Packed, wanted: Sequence[int], listings: dict[str | None, int]
) -> Iterator[tuple[str, int, bytes, str | None]]:
    """The key, the listing, the JSON and the original URL of the entries at some positions."""
    lines = list(map(BytesIO(batch.json).readlines().__getitem__, wanted))
    located = json.decode(b"[%b]" % b",".join(lines), type=list[_Located])
    sources, originals = batch.sources, batch.originals
    for at, key, line in zip(wanted, normalise_all([row.loc for row in located]), lines):
        yield key, listings[sources[at % len(sources)]], line, originals[at] if originals else None


class PackJob(Job[_Packed]):
    """Packs and hashes each batch of one side."""

    def result_of(self, batch: Listed) -> _Packed:
        return _packed(batch)

    def result_outside_period(self, batch: Listed) -> _Packed:
        return _packed(batch)


class Snapshot:
    """A source, and its table."""

    def __init__(self, table: str, run: Run, database: TemporaryDatabase) -> None:
        self.table = table
        self.run = run
        self.database = database
        self.section_sizes = Tally()
        self.urls = 0
        #: The URLs in the period that are left out of the table, as the other side has the same.
        self.settled = 0
        self._hashes = SideHashes(table == "new", database)
        # The batches wait here until it is known which URLs may differ.
        self._batches = Spool[tuple[_Packed, dict[str | None, int], bool]](_ROWS_IN_MEMORY)
        self.listings: list[Listing] = []
        self._numbers: dict[tuple[str | None, int], int] = {}
        # The dates of each listing, or None once it is known to have no stamp.
        self._dates: defaultdict[int, GeneratedDate | None] = defaultdict(
            lambda: GeneratedDate(read_at=datetime.now(UTC))
        )
        #: The time that its generator stamped on the pages of each listing, if it did.
        self.stamps: dict[int, datetime | None] = {}

    def load(self) -> None:
        """Read the source. A page outside the period is kept, as its other date may be inside."""
        for event in self.run.checked_events():
            if isinstance(event, Partial):
                self._store(event.result, event.document, in_period=event.count > 0)
        self._hashes.flush()
        for number, dates in self._dates.items():
            self.stamps[number] = dates.stamp_of(self.listings[number].source) if dates else None

    def _store(self, batch: _Packed, document: Document, in_period: bool) -> None:
        if in_period:
            self.section_sizes.add(batch.sections)
        listings = {source: self._number(source, document) for source in set(batch.sources)}
        for source, dates in batch.dates.items():
            if dates is None:
                self._dates[listings[source]] = None
            elif so_far := self._dates[listings[source]]:
                so_far.add(list(filter(None, dates)))
        self._hashes.add(batch.keys, batch.rows)
        self._batches.add((batch._replace(dates={}), listings, in_period), len(batch.keys))

    def unpack(self, suspects: set[int] | None) -> None:
        """Fill the table with the rows whose URLs have these hashes, or with all."""
        self.database.execute(
            f"CREATE TABLE {self.table} (key, listing, json, original, in_period)"
        )
        for packed, numbers, in_period in self._batches:
            wanted: Sequence[int] = range(len(packed.keys))
            if suspects is not None:
                wanted = list(compress(count(), map(suspects.__contains__, packed.keys)))
            self.settled += in_period and len(packed.keys) - len(wanted)
            if wanted:
                insert = f"INSERT INTO {self.table} VALUES (?, ?, ?, ?, {in_period:d})"
                self.database.executemany(insert, _unpacked(packed, wanted, numbers))
        self.urls = self.settled

    def close(self) -> None:
        """Remove the batches. The table stays."""
        self._batches.close()

    def _number(self, source: str | None, document: Document) -> int:
        if (key := (source, document.number)) not in self._numbers:
            self._numbers[key] = len(self.listings)
            self.listings.append(Listing(source or "", document))
        return self._numbers[key]

    def pages(self) -> Iterator[list[Row]]:
        """The rows of each URL, in order of URL."""
        columns = "key, listing, json, in_period, rowid, original"
        rows = self.database.execute(f"SELECT {columns} FROM {self.table} ORDER BY key, rowid")
        for _, group in groupby(starmap(Row, rows), attrgetter("key")):
            page = list(group)
            self.urls += page[0].in_period or any(row.in_period for row in page)
            if len(page) > 1:
                self._count_once(page)
            yield page

    def _count_once(self, page: list[Row]) -> None:
        """A URL that is listed several times is one page of its section."""
        repeats = sum(row.in_period for row in page) - 1
        [section] = top_sections([page[0].key])
        sizes = self.section_sizes.counts
        if 0 < repeats < sizes[section]:
            sizes[section] -= repeats

    def entries(self, pages: Sequence[Sequence[Row]]) -> list[list[Entry]]:
        """The entries of each page, in an order that does not depend on the source's."""
        rows = [row for page in pages for row in sorted(page, key=attrgetter("json"))]
        entries = iter(decoded([(row.json, self.listings[row.listing].source) for row in rows]))
        return [list(islice(entries, len(page))) for page in pages]


def decoded(stored: Sequence[tuple[bytes, str]]) -> list[Entry]:
    """Entries from their JSON and their sources."""
    rows = [json.decode(row) | {"source": source or None} for row, source in stored]
    return stored_entries(rows)
