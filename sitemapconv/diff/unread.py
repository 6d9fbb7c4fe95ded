"""Tells a page that one side of a diff lacks from a page that it could not see."""

import re
from collections import Counter
from collections.abc import Iterable

from ..formats import SNAPSHOTS
from .snapshot import Row, Side


class Holes:
    """What the unread sitemaps of `side` may hide, of the pages that `other` lists."""

    def __init__(self, side: Side, other: Side) -> None:
        self._unread = side.run.report.unread.keys()
        #: For each listing of `other` that `side` read in full, the positions that it covers.
        self._covered: dict[int, range] = {}
        # A cut-off snapshot may have lost the pages of any sitemap.
        cut_off = any(s.error and s.format in SNAPSHOTS for s in side.run.walk.sitemaps)
        if self._unread and not cut_off:
            self._cover(side, other)

    def hide(self, row: Row) -> bool:
        """Whether a page that only the other side lists may be in an unread sitemap."""
        return bool(self._unread) and row[4] not in self._covered.get(row[1], ())

    def _cover(self, side: Side, other: Side) -> None:
        own, theirs = _sources(side), _sources(other)
        # The same file may have been read from a folder and from a site, or under two hosts.
        own_names, their_names = _by_unique_name(own), _by_unique_name(theirs)
        broken_series = set(map(_series, self._unread))
        twins: dict[int, str] = {}
        for number, listing in enumerate(other.listings):
            name = _name(listing.source)
            by_name = own_names.get(name) if name in their_names else None
            twin = listing.source if listing.source in own else by_name
            if twin is not None and twin not in self._unread:
                self._covered[number] = range(2**63)
                if _series(twin) in broken_series:
                    twins[number] = twin
        if twins:
            self._allow_for_shifts(side, other, twins)

    def _allow_for_shifts(self, side: Side, other: Side, twins: dict[int, str]) -> None:
        """In a numbered series of full sitemaps, pages slide off either end into the next file.

        So where one has kept its size, it vouches only for what lies between its own end pages.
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
        for number, twin in twins.items():
            size, *rows = ends.get(twin, [0])
            if size == sizes[number]:
                first, last = (query(position, (number, row)).fetchone()[0] for row in rows)
                self._covered[number] = range(first or 0, last or 2**63)


def _sources(side: Side) -> set[str]:
    tried = {sitemap.source for sitemap in side.run.walk.sitemaps}
    return {listing.source for listing in side.listings} | tried | side.run.report.unread.keys()


def _name(source: str) -> str:
    return source.replace("\\", "/").rpartition("/")[2]


def _series(source: str) -> str:
    return re.sub(r"\d+", "", _name(source))


def _by_unique_name(sources: Iterable[str]) -> dict[str, str]:
    counts = Counter(map(_name, sources))
    return {_name(source): source for source in sources if counts[_name(source)] == 1}
