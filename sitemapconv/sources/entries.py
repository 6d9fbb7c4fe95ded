"""Turns a caller's iterable of entries into events, under the rules for entries that were read."""

from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import Any, Protocol

from msgspec.structs import replace

from ..formats.context import ReadContext, ReadSettings
from ..model.diagnostics.catalogue import Diagnostic
from ..model.diagnostics.outcomes import Outcomes
from ..model.diagnostics.report import Report
from ..model.entries import FeedInfo
from ..model.errors import FormatError, SitemapError
from ..options import ParseOptions
from ..parse.events import Document, Entries, Event, Finished, Reported, Started
from ..parse.parser import check_base_url
from .crawl import Crawl
from .frames import is_frame, rows_of
from .source import Source

_BATCH = 1000
_source = attrgetter("source")


class Upstream(Protocol):
    """The run of a reader from which a caller's entries come."""

    documents: dict[int, Document]
    report: Report
    error: SitemapError | None

    @property
    def name(self) -> str: ...

    @property
    def feed(self) -> FeedInfo | None: ...


class HasUpstream:
    """The base of a reader, by which it is known when it is given as entries."""

    def upstream(self) -> Upstream:
        """The reader's run. This is for the package's own use."""
        raise NotImplementedError


def holds_rows(given: object) -> bool:
    """Whether this is a frame. A reader is an Arrow stream too, but has more to give as entries."""
    return is_frame(given) and not isinstance(given, HasUpstream)


#: While a call such as `write()` takes items from an iterable, this collects the runs of the
#: readers that the iterable draws on. That is how their documents get through a generator.
runs_drawn_on: ContextVar[dict[Upstream, None] | None] = ContextVar("runs_drawn_on", default=None)


class UserEntries(Source):
    """The events of a caller's items or frame. A problem's line is the item's position, from 1.

    Entries that come from a reader, even through a generator, keep their documents, and what the
    reader could not read is reported here too.
    """

    def __init__(
        self, items: Any, base_url: str | None = None, reading: ParseOptions | None = None
    ) -> None:
        """`reading` is given by a call that expects a source. A string is then no page."""
        if isinstance(items, str | bytes):
            raise TypeError("this takes an iterable of entries; to read a source, use convert()")
        if isinstance(items, Mapping) and "loc" in items:
            raise TypeError("this takes a dictionary for each entry, in a list; or a data frame")
        check_base_url(base_url)
        self.items: Iterator[Any] = rows_of(items) if holds_rows(items) else iter(items)
        self._own = Document(address=base_url, is_served=bool(base_url))
        self._reading = reading
        given: ParseOptions = reading or {}
        settings = ReadSettings(
            base_url=base_url,
            date_order=given.get("date_order"),
            url_column=given.get("url_column"),
            date_column=given.get("date_column"),
        )
        self._context = ReadContext(settings=settings)
        # Only a reader that is given as it is passes on the details of its feed.
        self._direct = items.upstream() if isinstance(items, HasUpstream) else None
        self._runs: dict[Upstream, None] = {self._direct: None} if self._direct else {}
        self._documents: dict[str | None, Document] = {}
        self._started: set[int] = set()

    @property
    def name(self) -> str:
        return ", ".join(run.name for run in self._runs) or "<entries>"

    @property
    def outcomes(self) -> Outcomes | None:
        """How the sources of the reader turned out, if a reader was given as it is."""
        return self._direct.report.outcomes if self._direct else None

    def peek(self) -> object:
        """The first item, or None. It is not used up."""
        first = self._take(1)
        self.items = chain(first, self.items)
        return first[0] if first else None

    def _take(self, count: int) -> list[Any]:
        token = runs_drawn_on.set(self._runs)
        try:
            return list(islice(self.items, count))
        finally:
            runs_drawn_on.reset(token)

    def events(self, crawl: Crawl) -> Iterator[Event]:
        from .items import Items

        items = Items(self._context, takes_urls=self._reading is None)
        usable = 0
        while batch := self._take(_BATCH):
            entries = batch if self._direct else items.entries(batch)
            usable += len(entries)
            if diagnostics := self._context.log.take_diagnostics():
                yield Reported(self._own, diagnostics)
            for source, group in groupby(entries, _source) if self._runs else [(None, entries)]:
                document = self._document_of(source)
                yield from self._start(document)
                yield Entries(document, list(group))
        if not usable and (lost := self._context.log.first_loss):
            raise FormatError(f"no entry is usable: {lost.message}")
        if self._own.number in self._started:
            yield Finished(replace(self._own, entries=usable))
        for run in self._runs:
            # A reader that raised has told the caller, who chose to go on without it.
            if run is self._direct or not run.error:
                yield from self._account_of(run)

    def _start(self, document: Document) -> Iterator[Event]:
        if document.number not in self._started:
            self._started.add(document.number)
            yield Started(document)

    def _document_of(self, source: str | None) -> Document:
        """The document that a reader found these entries in. The newest ones are the likeliest."""
        if source not in self._documents:
            known = (d for run in reversed(self._runs) for d in reversed(run.documents.values()))
            found = next(
                (d for d in known if d.source == source or d.format.is_snapshot), self._own
            )
            self._documents[source] = replace(found, feed=None, source_number=0)
        return self._documents[source]

    def _account_of(self, run: Upstream) -> Iterator[Event]:
        feed = run.feed if run is self._direct else None
        for document in run.documents.values():
            document = replace(document, feed=document.feed and feed, source_number=0)
            yield from self._start(document)
            yield Finished(document)
        unread = run.report.gaps
        if run.error:
            unread.setdefault(run.error.source or "", run.error.reason)
        yield Reported(self._own, [Diagnostic("unreadable", why, s) for s, why in unread.items()])
