"""Reading sites over HTTP, against real servers on loopback."""

import asyncio
import gzip
import json
import os
import pty
import ssl
import subprocess
import threading
import time
import zlib
from base64 import b64encode
from contextlib import suppress
from itertools import pairwise

import httpx
import pytest
import trustme
from helpers import COMMAND, E, Read, index, item, pages, rss, run, url, urlset
from server import broken, drip, redirect, reply, stall

import sitemapconv
from sitemapconv import Limits
from sitemapconv.net import http
from sitemapconv.net.guard import Guard, is_public

HTML = b"<!doctype html><html><head><title>Home</title></head></html>"


@pytest.fixture(autouse=True)
def short_back_off(monkeypatch):
    monkeypatch.setattr(http, "_FIRST_BACK_OFF", 0.02)


def with_children(site, **children):
    """An index at /index.xml whose children answer as given."""
    site.routes |= {f"/{name}": answer for name, answer in children.items()}
    site.routes["/index.xml"] = index(*(f"{site.url}/{name}" for name in children))
    return site.url + "/index.xml"


def eventually(condition):
    for _ in range(500):
        if condition():
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize("path", ["", "/", "/docs/", "/docs", "/missing/"])
def test_robots_txt_leads_to_every_sitemap(site, path):
    site.routes = {
        "/robots.txt": f"Sitemap: {site.url}/i.xml\nsitemap: /feed\n".encode(),
        "/i.xml": index(f"{site.url}/inner.xml", f"{site.url}/t.gz"),
        "/inner.xml": index(f"{site.url}/a.xml"),
        "/a.xml": reply(pages("a"), Content_Type="text/html"),
        "/t.gz": reply(gzip.compress(f"{E}/b\n".encode()), Content_Type="text/xml"),
        "/feed": rss(item("c")),
        "/docs/": HTML,
        "/docs": HTML,
    }
    read = Read(site.url + path)
    assert (read.paths, read.complete, site.hits("/sitemap.xml")) == (["a", "b", "c"], True, [])
    assert read.entries[0].source == f"{site.url}/a.xml"


@pytest.mark.parametrize("absent", [404, 403, HTML])
@pytest.mark.parametrize(
    "name", ["sitemap.xml", "wp-sitemap.xml", "sitemap_index.xml.gz", "sitemap.txt"]
)
def test_well_known_names_are_tried_and_an_absent_one_is_no_failure(site, name, absent):
    site.routes, site.default = {f"/{name}": pages("a")}, absent
    read = Read(site.url)
    assert (read.paths, read.problems) == (["a"], [])


def test_one_list_under_several_names_comes_once(site):
    site.routes = {
        "/sitemap.xml": redirect("/sitemap_index.xml"),
        "/sitemap_index.xml": pages("a", "b"),
        "/sitemap.txt": f"{E}/b\n{E}/c".encode(),
    }
    read = Read(site.url)
    assert (read.paths, read.problems) == (["a", "b", "c"], [])


def test_the_named_folder_is_searched_before_the_root(site):
    site.routes = {
        "/docs/": HTML,
        "/docs/sitemap.xml": pages("docs"),
        "/sitemap.xml": pages("root"),
    }
    assert Read(site.url + "/docs/").paths == ["docs"]


def test_the_home_pages_links_are_the_last_resort(site):
    home = (
        b'<html><link rel=alternate type="application/rss+xml" '
        b'href="f?a=1&amp;b=2"><link rel="sitemap" href="/m">'
    )
    site.routes = {"/": home, "/f?a=1&b=2": rss(item("a")), "/m": pages("b")}
    assert Read(site.url).paths == ["a", "b"]


def test_a_stale_robots_txt_is_reported_and_the_search_goes_on(site):
    site.routes = {"/robots.txt": b"Sitemap: /gone.xml", "/sitemap.xml": pages("a")}
    read = Read(site.url)
    assert (read.paths, list(read.reader.report.unread)) == (["a"], [f"{site.url}/gone.xml"])


def test_finding_nothing_lists_what_was_tried(site):
    site.routes = {"/robots.txt": b"User-agent: *", "/sitemap.xml": HTML, "/": 403}
    done = run(site.url.removeprefix("http://"))
    assert done.returncode == 2
    for words in (
        "/robots.txt (no Sitemap: line)",
        "/sitemap.xml (an HTML page)",
        "/wp-sitemap.xml",
        "HTTP 404",
        "--user-agent",
    ):
        assert words in done.err


def test_a_documents_own_address_is_simply_read(site):
    site.routes = {"/sitemap.xml": HTML, "/blog/latest": rss(item("a"))}
    assert Read(site.url + "/blog/latest").paths == ["a"]
    with pytest.raises(sitemapconv.FormatError, match="HTML"):
        Read(site.url + "/sitemap.xml")
    with pytest.raises(sitemapconv.SourceError, match="404") as caught:
        Read(site.url + "/gone.xml")
    assert caught.value.status == 404 and len(site.requests) == 3


def test_a_site_that_is_down_says_so(site):
    site.close()
    with pytest.raises(sitemapconv.SourceError, match="refused"):
        Read(site.url)


def test_each_document_is_read_once_so_loops_end(site):
    loop = index(f"{site.url}/index.xml", f"{site.url}/%61", f"{site.url}/a#top")
    read = Read(
        with_children(
            site, a=pages("a"), loop=loop, alias=redirect("/a"), back=redirect("/index.xml")
        )
    )
    assert (read.paths, read.complete) == (["a"], True)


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
        (403, "--user-agent", 1),
        (500, "HTTP 500", 3),
        (429, "--delay", 3),
        (HTML, "HTML page", 1),
        (b"", "empty", 1),
        (stall, "timed out", 3),
        (drip(b"<urlset>"), "--max-download-seconds", 1),
        (lambda handler: setattr(handler, "close_connection", True), "dropped", 3),
        (redirect("/bad"), "redirect loop", 11),
        (redirect("file:///etc/passwd"), "only http and https", 1),
        (pages("x" * 3000), "--max-document-bytes", 1),
        (gzip.compress(pages("x" * 3000)), "--max-document-bytes", 1),
    ],
)
def test_a_bad_child_costs_only_itself(site, answer, words, tries):
    source = with_children(site, a=pages("a"), bad=answer, z=pages("z"))
    read = Read(source, timeout=0.4, limits=Limits(download_seconds=1, document_bytes=2000))
    assert (read.paths, read.complete) == (["a", "z"], False)
    assert words in read.reader.report.unread[f"{site.url}/bad"]
    assert len(site.hits("/bad")) == tries


def test_retry_after_slows_the_whole_host_and_is_capped(site, monkeypatch):
    monkeypatch.setattr(http, "LONGEST_RETRY_AFTER", 0.5)

    def late(handler):
        time.sleep(0.2)
        handler.reply(pages("b"))

    source = with_children(
        site, a=[reply(status=429, Retry_After=86400), pages("a")], b=late, c=pages("c")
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


def test_relative_urls_resolve_against_the_final_address(site):
    site.routes = {
        "/s.xml": redirect("/new/s.xml"),
        "/new/s.xml": urlset("<url><loc>./a</loc></url>"),
    }
    assert Read(site.url + "/s.xml").locs == [f"{site.url}/new/a"]


def test_max_time_keeps_what_has_come(site):
    done = run(with_children(site, slow=stall, a=pages("a")), "--max-time", 2, "-t", "jsonl")
    rows = [json.loads(line) for line in done.out.splitlines()]
    assert (done.returncode, rows[0]["loc"], rows[1]["kind"]) == (
        3,
        f"{E}/a",
        "unread",
    ) and "--max-time" in rows[1]["error"]


def test_the_depth_and_number_of_documents_are_limited(site):
    site.default = lambda handler: handler.reply(index(f"{site.url}{handler.path}x"))
    source = with_children(site, a=pages("a"), deep=index(f"{site.url}/d"))
    assert "--max-index-depth" in Read(source).problems[0].message and len(site.requests) == 12
    assert "--max-documents" in Read(source, limits=Limits(documents=1)).problems[0].message


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 "
    "0.0.0.0 224.0.0.1 255.255.255.255 192.0.0.9 :: "
    "::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 "
    "::10.0.0.1 64:ff9b::a00:1 2002:a00:1::".split(),
)
def test_private_addresses_are_classified(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"])
def test_public_addresses_are_classified(address):
    assert is_public(address)


@pytest.mark.parametrize("spelling", ["127.0.0.2", "2130706434", "0x7f.2", "[::ffff:127.0.0.2]"])
def test_a_document_cannot_lead_to_a_private_address(sites, spelling):
    site, other, other_port = sites(), sites("127.0.0.2"), sites()
    other.default = other_port.default = pages("secret")
    target = f"http://{spelling}:{other.server_port}/s.xml"
    source = with_children(
        site, a=pages("a"), listed=index(target, other_port.url + "/s.xml"), hop=redirect(target)
    )
    read = Read(source)
    assert (read.paths, other.requests, other_port.requests) == (["a"], [], [])
    assert ["--allow-private" in error for error in read.reader.report.unread.values()] == [
        True
    ] * 3


def test_allow_private_lifts_the_guard_but_secrets_stay_with_their_host(sites):
    site, other = sites(), sites("127.0.0.2")
    other.default = pages("other")
    source = with_children(
        site, a=urlset("<url><loc>/a</loc></url>"), hop=redirect(other.url + "/s"), gone=404
    )
    done = run(
        source.replace("//", "//me:s%40cret@"),
        "--allow-private",
        "-H",
        "X-Key: k3y",
        "--user-agent",
        "Mine/1",
        "-t",
        "jsonl",
        "-v",
    )
    assert f"{E}/other" in done.out and "cret" not in done.out + done.err
    login = "Basic " + b64encode(b"me:s@cret").decode()
    assert {(h["Authorization"], h["X-Key"], h["User-Agent"]) for _, h, *_ in site.requests} == {
        (login, "k3y", "Mine/1")
    }
    assert [(h["Authorization"], h["X-Key"], h["User-Agent"]) for _, h, *_ in other.requests] == [
        (None, None, "Mine/1")
    ]


def test_secrets_go_up_to_https_but_never_down_to_http():
    guard = Guard(False, {"X-Key": "k"})
    guard.trust("http://up.example/")
    guard.trust("https://down.example:8443/")
    assert guard.headers_for(("https", "up.example", 443)) == {"X-Key": "k"}
    assert (
        guard.headers_for(("http", "down.example", 8443))
        == guard.headers_for(("http", "down.example", 80))
        == {}
    )


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_https_is_verified_against_the_users_ca(sites, tmp_path, variable):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site = sites(tls=context)
    source = with_children(site, a=pages("a"), b=pages("b"))
    assert "certificate is not trusted" in run(source).err
    env = {"REQUESTS_CA_BUNDLE": "", "CURL_CA_BUNDLE": "", variable: str(tmp_path / "ca.pem")}
    assert run(source, env=env).out == f"{E}/a\n{E}/b\n"
    assert site.requests[0][1]["User-Agent"].startswith("sitemapconv/")


def test_a_proxy_is_used_and_is_not_handed_a_private_target(sites, monkeypatch):
    site, proxy, other = sites(), sites(), sites("127.0.0.2")
    proxy.routes = {
        f"{site.url}/i.xml": index(f"{site.url}/a.xml", f"{other.url}/s.xml"),
        f"{site.url}/a.xml": pages("a"),
    }
    monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//u:p@"))
    read = Read(f"{site.url}/i.xml")
    assert (read.paths, len(proxy.requests), site.requests) == (["a"], 2, [])
    assert proxy.requests[0][1]["Proxy-Authorization"] == "Basic dTpw"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    site.default = pages("direct")
    assert Read(f"{site.url}/i.xml").paths == ["direct"]


def test_callers_can_bring_their_own_client(sites):
    site, other, asked = sites(), sites("127.0.0.2"), []
    documents = {
        "/sitemap.xml": index(f"{site.url}/a", f"{site.url}/gone", f"{other.url}/s"),
        "/a": iter([pages("a")]),
    }

    def fetch(address):
        asked.append(address)
        return documents[address.removeprefix(site.url)]

    read = Read(site.url, fetch=fetch)
    assert (read.paths, len(read.reader.report.unread), site.requests) == (["a"], 2, [])
    assert not any(address.startswith(other.url) for address in asked)


def test_a_local_index_is_fetched_only_with_follow(site, folder):
    (folder / "i.xml").write_bytes(index(f"{site.url}/a.xml", f"{site.url}/b.xml"))
    (folder / "a.xml").write_bytes(pages("a"))
    site.default = pages("b")
    assert (
        run("i.xml").returncode == run("i.xml", "--follow").returncode == 3 and site.requests == []
    )
    assert run("i.xml", "--follow", "--base-url", site.url).out == f"{E}/a\n{E}/b\n"
    assert [request[0] for request in site.requests] == ["/b.xml"]


def test_children_can_be_chosen_by_name_or_date(site):
    dated = "<sitemap><loc>{}/{}</loc><lastmod>{}</lastmod></sitemap>".format
    new = "<lastmod>2024-06-01</lastmod>"
    site.routes = {
        "/robots.txt": b"Sitemap: /all.xml\nSitemap: /news.xml",
        "/all.xml": index(
            dated(site.url, "posts.xml", "2020-01-01"),
            dated(site.url, "products.xml", "2024-06-01"),
        ),
        **{f"/{name}.xml": urlset(url(name, new)) for name in ("posts", "products", "news")},
    }
    assert Read(site.url, sitemaps="product").paths == ["products"]
    assert Read(site.url, since="2024-01-01", skip_old_sitemaps=True).paths == ["products", "news"]
    assert site.hits("/posts.xml") == []
    assert Read(site.url, since="2024-01-01").paths == ["posts", "products", "news"]


def test_tree_and_discover(site):
    source = with_children(site, a=pages("a", "b"), gone=404)
    found = [
        (s.depth, s.format, s.entries, s.size, bool(s.error)) for s in sitemapconv.discover(source)
    ]
    assert found == [
        (0, "index", 2, len(site.routes["/index.xml"]), False),
        (1, "xml", 2, len(pages("a", "b")), False),
        (1, None, 0, 0, True),
    ]
    done = run("tree", source)
    assert (
        done.returncode == 3
        and f"├─ {site.url}/a  xml, 2 URLs" in done.out
        and f"└─ {site.url}/gone  failed: HTTP 404" in done.out
    )


def test_aread_of_a_site_leaves_the_loop_free(site):
    site.latency = 0.1
    source = with_children(site, a=pages("a"), b=pages("b"))

    async def main():
        async def collect():
            return [entry.loc async for entry in sitemapconv.aread(source)]

        task, ticks = asyncio.create_task(collect()), []
        while not task.done():
            ticks.append(len(site.requests))
            await asyncio.sleep(0.005)
        return task.result(), ticks

    locs, ticks = asyncio.run(main())
    assert locs == [f"{E}/a", f"{E}/b"] and (1, 1) in pairwise(ticks)


def test_progress_shows_on_a_terminal_only(site, tmp_path):
    site.latency = 0.8
    arguments = [with_children(site, a=pages("a")), "-o", str(tmp_path / "u.txt")]
    ours, theirs = pty.openpty()
    screen = b""
    with (
        subprocess.Popen([*COMMAND, *arguments], stderr=theirs, env=os.environ | {"TERM": "xterm"}),
        suppress(OSError),
    ):
        os.close(theirs)
        while data := os.read(ours, 4096):
            screen += data
    os.close(ours)
    assert b"a second" in screen and b"wrote 1 URL" in screen
    assert run(*arguments).err == f"wrote 1 URL to {arguments[-1]}\n"


def test_a_refusal_is_reported_when_only_a_feed_is_left(site):
    site.default = 403
    site.routes["/"] = b'<html><link rel="alternate" type="application/rss+xml" href="/f"></html>'
    site.routes["/f"] = rss(item("a"))
    read = Read(site.url)
    assert (read.paths, read.complete) == (["a"], False)
    assert "--user-agent" in read.problems[0].message


@pytest.mark.parametrize(("robots", "complete"), [(404, True), (503, False)])
def test_the_callers_client_can_tell_absent_from_down(site, robots, complete):
    site.routes |= {"/robots.txt": robots, "/sitemap.xml": pages("a")}
    with httpx.Client() as client:
        read = Read(site.url, fetch=lambda url: client.get(url).raise_for_status().content)
    assert (read.paths, read.complete) == (["a"], complete)


@pytest.mark.parametrize("password", ["se#cret", "se/cret", "se?cret", "se[cret", "se@cret"])
def test_a_password_may_be_typed_as_it_is(site, password):
    address = with_children(site, a=pages("a"), b=404).replace("://", f"://me:{password}@")
    done = run(address, "-t", "jsonl")
    assert done.returncode == 3 and "cret" not in done.out + done.err
    sent = site.hits("/a")[0][1]["Authorization"]
    assert sent == "Basic " + b64encode(f"me:{password}".encode()).decode()


def test_a_malformed_address_costs_only_itself(site):
    site.routes["/a.xml"] = pages("a")
    read = Read([site.url + "/a.xml", "http://127.0.0.1:99999/b.xml"])
    assert (read.paths, [p.source for p in read.problems]) == (
        ["a"],
        ["http://127.0.0.1:99999/b.xml"],
    )


def test_an_index_of_a_site_whose_robots_is_down(site):
    site.routes |= {"/robots.txt": 500, "/sitemap.xml": pages("a")}
    done = run(site.url, "-t", "index", "--retries", 0)
    assert (done.returncode, Read(done.stdout).locs) == (3, [site.url + "/sitemap.xml"])


def test_a_reader_that_raised_is_not_complete(site):
    reader = sitemapconv.read(site.url + "/sitemap.xml")
    with pytest.raises(sitemapconv.SourceError):
        list(reader)
    assert not reader.complete


def test_the_pages_of_a_half_read_site_replace_no_file(site, folder):
    (folder / "urls.txt").write_text(f"{E}/old\n")
    reader = sitemapconv.read(with_children(site, a=pages("a"), b=404))
    assert sitemapconv.write(reader.pages(), "urls.txt").files == ["urls.partial.txt"]
