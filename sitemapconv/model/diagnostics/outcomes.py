"""How each source of a run turned out."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import FailureKind, SitemapError
from .catalogue import INCOMPLETE_CODES, Diagnostic


class SiteOutcome(NamedTuple):
    """One source. If it is not `complete`, the other fields describe its first failure."""

    source: str
    #: How many entries it added to the result.
    entries: int
    complete: bool
    kind: FailureKind | None = None
    status: int | None = None
    retry_after: float | None = None
    error: str | None = None


class Outcomes:
    """Collects the outcomes. A source's number is its position among the names."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        self._names = names
        self.entries: Counter[int] = Counter()
        #: How many of the sources the run has come to.
        self.reached = 0
        self._failures: dict[int, SiteOutcome] = {}
        self._settled: dict[int, SiteOutcome] = {}
        self._losses: dict[int, str] = {}

    def fail(self, number: int, error: SitemapError) -> None:
        """A document of the source, or the whole of it, could not be read."""
        name = self._names[number]
        reason = error.reason if error.source in (None, name) else str(error)
        failure = SiteOutcome(name, 0, False, error.kind, error.status, error.retry_after, reason)
        self._failures.setdefault(number, failure)

    def record(self, number: int, diagnostics: Sequence[Diagnostic]) -> None:
        """Take the problems of one of the source's documents."""
        for diagnostic in diagnostics:
            if diagnostic.code in INCOMPLETE_CODES and number not in self._losses:
                self._losses[number] = diagnostic.message

    def settle(self, number: int, outcome: SiteOutcome) -> None:
        """Set a source's outcome directly, for a job that works it out by itself."""
        self._settled[number] = outcome

    def rows(self) -> list[SiteOutcome]:
        """A row for each source, in the order in which they were named."""
        return [self._row(number, name) for number, name in enumerate(self._names)]

    def _row(self, number: int, name: str) -> SiteOutcome:
        if number in self._settled:
            return self._settled[number]
        if number in self._failures:
            return self._failures[number]._replace(entries=self.entries[number])
        error = self._losses.get(number) if number < self.reached else "it has not been read"
        return SiteOutcome(name, self.entries[number], error is None, error=error)
