"""Ranks the new pages that each old page may have become, and says how probable each is."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from math import inf, log
from operator import attrgetter

from msgspec import Struct
from rapidfuzz.fuzz import ratio

from ...values.paths import stem
from .doubts import Doubts, Outline
from .evidence import Evidence, Measurer
from .index import Index
from .names import Name, names_of
from .site_pages import SitePages
from .translations import follow_translations

# The most old pages to learn from, and the most that each get the widest search.
_MOST_LEARNED, _MOST_THOROUGH = 25_000, 100_000
# The least probability of a `sure` row and of a `likely` one, and the least odds of a runner-up.
_SURE, _LIKELY, _WORTH_SHOWING = 0.84, 0.05, 0.02
# The least odds of the best page that has an old page's version and all its words. They
# are those of a clear match, as an id's are.
_SAME_VERSION = 50.0
# A version that more names have stands for a whole manual, and not for one release.
_MOST_NAMES_OF_A_VERSION = 10


class Guess(Struct, gc=False):
    """A new page, by its number."""

    page: int
    odds: float
    reason: str
    #: Whether good odds are enough to make it `sure`. They are not for a sibling or a parent.
    may_be_sure: bool
    #: Whether the two pages have the very same slug, title, id or version.
    is_identical: bool = False


class Matcher:
    """Learns from the two lists. `known` has the old pages whose new page needs no guessing."""

    def __init__(self, olds: SitePages, news: SitePages, known: Mapping[int, int]):
        self._olds, self._news, self._known = olds, news, known
        self._index = index = Index([n for i in range(len(news)) for n in names_of(i, *news[i])])
        self._is_thorough = False
        self._parts = lru_cache(1 << 16)(self._known_parts)
        self._folder_as_page = lru_cache(1 << 14)(self._best_for_folder)
        pages = range(0, len(olds), len(olds) // _MOST_LEARNED + 1)
        sample = [name for page in pages for name in self._names(page, *olds[page])]
        old_outline = Outline(sample)
        self._old_counts = Counter(word for name in sample for word in name.all_stems())
        self._old_size, self._new_size = len(sample) + 20, len(index.names) + 20
        self._rarest = log(max(self._old_size, self._new_size))
        self._rarity = lru_cache(1 << 17)(self._word_rarity)
        given = [(o, names_of(0, *news[known[o.page]])[0]) for o in sample if o.page in known]
        sample = [old for old in sample if old.page not in known]
        clear = [(old, new) for old in sample if (new := index.clear_match(old))]
        self._learn_ids(sample, clear)
        # A quick round of matching finds more pairs to learn from than the names alone do.
        self._measurer = Measurer(given + clear, self._rarity)
        best = ((old, *self._best(old)) for old in sample)
        probable = [(old, index.names[new]) for old, new, chance in best if chance > 0.5]
        self._measurer = Measurer(given + probable, self._rarity)
        self._doubts = Doubts(old_outline, Outline(index.names), self._measurer.moves)
        self._is_thorough = len(olds) - len(known) <= _MOST_THOROUGH

    def _learn_ids(self, sample: list[Name], clear: list[tuple[Name, Name]]) -> None:
        """Ids count if most are on the new site, and pages of the same name agree in them."""
        agree = [old.id == new.id for old, new in clear if old.id and new.id]
        found = [self._has_own_id(old) for old in sample if old.id]
        self._ids_are_new = sum(agree) * 2 < len(agree) - 1
        self._ids_are_kept = sum(found) * 2 > len(found) and not self._ids_are_new
        self._ids_are_proven = sum(found) > 3

    def _best_for_folder(self, path: str) -> tuple[int, float]:
        """Where an old folder would have gone if it were a page."""
        return self._best(self._names(-1, path, None)[0]) if path else (-1, 0.0)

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

    def _odds(self, old: Name, evidence: Mapping[int, Evidence]) -> dict[int, float]:
        """The odds of each candidate. An exact version, like an id, rules out other versions."""
        odds = {number: measures.odds() for number, measures in evidence.items()}
        if not old.version:
            return odds
        names = self._index.names
        exact = [number for number in odds if self._has_same_version(old, names[number])]
        if not exact or self._index.namesakes(old):
            return odds
        factor = max(1, _SAME_VERSION / max(odds[number] for number in exact))
        for number in exact:
            odds[number] *= factor
        return {n: value for n, value in odds.items() if names[n].version in ("", old.version)}

    def _best(self, old: Name) -> tuple[int, float]:
        """The most probable candidate's number in the index, and its probability."""
        odds = self._odds(old, dict(self._evidence(old)))
        best = max(odds, key=odds.__getitem__, default=-1)
        return best, odds.get(best, 0) / (1 + sum(odds.values()))

    def pairs(self, page: int) -> Iterator[tuple[Name, Name, Evidence]]:
        """Each name of an old page with each of its candidates."""
        for old in self._names(page, *self._olds[page]):
            for number, evidence in self._evidence(old):
                yield old, self._index.names[number], evidence

    def _guesses(self, page: int) -> tuple[Guess, ...]:
        guesses: dict[int, Guess] = {}
        for old in self._names(page, *self._olds[page]):
            evidence = dict(self._evidence(old))
            for number, odds in self._odds(old, evidence).items():
                new = self._index.names[number]
                # A typo or another transliteration changes a word, and is still worth a look.
                if odds < 2 * _LIKELY and 85 < ratio(old.key, new.key) < 100:
                    odds = 2 * _LIKELY
                if odds > (guesses[new.page].odds if new.page in guesses else _WORTH_SHOWING):
                    guesses[new.page] = self._guess(old, new, evidence[number], odds)
        return tuple(sorted(guesses.values(), key=attrgetter("odds"), reverse=True)[:4])

    def _has_same_version(self, old: Name, new: Name) -> bool:
        """Whether the new name has the old one's version and all its words, as few others do."""
        if not old.version or old.version != new.version or old.key == new.key:
            return False
        is_rare = self._index.count(old.version) <= _MOST_NAMES_OF_A_VERSION
        return is_rare and new.all_stems().issuperset(old.stems)

    def _guess(self, old: Name, new: Name, evidence: Evidence, odds: float) -> Guess:
        """A pair with its reason, and with what keeps it from being sure."""
        guess = partial(Guess, new.page, odds)
        if evidence.other_language:
            return guess("another language", may_be_sure=False)
        if evidence.same_id:
            is_alike = old.stems == (old.id,) or not new.all_stems().isdisjoint(old.stems)
            return guess("same id", is_alike or self._ids_are_proven, is_identical=True)
        ids_differ = bool(old.id and new.id) and old.id != new.id and not self._ids_are_new
        named_by = "title" if old.is_title or new.is_title else "slug"
        if old.key == new.key and old.key[:-1].isdigit():
            in_same_folder = old.folder.stems[-1:] == new.folder.stems[-1:]
            found = guess("same number", in_same_folder, is_identical=True)
        elif old.key == new.key:
            found = guess(f"same {named_by}", not ids_differ, is_identical=True)
        elif self._has_same_version(old, new):
            # Many things have a version 2.0, so a short version needs its neighbours' support.
            is_telling = old.version.count(".") > 1 or evidence.is_usual_move()
            is_unique = self._index.is_on_one_page(old.version) and not ids_differ
            found = guess("same version", is_telling and is_unique, is_identical=True)
        elif evidence.folder_went_there and not evidence.same_name_end:
            return guess("its folder moved there", may_be_sure=False)
        else:
            is_sibling = ids_differ or _replaces_a_rare_word(old, new, evidence)
            found = guess(f"similar {named_by}", not is_sibling)
        if odds < 1:  # Less probable than no match at all, so there is nothing to doubt.
            found.may_be_sure = False
        elif doubt := self._doubts.about(old, new, evidence):
            found.reason += f", but {doubt}"
            found.may_be_sure = False
        return found

    def matches(self) -> Iterator[tuple[int, str, list[Guess]]]:
        """Each old page that was not known, its kind of match, and its guesses, the best first."""
        by_name = list(self._matches_by_name())
        sure = {page: guesses[0].page for page, match, guesses in by_name if match == "sure"}
        translated = follow_translations(self._olds, self._news, {**sure, **self._known})
        for page, match, guesses in by_name:
            target = translated.get(page)
            if target is None or target == sure.get(page):
                yield page, match, guesses
                continue
            # A sure match by name contradicts the links, unless it is one of the translations.
            same_page = self._news.translations.get(target, {}).values()
            is_sure = page not in sure or sure[page] in same_page
            best = Guess(target, inf, "its translation moved there, by hreflang", is_sure)
            others = [guess for guess in guesses if guess.page != target]
            yield page, "sure" if is_sure else "likely", [best, *others[:3]]

    def _matches_by_name(self) -> Iterator[tuple[int, str, list[Guess]]]:
        pages = [page for page in range(len(self._olds)) if page not in self._known]
        ranked = list(map(self._guesses, pages))
        del self._index, self._doubts  # The rows need their memory.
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
                    guess.may_be_sure &= exclusive < 0.5 or share > 0.2
                elif guess.is_identical:
                    guess.odds *= 4**exclusive
            best = sorted(guesses, key=attrgetter("odds"), reverse=True)
            chance = best[0].odds / (1 + sum(guess.odds for guess in best)) if best else 0
            if chance > _SURE and best[0].may_be_sure:
                yield page, "sure", best
            else:
                yield page, "likely" if chance > _LIKELY else "none", best


def _replaces_a_rare_word(old: Name, new: Name, evidence: Evidence) -> bool:
    """Whether each name has a rare word that the other lacks, as red boots and blue boots do."""
    lost, gained = {*old.stems} - new.all_stems(), {*new.stems} - old.all_stems()
    return bool(lost and gained) and min(evidence.lost_from_name, evidence.new_in_name) > 0.45
