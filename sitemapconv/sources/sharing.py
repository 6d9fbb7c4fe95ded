"""Decides when a run gains by worker processes, and starts them only then."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import compress
from typing import TYPE_CHECKING

from ..formats.xml.parallel import cores
from ..model.errors import OptionError
from ..model.wording import option
from ..options import ReadOptions
from ..parse.events import Document, Event, Work
from ..parse.parser import Inspect

if TYPE_CHECKING:
    from .workers import Job, Workers

# Starting the processes takes about as long as parsing a tenth of this.
_ENOUGH_BYTES = 40 * 2**20
# A smaller document is parsed here in less time than it takes to hand it over.
_SMALLEST_BYTES = 40_000
_USUAL_GZIP_RATIO = 15
_MOST_JOBS = 8


class Sharing:
    """The workers of one run, if it has any."""

    def __init__(self, options: ReadOptions, inspect: Inspect | None) -> None:
        if (jobs := 1 if options["jobs"] is None else options["jobs"]) < 0:
            raise OptionError(f"{option('jobs')} cannot be negative")
        self._options = options
        self._inspect = inspect
        self._size = jobs or min(cores(), _MOST_JOBS)
        self._workers: Workers | None = None
        #: None while the run needs the entries themselves in this process.
        self.work: Work | None = None

    @property
    def is_wanted(self) -> bool:
        return self.work is not None and self._size > 1

    def offer(self, jobs: "Sequence[Job]", waiting: int) -> None:
        """`jobs` are the next documents that are at hand, out of so many that are `waiting`."""
        if not (jobs and self.work):
            return
        jobs = jobs[: 2 * self._size]  # With two each, no worker waits.
        if not self._options["jobs"]:
            sizes = [size if size >= _SMALLEST_BYTES else 0 for size in map(_plain_size, jobs)]
            if not self._workers and sum(sizes) / len(sizes) * waiting < _ENOUGH_BYTES:
                return
            jobs = list(compress(jobs, sizes))
        if not self._workers:
            from .workers import Workers

            try:
                self._workers = Workers(self._size, self._options, self._inspect, self.work)
            except OSError:  # No process or no temporary folder is to be had.
                self.work = None
        if self._workers:
            self._workers.offer(jobs)

    def events_of(self, document: Document) -> Iterator[Event] | None:
        """A document's events, if a worker has made them."""
        return self._workers.events_of(document) if self._workers and self.work else None

    def close(self) -> None:
        """End the processes."""
        if self._workers:
            self._workers.close()


def _plain_size(job: "Job") -> int:
    document, body = job
    with suppress(OSError):
        size = os.path.getsize(body) if isinstance(body, str) else body.size
        is_gzip = document.is_compressed_in_transit or (document.source or "").endswith(".gz")
        return size * (_USUAL_GZIP_RATIO if is_gzip else 1)
    return 0
