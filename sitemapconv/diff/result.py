"""`diff()`: the URLs that were added, removed or changed between two sources of any size."""

import sqlite3
import weakref
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any, Literal, Unpack

import msgspec

from ..context import Document, Parsing
from ..diagnostics.report import Report
from ..errors import WriteError
from ..formats.table.rows import entries_from
from ..model import CONTENT_FIELDS, Entry, Record
from ..options import ReadOptions, Sources, check_names
from ..reader import Run
from ..stats.sections import Tally
from .compare import changed_fields
from .snapshot import Side, by_section
from .unread import Holes

KINDS = ("added", "removed", "changed")
_BATCH = 1000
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
        self._old, self._new = Side("old", old, self._database), Side("new", new, self._database)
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
                old_side.listings[old],
                new_side.listings[new],
            )
            across = old_family != new_family and "feed" in (old_family, new_family)
            both = old_fields & new_fields - ({"extra"} if across else set())
            return [name for name in CONTENT_FIELDS if name in both], across

        old_holes, new_holes = Holes(old_side, new_side), Holes(new_side, old_side)
        olds, news = old_side.rows(), new_side.rows()
        old, new = next(olds, None), next(news, None)
        while old or new:
            if old and new and old[0] == new[0]:
                if old[3] or new[3]:
                    fields = old[2] != new[2] and changed_fields(
                        _decode(old[2]), _decode(new[2]), *shared(old[1], new[1])
                    )
                    if fields:
                        self.fields.update(fields)
                        yield new[0], "changed", " ".join(fields), old[2], new[2], old[1], new[1]
                    self.unchanged += not fields
                old, new = next(olds, None), next(news, None)
            elif old and (not new or old[0] < new[0]):
                if new_holes.hide(old):
                    self.unknown += old[3]
                elif old[3]:
                    yield old[0], "removed", "", old[2], None, old[1], None
                old = next(olds, None)
            elif new:
                if old_holes.hide(new):
                    self.unknown += new[3]
                elif new[3]:
                    yield new[0], "added", "", None, new[2], None, new[1]
                new = next(news, None)

    def _store(self, changes: Iterator[tuple[Any, ...]]) -> None:
        while batch := list(islice(changes, _BATCH)):
            self._database.executemany(
                "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", (row[1:] for row in batch)
            )
            for kind, tally in self._tallies.items():
                if keys := [row[0] for row in batch if row[1] == kind]:
                    self._counts[kind] += len(keys)
                    tally.add(by_section(keys))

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
        from ..html.pages import diff_page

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


def _entries(side: Side, stored: list[tuple[bytes, int]]) -> Iterator[Entry]:
    rows = [
        _decode(row) | {"source": side.listings[number].source or None} for row, number in stored
    ]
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
    options["skip_old_sitemaps"] = False  # A changed page would seem to be new.
    unmoved = options.copy()
    unmoved.pop("rewrite", None)
    return Diff(Run(old, format, options), Run(new, format, unmoved))
