"""Uses a second core while lxml, which releases the GIL, parses and queries."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Thread
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


def has_second_core() -> bool:
    """Whether this process may run on more than one core."""
    cores = (
        os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1)
    )
    return len(cores) > 1


def until_none(work: Callable[[A], B | None], items: Sequence[A]) -> list[B | None]:
    """Apply `work` to the items on two threads, stopping soon after it first gives None.

    The helper thread ends with the call, so an abandoned reader or a fork leaves none behind.
    """
    results: list[B | None] = [None] * len(items)
    queue = iter(enumerate(items))

    def run() -> None:
        try:
            for index, item in queue:
                results[index] = result = work(item)
                if result is None:
                    break
        finally:
            deque(queue, maxlen=0)

    def assist() -> None:
        # The item is left as None, and the caller meets the same error when it tries again.
        with suppress(Exception):
            run()

    helper = Thread(target=assist, name="sitemapconv-parse")
    try:
        helper.start()
    except RuntimeError:  # No thread to be had.
        run()
        return results
    try:
        run()
    finally:
        helper.join()
    return results
