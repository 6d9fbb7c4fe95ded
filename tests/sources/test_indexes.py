"""Following indexes over HTTP."""

import asyncio
import os
import pty
import subprocess
import threading
import tracemalloc
from contextlib import suppress
from itertools import pairwise

import pytest
from helpers import COMMAND, E, Read, index, pages, run, url, urlset
from server import redirect, with_children

import sitemapconv
from sitemapconv import Limits


def test_each_document_is_read_once_so_loops_end(site):
    loop = index(f"{site.url}/index.xml", f"{site.url}/%61", f"{site.url}/a#top")
    read = Read(with_children(site, a=pages("a"), loop=loop, alias=redirect("/a")))
    assert (read.paths, read.complete) == (["a"], True)


def test_relative_urls_resolve_against_the_final_address(site):
    site.routes = {
        "/s.xml": redirect("/new/s.xml"),
        "/new/s.xml": urlset("<url><loc>./a</loc></url>"),
    }
    assert Read(site.url + "/s.xml").locs == [f"{site.url}/new/a"]


def test_the_depth_and_number_of_documents_are_limited(site):
    site.default = lambda handler: handler.reply(index(f"{site.url}{handler.path}x"))
    source = with_children(site, a=pages("a"), deep=index(f"{site.url}/d"))
    assert "Limits(index_depth=" in Read(source).problems[0].message and len(site.requests) == 12
    assert "Limits(documents=" in Read(source, limits=Limits(documents=1)).problems[0].message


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


@pytest.mark.slow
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


def test_a_reader_that_raised_is_not_complete(site):
    reader = sitemapconv.read(site.url + "/sitemap.xml")
    with pytest.raises(sitemapconv.SourceError):
        list(reader)
    assert not reader.complete


def test_the_pages_of_a_half_read_site_replace_no_file(site, folder):
    (folder / "urls.txt").write_text(f"{E}/old\n")
    reader = sitemapconv.read(with_children(site, a=pages("a"), b=404))
    assert sitemapconv.write(reader.pages(), "urls.txt").files == ["urls.partial.txt"]


@pytest.mark.parametrize("target", ["/inner", "/index.xml", "/moved.xml"])
def test_a_child_that_redirects_to_an_index_above_it_is_unread(site, target):
    with_children(site, a=pages("a"), inner=index(f"{site.url}/b"))
    site.routes |= {"/moved.xml": redirect("/index.xml"), "/b": redirect(target)}
    read = Read(site.url + "/moved.xml")
    assert (read.paths, list(read.reader.report.unread)) == (["a"], [f"{site.url}/b"])


@pytest.mark.slow
def test_enormous_child_urls_are_refused_and_not_kept(site):
    long = (f"{site.url}/{n}/{'x' * 100_000}" for n in range(300))
    site.routes = {"/i.xml": index(f"{site.url}/a", *long), "/a": pages("a")}
    tracemalloc.start()
    try:
        read = Read(site.url + "/i.xml")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (read.paths, len(read.reader.report.unread), len(site.requests)) == (["a"], 300, 2)
    assert peak < len(site.routes["/i.xml"]) / 2


def test_sources_are_fetched_side_by_side_and_keep_their_order(sites):
    """The first site answers only when the others have been asked for their last sitemap."""
    servers, all_asked = [sites() for _ in range(5)], threading.Barrier(5, timeout=10)

    def last(handler):
        all_asked.wait()
        handler.reply(pages("last"))

    for number, server in enumerate(servers):
        with_children(server, a=pages(str(number)), b=last)
        server.routes["/robots.txt"] = b"Sitemap: /index.xml"
    read = Read([server.url for server in servers], retries=0)
    assert read.paths == [path for number in "01234" for path in (number, "last")]
    assert [len(server.requests) for server in servers] == [5] * 5


@pytest.mark.parametrize("options", [{"follow": False}, {"sitemaps": "/a"}])
def test_a_later_source_is_asked_only_for_what_is_wanted(sites, options):
    first, second = sites(), sites()
    first.latency = 0.1
    Read([with_children(s, a=pages("a"), b=pages("b")) for s in (first, second)], **options)
    assert second.hits("/b") == []
