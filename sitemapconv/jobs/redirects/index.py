"""Finds the few new pages that are worth comparing with an old one."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from functools import cache
from itertools import islice

from rapidfuzz import fuzz, process

from .moves import Path
from .names import Name

# No step of a search goes through more names than this, however large the site is.
_MOST_SCANNED = 2000


class Index:
    """The new site's names, by their keys, ids, words and folders."""

    def __init__(self, names: list[Name]) -> None:
        self.names = names
        self._by_key: dict[str, list[int]] = defaultdict(list)
        self._by_term: dict[Hashable, list[int]] = defaultdict(list)
        self._sets: dict[int, frozenset[int]] = {}
        self._keys_in = cache(lambda path: [names[n].key for n in self._by_term[path]])
        for number, name in enumerate(names):
            self._by_key[name.key].append(number)
            for term in {*name.stems, *name.folder.stems, name.folder.path, name.id} - {""}:
                self._by_term[term].append(number)

    def count(self, term: str) -> int:
        """How many names have this word or id."""
        return len(self._by_term.get(term, ()))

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
        """Start from its key, its id and its rarest words, and narrow each down by the rest."""
        words, places = self._postings(old.stems), self._postings(folders)
        terms = self._postings((*old.stems, *old.folder.stems))
        starts, found = [self.namesakes(old), self._by_term.get(old.id)], set[int]()
        if is_thorough:
            starts += [*words[:4], self._by_key.get(old.folder.key + old.key)]
            starts += [self._by_key.get(word) for word in (*old.stems[-1:], "".join(old.stems[1:]))]
            for folder in folders:
                if 0 < len(place := self._by_term.get(folder, ())) < _MOST_SCANNED:
                    alike = process.extract(old.key, self._keys_in(folder), scorer=fuzz.ratio)
                    found.update(place[at] for _, ratio, at in alike[:2] if ratio > 60)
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
        if len(start) <= few:
            return start
        found: Collection[int] = start
        for other in others:
            less, more = (found, other) if len(found) <= len(other) else (other, found)
            if other is not start and len(less) <= _MOST_SCANNED:
                found = self._set(more).intersection(less) or found
                if len(found) <= few:
                    break
        return found

    def _set(self, posting: Collection[int]) -> frozenset[int]:
        if isinstance(posting, frozenset):
            return posting
        if (known := self._sets.get(id(posting))) is None:
            known = frozenset(set(posting))  # A copy of a set takes less room than one that grew.
            if len(posting) > 50:
                self._sets[id(posting)] = known
        return known
