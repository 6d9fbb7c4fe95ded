"""Reads one site with a crawl, and reports each of its documents to the site's record."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from datetime import UTC, datetime
from itertools import chain

from msgspec.structs import replace

from ...formats.detect import no_table_for_where
from ...model.diagnostics.outcomes import SiteOutcome
from ...model.diagnostics.report import Report
from ...model.errors import FormatError, LimitError, SitemapError, SourceError, fetch_error, kind_of
from ...model.wording import option
from ...net.address import Address
from ...net.messages import Response
from ...net.robots import RobotsFile
from ...options import Settings
from ...parse.events import Document, Entries, Event, Failed, Finished, Reported, Started, Unchanged
from ...sources.crawl import Crawl
from ...sources.discovery import is_html
from ...sources.probes import SNIFF_BYTES
from ...sources.reference import Reference
from ...sources.scheduler import Scheduler
from ...sources.scope import Scope
from ...sources.search import Search
from ...sources.visited import url_key
from ...values.urls import split_origin
from . import validators, waits
from .cache import SiteCache
from .record import SiteRecord
from .state import SitemapRow, SiteRow, State, timestamp

#: How long a site may take, unless `max_time` says otherwise.
SITE_SECONDS = 600
#: The same for a site whose links are followed. Here the waits for `Crawl-delay` count too.
CRAWL_SECONDS = 3600


class SiteCheck:
    """One run for one site. It starts from the documents that the last search found."""

    def __init__(
        self,
        site: SiteRow,
        address: Address,
        state: State,
        scheduler: Scheduler,
        options: Settings,
        report: Report,
    ) -> None:
        self._url = site.url
        self._address = address
        self._origin = split_origin(site.url)[0]
        self._scope = Scope(site.url)
        self._state = state
        self._scheduler = scheduler
        self._record = SiteRecord(site, state, report, options["limits"].documents)
        self._cache = SiteCache(self._record.rows)
        options = options | {"sitemaps": ()}  # That option filters only the output.
        cache = None if options["crawl"] else self._cache
        self._crawl = Crawl(scheduler, options, address, cache=cache, seconds=SITE_SECONDS)
        self._host = scheduler.client.host_of(site.url)

    def run(self) -> SiteOutcome:
        """Read the site, and store its pages, its changes and its result together."""
        with closing(self._crawl):
            if not self._host.is_resting:
                self._read()
        self._state.write(self._store)
        return self._outcome()

    def _read(self) -> None:
        record, follows_links = self._record, self._crawl.options["crawl"]
        # The two ways find different pages, so a switch would look like a change in the site.
        if record.roots and (record.links in record.roots) != follows_links:
            way = "without" if follows_links else "with"
            reason = f"this state file watches it {way} {option('crawl=True')}"
            record.errors[self._url] = SourceError(f"{reason}; keep to that, or use another file")
        elif follows_links:
            self._follow_links()
        else:
            self._read_sitemaps()

    def _follow_links(self) -> None:
        from .links import LinkedPages

        record = self._record
        record.roots = [record.links]
        row = record.row(record.links, None)
        self._obey_crawl_delay(self._crawl.session.robots(self._origin))
        with closing(LinkedPages(self._address, self._crawl, self._state, row)) as pages:
            try:
                pages.find()
                error = record.stage(row, pages.events())
            except SitemapError as failure:
                error = failure
        if error := record.conclude(row, None, error)[1]:
            record.errors[row.url] = error

    def _read_sitemaps(self) -> None:
        if is_search_due := self._record.is_search_due:
            self._search()
        self._read_known_roots()
        if not is_search_due and self._record.may_have_moved:
            self._search()

    def _outcome(self) -> SiteOutcome:
        record = self._record
        reason = self._record.site.error
        pages = sum(row.pages for row in record.rows.values())
        resting = self._host.refusal() if self._host.is_resting else None
        if reason and (error := next(iter(record.errors.values()), resting)):
            failure = error.kind, error.status, error.retry_after
            return SiteOutcome(self._url, pages, False, *failure, reason)
        return SiteOutcome(self._url, pages, not reason, error=reason)

    def _search(self) -> None:
        """Find the sitemaps afresh, and read them."""
        record = self._record
        session = self._crawl.session
        robots = session.robots(self._origin)
        self._obey_crawl_delay(robots)
        with closing(Search(session, self._url)) as search:
            try:
                found = [download for download in search.find() if download is not search.robots]
                if not search.document and (search.has_robots or record.robots in record.roots):
                    self._read_root(robots)
                if search.robots and not found and not record.lists_pages([record.robots]):
                    found = search.guess(self._crawl.visited)
                self._adopt(found, is_in_robots=bool(search.robots))
                failures = dict(search.probes.take_failures())
                record.errors |= failures
                if not failures:
                    record.searched = timestamp()
            except SitemapError as error:
                self._read_known_roots()
                if kind_of(error) != "absent" or not record.lists_pages(record.roots):
                    record.errors[self._url] = error

    def _adopt(self, found: list[Response], is_in_robots: bool) -> None:
        """Read the roots that a search gave. New ones take the place of those that are absent."""
        record = self._record
        old = set(record.roots) - {record.robots}
        urls = {download.url for download in found}
        for download in found:
            is_known = url_key(download.final_url) in self._crawl.visited
            if not (is_in_robots and is_known):
                self._read_root(download)
        self._read_known_roots()
        has_moved = urls - old or (is_in_robots and record.has_changed(record.robots))
        if has_moved and record.lists_pages(record.roots):
            record.drop_absent_roots(old - urls)

    def _read_known_roots(self) -> None:
        session = self._crawl.session
        for url in self._record.roots:
            if url_key(url) in self._crawl.visited:
                continue
            if url == self._record.robots:
                download: Response = session.robots(self._origin, self._cache.conditions(url))
            else:
                download = self._crawl.fetch(url)
            if isinstance(download, RobotsFile):
                self._obey_crawl_delay(download)
            self._read_root(download)
            session.release(download)

    def _obey_crawl_delay(self, robots: RobotsFile) -> None:
        robots.ready().result()
        is_answered = not robots.error or kind_of(robots.error) == "absent"
        if is_answered and robots.status != 304:
            client = self._scheduler.client
            client.obey(robots, client.options["user_agent"], waits.LONGEST_CRAWL_DELAY)

    def _read_root(self, download: Response) -> None:
        record = self._record
        url = download.url
        if url not in record.roots:
            record.roots.append(url)
        if url_key(url) in self._crawl.visited:
            return
        document = self._crawl.document(url, is_named=url == self._url)
        format = "robots" if url == record.robots else None
        events = self._crawl.read(Reference(document, download=download, format=format))
        # A named document raises the error that it has just given.
        with closing(events), suppress(FormatError, LimitError, SourceError):
            for event in events:
                if isinstance(event, Started):
                    self._take(event.document, self._until_the_end(events))
                elif isinstance(event, Reported) and event.error:
                    record.errors[event.document.source or ""] = event.error

    def _until_the_end(self, events: Iterator[Event]) -> Iterator[Event]:
        """The events of the document that has just started."""
        for event in events:
            if self._scheduler.is_closed:
                raise CancelledError
            yield event
            if isinstance(event, Finished | Failed):
                return

    def _take(self, document: Document, events: Iterator[Event]) -> None:
        """Bring a document's row up to date, and tell the crawl which children to read."""
        parent = document.parent.source if document.parent else None
        row = self._record.row(document.source or "", parent)
        self._cache.body = None
        error = self._update(row, next(events), events)
        self._cache.next_children, error = self._record.conclude(row, parent, error)
        if error:
            self._record.errors[row.url] = error

    def _update(self, row: SitemapRow, first: Event, rest: Iterator[Event]) -> SitemapError | None:
        body = self._cache.body
        error = None
        is_robots = row.url == self._record.robots
        if body and is_robots and is_html(body.download.read(SNIFF_BYTES)):
            deque(rest, maxlen=0)
            return fetch_error("absent", "the answer is an HTML page")
        if not isinstance(first, Unchanged):
            if is_wanted := self._scope.test_for(first.document):
                self._record.forget_pages_outside(row, is_wanted)
            events = self._scope.filter(chain([first], rest))
            if self._crawl.options["where"]:
                events = _failing_unless_a_table(events)
            error = self._record.stage(row, events)
        if body and not error:
            download = body.download
            validators.remember(row, download.final_url, body.hash, download.header)
        return error

    def _store(self) -> None:
        if self._scheduler.is_closed:  # The failures are ours, and not the site's.
            raise CancelledError
        host = self._host
        reason = None
        if host.is_resting and (self._record.errors or not self._crawl.visited.keys):
            until = datetime.fromtimestamp(host.waits.retry_at, UTC)
            reason = f"it asked not to be fetched until {until:%Y-%m-%d %H:%M:%S} UTC"
        self._record.store(reason)
        waits.save_waits(self._state, {host.name: host.waits})


def _failing_unless_a_table(events: Iterator[Event]) -> Iterator[Event]:
    """With `where`, a document that lists pages and is no table has failed."""
    for event in events:
        if isinstance(event, Entries) and not event.document.format.is_table:
            deque(events, maxlen=0)
            yield Failed(replace(event.document, entries=0), no_table_for_where())
            return
        yield event
