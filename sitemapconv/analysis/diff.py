"""`diff()`: the URLs that were added, removed or changed between two sources of any size."""

import sqlite3
import weakref
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice, repeat
from typing import Any, Literal, Unpack

import msgspec

from ..api.options import ReadOptions, Sources, check_names
from ..api.reading import Run, checked
from ..core.errors import WriteError
from ..core.model import CONTENT_FIELDS, Entry, Record, to_columns
from ..core.report import Report
from ..core.urls import normalise_all
from ..formats import FORMATS
from ..readers.document import Document, Parsing
from ..readers.rows import entries_from
from ..writers.jsonl import encode_rows
from .compare import changed_fields
from .sections import Tally, locate, places, top_level

KINDS = ("added", "removed", "changed")
_BATCH = 1000
_SOURCE_KEY = b',"source":'
_decode = msgspec.json.decode


class Change(Record, frozen=True):
    """One URL that differs. `fields` names what changed, for a URL that is on both sides."""

    change: Literal["added", "removed", "changed"]
    loc: str
    fields: tuple[str, ...] = ()
    old: Entry | None = None
    new: Entry | None = None


class SectionChange(Record, frozen=True):
    """What happened to one top-level section."""

    name: str
    old: int
    new: int
    added: int
    removed: int
    changed: int


class _Side:
    """One source, copied to a table, with what each of its documents was able to say."""

    def __init__(self, table: str, run: Run, database: sqlite3.Connection) -> None:
        self.table = table
        self.run = run
        self._database = database
        self.sizes = Tally()
        self.urls = 0
        #: For each document: its source, the fields that it can hold, and its family.
        self.documents: list[tuple[str, frozenset[str], str | None]] = []
        self._numbers: dict[tuple[str | None, str | None], int] = {}

    def load(self) -> None:
        self._database.execute(f"CREATE TABLE {self.table} (key, document, row)")
        for entries in checked(self.run):
            columns = to_columns(entries)
            keys = normalise_all(columns["loc"])
            self.sizes.add(_by_section(keys))
            sources = columns.get("source") or repeat(None, len(entries))
            numbers = {
                source: self._number(source) for source in set(columns.get("source", [None]))
            }
            # The source is the last key, and no part of what a page says.
            rows = [
                row.partition(_SOURCE_KEY)[0] + b"}" if _SOURCE_KEY in row else row
                for row in encode_rows(entries, columns).splitlines()
            ]
            self._database.executemany(
                f"INSERT INTO {self.table} VALUES (?, ?, ?)",
                zip(keys, map(numbers.get, sources), rows),
            )
        unread = self.run.report.unread
        read = {source for source, *_ in self.documents} | {
            s.source for s in self.run.walk.sitemaps
        }
        self._whole = {
            name for source in read - unread.keys() for name in (source, _last_part(source))
        }
        self._whole -= {name for source in unread for name in (source, _last_part(source))}
        self._has_holes = bool(unread)
        # A cut-off snapshot may have lost the pages of any sitemap.
        if any(s.error and s.format in ("jsonl", "csv") for s in self.run.walk.sitemaps):
            self._whole = set()

    def _number(self, source: str | None) -> int:
        document = self.run.walk.opener.current
        assert document and document.format
        if (key := (source, document.format)) not in self._numbers:
            format = FORMATS[document.format]
            self._numbers[key] = len(self.documents)
            self.documents.append(
                (source or "", frozenset(document.fields or format.holds), format.family)
            )
        return self._numbers[key]

    def would_list(self, source: str) -> bool:
        """Whether this side has been read well enough to tell that it lacks a page of `source`."""
        return not self._has_holes or source in self._whole or _last_part(source) in self._whole

    def rows(self) -> Iterator[tuple[str, int, bytes]]:
        """In order of URL. Of a URL that is listed twice, the first entry counts."""
        previous = None
        for row in self._database.execute(f"SELECT * FROM {self.table} ORDER BY key, rowid"):
            if row[0] != previous:
                previous = row[0]
                self.urls += 1
                yield row


def _last_part(source: str) -> str:
    return "/" + source.replace("\\", "/").rpartition("/")[2]


def _by_section(keys: Any) -> Counter[str]:
    sections: Counter[str] = Counter()
    for place, count in Counter(places(keys)).items():
        sections[top_level(locate(place)[2])] += count
    return sections


class Diff:
    """The result of `diff()`: counts, and an iterable of `Change`. True if anything differs.

    `unknown` counts the URLs on one side whose sitemap could not be read on the other.
    """

    def __init__(self, old: Run, new: Run) -> None:
        # An empty name makes a temporary database, which spills to disk and deletes itself.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self.old_name, self.new_name = old.name, new.name
        self.old_report, self.new_report = old.report, new.report
        self.unchanged = self.unknown = 0
        #: How many pages changed in each field.
        self.fields: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()
        self._tallies = {kind: Tally() for kind in KINDS}
        self._old, self._new = _Side("old", old, self._database), _Side("new", new, self._database)
        try:
            self._database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA cache_size = -32768; CREATE "
                "TABLE changes (change, fields, old, new, old_at, new_at)"
            )
            self._old.load()
            self._new.load()
            self._store(self._merge())
        except sqlite3.OperationalError as error:
            raise WriteError(
                f"the temporary database failed: {error}; TMPDIR says where it is"
            ) from error
        self.added, self.removed, self.changed = (self._counts[kind] for kind in KINDS)
        self.old_urls, self.new_urls = self._old.urls, self._new.urls

    def _merge(self) -> Iterator[tuple[Any, ...]]:
        old_side, new_side = self._old, self._new

        @cache
        def shared(old: int, new: int) -> tuple[list[str], bool]:
            (_, old_fields, old_family), (_, new_fields, new_family) = (
                old_side.documents[old],
                new_side.documents[new],
            )
            across = old_family != new_family and "feed" in (old_family, new_family)
            both = old_fields & new_fields - ({"extra"} if across else set())
            return [name for name in CONTENT_FIELDS if name in both], across

        olds, news = old_side.rows(), new_side.rows()
        old, new = next(olds, None), next(news, None)
        while old or new:
            if old and new and old[0] == new[0]:
                fields = old[2] != new[2] and changed_fields(
                    _decode(old[2]), _decode(new[2]), *shared(old[1], new[1])
                )
                if fields:
                    self.fields.update(fields)
                    yield new[0], "changed", " ".join(fields), old[2], new[2], old[1], new[1]
                self.unchanged += not fields
                old, new = next(olds, None), next(news, None)
            elif old and (not new or old[0] < new[0]):
                if new_side.would_list(old_side.documents[old[1]][0]):
                    yield old[0], "removed", "", old[2], None, old[1], None
                else:
                    self.unknown += 1
                old = next(olds, None)
            elif new:
                if old_side.would_list(new_side.documents[new[1]][0]):
                    yield new[0], "added", "", None, new[2], None, new[1]
                else:
                    self.unknown += 1
                new = next(news, None)

    def _store(self, changes: Iterator[tuple[Any, ...]]) -> None:
        while batch := list(islice(changes, _BATCH)):
            self._database.executemany(
                "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", (row[1:] for row in batch)
            )
            for kind, tally in self._tallies.items():
                if keys := [row[0] for row in batch if row[1] == kind]:
                    self._counts[kind] += len(keys)
                    tally.add(_by_section(keys))

    @property
    def complete(self) -> bool:
        """Whether both sides were read in full."""
        return self.old_report.complete and self.new_report.complete

    @property
    def dates_moved_in_bulk(self) -> bool:
        """Whether most pages have a new lastmod, which suggests a generator's stamp."""
        return (
            self.fields["lastmod"] >= 5
            and self.fields["lastmod"] * 2 > self.changed + self.unchanged
        )

    @property
    def approximate(self) -> bool:
        """Whether there were too many sections to count them all. The totals are always exact."""
        return any(
            t.approximate for t in (*self._tallies.values(), self._old.sizes, self._new.sizes)
        )

    @property
    def sections(self) -> list[SectionChange]:
        """The sections in which something differs, those with most differences first."""
        counts = [
            tally.counts for tally in (self._old.sizes, self._new.sizes, *self._tallies.values())
        ]
        sections = [
            SectionChange(name, *(c[name] for c in counts)) for name in set().union(*counts[2:])
        ]
        return sorted(sections, key=lambda s: (-s.added - s.removed, -s.changed, s.name))

    def changes(self, kind: str | None = None, limit: int = -1) -> Iterator[Change]:
        """The changes in order of URL, perhaps only the first few of one kind."""
        query = "SELECT * FROM changes WHERE :kind IS NULL OR change = :kind LIMIT :limit"
        cursor = self._database.execute(query, {"kind": kind, "limit": limit})
        while rows := cursor.fetchmany(_BATCH):
            olds = _entries(self._old, [(row[2], row[4]) for row in rows if row[2]])
            news = _entries(self._new, [(row[3], row[5]) for row in rows if row[3]])
            for change, fields, old_row, new_row, *_ in rows:
                old, new = old_row and next(olds), new_row and next(news)
                yield Change(change, (new or old).loc, tuple(fields.split()), old, new)

    def html(self) -> str:
        """A self-contained page about what grew and what shrank."""
        from .pages import diff_page

        return diff_page(self)

    def __iter__(self) -> Iterator[Change]:
        return self.changes()

    def __bool__(self) -> bool:
        return bool(self._counts)

    def __repr__(self) -> str:
        return (
            f"Diff(added={self.added}, removed={self.removed}, changed={self.changed}, "
            f"unchanged={self.unchanged}, unknown={self.unknown})"
        )


def _entries(side: _Side, stored: list[tuple[bytes, int]]) -> Iterator[Entry]:
    rows = [_decode(row) | {"source": side.documents[number][0] or None} for row, number in stored]
    return iter(entries_from(rows, range(len(rows)), Document(None, None, Parsing(), Report()))[0])


def diff(
    old: Sources, new: Sources, *, format: str | None = None, **options: Unpack[ReadOptions]
) -> Diff:
    """Compare two sources in any formats, on the fields that both can hold.

    Order, percent-encoding and the spelling of an instant are no change. `rewrite` applies to
    `old` alone, so that a moved site can be compared with what it was.
    """
    check_names(options, ReadOptions)
    if options.get("limit") is None:
        options["sort"] = None  # Order is no change.
    unmoved = options.copy()
    unmoved.pop("rewrite", None)
    return Diff(Run(old, format, options), Run(new, format, unmoved))
