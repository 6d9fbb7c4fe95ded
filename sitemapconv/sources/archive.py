"""Reads the older pages of a feed, each of which names the next."""

import re
from collections.abc import Generator, Iterator

from ..model.wording import option, shown
from ..options import ReadOptions
from ..parse.events import Document, Entries, Event, Finished
from ..values.seen import Seen
from ..values.urls import WORDPRESS_PAGE, document_key, without_credentials
from .downloads import Downloads
from .walk import Place, Walk

# A server that ignores the number of the page would otherwise be asked for ever.
_MOST_PAGES_WITH_NOTHING_NEW = 3


class Archive:
    """Adds the older pages to a stream of events, or else notes that there are some."""

    def __init__(self, options: ReadOptions, walk: Walk, downloads: Downloads) -> None:
        self._is_wanted, self._limits = options["archive"], options["limits"]
        self._walk = walk
        self._downloads = downloads
        self._seen = Seen()
        self.notes: list[str] = []

    def added_to(self, events: Iterator[Event]) -> Iterator[Event]:
        """The events, with those of each feed's older pages after the feed's own."""
        for event in events:
            feed = event.document.feed
            if feed and self._is_wanted and isinstance(event, Entries):
                self._seen.add_all(_keys(event))
            yield event
            if feed and feed.next_url and isinstance(event, Finished):
                if self._is_wanted:
                    yield from self._older(event.document, feed.next_url)
                else:
                    more = f"older entries may be at {shown(without_credentials(feed.next_url))}"
                    self.notes = self.notes or [f"{more}; {option('archive=True')} reads them"]
            if isinstance(event, Finished) and self._is_wanted:
                self._seen = Seen()

    def _older(self, first: Document, url: str | None) -> Iterator[Event]:
        walk, idle = self._walk, 0
        while url and document_key(url) not in walk.visited and idle < _MOST_PAGES_WITH_NOTHING_NEW:
            page = Document(without_credentials(url), parent=first)
            if len(walk.visited) >= self._limits.documents:
                yield from walk.lose(page, self._limits.refusal("documents", "the number of pages"))
                return
            url, has_new = yield from self._page(page)
            idle = 0 if has_new else idle + 1

    def _page(self, page: Document) -> Generator[Event, None, tuple[str | None, bool]]:
        """A page's events. It returns the address of the next, and whether this one added any."""
        url, following, has_new = page.source or "", None, False
        download = self._downloads.start(url)
        try:
            download.ready(1).result()
            if download.status == 404 and re.search(WORDPRESS_PAGE, url):  # The one after the last.
                return None, False
            for event in self._walk.tree(self._walk.parse_download(page, download), Place()):
                if isinstance(event, Entries):
                    # An entry that is published meanwhile pushes others on to the next page.
                    keys = _keys(event)
                    event = event.only(key not in self._seen for key in keys)
                    self._seen.add_all(keys)
                    if not event.entries:
                        continue
                    has_new = True
                following = feed.next_url if (feed := event.document.feed) else None
                yield event
        finally:
            self._downloads.release(download)
        return following, has_new


def _keys(event: Entries) -> list[str]:
    return [f"{entry.loc} {entry.id}" for entry in event.entries]
