"""Selecting, sorting and dropping."""

import re
from datetime import UTC, date, datetime, timedelta

import pytest
from helpers import SAMPLES, E, Read, converted, url, urlset, written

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
