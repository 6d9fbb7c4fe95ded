"""The values that callers put into entries."""

import decimal
import re
from datetime import UTC, date, datetime
from urllib.parse import urlsplit

import httpx
import numpy
import pandas
import pytest
from helpers import E, Read, written

from sitemapconv import Author, Entry, Image, News, Video, is_date_only

URL, NOW = f"{E}/a", datetime(2024, 5, 1, 9, tzinfo=UTC)


class Lazy:
    """As the translated strings and reversed URLs of web frameworks are."""

    def __init__(self, text):
        self.text = text

    def __str__(self):
        return self.text


@pytest.mark.parametrize(
    ("entry", "field"),
    [
        (Entry(URL, NOW), "kind"),
        (Entry(URL, "2024-05-01"), "kind"),
        (Entry(URL, categories="news"), "categories"),
        (Entry(URL, categories=[1]), "categories"),
        (Entry(URL, title=["a"]), "title"),
        (Entry(URL, title=b"a"), "title"),
        (Entry(URL, lastmod=1714573805), "lastmod"),
        (Entry(URL, priority=True), "priority"),
        (Entry(URL, images=Image(URL)), "images"),
        (Entry(URL, images=[Video()]), "images"),
        (Entry(URL, news="title"), "news"),
        (Entry(URL, videos=(Video(tags="one"),)), "videos.tags"),
        (Entry(URL, videos=(Video(duration="long"),)), "videos.duration"),
        ({"loc": URL, "title": ["a"]}, "title"),
        ([URL], "loc"),
    ],
)
def test_a_wrong_type_is_refused_by_the_name_of_its_field(entry, field):
    with pytest.raises(TypeError, match=f"entry's {re.escape(field)} must"):
        written([Entry(URL), entry], "jsonl")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (httpx.URL(URL), Entry(URL)),
        (Entry(urlsplit(URL), title=Lazy("T")), Entry(URL, title="T")),
        (Entry(URL, categories=["a"], id=7), Entry(URL, categories=("a",), id="7")),
        (Entry(URL, categories=numpy.array(["a", "b"])), Entry(URL, categories=("a", "b"))),
        (Entry(URL, images=[URL, Image(Lazy(URL))]), Entry(URL, images=(Image(URL),) * 2)),
        (
            Entry(URL, images=URL, authors=["Desk"]),
            Entry(URL, images=(Image(URL),), authors=(Author("Desk"),)),
        ),
        (
            Entry(URL, lastmod=pandas.NaT, title=numpy.nan, priority=pandas.NA, images=None),
            Entry(URL),
        ),
        (Entry(URL, lastmod=pandas.Timestamp(NOW)), Entry(URL, lastmod=NOW)),
        (Entry(URL, priority=decimal.Decimal("0.5")), Entry(URL, priority=0.5)),
        (Entry(URL, priority=1), Entry(URL, priority=1.0)),
        (
            Entry(URL, news=News(publication_date="2024-05-01T09:00:00Z")),
            Entry(URL, news=News(publication_date=NOW)),
        ),
    ],
)
def test_what_people_really_pass_is_accepted(given, expected):
    data, report = written([given], "jsonl", strict=True)
    assert (Read(data).entries, report.complete) == ([expected], True)


def test_a_date_stays_a_day():
    (entry,) = Read(written([Entry(URL, lastmod=date(2024, 5, 1))], "xml")[0]).entries
    assert is_date_only(entry.lastmod)
