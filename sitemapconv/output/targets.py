"""Finds out what kind of thing a caller's target is."""

import os
from typing import IO, Any, NamedTuple

from ..model.errors import OptionError
from ..values.optional import is_instance
from .files import check_writable
from .names import split_name
from .stores import DISK, Archive, FileSystem, Folder, Store


class Destination(NamedTuple):
    """An open file, or else a path in a store."""

    #: The path, or what the open file is called. It may be empty.
    name: str
    store: Store = DISK
    stream: IO[bytes] | None = None

    @property
    def wants_gzip(self) -> bool:
        """Whether the name ends in .gz. A file from `gzip.open` does its own compressing."""
        return bool(split_name(self.name)[2]) and not is_instance(self.stream, "gzip", "GzipFile")


def destination_of(target: Any) -> Destination:
    """Check a target, and say where its bytes go."""
    if hasattr(target, "write"):
        stream = getattr(target, "buffer", target)
        return Destination(_name_of(stream), stream=stream)
    if is_instance(target, "zipfile", "Path"):
        archive = Archive(target.parent)
        archive.check_writable(target.at)
        return Destination(target.at, archive)
    if hasattr(target, "fs") and hasattr(target, "path"):
        return _in_a_file_system(target)
    if hasattr(target, "parent") and not is_instance(target, "pathlib", "PurePath"):
        return Destination(str(target), Folder(target.parent))
    if not isinstance(target, str | os.PathLike):
        raise TypeError(f"a target is a path or a binary file, not {type(target).__name__}")
    return _on_disk(os.fspath(target))


def _on_disk(path: str) -> Destination:
    if "://" in path and not os.path.isdir(os.path.dirname(path)):
        advice = "in Python, fsspec.open(url) is a target for object storage"
        raise OptionError(f"this is a URL, and not a local path; {advice}", path)
    check_writable(path)
    return Destination(path)


def _in_a_file_system(target: Any) -> Destination:
    """A `UPath`, or what `fsspec.open` returns."""
    compression = getattr(target, "compression", None)
    if compression and not (compression == "gzip" and split_name(target.path)[2]):
        raise OptionError("leave out fsspec's compression; a name that ends in .gz gives gzip")
    if is_instance(target.fs, "fsspec.implementations.local", "LocalFileSystem"):
        return _on_disk(target.path)
    return Destination(target.path, FileSystem(target.fs))


def _name_of(stream: object) -> str:
    names = (
        getattr(stream, "name", None),
        getattr(stream, "path", None),  # fsspec's files.
        # Before Python 3.13, a member of a ZIP archive has no public name.
        getattr(getattr(stream, "_zinfo", None), "filename", None),
    )
    return next((name for name in names if isinstance(name, str)), "")
