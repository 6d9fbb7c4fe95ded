"""A map goes out for review, comes back, and is checked after the launch."""

import json

import openpyxl
import pytest
from helpers import E, pages, run
from server import HTML, raw, redirect, reply

import sitemapconv

OLD = pages("about", "blog/2019/05/rye-bread/", "Our_Team.html", "qqq")
NEW = pages("about", "articles/rye-bread", "our-team", "people", "contact")
ADDED = "?utm_source=sitemapconv"


def moved(location, status=301):
    return reply(status=status, Location=location)


@pytest.fixture
def both(folder):
    (folder / "old.xml").write_bytes(OLD)
    (folder / "new.xml").write_bytes(NEW)
    return "redirects", "old.xml", "new.xml"


@pytest.mark.parametrize("name", ["map.xlsx", "map.csv", "map.jsonl", "map.csv.gz"])
def test_our_own_rows_come_back_as_they_went_out(both, name):
    assert run(*both, "-o", name).returncode == 1
    first, again = (sitemapconv.redirects(*both[1:], map=map) for map in (None, name))
    assert [row.new for row in again] == [row.new for row in first]
    assert [row.match for row in again] == ["same", "given", "given", "none"]


def test_a_name_that_gives_no_format_is_offered_the_servers(both):
    assert "nginx, apache, netlify with -t" in run(*both, "-o", "redirects.conf").err


def test_a_reviewer_can_give_and_reject_targets(both):
    run(*both, "-o", "map.xlsx")
    book = openpyxl.load_workbook("map.xlsx")
    book.active["B4"], book.active["B5"] = None, "/contact"
    book.save("map.xlsx")
    done = run(*both, "--map", "map.xlsx", "-t", "netlify")
    assert f"/qqq {E}/contact 301" in done.out and "Our_Team" not in done.out
    assert done.returncode == 0 and "1 emptied" in done.err


@pytest.mark.parametrize("ending", [".xlsx", ".csv", ".jsonl.gz"])
def test_repeating_the_match_loses_no_review(both, folder, ending):
    table = folder / f"map{ending}"
    run(*both, "-o", table.name)
    fresh = table.read_bytes()
    run(*both, "-o", table.name)
    assert list(folder.glob("map*")) == [table]
    for number, review in enumerate((b"first review", b"second review"), 1):
        table.write_bytes(review)
        assert f"is now map.old-{number}{ending}" in run(*both, "-o", table.name, "-q").err
    kept = [path.read_bytes() for path in sorted(folder.glob("map.old-*"))]
    assert (kept, table.read_bytes()) == ([b"first review", b"second review"], fresh)


def test_a_server_gets_no_copy_that_it_might_include(both, folder):
    (folder / "redirects.conf").write_text("earlier")
    run(*both, "-t", "nginx", "-o", "redirects.conf")
    assert [path.name for path in folder.glob("*.conf")] == ["redirects.conf"]


def test_the_report_has_what_the_command_sums_up(both, folder):
    (folder / "map.csv").write_text("old,new\n/qqq,/our-team\n/Our_Team.html,/our-team\n")
    run(*both, "--map", "map.csv", "--report", "report.json")
    old, new = json.loads((folder / "report.json").read_text())
    assert old["collisions"] == {f"{E}/our-team": [f"{E}/Our_Team.html", f"{E}/qqq"]}
    assert (old["counts"]["given"], old["rules"], new["entries"]) == (2, {}, 5)


def test_a_map_may_lead_through_urls_that_neither_site_lists():
    rows = {"/a": "/x", "/x": "/end", "/b": "/y", "/y": "/z", "/z": "/y"}
    result = sitemapconv.redirects(pages("a", "b"), pages("end"), map=rows)
    served = {row.old: row.new for row in result if row.is_served}
    assert served == {f"{E}/a": f"{E}/end", f"{E}/x": f"{E}/end"}
    assert result.chains == [(f"{E}/a", f"{E}/x", f"{E}/end")]
    assert (len(result.loops), result.missing, result.ok) == (3, {}, False)


def test_each_fault_is_named(site):
    site.routes = {
        **dict.fromkeys(("/new", "/other", "/same", "/still"), HTML),
        "/ok": moved("/new"),
        "/%C3%A9?p=1": moved("/new#top", 308),
        "/ok" + ADDED: moved("/new" + ADDED),
        "/new" + ADDED: HTML,
        "/%C3%A9?p=1&" + ADDED[1:]: moved("/new"),
        "/query": moved("/new"),
        "/stays": moved("/new"),
        "/temporary": redirect("/new"),
        "/chain": moved("/ok"),
        "/wrong": moved("/other"),
        "/dead": moved("/gone"),
        "/loop": moved("/loop"),
        "/busy": 429,
        "/silent": raw(b""),
    }
    olds = "ok é?p=1 temporary chain wrong still absent loop busy silent query".split()
    table = {f"/{old}": "/new" for old in olds} | {"/dead": "/gone", "/same": "/same", "/no": ""}
    table |= {"/stays": "/stays"}
    result = sitemapconv.verify_redirects(table, base_url=site.url, retries=0)
    assert {fault.old.rpartition("/")[2]: fault.fault for fault in result} == {
        "temporary": "temporary",
        "chain": "chain",
        "wrong": "wrong",
        "dead": "dead",
        "still": "missing",
        "absent": "missing",
        "loop": "chain",
        "busy": "unchecked",
        "silent": "dead",
        "query": "query",
        "stays": "caught",
    }
    assert (result.ok, result.requested, result.without_target) == (False, 14, 1)


@pytest.mark.parametrize(
    ("answer", "status"), [(moved("/b"), 0), (redirect("/b"), 1), (429, 3), (503, 3)]
)
def test_the_command_exits_by_what_it_found(folder, site, answer, status):
    site.routes = {"/a": answer, "/a" + ADDED: answer, "/b": HTML}
    (folder / "map.csv").write_text(f"old,new\n{site.url}/a,/b\n")
    done = run("redirects", "--verify", "map.csv", "--retries", "0")
    assert (done.returncode, f"{site.url}/a" in done.out) == (status, bool(status))


def test_only_the_hosts_of_the_first_column_count_as_named(sites):
    old, new = sites(), sites()
    old.routes["/a"], new.routes["/b"] = moved(f"{new.url}/b"), HTML
    old.routes["/a" + ADDED] = old.routes["/a"]
    table = {f"{old.url}/a": f"{new.url}/b"}
    assert sitemapconv.verify_redirects(table).counts == {"unchecked": 1} and not new.requests
    assert sitemapconv.verify_redirects(table, allow_private=True, headers={"X-Key": "secret"})
    assert not any(headers["X-Key"] for _, headers, *_ in new.requests)


def test_a_file_may_list_new_pages_on_the_private_host_of_the_old_urls(folder, sites):
    site, other = sites(), sites()
    site.routes = dict.fromkeys(("/a.html", "/a.html" + ADDED, "/b"), moved("/a")) | {"/a": HTML}
    (folder / "new.txt").write_text(f"{site.url}/a\n{site.url}/b\n{other.url}/c\n")
    result = sitemapconv.verify_redirects({f"{site.url}/a.html": "/a"}, "new.txt")
    faults = {fault.old: fault.fault for fault in result}
    assert faults == {f"{site.url}/b": "caught", f"{other.url}/c": "unchecked"}
    assert not other.requests


def test_a_folder_may_keep_its_final_slash(site):
    site.routes = {"/a/": HTML, "/a/" + ADDED: HTML}
    result = sitemapconv.verify_redirects({"/a/": "/a", "/b/": "/b"}, base_url=site.url)
    assert [(fault.old, fault.fault) for fault in result] == [(f"{site.url}/b/", "missing")]
    site.routes |= {"/a": moved("/a/"), "/c": moved("/a")}
    (fault,) = sitemapconv.verify_redirects({"/c": "/a"}, base_url=site.url)
    assert fault.fault == "caught" and "the server adds a final slash" in fault.detail


def test_a_crawl_needs_a_site(site):
    site.routes = {"/a": moved("/"), "/a" + ADDED: moved("/"), "/": HTML}
    table = {f"{site.url}/a": "/"}
    with pytest.raises(sitemapconv.OptionError, match="crawl"):
        sitemapconv.redirects(OLD, NEW, crawl=True)
    with pytest.raises(sitemapconv.OptionError, match="crawl"):
        sitemapconv.verify_redirects(table, crawl=True)
    result = sitemapconv.verify_redirects(table, site.url, crawl=True, max_pages=50)
    assert (result.ok, result.new_pages) == (True, 1)


def test_paths_need_a_site():
    with pytest.raises(sitemapconv.OptionError, match="base_url"):
        sitemapconv.verify_redirects({"/a": "/b"})


def test_a_rule_that_catches_a_target_or_another_new_page_is_noticed(folder, site):
    site.routes = {
        "/index.html": moved("/"),
        "/": moved("/"),
        "/pricing": moved("/fine"),
        "/fine": HTML,
        "/sitemap.xml": pages(*(site.url + path for path in ("/pricing", "/fine", "/absent"))),
    }
    (folder / "map.csv").write_text(f"old,new\n{site.url}/index.html,/\n")
    done = run("redirects", "--verify", "map.csv", f"{site.url}/sitemap.xml", "-t", "jsonl")
    faults = {row["old"]: row["fault"] for row in map(json.loads, done.out.splitlines())}
    expected = {"index.html": "caught", "pricing": "caught", "absent": "dead"}
    assert faults == {f"{site.url}/{path}": fault for path, fault in expected.items()}
    assert done.returncode == 1 and "1 old URL and 3 new pages: 1 right" in done.err


@pytest.mark.parametrize(
    ("status", "answer", "fault"),
    [
        (302, redirect("/b"), None),
        (302, moved("/b"), "status"),
        (410, 410, None),
        (410, 404, "status"),
        (410, moved("/b"), "status"),
    ],
)
def test_the_status_of_a_row_is_checked(folder, site, status, answer, fault):
    site.routes = {"/a": answer, "/a" + ADDED: answer, "/b": HTML}
    (folder / "map.csv").write_text(f"old,new,status\n/a,/b,{status}\n/off,/b,disabled\n")
    result = sitemapconv.verify_redirects("map.csv", base_url=site.url)
    assert ([row.fault for row in result], result.requested) == ([fault] if fault else [], 1)


def test_no_query_is_added_where_robots_txt_forbids_it(site):
    site.routes = {"/robots.txt": b"User-agent: *\nDisallow: /*?", "/a": moved("/b"), "/b": HTML}
    assert sitemapconv.verify_redirects({"/a": "/b"}, base_url=site.url).ok
