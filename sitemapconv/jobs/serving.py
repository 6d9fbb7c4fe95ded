"""`iter_bytes()`: a document in chunks, for the response of a web app."""

from collections.abc import AsyncIterable, AsyncIterator, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain
from typing import Any, Unpack, overload

from ..formats import FormatName
from ..model.entries import Entry
from ..options import Pages, StreamOptions, settings_of, with_options
from ..sources.entries import UserEntries
from ..values.streams import Sink
from .convert import publishing

AsyncPages = AsyncIterable[Entry | Mapping[str, Any] | str]


@overload
def iter_bytes(
    entries: Pages,
    format: FormatName = "xml",
    *,
    base_url: str | None = None,
    **options: Unpack[StreamOptions],
) -> Iterator[bytes]: ...
@overload
def iter_bytes(
    entries: AsyncPages,
    format: FormatName = "xml",
    *,
    base_url: str | None = None,
    **options: Unpack[StreamOptions],
) -> AsyncIterator[bytes]: ...
@with_options
def iter_bytes(
    entries: Pages | AsyncPages,
    format: FormatName = "xml",
    *,
    base_url: str | None = None,
    **options: Unpack[StreamOptions],
) -> Iterator[bytes] | AsyncIterator[bytes]:
    """Yield the document that `write()` would write, while the entries are still being made.

    An iterable is read on the thread that takes the chunks. An async iterable is read on its event
    loop, and gives an async iterator.
    """
    # Django's query sets are of both kinds.
    if isinstance(entries, Iterable) or not isinstance(entries, AsyncIterable):
        return _chunks(entries, format, base_url, options)
    from ..aio import Bridge, in_async_batches, on_a_thread

    bridge = Bridge(in_async_batches(entries))
    return on_a_thread(_chunks(chain.from_iterable(bridge), format, base_url, options), bridge)


def _chunks(
    entries: Pages, format: str, base_url: str | None, options: StreamOptions
) -> Generator[bytes, None, None]:
    sink, source = Sink(), UserEntries(entries, base_url)
    _, steps = publishing([source], sink, format, settings_of(options))

    def chunks() -> Generator[bytes, None, None]:
        with closing(steps):
            yield from filter(None, (sink.take() for _ in chain(steps, [None])))

    return chunks()
