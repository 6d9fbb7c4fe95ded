"""The guarantees, on generated input. Hypothesis is seeded, so a run always does the same."""

import gzip
import html
import io
import random

import feedparser
import fuzz
import pytest
from helpers import (
    SAMPLES,
    Read,
    chunked,
    converted,
    item,
    needs_shared,
    outcome,
    rss,
    schema_errors,
    url,
    urlset,
    written,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict, replace
from strategies import entry_lists

import sitemapconv
from sitemapconv.formats import FORMATS, WRITABLE
from sitemapconv.model.entries import CONTENT_FIELDS, Record
from sitemapconv.values.fields import URL_FIELDS
from sitemapconv.values.text import html_to_text
from sitemapconv.values.urls import encode_url, normalise

ASKED_FOR = {"html": "html"}
# The others are snapshots, which are shown below to give back just what JSON Lines does.
AS_TEXT = [name for name in WRITABLE if not FORMATS[name].magic]


def read_as(data, format):
    return Read(data, format=ASKED_FOR.get(format))


def as_pages(entries, *formats):
    """The links of an HTML page are read as pages: each comes once, without its fragment."""
    if "html" not in formats:
        return entries
    entries = [replace(entry, loc=entry.loc.partition("#")[0]) for entry in entries]
    return list({normalise(entry.loc): entry for entry in entries}.values())


def by_url(entries):
    """Lists of links are grouped by section, so their order is not the source's."""
    return sorted(entries, key=lambda entry: encode_url(entry.loc))


def plain(value, name=""):
    """A value with its URLs encoded, as the XML formats write them."""
    if isinstance(value, Record):
        return {
            key: plain(inner, key)
            for key, inner in asdict(value).items()
            if inner not in (None, ())
        }
    if isinstance(value, tuple):
        return [plain(inner, name) for inner in value]
    return encode_url(value) if name in URL_FIELDS and value else value


def is_implied(field, before, after):
    value = getattr(before, field)
    if field in ("summary", "content") and field in after.html and field not in before.html:
        return html.unescape(getattr(after, field)) == value
    if field in ("summary", "content") and field in before.html:
        return field not in after.html and html_to_text(value) == (getattr(after, field) or "")
    implied_by = {
        "id": before.loc,
        "published": before.lastmod or after.lastmod,
        "title": before.news and before.news.title,
    }
    return value == implied_by.get(field) or (
        field == "title" and before.news and before.news.title is None
    )


@pytest.mark.parametrize("second", AS_TEXT)
@pytest.mark.parametrize("first", AS_TEXT)
@settings(max_examples=settings.default.max_examples // 8)
@given(entry_lists)
@pytest.mark.slow
def test_each_field_survives_or_is_reported(first, second, entries):
    entries = as_pages(entries, first, second)
    source = written(entries, first)[0]
    before = [replace(entry, kind="page") for entry in read_as(source, first).entries]
    data, report = converted(
        before if first == "index" else source, second, source_format=ASKED_FOR.get(first)
    )
    after = read_as(data, second).entries
    if "links" in (FORMATS[first].family, FORMATS[second].family):
        entries, before, after = map(by_url, (entries, before, after))
    assert [encode_url(e.loc) for e in after] == [encode_url(e.loc) for e in entries]
    check_fields(before, after, report)


@pytest.mark.parametrize("format", WRITABLE)
@given(entry_lists)
@pytest.mark.slow
def test_each_field_of_a_callers_entry_survives_or_is_reported(format, entries):
    entries = as_pages(entries, format)
    data, report = written(entries, format)
    read = read_as(data, format)
    assert read.codes == set() and read.losses == {}
    order = by_url if FORMATS[format].family == "links" else list
    check_fields(order(entries), order(read.entries), report)


def check_fields(before, after, report):
    reported = {
        "extra" if name[0] == "<" else name.partition(".")[0]
        for name in (*report.losses, *report.made_up)
    }
    assert len(before) == len(after)
    for old, new in zip(before, after):
        for field in set(CONTENT_FIELDS) - reported:
            value = getattr(old, field)
            assert (
                value in (None, ())
                or plain(value) == plain(getattr(new, field))
                or is_implied(field, old, new)
            ), field


@pytest.mark.parametrize("format", ["jsonl", "xlsx", "parquet"])
@given(entry_lists)
@pytest.mark.slow
def test_a_snapshot_holds_everything(format, entries):
    data, report = written(entries, format)
    assert repr(Read(data).entries) == repr([replace(entry) for entry in entries]).replace(
        ", fold=1", ""
    )
    assert not report.losses


@needs_shared
@given(entry_lists)
@pytest.mark.slow
def test_xml_is_valid_whatever_was_given(entries):
    assert schema_errors(written(entries, "xml", drop="extra")[0]) == []
    assert schema_errors(written(entries, "index")[0]) == []


@pytest.mark.parametrize("format", ["rss", "atom"])
@given(entry_lists)
@pytest.mark.slow
def test_feeds_are_valid_whatever_was_given(format, entries):
    data = written(entries, format)[0]
    feed = feedparser.parse(io.BytesIO(data))
    assert not feed.bozo and len(feed.entries) == len(entries)
    # A valid feed may still describe a video less fully than a search engine wants.
    errors = {finding.code for finding in sitemapconv.validate(data) if finding.severity == "error"}
    assert not [code for code in errors if not code.startswith(("video-", "element-missing"))]


@pytest.mark.parametrize("format", WRITABLE)
@settings(max_examples=settings.default.max_examples // 6)
@given(entry_lists, st.booleans())
@pytest.mark.slow
def test_chunk_size_changes_nothing(format, entries, compress):
    data = written(entries, format, gzip=compress)[0]
    one, *others = (outcome(chunked(data, n), format=ASKED_FOR.get(format)) for n in (1, 7, 65536))
    assert others == [one, one]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_selecting_columns_gives_what_walking_gives(seed):
    """Small chunks are always walked; large ones are selected, on two threads."""
    choose = random.Random(seed)
    parts = [
        "<lastmod>2024-05-01</lastmod>",
        "<priority>0.5</priority>",
        "<image:image><image:loc>https://example.com/i</image:loc><image:title/></image:image>",
        "<xhtml:link rel='alternate' hreflang='de' href='https://example.com/de'/>",
        "<xhtml:link rel='alternate' media='print' href='/p'/>",
        "<video:video><video:tag>a</video:tag><video:player_loc autoplay='1'>https://example.com/v</video:player_loc></video:video>",
        "<v:x xmlns:v='urn:v'><y a='1'/></v:x>",
        "<changefreq>Daily<b/></changefreq>",
    ]
    odds = [choose.choice([0, 0.0005, 0.5, 1, 1]) for _ in parts[:-1]] + [0.0002]
    data = urlset(
        *(
            url(str(n), "".join(p for p, odd in zip(parts, odds) if choose.random() < odd))
            for n in range(6000)
        )
    )
    assert outcome(data) == outcome(chunked(data, 4000))


@pytest.mark.parametrize(
    ("data", "end"),
    [
        (
            urlset(
                url("é"),
                f"<!-- {url('no')} -->",
                url("b", "<v:x xmlns:v='urn:v'><![CDATA[</url>]]></v:x><priority>1</priority>"),
                url("c"),
            ),
            b"</url>\n",
        ),
        (
            rss(
                item("a", f"<description><![CDATA[{item('no')}]]></description>"),
                item("b", f"<description>{item('no')}</description>"),
                item("c"),
            ),
            b"</item>\n",
        ),
        ((SAMPLES / "feed.atom").read_bytes(), b"</entry>\n"),
        ((SAMPLES / "snapshot.jsonl").read_bytes(), b'xml"}\n'),
    ],
    ids=["xml", "rss", "atom", "jsonl"],
)
@pytest.mark.slow
def test_a_document_cut_anywhere_gives_the_whole_entries_before_the_cut(data, end):
    whole = Read(data).entries
    ends = [at + len(end) - 1 for at in range(len(data)) if data.startswith(end, at)]
    assert len(ends) == len(whole)
    for cut in range(len(data.rstrip())):
        expected = whole[: sum(end <= cut for end in ends)]
        try:
            read = Read(data[:cut])
        except sitemapconv.SitemapError:
            assert expected == []
        else:
            assert read.entries == expected, cut
            assert not read.complete or (
                data[:1] == b"{" and cut - data[:cut].endswith(b"\n") in ends
            )


@pytest.mark.parametrize(
    "make", [lambda *paths: urlset(*paths), lambda *paths: rss(*paths)], ids=["xml", "rss"]
)
@pytest.mark.slow
def test_damage_inside_one_entry_changes_no_other(make):
    is_feed = b"<rss" in make()
    record = (
        (lambda p: item(p, "<title>Größe</title>"))
        if is_feed
        else (lambda p: url(p, "<lastmod>2024-05-01</lastmod>"))
    )
    data = make(record("é"), record("middle"), record("ü"), record("z"))
    first, _, *rest = Read(data).entries
    start = data.index(record("middle").encode())
    choose = random.Random(1)
    junk = [
        b"",
        b"&",
        b"<",
        b">",
        b'"',
        b"\0",
        b"\xff",
        b"\xc3",
        b"<b>",
        b"</b>",
        b"]]>",
        b"<![CDATA[",
        b"<?x ",
        b"<url>",
        b"</url>",
        b"<item>",
        b"</item>",
        b"<a:b>",
    ]
    for _ in range(1500):
        at = start + choose.randrange(len(record("middle").encode()))
        end = min(at + choose.choice([0, 0, 1, 5, 30]), start + len(record("middle").encode()))
        damaged = data[:at] + choose.choice(junk) + data[end:]
        read = Read(damaged)
        assert [read.entries[0], *read.entries[-2:]] == [first, *rest], damaged
        assert len(read.entries) >= 4 or not read.complete, damaged


@given(st.binary(max_size=200), st.sampled_from([None, *WRITABLE, "robots"]), st.booleans())
def test_arbitrary_bytes_raise_only_our_error(data, format, compress):
    try:
        read = Read(gzip.compress(data) if compress else data, format=format)
    except sitemapconv.SitemapError as error:
        assert error.reason and str(error).isprintable()
    else:
        assert read.entries == [] and format, "bytes without a URL have no format of their own"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_mutated_files_keep_the_guarantees(seed):
    choose = random.Random(seed)
    assert sum(fuzz.check(fuzz.mutate(choose)) for _ in range(250)) > 100
