"""What a crawl found at each URL. An audit has it kept on disk."""

import pickle
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from ...model.entries import Record
from ...model.errors import SitemapError
from ...pages.verdict import Verdict, redirected
from ...values.spool import TemporaryDatabase
from ...values.urls import document_key
from .area import Area

_LOOP = Verdict({}, is_dead=True, is_definite=False)


class Visit(Record, frozen=True):
    """One URL that a crawl came to."""

    url: str
    verdict: Verdict
    #: The status at the end of its redirects, or 0 if there was no answer.
    status: int
    final_url: str
    #: Why the end of its redirects failed.
    failure: str = ""
    #: Whether a chain of links from the start reaches it.
    is_linked: bool = False
    #: A page with a link to this very URL.
    linked_from: str | None = None
    is_listed: bool = False
    #: Whether it is a page that may be indexed, and no copy of another.
    is_page: bool = False
    #: Whether it asks for a login.
    is_private: bool = False
    signature: object = None


class CrawledSite:
    """The visits of one crawl. A redirect is stored as one hop, and given as its whole chain."""

    def __init__(self, start: str, area: Area, most_hops: int, ask: Callable[[str], Visit]) -> None:
        #: The first page, after its redirects.
        self.start = start
        #: False if the crawl was cut short, or met an outage.
        self.is_complete = False
        #: The error that says where a sitemap was looked for, if the site has none.
        self.missing_sitemap: SitemapError | None = None
        self._area, self._most_hops, self._ask = area, most_hops, ask
        self._database = TemporaryDatabase()
        self._database.execute("CREATE TABLE visits (url UNIQUE, visit)")

    def add(self, visit: Visit) -> None:
        """Store a visit."""
        stored = pickle.dumps(visit)
        self._database.execute("INSERT OR IGNORE INTO visits VALUES (?, ?)", (visit.url, stored))

    def holds(self, url: str) -> bool:
        """Whether a URL is on the site, and under the folder that was crawled."""
        return self._area.holds(document_key(url))

    def visit(self, url: str) -> Visit | None:
        """The visit to a URL, if it was fetched."""
        visit = self._stored(url)
        return visit and self._whole_chain(visit, self._stored)

    def __iter__(self) -> Iterator[Visit]:
        for (stored,) in self._database.execute("SELECT visit FROM visits ORDER BY rowid"):
            yield self._whole_chain(pickle.loads(stored), self._stored)

    def ask(self, url: str) -> Visit:
        """Fetch one more URL, and follow its redirects within the site."""

        def next_hop(url: str) -> Visit | None:
            return self._stored(url) or (self._ask(url) if self.holds(url) else None)

        return self._whole_chain(self._ask(url), next_hop)

    def close(self) -> None:
        """Remove the temporary file."""
        self._database.close()

    def _stored(self, url: str) -> Visit | None:
        query = "SELECT visit FROM visits WHERE url = ?"
        row = self._database.execute(query, (document_key(url),)).fetchone()
        return pickle.loads(row[0]) if row else None

    def _whole_chain(self, first: Visit, next_hop: Callable[[str], Visit | None]) -> Visit:
        end = first
        hops: list[tuple[int, str]] = []
        while end.status // 100 == 3 and end.verdict.redirects_to:
            hops.append((end.status, end.url))
            if len(hops) > self._most_hops or any(url == end.final_url for _, url in hops):
                failure = "it redirects in a loop, or too many times"
                end = replace(end, verdict=_LOOP, failure=failure)
                break
            if not (following := next_hop(end.final_url)):
                break
            end = following
        if not hops:
            return first
        return replace(
            first,
            verdict=redirected(hops, end.final_url, end.verdict, end.failure),
            status=end.status,
            final_url=end.final_url,
            failure=end.failure,
            is_private=end.is_private,
            signature=end.signature,
        )
