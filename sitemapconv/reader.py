"""The iterator that `read()` returns."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing
from copy import copy
from functools import partial
from itertools import chain
from typing import Any, Self, cast

from .formats import FormatName
from .model.diagnostics.catalogue import Diagnostic
from .model.diagnostics.losses import Losses
from .model.diagnostics.outcomes import SiteOutcome
from .model.diagnostics.problems import Problems
from .model.diagnostics.report import Report
from .model.entries import Entry, FeedInfo
from .run import Run, Sitemap
from .sources.entries import HasUpstream, runs_drawn_on
from .values.columns import in_batches


def batches_of(run: Run) -> Generator[list[Entry], None, None]:
    """A run's entries, for a caller to iterate over."""
    with closing(run.checked_events()) as events:
        batches, process = run.batches(events), os.getpid()
        while True:
            if os.getpid() != process:  # Its threads and connections belong to the parent.
                raise RuntimeError("a reader cannot be used after a fork; call read() in the child")
            if (runs := runs_drawn_on.get()) is not None:
                runs[run] = None
            if (batch := next(batches, None)) is None:
                return
            yield batch


def is_page(report: Report, entry: Entry) -> bool:
    """Whether an entry is a page. If not, it is reported as passed over."""
    if entry.kind != "page":
        report.record(Diagnostic("sitemap-passed-over", entry.loc, entry.source))
    return entry.kind == "page"


class Outcome:
    """What a reader has found so far. It is final once the last entry has been taken."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @property
    def report(self) -> Report:
        """Everything below, and notes such as how many undated entries a filter left out."""
        return self._run.report

    @property
    def complete(self) -> bool:
        """Whether no entry and no sitemap has been lost."""
        return self.report.complete and not self._run.error

    @property
    def problems(self) -> Problems:
        """What was repaired, dropped, skipped or not read."""
        return self.report.problems

    @property
    def losses(self) -> Losses:
        """The elements that no entry has a place for."""
        return self.report.losses

    @property
    def sites(self) -> list[SiteOutcome]:
        """How each source turned out."""
        return self.report.sites

    @property
    def sitemaps(self) -> list[Sitemap]:
        """The documents that were read or tried."""
        return self._run.sitemaps

    @property
    def format(self) -> FormatName | None:
        """The format of the first document."""
        self._begin()
        return cast(FormatName, self._run.first.format.name) or None

    @property
    def feed(self) -> FeedInfo | None:
        """What a feed says about itself; None for other formats."""
        self._begin()
        return self._run.feed

    def _begin(self) -> None:
        """Read far enough to know what the source is, if that can be done here."""


class Reader(Outcome, HasUpstream):
    """An iterator of entries, and a context manager that stops its downloads."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._batches = batches_of(run)
        self._read_ahead: list[list[Entry]] = []
        self._entries: Iterator[Entry] = chain.from_iterable(chain(self._read_ahead, self._batches))

    def upstream(self) -> Run:
        return self._run

    def _begin(self) -> None:
        if not self._run.documents and (batch := next(self._batches, None)):
            self._read_ahead.append(batch)

    def __iter__(self) -> Iterator[Entry]:
        return self._entries

    def __next__(self) -> Entry:
        return next(self._entries)

    def pages(self) -> Self:
        """Yield only pages. Child sitemaps that are passed over are reported as lost."""
        pages = copy(self)
        pages._entries = filter(partial(is_page, self.report), self._entries)
        return pages

    def __arrow_c_schema__(self) -> object:
        """The columns of a data frame, which are the same for every source."""
        from .formats.table import arrow

        return arrow.schema(False).__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The entries that have not been taken yet, for polars, DuckDB and pyarrow."""
        return self._arrow().__arrow_c_stream__(requested_schema)

    def to_pandas(self) -> Any:
        """The entries that have not been taken yet, as a pandas data frame."""
        return self._arrow().read_all().to_pandas()

    def _arrow(self) -> Any:
        from .formats.table import arrow

        self._begin()  # An unusable source raises here, and not inside the other library.
        return arrow.stream(in_batches(self._entries))

    def close(self) -> None:
        """Stop reading, and stop all downloads."""
        self._batches.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
