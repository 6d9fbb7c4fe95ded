"""Reads a document, and below it the documents that it lists, depth first."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from operator import length_hint
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..model.diagnostics.catalogue import Diagnostic
from ..model.entries import Entry, Record
from ..model.errors import SitemapError, SourceError, fetch_error
from ..model.wording import option, shown
from ..options import ReadOptions
from ..parse.events import (
    Children,
    Digested,
    Document,
    Entries,
    Event,
    Failed,
    Finished,
    Reported,
    Started,
)
from ..parse.parser import Inspect, failure, parse
from ..values.urls import document_key, without_credentials
from .choice import SitemapChoice
from .downloads import Downloads
from .files import file_chunks
from .folder import Folder
from .sharing import Sharing

if TYPE_CHECKING:
    from ..net.messages import Response
    from .workers import Job

# Servers refuse longer ones, and keeping them would only cost memory.
_LONGEST_URL, _CUT_MARK = 2**14, "\0"


class Place(Record, frozen=True):
    """Where a document is, which decides where its children may be."""

    #: For a local file: its path, and the folder that its children must stay inside.
    path: str | None = None
    root: str = ""
    follows: bool = True
    #: Whether `sitemaps` has chosen it. If not, it is opened only in case it is an index.
    is_chosen: bool = True


class Walk:
    """Remembers which documents a run has read, and how many of them were of any use."""

    def __init__(
        self, options: ReadOptions, downloads: Downloads, inspect: Inspect | None = None
    ) -> None:
        self._options = options
        self._downloads = downloads
        self._inspect = inspect
        self.base_url = options["base_url"] and without_credentials(options["base_url"])
        self.folder = Folder(self.base_url)
        self.choice = SitemapChoice(options)
        self.sharing = Sharing(options, inspect)
        #: The real paths and the URLs, by `document_key`, that have been read or tried.
        self.visited: set[str] = set()
        self._redirected: dict[str, str] = {}
        #: How many documents gave pages, or were whole and empty.
        self.usable = 0
        self.failures = self._listed = 0
        self.first_failure: SitemapError | None = None

    def parse(
        self, document: Document, chunks: Iterable[bytes], format: str | None = None
    ) -> Iterator[Event]:
        """The events of a local document."""
        made = None if format else self.sharing.events_of(document)
        return made or parse(document, chunks, format, self._options, self._inspect)

    def parse_download(
        self, document: Document, download: "Response", format: str | None = None
    ) -> Iterator[Event]:
        """The events of a fetched document. A child that redirects to a known one has none."""
        from .remote import parse_download

        download.ready(1).result()
        asked, final = _key(download.url), _key(download.body_url)
        error = download.error if download.is_done and not download.size else None
        if not error and final != asked and final in self._keys_above(document):
            reason = f"redirected to {shown(download.body_url)}, the index that lists it"
            error = fetch_error("absent", reason)
        if error:
            yield from (Started(document), Failed(document, error))
        elif not (document.parent and final != asked and final in self.visited):
            self.visited |= {asked, final}
            self._redirected |= {asked: final} if final != asked else {}
            yield from parse_download(document, download, partial(self.parse, format=format))

    def _keys_above(self, document: Document) -> Iterator[str]:
        while parent := document.parent:
            key = _key((parent.source if parent.is_fetched else parent.address) or "")
            yield from (key, self._redirected.get(key, key))
            document = parent

    def lose(self, document: Document, error: SitemapError) -> Iterator[Event]:
        """Report a document that is lost, while the run goes on."""
        error.source = document.source
        self.failures += 1
        self.first_failure = self.first_failure or error
        if not document.unread:
            yield Reported(document, [failure(document, error)])

    def tree(
        self, events: Iterator[Event], place: Place, is_named: bool = False
    ) -> Iterator[Event]:
        """A document's events, then its children's. A named one that gives nothing raises."""
        children: list[Entry] = []
        has_pages = False
        for event in events if place.is_chosen else self._only_an_index(events):
            document = event.document
            if isinstance(event, Entries):
                if document.lists_sitemaps:
                    event, listed = self._take_children(event, place)
                    room = self._options["limits"].documents + 1 - self._listed - len(children)
                    children += map(_shortened, listed.entries[: max(room, 0)])
                    yield from (listed,) if listed.entries else ()
                event = self.choice.pages_of(event)
                if event.entries and place.is_chosen:
                    self.usable += not has_pages
                    has_pages = True
                    yield event
            elif isinstance(event, Digested):
                self.usable += not has_pages
                has_pages = True
                yield event
            elif isinstance(event, Finished | Failed):
                error = event.error if isinstance(event, Failed) else None
                self.usable += not (has_pages or children or (error and not document.entries))
                if error := self._over_a_limit(document, children) or error:
                    yield from self._fail(document, error, is_named)
                else:
                    yield event
                yield from self._children(children, document, place) if children else ()
            else:
                yield event

    def _fail(self, document: Document, error: SitemapError, is_named: bool) -> Iterator[Event]:
        failed = Failed(replace(document, unread=document.unread or error.reason), error)
        if is_named and not document.entries:
            error.source = document.source
            yield failed
            raise error
        yield from self.lose(document, error)
        yield failed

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

    def _take_children(self, event: Entries, place: Place) -> tuple[Entries, Children]:
        """Part a batch into the entries that stay, and the children that are followed."""
        if place.follows and self._options["follow"] is not False:
            listed = event.only(entry.kind == "sitemap" for entry in event.entries)
            pages = event.only(entry.kind == "page" for entry in event.entries)
            return pages, Children(event.document, listed.entries, listed.lines)
        kept = event.only(e.kind == "page" or self.choice.lists(e) for e in event.entries)
        return kept, Children(event.document, [])

    def _over_a_limit(self, index: Document, children: list[Entry]) -> SitemapError | None:
        """Cut the children down to what the limits allow, and give the error if that loses any."""
        limits = self._options["limits"]
        if children and index.depth >= limits.index_depth:
            children.clear()
            return limits.refusal("index_depth", "the nesting")
        if len(children) > (room := max(limits.documents - self._listed, 0)):
            del children[room:]
            return limits.refusal("documents", "the number of sitemaps")
        return None

    def _children(self, children: list[Entry], parent: Document, place: Place) -> Iterator[Event]:
        """Read the children in order, while the next few are being downloaded."""
        all_chosen = place.is_chosen and parent.depth > 0
        wanted = self.choice.children_to_open(children, parent, all_chosen)
        self._listed += len(wanted)
        waiting, started = iter(wanted), set[str]()
        ahead: deque[tuple[Entry, Document, str | None, Response | None]] = deque()
        try:
            while not self._downloads.is_closed:
                while len(ahead) < 2 * self._options["concurrency"] and (
                    child := next(waiting, None)
                ):
                    path = place.path and self.folder.find(child.loc, place.path, place.root)
                    may_fetch = not path and (parent.is_fetched or self._options["follow"])
                    key, download = _key(child.loc), None
                    may_fetch = may_fetch and not child.loc.endswith(_CUT_MARK)
                    if may_fetch and key not in self.visited and key not in started:
                        url = without_credentials(child.loc)
                        download = self._downloads.start(url, parent.depth + 1)
                    started.add(key)
                    document = self._document(parent, child, path, not download)
                    ahead.append((child, document, path, download))
                if not ahead:
                    return
                if self.sharing.is_wanted:
                    jobs = (_job(*coming[1:]) for coming in ahead)
                    self.sharing.offer(list(filter(None, jobs)), len(ahead) + length_hint(waiting))
                child, document, path, download = ahead[0]
                is_chosen = all_chosen or self.choice.matches(child.loc)
                yield from self._child(
                    child, document, download, parent, Place(path, place.root, True, is_chosen)
                )
                self._downloads.release(ahead.popleft()[-1])
        finally:
            for *_, download in ahead:
                self._downloads.release(download)

    def _document(
        self, parent: Document, child: Entry, path: str | None, is_local: bool
    ) -> Document:
        url = without_credentials(child.loc)
        document = Document(path or url, parent=parent, lastmod=child.lastmod)
        return (
            replace(document, address=url, is_served=bool(self.base_url)) if is_local else document
        )

    def _child(
        self,
        child: Entry,
        document: Document,
        download: "Response | None",
        parent: Document,
        place: Place,
    ) -> Iterator[Event]:
        url = without_credentials(child.loc)
        if url.endswith(_CUT_MARK):
            document = Document(url[:-1], parent=parent)
            error = fetch_error("refused", f"its URL is longer than {_LONGEST_URL:,} characters")
            return self.tree(iter([Started(document), Failed(document, error)]), place)
        key = os.path.realpath(place.path) if place.path else _key(url)
        if key in self.visited:
            return iter([Reported(parent, [Diagnostic("document-repeated", url, parent.source)])])
        self.visited.add(key)
        if download:
            return self.tree(self.parse_download(document, download), place)
        chunks = file_chunks(place.path) if place.path else _missing(parent)
        return self.tree(self.parse(document, chunks), place)


def _job(document: Document, path: str | None, download: "Response | None") -> "Job | None":
    """A child that is whole and at hand, and so can go to a worker."""
    if download and download.is_done and not download.error:
        from .remote import as_fetched

        return as_fetched(document, download), download
    return (document, path) if path else None


def _key(url: str) -> str:
    """A URL's `document_key`. Most URLs are their own, and are then not held twice."""
    return url if (key := document_key(url)) == url else key


def _shortened(child: Entry) -> Entry:
    """Of a URL that is too long only the start is kept, with a mark that no URL can have."""
    if len(child.loc) <= _LONGEST_URL:
        return child
    return replace(child, loc=shown(without_credentials(child.loc), 200) + _CUT_MARK)


def _missing(index: Document) -> Iterator[bytes]:
    on_disk = index.source != "<stdin>"
    where = "is not in the index's folder" if on_disk else "cannot be read from standard input"
    ways = f"{option('follow=True')} fetches it, and {option('follow=False')} lists it"
    raise SourceError(f"this child sitemap {where}; {ways}")
    yield
