"""Attacks on the reader, each run in a process whose memory is capped.

How the time grows with such input is measured by `tests/bench/run.py growth`.
"""

import gzip
import os
import resource
import subprocess
import sys
import threading
import zlib
from contextlib import suppress
from itertools import chain, repeat

import pytest
from helpers import COMMAND, NS, E, Read, item, pages, rss, run, url, urlset

import sitemapconv
from sitemapconv import Limits

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]

OPEN = f"<urlset {NS}>".encode()
FIRST = OPEN + url("a").encode()


def capped(chunks, *arguments):
    """Feed the command, for ever if need be. Passing the cap kills it, which no test accepts."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (200 * 10**6, 200 * 10**6))

    def feed():
        with suppress(BrokenPipeError), process.stdin:
            for chunk in chunks:
                process.stdin.write(chunk)

    pipe = subprocess.PIPE
    with subprocess.Popen(
        [*COMMAND, "-", *arguments], stdin=pipe, stdout=pipe, stderr=pipe, preexec_fn=cap, bufsize=0
    ) as process:
        feeder = threading.Thread(target=feed)
        feeder.start()
        lines = sum(chunk.count(b"\n") for chunk in iter(lambda: process.stdout.read(2**16), b""))
        error = process.stderr.read().decode()
        feeder.join()
    assert "Traceback" not in error
    return process.returncode, lines, error


def endless(head, unit):
    return chain([head], repeat(unit * (2**16 // len(unit))))


def bomb(head, unit):
    compressor = zlib.compressobj(wbits=31)
    return (
        compressor.compress(chunk) + compressor.flush(zlib.Z_SYNC_FLUSH)
        for chunk in chain([head], repeat(unit * (2**21 // len(unit))))
    )


@pytest.mark.parametrize(
    ("head", "unit", "option"),
    [
        (b"<!--", b"x", "--max-entry-bytes"),
        (FIRST + b"<!--", b"</url>", "--max-entry-bytes"),
        (FIRST + b"<url><!--", b"</url>", "--max-entry-bytes"),
        (OPEN + b"<url><loc><![CDATA[", b"</url>", "--max-entry-bytes"),
        (OPEN + b"<url><loc><![CDATA[", b"<![CDATA[", "--max-entry-"),
        (OPEN + b"<url><loc>", b"x", "--max-entry-bytes"),
        (OPEN + b'<url a="', b">", "--max-entry-bytes"),
        (OPEN + b"<url><loc ", b'a="1" ', "--max-entry-bytes"),
        (OPEN + b"<url>", b"<a/>", "--max-entry-elements"),
        (OPEN + b"<url>", b"<a>", "--max-depth"),
        (OPEN + b"<url>", b"<", "--max-entry-elements"),
        (OPEN, b"<a>", "--max-"),
        (OPEN, b"<a/>", "--max-entry-elements"),
        (OPEN, b"<!---->", "--max-entry-"),
        (OPEN, b"<?a ", "--max-entry-"),
        (OPEN, b"<urlset>", "--max-"),
        (OPEN, b"</urlset><urlset>", "--max-"),
        (b"<rss><channel>", b"<a/>", "--max-entry-elements"),
        (b"<!DOCTYPE a [", b" ", "--max-entry-bytes"),
        (b"<?xml ", b"x", "--max-entry-bytes"),
        (b"", b" ", "--max-entry-bytes"),
        (b"", b"x", "--max-entry-bytes"),
        (b"", b"\xe9", "--max-entry-bytes"),
        (b"", b"#\n", "without URLs"),
        (f"{E}/a\n".encode(), b"x\n", "--max-entry-elements"),
        (FIRST, b"<url></url>", "--max-entry-elements"),
        (f"{E}/a\n{E}/".encode(), b"x", "--max-entry-bytes"),
        (b'{"loc":"', b"x", "--max-entry-bytes"),
        (f'url,title\n{E}/a,"'.encode(), b"x\n", "--max-entry-"),
    ],
)
def test_what_never_ends_is_refused(head, unit, option):
    status, _, error = capped(endless(head, unit))
    assert status in (2, 3) and option in error


@pytest.mark.parametrize(
    ("head", "unit"),
    [(FIRST, b" "), (b"", b"\0"), (f"{E}/a\n".encode(), b"\n"), (OPEN, url("x" * 300).encode())],
)
def test_a_gzip_bomb_is_refused(head, unit):
    compressed = b"".join(chunk for chunk, _ in zip(bomb(head, unit), range(100)))
    status, _, error = capped([gzip.compress(compressed)])
    assert status in (2, 3) and "--max-" in error


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE urlset [<!ENTITY a "aaaa"><!ENTITY e "&a;&a;&a;">]>',
        '<!DOCTYPE urlset [<!ENTITY e SYSTEM "file://{}">]>',
        '<!DOCTYPE urlset [<!ENTITY % p SYSTEM "file://{}"> %p;]>',
        '<!DOCTYPE urlset SYSTEM "x" [%p; <!ENTITY e "a">]>',
        '<!doctype urlset [<!-- ]> --><!ENTITY e "a">]>',
        '<!DOCTYPE urlset SYSTEM "file://{}">',
    ],
)
@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_entities_are_never_expanded_and_no_file_is_opened(doctype, codec, tmp_path):
    os.mkfifo(fifo := tmp_path / "secret")  # Opening it would block until the test times out.
    done = run(input=f"{doctype.format(fifo)}<urlset {NS}>{url('&e;')}</urlset>".encode(codec))
    assert (done.returncode, done.out) == (2, "")


@pytest.mark.parametrize(
    "declaration", ['<!ENTITY e "a">', '<!ENTITY e SYSTEM "e.txt">', '<!ENTITY % e SYSTEM "e.dtd">']
)
def test_a_doctype_is_refused_for_its_entities_alone(declaration):
    """No entity is used, so nothing but the check of the DOCTYPE can refuse this document."""
    body = f"<urlset {NS}>{url('a')}</urlset>"
    assert Read(f"<!DOCTYPE urlset [<!ELEMENT a ANY>]>{body}".encode()).paths == ["a"]
    with pytest.raises(sitemapconv.LimitError, match="declares entities"):
        Read(f"<!DOCTYPE urlset [{declaration}]>{body}".encode())


@pytest.mark.parametrize("fault", ["&", "\x01"])
def test_millions_of_faults_cost_only_their_entry(fault):
    data = rss(item("a"), item("b", f"<title>{fault * 9_000_000}</title>"), item("z"))
    status, lines, error = capped([data])
    assert (status, lines) == (3, 2) and "--max-entry-elements" in error


def test_millions_of_columns_are_refused():
    status, _, error = capped([b"url" + b",a" * 2_000_000 + f"\n{E}/a\n".encode()])
    assert status == 2 and "--max-entry-elements" in error


def test_a_huge_base_is_not_copied_into_every_url():
    root = f'<urlset {NS} xml:base="{E}/{"a/" * 500_000}">{url("a")}'
    assert capped([(root + "<url><loc>./b</loc></url>" * 3000).encode()])[:2] == (3, 1)


def test_half_a_million_entries_that_all_need_repair_take_flat_memory():
    records = (
        "".join(url(f"{n}?a=1&b=2") + "\n" for n in range(k, k + 1000)).encode()
        for k in range(0, 500_000, 1000)
    )
    assert capped(chain([OPEN], records, [b"</urlset>"]))[:2] == (0, 500_000)


@pytest.mark.parametrize(
    "record",
    [
        f"<url><loc>{E}/a</loc><x><y>",
        f"<url><loc>{E}/a</loc><x><![CDATA[</x></url>",
        f"<url><loc>{E}/a</loc><?x </url>",
    ],
)
def test_thousands_of_entries_that_never_close_are_all_read(record):
    assert capped([OPEN, record.encode() * 15_000, b"</urlset>"])[:2] == (0, 15_000)


@pytest.mark.parametrize(
    "wrapper", ["<!--{}-->", "<url><loc>https://example.com/b</loc><x><![CDATA[{}]]></x></url>"]
)
def test_a_million_false_ends_end_nothing(wrapper):
    data = urlset(url("a"), wrapper.format("</url>" * 1_000_000), url("z"))
    assert capped([data])[:2] == (0, 2 + ("loc" in wrapper))


@pytest.mark.parametrize(
    "inside",
    [
        "<t{0}/>",
        "<a b{0}='1'/>",
        "<p{0}:a/>",
        "<a>{0}",
        "</a{0}>",
        "<media:content url='https://example.com/{0}.jpg'/><media:title/>",
        "<atom:link href='/{0}'/>",
    ],
)
def test_one_large_entry_costs_no_other(inside):
    data = rss(item("a"), item("b", "".join(map(inside.format, range(30_000)))), item("z"))
    status, lines, _ = capped([data])
    assert status in (0, 3) and lines >= 2


@pytest.mark.parametrize(
    ("limits", "data"),
    [
        (Limits(entry_bytes=500), urlset(url("a"), url("x" * 600), url("z"))),
        (Limits(entry_elements=20), urlset(url("a"), url("b", "<x/>" * 30), url("z"))),
        (Limits(), urlset(url("a"), url("b", "<x>" * 300 + "</x>" * 300), url("z"))),
    ],
)
def test_an_entry_over_a_limit_costs_only_itself_and_the_limit_can_be_raised(limits, data):
    read = Read(data, limits=limits)
    assert (read.paths, read.codes, read.complete) == (["a", "z"], {"entry-too-large"}, False)
    assert len(Read(data, limits=Limits(depth=400)).entries) == 3


def test_an_entry_over_lxmls_own_limit_is_read_once_ours_is_raised():
    data = rss(item("a", f"<title>{'x' * 11_000_000}</title>"))
    assert len(Read(data, limits=Limits(entry_bytes=12_000_000)).entries[0].title) == 11_000_000


def test_gzip_layers_are_limited():
    data = pages("a")
    for _ in range(4):
        data = gzip.compress(data)
    with pytest.raises(sitemapconv.LimitError, match="gzip_layers="):
        Read(data)
    assert run("--max-gzip-layers", 4, input=data).out == f"{E}/a\n"


def test_document_text_in_a_message_is_short_and_inert():
    data = f"{E}/a\n\x1b[2J\u202e{'x' * 5000}\n".encode()
    error = run(input=data).err
    assert "\\x1b[2J\\u202e" in error and "\x1b" not in error and len(error) < 400


LONG = f' xmlns:a="urn:{"x" * 2_000_000}"'
MANY = "".join(f' xmlns:a{n}="urn:x"' for n in range(40_000))


@pytest.mark.parametrize(
    ("root", "record", "message"),
    [(LONG, "", "is longer than"), ("", LONG, "is longer than"), (MANY, "", "bytes of namespaces")],
    ids=["long in the root", "long in an entry", "many"],
)
def test_namespaces_cannot_multiply_the_work(root, record, message):
    children = "".join(f"<a:b{n}/>" for n in range(300))
    data = f"<urlset{root}><url{record}><loc>{E}/</loc>{children}</url></urlset>"
    status, _, error = capped([data.encode()])
    assert status == 2 and message in error


def test_text_that_quotes_a_long_namespace_is_kept():
    text = f'xmlns="{"x" * 2000}"'
    assert Read(rss(item("a", f"<title>{text}</title>"))).entries[0].title == text
