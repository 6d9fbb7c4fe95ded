"""Mirrors, and certificates that are not checked."""

import ssl

import pytest
import trustme
from helpers import E, Read, index, pages, run, urlset
from server import redirect, with_children

import sitemapconv


def test_what_is_under_a_live_address_is_fetched_from_its_preview(sites):
    live, preview = sites(), sites()
    live.routes["/docs-old/s.xml"] = pages("live")
    preview.routes = {
        "/pr/i.xml": index(f"{live.url}/docs/a.xml", f"{live.url}/docs-old/s.xml"),
        "/pr/a.xml": redirect("/pr/new/a.xml"),
        "/pr/new/a.xml": urlset("<url><loc>./a</loc></url>"),
    }
    login = preview.url.replace("//", "//u:p@")
    read = Read(f"{live.url}/docs/i.xml", mirror={f"{live.url}/docs/": f"{login}/pr"})
    assert read.locs == [f"{live.url}/docs/new/a", f"{E}/live"]
    assert read.entries[0].source == f"{live.url}/docs/a.xml"
    assert {request[1]["Authorization"] for request in preview.requests} == {"Basic dTpw"}
    assert [(path, sent["Authorization"]) for path, sent, *_ in live.requests] == [
        ("/docs-old/s.xml", None)
    ]


def test_the_command_reads_a_staging_build_whose_index_names_the_live_host(sites):
    live, preview = sites(), sites()
    preview.routes = {"/sitemap.xml": index(live.url + "/a.xml"), "/a.xml": pages("a")}
    done = run(preview.url, "--mirror", live.url, preview.url)
    assert (done.returncode, done.out, live.requests) == (0, f"{E}/a\n", [])


def test_a_mirror_needs_addresses():
    with pytest.raises(sitemapconv.OptionError, match="mirror="):
        sitemapconv.read(pages("a"), mirror={"/live": "/preview"})


def test_insecure_is_for_named_hosts_only_and_says_so(sites):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    site, other = sites(tls=context), sites(tls=context)
    other.default = pages("other")
    source = with_children(site, a=pages("a"), hop=redirect(other.url + "/s.xml"))
    done = run(source, "--insecure", "--allow-private")
    assert (done.returncode, done.out, other.requests) == (3, f"{E}/a\n", [])
    assert "were not checked" in done.err and "certificate is not trusted" in done.err
