"""The state file, and delivery at least once."""

import os
import pickle
import shutil
import signal
import subprocess
import sys

import pytest
from helpers import COMMAND, DATA, index, pages, run, url, urlset
from server import stall
from watched import Run, publish, sql

import sitemapconv
from sitemapconv.jobs.watch import state

pytestmark = pytest.mark.usefixtures("folder")


@pytest.fixture
def changed(site, folder):
    publish(site, one="a")
    Run(site)
    publish(site, one="a b c")
    return site


def test_changes_come_again_until_all_were_taken(changed):
    for taken in (1, 2):
        for number, change in enumerate(sitemapconv.watch(changed.url, state="state.db"), 1):
            assert pickle.loads(pickle.dumps(change)) == change
            if number == taken:
                break
    assert (Run(changed), Run(changed)) == (["+b", "+c"], [])


def test_leaving_early_stops_the_other_sites_and_blames_none(changed, sites):
    slow = sites()
    publish(slow, one="a")
    Run(slow)
    slow.routes["/one.xml"] = stall
    next(iter(sitemapconv.watch([slow.url, changed.url], state="state.db")))
    assert sql("SELECT error FROM sites") == [(None,), (None,)]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and signals")
def test_a_kill_a_full_disk_and_a_closed_pipe_lose_nothing(changed):
    command = [*COMMAND, "watch", changed.url, "--state", "state.db"]
    reader, writer = os.pipe()
    os.close(reader)
    for out in (writer, os.open("/dev/full", os.O_WRONLY)):
        done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True)
        os.close(out)
        assert done.returncode == 2 and "list these changes again" in done.stderr
    code = f"""import os, sitemapconv
for _ in sitemapconv.watch("{changed.url}", state="state.db"): os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    assert Run(changed) == ["+b", "+c"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the size of files")
def test_a_state_file_that_cannot_grow_loses_nothing(changed):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize("state.db"),) * 2)

    publish(changed, one="a " + " ".join(f"p{n}" for n in range(2000)))
    done = run("watch", changed.url, "--state", "state.db", preexec_fn=limit)
    assert (done.returncode, done.out) == (2, "") and "the state file failed" in done.err
    assert len(Run(changed)) == 2000


def test_a_second_run_stops(changed, monkeypatch):
    monkeypatch.setattr(state, "_LOCK_SECONDS", 0.01)
    for _ in sitemapconv.watch(changed.url, state="state.db"):
        with pytest.raises(sitemapconv.WriteError, match="another run"):
            Run(changed)


@pytest.mark.parametrize("kind", ["newer", "database", "text", "byte"])
def test_a_newer_or_foreign_file_is_refused_untouched(site, folder, kind):
    path = folder / "state.db"
    if kind == "newer":
        shutil.copy(DATA / "stored" / "watch-1.db", path)
        sql("PRAGMA user_version = 99")
    elif kind == "database":
        sql("CREATE TABLE mine (a)")
    else:
        path.write_bytes(b"example.com\n" * 99 if kind == "text" else b"\n")
    before = path.read_bytes()
    with pytest.raises(sitemapconv.SourceError, match="upgrade" if kind == "newer" else "not a"):
        Run(site)
    assert (path.read_bytes(), os.listdir(), site.requests) == (before, ["state.db"], [])


def test_an_upgrade_keeps_the_week_of_a_site_that_lists_nothing(site):
    shutil.copy(DATA / "stored" / "watch-1.db", "state.db")
    sql("UPDATE sites SET empty_since = '2024-01-01T00:00:00Z', delivered = 4")
    site.routes = {
        "/robots.txt": b"Sitemap: https://example.com/index.xml\n",
        "/index.xml": index(),
    }
    assert Run("example.com", mirror={"https://example.com": site.url}) == ["-a", "-c", "-d"]


@pytest.mark.parametrize("version", range(1, state.VERSION + 1))
def test_a_file_of_each_version_opens_whole(site, version):
    shutil.copy(DATA / "stored" / f"watch-{version}.db", "state.db")
    assert Run(history=True) == ["+c", "+d", "-b", "~a"]
    site.routes = {
        "/robots.txt": b"Sitemap: https://example.com/index.xml\n",
        "/index.xml": index("https://example.com/one.xml", "https://example.com/two.xml"),
        "/one.xml": urlset(url("a", "<lastmod>2024-02-01</lastmod>"), url("e")),
        "/two.xml": pages("d"),
    }
    # The file's last change had not been delivered.
    assert Run("example.com", mirror={"https://example.com": site.url}) == ["+d", "+e", "-c"]
