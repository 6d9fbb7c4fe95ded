"""Worker processes change nothing but the time."""

import gzip
import os
import pickle
import re
import signal
import subprocess
import sys
import time

import pytest
from helpers import COMMAND, SAMPLES, E, converted, index, pages, run, running_workers, url, urlset
from msgspec.structs import asdict

import sitemapconv
from sitemapconv.options import ParserOptions, defaults
from sitemapconv.parse.events import Document, Entries
from sitemapconv.parse.parser import parse
from sitemapconv.sources import pool, workers

pytestmark = pytest.mark.slow
DATED = urlset(
    *(url(f"blog/post-{n}", f"<lastmod>2024-05-{n % 28 + 1:02}</lastmod>") for n in range(3000))
)
CHILDREN = {
    "first.xml": pages("a"),
    "dated.xml.gz": gzip.compress(DATED),
    "rich.xml": (SAMPLES / "sitemap.xml").read_bytes(),
    "feed.rss": (SAMPLES / "feed.rss").read_bytes(),
    "faulty.xml": urlset(url("x&y"), "<url/>", url("long" * 600), url("a"))[:-12],
    "inner.xml": index("/below.xml", "/first.xml"),
    "damaged.xml.gz": gzip.compress(DATED)[:-8] + bytes(8),
    "cut.xml.gz": gzip.compress(pages(*map(str, range(99))))[:-60],
    "junk.xml": b"<html>",
    "below.xml": pages("below"),
    "list.txt": f"{E}/listed\n".encode(),
}


@pytest.fixture(params=["on disk", "fetched", "named"])
def source(request, folder, site):
    site.routes = {f"/{name}": data for name, data in CHILDREN.items()}
    site.routes["/index.xml"] = index(*(site.url + path for path in (*site.routes, "/gone.xml")))
    for path, data in site.routes.items():
        (folder / path[1:]).write_bytes(data)
    # The others are whole by the time that the first has come.
    site.routes["/first.xml"] = lambda handler: (time.sleep(0.2), handler.reply(pages("a")))
    sources = {"on disk": "index.xml", "fetched": f"{site.url}/index.xml", "named": list(CHILDREN)}
    return sources[request.param]


@pytest.fixture
def delivered(monkeypatch):
    """The documents whose events came from a worker."""
    sources, loaded = [], workers._loaded
    monkeypatch.setattr(workers, "_loaded", lambda *a: sources.append(a[1].source) or loaded(*a))
    return sources


@pytest.mark.parametrize("format", ["xml", "txt", "rss", "atom", "jsonl", "csv"])
def test_a_conversion_is_the_same(source, format, delivered, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    (one, first), (many, second) = (converted(source, format, jobs=jobs) for jobs in (None, 2))
    assert one == many and first.as_dict() == second.as_dict()
    assert delivered and not running_workers()


def test_statistics_findings_and_changes_are_the_same(source, delivered):
    stats = [asdict(sitemapconv.stats(source, jobs=jobs)) for jobs in (None, 2)]
    assert stats[0] | {"report": 0, "topic_index": 0} == stats[1] | {"report": 0, "topic_index": 0}
    assert list(sitemapconv.validate(source)) == list(sitemapconv.validate(source, jobs=2))
    changes = [list(sitemapconv.diff(pages("a", "z"), source, jobs=jobs)) for jobs in (None, 2)]
    assert changes[0] == changes[1] and delivered


@pytest.mark.parametrize("patterns", [{"include": "post-1*"}, {"exclude": re.compile("post|/a")}])
def test_workers_choose_the_same_pages(source, delivered, patterns):
    (one, first), (many, second) = (converted(source, "txt", jobs=n, **patterns) for n in (None, 2))
    assert one == many and first.as_dict() == second.as_dict() and b"post-2" not in many
    assert delivered and 0 < second.entries < 2000


def test_a_set_and_the_commands_messages_are_the_same(source, folder):
    results, sources = [], source if isinstance(source, list) else [source]
    for jobs in 1, 3:
        done = run(
            *sources, "-v", "--jobs", jobs, "--max-urls", 700, "--allow-incomplete", "-o", "s.xml"
        )
        results.append((done.err, {p.name: p.read_bytes() for p in folder.glob("s*.xml")}))
    assert results[0] == results[1] and len(results[0][1]) == 6


@pytest.mark.parametrize("format", ["xml", "jsonl", "csv"])
def test_named_files_of_every_format_give_the_same(format, delivered):
    files = sorted(path for path in SAMPLES.iterdir() if path.is_file())
    (one, first), (many, second) = (converted(files, format, jobs=jobs) for jobs in (None, 2))
    assert one == many and first.as_dict() == second.as_dict() and len(delivered) > 5


def test_a_worker_tells_a_named_file_from_a_child(folder, delivered):
    """The same text is a list where the user names it, and an error where an index lists it."""
    (folder / "a.xml").write_bytes(pages("a"))
    (folder / "doubtful.txt").write_text(f"{E}/status\nThe site is down for now\n")
    (folder / "index.xml").write_bytes(index(f"{E}/a.xml", f"{E}/doubtful.txt"))
    named, _ = converted(["a.xml", "doubtful.txt"], "txt", jobs=2)
    assert b"/status" in named and delivered == ["a.xml", "doubtful.txt"]
    both, _ = converted(["index.xml", "doubtful.txt"], "txt", jobs=2)
    assert both == converted(["index.xml", "doubtful.txt"], "txt")[0]
    assert (
        both.count(b"/status") == 1 and b"/status" not in converted("index.xml", "txt", jobs=2)[0]
    )


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_named_pipe_is_read_once(folder, delivered):
    os.mkfifo("pipe")
    (folder / "a.xml").write_bytes(pages("a"))
    with subprocess.Popen(["sh", "-c", f"echo {E}/piped > pipe"]):
        result, _ = converted(["a.xml", "pipe"], "txt", jobs=2)
    assert result.decode().split() == [f"{E}/a", f"{E}/piped"] and delivered == ["a.xml"]


def test_no_process_starts_unless_it_is_asked_for_and_can_gain(source, monkeypatch):
    monkeypatch.setattr(workers, "_Worker", lambda *_: pytest.fail("a process was started"))
    for options in {}, {"jobs": 0}, {"jobs": 2, "unique": True}:
        assert converted(source, "txt", **options)[1].entries > 3000


def test_named_files_of_a_given_format_start_no_process(folder, monkeypatch):
    monkeypatch.setattr(workers, "_Worker", lambda *_: pytest.fail("a process was started"))
    for name in "ab":
        (folder / name).write_bytes(pages(name))
    assert converted(["a", "b"], "txt", jobs=2, source_format="xml")[1].entries == 2


def test_sitemaps_that_must_be_merged_go_to_no_worker(folder, site, delivered):
    site.routes = {"/sitemap.xml": pages("a"), "/sitemap_index.xml": index(site.url + "/1.xml")}
    site.routes["/1.xml"] = pages("a", "b")
    (folder / "c.xml").write_bytes(pages("c"))
    assert converted([site.url, "c.xml"], "txt", jobs=2)[1].entries == 3 and delivered == ["c.xml"]


def test_only_documents_that_repay_the_handover_go_to_workers(folder, delivered, monkeypatch):
    monkeypatch.setattr(pool, "cores", lambda: 2)
    monkeypatch.setattr(pool, "_ENOUGH_BYTES", 1)
    files = {"small.xml": pages("a"), "large.xml": DATED, "last.xml": pages("z")}
    for name, data in files.items():
        (folder / name).write_bytes(data)
    assert converted(list(files), "txt", jobs=0)[1].entries == 3002 and delivered == ["large.xml"]


def test_the_death_of_a_worker_loses_nothing(source):
    killed = []

    def kill(*_):
        killed.extend(child.kill() for child in running_workers())

    assert converted(source, "txt", jobs=2, on_progress=kill)[0] == converted(source, "txt")[0]
    assert killed


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_ctrl_c_leaves_no_process_and_no_file(folder):
    (temporary := folder / "tmp").mkdir()
    for n in range(6):
        (folder / f"{n}.xml").write_bytes(DATED)
    (folder / "index.xml").write_bytes(index(*(f"{E}/{n}.xml" for n in range(6))))
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
    env = os.environ | {"TMPDIR": str(temporary)}
    # Nothing reads its output, so it cannot end by itself.
    with subprocess.Popen([*COMMAND, "index.xml", "--jobs", "2"], env=env, **settings) as command:
        while not any(temporary.glob("*/*")):
            assert command.poll() is None
            time.sleep(0.01)
        os.killpg(command.pid, signal.SIGINT)
        # The pipes close only when the workers have ended too.
        assert command.communicate()[1] == b"" and command.returncode == 130
    assert not any(temporary.iterdir())


SCRIPT = """
import gc, io, multiprocessing, os, psutil, signal, sitemapconv

def convert(**options):
    return sitemapconv.convert("index.xml", io.BytesIO(), "txt", jobs=2, **options).entries

def unflushed():
    file = open("log", "a")
    file.write("once")
    return file
"""
CALLERS = {
    "a signal handler": """
file = unflushed()
signal.signal(signal.SIGTERM, lambda *_, file=file: file.flush())
del file
def end_workers(*_):
    for child in psutil.Process().children():
        child.terminate()
        child.wait(5)
assert convert(on_progress=end_workers) == 18000
signal.raise_signal(signal.SIGTERM)
""",
    "garbage": """
gc.set_threshold(10**9)
cycle = [unflushed()]
cycle.append(cycle)
raw = cycle[0].buffer
del cycle
os.register_at_fork(after_in_child=lambda: gc.isenabled() and gc.collect())
assert convert() == 18000 and gc.isenabled()
gc.collect()
""",
    "a pipe to another program": """
import subprocess
cat = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
def end_cat(*_):
    if len(psutil.Process().children()) > 1:
        cat.stdin.close()
        cat.wait(20)
assert convert(on_progress=end_cat) == 18000 and cat.returncode == 0
unflushed().close()
""",
    "an interpreter that prints at its start": """
import threading, time
threading.Thread(target=time.sleep, args=[99], daemon=True).start()
os.mkdir("site")
open("site/sitecustomize.py", "w").write("print('Instrumentation on', flush=True)")
os.environ["PYTHONPATH"] = "site"
assert convert() == 18000
unflushed().close()
""",
    "a pool": """
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply(convert) == 18000
unflushed().close()
""",
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.parametrize("caller", CALLERS)
def test_workers_leave_the_callers_program_alone(folder, caller):
    for n in range(6):
        (folder / f"{n}.xml").write_bytes(DATED)
    (folder / "index.xml").write_bytes(index(*(f"{E}/{n}.xml" for n in range(6))))
    subprocess.run([sys.executable, "-c", SCRIPT + CALLERS[caller]], check=True, timeout=120)
    assert (folder / "log").read_text() == "once"


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-05-01T10:00:00.5+02:00", "2024-05-01T10:00:00Z", ""),
        ("2024-05-01", "2024-05-01T00:00:00Z"),
        ("1900-05-01 10:00 Europe/Amsterdam", "2024-05-01T10:00:00+23:00"),
    ],
)
def test_a_batch_is_the_same_after_pickling(dates):
    data = urlset(*(url(f"p{n}", f"<lastmod>{date}</lastmod>") for n, date in enumerate(dates)))
    events = parse(Document(), [data], None, defaults(ParserOptions))
    (batch,) = (event.entries for event in events if isinstance(event, Entries))
    assert repr(pickle.loads(pickle.dumps(batch))) == repr(batch)
