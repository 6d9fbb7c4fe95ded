"""Remembers millions of strings in about ten bytes each."""

from collections.abc import Sequence
from itertools import count, repeat
from operator import add, and_
from struct import Struct

_BUCKETS = 2**17
_pack = Struct("q").pack


class Seen:
    """A set that keeps 81 bits of two keyed hashes, and not the strings.

    Among five million strings, the chance of a false positive is below one in 10**10.
    """

    def __init__(self) -> None:
        # One hash chooses the bucket, and the other is kept in it.
        self._buckets: list[bytes] = []
        self.count = 0

    def add_all(self, texts: Sequence[str]) -> list[int]:
        """Add the strings, and give the positions of those that were there already."""
        if texts and not self._buckets:
            self._buckets = [b""] * _BUCKETS
        buckets = self._buckets
        repeated = []
        # For each text, `hash(text)` gives its bucket and `hash(text + "\0")` gives its key.
        # They are computed with `map` so that the loops run in C.
        bucket_numbers = map(and_, map(hash, texts), repeat(_BUCKETS - 1))
        keys = map(_pack, map(hash, map(add, texts, repeat("\0"))))
        for index, number, key in zip(count(), bucket_numbers, keys):
            if buckets[number].find(key) >= 0:  # Twice as fast as `in`, which first tries a number.
                repeated.append(index)
            else:
                buckets[number] += key
        self.count += len(texts) - len(repeated)
        return repeated

    def __contains__(self, text: str) -> bool:
        bucket = self._buckets[hash(text) % _BUCKETS] if self._buckets else b""
        return bucket.find(_pack(hash(text + "\0"))) >= 0
