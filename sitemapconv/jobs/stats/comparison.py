"""`compare()`: reads several sites side by side."""

from collections.abc import Collection, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from datetime import UTC, datetime
from os import PathLike
from threading import Event
from typing import Unpack

from ...filters.where import require_a_table
from ...formats import FormatName
from ...model.errors import FormatError, LimitError, OptionError, SitemapError, SourceError
from ...options import ReadOptions, SourcesOrEntries, with_options
from ...run import Run
from .counting import count, start, sum_up
from .result import Comparison, Stats

_AT_ONCE = 4


@with_options
def compare(
    sites: Iterable[SourcesOrEntries],
    *,
    format: FormatName | None = None,
    ignore_topics: Collection[str] = (),
    **options: Unpack[ReadOptions],
) -> Comparison:
    """Count several sites side by side, and find the topics that the first one lacks.

    Each item is what `stats` takes. A site that cannot be read is left out and named in
    `failures`; if none can be, the first error is raised. No topic or gap is listed that has one of
    the words or phrases of `ignore_topics` in it.
    """
    if isinstance(sites, str | bytes | PathLike) or not (sites := list(sites)):
        raise OptionError("compare() takes a list of sites, with the client first")
    today, stopped = datetime.now(UTC).toordinal(), Event()
    runs: list[Run] = []
    progress = [(0, 0, 0)] * len(sites)

    def read(position: int, source: SourcesOrEntries) -> Stats | SitemapError:
        def add_up(begun: int, known: int, entries: int) -> None:
            if stopped.is_set():
                raise CancelledError
            progress[position] = begun, known, entries
            if on_progress := options["on_progress"]:
                on_progress(*map(sum, zip(*progress)))

        try:
            runs.append(run := start(source, format, options | {"on_progress": add_up}))
            run.needs_a_table = False  # One table among all the sites is enough for `where`.
            return sum_up(count(run, today), run, today, ignore_topics)
        except (FormatError, LimitError, SourceError) as error:
            return error

    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        results = list((pool.map if len(sites) > 1 else map)(read, range(len(sites)), sites))
    except BaseException:
        stopped.set()
        for run in runs:
            run.source.close()
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    failures = {n: error for n, error in enumerate(results) if isinstance(error, SitemapError)}
    if not (found := [site for site in results if isinstance(site, Stats)]):
        for other in list(failures.values())[1:]:
            failures[0].add_note(str(other))
        raise failures[0]
    if options["where"]:
        require_a_table(document for run in runs for document in run.documents.values())
    return Comparison(found, failures)
