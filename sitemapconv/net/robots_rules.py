"""The rules of a robots.txt, as Google reads them.

protego matches the patterns. It is not given the file as it is, because it differs from Google in
four ways: it lets `Crawl-delay` end a run of `User-agent` lines, it does not take `Googlebot/2.1`
for Googlebot, it measures rules after percent-encoding them, so the wrong one can be longest, and
it takes a reserved character and its escape for the same.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import groupby
from math import inf
from string import punctuation
from urllib.parse import quote

from protego import Protego

from ..formats.robots_lines import RobotsLine, parse_line
from ..values.streams import gunzipped_start

Allows = Callable[[str], bool]
#: The rules of one group: each pattern, and whether it allows.
Group = list[tuple[str, bool]]
#: The name by which a robots.txt addresses this client.
CRAWLER = "sitemapconv"
#: Google reads this much of the file.
MOST_BYTES = 512_000

# The escapes of % and of the reserved characters. Those of * and $ are not among them, as a rule
# has no other way to name these two (RFC 9309, 2.2.3).
_RESERVED_ESCAPE = re.compile(r"(?i)%(2[135-9BCF]|3[ABDF]|40|5[BD])")


class Robots:
    """The rules and the `Crawl-delay` of one robots.txt, from its bytes as they were served."""

    def __init__(self, data: bytes = b"") -> None:
        data = gunzipped_start(data, MOST_BYTES).removeprefix(b"\xef\xbb\xbf")
        # Rules match bytes, whatever their encoding, and Latin-1 keeps each byte as it is.
        parsed = (parse_line(line.decode("latin-1")) for line in data.splitlines())
        lines = [line for line in parsed if line and line.field != "sitemap"]
        self._groups = _groups_by_crawler(lines)
        self._delays = _delays_by_agent(lines)
        self._test_for = cache(self._test)

    def allows(self, url: str, *crawlers: str) -> bool:
        """Whether the first of the crawlers that has a group, or else any other, may fetch it."""
        return self._test_for(crawlers)(_with_escapes_kept(url))

    def delay(self, crawler: str = CRAWLER) -> float:
        """The seconds of `Crawl-delay` for a crawler's name, or for a whole User-Agent header.

        The group with the longest name that starts a word of it counts, or else the group for "*".
        """
        crawler = crawler.lower()
        word_starts = [word.start() for word in re.finditer(r"[\w-]+", crawler)]
        agents = [
            agent
            for agent in self._delays
            if any(crawler.startswith(agent, start) for start in word_starts)
        ]
        return self._delays.get(max(agents, key=len, default="*"), 0)

    def _test(self, crawlers: tuple[str, ...]) -> Allows:
        groups = next(filter(None, map(self._groups.get, (*crawlers, "*"))), {})
        rules = {rule for group in groups.values() for rule in group if rule[0]}
        if not (disallowed := [pattern for pattern, is_allowed in rules if not is_allowed]):
            return lambda url: True
        by_rank = defaultdict(list)  # The longest rule wins, and `Allow` wins a tie.
        for pattern, is_allowed in rules:
            by_rank[len(pattern), is_allowed].append(pattern)
        ranks = [(rank[1], _misses(by_rank[rank])) for rank in sorted(by_rank, reverse=True)]
        is_free = _misses(disallowed)
        return lambda url: is_free(url) or next(ok for ok, misses in ranks if not misses(url))


def _groups_by_crawler(lines: list[RobotsLine]) -> dict[str, dict[int, Group]]:
    """For each crawler, the groups that name it. They are keyed by identity, so none repeats."""
    groups: dict[str, dict[int, Group]] = defaultdict(dict)
    group: Group = []
    for line in lines:
        value = quote(line.value, punctuation, encoding="latin-1")
        if line.field == "agent":
            if group:
                group = []
            if name := re.match(r"\*(?=%20|%09|\Z)|[a-z_-]+", value.lower()):
                groups[name[0]][id(group)] = group
        elif line.field == "disallow":
            group.append((value, False))
        elif line.field == "allow":
            group.append((value, True))
            # Google takes a rule that allows an index page to allow its folder's own URL too.
            if index := re.match(r"(.*/)index\.htm[^/]*\Z", value):
                group.append((index[1] + "$", True))
    return groups


def _delays_by_agent(lines: list[RobotsLine]) -> dict[str, float]:
    """The `Crawl-delay` of each agent that has a group, or 0 if it has none.

    Google ignores this field. For the crawlers that obey it, it ends a run of `User-agent` lines.
    """
    delays: dict[str, float] = {}
    agents: list[str] = []
    for names_agents, run in groupby(lines, lambda line: line.field == "agent"):
        if names_agents:
            agents = [line.value.lower().replace("*", "") or "*" for line in run if line.value]
            for agent in agents:
                delays.setdefault(agent, 0)
            continue
        stated = [_seconds(line.value) for line in run if line.field == "delay"]
        valid = [seconds for seconds in stated if seconds is not None]
        if valid:
            delays.update(dict.fromkeys(agents, valid[-1]))
    return delays


def _seconds(text: str) -> float | None:
    try:
        seconds = float(text)
    except ValueError:
        return None
    return seconds if 0 <= seconds < inf else None


def _with_escapes_kept(text: str) -> str:
    """Escape the escapes of reserved characters once more, so that protego does not decode them."""
    if "%" not in text:
        return text
    return _RESERVED_ESCAPE.sub(lambda escape: "%25" + escape[1].upper(), text)


def _misses(patterns: Iterable[str]) -> Allows:
    """The test that a URL matches none of the patterns."""
    text = "\nDisallow: ".join(["User-agent: *", *map(_with_escapes_kept, patterns)])
    return partial(Protego.parse(text).can_fetch, user_agent="*")
