"""One pass over some documents: it filters their events, and keeps the account of them."""

from collections.abc import Generator, Iterator
from datetime import datetime
from itertools import chain
from typing import Any, Protocol, cast

from msgspec import Struct
from msgspec.structs import replace

from .filters.pipeline import Filters
from .filters.where import require_a_table
from .formats import FormatName
from .model.diagnostics.report import Report
from .model.entries import FeedInfo
from .model.errors import SitemapError
from .options import ReadOptions
from .parse.events import (
    Children,
    Digested,
    Document,
    Entries,
    Event,
    Reported,
    Started,
    Work,
    size_of,
)
from .values.columns import in_batches


class Sitemap(Struct):
    """One document that was read, or could not be. Its children follow it, one level deeper."""

    source: str
    depth: int = 0
    format: FormatName | None = None
    #: The pages or child sitemaps that it lists itself.
    entries: int = 0
    #: Bytes, after decompression.
    size: int = 0
    #: The date that its index gives it.
    lastmod: datetime | None = None
    error: str | None = None


class EventSource(Protocol):
    """Where a run's events come from: the crawler, or a caller's entries."""

    @property
    def name(self) -> str:
        """What to call it in a report."""

    def events(self) -> Iterator[Event]:
        """The events. Raises `SitemapError` if nothing is usable."""

    def notes(self) -> list[str]:
        """What is worth saying, once the events have ended."""

    def share(self, work: Work) -> None:
        """Let worker processes do `work` on whole documents, where that gains time."""

    def close(self) -> None:
        """Stop all work. Any thread may call this."""


class Run:
    """A source of events, its filters and its report. Every call is built on one."""

    def __init__(self, source: EventSource, options: ReadOptions, keeps_ids: bool = True) -> None:
        """Without `keeps_ids`, the result cannot tell apart entries that share a URL."""
        self.source = source
        self.report = Report(options["on_problem"], options["strict"])
        self.filters = Filters(options, self.report, keeps_ids)
        #: The latest copy of each document, by its number.
        self.documents: dict[int, Document] = {}
        #: What ended the run, if it could not be done.
        self.error: SitemapError | None = None
        #: Whether `where` was given, which is an error unless some document is a table.
        self.needs_a_table = bool(options.get("where"))
        self._first_feed: int | None = None
        self._on_progress = options.get("on_progress")
        self._is_sorted = bool(options["sort"])

    def share(self, work: Work) -> None:
        """Say what a worker may do with a document. Most filters forbid it."""
        if filtered := self.filters.before(work):
            self.source.share(filtered)

    def events(self) -> Generator[Event, None, None]:
        """The filtered events. However the generator ends, downloads stop."""
        recorded = self._recorded()
        try:
            yield from recorded if self.filters.are_idle else self.filters.apply(recorded)
            if self.needs_a_table:
                require_a_table(self.documents.values())
        except SitemapError as error:
            self.error = error
            raise
        finally:
            self.source.close()
            recorded.close()
        self.report.notes += self.source.notes()

    def checked_events(self) -> Generator[Event, None, None]:
        """The same, with strict mode's checks before each batch, and a warning at the end."""
        report, events = self.report, self.events()
        try:
            for event in events:
                if size := size_of(event):
                    report.check()
                    report.entries += size
                yield event
        except GeneratorExit:
            report.warn()
            raise
        finally:
            events.close()
        report.check()
        report.warn()

    def batches(self, events: Iterator[Event]) -> Iterator[Any]:
        """The lists of entries in the run's events, or what a worker has made of them."""
        wanted = (Entries, Digested)
        batches = (
            e.entries if isinstance(e, Entries) else e.value
            for e in events
            if isinstance(e, wanted)
        )
        # Sorting leaves tiny batches, which are joined.
        return in_batches(chain.from_iterable(batches)) if self._is_sorted else batches

    def _recorded(self) -> Generator[Event, None, None]:
        begun = listed = entries = 0
        for event in self.source.events():
            if isinstance(event, Reported):
                self.report.record(*event.diagnostics)
            else:
                self._remember(event.document)
            if self._on_progress:
                begun += isinstance(event, Started)
                listed += len(event.entries) if isinstance(event, Children) else 0
                if size := size_of(event):
                    entries += size
                    self._on_progress(begun, max(listed + 1, begun), entries)
            yield event

    def _remember(self, document: Document) -> None:
        if document.feed and self._first_feed is None:
            self._first_feed = document.number
        elif document.feed and self._first_feed != document.number:
            document = replace(document, feed=FeedInfo())  # Its details would only take memory.
        self.documents[document.number] = document
        self.report.sources.add(document.source or "")

    @property
    def first(self) -> Document:
        """The first document, or an empty one before there is any."""
        return next(iter(self.documents.values()), None) or Document()

    @property
    def feed(self) -> FeedInfo | None:
        """The details of the first feed among the documents."""
        feed = None if self._first_feed is None else self.documents[self._first_feed].feed
        return feed and self.filters.feed(feed)

    @property
    def sitemaps(self) -> list[Sitemap]:
        """The documents, as the library shows them."""
        return list(map(_as_sitemap, self.documents.values()))


def _as_sitemap(d: Document) -> Sitemap:
    format = cast(FormatName, d.format.name) or None
    return Sitemap(d.source or "", d.depth, format, d.entries, d.size, d.lastmod, d.unread)
