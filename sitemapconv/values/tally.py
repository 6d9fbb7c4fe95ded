"""Counts by key, in bounded memory."""

from collections import Counter
from collections.abc import Iterable, Mapping

MOST_KEYS = 20_000


class Tally:
    """Counts by key, with each key's newest time. Past 20,000 keys, the rarest are forgotten."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.newest: dict[str, int] = {}
        #: Whether counts may be too low, and rare keys missing.
        self.approximate = False

    def add(
        self, counts: Iterable[str] | Mapping[str, int], newest: Mapping[str, int] | None = None
    ) -> None:
        """Count keys. `newest` gives their times, as positive numbers in any one unit."""
        self.counts.update(counts)
        self.note_times((newest or {}).items())
        if len(self.counts) > MOST_KEYS:
            self.approximate = True
            self._shrink()

    def note_times(self, times: Iterable[tuple[str, int]]) -> None:
        """Remember the newest time of each key."""
        newest = self.newest
        known = newest.get
        for key, time in times:
            if time > known(key, 0):
                newest[key] = time

    def _shrink(self) -> None:
        self.counts = Counter(dict(self.counts.most_common(MOST_KEYS // 4)))
        self.newest = {key: self.newest[key] for key in self.counts if key in self.newest}

    def merge(self, other: "Tally") -> None:
        """Take in another tally."""
        self.add(other.counts, other.newest)
        self.approximate |= other.approximate

    def largest(self, most: int | None = None) -> dict[str, int]:
        """The counts, largest first."""
        return dict(sorted(self.counts.items(), key=lambda item: (-item[1], item[0]))[:most])
