"""Next to nothing is fetched, and each host is asked as it wishes."""

import gzip
from itertools import pairwise

import pytest
from helpers import index, pages
from server import redirect, reply, stall
from watched import Run, pass_days, publish, sql, tagged

import sitemapconv
from sitemapconv.jobs.watch import check, waits
from sitemapconv.sources import scheduler

pytestmark = pytest.mark.usefixtures("folder")
LONG_AGO = "Mon, 01 Jan 2024 00:00:00 GMT"


def asked(site, **options):
    site.requests.clear()
    run = Run(site, **options)
    return run, sorted(request[0] for request in site.requests)


def test_an_unchanged_site_sends_no_body(site):
    publish(site, one="a", two="b")
    Run(site)
    site.bodies = 0
    assert asked(site) == ([], ["/index.xml", "/one.xml", "/robots.txt", "/two.xml"])
    assert site.bodies == 0
    publish(site, one="a", two="b c")
    assert (Run(site), site.bodies) == (["+c"], 1)


def test_guesses_are_remembered_for_a_week(site):
    site.routes = {"/wp-sitemap.xml": tagged(pages("a"))}
    Run(site)
    site.routes["/sitemap.txt"] = b"https://example.com/b\n"
    assert asked(site) == ([], ["/wp-sitemap.xml"])
    pass_days(8)
    assert Run(site) == ["+b"]
    assert asked(site) == ([], ["/sitemap.txt", "/wp-sitemap.xml"])


def test_an_outage_is_no_cause_to_guess(site):
    publish(site, one="a")
    Run(site)
    site.routes, site.default = {}, 503
    assert asked(site) == ([], ["/index.xml", "/robots.txt"])


def test_a_body_with_the_same_digest_is_not_parsed(site):
    site.routes = {"/sitemap.xml": pages("a").replace(b"</loc>", b"</loc><lastmod>x</lastmod>")}
    assert [len(Run(site).watch.report.problems) for _ in range(2)] == [1, 0]


def test_last_modified_is_sent_unless_it_was_that_very_second(site):
    def fresh(handler):
        handler.date_time_string = lambda: LONG_AGO
        handler.reply(pages("b"), Last_Modified=LONG_AGO)
        del handler.date_time_string

    site.routes = {"/sitemap.xml": index(site.url + "/old", site.url + "/fresh")}
    site.routes |= {"/old": reply(pages("a"), Last_Modified=LONG_AGO), "/fresh": fresh}
    assert Run(site) == Run(site) == []
    sent = [site.hits(path)[1][1]["If-Modified-Since"] for path in ("/old", "/fresh")]
    assert sent == [LONG_AGO, None]


def test_a_304_from_another_document_is_not_believed(site):
    def since(body):
        return lambda handler: (
            handler.begin(304)
            if handler.headers["If-Modified-Since"]
            else handler.reply(body, Last_Modified=LONG_AGO)
        )

    site.routes = {"/sitemap.xml": redirect("/1"), "/1": since(pages("a"))}
    Run(site)
    site.routes = {"/sitemap.xml": redirect("/2"), "/2": since(pages("a", "b"))}
    assert Run(site) == ["+b"]


@pytest.mark.slow
def test_the_crawl_delay_holds_within_and_across_runs(site):
    publish(site, robots="User-agent: *\nCrawl-delay: 0.3", one="a", two="b")
    assert Run(site) == Run(site) == []
    times = [request[2] for request in site.requests]
    assert len(times) == 9 and min(b - a for a, b in pairwise(times)) > 0.1


def test_a_long_crawl_delay_is_shortened_and_holds_where_robots_txt_leads(sites, monkeypatch):
    monkeypatch.setattr(waits, "LONGEST_CRAWL_DELAY", 0.1)
    bare, www = sites(), sites()
    bare.routes = {"/robots.txt": redirect(www.url + "/robots.txt")}
    for paths, changes in (("a", []), ("a b", ["+b"])):
        publish(www, robots="User-agent: *\nCrawl-delay: 3600", one=paths)
        run = Run(bare, allow_private=True)
        assert (run, run.error) == (changes, None)
        sql("UPDATE hosts SET crawl_delay = 3600")
    assert min(b[2] - a[2] for a, b in pairwise(www.requests)) > 0.05


def test_the_crawl_delay_is_read_through_gzip_and_holds_on_a_mirror(site):
    robots = gzip.compress(b"User-agent: *\nCrawl-delay: 0.01\nSitemap: /s.xml")
    site.routes = {"/robots.txt": reply(robots, Content_Encoding="gzip"), "/s.xml": pages("a")}
    assert not Run("https://live.invalid", mirror={"https://live.invalid": site.url}).error
    assert sql("SELECT host, crawl_delay FROM hosts") == [(site.url[7:], 0.01)]


@pytest.mark.slow
def test_the_waits_of_a_search_do_not_use_up_the_sites_time(site, monkeypatch):
    monkeypatch.setattr(check, "SITE_SECONDS", 1.5)
    site.routes = {"/robots.txt": b"User-agent: *\nCrawl-delay: 0.25", "/a.xml": pages("a")}
    site.routes["/sitemap.xml"] = index(site.url + "/a.xml")
    assert not Run(site).error


def test_the_callers_own_client():
    bodies = [pages("a", "b"), pages("a")]

    def fetch(url):
        return bodies.pop() if url.endswith(".xml") else b""

    assert [Run("http://127.0.0.1/s.xml", fetch=fetch) for _ in range(2)] == [[], ["+b"]]


@pytest.mark.parametrize("status", [429, 503])
def test_a_long_retry_after_holds_across_runs(site, status):
    publish(site, one="a")
    Run(site)
    publish(site, one=reply(status=status, Retry_After="7200"))
    run, paths = asked(site, retries=2)
    assert "asked not to be fetched until" in run.error and paths.count("/one.xml") == 1
    publish(site, one="a b")
    run, paths = asked(site)
    assert run.error and paths == []
    pass_days(1)
    assert Run(site) == ["+b"]


@pytest.mark.slow
def test_each_site_has_its_own_deadline(sites, monkeypatch):
    monkeypatch.setattr(scheduler, "SOURCES_AT_ONCE", 1)
    slow, sound = sites(), sites()
    publish(slow, one=stall)
    publish(sound, one="a")
    results = Run(slow, sound, max_time=1).watch.results
    assert "max_time" in results[slow.url] and results[sound.url] is None


def test_secrets_go_to_their_own_site_and_are_not_stored(sites, folder):
    one, two, three = sites(), sites(), sites()
    for site in (one, two, three):
        publish(site, s="a")
    with pytest.raises(sitemapconv.OptionError, match="secret"):
        Run(one, two, headers={"X-Key": "hush1"})
    named = {one.url: {"X-Key": "hush1"}, two.url.replace("//", "//me:hush2@"): {}, three.url: {}}
    assert list(sitemapconv.watch(named, state="state.db")) == []
    sent = [
        {(r[1]["X-Key"], bool(r[1]["Authorization"])) for r in site.requests}
        for site in (one, two, three)
    ]
    assert sent == [{("hush1", False)}, {(None, True)}, {(None, False)}]
    assert b"hush" not in (folder / "state.db").read_bytes()


def test_a_private_address_that_was_not_named_is_refused(sites):
    named, other = sites(), sites()
    named.routes = {"/sitemap.xml": index(other.url + "/a.xml")}
    assert "private address" in Run(named).error and not other.requests


def test_a_failure_warns(site):
    with pytest.warns(sitemapconv.SitemapWarning, match="no sitemap was found"):
        list(sitemapconv.watch(site.url, state="state.db"))


def test_a_named_workbook_is_watched_and_where_needs_a_table(site, folder):
    for paths, changes in (("a", []), ("ab", ["+b"])):
        sitemapconv.write([f"https://example.com/{path}" for path in paths], "list.xlsx")
        site.routes["/list.xlsx"] = (folder / "list.xlsx").read_bytes()
        run = Run(site.url + "/list.xlsx")
        assert (run, run.error) == (changes, None)
    publish(site, one="a")
    assert "rows of a table" in Run(site, where="status=200").error


def test_each_site_has_a_row_of_outcomes(sites):
    limited, sound = sites(), sites()
    limited.default = reply(status=429, Retry_After=7200)
    publish(sound, one="a b")
    assert [row[:6] for row in Run(limited, sound).watch.report.sites] == [
        (limited.url, 0, False, "rate-limited", 429, 7200),
        (sound.url, 2, True, None, None, None),
    ]
    assert Run(limited, sound).watch.report.sites[0].kind == "rate-limited"


def test_one_404_does_not_lose_the_sitemap_beside_those_of_robots_txt(site):
    publish(site, one="a")
    site.routes["/sitemap.xml"] = [pages("b"), 404, 404, pages("b", "c")]
    assert Run(site) == []
    assert ((run := Run(site)), "404" in run.error) == ([], True)
    site.routes["/sitemap.xml"] = pages("b", "c")
    assert ((run := Run(site)), run.error) == (["+c"], None)


@pytest.mark.timeout(30)
def test_an_error_while_one_site_is_parsed_leaves_no_other_waiting(sites):
    servers = [sites() for _ in range(6)]
    for server in servers:
        server.routes["/sitemap.xml"] = pages("a&b")

    def refuse(problem):
        raise KeyError(problem.code)

    with pytest.raises(KeyError):
        list(sitemapconv.watch([s.url for s in servers], state="state.db", on_problem=refuse))
