"""`diff()`: the URLs that were added, removed or changed between two sources of any size."""

import sqlite3
import weakref
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any, Unpack, get_args

from ..errors import WriteError
from ..formats import FormatName
from ..model import CONTENT_FIELDS, Record
from ..options import ReadOptions, SourcesOrEntries, with_options
from ..run import Run
from ..stats.sections import Tally
from ..user_entries import source_for
from ..values.columns import in_batches
from .change import Change, ChangeKind
from .compare import changed_fields
from .snapshot import Row, Snapshot, by_section
from .unread import UnreadParts

KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)

# The rows of one URL on the old and the new side.
Pair = tuple[Row | None, Row | None]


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
        self.old_report, self.new_report = old.report, new.report
        self.unchanged = self.unknown = 0
        #: How many pages changed in each field.
        self.fields: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()
        self._tallies = {kind: Tally() for kind in KINDS}
        self._old, self._new = (
            Snapshot("old", old, self._database),
            Snapshot("new", new, self._database),
        )
        try:
            self._database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA cache_size = -32768; "
                "CREATE TABLE changes (change, fields, old_listing, old, new_listing, new)"
            )
            self._old.load()
            self._new.load()
            for pairs in in_batches(self._differing_pairs()):
                self._store(pairs)
        except sqlite3.OperationalError as error:
            raise WriteError(
                f"the temporary database failed: {error}; TMPDIR says where it is"
            ) from error
        self.added, self.removed, self.changed = (self._counts[kind] for kind in KINDS)
        self.old_name, self.new_name = old.source.name, new.source.name
        self.old_urls, self.new_urls = self._old.urls, self._new.urls

    def _differing_pairs(self) -> Iterator[Pair]:
        """Go through both sides in order of URL, and count what is the same or cannot be known."""
        old_unread, new_unread = (
            UnreadParts(self._old, self._new),
            UnreadParts(self._new, self._old),
        )
        olds, news = self._old.rows(), self._new.rows()
        old, new = next(olds, None), next(news, None)
        while old or new:
            if old and new and old.key == new.key:
                if old.json == new.json:
                    self.unchanged += old.in_period
                elif old.in_period or new.in_period:
                    yield old, new
                old, new = next(olds, None), next(news, None)
            elif old and (not new or old.key < new.key):
                if new_unread.hide(old):
                    self.unknown += old.in_period
                elif old.in_period:
                    yield old, None
                old = next(olds, None)
            elif new:
                if old_unread.hide(new):
                    self.unknown += new.in_period
                elif new.in_period:
                    yield None, new
                new = next(news, None)

    def _store(self, pairs: list[Pair]) -> None:
        both = [(old, new) for old, new in pairs if old and new]
        olds = iter(self._old.entries([old[1:3] for old, _ in both]))
        news = iter(self._new.entries([new[1:3] for _, new in both]))
        comparable = cache(self._comparable)
        rows: list[tuple[Any, ...]] = []
        keys: dict[str, list[str]] = {kind: [] for kind in KINDS}
        for old, new in pairs:
            kind, fields = "added" if new else "removed", list[str]()
            if old and new:
                how = comparable(old.listing, new.listing)
                kind, fields = "changed", changed_fields(next(olds), next(news), *how)
                self.fields.update(fields)
                self.unchanged += not fields
            if row := (fields or not (old and new)) and (new or old):
                keys[kind].append(row.key)
                stored = (
                    *(old[1:3] if old else (None, None)),
                    *(new[1:3] if new else (None, None)),
                )
                rows.append((kind, " ".join(fields), *stored))
        self._database.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", rows)
        for kind in filter(keys.get, KINDS):
            self._counts[kind] += len(keys[kind])
            self._tallies[kind].add(by_section(keys[kind]))

    def _comparable(self, old_listing: int, new_listing: int) -> tuple[list[str], bool]:
        """The fields that both documents can hold, and whether only one of them is a feed."""
        old, new = (
            self._old.listings[old_listing].document,
            self._new.listings[new_listing].document,
        )
        across = old.format.is_feed != new.format.is_feed
        both = old.fields & new.fields - ({"extra"} if across else set())
        return [name for name in CONTENT_FIELDS if name in both], across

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
            t.approximate
            for t in (*self._tallies.values(), self._old.section_sizes, self._new.section_sizes)
        )

    @property
    def sections(self) -> list[SectionChange]:
        """The sections in which something differs, those with most differences first."""
        counts = [
            tally.counts
            for tally in (self._old.section_sizes, self._new.section_sizes, *self._tallies.values())
        ]
        sections = [
            SectionChange(name, *(c[name] for c in counts)) for name in set().union(*counts[2:])
        ]
        return sorted(sections, key=lambda s: (-s.added - s.removed, -s.changed, s.name))

    def changes(self, kind: ChangeKind | None = None, limit: int = -1) -> Iterator[Change]:
        """The changes in order of URL, perhaps only the first few of one kind."""
        query = "SELECT * FROM changes WHERE :kind IS NULL OR change = :kind LIMIT :limit"
        cursor = self._database.execute(query, {"kind": kind, "limit": limit})
        while rows := cursor.fetchmany(1000):
            olds = iter(self._old.entries([row[2:4] for row in rows if row[3]]))
            news = iter(self._new.entries([row[4:6] for row in rows if row[5]]))
            for change, fields, _, old_row, _, new_row in rows:
                old, new = old_row and next(olds), new_row and next(news)
                yield Change(change, (new or old).loc, tuple(fields.split()), old, new)

    def html(self) -> str:
        """A self-contained page about what grew and what shrank."""
        from ..html.pages import render

        nets = sorted(((s.added - s.removed, s) for s in self.sections), key=lambda p: -abs(p[0]))
        grew = [(net, section) for net, section in nets if net > 0]
        shrank = [(-net, section) for net, section in nets if net < 0]
        most = abs(nets[0][0]) if nets else 0
        return render("diff.html", d=self, grew=grew, shrank=shrank, most=most)

    def __iter__(self) -> Iterator[Change]:
        return self.changes()

    def __bool__(self) -> bool:
        return bool(self._counts)

    def __repr__(self) -> str:
        return (
            f"Diff(added={self.added}, removed={self.removed}, changed={self.changed}, "
            f"unchanged={self.unchanged}, unknown={self.unknown})"
        )


@with_options
def diff(
    old: SourcesOrEntries,
    new: SourcesOrEntries,
    *,
    format: FormatName | None = None,
    **options: Unpack[ReadOptions],
) -> Diff:
    """Compare two sources, or iterables of entries, on the fields that both can hold.

    Order, percent-encoding and the spelling of an instant are no change. `rewrite` applies to
    `old` alone, so that a moved site can be compared with what it was.
    """
    if options["limit"] is None:
        options["sort"] = None  # Order is no change.
    options["skip_old_sitemaps"] = False  # A changed page would seem to be new.
    unmoved = options | {"rewrite": ()}
    old_run = Run(source_for(old, format, options), options)
    return Diff(old_run, Run(source_for(new, format, unmoved), unmoved))
