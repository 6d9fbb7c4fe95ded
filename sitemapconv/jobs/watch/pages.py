"""The stored pages: puts a site's new listings in place of the old, and records the changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import repeat
from sqlite3 import Connection
from typing import Any, NamedTuple

from msgspec import json

from ...formats import FORMATS, UNKNOWN
from ...formats.context import ReadContext
from ...formats.table.json_text import encode_columns, for_json
from ...formats.table.rows import entries_from
from ...model.entries import CONTENT_FIELDS, Entry
from ...values.columns import in_batches, to_columns
from ...values.urls import normalise_all
from ..diff.change import Change
from ..diff.compare import changed_fields, paired
from .state import SitemapRow, SiteRow, timestamp

_STAMP_SECONDS = 60
# An entry without its date, if that is the stamp of its sitemap.
_UNSTAMPED = f"""CASE WHEN :stamp IS NULL THEN entry
    WHEN abs(strftime('%s', json_extract(entry, '$.lastmod')) - {{}}) <= {_STAMP_SECONDS}
    THEN json_remove(entry, '$.lastmod') ELSE entry END"""
_NEW = f"SELECT url, {_UNSTAMPED.format(':stamp')} FROM staged WHERE sitemap = :id"
_OLD = """SELECT url, CASE WHEN :stamp IS NULL THEN entry ELSE json_remove(entry, '$.lastmod') END
    FROM pages WHERE sitemap = :id AND status IS NULL"""
_OF_THE_SITE = "+sitemap IN (SELECT id FROM sitemaps WHERE site = :site)"


def stage(database: Connection, sitemap: int, entries: list[Entry]) -> None:
    """Keep a batch of pages aside, until their whole site has been read."""
    columns = to_columns(entries)
    columns.pop("source", None)
    urls = normalise_all(columns["loc"])
    # Most pages spell their URL in the normal way, and then it is not stored twice.
    columns["loc"] = ["" if loc == url else loc for loc, url in zip(columns["loc"], urls)]
    lines = encode_columns(columns)
    rows = lines.replace(b'{"loc":"",', b"{").replace(b'{"loc":""}', b"{}").decode().split("\n")
    database.executemany("INSERT INTO staged VALUES (?, ?, ?)", zip(repeat(sitemap), urls, rows))


def keep_unseen(database: Connection, sitemap: int) -> None:
    """Stage the known pages that a document lacks, because a part of it could not be read."""
    database.execute(
        """INSERT INTO staged SELECT sitemap, url, entry FROM pages WHERE sitemap = :id
        AND status IS NULL AND url NOT IN (SELECT url FROM staged WHERE sitemap = :id)""",
        {"id": sitemap},
    )


def as_entries(objects: list[dict[str, Any]]) -> list[Entry]:
    """Entries from their stored form."""
    return entries_from(objects, range(len(objects)), ReadContext()).entries


class Listing(NamedTuple):
    """What one sitemap says of a page. `row` is its row in `pages`, without the status."""

    sitemap: SitemapRow
    entry: Entry
    row: tuple[int, str, str]


class Update:
    """One site's update. Its work follows the size of the sitemaps that were replaced.

    `replaced` gives the stamp, if any, of each sitemap whose pages are now the staged ones.
    With `holds_removals`, a page that is missing may be in a sitemap that could not be read.
    """

    def __init__(
        self,
        database: Connection,
        site: SiteRow,
        sitemaps: Sequence[SitemapRow],
        replaced: dict[int, datetime | None],
        holds_removals: bool,
    ) -> None:
        self._database, self._site = database, site
        self._sitemaps = {sitemap.id: sitemap for sitemap in sitemaps}
        self._replaced, self._holds_removals = replaced, holds_removals

    def apply(self) -> None:
        """Replace the pages, and add what differs to `changes`."""
        execute, site = self._database.execute, {"site": self._site.id}
        self._find_touched()
        touched = f"url IN (SELECT url FROM touched) AND {_OF_THE_SITE}"
        execute(f"INSERT INTO earlier SELECT * FROM pages WHERE {touched}", site)
        execute(f"DELETE FROM pages WHERE {touched} AND status IS NOT NULL", site)
        for id in self._replaced:
            execute("DELETE FROM pages WHERE sitemap = ? AND status IS NULL", [id])
            execute("INSERT INTO pages SELECT *, NULL FROM staged WHERE sitemap = ?", [id])
        seen = timestamp()
        for urls in in_batches(url for (url,) in execute("SELECT url FROM touched")):
            olds, news = self._listings("earlier", urls), self._listings("pages", urls)
            for change in (c for url in urls for c in self._changes(olds[url], news[url])):
                sides = (e and json.encode(for_json(e)).decode() for e in (change.old, change.new))
                row = self._site.id, seen, change.change, change.loc, " ".join(change.fields)
                execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", (*row, *sides))
        execute("DELETE FROM touched")
        execute("DELETE FROM earlier")

    def _find_touched(self) -> None:
        """The URLs that may have changed. All others are never taken out of the database."""
        for id, sitemap in self._sitemaps.items():
            queries = []
            if id in self._replaced and not sitemap.is_baseline:
                queries += [f"{_NEW} EXCEPT {_OLD}", f"{_OLD} EXCEPT {_NEW}"]
            if not self._holds_removals:
                queries += ["SELECT url FROM pages WHERE sitemap = :id AND status = 'held'"]
            stamp = self._replaced.get(id)
            for query in queries:
                self._database.execute(
                    f"INSERT OR IGNORE INTO touched SELECT url FROM ({query})",
                    {"id": id, "stamp": stamp and stamp.timestamp()},
                )

    def _listings(self, table: str, urls: list[str]) -> dict[str, list[Listing]]:
        rows = self._database.execute(
            f"""SELECT sitemap, url, entry FROM {table} WHERE {_OF_THE_SITE}
            AND url IN (SELECT value FROM json_each(:urls)) ORDER BY entry""",
            {"site": self._site.id, "urls": json.encode(urls).decode()},
        ).fetchall()
        objects = [
            {"loc": url, "source": self._sitemaps[id].url} | json.decode(entry)
            for id, url, entry in rows
        ]
        listings = defaultdict(list)
        for row, entry in zip(rows, as_entries(objects), strict=True):
            listings[row[1]].append(Listing(self._sitemaps[row[0]], entry, row))
        return listings

    def _changes(self, olds: list[Listing], news: list[Listing]) -> Iterator[Change]:
        """What has happened to one URL."""
        lasting = [old for old in olds if not old.sitemap.is_rolling]
        if not olds:
            if not any(new.sitemap.is_baseline for new in news):
                yield from self._compared([], news)
        elif news:
            if all(new.sitemap.is_rolling for new in news):
                self._keep(lasting, "held")  # It is removed once the feeds have let it go too.
            # To enter or leave a feed is no change in a page.
            both = {old.sitemap.id for old in olds} & {new.sitemap.id for new in news}
            olds, news = (
                [one for one in side if not one.sitemap.is_rolling or one.sitemap.id in both]
                for side in (olds, news)
            )
            yield from self._compared(olds, news) if olds and news else ()
        elif not lasting:
            self._keep(olds, "expired")
        elif self._holds_removals:
            self._keep(lasting, "held")
        else:
            yield from self._compared(lasting, [])

    def _keep(self, listings: list[Listing], status: str) -> None:
        for listing in listings:
            self._database.execute("INSERT INTO pages VALUES (?, ?, ?, ?)", (*listing.row, status))

    def _compared(self, olds: list[Listing], news: list[Listing]) -> Iterator[Change]:
        for old, new in paired([one.entry for one in olds], [one.entry for one in news], True):
            if old and new:
                if fields := changed_fields(old, new, self._fields(olds, news, new), False):
                    yield Change("changed", new.loc, tuple(fields), old, new)
            elif new:
                yield Change("added", new.loc, new=new)
            elif old and not news:  # Otherwise it is an episode that has left its feed.
                yield Change("removed", old.loc, old=old)

    def _fields(self, olds: list[Listing], news: list[Listing], new: Entry) -> list[str]:
        """The fields that both sides can hold, less those that change by themselves."""
        before, after = (
            {name for one in side for name in FORMATS.get(one.sitemap.format, UNKNOWN).holds}
            for side in (olds, news)
        )
        ignored = set() if new.news else {"news"}  # An article is news for only two days.
        for stamp in (self._replaced.get(one.sitemap.id) for one in news):
            if stamp and new.lastmod and abs(new.lastmod - stamp) <= timedelta(0, _STAMP_SECONDS):
                ignored |= {"lastmod"} if new.published else {"lastmod", "published"}
        return [name for name in CONTENT_FIELDS if name in before & after - ignored]
