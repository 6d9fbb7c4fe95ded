"""What the reader of one document is given, and what it finds out. Only its parser sees this."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

from ..model.diagnostics.catalogue import INCOMPLETE_CODES, Diagnostic
from ..model.diagnostics.losses import LossKind, loss
from ..model.entries import Entry, FeedInfo, Record
from ..model.limits import DEFAULT_LIMITS, Limits
from ..model.wording import shown
from ..values.kinds import Kind, ValueContext
from ..values.patterns import Condition

_SKIP_CODES = INCOMPLETE_CODES | {"line-ignored", "outline-commented"}
# What PHP, WordPress, Python, Java and ASP.NET print when they give up halfway through a document.
_FAILURE = (
    r"(?i)(?:fatal|parse) error(?=:|</|\s*\Z)|uncaught [\w\\]{0,80}(?:error|exception)"
    r"|allowed memory size of|maximum execution time of|has been a critical error"
    r"|error establishing a database|traceback \(most recent|exception in thread"
    r"|internal server error|server error in '"
)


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


class ReadContext:
    """The caller's choices about one document, and the diagnostics and facts found in it."""

    def __init__(
        self,
        source: str | None = None,
        base_url: str | None = None,
        *,
        format: str | None = None,
        date_order: str | None = None,
        url_column: str | None = None,
        date_column: str | None = None,
        where: Sequence[Condition] = (),
        limits: Limits = DEFAULT_LIMITS,
        is_from_a_site: bool = False,
        has_sure_end: bool = True,
        wants_every_problem: bool = True,
        inspect: Callable[["ReadContext"], Any] | None = None,
    ) -> None:
        self.source = source
        self.values = ValueContext(base_url, date_order)
        self.given_format = format
        self.url_column, self.date_column, self.limits = url_column, date_column, limits
        self.where = where
        #: Whether it was fetched or listed by an index. If not, it is the user's own file.
        self.is_from_a_site = is_from_a_site
        #: If not, the bytes may have stopped early without any sign of it.
        self.has_sure_end = has_sure_end
        #: If not, problems past the first few of a code may be given as a count.
        self.wants_every_problem = wants_every_problem
        #: Makes the `Inspector` that is shown the elements of an XML document.
        self.inspect = inspect

        self.format: str | None = None
        self.feed: FeedInfo | None = None
        #: The fields that the document has a place for, where that is not up to its format.
        self.fields: frozenset[str] | None = None
        #: Whether an entry so far is a child sitemap that can be followed.
        self.lists_sitemaps = False
        #: The diagnostics that the parser has not handed on yet.
        self.diagnostics: list[Diagnostic] = []
        #: The first entry or part of the document that was lost.
        self.first_loss: Diagnostic | None = None
        #: How many entries or lines have been passed over since the last that was read.
        self.consecutive_skips = 0
        #: How many entries have been given, and how many passed over in all.
        self.entries = self.skips = 0
        self._reported: set[tuple[str, object]] = set()

    def problem(self, code: str, line: int | None, detail: object = "", count: int = 1) -> None:
        """Report a problem or a broken rule. An endless run of lost entries ends the document."""
        diagnostic = Diagnostic(code, str(detail), self.source, line, count)
        self.diagnostics.append(diagnostic)
        if code not in _SKIP_CODES:
            return
        if self.first_loss is None and code in INCOMPLETE_CODES:
            self.first_loss = diagnostic
        self.skips += count
        self.consecutive_skips += 1
        if self.consecutive_skips > max(self.limits.entry_elements, DEFAULT_LIMITS.entry_elements):
            self.consecutive_skips = 0
            what = f"{diagnostic.message}; the run of unusable entries"
            raise self.limits.refusal("entry_elements", what, line)

    def once(self, code: str, line: int | None, detail: object = "", key: object = None) -> None:
        """Report a problem that concerns the whole document, the first time that it is seen."""
        if (code, key) not in self._reported:
            self._reported.add((code, key))
            self.problem(code, line, detail)

    def notice_failure(self, text: str, line: int) -> bool:
        """Report text that is no part of an entry, if it says that the document's writer died."""
        if match := re.search(_FAILURE, text):
            said = re.sub(r"<[^<>]*>", "", text[match.start() : match.start() + 200])
            line += text.count("\n", 0, match.start())
            self.once("generator-failed", line, said.partition("\n")[0].strip())
        return bool(match)

    def lose(self, kind: LossKind, name: str, count: int = 1) -> None:
        """Count something that no field of an entry can hold."""
        self.diagnostics.append(loss(kind, name, count))

    def value(self, kind: Kind, name: str, text: str, line: int) -> Any:
        """Convert one text, and report what is wrong with it."""
        value, code = kind.read(text, self.values)
        if code:
            self.problem(code, line, describe(code, name, text))
        return value

    def take_diagnostics(self) -> list[Diagnostic]:
        """The diagnostics since the last call."""
        taken, self.diagnostics = self.diagnostics, []
        return taken


def describe(code: str, name: str, text: str) -> str:
    """The detail for a problem with a value."""
    if code in INCOMPLETE_CODES:
        return text.strip()
    return name if code == "value-empty" else f"{name} '{shown(text.strip())}'"
