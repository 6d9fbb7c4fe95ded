"""One web page: what is read from its bytes and headers, and the `html` format."""

import pickle
import random
from datetime import UTC, datetime

import pytest
from helpers import E, Read

from sitemapconv import Alternate
from sitemapconv.formats.webpage.page import read_page
from sitemapconv.values.html import parse_html, start_tags
from sitemapconv.values.text import html_to_text

ADDRESS = f"{E}/docs/page"


def read(html, **headers):
    headers = {name.replace("_", "-"): [value] for name, value in headers.items()}
    body = html.encode() if isinstance(html, str) else html
    return read_page(body, ADDRESS, headers, with_links=True)


def test_a_page_gives_what_a_crawler_needs():
    page = read(
        """<head><base href="/v2/"><meta name=robots content=nofollow><script></script></head>
        <body><a href=" a?x=1&amp;y ">A</a><a name=top></a><A REL="ugc NoFollow" HREF=b>B</A>
        <!-- <a href=c> --><textarea><a href=d></textarea><img alt="<a href=e>">"""
    )
    assert [(link.href, link.nofollow) for link in page.links] == [("a?x=1&y", False), ("b", True)]
    assert (page.base, page.nofollow, page.noindex) == (f"{E}/v2/", True, False)
    assert page.has_scripts and not read("<p>Text").has_scripts
    assert pickle.loads(pickle.dumps(page)) == page


@pytest.mark.parametrize(
    "decoy",
    [
        "<title>The <body> tag</title>",
        '<meta name=description content="a > b, <body>, </head>">',
        "<script>'<body>'</script>",
        "<style>/* <body> */</style>",
        "<!-- <body> -->",
    ],
)
def test_only_a_real_body_tag_ends_the_head(decoy):
    page = read(f"{decoy}<link rel=canonical href=a><body><link rel=canonical href=b>")
    assert page.canonicals == (f"{E}/docs/a",)


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("0; url=/a", "/a"),
        ("0;URL='/a' x", "/a"),
        ("5, /it's", "/it's"),
        ("0 url=/a", "/a"),
        ("600; url=", None),
        ("600", None),
    ],
)
def test_a_refresh_is_the_same_in_the_head_the_body_and_a_header(content, target):
    tag = f'<meta http-equiv=refresh content="{content}">'
    for page in (read(tag), read("<body>" + tag), read("", refresh=content)):
        assert page.refresh == (target and E + target)
    page = read(f"<body><noscript>{tag}</noscript>")
    assert (page.refresh, page.noscript_refresh) == (None, target and E + target)


@pytest.mark.parametrize(
    "date",
    [
        "2010-06-25T15:00:00Z",
        "25 Jun 2010 07:00:00 PST",
        "Fri, 25 Jun 2010 15:00:00 GMT",
        "Friday, 25-Jun-10 15:00:00 GMT",
        "25-Jun-2010 10:00:00 EST",
    ],
)
def test_unavailable_after_takes_the_forms_that_google_names(date):
    directives = f"noarchive, unavailable_after: {date}, nosnippet"
    in_tag = read(f'<meta name=googlebot content="{directives}">')
    for page in (in_tag, read("", x_robots_tag=directives)):
        assert page.unavailable_after == datetime(2010, 6, 25, 15, tzinfo=UTC)
    assert not read("", x_robots_tag=f"bingbot: {directives}").unavailable_after


def test_link_headers_are_relative_to_the_address():
    header = '<a>; title="x, <y>"; rel=canonical, <de>; rel="alternate"; hreflang=de-AT'
    page = read("<base href=/other/>", link=header)
    assert page.canonicals == (f"{E}/docs/a",)
    assert page.alternates == (Alternate(f"{E}/docs/de", "de-AT"),)


@pytest.mark.parametrize(
    ("label", "content_type", "encoding", "title"),
    [
        ("", "text/html; charset=KOI8-R", "koi8-r", "Привет"),
        ("<meta charset=utf-8>", "text/html; charset=cp1251", "cp1251", "Привет"),
        ("<meta charset=shift_jis>", "", "shift_jis", "日本語"),
        ("<meta charset=latin1>", "", "utf-8", "Crème"),
        ("", "", "cp1252", "Crème"),
        ("", "", "utf-16", "Crème"),
        ("", "text/html; charset=utf-16be", "utf-16-be", "Crème"),
        ("<meta charset=iso-2022-jp>", "", "iso2022_jp", "日本語"),
    ],
)
def test_a_page_is_decoded_by_its_label(label, content_type, encoding, title):
    body = f"{label}<title>{title}</title>".encode(encoding)
    assert read(body, content_type=content_type).title == title


def test_a_bad_byte_in_the_body_does_not_garble_the_head():
    assert read("<title>Привет</title><body>".encode() + b"\xff<p>").title == "Привет"


def test_selecting_tags_finds_the_links_that_parsing_finds():
    parts = """<a·href=1> <a·href="2"> <a/href='3>'> <b·c=" <b·c=' " ' > < </ = <p> </p> <!-- -->
        --!> <!--> <! <? <script> </script> <script/> <title> </title> <style·a=">"> </style·>
        <textarea> </textarea> <ab> x · - /"""
    choose, tokens = random.Random(1), [part.replace("·", " ") for part in parts.split()]
    for _ in range(3000):
        data = "".join(choose.choices(tokens, k=12)).encode()
        parsed, selected = parse_html(data), parse_html(b"".join(start_tags(data, b"a")))
        assert selected.xpath("//a/@href") == parsed.xpath("//a/@href"), data


@pytest.mark.parametrize("opening", ["<font size=2>", "<div><b><i>"])
def test_tags_that_are_never_closed_hide_nothing(opening):
    rows = "".join(f'{opening}<a href="/{n}">Page <b>{n}</b></a>\n' for n in range(3000))
    html = f"<html><body><h2>All</h2>{rows}<meta name=robots content=none></body></html>"
    listed = Read(html.encode(), format="html", base_url=E)
    assert [(e.loc, e.title, e.categories) for e in listed.entries] == [
        (f"{E}/{n}", f"Page {n}", ("All",)) for n in range(3000)
    ]
    assert listed.complete and len(read(html).links) == 3000 and read(html).noindex
    assert html_to_text(html).endswith("Page 2999")


def test_a_page_that_is_cut_off_anywhere_is_incomplete():
    start = f'<html><head><title>Map</title></head><body><a href="{E}/a">A</a>'
    rest = f'<ul><li><a href="{E}/bcd">B</a></ul>\n<p>More</p></body>'
    for length in range(len(rest)):
        listed = Read((start + rest[:length]).encode(), format="html")
        assert "truncated" in listed.codes and listed.paths in (["a"], ["a", "bcd"])


@pytest.mark.parametrize(
    ("end", "is_whole"),
    [("</ul>", True), ("</ul><p>Text", True), ("", False), ("</ul><!-- <a>", False)],
)
def test_a_page_may_leave_out_optional_end_tags(end, is_whole):
    data = f'<!doctype html><title>Map</title><ul><li><a href="{E}/a">A</a>{end}'.encode()
    assert Read(data, format="html").complete == is_whole
