"""HTTP, against real servers on loopback."""

import gzip
import json
import os
import shutil
import ssl
import subprocess
import threading
import time
import zlib
from urllib.error import HTTPError

import pytest
import trustme
from helpers import ROOT, E, Read, index, item, pages, rss, run, urlset
from server import HTML, broken, drip, redirect, reply, stall, with_children

import sitemapconv
from sitemapconv import Limits

CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def eventually(condition):
    for _ in range(500):
        if condition():
            return True
        time.sleep(0.01)
    return False


@pytest.mark.slow
def test_downloads_overlap_on_kept_connections_and_entries_keep_their_order(site):
    def slow(handler):
        time.sleep(0.3)
        handler.reply(pages("0"))

    site.latency = 0.1
    source = with_children(site, s0=slow, **{f"s{n}": pages(str(n)) for n in range(1, 40)})
    assert Read(source).paths == list(map(str, range(40)))
    assert 4 <= site.most_active <= 8 and len({request[3] for request in site.requests}) <= 8
    site.most_active = 0
    Read(source, concurrency=1, limit=3)
    assert site.most_active == 1


def test_a_slow_consumer_bounds_the_downloads_and_leaving_stops_them(site):
    site.dropped = False
    source = with_children(
        site, first=drip(pages("a")[:-10]), **{f"s{n}": pages(str(n)) for n in range(100)}
    )
    for _ in sitemapconv.read(source):
        time.sleep(0.3)
        break
    assert len(site.requests) <= 17
    assert eventually(
        lambda: (
            site.dropped
            and not [t for t in threading.enumerate() if t.name.startswith("sitemapconv")]
        )
    )


@pytest.mark.parametrize(
    ("answer", "words", "tries"),
    [
        (404, "HTTP 404", 1),
        (403, "user_agent=", 1),
        (500, "HTTP 500", 3),
        (429, "delay=", 3),
        (HTML, "HTML page", 1),
        (b"", "empty", 1),
        (stall, "timed out", 3),
        (drip(b"<urlset>"), "download_seconds=", 1),
        (lambda handler: setattr(handler, "close_connection", True), "dropped", 3),
        (redirect("/bad"), "redirect loop", 11),
        (redirect("file:///etc/passwd"), "only http and https", 1),
        (pages("x" * 3000), "document_bytes=", 1),
        (gzip.compress(pages("x" * 3000)), "document_bytes=", 1),
    ],
)
@pytest.mark.slow
def test_a_bad_child_costs_only_itself(site, answer, words, tries):
    source = with_children(site, a=pages("a"), bad=answer, z=pages("z"))
    read = Read(source, timeout=0.4, limits=Limits(download_seconds=1, document_bytes=2000))
    assert (read.paths, read.complete) == (["a", "z"], False)
    assert words in read.reader.report.unread[f"{site.url}/bad"]
    # libcurl asks again by itself when a kept connection turns out to be closed.
    assert tries <= len(site.hits("/bad")) <= tries + (3 if words == "dropped" else 0)


@pytest.mark.slow
def test_retry_after_slows_the_whole_host(site):
    def late(handler):
        time.sleep(0.2)
        handler.reply(pages("b"))

    source = with_children(
        site, a=[reply(status=429, Retry_After=0.5), pages("a")], b=late, c=pages("c")
    )
    assert Read(source, concurrency=2).paths == ["a", "b", "c"]
    assert site.hits("/c")[0][2] - site.hits("/a")[0][2] >= 0.5


def test_delay_spaces_the_requests(site):
    began = time.monotonic()
    Read(with_children(site, a=pages("a"), b=pages("b"), c=pages("c")), delay=0.1)
    assert site.requests[-1][2] - began >= 0.3


@pytest.mark.parametrize("changed", [False, True])
def test_a_download_that_breaks_is_retried_without_repeating_an_entry(site, changed):
    names = ["a&", "b", "b", *map(str, range(500))]
    again = ["new", *names] if changed else names
    site.routes["/s.xml"] = [broken(pages(*names), 5000), pages(*again)]
    read = Read(site.url + "/s.xml")
    assert (sorted(read.paths), read.complete) == (sorted(again), True)
    assert changed or (read.paths, len(read.problems)) == (names, 1)


def test_a_download_that_keeps_breaking_gives_its_whole_entries(site):
    data = f"{E}/a\n{E}/long-name\n".encode()
    site.routes["/s.txt"] = broken(data, len(data) - 4)
    read = Read(site.url + "/s.txt")
    assert (read.paths, read.complete) == (["a"], False)


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (gzip.compress(pages("é")), {"Content_Encoding": "gzip"}),
        (gzip.compress(gzip.compress(pages("é"))), {"Content_Encoding": "gzip"}),
        (pages("é"), {"Content_Encoding": "gzip"}),
        (zlib.compress(pages("é")), {"Content_Encoding": "deflate"}),
        (pages("é"), {"Content_Type": "text/xml; charset=ISO-8859-1"}),
        (
            rss(item("é")).decode().encode("mac-roman"),
            {"Content_Type": "text/xml; charset=macintosh"},
        ),
    ],
)
def test_compression_and_labels(site, body, headers):
    site.routes["/s.xml"] = reply(body, **headers)
    read = Read(site.url + "/s.xml")
    assert (read.paths, read.problems) == (["é"], [])


@pytest.mark.slow
def test_max_time_keeps_what_has_come(site):
    done = run(with_children(site, slow=stall, a=pages("a")), "--max-time", 2, "-t", "jsonl")
    rows = [json.loads(line) for line in done.out.splitlines()]
    assert (done.returncode, rows[0]["loc"], rows[1]["kind"]) == (
        3,
        f"{E}/a",
        "unread",
    ) and "--max-time" in rows[1]["error"]


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_https_is_verified_against_the_users_ca(sites, tmp_path, variable):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site = sites(tls=context)
    source = with_children(site, a=pages("a"), b=pages("b"))
    assert "certificate is not trusted" in run(source).err
    env = dict.fromkeys(CERTIFICATE_VARIABLES, "") | {variable: str(tmp_path / "ca.pem")}
    if variable == "SSL_CERT_FILE":  # It beats the others.
        trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
        env["REQUESTS_CA_BUNDLE"] = str(tmp_path / "other.pem")
    assert run(source, env=env).out == f"{E}/a\n{E}/b\n"
    assert site.requests[0][1]["User-Agent"].startswith("sitemapconv/")


def test_callers_can_bring_their_own_client(sites):
    site, other, asked = sites(), sites("127.0.0.2"), []
    documents = {
        "/sitemap.xml": index(f"{site.url}/a", f"{site.url}/gone", f"{other.url}/s"),
        "/a": iter([pages("a")]),
    }

    def fetch(address):
        asked.append(address)
        if (path := address.removeprefix(site.url)) not in documents:
            raise HTTPError(address, 404, "Not Found", {}, None)
        return documents[path]

    read = Read(site.url, fetch=fetch)
    assert (read.paths, len(read.reader.report.unread), site.requests) == (["a"], 2, [])
    assert not any(address.startswith(other.url) for address in asked)


def test_a_malformed_address_costs_only_itself(site):
    site.routes["/a.xml"] = pages("a")
    read = Read([site.url + "/a.xml", "http://127.0.0.1:99999/b.xml"])
    assert (read.paths, [p.source for p in read.problems]) == (
        ["a"],
        ["http://127.0.0.1:99999/b.xml"],
    )


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
@pytest.mark.parametrize("variable", ["SSL_CERT_DIR", "CURL_CA_BUNDLE"])
def test_the_users_ca_may_be_in_a_folder(sites, tmp_path, monkeypatch, variable):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    subprocess.run(["openssl", "rehash", tmp_path], check=True)
    for name in CERTIFICATE_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    folders = [tmp_path / "absent", tmp_path] if variable == "SSL_CERT_DIR" else [tmp_path]
    monkeypatch.setenv(variable, os.pathsep.join(map(str, folders)))
    assert Read(with_children(sites(tls=context), a=pages("a"))).paths == ["a"]


def test_the_httpx_recipe_follows_a_redirect(site):
    site.routes = {
        "/sitemap.xml": redirect("/new/s.xml"),
        "/new/s.xml": urlset("<url><loc>./a</loc></url>"),
    }
    blocks = (ROOT / "docs" / "library.md").read_text("utf-8").split("```")
    (recipe,) = (block for block in blocks if "httpx.Client(" in block)
    names = {}
    exec(recipe.removeprefix("python").replace("https://example.org", site.url), names)
    assert [entry.loc for entry in names["entries"]] == [f"{site.url}/new/a"]


def test_what_came_before_a_failed_retry_keeps_its_address(site):
    body = urlset("<url><loc>./a</loc></url>", "<url><loc>./b</loc></url>")
    site.routes = {"/s.xml": [redirect("/new/s"), 404], "/new/s": broken(body, len(body) - 20)}

    def slow(handler):
        assert eventually(lambda: len(site.hits("/s.xml")) == 2)
        handler.reply(pages("z"))

    site.routes["/slow.xml"] = slow
    read = Read([site.url + "/slow.xml", site.url + "/s.xml"])
    assert (read.locs, read.complete) == ([f"{E}/z", f"{site.url}/new/a"], False)
