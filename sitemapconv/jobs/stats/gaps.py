"""Which topics competitors cover, and the first site does not."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice, zip_longest

from ...html.names import source_name
from ...model.wording import shown
from .figures import Figures, Gap
from .topics import FEWEST_PAGES, Phrase, TopicIndex, distinct

_MOST_GAPS, _CANDIDATES, _EXAMPLES = 100, 3000, 6


def site_names(sites: Sequence[Figures]) -> list[str]:
    """Each site's main host, or its source where that would not tell them apart."""
    hosts = [shown(next(iter(site.hosts), "")).removeprefix("www.") for site in sites]
    names = [
        h if h and hosts.count(h) == 1 else source_name(s.source) for h, s in zip(hosts, sites)
    ]
    return [name if names.count(name) == 1 else f"{name} ({n})" for n, name in enumerate(names, 1)]


def _covering(
    phrase: Phrase, pages: dict[str, set[int]], rivals: dict[str, TopicIndex]
) -> Counter[str]:
    """The pages of each competitor that does more than mention a topic in passing."""
    counts = {
        name: rivals[name].count(found)
        for name, found in pages.items()
        if len(found) >= FEWEST_PAGES and phrase[0] in rivals[name].meaningful
    }
    shares = {name: count / rivals[name].size for name, count in counts.items()}
    most, largest_share = max(counts.values()), max(shares.values())
    return Counter(
        {
            name: n
            for name, n in counts.items()
            if n * 10 >= most or shares[name] * 5 >= largest_share
        }
    )


def find_gaps(sites: Sequence[Figures]) -> list[Gap]:
    """The first site's gaps, ranked by how many competitors cover them, and then by how much."""
    own: TopicIndex = sites[0].topic_index
    rivals: dict[str, TopicIndex] = dict(
        zip(site_names(sites)[1:], (s.topic_index for s in sites[1:]))
    )
    gaps: dict[Phrase, Gap] = {}
    for phrase in dict.fromkeys(
        p for index in rivals.values() for p in index.phrases[:_CANDIDATES]
    ):
        pages = {name: index.pages(phrase) for name, index in rivals.items()}
        counts = _covering(phrase, pages, rivals)
        own_urls = own.count(own.pages(phrase))
        usual = counts.total() / len(counts)
        # A small site is not asked for as many pages as a large one.
        in_proportion = own.size * counts.total() / sum(rivals[name].size for name in counts)
        is_few = own_urls < FEWEST_PAGES or own_urls * 3 <= in_proportion
        if is_few and own_urls * 5 + own.unseen <= usual:
            covering = dict(counts.most_common())
            name = rivals[next(iter(covering))].name(phrase)
            in_turn = zip_longest(*(rivals[n].examples(pages[n]) for n in covering))
            examples = list(filter(None, chain.from_iterable(in_turn)))[:_EXAMPLES]
            if not own.brand.search(name):
                gaps[phrase] = Gap(name, counts.total(), own_urls, covering, examples)
    # One competitor's "cold" must not hide the others' "cold brew".
    for phrase, gap in list(gaps.items()):
        for part in (phrase[1:], phrase[:-1]):
            if part in gaps and gap.urls > 0.6 * gaps[part].urls:
                del gaps[part]
    ranked = sorted(gaps, key=lambda p: (-len(gaps[p].competitors), -gaps[p].urls, -len(p), p))
    return [
        gaps[p] for p in islice(distinct(ranked, list(rivals.values()), is_brief=True), _MOST_GAPS)
    ]
