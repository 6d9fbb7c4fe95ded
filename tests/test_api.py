"""The public calls, as a program uses them."""

import gzip
import inspect
import io
import pickle
import pydoc
import re
import subprocess
import sys
import typing
import warnings
from collections import deque
from datetime import date, datetime

import pandas
import pytest
from helpers import SAMPLES, E, Read, chunked, converted, index, pages, run, url, urlset, written

import sitemapconv
from sitemapconv import Entry, Image, SitemapWarning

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


def test_every_type_that_a_call_takes_or_returns_is_exported():
    def types_in(hint):
        yield from (hint,) if isinstance(hint, type) else ()
        for inner in hint if isinstance(hint, list) else typing.get_args(hint):
            yield from types_in(inner)

    public = [getattr(sitemapconv, name) for name in sitemapconv.__all__]
    calls = [value for value in public if inspect.isfunction(value)]
    classes = [value for value in public if isinstance(value, type)]
    for members in map(vars, classes):
        calls += [m.fget for m in members.values() if isinstance(m, property)]
    hints = [hint for cls in classes for hint in typing.get_type_hints(cls).values()]
    for signature in map(inspect.signature, calls):
        hints += [
            signature.return_annotation,
            *(p.annotation for p in signature.parameters.values()),
        ]
    ours = {t for hint in hints for t in types_in(hint) if t.__module__.startswith("sitemapconv")}
    assert len(ours) > 25 and ours - set(classes) == set()


@pytest.mark.parametrize("name", "read aread discover stats diff validate convert Parser".split())
def test_help_shows_the_keywords(name):
    text = pydoc.plain(pydoc.render_doc(getattr(sitemapconv, name)))
    assert "date_order: Optional[Literal['dmy', 'mdy']] = None" in text.replace(
        "Literal['dmy', 'mdy'] | None", "Optional[Literal['dmy', 'mdy']]"
    )
    assert "base_url: Where the source is served" in text and "**options" not in text


@pytest.mark.parametrize("holder", [list, set, iter, deque, dict.fromkeys, pandas.Series])
def test_a_string_is_a_source_whatever_holds_it(holder):
    names = [str(SAMPLES / "feed.rss"), str(SAMPLES / "urls.txt")]
    expected = sorted(Read(names).locs)
    assert sorted(Read(converted(holder(names), "jsonl")[0]).locs) == expected
    assert sorted(Read(holder(names)).locs) == expected


def test_messages_name_keywords_in_the_library_and_flags_in_the_command():
    data = urlset(url("a"), "<url><loc>/b</loc></url>")
    assert Read(data).problems[0].message.endswith("give base_url=")
    assert "give --base-url" in run(input=data).err


@pytest.mark.parametrize(
    ("call", "keyword"),
    [
        (lambda **given: sitemapconv.read(b"", **given), "jobs"),
        (lambda **given: sitemapconv.discover("x", **given), "include"),
        (lambda **given: sitemapconv.validate(b"", **given), "unique"),
        (lambda **given: sitemapconv.diff(b"", b"", **given), "skip_old_sitemaps"),
        (lambda **given: sitemapconv.redirects(b"", b"", **given), "unique"),
        (lambda **given: sitemapconv.iter_bytes([], **given), "allow_incomplete"),
        (lambda **given: sitemapconv.watch("x.test", state="x", **given), "limit"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused_by_name(call, keyword):
    with pytest.raises(sitemapconv.OptionError, match=f"{keyword}= does not apply to"):
        call(**{keyword: 1})


SET = SAMPLES / "sitemap-index.xml"


@pytest.mark.parametrize("adapt", [lambda r: r, list, lambda r: (e for e in r)])
def test_the_analyses_take_any_iterable_of_entries(adapt):
    def entries(source):
        return adapt(sitemapconv.read(source))

    figures = sitemapconv.stats(entries(SET))
    assert (figures.urls, figures.sections) == (7, sitemapconv.stats(SET).sections)
    result = sitemapconv.diff(entries(pages("a", "b")), entries(pages("b", "c")))
    assert [(c.change, c.loc[-1]) for c in result] == [("removed", "a"), ("added", "c")]
    assert sitemapconv.validate(entries(pages("a", "b", "a"))).counts == {"url-duplicate": 1}


def test_the_first_item_tells_entries_from_sources():
    assert sitemapconv.stats(sitemapconv.Entry(f"{E}/{n}") for n in range(3)).urls == 3
    assert sitemapconv.stats(iter(chunked(pages("a"), 9))).urls == 1
    assert sitemapconv.stats(SAMPLES.glob("feed.*")).urls == 7
    assert sitemapconv.stats([]).urls == 0


def test_entries_keep_their_documents_through_a_generator():
    as_text = (entry for entry in sitemapconv.read(converted(SET, "txt")[0]))
    assert not sitemapconv.diff(sitemapconv.read(SET), as_text)
    cut_off = (entry for entry in sitemapconv.read(pages("a", "b")[:-20]))
    result = sitemapconv.diff(pages("a", "b"), cut_off)
    assert (result.removed, result.unknown, result.complete) == (0, 1, False)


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
        "pycurl",
        "rich",
        "jinja2",
        "protego",
        "charset_normalizer",
        "defusedxml",
        "zlib_ng",
        "xxhash",
        "asyncio",
        "sqlite3",
        "ssl",
        "sitemapconv.jobs.stats.counting",
        "idna",
        "webencodings",
        "sitemapconv.formats.xml.repair",
    }
    assert "lxml.etree" in loaded and not heavy & loaded
