"""The one thread on which all the clients of a process work. It runs while any is open."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from threading import RLock, Thread

_lock = RLock()
_users: dict[asyncio.AbstractEventLoop, int] = {}
if hasattr(os, "register_at_fork"):  # The thread does not survive a fork.
    os.register_at_fork(after_in_child=_users.clear)


def acquire() -> asyncio.AbstractEventLoop:
    """The running loop. Each call needs one of `release`."""
    with _lock:
        loop = next(iter(_users), None) or asyncio.SelectorEventLoop()
        _users[loop] = _users.get(loop, 0) + 1
        if _users[loop] == 1:
            Thread(target=_run, args=[loop], name="sitemapconv-http", daemon=True).start()
        return loop


def release(loop: asyncio.AbstractEventLoop) -> None:
    """Stop the loop if this was its last user. Call it on the loop's own thread."""
    with _lock:
        _users[loop] -= 1
        if not _users[loop]:
            del _users[loop]
            loop.stop()


def _run(loop: asyncio.AbstractEventLoop) -> None:
    with closing(loop):
        loop.run_forever()


async def in_thread(call: Callable[[], object]) -> None:
    """Make a call that blocks. Unlike an executor's thread, this one cannot hold up the exit."""
    future: Future[object] = Future()

    def work() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()
    Thread(target=work, name="sitemapconv-fetch", daemon=True).start()
    await asyncio.wrap_future(future)
