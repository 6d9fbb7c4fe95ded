"""An address that names a folder of a site stands for the pages in that folder."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from ..parse.events import Document, Entries, Event
from ..values.urls import document_key, split_origin


def folder_of(url: str) -> str:
    """The path of the folder that an address names, with its final slash."""
    path = re.split("[?#]", split_origin(url)[1])[0]
    return re.sub(r"[^/]*\.html?\Z", "", path).rstrip("/") + "/"


def site_name(url: str) -> str:
    """What stays the same when an address moves to https or to `www`."""
    return split_origin(url)[0].partition("://")[2].removeprefix("www.")


class Scope:
    """The folder that an address names. For a whole site, that is `/`."""

    def __init__(self, url: str) -> None:
        self._origin = split_origin(document_key(url))[0]
        self.folder = folder_of(url)
        self._decoded = unquote(self.folder)
        #: How many pages `filter` has left out.
        self.left_out = 0

    def holds(self, url: str) -> bool:
        """Whether a URL's path is in the folder. A sitemap may spell the host in another way."""
        return (_path(url) + "/").startswith(self._decoded)

    def applies_to(self, document: Document) -> bool:
        """Whether a document lists pages of the whole site, and not those of the folder alone.

        Such a document is at the site's root, or is led to by one that is. A feed that the folder's
        page announces is the folder's own, wherever it is.
        """
        if self.folder == "/":
            return False
        *_, root = lineage = (document, *document.indexes)
        if root.format.is_feed or any(self.holds(each.source or "") for each in lineage):
            return False
        origin = split_origin(document_key(root.source or ""))[0]
        return origin == self._origin and _path(root.source or "").count("/") == 1

    def filter(self, events: Iterator[Event]) -> Iterator[Event]:
        """The events, without the pages that the whole site's sitemaps list outside the folder."""
        for event in events:
            if isinstance(event, Entries) and self.applies_to(event.document):
                size = len(event.entries)
                event = event.only(e.kind != "page" or self.holds(e.loc) for e in event.entries)
                self.left_out += size - len(event.entries)
                if not event.entries:
                    continue
            yield event


def _path(url: str) -> str:
    path = split_origin(url)[1].partition("?")[0].partition("#")[0]
    return unquote(path) if "%" in path else path
