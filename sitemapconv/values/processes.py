"""A worker process, which does tasks for this one and ends with it.

`multiprocessing` is not used. Where it cannot fork, it runs the caller's script again in each
process, and imports modules from the working folder, which may hold anyone's files.
"""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any

from ..model.wording import names_flags, naming_flags

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as own; own.main()"
# A worker's first line. Whatever the interpreter has printed at its start comes before it.
_GREETING = b"The worker is ready.\n"
_PIPE_BYTES = 2**20
#: Is given the pipe of tasks and the pipe of results, and serves until one of them breaks.
_Life = Callable[[IO[bytes], IO[bytes]], None]


class WorkerProcess:
    """Calls one function for each task, and gives back the results in order. It must be ended.

    `send` and `receive` raise `OSError` once the process has died, as it does at any exception.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        """Raises `OSError` if no process can be started."""
        life = partial(_serve, function, names_flags())
        self._process = _Fork(life) if _may_fork() else _new_interpreter(life)
        assert self._process.stdin and self._process.stdout
        self._tasks, self._results = self._process.stdin, self._process.stdout
        self._has_greeted = False

    def send(self, *arguments: object) -> None:
        """Give it a task."""
        _write(self._tasks, pickle.dumps(arguments))

    def receive(self) -> Any:
        """Wait for the result of the oldest task."""
        if not self._has_greeted:
            self._has_greeted = any(line.endswith(_GREETING) for line in self._results)
        try:
            return pickle.load(self._results)
        except (EOFError, pickle.UnpicklingError):
            raise ChildProcessError("the worker process has died") from None

    def kill(self) -> None:
        """Stop it at once, which wakes a thread that waits for it."""
        self._process.kill()

    def end(self) -> None:
        """Stop it, and free what it holds."""
        with suppress(OSError):
            self._process.kill()
            self._process.wait()
        for pipe in self._tasks, self._results:
            with suppress(OSError):
                pipe.close()


def main() -> None:
    """What a new interpreter runs. The first thing that it is sent is its `_Life`."""
    with open(os.dup(0), "rb") as tasks, open(os.dup(1), "wb") as results:
        _disconnect([0, 1])
        pickle.load(tasks)(tasks, results)


def _disconnect(descriptors: Iterable[int]) -> None:
    """Point descriptors at nothing. Closed ones would be used again for other files."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nothing, descriptor)


def _serve(
    function: Callable[..., object], flags: bool, tasks: IO[bytes], results: IO[bytes]
) -> None:
    """A worker's life. It ends in silence at any error, and so when its parent has gone."""
    gc.freeze()
    gc.enable()
    gc.set_threshold(50_000)  # Batches come and go whole, and form no cycles.
    with suppress(Exception), naming_flags() if flags else nullcontext():
        _write(results, _GREETING)
        while True:
            _write(results, pickle.dumps(function(*pickle.load(tasks))))


def _write(pipe: IO[bytes], data: bytes) -> None:
    pipe.write(data)
    pipe.flush()


def _new_interpreter(life: _Life) -> "Popen[bytes]":
    if not sys.executable or hasattr(sys, "frozen"):
        raise ChildProcessError("this program has no Python to start")
    first_message = pickle.dumps(life)
    # With -P, it imports nothing from the working folder unless this process does.
    command = [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)]
    process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, pipesize=_PIPE_BYTES)
    assert process.stdin
    with suppress(OSError):  # Its first task will show that it has died.
        _write(process.stdin, first_message)
    return process


def _may_fork() -> bool:
    """Forking spares each worker a tenth of a second, but is safe only without other threads."""
    with suppress(OSError):
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    return False


class _Fork:
    """A copy of this process that serves. It has as much of `Popen` as a worker needs."""

    def __init__(self, life: _Life) -> None:
        their_tasks, our_tasks = os.pipe()
        our_results, their_results = os.pipe()
        self.stdin, self.stdout = os.fdopen(our_tasks, "wb"), os.fdopen(our_results, "rb")
        with open(their_tasks, "rb") as tasks, open(their_results, "wb") as results, _undisturbed():
            self._id = os.fork()
            if not self._id:
                try:
                    self._live(life, tasks, results)
                finally:
                    os._exit(0)

    def _live(self, life: _Life, tasks: IO[bytes], results: IO[bytes]) -> None:
        # A pipe or a socket of the caller's would otherwise stay open for as long as this lives.
        _disconnect(set(map(int, os.listdir("/proc/self/fd"))) - {tasks.fileno(), results.fileno()})
        # The caller's handlers are kept alive, as freeing one could close a file that it holds.
        _handlers = [signal.signal(number, signal.SIG_DFL) for number in _handled_signals()]
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends it.
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        life(tasks, results)

    def kill(self) -> None:
        os.kill(self._id, signal.SIGKILL)

    def wait(self) -> None:
        os.waitpid(self._id, 0)


def _handled_signals() -> list[int]:
    return [number for number in signal.valid_signals() if callable(signal.getsignal(number))]


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Hold back signals and the garbage collector. A fork that is made meanwhile inherits that.

    Either could run the caller's code in the fork, which would then flush the caller's files again.
    """
    was_collecting = gc.isenabled()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, *_handled_signals()])
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
