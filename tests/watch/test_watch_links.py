"""`watch` with `crawl`."""

import pytest
from helpers import run, urlset
from server import reply
from watched import Run, pass_days, sql

from sitemapconv import OptionError


def page(*links, title="A page", date="2024-05-01"):
    head = f'<title>{title}</title><meta property="article:modified_time" content="{date}">'
    anchors = "".join(f'<a href="/{link}">link</a>' for link in links)
    return f"<html><head>{head}</head><body>{anchors}</body></html>".encode()


@pytest.fixture
def shop(site):
    site.routes = {"/": page("a", "b"), "/a": page("deep"), "/b": page(), "/deep": page("")}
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
        "/": page("a", "new"),
        "/new": page("a"),
        "/a": page("deep", title="Another"),
        "/deep": page("", date="2024-06-01"),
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


def test_a_maintenance_page_removes_nothing(shop):
    names = [f"p{n}" for n in range(20)]
    shop.routes |= {f"/{name}": page(title=name) for name in names} | {"/b": page(*names)}
    crawled(shop)
    home, shop.routes["/"] = shop.routes["/"], page()
    result = crawled(shop)
    assert result == [] and "looks like an outage" in result.error
    shop.routes["/"] = home
    assert crawled(shop) == []


def test_pages_that_the_first_run_missed_are_not_new(shop):
    behind, shop.routes["/a"] = shop.routes["/a"], reply(status=503)
    assert crawled(shop).error
    shop.routes["/a"] = behind
    result = crawled(shop)
    assert (result, result.error) == ([], None)
    shop.routes |= {"/b": page("new"), "/new": page("b")}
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


def test_the_command_watches_a_sound_site_beside_a_dead_one(shop, sites, folder):
    dead = sites()
    dead.routes = {"/": reply(status=500)}
    command = "watch", shop.url, dead.url, "--crawl", "--retries", 0, "--state", "state.db"
    run(*command)
    shop.routes |= {"/b": page("new"), "/new": page("b")}
    done = run(*command, "--html", "digest.html")
    assert done.returncode == 3 and f"{shop.url}/new" in done.out and dead.url in done.err
    assert f"{shop.url}/new" in (folder / "digest.html").read_text()
