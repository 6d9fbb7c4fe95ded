"""The public calls, as a program uses them."""

import asyncio
import gzip
import io
import pickle
import re
import subprocess
import sys
import warnings
from datetime import UTC, date, datetime, timedelta

import pytest
from helpers import DATA, SAMPLES, E, Read, chunked, converted, index, pages, url, urlset, written

import sitemapconv
from sitemapconv import Entry, Extra, Image, SitemapWarning

PARTIAL = urlset(url("a"), "<url/>", "<url/>")


@pytest.mark.parametrize(
    "source",
    [
        lambda p: p,
        str,
        lambda p: p.read_bytes(),
        lambda p: io.BytesIO(p.read_bytes()),
        lambda p: iter(chunked(gzip.compress(p.read_bytes()), 9)),
        lambda p: bytearray(p.read_bytes()),
    ],
)
def test_every_kind_of_source(source):
    reader = sitemapconv.read(source(SAMPLES / "feed.rss"))
    assert (reader.format, reader.feed.title) == ("rss", "The Allotment Diary")
    assert len(list(reader)) == 3 and reader.complete


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("sitemap.xml", "xml"),
        ("sitemap-index.xml", "index"),
        ("urls.txt", "txt"),
        ("feed.atom", "atom"),
        ("robots.txt", "robots"),
        ("snapshot.jsonl", "jsonl"),
        ("export.csv", "csv"),
    ],
)
def test_formats_are_recognised_from_the_bytes(name, format):
    read = Read((SAMPLES / name).read_bytes())
    assert (read.reader.format, read.codes) == (format, set()) and read.entries


def test_a_str_is_never_content():
    with pytest.raises(sitemapconv.SourceError, match="as bytes"):
        sitemapconv.read(pages("a").decode())
    with pytest.raises(sitemapconv.SourceError, match="no such file"):
        sitemapconv.read("example.com")
    with pytest.raises(TypeError, match="binary mode"):
        list(sitemapconv.read(io.StringIO("text")))
    with pytest.raises(TypeError, match="uniq"):
        sitemapconv.read(b"", uniq=True)


@pytest.mark.parametrize("data", [pages("a", "b"), f"{E}/a\n{E}/b\n".encode()])
def test_an_entry_comes_as_soon_as_it_is_whole(data):
    parser = sitemapconv.Parser()
    at = [n for n in range(len(data)) if parser.feed(data[n : n + 1])]
    assert at == [match.end() - 1 for match in re.finditer(rb"</url>|/[ab]\n", data)]
    assert parser.close() == [] and parser.complete


def test_lost_entries_raise_one_warning_at_the_callers_line():
    with pytest.warns(SitemapWarning, match="2 times") as caught:
        assert len(list(sitemapconv.read(PARTIAL))) == 1
    assert [warning.filename for warning in caught] == [__file__]


def test_repairs_and_a_listener_raise_no_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert Read(PARTIAL).codes == {"url-missing"}
        assert len(list(sitemapconv.read(pages("a&b")))) == 1


def test_lost_fields_are_warned_of_or_raise():
    with pytest.warns(SitemapWarning, match="txt cannot hold lastmod"):
        converted(SAMPLES / "sitemap.xml", "txt")
    with pytest.raises(sitemapconv.StrictError, match="lastmod"):
        converted(SAMPLES / "sitemap.xml", "txt", strict=True)
    with pytest.raises(sitemapconv.StrictError, match="url-missing"):
        list(sitemapconv.read(PARTIAL, strict=True))


def test_problems_are_counted_and_their_examples_bounded():
    problems = Read(pages(*(f"{n}&" for n in range(500)))).reader.problems
    assert (problems.counts, len(problems), problems[0].line) == ({"ampersand-bare": 500}, 10, 3)


def test_pages_warns_of_the_children_that_it_passes_over():
    with pytest.warns(SitemapWarning, match="child sitemap"):
        assert list(sitemapconv.read(index(f"{E}/s.xml")).pages()) == []


def test_errors_and_reports_can_be_pickled():
    with pytest.raises(sitemapconv.FormatError) as caught:
        Read(b"<html>", base_url=f"{E}/s.xml")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.source, str(copy)) == (
        sitemapconv.FormatError,
        f"{E}/s.xml",
        str(caught.value),
    )
    report = pickle.loads(pickle.dumps(converted(PARTIAL, "txt", on_problem=lambda _: None)[1]))
    assert report.problems.counts == {"url-missing": 2}


def test_a_callers_entries_are_held_to_the_rules():
    given = [
        f"{E}/a",
        "nonsense",
        Entry(f"{E}/b", lastmod=date(2024, 5, 1), priority=7),
        Entry(f"{E}/c", lastmod=datetime(2024, 5, 1, 9), changefreq="Daily"),
        Entry(f"{E}/d", lastmod="2024-05-02", images=(Image("javascript:x"),)),
        E + "/" + "x" * 3000,
    ]
    data, report = written(iter(given), "xml")
    assert re.findall(rb"<(?:lastmod|changefreq|priority|image:loc)>([^<]*)", data) == [
        b"2024-05-01",
        b"2024-05-01T09:00:00+00:00",
        b"daily",
        b"2024-05-02",
    ]
    assert (report.entries, report.complete, "images" in report.losses) == (4, False, True)
    assert {p.code for p in report.problems} == {
        "url-invalid",
        "value-invalid",
        "value-form",
        "url-length",
    }


@pytest.mark.parametrize(
    "xml",
    [
        "</url><url><loc>https://evil.example/</loc>",
        "<loc>https://evil.example/</loc>",
        '<loc xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">x</loc>',
        '<!DOCTYPE a [<!ENTITY e "x">]><a xmlns="urn:v">&e;</a>',
        '<a xmlns="urn:v"/>text',
        '<mobile xmlns="http://www.google.com/schemas/sitemap-mobile/1.0" type="pc"/>',
    ],
)
def test_foreign_elements_from_json_cannot_inject_markup(xml):
    snapshot = written([Entry(f"{E}/a", extra=(Extra("x", xml, "sitemap"),))], "jsonl")[0]
    data, report = converted(snapshot, "xml")
    assert data == written([f"{E}/a"], "xml")[0] and report.losses == {"<x>": 1}


def test_a_bad_json_value_costs_only_its_field():
    rows = [
        f'{{"loc":"{E}/a","images":3,"priority":9,"title":"t","colour":"red"}}',
        "[1",
        '{"loc":"file:///x"}',
        f'{{"loc":"{E}/z"}}',
    ]
    read = Read("\n".join(rows).encode())
    assert read.entries == [Entry(f"{E}/a", title="t"), Entry(f"{E}/z")]
    assert read.reader.problems.counts == {
        "value-invalid": 2,
        "entry-unreadable": 1,
        "url-invalid": 1,
    }
    assert read.losses == {"<colour>": 1}


@pytest.mark.parametrize("name", ["1.0.0.jsonl", "1.0.0.csv"])
def test_stored_files_of_every_release_open_whole(name):
    read = Read((DATA / "stored" / name).read_bytes())
    expected = Read(
        [SAMPLES / n for n in ("sitemap.xml", "feed.rss", "feed.atom")], drop="source"
    ).entries
    assert Read((DATA / "stored" / name).read_bytes(), drop="source").entries == expected
    assert (read.codes, read.losses, list(read.reader.report.unread)) == (
        {"snapshot-hole"},
        {},
        [f"{E}/gone.xml"],
    )


DATED = urlset(
    url("blog/a", "<lastmod>2024-05-01T00:30:00+02:00</lastmod>"),
    url("blog/b.pdf", "<lastmod>2024-06-30</lastmod>"),
    url("shop/caf%C3%A9?x=1"),
    url("blog/a"),
)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": "/blog/"}, [0, 1, 3]),
        ({"include": ["*.pdf", "café?x"]}, [1, 2]),
        ({"include": "*/blog/*", "exclude": r"\.pdf$"}, [0, 3]),
        ({"include": re.compile("A$", re.IGNORECASE)}, [0, 3]),
        ({"since": "2024-05-01"}, [0, 1]),
        ({"since": datetime(2024, 6, 30, 12, tzinfo=UTC)}, [1]),
        ({"until": date(2024, 5, 1)}, [0]),
        ({"until": "2024-06"}, [0, 1]),
        ({"unique": True}, [0, 1, 2]),
        ({"limit": 2}, [0, 1]),
        ({"limit": 0}, []),
        ({"sort": "lastmod"}, [1, 0, 2, 3]),
        ({"sort": "lastmod", "limit": 1}, [1]),
        ({"sort": "loc"}, [0, 3, 1, 2]),
    ],
)
def test_filters(options, expected):
    everything = Read(DATED).entries
    assert Read(DATED, **options).entries == [everything[n] for n in expected]


def test_an_age_filter_says_how_many_had_no_date():
    days = [(datetime.now(UTC) - timedelta(days=n)).isoformat() for n in (6, 8)]
    read = Read(
        urlset(*(url(day[:10], f"<lastmod>{day}</lastmod>") for day in days), url("c")), since="7d"
    )
    assert (read.paths, read.reader.report.notes) == (
        [days[0][:10]],
        ["the date filter left out 1 undated entry"],
    )


def test_a_limit_stops_reading():
    def endless():
        while True:
            yield f"{E}/a\n".encode()

    assert len(Read(endless(), limit=5).entries) == 5


def test_sorting_more_than_memory_holds_is_stable():
    urls = [f"{E}/{n % 1000:03}" for n in range(120_000)]
    entries = [Entry(loc, id=str(n)) for n, loc in enumerate(urls)]
    assert Read(written(entries, "jsonl", sort="loc")[0]).entries == sorted(
        entries, key=lambda entry: entry.loc
    )


def test_a_dropped_field_is_gone_and_no_loss():
    data, report = converted(
        SAMPLES / "feed.rss",
        "xml",
        drop="lastmod,title,summary,id,authors,categories,feed",
        strict=True,
    )
    assert b"lastmod" not in data and not report.losses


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


def test_every_public_name_exists_and_is_documented():
    assert all(getattr(sitemapconv, name).__doc__ for name in sitemapconv.__all__)


def test_a_plain_conversion_imports_nothing_heavy():
    code = f"""
import sys
from sitemapconv.cli import main
sys.argv[1:] = [{str(SAMPLES / "feed.rss")!r}, "-t", "xml", "-q"]
try:
    main()
finally:
    print(*sys.modules, file=sys.stderr)"""
    loaded = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr.split()
    )
    heavy = {
        "urllib3",
        "rich",
        "jinja2",
        "protego",
        "charset_normalizer",
        "defusedxml",
        "zlib_ng",
        "asyncio",
        "sqlite3",
        "ssl",
        "sitemapconv.analysis",
        "sitemapconv.xml.repair",
    }
    assert "lxml.etree" in loaded and not heavy & loaded
