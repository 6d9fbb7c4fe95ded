"""Reads a source's documents, and those that they list: each once, depth first, within limits."""

import os
from collections import deque
from collections.abc import Generator, Iterator
from functools import cached_property, partial
from itertools import chain
from math import inf
from typing import TYPE_CHECKING, Protocol

from msgspec.structs import replace

from ..model.diagnostics.catalogue import Diagnostic
from ..model.entries import Entry
from ..model.errors import SitemapError, SourceError, fetch_error
from ..model.wording import option, shown
from ..net.address import Address
from ..options import Settings
from ..parse.events import (
    Children,
    Document,
    Entries,
    Event,
    Failed,
    Finished,
    Partial,
    Reported,
    Started,
    Unchanged,
)
from ..parse.parser import Inspect, failure, parse
from ..values.streams import file_chunks
from ..values.urls import without_credentials
from .choice import SitemapChoice
from .reference import Reference, root_document
from .scheduler import Scheduler
from .visited import Visited, url_key

if TYPE_CHECKING:
    from concurrent.futures import Future

    from ..net.messages import Response
    from ..net.session import Session
    from .pool import WorkerPool

# Servers refuse longer ones, and keeping them would only cost memory.
_LONGEST_URL = 2**14
_CUT_MARK = "\0"


class Cache(Protocol):
    """What an earlier run knows of a site's documents."""

    def conditions(self, url: str) -> dict[str, str]:
        """The headers that make the request for a document conditional."""

    def is_unchanged(self, download: "Response") -> bool:
        """Whether a download that has ended well is of the document that it knows."""

    def children(self, document: Document) -> list[str]:
        """The children to read. It is asked once the document's last event has been taken."""


class Crawl:
    """The reading of one source. It owns what was visited, the budgets and the HTTP session."""

    def __init__(
        self,
        scheduler: Scheduler,
        options: Settings,
        address: Address | None = None,
        number: int = 0,
        inspect: Inspect | None = None,
        cache: Cache | None = None,
        seconds: float | None = None,
    ) -> None:
        """`address` is the source's own, and `number` its position among the run's sources.

        Unless `max_time` is given, the source may take so many `seconds`, or else any time.
        """
        self.options = options
        self.number = number
        self._scheduler = scheduler
        self._address = address
        self._inspect = inspect
        self._cache = cache
        self._seconds = seconds
        self.visited = Visited()
        self._listed = 0
        self._has_turn = False
        #: For a source that is read ahead: done once the consumer waits to take it over.
        self.is_awaited: Future[None] | None = None
        self._pool: WorkerPool | None = None
        #: How many documents gave pages, or were whole and empty.
        self.usable = 0
        #: How many documents are lost, and why the first is.
        self.failures = 0
        self.first_failure: SitemapError | None = None
        #: What is worth saying about the source, once its events have ended.
        self.notes: list[str] = []
        #: The next page of the first feed whose older pages were not read.
        self.older_entries: str | None = None

    @cached_property
    def choice(self) -> SitemapChoice:
        """Chooses among the children of each index."""
        return SitemapChoice(self.options)

    @cached_property
    def session(self) -> "Session":
        """Sends the source's requests. Its time runs from the first use."""
        named = [self._address] if self._address else []
        return self._scheduler.session(named, seconds=self._seconds)

    def take_turn(self, visited: set[str], pool: "WorkerPool | None") -> None:
        """The consumer has come to this source. The sources before it have `visited` some keys."""
        self.visited.join(visited)
        self._has_turn, self._pool = True, pool

    def close(self) -> None:
        """Stop the source's downloads."""
        if "session" in vars(self):
            self.session.close()

    def document(self, name: str | None, **known: object) -> Document:
        """A document of this source that no index lists."""
        return root_document(name, self.number, self.options, **known)

    def fetch(self, url: str, depth: int = 0) -> "Response":
        """Begin a download, which the session must release. Deeper documents go first."""
        from ..net.messages import Request

        conditions = self._cache.conditions(url) if self._cache else {}
        return self.session.send(Request(url, conditions, priority=depth))

    def lose(self, document: Document, error: SitemapError) -> Iterator[Event]:
        """Report a document that is lost, while the run goes on."""
        error.source = document.source
        self.failures += 1
        self.first_failure = self.first_failure or error
        self.visited.mark_lost(document)
        yield Reported(document, [] if document.unread else [failure(document, error)], error)

    def spend_document(self) -> bool:
        """Count one more document against the limit, and say whether there was room for it."""
        self._listed += 1
        return self._listed < self.options["limits"].documents

    def read(self, reference: Reference) -> Generator[Event, None, None]:
        """A document's events, then its children's. A named one that gives nothing raises."""
        events = self._download(reference) if reference.download else self._parse(reference)
        children: list[Entry] = []
        has_pages = False
        end: Finished | Failed | None = None
        for event in events if reference.is_chosen else self._only_an_index(events):
            if isinstance(event, Finished | Failed):
                end = event
                continue
            if isinstance(event, Entries):
                if event.document.lists_sitemaps:
                    event, listed = self._take_children(event, reference)
                    room = self.options["limits"].documents + 1 - self._listed - len(children)
                    children += map(_shortened, listed.entries[: max(room, 0)])
                    if listed.entries:
                        yield listed
                if self.options["sitemaps"]:
                    event = self.choice.pages_of(event)
                if not (event.entries and reference.is_chosen):
                    continue
            if isinstance(event, Entries | Partial) and not has_pages:
                has_pages = True
                self.usable += 1
            yield event
        if not end:
            return
        yield from self._end(end, has_pages, children)
        if self._cache:
            children = [Entry(url, "sitemap") for url in self._cache.children(end.document)]
            if error := self._cut_to_limits(end.document, children):
                yield from self.lose(end.document, error)
        if children:
            yield from self._children(children, replace(reference, document=end.document))

    def _end(
        self, end: Finished | Failed, has_pages: bool, children: list[Entry]
    ) -> Iterator[Event]:
        document = end.document
        error = end.error if isinstance(end, Failed) else None
        is_unusable = error and not document.entries
        if not (has_pages or children or is_unusable):
            self.usable += 1
        error = self._cut_to_limits(document, children) or error
        if not error:
            if document.unread:
                self.visited.mark_lost(document)
            if document.feed and not self.options["archive"]:
                self.older_entries = self.older_entries or document.feed.next_url
            yield end
            return
        failed = Failed(replace(document, unread=document.unread or error.reason), error)
        if document.is_named and not document.entries:
            error.source = document.source
            yield failed
            raise error
        yield from self.lose(document, error)
        yield failed

    def _parse(self, reference: Reference) -> Iterator[Event]:
        """The events of a document whose bytes are at hand."""
        if self._pool and (parsed := self._pool.events_of(reference)):
            return parsed
        chunks = file_chunks(reference.path) if reference.path else reference.chunks
        return parse(reference.document, chunks, reference.format, self.options, self._inspect)

    def _download(self, reference: Reference) -> Iterator[Event]:
        """The events of a fetched document. A child that redirects to a known one has none."""
        from concurrent.futures import FIRST_COMPLETED, wait

        from .remote import as_fetched, parse_download

        document, download = reference.document, reference.download
        assert download
        # A cache compares whole bodies. It also has a record of each URL, wherever that leads.
        download.ready(inf if self._cache else 1).result()
        if self.is_awaited:
            wait([download.ready(), self.is_awaited], return_when=FIRST_COMPLETED)
        asked, final = url_key(download.url), url_key(download.body_url)
        error = download.error if self._cache or not download.size else None
        if not error and final != asked and self.visited.is_above(final, document):
            reason = f"redirected to {shown(download.body_url)}, the index that lists it"
            error = fetch_error("absent", reason)
        is_alias = document.parent and final != asked and final in self.visited
        if is_alias and not (error or self._cache):
            return
        self.visited.add(document, asked, asked if error else final)
        yield Started(document)
        if error:
            yield Failed(as_fetched(document, download) if self._cache else document, error)
        elif self._cache and self._cache.is_unchanged(download):
            yield Unchanged(as_fetched(document, download))
        elif download.status == 304:  # The validators were those of another document.
            yield from self._download_again(reference)
        elif self._has_turn:
            yield from parse_download(reference, self._parse)
        else:
            download.ready().result()
            with self._scheduler.parsing(self.session):
                yield from parse_download(reference, self._parse)

    def _download_again(self, reference: Reference) -> Iterator[Event]:
        from ..net.messages import Request

        download = self.session.send(Request(reference.document.source or ""))
        try:
            events = self._download(replace(reference, download=download))
            yield from (event for event in events if not isinstance(event, Started))
        finally:
            self.session.release(download)

    def _only_an_index(self, events: Iterator[Event]) -> Iterator[Event]:
        """The events of a document that was not chosen, unless it turns out to list pages."""
        before: list[Event] = []
        for event in events:
            before.append(event)
            if isinstance(event, Entries):
                if event.document.lists_sitemaps:
                    break
                self.choice.passed_over += 1
                return iter(())
        return chain(before, events)

    def _take_children(self, event: Entries, reference: Reference) -> tuple[Entries, Children]:
        """Part a batch into the entries that stay, and the children that are followed."""
        if reference.follows and self.options["follow"] is not False:
            listed = event.only(entry.kind == "sitemap" for entry in event.entries)
            pages = event.only(entry.kind == "page" for entry in event.entries)
            return pages, Children(event.document, listed.entries, listed.lines)
        kept = event.only(e.kind == "page" or self.choice.lists(e) for e in event.entries)
        return kept, Children(event.document, [])

    def _cut_to_limits(self, index: Document, children: list[Entry]) -> SitemapError | None:
        """Cut the children down to what the limits allow, and give the error if that loses any."""
        limits = self.options["limits"]
        if children and index.depth >= limits.index_depth:
            children.clear()
            return limits.refusal("index_depth", "the nesting")
        room = max(limits.documents - self._listed, 0)
        if len(children) > room:
            del children[room:]
            return limits.refusal("documents", "the number of sitemaps")
        return None

    def _children(self, children: list[Entry], index: Reference) -> Iterator[Event]:
        """Read the children in order, while the next few are prefetched."""
        all_chosen = index.is_chosen and index.document.depth > 0
        waiting = deque(self.choice.children_to_open(children, index.document, all_chosen))
        self._listed += len(waiting)
        prefetched: deque[Reference] = deque()
        begun: set[str] = set()
        try:
            while (waiting or prefetched) and not self._scheduler.is_closed:
                while waiting and len(prefetched) < self._scheduler.prefetch_window:
                    child = waiting.popleft()
                    reference = self._reference_to(child, index, begun)
                    is_chosen = all_chosen or self.choice.matches(child.loc)
                    prefetched.append(replace(reference, is_chosen=is_chosen))
                if self._pool:
                    self._pool.offer(prefetched, len(prefetched) + len(waiting))
                yield from self._child(prefetched[0], index.document)
                self._release(prefetched.popleft())
        finally:
            for reference in prefetched:
                self._release(reference)

    def _reference_to(self, child: Entry, index: Reference, begun: set[str]) -> Reference:
        """Find a child on disk, or else begin its download, unless another child has `begun` it."""
        parent, url = index.document, without_credentials(child.loc)
        document = Document(url, parent=parent, lastmod=child.lastmod, source_number=self.number)
        refer = partial(Reference, folder=index.folder, needs_entries=index.needs_entries)
        if url.endswith(_CUT_MARK):
            error = fetch_error("refused", f"its URL is longer than {_LONGEST_URL:,} characters")
            return refer(replace(document, source=url[:-1]), chunks=_failing(error))
        local = replace(document, address=url, is_served=bool(self.options["base_url"]))
        if index.path and index.folder:
            local_children, root = index.folder
            if path := local_children.find(url, index.path, root):
                return refer(replace(local, source=path), path=path)
        key = url_key(url)
        may_fetch = parent.is_fetched or self.options["follow"]
        if may_fetch and key not in self.visited and key not in begun:
            begun.add(key)
            return refer(document, download=self.fetch(url, document.depth))
        return refer(local, chunks=_failing(_not_at_hand(parent)))

    def _child(self, child: Reference, index: Document) -> Iterator[Event]:
        document = child.document
        url = document.address or document.source or ""
        key = os.path.realpath(child.path) if child.path else url_key(url)
        if key in self.visited:
            return iter([Reported(index, [Diagnostic("document-repeated", url, index.source)])])
        self.visited.add(document, key)
        return self.read(child)

    def _release(self, reference: Reference) -> None:
        if reference.download:
            self.session.release(reference.download)


def _shortened(child: Entry) -> Entry:
    """Of a URL that is too long only the start is kept, with a mark that no URL can have."""
    if len(child.loc) <= _LONGEST_URL:
        return child
    return replace(child, loc=shown(without_credentials(child.loc), 200) + _CUT_MARK)


def _not_at_hand(index: Document) -> SourceError:
    on_disk = index.source != "<stdin>"
    where = "is not in the index's folder" if on_disk else "cannot be read from standard input"
    ways = f"{option('follow=True')} fetches it, and {option('follow=False')} lists it"
    return SourceError(f"this child sitemap {where}; {ways}")


def _failing(error: SitemapError) -> Iterator[bytes]:
    """Bytes that cannot be had."""
    raise error
    yield
