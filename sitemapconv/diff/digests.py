"""Finds the few URLs that may differ between two large sources, from hashes alone."""

import sqlite3
from array import array
from collections import Counter
from collections.abc import Iterable
from itertools import compress, groupby
from operator import itemgetter

from ..values.hashes import Buckets

_WAITING = 500_000
_MOST_SUSPECTS = 200_000


class Digests:
    """The hash of each URL of one side, beside the hash of its entry.

    They are Python's own hashes, and so mean nothing to another process. They are compared a
    bucket at a time, so that memory stays flat.
    """

    def __init__(self, is_new: bool, database: sqlite3.Connection) -> None:
        self._side = int(is_new)
        self._database = database
        self._keys, self._rows, self._waiting = Buckets(), Buckets(), 0
        database.execute("CREATE TABLE IF NOT EXISTS digests (bucket, side, keys, rows)")
        database.execute("CREATE INDEX IF NOT EXISTS buckets ON digests (bucket)")

    def add(self, keys: "array[int]", rows: Iterable[int]) -> None:
        """Take the hashes of normalised URLs, and those of their entries' JSON."""
        self._keys.add(keys, keys)
        self._rows.add(rows, keys)
        self._waiting += len(keys)
        if self._waiting >= _WAITING:
            self.flush()

    def flush(self) -> None:
        """Store the hashes that are waiting."""
        buckets = zip(self._keys.take(), self._rows.take())
        stored = ((number, self._side, keys, rows) for (number, keys), (_, rows) in buckets)
        self._database.executemany("INSERT INTO digests VALUES (?, ?, ?, ?)", stored)
        self._waiting = 0


def suspects(database: sqlite3.Connection) -> set[int] | None:
    """The hashes of the URLs that are not once on each side and alike. None if they are many."""
    found: set[int] = set()
    stored = database.execute("SELECT * FROM digests ORDER BY bucket")
    for _, bucket in groupby(stored, itemgetter(0)):
        keys, rows = ([array("q"), array("q")] for _ in range(2))
        for _, side, more_keys, more_rows in bucket:
            keys[side].frombytes(more_keys)
            rows[side].frombytes(more_rows)
        on_one_side = set(rows[0]).symmetric_difference(rows[1])
        for own_keys, own_rows in zip(keys, rows):
            found.update(compress(own_keys, map(on_one_side.__contains__, own_rows)))
            if len(set(own_keys)) < len(own_keys):
                found.update(key for key, count in Counter(own_keys).items() if count > 1)
        if len(found) > _MOST_SUSPECTS:
            return None
    return found
