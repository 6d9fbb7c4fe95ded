"""Fetches one site's documents, and reports each to the site's record."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256
from time import monotonic

from msgspec.structs import replace

from ...formats.detect import no_table_for_where
from ...model.diagnostics.report import Report
from ...model.entries import Entry
from ...model.errors import SitemapError, fetch_error, kind_of
from ...net.messages import Response
from ...options import ReadOptions
from ...parse.events import Document, Entries, Event, Failed, Finished, holds_pages
from ...sources.discovery import is_html
from ...sources.remote import parse_download
from ...sources.site import SNIFF_BYTES, Site
from ...sources.walk import Place, Walk
from ...values.urls import document_key
from . import validators
from .fetching import PacedClient, SiteDownloads
from .record import SiteRecord
from .state import SitemapRow, SiteRow, State, timestamp


class SiteCheck(Walk):
    """A walk in which an unchanged document gives only its stored children."""

    def __init__(
        self, site: SiteRow, state: State, client: PacedClient, options: ReadOptions, report: Report
    ) -> None:
        self._record = SiteRecord(site, state, report, options["limits"].documents)
        self._fetcher = SiteDownloads(client, options, site.url)
        self._fetcher.known = self._record.rows
        super().__init__(options | {"sitemaps": ()}, self._fetcher)  # That filters the output.
        self._state, self._client, self._settings = state, client, options

    def run(self) -> None:
        """Read the site, and store its pages, its changes and its result together."""
        if not self._fetcher.host.is_resting:
            if is_search_due := self._record.is_search_due:
                self._search()
            self._walk_roots()
            if not is_search_due and self._record.may_have_moved:
                self._search()
        self._state.write(self._store)

    def _search(self) -> None:
        """Find the sitemaps afresh, and read them."""
        record, url = self._record, self._record.site.url
        # The search needs bodies, so its requests are not conditional.
        plain = SiteDownloads(self._client, self._settings, url)
        plain.deadline = self._fetcher.deadline
        robots = plain.early[record.robots] = plain.start(record.robots)
        robots.ready().result()
        if not robots.error or kind_of(robots.error) == "absent":
            self._fetcher.read_crawl_delay(robots)
        with closing(Site(plain, url)) as site, closing(robots):
            try:
                self._client.run(site.find()).result()
                has_robots = site.robots or site.robots_text or record.robots in record.roots
                if has_robots and not site.document:
                    self._add_root(robots)
                found = [site.document] if site.document else []
                if not found and not record.lists_pages([record.robots]):
                    if site.robots:
                        self._client.run(site.guess(self.visited)).result()
                    found = site.guesses
                self._adopt(found, is_in_robots=bool(site.robots))
                record.errors |= site.failures
                if not site.failures:
                    record.searched = timestamp()
            except SitemapError as error:
                self._walk_roots()
                if kind_of(error) != "absent" or not record.lists_pages(record.roots):
                    record.errors[url] = error

    def _adopt(self, found: list[Response], is_in_robots: bool) -> None:
        """Read the roots that a search gave. New ones take the place of those that are absent."""
        record = self._record
        old, urls = set(record.roots) - {record.robots}, {response.url for response in found}
        for response in found:
            self._add_root(response)
        self._walk_roots()
        if (is_in_robots or urls - old) and record.lists_pages(record.roots):
            record.drop_absent_roots(old - urls)

    def _walk_roots(self) -> None:
        for url in self._record.roots:
            if document_key(url) not in self.visited:
                self._add_root(download := self._fetcher.start(url))
                self._fetcher.release(download)

    def _add_root(self, download: Response) -> None:
        if download.url not in self._record.roots:
            self._record.roots.append(download.url)
        if (key := document_key(download.url)) not in self.visited:
            self.visited.add(key)
            root = Document(download.url, is_named=download.url == self._record.site.url)
            for event in self.tree(self.parse_download(root, download), Place()):
                if isinstance(event, Failed):
                    self._record.errors[event.document.source or ""] = event.error

    def parse_download(
        self, document: Document, download: Response, format: str | None = None
    ) -> Iterator[Event]:
        """Stage a document's pages if it has changed. Its events give only its children."""
        parent = document.parent.source if document.parent else None
        row = self._record.row(download.url, parent)
        download.ready().result()
        if download.status == 304 and download.final_url != row.address:
            validators.forget(row)  # They were those of the document that it led to before.
            again = self._fetcher.start(row.url)
            again.ready().result()
            error = self._take(row, document, again)
            self._fetcher.release(again)
        else:
            error = self._take(row, document, download)
        children, error = self._record.conclude(row, parent, error)
        if children:
            document = replace(document, is_fetched=True, lists_sitemaps=True)
            yield Entries(document, [Entry(url, "sitemap") for url in children])
        yield Failed(document, error) if error else Finished(document)

    def _take(self, row: SitemapRow, document: Document, download: Response) -> SitemapError | None:
        """Bring a row up to date with a download that has ended, and give the error if any."""
        if download.error or download.status == 304:
            return download.error
        if document.parent and download.final_url == document.parent.source:
            return fetch_error("absent", "redirected to the index that lists it")
        checksum = sha256(download.final_url.encode(errors="replace"))
        for chunk in download.chunks():
            checksum.update(chunk)
        if checksum.hexdigest() != row.digest:
            if row.url == self._record.robots:
                if is_html(download.read(SNIFF_BYTES)):
                    return fetch_error("absent", "the answer is an HTML page")
                self._fetcher.read_crawl_delay(download)
            began = monotonic()
            error = self._record.stage(row, self._events(row, document, download))
            self._fetcher.deadline.at += monotonic() - began
            if error:
                return error
        validators.remember(row, download.final_url, checksum.hexdigest(), download.header)
        return None

    def _events(self, row: SitemapRow, document: Document, download: Response) -> Iterator[Event]:
        parse = partial(self.parse, format="robots" if row.url == self._record.robots else None)
        for event in parse_download(document, download, parse):
            if self._client.is_closed:
                raise CancelledError
            if (
                self._settings["where"]
                and holds_pages(event)
                and not event.document.format.is_table
            ):
                yield Failed(document, no_table_for_where())
                return
            yield event

    def _store(self) -> None:
        if self._client.is_closed:  # The failures are ours, and not the site's.
            raise CancelledError
        host, reason = self._fetcher.host, None
        if host.is_resting and (self._record.errors or not self.visited):
            until = datetime.fromtimestamp(host.retry_at, UTC)
            reason = f"it asked not to be fetched until {until:%Y-%m-%d %H:%M:%S} UTC"
        self._record.store(reason)
        self._client.save()
