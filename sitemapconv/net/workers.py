"""Worker processes that read finished responses, while this process fetches the next ones.

Whatever a worker fails to deliver, for whatever reason, is read here as if there were no workers.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread, current_thread
from time import monotonic, sleep, thread_time
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ..formats.xml.parallel import cores
from .messages import Read, Response

if TYPE_CHECKING:
    from ..values.processes import WorkerProcess

Result = TypeVar("Result")
# This process cannot fetch fast enough to keep more of them busy.
_MOST_WORKERS = 2
# Whenever reading adds up to so many seconds, workers start if it took this share of the time.
_ENOUGH_SECONDS = 0.04
_ENOUGH_SHARE = 0.2
# While the workers have so many bytes to read, further responses are read here.
_MOST_BYTES = 5 * 2**20
# A handover costs as much as reading several pages, so a worker waits for some to gather.
_FEW_TASKS = 16
_GATHERING_SECONDS = 0.004


class _Task(NamedTuple):
    read: Read[Any]
    response: Response
    #: A list with what a worker made of the response. It is empty if the worker failed.
    delivery: asyncio.Future[list[Any]]


class ResponseWorkers:
    """The workers of one client, if it comes to have any. It must be closed.

    Each worker has a thread here, which hands it the responses that are waiting.
    """

    def __init__(self, jobs: int | None, loop: asyncio.AbstractEventLoop) -> None:
        """`jobs` is the option. With 0, workers start once reading holds the fetching up."""
        self._loop = loop
        self._starts_at_once = bool(jobs)
        self._to_start = 0 if jobs in (None, 1) else jobs or min(cores() - 1, _MOST_WORKERS)
        self._threads: list[Thread] = []
        self._processes: list[WorkerProcess] = []
        #: None tells the threads to end.
        self._waiting: SimpleQueue[_Task | None] = SimpleQueue()
        self._bytes_handed_over = 0
        self._are_ready = self._is_closed = False
        #: The seconds that reading has taken here, since a `time.monotonic()`.
        self._seconds, self._since = 0.0, monotonic()

    async def read(self, read: Read[Result], response: Response) -> Result:
        """What `read` makes of a finished response."""
        if self._are_ready and not response.error and self._bytes_handed_over < _MOST_BYTES:
            task = _Task(read, response, self._loop.create_future())
            self._waiting.put(task)
            self._bytes_handed_over += response.size
            try:
                delivery: list[Result] = await task.delivery
            finally:
                self._bytes_handed_over -= response.size
            if delivery:
                return delivery[0]
        if not self._to_start:
            return read(response)
        began = thread_time()
        result = read(response)
        if self._starts_at_once or self._is_held_up(thread_time() - began):
            self._start(read)
        return result

    def close(self) -> None:
        """End the processes. Any thread may call this."""
        self._is_closed = True
        self._waiting.put(None)
        for process in self._processes:
            process.kill()
        for thread in self._threads:
            if thread is not current_thread():
                thread.join()

    def _is_held_up(self, seconds: float) -> bool:
        """Add to the time that reading has taken, and say whether that has been much of late."""
        self._seconds += seconds
        if self._seconds < _ENOUGH_SECONDS:
            return False
        share = self._seconds / (monotonic() - self._since)
        self._seconds, self._since = 0.0, monotonic()
        return share > _ENOUGH_SHARE

    def _start(self, example: Read[Any]) -> None:
        count, self._to_start = self._to_start, 0
        for _ in range(count):
            thread = Thread(target=self._serve, args=[example], name="sitemapconv-worker")
            thread.daemon = True
            thread.start()
            self._threads.append(thread)

    def _serve(self, example: Read[Any]) -> None:
        """The life of a worker's thread."""
        from ..values.processes import WorkerProcess

        with suppress(OSError):  # No process is to be had.
            process = WorkerProcess(_read_all)
            self._processes.append(process)
            try:
                # No response waits while the process starts, and imports what `example` needs.
                self._are_ready = not self._is_closed and _results(process, [example], []) == []
                while tasks := self._next_tasks():
                    self._hand_over(tasks, process)
            finally:
                process.end()

    def _next_tasks(self) -> list[_Task]:
        """Wait for some tasks. There are none once the workers are closed."""
        tasks = [self._waiting.get()]
        if tasks[0] and self._waiting.qsize() < _FEW_TASKS:
            sleep(_GATHERING_SECONDS)
        with suppress(Empty):
            while True:
                tasks.append(self._waiting.get_nowait())
        if self._is_closed:
            self._waiting.put(None)  # The other threads must end too.
            return []
        return list(filter(None, tasks))

    def _hand_over(self, tasks: list[_Task], process: "WorkerProcess") -> None:
        reads, responses, _ = zip(*tasks)
        results = _results(process, reads, responses)
        if results is None:
            self._are_ready = False
        with suppress(RuntimeError):  # The client has been closed, and its loop has stopped.
            self._loop.call_soon_threadsafe(_deliver, tasks, results or [])


def _results(
    process: "WorkerProcess", reads: Sequence[Read[Any]], responses: Sequence[Response]
) -> list[Any] | None:
    """What a worker makes of each response, or None if it fails."""
    with suppress(Exception):
        process.send(reads, responses)
        results: list[Any] = process.receive()
        return results
    return None


def _read_all(reads: Sequence[Read[Any]], responses: Sequence[Response]) -> list[Any]:
    return [read(response) for read, response in zip(reads, responses)]


def _deliver(tasks: list[_Task], results: list[Any]) -> None:
    for index, task in enumerate(tasks):
        if not task.delivery.cancelled():
            task.delivery.set_result(results[index : index + 1])
