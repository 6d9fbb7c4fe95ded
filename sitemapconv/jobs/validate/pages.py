"""The rules that need the pages themselves. They run once every sitemap has been read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from datetime import datetime, timedelta
from heapq import heapify, heapreplace
from itertools import chain
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from ...model.diagnostics.catalogue import Diagnostic
from ...model.entries import Alternate, Entry
from ...model.wording import shown
from ...pages.fetching import Fetcher
from ...pages.verdict import UNCHECKED, Verdict
from ...parse.events import Document
from ...sources.links.visits import CrawledSite
from ...values.dates import format_w3c
from ...values.kinds import DATE
from ...values.paths import locate, places, top_level
from ...values.seen import Seen
from ...values.spool import Spool
from ...values.urls import document_key, is_absolute, normalise, normalise_all
from .content import SetRules
from .finding import NOT_FETCHED, PageFacts

# This allows for a lastmod that gives only the day, in any time zone.
_WELL_AFTER = timedelta(days=2)
_MOST_SECTIONS = 10_000
#: These say that the server is down. 0 stands for no answer.
OUTAGE_STATUSES = (0, 502, 503, 504)
# If so many listed pages fail in that way, it is an outage, and not a few dead addresses.
_PAGES_IN_AN_OUTAGE = 10


class ListedPage(NamedTuple):
    """A page, and where it is listed."""

    url: str
    source: str | None
    line: int
    source_number: int
    lastmod: datetime | None = None
    alternates: tuple[Alternate, ...] = ()


class _Subset:
    """A set inside another, which spares the 5 MB that each large `Seen` takes for its buckets."""

    def __init__(self, seen: Seen, mark: str) -> None:
        self._seen = seen
        self._mark = mark + " "
        self.count = 0

    def add_all(self, urls: Sequence[str]) -> list[int]:
        repeated = self._seen.add_all([self._mark + url for url in urls])
        self.count += len(urls) - len(repeated)
        return repeated

    def __contains__(self, url: str) -> bool:
        return self._mark + url in self._seen


class PageRules:
    """Pages and their language links wait on disk. Each URL is fetched once."""

    def __init__(self, fetcher: Fetcher, shared: SetRules, sample: int | None) -> None:
        self._fetcher = fetcher
        self._shared = shared
        self._sample = sample
        self._result = shared.result
        self._sites: Sequence[CrawledSite] = ()
        self._pages = Spool[list[ListedPage]](1000)
        self._targets = Spool[list[ListedPage]](1000)
        self._links = Spool[list[tuple[ListedPage, str]]](1000)
        seen = shared.pages.seen
        self._listed = _Subset(seen, "listed")
        self._fetched = _Subset(seen, "fetched")
        self._dead = _Subset(seen, "dead")
        #: The listed pages whose HTML was not read, so that their language links are unknown.
        self._unread = _Subset(seen, "unread")
        #: Those whose answer showed whether they redirect, are noindex or have another canonical.
        self._answered = _Subset(seen, "answered")
        self._has_unsure_answers = False
        self._server_down = 0

    def add(self, entries: Sequence[Entry], lines: Sequence[int], document: Document) -> None:
        """Take a batch of listed pages."""
        repeated = set(self._listed.add_all(_keys([entry.loc for entry in entries])))
        source, source_number = document.source, document.source_number
        rows = enumerate(zip(entries, lines))
        self._pages.add(
            [
                ListedPage(entry.loc, source, line, source_number, entry.lastmod, entry.alternates)
                for index, (entry, line) in rows
                if entry.kind == "page" and index not in repeated
            ]
        )

    def listed(self) -> Iterator[ListedPage]:
        """Each listed page, once."""
        return chain.from_iterable(self._pages)

    def check(self, sites: Sequence[CrawledSite]) -> None:
        """Check the pages, and then the other targets of their language links.

        What the crawl of one of the `sites` has fetched is not fetched again.
        """
        self._sites = sites
        pages: Iterable[ListedPage] = self.listed()
        total = self._listed.count
        if self._sample and self._sample < total:
            total = self._sample
            pages = _sampled(self._pages, total)
            self._fetched.add_all(_keys([page.url for page in _sampled(self._pages, total)]))
        else:
            self._fetched = self._listed
        self._result.pages = 0
        for page, verdict in self._verdicts(pages, total):
            if UNCHECKED not in verdict.faults and "url-disallowed" not in verdict.faults:
                self._result.pages += 1
            self._check_page(page, verdict)
        self._report_outage()
        self._check_links()
        for case in self._shared.links.one_way(self._was_read):
            self._result.record(case)

    def has_answered(self, url: str) -> bool:
        """Whether a listed page gave an answer that no outage explains, and is not gone."""
        return document_key(url) in self._answered

    def was_read_with_alternates(self, url: str) -> bool:
        """Whether a listed page's HTML was read, and no outage hid the pages that it links to."""
        return self._was_read(document_key(url)) and not self._has_unsure_answers

    def facts(self, verdict: Verdict) -> PageFacts:
        """The columns of the findings about a page."""
        canonicals = map(self._fetcher.client.mirrors.live_address, verdict.page.canonicals)
        return PageFacts(verdict.status, verdict.redirects_to, " ".join(canonicals) or None)

    def _was_read(self, url: str) -> bool:
        return url in self._listed and url in self._fetched and url not in self._unread

    def close(self) -> None:
        """Stop fetching, and remove the temporary files."""
        for part in (self._fetcher, self._pages, self._targets, self._links):
            part.close()

    def _verdicts(
        self, pages: Iterable[ListedPage], total: int
    ) -> Iterator[tuple[ListedPage, Verdict]]:
        """The verdicts that a crawl has, and then those of the other pages."""
        with closing(Spool[list[ListedPage]](1000)) as others:
            if self._sites:
                total = 0
                for page in pages:
                    site = next((site for site in self._sites if site.holds(page.url)), None)
                    if site and (visit := site.visit(page.url)):
                        yield page, visit.verdict
                    elif site and not site.is_complete:  # The crawl's bounds hold here too.
                        self._unread.add_all(_keys([page.url]))
                    else:
                        others.add([page])
                        total += 1
                pages = chain.from_iterable(others)
            if total:
                yield from self._fetcher.verdicts(pages, total)

    def _check_page(self, page: ListedPage, verdict: Verdict) -> None:
        facts, key = self.facts(verdict), _keys([page.url])
        for code, detail in verdict.faults.items():
            # The rules for sitemaps may have reported already that robots.txt disallows it.
            if code != "url-disallowed" or normalise(page.url) not in self._shared.disallowed:
                self._flag(page, code, detail, facts)
        self._note_if_unsure(page.url, verdict)
        if verdict.is_dead and (verdict.status or 0) in OUTAGE_STATUSES:
            self._server_down += 1
        if _is_conclusive(verdict):
            self._answered.add_all(key)
        if verdict.is_dead:
            self._dead.add_all(key)
        if verdict.faults:
            self._unread.add_all(key)
        else:
            self._check_languages(page, verdict.page.alternates, facts)
            self._check_date(page, verdict.page.modified, facts)

    def _note_if_unsure(self, url: str, verdict: Verdict) -> None:
        is_still_broken = verdict.status == 500 and document_key(url) in self._result.known_broken
        if not (verdict.is_definite or is_still_broken):
            self._has_unsure_answers = True

    def _report_outage(self) -> None:
        """The pages keep their errors, but the run is incomplete, and so replaces no file."""
        if self._server_down >= _PAGES_IN_AN_OUTAGE:
            self._result.pages_in_outage = self._server_down
            outage = Diagnostic(UNCHECKED, "the server seems to be down", count=self._server_down)
            self._result.report.record(outage)

    def _flag(
        self, page: ListedPage, code: str, detail: str, facts: PageFacts = NOT_FETCHED
    ) -> None:
        case = Diagnostic(code, detail, page.source, page.line, url=page.url)
        self._result.record(case, facts)
        self._result.report.record(case)

    def _check_date(self, page: ListedPage, written: str | None, facts: PageFacts) -> None:
        if not (written and page.lastmod):
            return
        modified = DATE.read(written)[0]
        if modified and modified - page.lastmod > _WELL_AFTER:
            dates = f"{format_w3c(modified)}, but its lastmod is {format_w3c(page.lastmod)}"
            self._flag(page, "page-lastmod", f"was changed on {dates}", facts)

    def _check_languages(
        self, page: ListedPage, in_head: Sequence[Alternate], facts: PageFacts
    ) -> None:
        if not (in_head or page.alternates):
            return
        listed, own = self._by_language(page.alternates), self._by_language(in_head)
        # Either place is enough for a search engine, so one that says nothing does not disagree.
        if listed and own and (differences := listed.items() ^ own.items()):
            code = min(differences)[0]
            here = shown(own.get(code, "missing"))
            there = shown(listed.get(code, "missing"))
            detail = f"'{shown(code)}' is {here} in the page, and {there} in the sitemap"
            self._flag(page, "page-hreflang", detail, facts)
        if in_head:
            self._apply_sitemap_rules(page, in_head)
        place = page._replace(lastmod=None, alternates=())
        targets = dict.fromkeys((*own.values(), *listed.values()))
        self._links.add([(place, target) for target in targets if is_absolute(target)])

    def _apply_sitemap_rules(self, page: ListedPage, in_head: Sequence[Alternate]) -> None:
        """Hold the language links of a page's HTML to the rules for those of a sitemap."""
        live_address = self._fetcher.client.mirrors.live_address
        links = tuple(replace(link, href=live_address(link.href)) for link in in_head)
        if set(links) == set(page.alternates):
            return  # The sitemap has these very links, and they have been checked there.

        def flag(_: int, code: str, detail: object) -> None:
            self._result.record(Diagnostic(code, str(detail), page.source, page.line, url=page.url))

        entry = Entry(page.url, alternates=links, source=page.source)
        self._shared.links.check([entry], normalise_all([page.url]), [page.line], flag)

    def _by_language(self, links: Sequence[Alternate]) -> dict[str, str]:
        urls = _keys([self._fetcher.client.mirrors.live_address(link.href) for link in links])
        return {link.hreflang.lower(): url for link, url in zip(links, urls) if link.hreflang}

    def _note_links_back(self, page: ListedPage, in_head: Sequence[Alternate]) -> None:
        self._shared.links.note(page.url, list(self._by_language(in_head).values()))

    def _check_links(self) -> None:
        """Fetch the targets that were not among the pages, and report each link to a dead one."""
        before = self._fetched.count
        for links in self._links:
            repeated = set(self._fetched.add_all([target for _, target in links]))
            if new := [link for index, link in enumerate(links) if index not in repeated]:
                self._targets.add([page._replace(url=url) for page, url in new])
        targets, total = chain.from_iterable(self._targets), self._fetched.count - before
        for target, verdict in self._verdicts(targets, total):
            self._note_if_unsure(target.url, verdict)
            if verdict.faults:
                self._unread.add_all([target.url])
            elif target.url in self._listed:  # It is outside the sample, but may link back.
                self._note_links_back(target, verdict.page.alternates)
            if verdict.is_dead:
                self._dead.add_all([target.url])
            elif UNCHECKED in verdict.faults:
                self._flag(target, UNCHECKED, verdict.faults[UNCHECKED], self.facts(verdict))
        for page, url in chain.from_iterable(self._links) if self._dead.count else ():
            if url in self._dead:
                self._flag(page, "page-hreflang-dead", url)


def _is_conclusive(verdict: Verdict) -> bool:
    """A temporary redirect may lead to a maintenance page, and a disallowed page is not fetched."""
    is_hidden = verdict.temporary_target or "url-disallowed" in verdict.faults
    return verdict.is_definite and not verdict.is_dead and not is_hidden


def _keys(urls: Sequence[str]) -> list[str]:
    return [document_key(key) if "#" in key else key for key in normalise_all(urls)]


def _sampled(batches: Iterable[list[ListedPage]], size: int) -> Iterator[ListedPage]:
    """The same `size` pages on every run. Each section gets one, and then its share of the rest."""
    left: Counter[object] = Counter()

    def with_sections() -> Iterator[tuple[ListedPage, object]]:
        for batch in filter(None, batches):
            for page, place in zip(batch, places(normalise_all([page.url for page in batch]))):
                host, language, section = locate(place)
                key = host, language, top_level(section)
                yield page, key if key in left or len(left) < _MOST_SECTIONS else None

    for _, section in with_sections():
        left[section] += 1
    wanted: Counter[object] = Counter()
    # The next place goes to a section that has none, or else has the smallest part of its pages.
    queue = [(0.0, -count, order, section) for order, (section, count) in enumerate(left.items())]
    heapify(queue)
    for _ in range(min(size, left.total())):
        *_, order, section = queue[0]
        wanted[section] += 1
        heapreplace(queue, (wanted[section] / left[section], -left[section], order, section))
    chance = Random(0).random
    for page, section in with_sections():
        if chance() * left[section] < wanted[section]:
            wanted[section] -= 1
            yield page
        left[section] -= 1
