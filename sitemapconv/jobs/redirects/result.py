"""`redirects()`: a row for each old URL, and what is wrong with the rows taken together."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, Unpack

from msgspec.structs import replace

from ...filters.url_map import ANY_SITE, Move
from ...filters.where import one_table_among
from ...formats import FormatName
from ...model.errors import OptionError
from ...model.wording import option
from ...options import (
    FilterOptions,
    RedirectsOptions,
    SourcesOrEntries,
    defaults,
    settings_of,
    with_options,
)
from ...output.rows import ROW_FORMATS
from ...run import Run
from ...sources.links.options import check_crawl_has_site
from ...sources.named import sources_or_entries
from ...values.urls import document_key, split_origin
from .old_side import OldRun
from .rows import Match, Redirect, layout_for, rules_behind
from .rules import Address
from .servers import ServerFile, ServerName
from .site_pages import host_and_path
from .targets import Targets
from .traffic import TrafficSource, read_traffic


class Redirects:
    """The result of `redirects()`: an iterable of `Redirect`, in the order of the old side.

    With traffic, the rows that need a review come first, and the busiest first among them.
    """

    def __init__(
        self, old_run: OldRun, new_run: Run, has_new_site: bool, has_traffic: bool
    ) -> None:
        self.old_report, self.new_report = old_run.report, new_run.report
        with one_table_among(old_run, new_run):
            targets = Targets(old_run, new_run, has_new_site)
        #: Each old URL whose given target is not on the new site, with that target.
        self.missing = targets.missing
        #: The URLs of each redirect that led to another. Its row has the last of them.
        self.chains = [tuple(map(_as_written, urls)) for urls in targets.chains.shortened]
        #: The URLs of each redirect that never ended, up to the first that came again.
        self.loops = [tuple(map(_as_written, urls)) for urls in targets.chains.loops]
        #: The URLs of each redirect that led to a page which is gone. Its row is `gone` too.
        self.dead_ends = [tuple(map(_as_written, urls)) for urls in targets.chains.to_gone]
        self._new_urls = targets.new.urls
        self._rows: list[Redirect] = []
        # The old URLs whose target we inferred, in this run or in the one that wrote the map.
        self._inferred: set[str] = set()
        for row, key, move in zip(targets.rows, targets.old.keys, targets.moves):
            if row.old in old_run.implied:
                continue
            if move or has_traffic or not has_new_site:
                row = _completed_row(row, move, old_run.visits[key] if has_traffic else None)
            if row.match == "sure" or row.follows or (move and move.decision == "inferred"):
                self._inferred.add(row.old)
            self._rows.append(row)
        if has_traffic:
            self._rows.sort(key=lambda row: (not row.needs_review, -(row.traffic or 0)))
        #: How many rows there are of each `match`.
        self.counts: Counter[Match] = Counter(row.match for row in self)
        #: The traffic of the rows of each `match`. It is empty if no traffic was given.
        self.traffic: Counter[Match] = Counter()
        for row in self if has_traffic else ():
            self.traffic[row.match] += row.traffic or 0
        #: The moves that at least two `given` or `sure` rows made, with their numbers of rows.
        self.rules = _shared_rules(targets, has_new_site)
        #: Each new URL that several old pages are redirected to, with their URLs.
        self.collisions = _collisions(self._rows)

    @property
    def complete(self) -> bool:
        """Whether both sides were read in full."""
        return self.old_report.complete and self.new_report.complete

    @property
    def ok(self) -> bool:
        """Whether both sides were complete, and no old URL is `likely` or `none`."""
        return self.complete and not (self.counts["likely"] or self.counts["none"])

    @property
    def redirected_share(self) -> float | None:
        """The share of the traffic that has a redirect, from 0 to 1, or None if there is none."""
        total = self.traffic.total()
        return (self.traffic["given"] + self.traffic["sure"]) / total if total else None

    @property
    def on_another_host(self) -> int:
        """How many `same` rows changed only their scheme or `www.`. They get no rule."""
        stay = (row for row in self if row.match == "same" and not _changes_site(row))
        same = ((row.old, row.new) for row in stay if row.new)
        return sum(split_origin(old)[0] != split_origin(new)[0] for old, new in same)

    def for_review(self, format: Literal["txt", "jsonl", "csv", "xlsx"]) -> bytes:
        """The rows as a file. Each format but `txt` can be passed back as `map`."""
        if format not in ROW_FORMATS:
            raise OptionError(f"rows cannot be '{format}'; choose one of {', '.join(ROW_FORMATS)}")
        return b"".join(layout_for(self._rows).encode(self._rows, format))

    def for_server(self, server: ServerName) -> ServerFile:
        """The configuration of nginx, Apache or Netlify, for each row that moves or is gone."""
        rows = [replace(row, match="sure") if _changes_site(row) else row for row in self]
        return ServerFile.of(server, rows, self._new_urls, self._inferred)

    @property
    def staying(self) -> int:
        """How many `same` rows need no rule, because they are still on their site."""
        return sum(row.match == "same" and not _changes_site(row) for row in self)

    def __iter__(self) -> Iterator[Redirect]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"Redirects({', '.join(f'{match}={n}' for match, n in self.counts.items())})"


def _changes_site(row: Redirect) -> bool:
    """Whether a page keeps its path on another site, so that it needs a redirect all the same."""
    if row.match != "same" or not row.new or row.new == row.old:
        return False
    return Address.of(row.old).site != Address.of(row.new).site


def _as_written(url: str) -> str:
    """A path whose site nobody named is a path again."""
    return url.removeprefix(ANY_SITE) if url.startswith(ANY_SITE + "/") else url


def _completed_row(row: Redirect, move: Move | None, traffic: int | None) -> Redirect:
    old, new = _as_written(row.old), row.new and _as_written(row.new)
    reason = row.reason.replace(ANY_SITE + "/", "/")
    columns = move.columns if move else ()
    return replace(row, old=old, new=new, reason=reason, traffic=traffic, columns=columns)


def _shared_rules(targets: Targets, has_new_site: bool) -> Counter[str]:
    moved = [
        (key, document_key(row.new))
        for row, key in zip(targets.rows, targets.old.keys)
        if row.new and row.is_redirected and not row.follows
    ]
    # Without the new site, its host is that of most targets.
    hosts = Counter(host_and_path(target)[0] for _, target in moved)
    main_host = max(hosts, key=hosts.__getitem__, default=None)
    rules = Counter[str]()
    for key, target in moved:
        host, path = host_and_path(target)
        if has_new_site:
            path = targets.new.path(target)
        elif host != main_host or host in targets.old.hosts:
            path = targets.old.path(target)
        rules.update(rules_behind(targets.old.path(key), path))
    return Counter({rule: count for rule, count in rules.most_common() if count > 1})


def _collisions(rows: list[Redirect]) -> dict[str, list[str]]:
    olds = defaultdict(list)
    for row in rows:
        if row.new and row.is_redirected and not row.follows:
            olds[row.new].append(row.old)
    return {target: urls for target, urls in olds.items() if len(urls) > 1}


@with_options
def redirects(
    old: SourcesOrEntries | None = None,
    new: SourcesOrEntries | None = None,
    *,
    traffic: TrafficSource | Sequence[TrafficSource] = (),
    format: FormatName | None = None,
    **given: Unpack[RedirectsOptions],
) -> Redirects:
    """Find where each URL of `old` is in `new`. Each is a source, a list of them, or entries.

    The URLs of `traffic` and of `map` are old URLs too. Without `new`, only the map gives targets.
    The filters apply to the old URLs alone, and a URL that they move has a given target.
    """
    options = settings_of(given)
    if new is None and not options["map"]:
        raise OptionError(f"name the old and the new site, or give {option('map')}")
    unfiltered = settings_of({**options, **defaults(FilterOptions)})
    visits = read_traffic(traffic)
    old_run = OldRun(
        sources_or_entries([] if old is None else old, format, options), options, visits
    )
    new_run = Run(sources_or_entries([] if new is None else new, format, unfiltered), unfiltered)
    check_crawl_has_site([*old_run.sources, *new_run.sources], options)
    return Redirects(old_run, new_run, has_new_site=new is not None, has_traffic=bool(visits))
