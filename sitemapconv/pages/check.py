"""Fetches one page, and judges it."""

from contextlib import closing
from datetime import UTC, datetime

from ..formats.webpage.page import PAGE_BYTES, is_html_type
from ..net.messages import Response
from ..net.robots_rules import Robots
from .fetcher import Fetcher
from .verdict import Verdict, judge, page_of


def has_enough(response: Response) -> bool:
    """Whether the download of a page can stop. Only the headers count if it is not HTML."""
    return response.size >= PAGE_BYTES or not is_html_type(response.headers)


async def check_page(fetcher: Fetcher, url: str) -> Verdict:
    """The verdict on a URL. One that Googlebot may not fetch is not fetched."""
    rules = await fetcher.robots(url)
    if isinstance(rules, Robots) and not rules.allows(url, "googlebot"):
        return Verdict({"url-disallowed": url})
    with closing(await fetcher.fetch(url, has_enough)) as response:
        page = page_of(response)
    return judge(response, page, datetime.now(UTC), fetcher.client.mirrors.live_address)
