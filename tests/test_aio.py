"""`aread()`."""

import asyncio

import pytest
from helpers import E, pages

import sitemapconv


def test_aread_of_a_stream_leaves_the_loop_free():
    async def main():
        got_first = asyncio.Event()

        async def chunks():
            data = pages("a", "b")
            yield data[: data.index(b"</url>") + 6]
            await got_first.wait()
            yield data[data.index(b"</url>") + 6 :]

        async with sitemapconv.aread(chunks()) as reader:
            return [got_first.set() or entry.loc async for entry in reader], reader.format

    assert asyncio.run(main()) == ([f"{E}/a", f"{E}/b"], "xml")


def test_aread_can_be_cancelled_while_it_waits():
    async def main():
        async def never():
            await asyncio.Event().wait()
            yield b""

        await asyncio.wait_for(anext(sitemapconv.aread(never())), 0.1)

    with pytest.raises(TimeoutError):
        asyncio.run(main())
