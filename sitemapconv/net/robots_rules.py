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
from math import inf
from string import punctuation
from urllib.parse import quote

from protego import Protego

from ..values.streams import gunzipped_start

Allows = Callable[[str], bool]
#: The name by which a robots.txt addresses this client.
CRAWLER = "sitemapconv"
#: Google reads this much of the file.
MOST_BYTES = 512_000

# Google accepts these misspellings, and a missing colon.
_LINE = re.compile(
    rb"(?i)\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|diss?all?ow|diasllow|disallaw)"
    rb"(?:[^:#]*:|[ \t](?=\s*[^\s#]++\s*(?:#|\Z)))(?P<value>[^#]*)"
)
# The escapes of % and of the reserved characters. Those of * and $ are not among them, as a rule
# has no other way to name these two (RFC 9309, 2.2.3).
_RESERVED_ESCAPE = re.compile(r"(?i)%(2[135-9BCF]|3[ABDF]|40|5[BD])")


class Robots:
    """The rules and the `Crawl-delay` of one robots.txt, from its bytes as they were served."""

    def __init__(self, data: bytes = b"") -> None:
        self._data = gunzipped_start(data, MOST_BYTES).removeprefix(b"\xef\xbb\xbf")
        # For each crawler, the groups that name it. A group is a list of (pattern, is allowed).
        self._groups: dict[str, dict[int, list[tuple[str, bool]]]] = defaultdict(dict)
        rules: list[tuple[str, bool]] = []
        for line in filter(None, map(_LINE.match, self._data.splitlines())):
            value = quote(line["value"].strip(), punctuation)
            if line["agent"]:
                rules = [] if rules else rules
                if name := re.match(r"\*(?=%20|%09|\Z)|[a-z_-]+", value.lower()):
                    self._groups[name[0]][id(rules)] = rules
            else:
                rules.append((value, bool(line["allow"])))
                if line["allow"] and (index := re.match(r"(.*/)index\.htm[^/]*\Z", value)):
                    rules.append((index[1] + "$", True))
        self._test_for = cache(self._test)

    def allows(self, url: str, *crawlers: str) -> bool:
        """Whether the first of the crawlers that has a group, or else any other, may fetch it."""
        return self._test_for(crawlers)(_with_escapes_kept(url))

    def delay(self, crawler: str = CRAWLER) -> float:
        """The seconds of `Crawl-delay`. Google ignores it, so protego's grouping is kept."""
        delay = Protego.parse(self._data.decode(errors="replace")).crawl_delay(crawler) or 0
        return delay if 0 < delay < inf else 0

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


def _with_escapes_kept(text: str) -> str:
    """Escape the escapes of reserved characters once more, so that protego does not decode them."""
    if "%" not in text:
        return text
    return _RESERVED_ESCAPE.sub(lambda escape: "%25" + escape[1].upper(), text)


def _misses(patterns: Iterable[str]) -> Allows:
    """The test that a URL matches none of the patterns."""
    text = "\nDisallow: ".join(["User-agent: *", *map(_with_escapes_kept, patterns)])
    return partial(Protego.parse(text).can_fetch, user_agent="*")
