"""Searches the next few sources while the reader is busy with an earlier one."""

from collections.abc import Coroutine
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any, TypeVar

from ..model.errors import SitemapError, fetch_error
from ..net.messages import IN_MEMORY, Response
from ..options import ReadOptions
from ..parse.events import Document, Entries
from ..parse.parser import parse, sniff
from ..values.urls import without_credentials
from .choice import SitemapChoice
from .downloads import Downloads
from .site import SNIFF_BYTES, Site

Result = TypeVar("Result")


class Search:
    """The search of one site. If it is not the reader's turn, small sitemaps are fetched too."""

    def __init__(
        self, downloads: Downloads, url: str, options: ReadOptions, is_early: bool
    ) -> None:
        self.site = Site(downloads, url)
        self._downloads, self._options = downloads, options
        self._early: list[Response] = []
        self._has_turn = not is_early or options["follow"] is False
        self._found: Future[None] = downloads.client.run(self._find())

    def wait(self) -> None:
        """The reader has come to this site. Raises if nothing was found there."""
        self._has_turn = True
        _result(self._found)

    def run(self, step: Coroutine[Any, Any, Result]) -> Result:
        """Take a further step of the site's search, and wait for it."""
        return _result(self._downloads.client.run(step))

    def close(self) -> None:
        """Give up whatever the reader did not take."""
        self._found.cancel()
        self.site.close()
        for response in self._early:
            if self._downloads.early.get(response.url) is response:
                self._downloads.release(self._downloads.early.pop(response.url, None))

    async def _find(self) -> None:
        await (site := self.site).find()
        if not self._has_turn:
            first = site.document or site.robots or site.guesses[0]
            self._downloads.client.run(self._fetch_below([first], depth=0))

    async def _fetch_below(self, indexes: list[Response], depth: int) -> None:
        """Begin the children of some documents, level by level, as long as all are small."""
        with suppress(SitemapError):  # The reader has taken a document, and is done with it.
            urls = [url for index in indexes for url in await self._children(index, depth)]
            # The first one shows whether the site is small. A large one would fill the disk.
            level = self._begin(urls[:1])
            if level and len(await level[0].head(IN_MEMORY)) < IN_MEMORY:
                await self._fetch_below(level + self._begin(urls[1:]), depth + 1)

    def _begin(self, urls: list[str]) -> list[Response]:
        begun, early = len(self._early), self._downloads.early
        known = {response.url for response in self._early}
        for url in urls[: 2 * self._options["concurrency"] - begun]:
            if not self._has_turn and url not in early and url not in known:
                self._early.append(early.setdefault(url, self._downloads.start(url)))
        return self._early[begun:]

    async def _children(self, response: Response, depth: int) -> list[str]:
        """Those children that the reader is sure to open, if the document is a small index."""
        data, options = await response.head(IN_MEMORY), self._options
        format = "robots" if response is self.site.robots else None
        is_index = format or sniff(data[:SNIFF_BYTES]).is_index
        if len(data) == IN_MEMORY or not is_index or depth >= options["limits"].index_depth:
            return []
        document = Document(response.url, response.final_url, is_fetched=True)
        for event in parse(document, [data], format, options):
            if isinstance(event, Entries):
                children = [entry for entry in event.entries if entry.kind == "sitemap"]
                chosen = SitemapChoice(options).children_to_open(children, event.document, False)
                return [without_credentials(child.loc) for child in chosen]
        return []


def _result(future: Future[Result]) -> Result:
    try:
        return future.result()
    except CancelledError:
        raise fetch_error("unreachable", "the download was stopped") from None
