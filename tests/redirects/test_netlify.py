"""The Netlify format, read by Netlify's own parser and matched by its own engine."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from test_redirect_servers import NEW, ODD, OLD, file_for

from sitemapconv.values.urls import encode_url, normalise

PACKAGES = ["@netlify/redirect-parser@15.0.4", "netlify-redirector@0.5.0"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sitemapconv-tests"
SCRIPT = Path(__file__).with_name("netlify.mjs")


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """The folder of Netlify's packages. They are installed once, outside the repository."""
    if not (shutil.which("node") and shutil.which("npm")):
        pytest.skip("Node is not installed")
    folder = CACHE / "-".join(package.rpartition("/")[2] for package in PACKAGES)
    if not folder.is_dir():
        # Several test processes may install at once, so each fills a folder of its own.
        own = CACHE / f"installing-{os.getpid()}"
        command = ["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", own, *PACKAGES]
        own.mkdir(parents=True)
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=150)
            if done.returncode:
                pytest.skip(f"npm could not install Netlify's packages: {done.stderr[-200:]}")
            try:
                own.rename(folder)
            except OSError:
                assert folder.is_dir()
        finally:
            shutil.rmtree(own, ignore_errors=True)
    return folder


@pytest.fixture
def ask(packages, tmp_path):
    def answers(file, *urls):
        """For each URL, the target of a 301, or else the status."""
        (tmp_path / "_redirects").write_text(file.text, encoding="utf-8")
        urls = [OLD + url if url.startswith("/") else url for url in urls]
        command = ["node", SCRIPT, tmp_path / "_redirects", *urls]
        output = subprocess.check_output(command, cwd=packages, timeout=60)
        return [target if status == 301 else status for status, target in json.loads(output)]

    return answers


def test_every_odd_url_reaches_its_own_target_or_is_named(ask):
    moves = {old: f"/to/{n}{old}" for n, old in enumerate(ODD)}
    file = file_for("netlify", moves)
    written = [old for old in moves if OLD + old not in file.unwritten]
    assert len(written) > 0.7 * len(moves)
    answers = ask(file, *map(encode_url, written))
    assert [normalise(str(a)) for a in answers] == [normalise(NEW + moves[old]) for old in written]
    assert ask(file, "/added", "/", "/axb", "/?p=123", "/a/b/c") == [404] * 5


def test_a_query_matches_in_any_spelling_and_the_longer_one_wins(ask):
    moves = {"/q?id=1": "/a", "/q?id=1&tab=2": "/b", "/q?u=%7Ex": "/c", "/q?u=%C3%A9": "/d"}
    requests = "/q?id=1&gclid=1", "/q?tab=2&id=1", "/q?u=%7Ex", "/q?u=%C3%A9"
    assert ask(file_for("netlify", moves), *requests) == [NEW + new for new in moves.values()]


def test_each_old_host_has_its_rules_for_both_schemes_and_www(ask):
    file = file_for("netlify", {"https://a.example/p": "/a", "https://b.example/p": "/b"})
    requests = "http://a.example/p", "https://www.b.example/p", "https://c.example/p"
    assert ask(file, *requests) == [NEW + "/a", NEW + "/b", 404]


def test_a_page_that_only_changed_its_host_does_not_loop_on_the_new_one(ask):
    assert ask(file_for("netlify", {"/a": "/a"}), "/a", NEW + "/a") == [NEW + "/a", 404]


def test_each_status(ask):
    statuses = {f"/{status}": status for status in (302, 307, 308, 410)}
    file = file_for("netlify", dict.fromkeys(statuses, "/x"), statuses=statuses)
    assert ask(file, *statuses) == list(statuses.values())


@pytest.mark.parametrize(
    "old",
    "/a* /a/:b /a//b /a?flag /a?b=:c /a?b=c+d /a?b=c%20d /a?b=1&b=2 /a?1=2 /live /shop".split(),
)
def test_what_netlify_would_misread_is_named(old):
    file = file_for("netlify", {old: "/x"}, [OLD + "/live/", OLD + "/shop?page=2"])
    assert (file.written, list(file.unwritten)) == (0, [OLD + old])
