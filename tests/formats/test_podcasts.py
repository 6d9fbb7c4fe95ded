"""Foreign elements can be looked up, and those of iTunes fill what an episode lacks."""

import pytest
from helpers import DATA, E, Read, converted, item, read_every_way, rss, url, urlset, written
from msgspec.structs import replace

from sitemapconv import Author, Entry, Extra, Image

ITUNES = "http://www.itunes.com/dtds/podcast-1.0.dtd"
EPISODE = f"""<title>One</title><itunes:author>Ann</itunes:author>
<itunes:summary>Tides &amp; moons</itunes:summary><itunes:image href="{E}/one.jpg"/>
<itunes:duration> 12:30 </itunes:duration>"""


def podcast(episode=EPISODE, head="", prefix="itunes", namespace=ITUNES):
    data = rss(item("a", episode), head=f"<title>T</title><link>{E}/</link>{head}")
    declaration = f'<rss xmlns:{prefix}="{namespace}"'
    return data.replace(b"itunes:", f"{prefix}:".encode()).replace(b"<rss", declaration.encode())


@pytest.mark.parametrize(
    ("prefix", "namespace"),
    [("itunes", ITUNES), ("i", ITUNES), ("itunes", "https://www.itunes.com/DTDs/Podcast-1.0.dtd")],
)
def test_a_well_known_prefix_works_whatever_the_document_chose(prefix, namespace):
    (entry,) = Read(podcast(prefix=prefix, namespace=namespace)).entries
    for name in ("itunes:duration", f"{prefix}:duration", f"{{{namespace}}}duration", "duration"):
        assert entry.find(name).text == "12:30"
    assert entry.find("itunes:image").attributes == {"href": f"{E}/one.jpg"}
    assert (entry.find("itunes:season"), entry.find_all("podcast:duration")) == (None, [])


def test_a_well_known_prefix_that_stands_for_something_else_is_not_taken_for_it():
    (entry,) = Read(podcast(namespace="urn:other")).entries
    assert (entry.find("itunes:duration"), entry.authors) == (None, ())
    assert entry.find("{urn:other}duration").text == "12:30"


def test_a_prefix_that_was_never_declared_is_found():
    (entry,) = Read(rss(item("a", "<podcast:season>2</podcast:season>"))).entries
    assert entry.find("podcast:season").text == "2"


def test_a_feeds_details_and_their_children_are_found():
    head = """<itunes:owner><itunes:name>Ann</itunes:name></itunes:owner>
    <itunes:category text="Arts"><itunes:category text="Books"/></itunes:category>
    <itunes:category text="Science"/>"""
    feed = Read(podcast(head=head, prefix="i")).reader.feed
    assert feed.find("itunes:owner").find("itunes:name").text == "Ann"
    arts, science = feed.find_all("itunes:category")
    assert [child.attributes["text"] for child in arts.children] == ["Books"]
    assert (science.attributes, science.text, science.children) == ({"text": "Science"}, None, ())


def test_a_sitemaps_foreign_elements_are_found():
    (entry,) = Read(urlset(url("a", '<v:price xmlns:v="urn:v">9</v:price>'))).entries
    assert entry.find("v:price").text == "9"


@pytest.mark.parametrize("xml", ["<x>", '<!DOCTYPE x [<!ENTITY e "a">]><x>&e;</x>', "\ud800<"])
def test_stored_text_that_is_no_element_is_not_found(xml):
    assert Entry(E, extra=(Extra("x", xml, "feed"),)).find("x") is None


def test_an_episode_takes_what_it_lacks_from_itunes():
    (entry,) = read_every_way(podcast()).entries
    assert (entry.authors, entry.images) == ((Author("Ann"),), (Image(f"{E}/one.jpg"),))
    assert (entry.summary, entry.html) == ("Tides & moons", ())


def test_a_summary_with_markup_is_html():
    (entry,) = Read(podcast("<itunes:summary><![CDATA[<p>Hi</p>]]></itunes:summary>")).entries
    assert (entry.summary, entry.html) == ("<p>Hi</p>", ("summary",))


def test_an_episodes_own_elements_win_and_are_written_back_even_if_they_say_the_same():
    own = f"""<dc:creator>Ann</dc:creator><description>Own</description>
    <media:thumbnail url="{E}/own.jpg"/>"""
    (entry,) = Read(podcast(EPISODE + own)).entries
    assert (entry.summary, entry.images) == ("Own", (Image(f"{E}/own.jpg"),))
    assert b"<dc:creator>Ann</dc:creator>" in converted(podcast(EPISODE + own), "rss")[0]


@pytest.mark.parametrize("format", ["rss", "atom"])
@pytest.mark.parametrize("snapshot", ["rss", "jsonl", "csv", "xlsx", "parquet"])
def test_nothing_is_written_twice(snapshot, format):
    data = converted(converted(podcast(), snapshot)[0], format)[0]
    assert [data.count(text) for text in (b"Ann", b"Tides", b"one.jpg")] == [1, 1, 1]
    (before,), (after,) = Read(podcast()).entries, Read(data).entries
    for field in ("authors", "summary", "images", "extra"):
        assert getattr(after, field) == getattr(before, field)


@pytest.mark.parametrize("name", ["podcast.jsonl", "podcast.parquet"])
def test_a_stored_episode_opens_whole(name):
    (entry,) = Read(DATA / "stored" / name).entries
    assert replace(entry, source=None) == Read(podcast()).entries[0]


def test_a_field_that_was_changed_is_written():
    (entry,) = Read(podcast()).entries
    data = written([replace(entry, summary="Edited")], "rss")[0]
    assert Read(data).entries[0].summary == "Edited"


def test_a_feed_that_has_moved_says_so():
    read = read_every_way(podcast(head=f"<itunes:new-feed-url> {E}/new </itunes:new-feed-url>"))
    (problem,) = read.problems
    assert (problem.code, problem.effect, read.complete) == ("feed-moved", "note", True)
    assert f"'{E}/new'" in problem.message
    assert read.reader.feed.find("itunes:new-feed-url").text == f"{E}/new"


def test_a_feed_that_is_read_at_its_new_address_has_not_moved():
    data = podcast(head=f"<itunes:new-feed-url>{E}/new</itunes:new-feed-url>")
    assert Read(data, base_url=f"{E}/new").problems == []
