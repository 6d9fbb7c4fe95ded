"""A full temporary folder gives an error of our own, which says where to make room."""

import gzip
import os
import tempfile
from contextlib import closing

import pytest
from helpers import pages

import sitemapconv
from sitemapconv.values import spool


@pytest.fixture(autouse=True)
def full_disk(monkeypatch):
    if not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: open("/dev/full", "w+b"))  # noqa: SIM115


def test_in_a_large_diff():
    site = pages(*map(str, range(20_000)))
    with pytest.raises(sitemapconv.WriteError, match="TMPDIR"):
        sitemapconv.diff(site, site)


def test_when_only_the_last_bytes_do_not_fit():
    with closing(spool.Spool()) as batches:
        batches.add(["small"])
        with pytest.raises(sitemapconv.WriteError, match="TMPDIR"):
            list(batches)


def test_a_file_that_lost_bytes_cannot_be_read_back():
    with spool.temporary_file() as file:
        with pytest.raises(sitemapconv.WriteError, match="TMPDIR"):
            file.write(bytes(2**20))
        with pytest.raises(sitemapconv.WriteError, match="TMPDIR"):
            file.seek(0)


def test_while_gzip_waits_for_its_checksum():
    data = gzip.compress(pages("a") + b" " * 2**23, compresslevel=0)
    with pytest.raises(sitemapconv.WriteError, match="TMPDIR"):
        list(sitemapconv.read(data))


def test_in_a_workbook(tmp_path):
    with pytest.raises(sitemapconv.WriteError, match="TMPDIR"):
        sitemapconv.convert(pages("a"), tmp_path / "pages.xlsx")


def test_in_a_database():
    with closing(spool.TemporaryDatabase()) as database:
        database.executescript("CREATE TABLE t (data); PRAGMA max_page_count = 2")
        with pytest.raises(sitemapconv.WriteError, match=r"full.*TMPDIR"):
            database.execute("INSERT INTO t VALUES (?)", [bytes(2**16)])
