"""A limit that the caller lowers holds in every reader, and the same input passes without it."""

import gzip
import json
from contextlib import suppress

import pytest
from helpers import E, Read, item, pages, written

from sitemapconv import Entry, LimitError, Limits, SitemapError

MANY = [Entry(f"{E}/{n}", title="A title " * 50) for n in range(300)]
OPML = f"""<opml><body>{f'<outline xmlUrl="{E}/a"/>' * 100}</body></opml>""".encode()
NESTED = f"<rss>{'<channel>' * 9}{item('a')}{'</channel>' * 9}</rss>".encode()
PADDED = gzip.compress(gzip.compress(pages("a")) + bytes(2**22))


@pytest.mark.parametrize(
    ("data", "limits", "option"),
    [
        (OPML, Limits(whole_bytes=1000), "whole_bytes"),
        (NESTED, Limits(depth=5), "depth"),
        (PADDED, Limits(entry_bytes=10_000), "entry_bytes"),
    ],
    ids=["opml", "channels", "gzip padding"],
)
def test_a_document_over_a_limit_is_not_read_in_full(data, limits, option):
    assert Read(data).complete
    try:
        said = " ".join(problem.message for problem in Read(data, limits=limits).problems)
    except LimitError as error:
        said = str(error)
    assert option in said


@pytest.mark.parametrize("limits", [Limits(entry_bytes=5000), Limits(entry_elements=100)], ids=str)
def test_a_large_item_of_a_json_feed_costs_only_itself(limits):
    items = [{"url": f"{E}/a"}, {"url": f"{E}/b", "authors": [{"name": "A"}] * 500}, {"url": E}]
    data = json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items}).encode()
    assert Read(data).paths == ["a", "b", E]
    read = Read(data, limits=limits)
    assert (read.paths, read.codes) == (["a", E], {"entry-too-large"})


def test_a_fetched_workbook_is_limited_by_what_it_expands_to(site):
    site.routes["/a.xlsx"] = data = written(MANY, "xlsx")[0]
    assert len(Read(f"{site.url}/a.xlsx").entries) == len(MANY)
    with pytest.raises(LimitError, match="the content of the workbook"):
        Read(f"{site.url}/a.xlsx", limits=Limits(document_bytes=2 * len(data)))


def test_the_callers_client_is_not_read_past_the_limit(site):
    sent = []

    def fetch(url):
        for _ in range(10_000):
            sent.append(url)
            yield f"{E}/a\n".encode() * 50

    with suppress(SitemapError):
        assert not Read(
            f"{site.url}/a.txt", fetch=fetch, limits=Limits(document_bytes=5000)
        ).complete
    assert 0 < len(sent) < 10
