"""A worker process, which does tasks for this one and ends with it."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from multiprocessing import current_process, get_context, parent_process
from multiprocessing.connection import Connection, wait
from typing import Any

from ..model.wording import names_flags, naming_flags


class WorkerProcess:
    """Calls one function for each task, and gives back the results in order. It must be ended.

    `send` and `receive` raise `OSError` once the process has died, as it does at any exception.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        """Raises `OSError` if no process can be started."""
        if current_process().daemon:  # Such as a process of the caller's own pool.
            raise ChildProcessError("a daemonic process cannot start others")
        context: Any = get_context(method := _start_method())
        self._pipe, theirs = context.Pipe()
        arguments = theirs, function, names_flags()
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        with _undisturbed(method):
            self._process.start()
        theirs.close()

    def send(self, *arguments: object) -> None:
        """Give it a task."""
        self._pipe.send(arguments)

    def receive(self) -> Any:
        """Wait for the result of the oldest task."""
        try:
            return self._pipe.recv()
        except EOFError:
            raise ChildProcessError("the worker process has died") from None

    def kill(self) -> None:
        """Stop it at once, which wakes a thread that waits for it. Any thread may call this."""
        self._process.kill()

    def end(self) -> None:
        """Stop it, and free what it holds."""
        self.kill()
        self._process.join()
        self._pipe.close()


def _start_method() -> str:
    """Forking spares each worker a tenth of a second, but is safe only without other threads."""
    with suppress(OSError):
        if sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1:
            return "fork"
    return "spawn"


def _handled_signals() -> list[int]:
    return [number for number in signal.valid_signals() if callable(signal.getsignal(number))]


@contextmanager
def _undisturbed(method: str) -> Iterator[None]:
    """Hold back signals and the garbage collector. A process started meanwhile inherits that.

    Either could run the caller's code in a fork, which would then flush the caller's files again.
    """
    if sys.platform == "win32":
        yield
        return
    if method == "spawn":  # Its helper process would undo the block by starting.
        import_module("multiprocessing.resource_tracker").ensure_running()
    stops_collecting = method == "fork" and gc.isenabled()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, *_handled_signals()])
    if stops_collecting:
        gc.disable()
    try:
        yield
    finally:
        if stops_collecting:
            gc.enable()
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection, function: Callable[..., object], flags: bool) -> None:
    """A worker's life. It ends when its parent does, or in silence at any error."""
    # The caller's handlers are kept alive, because freeing one could close a file that it holds.
    _handlers = [signal.signal(number, signal.SIG_DFL) for number in _handled_signals()]
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends it.
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
    gc.freeze()
    gc.enable()
    gc.set_threshold(50_000)  # Batches come and go whole, and form no cycles.
    parent: Any = parent_process()
    with suppress(Exception), naming_flags() if flags else nullcontext():
        while parent.sentinel not in wait([pipe, parent.sentinel]):
            pipe.send(function(*pipe.recv()))
