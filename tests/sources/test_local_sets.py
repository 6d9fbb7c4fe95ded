"""Indexes on disk and on standard input."""

import gzip
import json

import pytest
from helpers import E, Read, index, pages, run


@pytest.fixture
def local_set(folder):
    for name in ("en", "fr"):
        (folder / "site" / name).mkdir(parents=True)
        (folder / "site" / name / "sitemap.xml").write_bytes(pages(name))
    (folder / "secret.xml").write_bytes(pages("secret"))
    (folder / "site" / "link.xml").symlink_to("../secret.xml")

    def make(*children):
        (folder / "site" / "sitemap.xml").write_bytes(
            index(*(f"{E}/{child}" for child in children))
        )
        return "site/sitemap.xml"

    return make


def test_a_local_index_is_read_from_its_folder(local_set):
    path = local_set("maps/en/sitemap.xml", "fr/sitemap.xml", "fr/sitemap.xml", "sitemap.xml")
    done = run(path)
    assert (done.returncode, done.out) == (0, f"{E}/en\n{E}/fr\n")
    assert (
        run(path, "--no-follow").out.count("sitemap.xml")
        == run(path, "-t", "index").out.count("<sitemap>")
        == 4
    )


@pytest.mark.parametrize(
    "child",
    [
        "de/sitemap.xml",
        "sitemap.xml?page=2",
        "x/en/sitemap.xml",
        "../secret.xml",
        "%2e%2e/secret.xml",
        "link.xml",
        "a%00b",
    ],
)
def test_a_child_that_is_not_in_the_folder_is_reported(local_set, child):
    done = run(local_set("en/sitemap.xml", child), "-t", "jsonl")
    rows = [json.loads(line) for line in done.out.splitlines()]
    assert (done.returncode, [row.get("loc") or row["kind"] for row in rows]) == (
        3,
        [f"{E}/en", "unread"],
    )
    assert "--follow" in done.err and "--no-follow" in done.err


def test_an_index_on_stdin_cannot_be_followed():
    done = run(input=index(f"{E}/a.xml", f"{E}/b.xml"))
    assert (done.returncode, done.err.count("\n")) == (2, 1) and "--no-follow" in done.err


def test_gzip_from_a_pipe_is_read_as_it_comes():
    packed = gzip.compress(pages(*map(str, range(100))))

    def pipe():
        yield packed[:-8]
        raise AssertionError("the end was waited for")

    assert Read(pipe(), limit=1).paths == ["0"]
