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
    """The pages of a batch that may be in the sample: their digests, and their fields in order."""

    group: int
    #: How many pages the batch had.
    offered: int
    digests: Sequence[int]
    columns: Sequence[Sequence[Any]]


class Sample:
    """Keeps pages by their digest. When there are too many, the largest group is halved."""

    def __init__(self) -> None:
        self._pages: defaultdict[int, dict[int, SampledPage]] = defaultdict(dict)
        self._offered: Counter[int] = Counter()
        #: For each group, the bits that are zero in the digests of the pages that it keeps.
        self.masks: Counter[int] = Counter()

    def add(self, candidates: Candidates) -> None:
        """Take those that the mask chooses. Of two pages with one URL, the newer is kept."""
        group, offered, digests, columns = candidates
        self._offered[group] += offered
        kept, mask = self._pages[group], self.masks[group]
        wanted = [not digest & mask for digest in digests]
        pages = map(SampledPage, *(compress(column, wanted) for column in columns))
        for digest, page in zip(compress(digests, wanted), pages):
            if kept.setdefault(digest, page).hour < page.hour:
                kept[digest] = page
        while sum(map(len, self._pages.values())) > MOST_PAGES:
            self._halve(max(self._pages, key=lambda group: len(self._pages[group])))

    def _halve(self, group: int) -> None:
        mask = self.masks[group] = self.masks[group] * 2 + 1
        self._pages[group] = {d: page for d, page in self._pages[group].items() if not d & mask}

    def pages(self) -> list[SampledPage]:
        """The pages, each with its weight."""
        for group in self.masks:
            for page in self._pages[group].values():
                page.weight = self._offered[group] / len(self._pages[group])
        return [page for pages in self._pages.values() for page in pages.values()]
