"""`compare()`: reads several sites side by side."""

from collections import deque
from collections.abc import Collection, Iterable
from contextlib import closing
from operator import add
from os import PathLike
from typing import Unpack

from ...filters.where import require_a_table
from ...formats import FormatName
from ...model.errors import FormatError, LimitError, OptionError, SitemapError, SourceError
from ...options import (
    OnProgress,
    Settings,
    SourcesOrEntries,
    StatsOptions,
    settings_of,
    with_options,
)
from ...parse.events import Document
from ...sources.links.options import check_crawl_has_site
from ...sources.named import refuse_frame
from ...sources.scheduler import Scheduler
from .counting import SiteCount
from .result import Comparison, Stats

_SITE_ERRORS = (FormatError, LimitError, SourceError)


class _Progress:
    """Adds the figures of the site that is being counted to those of the sites before it."""

    def __init__(self, listener: OnProgress | None) -> None:
        self._listener = listener
        self._before = self._total = [0, 0, 0]

    def show(self, *figures: int) -> None:
        self._total = list(map(add, self._before, figures))
        if self._listener:
            self._listener(*self._total)

    def next_site(self) -> None:
        self._before = self._total


def _begun(
    site: SourcesOrEntries, format: FormatName | None, options: Settings, scheduler: Scheduler
) -> SiteCount | SitemapError:
    try:
        count = SiteCount(site, format, options, scheduler)
    except _SITE_ERRORS as error:
        return error
    count.run.needs_a_table = False  # One table among all the sites is enough for `where`.
    count.run.start()
    return count


def _check_crawl(counts: Iterable[SiteCount | SitemapError], options: Settings) -> None:
    """A file may be compared with a site that is crawled, but there must be such a site."""
    runs = [count.run for count in counts if isinstance(count, SiteCount)]
    if runs:
        check_crawl_has_site([source for run in runs for source in run.sources], options)


@with_options
def compare(
    sites: Iterable[SourcesOrEntries],
    *,
    format: FormatName | None = None,
    ignore_topics: Collection[str] = (),
    **given: Unpack[StatsOptions],
) -> Comparison:
    """Count several sites side by side, and find the topics that the first one lacks.

    Each item is what `stats` takes. A site that cannot be read is left out and named in
    `failures`; if none can be, the first error is raised. No topic or gap is listed that has one of
    the words or phrases of `ignore_topics` in it.
    """
    refuse_frame(sites)
    if isinstance(sites, str | bytes | PathLike) or not (sites := list(sites)):
        raise OptionError("compare() takes a list of sites, with the client first")
    options = settings_of(given)
    progress = _Progress(options["on_progress"])
    with closing(Scheduler(options)) as scheduler:
        options["on_progress"] = progress.show
        waiting = deque(_begun(site, format, options.copy(), scheduler) for site in sites)
        _check_crawl(waiting, options)
        found: list[Stats] = []
        failures: dict[int, SitemapError] = {}
        documents: list[Document] = []
        for position in range(len(sites)):
            count = waiting.popleft()  # Its counts are freed once they have been summed up.
            try:
                if isinstance(count, SitemapError):
                    raise count
                found.append(count.stats(ignore_topics))
                documents += count.run.documents.values() if options["where"] else ()
            except _SITE_ERRORS as error:
                failures[position] = error
            progress.next_site()
    if not found:
        for other in list(failures.values())[1:]:
            failures[0].add_note(str(other))
        raise failures[0]
    if options["where"]:
        require_a_table(documents)
    return Comparison(found, failures)
