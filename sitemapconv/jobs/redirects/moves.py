"""What the clear matches reveal: where each folder went, and which words came and went."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from .names import Name

Path = tuple[str, ...]


def with_parents(old: Path, new: Path) -> Iterator[tuple[Path, Path]]:
    """A move, and those that imply it: if a/x went to b/x, perhaps all of a went to b."""
    yield old, new
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
        yield old, new


class Moves:
    """Counts of what happened to the pages whose new place is known."""

    def __init__(self, pairs: Sequence[tuple[Name, Name]]) -> None:
        self.kept, self.dropped, self.added = Counter[str](), Counter[str](), Counter[str]()
        self.folder_of = {old.page: new.folder.path for old, new in pairs}
        for old, new in pairs:
            before, after = old.all_stems(), new.all_stems()
            self.kept.update(before & after)
            self.dropped.update(before - after)
            self.added.update(after - before)
        self._moved: dict[Path, Counter[Path]] = defaultdict(Counter)
        self._below: dict[Path, Counter[Path]] = defaultdict(Counter)
        for (was, now), count in Counter((o.folder.path, n.folder.path) for o, n in pairs).items():
            for source, target in with_parents(was, now):
                self._moved[source][target] += count
            for depth in range(len(was) + 1):
                self._below[was[:depth]][now] += count
        self._usual = {old: news.most_common(1)[0][0] for old, news in self._moved.items()}
        self._totals = {old: news.total() for old, news in self._below.items()}
        self.expected = lru_cache(1 << 14)(self._expected)
        self.support = lru_cache(1 << 14)(self._support)

    def _expected(self, old: Path) -> list[Path]:
        """Where a folder probably is now, going by itself and by the folders above it."""
        depths = [depth for depth in range(len(old), -1, -1) if old[:depth] in self._usual]
        return [*dict.fromkeys([*(self._usual[old[:d]] + old[d:] for d in depths), old])][:3]

    def times_made(self, old: Path, new: Path) -> int:
        """How many pages made this move, or one that implies it."""
        moves = with_parents(old, new)
        return max((self._moved[a][b] for a, b in moves if a in self._moved), default=0)

    def _support(self, old: Path, new: Path, own: Path | None) -> tuple[float, float]:
        """How far the page's neighbours made this move, and how far they all went elsewhere.

        `own` is the folder of the page's own clear match, which is no evidence for itself.
        """
        is_counted, made = own is not None, 0.0
        for source, target in with_parents(old, new):
            if source in self._moved:
                count = self._moved[source][target] - (own == new)
                made = max(made, count / (self._totals[source] - is_counted + 1))
        others = max(self._totals.get(old, 0) - is_counted, 0)
        same = max(self._below[old][new] - (own == new), 0) if others else 0
        return made**0.5, others / (others + 2) / (1 + same)
