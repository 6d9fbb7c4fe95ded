"""`archive`: reads the older pages of a feed, each of which names the next."""

import re
from collections.abc import Generator, Iterator

from ..parse.events import Document, Entries, Event, Finished
from ..values.seen import Seen
from ..values.urls import WORDPRESS_PAGE, without_credentials
from .crawl import Crawl
from .reference import Reference
from .visited import url_key

# A server that ignores the number of the page would otherwise be asked for ever.
_MOST_PAGES_WITH_NOTHING_NEW = 3


def with_older_pages(events: Iterator[Event], crawl: Crawl) -> Iterator[Event]:
    """The events, with those of each feed's older pages after the feed's own."""
    seen = Seen()
    for event in events:
        feed = event.document.feed
        if feed and isinstance(event, Entries):
            seen.add_all(_keys(event))
        yield event
        if isinstance(event, Finished):
            if feed and feed.next_url:
                yield from _older_pages(event.document, feed.next_url, crawl, seen)
            seen = Seen()


def _older_pages(first: Document, url: str | None, crawl: Crawl, seen: Seen) -> Iterator[Event]:
    idle = 0
    while url and url_key(url) not in crawl.visited and idle < _MOST_PAGES_WITH_NOTHING_NEW:
        page = Document(without_credentials(url), parent=first, source_number=crawl.number)
        if not crawl.spend_document():
            limits = crawl.options["limits"]
            yield from crawl.lose(page, limits.refusal("documents", "the number of pages"))
            return
        url, has_new = yield from _page(page, crawl, seen)
        idle = 0 if has_new else idle + 1


def _page(
    page: Document, crawl: Crawl, seen: Seen
) -> Generator[Event, None, tuple[str | None, bool]]:
    """A page's events. It returns the address of the next, and whether this one added any."""
    url, following, has_new = page.source or "", None, False
    download = crawl.fetch(url)
    try:
        download.ready(1).result()
        if download.status == 404 and re.search(WORDPRESS_PAGE, url):  # The one after the last.
            return None, False
        for event in crawl.read(Reference(page, download=download)):
            if isinstance(event, Entries):
                # An entry that is published meanwhile pushes others on to the next page.
                keys = _keys(event)
                event = event.only(key not in seen for key in keys)
                seen.add_all(keys)
                if not event.entries:
                    continue
                has_new = True
            feed = event.document.feed
            following = feed.next_url if feed else None
            yield event
    finally:
        crawl.session.release(download)
    return following, has_new


def _keys(event: Entries) -> list[str]:
    return [f"{entry.loc} {entry.id}" for entry in event.entries]
