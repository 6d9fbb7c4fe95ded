"""Merges the entries for each URL into the first of them, in bounded memory."""

import pickle
from collections.abc import Iterator
from contextlib import closing
from itertools import chain

from ..model.entries import Entry
from ..parse.events import Entries, Event
from ..values.merging import are_episodes, by_id, merged
from ..values.seen import Seen
from ..values.spool import Spool, TemporaryDatabase
from ..values.urls import normalise_all

_ROWS_IN_MEMORY = 60_000


class Unique:
    """A URL may come again in the last document, so no entry is given before the input ends."""

    def __init__(self, keeps_ids: bool, enough: int | None) -> None:
        """With `keeps_ids`, entries with different ids stay apart. It stops at `enough` URLs."""
        self._keeps_ids = keeps_ids
        self._enough = enough
        self._seen = Seen()
        self._repeated = Seen()
        self.merged = 0

    def apply(self, events: Iterator[Event]) -> Iterator[Event]:
        """Pass the other events on, and then give the merged entries."""
        firsts = Spool[Entries](_ROWS_IN_MEMORY)
        with closing(firsts), closing(TemporaryDatabase()) as repeats:
            repeats.execute("CREATE TABLE repeats (key, entry)")
            for event in events:
                if not isinstance(event, Entries):
                    yield event
                    continue
                event = self._without_repeats(event, repeats)
                if event.entries:
                    firsts.add(event, len(event.entries))
                if self._enough is not None and self._seen.count >= self._enough:
                    break
            repeats.execute("CREATE INDEX keys ON repeats (key)")
            for event in firsts:
                yield self._with_repeats(event, repeats) if self._repeated.count else event

    def _without_repeats(self, event: Entries, repeats: TemporaryDatabase) -> Entries:
        keys = normalise_all([entry.loc for entry in event.entries])
        if not (again := self._seen.add_all(keys)):
            return event
        self._repeated.add_all([keys[index] for index in again])
        stored = ((keys[index], pickle.dumps(event.entries[index])) for index in again)
        repeats.executemany("INSERT INTO repeats VALUES (?, ?)", stored)
        repeated = set(again)
        return event.only(index not in repeated for index in range(len(keys)))

    def _with_repeats(self, event: Entries, repeats: TemporaryDatabase) -> Entries:
        keys = normalise_all([entry.loc for entry in event.entries])
        groups = [
            self._merge(entry, key, repeats) if key in self._repeated else (entry,)
            for entry, key in zip(event.entries, keys)
        ]
        originals = [url for url, group in zip(event.originals, groups) for _ in group]
        return Entries(event.document, list(chain.from_iterable(groups)), (), originals)

    def _merge(self, first: Entry, key: str, repeats: TemporaryDatabase) -> list[Entry]:
        query = "SELECT entry FROM repeats WHERE key = ? ORDER BY rowid"
        stored = [entry for (entry,) in repeats.execute(query, (key,))]
        entries = [first, *map(pickle.loads, dict.fromkeys(stored))]
        apart = self._keeps_ids and are_episodes(entries)
        groups = list(by_id(entries).values()) if apart else [entries]
        self.merged += len(stored) + 1 - len(groups)
        return list(map(merged, groups))
