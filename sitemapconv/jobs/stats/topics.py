"""Finds what a site writes about, in the slugs, titles and keywords of its pages."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate, chain, islice
from operator import itemgetter
from statistics import mode
from urllib.parse import unquote

from ...values.paths import CODE, ID
from . import words as w
from .activity import Activity, day_of
from .figures import Topic
from .sample import SampledPage

#: The stems of a topic's words.
Phrase = tuple[str, ...]

FEWEST_PAGES = 3
_LONGEST, _EXAMPLES = 4, 3
_LISTING = re.compile(
    r"/(?:(?:tags?|tagged|[a-z]+[-_]tag|category|categories|authors?|label)/|page[/-]?\d+\b)"
    r"|[?&](?:paged?|tag)="
)
_DASH = re.compile(" [-|–—·] ")
_EXTENSION = re.compile(r"\.(?:[a-z]{3,4}|md)$")


def slug_of(path: str) -> str:
    """The last part of a path that is made of words."""
    head, _, last = path.rpartition("/")
    if head[-1:] in "/":
        return ""
    name = _EXTENSION.sub("", last) if "." in last else last
    if "-" not in name or ID.fullmatch(name):
        # The words may come before an id or a tab, as in /cold-brew/123 or /all-about-tea/print.
        folders = [part for part in head.split("/")[3:] if not ID.fullmatch(part)]
        slugs = [part for part in folders if "-" in part and not CODE.fullmatch(part)]
        if name in ("", "index") or ID.fullmatch(name):
            name = "".join((folders if name == "index" else slugs)[-1:])
        elif slugs and slugs[-1].count("-") > 1:
            name = f"{slugs[-1]}{w.BREAK}{name}"
    return unquote(name[:600]).replace("\n", " ") if "%" in name else name[:200]


def text_of(pages: Iterable[SampledPage]) -> str:
    """The words of pages, with a line for each."""
    return w.spaced(
        "\n".join(
            slug_of(page.path) + w.clauses(f",{page.title or ''},{page.keywords or ''}")
            if page.title or page.keywords
            else slug_of(page.path)
            for page in pages
        )
    )


def brand_pattern(host: str, titles: list[str]) -> re.Pattern[str]:
    """Finds a site's name in spaced text: "blue bottle" for bluebottle.com, or how titles end."""
    labels = re.sub(r"[^a-z\d.]", "", host.partition(":")[0]).split(".")[:-1]
    endings = Counter(parts[-1] for title in titles if (parts := _DASH.split(title))[1:])
    usual = [end for end, count in endings.items() if count > max(len(titles) / 2, FEWEST_PAGES)]
    labels += ["".join(filter(str.isalnum, w.spaced(end[:60]))) for end in usual]
    names = [" *".join(label) for label in labels if label not in ("www", "co", "com", "")]
    return re.compile("|".join(rf"{n[0]}(?<!\S.){n[1:]}(?!\S)" for n in names) or "(?!)")


class TopicIndex:
    """Knows which pages have any phrase, and which phrases are the site's topics."""

    def __init__(
        self, pages: list[SampledPage], host: str, language: str, activity: Activity
    ) -> None:
        dated = [
            (page.hour if activity.counts(page.hour, page.source) else page.published, page)
            for page in pages
            if not _LISTING.search(page.loc)
        ]
        dated.sort(key=itemgetter(0), reverse=True)
        pages = [page for _, page in dated]
        self.brand = brand_pattern(host, [page.title for page in pages if page.title])
        self._locs, self._hours = [page.loc for page in pages], [hour for hour, _ in dated]
        self._weights = [page.weight for page in pages]
        published = [page.published or hour for page, hour in zip(pages, self._hours)]
        self._recent = {n for n, hour in enumerate(published) if hour >= activity.recent}
        self._earlier = {n for n, hour in enumerate(published) if 0 < hour < activity.recent}
        self.size = self.count(range(len(pages)))
        #: A topic with more pages than this is in the sample 19 times out of 20.
        self.unseen = 3 * (max(self._weights, default=1) - 1)

        self._words = w.split(self.brand.sub(w.BREAK, text_of(pages))) + [w.BREAK] * _LONGEST
        stems = {word: w.stem(word) for word in set(self._words)}
        self._stems = list(map(stems.__getitem__, self._words))
        self._page_at = array("I", accumulate(map(w.PAGE_END.__eq__, self._words)))
        self._positions: dict[str, array[int]] = defaultdict(partial(array, "I"))
        for position, stem in enumerate(self._stems):
            self._positions[stem].append(position)
        self._unspaced = list(filter(w.UNSPACED.match, self._positions))
        stop = w.GRAMMAR if language[:2] == "en" else w.GRAMMAR | w.stop_words(language)
        self._filler = set(map(w.stem, w.FILLER)) | {w.BREAK, w.PAGE_END}
        meaningful = {stems[word] for word in stems.keys() - stop if w.is_wordlike(word)}
        #: The stems that can begin a topic.
        self.meaningful = meaningful - self._filler - stop
        #: The topics, largest first.
        self.phrases = self._choose()

    def _choose(self) -> list[Phrase]:
        """Keep the phrases whose parts belong together, and the parts that have other uses."""
        found: dict[Phrase, array[int]] = {}
        for stem in sorted(self.meaningful):
            self._grow((stem,), self._positions[stem], found)

        def belong_together(parts: list[Phrase], pages: int) -> bool:
            shares = [pages / len(found[part]) for part in parts] or [1]
            # Even two common words make a name if they meet far more often than chance has it.
            lift = shares[0] * len(self._locs) / len(found[parts[-1]]) if parts[1:] else 0
            is_habit = pages >= 10 and max(shares) > 0.15 and lift > 4
            return max(shares) > 0.6 or min(shares) >= 0.25 or is_habit

        chosen, explained = [], defaultdict[Phrase, set[int]](set)
        for phrase in sorted(found, key=len, reverse=True):
            size = len(found[phrase])
            halves = [(phrase[:cut], phrase[cut:]) for cut in range(1, len(phrase))]
            splits = [[part for part in map(self._trim, pair) if part in found] for pair in halves]
            is_vague = w.vague_stems().issuperset(phrase)
            if is_vague or not all(belong_together(parts, size) for parts in splits):
                continue
            if len(explained.get(phrase, ())) <= 0.6 * size:
                chosen.append(phrase)
            for part in chain.from_iterable(splits):
                if size > 0.35 * len(found[part]):
                    explained[part].update(found[phrase])
        return sorted(chosen, key=lambda phrase: (-self.count(found[phrase]), -len(phrase), phrase))

    def _grow(
        self, phrase: Phrase, starts: Sequence[int], found: dict[Phrase, "array[int]"]
    ) -> None:
        if len(starts) < FEWEST_PAGES:
            return
        if len(pages := set(map(self._page_at.__getitem__, starts))) < FEWEST_PAGES:
            return
        if self._ends_name(phrase[-1]):
            found[phrase] = array("I", pages)
        if (length := len(phrase)) < _LONGEST:
            following, stems = defaultdict(list), self._stems
            for start in starts:
                following[stems[start + length]].append(start)
            for stem, longer in following.items():
                if len(longer) >= FEWEST_PAGES and stem not in self._filler:
                    self._grow((*phrase, stem), longer, found)

    def _ends_name(self, stem: str) -> bool:
        return stem in self.meaningful or stem in w.PARTICLES

    def _trim(self, phrase: Phrase) -> Phrase:
        if phrase and phrase[0] not in self.meaningful:
            return self._trim(phrase[1:])
        return self._trim(phrase[:-1]) if phrase and not self._ends_name(phrase[-1]) else phrase

    def _starts(self, phrase: Phrase) -> Sequence[int]:
        starts: Sequence[int] = self._positions.get(phrase[0], ())
        for offset, stem in enumerate(phrase[1:], 1):
            starts = [start for start in starts if self._stems[start + offset] == stem]
        return starts

    def pages(self, phrase: Phrase) -> set[int]:
        """The numbers of the pages that have a phrase. The newest page has the lowest."""
        starts = self._starts(phrase)
        if w.UNSPACED.match(phrase[0]):
            starts = [s for run in self._unspaced if phrase[0] in run for s in self._positions[run]]
        return set(map(self._page_at.__getitem__, starts))

    def count(self, pages: Iterable[int]) -> int:
        """How many of the site's pages these stand for."""
        return round(sum(map(self._weights.__getitem__, pages)))

    def name(self, phrase: Phrase) -> str:
        """A phrase as the site mostly spells it."""
        spellings = (
            self._words[start : start + len(phrase)] for start in self._starts(phrase)[:50]
        )
        return mode([*map(" ".join, spellings), " ".join(phrase)])

    def examples(self, pages: set[int]) -> list[str]:
        """The URLs of the newest of these pages."""
        return [self._locs[number] for number in sorted(pages)[:_EXAMPLES]]

    def topic(self, phrase: Phrase) -> Topic:
        """The figures of one of `phrases`."""
        pages = self.pages(phrase)
        newest, recent = day_of(self._hours[min(pages)]), self.count(pages & self._recent)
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
) -> Iterable[Phrase]:
    """Leave out a phrase that has the pages of an earlier one, or only adds words to a phrase.

    A brief list also leaves out "matcha latte" after "matcha", unless that is ten times as large.
    """
    most, least_part = (0.5, 0.1) if is_brief else (0.9, 0.9)
    earlier: list[tuple[set[str], set[int]]] = []
    for phrase in phrases:
        pages = {n * len(sites) + k for k, site in enumerate(sites) for n in site.pages(phrase)}
        size, stems = len(pages), set(phrase)
        for other_stems, others in earlier:
            is_part = len(other_stems) > 1 or size > least_part * len(others)
            is_alike = size > most * len(others) or (is_part and stems & other_stems)
            if is_alike and len(pages & others) > most * size:
                break
        else:
            earlier.append((stems, pages))
            yield phrase
