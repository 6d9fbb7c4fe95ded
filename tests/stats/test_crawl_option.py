"""`crawl=True` is refused where there is no site to crawl."""

import pytest
from helpers import pages

from sitemapconv import OptionError, compare, diff, stats

CALLS = {
    "stats": lambda one, other: stats([one, other], crawl=True),
    "compare": lambda one, other: compare([one, other], crawl=True),
    "diff": lambda one, other: diff(one, other, crawl=True),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_crawl_needs_one_site_among_the_sources(name, folder, site):
    (folder / "a.xml").write_bytes(pages("a"))
    with pytest.raises(OptionError, match="needs a site's address"):
        CALLS[name]("a.xml", "a.xml")
    site.routes = {"/": b"<!doctype html><title>Home</title>"}
    CALLS[name]("a.xml", site.url)
    assert "/" in [request[0] for request in site.requests]
