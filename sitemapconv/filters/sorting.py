"""Sorts any number of entries in bounded memory. Equal entries keep their order."""

import heapq
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from operator import attrgetter
from tempfile import TemporaryFile
from typing import IO, Any

from ..model import Entry

_RUN = 50_000
_BATCH = 200


def _newest_first(entry: Entry) -> float:
    return -date.timestamp() if (date := entry.date) else float("inf")


KEYS: dict[str, Callable[[Entry], Any]] = {"lastmod": _newest_first, "loc": attrgetter("loc")}


def in_batches(entries: Iterable[Entry], size: int) -> Iterator[list[Entry]]:
    """Group entries."""
    entries = iter(entries)
    return iter(lambda: list(islice(entries, size)), [])


def sort(batches: Iterable[list[Entry]], by: str, limit: int | None) -> Iterator[list[Entry]]:
    """Sorted runs wait in temporary files, unless only a few entries are wanted."""
    entries, key = chain.from_iterable(batches), KEYS[by]
    if limit is not None and limit <= _RUN:
        yield from in_batches(heapq.nsmallest(limit, entries, key=key), 1000)
        return
    with ExitStack() as files:
        runs = []
        for run in in_batches(entries, _RUN):
            file = files.enter_context(TemporaryFile())
            for batch in in_batches(sorted(run, key=key), _BATCH):
                pickle.dump(batch, file)
            runs.append(_load(file))
        yield from in_batches(heapq.merge(*runs, key=key), 1000)


def _load(file: IO[bytes]) -> Iterator[Entry]:
    end = file.tell()
    file.seek(0)
    while file.tell() < end:
        yield from pickle.load(file)
