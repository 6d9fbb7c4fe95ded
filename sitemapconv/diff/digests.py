"""Finds the few URLs that may differ between two large sources, from hashes alone."""

import sqlite3
from array import array
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

# Hashes are compared a bucket at a time, so that memory stays flat.
_BUCKETS = 256
_WAITING = 100_000
_MOST_SUSPECTS = 200_000


class Digests:
    """The hash of each URL of one side, beside the hash of what its entry says.

    They are Python's own hashes, and so mean nothing to another process.
    """

    def __init__(self, side: str, database: sqlite3.Connection) -> None:
        self._side = side
        self._database = database
        self._buckets = [array("q") for _ in range(_BUCKETS)]
        self._waiting = 0
        database.execute("CREATE TABLE IF NOT EXISTS digests (bucket, side, hashes)")
        database.execute("CREATE INDEX IF NOT EXISTS buckets ON digests (bucket)")

    def add(self, keys: Iterable[str], rows: list[bytes]) -> None:
        """Take normalised URLs, and the JSON of their entries."""
        buckets = self._buckets
        for key, row in zip(map(hash, keys), map(hash, rows)):
            (bucket := buckets[key % _BUCKETS]).append(key)
            bucket.append(row)
        self._waiting += len(rows)
        if self._waiting >= _WAITING:
            self.flush()

    def flush(self) -> None:
        """Store the hashes that are waiting."""
        rows = ((n, self._side, b.tobytes()) for n, b in enumerate(self._buckets) if b)
        self._database.executemany("INSERT INTO digests VALUES (?, ?, ?)", rows)
        self._buckets, self._waiting = [array("q") for _ in range(_BUCKETS)], 0


def suspects(database: sqlite3.Connection) -> set[int] | None:
    """The hashes of the URLs that are not once on each side and alike. None if they are many."""
    found: set[int] = set()
    stored = database.execute("SELECT * FROM digests ORDER BY bucket")
    for _, bucket in groupby(stored, itemgetter(0)):
        sides = {"old": array("q"), "new": array("q")}
        for _, side, data in bucket:
            sides[side].frombytes(data)
        old, new = tables = [dict(zip(side[::2], side[1::2])) for side in sides.values()]
        found.update(key for key, _ in old.items() ^ new.items())
        for hashes, table in zip(sides.values(), tables):
            if len(table) * 2 < len(hashes):
                found.update(key for key, count in Counter(hashes[::2]).items() if count > 1)
        if len(found) > _MOST_SUSPECTS:
            return None
    return found
