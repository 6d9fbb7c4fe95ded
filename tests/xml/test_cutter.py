"""Clean stretches take few parses, and give what scanning them gives."""

import pytest
from helpers import E, Read, item, outcome, read_every_way, rss, url, urlset

from sitemapconv.formats.xml.extractor import Extractor
from sitemapconv.formats.xml.scanner import Scanner


def calls(monkeypatch, owner, name):
    made, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: made.append(a) or method(*a, **k))
    return made


def test_the_elements_of_a_clean_channel_are_not_scanned(monkeypatch):
    scanned = calls(monkeypatch, Scanner, "_within")
    head = f"<title>T</title><link>{E}/</link><image><url>/logo.png</url></image>"
    feed = Read(rss(item("a"), "<language>de</language>", head=head)).reader.feed
    assert (feed.title, feed.logo, feed.language) == ("T", f"{E}/logo.png", "de")
    assert not scanned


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


def test_records_that_are_commented_out_cost_one_failed_parse(monkeypatch):
    parses = calls(monkeypatch, Extractor, "parse")
    shown, hidden = ([url(f"{name * 200}{n}") for n in range(50)] for name in "ab")
    assert len(Read(urlset(*shown, "<!--", *hidden, "-->")).entries) == 50
    assert len(parses) == 2


def test_only_the_first_bare_ampersand_costs_a_failed_parse(monkeypatch):
    parses = calls(monkeypatch, Extractor, "parse")
    read = Read(urlset(*(url(f"?n={n}&b") for n in range(9_000))))
    assert read.paths == [f"?n={n}&b" for n in range(9_000)]
    assert len(read.problems) == 9_000
    assert sum(b"&b" in data for _, data, *_ in parses) == 1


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
