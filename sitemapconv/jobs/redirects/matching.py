"""Ranks the new pages that each old page may have become, and says how probable each is."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from math import inf, log
from operator import attrgetter

from msgspec import Struct
from rapidfuzz.fuzz import ratio

from .evidence import Evidence, Measurer
from .index import Index
from .names import Name, names_of, stem
from .site_pages import SitePages

# Patterns are learned from a sample, and only so many pages get the widest search.
_MOST_LEARNED, _MOST_THOROUGH = 25_000, 100_000
_SURE, _LIKELY, _WORTH_SHOWING = 0.84, 0.05, 0.02


class Guess(Struct, gc=False):
    """A new page, by its number. Only an exact guess can be sure: a sibling or parent is not."""

    page: int
    odds: float
    reason: str
    is_exact: bool


class Matcher:
    """Learns from the two lists. `known` has the old pages whose new page needs no guessing."""

    def __init__(self, olds: SitePages, news: SitePages, known: Mapping[int, int]):
        self._olds, self._known = olds, known
        self._index = index = Index([n for i in range(len(news)) for n in names_of(i, *news[i])])
        self._is_thorough = False
        self._parts = lru_cache(1 << 16)(self._known_parts)
        self._folder_as_page = lru_cache(1 << 14)(
            lambda path: self._best(self._names(-1, path, None)[0]) if path else (-1, 0.0)
        )
        pages = range(0, len(olds), len(olds) // _MOST_LEARNED + 1)
        sample = [name for page in pages for name in self._names(page, *olds[page])]
        self._old_counts = Counter(word for name in sample for word in name.all_stems())
        self._old_size, self._new_size = len(sample) + 20, len(index.names) + 20
        self._rarest = log(max(self._old_size, self._new_size))
        self._rarity = lru_cache(1 << 17)(self._word_rarity)
        given = [(o, names_of(0, *news[known[o.page]])[0]) for o in sample if o.page in known]
        sample = [old for old in sample if old.page not in known]
        clear = [(old, new) for old in sample if (new := index.clear_match(old))]
        # Ids count if most are on the new site, and pages of the same name do not contradict them.
        agree = [old.id == new.id for old, new in clear if old.id and new.id]
        found = [self._has_own_id(old) for old in sample if old.id]
        self._ids_are_new = sum(agree) * 2 < len(agree) - 1
        self._ids_are_kept = sum(found) * 2 > len(found) and not self._ids_are_new
        self._ids_are_proven = sum(found) > 3
        # A quick round of matching finds more pairs to learn from than the names alone do.
        self._measurer = Measurer(given + clear, self._rarity)
        best = ((old, *self._best(old)) for old in sample)
        probable = [(old, index.names[new]) for old, new, chance in best if chance > 0.5]
        self._measurer = Measurer(given + probable, self._rarity)
        self._is_thorough = len(olds) - len(known) <= _MOST_THOROUGH

    def _has_own_id(self, old: Name) -> bool:
        """A number on many pages is a size or a category. A page has two names in each language."""
        return 0 < self._index.count(old.id) <= (40 if old.folder.language else 2)

    def _word_rarity(self, word: str) -> float:
        count = self._index.count(word)
        share = count / self._new_size if count else (self._old_counts[word] + 0.5) / self._old_size
        return -log(share) / self._rarest

    def _known_parts(self, word: str) -> tuple[str, ...]:
        """A word that the new site lacks may be two that it has, as `redboots` is."""
        count = self._index.count
        if 5 < len(word) < 30 and not count(word) and not word.isdigit():
            cuts = [(stem(word[:at]), word[at:]) for at in range(2, len(word) - 1)]
            best = max(cuts, key=lambda cut: sum(len(part) ** 2 for part in filter(count, cut)))
            if sum(map(len, filter(count, best))) >= 0.7 * len(word):
                return best
        return (word,)

    def _names(self, page: int, path: str, title: str | None) -> list[Name]:
        """The names of an old page, in the words of the new site."""
        names = names_of(page, path, title)
        for name in names:
            name.stems = tuple({part: 0 for word in name.stems for part in self._parts(word)})
        return names

    def _evidence(self, old: Name) -> Iterator[tuple[int, Evidence]]:
        """Each candidate's number in the index, with its evidence."""
        index, measurer = self._index, self._measurer
        found = index.candidates(old, measurer.moves.expected(old.folder.path), self._is_thorough)
        parent, chance = self._folder_as_page(old.folder.text) if self._is_thorough else (-1, 0.0)
        news = {number: index.names[number] for number in {*found, parent} - {-1}}
        if not old.is_home:  # No page falls back to a home page.
            news = {n: new for n, new in news.items() if not new.is_home or new.key == old.key}
        id = old.id if self._ids_are_kept and self._has_own_id(old) else None
        measured = measurer.measure(old, news.values(), len(index.namesakes(old)), id)
        for number, evidence in zip(news, measured):
            if number == parent:
                evidence.folder_went_there = chance
            if evidence.other_language and not index.count(old.folder.language[0]):
                evidence.other_language = 0.1  # Its own language is gone, so another may do.
            yield number, evidence

    def _best(self, old: Name) -> tuple[int, float]:
        odds = {number: evidence.odds() for number, evidence in self._evidence(old)}
        best = max(odds, key=odds.__getitem__, default=-1)
        return best, odds.get(best, 0) / (1 + sum(odds.values()))

    def pairs(self, page: int) -> Iterator[tuple[Name, Name, Evidence]]:
        """Each name of an old page with each of its candidates."""
        for old in self._names(page, *self._olds[page]):
            for number, evidence in self._evidence(old):
                yield old, self._index.names[number], evidence

    def _guesses(self, page: int) -> tuple[Guess, ...]:
        guesses: dict[int, Guess] = {}
        for old, new, evidence in self.pairs(page):
            least = guesses[new.page].odds if new.page in guesses else _WORTH_SHOWING
            # A slip or another transliteration changes a word, and is still worth a look.
            odds = max(evidence.odds(), 2 * _LIKELY if 85 < ratio(old.key, new.key) < 100 else 0)
            if odds > least:
                guesses[new.page] = Guess(new.page, odds, *self._judge(old, new, evidence))
        return tuple(sorted(guesses.values(), key=attrgetter("odds"), reverse=True)[:4])

    def _judge(self, old: Name, new: Name, evidence: Evidence) -> tuple[str, bool]:
        """The reason for a guess, and whether it may be sure."""
        if evidence.other_language:
            return "another language", False
        if evidence.same_id:
            is_alike = old.stems == (old.id,) or not new.all_stems().isdisjoint(old.stems)
            return "same id", is_alike or self._ids_are_proven
        if old.key == new.key and old.key[:-1].isdigit():
            return "same number", old.folder.stems[-1:] == new.folder.stems[-1:]
        ids_differ = old.id and new.id and old.id != new.id and not self._ids_are_new
        by_title = old.is_title or new.is_title
        if old.key == new.key:
            return "same title" if by_title else "same slug", not ids_differ
        if evidence.folder_went_there and not evidence.same_name_end:
            return "its folder moved there", False
        lost, gained = {*old.stems} - new.all_stems(), {*new.stems} - old.all_stems()
        # Siblings differ in a rare word or in a number, as the pages of a series do.
        in_a_rare_word = min(evidence.lost_from_name, evidence.new_in_name) > 0.45
        in_a_number = all(any(map(str.isdigit, words)) for words in (lost, gained))
        is_sibling = ids_differ or (lost and gained and (in_a_rare_word or in_a_number))
        return "similar title" if by_title else "similar slug", not is_sibling

    def matches(self) -> Iterator[tuple[int, str, list[Guess]]]:
        """Each old page that was not known, its kind of match, and its guesses, the best first."""
        pages = [page for page in range(len(self._olds)) if page not in self._known]
        ranked = list(map(self._guesses, pages))
        del self._index  # The rows need its memory.
        strongest = dict.fromkeys(self._known.values(), inf)
        clear = merged = 0
        for first, *others in filter(None, ranked):
            if first.odds > 20 * (1 + sum(other.odds for other in others)):
                clear, merged = clear + 1, merged + (first.page in strongest)
            strongest[first.page] = max(first.odds, strongest.get(first.page, 0))
        # Unless this site often merges pages, a new page belongs to the old one that fits it best.
        exclusive = max(0, 1 - 5 * merged / (clear + len(self._known) + 50))
        for page, guesses in zip(pages, ranked):
            for guess in guesses:
                if (share := guess.odds / strongest.get(guess.page, guess.odds)) < 0.5:
                    guess.odds *= max(share, 0.05) ** exclusive
                    guess.is_exact &= exclusive < 0.5 or share > 0.2
                elif guess.reason.startswith("same"):
                    guess.odds *= 4**exclusive
            best = sorted(guesses, key=attrgetter("odds"), reverse=True)
            chance = best[0].odds / (1 + sum(guess.odds for guess in best)) if best else 0
            is_sure = chance > _SURE and best[0].is_exact
            yield page, "sure" if is_sure else "likely" if chance > _LIKELY else "none", best
