"""Sorts any number of entries in bounded memory. Equal entries keep their order."""

import heapq
import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import groupby, repeat
from operator import itemgetter
from tempfile import TemporaryFile
from typing import IO, Any

from ..events import Document, Entries, Event
from ..model import Entry
from ..values.columns import in_batches

# An entry, and the number of its document.
Row = tuple[Entry, int]

_ROWS_IN_MEMORY = 50_000
_ROWS_LOADED = 200


def _newest_first(row: Row) -> float:
    return -date.timestamp() if (date := row[0].date) else float("inf")


_KEYS: dict[str, Callable[[Row], Any]] = {"lastmod": _newest_first, "loc": lambda row: row[0].loc}


def sort(events: Iterator[Event], by: str, limit: int | None) -> Iterator[Event]:
    """Pass the other events on, and then give the entries in order, each with its document.

    Sorted runs wait in temporary files, unless only a few entries are wanted.
    """
    key, documents, rows = _KEYS[by], dict[int, Document](), list[Row]()
    only_a_few = limit is not None and limit <= _ROWS_IN_MEMORY // 2
    with ExitStack() as files:
        runs = []
        for event in events:
            if not isinstance(event, Entries):
                yield event
                continue
            documents[event.document.number] = event.document
            rows += zip(event.entries, repeat(event.document.number))
            if only_a_few:
                if len(rows) > 2 * (limit or 0):
                    rows = heapq.nsmallest(limit or 0, rows, key=key)
            elif len(rows) >= _ROWS_IN_MEMORY:
                runs.append(_stored(sorted(rows, key=key), files.enter_context(TemporaryFile())))
                rows = []
        for batch in in_batches(heapq.merge(*runs, sorted(rows, key=key), key=key)):
            for number, group in groupby(batch, itemgetter(1)):
                yield Entries(documents[number], [entry for entry, _ in group])


def _stored(rows: list[Row], file: IO[bytes]) -> Iterator[Row]:
    starts = range(0, len(rows), _ROWS_LOADED)
    for start in starts:
        pickle.dump(rows[start : start + _ROWS_LOADED], file)
    file.seek(0)
    return (row for _ in starts for row in pickle.load(file))
