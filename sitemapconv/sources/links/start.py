"""Finds the first page of a crawl, and the area around it."""

from typing import NamedTuple

from ...model.errors import fetch_error
from ...model.wording import shown
from ...net.messages import Response
from ...pages.verdict import UNCHECKED
from ...parse.parser import sniff
from ...values.urls import document_key, resolve, split_origin
from ..discovery import is_root, names_a_document
from ..probes import SNIFF_BYTES
from ..scope import folder_of, site_name
from .answers import Answer
from .area import Area
from .walk import Pages


class Start(NamedTuple):
    """Where a crawl begins."""

    #: Each URL from the address to the first page, with its answer.
    chain: list[tuple[str, Answer]]
    area: Area
    #: The page at the address, so that the search for sitemaps need not fetch it again.
    response: Response | None
    #: Whether the address is that of a page which such a search would take for a sitemap.
    is_lone_page: bool


def find_start(pages: Pages, address: str, most_hops: int) -> Start:
    """The address of a sitemap stands for its whole site. Raises if no page can be had."""
    url = document_key(address)
    chain, response = _follow(pages, address, most_hops)
    is_page = chain[-1][1].is_html and not sniff(response.read(SNIFF_BYTES)).name
    is_lone_page = is_page and not is_root(url) and names_a_document(url)
    folder = folder_of(url)
    if not is_page and not is_root(url):
        chain, folder = _follow(pages, resolve(url, "/"), most_hops)[0], "/"
    elif is_lone_page and "." in url.partition("?")[0].rpartition("/")[2]:
        folder = folder_of(resolve(url, "./"))  # It is a file such as /shop/index.php.
    first_page, live_address = chain[-1][0], pages.fetcher.client.mirrors.live_address
    area = Area(split_origin(first_page)[0] + folder, [url for url, _ in chain], live_address)
    if not area.holds(first_page):
        reason = f"it redirects out of its folder, to {shown(first_page)}; crawl that address"
        raise fetch_error("absent", reason)
    return Start(chain, area, response if is_page else None, is_lone_page)


def _follow(
    pages: Pages, address: str, most_hops: int
) -> tuple[list[tuple[str, Answer]], Response]:
    """Follow an address's redirects within its site, and give the last response too."""
    url = document_key(address)
    chain: list[tuple[str, Answer]] = []
    while len(chain) <= most_hops:
        answer, response = pages.answer_and_copy(url, address)
        chain.append((url, answer))
        if not answer.location:
            if answer.error:
                raise answer.error
            if challenge := answer.verdict.faults.get(UNCHECKED):
                raise fetch_error("blocked", challenge, answer.verdict.status)
            return chain, response
        target = document_key(answer.location)
        if site_name(target) != site_name(url):
            reason = f"it redirects to another site, {shown(target)}; crawl that address"
            raise fetch_error("absent", reason)
        url = target
    raise fetch_error("server-error", "it redirects in a loop, or too many times")
