"""Sorts any number of entries in bounded memory. Equal entries keep their order."""

import heapq
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from typing import Any

from ..events import Entries, Event
from ..values.columns import in_batches
from .rows import Row, Rows
from .spool import Spool

_ROWS_IN_MEMORY = 50_000
_ROWS_LOADED = 200


def _newest_first(row: Row) -> float:
    return -date.timestamp() if (date := row[0].date) else float("inf")


_KEYS: dict[str, Callable[[Row], Any]] = {"lastmod": _newest_first, "loc": lambda row: row[0].loc}


def sort(events: Iterator[Event], by: str, limit: int | None) -> Iterator[Event]:
    """Pass the other events on, and then give the entries in order, each with its document.

    Sorted runs wait in temporary files, unless only a few entries are wanted.
    """
    key, rows, latest = _KEYS[by], Rows(), list[Row]()
    with ExitStack() as files:
        runs = []
        for event in events:
            if not isinstance(event, Entries):
                yield event
                continue
            latest += rows.of(event)
            if limit is not None and 2 * limit < min(len(latest), _ROWS_IN_MEMORY):
                latest = heapq.nsmallest(limit, latest, key=key)
            elif len(latest) >= _ROWS_IN_MEMORY:
                spool = files.enter_context(closing(Spool[list[Row]]()))
                for batch in in_batches(sorted(latest, key=key), _ROWS_LOADED):
                    spool.add(batch)
                runs.append(chain.from_iterable(spool))
                latest = []
        for batch in in_batches(heapq.merge(*runs, sorted(latest, key=key), key=key)):
            yield from rows.events(batch)
