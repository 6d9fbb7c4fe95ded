"""Worker processes that read pages change nothing but the time."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
import weakref

import psutil
import pytest
from helpers import COMMAND, converted, running_workers, urlset
from server import broken, redirect, reply

import sitemapconv
from sitemapconv.net import workers
from sitemapconv.net.client import Client
from sitemapconv.net.messages import IN_MEMORY, Request, Response

pytestmark = pytest.mark.slow
COUNT = 120


def html(*links, head="", text=""):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    return f"<html><head>{head}</head><body>{text}{anchors}</body></html>".encode()


class Spy:
    """Counts the results that workers deliver, and lets the site wait until one is ready."""

    def __init__(self, monkeypatch):
        self.delivered = 0
        self.is_ready = threading.Event()
        self.before_each = lambda process: None
        results_of = workers._results

        def results(process, reads, responses):
            if responses:
                self.before_each(process)
            found = results_of(process, reads, responses)
            self.delivered += len(found or ())
            self.is_ready.set()
            return found

        monkeypatch.setattr(workers, "_results", results)


@pytest.fixture
def spy(monkeypatch):
    return Spy(monkeypatch)


@pytest.fixture
def shop(site):
    odd = {
        "/hidden": html("/behind", head='<meta name="robots" content="noindex">'),
        "/behind": html(head='<link rel="canonical" href="/">'),
        "/moved": redirect("/behind"),
        "/long": html("/deep", text="x" * (IN_MEMORY + 1)),
        "/deep": reply(html(head="<title>é</title>").decode().encode("cp1252")),
        "/file.pdf": reply(b"%PDF", Content_Type="application/pdf"),
    }
    plain = {
        f"/p{n}": html(f"/p{n // 2}", head=f"<title>Page {n}</title>", text="word" * n)
        for n in range(COUNT)
    }
    listed = ("/", "/hall", *plain, *odd, "/gone")
    site.routes = {
        "/": html("/hall"),
        "/hall": html(*plain, *odd, "/gone"),
        "/sitemap.xml": urlset(*(f"<url><loc>{site.url}{path}</loc></url>" for path in listed)),
        **plain,
        **odd,
    }
    return site


def hold_until_ready(site, spy):
    """Make all pages but the first wait, so that a worker is there for them."""

    def held(route):
        def answer(handler):
            assert spy.is_ready.wait(60)
            return route(handler) if callable(route) else handler.reply(route)

        return answer

    free = ("/", "/sitemap.xml")
    site.routes = {path: r if path in free else held(r) for path, r in site.routes.items()}


def entries(site, **options):
    output, report = converted(site.url, "jsonl", **options)
    return output, report.as_dict()


def findings(site, **options):
    return list(sitemapconv.validate(site.url, **options))


@pytest.mark.parametrize(
    ("job", "option"),
    [(entries, "crawl"), (entries, "live"), (findings, "crawl"), (findings, "pages")],
)
def test_the_result_is_the_same(shop, spy, job, option):
    alone = job(shop, **{option: True})
    assert not spy.is_ready.is_set()
    hold_until_ready(shop, spy)
    assert job(shop, jobs=2, **{option: True}) == alone
    assert spy.delivered > COUNT // 2
    assert not running_workers()
    assert "sitemapconv-worker" not in [thread.name for thread in threading.enumerate()]


def test_a_worker_that_dies_costs_no_page(shop, spy):
    alone = entries(shop, crawl=True)
    hold_until_ready(shop, spy)
    killed = []
    spy.before_each = lambda process: killed.append(process.kill())
    assert entries(shop, crawl=True, jobs=2) == alone and killed


def test_past_a_bound_on_memory_pages_are_read_here(shop, spy, monkeypatch):
    monkeypatch.setattr(workers, "_MOST_BYTES", 1)
    hold_until_ready(shop, spy)
    spy.before_each = lambda _: time.sleep(0.5)
    assert entries(shop, crawl=True, jobs=2)[0].count(b"\n") > COUNT
    assert 0 < spy.delivered < COUNT // 2


@pytest.mark.parametrize(("seconds", "starts"), [(0.0001, False), (1000, True)])
def test_workers_start_only_if_reading_takes_much_of_the_time(shop, monkeypatch, seconds, starts):
    """A clock that goes on by so many seconds at each look stands for the time of reading."""
    started, clock = [], iter(range(10**6))
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(workers, "_ENOUGH_SECONDS", 0.0001)
    monkeypatch.setattr(workers, "thread_time", lambda: next(clock) * seconds)
    monkeypatch.setattr(workers, "monotonic", iter(range(10**6)).__next__)
    monkeypatch.setattr(workers.ResponseWorkers, "_start", lambda *_: started.append(True))
    entries(shop, crawl=True, jobs=0)
    assert bool(started) == starts


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("after", [0, 1])
def test_ctrl_c_is_silent_while_a_worker_starts_or_waits(shop, after):
    is_asked, is_over = threading.Event(), threading.Event()
    shop.routes["/p9"] = lambda _: (is_asked.set(), is_over.wait(60))
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([*COMMAND, shop.url, "--crawl", "--jobs", "2"], **settings) as command:
        assert is_asked.wait(60)
        time.sleep(after)
        os.killpg(command.pid, signal.SIGINT)
        # The pipes close only when the workers have ended too.
        assert command.communicate()[1] == b"" and command.returncode == 130
    is_over.set()


def test_a_worker_runs_neither_the_callers_script_nor_a_file_in_the_working_folder(shop, folder):
    (folder / "bin").mkdir()
    for module in "signal", "pickle", "sitemapconv":
        (folder / f"{module}.py").write_text("open('log', 'a').write('a stray module')")
    (folder / "bin/script.py").write_text(
        "import sitemapconv, sys\n"
        "open('log', 'a').write('the script')\n"
        "sitemapconv.convert(sys.argv[1], 'out.txt', crawl=True, jobs=2, delay=0.01)\n"
    )
    done = subprocess.run([sys.executable, "bin/script.py", shop.url], capture_output=True)
    assert (done.returncode, done.stderr, (folder / "log").read_text()) == (0, b"", "the script")


@pytest.mark.skipif(os.name != "posix", reason="counts file descriptors")
def test_workers_leave_no_open_file(shop):
    entries(shop, crawl=True, jobs=2)
    before = psutil.Process().num_fds()
    for _ in range(10):
        entries(shop, crawl=True, jobs=2)
    assert psutil.Process().num_fds() < before + 20


def test_a_finished_crawl_is_freed(shop, monkeypatch):
    clients, close = weakref.WeakSet(), Client.close
    monkeypatch.setattr(Client, "close", lambda client: (clients.add(client), close(client)))
    entries(shop, crawl=True, jobs=2)
    deadline = time.monotonic() + 10
    while clients and time.monotonic() < deadline:  # It shuts down on its own thread.
        gc.collect()
    assert not clients


def test_a_server_that_fails_halfway_gives_the_same_incomplete_result(shop, spy):
    for n in range(COUNT // 2, COUNT):
        shop.routes[f"/p{n}"] = broken(shop.routes[f"/p{n}"], after=40)
    alone = entries(shop, crawl=True, retries=0)
    hold_until_ready(shop, spy)
    assert entries(shop, crawl=True, retries=0, jobs=2) == alone
    assert spy.delivered and not alone[1]["complete"]


def test_a_slow_host_does_not_hold_up_the_pages_of_another(sites):
    slow, quick = sites(), sites()
    is_over = threading.Event()
    slow.default = lambda handler: (is_over.wait(20), handler.reply(html()))
    slow.routes = {"/robots.txt": b""}
    quick.routes = {"/page": lambda handler: (is_over.set(), handler.reply(html()))}
    urls = [*(f"{slow.url}/{n}" for n in range(150)), f"{quick.url}/page"]
    options = {"live": True, "allow_private": True, "timeout": 10, "retries": 0}
    assert converted("\n".join(urls).encode(), "txt", **options)[1].entries == 151


def test_a_body_in_tiny_pieces_takes_little_memory():
    response = Response(Request("http://127.0.0.1/"))
    body = bytes(range(256)) * 500
    tracemalloc.start()
    for start in range(0, len(body), 2):
        response.add(body[start : start + 2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert response.read() == body and peak < 2 * IN_MEMORY
    response.close()
