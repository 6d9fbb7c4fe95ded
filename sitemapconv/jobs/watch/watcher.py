"""`watch()`: checks sites side by side, and hands each change over at least once."""

import os
import sqlite3
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import as_completed, wait
from contextlib import AbstractContextManager, closing
from datetime import UTC, timedelta
from functools import partial
from heapq import nlargest
from itertools import chain, islice
from typing import Any, Unpack

from ...model.diagnostics.catalogue import Diagnostic
from ...model.diagnostics.outcomes import Outcomes, SiteOutcome
from ...model.diagnostics.report import Report
from ...model.entries import Entry
from ...model.errors import OptionError, SourceError
from ...model.wording import option
from ...net.address import Address
from ...net.checks import check_fetch_options, check_headers
from ...net.guard import origin_of
from ...options import Settings, WatchOptions, settings_of, with_options
from ...parse.parser import check_parse_options
from ...sources.links.options import check_link_options
from ...sources.named import refuse_frame
from ...sources.scheduler import Scheduler
from ...values.dates import is_date_only
from ...values.patterns import moment
from ...values.urls import document_key, split_origin, with_encoded_login, without_credentials
from .check import CRAWL_SECONDS, SiteCheck
from .history import History, SiteChange, as_feed_entry
from .state import TIME_FORMAT, SiteRow, State, opened, timestamp
from .waits import load_waits, save_waits

Sites = str | Iterable[str] | Mapping[str, Mapping[str, str]]

_FEED_ENTRIES = 200


class Watch:
    """The result of `watch()`. Iterating it checks the sites, and gives their changes."""

    def __init__(
        self, sites: Sites, path: str, only: str | Sequence[str], history: bool, options: Settings
    ) -> None:
        check_parse_options(None, options)
        check_fetch_options(options)
        check_link_options(options)
        if options["crawl"]:
            if options["where"]:
                raise OptionError(f"{option('where')} is for tables, and a crawl reads none")
            options = options | {"max_time": options["max_time"] or CRAWL_SECONDS}
        self._path = path
        self._is_history = history
        self._options = options
        #: Each site's address by the name under which it is stored, or why it cannot be fetched.
        self._sites = _addresses([sites] if isinstance(sites, str) else sites)
        _check_sites(self._sites, options, history)
        self._period: tuple[str, ...] = ()
        if history:
            # These two then apply to the time of a run, and not to the dates of the pages.
            self._period = _period(options)
            options = options | {"since": None, "until": None}
        self.history = History(options, only)
        self.report = Report(options["on_problem"])
        #: For each site so far: why it was not read in full, or None if it was.
        self.results: dict[str, str | None] = {}
        #: The sites whose first run this is.
        self.baselines: list[str] = []

    @property
    def complete(self) -> bool:
        """Whether every site so far was read in full."""
        return not any(self.results.values())

    def __iter__(self) -> Iterator[SiteChange]:
        with self.open() as state, closing(self.check(state)) as checked:
            for site in checked:
                yield from self.changes(state, site)
                self.mark_delivered(state, site)
        self.report.warn()

    def html(self) -> str:
        """Check the sites, and give the digest. The changes are left for an iteration to take."""
        with self.open() as state:
            list(self.check(state))
            return self.digest(state)

    def digest(self, state: State) -> str:
        """The page for the changes that are stored."""
        from .digest import digest

        return digest(state, self.sites(state), self.changes, self.history, self.baselines)

    def refuse(self, name: str, reason: str) -> None:
        """Count something that names no site as a site that fails. It is not stored."""
        self._sites[name] = OptionError(reason)

    def open(self) -> AbstractContextManager[State]:
        """Lock the state file."""
        return opened(self._path, may_create=not self._is_history)

    def sites(self, state: State) -> list[SiteRow]:
        """The sites that were named, in their order, or else all that the file knows."""
        if not self._sites:
            return [state.site(url) for (url,) in state.rows("SELECT url FROM sites ORDER BY id")]
        return [
            state.site(name) if isinstance(site, Address) else SiteRow(0, name, error=site.reason)
            for name, site in self._sites.items()
        ]

    def check(self, state: State) -> Generator[SiteRow, None, None]:
        """Yield each site once its changes are stored. The others go on meanwhile."""
        sites = self.sites(state)
        new = [site for site in sites if not site.is_stored]
        if self._is_history:
            if new:
                raise SourceError(f"{new[0].url} has not been watched with this file", self._path)
            yield from sites
            return
        with state.transaction():
            for site in new:
                if isinstance(self._sites[site.url], Address):
                    state.save(site)
        without_baseline = {site.url for site in sites if not site.baseline}
        documents = pages = 0
        with closing(self._side_by_side(state, sites)) as checked:
            for site in checked:
                self.results[site.url] = site.error
                if site.baseline and site.url in without_baseline:
                    self.baselines.append(site.url)
                if site.error:
                    with state.lock:
                        self.report.record(Diagnostic("unreadable", site.error, site.url))
                if on_progress := self._options["on_progress"]:
                    rows = state.sitemaps(site).values()
                    documents += len(rows)
                    pages += sum(row.pages for row in rows)
                    sites_to_come = len(sites) - len(self.results)
                    on_progress(documents, documents + sites_to_come, pages)
                yield site

    def _side_by_side(self, state: State, sites: list[SiteRow]) -> Generator[SiteRow, None, None]:
        self.report.outcomes = Outcomes([site.url for site in sites])
        scheduler = Scheduler(self._options, load_waits(state))

        def check(number: int, site: SiteRow) -> SiteRow:
            address = self._sites[site.url]
            outcome = None
            if isinstance(address, Address):
                try:
                    one = SiteCheck(site, address, state, scheduler, self._options, self.report)
                    outcome = one.run()
                except Exception as fault:
                    # A site may hit on a fault of ours, and that must cost no other site.
                    if len(sites) == 1 or scheduler.is_closed or isinstance(fault, sqlite3.Error):
                        raise
                    site = _store_fault(state, site.url, fault)
            failure = SiteOutcome(site.url, 0, False, error=site.error)
            self.report.outcomes.settle(number, outcome or failure)
            return site

        with scheduler.together():
            checks = [scheduler.submit(partial(check, n, site)) for n, site in enumerate(sites)]
        try:
            for done in as_completed(checks):
                yield done.result()
        finally:
            scheduler.close()
            wait(checks)
            with state.transaction():
                save_waits(state, scheduler.client.waits())

    def changes(self, state: State, site: SiteRow) -> Iterator[SiteChange]:
        """A site's changes that have not been delivered yet, or those of the period."""
        if self._is_history:
            return self.history.changes(state, site, "seen BETWEEN ? AND ?", *self._period)
        return self.history.changes(state, site, "id > ?", site.delivered)

    def mark_delivered(self, state: State, site: SiteRow) -> None:
        """The site's changes have been taken, so no later run gives them again."""
        last = state.rows("SELECT max(id) FROM changes WHERE site = ?", site.id)[0][0] or 0
        if last != site.delivered and not self._is_history:
            state.rows("UPDATE sites SET delivered = ? WHERE id = ?", last, site.id)

    def feed_entries(self, state: State, changes: Iterable[SiteChange]) -> Iterator[Entry]:
        """The new pages among the changes, and then the latest that were delivered before."""
        sites = [] if self._is_history else self.sites(state)
        where = "change = 'added' AND id <= ?"
        delivered = partial(self.history.changes, state, newest_first=True)
        earlier = (
            change
            for site in sites
            for change in islice(delivered(site, where, site.delivered), _FEED_ENTRIES)
        )
        new = (change for change in changes if change.change == "added")
        latest = nlargest(_FEED_ENTRIES, earlier, key=lambda change: change.seen)
        return map(as_feed_entry, chain(new, latest))


def _store_fault(state: State, url: str, fault: Exception) -> SiteRow:
    """Store an exception as a site's failure. All else stays as the last run left it."""
    with state.transaction():
        site = state.site(url)
        site.error = f"it could not be read, because of {fault!r}"
        site.checked = timestamp()
        state.save(site)
    return site


def _addresses(sites: Any) -> dict[str, Address | OptionError]:
    """Each site's address by the name under which it is stored, or why it cannot be fetched."""
    refuse_frame(sites)
    addresses: dict[str, Address | OptionError] = {}
    for site in sites:
        url = with_encoded_login(site if "://" in site else f"https://{site}")
        headers = sites[site] if isinstance(sites, Mapping) else {}
        check_headers(headers.items())
        try:
            origin_of(url)
        except SourceError:
            name = without_credentials(url)
            addresses[name] = OptionError("it is not the http or https address of a site", name)
        else:
            addresses[_name_of(url)] = Address(url, tuple(headers.items()))
    return addresses


def _check_sites(
    sites: Mapping[str, Address | OptionError], options: Settings, is_history: bool
) -> None:
    """Raise an `OptionError` if no site can be fetched, or if sites would share a secret."""
    if not sites and not is_history:
        raise OptionError("name at least one site")
    errors = [site for site in sites.values() if isinstance(site, OptionError)]
    if errors and len(errors) == len(sites):
        raise errors[0]
    hosts = {origin_of(name)[1:] for name, site in sites.items() if isinstance(site, Address)}
    if options["headers"] and len(hosts) > 1:
        ways = "give each site its own in the list of sites, or user:password@ in its address"
        raise OptionError(f"{option('headers')} would send one site's secret to all; {ways}")


def _name_of(address: str) -> str:
    origin, rest = split_origin(document_key(without_credentials(address)))
    return origin if rest == "/" else origin + rest


def _period(options: Any) -> tuple[str, ...]:
    """The first and the last time of a history, as the state file spells them."""
    ends = {"since": "", "until": "9"}  # These sort before and after every stored time.
    for name in ends:
        if options[name] is not None:
            time = moment(options[name], name)
            if name == "until" and is_date_only(time):
                time += timedelta(days=1, seconds=-1)
            ends[name] = time.astimezone(UTC).strftime(TIME_FORMAT)
    return tuple(ends.values())


@with_options
def watch(
    sites: Sites = (),
    *,
    state: str | os.PathLike[str],
    only: str | Sequence[str] = (),
    history: bool = False,
    **options: Unpack[WatchOptions],
) -> Watch:
    """What was added, removed or changed on some sites since the last run with the file `state`.

    A site's first run reports nothing. Its changes are given again by the next run unless all of
    them were taken. `sites` may map each address to its own headers, and `max_time` is for each
    site. With `history`, nothing is fetched, and the changes are those seen from `since` on.
    """
    return Watch(sites, os.fspath(state), only, history, settings_of(options))
