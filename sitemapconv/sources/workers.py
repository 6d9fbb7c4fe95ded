"""Processes that parse the next documents while the earlier ones are being used.

Sending entries between processes costs as much as reading them, so a worker also does the run's
job, and gives back its partial results. Whatever a worker fails to deliver, for whatever
reason, is parsed here as if there were no workers.
"""

import os
import pickle
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from ..options import ParserOptions, Settings, described
from ..parse.events import Document, Event, Failed, Work
from ..parse.job import DocumentWork, Job
from ..parse.parser import Inspect, parse
from ..values.processes import WorkerProcess
from ..values.spool import temporary_folder
from ..values.streams import file_chunks
from .reference import Reference

if TYPE_CHECKING:
    from ..net.messages import Response


class _Worker:
    """One process. It does its tasks in order, and says of each whether it succeeded."""

    def __init__(self, options: dict[str, Any], inspect: Inspect | None, filters: Work) -> None:
        self._process = WorkerProcess(partial(_do, options, inspect, filters))
        self._sent = 0
        self._answers: list[bool] = []

    def send(self, *task: object) -> int:
        with suppress(OSError):
            self._process.send(*task)
        self._sent += 1
        return self._sent - 1

    def finishes(self, number: int) -> bool:
        """Wait for a task. False means that it failed, or that the process has died."""
        try:
            while len(self._answers) <= number:
                self._answers.append(self._process.receive())
        except OSError:
            return False
        return self._answers[number]

    def end(self) -> None:
        self._process.end()


class Workers:
    """Results wait in temporary files, so memory stays flat. It must be closed."""

    def __init__(
        self, size: int, options: Settings, inspect: Inspect | None, work: DocumentWork
    ) -> None:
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


def _do(
    options: Any,
    inspect: Inspect | None,
    filters: Work,
    document: Document,
    path: str,
    result: str,
    job: Job[Any],
) -> bool:
    """Save a document's events. False means that the crawl must read it itself."""
    # No event is used before the end, so gzip is read as a stream is, with no check first.
    events = parse(replace(document, is_streaming=True), file_chunks(path), None, options, inspect)
    with open(result, "wb") as file:
        for event in DocumentWork(filters, job)(events):
            if isinstance(event, Failed) or event.document.lists_sitemaps:
                return False
            pickle.dump(event, file, pickle.HIGHEST_PROTOCOL)
    return True
