"""Sorts any number of entries in bounded memory. Equal entries keep their order."""

import heapq
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from itertools import chain, groupby, repeat, starmap
from operator import itemgetter
from typing import Any

from ..model.entries import Entry
from ..parse.events import Document, Entries, Event
from ..values.columns import from_columns, in_batches, to_columns
from ..values.spool import Spool

_ROWS_IN_MEMORY = 50_000
_ROWS_LOADED = 200

# An entry, the number of its document, and its URL before any rewrite.
Row = tuple[Entry, int, str]


def _newest_first(row: Row) -> float:
    date = row[0].date
    return -date.timestamp() if date else float("inf")


_KEYS: dict[str, Callable[[Row], Any]] = {"lastmod": _newest_first, "loc": lambda row: row[0].loc}


def sort(events: Iterator[Event], by: str, limit: int | None) -> Iterator[Event]:
    """Pass the other events on, and then give the entries in order, each with its document.

    This is an external merge sort. With a small `limit`, only the best entries are kept, in memory.
    """
    key = _KEYS[by]
    documents: dict[int, Document] = {}
    latest: list[Row] = []
    with ExitStack() as files:
        runs = []
        for event in events:
            if not isinstance(event, Entries):
                yield event
                continue
            number = event.document.number
            documents[number] = event.document
            latest += zip(event.entries, repeat(number), event.originals or repeat(""))
            if limit is not None and 2 * limit < min(len(latest), _ROWS_IN_MEMORY):
                latest = heapq.nsmallest(limit, latest, key=key)
            elif len(latest) >= _ROWS_IN_MEMORY:
                spool = files.enter_context(closing(Spool[Any]()))
                for batch in in_batches(sorted(latest, key=key), _ROWS_LOADED):
                    entries, *others = zip(*batch)  # Columns are quicker to pickle.
                    spool.add([from_columns(Entry, to_columns(entries), len(batch)), *others])
                runs.append(chain.from_iterable(starmap(zip, spool)))
                latest = []
        for batch in in_batches(heapq.merge(*runs, sorted(latest, key=key), key=key)):
            for number, group in groupby(batch, itemgetter(1)):
                entries, _, urls = zip(*group)
                yield Entries(documents[number], list(entries), (), urls if urls[0] else ())
