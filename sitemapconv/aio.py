"""`aread()`: the same reading, on a thread of its own, for asyncio."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, Unpack

from .crawl.crawler import Crawler
from .formats import FormatName
from .model import Entry
from .options import ReadOptions, Sources, with_options
from .reader import Outcome, batches_of, is_page
from .run import Run


class _Chunks:
    """An async stream as a plain iterator, for a thread that is not the loop's."""

    def __init__(self, stream: AsyncIterable[bytes]) -> None:
        self._stream = aiter(stream)
        self.loop: asyncio.AbstractEventLoop
        self._waiting: Future[bytes | None] | None = None
        self._cancelled = False

    async def _next(self) -> bytes | None:
        return None if self._cancelled else await anext(self._stream, None)

    def __iter__(self) -> Iterator[bytes]:
        while not self._cancelled:
            self._waiting = asyncio.run_coroutine_threadsafe(self._next(), self.loop)
            if (chunk := self._waiting.result()) is None and not self._cancelled:
                return
            yield chunk or b""
        raise asyncio.CancelledError

    def cancel(self) -> None:
        self._cancelled = True
        if self._waiting:
            self._waiting.cancel()


async def _entries(run: Run, chunks: _Chunks | None) -> AsyncGenerator[Entry, None]:
    loop, batches = asyncio.get_running_loop(), batches_of(run)
    if chunks:
        chunks.loop = loop
    # Not the loop's own executor: readers waiting there could starve the streams they wait for.
    thread = ThreadPoolExecutor(1, "sitemapconv-aread")
    try:
        while batch := await loop.run_in_executor(thread, next, batches, None):
            for entry in batch:
                yield entry
    finally:
        run.source.close()
        if chunks:
            chunks.cancel()
        thread.submit(batches.close)
        thread.shutdown(wait=False)


class AsyncReader(Outcome):
    """An async iterator of entries, and an async context manager that stops its downloads."""

    def __init__(self, run: Run, chunks: _Chunks | None) -> None:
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
    chunks = _Chunks(source) if isinstance(source, AsyncIterable) else None
    return AsyncReader(Run(Crawler(chunks or source, format, options), options), chunks)
