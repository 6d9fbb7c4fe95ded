"""The state file: its tables, its version and its lock. The manual describes the tables."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count
from threading import RLock
from typing import Any, TypeVar

from msgspec import Struct, structs

from ...model.errors import SourceError, WriteError
from ...output.files import check_writable

APPLICATION_ID = int.from_bytes(b"smcw")
VERSION = 2
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
#: The condition for a row of `pages` that its sitemap lists, or may list in a skipped entry.
IS_LISTED = "(coalesce(status, 'skipped') = 'skipped')"
#: A crawl is stored as one document, whose URL is the site's with this ending.
LINKS = "#links"
_LOCK_SECONDS = 5
Result = TypeVar("Result")

_TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE sites (
    id INTEGER PRIMARY KEY, url TEXT UNIQUE, roots TEXT, baseline TEXT, checked TEXT,
    searched TEXT, error TEXT, delivered INTEGER);
CREATE TABLE sitemaps (
    id INTEGER PRIMARY KEY, site INTEGER, url TEXT, address TEXT, etag TEXT, modified TEXT,
    digest TEXT, format TEXT, children TEXT, pages INTEGER, skipped INTEGER, is_rolling INTEGER,
    is_baseline INTEGER, failing_since TEXT, absent_since TEXT, missing_since TEXT,
    pages_before INTEGER, downloaded TEXT, has_stuck_validators INTEGER, doubted_since TEXT,
    UNIQUE (site, url));
CREATE TABLE pages (sitemap INTEGER, url TEXT, entry TEXT, status TEXT);
CREATE INDEX pages_by_url ON pages (url);
CREATE INDEX pages_by_sitemap ON pages (sitemap, status);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, site INTEGER, seen TEXT, change TEXT, url TEXT,
    fields TEXT, old TEXT, new TEXT);
CREATE INDEX changes_by_site ON changes (site);
CREATE TABLE hosts (host TEXT PRIMARY KEY, crawl_delay REAL, asked REAL, retry_at REAL);
"""
# The statements that bring a file of each version to the next. The column `sites.empty_since` is
# left unused, because SQLite cannot drop a column before its release 3.35.
_MIGRATIONS = {
    1: """
ALTER TABLE sitemaps ADD COLUMN missing_since TEXT;
ALTER TABLE sitemaps ADD COLUMN pages_before INTEGER DEFAULT 0;
ALTER TABLE sitemaps ADD COLUMN downloaded TEXT;
ALTER TABLE sitemaps ADD COLUMN has_stuck_validators INTEGER DEFAULT 0;
ALTER TABLE sitemaps ADD COLUMN doubted_since TEXT;
UPDATE sitemaps SET missing_since = (SELECT empty_since FROM sites WHERE id = sitemaps.site);
-- The next run searches, and takes the sitemaps that 2.0 did not look for as a baseline.
UPDATE sites SET searched = NULL;
PRAGMA user_version = 2;
"""
}
_TEMPORARY_TABLES = """
CREATE TEMP TABLE staged (sitemap, url, entry, status);
CREATE INDEX staged_by_sitemap ON staged (sitemap);
CREATE TEMP TABLE touched (url PRIMARY KEY) WITHOUT ROWID;
CREATE TEMP TABLE earlier (sitemap, url, entry, status);
CREATE INDEX earlier_by_url ON earlier (url);
"""


def timestamp(days_ago: float = 0) -> str:
    """A time as the file holds it. Such texts sort in order of time."""
    return (datetime.now(UTC) - timedelta(days_ago)).strftime(TIME_FORMAT)


def is_a_week_ago(time: str | None) -> bool:
    """Whether a stored time is set, and at least a week old."""
    return time is not None and time <= timestamp(7)


class SiteRow(Struct):
    """A row of `sites`."""

    id: int
    url: str
    roots: str = ""
    baseline: str | None = None
    checked: str | None = None
    searched: str | None = None
    error: str | None = None
    delivered: int = 0

    @property
    def is_stored(self) -> bool:
        """Whether the file has this site."""
        return self.id != 0


class SitemapRow(Struct):
    """A row of `sitemaps`."""

    id: int
    site: int
    url: str
    address: str = ""
    etag: str = ""
    modified: str = ""
    #: The SHA-256 hash of the body that was last read whole.
    digest: str = ""
    format: str = ""
    children: str = ""
    pages: int = 0
    skipped: int = 0
    is_rolling: bool = False
    is_baseline: bool = False
    failing_since: str | None = None
    absent_since: str | None = None
    missing_since: str | None = None
    pages_before: int = 0
    downloaded: str | None = None
    has_stuck_validators: bool = False
    #: For a crawl: since when it has been whole, but has looked like an outage.
    doubted_since: str | None = None

    @property
    def is_crawl(self) -> bool:
        """Whether it stands for the pages that the site's links lead to."""
        return self.url.endswith(LINKS)

    @property
    def child_urls(self) -> list[str]:
        """The documents that it lists."""
        return self.children.split("\n") if self.children else []


def _columns(row: type[Struct]) -> str:
    return ", ".join(row.__struct_fields__)


class State:
    """An open state file, which no other run can use meanwhile. Threads take turns with `lock`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self.lock = RLock()
        self.writer = ThreadPoolExecutor(1, "sitemapconv-state")
        #: The ids for new rows of `sitemaps`, whose pages are staged before the row is saved.
        self.sitemap_ids = count((self.rows("SELECT max(id) FROM sitemaps")[0][0] or 0) + 1)

    def rows(self, query: str, *values: object) -> list[Any]:
        """Run one statement."""
        with self.lock:
            return self.database.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All that the block writes is kept, or none of it."""
        with self.lock, self.database:
            self.database.execute("BEGIN")
            yield self.database

    def write(self, work: Callable[[], Result]) -> Result:
        """Do heavy work in a transaction, and always on the same thread.

        The allocator keeps the memory that each thread has used, so more threads would take more.
        """

        def in_a_transaction() -> Result:
            with self.transaction():
                return work()

        return self.writer.submit(in_a_transaction).result()

    def site(self, url: str) -> SiteRow:
        """A site's row, which is not saved yet if the site is new."""
        found = self.rows(f"SELECT {_columns(SiteRow)} FROM sites WHERE url = ?", url)
        return SiteRow(*found[0]) if found else SiteRow(0, url)

    def sitemaps(self, site: SiteRow) -> dict[str, SitemapRow]:
        """The rows of a site's documents, by URL."""
        found = self.rows(f"SELECT {_columns(SitemapRow)} FROM sitemaps WHERE site = ?", site.id)
        return {row[2]: SitemapRow(*row) for row in found}

    def save(self, row: SiteRow | SitemapRow) -> None:
        """Insert or replace a row. A new site is given its id."""
        table = "sites" if isinstance(row, SiteRow) else "sitemaps"
        values = (row.id or None, *structs.astuple(row)[1:])
        marks = ", ".join("?" * len(values))
        query = f"REPLACE INTO {table} ({_columns(type(row))}) VALUES ({marks})"
        with self.lock:
            row.id = self.database.execute(query, values).lastrowid or 0


def _execute_all(database: sqlite3.Connection, script: str) -> None:
    """Run a script inside the open transaction, which `executescript` would commit first."""
    for statement in script.split(";"):
        database.execute(statement)


@contextmanager
def opened(path: str, may_create: bool) -> Iterator[State]:
    """Lock a state file. One that is newer or foreign is refused before anything is written."""
    if may_create:
        check_writable(path)
    elif not os.path.isfile(path) or not os.path.getsize(path):
        raise SourceError("there is no such state file", path)
    foreign = SourceError("this is not a state file of sitemapconv watch; name another", path)
    try:
        database = sqlite3.connect(
            os.path.abspath(path),
            timeout=_LOCK_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        with closing(database):
            database.execute("BEGIN EXCLUSIVE")
            query = "SELECT * FROM pragma_application_id, pragma_user_version"
            application, version = database.execute(query).fetchone()
            if not os.path.getsize(path):
                _execute_all(database, _TABLES)
            elif application != APPLICATION_ID or version < 1:
                raise foreign
            elif version > VERSION:
                newer = f"the state file has version {version}, and this release reads {VERSION}"
                raise SourceError(f"{newer}; upgrade sitemapconv", path)
            else:
                for step in range(version, VERSION):
                    _execute_all(database, _MIGRATIONS[step])
            database.execute("PRAGMA locking_mode = EXCLUSIVE")  # The lock outlasts each commit.
            database.executescript(f"PRAGMA cache_size = -16384; {_TEMPORARY_TABLES}")
            state = State(database)
            with state.writer:
                yield state
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorname", None)
        if code == "SQLITE_NOTADB":
            raise foreign from None
        if code == "SQLITE_BUSY":
            raise WriteError("another run is using this state file; try later", path) from None
        raise WriteError(f"the state file failed: {error}; no change is lost", path) from error
