"""The sources of one run, as one stream of events in the order in which the user named them."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from ..model.diagnostics.outcomes import Outcomes
from ..model.errors import SitemapError
from ..model.wording import counted, option, shown
from ..options import Settings
from ..parse.events import Event, size_of
from ..parse.job import DocumentWork
from ..parse.parser import Inspect
from ..values.urls import without_credentials
from .crawl import Crawl
from .scheduler import ReadAhead, Scheduler
from .source import Source

if TYPE_CHECKING:
    from .pool import WorkerPool

# The most files to offer to the workers while an earlier one is being read.
_FILES_AHEAD = 32


class SourceSequence:
    """Gives each source a crawl. Sites are read side by side, and local sources in their turn."""

    def __init__(
        self,
        sources: Sequence[Source],
        options: Settings,
        scheduler: Scheduler,
        work: DocumentWork | None = None,
        inspect: Inspect | None = None,
        enough: int | None = None,
    ) -> None:
        """`work` may be done on a document's events early, by a worker or by a site's thread.

        A site is read ahead only until it has given `enough` entries.
        """
        self._sources = sources
        self._options = options
        self._scheduler = scheduler
        self._work = work
        self._inspect = inspect
        self._enough = enough
        self._ahead: dict[int, tuple[Crawl, ReadAhead]] = {}
        self._has_started = False
        # The keys of the documents that have been given, for each scope.
        self._visited: dict[str, set[str]] = defaultdict(set)
        self._usable = self._failures = self._passed_over = 0
        self._first_failure: SitemapError | None = None
        self._older_entries: str | None = None
        self._has_chosen = False
        self._notes: list[str] = []

    def start(self) -> None:
        """Begin to read every site, before its events are asked for."""
        if self._has_started:
            return
        self._has_started = True
        with self._scheduler.together():
            for number, source in enumerate(self._sources):
                if source.address:
                    self._read_ahead(self._crawl_for(number))

    def _read_ahead(self, crawl: Crawl) -> None:
        from concurrent.futures import Future

        crawl.is_awaited = Future()
        ahead = self._scheduler.read_ahead(self._early_events_of(crawl), crawl.is_awaited)
        self._ahead[crawl.number] = crawl, ahead

    def events(self, outcomes: Outcomes) -> Iterator[Event]:
        """Every source's events. Raises only if nothing in any of them is usable."""
        if len(self._sources) > 1:
            self.start()
        pool = self._pool()
        try:
            for number, source in enumerate(self._sources):
                outcomes.reached = number + 1
                if pool and len(self._sources) > 1:
                    self._offer_files(pool, number)
                visited = self._visited[source.scope]
                crawl, ahead = self._take_over(number, visited)
                crawl.take_turn(visited, pool)
                with closing(ahead or self._events_of(crawl)) as events:
                    yield from events
                self._end_turn(crawl)
        finally:
            if pool:
                pool.close()
        if self._first_failure and not self._usable:
            if others := self._failures - 1:
                self._first_failure.reason += f" (and {others:,} more could not be read)"
            raise self._first_failure

    def notes(self) -> list[str]:
        """What is worth saying, once the events have ended."""
        notes = []
        if self._passed_over:
            notes.append(f"the filters passed over {counted(self._passed_over, 'sitemap')}")
        if self._options["sitemaps"] and not self._has_chosen:
            notes.append(f"{option('sitemaps')} matched no sitemap")
        if self._scheduler.has_fetched and self._options["insecure"]:
            unchecked = "the certificates of the hosts that you named were not checked"
            notes.append(f"{unchecked}, because of {option('insecure=True')}")
        if self._older_entries:
            older = f"older entries may be at {shown(without_credentials(self._older_entries))}"
            notes.append(f"{older}; {option('archive=True')} reads them")
        return notes + self._notes

    def _take_over(self, number: int, visited: set[str]) -> tuple[Crawl, ReadAhead | None]:
        """What was read ahead of a source, unless it has a document that has been given since."""
        if number in self._ahead:
            crawl, ahead = self._ahead.pop(number)
            ahead.take_over()
            if visited.isdisjoint(crawl.visited.keys):
                return crawl, ahead
            ahead.close()
        return self._crawl_for(number), None

    def _crawl_for(self, number: int) -> Crawl:
        address = self._sources[number].address
        return Crawl(self._scheduler, self._options, address, number, self._inspect)

    def _events_of(self, crawl: Crawl) -> Generator[Event, None, None]:
        """One source's events. Its failure ends the run only if there is nothing else to give."""
        try:
            events = self._sources[crawl.number].events(crawl)
            if self._options["archive"]:
                from .archive import with_older_pages

                events = with_older_pages(events, crawl)
            yield from events
        except SitemapError as error:
            if len(self._sources) == 1 and not crawl.usable:
                raise
            yield from crawl.lose(crawl.document(error.source), error)
        except Exception as fault:
            # A site may have hit on a fault of ours, and that too must cost no other site.
            source = self._sources[crawl.number]
            if len(self._sources) == 1 or not source.address:
                raise
            failure = SitemapError(f"it could not be read, because of {fault!r}")
            yield from crawl.lose(crawl.document(source.name), failure)
        finally:
            crawl.close()

    def _early_events_of(self, crawl: Crawl) -> Generator[Event, None, None]:
        """A partial result is much quicker to put on disk than the entries that it is made of."""
        entries = 0
        with closing(self._events_of(crawl)) as events:
            for event in self._work(events) if self._work else events:
                yield event
                entries += size_of(event)
                if self._enough is not None and entries >= self._enough:
                    return

    def _end_turn(self, crawl: Crawl) -> None:
        crawl.visited.give_up_lost()
        self._usable += crawl.usable
        self._failures += crawl.failures
        self._first_failure = self._first_failure or crawl.first_failure
        self._older_entries = self._older_entries or crawl.older_entries
        self._notes += crawl.notes
        if self._options["sitemaps"] or self._options["skip_old_sitemaps"]:
            self._passed_over += crawl.choice.passed_over
            self._has_chosen |= crawl.choice.has_matched

    def _pool(self) -> "WorkerPool | None":
        options = self._options
        if not self._work or options["jobs"] in (None, 1):
            return None
        if options["archive"] or options["sitemaps"]:  # The crawl itself needs their entries.
            return None
        from .pool import WorkerPool

        return WorkerPool(options, self._inspect, self._work)

    def _offer_files(self, pool: "WorkerPool", first: int) -> None:
        coming = range(first, min(first + _FILES_AHEAD, len(self._sources)))
        visited = self._visited[""]
        unread = filter(None, (self._sources[n].for_a_worker(n, visited) for n in coming))
        pool.offer(unread, len(self._sources) - first)
