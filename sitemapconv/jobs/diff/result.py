"""`diff()`: the URLs that were added, removed or changed between two sources of any size."""

import pickle
import weakref
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, starmap
from typing import Unpack

from msgspec.structs import replace

from ...filters.where import one_table_among
from ...formats import FormatName
from ...model.changes import KINDS, Change, ChangeKind
from ...model.entries import CONTENT_FIELDS, Entry, Record
from ...options import NO_REWRITING, DiffOptions, SourcesOrEntries, settings_of, with_options
from ...run import Run
from ...sources.links.options import check_crawl_has_site
from ...sources.named import sources_or_entries
from ...values.columns import in_batches
from ...values.comparing import changed_fields, paired
from ...values.generated_dates import is_stamp
from ...values.old_and_new import old_and_new
from ...values.paths import count_top_sections
from ...values.spool import TemporaryDatabase
from ...values.tally import Tally
from ...values.urls import normalise, normalise_all
from .snapshot import PackJob, Row, Snapshot
from .suspects import suspects
from .unread import UnreadParts

# Changes are quicker to pickle together, but a row of the database holds at most a gigabyte.
_CHANGES_IN_A_ROW = 20

# The rows of one URL on the old and on the new side.
Pair = tuple[list[Row], list[Row]]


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

    `unknown` counts the URLs on one side that may be in what the other could not read, and
    `collisions` the removed pages that a rewrite gave the URL of another. `stamped` counts the
    pages whose new `lastmod` is only the time when their sitemap was generated.
    """

    def __init__(self, old: Run, new: Run) -> None:
        self._database = TemporaryDatabase()
        weakref.finalize(self, self._database.close)
        self.old_report = old.report
        self.new_report = new.report
        self.unchanged = self.unknown = self.collisions = self.stamped = 0
        #: How many pages changed in each field.
        self.fields: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()
        self._tallies = {kind: Tally() for kind in KINDS}
        self._old = Snapshot("old", old, self._database)
        self._new = Snapshot("new", new, self._database)
        try:
            self._database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384; "
                "CREATE TABLE changes (kinds, pickled)"
            )
            self._old.load()
            self._new.load()
            # If a part is unread, all the URLs are needed to tell which pages may be in it.
            wanted = None if old.report.gaps or new.report.gaps else suspects(self._database)
            self._old.unpack(wanted)
            self._new.unpack(wanted)
            self.unchanged = self._old.settled
            # What the new side may hide of the old side's pages, and the other way round.
            self._unread = UnreadParts(self._new, self._old), UnreadParts(self._old, self._new)
            self._comparable = lru_cache(maxsize=256)(self._fields_to_compare)
            for pairs in in_batches(self._differing_pairs()):
                self._store(pairs)
        finally:
            self._old.close()
            self._new.close()
        self.added, self.removed, self.changed = (self._counts[kind] for kind in KINDS)
        self.old_name = old.name
        self.new_name = new.name
        self.old_urls = self._old.urls
        self.new_urls = self._new.urls

    def _differing_pairs(self) -> Iterator[Pair]:
        """Go through both sides in order of URL, and count what is the same or cannot be known."""
        olds = self._old.pages()
        news = self._new.pages()
        old = next(olds, [])
        new = next(news, [])
        while old or new:
            if old and new and old[0].key == new[0].key:
                if len(old) == len(new) == 1 and old[0].json == new[0].json:
                    self.unchanged += old[0].in_period
                else:
                    yield old, new
                old = next(olds, [])
                new = next(news, [])
            elif old and (not new or old[0].key < new[0].key):
                yield old, []
                old = next(olds, [])
            else:
                yield [], new
                new = next(news, [])

    def _store(self, pairs: list[Pair]) -> None:
        pairs = [pair for pair in pairs if any(row.in_period for rows in pair for row in rows)]
        olds = self._old.entries([old for old, _ in pairs])
        news = self._new.entries([new for _, new in pairs])
        changes: list[Change] = []
        for pair, old_entries, new_entries in zip(pairs, olds, news):
            changes += self._changes(pair, old_entries, new_entries)
        for some in in_batches(changes, _CHANGES_IN_A_ROW):
            row = " ".join({change.change for change in some}), pickle.dumps(some)
            self._database.execute("INSERT INTO changes VALUES (?, ?)", row)
        for kind, tally in self._tallies.items():
            if locs := [change.loc for change in changes if change.change == kind]:
                self._counts[kind] += len(locs)
                tally.add(count_top_sections(normalise_all(locs)))

    def _changes(self, rows: Pair, olds: list[Entry], news: list[Entry]) -> Iterator[Change]:
        """What has happened to one URL."""
        # Some of its entries may be in what the other side could not read.
        old_hidden, new_hidden = (
            [row for row in side if unread.hide(row)] for side, unread in zip(rows, self._unread)
        )
        fields, across = self._comparable(*(frozenset(row.listing for row in s) for s in rows))
        may_lack_new = len(olds) > len(news) and bool(old_hidden)
        may_lack_old = len(news) > len(olds) and bool(new_hidden)
        is_unsure = may_lack_new or may_lack_old
        for old, new in paired(olds, news, "id" in fields):
            changed = changed_fields(old, new, fields, across) if old and new else []
            if new and "lastmod" in changed and self._is_stamped(new, rows[1]):
                changed.remove("lastmod")
                self.stamped += 1
            if old and new and not changed:
                self.unchanged += 1
            elif is_unsure or (not new and old_hidden) or (not old and new_hidden):
                self.unknown += 1
            elif entry := new or old:
                for name in changed:
                    self.fields[name] += 1
                kind: ChangeKind = "changed" if changed else "added" if new else "removed"
                yield Change(kind, entry.loc, tuple(changed), old, new)
        yield from self._collisions(rows[0], olds)

    def _is_stamped(self, entry: Entry, rows: list[Row]) -> bool:
        return any(is_stamp(entry.lastmod, self._new.stamps.get(row.listing)) for row in rows)

    def _collisions(self, rows: list[Row], entries: list[Entry]) -> Iterator[Change]:
        """Of several pages that are rewritten to one URL, all but one are lost."""
        if len(rows) == 1:
            return
        in_order = zip(sorted(rows, key=lambda row: row.json), entries)
        pages = {
            normalise(r.original): replace(e, loc=r.original) for r, e in in_order if r.original
        }
        if len(pages) > 1:
            kept = pages.pop(rows[0].key, None) or pages.pop(normalise(rows[0].original or ""))
            self.collisions += len(pages)
            for lost in pages.values():
                yield Change("removed", lost.loc, old=lost, collides_with=kept.loc)

    def _fields_to_compare(
        self, old: frozenset[int], new: frozenset[int]
    ) -> tuple[list[str], bool]:
        """The fields that listings on both sides can hold, and whether only some are feeds."""
        sides = [
            [side.listings[number].document for number in numbers]
            for side, numbers in ((self._old, old), (self._new, new))
        ]
        across = len({document.format.is_feed for side in sides for document in side}) > 1
        before, after = ({name for document in side for name in document.fields} for side in sides)
        both = before & after - ({"extra"} if across else set())
        return [name for name in CONTENT_FIELDS if name in both], across

    @property
    def complete(self) -> bool:
        """Whether both sides were read in full."""
        return self.old_report.complete and self.new_report.complete

    @property
    def dates_moved_in_bulk(self) -> bool:
        """Whether most pages have a new lastmod, though it is not one time for all of them."""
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
        old = self._old.section_sizes.counts
        new = self._new.section_sizes.counts
        added, removed, changed = (self._tallies[kind].counts for kind in KINDS)
        sections = [
            SectionChange(name, old[name], new[name], added[name], removed[name], changed[name])
            for name in {*added, *removed, *changed}
        ]
        return sorted(sections, key=lambda s: (-s.added - s.removed, -s.changed, s.name))

    def changes(self, kind: ChangeKind | None = None, limit: int = -1) -> Iterator[Change]:
        """The changes in order of URL, perhaps only the first few of one kind."""
        query = "SELECT pickled FROM changes WHERE instr(kinds, ?)"
        batches = starmap(pickle.loads, self._database.execute(query, [kind or ""]))
        wanted = (change for batch in batches for change in batch if kind in (None, change.change))
        yield from islice(wanted, None if limit < 0 else limit)

    def html(self) -> str:
        """A self-contained page about what grew and what shrank."""
        from ...html.pages import MOST_ROWS, render

        sections = self.sections
        nets = [(section.added - section.removed, section) for section in sections]
        nets.sort(key=lambda pair: -abs(pair[0]))
        return render(
            "diff.html",
            d=self,
            grew=[(net, section) for net, section in nets if net > 0],
            shrank=[(-net, section) for net, section in nets if net < 0],
            most=abs(nets[0][0]) if nets else 0,
            sections=self._with_the_rest(sections[:MOST_ROWS]),
            section_count=len(sections),
            pages={kind: list(map(_detailed, self.changes(kind, MOST_ROWS))) for kind in KINDS},
        )

    def _with_the_rest(self, sections: list[SectionChange]) -> list[SectionChange]:
        """Some sections, and a row for all others, so that the columns add up to the totals."""
        rest = [self._counts[kind] - sum(getattr(s, kind) for s in sections) for kind in KINDS]
        if not any(rest):
            return sections
        return [*sections, SectionChange("All other sections", 0, 0, *rest)]

    def __iter__(self) -> Iterator[Change]:
        return self.changes()

    def __bool__(self) -> bool:
        return bool(self._counts)

    def __repr__(self) -> str:
        return (
            f"Diff(added={self.added}, removed={self.removed}, changed={self.changed}, "
            f"unchanged={self.unchanged}, unknown={self.unknown})"
        )


def _detailed(change: Change) -> tuple[str, object]:
    """A page, and what a report says beside it."""
    return change.loc, old_and_new(change) or change.collides_with


@with_options
def diff(
    old: SourcesOrEntries,
    new: SourcesOrEntries,
    *,
    format: FormatName | None = None,
    **given: Unpack[DiffOptions],
) -> Diff:
    """Compare two sources, or iterables of entries, on the fields that both can hold.

    Order, percent-encoding and the spelling of an instant are no change. `rewrite` applies to
    `old` alone, so that a moved site can be compared with what it was.
    """
    options = settings_of(given)
    if options["limit"] is None:
        options["sort"] = None  # Order is no change.
    unmoved = settings_of({**options, **NO_REWRITING})
    old_run = Run(sources_or_entries(old, format, options), options, PackJob())
    new_run = Run(sources_or_entries(new, format, unmoved), unmoved, PackJob())
    check_crawl_has_site([*old_run.sources, *new_run.sources], options)
    with one_table_among(old_run, new_run):
        return Diff(old_run, new_run)
