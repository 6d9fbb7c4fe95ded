"""Nothing is missed, and nothing is invented."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from helpers import E, index, item, pages, rss, url, urlset
from server import HTML, broken, redirect
from watched import Run, pass_days, publish, tagged

import sitemapconv

pytestmark = pytest.mark.usefixtures("folder")


def dated(**dates):
    return urlset(*(url(path, f"<lastmod>{date}</lastmod>") for path, date in dates.items()))


def news(*paths):
    title = "<news:news><news:title>T</news:title></news:news>"
    return urlset(*(url(path, title) for path in paths))


def after(site, **children):
    publish(site, **children)
    return Run(site)


def test_a_baseline_and_then_each_kind_of_change_once(site):
    first = after(site, one=dated(a="2024-01-01", b="2024-01-02"))
    assert (first, first.error, first.watch.baselines) == ([], None, [site.url])
    run = after(site, one=dated(a="2024-02-01", c="2024-01-02"))
    assert (run, run.watch.baselines) == (["+c", "-b", "~a"], [])
    change = run.changes[0]
    assert change.fields == ("lastmod",)
    assert (change.old.lastmod.month, change.new.lastmod.month) == (1, 2)
    assert sitemapconv.is_date_only(change.new.lastmod)
    assert (change.site, change.new.source) == (site.url, site.url + "/one.xml")
    assert change.seen.tzinfo is UTC
    assert Run(site) == []


def test_spelling_and_order_are_no_change(site):
    after(site, one=dated(é="2024-01-01T12:00:00Z", b="2023-01-01"))
    respelt = dated(**{"b": "2023-01-01", "%c3%a9": "2024-01-01T13:00:00+01:00"})
    assert after(site, one=respelt) == []


def test_sites_that_list_the_same_page_are_apart(sites):
    one, two = sites(), sites()
    publish(one, s="a b")
    publish(two, s="a c")
    Run(one, two)
    publish(one, s="b c")
    assert Run(one, two) == ["+c", "-a"]


@pytest.mark.parametrize("outage", [500, 404, 403, HTML, b"", redirect("/index.xml")])
def test_a_sitemap_that_fails_keeps_its_pages(site, outage):
    after(site, one="a b", two="c")
    run = after(site, one=outage, two="c d")
    assert run == ["+d"] and "one.xml" in run.error
    run = after(site, one="a e", two="c d")
    assert (run, run.error) == (["+e", "-b"], None)


def test_a_document_that_is_cut_off_adds_pages_and_removes_none(site):
    after(site, one="a b c")
    cut = pages("new", "a", "b", "c").partition(b"/b<")[0]
    run = after(site, one=cut)
    assert run == ["+new"] and run.error
    assert Run(site).error
    assert after(site, one=broken(pages("x", "y"), 400)) == []
    assert after(site, one="new a b") == ["-c"]


def test_a_damaged_entry_is_no_removal(site):
    after(site, one="a b")
    assert after(site, one=urlset(url("a"), "<url><loc></loc></url>")) == []


def test_a_move_is_no_change_even_into_a_sitemap_that_is_down(site):
    after(site, one="a b c d", two="x")
    assert after(site, one="b c d", two="a x") == []
    assert after(site, one="d", two=500) == []
    assert after(site, one="d", two="a b x") == ["-c"]
    assert after(site, renamed="d a b x") == []


def test_a_removal_waits_for_a_week_at_most(site):
    after(site, one="a b", two="x")
    assert after(site, one="a", two=500) == []
    pass_days(8)
    assert Run(site) == ["-b"]


def test_a_sitemap_that_was_down_at_first_joins_the_baseline(site):
    after(site, one="a b", two=503)
    assert after(site, one="a", two=503) == ["-b"]
    pass_days(8)
    Run(site)
    assert after(site, one="a", two="x y") == []
    assert after(site, one="a", two="x y z", three="n") == ["+n", "+z"]


def test_a_site_that_was_down_at_first_has_no_baseline(site):
    site.default = 503
    assert Run(site).error
    site.default, site.routes = 404, {"/robots.txt": b"Sitemap: /dead.xml\n"}
    assert Run(site).error
    run = after(site, one="a")
    assert (run, run.watch.baselines) == ([], [site.url])


def test_a_child_that_is_absent_for_a_week_is_gone(site):
    after(site, one="a", two="b")
    after(site, one="a", two=500)
    pass_days(6)
    assert after(site, one="a", two=404) == []
    pass_days(6)
    assert Run(site) == []
    pass_days(2)
    run = Run(site)
    assert (run, run.error) == (["-b"], None)
    assert after(site, one="a", two="b") == ["+b"]


@pytest.mark.parametrize("nothing", [{"one": ""}, {}, None])
def test_a_site_that_lists_nothing_is_a_failure_first(site, nothing):
    def empty():
        publish(site, **(nothing or {}))
        site.routes = {} if nothing is None else site.routes
        return Run(site)

    after(site, one="a b")
    assert (run := empty()) == [] and run.error
    assert after(site, one="a b c") == ["+c"]
    empty()
    pass_days(8)
    assert empty() == ["-a", "-b", "-c"]
    assert nothing is not None or Run(site).error


def test_a_child_that_is_long_gone_does_not_excuse_an_empty_site(site):
    after(site, one="a", dead=404)
    pass_days(8)
    assert Run(site).error is None
    assert (run := after(site, one="", dead=404)) == [] and "vanished at once" in run.error


@pytest.mark.parametrize("rolling", [news, lambda *paths: rss(*map(item, paths))])
def test_what_falls_off_the_end_is_not_removed(site, rolling):
    after(site, all="a", latest=rolling("a", "b"))
    assert after(site, all="a", latest=rolling("c")) == ["+c"]
    assert after(site, all="a c", latest=rolling()) == []
    assert after(site, all="a c", latest=rolling("b", "c")) == []
    assert after(site, all="b", latest=rolling("c")) == ["-a"]
    assert after(site, all="b", latest=rolling("d")) == ["+d", "-c"]


def test_episodes_that_share_a_page(site):
    def episodes(*ids):
        site.routes["/feed.xml"] = rss(*(item("show", f"<guid>urn:{n}</guid>") for n in ids))
        return [(c.change, c.new.id) for c in Run(site.url + "/feed.xml").changes]

    episodes(1, 2)
    assert episodes(2, 3) == [("added", "urn:3")]


def test_stamped_dates_are_no_change_but_a_true_date_is(site):
    def stamped(day, home):
        stamps = {f"p{n}": f"2024-03-{day}T10:00:{n:02}Z" for n in range(40)}
        return after(site, one=dated(home=home, **stamps))

    stamped("01", "2023-01-01")
    assert stamped("02", "2023-01-01") == []
    assert stamped("03", "2023-06-01") == ["~home"]


def test_a_stamp_is_not_among_the_fields_that_changed(site):
    for day, more in (("01", ""), ("02", "<priority>0.3</priority>")):
        stamp = f"<lastmod>2024-03-{day}</lastmod>"
        run = after(site, one=urlset(url("a", stamp + more), *(url(p, stamp) for p in "bcdef")))
    assert [change.fields for change in run.changes] == [("priority",)]


def test_the_date_of_a_daily_sitemap_is_true(site):
    after(site, s20240301=dated(a="2024-03-01"))
    assert "~a" in after(site, s20240302=dated(**dict.fromkeys("abcde", "2024-03-02")))


def test_one_edit_among_equal_dates_is_a_change(site):
    dates = dict.fromkeys("abcdef", "2024-01-01")
    after(site, one=dated(**dates))
    assert after(site, one=dated(**dates | {"c": "2024-01-02"})) == ["~c"]


def test_a_small_sitemap_that_is_stamped_on_request(site):
    for ago in (3600, 0):
        now = (datetime.now(UTC) - timedelta(seconds=ago)).isoformat()
        assert after(site, one=dated(a=now, b=now)) == []


def test_other_filters_are_no_change(site):
    publish(site, one=dated(**{"blog/a": "2024-01-01", "shop/a": "2024-01-02"}))
    Run(site, include="/blog/", drop="lastmod", sitemaps="nothing")
    assert Run(site, include="/shop/") == Run(site) == []
    publish(site, one=dated(**{"blog/a": "2024-02-01", "blog/b": "2020-01-01"}), two="shop/b")
    assert Run(site, include="/blog/", drop="lastmod") == ["+blog/b"]
    assert Run(site) == []
    assert Run(history=True) == ["+blog/b", "+shop/b", "-shop/a", "~blog/a"]
    assert Run(history=True, only="removed,changed", exclude="/blog/") == ["-shop/a"]
    assert Run(history=True, sitemaps="two") == ["+shop/b"]
    pass_days(10)
    publish(site, one=dated(**{"blog/a": "2024-02-01", "blog/b": "2020-01-02"}), two="shop/b")
    assert Run(site, since="2023") == []
    assert Run(history=True, since="3d") == ["~blog/b"]
    assert len(Run(history=True, until="3d")) == 4


def test_sitemaps_that_move_are_found_again(site):
    site.routes = {"/sitemap.xml": pages("a", "b")}
    Run(site)
    site.routes = {"/sitemap_index.xml": index(site.url + "/1.xml"), "/1.xml": pages(*"abc")}
    assert ((run := Run(site)), run.error) == (["+c"], None)
    site.routes = {"/robots.txt": b"Sitemap: /new.xml\n", "/new.xml": pages("a", "c")}
    assert ((run := Run(site)), run.error) == (["-b"], None)
    site.routes = {"/robots.txt": b"User-agent: *\n", "/sitemap.xml": pages("a", "c")}
    assert ((run := Run(site)), run.error) == ([], None)


@pytest.mark.parametrize(("usual", "added"), [(404, ["+b"]), (pages("a", "c"), ["+b", "+c"])])
def test_a_robots_txt_that_vanishes_takes_no_sitemap_with_it(site, usual, added):
    after(site, one="a")
    publish(site, one="a b")
    site.routes |= {"/robots.txt": 404, "/sitemap.xml": usual}
    assert ((run := Run(site)), run.error) == (added, None)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_the_changes_add_up_to_the_truth(sites, seed):
    """Each site is {path: (sitemap, day)}. Only what is true may be reported."""
    rng, servers = random.Random(seed), [sites() for _ in range(3)]
    truths = [{f"p{n}": (rng.randrange(4), n) for n in range(12)} for _ in servers]
    believed = [{path: day for path, (_, day) in truth.items()} for truth in truths]
    for step in range(30):
        is_calm = step % 5 in (0, 4)
        for server, truth in zip(servers, truths):
            for edit in range(rng.randrange(5) if step else 0):
                path, day = rng.choice(sorted(truth)), 100 + step * 5 + edit
                match rng.choice(["add", "remove", "change", "move", "move"]):
                    case "add":
                        truth[f"p{day}"] = (rng.randrange(5), day)
                    case "remove" if len(truth) > 8:
                        del truth[path]
                    case "change":
                        truth[path] = (truth[path][0], day)
                    case "move":
                        truth[path] = (rng.randrange(5), truth[path][1])
            children = {}
            for path, (number, day) in truth.items():
                date = datetime(2020, 1, 1) + timedelta(day)
                children.setdefault(f"s{number}", {})[path] = date.date()
            bodies = {name: dated(**dates) for name, dates in children.items()}
            publish(server, **bodies)
            for path in list(server.routes):
                if not is_calm and rng.random() < 0.2:
                    body = bodies.get(path[1:-4], b"")
                    cut = [tagged(body[: rng.randrange(len(body) - 12)])] if body else []
                    server.routes[path] = rng.choice([404, 500, 403, HTML, *cut])
        run = Run(*servers)
        for change in run.changes:
            number = [server.url for server in servers].index(change.site)
            belief, truth, path = believed[number], truths[number], change.loc[len(E) + 1 :]
            assert (path in belief) == (change.change != "added")
            if change.change == "removed":
                assert path not in truth
                del belief[path]
            else:
                day = (change.new.lastmod.replace(tzinfo=None) - datetime(2020, 1, 1)).days
                assert belief.get(path) != day == truth[path][1]
                belief[path] = day
        if is_calm:
            assert run.watch.complete
            assert believed == [{path: day for path, (_, day) in t.items()} for t in truths]
