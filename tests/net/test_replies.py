"""Odd replies that real servers give."""

import gzip
import random

import brotli
import pytest
from helpers import E, Read, pages
from server import broken, raw, reply, with_children

import sitemapconv

OK = b"HTTP/1.1 200 OK\r\n"
LIST = f"{E}/a\n{E}/products/teapot\n".encode()
SIZED = b"Content-Length: %d\r\n\r\n%s" % (len(LIST), LIST)


def in_chunks(data):
    pieces = (data[:-13], data[-13:], b"")
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)


REPLIES = {
    "early hints": b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + OK + SIZED,
    "120 headers": OK + b"".join(b"X-%d: y\r\n" % n for n in range(120)) + SIZED,
    "gzip in transfer": OK
    + b"Transfer-Encoding: gzip, chunked\r\n\r\n"
    + in_chunks(gzip.compress(LIST)),
    "space in a name": OK
    + b"X-Served-From : edge\r\nTransfer-Encoding: chunked\r\n\r\n"
    + in_chunks(LIST),
    "space after chunked": OK + b"Transfer-Encoding: chunked \r\n\r\n" + in_chunks(LIST),
    "a charset as the coding": OK + b"Content-Encoding: UTF-8\r\n" + SIZED,
    "brotli": OK + b"Content-Encoding: br\r\n\r\n" + brotli.compress(LIST),
}


@pytest.mark.parametrize("name", REPLIES)
def test_a_reply_that_curl_reads_is_read(site, name):
    site.routes["/s.txt"] = raw(REPLIES[name])
    read = Read(site.url + "/s.txt")
    assert (read.paths, read.problems) == (["a", "products/teapot"], [])


def test_a_brotli_bomb_is_refused(site, monkeypatch):
    monkeypatch.setattr("sitemapconv.model.limits.GZIP_RATIO_FROM", 2**16)
    bomb = brotli.compress(pages("a") + b" " * 2**22, quality=5)
    site.routes["/s.xml"] = reply(bomb, Content_Encoding="br")
    assert "gzip_ratio" in Read(site.url + "/s.xml").problems[-1].message


def test_a_cookie_comes_back_in_its_run_only_and_joins_the_users(site):
    def gate(handler):
        if "seen=1" in handler.headers["Cookie"]:
            handler.reply(pages("a"))
        else:
            handler.reply(b"", 302, Location="/s.xml", Set_Cookie="seen=1")

    site.routes["/s.xml"] = gate
    for _ in range(2):
        assert Read(site.url + "/s.xml", headers={"Cookie": "me=2"}).paths == ["a"]
    sent = [request[1].get_all("Cookie") for request in site.requests]
    assert sent == [["me=2"], ["seen=1; me=2"]] * 2


@pytest.mark.parametrize("status", [520, 522, 524])
def test_a_cdns_passing_errors_are_retried(site, status):
    site.routes["/s.xml"] = [status, pages("a")]
    assert Read(site.url + "/s.xml").paths == ["a"]


@pytest.mark.parametrize(
    ("answer", "kind", "retry_after"),
    [
        (410, "absent", None),
        (403, "blocked", None),
        (304, "server-error", None),
        (reply(status=429, Retry_After=3600), "rate-limited", 3600),
        (reply(status=503, Retry_After="Wed, 21 Oct 2015 07:28:00 GMT"), "server-error", 0),
        (reply(status=302, Location="ftp://127.0.0.1/"), "refused", None),
        (raw(b""), "unreachable", None),
    ],
)
def test_a_failure_has_a_kind(site, answer, kind, retry_after):
    site.routes["/s.xml"] = answer
    with pytest.raises(sitemapconv.SourceError) as caught:
        Read(site.url + "/s.xml", retries=0)
    assert (caught.value.kind, caught.value.retry_after) == (kind, retry_after)


@pytest.mark.parametrize(
    ("answer", "is_sure"),
    [
        (raw(OK + b"\r\n" + LIST), False),
        (raw(OK + SIZED), True),
        (raw(REPLIES["space in a name"]), True),
        (raw(OK + b"\r\n" + gzip.compress(LIST)), True),
    ],
)
def test_a_body_that_only_the_hanging_up_ends_has_no_sure_end(site, answer, is_sure):
    site.routes["/s.txt"] = answer
    reader = Read(site.url + "/s.txt").reader
    assert reader.upstream().first.has_sure_end is is_sure


@pytest.mark.parametrize("headers", [{}, {"Content_Encoding": "gzip"}])
def test_damaged_gzip_gives_no_entry_and_cut_gzip_its_true_start(site, headers):
    names = [str(n) for n in random.Random(1).sample(range(10**9), 3000)]
    packed = bytearray(gzip.compress(pages(*names), 0))
    cut = broken(bytes(packed), len(packed) // 2)
    packed[packed.index(names[5].encode())] ^= 1
    read = Read(with_children(site, a=pages("a"), bad=reply(packed, **headers)))
    assert (read.paths, read.complete) == (["a"], False)
    read = Read(with_children(site, cut=cut), retries=0)
    assert read.paths and read.paths == names[: len(read.paths)] and not read.complete
