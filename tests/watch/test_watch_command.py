"""`sitemapconv watch`, its formats and its digest."""

import csv
import json
from datetime import datetime

import feedparser
import pytest
from helpers import E, run, url, urlset
from lxml import html
from watched import Run, publish

import sitemapconv

pytestmark = [pytest.mark.usefixtures("folder"), pytest.mark.slow]


def watch(*arguments):
    return run("watch", "--state", "state.db", "--retries", "0", *arguments)


def test_rows_and_statuses(sites, folder):
    sound, down, gone = sites(), sites(), sites()
    publish(sound, one="a b")
    first = watch(sound.url)
    assert (first.returncode, first.out) == (0, "") and "first run" in first.err
    publish(sound, one="a c")
    publish(down, one=500, two=500)
    (folder / "out.csv").write_text("old")
    done = watch(sound.url, down.url, gone.url, "-o", "out.csv", "-q")
    assert done.returncode == 3
    blamed = [line.split(": ")[1] for line in done.err.splitlines()]
    assert sorted(blamed) == sorted([down.url, gone.url])
    rows = list(csv.DictReader((folder / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["change"] for row in rows if row["site"] == sound.url] == ["removed", "added"]
    sound.requests.clear()
    assert watch("--history").out == f"- {E}/b\n+ {E}/c\n"
    row = json.loads(watch("--history", "--only", "added", "-t", "jsonl").out)
    assert (row["loc"], row["site"]) == (f"{E}/c", sound.url)
    assert datetime.fromisoformat(row["seen"]) == datetime.fromisoformat(rows[1]["seen"])
    watch("--history", "-o", "out.xlsx")
    assert [e.loc for e in sitemapconv.read("out.xlsx")] == [f"{E}/b", f"{E}/c"]
    assert not sound.requests


def test_the_summary_claims_only_what_was_looked_at(sites):
    sound, gone = sites(), sites()
    for paths in ("a", "b"):
        publish(sound, one=paths)
        done = watch(sound.url, gone.url, "--only", "added")
    assert done.err.endswith("\n1 added on 2 sites; 1 could not be read in full\n")


def test_the_help_lists_sitemaps_as_a_filter():
    assert "changes in matching sitemaps" in watch("--help-all").out.partition("Filters:")[2]


@pytest.mark.parametrize("name", ["new.atom", "new.rss"])
def test_a_feed_keeps_the_recent_new_pages(site, name):
    for paths, expected in (("a", ""), ("a b", "b"), ("b c", "cb"), ("b c", "cb")):
        publish(site, one=paths)
        assert watch(site.url, "-o", name).returncode == 0
        feed = feedparser.parse(name)
        assert not feed.bozo and [e.link for e in feed.entries] == [f"{E}/{p}" for p in expected]
        assert all(entry.published_parsed for entry in feed.entries)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_of_sites(sites, folder, encoding):
    one, two = sites(), sites()
    publish(one, s="a")
    publish(two, s="a")
    text = f"# Ours\r\n{one.url}/\tX-Key: a b\r\n\r\n  {two.url[7:]}  # theirs\r\n"
    (folder / "sites.txt").write_bytes(text.encode(encoding))
    assert "on 2 sites" in (done := watch("--sites", "sites.txt")).err and done.returncode == 0
    assert [site.requests[0][1]["X-Key"] for site in (one, two)] == ["a b", None]


def test_opml(site, folder):
    publish(site, one="a")
    outline = f'<outline text="A" xmlUrl="{site.url}/one.xml"/>'
    (folder / "my.opml").write_text(f'<opml version="2.0"><body>{outline}</body></opml>')
    watch("--sites", "my.opml")
    publish(site, one="a b")
    assert watch("--sites", "my.opml").out == f"+ {E}/b\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "at least one site"),
        ("--history", "no such state file"),
        ("SITE --limit 3", "--limit does not apply"),
        ("SITE --jobs 2", "--jobs does not apply"),
        ("SITE -f xml", "No such option"),
        ("SITE --only new", "--only takes"),
        ("SITE -o state.db -t txt", "cannot be written"),
        ("ftp://127.0.0.1/", "not the http or https address"),
    ],
)
def test_mistakes(site, folder, arguments, message):
    done = watch(*arguments.replace("SITE", site.url).split())
    assert done.returncode == 2 and message in done.err
    assert not site.requests and not list(folder.iterdir())


def test_the_digest(site, folder):
    publish(site, one="blog/old-post blog/gone page/2 shop/hat")
    Run(site)
    hat = url("shop/hat", "<priority>0.1</priority>")
    markup = url("x/&lt;img&gt;")
    publish(site, one=urlset(url("news/old-post/"), url("tag/2"), url("blog/new"), hat, markup))
    assert "1 moved" in sitemapconv.watch(site.url, state="state.db").html()
    assert len(watch(site.url, "--html", "digest.html").out.splitlines()) == 8
    page = html.fromstring((folder / "digest.html").read_bytes())

    def rows(title):
        found = page.xpath(f"//section[h2='{title}']//tbody/tr")
        return [[cell.text_content().strip() for cell in row] for row in found]

    assert page.findtext(".//h1").strip() == "3 added, 2 removed, 1 changed, 1 moved"
    assert rows("Moved") == [[f"{E}/news/old-post/", f"{E}/blog/old-post"]]
    assert rows("Changed") == [[f"{E}/shop/hat", "priority: (none) → 0.1"]]
    assert "blog" in rows("By section")[0][0] and rows("By section")[0][1:3] == ["1", "1"]
    assert not page.xpath("//img")
