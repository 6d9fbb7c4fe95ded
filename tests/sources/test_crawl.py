"""`crawl=True`: the pages that a site's links lead to."""

import json
import re
import secrets
import tarfile
from datetime import date, timedelta
from random import Random
from threading import Barrier
from urllib.parse import parse_qsl, urlencode

import pytest
from helpers import SHARED, E, Read, converted, needs_shared, pages, run, url, urlset
from server import redirect, reply

import sitemapconv
from sitemapconv import OptionError, SourceError


def html(*links, head="", text="", title="A page"):
    anchors = "".join(link if link[0] == "<" else f'<a href="{link}">link</a>' for link in links)
    head = f"<head><title>{title}</title>{head}</head>"
    return f"<html>{head}<body>{text}{anchors}</body></html>".encode()


def crawl(site, path="", **options):
    read = Read(site.url + path, crawl=True, **options)
    read.paths = [loc.removeprefix(site.url) for loc in read.locs]
    read.messages = " ".join(problem.message for problem in read.problems)
    return read


def generated(make):
    """An answer that is a function of the path."""
    return lambda handler: handler.reply(make(handler.path))


def listing(site, *paths):
    return urlset(*(f"<url><loc>{site.url}{path}</loc></url>" for path in paths))


def test_each_indexable_page_comes_once_and_is_fetched_once(site, sites):
    other = sites()
    site.routes = {
        "/robots.txt": b"User-agent: *\nDisallow: /secret",
        "/": html(
            *("/a", "a#top", "/a?utm_source=x", "/moved", "/hidden", "/copy", "/secret", "/gone"),
            *("/logo.png", "/away", "/based/", "/index.html", "/closed", other.url, "mailto:a@b"),
            f'<link rel="alternate" type="application/rss+xml" href="{other.url}/feed">',
            '<a rel="ugc NoFollow" href="/never">x</a>',
        ),
        "/a": html("/", "/é b"),
        "/%C3%A9%20b": html(),
        "/moved": reply(status=301, Location="/a"),
        "/hidden": html("/behind", head='<meta name="robots" content="noindex">'),
        "/behind": html(),
        "/copy": html(head='<link rel="canonical" href="/original">'),
        "/original": html(),
        "/logo.png": reply(b"PNG", Content_Type="image/png"),
        "/away": redirect(other.url),
        "/based/": html("leaf", head='<base href="/deep/">'),
        "/deep/leaf": html(),
        "/closed": html("/never", head='<meta name="robots" content="nofollow">'),
    }
    site.routes["/index.html"] = site.routes["/"]
    read = crawl(site, allow_private=True)
    assert read.paths == [
        *("/", "/a", "/based/", "/closed", "/%C3%A9%20b", "/behind", "/original", "/deep/leaf")
    ]
    assert read.complete
    asked = [path for path, *_ in site.requests]
    assert len(asked) == len(set(asked)) and {"/secret", "/never"}.isdisjoint(asked)
    assert other.requests == []


@pytest.mark.parametrize("links", [("/a", "/b/"), ("/a/", "/b/"), ("/a", "/a/", "/b/")])
def test_a_page_whose_canonical_redirects_back_to_it_is_listed(site, links):
    site.routes = {"/": html(*links), "/a": reply(status=301, Location="/a/")}
    site.routes["/a/"] = html(head='<link rel="canonical" href="/a">')
    site.routes["/b"] = site.routes["/b/"] = html(head='<link rel="canonical" href="/b">')
    assert crawl(site).paths == ["/", "/b", "/a/"]


def test_entries_have_what_a_built_folder_gives(tmp_path):
    head = (
        '<meta property="article:modified_time" content="2024-05-01">'
        '<meta property="og:image" content="/i.png"><link rel="alternate" hreflang="de" href="/de">'
    )
    (tmp_path / "index.html").write_bytes(html(head=head))
    (crawled,) = Read(E, crawl=True, mirror={E: tmp_path}).entries
    (built,) = Read(tmp_path, base_url=E).entries
    for field in ("loc", "title", "lastmod", "images", "alternates"):
        assert getattr(crawled, field) and getattr(crawled, field) == getattr(built, field)


def test_sitemaps_add_the_pages_that_nothing_links_to(site):
    site.routes = {
        "/": html("/docs/a"),
        "/sitemap.xml": listing(site, "/docs/orphan", "/docs/gone", "/other"),
        "/docs/": html("a", "../other"),
        "/docs/orphan": html("/docs/b"),
        **dict.fromkeys(("/docs/a", "/docs/b", "/other"), html()),
    }
    assert crawl(site, "/docs/").paths == ["/docs/", "/docs/a", "/docs/orphan", "/docs/b"]
    assert not site.hits("/other") and len(site.hits("/docs/")) == 1
    whole = ["/", "/docs/a", "/docs/orphan", "/other", "/docs/b"]
    assert crawl(site).paths == crawl(site, "/sitemap.xml").paths == whole


def test_a_host_that_answers_403_for_missing_files_has_no_sitemap(site):
    site.routes, site.default = {"/": html("/a"), "/a": html()}, 403
    read = crawl(site)
    assert (read.paths, read.complete) == (["/", "/a"], True)


def test_a_sitemap_that_fails_makes_the_crawl_incomplete(site):
    site.routes = {"/": html(), "/sitemap.xml": 500}
    read = crawl(site, retries=0)
    assert (read.paths, read.complete) == (["/"], False)


def test_the_start_may_move_to_www_but_not_to_another_site(site, tmp_path):
    (tmp_path / "index.html").write_bytes(html("http://example.com/a"))
    (tmp_path / "a.html").write_bytes(html())
    mirror = {"http://example.com": site.url, "https://www.example.com": tmp_path}
    site.routes["/"] = reply(status=301, Location="https://www.example.com/")
    locs = Read("http://example.com", crawl=True, mirror=mirror).locs
    assert locs == ["https://www.example.com/", "https://www.example.com/a"]
    with pytest.raises(SourceError, match=r"another site, https://www\.example\.com/"):
        Read(site.url, crawl=True, mirror={"https://www.example.com": tmp_path})


def test_the_order_does_not_depend_on_which_answer_comes_first(site):
    def answer(handler):
        site.closing.wait(Random().random() / 100)
        random = Random(handler.path)
        handler.reply(html(*(f"/p/{random.randrange(80)}" for _ in range(5))))

    site.routes = dict.fromkeys(("/", *(f"/p/{n}" for n in range(80))), answer)
    first = crawl(site).paths
    assert len(first) > 60 and first == crawl(site, concurrency=3).paths


def test_crawl_delay_is_kept(site):
    site.routes = {"/robots.txt": b"User-agent: *\nCrawl-delay: 0.05", "/": html("/a", "/b")}
    crawl(site)
    (a,), (b,) = site.hits("/a"), site.hits("/b")
    assert abs(b[2] - a[2]) > 0.025


def calendar(path):
    year, month = map(int, re.findall(r"\d+", path)[:2])
    number = 12 * year + month - 1
    near = [f"/events/{n // 12}/{n % 12 + 1}/" for n in (number - 1, number + 1)]
    days = [f"/events/{year}/{month}/{day}/" for day in range(1, 8)]
    return html(*near, *days, title=f"{'JFMAMJJASOND'[month - 1]} {year}")


def next_day(path):
    day = date.fromisoformat(path[-8:])
    return html(f"/e?d={day + timedelta(days=1):%Y%m%d}", title=f"{day:%A %d %B}")


def facets(path):
    chosen = dict(parse_qsl(path.partition("?")[2]))
    choices = [chosen | {name: value} for name in "abcdef" for value in "wxyz"]
    return html(*("/shop?" + urlencode(each) for each in choices), text=str(chosen))


def next_number(path):
    start, _, number = path.rpartition("=")
    return html(f"{start}={int(number) + 1}", text=path)


@pytest.mark.parametrize(
    ("entrance", "make", "name"),
    [
        ("/events/2026/5/", calendar, "calendar"),
        ("/e?d=20260501", next_day, "calendar"),
        ("/e?from=1780000000", next_number, "calendar"),
        ("/e?y=2026", next_number, "calendar"),
        ("/shop", facets, "facets"),
        ("/list?page=1", next_number, "pagination"),
        ("/a/", lambda path: html("a/", "b/", text=path), "repeats"),
        ("/a/", lambda _: html(*(f"{name}/" for name in "abcdefgh")), "same page"),
        ("/a", lambda _: html(f"/a?PHPSESSID={secrets.token_hex()}"), "session ids"),
        ("/a", lambda _: html(f"/a;jsessionid={secrets.token_hex()}"), "session ids"),
        ("/a", lambda _: html(f"/a?visitor=1{secrets.token_hex()}"), "same page"),
    ],
)
def test_a_trap_ends_and_is_named(site, entrance, make, name):
    site.routes = {
        "/": html(entrance, "/real"),
        "/real": html(),
        "/sitemap.xml": listing(site, "/"),
    }
    site.routes["/robots.txt"] = f"Sitemap: {site.url}/sitemap.xml".encode()
    site.default = generated(make)
    read = crawl(site, max_pages=800)
    assert read.complete and read.codes == {"crawl-trap"} and name in read.messages
    assert "/real" in read.paths


@pytest.mark.parametrize(
    "address",
    [
        lambda n: f"/comic/{2000 + n // 12}/{n % 12 + 1}/",
        lambda n: f"/list?page={n}",
        lambda n: f"/index.php?option=content&view=article&id={n}",
    ],
)
def test_a_long_series_of_real_pages_is_no_trap(site, address):
    site.routes["/"] = html(address(0))
    for n in range(150):
        words = "".join(Random(n).choices("abcdefgh ", k=30))
        site.routes[address(n)] = html(address(min(n + 1, 149)), text=words)
    read = crawl(site)
    assert (len(read.paths), read.codes) == (151, set())


@pytest.mark.parametrize(("bound", "found"), [({"max_pages": 3}, 3), ({"crawl_depth": 1}, 2)])
def test_a_crawl_that_is_cut_short_replaces_nothing(site, folder, bound, found):
    site.routes = {"/": html("/1"), "/1": html("/2"), "/2": html("/3"), "/3": html()}
    (folder / "urls.txt").write_text("old\n")
    report = sitemapconv.convert(site.url, "urls.txt", crawl=True, on_problem=bool, **bound)
    assert (report.entries, report.complete) == (found, False)
    assert (folder / "urls.txt").read_text() == "old\n"
    assert crawl(site, max_pages=4, crawl_depth=3).complete


@pytest.mark.parametrize("answer", [401, 403, 404, 400, redirect("/login")])
def test_a_few_private_pages_and_broken_links_are_no_outage(site, answer):
    site.routes = {"/": html("/x", "/y", "/z", "/a", "/b"), "/login": html()}
    site.routes |= {"/a": html(), "/b": html(), "/x": answer, "/y": answer, "/z": answer}
    assert crawl(site).complete


@pytest.mark.parametrize("served", [5, 36])
@pytest.mark.parametrize("failure", [403, 500, 503, redirect("/maintenance")])
def test_a_server_that_fails_halfway_is_an_outage(site, failure, served):
    left = iter(range(served))

    def answer(handler):
        if next(left, None) is not None:
            handler.reply(html())
        elif callable(failure):
            failure(handler)
        else:
            handler.reply(b"no", failure)

    paths = [f"/{n}" for n in range(40)]
    site.routes = {"/": html(*paths), "/maintenance": html(), **dict.fromkeys(paths, answer)}
    read = crawl(site, retries=0, concurrency=1)
    assert not read.complete and "page-unchecked" in read.codes


def test_a_listed_page_is_never_too_deep(site):
    site.routes = {"/": html("/1"), "/1": html("/2"), "/2": html("/3"), "/3": html()}
    site.routes["/sitemap.xml"] = listing(site, "/2")
    read = crawl(site, crawl_depth=1)
    assert (read.paths, read.complete) == (["/", "/1", "/2", "/3"], True)


def test_a_page_that_is_excluded_may_fail(site):
    site.routes = {"/": html("/broken"), "/broken": 500}
    assert not crawl(site, retries=0).complete
    assert crawl(site, retries=0, exclude="/broken").complete


def test_a_page_that_needs_javascript_is_named(site):
    site.routes["/"] = html(head='<script src="/app.js"></script>')
    assert crawl(site).codes == {"crawl-no-links"}


def test_without_a_sitemap_the_error_suggests_a_crawl(site):
    site.routes["/"] = html()
    assert "--crawl finds the pages" in run(site.url).err
    assert run(site.url, "--crawl", "-t", "txt").out == site.url + "/\n"


def test_bounds_need_a_crawl():
    with pytest.raises(OptionError, match="needs crawl"):
        sitemapconv.read(pages("a"), max_pages=5)


@pytest.mark.parametrize("command", [(), ("validate",), ("stats",), ("diff", "a.txt")])
def test_a_crawl_needs_an_address(folder, command):
    (folder / "a.txt").write_text(E + "/a\n")
    error = run(*command, "a.txt", "--crawl").err
    assert "--crawl needs a site's address" in error and "--mirror" in error


def test_progress_counts_the_pages_done_and_known(site):
    site.routes["/"] = html("/a", "/b")
    seen = []
    crawl(site, on_pages=lambda *figures: seen.append(figures))
    assert seen == [(0, 1), (1, 1), (2, 3), (3, 3)]


def test_the_progress_of_crawls_that_run_at_once_is_added_up(sites):
    both, seen = (sites(), sites()), []
    together = Barrier(2)

    def answer(handler):
        together.wait(5)
        handler.reply(html())

    for each in both:
        each.routes = {"/": html("/a"), "/a": answer}
    urls = [each.url for each in both]

    def on_pages(*figures):
        seen.append(figures)

    for _ in range(2):  # A second call begins at nothing.
        sitemapconv.stats(urls, crawl=True, on_pages=on_pages)
        assert seen[-1] == (4, 4)


def test_the_other_jobs_take_a_crawl(sites):
    old, new = sites(), sites()
    old.routes = {"/": html("/17", title="Home"), "/17": html(title="Growing leeks in pots")}
    new.routes = {"/": html("/x", "/y", title="Home"), "/y": html(title="Contact")}
    new.routes["/x"] = old.routes["/17"]
    rows = {row.old: row.new for row in sitemapconv.redirects(old.url, new.url, crawl=True)}
    assert rows[old.url + "/17"] == new.url + "/x"
    assert sitemapconv.stats([old.url, new.url], crawl=True, jobs=2).as_dict()["urls"] == 5
    snapshot = converted(new.url, "jsonl", crawl=True)[0]
    assert not sitemapconv.diff(snapshot, new.url, crawl=True)
    new.routes["/y"] = 404
    assert [c.change for c in sitemapconv.diff(snapshot, new.url, crawl=True)] == ["removed"]
    new.routes["/y"] = 500
    changes = sitemapconv.diff(snapshot, new.url, crawl=True, retries=0, on_problem=bool)
    assert "removed" not in [change.change for change in changes]
    assert "2" in run("tree", old.url, "--crawl").out


def test_a_folder_is_served_as_static_hosts_do(tmp_path):
    public = tmp_path / "public"
    (public / "c").mkdir(parents=True)
    (tmp_path / "outside.html").write_bytes(html())
    (public / "link.html").symlink_to(tmp_path / "outside.html")
    escapes = ("/link", "/%2e%2e/outside.html", "/c/..%2f..%2foutside.html", "/%00")
    files = {
        "index.html": html("/a", "/b?x=1", "/c", "/no", "/style.css", *escapes),
        "robots.txt": f"User-agent: *\nDisallow: /no\nSitemap: {E}/map.xml".encode(),
        "map.xml": urlset(url("listed")),
        "c/index.html": html("d"),
        **dict.fromkeys(("a", "b.html", "c/d.html", "no.html", "listed.html", "style.css"), html()),
    }
    for name, content in files.items():
        (public / name).write_bytes(content)
    assert Read(E, mirror={E: public}).paths == ["listed"]
    assert Read(E, crawl=True, mirror={E: public}).paths == ["", "a", "b?x=1", "c", "c/d", "listed"]
    with pytest.raises(OptionError, match="or a folder"):
        sitemapconv.read(E, mirror={E: tmp_path / "missing"})


@needs_shared
@pytest.mark.parametrize("name", ["jekyll-jekyllrb", "docusaurus-kvrocks", "hugo-0xnf"])
def test_a_real_site_without_its_sitemap(tmp_path, name):
    corpus = SHARED / "corpus" / "sites"
    expected = json.loads((corpus / "expected.json").read_text())[name]
    with tarfile.open(corpus / f"{name}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    base, public = expected["base"], tmp_path / name
    whole = set(Read(base, crawl=True, mirror={base: public}).locs)
    for file in (
        "sitemap.xml",
        "robots.txt",
        "feed.xml",
        "index.xml",
        "blog/rss.xml",
        "blog/atom.xml",
    ):
        (public / file).unlink(missing_ok=True)
    linked = Read(base, crawl=True, mirror={base: public})
    assert linked.complete
    missing = {loc.rstrip("/") for loc in whole} - {loc.rstrip("/") for loc in linked.locs}
    # One of them has noindex, and so is in neither.
    assert missing == {loc.rstrip("/") for loc in expected["listed_but_not_linked"] if loc in whole}


def test_live_adds_only_what_an_entry_lacks_and_the_target_holds(site):
    head = '<meta property="og:updated_time" content="2024-05-01">'
    head += '<meta property="og:image" content="/i">'
    site.routes = {"/a": html(head=head), "/b": html(head=head)}
    site.routes["/s.xml"] = urlset(
        f"<url><loc>{site.url}/a</loc></url>",
        f"<url><loc>{site.url}/b</loc><lastmod>2020-01-01</lastmod></url>",
    )
    a, b = Read(converted(site.url + "/s.xml", "jsonl", live=True)[0]).entries
    assert (a.title, a.lastmod.year, a.images[0].loc) == ("A page", 2024, site.url + "/i")
    assert (b.title, b.lastmod.year) == ("A page", 2020)
    text, report = converted(site.url + "/s.xml", "xml", live=True, drop="images")
    assert b"2024-05-01" in text and b"image:loc" not in text and not report.losses


@pytest.mark.parametrize("job", ["live", "validate"])
def test_a_page_is_fetched_with_the_trust_of_the_source_that_lists_it(sites, job):
    first, second = sites(), sites()
    first.routes["/s.xml"] = listing(second, "/stolen")
    second.routes = {"/s.xml": listing(second, "/own"), "/own": html(), "/stolen": html()}
    sources = [first.url + "/s.xml", second.url.replace("//", "//me:secret@") + "/s.xml"]

    def check(**options):
        if job == "live":
            converted(sources, "txt", live=True, on_problem=bool, **options)
        else:
            sitemapconv.validate(sources, pages=True, **options)

    check()
    assert not second.hits("/stolen")
    check(allow_private=True)
    assert "Authorization" not in second.hits("/stolen")[0][1]
    assert "Authorization" in second.hits("/own")[0][1]
