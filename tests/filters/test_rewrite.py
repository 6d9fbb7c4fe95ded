"""Moving URLs from one prefix to another."""

import os

import pytest
from helpers import SAMPLES, E, Read, converted, pages, run, written

import sitemapconv


@pytest.mark.parametrize(
    ("old", "new", "moved"),
    [
        (
            E,
            "https://n.example/",
            [
                "https://n.example",
                "https://n.example/blog",
                "https://n.example/blog/a",
                "https://n.example/blogs",
                None,
                None,
            ],
        ),
        (
            f"{E}/blog",
            "https://n.example/b",
            [None, "https://n.example/b", "https://n.example/b/a", None, None, None],
        ),
        (f"{E}/blog/", "https://n.example/", [None, None, "https://n.example/a", None, None, None]),
        ("example.com/blogs", "n.example", [None, None, None, "https://n.example", None, None]),
    ],
)
def test_a_rewrite_stops_at_a_boundary(old, new, moved):
    urls = [
        E,
        f"{E}/blog",
        "https://EXAMPLE.com/blog/a",
        f"{E}/blogs",
        f"{E}.au/blog",
        f"{E}:8443/blog",
    ]
    assert written(urls, "txt", rewrite=[(old, new)])[0].decode().split() == [
        m or u for m, u in zip(moved, urls)
    ]


def test_a_rewrite_reaches_every_url_but_no_id():
    rewrite = {E: "https://n.example"}
    data, report = converted(SAMPLES / "sitemap.xml", "xml", rewrite=rewrite)
    assert E.encode() not in data and report.notes == [f"rewrote 11 URLs under {E}"]
    read = Read(converted(SAMPLES / "feed.rss", "rss", rewrite=rewrite)[0])
    assert (read.entries[0].id, read.reader.feed.link) == (f"{E}/?p=31", "https://n.example/")


def test_a_rewrite_that_matches_nothing_writes_no_file(folder):
    done = run(
        SAMPLES / "urls.txt", "--rewrite", "http://example.com", "https://n.example", "-o", "s.xml"
    )
    assert (done.returncode, os.listdir()) == (2, []) and "matches no URL" in done.err


def test_a_rewrite_matches_escapes_in_either_case_and_shows_no_password():
    rule = {"https://me:secret@example.com/café": "https://new.example/cafe"}
    read = Read(pages("caf%c3%a9/a", "caf%C3%A9/b"), rewrite=rule)
    assert read.locs == ["https://new.example/cafe/a", "https://new.example/cafe/b"]
    assert read.reader.report.notes == [f"rewrote 2 URLs under {E}/café"]


def test_a_limit_does_not_excuse_a_rewrite_that_matches_nothing():
    with pytest.raises(sitemapconv.OptionError, match="matches no URL"):
        Read(pages("a", "b"), rewrite={"https://other.example": E}, limit=1)


@pytest.mark.parametrize(
    ("old", "new", "moves"),
    [
        (
            "/guides/tea/",
            "/tea.html",
            "guides/tea/>tea.html guides/tea/?a>tea.html?a guides/tea/b>",
        ),
        ("/guides/tea", "/tea.html", "guides/tea/>tea.html guides/tea>tea.html"),
        ("/about/", "/about", "about/>about about/team>about/team about>"),
        ("/about", "/about/", "about>about/ about/>about/ about/team>about/team about#a>about/#a"),
        ("/wiki", "/index.php", "wiki/A>index.php/A"),
    ],
)
@pytest.mark.parametrize("origin", ["", E])
def test_the_page_that_a_rule_names_gets_the_url_that_it_gives(origin, old, new, moves):
    pairs = [move.split(">") for move in moves.split()]
    read = Read(pages(*(before for before, _ in pairs)), rewrite={origin + old: origin + new})
    assert read.paths == [after or before for before, after in pairs]
