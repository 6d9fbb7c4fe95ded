"""Holds millions of 64-bit hashes in buckets, each of which is small enough to be made a set."""

from array import array
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import partial
from struct import pack

# Appending to a list is several times as quick as appending to an array, but takes more memory.
_MOST_IN_LISTS = 50_000


def as_array(numbers: Iterable[int], code: str = "q") -> "array[int]":
    """The same as `array(code, numbers)`, in about half the time."""
    numbers = tuple(numbers)
    return array(code, pack(f"{len(numbers)}{code}", *numbers))


class Buckets:
    """Hashes, parted by one byte of a key. Two of these that are given the same keys line up."""

    def __init__(self) -> None:
        self._lists: defaultdict[int, list[int]] = defaultdict(list)
        self._arrays: defaultdict[int, array[int]] = defaultdict(partial(array, "q"))
        self._in_lists = 0

    def add(self, hashes: Iterable[int], keys: "array[int]") -> None:
        """Add one hash for each key."""
        homes = map(self._lists.__getitem__, keys.tobytes()[3::8])
        deque(map(list.append, homes, hashes), maxlen=0)
        self._in_lists += len(keys)
        if self._in_lists > _MOST_IN_LISTS:
            self._pack()

    def take(self) -> Iterator[tuple[int, "array[int]"]]:
        """Give each bucket with its number, and forget it."""
        self._pack()
        return ((number, self._arrays.pop(number)) for number in sorted(self._arrays))

    def _pack(self) -> None:
        for number, hashes in self._lists.items():
            self._arrays[number] += as_array(hashes)
        self._lists.clear()
        self._in_lists = 0
