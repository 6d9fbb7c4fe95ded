"""`redirects()`: a row for each old URL, and what is wrong with the rows taken together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Unpack, cast

from msgspec.structs import replace

from ...formats import FormatName
from ...options import FilterOptions, ReadOptions, SourcesOrEntries, defaults, with_options
from ...run import Run
from ...user_entries import source_for
from ...values.urls import document_key, normalise
from .matching import Matcher
from .rows import Match, Redirect, rules_behind
from .servers import ServerFile, ServerName
from .site_pages import SitePages, host_and_path

# Browsers give up after this many redirects.
_LONGEST_CHAIN = 20


class Redirects:
    """The result of `redirects()`: an iterable of `Redirect`, in the order of the old side."""

    def __init__(self, old_run: Run, new_run: Run) -> None:
        self.old_report, self.new_report = old_run.report, new_run.report
        #: Each old URL whose given target is not on the new site, with that target.
        self.missing: dict[str, str] = {}
        #: The URLs of each redirect that led to another. Its row has the last of them.
        self.chains: list[tuple[str, ...]] = []
        #: The URLs of each redirect that never ended, up to the first that came again.
        self.loops: list[tuple[str, ...]] = []
        old, new = SitePages(old_run), SitePages(new_run)
        self._new_urls = new.urls
        self._rewriter = old_run.filters.rewriter
        rows, known = self._without_guessing(old, new)
        if len(known) < len(old.urls):
            rows |= self._guessed(old, new, known)
        self._rows = [rows[number] for number in range(len(rows))]
        self._follow_chains(old)
        #: How many rows there are of each `match`.
        self.counts: Counter[Match] = Counter(row.match for row in self)
        #: The moves that at least two `given` or `sure` rows made, with their numbers of rows.
        self.rules: Counter[str] = Counter()
        sources = defaultdict(list)
        for row, key in zip(self, old.keys):
            if row.new and row.is_served:
                sources[row.new].append(row.old)
                self.rules.update(rules_behind(old.path(key), new.path(document_key(row.new))))
        self.rules = Counter({rule: n for rule, n in self.rules.most_common() if n > 1})
        #: Each new URL that several `given` or `sure` rows lead to, with their old URLs.
        self.collisions = {target: urls for target, urls in sources.items() if len(urls) > 1}

    def _without_guessing(
        self, old: SitePages, new: SitePages
    ) -> tuple[dict[int, Redirect], dict[int, int]]:
        """The `same` and `given` rows, and the number of the new page of each."""
        rows, known = {}, {}
        by_path = {new.path(key): number for number, key in enumerate(new.keys)}

        def find(key: str) -> int | None:
            """A path of the old site is also a path of the new one, whatever their hosts."""
            side = old if host_and_path(key)[0] in old.hosts else new
            return by_path.get(side.path(key)) if new.find(key) is None else new.find(key)

        for number, (url, key) in enumerate(zip(old.urls, old.keys)):
            given = old.rewritten.get(number)
            if given and find(document_key(given)) is None and old.find(normalise(given)) is None:
                given = self._end_of_chain(url, given, find)
            target, fragment = normalise(given) if given else key, ""
            if (page := find(target)) is None and given and "#" in given:
                page, fragment = find(document_key(given)), given[given.index("#") :]
            if page is None:
                # A rule that only changes the host does not claim that each page is there.
                if given and host_and_path(target)[1] != host_and_path(key)[1]:
                    self.missing[url] = given
                continue
            known[number], found = page, new.urls[page] + fragment
            if page == new.find(key):
                rows[number] = Redirect(url, found, "same", "same URL")
            elif given:
                rows[number] = Redirect(url, found, "given", "by a rule")
            else:
                rows[number] = Redirect(url, found, "same", "same path")
        return rows, known

    def _end_of_chain(self, url: str, given: str, find: Callable[[str], int | None]) -> str:
        """The rules may lead on from a target that neither site lists."""
        urls = [url, given]
        while self._rewriter and len(urls) <= _LONGEST_CHAIN:
            if (following := self._rewriter.url(urls[-1])) in urls:
                self.loops += [(*urls, following)] if following != urls[-1] else []
                break
            urls.append(following)
            if find(document_key(following)) is not None:
                self.chains.append(tuple(urls))
                return following
        return given

    def _guessed(
        self, old: SitePages, new: SitePages, known: dict[int, int]
    ) -> dict[int, Redirect]:
        rows = {}
        for number, kind, guesses in Matcher(old, new, known).matches():
            url, match = old.urls[number], cast(Match, kind)
            targets = [new.urls[guess.page] for guess in guesses]
            best = None if match == "none" else targets.pop(0)
            reason = guesses[0].reason if best else "nothing fits"
            if url in self.missing:
                reason = f"the given {self.missing[url]} is not on the new site; {reason}"
                match = "likely" if best else "none"
            row = self._rewriter and self._rewriter.row_for(url)
            if match == "sure" and row and not row.new:
                match, reason = "likely", f"{reason}, but the map leaves it without a target"
            if (match == "none" and not self.complete) or self.new_report.unread:
                match, reason = "likely", f"{reason}, in what could be read"
            rows[number] = Redirect(url, best, match, reason, tuple(targets))
        return rows

    def _follow_chains(self, old: SitePages) -> None:
        """Send each given row straight to its end. A row that has none is for a person."""
        rows, steps = self._rows, {}
        for number, row in enumerate(rows):
            if target := self.missing.get(row.old) or (row.is_served and row.new):
                steps[number] = target, old.find(document_key(target))
        changed = {}
        for first in steps:
            passed = [first]
            while (step := steps[passed[-1]][1]) in steps and step not in passed:
                passed.append(step)
                if len(passed) > _LONGEST_CHAIN:
                    break
            is_loop = steps[passed[-1]][1] in steps
            while not is_loop and passed and not rows[passed[-1]].is_served:
                passed.pop()
            if len(passed) < 2:
                continue
            row, last = rows[first], rows[passed[-1]]
            urls = row.old, *(steps[number][0] for number in passed)
            if is_loop:
                self.loops.append(urls)
                changed[first] = replace(row, match="likely", reason="its redirects never end")
            else:
                self.chains.append(urls)
                reason = f"by way of {urls[1]}"
                match = row.match if row.match == "sure" else last.match
                changed[first] = Redirect(row.old, last.new, match, reason)
        for number, row in changed.items():
            rows[number] = row
            self.missing.pop(row.old, None)

    @property
    def complete(self) -> bool:
        """Whether both sides were read in full."""
        return self.old_report.complete and self.new_report.complete

    @property
    def ok(self) -> bool:
        """Whether both sides were complete, and every old URL is `same`, `given` or `sure`."""
        return self.complete and not (self.counts["likely"] or self.counts["none"])

    def for_server(self, server: ServerName) -> ServerFile:
        """The `given` and `sure` rows as the configuration of nginx, Apache or Netlify."""
        return ServerFile.of(server, self._rows, self._new_urls)

    def __iter__(self) -> Iterator[Redirect]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"Redirects({', '.join(f'{match}={n}' for match, n in self.counts.items())})"


@with_options
def redirects(
    old: SourcesOrEntries,
    new: SourcesOrEntries,
    *,
    format: FormatName | None = None,
    **options: Unpack[ReadOptions],
) -> Redirects:
    """Find where each URL of `old` is in `new`. Each is a source, or an iterable of entries.

    The filters apply to `old` alone, and a URL that they move has a given target.
    """
    options["unique"] = options["skip_old_sitemaps"] = False
    unfiltered = cast(ReadOptions, {**options, **defaults(FilterOptions)})
    old_run = Run(source_for(old, format, options), options)
    return Redirects(old_run, Run(source_for(new, format, unfiltered), unfiltered))
