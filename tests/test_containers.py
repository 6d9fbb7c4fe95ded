"""Dictionaries and data frames go wherever entries do."""

import io
import json
import sys
from datetime import UTC, date, datetime

import duckdb
import pandas
import polars
import pyarrow
import pytest
from helpers import SAMPLES, E, Read, converted, pages, written
from server import with_children

import sitemapconv
from sitemapconv import Alternate, Enclosure, Entry, Image, Video, is_date_only

RICH = Entry(
    f"{E}/a",
    lastmod=date(2024, 5, 1),
    priority=0.5,
    categories=["x", "y"],
    images=[Image(f"{E}/a.png", title="A")],
    videos=[Video(f"{E}/t.png", "T", "D", f"{E}/v.mp4", duration=9, live=False, tags=("t",))],
    alternates=[Alternate(f"{E}/de", "de")],
    news=sitemapconv.News("N", "en", publication_date=datetime(2024, 5, 1, 9, tzinfo=UTC)),
)
SNAPSHOT = written([RICH, Entry(f"{E}/b", videos=[Video(title="V")]), f"{E}/c"], "jsonl")[0]


class OnlyAStream:
    def __init__(self, table):
        self.table = table

    def __arrow_c_stream__(self, requested_schema=None):
        return self.table.__arrow_c_stream__(requested_schema)


CONTAINERS = {
    "dictionaries": lambda reader: [entry.as_dict() for entry in reader],
    "pandas": lambda reader: reader.to_pandas(),
    "indexed": lambda reader: reader.to_pandas().set_index("loc"),
    "from csv": lambda reader: pandas.read_csv(io.BytesIO(written(reader, "csv")[0])),
    "polars": polars.DataFrame,
    "lazy": lambda reader: polars.DataFrame(reader).lazy(),
    "pyarrow": pyarrow.table,
    "duckdb": lambda reader: duckdb.from_arrow(pyarrow.table(reader)),
    "stream": lambda reader: OnlyAStream(pyarrow.table(reader)),
}


@pytest.fixture(params=CONTAINERS)
def held(request):
    return lambda source: CONTAINERS[request.param](sitemapconv.read(source))


@pytest.mark.parametrize("source", [SNAPSHOT, SAMPLES / "sitemap.xml", SAMPLES / "feed.rss"])
def test_entries_come_back_as_they_went_in(held, source):
    data, report = written(held(source), "jsonl", strict=True)
    entries, expected = Read(data).entries, Read(source).entries
    assert entries == expected and report.complete
    days = [[is_date_only(e.lastmod) for e in side if e.lastmod] for side in (entries, expected)]
    assert days[0] == days[1]


def test_every_call_that_takes_entries_takes_them(held):
    as_text = converted(SNAPSHOT, "txt")[0]
    assert converted(held(SNAPSHOT), "txt")[0] == as_text
    assert b"".join(sitemapconv.iter_bytes(held(SNAPSHOT), "txt")) == as_text
    assert sitemapconv.stats(held(SNAPSHOT)).urls == 3
    assert sitemapconv.validate(held(SNAPSHOT)).entries == 3
    assert not sitemapconv.diff(SNAPSHOT, held(SNAPSHOT))
    assert [site.urls for site in sitemapconv.compare([held(SNAPSHOT), pages("a")]).sites] == [3, 1]


@pytest.mark.parametrize("source", [SNAPSHOT, *sorted(SAMPLES.glob("*.[xra][mst][lso]*"))])
def test_as_dict_is_the_row_of_json_lines(source):
    entries = Read(source, follow=False).entries
    rows = list(map(json.loads, written(entries, "jsonl")[0].splitlines()))
    assert [entry.as_dict() for entry in entries] == rows


@pytest.mark.parametrize("make", [pandas.DataFrame, polars.DataFrame, pyarrow.table])
def test_a_frame_is_never_a_list_of_sources(make, site):
    frame = make({"url": [site.url + "/a"], "read": [1]})
    for source in (frame, [frame]):
        with pytest.raises(TypeError, match="give their column"):
            sitemapconv.read(source)
    with pytest.raises(TypeError, match="give their column"):
        sitemapconv.compare(frame)
    assert (converted(frame, "txt")[0], site.requests) == (f"{site.url}/a\n".encode(), [])


@pytest.mark.parametrize("make", [set, iter, dict.fromkeys, pandas.Series, polars.Series])
def test_a_string_is_a_source_whatever_holds_it(make, site):
    site.routes = {"/a.xml": pages("a"), "/b.xml": pages("b")}
    data, _ = converted(make([site.url + "/a.xml", site.url + "/b.xml"]), "txt", sort="loc")
    assert data.decode().split() == [f"{E}/a", f"{E}/b"]


@pytest.mark.parametrize("make", [list, iter])
@pytest.mark.parametrize("step", [1, -1])
def test_sources_and_entries_cannot_be_mixed(make, step, site):
    with pytest.raises(TypeError):
        converted(make([Entry(f"{E}/a"), site.url][::step]), "txt")


@pytest.mark.parametrize("make", [list, pandas.DataFrame, polars.DataFrame])
def test_keys_are_matched_as_headings_are(make):
    rows = [
        {"URL": f"{E}/a", "modified": "2024-05-01", "id": 7, "clicks": 3},
        {"URL": None, "modified": None, "id": None, "clicks": None},
        {"URL": f"{E}/b", "modified": "soon", "id": 8, "clicks": None},
    ]
    problems = []
    data, report = written(make(rows), "jsonl", on_problem=problems.append)
    assert Read(data).entries[0].lastmod.day == 1 and Read(data).paths == ["a", "b"]
    assert dict(report.losses) == {"column 'id'": 2, "column 'clicks'": 1}
    assert [p.line for p in problems if p.line] == [2, 3] and not report.complete


def test_the_column_of_urls_is_never_guessed_between_two():
    frame = pandas.DataFrame({"old": [f"{E}/a"], "new": [f"{E}/b"]})
    with pytest.raises(sitemapconv.FormatError, match="'old' and 'new'"):
        written(frame, "txt")
    assert converted(frame, "txt", url_column="new")[0] == f"{E}/b\n".encode()


def test_what_no_field_holds_is_counted():
    row = {"loc": f"{E}/a", "date": "2024-05-01", "images": [{"loc": f"{E}/i", "width": 9}]}
    assert dict(written([row], "xml")[1].losses) == {"column 'date'": 1, "<images.width>": 1}


def test_one_dictionary_is_not_taken_for_its_keys():
    with pytest.raises(TypeError, match="a dictionary for each entry"):
        written({"loc": f"{E}/a"}, "txt", base_url=E)


@pytest.mark.parametrize("make", [list, pandas.DataFrame])
def test_the_rows_of_an_incomplete_snapshot_stay_incomplete(make, site):
    snapshot, _ = converted(with_children(site, a=pages("a"), b=404), "jsonl")
    _, report = written(make(list(map(json.loads, snapshot.splitlines()))), "txt")
    assert (report.entries, report.complete) == (1, False)


@pytest.mark.parametrize("make", [pandas.DataFrame, polars.DataFrame])
def test_a_frame_of_many_batches_needs_no_pyarrow(make, monkeypatch):
    monkeypatch.setitem(sys.modules, "sitemapconv.formats.table.arrow", None)
    frame = make({"loc": [f"{E}/{n}" for n in range(6000)], "title": [None] * 5999 + ["Last"]})
    entries = Read(written(frame, "jsonl")[0]).entries
    assert (len(entries), entries[-1].title) == (6000, "Last")


def test_the_report_of_a_write_has_a_row_for_each_site_of_its_reader(site):
    site.routes["/a.xml"] = pages("a")
    reader = sitemapconv.read([site.url + "/a.xml", site.url + "/b.xml"])
    rows = written(reader, "txt")[1].sites
    assert rows == reader.sites and [row.status for row in rows] == [None, 404]


@pytest.mark.parametrize("loc", ["/a", f"{E}/a"])
def test_base_url_resolves_every_url_of_an_entry(loc):
    entry = Entry(
        loc,
        images=(Image("i.png", license="CC0"), Image("//cdn.example/j.png")),
        alternates=(Alternate("/de", "de"), Alternate("android-app://app/a")),
        videos=(Video("/t.png", player_loc="../play"),),
        enclosures=(Enclosure("/e.mp3"),),
    )
    base = f"{E}/x/"
    from_a_file = Read(json.dumps(entry.as_dict()).encode(), base_url=base)
    for read in (Read(written([entry], "jsonl", base_url=base)[0]), from_a_file):
        (found,) = read.entries
        assert found.images == (
            Image(f"{E}/x/i.png", license="CC0"),
            Image("https://cdn.example/j.png"),
        )
        assert [link.href for link in found.alternates] == [f"{E}/de", "android-app://app/a"]
        assert found.videos == (Video(f"{E}/t.png", player_loc=f"{E}/play"),)
        assert found.enclosures == (Enclosure(f"{E}/e.mp3"),)
