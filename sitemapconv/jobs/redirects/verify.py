"""`verify_redirects()`: whether each old URL of a map now leads where it should."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Literal, NamedTuple, Unpack, cast

from msgspec.structs import asdict, astuple

from ...filters.url_map import UrlMap
from ...formats import FormatName
from ...model.diagnostics.report import Report
from ...model.entries import Record
from ...model.errors import OptionError
from ...model.wording import counted, option, shown
from ...net.address import Address
from ...net.checks import check_fetch_options
from ...net.messages import Response
from ...net.robots_gate import DisallowedError
from ...options import (
    FilterOptions,
    RedirectsOptions,
    SourcesOrEntries,
    UrlMapSource,
    VerifyOptions,
    defaults,
    settings_of,
    with_options,
)
from ...output.rows import Layout
from ...pages.fetching import Fetcher
from ...pages.verdict import UNCHECKED, failure_of, is_same
from ...parse.events import Entries
from ...parse.parser import check_base_url
from ...run import Run
from ...sources.links.options import check_crawl_has_site
from ...sources.named import sources_or_entries
from ...sources.scheduler import Scheduler
from ...values.urls import document_key, is_absolute, split_origin, without_credentials
from .result import redirects
from .rules import drops_only_slash
from .variants import without_tracking

FaultKind = Literal[
    "missing", "temporary", "chain", "wrong", "dead", "status", "query", "caught", "unchecked"
]
_Fault = tuple[FaultKind, str]
_PERMANENT = (301, 308)
# These say that the server is down for now, and nothing about its rules.
_OUTAGE = (502, 503, 504)
# Links in mail and advertisements add such a parameter.
_ADDED_PARAMETER = "utm_source=sitemapconv"
# The map counts as the last source.
_MAP = -1


class RedirectFault(Record, frozen=True):
    """A URL that does not answer as the map says. `new` is empty if it should answer 410."""

    old: str
    new: str
    fault: FaultKind
    detail: str


FAULT_LAYOUT = Layout[RedirectFault](
    lambda row: f"{row.fault:9} {row.old} -> {row.new}  ({row.detail})",
    asdict,
    RedirectFault.__struct_fields__,
    astuple,
)


class Verification:
    """The result of `verify_redirects()`: an iterable of `RedirectFault`, in the map's order."""

    def __init__(
        self,
        faults: list[RedirectFault],
        requested: int,
        without_target: int,
        new_pages: int,
        new_report: Report,
    ) -> None:
        self._faults = faults
        #: How many old URLs were requested, and how many rows were not, as they get no rule.
        self.requested, self.without_target = requested, without_target
        #: How many further pages of the new site were requested, and the report on reading it.
        self.new_pages, self.new_report = new_pages, new_report
        self.counts: Counter[FaultKind] = Counter(fault.fault for fault in faults)

    @property
    def ok(self) -> bool:
        """Whether every URL was checked, and is right."""
        return not self._faults and self.new_report.complete

    def __bool__(self) -> bool:
        return self.ok

    def __iter__(self) -> Iterator[RedirectFault]:
        return iter(self._faults)


class _Check(NamedTuple):
    """A URL, where it should lead, and with which status. A page that stays leads to itself."""

    old: str
    new: str
    status: int = 301
    #: Whose trust it is fetched with: that of a source of the new site, or else the map's.
    source_number: int = _MAP
    #: Whether it is asked for with a tracking parameter added.
    has_parameter: bool = False

    @property
    def url(self) -> str:
        """What is requested."""
        if not self.has_parameter:
            return self.old
        url = self.old.partition("#")[0]
        return url + ("&" if "?" in url else "?") + _ADDED_PARAMETER


@with_options
def verify_redirects(
    table: UrlMapSource | Sequence[UrlMapSource],
    /,
    new: SourcesOrEntries | None = None,
    *,
    format: FormatName | None = None,
    **given: Unpack[VerifyOptions],
) -> Verification:
    """Request each old URL of a map, and each page of `new`, which no rule may catch.

    `base_url` is the site of the old URLs that are only paths.
    """
    options = settings_of(given)
    check_fetch_options(options)
    check_base_url(options["base_url"])
    url_map = UrlMap(table)
    only_for_new = {"where": (), "crawl": False, "max_pages": None, "crawl_depth": None}
    rows = redirects(**cast(RedirectsOptions, {**given, **only_for_new, "map": table}))
    checks = []
    for row in rows:
        if row.is_served or row.match == "same":
            if not is_absolute(row.old):
                message = f"'{shown(row.old)}' is a path; give {option('base_url')}"
                raise OptionError(message, url_map.name)
            target = "" if row.match == "gone" else without_credentials(row.new or "")
            checks.append(_Check(row.old, target, row.status))
    if not checks:
        raise OptionError("no row has a target", url_map.name)
    requested = len(checks)
    # The map's own spelling of an old URL may have a login. One URL names each site.
    olds = [check.old for check in checks] + [m.old for m in url_map if is_absolute(m.old)]
    named = [Address(url) for url in {split_origin(url)[0]: url for url in olds}.values()]

    unfiltered = settings_of({**options, **defaults(FilterOptions)})
    new_run = Run(sources_or_entries([] if new is None else new, format, unfiltered), unfiltered)
    check_crawl_has_site(new_run.sources, options)
    checked = {document_key(check.old) for check in checks if check.old == check.new}
    checks += _new_pages(new_run, checked)

    with closing(Scheduler(options)) as scheduler:
        # The old URLs are meant to lead to the new site, which may well be on their own host.
        trusted = [[*own, *named] for own in new_run.named_by_source]
        fetcher = Fetcher(scheduler.client, [*trusted, named + new_run.addresses])
        faults = _faults(fetcher, checks)
    new_pages = len(checks) - requested
    return Verification(faults, requested, len(rows) - requested, new_pages, new_run.report)


def _new_pages(run: Run, checked: set[str]) -> Iterator[_Check]:
    """Each page of the new site once, unless its key is among those `checked`."""
    for event in run.checked_events():
        for entry in event.entries if isinstance(event, Entries) else ():
            if entry.kind == "page" and (key := document_key(entry.loc)) not in checked:
                checked.add(key)
                url, number = without_credentials(entry.loc), event.document.source_number
                yield _Check(url, url, source_number=number)


def _faults(fetcher: Fetcher, checks: list[_Check]) -> list[RedirectFault]:
    """Request each URL. One that redirects rightly is requested again, with a parameter added."""
    faults = dict(_judged(fetcher, _fault, checks))
    again = [
        check._replace(has_parameter=True)
        for check, fault in faults.items()
        if not fault and check.new and not is_same(check.old, check.new)
    ]
    if again:
        for check, fault in _judged(fetcher, _query_fault, again):
            faults[check._replace(has_parameter=False)] = fault
    return [RedirectFault(check.old, check.new, *fault) for check, fault in faults.items() if fault]


def _judged(
    fetcher: Fetcher, judge: Callable[[_Check, Response], _Fault | None], checks: list[_Check]
) -> Iterator[tuple[_Check, _Fault | None]]:
    return fetcher.each(lambda check: partial(judge, check), checks, len(checks), only_status=True)


def _query_fault(check: _Check, response: Response) -> _Fault | None:
    if isinstance(response.error, DisallowedError) and not response.hops:
        return None  # Many sites disallow every URL with a query.
    fault = _fault(check, response)
    if not fault or fault[0] == "unchecked":
        return fault
    return "query", f"with {_ADDED_PARAMETER} added, {fault[1]}"


def _is_target(url: str, target: str) -> bool:
    """A rule may pass the visitor's tracking parameters on."""
    return is_same(url, target) or is_same(without_tracking(url), target)


def _fault(check: _Check, response: Response) -> _Fault | None:
    failure, hops = failure_of(response), response.hops
    answer = next(iter(failure.values()), f"HTTP {response.status}")
    stays = bool(check.new) and is_same(check.old, check.new)
    if hops and (fault := _redirect_fault(check, response, stays)):
        return fault
    if UNCHECKED in failure or response.status in _OUTAGE:
        return "unchecked", answer
    if "page-unreachable" in failure:
        return "dead", f"{'the target' if hops else 'it'} gives no answer: {answer}"
    if not check.new:
        return None if response.status == 410 else ("status", f"it gives {answer}, not 410")
    # The rule that drops a final slash does not fire where the server has a folder.
    is_folder = response.status == 200 and drops_only_slash(check.old, check.new)
    if not (hops or stays or is_folder):
        return "missing", f"it does not redirect: {answer}"
    if stays and response.status == 410:
        return "caught", "this page of the new site gives 410"
    if failure or response.status != 200:
        return "dead", f"{'the target' if hops else 'it'} gives {answer}"
    return None


def _redirect_fault(check: _Check, response: Response, stays: bool) -> _Fault | None:
    """What is wrong with the redirects that a request met."""
    statuses = [status for status, _ in response.hops]
    reached = [url for _, url in response.hops[1:]] + [response.final_url]
    end = shown(response.final_url, 300)
    reaches_target = check.new and _is_target(response.hops[-1][1], check.new)
    if reaches_target and drops_only_slash(response.final_url, check.new):
        return "caught", f"the server adds a final slash that the new site does not list: {end}"
    if stays:
        return "caught", f"this page of the new site redirects to {shown(reached[0], 300)}"
    if not check.new:
        return "status", f"it redirects to {end}, and does not give 410"
    if len(statuses) > 1 and _is_target(reached[0], check.new):
        return "caught", f"the target itself redirects to {shown(reached[1], 300)}"
    if len(statuses) > 1:
        listed = ", ".join(map(str, statuses[:5]))
        return "chain", f"{counted(len(statuses), 'redirect')} ({listed}) lead to {end}"
    if not _is_target(response.final_url, check.new):
        return "wrong", f"it redirects to {end}"
    if check.status in _PERMANENT and statuses[0] not in _PERMANENT:
        return "temporary", f"it redirects with {statuses[0]}, not 301 or 308"
    if check.status not in _PERMANENT and statuses[0] in _PERMANENT:
        return "status", f"it redirects with {statuses[0]}, not {check.status}"
    return None
