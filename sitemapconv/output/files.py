"""Where bytes go: a stream, or files that take their names only when all of them are whole."""

import os
import stat
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from threading import Thread
from typing import IO, Any

from ..model.errors import WriteError
from .exclusive import signals_held

# Data this large is compressed on a thread, while the caller makes the next batch.
_ASIDE_FROM = 2**16


class Output:
    """A binary stream, compressed if asked. The same bytes always compress the same way."""

    def __init__(self, stream: IO[bytes], gzip: bool) -> None:
        self.stream = stream
        self._compressor: Any = None
        self._thread: Thread | None = None
        self._compressed: list[bytes] = []
        if gzip:
            from zlib_ng import zlib_ng

            self._compressor = zlib_ng.compressobj(wbits=31)

    def write(self, data: bytes) -> None:
        """Write bytes. Unless they are compressed, whoever reads a pipe has them at once."""
        if not (compressor := self._compressor):
            self._put(data)
            return
        self._collect()
        if len(data) < _ASIDE_FROM:
            self._put(compressor.compress(data))
        else:
            self._thread = Thread(target=lambda: self._compressed.append(compressor.compress(data)))
            self._thread.start()

    def _collect(self) -> None:
        if self._thread:
            self._thread.join()
            self._thread = None
            self._put(self._compressed.pop())  # Empty, and so an error, if the thread failed.

    def _put(self, data: bytes) -> None:
        view = memoryview(data)
        while view:  # An unbuffered stream may take only a part.
            written = self.stream.write(view)
            view = view[len(view) if written is None else written :]
        self.stream.flush()

    def finish(self) -> None:
        """End the compressed data. The stream stays open."""
        if compressor := self._compressor:
            self._collect()
            self._compressor = None
            self._put(compressor.flush())


def is_device(path: str) -> bool:
    """Whether this is a pipe or a device, such as /dev/stdout, which cannot be replaced."""
    special = os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
    return special or path.startswith(("/dev/fd/", "/dev/std"))


def check_writable(path: str) -> None:
    """Fail early, and clearly, if a file cannot be put at `path`."""
    if is_device(path):
        return
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path) or path.endswith(os.sep):
        raise WriteError("this is a folder; name a file in it", path)
    if not os.path.isdir(folder):
        raise WriteError(f"there is no folder {os.path.dirname(path) or folder}", path)
    if not os.access(folder, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise WriteError("permission to write is denied", path)


class Stage:
    """Hidden files beside a target. Unless they are committed, leaving the block removes them."""

    def __init__(self, target: str) -> None:
        self._folder, self._name = os.path.split(os.path.realpath(target))
        self._paths: dict[Output, str] = {}

    def open(self, gzip: bool) -> Output:
        """Begin a file."""
        path = os.path.join(self._folder, f".{self._name[:100]}.{os.urandom(6).hex()}.tmp")
        output = Output(open(path, "xb"), gzip)  # noqa: SIM115
        self._paths[output] = path
        return output

    def seal(self, output: Output) -> None:
        """End a file, and see that it has reached the disk."""
        output.finish()
        os.fsync(output.stream.fileno())
        output.stream.close()

    def commit(self, names: dict[Output, str], unused: Sequence[str] = ()) -> None:
        """Move sealed files to their names, in order, and then delete the `unused` files.

        Each keeps the permissions of any file that it replaces.
        """
        for output, name in names.items():
            check_writable(name)
            with suppress(FileNotFoundError):
                old = os.stat(name)
                with suppress(PermissionError, AttributeError):  # Only root gives files away.
                    os.chown(self._paths[output], old.st_uid, old.st_gid)
                os.chmod(self._paths[output], stat.S_IMODE(old.st_mode))
        with signals_held() if len(names) > 1 or unused else nullcontext():
            for output, name in names.items():
                os.replace(self._paths[output], os.path.realpath(name))
                del self._paths[output]
            for name in unused:
                with suppress(FileNotFoundError):
                    os.unlink(name)

    def __enter__(self) -> "Stage":
        return self

    def __exit__(self, *_: object) -> None:
        for output, path in self._paths.items():
            with suppress(OSError):
                output.stream.close()
            with suppress(OSError):
                os.unlink(path)


def replace_file(path: str, chunks: Iterable[bytes], gzip: bool = False) -> None:
    """Write one file whole or not at all."""
    try:
        if is_device(path):
            with open(path, "ab") as device:
                device.writelines(chunks)
            return
        check_writable(path)
        with Stage(path) as stage:
            output = stage.open(gzip)
            for chunk in chunks:
                output.write(chunk)
            stage.seal(output)
            stage.commit({output: path})
    except OSError as error:
        raise WriteError(f"cannot be written: {error.strerror}", path) from error
