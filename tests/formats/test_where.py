"""`where` applies to whichever sources are tables, and must meet at least one."""

import pytest
from helpers import E, Read, pages, run

import sitemapconv

CRAWL = f"Address,Status Code,Title 1\n{E}/a,200,First\n{E}/gone,404,Not found\n".encode()
WHERE = "Status Code=200"


def parse_whole(data):
    parser = sitemapconv.Parser(where=WHERE)
    return parser.feed(data) + parser.close()


def test_other_sources_beside_a_table_are_read_whole(folder):
    (folder / "crawl.csv").write_bytes(CRAWL)
    (folder / "sitemap.xml").write_bytes(pages("b"))
    read = Read(["sitemap.xml", "crawl.csv"], where=WHERE)
    assert (read.paths, read.codes) == (["b", "a"], set())


def test_screaming_frogs_first_title_is_the_title():
    assert [entry.title for entry in Read(CRAWL).entries] == ["First", "Not found"]


def test_a_table_on_either_side_of_a_diff_is_enough():
    assert not sitemapconv.diff(CRAWL, pages("a"), where=WHERE)
    assert not sitemapconv.diff(pages("a"), CRAWL, where=WHERE)


def test_a_table_on_either_side_of_a_migration_is_enough():
    assert len(sitemapconv.redirects(CRAWL, pages("x/a"), where=WHERE)) == 1
    (row,) = sitemapconv.redirects(pages("x/gone"), CRAWL, where=WHERE)
    assert row.new != f"{E}/gone"


def test_a_table_among_the_compared_sites_is_enough():
    comparison = sitemapconv.compare([CRAWL, pages("a", "b")], where=WHERE)
    assert [site.urls for site in comparison.sites] == [1, 2]


@pytest.mark.parametrize(
    "call",
    [
        lambda xml: Read(xml, where=WHERE),
        parse_whole,
        lambda xml: sitemapconv.validate(xml, where=WHERE),
        lambda xml: sitemapconv.stats(xml, where=WHERE),
        lambda xml: sitemapconv.compare([xml, xml], where=WHERE),
        lambda xml: sitemapconv.diff(xml, xml, where=WHERE),
        lambda xml: sitemapconv.redirects(xml, xml, where=WHERE),
    ],
    ids=["read", "Parser", "validate", "stats", "compare", "diff", "redirects"],
)
def test_a_condition_that_meets_no_table_is_an_error(call):
    with pytest.raises(sitemapconv.FormatError, match="rows of a table"):
        call(pages("a"))


def test_a_condition_that_meets_no_table_publishes_nothing(folder):
    done = run("-", "--where", WHERE, "-o", "out.xml", input=pages("a"))
    assert done.returncode == 2 and "rows of a table" in done.err
    assert not (folder / "out.xml").exists()
