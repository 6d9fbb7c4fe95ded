"""An address that names a folder of a site stands for the pages in that folder."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from ..parse.events import Document, Entries, Event
from ..values.urls import split_origin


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
        self._site = site_name(url)
        self.folder = folder_of(url)
        self._decoded = unquote(self.folder)
        #: How many pages `filter` has left out.
        self.left_out = 0

    def holds(self, url: str) -> bool:
        """Whether a URL's path is in the folder. A sitemap may spell the host in another way."""
        return (_path(url) + "/").startswith(self._decoded)

    def test_for(self, document: Document) -> Callable[[str], bool] | None:
        """Which of a document's pages are wanted. It is None if all are.

        They are if the document is the folder's own: it is in the folder or is led to from there,
        or it is the feed or the other host's sitemap that the folder's page leads to.
        """
        if self.folder == "/":
            return None
        lineage = (document, *document.indexes)
        root = lineage[-1]
        addresses = [each.address or each.source or "" for each in lineage]
        if root.is_named or root.format.is_feed or any(map(self.holds, addresses)):
            return None
        if self._site not in (site_name(root.source or ""), site_name(addresses[-1])):
            return None
        # The folder may have moved to the one that its sitemap is in.
        beside = _path(addresses[-1]).rpartition("/")[0] + "/"
        if self._decoded.startswith(beside):
            return self.holds
        return lambda url: (_path(url) + "/").startswith((self._decoded, beside))

    def filter(self, events: Iterator[Event]) -> Iterator[Event]:
        """The events, without the pages that the whole site's sitemaps list outside the folder."""
        for event in events:
            if isinstance(event, Entries) and (is_wanted := self.test_for(event.document)):
                size = len(event.entries)
                event = event.only(e.kind != "page" or is_wanted(e.loc) for e in event.entries)
                self.left_out += size - len(event.entries)
                if not event.entries:
                    continue
            yield event


def _path(url: str) -> str:
    path = split_origin(url)[1].partition("?")[0].partition("#")[0]
    return unquote(path) if "%" in path else path
