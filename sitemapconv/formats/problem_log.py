"""Collects the problems of one document, and converts its values while it reports theirs."""

import re
from typing import Any

from msgspec import Struct

from ..model.diagnostics.catalogue import INCOMPLETE_CODES, Diagnostic
from ..model.diagnostics.losses import LossKind, loss
from ..model.limits import DEFAULT_LIMITS, Limits
from ..model.wording import shown
from ..values.kinds import Kind, ValueContext

_SKIP_CODES = INCOMPLETE_CODES | {"line-ignored", "outline-commented"}
# What PHP, WordPress, Python, Java and ASP.NET print when they fail halfway through a document.
_FAILURE = (
    r"(?i)(?:fatal|parse) error(?=:|</|\s*\Z)|uncaught [\w\\]{0,80}(?:error|exception)"
    r"|allowed memory size of|maximum execution time of|has been a critical error"
    r"|error establishing a database|traceback \(most recent|exception in thread"
    r"|internal server error|server error in '"
)


class ProblemLog(Struct):
    """The problems and losses of one document, until they are handed on."""

    #: The name of the document, which each problem carries.
    source: str | None = None
    #: These bound how many entries in a row may be skipped.
    limits: Limits = DEFAULT_LIMITS
    #: The diagnostics that have not been handed on yet.
    diagnostics: list[Diagnostic] = []
    #: The first entry or part of the document that was lost.
    first_loss: Diagnostic | None = None
    #: How many entries or lines have been skipped in all, and since the last one that was read.
    skips: int = 0
    consecutive_skips: int = 0
    #: The code and key of each problem that `once` has reported.
    reported_once: set[tuple[str, object]] = set()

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
        if (code, key) not in self.reported_once:
            self.reported_once.add((code, key))
            self.problem(code, line, detail)

    def notice_failure(self, text: str, line: int) -> bool:
        """If stray text is a generator's error message, report it and return True."""
        if match := re.search(_FAILURE, text):
            said = re.sub(r"<[^<>]*>", "", text[match.start() : match.start() + 200])
            line += text.count("\n", 0, match.start())
            self.once("generator-failed", line, said.partition("\n")[0].strip())
        return bool(match)

    def lose(self, kind: LossKind, name: str, count: int = 1) -> None:
        """Count something that no field of an entry can hold."""
        self.diagnostics.append(loss(kind, name, count))

    def take_diagnostics(self) -> list[Diagnostic]:
        """The diagnostics since the last call."""
        taken = self.diagnostics
        self.diagnostics = []
        return taken


class ValueReader(Struct):
    """Converts texts to values, and reports what is wrong with them to a log."""

    log: ProblemLog
    #: A reader replaces this when the document states its own base URL or shows its date order.
    context: ValueContext = ValueContext()

    @property
    def base(self) -> str | None:
        """The URL against which relative links are resolved."""
        return self.context.base

    def read(self, kind: Kind, name: str, text: str, line: int) -> Any:
        """Convert one text. `name` is what a message calls the field."""
        value, code = kind.read(text, self.context)
        if code:
            self.log.problem(code, line, describe(code, name, text))
        return value


def describe(code: str, name: str, text: str) -> str:
    """The detail for a problem with a value."""
    if code in INCOMPLETE_CODES:
        return text.strip()
    return name if code == "value-empty" else f"{name} '{shown(text.strip())}'"
