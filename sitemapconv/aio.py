"""`aread()`: the same reading, on a thread of its own, for asyncio."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import aclosing
from contextvars import copy_context
from functools import partial
from typing import Any, Generic, Self, TypeVar, Unpack

from .formats import FormatName
from .model.entries import Entry
from .options import ReadOptions, Sources, settings_of, with_options
from .reader import Outcome, batches_of, is_page
from .run import Run
from .sources.files import Stream
from .sources.links.options import check_crawl_has_site
from .sources.named import sources_of

T = TypeVar("T")
_END: Any = object()
_BATCH = 1000


class Bridge(Generic[T]):
    """An async iterable as a plain one, for a thread that is not the loop's."""

    def __init__(self, stream: AsyncIterable[T]) -> None:
        self._stream = aiter(stream)
        self.loop: asyncio.AbstractEventLoop
        self._waiting: Future[T] | None = None
        self._cancelled = False

    async def _next(self) -> Any:
        return _END if self._cancelled else await anext(self._stream, _END)

    def __iter__(self) -> Iterator[T]:
        while not self._cancelled:
            self._waiting = asyncio.run_coroutine_threadsafe(self._next(), self.loop)
            if (item := self._waiting.result()) is not _END:
                yield item
            elif not self._cancelled:
                return
        raise asyncio.CancelledError

    def cancel(self) -> None:
        """Make the thread stop waiting."""
        self._cancelled = True
        if self._waiting:
            self._waiting.cancel()


async def in_async_batches(items: AsyncIterable[T]) -> AsyncIterator[list[T]]:
    """Group items into lists, as each crossing to a thread takes time."""
    batch: list[T] = []
    async for item in items:
        batch.append(item)
        if len(batch) == _BATCH:
            yield batch
            batch = []
    yield batch


async def on_a_thread(
    items: Generator[T, None, None], bridge: Bridge[Any] | None
) -> AsyncGenerator[T, None]:
    """The items of a generator that blocks, and that may itself draw on `bridge`."""
    loop = asyncio.get_running_loop()
    take: Any = partial(copy_context().run, next, items, _END)
    if bridge:
        bridge.loop = loop
    # Not the loop's own executor: readers waiting there could starve the streams they wait for.
    thread = ThreadPoolExecutor(1, "sitemapconv-aread")
    try:
        while (item := await loop.run_in_executor(thread, take)) is not _END:
            yield item
    finally:
        if bridge:
            bridge.cancel()
        thread.submit(items.close)
        thread.shutdown(wait=False)


async def _entries(run: Run, chunks: Bridge[bytes] | None) -> AsyncGenerator[Entry, None]:
    async with aclosing(on_a_thread(batches_of(run), chunks)) as batches:
        try:
            async for batch in batches:
                for entry in batch:
                    yield entry
        finally:
            run.stop()


class AsyncReader(Outcome):
    """An async iterator of entries, and an async context manager that stops its downloads."""

    def __init__(self, run: Run, chunks: Bridge[bytes] | None) -> None:
        super().__init__(run)
        self._entries = _entries(run, chunks)

    def __aiter__(self) -> AsyncIterator[Entry]:
        return self._entries

    async def __anext__(self) -> Entry:
        return await anext(self._entries)

    def pages(self) -> AsyncIterator[Entry]:
        """Yield only pages. Child sitemaps that are passed over are reported as lost."""
        return (entry async for entry in self._entries if is_page(self.report, entry))

    async def aclose(self) -> None:
        """Stop reading, and stop all downloads."""
        await self._entries.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


@with_options
def aread(
    source: Sources | AsyncIterable[bytes],
    *,
    format: FormatName | None = None,
    **options: Unpack[ReadOptions],
) -> AsyncReader:
    """As `read()`, without blocking the event loop. The source may be an async stream of bytes.

    `on_problem` and `fetch` are called on other threads than the loop's.
    """
    chunks = Bridge(source) if isinstance(source, AsyncIterable) else None
    settings = settings_of(options)
    sources = sources_of(Stream(chunks, format) if chunks else source, format, settings)
    check_crawl_has_site(sources, settings)
    return AsyncReader(Run(sources, settings), chunks)
