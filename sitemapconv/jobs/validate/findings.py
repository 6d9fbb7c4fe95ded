"""The result of `validate`: its diagnostics, seen as findings."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date

from msgspec import Struct

from ...model.diagnostics.catalogue import CATALOGUE, Diagnostic, title_of
from ...model.diagnostics.code import Severity
from ...model.diagnostics.problems import Cases
from ...model.diagnostics.report import Report
from ...model.entries import Record
from ...model.errors import OptionError
from ...model.wording import placed, shown
from ...values.patterns import comma_separated

_EXAMPLES_FOR_EACH_CODE, _LISTED_IN_THE_AUDIT = 100, 1000


class Finding(Record, frozen=True):
    """One fault, where it is, and how to fix it."""

    source: str | None
    line: int | None
    severity: Severity
    code: str
    message: str
    fix: str
    #: The page that it is about, if it is about one.
    url: str | None = None

    def __str__(self) -> str:
        return placed(self.source, self.line, f"{self.severity}: {self.message} [{self.code}]")


OnFinding = Callable[[Finding], object]
# Records a rule that an entry of the current batch breaks: its position, the code and the detail.
Flag = Callable[[int, str, object], None]


class _Kind(Struct):
    """The findings of one code and severity, as the audit lists them."""

    severity: Severity
    code: str
    title: str
    count: int = 0
    cases: list[Diagnostic] = []


def _severity(case: Diagnostic) -> Severity:
    return case.severity or case.meaning.severity


def _as_finding(case: Diagnostic) -> Finding:
    line, severity = case.line or 1, _severity(case)
    return Finding(case.source, line, severity, case.code, case.message, case.fix, case.url)


class Validation:
    """The result of `validate()`. It is true if `ok`, and an iterable of `findings`."""

    report: Report
    #: What was validated.
    name = ""
    #: How many of the listed pages were checked. It is None if pages were not fetched.
    pages: int | None = None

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
        self._kinds: dict[tuple[Severity, str], _Kind] = {}

    @property
    def failed(self) -> bool:
        """Whether there is an error or, in strict mode, a warning of a fault."""
        faults = self.warnings - self.counts["page-unchecked"]
        return bool(self.errors or (self._strict and faults))

    @property
    def unchecked(self) -> int:
        """How many pages could not be checked, as after a 429 or a bot challenge."""
        return self.report.problems.counts["page-unchecked"]

    @property
    def ok(self) -> bool:
        """Whether it has not failed, and no page was left unchecked."""
        return not self.failed and not self.unchecked

    @property
    def findings(self) -> list[Finding]:
        """The first hundred findings of each code."""
        return list(self._cases)

    def record(self, *diagnostics: Diagnostic) -> None:
        """Take in broken rules, and what the reader had to repair or skip."""
        for case in diagnostics:
            if case.code not in self._ignored and case.meaning.effect != "loss":
                is_error = (severity := _severity(case)) == "error"
                self.errors += case.count if is_error else 0
                self.warnings += 0 if is_error else case.count
                self._cases.record(case)
                if not (kind := self._kinds.get(key := (severity, case.code))):
                    kind = self._kinds[key] = _Kind(*key, title_of(case.code))
                kind.count += case.count
                if kind.count <= _LISTED_IN_THE_AUDIT or not kind.cases:
                    kind.cases.append(case)

    def html(self) -> str:
        """A self-contained audit: each kind of finding, with its fix and its first 1,000 pages."""
        from ...html.names import listed, source_name
        from ...html.pages import render

        kinds = sorted(self._kinds.values(), key=lambda kind: (kind.severity, -kind.count))
        name = shown(listed(map(source_name, self.name.split(", "))))
        return render("audit.html", v=self, name=name, kinds=kinds, today=date.today())

    def __bool__(self) -> bool:
        return self.ok

    def __iter__(self) -> Iterator[Finding]:
        return iter(self._cases)

    def __repr__(self) -> str:
        totals = f"errors={self.errors}, warnings={self.warnings}"
        return f"Validation({totals}, counts={dict(self.counts)})"
