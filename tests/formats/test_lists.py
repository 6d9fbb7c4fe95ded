"""Lists of URLs, and robots.txt."""

import pytest
from helpers import E, Read, chunked, read_every_way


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
