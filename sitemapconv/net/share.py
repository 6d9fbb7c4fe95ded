"""Keeps one source to its share of the connections, so that it cannot starve the others."""

import asyncio
from collections import deque
from collections.abc import Callable


class Share:
    """A semaphore whose size may change at any time. Use it with `async with`."""

    def __init__(self, size: Callable[[], int]) -> None:
        self._size = size
        self._under_way = 0
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def __aenter__(self) -> None:
        if not self._waiting and self._under_way < self._size():
            self._under_way += 1
            return
        granted = asyncio.get_running_loop().create_future()
        self._waiting.append(granted)
        try:
            await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self._leave()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._leave()

    def _leave(self) -> None:
        self._under_way -= 1
        while self._waiting and self._under_way < self._size():
            if not (granted := self._waiting.popleft()).cancelled():
                self._under_way += 1
                granted.set_result(None)
