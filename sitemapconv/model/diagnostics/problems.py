"""Problems as the library shows them, and a collection of cases that stays small."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar, cast

from ..entries import Record
from ..wording import counted, place, placed
from .catalogue import CATALOGUE, Diagnostic
from .code import Effect

EXAMPLES_FOR_EACH_CODE = 10
#: The effects that lose something, worst first.
LOSING: tuple[Effect, ...] = ("unread", "skipped", "dropped")
#: All effects, worst first.
EFFECTS: tuple[Effect, ...] = (*LOSING, "repaired", "note")
_PLACES_SHOWN = 3

View = TypeVar("View")


class Cases(Generic[View]):
    """Counts diagnostics by code, and keeps a view of the first few of each. Iterate for those."""

    def __init__(
        self,
        view: Callable[[Diagnostic], View],
        most_kept: int,
        listener: Callable[[View], object] | None,
    ) -> None:
        self.counts: Counter[str] = Counter()
        self._examples: list[View] = []
        self._view = view
        self._most_kept = most_kept
        self._listener = listener

    def record(self, diagnostic: Diagnostic) -> None:
        """Count a diagnostic, and show it to the listener."""
        self.counts[diagnostic.code] += diagnostic.count
        if self.counts[diagnostic.code] <= self._most_kept:
            self._examples.append(self._view(diagnostic))
        if self._listener:
            self._listener(self._view(diagnostic))

    def __iter__(self) -> Iterator[View]:
        return iter(self._examples)

    def __getitem__(self, index: int) -> View:
        return self._examples[index]

    def __len__(self) -> int:
        return len(self._examples)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({dict(self.counts)})"

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_listener": None}


class Problem(Record, frozen=True):
    """One thing wrong with a source, where it is, and what it cost."""

    code: str
    message: str
    effect: Effect
    source: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        return placed(self.source, self.line, f"{self.message} [{self.code}]")


OnProblem = Callable[[Problem], object]


def _as_problem(case: Diagnostic) -> Problem:
    effect = cast(Effect, case.meaning.effect)
    return Problem(case.code, case.message, effect, case.source, case.line)


class Problems(Cases[Problem]):
    """Counts every problem by code, and keeps the first ten of each. Iterate for those."""

    def __init__(self, listener: OnProblem | None = None) -> None:
        super().__init__(_as_problem, EXAMPLES_FOR_EACH_CODE, listener)

    def count(self, *effects: Effect) -> int:
        """How many problems had one of these effects; with none given, how many there were."""
        counts = self.counts.items()
        return sum(n for code, n in counts if CATALOGUE[code].effect in (effects or EFFECTS))

    def sentences(self, effects: tuple[Effect, ...] = EFFECTS, verbose: bool = False) -> list[str]:
        """One line for each code, worst first, with a count and the first few places."""
        groups: dict[str, list[Problem]] = {}
        for problem in sorted(self, key=lambda p: (EFFECTS.index(p.effect), p.code)):
            if problem.effect in effects:
                groups.setdefault(problem.code, []).append(problem)
        lines: list[str] = []
        for code, cases in groups.items():
            count = self.counts[code]
            # Each unread document has a reason of its own, so those are not merged.
            if verbose or cases[0].effect == "unread" or count == 1:
                lines += map(str, cases)
                if count > len(cases):
                    lines.append(f"and {count - len(cases):,} more [{code}]")
                continue
            others = list(dict.fromkeys(place(p.source, p.line) for p in cases))[1:_PLACES_SHOWN]
            also = f", also {', '.join(others)}" if others and all(others) else ""
            lines.append(f"{cases[0]} ({counted(count, 'time')}{also})")
        return lines
