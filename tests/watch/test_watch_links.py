"""`watch` with `crawl`."""

import time

import pytest
from helpers import run, urlset
from server import redirect, reply, stall
from watched import Run, pass_days, sql

from sitemapconv import OptionError
from sitemapconv.jobs.watch import waits, watcher

pytestmark = pytest.mark.usefixtures("folder")


def page(*links, title="A page", date="2024-05-01"):
    head = f'<title>{title}</title><meta property="article:modified_time" content="{date}">'
    anchors = "".join(f'<a href="/{link}">link</a>' for link in links)
    return f"<html><head>{head}</head><body>{anchors}</body></html>".encode()


@pytest.fixture
def shop(site):
    site.routes = {
        "/": page("a", "b", title="Home"),
        "/a": page("deep", title="A"),
        "/b": page(title="B"),
        "/deep": page("", title="Deep"),
    }
    return site


def crawled(site, **options):
    result = Run(site, crawl=True, **options)
    result[:] = [change.replace(site.url + "/", "") for change in result]
    return result


def test_added_removed_and_changed_pages(shop):
    first = crawled(shop)
    assert (first, first.error, first.watch.baselines) == ([], None, [shop.url])
    assert crawled(shop) == []
    shop.routes |= {
        "/": page("a", "new", title="Home"),
        "/b": reply(status=404),
        "/new": page("a"),
        "/a": page("deep", title="Another"),
        "/deep": page("", title="Deep", date="2024-06-01"),
    }
    later = crawled(shop)
    assert (later, later.error) == (["+new", "-b", "~a", "~deep"], None)
    assert sorted(c.fields for c in later.changes if c.fields) == [("lastmod",), ("title",)]
    assert crawled(shop) == []


@pytest.mark.parametrize("status", [503, 500])
def test_pages_that_fail_in_turn_remove_nothing(shop, status):
    crawled(shop)
    sound = dict(shop.routes)
    for failing in "/a", "/b", "/":
        shop.routes = sound | {failing: reply(status=status)}
        result = crawled(shop)
        assert result == [] and str(status) in result.error
    shop.routes = sound
    result = crawled(shop)
    assert (result, result.error) == ([], None)


@pytest.mark.parametrize(
    "answer", [page(title="Back soon"), b"", redirect("/soon"), reply(status=403)]
)
def test_one_answer_at_every_address_is_an_outage(shop, answer):
    crawled(shop)
    sound = shop.routes
    shop.routes = dict.fromkeys(sound, answer) | {"/soon": page(title="Back soon")}
    result = crawled(shop)
    assert result == [] and result.error
    shop.routes = sound
    result = crawled(shop)
    assert (result, result.error) == ([], None)


def test_one_title_for_all_pages_counts_after_a_week(shop):
    crawled(shop)
    shop.routes = dict.fromkeys(shop.routes, page("a", "b", "deep", title="Shop"))
    assert "4 pages suddenly have the title 'Shop'" in crawled(shop).error
    pass_days(8)
    result = crawled(shop)
    assert (result, result.error) == (["~", "~a", "~b", "~deep"], None)


def test_a_page_that_is_only_out_of_reach_stays(shop):
    shop.routes["/sitemap.xml"] = urlset(f"<url><loc>{shop.url}/orphan</loc></url>")
    shop.routes["/orphan"] = page(title="Orphan")
    crawled(shop)
    del shop.routes["/sitemap.xml"]
    shop.routes["/a"] = page(title="A")
    result = crawled(shop)
    assert (result, result.error) == ([], None)
    del shop.routes["/orphan"]
    assert crawled(shop) == ["-orphan"]


def test_a_known_page_that_refuses_is_an_outage_unless_it_is_excluded(shop):
    crawled(shop)
    shop.routes |= {"/a": reply(status=403), "/b": page("new", title="B"), "/new": page("b")}
    result = crawled(shop)
    assert result == [] and "/a was not checked: HTTP 403" in result.error
    result = crawled(shop, exclude="*/a")
    assert (result, result.error) == (["+new"], None)
    assert sql("SELECT change FROM changes") == [("added",)]


def test_a_page_that_has_refused_for_a_week_is_removed(shop):
    crawled(shop)
    shop.routes |= {"/deep": reply(status=403), "/b": page("new", title="B"), "/new": page("b")}
    assert crawled(shop).error
    pass_days(8)
    result = crawled(shop)
    assert (result, result.error) == (["+new", "-deep"], None)


@pytest.fixture
def mall(shop):
    """Thirty more pages, which share a title."""
    names = [f"p{n}" for n in range(30)]
    shop.routes |= {f"/{name}": page(name, title="Acme") for name in names}
    shop.routes["/b"] = page(*names, title="B")
    return shop


def test_a_maintenance_page_on_a_part_of_the_site_has_a_week_of_its_own(mall):
    crawled(mall)
    sound = dict(mall.routes)
    mall.routes["/a"] = reply(status=500)
    assert crawled(mall).error
    pass_days(8)
    mall.routes = sound | {f"/p{n}": page(title="Back soon") for n in range(10)}
    result = crawled(mall)
    assert result == [] and result.error.startswith("10 pages suddenly have the title 'Back soon'")


def test_many_new_pages_with_one_title_are_no_outage(mall):
    home, mall.routes["/b"] = mall.routes["/b"], page(title="B")
    crawled(mall)
    mall.routes["/b"] = home
    result = crawled(mall)
    assert (len(result), result.error) == (30, None)


def test_a_maintenance_page_is_no_baseline(mall):
    home, mall.routes["/"] = mall.routes["/"], page(title="Back soon")
    crawled(mall)
    mall.routes["/"] = home
    assert crawled(mall) == crawled(mall) == []


def test_a_sitemap_that_is_down_is_named_and_one_that_is_absent_is_passed_over(shop):
    shop.routes["/robots.txt"] = f"Sitemap: {shop.url}/map.xml".encode()
    assert crawled(shop).error is None
    shop.routes["/map.xml"] = reply(status=500)
    assert crawled(shop).error.startswith(f"{shop.url}/map.xml: HTTP 500")


def test_a_long_crawl_delay_is_shortened(shop, monkeypatch):
    monkeypatch.setattr(waits, "LONGEST_CRAWL_DELAY", 0.01)
    shop.routes["/robots.txt"] = b"User-agent: *\nCrawl-delay: 86400"
    assert crawled(shop, max_time=30).error is None


def test_a_crawl_has_a_deadline(shop, monkeypatch):
    monkeypatch.setattr(watcher, "CRAWL_SECONDS", 0.5)
    shop.routes["/b"] = stall
    assert "0.5 seconds" in crawled(shop).error


@pytest.mark.slow
def test_stalled_sites_do_not_starve_a_sound_one(shop, sites):
    names = [f"p{n}" for n in range(12)]
    stalled = [sites() for _ in range(14)]
    for site in stalled:
        site.routes = {"/": page(*names)} | {f"/{name}": stall for name in names}
    late = shop.routes["/a"]
    shop.routes["/a"] = lambda handler: (time.sleep(2), handler.reply(late))
    results = Run(*stalled, shop, crawl=True, max_time=6).watch.results
    assert [url for url, error in results.items() if not error] == [shop.url]


def test_pages_that_the_first_run_missed_are_not_new(shop):
    behind, shop.routes["/a"] = shop.routes["/a"], reply(status=503)
    assert crawled(shop).error
    shop.routes["/a"] = behind
    result = crawled(shop)
    assert (result, result.error) == ([], None)
    shop.routes |= {"/b": page("new", title="B"), "/new": page("b")}
    assert crawled(shop) == ["+new"]


def test_a_crawl_that_is_cut_short_removes_nothing(shop):
    crawled(shop)
    result = crawled(shop, max_pages=2)
    assert result == [] and result.error.startswith("the crawl stopped at 2 pages")
    assert crawled(shop) == []


def test_a_site_that_is_gone_for_a_week_loses_its_pages_and_still_fails(shop):
    crawled(shop)
    shop.routes = {}
    assert crawled(shop) == []
    pass_days(8)
    result = crawled(shop)
    assert result == ["-", "-a", "-b", "-deep"] and "404" in result.error


@pytest.mark.parametrize("crawls_first", [True, False])
def test_switching_the_way_is_refused_and_changes_nothing(shop, crawls_first):
    shop.routes["/sitemap.xml"] = urlset(f"<url><loc>{shop.url}/a</loc></url>")
    Run(shop, crawl=crawls_first)
    stored = sql("SELECT * FROM pages")
    switched = Run(shop, crawl=not crawls_first)
    assert switched == [] and "keep to that" in switched.error
    assert sql("SELECT * FROM pages") == stored != []
    again = Run(shop, crawl=crawls_first)
    assert (again, again.error) == ([], None)


def test_a_bound_needs_the_crawl(shop):
    with pytest.raises(OptionError, match="needs crawl=True"):
        Run(shop, max_pages=3)


def test_a_crawl_has_no_rows_to_choose(shop):
    with pytest.raises(OptionError, match="is for tables"):
        crawled(shop, where="a=b")


def test_the_command_watches_a_sound_site_beside_a_dead_one(shop, sites, folder):
    dead = sites()
    dead.routes = {"/": reply(status=500)}
    command = "watch", shop.url, dead.url, "--crawl", "--retries", 0, "--state", "state.db"
    run(*command)
    shop.routes |= {"/b": page("new"), "/new": page("b")}
    done = run(*command, "--html", "digest.html")
    assert done.returncode == 3 and f"{shop.url}/new" in done.out and dead.url in done.err
    assert f"{shop.url}/new" in (folder / "digest.html").read_text()
