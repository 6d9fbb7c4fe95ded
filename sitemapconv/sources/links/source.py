"""A site as a source of the pages that its links lead to."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing

from msgspec.structs import replace

from ...formats import FORMATS
from ...formats.webpage.entry import PAGE_FIELDS, page_entry
from ...model.diagnostics.catalogue import Diagnostic
from ...model.errors import SitemapError
from ...net.address import Address
from ...net.robots_rules import Robots
from ...pages.fetching import Fetcher
from ...pages.verdict import UNCHECKED
from ...parse.events import Document, Entries, Event, Finished, Reported, Started
from ...values.columns import in_batches
from ...values.urls import resolve
from ..crawl import Crawl
from ..probes import NoSitemapError
from ..site import Site
from ..source import Source
from .answers import Answer, Signature
from .start import Start, find_start
from .visits import CrawledSite
from .walk import Pages, Walk


class LinkedSite(Source):
    """An address that the user named, with `crawl`. Its pages are one document."""

    def __init__(self, address: Address, format: str | None) -> None:
        self.address: Address = address
        self._site = Site(address, format)
        self.scope = self._site.scope
        self._is_audited = False
        self._signature: Signature | None = None
        self._robots: Robots | None = None
        self._open = ExitStack()
        #: For an audit: what the crawl found, once the events have ended.
        self.crawled: CrawledSite | None = None
        #: For an audit: the URLs that its baseline gives as broken.
        self.known_broken: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return self._site.name

    def keep_for_audit(self, signature: Signature | None, robots: Robots | None = None) -> None:
        """Give the events of the site's sitemaps in place of its pages, and fill `crawled`.

        `robots` stands in for the site's robots.txt. The source must then be closed.
        """
        self._is_audited, self._signature, self._robots = True, signature, robots

    def close(self) -> None:
        """Stop fetching, and remove the temporary files."""
        self._open.close()

    def events(self, crawl: Crawl) -> Iterator[Event]:
        try:
            yield from self._events(crawl)
        except SitemapError as error:
            error.source = error.source or self.name
            raise
        finally:
            if not self._is_audited:
                self.close()

    def _events(self, crawl: Crawl) -> Iterator[Event]:
        options = crawl.options
        fetcher = Fetcher(crawl.session.client, [[self.address]], self._robots, is_crawl=True)
        pages = Pages(self._open.enter_context(closing(fetcher)), self._signature)
        fetcher.begin_round(1)
        start = find_start(pages, self.name, options["limits"].redirects)
        first, area = start.chain, start.area
        walk = self._open.enter_context(closing(Walk(pages, area, options, self.name)))
        walk.known_broken = self.known_broken
        missing = yield from self._read_sitemaps(start, crawl, walk)
        document = crawl.document(self.name, format=FORMATS["html"], columns=PAGE_FIELDS)
        if self._is_audited:
            crawled = CrawledSite(first[-1][0], area, options["limits"].redirects, pages.visit)
            self.crawled = self._open.enter_context(closing(crawled))
            crawled.missing_sitemap = missing
            yield from _audit(document, walk, first, crawled)
        else:
            yield from _entries(document, walk, first)
        crawl.usable += 1

    def _read_sitemaps(
        self, start: Start, crawl: Crawl, walk: Walk
    ) -> Generator[Event, None, SitemapError | None]:
        """Tell the walk what is listed, and give the error if the site has no sitemap.

        Only an audit has a use for the events, but a loss may cost the crawl pages too.
        """
        site, area = self._site, start.area
        if start.is_lone_page:
            site = Site(self.address._replace(url=resolve(self.address.url, "/")), None)
        try:
            for event in site.events(crawl, needs_entries=True, page=start.response):
                if isinstance(event, Entries):
                    urls = (
                        area.place(entry.loc) for entry in event.entries if entry.kind == "page"
                    )
                    walk.frontier.add_listed(list(filter(None, urls)))
                if self._is_audited:
                    yield event
                elif isinstance(event, Reported):
                    unread = [case for case in event.diagnostics if case.meaning.effect == "unread"]
                    if unread or event.error:
                        yield replace(event, diagnostics=unread)
        except NoSitemapError as error:
            return error
        except SitemapError as error:
            yield from crawl.lose(crawl.document(error.source), error)
        return None


def _entries(document: Document, walk: Walk, first: list[tuple[str, Answer]]) -> Iterator[Event]:
    yield Started(document)
    count = 0
    for visits in walk.visits(first):
        entries, diagnostics = [], walk.take_diagnostics()
        for visit in visits:
            if visit.is_page:
                source = document.source or ""
                entry, problems = page_entry(visit.verdict.page, visit.url, source, visit.url)
                entries.append(entry)
                diagnostics += problems
        if diagnostics:
            yield Reported(document, diagnostics)
        if entries:
            count += len(entries)
            yield Entries(document, entries)
    document = replace(document, entries=count)
    for diagnostics in in_batches(walk.last_diagnostics()):
        yield Reported(document, diagnostics)
    yield Finished(document)


def _audit(
    document: Document, walk: Walk, first: list[tuple[str, Answer]], crawled: CrawledSite
) -> Iterator[Event]:
    """Store the visits. The audit itself reports each listed page that was not checked."""

    def unreported(cases: list[Diagnostic]) -> list[Diagnostic]:
        is_listed = walk.frontier.is_listed
        return [case for case in cases if case.code != UNCHECKED or not is_listed(case.url or "")]

    for visits in walk.visits(first):
        for visit in visits:
            crawled.add(visit)
        if diagnostics := unreported(walk.take_diagnostics()):
            yield Reported(document, diagnostics)
    for diagnostics in in_batches(walk.last_diagnostics()):
        yield Reported(document, diagnostics)
    crawled.is_complete = walk.is_complete
