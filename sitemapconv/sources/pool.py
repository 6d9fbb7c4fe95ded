"""Decides when a run gains by worker processes, and starts them only then."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import compress, islice
from typing import TYPE_CHECKING

from ..formats.xml.parallel import cores
from ..options import Settings
from ..parse.events import Event
from ..parse.job import DocumentWork
from ..parse.parser import Inspect
from .reference import Reference

if TYPE_CHECKING:
    from .workers import Workers

# Starting the processes takes about as long as parsing a tenth of this.
_ENOUGH_BYTES = 40 * 2**20
# A smaller document is parsed here in less time than it takes to hand it over.
_SMALLEST_BYTES = 40_000
_USUAL_GZIP_RATIO = 15
_MOST_WORKERS = 8


class WorkerPool:
    """The workers of one run, if it comes to have any. Only the consumer's thread may use it."""

    def __init__(self, options: Settings, inspect: Inspect | None, work: DocumentWork) -> None:
        self._options = options
        self._inspect = inspect
        self._work = work
        self._size = options["jobs"] or min(cores(), _MOST_WORKERS)
        self._workers: Workers | None = None

    def offer(self, coming: Iterable[Reference], waiting: int) -> None:
        """Let workers begin some of the next documents, out of so many that are `waiting`."""
        if self._size < 2:
            return
        # With two documents each, no worker waits.
        references = list(islice(filter(None, map(_at_hand, coming)), 2 * self._size))
        if references and not self._options["jobs"]:
            references = self._worth_handing_over(references, waiting)
        if references and not self._workers:
            from .workers import Workers

            try:
                self._workers = Workers(self._size, self._options, self._inspect, self._work)
            except OSError:  # No process or no temporary folder is to be had.
                self._size = 1
        if self._workers:
            self._workers.offer(references)

    def events_of(self, reference: Reference) -> Iterator[Event] | None:
        """A document's events, if a worker has made them."""
        if not self._workers or reference.format or reference.needs_entries:
            return None
        return self._workers.events_of(reference.document)

    def close(self) -> None:
        """End the processes."""
        if self._workers:
            self._workers.close()

    def _worth_handing_over(self, references: list[Reference], waiting: int) -> list[Reference]:
        sizes = [size if size >= _SMALLEST_BYTES else 0 for size in map(_plain_size, references)]
        if not self._workers and sum(sizes) / len(sizes) * waiting < _ENOUGH_BYTES:
            return []
        return list(compress(references, sizes))


def _at_hand(reference: Reference) -> Reference | None:
    """The reference as a worker needs it, if all its bytes are there."""
    if reference.needs_entries:
        return None
    download = reference.download
    if download and download.is_done and not download.error:
        from .remote import as_fetched

        return Reference(as_fetched(reference.document, download), download=download)
    return reference if reference.path else None


def _plain_size(reference: Reference) -> int:
    document, download = reference.document, reference.download
    with suppress(OSError):
        size = download.size if download else os.path.getsize(reference.path or "")
        is_gzip = document.is_compressed_in_transit or (document.source or "").endswith(".gz")
        return size * (_USUAL_GZIP_RATIO if is_gzip else 1)
    return 0
