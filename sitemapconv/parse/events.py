"""The stream that every command consumes: documents, each with its entries and diagnostics.

A document's events are `Started`, then batches and `Reported`, and last `Finished` or `Failed`.
The events of its children follow. Only sorting and merging move entries out of this order.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import compress, count
from typing import Any, Self

from msgspec import Struct, field

from ..formats import UNKNOWN, Format
from ..model.diagnostics.catalogue import Diagnostic
from ..model.entries import Entry, FeedInfo
from ..model.errors import SitemapError


class Document(Struct, frozen=True):
    """What is known of a document. Each event has its own copy, with what was known by then."""

    #: The path or URL by which entries and messages name it.
    source: str | None = None
    #: What its relative URLs resolve against, and whether it is really served there.
    address: str | None = None
    is_served: bool = False
    is_fetched: bool = False
    #: Whether the user named it. If not, a search of a site, an index or a link led to it.
    is_named: bool = False
    #: Whether its bytes are still being made, as in a pipe, so that nothing waits for their end.
    is_streaming: bool = False
    #: The index that lists it, and the date that the index gives it.
    parent: "Document | None" = None
    lastmod: datetime | None = None
    #: What HTTP said of the bytes: their charset, and whether it compressed them.
    charset: str | None = None
    is_compressed_in_transit: bool = False
    #: False if only the closing of the connection ended it, as a broken download would too.
    has_sure_end: bool = True

    format: Format = UNKNOWN
    #: The fields that it has a place for, where that is not up to its format.
    columns: frozenset[str] | None = None
    feed: FeedInfo | None = None
    #: Whether it has listed a child sitemap that can be followed.
    lists_sitemaps: bool = False
    #: The pages and child sitemaps that it has listed, and its bytes after decompression.
    entries: int = 0
    size: int = 0
    #: Why it was not read in full.
    unread: str | None = None
    #: The position of its source among those of the run.
    source_number: int = 0
    #: The same in all copies.
    number: int = field(default_factory=count().__next__)

    @property
    def depth(self) -> int:
        """How many indexes are above it."""
        return self.parent.depth + 1 if self.parent else 0

    @property
    def indexes(self) -> "list[Document]":
        """The indexes that led to it, the nearest first."""
        return [self.parent, *self.parent.indexes] if self.parent else []

    @property
    def fields(self) -> frozenset[str]:
        """The fields that it has a place for."""
        return self.columns or frozenset(self.format.holds)


class Event(Struct, frozen=True):
    """Something that happened while a document was read."""

    document: Document


class Started(Event, frozen=True):
    """The document is about to be read."""


class Listed(Event, frozen=True):
    """Some of the document's entries. `lines` is empty unless the document is being validated."""

    entries: list[Entry]
    lines: Sequence[int] = ()
    #: The URL that each entry had before it was rewritten. It is empty if there is no rule.
    originals: Sequence[str] = ()

    def only(self, wanted: Iterable[object]) -> Self:
        """The same event, with the entries for which `wanted` has a true value."""
        wanted = list(wanted)
        columns: list[Any] = [self.entries, self.lines, self.originals]
        return type(self)(self.document, *(list(compress(column, wanted)) for column in columns))


class Entries(Listed, frozen=True):
    """Entries that belong to the result."""


class Children(Listed, frozen=True):
    """Child sitemaps that are followed, and are therefore no part of the result."""


class OutsidePeriod(Listed, frozen=True):
    """Entries that only their date keeps out of the result. A diff needs them."""


class Partial(Event, frozen=True):
    """A partial result: what a `Job` made of `count` entries, in place of their `Entries`."""

    count: int
    result: Any


class Reported(Event, frozen=True):
    """Problems, losses and broken rules. They come before the entries that they concern."""

    diagnostics: Sequence[Diagnostic]
    #: The error, if they say that the document is lost.
    error: SitemapError | None = None


class Finished(Event, frozen=True):
    """The document was read to its end, which may have been cut off."""


class Unchanged(Finished, frozen=True):
    """The document is the one that the crawl's cache knows, so it was not parsed."""


class Failed(Event, frozen=True):
    """An error ended the document, perhaps after some entries."""

    error: SitemapError


#: A step that needs only the events of one document. It must be picklable.
Work = Callable[[Iterator[Event]], Iterator[Event]]


def size_of(event: Event) -> int:
    """How many entries an event adds to the result."""
    if isinstance(event, Entries):
        return len(event.entries)
    return event.count if isinstance(event, Partial) else 0
