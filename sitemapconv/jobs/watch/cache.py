"""Tells the crawl what the last run knew of a site's documents."""

from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple

from ...net.messages import Response
from ...parse.events import Document
from . import validators
from .state import SitemapRow


class Body(NamedTuple):
    """A download that gave a whole body."""

    download: Response
    hash: str


class SiteCache:
    """The crawl's `Cache` for one site."""

    def __init__(self, rows: Mapping[str, SitemapRow]) -> None:
        self._rows = rows
        #: The body of the document that is being read, unless the server has sent none.
        self.body: Body | None = None
        #: The children to read of the document that has just ended.
        self.next_children: list[str] = []

    def conditions(self, url: str) -> dict[str, str]:
        row = self._rows.get(url)
        return validators.conditions(row) if row else {}

    def is_unchanged(self, download: Response) -> bool:
        row = self._rows.get(download.url)
        if download.status == 304:
            return row is not None and download.final_url == row.address
        body_hash = sha256(download.final_url.encode(errors="replace"))
        for chunk in download.chunks():
            body_hash.update(chunk)
        self.body = Body(download, body_hash.hexdigest())
        return row is not None and self.body.hash == row.digest

    def children(self, document: Document) -> list[str]:
        return self.next_children
