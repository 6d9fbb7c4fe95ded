"""Finding a site's sitemaps."""

import gzip
import re

import httpx
import pytest
from helpers import E, Read, index, item, pages, rss, run
from server import HTML, broken, redirect, reply, stall

import sitemapconv


def in_gzip(body):
    return reply(gzip.compress(body), Content_Encoding="gzip")


@pytest.mark.parametrize("path", ["", "/", "/index.html", "/?lang=en"])
def test_robots_txt_leads_to_every_sitemap(site, path):
    site.routes = {
        "/robots.txt": f"Sitemap: {site.url}/i.xml\nsitemap: /feed\n".encode(),
        "/i.xml": index(f"{site.url}/inner.xml", f"{site.url}/t.gz"),
        "/inner.xml": index(f"{site.url}/a.xml"),
        "/a.xml": reply(pages("a"), Content_Type="text/html"),
        "/t.gz": reply(gzip.compress(f"{E}/b\n".encode()), Content_Type="text/xml"),
        "/feed": rss(item("c")),
        "/index.html": HTML,
    }
    read = Read(site.url + path)
    assert (read.paths, read.complete) == (["a", "b", "c"], True)
    assert read.entries[0].source == f"{site.url}/a.xml"


@pytest.mark.parametrize("absent", [404, 403, HTML])
@pytest.mark.parametrize(
    "name", ["sitemap.xml", "wp-sitemap.xml", "sitemap_index.xml.gz", "sitemap.txt"]
)
def test_well_known_names_are_tried_and_an_absent_one_is_no_failure(site, name, absent):
    site.routes, site.default = {f"/{name}": pages("a")}, absent
    read = Read(site.url)
    assert (read.paths, read.problems) == (["a"], [])


def test_one_list_under_several_names_comes_once(site):
    site.routes = {
        "/sitemap.xml": redirect("/sitemap_index.xml"),
        "/sitemap_index.xml": pages("a", "b"),
        "/sitemap.txt": f"{E}/b\n{E}/c".encode(),
    }
    read = Read(site.url)
    assert (read.paths, read.problems) == (["a", "b", "c"], [])


def test_the_named_folder_is_searched_before_the_root(site):
    site.routes = {
        "/docs/": HTML,
        "/docs/sitemap.xml": pages("docs"),
        "/sitemap.xml": pages("root"),
    }
    assert Read(site.url + "/docs/").paths == ["docs"]


def test_the_home_pages_links_are_the_last_resort(site):
    home = (
        b'<html><link rel=alternate type="application/rss+xml" '
        b'href="f?a=1&amp;b=2"><link rel="sitemap" href="/m">'
    )
    site.routes = {"/": home, "/f?a=1&b=2": rss(item("a")), "/m": pages("b")}
    assert Read(site.url).paths == ["a", "b"]


def test_a_stale_robots_txt_is_reported_and_the_search_goes_on(site):
    site.routes = {"/robots.txt": b"Sitemap: /gone.xml", "/sitemap.xml": pages("a")}
    read = Read(site.url)
    assert (read.paths, list(read.reader.report.unread)) == (["a"], [f"{site.url}/gone.xml"])


def test_finding_nothing_lists_what_was_tried(site):
    site.routes = {"/robots.txt": b"User-agent: *", "/sitemap.xml": HTML, "/": 403}
    done = run(site.url.removeprefix("http://"))
    assert done.returncode == 2
    for words in (
        "/robots.txt (no Sitemap: line)",
        "/sitemap.xml (an HTML page)",
        "/wp-sitemap.xml",
        "HTTP 404",
        "--user-agent",
    ):
        assert words in done.err


def test_a_documents_own_address_is_simply_read(site):
    site.routes = {"/sitemap.xml": HTML, "/blog/latest": rss(item("a"))}
    assert Read(site.url + "/blog/latest").paths == ["a"]
    with pytest.raises(sitemapconv.FormatError, match="HTML"):
        Read(site.url + "/sitemap.xml")
    with pytest.raises(sitemapconv.SourceError, match="404") as caught:
        Read(site.url + "/gone.xml")
    assert caught.value.status == 404 and len(site.requests) == 3


def test_a_site_that_is_down_says_so(site):
    site.close()
    with pytest.raises(sitemapconv.SourceError, match="refused"):
        Read(site.url)


def test_a_refusal_is_reported_when_only_a_feed_is_left(site):
    site.default = 403
    site.routes["/"] = b'<html><link rel="alternate" type="application/rss+xml" href="/f"></html>'
    site.routes["/f"] = rss(item("a"))
    read = Read(site.url)
    assert (read.paths, read.complete) == (["a"], False)
    assert "user_agent=" in read.problems[0].message


@pytest.mark.parametrize(("robots", "complete"), [(404, True), (503, False)])
def test_the_callers_client_can_tell_absent_from_down(site, robots, complete):
    site.routes |= {"/robots.txt": robots, "/sitemap_index.xml": pages("a")}
    with httpx.Client() as client:
        read = Read(site.url, fetch=lambda url: client.get(url).raise_for_status().content)
    assert (read.paths, read.complete) == (["a"], complete)


def test_an_index_of_a_site_whose_robots_is_down(site):
    site.routes |= {"/robots.txt": 500, "/sitemap.xml": pages("a")}
    done = run(site.url, "-t", "index", "--retries", 0)
    assert (done.returncode, Read(done.stdout).locs) == (3, [site.url + "/sitemap.xml"])


CHALLENGE = b"<!doctype html><html><title>Just a moment...</title></html>"
WITH_A_FORM = b"<html><title>Shop</title><script src='/recaptcha.js'></script></html>"


@pytest.mark.parametrize("name", ["robots.txt", "sitemap.xml"])
@pytest.mark.parametrize(
    ("answer", "missing"),
    [
        (403, 404),
        (403, HTML),
        (CHALLENGE, 404),
        (CHALLENGE, HTML),
        (CHALLENGE, CHALLENGE),
        (reply(CHALLENGE, 403), 403),
        (reply(b"no", 403, cf_mitigated="challenge"), 403),
        (HTML, 404),
        (in_gzip(CHALLENGE), in_gzip(CHALLENGE)),
        (reply(b"no", 403, x_vercel_mitigated="challenge"), 403),
        (redirect("#again"), 404),
        (broken(b"User-agent: *\nSitemap: /all.xml", 14), 404),
    ],
)
def test_a_file_that_is_kept_from_us_is_not_absent(site, name, answer, missing):
    site.routes, site.default = {f"/{name}": answer, "/sitemap.txt": pages("a")}, missing
    read = Read(site.url, retries=0)
    assert read.paths == ["a"] and f"{site.url}/{name}" in read.reader.report.unread


@pytest.mark.parametrize("missing", [403, HTML, WITH_A_FORM, b"", redirect("#again")])
def test_one_made_up_name_shows_how_a_host_says_absent(site, missing):
    site.routes, site.default = {"/sitemap.xml": pages("a")}, missing
    assert Read(site.url).problems == []
    asked = {path for path, *_ in site.requests if not re.search("sitemap|robots", path)}
    assert len(asked) == 1


def test_a_host_may_refuse_every_file_of_one_suffix(site):
    site.routes["/sitemap.xml"] = pages("a")
    site.default = lambda handler: handler.reply(b"no", 403 if ".gz" in handler.path else 404)
    assert Read(site.url).problems == []


@pytest.mark.parametrize(
    ("answer", "path", "kind", "most"),
    [
        (stall, "", "unreachable", 4),
        (stall, "/docs/", "unreachable", 4),
        (429, "", "rate-limited", 3),
        (CHALLENGE, "", "blocked", 10),
    ],
)
@pytest.mark.slow
def test_a_host_that_cannot_be_read_is_not_said_to_have_no_sitemap(site, answer, path, kind, most):
    site.default = answer
    with pytest.raises(sitemapconv.SourceError) as caught:
        Read(site.url + path, timeout=0.1 if answer is stall else None)
    assert (caught.value.kind, "was found" in str(caught.value)) == (kind, False)
    assert len(site.requests) <= most


@pytest.mark.parametrize(
    "home",
    [
        b'<html><link rel="alternate" type="application/xml" href="/f">',
        b'<html><link rel="alternate" type="text/xml; charset=utf-8" href="/f">',
        in_gzip(b'<html><link rel="alternate" type="application/rss+xml" href="/f">'),
        reply(
            HTML, Link='</a.css>; rel=preload, </f>; rel="alternate"; type="application/rss+xml"'
        ),
    ],
)
def test_other_ways_to_announce_a_feed(site, home):
    site.routes = {"/": home, "/f": rss(item("a"))}
    read = Read(site.url)
    assert (read.paths, read.codes, read.complete) == (["a"], {"sitemap-missing"}, True)


@pytest.mark.parametrize(
    "home",
    [
        redirect("/en/"),
        redirect("/en"),
        redirect("/en/home?from=/"),
        b"""<html><meta http-equiv="Refresh" content="0; URL='en/index.html'">""",
        b'<html><noscript><meta http-equiv="refresh" content="0;/en/"></noscript>',
    ],
)
def test_the_folder_that_the_home_page_leads_to_is_searched(site, home):
    site.routes = {"/": home, "/en/sitemap.xml": pages("a")}
    site.routes |= dict.fromkeys(["/en/", "/en", "/en/home?from=/"], HTML)
    read = Read(site.url)
    assert (read.paths, read.problems) == (["a"], [])


@pytest.mark.parametrize(
    ("routes", "paths"),
    [
        ({"/robots.txt": b"Sitemap: /s.xml", "/s.xml": pages("a")}, ["a", "post"]),
        ({"/sitemap.xml": pages("a")}, ["a", "post"]),
        ({}, ["post"]),
    ],
)
def test_feeds_can_be_read_beside_the_sitemaps(site, routes, paths):
    site.routes = routes | {
        "/": b'<html><link rel="alternate" type="application/rss+xml" href="/f">',
        "/f": rss(item("post")),
    }
    assert (Read(site.url).paths, Read(site.url, feeds=True).paths) == (paths[:1], paths)
