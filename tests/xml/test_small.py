"""A small, whole document takes one parse, and gives what scanning it gives."""

import pytest
from helpers import SAMPLES, E, Read, atom, item, outcome, read_every_way, rss, url, urlset
from spying import calls

from sitemapconv import LimitError, Limits
from sitemapconv.formats.xml.extractor import Extractor
from sitemapconv.formats.xml.scanner import Scanner
from sitemapconv.model.namespaces import OFFICIAL

RSS_1 = f"""<rdf:RDF xmlns:rdf="{OFFICIAL["rdf"]}" xmlns="{OFFICIAL["rss"]}">
<channel><title>T</title><items/></channel><image><url>{E}/logo.png</url></image>
{item("a")}</rdf:RDF>""".encode()


@pytest.mark.parametrize(
    "data",
    [
        (SAMPLES / "feed.rss").read_bytes(),
        (SAMPLES / "feed.atom").read_bytes(),
        RSS_1,
        rss(),
        rss(item("a"), "<language>de</language>", "<item><link>b</link></item>"),
        b"\n\n" + rss(item("a", "<pubDate>never</pubDate>")),
        atom('<entry><link href="a"/></entry>', head=f'<link rel="self" href="{E}/f"/>'),
    ],
    ids=["RSS", "Atom", "RSS 1.0", "empty", "late details", "blank lines", "own address"],
)
def test_a_clean_feed_is_not_scanned(monkeypatch, data):
    read_every_way(data)
    scanned = calls(monkeypatch, Scanner, "scan")
    Read(data)
    assert not scanned


@pytest.mark.parametrize("tag", ["item", "ITEM"])
def test_an_item_that_holds_the_next_loses_neither(tag):
    assert Read(rss(item("a", f"<{tag}><link>{E}/b</link></{tag}>"))).paths == ["a", "b"]


def test_an_item_inside_another_is_never_lost_in_silence():
    read = Read(rss(item("a", f"<iTem><link>{E}/b</link></iTem>")))
    assert "b" in read.paths or not read.complete


def test_the_limits_hold_for_a_small_feed():
    data = rss(item("a", "<x/>" * 200))
    with pytest.raises(LimitError):
        Read(data, limits=Limits(entry_elements=100))


def test_a_namespace_that_is_too_long_is_refused_in_a_small_feed_too():
    data = rss(item("a")).replace(b"<rss", b'<rss xmlns:v="urn:%b"' % (b"v" * 1100))
    assert outcome(data) == outcome([data[:50], data[50:]])
    assert "namespace" in outcome(data)[1]


def test_lines_are_true_past_what_libxml2_counts():
    read = Read(rss("\n" * 70_000 + item("a", "<pubDate>never</pubDate>")))
    assert [problem.line for problem in read.problems] == [70_003]


@pytest.mark.parametrize(
    "odd",
    [
        "stray text",
        "<b>Fatal error</b>",
        "<meta>text</meta>",
        "<copyright>&#169; &#150; &copy;</copyright>",
        "<copyright><![CDATA[a</copyright><language><![CDATA[de]]></language>",
        "<copyright><![CDATA[<item>]]></copyright>",
        "<?php echo <?x ?>",
        "<!-- <item> -->",
        f"<group>{item('inner')}</group>",
        "<x:y>undeclared</x:y>",
        "\n\n<pubDate>never</pubDate>",
        f"<title>Lost</title><link>{E}/lost</link></item>",
        "<ITEM/>",
    ],
)
def test_odd_elements_of_a_channel_are_read_as_if_scanned(odd):
    read = read_every_way(rss(item("a"), head=f"<title>T</title>{odd}<ttl>1</ttl>"))
    assert "a" in read.paths


def test_a_small_clean_sitemap_takes_one_parse_and_no_scanning(monkeypatch):
    scanned, parses = (
        calls(monkeypatch, Scanner, "_between"),
        calls(monkeypatch, Extractor, "parse"),
    )
    data = urlset(url("a"), url("b", "<lastmod>never</lastmod>"))
    read = Read(data.replace(b"?>", b"?><!-- a\ngenerator -->") + b"<!-- cached -->")
    assert (read.paths, [problem.line for problem in read.problems]) == (["a", "b"], [5])
    assert not scanned and not parses


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"<url>", b"words<url>"),
        (b"<url>", b"<?php echo <?x ?><url>"),
        (b"<urlset", b'<urlset xml:base="folder/"'),
        (b"<urlset", b"<!-- a -- b --><urlset"),
        (b"<urlset", b"<!DOCTYPE urlset><urlset"),
        (b"<?xml", b"\n<?xml"),
        (b"sitemaps.org", b"example.org"),
        (b"</loc>", b"</loc><image:image><image:title>&#150;</image:title></image:image>"),
        (b"</urlset>", b"<other/></urlset>"),
    ],
)
def test_a_small_odd_sitemap_is_read_as_if_scanned(old, new):
    data = urlset(url("a"), "<url><loc>./b</loc></url>").replace(old, new, 1)
    assert len(read_every_way(data, base_url=f"{E}/").entries) == 2


def test_what_follows_a_small_sitemap_is_still_read():
    first, second = urlset(url("a")), urlset(url("b"))
    assert outcome([first, second]) == outcome(first + second)
