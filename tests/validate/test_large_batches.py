"""In a large sitemap, counts and queries stand in for a look at each entry."""

import csv
import io

import pytest
from helpers import E, run, url, urlset

from sitemapconv import validate
from sitemapconv.jobs.validate.schema import SchemaRules

LASTMOD, DAILY = "<lastmod>2024-05-01T10:00:00Z</lastmod>", "<changefreq>daily</changefreq>"
PRIORITY = "<priority>0.5</priority>"
IMAGE = f"<image:image><image:loc>{E}/a.png</image:loc></image:image>"
TITLED = IMAGE.replace("</image:image>", "<image:title>A</image:title></image:image>")
LINK = f'<xhtml:link rel="alternate" media="print" href="{E}/a"></xhtml:link>'


def findings(usual, odd):
    """The codes for a sitemap whose entry on line 903 is odd. The first entry has every element."""
    more = {0: LASTMOD + DAILY + PRIORITY + TITLED + LINK, 900: odd}
    data = urlset(*(url(f"p{n}", more.get(n, usual[n % len(usual)])) for n in range(1000)))
    ignored = "lastmod-uniform,element-deprecated"
    return [(finding.line, finding.code) for finding in validate(data, ignore=ignored)]


@pytest.mark.parametrize("usual", [[LASTMOD + DAILY + PRIORITY + IMAGE], [LASTMOD, DAILY, ""]])
@pytest.mark.parametrize(
    ("odd", "code"),
    [
        (DAILY + LASTMOD + PRIORITY + IMAGE, "element-order"),
        (PRIORITY + LASTMOD, "element-order"),
        (LASTMOD + DAILY + IMAGE + PRIORITY, "element-order"),
        (LASTMOD + DAILY + LINK + PRIORITY + IMAGE, "element-order"),
        (LASTMOD + DAILY + PRIORITY + "words" + IMAGE, "element-text"),
        (LINK.replace("><", ">words<"), "element-text"),
        (LASTMOD.replace(":00Z", "Z"), "date-no-seconds"),
        (LASTMOD.replace("Z", "+15:00"), "value-refused"),
        ("<image:image><image:title>A</image:title></image:image>", "element-missing"),
    ],
)
def test_one_odd_entry_is_found(usual, odd, code):
    assert (903, code) in findings(usual, odd)


@pytest.mark.slow
def test_too_many_images_are_found():
    assert findings([IMAGE, ""], IMAGE * 1001) == [(903, "element-count")]


def test_only_the_first_entries_of_a_clean_sitemap_are_looked_at(monkeypatch):
    sizes, look = [], SchemaRules._structure
    monkeypatch.setattr(SchemaRules, "_structure", lambda *a: sizes.append(a[2].size) or look(*a))
    assert findings([LASTMOD + PRIORITY + IMAGE, DAILY + LINK], "") == []
    assert 0 < sum(sizes) < 100


def test_a_semicolon_in_one_finding_costs_no_row_of_the_csv():
    data = urlset(url("a;b", "<priority>7</priority>"), url("c", "<priority>x;y</priority>"))
    done = run("validate", "-", "-t", "csv", input=data)
    rows = list(csv.DictReader(io.StringIO(done.stdout.decode("utf-8-sig"))))
    assert [row["line"] for row in rows] == ["3", "4"] and "x;y" in rows[1]["message"]
