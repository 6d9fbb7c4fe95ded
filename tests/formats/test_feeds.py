"""RSS and Atom, and how their fields meet those of sitemaps."""

import io
from datetime import UTC, datetime

import feedparser
import pytest
from helpers import (
    SAMPLES,
    E,
    Read,
    atom,
    converted,
    item,
    pages,
    read_every_way,
    rss,
    run,
    url,
    urlset,
    written,
)

from sitemapconv import Alternate, Author, Enclosure, Entry, Extra, FeedInfo, Image, validate

VIDEO = f"""<media:group><media:content url="{E}/lo.mp4" type="video/mp4"/>
<media:content url="{E}/hi.mp4" type="video/mp4" isDefault="true" duration="61"/>
<media:thumbnail url="{E}/t.jpg"/></media:group>"""


def test_every_field_of_an_rss_item():
    read = Read(
        rss(
            item(
                "a",
                f"""<title>A &lt; B</title><guid isPermaLink="false">7</guid>
                <pubDate>Wed, 01 May 2024 09:00:00 GMT</pubDate>
                <atom:updated>2024-06-01T00:00:00Z</atom:updated>
                <author>ed@example.com (Editors)</author><dc:creator>Desk</dc:creator>
                <category>x</category><category>y</category><description>&lt;p&gt;s</description>
                <content:encoded>plain</content:encoded><comments>{E}/a#c</comments>
                <enclosure url="/a.mp3" length="9" type="audio/mpeg"/>
                <media:thumbnail url="{E}/t.jpg"/>
                <v:x xmlns:v="urn:v">1</v:x>""",
            )
        )
    )
    (entry,) = read.entries
    assert (entry.title, entry.id, entry.summary, entry.content, entry.html) == (
        "A < B",
        "7",
        "<p>s",
        "plain",
        ("summary",),
    )
    assert (entry.published.month, entry.lastmod.month, entry.categories) == (5, 6, ("x", "y"))
    assert entry.authors == (Author("Editors", "ed@example.com"), Author("Desk"))
    assert entry.enclosures == (Enclosure(f"{E}/a.mp3", "audio/mpeg", 9),)
    assert entry.images == (Image(f"{E}/t.jpg"),)
    assert [extra.xml for extra in entry.extra] == ['<v:x xmlns:v="urn:v">1</v:x>']
    assert read.losses == {"<comments>": 1}


def test_atom_text_constructs():
    (entry,) = Read(
        atom(
            f"""<entry><link href="{E}/a"/><title type="html">Q&amp;amp;A</title>
            <summary>a &lt;b&gt;</summary>
            <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">
            <b>x</b> <i>y</i><br/><a/></div></content>
            <source><id>other</id><link href="https://no.example/"/></source></entry>"""
        )
    ).entries
    assert (entry.loc, entry.id, entry.title, entry.summary) == (f"{E}/a", None, "Q&A", "a <b>")
    assert (entry.content, entry.html) == ("<b>x</b> <i>y</i><br/><a></a>", ("content",))


def test_plain_text_stays_text_and_html_stays_html():
    feed = feedparser.parse(io.BytesIO(converted(SAMPLES / "feed.atom", "rss")[0]))
    assert feed.entries[0].summary == "Poles &lt; 2 m are too short."
    assert feed.entries[0].content[0].value == "<p>Hazel outlasts <em>bamboo</em>.</p>"


@pytest.mark.parametrize("guid", ["42", "a b/ü%20", f"{E}/?p=1", "urn:x-guid:7"])
def test_an_id_survives_rss_to_atom_and_back(guid):
    as_atom, report = converted(rss(item("a", f'<guid isPermaLink="false">{guid}</guid>')), "atom")
    assert ("id" in report.losses) == (not guid.startswith("https"))
    assert f'<guid isPermaLink="false">{guid}</guid>'.encode() in converted(as_atom, "rss")[0]


def test_an_id_that_is_no_link_is_never_taken_for_one():
    read = Read(
        rss(
            item("a"),
            f'<item><guid isPermaLink="false">{E}/no</guid></item>',
            "<item><guid>17</guid></item>",
        )
    )
    assert (read.paths, read.reader.problems.counts) == (["a"], {"url-missing": 2})


@pytest.mark.parametrize("format", ["rss", "atom"])
def test_alternates_go_through_feeds_and_the_page_stays_the_link(format):
    data = converted(
        urlset(url("a", f'<xhtml:link rel="alternate" hreflang="de" href="{E}/de"/>')), format
    )[0]
    assert feedparser.parse(io.BytesIO(data)).entries[0].link == f"{E}/a"
    assert [(e.loc, e.alternates) for e in Read(data).entries] == [
        (f"{E}/a", (Alternate(f"{E}/de", "de"),))
    ]


def test_media_rss_becomes_a_video_that_borrows_the_items_text():
    data, report = converted(
        rss(item("a", f"<title>Clip</title><description>&lt;p&gt;On tides</description>{VIDEO}")),
        "xml",
    )
    (video,) = Read(data).entries[0].videos
    assert (video.content_loc, video.duration, video.title, video.description) == (
        f"{E}/hi.mp4",
        61,
        "Clip",
        "On tides",
    )
    assert report.made_up == {"videos.title": 1, "videos.description": 1}


def test_audio_is_no_video_and_is_kept_between_feeds():
    data = converted(rss(item("a", f'<media:content url="{E}/a.mp3" type="audio/mpeg"/>')), "atom")[
        0
    ]
    (entry,) = Read(data).entries
    assert (entry.videos, [extra.name for extra in entry.extra]) == ((), ["media:content"])


def test_a_news_title_and_date_become_the_feeds():
    news = (
        "<news:news><news:publication_date>2024-03-09T10:00:00Z</"
        "news:publication_date><news:title>Tides</news:title></news:news>"
    )
    data, report = converted(urlset(url("a", news)), "rss")
    (entry,) = Read(data).entries
    assert (entry.title, entry.published.day) == ("Tides", 9)
    assert "title" not in report.made_up and "news" in report.losses


def test_feed_details_may_follow_the_items():
    data = rss(
        item("a"),
        "<title>Late</title><v:x xmlns:v='urn:v'/>",
        item("b"),
        "<language>de</language>",
        head="",
    )
    feed = Read(converted(data, "atom")[0]).reader.feed
    assert (feed.title, feed.language, [extra.name for extra in feed.extra]) == (
        "Late",
        "de",
        ["v:x"],
    )


def test_relative_links_resolve_against_base_then_address_then_the_feeds_own_link():
    data = rss(
        "<item><link>a</link></item>",
        '<item xml:base="https://base.example/x/"><link>b</link></item>',
    )
    assert Read(data).locs == [f"{E}/a", "https://base.example/x/b"]
    assert Read(data, base_url="https://at.example/f/rss").locs[0] == "https://at.example/f/a"


def test_what_a_feed_requires_is_made_up_and_reported():
    data, report = converted(
        urlset(url("my-first_post.html"), url("b", "<lastmod>2024-05-01T10:00:00Z</lastmod>")),
        "atom",
    )
    first = Read(data).entries[0]
    assert (first.title, first.lastmod) == ("My first post", datetime(2024, 5, 1, 10, tzinfo=UTC))
    assert report.made_up == {
        "id": 2,
        "title": 2,
        "lastmod": 1,
        "feed.title": 1,
        "feed.id": 1,
        "feed.authors": 1,
        "feed.updated": 1,
    }


def test_the_clock_is_the_last_resort_and_can_be_set():
    done = run("-t", "atom", input=pages("a"), env={"SOURCE_DATE_EPOCH": "86400"})
    assert done.out.count("<updated>1970-01-02T00:00:00+00:00</updated>") == 2


@pytest.mark.parametrize("format", ["rss", "atom"])
def test_feed_details_can_be_set(format):
    done = run(
        "-t",
        format,
        "--title",
        "T & <co>",
        "--link",
        f"{E}/x",
        "--description",
        "D",
        "--author",
        "Ed",
        "--self-url",
        f"{E}/f",
        input=pages("a"),
    )
    feed = Read(done.stdout).reader.feed
    assert (feed.title, feed.link, feed.description, feed.authors, feed.self_url) == (
        "T & <co>",
        f"{E}/x",
        "D",
        (Author("Ed"),),
        f"{E}/f",
    )
    assert "set --" not in done.err


def test_the_old_address_is_not_the_new_feeds_own():
    assert Read(converted(SAMPLES / "feed.rss", "atom")[0]).reader.feed.self_url is None
    assert (
        Read(converted(SAMPLES / "feed.rss", "rss", feed=FeedInfo("New"))[0]).reader.feed.self_url
        == f"{E}/feed.rss"
    )


def test_a_feed_larger_than_memory_holds_is_whole():
    data = converted(
        urlset(*(url(f"{n}/" + "x" * 200) for n in range(9000))),
        "atom",
        feed=FeedInfo(updated=datetime(2024, 1, 2, tzinfo=UTC)),
    )[0]
    entries = Read(data).entries
    assert (
        len(data) > 2**22
        and len(entries) == 9000
        and {entry.lastmod.day for entry in entries} == {2}
    )


def test_a_rewrite_reaches_all_of_media_rss():
    media = (
        f'<media:content medium="image" url="{E}/i.jpg"/><media:thumbnail url="{E}/t.jpg"/>'
        f'<media:content medium="audio" url="{E}/a.mp3?a&amp;b"/>'
    )
    data, _ = converted(rss(item("a", media)), "rss", rewrite={E: "https://new.example"})
    assert E.encode() not in data and b"https://new.example/a.mp3?a&amp;b" in data


def test_a_base_that_html_needs_and_markup_in_a_subtitle_are_reported():
    def losses(src):
        content = f'<content type="html" xml:base="{E}/x/">&lt;img src="{src}"></content>'
        head = '<subtitle type="html">&lt;b>Bold&lt;/b></subtitle>'
        return Read(atom(f'<entry><link href="{E}/a"/>{content}</entry>', head=head)).losses

    assert losses("i.png") == {"<markup in subtitle>": 1, "<xml:base of content>": 1}
    assert losses(f"{E}/i.png") == {"<markup in subtitle>": 1}


def test_an_empty_category_is_not_written():
    data, _ = converted(f'{{"loc":"{E}/a","categories":["","c"]}}'.encode(), "atom")
    assert data.count(b"<category") == 1


ADDRESSES = {
    "original": f'<f:origLink xmlns:f="urn:f">{E}/original</f:origLink>',
    "link": f"<link>{E}/link</link>",
    "guid": f"<guid>{E}/guid</guid>",
    "id": f"<atom:id>{E}/id</atom:id>",
    "enclosure": f'<enclosure url="{E}/enclosure"/>',
}


def test_the_order_in_which_an_address_is_chosen():
    parts = list(ADDRESSES.values())
    items = (f"<item>{''.join(reversed(parts[n:]))}</item>" for n in range(len(parts)))
    read = read_every_way(rss(*items))
    assert (read.paths, read.complete) == (list(ADDRESSES), True)
    assert [p.line for p in read.problems if p.code.startswith("link-")] == [3, 6, 7]


def test_what_is_no_address_of_an_entry():
    entries = (
        "<id>tag:example.com,2024:1</id>",
        "<id>urn:x-guid:https%3A%2F%2Fexample.com%2F</id>",
    )
    read = Read(atom(*(f"<entry>{e}</entry>" for e in (*entries, f"<id>{E}/z</id>"))))
    assert (read.paths, read.complete) == (["z"], False)
    assert Read(rss(item("a", "<feedburner:origLink>none</feedburner:origLink>"))).paths == ["a"]


def test_a_podcast_without_links_is_valid():
    episode = f'<item><title>1</title><enclosure url="{E}/1.mp3" length="1" type="a/b"/></item>'
    assert validate(rss(episode)).ok


@pytest.mark.parametrize(
    ("markup", "title", "code"),
    [
        ("<title>&#x93;a&#x94; &#128;</title>", "“a” €", "reference-windows"),
        (
            "<title>a&amp;#146;s &amp;eacute; &amp;copy=1 &amp;x;</title>",
            "a’s é &copy=1 &x;",
            "title-escaped",
        ),
        ("<title>&lt;![CDATA[ a ]]&gt;</title>", "a", "cdata-escaped"),
        ("<title><![CDATA[a[b[0]]> & c]]></title>", "a[b[0]]> & c", "markup-malformed"),
        ("<title>é &#xD83D;&#xDE09;</title>", "é 😉", "markup-malformed"),
        ("<title/><media:title>a</media:title>", "a", "title-missing"),
        ("<media:group><media:title>a</media:title></media:group>", "a", "title-missing"),
        ("<title>a</title><media:title>b</media:title>", "a", None),
        ("<atom:title>&amp;amp;</atom:title>", "&amp;", None),
    ],
)
def test_titles_as_generators_write_them(markup, title, code):
    read = read_every_way(rss(item("a", markup), item("z")))
    assert (read.entries[0].title, read.codes) == (title, {code} - {None})


@pytest.mark.parametrize("title", ["Write &amp; or &#38;", "<![CDATA[a]]>", "R&D; a < b"])
def test_an_rss_title_about_escaping_survives(title):
    read = Read(written([Entry(f"{E}/a", title=title)], "rss")[0])
    assert (read.entries[0].title, read.codes) == (title, set())


@pytest.mark.parametrize("format", ["rss", "atom", "xml"])
def test_no_c1_control_is_written(format):
    text = "a\x9b31m\x85"
    extra = tuple(
        Extra("v:x", f'<v:x xmlns:v="urn:v" a="{text}">&#155;</v:x>', family)
        for family in ("feed", "sitemap")
    )
    entry = Entry(
        f"{E}/a",
        title=text,
        id=f"x:{text}",
        categories=(text,),
        images=(Image(f"{E}/i", text),),
        extra=extra,
    )
    data, report = written([entry], format, feed=FeedInfo(title=text) if format != "xml" else None)
    assert not {"\x9b", "\x85"} & set(data.decode()) and b"a31m" in data
    assert any("image" in name for name in report.losses)


@pytest.mark.parametrize("guid", ["id:100%", "id:%zz", "id:a[1]", "id:a#b#c", "id:\x9b"])
def test_a_guid_that_only_looks_like_an_iri_is_wrapped(guid):
    data = written([Entry(f"{E}/a", id=guid)], "atom")[0]
    assert b"<id>urn:x-guid:id%3A" in data and Read(data).entries[0].id == guid


def test_base64_content_is_decoded_or_reported():
    content = '<content type="text/html" mode="base64">PGI+aGk8L2I+</content>'
    summary = '<summary mode="base64">/w==</summary>'
    read = read_every_way(atom(f'<entry><link href="{E}"/>{content}{summary}</entry>'))
    assert read.entries == [Entry(E, content="<b>hi</b>", html=("content",))]
    assert read.codes == {"value-invalid"}


@pytest.mark.parametrize(
    ("written", "summary"),
    [
        (f"&lt;a href=&quot;{E}&quot;&gt;It&#146;s", f'<a href="{E}">It’s'),
        (f'&lt;a href="{E}"&gt;It&#x92;s', f'<a href="{E}">It’s'),
        (f"{E}&#146;s news", f"{E}’s news"),
        ("It&#X92;s", "It’s"),
    ],
)
def test_windows_punctuation_in_a_summary_is_read_even_after_a_url(written, summary):
    read = read_every_way(rss(item("a", f"<description>{written}</description>")))
    assert (read.entries[0].summary, read.codes) == (summary, {"reference-windows"})


@pytest.mark.parametrize(
    "link",
    [
        f"<link>{E}/it&#146;s</link>",
        "<link>/it&#146;s</link>",
        f'<atom:link href="{E}/it&#146;s"/>',
    ],
)
def test_windows_punctuation_in_a_link_is_not_guessed(link):
    read = read_every_way(rss(f"<item>{link}</item>", item("z")))
    assert (read.paths, read.codes) == (["z"], {"url-damaged"})


MARCH_5 = datetime(2024, 3, 5, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("format", "markup", "field", "value"),
    [
        ("atom", "<pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate>", "lastmod", MARCH_5),
        ("atom", "<description>On beans</description>", "summary", "On beans"),
        ("atom", "<guid>7</guid>", "id", "7"),
        ("atom", f'<enclosure url="{E}/a.mp3"/>', "enclosures", (Enclosure(f"{E}/a.mp3"),)),
        ("rss", "<published>2024-03-05T10:00:00Z</published>", "published", MARCH_5),
        ("rss", "<modified>2024-03-05T10:00:00Z</modified>", "lastmod", MARCH_5),
        ("rss", "<summary>On beans</summary>", "summary", "On beans"),
        ("rss", "<content>On beans</content>", "content", "On beans"),
    ],
)
def test_the_other_formats_element_is_read_and_reported(format, markup, field, value):
    entry = f'<entry><link href="{E}"/>{markup}</entry>'
    read = read_every_way(atom(entry) if format == "atom" else rss(item("a", markup)))
    assert (getattr(read.entries[0], field), read.codes) == (value, {"element-misplaced"})


def test_the_other_formats_element_gives_only_what_an_entry_would_lack():
    dates = "<modified>2025-01-01</modified><pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate>"
    read = Read(rss(item("a", dates)))
    assert (read.entries[0].lastmod, read.codes) == (MARCH_5, set())
    assert read.losses == {"<modified>": 1}


@pytest.mark.parametrize("order", [1, -1])
def test_the_formats_own_element_wins_and_the_other_is_counted(order):
    summaries = ["<description>Own</description>", "<dc:description>Other</dc:description>"]
    read = Read(rss(item("a", "".join(summaries[::order]))))
    assert (read.entries[0].summary, read.losses) == ("Own", {"<dc:description>": 1})
