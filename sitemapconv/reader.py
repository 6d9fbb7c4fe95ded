"""`read()`: any source as one iterator of entries."""

from collections import deque
from collections.abc import Generator, Iterator
from itertools import chain
from typing import Any, Self, Unpack

from .context import Parsing
from .crawl.walk import Sitemap, Walk
from .diagnostics.losses import Losses
from .diagnostics.problems import Problems
from .diagnostics.report import Report
from .errors import OptionError, SitemapError
from .filters.patterns import matcher, precedes
from .filters.pipeline import Filters
from .model import Entry, FeedInfo
from .net.network import Network
from .options import ReadOptions, Sources, check_names, pick
from .parser import check_parsing
from .wording import counted


def source_list(sources: Any) -> list[Any]:
    """A list of bytes is one document in pieces. Any other list is several sources."""
    several = (
        isinstance(sources, list | tuple)
        and sources
        and not all(isinstance(s, bytes | bytearray | memoryview) for s in sources)
    )
    return list(sources) if several else [sources]


class Run:
    """Sources, filters and a report, put together. Every command is built on one."""

    def __init__(self, sources: Any, format: str | None, options: ReadOptions) -> None:
        parsing = pick(Parsing, options, format=format)
        check_parsing(parsing, options.get("base_url"))
        self.report = Report(options.get("on_problem"), options.get("strict", False))
        self.filters = Filters(options, self.report)
        self.walk = Walk(
            source_list(sources),
            parsing,
            pick(Network, options),
            self.report,
            options.get("base_url"),
            options.get("follow"),
        )
        if patterns := options.get("sitemaps"):
            self.walk.chooses = matcher(patterns)
        if options.get("skip_old_sitemaps"):
            if (since := self.filters.since) is None:
                raise OptionError("--skip-old-sitemaps needs --since")
            self.walk.is_old = lambda child: bool(child.lastmod and precedes(child.lastmod, since))
        self._on_progress = options.get("on_progress")
        self.failed = False

    def batches(self) -> Generator[list[Entry], None, None]:
        """The filtered entries. However the generator ends, downloads stop."""
        unfiltered = self._unfiltered()
        try:
            yield from self.filters.apply(unfiltered)
        except SitemapError:
            self.failed = True
            raise
        finally:
            self.walk.close()
            unfiltered.close()
        if self.walk.passed_over:
            self.report.notes.append(
                f"the filters passed over {counted(self.walk.passed_over, 'sitemap')}"
            )

    def _unfiltered(self) -> Generator[list[Entry], None, None]:
        count, walk = 0, self.walk
        for batch in walk.batches():
            if self._on_progress:
                count += len(batch)
                self._on_progress(
                    len(walk.sitemaps), max(walk.listed + 1, len(walk.sitemaps)), count
                )
            yield batch

    @property
    def name(self) -> str:
        """What to call the sources in a report."""
        return self.walk.name

    @property
    def feed(self) -> FeedInfo | None:
        """The details of the first feed among the documents."""
        walk = self.walk
        feed = (
            walk.feeds[0]
            if walk.feeds
            else walk.opener.current.feed
            if walk.opener.current
            else None
        )
        return feed and self.filters.feed(feed)


def checked(run: Run) -> Generator[list[Entry], None, None]:
    """A run's batches, with strict mode's checks between them and a warning after them."""
    report, batches = run.report, run.batches()
    try:
        for batch in batches:
            report.check()
            report.entries += len(batch)
            yield batch
    except GeneratorExit:
        report.warn()
        raise
    finally:
        batches.close()
    report.check()
    report.warn()


class Outcome:
    """What a reader has found so far. It is final once the last entry has been taken."""

    _run: Run

    @property
    def report(self) -> Report:
        """Everything below, and notes such as how many undated entries a filter left out."""
        return self._run.report

    @property
    def complete(self) -> bool:
        """Whether no entry and no sitemap has been lost."""
        return self._run.report.complete and not self._run.failed

    @property
    def problems(self) -> Problems:
        """What was repaired, dropped, skipped or not read."""
        return self._run.report.problems

    @property
    def losses(self) -> Losses:
        """The elements that no entry has a place for."""
        return self._run.report.losses

    @property
    def sitemaps(self) -> list[Sitemap]:
        """The documents that were read or tried."""
        return self._run.walk.sitemaps

    @property
    def format(self) -> str | None:
        """The format of the first document."""
        self._begin()
        return first.format if (first := self._run.walk.opener.first) else None

    @property
    def feed(self) -> FeedInfo | None:
        """What a feed says about itself; None for other formats."""
        self._begin()
        return self._run.feed

    def _begin(self) -> None:
        """Read far enough to know what the source is, if that can be done here."""

    def _is_page(self, entry: Entry) -> bool:
        if entry.kind != "page":
            self._run.report.add("sitemap-passed-over", entry.source, None, entry.loc)
        return entry.kind == "page"


class Pages(filter):  # type: ignore[type-arg]
    """A reader's pages. `write()` can tell from them, too, what was not read."""

    _run: Run


class Reader(Outcome):
    """An iterator of entries, and a context manager that stops its downloads."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._batches = checked(run)
        self._ahead: list[list[Entry]] = []
        self._entries = chain.from_iterable(_after(self._ahead, self._batches))

    def _begin(self) -> None:
        if not self._run.walk.sitemaps and (batch := next(self._batches, None)):
            self._ahead.append(batch)

    def __iter__(self) -> Iterator[Entry]:
        return self._entries

    def __next__(self) -> Entry:
        return next(self._entries)

    def pages(self) -> Iterator[Entry]:
        """Yield only pages. Child sitemaps that are passed over are reported as lost."""
        pages = Pages(self._is_page, self._entries)
        pages._run = self._run
        return pages

    def close(self) -> None:
        """Stop reading, and stop all downloads."""
        self._batches.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _after(ahead: list[list[Entry]], batches: Iterator[list[Entry]]) -> Iterator[list[Entry]]:
    while ahead:
        yield ahead.pop()
    yield from batches


def read(source: Sources, *, format: str | None = None, **options: Unpack[ReadOptions]) -> Reader:
    """Read a path, a URL, bytes, a binary file, an iterable of bytes, or a list of sources.

    The format and gzip are recognised from the bytes. The children of an index are followed for a
    path or a URL, and are entries of the kind "sitemap" otherwise. An unusable source raises a
    `SitemapError`; lost entries raise a `SitemapWarning` unless `on_problem` is given.
    """
    check_names(options, ReadOptions)
    return Reader(Run(source, format, options))


def discover(
    site: str, *, format: str | None = None, **options: Unpack[ReadOptions]
) -> list[Sitemap]:
    """Find and read a site's sitemaps, and give each one's format, entry count, size and failure.

    They come in document order, and `depth` gives the tree. A local index works too.
    """
    with read(site, format=format, **options) as reader:
        deque(reader, maxlen=0)
    return reader.sitemaps
