"""Lists of URLs, and robots.txt."""

import pytest
from helpers import E, Read, chunked, index, pages, read_every_way

from sitemapconv.formats import FORMATS
from sitemapconv.formats.context import ReadContext, ReadSettings


@pytest.mark.parametrize(
    ("text", "paths", "complete"),
    [
        ("User-agent: *\nSitemap {0}/a\nSitemap:\n\n{0}/b\n{0}/c.xml\n{0}/jobs", "a b c.xml", True),
        ("Sitemap: {0}/a\n{0}/page", "a", False),
        ("Sitemap: {0}/a\n<url><loc>{0}/page</loc></url>", "a", False),
    ],
)
def test_robots_lines_as_people_type_them(text, paths, complete):
    read = Read(chunked(text.format(E).encode(), 1))
    assert (read.paths, read.complete) == (paths.split(), complete)


@pytest.mark.parametrize(
    ("text", "complete"),
    [
        ("{0}/a\r{0}/z\r", True),
        ("\n \t{0}/a \xa0\n\n\ufeff{0}/z\x1a", True),
        ("Our pages, March\n========\n{0}/a\nOld pages:\n{0}/z", True),
        ("URL\n{0}/a\n{0}/z", True),
        ("# <list>\n{0}/a  # home\n#{0}/no\n{0}/z", True),
        ('"{0}/a"\n"{0}/z"', True),
        ("<br />\n<b>Warning</b>: slow<br />\n{0}/a\n{0}/z", True),
        ("{0}/a<br>\n{0}/z<br />\n<!-- cached -->", True),
        ("{0}/a\\n{0}/z\\n", True),
        ("{0}/a,\n{0}/z,", True),
        ("{0}/a\n{0}/b{0}/c\n{0}/z", False),
        ("{0}/a\nNone\n{0}/z", False),
        ("www.example.com/b\n{0}/a\n{0}/z", False),
        ("{0}/a\n{0}/b 2024-01-01 daily\n{0}/z", False),
        ("{0}/a\n{0}/b\t0.5\n{0}/z", False),
    ],
)
def test_lists_as_people_save_them(text, complete):
    read = read_every_way(text.format(E).encode())
    assert (read.paths, read.complete) == (["a", "z"], complete)


@pytest.mark.parametrize(
    "path",
    [
        "a,b",
        "a,",
        "a,2024-01-01",
        "a;jsessionid=1",
        "@48.8,2.3,12z",
        "a?q=1,https://b.example/",
        "my file.pdf",
        f"archive/{E}/a",
        "a\u200cb",
    ],
)
def test_a_list_keeps_what_a_url_may_hold(path):
    assert Read(f"{E}/{path}\n{E}/z\n".encode()).paths == [path, "z"]


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Service unavailable. See\n{0}/status\n", None),
        ("Maintenance\n{0}/status\n{0}/help\nThank you\n", None),
        ("{0}/status\nWe are down, sorry.\n", None),
        ("{0}/sitemap.xml was not found\n", None),
        ("Error\t{0}/status\n", None),
        ("{0}/a\n", "a"),
        ("# Pages\nURL\n{0}/a\n", "a"),
        ("<br />\n<b>Warning</b>: slow in <b>a.php</b> on line <b>3</b><br />\n{0}/a\n", "a"),
        ("Warning: we are down. See\n{0}/status\n", None),
        ("Our pages\n{0}/a\n{0}/b\n{0}/c\n{0}/d\n", "a b c d"),
    ],
)
def test_an_error_text_from_a_site_gives_no_page(site, text, paths):
    site.routes["/index.xml"] = index(site.url + "/child", site.url + "/good")
    site.routes["/child"], site.routes["/good"] = text.format(E).encode(), pages("z")
    read = Read(site.url + "/index.xml")
    assert (read.paths, read.complete) == ([*(paths or "").split(), "z"], bool(paths))


@pytest.mark.parametrize("head", ["{0}/a", "URL,Title\n{0}/a,A", "Sitemap: {0}/a"])
@pytest.mark.parametrize("error", ["Fatal error: Out of memory", "<b>Fatal error</b>: Uncaught"])
def test_a_list_that_ends_in_a_fatal_error_is_unread_in_part(head, error):
    read = Read(chunked(f"{head}\n{error}\n".format(E).encode(), 1))
    assert (read.paths, [p.effect for p in read.problems]) == (["a"], ["unread"])


@pytest.mark.parametrize(
    ("format", "text", "count", "codes"),
    [
        ("txt", "{0}/a\n{0}/b", 1, ["end-unsure"]),
        ("txt", "{0}/a\n{0}/b\n ", 2, []),
        ("csv", "id,url\n1,{0}/a\n2,{0}/b", 1, ["end-unsure"]),
        ("robots", "Sitemap: {0}/a.xml\nSitemap: {0}/site", 1, ["end-unsure"]),
        ("robots", "Sitemap: {0}/a.xml", 1, []),
        ("robots", "Sitemap: {0}/a\nDisallow: /", 1, []),
        ("jsonl", '{{"loc": "{0}/a"}}', 1, []),
    ],
)
def test_a_last_line_that_may_be_cut_off_is_not_read(format, text, count, codes):
    context = ReadContext(settings=ReadSettings(has_sure_end=False))
    reader = FORMATS[format].reader(context)
    batches = [*reader.feed(text.format(E).encode()), *reader.close(False)]
    assert sum(len(found.entries) for found in batches) == count
    assert [d.code for d in context.log.diagnostics if d.meaning.effect != "loss"] == codes
