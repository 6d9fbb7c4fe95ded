"""Private addresses, and who is sent secrets."""

from base64 import b64encode

import pytest
from helpers import E, Read, index, pages, run, urlset
from server import redirect, with_children

from sitemapconv.net.guard import Guard, is_public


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
    assert ["allow_private=True" in error for error in read.reader.report.unread.values()] == [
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
    guard = Guard(False)
    guard.trust("http://up.example/", {"X-Key": "up"})
    guard.trust("https://down.example:8443/", {"X-Key": "down"})
    assert guard.named == {
        ("http", "up.example", 80): {"X-Key": "up"},
        ("https", "up.example", 443): {"X-Key": "up"},
        ("https", "down.example", 8443): {"X-Key": "down"},
    }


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


@pytest.mark.parametrize("password", ["se#cret", "se/cret", "se?cret", "se[cret", "se@cret"])
@pytest.mark.slow
def test_a_password_may_be_typed_as_it_is(site, password):
    address = with_children(site, a=pages("a"), b=404).replace("://", f"://me:{password}@")
    done = run(address, "-t", "jsonl")
    assert done.returncode == 3 and "cret" not in done.out + done.err
    sent = site.hits("/a")[0][1]["Authorization"]
    assert sent == "Basic " + b64encode(f"me:{password}".encode()).decode()


@pytest.mark.parametrize(("no_proxy", "way"), [("127.0.0.0/8", "direct"), ("10.0.0.0/8", "proxy")])
def test_no_proxy_may_name_a_network_and_the_guard_still_holds(sites, monkeypatch, no_proxy, way):
    site, proxy, other = sites(), sites(), sites("127.0.0.2")
    site.default, proxy.default, other.default = pages("direct"), pages("proxy"), pages("secret")
    source = with_children(site, a=pages("direct"), hop=redirect(other.url + "/s"))
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", f"localhost, {no_proxy}")
    assert (Read(source).paths, other.requests) == ([way], [])
