import asyncio
import gzip
import threading

import fastapi
import flask
import pytest
from fastapi.responses import StreamingResponse
from fastapi.testclient import TestClient
from helpers import E, Read, written

import sitemapconv
from sitemapconv import iter_bytes
from sitemapconv.formats import WRITABLE

PATHS = [f"p{n}" for n in range(2500)]


async def async_paths():
    for path in PATHS:
        yield f"/{path}"


@pytest.mark.parametrize("format", WRITABLE)
def test_the_chunks_are_what_write_writes(format):
    entries = [sitemapconv.Entry("/a", lastmod="2024-05-01")]
    expected = written(entries, format, base_url=E)[0]
    assert b"".join(iter_bytes(entries, format, base_url=E)) == expected
    assert gzip.decompress(b"".join(iter_bytes(entries, format, base_url=E, gzip=True))) == expected


def test_chunks_come_on_the_callers_thread_before_the_entries_end():
    threads = []
    chunks = iter_bytes(threads.append(threading.current_thread()) or f"{E}/{p}" for p in PATHS)
    assert b"<loc>" in next(chunks) and len(threads) < len(PATHS)
    assert list(chunks) and set(threads) == {threading.current_thread()}


def test_wrong_options_raise_before_the_response_begins():
    for options in {"format": "opml"}, {"base_url": "example.com"}, {"split": True}:
        with pytest.raises(sitemapconv.OptionError):
            iter_bytes([], **options)


def test_an_error_of_an_async_iterable_reaches_the_caller():
    async def failing():
        yield E
        raise KeyError("the database is down")

    async def take():
        return [chunk async for chunk in iter_bytes(failing())]

    with pytest.raises(KeyError):
        asyncio.run(take())


def test_flask():
    app = flask.Flask(__name__)

    @app.get("/sitemap.xml")
    def sitemap():
        pages = (flask.url_for("static", filename=path) for path in PATHS)
        chunks = iter_bytes(pages, base_url=flask.request.url_root)
        return flask.Response(flask.stream_with_context(chunks), mimetype="application/xml")

    read = Read(app.test_client().get(f"{E}/sitemap.xml").data)
    assert read.paths == [f"static/{path}" for path in PATHS]


@pytest.mark.parametrize("pages", [async_paths, lambda: (f"/{path}" for path in PATHS)])
def test_fastapi(pages):
    app = fastapi.FastAPI()

    @app.get("/sitemap.xml")
    async def sitemap():
        return StreamingResponse(iter_bytes(pages(), base_url=E), media_type="application/xml")

    assert Read(TestClient(app).get("/sitemap.xml").content).paths == PATHS
