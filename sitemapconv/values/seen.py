"""Remembers millions of strings in about ten bytes each."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, repeat
from operator import add, and_
from struct import Struct

_BUCKETS = 2**17 - 1
_pack = Struct("q").pack


class Seen:
    """A set that keeps 81 bits of two keyed hashes, and not the strings.

    Among five million strings, two are taken for one less than once in 10**10 runs.
    """

    def __init__(self) -> None:
        self._buckets: defaultdict[int, bytearray] = defaultdict(bytearray)
        self.count = 0

    def add_all(self, texts: Sequence[str]) -> list[int]:
        """Add the strings, and give the positions of those that were there already."""
        buckets, repeated = self._buckets, []
        homes = map(buckets.__getitem__, map(and_, map(hash, texts), repeat(_BUCKETS)))
        keys = map(_pack, map(hash, map(add, texts, repeat("\0"))))
        for index, bucket, key in zip(count(), homes, keys):
            if bucket.find(key) >= 0:  # Twice as fast as `in`, which first tries for an integer.
                repeated.append(index)
            else:
                bucket += key
        self.count += len(texts) - len(repeated)
        return repeated

    def __contains__(self, text: str) -> bool:
        return self._buckets.get(hash(text) & _BUCKETS, b"").find(_pack(hash(text + "\0"))) >= 0
