"""One bad line, or one site that hits on a fault of ours, costs no other site."""

import json
import sqlite3

import pytest
from helpers import E, run
from watched import Run, publish, sql

import sitemapconv
from sitemapconv.jobs.watch.pages import Update
from sitemapconv.jobs.watch.staging import Staging

pytestmark = pytest.mark.usefixtures("folder")

MALFORMED = [
    "http://[bad",
    "ftp://127.0.0.1/",
    "http://user:secret@127.0.0.1:99999",
    "SITE/other Bearer secret",
    "SITE/other Bad name: secret",
    "SITE/other SITE/another",
]


def write_list(folder, site):
    lines = [line.replace("SITE", site.url) for line in [*MALFORMED, "SITE"]]
    (folder / "sites.txt").write_text("\n".join(lines))


def test_malformed_lines_fail_alone_and_are_not_stored(site, folder):
    write_list(folder, site)
    for paths in ("a", "a b"):
        publish(site, one=paths)
        done = run("watch", "--sites", "sites.txt", "--state", "state.db", "--html", "digest.html")
    assert (done.returncode, done.out) == (3, f"+ {E}/b\n")
    assert "on 7 sites; 6 could not be read in full" in done.err
    assert "sites.txt:4: only 'Name: value' may follow a site" in done.err
    digest = (folder / "digest.html").read_text()
    assert "6 sites could not be read in full" in digest
    assert "secret" not in done.err + digest
    assert sql("SELECT url FROM sites") == [(site.url,)]


def test_malformed_lines_fail_alone_in_a_conversion(site, folder):
    write_list(folder, site)
    publish(site, one="a")
    done = run("--sites", "sites.txt", "--report", "report.json")
    assert (done.returncode, done.out) == (3, f"{E}/a\n")
    assert "secret" not in done.err
    rows = json.loads((folder / "report.json").read_text())["sites"]
    assert [row["complete"] for row in rows] == [False] * 6 + [True]


@pytest.mark.parametrize("command", [[], ["watch", "--state", "state.db"]])
def test_a_list_with_no_sound_line_is_refused(site, folder, command):
    (folder / "sites.txt").write_text(f"{site.url} My shop\n")
    done = run(*command, "--sites", "sites.txt")
    assert done.returncode == 2 and "sites.txt:1: only 'Name: value'" in done.err


def fail_once(patch, owner, method, error):
    """Make the first call of a method raise, after it has done its work."""
    errors = [error]
    original = getattr(owner, method)

    def failing(*arguments):
        original(*arguments)
        if errors:
            raise errors.pop()

    patch.setattr(owner, method, failing)


@pytest.mark.parametrize(("owner", "method"), [(Staging, "finish"), (Update, "record_changes")])
def test_an_exception_costs_one_site_and_loses_no_change(sites, monkeypatch, owner, method):
    both = sites(), sites()
    for site in both:
        publish(site, one="a")
    Run(*both)
    for site, path in zip(both, "bc"):
        publish(site, one=f"a {path}")
    fail_once(monkeypatch, owner, method, ZeroDivisionError("oops"))
    first = Run(*both)
    assert len(first) == 1 and "ZeroDivisionError" in first.error
    assert sorted(row.complete for row in first.watch.report.sites) == [False, True]
    assert sql("SELECT error FROM sites WHERE error IS NOT NULL") == [(first.error,)]
    second = Run(*both)
    assert sorted(first + second) == ["+b", "+c"] and second.error is None


def test_a_failure_of_the_state_file_ends_the_run(sites, monkeypatch):
    both = sites(), sites()
    for site in both:
        publish(site, one="a")
    fail_once(monkeypatch, Staging, "finish", sqlite3.OperationalError("disk I/O error"))
    with pytest.raises(sitemapconv.WriteError, match="the state file failed"):
        Run(*both)


def test_the_warning_about_many_failed_sites_stays_short(site):
    publish(site, one="a")
    absent = [f"{site.url}/{number}.xml" for number in range(30)]
    with pytest.warns(sitemapconv.SitemapWarning, match="the report has the other") as warned:
        list(sitemapconv.watch([site.url, *absent], state="state.db", retries=0))
    assert str(warned[0].message).count("[unreadable]") == 10
