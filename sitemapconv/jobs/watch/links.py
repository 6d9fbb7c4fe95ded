"""With `crawl`, a site has one document: the pages that its links lead to.

A page can drop out of a crawl while it is still there, because another page or a sitemap has
failed. So a known page is gone only if its own URL says so, and only a whole crawl counts.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice

from msgspec import json

from ...filters.live import only_live
from ...formats import FORMATS
from ...formats.webpage.entry import PAGE_FIELDS
from ...model.diagnostics.catalogue import Diagnostic
from ...model.diagnostics.report import Report
from ...model.entries import Entry
from ...model.errors import SourceError
from ...model.wording import shown
from ...net.address import Address
from ...pages.fetching import Fetcher
from ...parse.events import Document, Entries, Event, Reported
from ...sources.crawl import Crawl
from ...sources.links.source import LinkedSite
from ...values.patterns import matcher
from ...values.seen import Seen
from ...values.spool import Spool
from ...values.urls import normalise, normalise_all
from .pages import as_entries
from .state import SitemapRow, State, is_a_week_ago

_BATCH = 1000


class LinkedPages:
    """The pages of one site. It must be closed.

    They wait on disk until the crawl has ended, because staging them would lock the state file.
    """

    def __init__(self, address: Address, crawl: Crawl, state: State, row: SitemapRow) -> None:
        self._address, self._crawl, self._state, self._row = address, crawl, state, row
        self._document = Document(row.url, format=FORMATS["html"])
        self._pages = Spool[list[Entry]]()
        self._found = Seen()
        self._repairs = Spool[Sequence[Diagnostic]]()

    def find(self) -> None:
        """Crawl the site. Raises a `SitemapError` unless the result is whole."""
        self._follow_links()
        self._check_other_known_pages()
        if not is_a_week_ago(self._row.failing_since):
            self._refuse_a_maintenance_page()

    def events(self) -> Iterator[Event]:
        """What was found, as the events of one document."""
        for cases in self._repairs:
            yield Reported(self._document, cases)
        for entries in self._pages:
            yield Entries(self._document, entries)

    def close(self) -> None:
        """Remove the temporary files."""
        self._pages.close()
        self._repairs.close()

    def _follow_links(self) -> None:
        with closing(LinkedSite(self._address, None)) as site:
            for event in site.events(self._crawl):
                if isinstance(event, Entries):
                    self._pages.add(event.entries)
                    self._found.add_all(normalise_all([entry.loc for entry in event.entries]))
                elif isinstance(event, Reported):
                    _refuse_losses(event.diagnostics, site.name)
                    self._repairs.add(event.diagnostics)

    def _check_other_known_pages(self) -> None:
        """Keep the known pages that no link led to, if `live` would keep them."""
        report = Report()
        fetcher = Fetcher(self._crawl.session.client, [[self._address]])
        for entries in only_live(self._pages_to_check(), fetcher, report, PAGE_FIELDS, None):
            self._pages.add(entries)
        if unchecked := next(iter(report.problems), None):
            raise SourceError(unchecked.message)

    def _pages_to_check(self) -> Iterator[Entries]:
        """An excluded page is kept without a check, so that its failure does not count."""
        is_excluded = matcher(self._crawl.options["exclude"])
        for known in self._known_pages():
            excluded, others = [], []
            for page in known:
                if normalise(page.loc) in self._found:
                    continue
                if is_excluded and is_excluded(page.loc):
                    excluded.append(page)
                else:
                    others.append(Entry(page.loc))
            self._pages.add(excluded)
            yield Entries(self._document, others)

    def _refuse_a_maintenance_page(self) -> None:
        """A site that is down may give one page, with the status 200, at every address."""
        title = _usual_title(self._pages)
        if title is not None and self._row.pages and _usual_title(self._known_pages()) is None:
            what = f"the title '{shown(title)}'" if title else "no title"
            raise SourceError(f"most of its pages now have {what}, which looks like an outage")

    def _known_pages(self) -> Iterator[list[Entry]]:
        query = """SELECT rowid, url, entry FROM pages NOT INDEXED
            WHERE sitemap = ? AND rowid BETWEEN ? AND ? ORDER BY rowid LIMIT ?"""
        bounds = "SELECT min(rowid), max(rowid) FROM pages WHERE sitemap = ?"
        first, last = self._state.rows(bounds, self._row.id)[0]
        while rows := self._state.rows(query, self._row.id, first, last, _BATCH):
            yield as_entries([{"loc": url} | json.decode(entry) for _, url, entry in rows])
            first = rows[-1][0] + 1


def _refuse_losses(cases: Sequence[Diagnostic], site: str) -> None:
    for case in cases:
        if case.meaning.effect in ("skipped", "unread"):
            place = "" if case.source in (None, site) else f"{case.source}: "
            raise SourceError(place + case.message)


def _usual_title(batches: Iterable[list[Entry]]) -> str | None:
    """The title that more than half of the first pages have. It is empty if they have none."""
    titles = Counter(page.title or "" for page in islice(chain.from_iterable(batches), _BATCH))
    return next((title for title, count in titles.items() if count * 2 > titles.total()), None)
