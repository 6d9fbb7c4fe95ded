"""Follows a site's links breadth first: from the start, and then from what only sitemaps list.

Many pages are fetched at once, but their answers are taken in the order of the frontier. Every
decision is therefore the same on each run of an unchanged site.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from itertools import chain
from math import inf

from ...model.diagnostics.catalogue import Diagnostic
from ...model.wording import counted, option, shown
from ...net.messages import Read, Response
from ...options import Settings
from ...pages.fetching import Fetcher
from ...pages.verdict import UNCHECKED
from ...values.columns import in_batches
from ...values.patterns import matcher
from ...values.seen import Seen
from ...values.urls import document_key
from .answers import Answer, Signature, read_answer
from .area import Area, file_key
from .frontier import Frontier, Target
from .outages import Outages, is_private
from .traps import Suspect, Traps
from .undecided import Undecided, is_respelled
from .visits import Visit

#: Unless `max_pages` is given, this ends a trap of a kind that is not recognised.
MOST_PAGES = 1_000_000
_LARGEST_BATCH, _BATCHES_AT_ONCE = 64, 4
# Servers refuse longer ones, and no sitemap may list them.
_LONGEST_URL = 2048
_BOUND_UNITS = {"max_pages": "page", "crawl_depth": "level"}
_COPIES = "with the same page as another"


class Pages:
    """Fetches the URLs of one crawl. Each hop of a redirect is a URL of its own."""

    def __init__(self, fetcher: Fetcher, signature: Signature | None) -> None:
        self.fetcher = fetcher
        read = partial(read_answer, fetcher.client.mirrors.live_address, signature)
        self._read, self._read_with_text = partial(read, False), partial(read, True)

    def start(
        self, targets: list[Target], needs_text: Callable[[Suspect | None], bool] = bool
    ) -> Future[list[Answer]]:
        """Begin to fetch some URLs."""

        def read_for(target: Target) -> Read[Answer]:
            return self._read_with_text if needs_text(target.suspect) else self._read

        return self.fetcher.start(read_for, targets, follows_redirects=False)

    def answer(self, url: str) -> Answer:
        """Fetch one URL."""
        return self.start([Target(url)]).result()[0]

    def answer_and_copy(self, url: str, named: str) -> tuple[Answer, Response]:
        """Fetch a URL that the address `named` has led to, and keep its response too."""
        read = partial(_answer_and_copy, self._read, named)
        fetch = self.fetcher.start(lambda _: read, [Target(url)], follows_redirects=False)
        return fetch.result()[0]

    def visit(self, url: str) -> Visit:
        """Fetch one URL that is no part of the walk."""
        return _visit(Target(url), self.answer(url))


def _answer_and_copy(read: Read[Answer], named: str, response: Response) -> tuple[Answer, Response]:
    return read(response), response.copy_for(named)


class Walk:
    """One crawl of one site. It must be closed."""

    def __init__(self, pages: Pages, area: Area, options: Settings, name: str) -> None:
        """`name` is what its diagnostics call the site."""
        self.frontier = Frontier()
        self._pages, self._area, self._options, self._name = pages, area, options, name
        self._traps, self._outages, self._checksums = Traps(self._new_links_at), Outages(), Seen()
        self._undecided = Undecided(self._traps)
        #: How many of the frontier's URLs were not needed after all.
        self._skipped = 0
        self._most_pages = options["max_pages"] or MOST_PAGES
        #: How many more URLs `max_pages` allows.
        self._room = self._most_pages - 1
        # The patterns are for URLs as they are after any rewriting.
        is_rewritten = options["rewrite"] or options["rewrite_regex"] or options["map"]
        self._is_excluded = None if is_rewritten else matcher(options["exclude"])
        self._is_linked = True
        self._bounds = {
            "max_pages": self._most_pages,
            "crawl_depth": inf if options["crawl_depth"] is None else options["crawl_depth"],
        }
        #: How many URLs each bound has kept out.
        self._beyond: Counter[str] = Counter()
        self._diagnostics: list[Diagnostic] = []
        #: False once it has been cut short, or has met an outage.
        self.is_complete = True
        #: The URLs that were broken in an earlier audit. A 500 from one of them is no outage.
        self.known_broken: frozenset[str] = frozenset()

    def visits(self, first: list[tuple[str, Answer]]) -> Iterator[list[Visit]]:
        """Crawl the site. `first` has the start's redirects, and then its page."""
        self.frontier.unseen([url for url, _ in first])
        *redirects, (start, answer) = first
        visits = [self._as_visit(Target(url), hop) for url, hop in redirects]
        yield [*visits, *self._take(Target(start), answer)]
        if answer.verdict.page.has_scripts and not (self.frontier.added or self._beyond):
            self._note("crawl-no-links", start, start)
        yield from self._drain()
        self._is_linked = False
        for url in self.frontier.listed():
            if self.frontier.unseen([url]):
                self._add(Target(url))
        yield from self._drain()
        yield from in_batches(self._undecided.decided(), _LARGEST_BATCH)

    def take_diagnostics(self) -> list[Diagnostic]:
        """The problems since the last call."""
        diagnostics, self._diagnostics = self._diagnostics, []
        return diagnostics

    def last_diagnostics(self) -> Iterator[Diagnostic]:
        """What is known only once the crawl has ended."""
        for url, cause in self._outages.doubtful(lambda url: self._pages.answer(url).is_html):
            self._lose(url, cause)
            yield from self.take_diagnostics()
        for sentence, example in self._traps.sentences():
            self._note("crawl-trap", sentence, example)
        if first := self._area.first_with_session_id:
            sentence = f"the crawl took session ids out of links, such as one to {shown(first)}"
            self._note("crawl-trap", sentence, first)
        for name, count in self._beyond.items():
            self.is_complete = False
            bound = counted(int(self._bounds[name]), _BOUND_UNITS[name])
            sentence = f"the crawl stopped at {bound}, with {counted(count, 'known URL')} left"
            self._note("crawl-cut-short", f"{sentence}; {option(name)} allows more")
        yield from self.take_diagnostics()

    def close(self) -> None:
        """Remove the temporary files."""
        self.frontier.close()
        self._outages.close()
        self._undecided.close()

    def _drain(self) -> Iterator[list[Visit]]:
        """Fetch until the frontier is empty. What `max_pages` has no room for is counted."""
        fetcher = self._pages.fetcher
        under_way: deque[tuple[list[Target], Future[list[Answer]]]] = deque()
        while True:
            fetcher.total = min(self.frontier.added + 1 - self._skipped, self._most_pages)
            # The batches grow, so that a caller who wants only a few pages costs the site little.
            size = max(min(fetcher.done // 4, _LARGEST_BATCH), self._options["concurrency"] // 2, 1)
            while len(under_way) < _BATCHES_AT_ONCE and (targets := self._next_targets(size)):
                under_way.append((targets, self._pages.start(targets, self._traps.needs_text)))
            if not under_way:
                break
            targets, answers = under_way.popleft()
            yield list(chain.from_iterable(map(self._take, targets, answers.result())))
        while targets := self.frontier.take(_LARGEST_BATCH):
            self._beyond.update("max_pages" for each in targets if not self._leaves_out(each))

    def _next_targets(self, most: int) -> list[Target]:
        """Take URLs that are still wanted from the frontier, as far as `max_pages` allows."""
        while targets := self.frontier.take(min(most, self._room)):
            wanted = [target for target in targets if not self._leaves_out(target)]
            self._skipped += len(targets) - len(wanted)
            self._room -= len(wanted)
            if wanted:
                return wanted
        return []

    def _leaves_out(self, target: Target) -> bool:
        """Leave out a URL that has turned out to be part of a trap while it waited."""
        suspect = target.suspect
        if suspect and suspect.is_spare and self._traps.is_trap(suspect.family):
            self._traps.leave_out(suspect.family.kind, target.url)
            return True
        return False

    def _new_links_at(self, url: str) -> list[str]:
        if not self._area.holds(url):
            return []
        answer = self._pages.answer(url)
        links = self._area.links(answer.verdict.page.base, answer.hrefs)
        return [link for link in links if not self.frontier.has_seen(link)]

    def _take(self, target: Target, answer: Answer) -> list[Visit]:
        """Judge an answer, and add its links to the frontier. Give its visit, if that is final."""
        if self._leaves_out(target):
            self._room += 1  # How many such URLs were under way is a matter of chance.
            return []
        url, verdict = target.url, answer.verdict
        is_listed = self.frontier.is_listed(url)
        is_still_broken = verdict.status == 500 and url in self.known_broken
        if not is_still_broken and (cause := self._outages.cause(target, answer, is_listed)):
            self._lose(url, cause)
        if answer.location:
            self._follow_redirect(target, document_key(answer.location))
        is_copy = answer.is_html and self._is_copy(target, answer) and not is_listed
        if is_copy and not verdict.faults:
            self._traps.leave_out(_COPIES, url)
        # Relative links lead elsewhere from /a than from /a/, so such a copy is still followed.
        is_dead_end = is_copy and ("?" in url or _is_below_its_copy(target, answer))
        is_barren = answer.is_html and not is_dead_end and self._follow_links(target, answer)
        # A file such as a PDF is a page only if the site lists it.
        is_page = not (verdict.faults or is_copy) and (answer.is_html or is_listed)
        visit = self._as_visit(target, answer, is_listed, is_page)
        if is_page and is_barren and target.suspect and not is_listed:
            self._undecided.add_barren(visit, target.suspect.family)
        elif verdict.faults and is_respelled(visit):
            self._undecided.add_respelled(visit)
        else:
            return [visit]
        return []

    def _as_visit(
        self, target: Target, answer: Answer, is_listed: bool = False, is_page: bool = False
    ) -> Visit:
        return _visit(target, answer, self._is_linked, is_listed, is_page)

    def _is_copy(self, target: Target, answer: Answer) -> bool:
        """Whether the very same page has come under another spelling of its URL."""
        if _is_below_its_copy(target, answer):
            return True
        return bool(self._checksums.add_all([f"{file_key(target.url)} {answer.checksum}"]))

    def _follow_redirect(self, target: Target, url: str) -> None:
        self._undecided.note_redirect(target.url, url)
        hops = (*target.hops, target.url)
        if self._area.holds(url) and len(hops) <= self._options["limits"].redirects:
            for new in self.frontier.unseen([self._area.place(url) or url]):
                self._add(Target(new, target.depth, suspect=target.suspect, hops=hops))

    def _follow_links(self, target: Target, answer: Answer) -> bool:
        """Add a page's new links to the frontier, and say whether the page is barren."""
        page, frontier = answer.verdict.page, self.frontier
        links = frontier.unseen(list(self._area.new_links(page.base, answer.hrefs)))
        # A refresh or a canonical says where this very page is, so it leads no deeper.
        own = filter(None, (page.refresh, *page.canonicals))
        moved = frontier.unseen(list(filter(None, map(self._area.place, own))))
        if not (links or moved or self._traps.needs_text(target.suspect)):
            return False
        listed = set(filter(frontier.is_listed, chain(links, moved)))
        unlisted = [url for url in chain(moved, links) if url not in listed]
        followed, is_barren = self._traps.judge(
            target.url, target.suspect, answer.text, unlisted, bool(listed)
        )
        for url in moved:
            if url in listed or url in followed:
                self._add(Target(url, target.depth, suspect=followed.get(url)))
        depth = target.depth + 1
        for url in sorted(links, key=lambda url: url not in listed):
            if url in followed:
                # Where /a/ is listed and /a is linked, the listed spelling is to be the page.
                for twin in frontier.unseen(list(filter(frontier.is_listed, _spellings(url)))):
                    self._add(Target(twin))
                self._add(Target(url, depth, target.url, answer.checksum, followed[url]))
            elif url in listed:  # The crawl could have begun there, so it is never too deep.
                self._add(Target(url, 0, target.url, answer.checksum))
        return is_barren

    def _add(self, target: Target) -> None:
        if len(target.url) > _LONGEST_URL:
            self._traps.leave_out(f"of over {_LONGEST_URL:,} characters", target.url)
        elif target.depth > self._bounds["crawl_depth"]:
            self._beyond["crawl_depth"] += 1
        elif self.frontier.added >= max(self._most_pages, MOST_PAGES):  # This bounds the disk.
            self._beyond["max_pages"] += 1
        else:
            self.frontier.add(target)

    def _lose(self, url: str, cause: str) -> None:
        if not (self._is_excluded and self._is_excluded(url)):
            self.is_complete = False
            self._note(UNCHECKED, cause, url)

    def _note(self, code: str, detail: str, url: str | None = None) -> None:
        self._diagnostics.append(Diagnostic(code, detail, self._name, url=url))


def _visit(
    target: Target,
    answer: Answer,
    is_linked: bool = False,
    is_listed: bool = False,
    is_page: bool = False,
) -> Visit:
    return Visit(
        target.url,
        answer.verdict,
        status=answer.verdict.status or 0,
        final_url=answer.location or target.url,
        failure=answer.failure,
        is_linked=is_linked,
        linked_from=target.linked_from,
        is_listed=is_listed,
        is_page=is_page,
        is_private=is_private(answer),
        signature=answer.signature,
    )


def _is_below_its_copy(target: Target, answer: Answer) -> bool:
    """Whether a link has led deeper, to the very page that has it.

    A relative link does so for ever on a server that gives one page for any path.
    """
    if not target.linked_from or target.checksum != answer.checksum:
        return False
    return target.url.count("/") > target.linked_from.count("/")


def _spellings(url: str) -> list[str]:
    """The URLs that are often one page with this one."""
    return [] if "?" in url else [file_key(url) + "/", file_key(url)]
