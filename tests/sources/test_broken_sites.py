"""Whatever breaks on a site, a run gives its true pages or says that it could not."""

import gzip
import json
import random

import pytest
from helpers import E, Read, index, item, pages, rss
from server import HTML, broken, raw, redirect, reply

from sitemapconv.cli import app

STATUSES = (204, 206, 304, 400, 401, 403, 404, 410, 429, 500, 503, 522)
JUNK = (
    b"",
    HTML,
    b"<html><title>Just a moment...</title></html>",
    b"Service unavailable. See\nhttps://status.example.com/\n",
    b'{"error": "upstream"}',
    b"<Error><Code>AccessDenied</Code></Error>",
    bytes(range(256)),
)


def sound_site(site, has_robots):
    """The routes of a site with every kind of document, and its pages."""
    names = {kind: [f"{kind}/page-{n}" for n in range(20)] for kind in ("xml", "gz", "txt", "rss")}
    routes = {
        "/sitemap.xml": index(*(f"{site.url}/{name}" for name in ("a.xml", "inner.xml", "c.txt"))),
        "/inner.xml": index(f"{site.url}/b.xml.gz", f"{site.url}/d.rss"),
        "/a.xml": pages(*names["xml"]),
        "/b.xml.gz": gzip.compress(pages(*names["gz"]), mtime=0),
        "/c.txt": "".join(f"{E}/{name}\n" for name in names["txt"]).encode(),
        "/d.rss": rss(*map(item, names["rss"])),
    }
    if has_robots:
        routes["/robots.txt"] = f"User-agent: *\nSitemap: {site.url}/sitemap.xml\n".encode()
    return routes, {f"{E}/{name}" for listed in names.values() for name in listed}


def breakage(rng, path, body):
    """An answer in place of `body`. A cut that leaves a whole and valid list cannot be seen."""
    cut = rng.randrange(1, len(body))
    while path.endswith(".txt") and body[cut - 1 : cut] == b"\n":
        cut -= 1
    ways = [
        rng.choice(STATUSES),
        rng.choice(JUNK),
        broken(body, cut),
        raw(b"HTTP/1.1 200 OK\r\n\r\n" + body[:cut]),
        raw(
            b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (cut, body[:cut])
        ),
        redirect(rng.choice(["/", "/sitemap.xml", "/missing", path, "file:///sitemap.xml"])),
    ]
    if not path.endswith(".txt"):
        ways.append(body[:cut])
    if path.endswith(".gz"):
        flipped = body[:cut] + bytes([body[cut] ^ 1 << rng.randrange(8)]) + body[cut + 1 :]
        ways += [flipped, reply(flipped, Content_Encoding="gzip")]
    return rng.choice(ways)


@pytest.fixture
def command(monkeypatch):
    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["sitemapconv", *arguments, "--retries", "0"])
        try:
            app.run()
        except SystemExit as exit:
            return exit.code or 0
        return 0

    return run


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


@pytest.mark.parametrize("seed", range(80))
@pytest.mark.slow
def test_a_broken_site_never_passes_for_a_changed_one(site, folder, command, seed):
    rng, snapshot = random.Random(seed), folder / "site.jsonl"
    site.routes, truth = sound_site(site, has_robots=rng.random() < 0.5)
    assert command(site.url, "-o", "site.jsonl") == 0
    before = snapshot.read_bytes()
    for path in rng.sample(sorted(site.routes), rng.choice([1, 1, 2])):
        site.routes[path] = breakage(rng, path, site.routes[path])
    site.routes["/"] = HTML

    command("diff", "site.jsonl", site.url, "-o", "diff.jsonl", "--allow-incomplete")
    assert {row["change"] for row in rows(folder / "diff.jsonl")} <= {"unknown"}
    if (status := command(site.url, "-o", "site.jsonl")) == 0:
        assert {row["loc"] for row in rows(snapshot)} == truth
    else:
        assert status in (2, 3) and snapshot.read_bytes() == before
        assert {row["loc"] for row in rows(folder / "site.partial.jsonl") if "loc" in row} <= truth


def test_a_download_that_breaks_in_the_root_tag_has_no_text_before_the_document(site):
    site.routes = {"/sitemap.xml": broken(pages("a"), after=70), "/whole.xml": pages("b")}
    read = Read([f"{site.url}/sitemap.xml", f"{site.url}/whole.xml"], retries=0)
    assert [problem.code for problem in read.problems] == ["unreadable"]
