"""A sitemap that is made from web pages has lost nothing by lacking their titles."""

import pytest
from helpers import E, converted, item, rss

from sitemapconv import OptionError

PAGE = b"<!doctype html><html><head><title>Leeks</title></head><body>Text</body></html>"


def test_the_titles_of_a_folder_or_a_crawl_are_no_loss(folder, site):
    (folder / "public").mkdir()
    (folder / "public/index.html").write_bytes(PAGE)
    site.routes["/"] = PAGE
    for source, options in (("public", {"base_url": E}), (site.url, {"crawl": True})):
        data, report = converted(source, "xml", strict=True, **options)
        assert (report.entries, dict(report.losses)) == (1, {})
        data, _ = converted(source, "llms", **options)
        assert b"[Leeks]" in data


def test_the_titles_of_a_feed_beside_them_are(folder):
    (folder / "public").mkdir()
    (folder / "public/index.html").write_bytes(PAGE)
    _, report = converted(["public", rss(item("a", "<title>A</title>"))], "xml", base_url=E)
    assert "title" in report.losses


def test_a_crawl_of_no_site_is_refused():
    with pytest.raises(OptionError, match="needs a site's address"):
        converted(rss(item("a")), "xml", crawl=True)
