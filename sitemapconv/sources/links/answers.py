"""What a crawl keeps of the response for one URL."""

import re
from collections.abc import Callable
from datetime import UTC, datetime

from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from ...formats.webpage.page import WebPage, is_html_type
from ...model.entries import Record
from ...model.errors import SitemapError
from ...net.messages import Response
from ...pages.verdict import Verdict, judge, last_failure, page_body, page_in

#: Is given a page's URL and bytes, and makes something by which to compare pages.
Signature = Callable[[str, bytes], object]

_QUERY = re.compile(rb"""\?[^"'\s<>]*""")
# A token has both letters and digits. A number alone is more likely to name a page.
_TOKEN = re.compile(rb"(?i)(?:sid|sess\w{0,8})=[\w-]+|=(?=[a-z-]*\d)(?=[\d-]*[a-z])[a-z\d-]{8,}")
_MARKUP = re.compile(rb"(?is)<(?:script\b.*?(?:</script|\Z)|[^>]*+>?)")
_MOST_TEXT = 2**18


class Answer(Record, frozen=True):
    """The answer at one URL. A redirect has not been followed."""

    verdict: Verdict
    error: SitemapError | None = None
    #: The error's reason.
    failure: str = ""
    #: Where an HTTP redirect leads.
    location: str | None = None
    is_html: bool = False
    #: The links that may be followed, as they are written. The verdict's page has none.
    hrefs: tuple[str, ...] = ()
    #: The same for two pages that differ only in the tokens in their links. A page with faults is
    #: not given, and must not keep out its copy that has none, so its checksum is negative.
    checksum: int = 0
    #: The text without its markup, for a page that may be part of a trap.
    text: bytes = b""
    signature: object = None


def read_answer(
    live_address: Callable[[str], str],
    signature: Signature | None,
    with_text: bool,
    response: Response,
) -> Answer:
    """Judge a finished response, and read its links."""
    url, now = response.url, datetime.now(UTC)
    location = response.final_url if response.hops or response.final_url != url else None
    body = None if location else page_body(response)
    if body is None:
        verdict = judge(response, None, now, live_address)
        return Answer(verdict, response.error, last_failure(response), location)
    page = page_in(body, response, with_links=True)
    verdict = judge(response, replace(page, links=(), related=()), now, live_address)
    has_type = "content-type" in response.headers
    if not is_html_type(response.headers) or not (has_type or b"<" in body):
        return Answer(verdict)
    checksum = xxh3_64_intdigest(_QUERY.sub(_without_tokens, body) if b"?" in body else body)
    return Answer(
        verdict,
        is_html=True,
        hrefs=_followable(page),
        checksum=-checksum if verdict.faults else checksum,
        text=_MARKUP.sub(b" ", body)[:_MOST_TEXT] if with_text else b"",
        signature=signature and signature(url, body),
    )


def _without_tokens(query: re.Match[bytes]) -> bytes:
    return _TOKEN.sub(b"", query[0])


def _followable(page: WebPage) -> tuple[str, ...]:
    if page.nofollow:
        return ()
    return tuple([link.href for link in page.links if not (link.rel and link.nofollow)])
