"""The result of `validate`: the counts of its findings, and the first of each kind."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...model.diagnostics.catalogue import CATALOGUE, Diagnostic
from ...model.diagnostics.report import Report
from ...model.errors import OptionError
from ...values.patterns import comma_separated
from .audit import Audit, Overlap
from .baseline import Baseline
from .finding import NOT_FETCHED, Finding, OnFinding, PageFacts, Since, as_finding, severity_of

_EXAMPLES_FOR_EACH_CODE = 100
#: These say that something was not checked, and not that it is wrong.
NO_FAULTS = ("page-unchecked", "crawl-cut-short")


class Validation:
    """The result of `validate()`. It is true if `ok`, and an iterable of `findings`."""

    report: Report
    #: What was validated.
    name = ""
    #: How many of the listed pages were checked. It is None if pages were not fetched.
    pages: int | None = None
    #: How the listed and the linked pages overlap. It is None if the site was not crawled.
    overlap: Overlap | None = None

    def __init__(
        self,
        ignore: str | Sequence[str],
        on_finding: OnFinding | None,
        strict: bool,
        baseline: Baseline | None = None,
    ) -> None:
        self.ignored = comma_separated(ignore)
        if unknown := self.ignored.difference(CATALOGUE):
            raise OptionError(f"there is no code '{min(unknown)}' to ignore")
        self.counts: Counter[str] = Counter()
        self.errors = self.warnings = self.entries = self.sitemaps = 0
        #: The same counts without the findings that the baseline has too.
        self.new_counts: Counter[str] = Counter()
        self.new_errors = self.new_warnings = 0
        #: The findings of the baseline that this run has checked again, and no longer has.
        self.fixed: list[Finding] = []
        #: Those that it does not have either, but could not check again.
        self.not_rechecked: list[Finding] = []
        self.has_baseline = baseline is not None
        #: Whether a server failed to give a sitemap that it may well have.
        self.had_outage = False
        #: How many listed pages failed as if their server were down, if they were many.
        self.pages_in_outage = 0
        #: The pages that failed in the baseline's run.
        self.known_broken = baseline.broken_pages if baseline else frozenset()
        #: The sitemaps that were not read in full.
        self.unread_sitemaps: set[str | None] = set()
        self._baseline = baseline
        self._on_finding = on_finding
        self._strict = strict
        self._examples: list[Finding] = []
        self._example_counts: Counter[tuple[str, Since | None]] = Counter()
        self._audit = Audit()

    @property
    def failed(self) -> bool:
        """Whether there is a new error or, in strict mode, a new warning of a fault."""
        faults = self.new_warnings - sum(self.new_counts[code] for code in NO_FAULTS)
        return bool(self.new_errors or (self._strict and faults))

    @property
    def unchecked(self) -> int:
        """How many pages could not be checked, as after a 429 or a bot challenge."""
        return self.report.problems.counts["page-unchecked"] - self.pages_in_outage

    @property
    def ok(self) -> bool:
        """Whether it has not failed, and nothing was left unchecked."""
        is_cut_short = self.overlap is not None and not self.overlap.is_complete
        met_an_outage = self.had_outage or self.pages_in_outage
        return not (self.failed or self.unchecked or met_an_outage or is_cut_short)

    @property
    def findings(self) -> list[Finding]:
        """The first hundred findings of each code. New and known ones are counted apart."""
        return list(self._examples)

    def record(self, case: Diagnostic, facts: PageFacts = NOT_FETCHED) -> None:
        """Take in a broken rule, or something that the reader had to repair or skip."""
        if case.meaning.effect == "unread" and case.meaning.needs != "crawl":
            self.unread_sitemaps.add(case.source)
        if case.code in self.ignored or case.meaning.effect == "loss":
            return
        since = self._baseline.since(case) if self._baseline else None
        self._count(case, is_new=since != "known")
        self._audit.add(case, facts, since)
        if self._example_counts[case.code, since] < _EXAMPLES_FOR_EACH_CODE:
            self._example_counts[case.code, since] += 1
            self._examples.append(as_finding(case, facts, since))
        if self._on_finding:
            self._on_finding(as_finding(case, facts, since))

    def _count(self, case: Diagnostic, is_new: bool) -> None:
        errors = case.count if severity_of(case) == "error" else 0
        warnings = case.count - errors
        self.counts[case.code] += case.count
        self.errors += errors
        self.warnings += warnings
        if is_new:
            self.new_counts[case.code] += case.count
            self.new_errors += errors
            self.new_warnings += warnings

    def html(self) -> str:
        """A self-contained audit: each kind of finding, with its fix and its first 1,000 pages."""
        return self._audit.html(self.name, self.fixed, len(self.unread_sitemaps), self)

    def __bool__(self) -> bool:
        return self.ok

    def __iter__(self) -> Iterator[Finding]:
        return iter(self._examples)

    def __repr__(self) -> str:
        totals = f"errors={self.errors}, warnings={self.warnings}"
        return f"Validation({totals}, counts={dict(self.counts)})"

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_on_finding": None, "_baseline": None}
