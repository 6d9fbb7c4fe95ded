"""What did not reach the output, and what the output holds that the source did not say."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal, cast

from ..entries import Record
from ..wording import counted, shown
from .catalogue import Diagnostic

# The catalogue describes each kind, under the code "loss-KIND".
LossKind = Literal["field", "value", "column", "minor", "made-up"]

# A hostile document can hold any number of distinct element names.
_MOST_NAMES = 500


class Loss(Record, frozen=True):
    """`name` was lost, changed or made up `count` times."""

    kind: LossKind
    name: str
    count: int
    reason: str = ""


def loss(kind: LossKind, name: str, count: int = 1, reason: str = "") -> Diagnostic:
    """The diagnostic for a loss."""
    return Diagnostic(f"loss-{kind}", name, count=count, reason=reason)


class Losses(Mapping[str, int]):
    """Maps each lost field or element to a count. `details` adds reasons and made-up values."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[LossKind, str, str]] = Counter()
        self.dropped: frozenset[str] = frozenset()

    def record(self, lost: Diagnostic) -> None:
        """Count a loss that a reader found."""
        kind = cast(LossKind, lost.code.removeprefix("loss-"))
        self.add(kind, lost.detail, lost.count, lost.reason)

    def add(self, kind: LossKind, name: str, count: int = 1, reason: str = "") -> None:
        """Count a loss, unless the user asked for its field to be dropped."""
        field = "extra" if name.startswith("<") else name.partition(".")[0]
        if not count or (kind != "made-up" and field in self.dropped):
            return
        key = (kind, shown(name, 60), reason)
        if key not in self._counts and kind == "minor" and len(self._counts) >= _MOST_NAMES:
            key = (kind, "<other elements>", "")
        self._counts[key] += count

    @property
    def details(self) -> list[Loss]:
        """Every loss and made-up value."""
        return [Loss(kind, name, n, why) for (kind, name, why), n in self._counts.items()]

    def totals(self, *kinds: LossKind) -> dict[str, int]:
        """The count for each name, over these kinds of loss."""
        totals: Counter[str] = Counter()
        for (kind, name, _), count in self._counts.items():
            if kind in kinds:
                totals[name] += count
        return dict(totals)

    def sentences(self, target: str | None, verbose: bool = False) -> list[str]:
        """A few lines that sum everything up. Minor elements are named only when `verbose`."""
        fields = [f"{name} ({counted(n, 'entry')})" for name, n in self.totals("field").items()]
        minor = self.totals("minor")
        others = [f"{name} ({n:,})" for name, n in self.totals("column").items()]
        if minor and (verbose or len(minor) <= 2):
            others += [f"{name} ({n:,})" for name, n in sorted(minor.items())]
        elif minor:
            others.append(f"{counted(len(minor), 'minor element')} (-v lists them)")
        clauses = [f"{target} cannot hold {', '.join(fields)}"] if fields else []
        clauses += [f"not kept: {', '.join(others)}"] if others else []
        lines = ["; ".join(clauses)] if clauses else []
        details = self.details
        lines += [f"{d.name}: {d.reason} ({d.count:,})" for d in details if d.kind == "value"]
        if made_up := [d for d in details if d.kind == "made-up"]:
            parts = []
            for value in made_up:
                count = "" if value.count == 1 else f"{value.count:,}, "
                parts.append(f"{value.name} ({count}{value.reason})")
            lines.append(f"made up for {target}: " + ", ".join(parts))
        return lines

    def _lost(self) -> dict[str, int]:
        return self.totals("field", "value", "column", "minor")

    def __getitem__(self, name: str) -> int:
        return self._lost()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._lost())

    def __len__(self) -> int:
        return len(self._lost())

    def __repr__(self) -> str:
        return f"Losses({self._lost()})"
