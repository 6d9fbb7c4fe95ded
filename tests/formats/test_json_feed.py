import json

import pytest
from helpers import SAMPLES, E, Read, converted, read_every_way, written

import sitemapconv
from sitemapconv import Author, Enclosure, Entry, FeedInfo, Image, Limits

VERSION = "https://jsonfeed.org/version/1.1"


def feed(*items, indent=None, **details):
    return json.dumps({"version": VERSION, **details, "items": items}, indent=indent).encode()


def test_the_sample_is_read():
    read = read_every_way((SAMPLES / "feed.json").read_bytes())
    first, second = read.entries
    assert (read.reader.format, read.codes, read.losses) == ("jsonfeed", set(), {})
    assert (first.id, first.html, first.categories) == ("post-2", ("content",), ("vegetables",))
    assert first.lastmod.isoformat() == "2024-05-02T08:00:00+02:00"
    assert first.images == (Image(f"{E}/images/beans.jpg"),)
    assert second.enclosures == (Enclosure(f"{E}/audio/cassis.mp3", "audio/mpeg"),)
    assert read.reader.feed.authors == (Author("The editors"),)


@pytest.mark.parametrize(
    "respell",
    [
        lambda data: json.dumps(data),
        lambda data: json.dumps(data, indent="\t").replace("\n", "\r\n"),
        lambda data: "\ufeff\n" + json.dumps(data, sort_keys=True).replace("/", "\\/"),
    ],
)
def test_any_spelling_gives_the_same(respell):
    data = (SAMPLES / "feed.json").read_bytes()
    assert read_every_way(respell(json.loads(data)).encode()).entries == Read(data).entries


def test_version_1_and_what_no_field_holds():
    item = {"id": 7, "url": "/a", "author": {"name": "N", "avatar": "x"}, "external_url": E}
    read = Read(feed(item, version="https://jsonfeed.org/version/1", home_page_url=E, expired=True))
    assert [(e.loc, e.id, e.authors) for e in read.entries] == [(f"{E}/a", "7", (Author("N"),))]
    assert read.losses == {"<authors.avatar>": 1, "<external_url>": 1, "<expired>": 1}


def test_a_bad_item_costs_only_itself():
    good = {"url": f"{E}/b", "title": ["x"], "date_published": "soon"}
    read = Read(feed({"id": f"{E}/a"}, 3, {"id": "x"}, good))
    assert read.paths == ["a", "b"] and not read.complete
    assert [(p.line, p.code) for p in read.problems] == [
        *((1, "link-missing"), (2, "entry-unreadable"), (3, "url-missing")),
        *((4, "date-invalid"), (4, "value-invalid")),
    ]


def test_a_feed_that_is_cut_off_or_other_json_is_refused():
    with pytest.raises(sitemapconv.FormatError, match="damaged or cut off"):
        Read(feed({"url": E}, {"url": E})[:-9])
    with pytest.raises(sitemapconv.FormatError, match="JSON with the keys total, items"):
        Read(b'{"total": 1, "items": [{"url": "https://example.com/"}]}')


@pytest.mark.parametrize("filler", [b" " * 2**16, b"0," * 2**11])
def test_a_huge_feed_is_refused_before_its_end(filler):
    def endless():
        yield feed()[:-2]
        yield from [filler] * 20
        pytest.fail("the limit did not stop the reading")

    with pytest.raises(sitemapconv.LimitError, match="whole_bytes"):
        Read(endless(), limits=Limits(whole_bytes=2**20))


def test_one_line_may_be_longer_than_an_entry():
    data = feed(*({"url": f"{E}/{n}"} for n in range(1000)))
    chunks = [data[at : at + 1000] for at in range(0, len(data), 1000)]
    assert len(Read(chunks, limits=Limits(entry_bytes=10_000)).entries) == 1000


def test_output_has_what_the_specification_requires():
    data, report = written([Entry(f"{E}/é", title="a\x9b")], "jsonfeed")
    item = {"id": f"{E}/%C3%A9", "url": f"{E}/%C3%A9", "title": "a\x9b", "content_text": ""}
    assert json.loads(data) == {"version": VERSION, "items": [item], "title": "example.com"}
    assert set(report.made_up) == {"id", "feed.title"} and b"\xc2\x9b" not in data
    assert json.loads(written([], "jsonfeed", feed=FeedInfo("T"))[0])["items"] == []


def test_a_feeds_details_survive_or_are_counted():
    data, report = converted(SAMPLES / "feed.atom", "jsonfeed")
    assert Read(data).reader.feed.title == Read(SAMPLES / "feed.atom").reader.feed.title
    assert {"feed.id", "feed.updated"} <= set(report.losses)


@pytest.mark.parametrize(("name", "format"), [("feed.json", "jsonfeed"), ("llms.txt", "llms")])
def test_a_name_gives_the_format(folder, name, format):
    assert sitemapconv.write([E], name).format == Read(name).reader.format == format


@pytest.mark.parametrize("type", ["application/feed+json", "application/json"])
def test_discovery_finds_it(site, type):
    site.routes["/"] = f'<html><link rel="alternate" type="{type}" href="/f.json">'.encode()
    site.routes["/f.json"] = feed({"url": f"{E}/a"})
    assert Read(site.url).paths == ["a"]


@pytest.mark.parametrize("other", [b'{"name": "x"}', b'[{"title": "a"}]', b'{"items": [1]}'])
@pytest.mark.parametrize("feeds", [False, True])
def test_other_json_that_a_page_links_to_is_no_lost_feed(site, other, feeds):
    link = '<link rel="alternate" type="application/json" href="/{}.json">'
    home = f"<html>{link.format('index')}{link.format('f')}".encode()
    site.routes = {"/": home, "/index.json": other, "/f.json": (SAMPLES / "feed.json").read_bytes()}
    read = Read(site.url, feeds=feeds)
    assert len(read.entries) == 2 and read.complete


@pytest.mark.parametrize(
    ("written_as", "title"),
    [
        (rb"a\udfc6b", "a\ufffdb"),
        (rb"a \ud83c", "a \ufffd"),
        (b"a\n\tb \\ud83c\\udfc6", "a\n\tb 🏆"),
    ],
)
def test_a_string_that_json_forbids_costs_no_item(written_as, title):
    data = feed({"id": 1, "url": f"{E}/a", "title": "*"}, {"url": f"{E}/b"}, title="*")
    read = read_every_way(data.replace(b"*", written_as))
    assert (read.paths, read.codes) == (["a", "b"], {"json-malformed"})
    assert (read.entries[0].id, read.entries[0].title, read.reader.feed.title) == (
        "1",
        title,
        title,
    )


@pytest.mark.parametrize("damage", [rb"\udfc6", b"\n"])
def test_such_a_string_is_no_url(damage):
    read = Read(feed({"url": f"{E}/a*a"}, {"url": f"{E}/b"}).replace(b"*", damage))
    assert (read.paths, read.complete) == (["b"], False)


def test_lenient_reading_has_the_same_limit():
    data = feed({"url": E, "title": "*", "x": [[[[[[[[]]]]]]]] * 5000}).replace(b"*", b"\n")
    with pytest.raises(sitemapconv.LimitError, match="whole_bytes"):
        Read(data, limits=Limits(whole_bytes=2**20))


def test_a_zero_byte_at_the_start_is_damage_and_no_sign_of_utf16():
    with pytest.raises(sitemapconv.FormatError, match="damaged"):
        Read(b'{\0"items": []}\n', format="jsonfeed")
