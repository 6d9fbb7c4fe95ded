"""The account of one run: what came out, what went wrong and what was lost."""

import sys
import warnings
from typing import Any

from msgspec import structs

from ..errors import SitemapWarning, StrictError
from .catalogue import Diagnostic
from .losses import Losses
from .outcomes import Outcomes, SiteOutcome
from .problems import LOSING, OnProblem, Problem, Problems
from .skipped import Skipped

# A survey of many sites may have hundreds of problems, and a warning is one line.
_MOST_IN_A_WARNING = 10


class Report:
    """What a run did. `write()` and `convert()` return one, and a `Reader` has one."""

    def __init__(self, on_problem: OnProblem | None = None, strict: bool = False) -> None:
        self.entries = 0
        self.format: str | None = None
        self.files: list[str] = []
        self.problems = Problems(on_problem)
        self.losses = Losses()
        #: Each document that was not read in full, with the reason.
        self.unread: dict[str, str] = {}
        #: Facts that are no fault, such as how many URLs were rewritten.
        self.notes: list[str] = []
        #: The existing file that was kept, because the result was incomplete or empty.
        self.kept: str | None = None
        #: The address for the `Sitemap:` line of robots.txt, where it is known.
        self.sitemap_url: str | None = None
        #: The path or URL of each document that was read or tried.
        self.sources: set[str] = set()
        self.outcomes = Outcomes()
        self.strict = strict
        self._skipped: dict[str, Skipped] = {}
        self._on_problem = on_problem

    @property
    def complete(self) -> bool:
        """Whether every entry of every source came out."""
        return not self.problems.count("skipped", "unread")

    @property
    def sites(self) -> list[SiteOutcome]:
        """How each source turned out."""
        return self.outcomes.rows()

    @property
    def made_up(self) -> dict[str, int]:
        """The values that the target required and the source lacked, with counts."""
        return self.losses.totals("made-up")

    def record(self, *diagnostics: Diagnostic) -> None:
        """Take in problems and losses. Broken rules matter only to `validate`."""
        for diagnostic in diagnostics:
            effect = diagnostic.meaning.effect
            source = diagnostic.source or ""
            if effect == "unread":
                reason = diagnostic.reason or diagnostic.message
                self.unread.setdefault(source, reason)
            elif effect == "skipped":
                self._skipped[source] = self._skipped.get(source, Skipped()).adding(diagnostic)
            if effect == "loss":
                self.losses.record(diagnostic)
            elif effect != "rule":
                self.problems.record(diagnostic)

    @property
    def gaps(self) -> dict[str, str]:
        """Each document of which something is missing, with the reason as a snapshot stores it."""
        skipped = {
            source: skipped.encode()
            for source, skipped in self._skipped.items()
            if source not in self.unread
        }
        return self.unread | skipped

    @property
    def known_gaps(self) -> dict[str, tuple[int, int | None]]:
        """For each document whose skipped entries all have known URLs, their count and checksum."""
        stored = {source: Skipped.decode(reason) for source, reason in self.unread.items()}
        return {
            source: skipped
            for source, skipped in (self._skipped | stored).items()
            if skipped and skipped.checksum is not None
        }

    def check(self) -> None:
        """In strict mode, raise if anything has been wrong or lost so far."""
        if not self.strict:
            return
        if found := self.problems.sentences() + self.losses.sentences(self.format):
            error = StrictError("strict mode: " + "; ".join(found))
            error.report = self
            raise error

    def warn(self) -> None:
        """Make sure that the caller hears of whatever was lost."""
        lost = self.losses.sentences(self.format, verbose=True) if self.format else []
        if self.kept:
            lost.append(f"{self.kept} was not replaced; the result is in {self.files[-1]}")
        if self._on_problem:
            for sentence in lost:
                self._on_problem(Problem("field-lost", sentence, "dropped"))
            return
        problems = self.problems.sentences(LOSING) if self.problems.counts else []
        if len(problems) > _MOST_IN_A_WARNING:
            problems[_MOST_IN_A_WARNING:] = ["the report has the other problems"]
        if found := problems + lost:
            warnings.warn("; ".join(found), SitemapWarning, stacklevel=_caller_level())

    def as_dict(self) -> dict[str, Any]:
        """The report as plain data, as `--report` saves it."""
        return {
            "entries": self.entries,
            "format": self.format,
            "complete": self.complete,
            "files": self.files,
            "losses": dict(self.losses),
            "made_up": self.made_up,
            "loss_details": list(map(structs.asdict, self.losses.details)),
            "problem_counts": dict(self.problems.counts),
            "problems": list(map(structs.asdict, self.problems)),
            "unread": self.unread,
            "sites": [site._asdict() for site in self.sites],
            "notes": self.notes,
            "kept": self.kept,
            "sitemap_url": self.sitemap_url,
        }

    def __repr__(self) -> str:
        return (
            f"Report(entries={self.entries}, files={self.files}, "
            f"losses={self.losses}, problems={self.problems})"
        )

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_on_problem": None}


def _caller_level() -> int:
    """The `stacklevel` of the first frame outside this package."""
    frame = sys._getframe(1)
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("sitemapconv."):
        frame = frame.f_back
        level += 1
    return level
