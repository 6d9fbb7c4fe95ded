"""What each site's robots.txt allows."""

import os

from ...model.diagnostics.catalogue import Diagnostic
from ...model.errors import SitemapError, kind_of
from ...net.robots_rules import Robots
from ...output.names import format_of_file
from ...parse.events import Document
from ...sources.crawler import Crawler
from ...sources.files import check_file, file_chunks
from ...values.urls import split_origin
from .findings import Validation


def given_rules(
    robots: str | os.PathLike[str] | bytes | None, sources: list[object]
) -> Robots | None:
    """The rules of the robots.txt that the user gave, as an option or as one of the sources."""
    if robots is None:
        files = (s for s in sources if isinstance(s, str) and os.path.isfile(s))
        robots = next((path for path in files if format_of_file(path).family == "robots"), None)
    if robots is not None and not isinstance(robots, bytes):
        check_file(path := os.fspath(robots))
        robots = next(file_chunks(path), b"")
    return None if robots is None else Robots(robots)


class RobotsRules:
    """A site's own robots.txt is fetched only if its sitemaps were, and none was given."""

    def __init__(self, given: Robots | None, crawler: Crawler | None, result: Validation) -> None:
        self._given = given
        self._crawler = crawler
        self._result = result
        self._by_origin: dict[str, Robots | None] = {}

    def of(self, origin: str, document: Document) -> Robots | None:
        """The rules of an origin whose URLs a document lists, if they are known."""
        if self._given or not (self._crawler and document.is_fetched):
            return self._given
        if origin not in self._by_origin:
            is_own = origin == split_origin(document.address or "")[0]
            if (data := self._text(origin, is_own)) or is_own:
                self._by_origin[origin] = Robots(data) if data else None
        return self._by_origin.get(origin)

    def of_media(self, origin: str, page: str, document: Document) -> Robots | None:
        """The same for an image or a video. A given robots.txt is not that of another host."""
        is_elsewhere = self._given and origin != split_origin(page)[0]
        return None if is_elsewhere else self.of(origin, document)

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
