"""Lets data wait on disk, so that memory stays flat."""

import pickle
from collections.abc import Iterator, Sized
from contextlib import suppress
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, Any, Generic, TypeVar, cast

from ..model.errors import WriteError

Batch = TypeVar("Batch")


class Spool(Generic[Batch]):
    """Gives back what it was given, once. Past `in_memory` items, batches wait in a file."""

    def __init__(self, in_memory: int = 0) -> None:
        self._room = in_memory
        self._first: list[Batch] = []
        self._file: IO[bytes] | None = None
        self._stored = 0

    def add(self, batch: Batch, size: int | None = None) -> None:
        """Take one more batch. One that has no length must be given its `size`."""
        self._room -= len(cast(Sized, batch)) if size is None else size
        if self._room >= 0:
            self._first.append(batch)
            return
        try:
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            pickle.dump(batch, self._file)
        except OSError as error:
            raise _failure(error) from error
        self._stored += 1

    def __iter__(self) -> Iterator[Batch]:
        yield from self._first
        if self._file:
            try:
                self._file.seek(0)  # This writes the last bytes.
            except OSError as error:
                raise _failure(error) from error
            yield from (pickle.load(self._file) for _ in range(self._stored))

    def close(self) -> None:
        """Remove the file."""
        if self._file:
            with suppress(OSError):  # Bytes that could not be written are no longer wanted.
                self._file.close()


def _failure(error: OSError) -> WriteError:
    return WriteError(f"a temporary file failed: {error.strerror}; TMPDIR says where it is")


class Shelf:
    """Holds single items on disk until each is asked for. Any thread may use it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._file: IO[bytes] | None = None
        self._end = 0
        self._is_closed = False

    def put(self, item: object) -> int:
        """Store an item, and give its place."""
        data = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        with self._lock:
            if self._is_closed:
                raise WriteError("the run has ended")
            try:
                self._file = self._file or TemporaryFile()  # noqa: SIM115
                place = self._file.seek(self._end)
                self._end += self._file.write(data)
                self._file.flush()
            except OSError as error:
                raise _failure(error) from error
        return place

    def get(self, place: int) -> Any:
        """The item that was stored at a place."""
        with self._lock:
            assert self._file
            self._file.seek(place)
            return pickle.load(self._file)

    def close(self) -> None:
        """Remove the file."""
        with self._lock, suppress(OSError):
            self._is_closed = True
            if self._file:
                self._file.close()
