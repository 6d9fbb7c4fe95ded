"""The small languages of a page's meta tags and headers: robots directives, refresh and `Link`."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from string import punctuation
from urllib.parse import quote

from ...values.kinds import DATE

#: The names under which a page addresses Google.
CRAWLERS = ("robots", "googlebot")

_CRAWLER_PREFIX = r"(?:\A|,)\s*+(?!max-|unavailable_after)([\w-]++)\s*+:"
# In "Friday, 25-Jun-10" and "June 25, 2010", the comma belongs to the date.
_UNAVAILABLE_AFTER = r"(?i)unavailable_after\s*:\s*([^,]*(?:,\s*\d[^,]*)*)"
_REFRESH = r"""(?i)\s*+[\d.]++(?:\s*+[;,]|\s)\s*+(?:url\s*+=\s*+)?+(?:"([^"]*)|'([^']*)|(.*))"""
_LINK = r'<([^<>]*+)>((?:"[^"]*+"|[^<])*+)'
_LINK_PARAMETER = r""";\s*+(\w++)\s*+=\s*+(?:"([^"]*)"|([^\s;,]*))"""


def directives_for_google(header_values: Iterable[str]) -> Iterator[str]:
    """The parts of `X-Robots-Tag` headers that are not addressed to another crawler."""
    for value in header_values:
        # The name of a crawler and a colon make the directives after them its own.
        parts = ["robots", *re.split(_CRAWLER_PREFIX, value)]
        for crawler, directives in zip(parts[::2], parts[1::2]):
            if crawler.lower() in CRAWLERS:
                yield directives


def has_directive(directives: str, name: str) -> bool:
    """Whether robots directives say "noindex" or "nofollow". "none" stands for both."""
    directives = directives.lower()
    if name not in directives and "none" not in directives:
        return False
    return any(part.strip() == "none" or name in part.split() for part in directives.split(","))


def unavailable_after(directives: str) -> datetime | None:
    """The earliest time after which robots directives forbid indexing."""
    dates = (DATE.read(text.strip())[0] for text in re.findall(_UNAVAILABLE_AFTER, directives))
    return min(filter(None, dates), default=None)


def refresh_target(content: str) -> str:
    """Where a refresh leads. It is empty if the page only reloads itself."""
    match = re.match(_REFRESH, content)
    return "".join(match.groups("")).strip() if match else ""


def is_delayed(refresh: str) -> bool:
    """Whether a refresh waits. Google then takes it for a temporary redirect."""
    return bool(re.match(r"\s*+0*+[1-9]", refresh))


def header_links(header_values: Iterable[str]) -> Iterator[dict[str, str]]:
    """Each link of the `Link` headers, as the attributes that a <link> would have."""
    for target, parameters in re.findall(_LINK, ",".join(header_values)):
        found = re.findall(_LINK_PARAMETER, parameters)
        attributes = {name.lower(): quoted or bare for name, quoted, bare in found}
        yield attributes | {"href": header_url(target)}


def header_url(text: str) -> str:
    """Percent-encode a URL from a header, whose bytes were read as Latin-1."""
    return quote(text.strip(), punctuation, "latin-1")
