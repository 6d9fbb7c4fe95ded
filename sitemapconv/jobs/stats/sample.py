"""The pages that topics and templates are found in: all of a site's, or a sample of a large one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import compress
from typing import Any, NamedTuple
from zlib import crc32

from msgspec import Struct

from .sections import sitemap_section

MOST_PAGES = 50_000
_GROUPS = 61


class SampledPage(Struct, gc=False):
    """What is kept of a page."""

    loc: str
    #: The normalised URL, without its query.
    path: str
    place: str
    source: str
    date: datetime | None
    hour: int
    #: The hour of its first publication, or 0 if it does not say.
    published: int
    title: str | None = None
    keywords: str | None = None
    #: How many of the site's pages it stands for.
    weight: float = 1


def group_of(source: str) -> int:
    """Sitemaps of one kind are sampled together, so that a shop's blog stays whole."""
    return crc32(sitemap_section(source).encode(errors="replace")) % _GROUPS


class Candidates(NamedTuple):
    """The pages of a batch that may be in the sample: their hashes, and their fields in order."""

    group: int
    #: How many pages the batch had.
    offered: int
    hashes: Sequence[int]
    columns: Sequence[Sequence[Any]]


class Sample:
    """Keeps pages by their hash. When there are too many, the largest group is halved."""

    def __init__(self) -> None:
        self._pages: defaultdict[int, dict[int, SampledPage]] = defaultdict(dict)
        self._offered: Counter[int] = Counter()
        #: For each group, the bits that are zero in the hashes of the pages that it keeps.
        self.masks: Counter[int] = Counter()

    def add(self, candidates: Candidates) -> None:
        """Take those that the mask chooses. Of two pages with one URL, the newer is kept."""
        group, offered, hashes, columns = candidates
        self._offered[group] += offered
        kept = self._pages[group]
        mask = self.masks[group]
        wanted = [not url_hash & mask for url_hash in hashes]
        pages = map(SampledPage, *(compress(column, wanted) for column in columns))
        for url_hash, page in zip(compress(hashes, wanted), pages):
            if kept.setdefault(url_hash, page).hour < page.hour:
                kept[url_hash] = page
        while sum(map(len, self._pages.values())) > MOST_PAGES:
            self._halve(max(self._pages, key=lambda group: len(self._pages[group])))

    def _halve(self, group: int) -> None:
        mask = self.masks[group] = self.masks[group] * 2 + 1
        pages = self._pages[group].items()
        self._pages[group] = {url_hash: page for url_hash, page in pages if not url_hash & mask}

    def pages(self) -> list[SampledPage]:
        """The pages, each with its weight."""
        for group in self.masks:
            for page in self._pages[group].values():
                page.weight = self._offered[group] / len(self._pages[group])
        return [page for pages in self._pages.values() for page in pages.values()]
