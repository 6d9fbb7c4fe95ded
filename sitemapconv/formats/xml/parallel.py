"""Uses a second core while lxml, which releases the GIL, parses and queries."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from threading import Thread
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def cores() -> int:
    """How many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def side_by_side(
    work: Callable[[A], B], items: Sequence[A], is_good: Callable[[B], bool]
) -> Iterator[B]:
    """Like `map`, but two threads work ahead. They stop at the first bad result.

    The helper thread ends with the call, so an abandoned reader or a fork leaves none behind.
    """
    results: dict[int, B] = {}
    queue = iter(enumerate(items))

    def run() -> None:
        try:
            for index, item in queue:
                result = work(item)
                results[index] = result
                if not is_good(result):
                    break
        finally:
            deque(queue, maxlen=0)  # Emptying the queue stops the other thread too.

    def assist() -> None:
        with suppress(Exception):  # The caller does that item again, and meets the same error.
            run()

    helper = Thread(target=assist, name="sitemapconv-parse")
    try:
        helper.start()
    except RuntimeError:  # The system cannot start a thread.
        return map(work, items)
    try:
        run()
    finally:
        helper.join()
    return (
        results.pop(index) if index in results else work(item) for index, item in enumerate(items)
    )
