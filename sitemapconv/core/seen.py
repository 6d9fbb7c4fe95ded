"""Remembers millions of strings in about ten bytes each."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import repeat
from operator import add

_BUCKETS = 2**17 - 1
_KEY_MASK = 2**64 - 1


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
        hashes = zip(map(hash, texts), map(hash, map(add, texts, repeat("\0"))))
        for index, (first, second) in enumerate(hashes):
            bucket, key = buckets[first & _BUCKETS], (second & _KEY_MASK).to_bytes(8)
            if key in bucket:
                repeated.append(index)
            else:
                bucket += key
        self.count += len(texts) - len(repeated)
        return repeated

    def __contains__(self, text: str) -> bool:
        key = (hash(text + "\0") & _KEY_MASK).to_bytes(8)
        return key in self._buckets.get(hash(text) & _BUCKETS, b"")
