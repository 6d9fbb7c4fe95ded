"""A bad site costs no other site, and each has its row in the table of outcomes."""

import json
import logging
import os
import threading
import time
from urllib.request import urlopen

import httpx
import pytest
import requests
from helpers import E, Read, converted, index, pages, run
from server import HTML, drip, redirect, reply, stall, with_children
from watch.watched import Run, sql

import sitemapconv
from sitemapconv.net import curl, messages
from sitemapconv.sources import remote, scheduler


def healthy(site, count):
    site.routes |= {f"/{n}/sitemap.xml": pages(f"{n}/a", f"{n}/b") for n in range(count)}
    return [f"{site.url}/{n}/sitemap.xml" for n in range(count)]


@pytest.mark.slow
@pytest.mark.parametrize("answer", [stall, drip(b"<urlset>")])
def test_a_silent_site_holds_up_no_other(sites, answer, monkeypatch):
    monkeypatch.setattr(scheduler, "SOURCES_AT_ONCE", 4)
    silent, sound = sites(), sites()
    silent.default = answer
    read = Read([silent.url, *healthy(sound, 100)], max_time=3)
    assert read.paths == [f"{n}/{page}" for n in range(100) for page in "ab"]
    assert [site.complete for site in read.reader.sites] == [False] + [True] * 100
    assert read.reader.sites[0].kind == "unreachable"


def test_sites_are_read_whole_while_the_first_has_not_answered(sites):
    first, later, all_served = sites(), sites(), threading.Event()
    first.default = lambda handler: (all_served.wait(20), handler.reply(pages("first")))
    sources = healthy(later, 80)
    later.routes["/79/sitemap.xml"] = lambda handler: (handler.reply(pages("z")), all_served.set())
    result, report = converted([first.url + "/s.xml", *sources], "txt", timeout=10, retries=0)
    assert result.split()[0].endswith(b"first") and (report.entries, report.complete) == (160, True)


@pytest.mark.slow
def test_a_drip_is_as_good_as_silence(site, monkeypatch):
    monkeypatch.setattr(curl, "SILENCE_SECONDS", 1)
    read = Read(with_children(site, a=pages("a"), slow=drip(b"<urlset>")), retries=0)
    assert read.paths == ["a"] and "timed out" in read.problems[-1].message


@pytest.mark.parametrize(("status", "options"), [(429, {}), (503, {}), (429, {"max_time": 5})])
def test_a_wait_that_is_too_long_fails_the_site_at_once(sites, status, options):
    limited, sound = sites(), sites()
    seconds = 30 if options else 3600
    limited.default = reply(status=status, Retry_After=seconds)
    read = Read([limited.url, *healthy(sound, 1)], **options)
    assert read.reader.sites[0][1:6] == (0, False, "rate-limited", status, seconds)
    assert (len(limited.requests), len(read.paths)) == (1, 2)


def test_a_host_that_asked_for_a_long_wait_is_not_asked_again(site):
    later = {str(n): pages(str(n)) for n in range(20)}
    read = Read(
        with_children(site, a=pages("a"), b=reply(status=429, Retry_After=999), **later),
        concurrency=1,
    )
    assert (read.paths, len(site.requests)) == (["a"], 3)
    assert "a wait of" in read.reader.report.unread[site.url + "/19"]


def test_a_timeout_while_slowed_down_is_still_a_rate_limit(site, monkeypatch):
    monkeypatch.setattr("sitemapconv.net.hosts.FIRST_BACK_OFF", 2)
    site.default = 429
    with pytest.raises(sitemapconv.SourceError) as caught:
        Read(site.url, max_time=1)
    assert (caught.value.kind, caught.value.status) == ("rate-limited", 429)


def test_each_source_has_a_row(sites, folder):
    half, none = sites(), sites()
    (folder / "a.txt").write_text(f"{E}/a\n{E}/b\n")
    sources = ["a.txt", with_children(half, c=pages("c"), gone=403), none.url]
    done = run(*sources, "--exclude", "/b", "--report", "report.json")
    rows = json.loads((folder / "report.json").read_text())["sites"]
    assert done.returncode == 3 and [list(row.values())[:6] for row in rows] == [
        ["a.txt", 1, True, None, None, None],
        [sources[1], 1, False, "blocked", 403, None],
        [none.url, 0, False, "absent", None, None],
    ]
    assert rows[0]["error"] is None and rows[1]["error"].startswith(f"{half.url}/gone: HTTP 403")


def test_a_document_that_two_sites_list_is_given_once_by_the_first(sites):
    first, second = sites(), sites()
    first.latency = 0.2
    shared = second.url + "/shared"
    sources = [
        with_children(first, a=pages("a")),
        with_children(second, shared=pages("s"), b=pages("b")),
    ]
    first.routes["/index.xml"] = index(first.url + "/a", shared)
    read = Read(sources, allow_private=True)
    assert (read.paths, read.codes) == (["a", "s", "b"], {"document-repeated"})


@pytest.mark.parametrize("call", ["read", "watch"])
@pytest.mark.parametrize("allow_private", [False, True])
def test_a_sites_headers_cookies_and_trust_are_its_own(sites, folder, call, allow_private):
    mine, other = sites(), sites()
    mine.routes = {"/sitemap.xml": reply(pages("mine"), Set_Cookie="login=hush")}
    other.latency = 0.3  # By then there is an open connection, and a cookie.
    with_children(other, a=pages("a"))
    other.routes["/index.xml"] = index(other.url + "/a", mine.url + "/admin")
    sources = [mine.url.replace("//", "//me:hush@") + "/sitemap.xml", other.url + "/index.xml"]
    if call == "read":
        assert Read(sources, allow_private=allow_private).paths == ["mine", "a"]
    else:
        Run(*sources, allow_private=allow_private)
    sent = [(headers["Authorization"], headers["Cookie"]) for _, headers, *_ in mine.hits("/admin")]
    assert sent == ([(None, None)] if allow_private else [])


def test_a_site_is_read_although_an_earlier_one_failed_to_read_it(sites):
    other, mine = sites(), sites()
    source = with_children(mine, a=pages("a"))
    other.routes["/s.xml"] = index(source, mine.url + "/a")
    assert Read([other.url + "/s.xml", source]).paths == ["a"]


def test_each_site_has_its_own_budget_of_documents(sites):
    greedy, modest = sites(), sites()
    many = with_children(greedy, **{str(n): pages("x") for n in range(9)})
    read = Read([many, with_children(modest, a=pages("a"))], limits=sitemapconv.Limits(documents=3))
    assert read.paths == ["x", "x", "x", "a"]


def test_a_limit_stops_the_sites_that_are_read_ahead(sites):
    first, second = sites(), sites()
    first.latency = 0.5
    sources = [
        with_children(s, **{str(n): pages(str(n)) for n in range(99)}) for s in (first, second)
    ]
    assert [s.urls for s in sitemapconv.compare(sources, limit=2).sites] == [2, 2]
    assert len(second.requests) < 30


def test_robots_txt_is_fetched_once_for_the_search_the_rules_and_the_pages(site):
    site.routes = {"/robots.txt": b"Sitemap: /s.xml\n", "/s.xml": pages(site.url + "/a")}
    assert sitemapconv.validate(site.url, pages=True).counts["page-status"] == 1
    assert len(site.hits("/robots.txt")) == 1


def test_the_log_has_requests_retries_and_waits_but_no_secret(site, caplog):
    site.routes["/s.xml?token=hush&page=2"] = [500, reply(status=429, Retry_After=0.1), pages("a")]
    source = site.url.replace("//", "//me:hush@") + "/s.xml?token=hush&page=2"
    with caplog.at_level(logging.DEBUG, "sitemapconv"):
        Read(source, headers={"X-Key": "hush"})
    starts = [record.message.split()[0] for record in caplog.records]
    assert starts == ["GET", "500", "retry", "GET", "429", "retry", "wait", "GET", "200"]
    assert "hush" not in caplog.text and "page=2" in caplog.text


@pytest.mark.parametrize(
    ("fetch", "words"),
    [
        (lambda url: undefined, "raised NameError"),  # noqa: F821
        (lambda url: "<urlset/>", "returned str"),
        (lambda url: None, "returned NoneType"),
        (lambda url: {"body": b""}, "returned dict"),
    ],
)
def test_a_fault_in_the_callers_client_is_named(site, fetch, words):
    with pytest.raises(sitemapconv.SourceError, match=f"fetch= {words}") as caught:
        Read(site.url, fetch=fetch)
    assert caught.value.kind != "absent"


@pytest.mark.parametrize("get", [requests.get, httpx.get])
def test_a_response_from_the_callers_client_keeps_its_status(sites, get):
    limited, sound = sites(), sites()
    limited.default = reply(status=429, Retry_After=3600)
    read = Read([limited.url, *healthy(sound, 1)], fetch=get)
    assert read.reader.sites[0][1:6] == (0, False, "rate-limited", 429, 3600)
    assert len(read.paths) == 2


def test_a_dictionary_of_proxies_is_refused_by_name(site):
    with pytest.raises(sitemapconv.OptionError, match="takes the address of a proxy"):
        Read(site.url, proxy={"http": site.url})


def test_a_proxy_can_be_given_for_one_run(sites):
    site, proxy = sites(), sites()
    proxy.routes = {site.url + "/s.xml": redirect("/t.xml"), site.url + "/t.xml": pages("a")}
    assert (run(site.url + "/s.xml", "--proxy", proxy.url).out, site.requests) == (f"{E}/a\n", [])


def test_an_error_that_the_caller_caught_makes_no_write_partial(site, folder):
    def entries():
        try:
            yield from sitemapconv.read(site.url)
        except sitemapconv.SourceError:
            yield f"{E}/own"

    (folder / "urls.txt").write_text(f"{E}/old\n")
    report = sitemapconv.write(entries(), "urls.txt")
    assert (report.files, report.complete) == (["urls.txt"], True)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_reader_raises_in_a_forked_child(site):
    with sitemapconv.read(with_children(site, a=pages("a"), b=stall)) as reader:
        next(reader)
        if not (child := os.fork()):
            try:
                list(reader)
            except RuntimeError as error:
                os._exit(0 if "fork" in str(error) else 1)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0


def test_an_odd_header_or_a_fault_of_ours_costs_no_other_site(sites, monkeypatch):
    odd, fatal, sound = sites(), sites(), sites()
    odd.routes["/s.xml"] = reply(pages("odd"), Content_Type="a; charset*0*=a'b'c; charset*=x")
    fatal.routes["/s.xml"] = reply(pages("lost"), Content_Type="fatal")
    monkeypatch.setattr(messages, "charset_in", lambda label: {"fatal": 1}.get(label) and 1 / 0)
    read = Read([odd.url + "/s.xml", fatal.url + "/s.xml", *healthy(sound, 1)])
    assert read.paths == ["odd", "0/a", "0/b"]
    assert "ZeroDivisionError" in read.reader.sites[1].error
    monkeypatch.undo()
    assert Read(odd.url + "/s.xml").paths == ["odd"]


@pytest.mark.timeout(20)
def test_a_site_that_is_read_ahead_streams_once_its_turn_has_come(sites):
    first, second = sites(), sites()
    first.latency = 0.3
    second.routes["/s.xml"] = drip(pages("x", "y", "z")[:-10])
    assert Read([*healthy(first, 1), second.url + "/s.xml"], limit=3).paths == ["0/a", "0/b", "x"]


def test_a_cut_off_sitemap_that_two_sources_list_gives_its_pages_once(site):
    site.routes = {"/1.xml": index("/cut"), "/2.xml": index("/cut"), "/cut": pages("a", "b")[:-25]}
    assert Read([site.url + "/1.xml", site.url + "/2.xml"]).paths == ["a"]


@pytest.mark.slow
@pytest.mark.timeout(30)
def test_a_wait_just_too_long_is_not_kept_later_on(site, monkeypatch):
    monkeypatch.setattr("sitemapconv.net.hosts.LONGEST_RETRY_AFTER", 40)
    children = {str(n): reply(status=429, Retry_After=40.2) for n in range(30)}
    read = Read(
        with_children(site, slow=lambda h: (time.sleep(0.6), h.reply(pages("a"))), **children)
    )
    assert (read.paths, len(read.reader.report.unread)) == (["a"], 30)


@pytest.mark.slow
def test_a_site_whose_downloads_all_run_out_of_time_is_given_up(site):
    source = with_children(site, a=pages("a"), **{str(n): drip(b"<urlset>") for n in range(20)})
    read = Read(source, concurrency=1, limits=sitemapconv.Limits(download_seconds=1))
    assert (len(read.reader.report.unread), len(site.requests)) == (20, 4)


@pytest.mark.slow
@pytest.mark.parametrize("uses_hook", [False, True])
def test_sites_that_hang_leave_connections_for_the_others(sites, monkeypatch, uses_hook):
    monkeypatch.setattr("sitemapconv.net.client.MOST_AT_ONCE", 12)
    hanging, sound = [sites() for _ in range(8)], sites()
    sources = [with_children(s, **{str(n): stall for n in range(8)}) for s in hanging]
    sound.latency = 0.3
    fetch = (lambda url: urlopen(url).read()) if uses_hook else None
    read = Read([*sources, with_children(sound, a=pages("a"))], max_time=2, fetch=fetch)
    assert read.paths == ["a"]


def test_a_robots_txt_that_was_fetched_with_a_token_is_given_to_no_other_source(site):
    site.routes["/robots.txt"] = lambda handler: handler.reply(
        b"Sitemap: /secret.xml" if handler.headers["Authorization"] else b"Sitemap: /open.xml"
    )
    site.routes |= {"/secret.xml": pages("secret"), "/open.xml": pages("open")}
    assert Read([site.url.replace("//", "//me:hush@"), site.url]).paths == ["secret", "open"]


def test_an_endless_robots_txt_is_cut_off(site, monkeypatch):
    monkeypatch.setattr("sitemapconv.net.robots.LARGEST_FILE", 2**10)
    site.routes = {"/robots.txt": b"Sitemap: /s.xml\n" + b"# more\n" * 2**16, "/s.xml": pages("a")}
    read = Read(site.url)
    assert (
        read.paths == ["a"] and "larger than" in read.reader.report.unread[site.url + "/robots.txt"]
    )


@pytest.mark.slow
def test_sites_are_parsed_one_at_a_time_and_that_time_is_not_theirs(sites, monkeypatch):
    parse, under_way, most = remote.parse_download, [], []

    def slowly(*arguments):
        if threading.current_thread() is not threading.main_thread():
            under_way.append(1)
            time.sleep(0.3)
            most.append(len(under_way))
            under_way.pop()
        return parse(*arguments)

    monkeypatch.setattr(remote, "parse_download", slowly)
    first, *others = (sites() for _ in range(7))
    first.default = stall
    sources = [with_children(site, a=pages("a")) for site in others]
    read = Read([first.url + "/s.xml", *sources], max_time=1.2)
    assert (read.paths, max(most)) == (["a"] * 6, 1)


def test_a_watch_that_is_stopped_stores_no_failure_of_the_site(sites, folder):
    quick, slow = sites(), sites()
    quick.routes["/s.xml"], slow.routes["/s.xml"] = (
        [pages("a"), pages("a", "b")],
        [pages("c"), stall],
    )
    sources = [quick.url + "/s.xml", slow.url + "/s.xml"]
    Run(*sources)
    for _ in sitemapconv.watch(sources, state="state.db"):
        while len(slow.requests) < 2:
            time.sleep(0.01)
        break
    assert sql("SELECT error FROM sites") == [(None,), (None,)]


@pytest.mark.parametrize(("delay", "complete"), [(5, False), (0, True)])
def test_a_delayed_refresh_to_one_page_is_an_outage(site, delay, complete):
    away = f'<html><meta http-equiv="refresh" content="{delay};url=/m"></html>'.encode()
    site.routes = {"/a": HTML, "/b": away, "/c": away}
    site.routes["/s.xml"] = pages(*(f"{site.url}/{path}" for path in "abc"))
    report = converted(site.url + "/s.xml", "txt", live=True)[1]
    assert (report.entries, report.complete) == (1, complete)
