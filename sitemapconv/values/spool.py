"""Spools data to disk, so that the use of memory does not grow with the input.

Every temporary file, folder and database is made here, so a full disk always gives the same error.
"""

import pickle
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager, suppress
from tempfile import SpooledTemporaryFile, TemporaryDirectory
from threading import Lock
from typing import IO, TYPE_CHECKING, Any, Generic, TypeVar, cast

from ..model.errors import WriteError

if TYPE_CHECKING:
    import sqlite3

Batch = TypeVar("Batch")


def _failure(error: Exception) -> WriteError:
    reason = getattr(error, "strerror", None) or error
    return WriteError(f"a temporary file failed: {reason}; TMPDIR says where it is")


@contextmanager
def writing_temporary_files() -> Iterator[None]:
    """An `OSError` in this block is a failure of the temporary folder."""
    try:
        yield
    except OSError as error:
        raise _failure(error) from error


def temporary_folder() -> TemporaryDirectory[str]:
    """A folder for files that need a name. Write to them inside `writing_temporary_files`."""
    with writing_temporary_files():
        return TemporaryDirectory(prefix="sitemapconv-", ignore_cleanup_errors=True)


def temporary_file(in_memory: int = 0) -> IO[bytes]:
    """A file that deletes itself. It is on disk only once it has more than `in_memory` bytes."""
    file = _TemporaryFile(in_memory)
    if not in_memory:  # To the base class, 0 means that there is no limit.
        with writing_temporary_files():
            file.rollover()
    return file


class _TemporaryFile(SpooledTemporaryFile[bytes]):
    """Raises `WriteError` when bytes do not fit, and from then on at each write and seek."""

    _error: OSError | None = None

    def write(self, data: Any) -> int:
        return self._checked(super().write, data)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._checked(super().seek, offset, whence)  # This writes the buffered bytes.

    def flush(self) -> None:
        self._checked(super().flush)

    def close(self) -> None:
        with suppress(OSError):  # Bytes that could not be written are no longer wanted.
            super().close()

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()

    def _checked(self, method: Any, *arguments: Any) -> int:
        if self._error is None:
            try:
                return cast(int, method(*arguments))
            except OSError as error:
                self._error = error
        raise _failure(self._error) from self._error


class TemporaryDatabase:
    """A SQLite database that spills to disk and deletes itself. Threads may use it in turn."""

    def __init__(self) -> None:
        import sqlite3

        # An empty name makes the database temporary.
        self._connection = sqlite3.connect("", check_same_thread=False)

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> "sqlite3.Cursor":
        """Run one statement."""
        return self._checked(self._connection.execute, sql, parameters)

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]]) -> "sqlite3.Cursor":
        """Run one statement for each row."""
        return self._checked(self._connection.executemany, sql, rows)

    def executescript(self, sql: str) -> "sqlite3.Cursor":
        """Run several statements."""
        return self._checked(self._connection.executescript, sql)

    def close(self) -> None:
        """Remove the database."""
        self._connection.close()

    def _checked(self, method: Any, *arguments: Any) -> "sqlite3.Cursor":
        try:
            return cast("sqlite3.Cursor", method(*arguments))
        except self._connection.OperationalError as error:
            raise _failure(error) from error


class Spool(Generic[Batch]):
    """A queue of batches that is read once. Past `in_memory` items, they are pickled to a file."""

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
        self._file = self._file or temporary_file()
        pickle.dump(batch, self._file)
        self._stored += 1

    def __iter__(self) -> Iterator[Batch]:
        yield from self._first
        if self._file:
            self._file.seek(0)
            yield from (pickle.load(self._file) for _ in range(self._stored))

    def close(self) -> None:
        """Remove the file."""
        if self._file:
            self._file.close()


class Shelf:
    """Holds single items on disk until each is asked for. Any thread may use it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._file: IO[bytes] | None = None
        self._end = 0
        self._is_closed = False

    def put(self, item: object) -> int:
        """Store an item, and return the offset by which `get` finds it."""
        data = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        with self._lock:
            if self._is_closed:
                raise WriteError("the run has ended")
            self._file = self._file or temporary_file()
            offset = self._file.seek(self._end)
            self._end += self._file.write(data)
            self._file.flush()
        return offset

    def get(self, offset: int) -> Any:
        """The item for which `put` returned this offset."""
        with self._lock:
            assert self._file
            self._file.seek(offset)
            return pickle.load(self._file)

    def close(self) -> None:
        """Remove the file."""
        with self._lock:
            self._is_closed = True
            if self._file:
                self._file.close()
