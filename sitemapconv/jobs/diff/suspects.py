"""Finds the few URLs that may differ between two large sources, from hashes alone."""

from array import array
from collections import Counter
from itertools import compress, groupby, repeat
from operator import itemgetter, ne

from ...values.hashes import Buckets
from ...values.spool import TemporaryDatabase

_WAITING = 500_000
_MOST_SUSPECTS = 200_000


class SideHashes:
    """The hash of each URL of one side, beside the hash of its entry.

    They are compared a bucket at a time, so that memory stays flat.
    """

    def __init__(self, is_new: bool, database: TemporaryDatabase) -> None:
        self._side = int(is_new)
        self._database = database
        self._pairs = Buckets(width=2)
        self._waiting = 0
        database.execute("CREATE TABLE IF NOT EXISTS hashes (bucket, side, pairs)")
        database.execute("CREATE INDEX IF NOT EXISTS buckets ON hashes (bucket)")

    def add(self, keys: "array[int]", rows: "array[int]") -> None:
        """Take the hashes of normalised URLs, and those of their entries' JSON."""
        pairs = keys + rows
        pairs[::2] = keys
        pairs[1::2] = rows
        self._pairs.add(pairs)
        self._waiting += len(keys)
        if self._waiting >= _WAITING:
            self.flush()

    def flush(self) -> None:
        """Store the hashes that are waiting."""
        stored = ((number, self._side, pairs) for number, pairs in self._pairs.take())
        self._database.executemany("INSERT INTO hashes VALUES (?, ?, ?)", stored)
        self._waiting = 0


def suspects(database: TemporaryDatabase) -> set[int] | None:
    """The hashes of the URLs that are not once on each side and alike. None if they are many."""
    found: set[int] = set()
    stored = database.execute("SELECT * FROM hashes ORDER BY bucket")
    for _, bucket in groupby(stored, itemgetter(0)):
        old, new = sides = array("q"), array("q")
        for _, side, more in bucket:
            sides[side].frombytes(more)
        unmatched = dict(zip(old[::2], old[1::2]))
        if 2 * len(unmatched) < len(old):
            found.update(key for key, count in Counter(old[::2]).items() if count > 1)
        # A URL that the new side repeats finds its old row taken.
        old_rows = map(unmatched.pop, new[::2], repeat(None))
        found.update(compress(new[::2], map(ne, old_rows, new[1::2])))
        found.update(unmatched)
        if len(found) > _MOST_SUSPECTS:
            return None
    return found
