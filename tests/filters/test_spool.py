"""A full temporary folder gives an error of our own, which says where to make room."""

import os
from contextlib import closing

import pytest
from helpers import pages

import sitemapconv
from sitemapconv.values import spool


@pytest.fixture(autouse=True)
def full_disk(monkeypatch):
    if not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    monkeypatch.setattr(spool, "TemporaryFile", lambda: open("/dev/full", "w+b"))  # noqa: SIM115


def test_in_a_large_diff():
    site = pages(*map(str, range(20_000)))
    with pytest.raises(sitemapconv.WriteError, match="TMPDIR"):
        sitemapconv.diff(site, site)


def test_when_only_the_last_bytes_do_not_fit():
    with closing(spool.Spool()) as batches:
        batches.add(["small"])
        with pytest.raises(sitemapconv.WriteError, match="TMPDIR"):
            list(batches)
