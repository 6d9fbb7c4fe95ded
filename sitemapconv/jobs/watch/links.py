"""With `crawl`, a site has one document: the pages that its links lead to."""

from collections.abc import Iterator
from contextlib import closing

from msgspec.structs import replace

from ...model.errors import SitemapError, SourceError
from ...net.address import Address
from ...parse.events import Document, Event, Failed, Reported
from ...sources.crawl import Crawl
from ...sources.links.source import LinkedSite
from ...values.spool import Spool


class LinkedPages:
    """One crawl of a site. Its events wait on disk, as staging them locks the state file.

    It must be closed.
    """

    def __init__(self) -> None:
        self._events = Spool[Event]()
        #: Why the crawl may have missed pages. Any known page may be behind the one that failed.
        self.error: SitemapError | None = None

    def find(self, address: Address, crawl: Crawl) -> None:
        """Follow the site's links to their end."""
        try:
            with closing(LinkedSite(address, None)) as site:
                for event in site.events(crawl):
                    self._events.add(self._without_losses(event), size=1)
        except SitemapError as error:
            self.error = error

    def events(self) -> Iterator[Event]:
        """The events of the document. If the crawl has an error, the last is its failure."""
        document = Document()
        for event in self._events:
            document = event.document
            yield event
        if self.error:
            yield Failed(document, self.error)

    def close(self) -> None:
        """Remove the temporary file."""
        self._events.close()

    def _without_losses(self, event: Event) -> Event:
        """The first loss becomes the crawl's error."""
        if not isinstance(event, Reported):
            return event
        others = []
        for case in event.diagnostics:
            if case.meaning.effect in ("skipped", "unread"):
                self.error = self.error or SourceError(case.message)
            else:
                others.append(case)
        return replace(event, diagnostics=others, error=None)
