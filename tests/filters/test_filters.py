"""Selecting, sorting and dropping."""

import re
from datetime import UTC, date, datetime, timedelta

import pytest
from helpers import SAMPLES, E, Read, converted, index, item, rss, url, urlset, written

import sitemapconv
from sitemapconv import Entry

DATED = urlset(
    url("blog/a", "<lastmod>2024-05-01T00:30:00+02:00</lastmod>"),
    url("blog/b.pdf", "<lastmod>2024-06-30</lastmod>"),
    url("shop/caf%C3%A9?x=1"),
    url("blog/a"),
)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": "/blog/"}, [0, 1, 3]),
        ({"include": ["*.pdf", "café?x"]}, [1, 2]),
        ({"include": "*/blog/*", "exclude": r"\.pdf$"}, [0, 3]),
        ({"include": re.compile("A$", re.IGNORECASE)}, [0, 3]),
        ({"since": "2024-05-01"}, [0, 1]),
        ({"since": datetime(2024, 6, 30, 12, tzinfo=UTC)}, [1]),
        ({"until": date(2024, 5, 1)}, [0]),
        ({"until": "2024-06"}, [0, 1]),
        ({"unique": True}, [0, 1, 2]),
        ({"limit": 2}, [0, 1]),
        ({"limit": 0}, []),
        ({"sort": "lastmod"}, [1, 0, 2, 3]),
        ({"sort": "lastmod", "limit": 1}, [1]),
        ({"sort": "loc"}, [0, 3, 1, 2]),
    ],
)
def test_filters(options, expected):
    everything = Read(DATED).entries
    assert Read(DATED, **options).entries == [everything[n] for n in expected]


def test_an_age_filter_says_how_many_had_no_date():
    days = [(datetime.now(UTC) - timedelta(days=n)).isoformat() for n in (6, 8)]
    read = Read(
        urlset(*(url(day[:10], f"<lastmod>{day}</lastmod>") for day in days), url("c")), since="7d"
    )
    assert (read.paths, read.reader.report.notes) == (
        [days[0][:10]],
        ["the date filter left out 1 undated entry"],
    )


def test_a_limit_stops_reading():
    def endless():
        while True:
            yield f"{E}/a\n".encode()

    assert len(Read(endless(), limit=5).entries) == 5


def test_sorting_more_than_memory_holds_is_stable():
    urls = [f"{E}/{n % 1000:03}" for n in range(120_000)]
    entries = [Entry(loc, id=str(n)) for n, loc in enumerate(urls)]
    assert Read(written(entries, "jsonl", sort="loc")[0]).entries == sorted(
        entries, key=lambda entry: entry.loc
    )


def test_a_dropped_field_is_gone_and_no_loss():
    data, report = converted(
        SAMPLES / "feed.rss",
        "xml",
        drop="lastmod,title,summary,id,authors,categories,feed",
        strict=True,
    )
    assert b"lastmod" not in data and not report.losses


@pytest.mark.parametrize("filler", [0, 70_000])
def test_unique_merges_what_the_entries_say(filler):
    news = "<news:news><news:title>T</news:title></news:news>"
    first = url("a(1)", "<lastmod>2024-01-01</lastmod><priority>0.1</priority>")
    later = url("a%281%29", f"<lastmod>2024-02-02</lastmod>{news}")
    read = Read(urlset(first, *(url(str(n)) for n in range(filler)), later, url("z")), unique=True)
    page = read.entries[0]
    assert read.paths == ["a(1)", *map(str, range(filler)), "z"]
    assert (page.lastmod.month, page.priority, page.news.title) == (2, 0.1, "T")


def test_unique_keeps_episodes_apart_where_the_result_has_their_ids():
    data = rss(*(item("show", f"<guid isPermaLink='false'>{n}</guid>") for n in (1, 2, 1, 3)))
    assert [entry.id for entry in Read(data, unique=True).entries] == ["1", "2", "3"]
    assert Read(converted(data, "xml", unique=True)[0]).paths == ["show"]


def test_minutes_and_months_must_be_told_apart():
    moments = [datetime.now(UTC) - timedelta(minutes=n) for n in (5, 60, 10**6)]
    data = urlset(
        *(url(str(n), f"<lastmod>{m.isoformat()}</lastmod>") for n, m in enumerate(moments))
    )
    assert (Read(data, since="15min").paths, Read(data, since="15mo").paths) == (["0"], ["0", "1"])
    with pytest.raises(sitemapconv.OptionError, match=r"15min .* 15mo"):
        Read(data, since="15m")


def test_page_filters_let_child_sitemaps_through():
    filters = {"include": "/blog/", "exclude": "xml", "since": "7d"}
    assert Read(index(f"{E}/a.xml"), **filters).paths == ["a.xml"]
