"""Checks one site: walks the sitemaps that it is known to have, and parses those that differ."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from hashlib import sha256
from time import monotonic

from msgspec.structs import replace

from ...model.diagnostics.report import Report
from ...model.entries import Entry
from ...model.errors import FormatError, SitemapError, fetch_error, kind_of
from ...net.messages import Response
from ...options import ReadOptions
from ...parse.events import Document, Entries, Event, Failed, Finished, Reported
from ...sources.discovery import is_html
from ...sources.remote import parse_download
from ...sources.site import SNIFF_BYTES, Site
from ...sources.walk import Place, Walk
from ...values.urls import document_key, split_origin, without_credentials
from ..stats.activity import is_named_for
from ..stats.generated_dates import GeneratedDate
from .fetching import PacedClient, SiteDownloads
from .pages import Update, keep_unseen, stage
from .state import SitemapRow, SiteRow, State, is_a_week_ago, timestamp


class SiteCheck(Walk):
    """A walk in which an unchanged document gives only its stored children."""

    def __init__(
        self, site: SiteRow, state: State, client: PacedClient, options: ReadOptions, report: Report
    ) -> None:
        self._stored = state.sitemaps(site)
        self._fetcher = SiteDownloads(client, options, site.url)
        super().__init__(options | {"sitemaps": ()}, self._fetcher)  # That filters the output.
        self._site, self._state, self._client = site, state, client
        self._settings, self._report = options, report
        self._robots = split_origin(site.url)[0] + "/robots.txt"
        self._rows = self._fetcher.known = {url: replace(r) for url, r in self._stored.items()}
        self._roots = site.roots.splitlines()
        self._searched = site.searched
        #: The sitemaps whose pages are now the staged ones, each with its stamp if it has one.
        self._replaced: dict[int, datetime | None] = {}
        self._errors: dict[str, SitemapError] = {}
        self._has_lost_a_root = False

    def run(self) -> None:
        """Read the site, and store its pages, its changes and its result together."""
        if not self._fetcher.host.is_resting:
            if is_search_due := not self._searched or is_a_week_ago(self._searched):
                self._search()
            self._walk_roots()
            if not is_search_due and self._may_have_moved():
                self._search()
        self._state.write(self._store)

    def _may_have_moved(self) -> bool:
        """Whether a sitemap has just vanished, or none is left. An outage is no cause to guess."""
        if any(kind_of(error) != "absent" for error in self._errors.values()):
            return False
        is_different = self._replaced or not self._has_a_sitemap()
        return self._has_lost_a_root or bool(is_different and not self._lists_pages(self._roots))

    def _search(self) -> None:
        """Find the sitemaps afresh, and read them."""
        fetcher, url = self._fetcher, self._site.url
        # The search needs bodies, so its requests are not conditional.
        plain = SiteDownloads(self._client, self._settings, url)
        plain.deadline = fetcher.deadline
        robots = plain.early[self._robots] = plain.start(self._robots)
        robots.ready().result()
        if not robots.error or kind_of(robots.error) == "absent":
            fetcher.read_crawl_delay(robots)
        with closing(Site(plain, url)) as site, closing(robots):
            try:
                self._client.run(site.find()).result()
                has_robots = site.robots or site.robots_text or self._robots in self._roots
                if has_robots and not site.document:
                    self._add_root(robots)
                found = [site.document] if site.document else []
                if not found and not self._lists_pages([self._robots]):
                    if site.robots:
                        self._client.run(site.guess(self.visited)).result()
                    found = site.guesses
                self._adopt(found, is_in_robots=bool(site.robots))
                self._errors |= site.failures
                self._searched = self._searched if site.failures else timestamp()
            except SitemapError as error:
                self._walk_roots()
                if kind_of(error) != "absent" or not self._lists_pages(self._roots):
                    self._errors[url] = error

    def _adopt(self, found: list[Response], is_in_robots: bool) -> None:
        """Read the roots that a search gave. New ones take the place of those that are absent."""
        old, urls = set(self._roots) - {self._robots}, {response.url for response in found}
        for response in found:
            self._add_root(response)
        self._walk_roots()
        if (is_in_robots or urls - old) and self._lists_pages(self._roots):
            for url in old - urls:
                if url in self._rows and self._rows[url].absent_since:
                    self._roots.remove(url)
                    self._errors.pop(url, None)

    def _walk_roots(self) -> None:
        for url in self._roots:
            if document_key(url) not in self.visited:
                self._add_root(download := self._fetcher.start(url))
                self._fetcher.release(download)

    def _add_root(self, download: Response) -> None:
        if download.url not in self._roots:
            self._roots.append(download.url)
        if (key := document_key(download.url)) not in self.visited:
            self.visited.add(key)
            for event in self.tree(self.parse_download(Document(download.url), download), Place()):
                if isinstance(event, Failed):
                    self._errors[event.document.source or ""] = event.error

    def parse_download(
        self, document: Document, download: Response, format: str | None = None
    ) -> Iterator[Event]:
        """Stage a document's pages if it has changed. Its events give only its children."""
        row, parent = self._row(download.url, document.parent), document.parent
        download.ready().result()
        if download.status == 304 and download.final_url != row.address:
            row.etag = row.modified = ""  # They were those of the document that it led to before.
            again = self._fetcher.start(row.url)
            again.ready().result()
            error = self._take(row, document, again)
            self._fetcher.release(again)
        else:
            error = self._take(row, document, download)
        is_absent, is_robots = kind_of(error) == "absent", row.url == self._robots
        if is_absent and not row.absent_since and (not parent or parent.source == self._robots):
            self._has_lost_a_root = True
        row.absent_since = (row.absent_since or timestamp()) if is_absent else None
        if is_gone := is_a_week_ago(row.absent_since):
            self._empty(row)
        if is_absent and (is_robots or (is_gone and row.url != self._site.url)):
            error = None
        row.failing_since = (row.failing_since or timestamp()) if error else None
        # The children of an index that is out of reach are left alone, and keep their pages.
        if row.children and (not error or is_robots or row.id in self._replaced):
            children = [Entry(url, "sitemap") for url in row.children.split("\n")]
            document = replace(document, is_fetched=True, lists_sitemaps=True)
            yield Entries(document, children)
        yield Failed(document, error) if error else Finished(document)

    def _row(self, url: str, parent: Document | None) -> SitemapRow:
        if url not in self._rows:
            row = self._rows[url] = SitemapRow(next(self._state.sitemap_ids), self._site.id, url)
            above = self._rows[parent.source or ""] if parent else None
            row.is_baseline = above.is_baseline if above else not self._site.searched
        return self._rows[url]

    def _take(self, row: SitemapRow, document: Document, download: Response) -> SitemapError | None:
        """Bring a row up to date with a download that has ended, and give the error if any."""
        if download.error or download.status == 304:
            return download.error
        if document.parent and download.final_url == document.parent.source:
            return fetch_error("absent", "redirected to the index that lists it")
        digest = sha256(download.final_url.encode(errors="replace"))
        for chunk in download.chunks():
            digest.update(chunk)
        if digest.hexdigest() != row.digest:
            if row.url == self._robots:
                if is_html(download.read(SNIFF_BYTES)):
                    return fetch_error("absent", "the answer is an HTML page")
                self._fetcher.read_crawl_delay(download)
            began = monotonic()
            error = self._state.write(partial(self._stage, row, document, download))
            self._fetcher.deadline.at += monotonic() - began
            if error:
                return error
        row.address, row.digest = download.final_url, digest.hexdigest()
        row.etag, row.modified = _validators(download)
        return None

    def _stage(
        self, row: SitemapRow, document: Document, download: Response
    ) -> SitemapError | None:
        parse = partial(self.parse, format="robots" if row.url == self._robots else None)
        children: list[str] = []
        dates, pages, articles, skipped = _StampFinder(), 0, 0, 0
        error: SitemapError | None = None
        for event in parse_download(document, download, parse):
            document = event.document
            if self._client.is_closed:
                raise CancelledError
            if isinstance(event, Entries):
                children += (without_credentials(e.loc) for e in event.entries if e.kind != "page")
                del children[self._settings["limits"].documents + 1 :]
                if entries := [entry for entry in event.entries if entry.kind == "page"]:
                    stage(self._state.database, row.id, entries)
                    dates.add([entry.lastmod for entry in entries if entry.lastmod])
                    pages += len(entries)
                    articles += sum(1 for entry in entries if entry.news)
            elif isinstance(event, Reported):
                cases = [case for case in event.diagnostics if case.meaning.effect != "unread"]
                skipped += sum(case.count for case in cases if case.meaning.effect == "skipped")
                self._report.record(*cases)
            elif isinstance(event, Failed):
                error = event.error
        error = error or (FormatError(document.unread) if document.unread else None)
        if error and not document.entries:
            return error
        if error or skipped > row.skipped:  # What is missing may be in the part that was lost.
            keep_unseen(self._state.database, row.id)
            children += filter(None, row.children.split("\n"))
            pages = max(pages, row.pages)
        if pages:
            row.is_rolling = document.format.is_feed or articles * 2 > pages
        row.format, row.pages, row.skipped = document.format.name, pages, skipped
        row.children = "\n".join(dict.fromkeys(children))
        row.digest = row.etag = row.modified = ""
        stamp = dates.date
        self._replaced[row.id] = None if stamp and is_named_for(row.url, stamp) else stamp
        return error

    def _empty(self, row: SitemapRow) -> None:
        if row.pages:
            self._replaced[row.id] = None
        row.digest = row.etag = row.modified = row.children = ""
        row.pages, row.is_baseline = 0, False

    def _listed_rows(self, roots: list[str]) -> dict[str, SitemapRow]:
        """The documents that the roots lead to, whether or not they could be read."""
        listed: dict[str, SitemapRow] = {}
        waiting = list(roots)
        while waiting:
            url = waiting.pop()
            if (row := self._rows.get(url)) and url not in listed:
                listed[url] = row
                waiting += row.children.split("\n")
        return listed

    def _lists_pages(self, roots: list[str]) -> bool:
        rows = self._listed_rows(roots).values()
        return any((row.pages or row.is_rolling) and not row.absent_since for row in rows)

    def _has_a_sitemap(self) -> bool:
        rows = self._listed_rows(self._roots).values()
        return any(row.url != self._robots and not row.absent_since for row in rows)

    def _store(self) -> None:
        if self._client.is_closed:  # The failures are ours, and not the site's.
            raise CancelledError
        site, now, listed = self._site, timestamp(), self._listed_rows(self._roots)
        had, has = (
            sum(row.pages for row in rows.values() if not row.is_rolling)
            for rows in (self._stored, listed)
        )
        # A sitemap that has just had its week of absence is not given a second one.
        has_expired = any(
            (old.pages or old.children) and is_a_week_ago(self._rows[url].absent_since)
            for url, old in self._stored.items()
        )
        site.empty_since = (site.empty_since or now) if had and not has else None
        errors = [f"{url}: {error.reason}" for url, error in self._errors.items()]
        if site.empty_since and not is_a_week_ago(site.empty_since) and not has_expired:
            errors.insert(0, f"it lists no pages, after {had:,}; they count as removed in a week")
        else:
            self._update(listed)
        if self._fetcher.host.is_resting and (errors or not self.visited):
            until = datetime.fromtimestamp(self._fetcher.host.retry_at, UTC)
            errors.insert(0, f"it asked not to be fetched until {until:%Y-%m-%d %H:%M:%S} UTC")
        if not errors and not self._has_a_sitemap():
            errors.append("none of its sitemaps is there")
        more = f" (and {len(errors) - 1:,} more)" if errors[1:] else ""
        site.checked = now
        site.error = errors[0].removeprefix(f"{site.url}: ") + more if errors else None
        self._state.save(site)
        self._client.save()
        for id in self._replaced:
            self._state.rows("DELETE FROM staged WHERE sitemap = ?", id)

    def _update(self, listed: dict[str, SitemapRow]) -> None:
        site, rows, state = self._site, list(self._rows.values()), self._state
        if not site.baseline and not any(row.format and row.url != self._robots for row in rows):
            return
        site.baseline = site.baseline or timestamp()
        site.roots, site.searched = "\n".join(self._roots), self._searched
        failing = [row for row in listed.values() if row.failing_since]
        recent = [row for row in failing if not is_a_week_ago(row.failing_since)]
        for row in rows:
            if row.url not in listed:
                self._empty(row)
            if row.url not in self._stored:
                state.save(row)
        holds_removals = any(row.pages or row.children or not row.is_baseline for row in recent)
        Update(state.database, site, rows, self._replaced, holds_removals).apply()
        unfinished = {
            row.id for row in failing if not (row.format and is_a_week_ago(row.failing_since))
        }
        for row in rows:
            row.is_baseline = row.is_baseline and row.id in unfinished
            is_kept = row.url in listed or state.rows(
                "SELECT 1 FROM pages WHERE sitemap = ? LIMIT 1", row.id
            )
            if not is_kept:
                state.rows("DELETE FROM sitemaps WHERE id = ?", row.id)
            elif row != self._stored.get(row.url):
                state.save(row)


class _StampFinder(GeneratedDate):
    """Also knows the stamp of a very small sitemap, if that is the time of the request."""

    _are_all_now = True

    def add(self, dates: Sequence[datetime]) -> None:
        super().add(dates)
        now, spread = datetime.now(UTC), timedelta(minutes=1)
        self._are_all_now = self._are_all_now and all(abs(d - now) < spread for d in dates)

    @property
    def date(self) -> datetime | None:
        return super().date or (datetime.now(UTC) if self.count > 1 and self._are_all_now else None)


def _validators(download: Response) -> tuple[str, str]:
    """The ETag and Last-Modified. A file that was saved in this very second may be saved again."""
    etag, modified = download.header("etag"), download.header("last-modified")
    is_too_fresh = not etag and modified == download.header("date")
    is_usable = modified.isprintable() and not is_too_fresh
    return (etag if etag.isprintable() else ""), (modified if is_usable else "")
