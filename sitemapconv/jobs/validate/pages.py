"""The rules that need the pages themselves. They run once every sitemap has been read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from heapq import heapify, heapreplace
from itertools import chain
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from ...model.diagnostics.catalogue import Diagnostic
from ...model.entries import Alternate, Entry
from ...model.wording import shown
from ...pages.check import check_page
from ...pages.fetcher import Fetcher
from ...pages.verdict import UNCHECKED, Verdict
from ...values.dates import format_w3c
from ...values.kinds import DATE
from ...values.paths import locate, places, top_level
from ...values.seen import Seen
from ...values.spool import Spool
from ...values.urls import document_key, is_absolute, normalise_all
from .content import SetRules
from .finding import NOT_FETCHED, PageFacts

# This allows for a lastmod that gives only the day, in any time zone.
_WELL_AFTER = timedelta(days=2)
_MOST_SECTIONS = 10_000


class _Page(NamedTuple):
    url: str
    source: str | None
    line: int
    lastmod: datetime | None = None
    alternates: tuple[Alternate, ...] = ()


class _Subset:
    """A set inside another, which spares the 5 MB that each large `Seen` takes for its buckets."""

    def __init__(self, seen: Seen, mark: str) -> None:
        self._seen, self._mark, self.count = seen, mark + " ", 0

    def add_all(self, urls: Sequence[str]) -> list[int]:
        repeated = self._seen.add_all([self._mark + url for url in urls])
        self.count += len(urls) - len(repeated)
        return repeated

    def __contains__(self, url: str) -> bool:
        return self._mark + url in self._seen


class PageRules:
    """Pages and their language links wait on disk. Each URL is fetched once."""

    def __init__(self, fetcher: Fetcher, shared: SetRules, sample: int | None) -> None:
        self._fetcher, self._shared, self._sample = fetcher, shared, sample
        self._result = shared.result
        self._pages, self._targets = Spool[list[_Page]](1000), Spool[list[_Page]](1000)
        self._links = Spool[list[tuple[_Page, str]]](1000)
        seen = shared.pages.seen
        self._listed, self._fetched = _Subset(seen, "listed"), _Subset(seen, "fetched")
        self._dead = _Subset(seen, "dead")
        #: The listed pages whose HTML was not read, so that their language links are unknown.
        self._unread = _Subset(seen, "unread")
        #: Those whose answer showed whether they redirect, are noindex or have another canonical.
        self._answered = _Subset(seen, "answered")
        self._has_unsure_answers = False

    def add(self, entries: Sequence[Entry], lines: Sequence[int], source: str | None) -> None:
        """Take a batch of listed pages."""
        repeated = set(self._listed.add_all(_keys([entry.loc for entry in entries])))
        rows = enumerate(zip(entries, lines))
        self._pages.add(
            [
                _Page(entry.loc, source, line, entry.lastmod, entry.alternates)
                for index, (entry, line) in rows
                if entry.kind == "page" and index not in repeated
            ]
        )

    def check(self) -> None:
        """Fetch the pages, and then the other targets of their language links."""
        disallowed = self._shared.disallowed  # These have their finding about robots.txt already.
        pages: Iterable[_Page] = chain.from_iterable(self._pages)
        total = self._listed.count
        if self._sample and self._sample < total:
            pages, total = _sampled(self._pages, self._sample), self._sample
            self._fetched.add_all(_keys([page.url for page in _sampled(self._pages, total)]))
        else:
            self._fetched = self._listed
        self._result.pages = 0
        for page, verdict in self._fetcher.each(self._verdict, pages, total):
            self._result.pages += verdict.faults.keys().isdisjoint((UNCHECKED, "url-disallowed"))
            facts = self._facts(verdict)
            for code, detail in verdict.faults.items():
                if code != "url-disallowed" or normalise_all([page.url])[0] not in disallowed:
                    self._flag(page, code, detail, facts)
            self._has_unsure_answers |= not verdict.is_definite
            if _is_conclusive(verdict):
                self._answered.add_all(_keys([page.url]))
            if verdict.is_dead:
                self._dead.add_all(_keys([page.url]))
            if verdict.faults:
                self._unread.add_all(_keys([page.url]))
            else:
                self._languages(page, verdict.page.alternates)
                self._date(page, verdict.page.modified, facts)
        self._check_links()
        for case in self._shared.links.one_way(self._was_read):
            self._result.record(case)

    def has_answered(self, url: str) -> bool:
        """Whether a listed page gave an answer that no outage explains, and is not gone."""
        return document_key(url) in self._answered

    def was_read_with_alternates(self, url: str) -> bool:
        """Whether a listed page's HTML was read, and no outage hid the pages that it links to."""
        return self._was_read(document_key(url)) and not self._has_unsure_answers

    def has_crawled(self, url: str) -> bool:
        """Whether the rules of a crawl were applied to a URL."""
        return False

    def _facts(self, verdict: Verdict) -> PageFacts:
        canonicals = map(self._fetcher.client.mirrors.live_address, verdict.page.canonicals)
        return PageFacts(None, None, " ".join(canonicals) or None)

    def _was_read(self, url: str) -> bool:
        return url in self._listed and url in self._fetched and url not in self._unread

    def close(self) -> None:
        """Stop fetching, and remove the temporary files."""
        for part in (self._fetcher, self._pages, self._targets, self._links):
            part.close()

    async def _verdict(self, page: _Page) -> Verdict:
        return await check_page(self._fetcher, page.url)

    def _flag(self, page: _Page, code: str, detail: str, facts: PageFacts = NOT_FETCHED) -> None:
        case = Diagnostic(code, detail, page.source, page.line, url=page.url)
        self._result.record(case, facts)
        self._result.report.record(case)

    def _date(self, page: _Page, written: str | None, facts: PageFacts) -> None:
        modified = page.lastmod and written and DATE.read(written)[0]
        if modified and page.lastmod and modified - page.lastmod > _WELL_AFTER:
            dates = f"{format_w3c(modified)}, but its lastmod is {format_w3c(page.lastmod)}"
            self._flag(page, "page-lastmod", f"was changed on {dates}", facts)

    def _languages(self, page: _Page, in_head: Sequence[Alternate]) -> None:
        if not (in_head or page.alternates):
            return
        listed, own = self._by_language(page.alternates), self._by_language(in_head)
        # Either place is enough for a search engine, so one that says nothing does not disagree.
        if listed and own and (differences := listed.items() ^ own.items()):
            code = min(differences)[0]
            here, there = (shown(links.get(code, "missing")) for links in (own, listed))
            detail = f"'{shown(code)}' is {here} in the page, and {there} in the sitemap"
            self._flag(page, "page-hreflang", detail)
        if in_head:
            self._apply_sitemap_rules(page, in_head)
        place = _Page(page.url, page.source, page.line)
        targets = dict.fromkeys((*own.values(), *listed.values()))
        self._links.add([(place, target) for target in targets if is_absolute(target)])

    def _apply_sitemap_rules(self, page: _Page, in_head: Sequence[Alternate]) -> None:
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

    def _note_links_back(self, page: _Page, in_head: Sequence[Alternate]) -> None:
        self._shared.links.note(page.url, list(self._by_language(in_head).values()))

    def _check_links(self) -> None:
        """Fetch the targets that were not among the pages, and report each link to a dead one."""
        before = self._fetched.count
        for links in self._links:
            repeated = set(self._fetched.add_all([target for _, target in links]))
            if new := [link for index, link in enumerate(links) if index not in repeated]:
                self._targets.add([_Page(url, page.source, page.line) for page, url in new])
        targets, total = chain.from_iterable(self._targets), self._fetched.count - before
        for target, verdict in self._fetcher.each(self._verdict, targets, total) if total else ():
            self._has_unsure_answers |= not verdict.is_definite
            if verdict.faults:
                self._unread.add_all([target.url])
            elif target.url in self._listed:  # It is outside the sample, but may link back.
                self._note_links_back(target, verdict.page.alternates)
            if verdict.is_dead:
                self._dead.add_all([target.url])
            elif UNCHECKED in verdict.faults:
                self._flag(target, UNCHECKED, verdict.faults[UNCHECKED])
        for page, url in chain.from_iterable(self._links) if self._dead.count else ():
            if url in self._dead:
                self._flag(page, "page-hreflang-dead", url)


def _is_conclusive(verdict: Verdict) -> bool:
    """A temporary redirect may lead to a maintenance page, and a disallowed page is not fetched."""
    is_hidden = verdict.temporary_target or "url-disallowed" in verdict.faults
    return verdict.is_definite and not verdict.is_dead and not is_hidden


def _keys(urls: Sequence[str]) -> list[str]:
    return [document_key(key) if "#" in key else key for key in normalise_all(urls)]


def _sampled(batches: Iterable[list[_Page]], size: int) -> Iterator[_Page]:
    """The same `size` pages on every run. Each section gets one, and then its share of the rest."""
    left: Counter[object] = Counter()

    def with_sections() -> Iterator[tuple[_Page, object]]:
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
