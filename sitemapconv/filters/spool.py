"""Holds batches back until the end of the input, in bounded memory."""

import pickle
from collections.abc import Iterator, Sized
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Generic, TypeVar, cast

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
