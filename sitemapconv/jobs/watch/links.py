"""With `crawl`, a site has one document: the pages that its links lead to.

A page can drop out of a crawl while it is still there, because another page or a sitemap has
failed. So a known page is gone only if its own URL says so, and only a whole crawl counts.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, islice

from msgspec import json

from ...filters.live import only_live
from ...formats import FORMATS
from ...formats.webpage.entry import PAGE_FIELDS
from ...model.diagnostics.catalogue import Diagnostic
from ...model.diagnostics.report import Report
from ...model.entries import Entry
from ...model.errors import SourceError, kind_of
from ...model.wording import counted, shown
from ...net.address import Address
from ...pages.fetching import Fetcher
from ...parse.events import Document, Entries, Event, Reported
from ...sources.crawl import Crawl
from ...sources.links.source import LinkedSite
from ...values.patterns import matcher
from ...values.seen import Seen
from ...values.spool import Spool
from ...values.urls import normalise, normalise_all
from .disappearance import MASS
from .pages import as_entries
from .state import SitemapRow, State, is_a_week_ago, timestamp

_BATCH = 1000
_MOST_TITLES = 10_000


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
        row = self._row
        doubted_since, row.doubted_since = row.doubted_since, None
        self._follow_links()
        doubt = self._check_other_known_pages() or self._sign_of_a_maintenance_page()
        if doubt and not is_a_week_ago(doubted_since):
            row.doubted_since = doubted_since or timestamp()
            raise SourceError(f"{doubt}; this counts as an outage until it has lasted a week")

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
                elif isinstance(event, Reported) and kind_of(event.error) != "absent":
                    # A sitemap that is not there hides no page.
                    _refuse_losses(event.diagnostics, site.name)
                    self._repairs.add(event.diagnostics)

    def _check_other_known_pages(self) -> str | None:
        """Keep the known pages that no link led to, if `live` would. Name one that is unchecked."""
        report = Report()
        fetcher = Fetcher(self._crawl.session.client, [[self._address]])
        for entries in only_live(self._pages_to_check(), fetcher, report, PAGE_FIELDS, None):
            self._pages.add(entries)
        return next((problem.message for problem in report.problems), None)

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

    def _sign_of_a_maintenance_page(self) -> str | None:
        """A site that is down may give one page, with the status 200, at many addresses."""
        urls, titled_urls = Seen(), Seen()
        for known in self._known_pages():
            urls.add_all([page.loc for page in known])
            titled_urls.add_all([f"{page.loc} {page.title}" for page in known])
        new_titles = (
            page.title
            for page in chain.from_iterable(self._pages)
            if page.loc in urls and f"{page.loc} {page.title}" not in titled_urls
        )
        for title, count in Counter(islice(new_titles, _MOST_TITLES)).most_common(1):
            if count >= MASS or count > max(self._row.pages / 2, 1):
                what = f"the title '{shown(title)}'" if title else "no title"
                return f"{counted(count, 'page')} suddenly have {what}"
        return None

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
