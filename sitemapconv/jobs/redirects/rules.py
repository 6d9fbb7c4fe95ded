"""Decides which requests the rule for each row answers, whatever the server.

A rule also answers the variants of its URL, with or without a final slash and with further
parameters. It leaves alone every variant that is known to be another page.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from ...filters.url_map import ANY_SITE, completed
from ...model.wording import option
from ...values.queries import is_tracking, split_query
from ...values.urls import encode_url, normalise, split_origin
from .rows import Redirect
from .variants import has_route

# What a server refuses or resolves before it looks at any rule.
_NEVER_RECEIVED = r"%00|/\.\.?(?:/|\Z)"


class CannotExpress(Exception):
    """There can be no rule for this row. The argument says why."""


class Address(NamedTuple):
    """A URL as rules see it. One configuration serves http and https, with and without `www.`."""

    #: The host and any port. It is empty if the URL is only a path.
    site: str
    path: str
    parameters: frozenset[str]

    @classmethod
    def of(cls, url: str) -> "Address":
        origin, rest = split_origin(normalise(completed(url, ANY_SITE)))
        site = "" if origin == ANY_SITE else origin.partition("//")[2].removeprefix("www.")
        path, parameters = split_query(rest)
        return cls(site, path, frozenset(parameters))

    @property
    def host(self) -> str:
        return re.sub(r":\d+\Z", "", self.site)

    def without_tracking(self) -> "Address":
        kept = frozenset(parameter for parameter in self.parameters if not is_tracking(parameter))
        return self._replace(parameters=kept)


class Rule(NamedTuple):
    """The requests that get one answer."""

    address: Address
    #: It is empty for a 410.
    target: str
    status: int
    #: The old URLs that it is for, as they were written.
    olds: list[str]
    #: Whether the old side has several hosts, so that this one must be tested.
    tests_host: bool
    #: The hosts on which the same path is a page of the new site.
    spared_hosts: list[str]
    #: The parameters that make the path another page, each as `name=value` or as any `name`.
    spared_parameters: list[str]
    #: Whether the path with its final slash added or removed is the same page.
    takes_either_slash: bool
    #: The pages that a server would catch if it ignored the final slash, or further parameters.
    neighbours: list[Address]

    @property
    def only_drops_slash(self) -> bool:
        """Whether it leads from `/a/` to `/a`. A server that has a folder there leads back."""
        return bool(self.target) and drops_only_slash(self.olds[0], self.target)

    @property
    def passes_query(self) -> bool:
        """Whether the visitor's query is added to the target."""
        return bool(self.target) and not (self.address.parameters or re.search("[?#]", self.target))


class _Answer(NamedTuple):
    status: int
    target: str


class Rules:
    """The rules for the rows that are served, with the more specific ones first."""

    def __init__(
        self, rows: Sequence[Redirect], new_urls: Iterable[str], inferred: Container[str]
    ) -> None:
        """The target of an old URL that is `inferred` does not depend on its tracking or anchor."""
        #: Each old URL that can have no rule, and why.
        self.unwritten: dict[str, str] = {}
        served = [row for row in rows if row.is_served]
        targets = (row.new for row in served if row.new and row.is_redirected)
        self._new_pages = {Address.of(url) for url in (*new_urls, *targets)}
        self._new_paths = {(page.path, page.parameters) for page in self._new_pages}
        self._answers: dict[Address, _Answer] = {}
        self._olds: dict[Address, list[str]] = defaultdict(list)
        self._positions = {row.old: position for position, row in enumerate(served)}
        # Where two rows claim one address, the page beats its variant, and the user beats a guess.
        served.sort(key=lambda row: ("#" in row.old, "?" in row.old, row.old in inferred))
        for row in served:
            try:
                self._add(row, row.old in inferred)
            except CannotExpress as error:
                self.unwritten[row.old] = str(error)
        unserved = {Address.of(row.old) for row in rows if not row.is_served}
        self._has_hosts = len({address.host for address in (*unserved, *self._answers)}) > 1
        self._at_path: dict[str, list[Address]] = defaultdict(list)
        for address in {*unserved, *self._new_pages, *self._answers}:
            self._at_path[address.path].append(address)
        self._surveys: dict[tuple[str, str], _Survey] = {}

    def _add(self, row: Redirect, is_inferred: bool) -> None:
        address = Address.of(row.old)
        target = "" if row.status == 410 else encode_url(row.new or "")
        answer = _Answer(row.status, target)
        page = address.without_tracking()
        if page not in self._new_pages and self._has_answer(page, answer, or_none=is_inferred):
            address = page
        elif "#" in row.old and not self._has_answer(address, answer):
            raise CannotExpress("no server receives a fragment")
        if has_route(row.old):
            raise CannotExpress("no server receives a fragment")
        if re.search(_NEVER_RECEIVED, address.path):
            raise CannotExpress("no server receives this URL as it is written")
        if address in self._new_pages:
            raise CannotExpress("the rule would also match a page of the new site")
        if not address.site and self._may_be_on_new_site(address, target):
            advice = f"name the old site with {option('base_url')}"
            raise CannotExpress(
                f"another row leads to this path, perhaps on another host; {advice}"
            )
        if not self._has_answer(address, answer, or_none=True):
            raise CannotExpress("the rule would also match another old URL")
        self._answers.setdefault(address, answer)
        self._olds[address].append(row.old)

    def _may_be_on_new_site(self, address: Address, target: str) -> bool:
        """Whether a bare path is that of a new page, and its own row shows no change of host."""
        place = address.path, address.parameters
        if place not in self._new_paths:
            return False
        return not target or Address.of(target)._replace(site="") != address

    def _has_answer(self, address: Address, answer: _Answer, or_none: bool = False) -> bool:
        if (earlier := self._answers.get(address)) is None:
            return or_none
        same_target = normalise(earlier.target) == normalise(answer.target)
        return same_target and earlier.status == answer.status

    def __iter__(self) -> Iterator[Rule]:
        def order(address: Address) -> tuple[int, bool, int]:
            position = self._positions[self._olds[address][0]]
            return -len(address.parameters), not address.site, position

        return map(self._rule, sorted(self._answers, key=order))

    def _rule(self, address: Address) -> Rule:
        answer = self._answers[address]
        tests_host = self._has_hosts and bool(address.site)
        host = address.host if tests_host else ""
        here = self._survey(host, address.path)
        beside = self._survey(host, _with_other_slash(address.path))
        twins = beside.by_parameters.get(address.parameters, [])
        twins = [twin for twin in twins if not self._has_answer(twin, answer)]
        own_names = {_name(parameter) for parameter in address.parameters}
        spared = (here.parameters | beside.parameters) - own_names - address.parameters
        namesakes = here.by_parameters[address.parameters]
        hosts = {other.host for other in namesakes if other in self._new_pages}
        longer = [page for at in (here, beside) for page in at.without_rule(address.parameters)]
        return Rule(
            address,
            answer.target,
            answer.status,
            self._olds[address],
            tests_host,
            spared_hosts=sorted(hosts - {address.host, ""}),
            spared_parameters=sorted(spared),
            takes_either_slash=address.path != "/" and not twins,
            neighbours=twins + longer,
        )

    def _survey(self, host: str, path: str) -> "_Survey":
        if (host, path) not in self._surveys:
            known = self._at_path.get(path, [])
            on_host = [address for address in known if not host or address.host in (host, "")]
            self._surveys[host, path] = _Survey(on_host, self._answers)
        return self._surveys[host, path]


class _Survey:
    """The known pages at one path. There are thousands where a site has URLs such as `/?p=1`."""

    def __init__(self, addresses: Iterable[Address], with_rule: Container[Address]) -> None:
        self.by_parameters: dict[frozenset[str], list[Address]] = defaultdict(list)
        #: The parameters that tell these pages apart.
        self.parameters: set[str] = set()
        # The pages without a rule, under each of their parameters, and all of them under "".
        self._without_rule: dict[str, list[Address]] = defaultdict(list)
        for address in addresses:
            self.by_parameters[address.parameters].append(address)
            names = Counter(map(_name, address.parameters))
            for parameter in address.parameters:
                only_this_value = is_tracking(parameter) or names[_name(parameter)] > 1
                self.parameters.add(parameter if only_this_value else _name(parameter))
            if address not in with_rule:
                for key in ("", *address.parameters):
                    self._without_rule[key].append(address)

    def without_rule(self, parameters: frozenset[str]) -> list[Address]:
        """The pages that have these parameters and more, and no rule of their own."""
        lists = [self._without_rule.get(key, []) for key in ("", *parameters)]
        return [address for address in min(lists, key=len) if address.parameters > parameters]


def drops_only_slash(old: str, new: str) -> bool:
    """Whether a target is the old URL without its final slash, and on the same host."""
    before, after = Address.of(old), Address.of(new)
    is_on_same_host = not (before.host and after.host) or before.host == after.host
    return is_on_same_host and before.path == after.path + "/"


def _name(parameter: str) -> str:
    return parameter.partition("=")[0]


def _with_other_slash(path: str) -> str:
    return path[:-1] if path.endswith("/") else path + "/"
