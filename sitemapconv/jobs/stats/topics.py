"""Finds what a site writes about, in the slugs, titles and keywords of its pages."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from heapq import nlargest
from itertools import accumulate, chain, islice
from math import inf, log1p
from operator import itemgetter

from ...values.paths import singular, stem
from . import english
from . import words as w
from .activity import Activity, day_of
from .figures import Topic
from .page_text import (
    LISTING,
    Folders,
    brand_names,
    brand_pattern,
    slug_text,
    text_of,
    without_old_versions,
)
from .sample import SampledPage
from .words import Phrase

FEWEST_PAGES = 3
_LONGEST = 4
_EXAMPLES = 3
_SMALL_SITE = 300
_VOCABULARY = 200
# Put before each word of a site's own name, so that no topic is grown from it.
_BRAND_MARK = "\1"


def _contains(phrase: Phrase, part: Phrase) -> bool:
    return any(phrase[start : start + len(part)] == part for start in range(len(phrase)))


def _newest_first(
    pages: Iterable[SampledPage], activity: Activity
) -> list[tuple[int, SampledPage]]:
    """Each page with the hour of its last true change, or 0."""
    dated = [
        (page.hour if activity.counts(page.hour, page.source) else page.published, page)
        for page in pages
    ]
    return sorted(dated, key=itemgetter(0), reverse=True)


class TopicIndex:
    """Knows which pages have any phrase, and which phrases are the site's topics."""

    def __init__(
        self,
        pages: list[SampledPage],
        host: str,
        language: str,
        activity: Activity,
        ignored: Iterable[str] = (),
    ) -> None:
        ignored = [ignored] if isinstance(ignored, str) else ignored
        self._ignored = list(filter(None, map(w.phrase_of, ignored)))
        self._is_english = language.partition("-")[0] in ("en", "und")
        articles: list[SampledPage] = []
        self._listings: list[SampledPage] = []
        for page in pages:
            (self._listings if LISTING.search(page.loc) else articles).append(page)
        dated = _newest_first(without_old_versions(articles), activity)
        pages = [page for _, page in dated]
        names = brand_names(host, pages)
        self.brand = brand_pattern(names)
        self._coined = [name for name in names if len(name) > 6 and not english.is_word(name)]
        self._locs = [page.loc for page in pages]
        self._hours = [hour for hour, _ in dated]
        self._weights = [page.weight for page in pages]
        published = [page.published or hour for page, hour in zip(pages, self._hours)]
        self._recent = {n for n, hour in enumerate(published) if hour >= activity.recent}
        self._earlier = {n for n, hour in enumerate(published) if 0 < hour < activity.recent}
        self.size = self.count(range(len(pages)))
        #: A topic with more pages than this is in the sample 19 times out of 20.
        self.unseen = 3 * (max(self._weights, default=1) - 1)

        keys = self._index_words(pages)
        if language == "und":  # A guess that is too weak to report still finds the stop words.
            uses = w.stop_word_uses(Counter(self._words))
            language = max(uses, key=uses.__getitem__, default=language)
        stop = w.GRAMMAR if language[:2] == "en" else w.GRAMMAR | w.stop_words(language)
        self._filler = set(map(w.key, w.FILLER)) | {w.BREAK, w.PAGE_END}
        wordlike = {keys[word] for word in keys.keys() - stop if w.is_wordlike(word)}
        self._meaningful = wordlike - self._filler - stop
        #: The words that can begin a topic. "No" does in "no bake".
        self.openers = self._meaningful | ({"no"} if language[:2] == "en" else set())
        #: The topics, largest first.
        self.phrases = self._choose(FEWEST_PAGES)

    def _index_words(self, pages: Sequence[SampledPage]) -> dict[str, str]:
        """Note where each word is, and give the key of each.

        The site's name stays in the text, as its words may be another site's topic.
        """
        folders = Folders(pages)
        text = "\n".join(map(str.__add__, text_of(pages).split("\n"), folders.subjects))
        text = self.brand.sub(
            lambda name: _BRAND_MARK + f" {_BRAND_MARK}".join(name[0].split()), text
        )
        self._words = w.split(text) + [w.BREAK] * _LONGEST
        keys = {word: w.key(word.removeprefix(_BRAND_MARK)) for word in set(self._words)}
        self._keys = list(map(keys.__getitem__, self._words))
        self._page_at = array("I", accumulate(map(w.PAGE_END.__eq__, self._words)))
        self._positions: dict[str, array[int]] = defaultdict(partial(array, "I"))
        for position, key in enumerate(self._keys):
            self._positions[key].append(position)
        self._unspaced = list(filter(w.UNSPACED.match, self._positions))
        self._folders_with: dict[str, list[tuple[Phrase, list[int]]]] = defaultdict(list)
        for name, numbers in folders.pages.items():
            phrase = tuple(map(w.key, name.split()))
            for key in set(phrase):
                self._folders_with[key].append((phrase, numbers))
        return keys

    @property
    def fewest_pages(self) -> int:
        """How many pages the site needs to cover a topic. On a small site, two are enough."""
        return 2 if self.size <= _SMALL_SITE else FEWEST_PAGES

    @cached_property
    def covered(self) -> list[Phrase]:
        """The topics, and then the phrases that are on fewer pages and yet are covered."""
        if self.fewest_pages == FEWEST_PAGES:
            return self.phrases
        # Two pages that share more than two words are mostly two parts of one article.
        short = (phrase for phrase in self._choose(self.fewest_pages) if len(phrase) <= 2)
        return self.phrases + [phrase for phrase in short if len(self.pages(phrase)) < FEWEST_PAGES]

    def _choose(self, fewest: int) -> list[Phrase]:
        """Keep the phrases whose parts belong together, and the parts that have other uses."""
        found: dict[Phrase, array[int]] = {}
        keys = self._keys.copy()
        for word in set(self._words):
            if word[0] == _BRAND_MARK:
                for position in self._positions[w.key(word[1:])]:
                    if self._words[position] == word:
                        keys[position] = w.BREAK
        frequent = {key for key, starts in self._positions.items() if len(starts) >= fewest}
        for key in sorted(self.openers & frequent):
            starts = [start for start in self._positions[key] if keys[start] == key]
            self._grow((key,), starts, keys, fewest, found)

        def belong_together(parts: list[Phrase], pages: int) -> bool:
            shares = [pages / len(found[part]) for part in parts] or [1]
            # Even two common words make a name if they meet far more often than chance has it.
            lift = shares[0] * len(self._locs) / len(found[parts[-1]]) if parts[1:] else 0
            is_collocation = pages >= 10 and max(shares) > 0.15 and lift > 4
            return max(shares) > 0.6 or min(shares) >= 0.25 or is_collocation

        chosen: list[Phrase] = []
        explained: defaultdict[Phrase, set[int]] = defaultdict(set)
        for phrase in sorted(found, key=len, reverse=True):
            size = len(found[phrase])
            if len(phrase) == 1:  # A word has no parts.
                if len(explained.get(phrase, ())) <= 0.6 * size and not self._is_vague(phrase):
                    chosen.append(phrase)
                continue
            halves = [(phrase[:cut], phrase[cut:]) for cut in range(1, len(phrase))]
            splits = [[part for part in map(self._trim, pair) if part in found] for pair in halves]
            if self._is_vague(phrase) or not all(belong_together(parts, size) for parts in splits):
                continue
            if len(explained.get(phrase, ())) <= 0.6 * size:
                chosen.append(phrase)
            for part in chain.from_iterable(splits):
                if size > 0.35 * len(found[part]):
                    explained[part].update(found[phrase])
        return sorted(chosen, key=lambda phrase: (-self.count(found[phrase]), -len(phrase), phrase))

    def _is_vague(self, phrase: Phrase) -> bool:
        """Whether a phrase names no subject, as "new" and "roasted" do not."""
        if w.vague_keys().issuperset(phrase):
            return True
        joined = "".join(phrase)
        if any(name in joined for name in self._coined):  # The site's name, run into another word.
            return True
        return self._is_english and len(phrase) == 1 and english.is_modifier(self.name(phrase))

    def _grow(
        self,
        phrase: Phrase,
        starts: Sequence[int],
        keys: Sequence[str],
        fewest: int,
        found: dict[Phrase, "array[int]"],
    ) -> None:
        """Add the pages of a phrase to `found`, and those of each phrase that continues it."""
        if len(pages := set(map(self._page_at.__getitem__, starts))) < fewest:
            return
        if self._ends_name(phrase[-1]):
            found[phrase] = array("I", pages)
        if (length := len(phrase)) < _LONGEST:
            following = defaultdict(list)
            for start in starts:
                following[keys[start + length]].append(start)
            for key, longer in following.items():
                if len(longer) >= fewest and key not in self._filler:
                    self._grow((*phrase, key), longer, keys, fewest, found)

    def _ends_name(self, key: str) -> bool:
        return key in self._meaningful or key in w.PARTICLES

    def _trim(self, phrase: Phrase) -> Phrase:
        if phrase and phrase[0] not in self.openers:
            return self._trim(phrase[1:])
        return self._trim(phrase[:-1]) if phrase and not self._ends_name(phrase[-1]) else phrase

    def _starts(self, phrase: Phrase) -> Sequence[int]:
        starts: Sequence[int] = self._positions.get(phrase[0], ())
        for offset, key in enumerate(phrase[1:], 1):
            starts = [start for start in starts if self._keys[start + offset] == key]
        return starts

    def pages(self, phrase: Phrase) -> set[int]:
        """The numbers of the pages that have a phrase. The newest page has the lowest.

        A folder's name counts for its pages, unless most of the site is in it, as in /posts/.
        """
        return self._pages(phrase, largest_folder=len(self._locs) // 2)

    def _pages(self, phrase: Phrase, largest_folder: float = inf) -> set[int]:
        starts = self._starts(phrase)
        if w.UNSPACED.match(phrase[0]):
            starts = [s for run in self._unspaced if phrase[0] in run for s in self._positions[run]]
        pages = set(map(self._page_at.__getitem__, starts))
        for name, numbers in self._folders_with.get(phrase[0], ()):
            if len(numbers) <= largest_folder and _contains(name, phrase):
                pages.update(numbers)
        return pages

    def mentions(self, phrase: Phrase) -> set[int]:
        """The pages that have a phrase's words anywhere, in any order, form or spacing."""
        words = [key for key in phrase if key not in w.GRAMMAR or key == "no"] or list(phrase)
        in_any_order = set.intersection(*map(self._pages_with_stem, words))
        pages = self._pages(phrase) | in_any_order
        joined = "".join(phrase)
        for cut in range(3, len(joined) - 2) if joined.isalpha() else ():
            pages |= self._pages((singular(joined[:cut]), joined[cut:]))
        return pages | self._pages((joined,))

    def has_listing(self, phrase: Phrase) -> bool:
        """Whether a tag or a category has this name. Its pages need not have it in their slugs."""
        return "".join(phrase) in self._listing_names

    @cached_property
    def _listing_names(self) -> set[str]:
        return {"".join(w.phrase_of(slug_text(page.path))) for page in self._listings}

    def _pages_with_stem(self, key: str) -> set[int]:
        return set().union(*(self._pages((form,)) for form in self._forms.get(stem(key), ())))

    @cached_property
    def _forms(self) -> dict[str, list[str]]:
        """The site's words by their stem."""
        forms = defaultdict(list)
        for key in self._positions.keys() | self._folders_with.keys():
            forms[stem(key)].append(key)
        return forms

    @cached_property
    def vocabulary(self) -> dict[str, float]:
        """The site's most typical words, each weighted by its use here and its rarity in English.

        There are only a few, as any two large sites share most words of their language.
        """
        weights = {}
        for key in sorted(self._meaningful - w.vague_keys()):
            starts = self._positions.get(key)
            if starts and not self._words[starts[0]].startswith(_BRAND_MARK):
                weights[key] = log1p(len(starts)) * english.rarity(self._words[starts[0]])
        return dict(nlargest(_VOCABULARY, weights.items(), key=itemgetter(1)))

    def is_ignored(self, phrase: Phrase) -> bool:
        """Whether the user asked to leave out this topic, or a part of it."""
        return any(_contains(phrase, ignored) for ignored in self._ignored)

    def count(self, pages: Iterable[int]) -> int:
        """How many of the site's pages these stand for."""
        return round(sum(map(self._weights.__getitem__, pages)))

    def name(self, phrase: Phrase) -> str:
        """A phrase as the site mostly spells it."""
        starts = self._starts(phrase)[:50]
        if len(phrase) == 1:
            spellings = list(map(self._words.__getitem__, starts))
        else:
            spellings = [" ".join(self._words[start : start + len(phrase)]) for start in starts]
        spellings.append(" ".join(phrase))
        commonest = max(dict.fromkeys(spellings), key=spellings.count)
        return commonest.replace(_BRAND_MARK, "")

    def urls(self, pages: set[int]) -> list[str]:
        """The URLs of these pages, newest first."""
        return [self._locs[number] for number in sorted(pages)]

    def examples(self, pages: set[int]) -> list[str]:
        """The URLs of the newest of these pages."""
        return self.urls(pages)[:_EXAMPLES]

    def topic(self, phrase: Phrase) -> Topic:
        """The figures of one of `phrases`."""
        pages = self.pages(phrase)
        newest = day_of(self._hours[min(pages)])
        recent = self.count(pages & self._recent)
        return Topic(self.name(phrase), self.count(pages), newest, recent, self.examples(pages))

    def topics(self, most: int) -> list[Topic]:
        """The largest topics."""
        chosen = islice(distinct(self.phrases, [self]), most)
        return sorted(map(self.topic, chosen), key=lambda topic: -topic.urls)

    def rising(self, most: int) -> list[Topic]:
        """The topics whose share of the recent pages is at least twice what it was before."""
        gains: dict[Phrase, float] = {}
        for phrase in self.phrases[:5000] if self._recent and len(self._earlier) >= 10 else ():
            pages = self.pages(phrase)
            recent = len(pages & self._recent)
            usual = len(pages & self._earlier) * len(self._recent) / len(self._earlier)
            # The last test keeps out what chance alone would give among thousands of topics.
            if recent >= max(FEWEST_PAGES, 2 * usual, usual + 4 * (usual + 0.5) ** 0.5):
                gains[phrase] = recent - usual
        ranked = sorted(gains, key=lambda phrase: -gains[phrase])
        return list(map(self.topic, islice(distinct(ranked, [self], is_brief=True), most)))


def distinct(
    phrases: Iterable[Phrase], sites: Sequence[TopicIndex], is_brief: bool = False
) -> Iterator[Phrase]:
    """Leave out the ignored phrases, and those that repeat an earlier one.

    A phrase repeats another if they have much the same pages, or if it only adds words to a phrase:
    "iced cold brew" after "cold brew". A single word hides none of its phrases in that way.
    """
    overlap = 0.5 if is_brief else 0.9
    earlier: list[tuple[set[str], set[int]]] = []
    # For each page, the earlier phrases that it has. No other phrase can be repeated.
    on_page: defaultdict[int, list[int]] = defaultdict(list)
    for phrase in phrases:
        if any(site.is_ignored(phrase) for site in sites):
            continue
        # Each page of each site gets a number of its own.
        pages = {n * len(sites) + k for k, site in enumerate(sites) for n in site.pages(phrase)}
        keys = set(phrase)
        for number in set().union(*map(on_page.__getitem__, pages)):
            other_keys, other_pages = earlier[number]
            is_as_large = len(pages) > overlap * len(other_pages)
            is_variant = len(other_keys) > 1 and not keys.isdisjoint(other_keys)
            if (is_as_large or is_variant) and len(pages & other_pages) > overlap * len(pages):
                break
        else:
            for page in pages:
                on_page[page].append(len(earlier))
            earlier.append((keys, pages))
            yield phrase
