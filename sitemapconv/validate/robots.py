"""What each site's robots.txt allows."""

import os
import re
from collections.abc import Callable
from functools import partial

from ..crawl.crawler import Crawler, source_list
from ..crawl.files import check_file, file_chunks
from ..diagnostics.catalogue import Diagnostic
from ..errors import SitemapError, kind_of
from ..events import Document
from ..output.names import format_of_file
from ..values.urls import split_origin
from .findings import Validation

Allows = Callable[[str], bool]

# Google reads this much of a robots.txt, and its rules for Googlebot or else for everyone.
_ROBOTS_BYTES = 512_000
_AGENT = "Googlebot"


def _parse(data: bytes) -> Allows:
    from protego import Protego

    text = data[:_ROBOTS_BYTES].decode("utf-8-sig", "replace")
    # protego would also apply a group for "Google" or "bot", which Google does not.
    named = re.search(rf"(?im)^[^#\n:]{{0,20}}:\s*{_AGENT}(?![\w-])", text)
    return partial(Protego.parse(text).can_fetch, user_agent=_AGENT if named else "*")


def given_rules(robots: str | os.PathLike[str] | bytes | None, sources: object) -> Allows | None:
    """The rules of the robots.txt that the user gave, as an option or as one of the sources."""
    if robots is None:
        files = (s for s in source_list(sources) if isinstance(s, str) and os.path.isfile(s))
        robots = next((path for path in files if format_of_file(path).family == "robots"), None)
    if robots is not None and not isinstance(robots, bytes):
        check_file(path := os.fspath(robots))
        robots = next(file_chunks(path), b"")
    return None if robots is None else _parse(robots)


class RobotsRules:
    """A site's own robots.txt is fetched only if its sitemaps were, and none was given."""

    def __init__(self, given: Allows | None, crawler: Crawler | None, result: Validation) -> None:
        self._given = given
        self._crawler = crawler
        self._result = result
        self._by_origin: dict[str, Allows | None] = {}

    def allows(self, origin: str, document: Document) -> Allows | None:
        """The test for the URLs of an origin that a document lists, if its rules are known."""
        if self._given or not (self._crawler and document.is_fetched):
            return self._given
        if origin not in self._by_origin:
            is_own = origin == split_origin(document.address or "")[0]
            if (data := self._text(origin, is_own)) or is_own:
                self._by_origin[origin] = _parse(data) if data else None
        return self._by_origin.get(origin)

    def _text(self, origin: str, may_fetch: bool) -> bytes:
        assert self._crawler
        try:
            return self._crawler.robots_txt(origin, may_fetch)
        except SitemapError as error:
            # Google takes a robots.txt that it may not see for one that allows everything.
            if kind_of(error) not in ("absent", "blocked"):
                self._result.record(
                    Diagnostic("robots-unread", error.reason, origin + "/robots.txt")
                )
            return b""
