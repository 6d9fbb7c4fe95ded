"""Where finished files are put: the local disk, a ZIP archive, or object storage."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from ..model.errors import WriteError
from ..values.streams import chunks_of
from .exclusive import locked
from .files import Output, Stage


class Store(ABC):
    """The files beside a target, by their paths."""

    @abstractmethod
    def exists(self, path: str) -> bool:
        """Whether the name is taken."""

    def is_file(self, path: str) -> bool:
        """Whether it is taken by a regular file, which a pipe is not."""
        return self.exists(path)

    @abstractmethod
    def names_beside(self, target: str) -> list[str]:
        """The names in the target's folder."""

    @abstractmethod
    def read(self, path: str, most_bytes: int) -> bytes:
        """The start of a file, or nothing if there is no such file."""

    @abstractmethod
    def stage(self, target: str) -> AbstractContextManager[Stage]:
        """A place for files until all of them are whole."""

    def lock(self, target: str) -> AbstractContextManager[None]:
        """Wait until no other run is publishing beside `target`, where that can be known."""
        return nullcontext()


class Disk(Store):
    """The local file system."""

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def names_beside(self, target: str) -> list[str]:
        try:
            return os.listdir(os.path.dirname(target) or ".")
        except OSError:
            return []

    def read(self, path: str, most_bytes: int) -> bytes:
        try:
            with open(path, "rb") as file:
                return file.read(most_bytes)
        except OSError:
            return b""

    def stage(self, target: str) -> Stage:
        return Stage(target)

    def lock(self, target: str) -> AbstractContextManager[None]:
        return locked(target)


DISK = Disk()


class Remote(Store):
    """A store that cannot rename. Files wait in a temporary folder, and are then copied to it."""

    @abstractmethod
    def upload(self, local_path: str, path: str) -> None:
        """Copy one finished file."""

    @abstractmethod
    def delete(self, path: str) -> None:
        """Delete a part that the set no longer has."""

    def check_writable(self, path: str) -> None:
        """Fail before anything is copied, if a file cannot be put at `path`."""

    @contextmanager
    def stage(self, target: str) -> Iterator[Stage]:
        from ..values.spool import temporary_folder

        with temporary_folder() as folder, _Upload(folder, self) as stage:
            yield stage


class _Upload(Stage):
    def __init__(self, folder: str, store: Remote) -> None:
        super().__init__(os.path.join(folder, "upload"))
        self._store = store

    def commit(self, names: dict[Output, str], unused: Sequence[str] = ()) -> None:
        for name in names.values():
            self._store.check_writable(name)
        for output, name in names.items():
            # S3's clients take an object's Content-Type from the ending of the local file.
            local_path = output.stream.name + os.path.splitext(name)[1]
            os.replace(output.stream.name, local_path)
            self._store.upload(local_path, name)
        for name in unused:
            self._store.delete(name)


class FileSystem(Remote):
    """A file system of fsspec."""

    def __init__(self, file_system: Any) -> None:
        self._files = file_system
        file_system.invalidate_cache()  # A listing from an earlier call may be out of date.

    def exists(self, path: str) -> bool:
        return bool(self._files.exists(path))

    def names_beside(self, target: str) -> list[str]:
        try:
            paths = self._files.ls(os.path.dirname(target), detail=False)
        except (FileNotFoundError, PermissionError):
            return []
        return list(map(os.path.basename, paths))

    def read(self, path: str, most_bytes: int) -> bytes:
        if not self.exists(path):
            return b""
        with self._files.open(path, "rb") as file:
            return bytes(file.read(most_bytes))

    def upload(self, local_path: str, path: str) -> None:
        self._files.put_file(local_path, path)

    def delete(self, path: str) -> None:
        self._files.rm_file(path)


class Folder(Remote):
    """The folder of an object that behaves as a `pathlib.Path` does."""

    def __init__(self, folder: Any) -> None:
        self._folder = folder

    def _file(self, path: str) -> Any:
        return self._folder / os.path.basename(path)

    def exists(self, path: str) -> bool:
        return bool(self._file(path).exists())

    def names_beside(self, target: str) -> list[str]:
        try:
            return [file.name for file in self._folder.iterdir()]
        except (FileNotFoundError, PermissionError):
            return []

    def read(self, path: str, most_bytes: int) -> bytes:
        if not self.exists(path):
            return b""
        with self._file(path).open("rb") as file:
            return bytes(file.read(most_bytes))

    def upload(self, local_path: str, path: str) -> None:
        with open(local_path, "rb") as finished, self._file(path).open("wb") as file:
            for chunk in chunks_of(finished):
                file.write(chunk)

    def delete(self, path: str) -> None:
        self._file(path).unlink()


class Archive(Folder):
    """The folder of a `zipfile.Path`."""

    def check_writable(self, path: str) -> None:
        if self._folder.root.mode == "r":
            raise WriteError("the archive is open for reading; open it in the mode w or a", path)
        if self.exists(path):
            raise WriteError("the archive has this file already, and cannot replace it", path)
