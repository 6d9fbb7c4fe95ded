"""What all readers of one document share."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from .diagnostics.problems import CATALOGUE, message_for
from .diagnostics.report import Report
from .limits import DEFAULT_LIMITS, Limits
from .model import Entry, FeedInfo, Record
from .values.kinds import Kind, Setting
from .wording import shown

if TYPE_CHECKING:
    from .values.markup import Element
    from .xml.columns import Column


class Parsing(Record, frozen=True):
    """The caller's choices about how bytes are understood."""

    format: str | None = None
    encoding: str | None = None
    date_order: str | None = None
    url_column: str | None = None
    date_column: str | None = None
    limits: Limits = Limits()


class Observer(Protocol):
    """Sees what reading discards: element order, raw values and lines.

    An element stands on line `offset + element.sourceline`.
    """

    def entries(self, document: "Document", entries: Sequence[Entry], lines: Sequence[int]) -> None:
        """Entries were read, and begin on these lines."""

    def records(self, document: "Document", records: "Column", offset: int) -> None:
        """A batch of XML records was parsed, and is about to be read."""

    def element(self, document: "Document", element: "Element", offset: int) -> None:
        """A root's start tag, or an element that is no record, was parsed."""

    def finish(self, document: "Document") -> None:
        """The document was read to its end."""


class Document:
    """One document being read: where it came from, and what has been found out about it."""

    def __init__(
        self,
        source: str | None,
        base_url: str | None,
        parsing: Parsing,
        report: Report,
        observer: Observer | None = None,
    ) -> None:
        self.source = source
        self.base_url = base_url
        self.parsing = parsing
        self.limits = parsing.limits
        self.report = report
        self.observer = observer
        self.setting = Setting(base_url, parsing.date_order)
        self.format: str | None = None
        self.feed: FeedInfo | None = None
        #: What HTTP said of the bytes: their charset, and how often it compressed them.
        self.charset: str | None = None
        self.transport_layers = 0
        #: The fields that the document has a place for, where that is not up to its format.
        self.fields: frozenset[str] | None = None
        #: Bytes after decompression.
        self.size = 0
        #: The first lost entry or unread part, as (code, line, detail).
        self.first_loss: tuple[str, int | None, object] | None = None
        #: Problems up to this line were reported when the document was first read.
        self.quiet_until = self.last_problem_line = 0
        #: Whether `base_url` is where the document is really served.
        self.address_known = False
        #: Gives the name by which the XML reader knows a tag.
        self.name_of: Callable[[str], str] = str
        self.fetched = False
        #: Whether any entry so far has been a child sitemap.
        self.lists_sitemaps = False
        #: How many entries or lines have been passed over since the last that was read.
        self.barren = 0
        self._said: set[tuple[str, object]] = set()

    @property
    def wants_every_problem(self) -> bool:
        """Whether problems past the first few of a code need more than counting."""
        return bool(self.report.problems.listener or self.quiet_until)

    def problem(self, code: str, line: int | None, detail: object = "") -> None:
        """Report a problem."""
        if self.first_loss is None and code in LOST_CODES:
            self.first_loss = (code, line, detail)
        self.last_problem_line = max(self.last_problem_line, line or 0)
        if line is None or line > self.quiet_until:
            self.report.add(code, self.source, line, detail)
        self.barren += code in _BARREN_CODES
        if self.barren > max(self.limits.entry_elements, DEFAULT_LIMITS.entry_elements):
            self.barren = 0
            what = f"{message_for(code, detail)}; the run of unusable entries"
            raise self.limits.refusal("entry_elements", what, line)

    def once(self, code: str, line: int | None, detail: object = "", key: object = None) -> None:
        """Report a problem that concerns the whole document, the first time that it is seen."""
        if (code, key) not in self._said:
            self._said.add((code, key))
            self.problem(code, line, detail)

    def value(self, kind: Kind, name: str, text: str, line: int) -> Any:
        """Convert one text, and report what is wrong with it."""
        value, code = kind.read(text, self.setting)
        if code:
            self.problem(code, line, describe(code, name, text))
        return value

    def observed(self, entries: list[Entry], lines: Sequence[int]) -> Iterator[list[Entry]]:
        """Pass on a batch of entries that came from lines of text."""
        if entries:
            if self.observer:
                self.observer.entries(self, entries, lines)
            yield entries


class FormatReader(Protocol):
    """Turns the UTF-8 of one document into batches of entries."""

    def feed(self, data: bytes) -> Iterator[list[Entry]]:
        """Yield the entries that `data` completes."""

    def line_reached(self) -> int:
        """The line on which the text fed so far ends."""

    def close(self, cut_off: bool) -> Iterator[list[Entry]]:
        """Yield the rest. With `cut_off`, the bytes are known to have stopped early."""


LOST_CODES = frozenset(
    code for code, (effect, _) in CATALOGUE.items() if effect in ("skipped", "unread")
)
_BARREN_CODES = LOST_CODES | {"line-ignored"}


def describe(code: str, name: str, text: str) -> str:
    """The detail for a problem with a value."""
    if code in LOST_CODES:
        return text.strip()
    return name if code == "value-empty" else f"{name} '{shown(text.strip())}'"
