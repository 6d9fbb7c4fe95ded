"""Makes 64-bit hashes, and partitions millions of them into buckets that each fit in a set."""

from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from io import BytesIO
from operator import iadd
from struct import unpack

from xxhash import xxh3_64_digest


def hashes_of(lines: bytes) -> "array[int]":
    """A hash for each line. Unlike that of `hash()`, it is the same in every process."""
    # Iterating over a BytesIO finds the lines three times as fast as `split` does.
    return array("q", b"".join(map(xxh3_64_digest, BytesIO(lines))))


def url_hashes(urls: Iterable[str]) -> "array[int]":
    """A hash for each normalised URL."""
    return hashes_of("\n".join([*urls, ""]).encode(errors="replace"))


class Buckets:
    """Rows of `width` hashes, partitioned into 256 buckets by one byte of the first hash."""

    def __init__(self, width: int = 1) -> None:
        self._row_bytes = 8 * width
        self._buckets = [bytearray() for _ in range(256)]

    def add(self, rows: "array[int]") -> None:
        """Add rows, given as one flat array."""
        data = rows.tobytes()
        # A set places an item by its lowest bits, so those must still vary within a bucket.
        bucket_numbers = data[3 :: self._row_bytes]
        packed_rows = unpack(f"{self._row_bytes}s" * len(bucket_numbers), data)
        # This is `bucket += row` for each row. An empty deque runs the loop in C.
        deque(map(iadd, map(self._buckets.__getitem__, bucket_numbers), packed_rows), maxlen=0)

    def take(self) -> Iterator[tuple[int, "array[int]"]]:
        """Give each bucket that has rows with its number, and empty it."""
        for number, bucket in enumerate(self._buckets):
            if bucket:
                yield number, array("q", bucket)
                bucket.clear()
