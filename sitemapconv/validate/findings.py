"""The result of `validate`: its diagnostics, seen as findings."""

from collections.abc import Callable, Iterator, Sequence

from ..diagnostics.catalogue import CATALOGUE, Diagnostic, Severity
from ..diagnostics.problems import Cases
from ..diagnostics.report import Report
from ..errors import OptionError
from ..model import Record
from ..values.patterns import comma_separated
from ..wording import placed

_EXAMPLES_FOR_EACH_CODE = 100


class Finding(Record, frozen=True):
    """One fault, where it is, and how to fix it."""

    source: str | None
    line: int | None
    severity: Severity
    code: str
    message: str
    fix: str

    def __str__(self) -> str:
        return placed(self.source, self.line, f"{self.severity}: {self.message} [{self.code}]")


OnFinding = Callable[[Finding], object]
# Records a broken rule in the current document: its code, its line and its detail.
Flag = Callable[[str, int | None, object], None]


def _as_finding(case: Diagnostic) -> Finding:
    severity = case.severity or case.meaning.severity
    return Finding(case.source, case.line or 1, severity, case.code, case.message, case.fix)


class Validation:
    """The result of `validate()`. It is true if `ok`, and an iterable of `findings`."""

    report: Report

    def __init__(
        self, ignore: str | Sequence[str], on_finding: OnFinding | None, strict: bool
    ) -> None:
        self._ignored = comma_separated(ignore)
        if unknown := self._ignored.difference(CATALOGUE):
            raise OptionError(f"there is no code '{min(unknown)}' to ignore")
        self._strict = strict
        self._cases = Cases(_as_finding, _EXAMPLES_FOR_EACH_CODE, on_finding)
        self.counts = self._cases.counts
        self.errors = self.warnings = self.entries = self.sitemaps = 0

    @property
    def ok(self) -> bool:
        """Whether there is no error and, in strict mode, no warning."""
        return not self.errors and not (self._strict and self.warnings)

    @property
    def findings(self) -> list[Finding]:
        """The first hundred findings of each code."""
        return list(self._cases)

    def record(self, *diagnostics: Diagnostic) -> None:
        """Take in broken rules, and what the reader had to repair or skip."""
        for case in diagnostics:
            if case.code not in self._ignored and case.meaning.effect != "loss":
                is_error = (case.severity or case.meaning.severity) == "error"
                self.errors += case.count if is_error else 0
                self.warnings += 0 if is_error else case.count
                self._cases.record(case)

    def __bool__(self) -> bool:
        return self.ok

    def __iter__(self) -> Iterator[Finding]:
        return iter(self._cases)

    def __repr__(self) -> str:
        totals = f"errors={self.errors}, warnings={self.warnings}"
        return f"Validation({totals}, counts={dict(self.counts)})"
