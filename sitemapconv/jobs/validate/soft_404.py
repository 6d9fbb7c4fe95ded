"""Detects soft 404s: asks for a made-up address, and compares the site's pages with the answer."""

import re
from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b
from urllib.parse import unquote_to_bytes

from ...sources.links.area import file_key
from ...sources.links.visits import CrawledSite, Visit
from ...values.urls import split_origin

_MADE_UP_NAME = "no-such-page-sitemapconv"
# A shop or a blog inside a site often has an error page of its own.
_MOST_SECTIONS, _MOST_COUNTED = 10, 1000
_MARKUP = re.compile(rb"(?is)<(?:(script|style)\b.*?(?:</\1|\Z))?[^<>]*+>?")
_DIGITS_AND_SPACES = b"0123456789 \t\r\n"


def signature(url: str, body: bytes) -> tuple[bytes, bytes]:
    """Hashes of a page's text, without the numbers and the address that an error page may show.

    The second also leaves out the last part of the path. That may be a common word, so a page is
    like another if either hash is the same.
    """
    path = split_origin(url)[1].partition("?")[0].rstrip("/")
    text, hashes = _MARKUP.sub(b"", body), []
    for echo in (path, path.rpartition("/")[2]):
        text = text.replace(echo.encode(), b"").replace(unquote_to_bytes(echo), b"")
        hashes.append(blake2b(text.translate(None, _DIGITS_AND_SPACES), digest_size=8).digest())
    return hashes[0], hashes[1]


class ErrorPages:
    """What one site gives with the status 200 for addresses that cannot exist."""

    def __init__(self, site: CrawledSite, listed: Iterable[str]) -> None:
        answers = [site.ask(url) for url in _made_up_addresses(site, listed)]
        #: Whether every made-up address got an answer that no outage explains.
        self.are_known = all(answer.verdict.is_definite for answer in answers)
        self._answers = [answer for answer in answers if answer.signature]
        # Many sites give their home page for any address, or redirect there. It is a real page.
        homes = [site.start, *(answer.final_url for answer in self._answers)]
        self._real_pages = set(map(file_key, homes))

    def address_like(self, visit: Visit) -> str | None:
        """The made-up address that gets the same page as this visit, if any does."""
        if not self._answers or visit.final_url != visit.url:
            return None
        if file_key(visit.url) in self._real_pages:
            return None
        alike = (
            answer for answer in self._answers if _are_alike(answer.signature, visit.signature)
        )
        return next((answer.url for answer in alike), None)


def _are_alike(first: object, second: object) -> bool:
    if not (isinstance(first, tuple) and isinstance(second, tuple)):
        return False
    return bool(first[0] == second[0] or first[1] == second[1])


def _made_up_addresses(site: CrawledSite, listed: Iterable[str]) -> list[str]:
    """One beside the start, and one beside a page of each of the largest sections."""
    sizes: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for url in filter(site.holds, listed):
        folders = split_origin(url)[1].partition("?")[0].strip("/").split("/")[:-1]
        if folders and (folders[0] in sizes or len(sizes) < _MOST_COUNTED):
            sizes[folders[0]] += 1
            examples.setdefault(folders[0], url)
    beside_the_start = site.start.partition("?")[0].rpartition("/")[0] + "/" + _MADE_UP_NAME
    beside_pages = [_renamed(examples[name]) for name, _ in sizes.most_common(_MOST_SECTIONS)]
    return list(filter(site.holds, dict.fromkeys([beside_the_start, *beside_pages])))


def _renamed(url: str) -> str:
    """The URL with a made-up last part. Its ending is kept, since servers route by that."""
    address = url.partition("?")[0]
    folder, _, name = address.rstrip("/").rpartition("/")
    ending = re.search(r"(?:\.[a-z]{3,4})?\Z", name)
    return f"{folder}/{_MADE_UP_NAME}{ending[0] if ending else ''}{'/' * address.endswith('/')}"
