"""A filter gives the same result in a worker, on the thread that reads a site ahead, and here."""

import io

import pytest
from helpers import E, converted, index, url, urlset

import sitemapconv
from sitemapconv.sources import workers

UNSAFE = "<![CDATA[<p onclick='go()'>Text</p><script>go()</script>]]>"
FEED = (
    f"<rss><channel><item><link>{E}/blog/feed-item</link><title>Item</title>"
    f"<description>{UNSAFE}</description></item></channel></rss>"
).encode()
DOCUMENTS = {
    "may.xml": urlset(
        *(url(f"blog/may-{n}", f"<lastmod>2024-05-{n:02}</lastmod>") for n in range(1, 29))
    ),
    "undated.xml": urlset(url("blog/undated"), url("about"), url("contact")),
    "feed.rss": FEED,
}
MAP = {"/about": "/company", "/contact": "/contact", "/never": "/used"}
FILTERS = [
    {"since": "2024-05-10", "until": "2024-05-20"},
    {"since": "2030-01-01"},
    {"drop": "lastmod,summary"},
    {"clean_html": True},
    {"rewrite": {f"{E}/blog": f"{E}/news"}},
    {"rewrite_regex": {r"^/blog/may-(\d+)": "/2024/05/$1"}},
    {"map": MAP},
    {"map": MAP, "rewrite": {E: "https://new.example"}, "include": ["company", "nothing"]},
]


@pytest.fixture
def files(folder):
    for name, data in DOCUMENTS.items():
        (folder / name).write_bytes(data)
    return list(DOCUMENTS)


@pytest.fixture
def delivered(monkeypatch):
    """The documents whose events came from a worker."""
    sources, loaded = [], workers._loaded
    monkeypatch.setattr(workers, "_loaded", lambda *a: sources.append(a[1].source) or loaded(*a))
    return sources


@pytest.mark.slow
@pytest.mark.parametrize("filters", FILTERS, ids=str)
def test_workers_give_the_same_output_and_report(files, delivered, filters):
    here, report = converted(files, "jsonl", **filters)
    there, workers_report = converted(files, "jsonl", jobs=2, **filters)
    assert here != converted(files, "jsonl")[0]
    assert there == here and workers_report.as_dict() == report.as_dict()
    assert delivered == files


@pytest.mark.slow
def test_a_diff_in_workers_still_sees_the_pages_outside_the_period(files, delivered):
    old = urlset(url("blog/may-1", "<lastmod>2024-05-15</lastmod>"), url("blog/may-20"))
    here, there = (list(sitemapconv.diff(old, files, since="2024-05-10", jobs=n)) for n in (1, 2))
    assert here == there and delivered == files
    assert {change.loc for change in there if change.change == "changed"} == {
        f"{E}/blog/may-1",
        f"{E}/blog/may-20",
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"rewrite": {f"{E}/shop": f"{E}/store"}}, "matches no URL"),
        ({"rewrite_regex": {"https://": ""}}, "which is no URL"),
    ],
)
def test_a_rule_that_is_a_mistake_raises_with_workers_too(files, filters, message):
    with pytest.raises(sitemapconv.OptionError, match=message):
        sitemapconv.convert(files, io.BytesIO(), "txt", jobs=2, **filters)


@pytest.mark.parametrize("filters", FILTERS, ids=str)
def test_what_was_read_ahead_and_thrown_away_is_not_counted(site, filters):
    """The second source repeats the first, so it is read again once its turn has come."""
    site.routes = {f"/{name}": data for name, data in DOCUMENTS.items()}
    children = [site.url + path for path in site.routes]
    site.routes |= {"/first.xml": index(*children), "/second.xml": index(*children)}
    once, report = converted(f"{site.url}/first.xml", "jsonl", **filters)
    both = [f"{site.url}/first.xml", f"{site.url}/second.xml"]
    twice, second_report = converted(both, "jsonl", **filters)
    assert twice == once
    assert (second_report.notes, second_report.losses) == (report.notes, report.losses)
