"""An outage that answers 200 is no change either."""

import pytest
from helpers import E, index, item, pages, rss, url, urlset
from server import redirect
from watched import Run, pass_days, publish

pytestmark = pytest.mark.usefixtures("folder")


def paths(name, count):
    return [f"{name}{n}" for n in range(count)]


ONE, TWO = paths("a", 40), paths("b", 200)


def whole(site, one=ONE, two=TWO):
    publish(site, one=pages(*one), two=pages(*two))
    return Run(site)


def damaged(good, bad):
    return urlset(*map(url, good), *(f"<url><loc>not a URL {n}</loc></url>" for n in range(bad)))


def removed(names):
    return sorted(f"-{name}" for name in names)


#: The routes that replace those of a sound site, and the pages that are then missing.
OUTAGES = {
    "empty": lambda site: ({"/one.xml": pages()}, ONE),
    "cut to a few": lambda site: ({"/one.xml": pages(*ONE[:3])}, ONE[3:]),
    "cut to half": lambda site: ({"/one.xml": pages(*ONE[:20])}, ONE[20:]),
    "not in the index": lambda site: ({"/index.xml": index(site.url + "/two.xml")}, ONE),
    "redirected": lambda site: ({"/one.xml": redirect("/two.xml")}, ONE),
    "a copy of its sibling": lambda site: ({"/one.xml": pages(*TWO)}, ONE),
    "not in robots.txt": lambda site: ({"/robots.txt": b"User-agent: *\n"}, ONE + TWO),
    "robots.txt names a part": lambda site: ({"/robots.txt": b"Sitemap: /two.xml\n"}, ONE),
}


@pytest.mark.parametrize("outage", OUTAGES)
def test_a_mass_disappearance_is_a_failure_until_the_pages_are_back(site, outage):
    whole(site)
    site.routes |= OUTAGES[outage](site)[0]
    for _ in range(2):
        run = Run(site)
        assert run == [] and run.error
        pass_days(3)
    run = whole(site, one=[*ONE[1:], "new"])
    assert (run, run.error) == (["+new", "-a0"], None)


@pytest.mark.parametrize("outage", OUTAGES)
def test_a_mass_disappearance_counts_after_a_week(site, outage):
    whole(site)
    routes, missing = OUTAGES[outage](site)
    site.routes |= routes
    Run(site)
    pass_days(8)
    assert Run(site) == removed(missing)
    assert Run(site) == []


def test_each_disappearance_has_its_own_week(site):
    whole(site)
    assert "40 of its 40 pages" in whole(site, one=[]).error
    pass_days(6)
    assert whole(site, one=ONE[:1], two=TWO[:1]) == []
    pass_days(2)
    assert whole(site, one=ONE[:1]) == removed(ONE[1:])
    assert whole(site, one=ONE[:1], two=TWO[:1]) == []


def test_many_small_sitemaps_that_vanish_are_a_mass(site):
    children = {name: f"{name}/x {name}/y" for name in paths("s", 20)}
    for count in (20, 14, 20):
        publish(site, **dict(list(children.items())[:count]))
        run = Run(site)
        assert (run, bool(run.error)) == ([], count == 14)


def test_new_pages_elsewhere_are_reported_and_excuse_nothing(site):
    whole(site)
    run = whole(site, one=[], two=TWO + paths("new", 50))
    assert run == sorted(f"+{name}" for name in paths("new", 50)) and run.error


def test_ordinary_removals_do_not_wait(site):
    whole(site)
    run = whole(site, one=ONE[19:])
    assert (run, run.error) == (removed(ONE[:19]), None)
    replaced = whole(site, one=paths("c", 21))
    assert (len(replaced), replaced.error) == (42, None)
    moved = whole(site, one=[], two=TWO + paths("c", 21))
    assert (moved, moved.error) == ([], None)


def test_the_week_of_an_absent_index_is_not_repeated(site):
    site.routes = {"/sitemap.xml": index(site.url + "/inner.xml", site.url + "/two.xml")}
    site.routes |= {"/inner.xml": index(site.url + "/one.xml")}
    site.routes |= {"/one.xml": pages(*ONE), "/two.xml": pages(*TWO)}
    Run(site)
    site.routes["/inner.xml"] = 404
    Run(site)
    pass_days(8)
    assert Run(site) == removed(ONE)


@pytest.mark.parametrize("nothing", [pages(), index(), rss(), damaged([], 5)])
def test_an_empty_first_run_is_no_baseline(site, nothing):
    site.routes["/sitemap.xml"] = nothing
    first = Run(site)
    assert first.error and not first.watch.baselines
    site.routes["/sitemap.xml"] = pages("a", "b")
    run = Run(site)
    assert (run, run.error, run.watch.baselines) == ([], None, [site.url])


@pytest.mark.parametrize("at_first", [pages(), damaged(ONE[:1], 39)])
def test_a_child_that_gave_next_to_nothing_at_first_joins_the_baseline(site, at_first):
    publish(site, one=at_first, two=pages(*TWO))
    assert Run(site) == Run(site) == whole(site) == []
    assert len(whole(site, one=ONE + paths("new", 20))) == 20


def test_the_first_page_of_an_empty_child_is_new(site):
    whole(site, one=[])
    assert whole(site, one=["first"]) == ["+first"]


def test_skipped_entries_are_a_failure_and_never_a_removal(site):
    def after(good, bad):
        publish(site, one=damaged(good, bad))
        return Run(site)

    after(ONE, 0)
    for _ in range(2):  # The second answer is a 304.
        run = after(ONE[:1], 39)
        assert run == [] and "39 entries" in run.error
    pass_days(30)
    assert after([ONE[0], "new"], 39) == ["+new"]
    assert after([*ONE[:20], "new"], 20) == []
    run = after([*ONE[:39], "new"], 0)
    assert (run, run.error) == (["-a39"], None)


def test_one_skipped_page_is_kept_through_later_edits(site):
    for good, bad, changes in (("abc", 0, []), ("bc", 1, []), ("b", 1, ["-c"]), ("ab", 0, [])):
        publish(site, one=damaged(good, bad))
        assert Run(site) == changes


def test_an_entry_that_is_always_skipped_hides_no_removal(site):
    for good, bad, changes in ((ONE, 1, []), (ONE[1:], 1, ["-a0"]), ([], 40, [])):
        publish(site, one=damaged(good, bad))
        assert Run(site) == changes
    publish(site, one=damaged(ONE[4:], 1))
    assert Run(site) == removed(ONE[1:4])


def test_a_skipped_child_keeps_its_pages(site):
    publish(site, one="a", two="b", three="c")
    Run(site)
    for others in (["two"], ["two", "three"]):
        children = (f"{site.url}/{name}.xml" for name in others)
        site.routes["/index.xml"] = index("<sitemap><loc></loc></sitemap>", *children)
        run = Run(site)
        assert run == [] and "1 entry" in run.error


def feed(site, *items):
    site.routes["/feed.xml"] = rss(*(item(path, f"<guid>{id}</guid>") for id, path in items))
    return Run(site.url + "/feed.xml")


@pytest.mark.parametrize("id", ["urn:1", f"{E}/old"])
def test_an_item_that_keeps_its_id_is_not_new(site, id):
    feed(site, (id, "old"), ("urn:2", "other"))
    run = feed(site, (id, "renamed"), ("urn:2", "other"), ("urn:3", "new"))
    assert run == ["+new", "~renamed"]
    change = run.changes[1]
    assert (change.fields, change.old.loc) == (("loc",), f"{E}/old")
    assert feed(site, ("urn:3", "new")) == []
    assert feed(site, (id, "old")) == ["~old"]


def test_a_renamed_item_takes_its_page_in_the_sitemap_along(site):
    for path, changes in (("old", []), ("new", ["~new"])):
        publish(site, all=f"home {path}", feed=rss(item(path, "<guid>urn:1</guid>")))
        assert Run(site) == changes


def test_an_item_that_now_links_to_a_known_page_hides_no_removal(site):
    publish(site, all="home old", feed=rss(item("old", "<guid>urn:1</guid>")))
    Run(site)
    publish(site, all="home", feed=rss(item("home", "<guid>urn:1</guid>")))
    assert "-old" in Run(site)


def test_ids_that_identify_nothing_hide_no_new_item(site):
    feed(site, ("urn:1", "a"), ("urn:2", "b"))
    assert "+c" in feed(site, ("urn:1", "c"), ("urn:2", "a"), ("urn:3", "b"))
    feed(site, ("urn:same", "d"), ("urn:same", "e"))
    assert feed(site, ("urn:same", "f"), ("urn:same", "d")) == ["+f"]


def test_episodes_that_share_a_link_come_back_and_move_without_being_new(site):
    episodes = [(f"urn:{n}", "show") for n in range(30)]
    feed(site, *episodes)
    assert feed(site, *episodes[:2]) == feed(site, *episodes) == []
    assert feed(site, ("urn:0", "own-page"), *episodes[1:]) == ["~own-page"]


def test_a_page_that_gains_or_loses_a_final_slash_has_changed(site):
    whole(site, two=["x/", "q?page=2", "both"])
    run = whole(site, one=[f"{path}/" for path in ONE], two=["x", "q/?page=2", "both", "both/"])
    expected = ["+both/", "~x", "~q/?page=2", *(f"~{path}/" for path in ONE)]
    assert (run, run.error) == (sorted(expected), None)
    assert {change.fields for change in run.changes} == {(), ("loc",)}
