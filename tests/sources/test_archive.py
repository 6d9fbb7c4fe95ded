import json

import pytest
from helpers import E, Read, converted, item, rss

from sitemapconv import Limits

WORDPRESS = "<title>T</title><generator>https://wordpress.org/?v=6.5</generator>"


def page(*paths, next=None, rel="next"):
    link = f'<atom:link rel="{rel}" href="{next}"/>' if next else ""
    return rss(*map(item, paths), head=f"<title>T</title><dc:creator>N</dc:creator>{link}")


def json_page(path, next):
    feed = {"version": "https://jsonfeed.org/version/1.1", "items": [{"url": f"{E}/{path}"}]}
    return json.dumps(feed | {"next_url": next}).encode()


def test_every_kind_of_link_is_followed_and_a_loop_ends(site):
    site.routes = {
        "/feed": page("a", "b", next="/2"),
        "/2": page("b", "c", next="/3", rel="prev-archive"),
        "/3": json_page("d", "/feed"),
    }
    read = Read(f"{site.url}/feed", archive=True)
    assert read.paths == ["a", "b", "c", "d"] and read.complete
    data, report = converted(f"{site.url}/feed", "rss", archive=True)
    assert Read(data).reader.feed.authors and not report.losses and not report.notes


def test_without_it_a_note_says_that_there_is_more(site):
    site.routes["/feed"] = page("a", next="/2")
    reader = Read(f"{site.url}/feed").reader
    assert reader.feed.next_url == f"{site.url}/2" and not site.hits("/2")
    assert "archive=True" in reader.report.notes[0]


def test_a_missing_page_is_a_loss_unless_it_was_only_guessed(site):
    site.routes = {"/feed": page("a", next="/2"), "/wp/feed/": rss(item("a"), head=WORDPRESS)}
    site.routes["/wp/feed/?paged=2"] = rss(item("b"), head=WORDPRESS)
    assert not Read(f"{site.url}/feed", archive=True).complete
    read = Read(f"{site.url}/wp/feed/", archive=True)
    assert read.paths == ["a", "b"] and read.complete and site.hits("/wp/feed/?paged=3")
    site.routes["/wp/feed/?paged=3"] = 500
    assert not Read(f"{site.url}/wp/feed/", archive=True, retries=0).complete


def test_a_server_that_ignores_the_page_is_not_asked_for_ever(site):
    site.default = rss(item("a"), head=WORDPRESS)
    read = Read(f"{site.url}/feed/", archive=True, limits=Limits(documents=50))
    assert read.paths == ["a"] and read.complete and len(site.requests) == 4


@pytest.mark.parametrize("archive", [True, False])
def test_endless_new_pages_end_at_the_limit(site, archive):
    site.default = lambda handler: handler.reply(page(handler.path[1:], next=handler.path + "x"))
    read = Read(f"{site.url}/feed", archive=archive, limits=Limits(documents=5))
    assert (len(read.entries), read.complete) == ((5, False) if archive else (1, True))
