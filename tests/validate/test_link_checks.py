"""`validate --crawl`, against servers on loopback and folders."""

import csv
import json
from collections import Counter

import pytest
from helpers import E, index, pages, run
from server import needs_nginx, nginx, raw, redirect, reply

from sitemapconv import OptionError, validate
from sitemapconv.jobs.validate.rows import LAYOUTS

NOINDEX = "<meta name=robots content=noindex>"


def page(*links, head="", text="Text"):
    body = text + "".join(f'<a href="{href}">Link</a>' for href in links)
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>".encode()


def serve(site, routes, listed):
    sitemap = pages(*(site.url + path for path in listed.split()))
    site.routes = routes | {"/sitemap.xml": sitemap}


def audit(site, **options):
    return validate(site.url, crawl=True, retries=0, **options)


def found(site, result):
    return sorted((f.code, (f.url or "").removeprefix(site.url)) for f in result)


@pytest.fixture
def untidy(site):
    """A site with an orphan, a page that is not listed, and a broken link."""
    routes = {
        "/": page("/a", "/hidden", "/private"),
        "/a": page("/unlisted", "/gone", text="A"),
        "/unlisted": page(text="Unlisted"),
        "/hidden": page(head=NOINDEX),
        "/private": 403,
        "/orphan": page("/behind-orphan"),
        "/behind-orphan": page("/orphan"),
    }
    serve(site, routes, "/ /a /orphan /behind-orphan")
    return site


def test_the_sitemap_is_compared_with_the_links(untidy):
    result = audit(untidy)
    assert found(untidy, result) == [
        ("link-broken", "/gone"),
        ("page-not-listed", "/unlisted"),
        ("page-orphan", "/behind-orphan"),
        ("page-orphan", "/orphan"),
    ]
    assert (result.ok, result.errors, result.pages) == (True, 0, 4)
    overlap = result.overlap
    assert (overlap.listed_and_linked, overlap.only_listed, overlap.only_linked) == (2, 2, 1)
    (broken,) = (finding for finding in result if finding.code == "link-broken")
    assert (broken.status, broken.linked_from) == (404, untidy.url + "/a")
    assert f"linked from {untidy.url}/a" in broken.message
    assert max(Counter(path for path, *_ in untidy.requests).values()) == 1


def test_the_checks_of_pages_are_included_and_fetch_nothing_again(site):
    routes = {
        "/": page("/moved", "/copy", "/gone", head='<link rel=alternate hreflang=en href="/">'),
        "/moved": reply(status=301, Location="/new"),
        "/new": page(text="New"),
        "/copy": page(head='<link rel=canonical href="/new">'),
    }
    serve(site, routes, "/ /moved /new /copy /gone /also-gone")
    result = audit(site)
    assert max(Counter(path for path, *_ in site.requests).values()) == 1
    of_pages = list(validate(site.url, pages=True))
    assert [finding for finding in result if finding.code != "link-broken"] == of_pages
    assert [(f.code, f.status, f.redirects_to, f.canonical) for f in of_pages] == [
        ("page-redirect", 301, site.url + "/new", None),
        ("page-canonical", 200, None, site.url + "/new"),
        ("page-status", 404, None, None),
        ("page-status", 404, None, None),
    ]


@pytest.mark.parametrize(
    ("answer", "is_broken"),
    [
        *((status, True) for status in (404, 410, 500)),
        *((status, False) for status in (401, 403, 429, 503)),
        (redirect("/gone"), True),
        (redirect("/back"), True),
        (redirect("/target"), True),
        (redirect("/"), False),
        (raw(b""), False),
    ],
    ids=lambda value: str(value) if isinstance(value, int) else "",
)
def test_which_answers_make_a_link_broken(site, answer, is_broken):
    serve(site, {"/": page("/target"), "/target": answer, "/back": redirect("/target")}, "/")
    assert (("link-broken", "/target") in found(site, audit(site))) == is_broken


@pytest.mark.parametrize(
    ("answer", "bound"),
    [(503, None), (raw(b""), None), (page(), 3)],
    ids=["503", "silence", "max_pages"],
)
def test_an_incomplete_crawl_reports_no_orphans(untidy, answer, bound):
    untidy.routes["/hidden"] = answer
    result = audit(untidy, max_pages=bound)
    assert "page-orphan" not in result.counts
    assert (result.ok, result.failed, result.overlap.is_complete) == (False, False, False)
    assert not (bound and untidy.hits("/orphan"))
    assert "This audit is incomplete" in result.html()


def test_no_page_is_missing_from_a_sitemap_that_could_not_be_read(untidy):
    untidy.routes["/first.xml"] = untidy.routes["/sitemap.xml"]
    untidy.routes["/sitemap.xml"] = index(f"{untidy.url}/first.xml", f"{untidy.url}/second.xml")
    untidy.routes["/second.xml"] = 503
    assert set(audit(untidy).counts) == {"unreadable", "link-broken", "page-orphan"}


def test_a_site_whose_links_need_javascript_has_no_orphans(site):
    serve(site, {"/": page(text="<script src=app.js></script>"), "/a": page()}, "/ /a")
    assert set(audit(site).counts) == {"crawl-no-links"}


def test_the_shell_of_a_single_page_app_is_no_soft_404(site):
    shell = page(text="<noscript>Please turn JavaScript on.</noscript><script src=app.js></script>")
    serve(site, {"/robots.txt": 404}, "/ /a /b")
    site.default = shell
    assert set(audit(site).counts) == {"crawl-no-links"}


def test_filters_choose_among_the_linked_pages_too(untidy):
    assert set(audit(untidy, exclude=["/unlisted", "orphan"]).counts) == {"link-broken"}


def test_a_site_without_a_sitemap_gets_its_pages_and_broken_links(untidy):
    del untidy.routes["/sitemap.xml"]
    result = audit(untidy)
    assert result.counts == {"sitemap-absent": 1, "page-not-listed": 3, "link-broken": 1}
    assert "No sitemap was found" in result.html()


def echoing(handler):
    """An error page that shows the address and a number that changes."""
    number = len(handler.server.requests)
    text = (
        f"Sorry, {handler.path} is not a page. Request {number}.<script>t='{'x' * number}'</script>"
    )
    handler.reply(page("/", head=f"<link rel=canonical href={handler.path}>", text=text))


def test_a_soft_404_is_a_page_like_that_of_a_made_up_address(site):
    routes = {"/": page("/a", "/real", "/unlisted"), "/real": page("/", text="Sorry, we are shut.")}
    serve(site, routes, "/ /a /real")
    site.default = echoing
    assert found(site, audit(site)) == [("link-broken", "/unlisted"), ("page-soft-404", "/a")]


def test_a_section_may_have_an_error_page_of_its_own(site):
    def answer(handler):
        is_product = handler.path.startswith("/shop/") and handler.path.endswith(".html")
        name = handler.path.rpartition("/")[2]
        handler.reply(page(text=f"We have no {name}"), 200 if is_product else 404)

    routes = {"/": page("/shop/tea.html", "/shop/old.html"), "/shop/tea.html": page(text="Tea")}
    serve(site, routes, "/ /shop/tea.html /shop/old.html")
    site.default = answer
    assert found(site, audit(site)) == [("page-soft-404", "/shop/old.html")]


@pytest.mark.parametrize("redirects", [False, True])
def test_a_home_page_that_any_address_gets_is_no_soft_404(site, redirects):
    home = page("/a", text="Home")
    serve(site, {"/": home, "/a": home, "/robots.txt": 404}, "/ /a")
    site.default = redirect("/") if redirects else home
    assert found(site, audit(site)) == [("page-soft-404", "/a")]


@needs_nginx
@pytest.mark.slow
def test_a_real_server_that_answers_200_for_missing_files(folder):
    (www := folder / "www").mkdir()
    (www / "index.html").write_bytes(page("/a.html", "/deleted.html"))
    (www / "a.html").write_bytes(page(text="A"))
    (www / "404.html").write_bytes(page("/", text="Not found"))
    with nginx(folder, "error_page 404 =200 /404.html;", "gzip on;") as address:
        listed = (f"{address}/{path}" for path in ("", "a.html", "deleted.html"))
        (www / "sitemap.xml").write_bytes(pages(*listed))
        result = validate(address, crawl=True)
    assert [(f.code, f.url) for f in result] == [("page-soft-404", f"{address}/deleted.html")]


@pytest.mark.slow
def test_a_baseline_of_a_crawl(untidy, folder):
    assert run("validate", untidy.url, "--crawl", "-o", "old.csv").returncode == 0
    assert not validate(untidy.url, pages=True, baseline="old.csv").fixed
    assert not audit(untidy, max_pages=2, ignore="crawl-cut-short", baseline="old.csv").fixed
    untidy.routes["/a"] = 503
    assert not audit(untidy, baseline="old.csv").fixed
    untidy.routes["/a"] = page("/unlisted", "/orphan", text="A")
    result = audit(untidy, baseline="old.csv")
    assert Counter(f.code for f in result.fixed) == {"link-broken": 1, "page-orphan": 2}
    assert [(f.code, f.since) for f in result] == [("page-not-listed", "known")]


@pytest.mark.slow
def test_a_folder_gates_a_build(folder):
    (public := folder / "public").mkdir()
    (public / "index.html").write_bytes(page("/a", "/typo"))
    (public / "a.html").write_bytes(page(text="A"))
    (public / "sitemap.xml").write_bytes(pages(f"{E}/", "a"))
    command = "validate", E, "--crawl", "--mirror", E, "public", "--strict"
    done = run(*command, "-t", "csv")
    (row,) = csv.DictReader(done.out.removeprefix("\ufeff").splitlines())
    assert (done.returncode, row["url"], row["status"]) == (1, f"{E}/typo", "404")
    assert f"{E}/typo" not in row["message"]
    assert json.loads(run(*command, "--json").out)["linked_from"] == f"{E}/"
    (public / "index.html").write_bytes(page("/a"))
    assert run(*command).returncode == 0


def test_what_cannot_be_crawled_is_refused(site):
    with pytest.raises(OptionError, match="address"):
        validate(pages("a"), crawl=True)
    with pytest.raises(OptionError, match="max_pages"):
        audit(site, sample=5)
    assert not site.requests


def findings_file(site, folder, **options):
    findings = []
    audit(site, on_finding=findings.append, **options)
    path = folder / "baseline.jsonl"
    path.write_bytes(b"".join(LAYOUTS["jsonl"].encode(findings, "jsonl")))
    return path


@pytest.mark.parametrize("path", ["/hidden", "/behind-orphan"], ids=["linked", "listed"])
def test_a_page_that_answers_500_again_is_no_outage(untidy, folder, path):
    untidy.routes[path] = 500
    assert "page-orphan" not in audit(untidy).counts
    baseline = findings_file(untidy, folder)
    untidy.routes["/a"] = page("/unlisted", text="A")
    result = audit(untidy, baseline=baseline)
    assert result.ok and ("page-orphan", "/orphan") in found(untidy, result)
    assert (found(untidy, result.fixed), result.not_rechecked) == ([("link-broken", "/gone")], [])
    untidy.routes[path] = 503
    assert not audit(untidy, baseline=baseline).overlap.is_complete


@pytest.mark.parametrize("failure", [500, 503, 429])
def test_a_failing_page_hides_only_the_fixes_that_it_may_bear_on(untidy, folder, failure):
    baseline = findings_file(untidy, folder)
    untidy.routes["/"] = page("/a", "/hidden", "/behind-orphan", "/gone")
    untidy.routes |= {"/a": failure, "/gone": page(text="Back"), "/behind-orphan": page()}
    result = audit(untidy, baseline=baseline)
    assert found(untidy, result.fixed) == [
        ("link-broken", "/gone"),
        ("page-orphan", "/behind-orphan"),
    ]
    assert found(untidy, result.not_rechecked) == [
        ("page-not-listed", "/unlisted"),
        ("page-orphan", "/orphan"),
    ]


def test_a_maintenance_page_fixes_nothing(untidy, folder):
    baseline = findings_file(untidy, folder)
    untidy.routes |= dict.fromkeys(("/gone", "/unlisted", "/orphan"), redirect("/maintenance"))
    untidy.routes |= {"/maintenance": page(text="Back soon"), "/behind-orphan": 503}
    assert not audit(untidy, baseline=baseline).fixed


@pytest.mark.parametrize(("count", "is_outage"), [(9, False), (10, True)])
def test_an_audit_during_an_outage_replaces_no_file(site, folder, count, is_outage):
    paths = [f"/{number}" for number in range(count)]
    serve(site, dict.fromkeys(paths, 502), " ".join(paths))
    (folder / "audit.html").write_text("old")
    done = run("validate", site.url, "--pages", "--retries", "0", "--html", "audit.html")
    assert (done.returncode, "seems to have been down" in done.err) == (1, is_outage)
    assert ((folder / "audit.html").read_text() == "old") == is_outage
    if is_outage:
        assert "down for 10 pages" in (folder / "audit.partial.html").read_text()


def test_the_report_names_no_option(untidy, folder):
    untidy.routes |= {"/a": 403, "/hidden": 429, "/orphan": 401}
    first = audit(untidy, max_pages=5)
    assert {"crawl-cut-short", "page-status", "page-unchecked"} <= first.counts.keys()
    baseline = findings_file(untidy, folder)
    untidy.routes |= dict.fromkeys(("/a", "/hidden", "/orphan"), page())
    second = audit(untidy, baseline=baseline)
    assert "page-status" in {finding.code for finding in second.fixed}
    for option in ("max_pages=", "user_agent=", "headers=", "delay="):
        assert any(option in finding.message for finding in first)
        assert option not in first.html() + second.html()
