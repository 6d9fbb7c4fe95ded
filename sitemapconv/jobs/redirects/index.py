"""Finds the few new pages that are worth comparing with an old one."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from functools import cache, lru_cache
from itertools import islice

from rapidfuzz import fuzz, process

from .moves import Path
from .names import Name

# No step of a search goes through more names than this, however large the site is.
_MOST_SCANNED = 2000
# A key is compared letter by letter with this many keys on each side of it in a sorted folder.
_NEAREST = 25
# A set of more names than this is kept for the next search, and so are its intersections.
_WORTH_KEEPING = 50


class _Spellings:
    """The keys of one folder, sorted by their beginnings and by their ends.

    Keys that differ in one place share a beginning or an end, and so are close in one of the lists.
    """

    def __init__(self, keys: dict[int, str]) -> None:
        self._keys = keys
        self._forwards = sorted(keys, key=keys.__getitem__)
        self._backwards = sorted(keys, key=self._reversed_key)

    def _reversed_key(self, number: int) -> str:
        return self._keys[number][::-1]

    def most_alike(self, key: str) -> list[int]:
        """The two names that are spelt most like a key, if they are like it at all."""
        keys = self._keys
        if len(keys) > 4 * _NEAREST:
            by_beginning = bisect_left(self._forwards, key, key=keys.__getitem__)
            by_end = bisect_left(self._backwards, key[::-1], key=self._reversed_key)
            near = _around(self._forwards, by_beginning) + _around(self._backwards, by_end)
            keys = {number: keys[number] for number in near}
        alike = process.extract(key, keys, scorer=fuzz.ratio, limit=2)
        return [number for _, ratio, number in alike if ratio > 60]


def _around(numbers: list[int], position: int) -> list[int]:
    return numbers[max(position - _NEAREST, 0) : position + _NEAREST]


class Index:
    """The new site's names, by their keys, ids, versions, words and folders."""

    def __init__(self, names: list[Name]) -> None:
        self.names = names
        self._by_key: dict[str, list[int]] = defaultdict(list)
        self._by_term: dict[Hashable, list[int]] = defaultdict(list)
        self._sets: dict[int, frozenset[int]] = {}
        self._spellings = cache(
            lambda folder: _Spellings({n: names[n].key for n in self._by_term.get(folder, ())})
        )
        self._kept_intersection = lru_cache(1 << 8)(frozenset[int].intersection)
        for number, name in enumerate(names):
            self._by_key[name.key].append(number)
            terms = {*name.stems, *name.folder.stems, name.folder.path, name.id, name.version}
            for term in terms - {""}:
                self._by_term[term].append(number)

    def count(self, term: str) -> int:
        """How many names have this word, id or version."""
        return len(self._by_term.get(term, ()))

    def is_on_one_page(self, term: str) -> bool:
        """Whether a single page has this version, in its slug or its title."""
        numbers = self._by_term.get(term)
        # The names of a page are next to each other.
        return bool(numbers and self.names[numbers[0]].page == self.names[numbers[-1]].page)

    def namesakes(self, old: Name) -> list[int]:
        """The names that have the same key."""
        return self._by_key.get(old.key, [])

    def clear_match(self, old: Name) -> Name | None:
        """The only name with the same key, or the only one in a folder of the same name."""
        numbers = self._narrow(self.namesakes(old), self._postings(old.folder.stems), 1)
        found = [self.names[number] for number in islice(numbers, 20)]
        if len(self.namesakes(old)) > 1:
            found = [new for new in found if new.folder.key == old.folder.key]
        return found[0] if len(found) == 1 else None

    def candidates(self, old: Name, folders: list[Path], is_thorough: bool) -> set[int]:
        """Start from its key, id, version and rarest words, and narrow each down by the rest."""
        words, places = self._postings(old.stems), self._postings(folders)
        terms = self._postings((*old.stems, *old.folder.stems))
        starts = [self.namesakes(old), self._by_term.get(old.id), self._by_term.get(old.version)]
        found = set[int]()
        if is_thorough:
            starts += [*words[:4], self._by_key.get(old.folder.key + old.key)]
            starts += [self._by_key.get(word) for word in (*old.stems[-1:], "".join(old.stems[1:]))]
            for folder in folders:
                # In a large folder, only a page without a namesake is worth the search by spelling.
                if len(self._by_term.get(folder, ())) < _MOST_SCANNED or not self.namesakes(old):
                    found.update(self._spellings(folder).most_alike(old.key))
        elif not any(starts):
            starts, places = [*words[:2]], []
        few = 4 if is_thorough else 2
        orders = [terms, *([place, *terms] for place in places)]
        for start in filter(None, starts):
            for order in orders if len(start) > few else orders[:1]:
                found.update(islice(self._narrow(start, order, few), few))
        return found

    def _postings(self, terms: Iterable[Hashable]) -> list[list[int]]:
        return sorted(filter(None, map(self._by_term.get, terms)), key=len)

    def _narrow(self, start: list[int], others: list[list[int]], few: int) -> Collection[int]:
        """Intersect with each of the others that leaves something, until only a few are left."""
        if len(start) <= few:
            return start
        found = self._set(start)
        for other in others:
            smaller = min(len(found), len(other))
            if other is start or smaller > _MOST_SCANNED:
                continue
            if smaller > _WORTH_KEEPING:
                both = self._kept_intersection(found, self._set(other))
            else:
                both = found & self._set(other)
            if 0 < len(both) < len(found):
                found = both
            if len(found) <= few:
                break
        return found

    def _set(self, posting: list[int]) -> frozenset[int]:
        if (known := self._sets.get(id(posting))) is None:
            known = frozenset(set(posting))  # A copy of a set takes less room than one that grew.
            if len(posting) > _WORTH_KEEPING:
                self._sets[id(posting)] = known
        return known
