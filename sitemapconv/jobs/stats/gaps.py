"""Which topics competitors cover, and the first site does not."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from math import hypot, sqrt

from ...html.names import source_name
from ...model.wording import shown
from ...values.paths import stem
from . import english
from .figures import Figures, Gap
from .topics import FEWEST_PAGES, TopicIndex, distinct
from .words import Phrase, phrase_of

MOST_GAPS = 100
_CANDIDATES = 3000
_EXAMPLES = 6
# Two sites whose words are less alike than this share hardly any subject.
_LEAST_LIKENESS = 0.07
# What the pages of such a competitor count for, when gaps are ranked.
_UNRELATED_WEIGHT = 0.2
# What the commonest single word counts for, beside a phrase or a rare word.
_COMMON_WORD_WEIGHT = 0.4
# A gap with more of its pages than this in two longer topics is only a fragment of those.
_MOST_IN_TWO_PHRASES = 0.55


def site_names(sites: Sequence[Figures]) -> list[str]:
    """Each site's main host, or its source where that would not tell them apart."""
    hosts = [shown(next(iter(site.hosts), "")).removeprefix("www.") for site in sites]
    names = [
        host if host and hosts.count(host) == 1 else source_name(site.source)
        for host, site in zip(hosts, sites)
    ]
    return [name if names.count(name) == 1 else f"{name} ({n})" for n, name in enumerate(names, 1)]


def _rivals(sites: Sequence[Figures]) -> dict[str, TopicIndex]:
    return {name: site.topic_index for name, site in zip(site_names(sites)[1:], sites[1:])}


def likeness(one: TopicIndex, other: TopicIndex) -> float:
    """The cosine similarity of two sites' words, from 0 to 1."""
    ours = one.vocabulary
    theirs = other.vocabulary
    shared = sum(ours[stem] * theirs[stem] for stem in ours.keys() & theirs.keys())
    if not shared:
        return 0
    return shared / (hypot(*ours.values()) * hypot(*theirs.values()))


def unrelated(sites: Sequence[Figures]) -> list[str]:
    """The names of the competitors that share hardly any subject with the first site."""
    own = sites[0].topic_index
    return [
        name for name, rival in _rivals(sites).items() if likeness(own, rival) < _LEAST_LIKENESS
    ]


def _covering(
    phrase: Phrase, pages: Mapping[str, set[int]], rivals: Mapping[str, TopicIndex]
) -> dict[str, int]:
    """The pages of each competitor that does more than mention a topic in passing, most first."""
    counts = Counter(
        {
            name: rivals[name].count(found)
            for name, found in pages.items()
            if len(found) >= rivals[name].fewest_pages and phrase[0] in rivals[name].openers
        }
    )
    shares = {name: count / rivals[name].size for name, count in counts.items()}
    most = max(counts.values(), default=0)
    largest_share = max(shares.values(), default=0)
    return {
        name: count
        for name, count in counts.most_common()
        if count * 10 >= most or shares[name] * 5 >= largest_share
    }


def _is_brand(name: str, own: TopicIndex, rivals: Mapping[str, TopicIndex]) -> bool:
    """Whether a topic has the client's name in it, or a competitor's that is no English word."""
    found = (match[0] for rival in rivals.values() if (match := rival.brand.search(name)))
    is_coined = any(not all(map(english.is_word, brand.split())) for brand in found)
    return is_coined or bool(own.brand.search(name))


def _gap(phrase: Phrase, own: TopicIndex, rivals: Mapping[str, TopicIndex]) -> Gap | None:
    pages = {name: index.pages(phrase) for name, index in rivals.items()}
    if not (covering := _covering(phrase, pages, rivals)):
        return None
    urls = sum(covering.values())
    own_urls = own.count(own.mentions(phrase))
    # A small site is not asked for as many pages as a large one.
    in_proportion = own.size * urls / sum(rivals[name].size for name in covering)
    is_few = own_urls < FEWEST_PAGES or own_urls * 3 <= in_proportion
    if not is_few or own_urls * 5 + own.unseen > urls / len(covering):
        return None
    name = rivals[next(iter(covering))].name(phrase)
    if own.has_listing(phrase) or _is_brand(name, own, rivals):
        return None
    in_turn = zip_longest(*(rivals[rival].examples(pages[rival]) for rival in covering))
    examples = list(filter(None, chain.from_iterable(in_turn)))[:_EXAMPLES]
    return Gap(name, urls, own_urls, covering, examples)


def _shares_in_phrases(
    gaps: Mapping[Phrase, Gap], topics: Sequence[Phrase], rivals: Mapping[str, TopicIndex]
) -> dict[Phrase, list[float]]:
    """For each gap, the shares of its pages that the longer topics around it have, largest first.

    A large share makes it a fragment, as "sugar" is of "sugar free".
    """
    shares: dict[Phrase, list[float]] = {phrase: [] for phrase in gaps}
    for phrase in topics:
        parts = {part for cut in range(1, len(phrase)) for part in (phrase[:cut], phrase[cut:])}
        for part in parts & gaps.keys():
            indexes = [rivals[name] for name in gaps[part].competitors]
            urls = sum(index.count(index.pages(phrase)) for index in indexes)
            shares[part].append(urls / gaps[part].urls)
    return {phrase: sorted(found, reverse=True) for phrase, found in shares.items()}


def _score(gap: Gap, strangers: Sequence[str]) -> float:
    """Square roots put ten pages at each of two competitors above twenty at one."""
    size = sum(
        sqrt(count) * (_UNRELATED_WEIGHT if name in strangers else 1)
        for name, count in gap.competitors.items()
    )
    if " " in gap.name:
        return size
    return size * (_COMMON_WORD_WEIGHT + (1 - _COMMON_WORD_WEIGHT) * english.rarity(gap.name))


def find_gaps(sites: Sequence[Figures]) -> list[Gap]:
    """The first site's gaps, ranked by the competitors' pages and by how specific they are."""
    own: TopicIndex = sites[0].topic_index
    rivals = _rivals(sites)
    strangers = unrelated(sites)
    topics = list(dict.fromkeys(p for i in rivals.values() for p in i.covered[:_CANDIDATES]))
    gaps = {phrase: gap for phrase in topics if (gap := _gap(phrase, own, rivals))}
    scores = {}
    for phrase, shares in _shares_in_phrases(gaps, topics, rivals).items():
        if sum(shares[:2]) <= _MOST_IN_TWO_PHRASES:
            by_itself = max(1 - sum(shares), 1 - _MOST_IN_TWO_PHRASES)
            scores[phrase] = _score(gaps[phrase], strangers) * by_itself
    # "Quickstart" is "quick start", and "streaming" is "streams".
    spellings: dict[str, Phrase] = {}
    for phrase in sorted(scores, key=lambda p: (-scores[p], -len(p), p)):
        spellings.setdefault(stem("".join(phrase)), phrase)
    chosen = distinct(spellings.values(), list(rivals.values()), is_brief=True)
    return [gaps[phrase] for phrase in islice(chosen, MOST_GAPS)]


def pages_behind(sites: Sequence[Figures]) -> Iterator[tuple[str, str, str]]:
    """The topic, the site and the URL of every page that the gaps count."""
    own = sites[0].topic_index
    own_name = site_names(sites)[0]
    rivals = _rivals(sites)
    for gap in sites[0].gaps:
        phrase = phrase_of(gap.name)
        for name in gap.competitors:
            for url in rivals[name].urls(rivals[name].pages(phrase)):
                yield gap.name, name, url
        for url in own.urls(own.mentions(phrase)):
            yield gap.name, own_name, url
