"""Requests and responses, and the pacing of many hosts."""

import threading
import time
from contextlib import ExitStack, closing

import pytest
from helpers import Read, pages
from server import drip, redirect, reply, stall, with_children

import sitemapconv
from sitemapconv.net import hosts
from sitemapconv.net.address import Address
from sitemapconv.net.client import Client
from sitemapconv.net.messages import Request
from sitemapconv.net.session import Session
from sitemapconv.options import Settings, defaults


@pytest.fixture
def get(site):
    with closing(Client(defaults(Settings))) as client:
        session = Session(client, [Address(site.url)])
        yield lambda path, **more: client.run(
            session.fetch(Request(site.url + path, **more))
        ).result()


def test_a_response_has_its_hops_and_headers(site, get):
    site.routes = {
        "/a": reply(status=301, Location="/b"),
        "/b": redirect("/c"),
        "/c": reply(b"body", X_Robots_Tag="noindex"),
    }
    response = get("/a")
    assert response.hops == [(301, site.url + "/a"), (302, site.url + "/b")]
    assert (response.status, response.final_url) == (200, site.url + "/c")
    assert (response.header("x-robots-tag"), response.read()) == ("noindex", b"body")


def test_a_conditional_request_may_get_no_body(site, get):
    site.default = lambda handler: handler.begin(304, ETag=handler.headers["If-None-Match"])
    response = get("/", conditions={"If-None-Match": '"1"'})
    assert (response.status, response.error, response.header("etag")) == (304, None, '"1"')


def test_a_body_can_be_stopped_early_and_a_short_one_keeps_its_connection(site, get):
    head = b"<head></head>"
    site.routes = {"/short": head + b"x" * 50_000, "/long": head + b"x" * 2**22}
    assert [get("/short", until=lambda _: True).read(6) for _ in range(2)] == [b"<head>"] * 2
    assert len({request[3] for request in site.requests}) == 1
    response = get("/long", until=lambda response: b"</head>" in response.read())
    assert response.error is None and len(head) <= response.size <= 2**16


def test_a_deadline_ends_only_its_own_session(site):
    site.routes = {"/slow": drip(b"x"), "/quick": b"y"}
    with closing(Client(defaults(Settings))) as client:
        hurried, patient = (Session(client, [Address(site.url)], seconds=s) for s in (0.1, None))
        slow = hurried.send(Request(site.url + "/slow"))
        slow.ready().result()
        assert ("deadline" in slow.error.reason, slow.error.kind) == (True, "unreachable")
        assert patient.send(Request(site.url + "/quick")).head(9) == b"y"


@pytest.mark.slow
@pytest.mark.parametrize("headers", [{"Retry_After": 0.1}, {}])
def test_a_site_with_a_rate_limit_is_read_whole(site, monkeypatch, headers):
    monkeypatch.setattr(hosts, "FIRST_BACK_OFF", 0.05)
    last = [0]

    def limited(handler):
        with site.lock:
            if is_allowed := time.monotonic() - last[0] >= 0.1:
                last[0] = time.monotonic()
        handler.reply(pages(handler.path[1:]), 200 if is_allowed else 429, **headers)

    read = Read(with_children(site, **{str(n): limited for n in range(24)}))
    assert (read.paths, read.complete) == (list(map(str, range(24))), True)
    assert len(site.requests) < 45


def test_a_host_that_refuses_everything_is_left_alone(site, monkeypatch):
    monkeypatch.setattr(hosts, "FIRST_BACK_OFF", 0.002)
    read = Read(with_children(site, a=pages("a"), **{str(n): 429 for n in range(100)}))
    assert len(read.reader.report.unread) == 100 and len(site.requests) < 60


def test_the_limit_on_downloads_is_for_each_host_and_port(sites):
    """Each server answers only once the other has been asked too."""
    both = threading.Barrier(2, timeout=10)
    first, second = sites(), sites()
    first.default = second.default = lambda handler: (both.wait(), handler.reply(pages("a")))
    read = Read([first.url + "/s.xml", second.url + "/s.xml"], concurrency=1, retries=0)
    assert read.paths == ["a", "a"]


def test_all_hosts_are_under_one_cap(sites, monkeypatch):
    monkeypatch.setattr("sitemapconv.net.client.MOST_AT_ONCE", 2)
    servers = [sites() for _ in range(4)]
    for server in servers:
        server.default = stall
    with pytest.raises(sitemapconv.LimitError):
        Read([server.url + "/s.xml" for server in servers], concurrency=1, max_time=1)
    times = [request[2] for server in servers for request in server.requests]
    assert sum(time < min(times) + 0.5 for time in times) <= 2


def test_a_robots_file_that_is_held_is_not_fetched_again(site, sites, monkeypatch):
    monkeypatch.setattr("sitemapconv.net.robots._MOST_KEPT", 1)
    other = sites()
    with closing(Client(defaults(Settings))) as client:
        session = Session(client, [Address(site.url), Address(other.url)])
        held = session.robots(site.url)
        session.robots(other.url)
        assert session.robots(site.url) is held


def test_readers_share_a_thread_but_not_their_connections(site, sites):
    """A connection that one reader may use must not take another past its guard."""
    other = sites()
    source = with_children(site, a=pages("a"))
    with ExitStack() as stack:
        for _ in range(20):
            next(stack.enter_context(sitemapconv.read(source)))
        names = [thread.name for thread in threading.enumerate()]
        assert names.count("sitemapconv-http") <= 2  # An earlier test's may still be ending.
        read = Read(with_children(other, a=pages("a"), hop=redirect(site.url + "/a")))
    assert (read.paths, read.complete) == (["a"], False)
