"""What the reader of a format is given, and what it gives back."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

from msgspec import Struct

from ..model.entries import Entry, FeedInfo, Record
from ..model.limits import DEFAULT_LIMITS, Limits
from ..values.kinds import ValueContext
from ..values.patterns import Condition
from .problem_log import ProblemLog, ValueReader


class Found(Record, frozen=True):
    """Entries, and the lines that they begin on. XML gives lines only to an inspected document."""

    entries: list[Entry]
    lines: Sequence[int] = ()


class FormatReader(Protocol):
    """Turns the UTF-8 of one document into batches of entries."""

    def feed(self, data: bytes) -> Iterator[Found]:
        """Yield the entries that `data` completes."""

    def line_reached(self) -> int:
        """The line on which the text fed so far ends."""

    def close(self, cut_off: bool) -> Iterator[Found]:
        """Yield the rest. With `cut_off`, the bytes are known to have stopped early."""


class ReadSettings(Record, frozen=True):
    """What is settled about a document before it is read."""

    source: str | None = None
    base_url: str | None = None
    #: The format that the caller named.
    given_format: str | None = None
    date_order: str | None = None
    url_column: str | None = None
    date_column: str | None = None
    where: Sequence[Condition] = ()
    limits: Limits = DEFAULT_LIMITS
    #: Whether it was fetched or listed by an index. If not, it is the user's own file.
    is_from_a_site: bool = False
    #: If false, the bytes may have stopped early without any sign of it.
    has_sure_end: bool = True
    #: If false, the problems after the first few of each code may be given as a count.
    wants_every_problem: bool = True
    #: Makes the `Inspector` that is shown the elements of an XML document.
    inspect: Callable[["ReadContext"], Any] | None = None


class DocumentFacts(Struct):
    """What reading has found out about a document so far."""

    format: str | None = None
    feed: FeedInfo | None = None
    #: The fields that a table has columns for. In other formats, the format decides.
    fields: frozenset[str] | None = None
    #: Whether an entry so far is a child sitemap that can be followed.
    lists_sitemaps: bool = False
    #: How many entries have been given.
    entries: int = 0


class ReadContext:
    """The parts that a format's reader works with. Other code takes only the part that it needs."""

    __slots__ = ("facts", "log", "settings", "values")

    def __init__(self, settings: ReadSettings) -> None:
        self.settings = settings
        self.log = ProblemLog(settings.source, settings.limits)
        self.values = ValueReader(self.log, ValueContext(settings.base_url, settings.date_order))
        self.facts = DocumentFacts()
