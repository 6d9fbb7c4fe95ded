"""Keeps other runs, and signals, from interrupting the moves that publish a set of files."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

#: The signals by which people and programs ask a process to end.
ENDING_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Wait until no other run is publishing beside `path`. The lock leaves no file behind."""
    folder = os.path.dirname(os.path.realpath(path))
    with ExitStack() as stack:
        if sys.platform == "win32":
            flags = os.O_CREAT | os.O_EXCL | os.O_TEMPORARY
            while True:
                with suppress(FileExistsError):
                    stack.callback(os.close, os.open(os.path.join(folder, ".sitemapconv"), flags))
                    break
                time.sleep(0.05)
        else:
            import fcntl

            with suppress(OSError):  # Some network file systems cannot lock a folder.
                stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def signals_held() -> Iterator[None]:
    """Put off the signals that would end the process until the block ends."""
    if threading.current_thread() is not threading.main_thread():  # Only that one has handlers.
        yield
        return
    received: list[int] = []
    old = {n: signal.signal(n, lambda number, _: received.append(number)) for n in ENDING_SIGNALS}
    try:
        yield
    finally:
        for number, handler in old.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
        for number in received:
            signal.raise_signal(number)
