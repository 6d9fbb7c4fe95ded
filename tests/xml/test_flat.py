"""A small sitemap of plain rows is selected by the shape of its first record."""

import pytest
from helpers import NS, E, Read, outcome, url, urlset

from sitemapconv.formats.xml import extractor
from sitemapconv.formats.xml.columns import Column

DAY = "<lastmod>2024-05-01</lastmod>"


def test_plain_rows_are_not_walked(monkeypatch):
    monkeypatch.delattr(Column, "_walk")
    entries = Read(urlset(*(url(n, f"<priority>0.{n}</priority>") for n in "123"))).entries
    assert [(e.loc, e.priority) for e in entries] == [(f"{E}/{n}", n / 10) for n in (1, 2, 3)]


ODD_ROWS = [
    url("b"),
    url("b", DAY * 2),
    url("b", DAY * 2) + url("c"),
    url("b", "<lastmod/>"),
    url("b", "<lastmod>soon</lastmod>"),
    url("b", "<priority>1</priority>"),
    url("b", DAY + "<priority>1</priority>"),
    url("b", DAY + DAY.replace("lastmod", "LASTMOD").replace("05", "06")),
    url("b", DAY.replace(">", ' unit="day">', 1)),
    url("b<i>c</i>", DAY),
    url("b<!-- c -->d<![CDATA[&e]]>", DAY),
    url("b", DAY) + "https://example.com/stray",
    url("b", DAY).replace("url>", "sitemap>"),
    url("b", DAY).replace("url>", "sitemap>") + url("c", DAY * 2),
    url("b", DAY).replace("<url>", '<url xmlns="urn:other">'),
    url("b", DAY.replace(">", ' xmlns="urn:other">', 1)),
    url("b", DAY.replace(">", ' xmlns="urn:other">', 1) + DAY),
    url("b", DAY.replace("lastmod", "a😀")),
    url("b", DAY.replace("lastmod", "a" * 60_000)),
    f"<url>{DAY}<loc>{E}/b</loc></url>",
    "<url/>",
]


@pytest.mark.parametrize("odd", ODD_ROWS, ids=range(len(ODD_ROWS)))
@pytest.mark.parametrize("rows", ["xoo", "oxo", "oox", "xxx"])
@pytest.mark.parametrize("namespace", [NS, ""])
def test_an_odd_row_is_read_as_a_walk_reads_it(monkeypatch, odd, rows, namespace):
    data = urlset(*(odd if row == "x" else url("a", DAY) for row in rows))
    data = data.replace(NS.encode(), namespace.encode())
    selected = outcome(data)
    monkeypatch.setattr(extractor, "flat_columns", lambda *_: None)
    assert selected == outcome(data)
