"""A source that is fetched: the document at an address, or the sitemaps of the site there."""

from collections.abc import Iterator
from contextlib import closing

from msgspec.structs import replace

from ..formats import FORMATS
from ..model.diagnostics.catalogue import Diagnostic
from ..model.entries import Entry
from ..model.errors import SitemapError
from ..model.wording import counted, option, shown
from ..net.address import Address
from ..net.messages import Response
from ..parse.events import Entries, Event, Finished, Reported, Started
from ..values.seen import Seen
from ..values.urls import normalise_all, without_credentials
from .crawl import Crawl
from .discovery import names_a_document
from .probes import NoSitemapError
from .reference import Reference
from .scope import Scope
from .search import Search
from .source import Source
from .visited import url_key


class Site(Source):
    """An address that the user named."""

    def __init__(self, address: Address, format: str | None) -> None:
        self.address = address
        self._url = without_credentials(address.url)
        self._format = format
        folder = Scope(self.name).folder
        self.scope = "" if folder == "/" or names_a_document(self.name) else folder

    @property
    def name(self) -> str:
        return self._url

    def events(
        self, crawl: Crawl, needs_entries: bool = False, page: Response | None = None
    ) -> Iterator[Event]:
        """With `needs_entries`, no worker may put a partial result in place of the entries.

        `page` is the answer at the address, if that has been fetched already.
        """
        try:
            search = Search(crawl.session, self.name, self._format, crawl.options["crawl"])
            with closing(search):
                if page:
                    search.probes.adopt(page)
                reading = _SiteReading(crawl, search, self._format, self.scope, needs_entries)
                yield from reading.events()
        except SitemapError as error:
            if isinstance(error, NoSitemapError) and not crawl.options["crawl"]:
                error.reason += f"; {option('crawl=True')} finds the pages by their links"
            error.source = error.source or self.name
            raise


class _SiteReading:
    """Hands the crawl what a search has found."""

    def __init__(
        self, crawl: Crawl, search: Search, format: str | None, scope: str, needs_entries: bool
    ) -> None:
        self._crawl = crawl
        self._search = search
        self._format = format
        self._scope = Scope(search.url) if scope else None
        self._needs_entries = needs_entries

    def events(self) -> Iterator[Event]:
        crawl = self._crawl
        search = self._search
        found = search.find()
        if search.document:
            document = crawl.document(search.url, is_named=True)
            reference = Reference(
                document, download=found[0], format=self._format, needs_entries=self._needs_entries
            )
            yield from crawl.read(reference)
            return
        yield from self._merged(found)
        if search.robots and crawl.failures and not crawl.usable:
            found = search.guess(crawl.visited)
            yield from self._merged(found)
        if crawl.options["feeds"]:
            yield from self._merged([feed for feed in search.feeds() if feed not in found])
        elif feed := search.stand_in:
            missing = Diagnostic("sitemap-missing", feed.url, search.url)
            yield Reported(crawl.document(search.url), [missing])
        if self._scope and self._scope.left_out:
            pages = counted(self._scope.left_out, "page")
            folder = shown(self._scope.folder)
            crawl.notes.append(f"{shown(search.url)}: left out {pages} that are not under {folder}")

    def _merged(self, found: list[Response]) -> Iterator[Event]:
        """Several sitemaps are often one list in several forms, so each page is given once."""
        crawl = self._crawl
        search = self._search
        for url, error in search.probes.take_failures():
            yield from crawl.lose(crawl.document(url), error)
        if crawl.options["follow"] is False:
            yield from self._listed(found)
            return
        seen = Seen() if len(found) > 1 else None
        for download in found:
            if download is not search.robots and url_key(download.final_url) in crawl.visited:
                continue
            events = self._read(download, needs_entries=bool(seen or self._scope))
            if seen:
                events = _not_yet_given(events, seen, is_first=download is found[0])
            yield from events

    def _read(self, download: Response, needs_entries: bool = False) -> Iterator[Event]:
        crawl = self._crawl
        is_robots = download is self._search.robots
        reference = Reference(
            crawl.document(download.url),
            download=download,
            format="robots" if is_robots else None,
            is_chosen=is_robots or crawl.choice.matches(download.url),
            needs_entries=needs_entries or self._needs_entries,
        )
        events = crawl.read(reference)
        return self._scope.filter(events) if self._scope else events

    def _listed(self, found: list[Response]) -> Iterator[Event]:
        """The sitemaps themselves as entries. Those that were guessed get an index of their own."""
        crawl = self._crawl
        search = self._search
        if search.robots in found:
            yield from self._read(found[0])
        if guesses := [download for download in found if download is not search.robots]:
            crawl.usable += 1
            index = crawl.document(search.url, format=FORMATS["index"], entries=len(guesses))
            children = [Entry(download.url, "sitemap", source=search.url) for download in guesses]
            yield from (Started(index), Entries(index, children), Finished(index))


def _not_yet_given(events: Iterator[Event], seen: Seen, is_first: bool) -> Iterator[Event]:
    """Leave out what an earlier form of the list has given. That it repeats is then no fault."""
    for event in events:
        if isinstance(event, Entries):
            keys = normalise_all([entry.loc for entry in event.entries])
            if not is_first:
                event = event.only(key not in seen for key in keys)
            seen.add_all(keys)
            if not event.entries:
                continue
        elif isinstance(event, Reported) and not is_first:
            others = [case for case in event.diagnostics if case.code != "document-repeated"]
            event = replace(event, diagnostics=others)
        yield event
