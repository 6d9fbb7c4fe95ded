"""The URLs that wait to be fetched. They wait on disk, and each comes once."""

from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ...values.seen import Seen
from ...values.spool import Shelf, Spool
from .traps import Suspect

_SHELVED_TOGETHER = 1000


class Target(NamedTuple):
    """A URL to fetch, and how the crawl came to it."""

    url: str
    #: How many links were followed in a row.
    depth: int = 0
    #: A page with a link to it, and that page's checksum.
    linked_from: str | None = None
    checksum: int = 0
    suspect: Suspect | None = None
    #: The URLs that redirected to it.
    hops: tuple[str, ...] = ()
    #: The crawl has a fetcher of its own, which knows only one source.
    source_number: int = 0


class Frontier:
    """A queue, first in and first out, and the URLs that sitemaps list. It must be closed."""

    def __init__(self) -> None:
        self._seen = Seen()
        self._shelf = Shelf()
        self._oldest: deque[Target] = deque()
        self._shelved: deque[int] = deque()
        self._newest: list[Target] = []
        self._listed = Spool[list[str]](_SHELVED_TOGETHER)
        #: How many URLs have been added.
        self.added = 0

    def add_listed(self, urls: list[str]) -> None:
        """Remember URLs that a sitemap lists. They are not yet in the queue."""
        self._seen.add_all(["listed " + url for url in urls])
        self._listed.add(urls)

    def is_listed(self, url: str) -> bool:
        """Whether a sitemap lists a URL."""
        return "listed " + url in self._seen

    def listed(self) -> Iterator[str]:
        """The URLs that sitemaps list, in their order."""
        return chain.from_iterable(self._listed)

    def has_seen(self, url: str) -> bool:
        """Whether a URL has been offered."""
        return url in self._seen

    def unseen(self, urls: list[str]) -> list[str]:
        """The URLs that have not been offered before. They now have."""
        repeated = self._seen.add_all(urls) if urls else []
        if len(repeated) == len(urls):
            return []
        old = set(repeated)
        return [url for index, url in enumerate(urls) if index not in old]

    def add(self, target: Target) -> None:
        """Put a URL at the end of the queue."""
        self.added += 1
        self._newest.append(target)
        if len(self._newest) == _SHELVED_TOGETHER:
            self._shelved.append(self._shelf.put(self._newest))
            self._newest = []

    def take(self, most: int) -> list[Target]:
        """The next URLs. There are none only if the queue is empty."""
        if not self._oldest and self._shelved:
            self._oldest += self._shelf.get(self._shelved.popleft())
        elif not self._oldest:
            self._oldest += self._newest
            self._newest = []
        return [self._oldest.popleft() for _ in range(min(most, len(self._oldest)))]

    def close(self) -> None:
        """Remove the temporary files."""
        self._shelf.close()
        self._listed.close()
