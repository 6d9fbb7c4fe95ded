"""Tells a page that one side of a diff lacks from a page that it could not see."""

import re
from collections import Counter
from collections.abc import Iterable

from .snapshot import Row, Snapshot


class UnreadParts:
    """What the gaps in `side` may hide, of the pages that `other` lists."""

    def __init__(self, side: Snapshot, other: Snapshot) -> None:
        # If both sides skipped the very same values, those are no pages of either.
        theirs = set(other.run.report.known_gaps.values())
        shared = {source for source, gap in side.run.report.known_gaps.items() if gap in theirs}
        self._unread = side.run.report.gaps.keys() - shared
        #: For each listing of `other` that `side` read in full, the positions that it covers.
        self._covered: dict[int, range] = {}
        # What a snapshot, or a caller's iterable, has lost may be the page of any sitemap.
        mixed = (
            d for d in side.run.documents.values() if d.format.family in ("snapshot", "unknown")
        )
        if self._unread and not any(d.entries and (d.source or "") in self._unread for d in mixed):
            self._cover(side, other)

    def hide(self, row: Row) -> bool:
        """Whether a page that only the other side lists may be in an unread sitemap."""
        return bool(self._unread) and row.position not in self._covered.get(row.listing, ())

    def _cover(self, side: Snapshot, other: Snapshot) -> None:
        own = _sources(side)
        theirs = _sources(other)
        # The same file may have been read from a folder and from a site, or under two hosts.
        own_names = _by_unique_name(own)
        their_names = _by_unique_name(theirs)
        broken_series = set(map(_series, self._unread))
        counterparts: dict[int, str] = {}
        for number, listing in enumerate(other.listings):
            name = _name(listing.source)
            by_name = own_names.get(name) if name in their_names else None
            counterpart = listing.source if listing.source in own else by_name
            if counterpart is not None and counterpart not in self._unread:
                self._covered[number] = range(2**63)
                if _series(counterpart) in broken_series:
                    counterparts[number] = counterpart
        if counterparts:
            self._allow_for_shifts(side, other, counterparts)

    def _allow_for_shifts(
        self, side: Snapshot, other: Snapshot, counterparts: dict[int, str]
    ) -> None:
        """In a numbered series of full sitemaps, pages slide off either end into the next file.

        If the file has as many URLs as before, trust it only between its first and last URL: the
        others may have moved to the unread file.
        """
        query = side.database.execute
        ends = {
            side.listings[number].source: rest
            for number, *rest in query(
                f"SELECT listing, count(*), min(rowid), max(rowid) FROM {side.table} GROUP BY 1"
            )
        }
        sizes = dict(query(f"SELECT listing, count(*) FROM {other.table} GROUP BY 1"))
        query(f"CREATE INDEX {other.table}_keys ON {other.table} (key)")
        position = (
            f"SELECT min(rowid) FROM {other.table} WHERE listing = ? "
            f"AND key = (SELECT key FROM {side.table} WHERE rowid = ?)"
        )
        for number, counterpart in counterparts.items():
            size, *rows = ends.get(counterpart, [0])
            if size == sizes[number]:
                first, last = (query(position, (number, row)).fetchone()[0] for row in rows)
                self._covered[number] = range(first or 0, last or 2**63)


def _sources(side: Snapshot) -> set[str]:
    tried = {document.source or "" for document in side.run.documents.values()}
    return {listing.source for listing in side.listings} | tried | side.run.report.unread.keys()


def _name(source: str) -> str:
    return source.replace("\\", "/").rpartition("/")[2]


def _series(source: str) -> str:
    return re.sub(r"\d+", "", _name(source))


def _by_unique_name(sources: Iterable[str]) -> dict[str, str]:
    counts = Counter(map(_name, sources))
    return {_name(source): source for source in sources if counts[_name(source)] == 1}
