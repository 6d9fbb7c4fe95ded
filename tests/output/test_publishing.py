"""Sets of files, and what happens to the old ones."""

import gzip
import itertools
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime, timedelta

import pytest
from helpers import (
    COMMAND,
    E,
    Read,
    index,
    needs_shared,
    pages,
    run,
    schema_errors,
    url,
    urlset,
    written,
)

import sitemapconv
from sitemapconv import Entry, News

START = datetime(2024, 1, 1, tzinfo=UTC)


def many(count):
    return [Entry(f"{E}/{n}", lastmod=START + timedelta(minutes=n)) for n in range(count)]


def contents(folder):
    return {
        path.name: path.read_bytes() for path in folder.iterdir() if not path.name.startswith(".")
    }


@pytest.fixture(scope="module")
def large_set(tmp_path_factory):
    return sitemapconv.write(iter(many(120_001)), tmp_path_factory.mktemp("set") / "sitemap.xml")


@pytest.mark.slow
def test_a_large_site_becomes_an_index_and_parts(large_set):
    *parts, index = large_set.files
    assert list(map(os.path.basename, large_set.files)) == [
        "sitemap-1.xml",
        "sitemap-2.xml",
        "sitemap-3.xml",
        "sitemap.xml",
    ]
    assert [len(Read(part).entries) for part in parts] == [50_000, 50_000, 20_001]
    assert [(e.loc, e.lastmod) for e in Read(index, follow=False).entries] == [
        (f"{E}/sitemap-{n}.xml", START + timedelta(minutes=last))
        for n, last in ((1, 49_999), (2, 99_999), (3, 120_000))
    ]
    assert Read(index, drop="source").entries == many(120_001)
    assert list(sitemapconv.validate(index, base_url=E)) == []


@needs_shared
@pytest.mark.slow
def test_a_set_passes_the_schemas(large_set):
    for name in large_set.files:
        with open(name, "rb") as file:
            assert schema_errors(file.read()) == []


def test_what_just_fits_is_one_file(folder):
    assert sitemapconv.write(many(50_000), "sitemap.xml").files == ["sitemap.xml"]


def test_long_urls_split_by_uncompressed_bytes(folder):
    report = sitemapconv.write((f"{E}/{n}/{'x' * 2000}" for n in range(26_000)), "sitemap.xml.gz")
    assert report.files == ["sitemap-1.xml.gz", "sitemap-2.xml.gz", "sitemap.xml.gz"]
    assert (
        52_428_800 - 2100
        < len(gzip.decompress((folder / "sitemap-1.xml.gz").read_bytes()))
        <= 52_428_800
    )


def test_news_splits_at_a_thousand(folder):
    news = News("Paper", "en", publication_date=START, title="T")
    report = sitemapconv.write(
        [Entry(f"{E}/{n}", news=news if n % 2 else None) for n in range(2004)], "s.xml"
    )
    assert [sum(bool(e.news) for e in Read(part).entries) for part in report.files[:-1]] == [
        1000,
        2,
    ]


def test_the_command_says_where_the_set_is_expected(folder):
    done = run("-o", "sitemap.xml", "--max-urls", 2, input=pages("a", "b", "c"))
    assert f"at {E}/ (the root" in done.err and f"\nSitemap: {E}/sitemap.xml\n" in done.err
    done = run(
        "-o",
        "sitemap.xml",
        "--max-urls",
        2,
        "--publish-url",
        "https://cdn.example/maps",
        input=pages("a", "b", "c"),
    )
    assert "Sitemap: https://cdn.example/maps/sitemap.xml" in done.err
    assert Read("sitemap.xml", follow=False).locs[0] == "https://cdn.example/maps/sitemap-1.xml"


def test_text_is_one_list_unless_it_is_split(folder):
    assert sitemapconv.write(many(50_001), "urls.txt").files == ["urls.txt"]
    for _ in range(2):
        assert sitemapconv.write(many(50_001), "map.txt", split=True).files == [
            "map-1.txt",
            "map-2.txt",
            "map.xml",
        ]
    assert len(Read("map.xml").entries) == 50_001


def test_xml_on_stdout_is_left_unfinished_past_a_limit():
    data = written(many(50_001), "txt")[0]
    done = run("-t", "xml", input=data)
    assert done.returncode == 2 and "-o" in done.err and "</urlset>" not in done.out
    assert run("-t", "xml", "--no-split", input=data).out.count("<url>") == 50_001


def test_a_set_may_shrink_and_grow_again(folder):
    for count, parts in ((5, 3), (3, 2), (2, 0), (5, 3)):
        sitemapconv.write(many(count), "s.xml", max_urls=2)
        assert sorted(os.listdir()) == [*(f"s-{n + 1}.xml" for n in range(parts)), "s.xml"]


def test_only_our_own_parts_are_replaced_or_deleted(folder):
    for name in ("posts.xml", "s-1.xml", "s-2.xml"):
        (folder / name).write_bytes(pages(name))
    (folder / "s.xml").write_bytes(index(f"{E}/posts.xml", f"{E}/s-1.xml"))
    before = contents(folder)
    with pytest.raises(sitemapconv.WriteError, match=r"s-2\.xml"):
        sitemapconv.write(many(4), "s.xml", max_urls=2)
    assert contents(folder) == before
    sitemapconv.write(many(1), "s.xml", "xml")
    assert sorted(os.listdir()) == ["posts.xml", "s-2.xml", "s.xml"]


def test_an_old_partial_set_blocks_nothing(folder):
    sitemapconv.write(many(1), "s.xml")
    (folder / "s.partial-2.xml").write_bytes(pages("left"))
    sitemapconv.convert(pages(*"abcde")[:-3], "s.xml", max_urls=2)
    assert Read("s.partial.xml").paths == list("abcde")


def test_two_runs_at_once_publish_one_whole_set(folder, monkeypatch):
    def publish(name):
        sitemapconv.write([f"{E}/{name}/{n}" for n in range(6)], "s.xml", max_urls=2)

    def replace(source, target, replace=os.replace):
        if target.endswith("s-2.xml") and other.ident is None:
            other.start()
            other.join(0.3)  # It cannot finish while this run is moving its files.
        replace(source, target)

    publish("old")
    other = threading.Thread(target=publish, args=["second"])
    monkeypatch.setattr(os, "replace", replace)
    publish("first")
    other.join()
    assert Read("s.xml").paths == [f"second/{n}" for n in range(6)]


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_a_signal_waits_until_every_file_is_in_place(folder, ending):
    sitemapconv.write(many(4), "s.xml", max_urls=2)
    code = f"""
import os, signal, sitemapconv
replace = os.replace
os.replace = lambda *paths: (replace(*paths), signal.raise_signal(signal.{ending}))
signal.signal(signal.{ending}, signal.SIG_DFL)
sitemapconv.write(["{E}/" + name for name in "abcdef"], "s.xml", max_urls=2)"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == -getattr(signal, ending)
    assert Read("s.xml").paths == list("abcdef")


def test_a_partial_set_goes_beside_the_old_one(folder):
    sitemapconv.write(many(4), "s.xml", max_urls=2)
    before = contents(folder)
    report = sitemapconv.convert(pages("a", "b", "c")[:-3], "s.xml", max_urls=2)
    assert (report.kept, report.files) == (
        "s.xml",
        ["s.partial-1.xml", "s.partial-2.xml", "s.partial.xml"],
    )
    assert contents(folder).items() >= before.items() and Read("s.partial.xml").paths == [
        "a",
        "b",
        "c",
    ]


@pytest.mark.parametrize("data", [pages("a")[:-3], urlset(url("a"), "<url/>")])
@pytest.mark.parametrize(
    "adapt",
    [
        lambda reader: reader,
        lambda reader: (entry for entry in reader if entry.loc),
        lambda reader: map(lambda entry: entry.loc, reader.pages()),  # noqa: C417
        lambda reader: itertools.chain([f"{E}/own"], reader),
    ],
)
def test_what_draws_on_an_incomplete_reader_replaces_nothing(folder, data, adapt):
    sitemapconv.write(many(1), "s.xml")
    report = sitemapconv.write(adapt(sitemapconv.read(data)), "s.xml")
    assert (report.files, report.complete) == (["s.partial.xml"], False)
    assert sitemapconv.write(adapt(sitemapconv.read(pages("a"))), "s.xml").files == ["s.xml"]


def test_a_set_can_be_rewritten_in_place(folder):
    sitemapconv.write(many(5), "s.xml", max_urls=2)
    sitemapconv.convert("s.xml", "s.xml", max_urls=2, rewrite={E: "https://new.example"})
    assert Read("s.xml").locs == [f"https://new.example/{n}" for n in range(5)]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
@pytest.mark.slow
def test_the_old_set_survives_a_kill(folder, ending):
    sitemapconv.write(many(4), "s.xml", max_urls=2)
    before = contents(folder)
    with subprocess.Popen(
        [*COMMAND, "-o", "s.xml", "--max-urls", "2"],
        stdin=subprocess.PIPE,
        bufsize=0,
        preexec_fn=lambda: [
            signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)
        ],
    ) as process:
        process.stdin.write(pages(*"abcde")[:-10])
        while len(os.listdir()) < 6 and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.2)
        process.send_signal(ending)
        assert process.wait() in (-ending, 128 + ending)
    assert contents(folder) == before and (ending == signal.SIGKILL or len(os.listdir()) == 3)


def test_the_old_set_survives_a_disk_that_takes_no_more(folder):
    sitemapconv.write(many(4), "s.xml", max_urls=2)
    before = contents(folder)
    done = run(
        "-o",
        "s.xml",
        "--max-urls",
        2,
        input=pages("a", "b", "x" * 2000),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500)),
    )
    assert (done.returncode, done.err.count("\n")) == (2, 1) and "cannot be written" in done.err
    assert contents(folder) == before and len(os.listdir()) == 3


def test_an_error_in_the_callers_iterable_is_the_callers(folder):
    def entries():
        yield from many(2000)
        raise FileNotFoundError("theirs")

    with pytest.raises(FileNotFoundError, match="theirs"):
        sitemapconv.write(entries(), "s.xml", max_urls=100)
    assert os.listdir() == []


@pytest.mark.slow
def test_a_large_sitemap_becomes_a_feed_of_its_newest_pages():
    done = run("--sort", "lastmod", "--limit", 3, "-t", "atom", input=written(many(5000), "xml")[0])
    assert Read(done.stdout).paths == ["4999", "4998", "4997"]


def test_a_text_set_that_shrinks_keeps_its_index_true(folder):
    for count in (5, 1):
        urls = [f"{E}/{count}/{n}" for n in range(count)]
        sitemapconv.write(urls, "sitemap.txt", split=True, max_urls=3)
        assert Read("sitemap.xml").locs == urls


@pytest.mark.parametrize("address", [f"{E}/sitemap_index.xml", f"{E}/maps?a=1"])
def test_the_publish_url_must_be_a_folder(folder, address):
    with pytest.raises(sitemapconv.OptionError, match="folder's address"):
        sitemapconv.write([f"{E}/a"], "sitemap.xml", publish_url=address)
