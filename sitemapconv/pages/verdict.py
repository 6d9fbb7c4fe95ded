"""What a search engine finds at the URL of one page."""

import re
from contextlib import closing

from ..formats.explain import CHALLENGE
from ..formats.links.head import Head, head_length, head_of, with_headers
from ..model.entries import Record
from ..model.errors import SourceError, kind_of
from ..model.wording import counted, option, shown
from ..net.messages import Response
from ..net.robots_rules import Robots
from ..parse.decoding import as_utf8
from ..sources.discovery import CHALLENGE_HEADERS, PAGE_BYTES, mentions_a_challenge
from ..values.text import parse_html
from ..values.urls import document_key
from .fetcher import Fetcher

UNCHECKED = "page-unchecked"
_NO_HEAD = Head()
# The statuses with which bot challenges are served.
_CHALLENGE_STATUSES = (202, 401, 403, 405, 503)
_CHALLENGE_WORDS = re.compile(CHALLENGE, re.IGNORECASE)


class Verdict(Record, frozen=True):
    """A page with no faults may be indexed under the URL that was asked for."""

    #: The detail for each code. The first is the main reason.
    faults: dict[str, str]
    #: Whether it ends in an error status or in no answer, even after redirects.
    is_dead: bool = False
    head: Head = _NO_HEAD


class _HeadEnd:
    """Says when enough of a page has come."""

    length: int | None = None
    _searched = 0

    def __call__(self, response: Response) -> bool:
        # A head that comes in many pieces is not searched again for each of them.
        if not self._searched < response.size < min(self._searched * 1.25, PAGE_BYTES):
            is_html = "html" in (response.header("content-type").lower() or "html")
            self._searched = response.size
            self.length = head_length(response.read(PAGE_BYTES)) if is_html else 0
        return self.length is not None or response.size >= PAGE_BYTES


async def check_page(fetcher: Fetcher, url: str) -> Verdict:
    """Fetch the head of a page, and judge it."""
    rules = await fetcher.robots(url)
    if isinstance(rules, Robots) and not rules.allows(url, "googlebot"):
        return Verdict({"url-disallowed": url})
    with closing(await fetcher.fetch(url, end := _HeadEnd())) as response:
        head = _NO_HEAD
        if not response.error:
            if end.length is None and end(response) and end.length is None:
                return Verdict({UNCHECKED: "its head does not end within 2 MiB"})
            start = response.read(PAGE_BYTES if end.length is None else end.length)
            if b"\0" in start or "\ufffd" in start.decode(errors="replace"):
                start = as_utf8(start, response.charset)
            head = head_of(parse_html(start), response.final_url)
            head = with_headers(head, response.headers, response.final_url)
    if _is_challenge(response, head):
        return Verdict(_challenged())
    failure = failure_of(response)
    is_dead = bool(failure) and UNCHECKED not in failure
    if response.hops or response.final_url != url:
        return Verdict({"page-redirect": _redirect(response)}, is_dead)
    if failure:
        return Verdict(failure, is_dead)
    faults, live = {}, fetcher.client.live_address
    if head.refresh and not is_same(target := live(head.refresh), url):
        faults["page-redirect"] = f"to {shown(target, 300)} by a meta refresh"
    if head.noindex:
        faults["page-noindex"] = ""
    if head.canonical and not is_same(target := live(head.canonical), url):
        faults["page-canonical"] = target
    return Verdict(faults, head=head)


def is_same(first: str, second: str) -> bool:
    """Whether two URLs name one page."""
    return first == second or document_key(first) == document_key(second)


def _challenged() -> dict[str, str]:
    ways = f"{option('user_agent')}, {option('headers')} (a cookie or token) or {option('delay')}"
    return {UNCHECKED: f"the site answered with a bot challenge; {ways} may help"}


def _is_challenge(response: Response, head: Head) -> bool:
    if not CHALLENGE_HEADERS.isdisjoint(response.headers):
        return True
    if response.status in _CHALLENGE_STATUSES:
        return response.status == 202 or mentions_a_challenge(response.error_page)
    # An article about challenges has such words too, but has a canonical or may be indexed.
    words = None if head.canonical else _CHALLENGE_WORDS.search(head.title or "")
    return bool(words and (head.noindex or words.start() == 0))


def failure_of(response: Response) -> dict[str, str]:
    """The code and the detail for a fetch that gave no page, or nothing if it gave one."""
    if _is_challenge(response, _NO_HEAD):
        return _challenged()
    if not (error := response.error):
        return {}
    asks_to_wait = isinstance(error, SourceError) and error.status == 503 and error.retry_after
    if asks_to_wait or kind_of(error) in ("rate-limited", "refused", None):
        return {UNCHECKED: error.reason}
    return {"page-unreachable" if kind_of(error) == "unreachable" else "page-status": error.reason}


def _redirect(response: Response) -> str:
    text, hops = f"to {shown(response.final_url, 300)}", response.hops
    if response.error and any(url == response.final_url for _, url in hops):
        return f"in a loop, back {text}"
    if hops:
        steps = [f"{status} from {shown(url)}" for status, url in hops[1:]]
        text += f" in {counted(len(hops), 'hop')} ({', '.join([str(hops[0][0]), *steps])})"
    if error := response.error:
        cause = error.reason.removeprefix(f"redirected to {shown(response.final_url)}: ")
        text += f", and then: {cause}"
    return text
