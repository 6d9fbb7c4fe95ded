"""What a search engine makes of the answer at the URL of one page. Nothing here fetches."""

from collections.abc import Callable
from datetime import datetime

from msgspec.structs import replace

from ..formats.webpage.challenge import is_challenge_answer, is_challenge_page
from ..formats.webpage.page import PAGE_BYTES, WebPage, is_html_type, read_page
from ..model.entries import Record
from ..model.errors import SourceError, kind_of
from ..model.wording import counted, option, shown
from ..net.messages import Response
from ..net.robots_gate import GooglebotDisallowedError
from ..values.dates import format_w3c
from ..values.streams import gunzipped_start
from ..values.urls import document_key

UNCHECKED = "page-unchecked"
_NO_PAGE = WebPage()
_GONE = (404, 410)
_PERMANENT = (301, 308)


class Verdict(Record, frozen=True):
    """A page with no faults may be indexed under the URL that was asked for."""

    #: The detail for each code. The first is the main reason.
    faults: dict[str, str]
    #: Whether it ends in an error status or in no answer, even after redirects.
    is_dead: bool = False
    #: False if an outage would explain the answer, which then says nothing about the page.
    is_definite: bool = True
    #: Where a temporary redirect ends. If many pages are sent there, that is an outage too.
    temporary_target: str | None = None
    page: WebPage = _NO_PAGE
    #: The status of the first answer, such as 301 for a redirect. It is None if none came.
    status: int | None = None
    #: Where its redirects end, or where a refresh sends visitors.
    redirects_to: str | None = None


def page_body(response: Response) -> bytes | None:
    """The HTML of a finished response, as far as it is read. It is None if no page came."""
    if not response.size:
        return None if response.error else b""
    is_html = is_html_type(response.headers)
    body = gunzipped_start(response.read(PAGE_BYTES), PAGE_BYTES) if is_html else b""
    # A server may fail to end a transfer in which it has sent the whole page.
    is_whole = response.status == 200 and body[-100:].rstrip().lower().endswith(b"</html>")
    return body if is_whole or not response.error else None


def page_of(response: Response) -> WebPage | None:
    """The page of a finished response, if one came."""
    if (body := page_body(response)) is None:
        return None
    return page_in(body, response, with_links=False)


def page_in(body: bytes, response: Response, with_links: bool) -> WebPage:
    """Read the `page_body` of a response."""
    address = response.link_base or response.final_url
    return read_page(body, address, response.headers, with_links=with_links)


def judge(
    response: Response, page: WebPage | None, now: datetime, live_address: Callable[[str], str]
) -> Verdict:
    """Judge a finished response and its page. `live_address` maps a mirror's URL to the site's."""
    hops = response.hops
    status = hops[0][0] if hops else response.status or None
    if isinstance(response.error, GooglebotDisallowedError):
        return Verdict({"url-disallowed": response.url})
    if _is_challenge(response) or (page and is_challenge_page(page)):
        return Verdict(_challenged(), is_definite=False, status=status)
    failure = {} if page else failure_of(response)
    is_dead = bool(failure) and UNCHECKED not in failure
    is_definite = not failure or response.status in _GONE
    if hops or response.final_url != response.url:
        end = Verdict(failure, is_dead, is_definite)
        return redirected(hops, response.final_url, end, last_failure(response))
    if not page:
        return Verdict(failure, is_dead, is_definite, status=status)
    if response.size >= PAGE_BYTES and not page.has_body and is_html_type(response.headers):
        faults = {UNCHECKED: "its head does not end within 2 MiB"}
        return Verdict(faults, is_definite=False, status=status)
    faults = _faults_of(page, response.url, now, live_address)
    target = live_address(page.refresh) if page.refresh and "page-redirect" in faults else None
    page = _on_the_live_site(page, live_address)
    temporary = target if page.refresh_is_delayed else None
    return Verdict(
        faults, temporary_target=temporary, page=page, status=status, redirects_to=target
    )


def _on_the_live_site(page: WebPage, live_address: Callable[[str], str]) -> WebPage:
    """A preview may name its own host in the URLs that an entry takes from a page."""
    if not (page.alternates or page.image):
        return page
    alternates = tuple(replace(link, href=live_address(link.href)) for link in page.alternates)
    return replace(page, alternates=alternates, image=page.image and live_address(page.image))


def redirected(hops: list[tuple[int, str]], final_url: str, end: Verdict, failure: str) -> Verdict:
    """Judge a chain of redirects. `end` is the verdict on `final_url`, and `failure` its error."""
    status = hops[0][0] if hops else None
    is_loop = bool(failure) and any(url == final_url for _, url in hops)
    detail = f"to {shown(final_url, 300)}"
    if is_loop:
        detail = f"in a loop, back {detail}"
    else:
        if hops:
            steps = [f"{status} from {shown(url)}" for status, url in hops[1:]]
            detail += f" in {counted(len(hops), 'hop')} ({', '.join([str(status), *steps])})"
        if failure:
            detail += f", and then: {failure}"
    is_permanent = status in _PERMANENT
    return Verdict(
        {"page-redirect": detail},
        end.is_dead,
        is_definite=not is_loop if is_permanent else end.is_definite,
        temporary_target=None if is_permanent else final_url,
        status=status,
        redirects_to=final_url,
    )


def last_failure(response: Response) -> str:
    """Why a response's last hop failed, or an empty string."""
    return (response.last_failure or response.error.reason) if response.error else ""


def _faults_of(
    page: WebPage, url: str, now: datetime, live_address: Callable[[str], str]
) -> dict[str, str]:
    faults = {}
    if page.refresh and not is_same(target := live_address(page.refresh), url):
        faults["page-redirect"] = f"to {shown(target, 300)} by a refresh"
    if page.noindex:
        faults["page-noindex"] = "noindex"
    elif page.unavailable_after and page.forbids_indexing(now):
        faults["page-noindex"] = f"unavailable_after {format_w3c(page.unavailable_after)}"
    canonicals = list(map(live_address, page.canonicals))
    if others := [canonical for canonical in canonicals if not is_same(canonical, url)]:
        rivals = [canonical for canonical in canonicals if not is_same(canonical, others[0])]
        conflict = f", and also {rivals[0]}" if rivals else ""
        faults["page-canonical"] = others[0] + conflict
    return faults


def is_same(first: str, second: str) -> bool:
    """Whether two URLs name one page."""
    return first == second or document_key(first) == document_key(second)


def failure_of(response: Response) -> dict[str, str]:
    """The code and the detail for a fetch that gave no page, or nothing if it gave one."""
    if _is_challenge(response):
        return _challenged()
    if not (error := response.error):
        return {}
    asks_to_wait = isinstance(error, SourceError) and error.status == 503 and error.retry_after
    if asks_to_wait or kind_of(error) in ("rate-limited", "refused", None):
        return {UNCHECKED: error.reason}
    return {"page-unreachable" if kind_of(error) == "unreachable" else "page-status": error.reason}


def _is_challenge(response: Response) -> bool:
    error_page = response.error_page and gunzipped_start(response.error_page, PAGE_BYTES)
    return is_challenge_answer(response.status, response.headers, error_page)


def _challenged() -> dict[str, str]:
    ways = f"{option('user_agent')}, {option('headers')} (a cookie or token) or {option('delay')}"
    return {UNCHECKED: f"the site answered with a bot challenge; {ways} may help"}
