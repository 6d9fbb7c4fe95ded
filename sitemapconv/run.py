"""One pass over some sources: it filters their events, does the job, and keeps the account."""

from collections.abc import Generator, Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import Any, cast

from msgspec import Struct
from msgspec.structs import replace

from .filters.pipeline import Filters
from .filters.where import require_a_table
from .formats import FormatName
from .model.diagnostics.outcomes import Outcomes
from .model.diagnostics.report import Report
from .model.entries import Entry, FeedInfo
from .model.errors import SitemapError
from .net.address import Address
from .options import Settings
from .parse.events import Children, Document, Entries, Event, Reported, Started, size_of
from .parse.job import DocumentWork, Job
from .parse.parser import Inspect
from .sources.scheduler import Scheduler
from .sources.sequence import SourceSequence
from .sources.source import Source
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


class Run:
    """Some sources, their filters, a job and a report. Every call is built on one."""

    def __init__(
        self,
        sources: Sequence[Source],
        options: Settings,
        job: Job[Any] | None = None,
        *,
        inspect: Inspect | None = None,
        scheduler: Scheduler | None = None,
        keeps_ids: bool = True,
    ) -> None:
        """A `scheduler` that is given outlives the run, and is its owner's to close.

        Without `keeps_ids`, the result cannot tell apart entries that share a URL.
        """
        self.sources = sources
        self.report = Report(options["on_problem"], options["strict"])
        self.report.outcomes = Outcomes([source.name for source in sources])
        self.filters = Filters(options, self.report, keeps_ids)
        self.scheduler = scheduler or Scheduler(options)
        self._owns_scheduler = scheduler is None
        self._job = job
        self._sequence = SourceSequence(
            sources, options, self.scheduler, self._work(), inspect, self.filters.enough
        )
        #: The latest copy of each document, by its number.
        self.documents: dict[int, Document] = {}
        #: What ended the run, if it could not be done.
        self.error: SitemapError | None = None
        #: Whether `where` was given, which is an error unless some document is a table.
        self.needs_a_table = bool(options["where"])
        self._first_feed: int | None = None
        self._on_progress = options["on_progress"]
        self._is_sorted = bool(options["sort"])

    @property
    def name(self) -> str:
        """What to call the sources in a report."""
        return ", ".join(source.name for source in self.sources)

    @property
    def addresses(self) -> list[Address]:
        """Those of the sources that are fetched."""
        return [source.address for source in self.sources if source.address]

    @property
    def named_by_source(self) -> list[list[Address]]:
        """For each source, the addresses that its pages may be fetched with the trust of."""
        return [[source.address] if source.address else [] for source in self.sources]

    def start(self) -> None:
        """Begin to read the sites now, while the caller is busy with another run."""
        self._sequence.start()

    def stop(self) -> None:
        """Stop all downloads. Any thread may call this."""
        if self._owns_scheduler:
            self.scheduler.close()

    def events(self) -> Generator[Event, None, None]:
        """The events after the filters and the job. However the generator ends, downloads stop."""
        recorded = self._recorded()
        events = recorded if self.filters.are_idle else self.filters.apply(recorded)
        outcomes = self.report.outcomes
        try:
            for event in self._job(events) if self._job else events:
                if size := size_of(event):
                    outcomes.entries[event.document.source_number] += size
                yield event
            if self.needs_a_table:
                require_a_table(self.documents.values())
        except SitemapError as error:
            self.error = error
            if len(self.sources) == 1:
                outcomes.fail(0, error)
            raise
        finally:
            self.stop()
            recorded.close()
        self.report.notes += self._sequence.notes()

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

    def batches(self, events: Iterator[Event]) -> Iterator[list[Entry]]:
        """The lists of entries in the events of a run that has no job."""
        batches = (event.entries for event in events if isinstance(event, Entries))
        # Sorting leaves tiny batches, which are joined.
        return in_batches(chain.from_iterable(batches)) if self._is_sorted else batches

    def source_events(self) -> Iterator[Event]:
        """The events of the sources, before the filters."""
        return self._sequence.events(self.report.outcomes)

    def _work(self) -> DocumentWork | None:
        if self._job and (filters := self.filters.for_one_document()):
            return DocumentWork(filters, self._job)
        return None

    def _recorded(self) -> Generator[Event, None, None]:
        outcomes = self.report.outcomes
        begun = listed = entries = 0
        for event in self.source_events():
            if isinstance(event, Reported):
                self.report.record(*event.diagnostics)
                outcomes.record(event.document.source_number, event.diagnostics)
                if event.error:
                    outcomes.fail(event.document.source_number, event.error)
            else:
                self._remember(event.document)
            if self._on_progress:
                begun += isinstance(event, Started)
                listed += len(event.entries) if isinstance(event, Children) else 0
                if size := size_of(event):
                    entries += size
                    self._on_progress(begun, max(listed + len(self.sources), begun), entries)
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


def _as_sitemap(document: Document) -> Sitemap:
    return Sitemap(
        source=document.source or "",
        depth=document.depth,
        format=cast(FormatName, document.format.name) or None,
        entries=document.entries,
        size=document.size,
        lastmod=document.lastmod,
        error=document.unread,
    )
