"""Processes that parse the next documents while the earlier ones are being used.

Sending entries between processes costs as much as reading them, so a worker also does the run's
job, and gives back its partial results. Whatever a worker fails to deliver, for whatever
reason, is parsed here as if there were no workers.
"""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from itertools import count
from multiprocessing import current_process, get_context, parent_process
from multiprocessing.connection import Connection, wait
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from ..model.wording import names_flags, naming_flags
from ..options import ParserOptions, Settings, described
from ..parse.events import Document, Event, Failed, Work
from ..parse.job import DocumentWork
from ..parse.parser import Inspect, parse
from ..values.spool import temporary_folder
from ..values.streams import file_chunks
from .reference import Reference

if TYPE_CHECKING:
    from ..net.messages import Response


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
    was_collecting = gc.isenabled()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, *_handled_signals()])
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Worker:
    """One process. It does its tasks in order, and says of each whether it succeeded."""

    def __init__(self, options: dict[str, Any], inspect: Inspect | None, filters: Work) -> None:
        context: Any = get_context(method := _start_method())
        self._pipe, theirs = context.Pipe()
        arguments = theirs, options, inspect, filters, names_flags()
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        with _undisturbed(method):
            self._process.start()
        theirs.close()
        self._sent = 0
        self._answers: list[bool] = []

    def send(self, *task: object) -> int:
        with suppress(OSError):
            self._pipe.send(task)
        self._sent += 1
        return self._sent - 1

    def finishes(self, number: int) -> bool:
        """Wait for a task. False means that it failed, or that the process has died."""
        try:
            while len(self._answers) <= number:
                self._answers.append(self._pipe.recv())
        except (EOFError, OSError):
            return False
        return self._answers[number]

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


class Workers:
    """Results wait in temporary files, so memory stays flat. It must be closed."""

    def __init__(
        self, size: int, options: Settings, inspect: Inspect | None, work: DocumentWork
    ) -> None:
        if current_process().daemon:  # Such as a process of the caller's own pool.
            raise ChildProcessError("a daemonic process cannot start others")
        given: dict[str, Any] = {**options, "on_problem": bool(options["on_problem"])}
        parser_options = {name: given[name] for name in described(ParserOptions)}
        self._folder = temporary_folder()
        self._workers = [_Worker(parser_options, inspect, work.filters) for _ in range(size)]
        self._job = work.job
        self._numbers = count()
        self._tasks: dict[str | None, tuple[Document, _Worker, int, str]] = {}

    def offer(self, references: Sequence[Reference]) -> None:
        """Begin those that are not yet begun. Each is a file or a whole download."""
        for reference in references:
            if reference.document.source not in self._tasks:
                with suppress(OSError):
                    self._begin(reference)

    def _begin(self, reference: Reference) -> None:
        number = next(self._numbers)
        worker = self._workers[number % len(self._workers)]
        result = os.path.join(self._folder.name, str(number))
        path = reference.path
        if reference.download:
            path = _saved(reference.download, result + ".body")
        document = _alone(reference.document)
        turn = worker.send(document, path, result, self._job)
        self._tasks[document.source] = document, worker, turn, result

    def events_of(self, document: Document) -> Iterator[Event] | None:
        """What a worker made of just this document, if one did."""
        if task := self._tasks.pop(document.source, None):
            offered, worker, turn, result = task
            if offered == _alone(document) and worker.finishes(turn):
                return _loaded(result, document)
        return None

    def close(self) -> None:
        """End the processes, and remove their files."""
        while self._workers:
            self._workers.pop().end()
        self._folder.cleanup()


_SOME_INDEX = Document(number=0)


def _alone(document: Document) -> Document:
    """A document without what ties it to this run."""
    return replace(document, parent=document.parent and _SOME_INDEX, number=0)


def _saved(download: "Response", path: str) -> str:
    with open(path, "wb") as file:
        file.writelines(download.chunks())
    return path


def _loaded(result: str, document: Document) -> Iterator[Event]:
    with open(result, "rb") as file:
        while file.peek(1):
            event = pickle.load(file)
            own = replace(event.document, parent=document.parent, number=document.number)
            yield replace(event, document=replace(own, is_streaming=False))
    for path in (result, result + ".body"):
        with suppress(FileNotFoundError):
            os.remove(path)


def _serve(
    pipe: Connection, options: Any, inspect: Inspect | None, filters: Work, flags: bool
) -> None:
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
            document, path, result, job = pipe.recv()
            work = DocumentWork(filters, job)
            pipe.send(_do(options, inspect, document, path, result, work))


def _do(
    options: Any,
    inspect: Inspect | None,
    document: Document,
    path: str,
    result: str,
    work: DocumentWork,
) -> bool:
    """Save a document's events. False means that the crawl must read it itself."""
    # No event is used before the end, so gzip is read as a stream is, with no check first.
    events = parse(replace(document, is_streaming=True), file_chunks(path), None, options, inspect)
    with open(result, "wb") as file:
        for event in work(events):
            if isinstance(event, Failed) or event.document.lists_sitemaps:
                return False
            pickle.dump(event, file, pickle.HIGHEST_PROTOCOL)
    return True
