"""An address gives the pages that were asked for."""

import pytest
from helpers import E, Read, converted, index, item, pages, rss, run
from server import HTML, redirect, reply
from watch.watched import Run

import sitemapconv

ROBOTS = b"Sitemap: /all.xml\n"
ALL = pages("docs", "docs/a", "docs-old/b", "blog/docs/c", "")
FEED_LINK = b'<html><link rel="alternate" type="application/rss+xml" href="/feed">'


@pytest.mark.parametrize("path", ["/docs/", "/docs", "/docs/index.html"])
@pytest.mark.parametrize("whole", [{"/robots.txt": ROBOTS, "/all.xml": ALL}, {"/sitemap.xml": ALL}])
def test_a_folder_takes_its_own_pages_from_the_whole_sites_sitemaps(site, path, whole):
    site.routes = whole | {path: HTML}
    read = Read(site.url + path)
    assert (read.paths, read.codes - {"url-relative"}) == (["docs", "docs/a"], set())
    assert read.reader.report.notes == [
        f"{site.url}{path}: left out 3 pages that are not under /docs/"
    ]


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_folders_own_sitemap_is_read_whole_beside_those_of_robots_txt(site, is_listed):
    site.routes = {"/docs/sitemap.xml": pages("docs/a", "elsewhere"), "/docs/": 403}
    children = ["/1.xml", "/docs/sitemap.xml"] if is_listed else ["/1.xml"]
    site.routes |= {
        "/robots.txt": ROBOTS,
        "/all.xml": index(*children),
        "/1.xml": pages("docs", ""),
    }
    read = Read(site.url + "/docs/")
    assert (read.paths, read.codes - {"url-relative"}) == (["docs", "docs/a", "elsewhere"], set())


def test_two_folders_of_one_site_each_get_their_pages(site):
    site.routes = {"/robots.txt": ROBOTS, "/all.xml": index("/1.xml"), "/1.xml": ALL}
    read = Read([site.url + "/docs/", site.url + "/blog/"])
    assert read.paths == ["docs", "docs/a", "blog/docs/c"]


def test_the_feed_that_a_folder_announces_is_its_own(site):
    site.routes = {"/blog/": FEED_LINK, "/feed": rss(item("2024/post"))}
    assert Read(site.url + "/blog/").paths == ["2024/post"]


def test_a_watched_folder_reports_only_its_own_pages(site, folder):
    site.routes = {"/robots.txt": ROBOTS, "/all.xml": pages("docs/a", "x")}
    Run(site.url + "/docs/")
    site.routes["/all.xml"] = pages("docs/a", "docs/b", "y")
    assert Run(site.url + "/docs/") == ["+docs/b"]


@pytest.mark.parametrize(
    ("usual", "paths"),
    [
        (pages("a", "b"), ["a", "b"]),
        (index("/all.xml"), ["a"]),
        (redirect("/all.xml"), ["a"]),
        *((answer, ["a"]) for answer in (404, 401, 403, HTML, redirect("/sitemap.xml"))),
    ],
)
def test_the_usual_sitemap_is_tried_beside_those_of_robots_txt(site, usual, paths):
    site.routes = {"/robots.txt": ROBOTS, "/all.xml": pages("a"), "/sitemap.xml": usual}
    read = Read(site.url)
    assert (read.paths, read.codes - {"url-relative"}) == (paths, set())


@pytest.mark.parametrize(("missing", "complete"), [(404, False), (500, True)])
def test_an_outage_of_the_usual_sitemap_is_a_failure(site, missing, complete):
    site.routes = {"/robots.txt": ROBOTS, "/all.xml": pages("a"), "/sitemap.xml": 500}
    site.default = missing
    assert Read(site.url, retries=0).complete is complete


@pytest.mark.parametrize("path", ["", "/links/"])
def test_the_format_html_reads_the_page_itself(site, path):
    page = f'<html><body><a href="{E}/linked">A page</a></body></html>'.encode()
    site.routes = {"/sitemap.xml": pages("listed"), path or "/": reply(page)}
    assert Read(site.url + path, format="html").paths == ["linked"]


def test_a_feed_that_stands_in_for_a_sitemap_is_named_and_fails_validation(site):
    site.routes = {"/": FEED_LINK, "/feed": rss(item("a"))}
    done = run(site.url)
    assert (done.returncode, done.out) == (0, f"{E}/a\n") and f"{site.url}/feed" in done.err
    errors = [f.code for f in sitemapconv.validate(site.url) if f.severity == "error"]
    assert "sitemap-missing" in errors
    assert "sitemap-missing" not in sitemapconv.validate(site.url + "/feed").counts


SHOP = pages("product/a", "products/b", "list?page=2", "c++/c", "c/d", "Python_(language)")


@pytest.mark.parametrize(
    ("pattern", "paths"),
    [
        ("/products?/", ["product/a", "products/b"]),
        ("/(product)/", ["product/a"]),
        ("?page=2", ["list?page=2"]),
        ("list?page", ["list?page=2"]),
        ("c++", ["c++/c"]),
        ("_(language)", ["Python_(language)"]),
        (lambda url: url.endswith("/d"), ["c/d"]),
    ],
)
def test_a_pattern_works_as_it_was_meant(pattern, paths):
    read = Read(SHOP, include=pattern)
    assert (read.paths, read.reader.report.notes) == (paths, [])
    assert len(Read(SHOP, exclude=pattern).paths) == 6 - len(paths)


@pytest.mark.parametrize("jobs", [None, 2])
def test_a_filter_that_matches_nothing_gets_a_note(folder, jobs):
    (folder / "a.xml").write_bytes(pages("a"))
    (folder / "b.xml").write_bytes(SHOP)
    patterns = {"include": ["/product/", "/nothing/"], "exclude": "/draft"}
    assert converted(["a.xml", "b.xml"], "txt", jobs=jobs, **patterns)[1].notes == [
        "include= '/nothing/' matched no page",
        "exclude= '/draft' matched no page",
    ]


def test_sitemaps_are_chosen_by_a_function_or_get_a_note(site):
    site.routes = {"/i.xml": index("/a.xml", "/b.xml"), "/a.xml": pages("a"), "/b.xml": pages("b")}
    assert Read(site.url + "/i.xml", sitemaps=lambda url: "/b" in url).paths == ["b"]
    notes = Read(site.url + "/i.xml", sitemaps="/c").reader.report.notes
    assert "sitemaps= matched no sitemap" in notes


@pytest.mark.parametrize(
    "routes",
    [
        {"/docs/sitemap.xml": redirect("/all.xml"), "/all.xml": ALL},
        {"/docs/": b'<html><link rel="sitemap" href="/maps/all.xml">', "/maps/all.xml": ALL},
    ],
)
def test_the_whole_sites_sitemap_is_known_however_the_folder_leads_to_it(site, routes):
    site.routes = routes
    assert Read(site.url + "/docs/").paths == ["docs", "docs/a"]


def test_a_folder_that_has_moved_gives_its_pages(site):
    site.routes = {"/docs/": redirect("/manual/"), "/manual/": HTML}
    site.routes["/manual/sitemap.xml"] = pages("manual/a", "blog/b")
    assert Read(site.url + "/docs/").paths == ["manual/a"]


def test_a_sitemap_that_was_named_is_read_whole_wherever_it_redirects(site):
    site.routes = {"/docs/list": redirect("/all.xml"), "/all.xml": ALL}
    assert len(Read(site.url + "/docs/list").paths) == 5
