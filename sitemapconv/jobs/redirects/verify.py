"""`verify_redirects()`: whether each old URL of a map now leads where it should."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Literal, Unpack

from msgspec.structs import asdict, astuple

from ...filters.url_map import UrlMap, completed
from ...model.entries import Record
from ...model.errors import OptionError
from ...model.wording import counted, option, shown
from ...net.checks import check_fetch_options
from ...net.messages import Response
from ...options import ReadOptions, UrlMapSource, with_options
from ...output.rows import Layout
from ...pages.fetcher import Fetcher
from ...pages.verdict import UNCHECKED, failure_of, is_same
from ...parse.parser import check_base_url
from ...values.urls import is_absolute, split_origin, without_credentials

FaultKind = Literal["missing", "temporary", "chain", "wrong", "dead", "unchecked"]
_PERMANENT = (301, 308)


class RedirectFault(Record, frozen=True):
    """An old URL that does not reach `new` in one permanent redirect that ends in a 200."""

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

    def __init__(self, faults: list[RedirectFault], requested: int, without_target: int) -> None:
        self._faults = faults
        #: How many old URLs were requested, and how many rows were not, as they have no target.
        self.requested, self.without_target = requested, without_target
        self.counts: Counter[FaultKind] = Counter(fault.fault for fault in faults)

    @property
    def ok(self) -> bool:
        """Whether every old URL was checked, and is right."""
        return not self._faults

    def __bool__(self) -> bool:
        return self.ok

    def __iter__(self) -> Iterator[RedirectFault]:
        return iter(self._faults)


@with_options
def verify_redirects(table: UrlMapSource, /, **options: Unpack[ReadOptions]) -> Verification:
    """Request each old URL of a map. `base_url` is the site of those that are only paths."""
    check_fetch_options(options)
    check_base_url(options["base_url"])
    rows, site = UrlMap(table), split_origin(options["base_url"] or "")[0]
    moves, named = [], {}
    for row in (row for row in rows if row.new):
        old = completed(row.old, site or ("https://" if row.old.startswith("//") else ""))
        if not is_absolute(old):
            raise OptionError(f"'{shown(old)}' is a path; give {option('base_url')}", rows.name)
        named[origin := split_origin(old)[0]] = old
        moves.append((without_credentials(old), without_credentials(completed(row.new, origin))))
    if not moves:
        raise OptionError("no row has a target", rows.name)

    async def check(move: tuple[str, str]) -> tuple[FaultKind, str] | None:
        with closing(await fetcher.fetch(move[0], until=lambda _: True)) as response:
            return _fault(*move, response)

    with closing(Fetcher(list(named.values()), options)) as fetcher:
        results = fetcher.each(check, moves, len(moves))
        faults = [RedirectFault(old, new, *fault) for (old, new), fault in results if fault]
    return Verification(faults, len(moves), len(rows) - len(moves))


def _fault(old: str, new: str, response: Response) -> tuple[FaultKind, str] | None:
    failure, hops, end = failure_of(response), response.hops, shown(response.final_url, 300)
    answer = next(iter(failure.values()), f"HTTP {response.status}")
    if len(hops) > 1:
        statuses = ", ".join(str(status) for status, _ in hops[:5])
        return "chain", f"{counted(len(hops), 'redirect')} ({statuses}) lead to {end}"
    if hops and not is_same(response.final_url, new):
        return "wrong", f"it redirects to {end}"
    if hops and hops[0][0] not in _PERMANENT:
        return "temporary", f"it redirects with {hops[0][0]}, not 301 or 308"
    if UNCHECKED in failure:
        return "unchecked", answer
    if "page-unreachable" in failure:
        return "dead", f"{'the target' if hops else 'it'} gives no answer: {answer}"
    if not (hops or is_same(old, new)):
        return "missing", f"it does not redirect: {answer}"
    return ("dead", f"the target gives {answer}") if failure or response.status != 200 else None
