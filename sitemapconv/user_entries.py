"""Turns a caller's iterable of entries into events, under the rules for entries that were read."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from .formats.context import ReadContext
from .model.diagnostics.catalogue import Diagnostic
from .model.entries import Entry
from .model.errors import FormatError
from .options import ReadOptions
from .parse.events import Document, Entries, Event, Finished, Reported, Started, Work
from .parse.parser import Inspect, check_base_url
from .reader import Reader, runs_drawn_on
from .run import Run
from .sources.crawler import Crawler

_BATCH = 1000
_source = attrgetter("source")


def source_for(
    given: Any, format: str | None, options: ReadOptions, inspect: Inspect | None = None
) -> "Crawler | UserEntries":
    """The events of sources or of entries, as the first item shows.

    The strings of a list or a tuple are sources. Those of any other iterable are pages' URLs.
    """
    is_document = isinstance(given, str | bytes | bytearray | memoryview) or hasattr(given, "read")
    if isinstance(given, list | tuple):
        if not given or any(isinstance(item, Entry) for item in given):
            return UserEntries(given, options["base_url"])
    elif isinstance(given, Iterable) and not is_document:
        entries = UserEntries(given, options["base_url"])
        if not isinstance(first := entries.peek(), bytes | bytearray | memoryview | os.PathLike):
            return entries
        given = list(entries.items) if isinstance(first, os.PathLike) else entries.items
    return Crawler(given, format, options, inspect)


class UserEntries:
    """The events of entries and URL strings. A problem's line is the item's position, from 1.

    Entries that come from a reader, even through a generator, keep their documents, and what the
    reader could not read is reported here too.
    """

    def __init__(self, items: Iterable[Entry | str], base_url: str | None = None) -> None:
        if isinstance(items, str | bytes):
            raise TypeError("this takes an iterable of entries; to read a source, use convert()")
        check_base_url(base_url)
        self.items = iter(items)
        self._own = Document(address=base_url, is_served=bool(base_url))
        self._context = ReadContext(base_url=base_url)
        # Only a reader that is given as it is passes on the details of its feed.
        self._direct = Reader.run_of(items)
        self._runs: dict[Run, None] = {self._direct: None} if self._direct else {}
        self._documents: dict[str | None, Document] = {}
        self._started: set[int] = set()

    @property
    def name(self) -> str:
        return ", ".join(run.source.name for run in self._runs) or "<entries>"

    def notes(self) -> list[str]:
        return []

    def share(self, work: Work) -> None:
        """The entries are in this process already."""

    def close(self) -> None:
        """The iterable is the caller's to close."""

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

    def events(self) -> Iterator[Event]:
        position = usable = 0
        while batch := self._take(_BATCH):
            entries = batch if self._direct else _checked(batch, position + 1, self._context)
            position, usable = position + len(batch), usable + len(entries)
            if diagnostics := self._context.take_diagnostics():
                yield Reported(self._own, diagnostics)
            for source, group in groupby(entries, _source) if self._runs else [(None, entries)]:
                document = self._document_of(source)
                yield from self._start(document)
                yield Entries(document, list(group))
        if not usable and (lost := self._context.first_loss):
            raise FormatError(f"no entry is usable: {lost.message}")
        if self._own.number in self._started:
            yield Finished(replace(self._own, entries=usable))
        for run in self._runs:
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
            self._documents[source] = replace(found, feed=None)
        return self._documents[source]

    def _account_of(self, run: Run) -> Iterator[Event]:
        feed = run.feed if run is self._direct else None
        for document in run.documents.values():
            document = replace(document, feed=document.feed and feed)
            yield from self._start(document)
            yield Finished(document)
        unread = run.report.gaps
        if run.error:
            unread.setdefault(run.error.source or "", run.error.reason)
        yield Reported(self._own, [Diagnostic("unreadable", why, s) for s, why in unread.items()])


def _checked(items: list[Any], position: int, context: ReadContext) -> list[Entry]:
    """Valid entries for the items. A wrong type raises, and a wrong value is reported."""
    from .values.coercion import coerced, needs_nothing

    if set(map(type, items)) != {Entry}:
        items = [item if isinstance(item, Entry) else Entry(item) for item in items]
    if needs_nothing(items):
        return items
    entries = []
    for line, item in enumerate(items, position):
        if (entry := coerced(item, partial(context.value, line=line))).loc:
            entries.append(entry)
            context.consecutive_skips = 0
    return entries
