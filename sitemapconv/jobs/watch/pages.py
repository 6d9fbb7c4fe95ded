"""The stored pages: puts a site's new listings in place of the old, and records the changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from datetime import datetime
from sqlite3 import Connection, Cursor
from typing import Any, NamedTuple

from msgspec import json

from ...formats import FORMATS, UNKNOWN
from ...formats.table.json_text import for_json
from ...formats.table.jsonl import stored_entries
from ...formats.webpage.entry import PAGE_FIELDS
from ...model.changes import Change
from ...model.entries import CONTENT_FIELDS, Entry
from ...values.columns import in_batches
from ...values.comparing import changed_fields, paired
from ...values.generated_dates import SPREAD, is_stamp
from ...values.merging import own_id
from ...values.urls import normalise
from .disappearance import Turnover
from .renames import RenamedItem, renamed_items, with_other_slash
from .state import IS_LISTED, SitemapRow, SiteRow, timestamp

# A sitemap's staged and stored listings, without the dates that its stamp makes meaningless.
_NEW = f"""SELECT url, CASE WHEN :stamp IS NULL THEN entry
    WHEN abs(strftime('%s', json_extract(entry, '$.lastmod')) - :stamp) <= {SPREAD.total_seconds()}
    THEN json_remove(entry, '$.lastmod') ELSE entry END FROM staged WHERE sitemap = :id"""
_OLD = f"""SELECT url, CASE WHEN :stamp IS NULL THEN entry ELSE json_remove(entry, '$.lastmod') END
    FROM pages WHERE sitemap = :id AND {IS_LISTED}"""
# The plus keeps SQLite from using the index by sitemap, where the one by URL is far quicker.
_OF_THE_SITE = "+sitemap IN (SELECT id FROM sitemaps WHERE site = :site)"
_IS_LASTING = "+sitemap IN (SELECT value FROM json_each(:lasting))"
# Files an earlier listing under a new URL. Its entry keeps the URL that it had.
_RENAME = "UPDATE earlier SET entry = json_insert(entry, '$.loc', url), url"


def as_entries(objects: list[dict[str, Any]]) -> list[Entry]:
    """Entries from their stored form."""
    return stored_entries(objects)


class Listing(NamedTuple):
    """What one sitemap says of a page. `row` is its row in `pages`, without the status."""

    sitemap: SitemapRow
    entry: Entry
    row: tuple[int, str, str]


class Update:
    """One site's update. Its work follows the size of the sitemaps that were replaced.

    `replaced` gives the stamp, if any, of each sitemap whose pages are now the staged ones. The
    pages of the `baselines` are only recorded. The table `touched` holds the URLs that may have
    changed, and `earlier` the listings that those had before.
    """

    def __init__(
        self,
        database: Connection,
        site: SiteRow,
        sitemaps: Sequence[SitemapRow],
        replaced: Mapping[int, datetime | None],
        baselines: Set[int],
    ) -> None:
        self._database = database
        self._site = site
        self._sitemaps = {sitemap.id: sitemap for sitemap in sitemaps}
        self._replaced = replaced
        self._baselines = baselines
        lasting = [sitemap.id for sitemap in sitemaps if not sitemap.is_rolling]
        self._parameters = {"site": site.id, "lasting": json.encode(lasting).decode()}

    def replace_pages(self) -> None:
        """Put the staged pages in place of the stored ones."""
        compared = [id for id in self._replaced if id not in self._baselines]
        feeds = [id for id in compared if self._sitemaps[id].is_rolling]
        items = [item for feed in feeds for item in renamed_items(self._database, feed)]
        self._find_touched(compared, items)
        touched = f"url IN (SELECT url FROM touched) AND {_OF_THE_SITE}"
        self._execute(f"INSERT INTO earlier SELECT * FROM pages WHERE {touched}")
        self._execute(f"DELETE FROM pages WHERE {touched} AND NOT {IS_LISTED}")
        for id in self._replaced:
            self._execute(f"DELETE FROM pages WHERE sitemap = :id AND {IS_LISTED}", id=id)
            self._execute("INSERT INTO pages SELECT * FROM staged WHERE sitemap = :id", id=id)
        self._follow_ids(items)
        self._follow_slashes()

    def turnovers(self, sizes: Mapping[int, int]) -> dict[int, Turnover]:
        """The turnover of each sitemap that is missing pages. `sizes` are from before the run."""
        missing = self._execute(
            f"""SELECT sitemap, count(*), sum({IS_LISTED}) FROM earlier WHERE {_IS_LASTING}
            AND NOT EXISTS (SELECT 1 FROM pages WHERE url = earlier.url AND {_IS_LASTING})
            GROUP BY sitemap"""
        ).fetchall()
        if not missing:
            return {}
        new_urls = "SELECT url FROM touched EXCEPT SELECT url FROM earlier"
        query = f"SELECT sitemap, count(*) FROM pages WHERE url IN ({new_urls}) GROUP BY +sitemap"
        gained = dict(self._execute(query).fetchall())
        return {
            id: Turnover(sizes.get(id, 0), count, just_lost, gained.get(id, 0))
            for id, count, just_lost in missing
        }

    def record_changes(self, holds_removals: bool) -> None:
        """Add what differs to `changes`. With `holds_removals`, missing pages wait instead."""
        seen = timestamp()
        for urls in in_batches(url for (url,) in self._execute("SELECT url FROM touched")):
            olds = self._listings("earlier", urls)
            news = self._listings("pages", urls)
            for url in urls:
                for change in self._changes(olds[url], news[url], holds_removals):
                    self._record(change, seen)
        self._execute("DELETE FROM touched")
        self._execute("DELETE FROM earlier")

    def _execute(self, query: str, **parameters: object) -> Cursor:
        return self._database.execute(query, self._parameters | parameters)

    def _record(self, change: Change, seen: str) -> None:
        sides = [e and json.encode(for_json(e)).decode() for e in (change.old, change.new)]
        row = [self._site.id, seen, change.change, change.loc, " ".join(change.fields), *sides]
        self._database.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)

    def _find_touched(self, compared: list[int], items: list[RenamedItem]) -> None:
        """The URLs that may have changed. All others are never taken out of the database."""
        touch = "INSERT OR IGNORE INTO touched"
        for id in compared:
            stamp = self._replaced[id]
            for query in (f"{_NEW} EXCEPT {_OLD}", f"{_OLD} EXCEPT {_NEW}"):
                seconds = stamp.timestamp() if stamp else None
                self._execute(f"{touch} SELECT url FROM ({query})", id=id, stamp=seconds)
        held = f"{touch} SELECT url FROM pages WHERE sitemap = ? AND status = 'held'"
        self._database.executemany(held, [[id] for id in self._sitemaps])
        self._database.executemany(f"{touch} VALUES (?)", [[item.old_url] for item in items])

    def _follow_ids(self, items: list[RenamedItem]) -> None:
        """File each renamed item under its new URL, and its page in the sitemaps if that moved."""
        by_id = {(item.feed, item.id): item for item in items}
        query = "SELECT rowid, sitemap, json_extract(entry, '$.id') FROM earlier WHERE url = :old"
        for old, new in {item.old_url: item.new_url for item in items}.items():
            self._execute(
                f"""{_RENAME} = :new WHERE url = :old AND {_IS_LASTING}
                AND NOT EXISTS (SELECT 1 FROM pages WHERE url = :old AND {_OF_THE_SITE})
                AND NOT EXISTS (SELECT 1 FROM earlier WHERE url = :new)""",
                old=old,
                new=new,
            )
            for rowid, sitemap, id in self._execute(query, old=old).fetchall():
                if item := by_id.get((sitemap, id)):
                    self._execute(f"{_RENAME} = :new WHERE rowid = :id", new=item.new_url, id=rowid)

    def _follow_slashes(self) -> None:
        """File a page that has gone under its new URL, if that differs only by a final slash."""
        self._database.create_function("other_slash", 1, with_other_slash, deterministic=True)
        self._execute(
            f"""{_RENAME} = other_slash(url) WHERE url IN (
                SELECT other_slash(url) FROM touched
                WHERE url NOT IN (SELECT url FROM earlier))
            AND NOT EXISTS (SELECT 1 FROM pages WHERE url = earlier.url AND {_OF_THE_SITE})"""
        )

    def _listings(self, table: str, urls: list[str]) -> dict[str, list[Listing]]:
        rows = self._execute(
            f"""SELECT sitemap, url, entry FROM {table} WHERE {_OF_THE_SITE}
            AND url IN (SELECT value FROM json_each(:urls)) ORDER BY entry""",
            urls=json.encode(urls).decode(),
        ).fetchall()
        objects = [
            {"loc": url, "source": self._sitemaps[id].url} | json.decode(entry)
            for id, url, entry in rows
        ]
        listings = defaultdict(list)
        for row, entry in zip(rows, as_entries(objects), strict=True):
            listings[row[1]].append(Listing(self._sitemaps[row[0]], entry, row))
        return listings

    def _changes(
        self, olds: list[Listing], news: list[Listing], holds_removals: bool
    ) -> Iterator[Change]:
        """What has happened to one URL."""
        lasting = [old for old in olds if not old.sitemap.is_rolling]
        if not olds:
            if not any(new.sitemap.id in self._baselines for new in news):
                yield from self._compared([], news)
        elif news:
            if all(new.sitemap.is_rolling for new in news):
                self._keep(lasting, "held")  # It is removed once the feeds have let it go too.
            # To enter or leave a feed is no change in a page.
            both = {old.sitemap.id for old in olds} & {new.sitemap.id for new in news}
            olds = [old for old in olds if not old.sitemap.is_rolling or old.sitemap.id in both]
            news = [new for new in news if not new.sitemap.is_rolling or new.sitemap.id in both]
            if olds and news:
                yield from self._compared(olds, news)
        elif not lasting:
            self._keep(olds, "expired")
        elif holds_removals:
            self._keep(lasting, "held")
        else:
            yield from self._compared(lasting, [])

    def _keep(self, listings: Iterable[Listing], status: str) -> None:
        rows = [(*listing.row, status) for listing in listings]
        self._database.executemany("INSERT INTO pages VALUES (?, ?, ?, ?)", rows)

    def _compared(self, olds: list[Listing], news: list[Listing]) -> Iterator[Change]:
        """The changes between the listings of one URL, which may be a podcast's episodes."""
        comparable = _fields_of(olds) & _fields_of(news)
        stamps = {self._replaced.get(new.sitemap.id) for new in news}
        departed = set()
        for old, new in paired([one.entry for one in olds], [one.entry for one in news], True):
            if old and new:
                wanted = comparable - _changing_by_themselves(new, stamps)
                fields = changed_fields(
                    old, new, filter(wanted.__contains__, CONTENT_FIELDS), False
                )
                if old.loc != new.loc and normalise(old.loc) != normalise(new.loc):
                    fields.insert(0, "loc")
                if fields:
                    yield Change("changed", new.loc, tuple(fields), old, new)
            elif new:
                yield Change("added", new.loc, new=new)
            elif old and news:
                departed.add(own_id(old))
            elif old:
                yield Change("removed", old.loc, old=old)
        if departed:  # An episode that has left its feed is not new if it comes back.
            episodes = (old for old in olds if old.sitemap.is_rolling)
            self._keep((old for old in episodes if own_id(old.entry) in departed), "expired")


def _fields_of(listings: list[Listing]) -> set[str]:
    """The fields that the formats of some listings can hold, or that a crawl finds."""
    if any(listing.sitemap.is_crawl for listing in listings):
        return set(PAGE_FIELDS)
    formats = {listing.sitemap.format for listing in listings}
    return {name for format in formats for name in FORMATS.get(format, UNKNOWN).holds}


def _changing_by_themselves(entry: Entry, stamps: Iterable[datetime | None]) -> set[str]:
    """The fields of an entry in which a difference says nothing about the page."""
    fields = set() if entry.news else {"news"}  # An article is news for only two days.
    for stamp in stamps:
        if stamp and entry.lastmod and is_stamp(entry.lastmod, stamp):
            fields |= {"lastmod"} if entry.published else {"lastmod", "published"}
    return fields
