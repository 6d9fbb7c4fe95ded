"""The variants of a page: its URL with tracking parameters, a fragment or a page number."""

import re

from ...values.queries import is_tracking, split_query
from ...values.urls import normalise

# `p` is left out, because WordPress names a post with it.
_PAGE_PARAMETER = re.compile(r"(?i)(?:page|paged|pg|page_?(?:no|num|number))=\d{1,4}\Z")
_PAGE_SEGMENTS = re.compile(r"(?i)(?<=/)page/\d{1,4}/?\Z")
# A single-page application keeps the whole address of a page in such a fragment.
_ROUTE = ("!", "/")


def has_route(url: str) -> bool:
    """Whether the fragment names a page of its own, as in `/#!/pricing`."""
    return url.partition("#")[2].startswith(_ROUTE)


def without_tracking(url: str) -> str:
    """The URL without its tracking parameters, and without a fragment that is only an anchor."""
    if has_route(url) or not ("?" in url or "#" in url):
        return url
    start, parameters = split_query(url)
    return _joined(start, [parameter for parameter in parameters if not is_tracking(parameter)])


def first_page(url: str) -> str:
    """The URL without its page number, as in `?page=2` or `/page/2/`."""
    if has_route(url):
        return url
    start, parameters = split_query(url)
    others = [parameter for parameter in parameters if not _PAGE_PARAMETER.match(parameter)]
    return _joined(_PAGE_SEGMENTS.sub("", start), others)


def has_variant_mark(url: str) -> bool:
    """A quick test that every URL with tracking, a fragment or a page number passes."""
    return "?" in url or "#" in url or "/page/" in url.lower()


def page_key(url: str) -> str:
    """What stays the same if a URL's tracking, anchor, scheme, `www.` or final slash changes."""
    address = normalise(without_tracking(url)).partition("//")[2].removeprefix("www.")
    path, mark, query = address.partition("?")
    return path.removesuffix("/") + mark + query


def _joined(start: str, parameters: list[str]) -> str:
    return f"{start}?{'&'.join(parameters)}" if parameters else start
