"""Files with known answers: the quirks, the reports, and real files where they are at hand."""

import gzip
import hashlib
import io
import json
from datetime import datetime

import feedparser
import pytest
from helpers import (
    DATA,
    REAL,
    SHARED,
    Read,
    chunked,
    converted,
    needs_shared,
    outcome,
    schema_errors,
)
from lxml import etree

import sitemapconv
from sitemapconv.values.dates import format_w3c
from sitemapconv.values.urls import encode_url

CASES = {
    f"{folder}/{name}": want
    for folder in ("quirks", "reports", "more-reports")
    for name, want in json.loads((DATA / folder / "expected.json").read_text("utf-8")).items()
}
FILES = [name for name in CASES if (DATA / name).is_file()]
# These cases have two acceptable answers, and the second is ours.
SECOND_ANSWER = (
    "quirks/declared-utf8-really-latin1.xml",
    "reports/emoji-as-two-utf8-surrogates.rss",
)
# A feed may be in any encoding that it declares, and may hold another format's elements.
NO_REPAIR = (
    "reports/encoding-label-unknown-to-python.rss",
    "more-reports/atom-date-only-in-pubdate.atom",
)
REAL_FILES = json.loads((REAL / "expected.json").read_text("utf-8")) if REAL.is_dir() else {}
WITH_PAGES = [
    name for name, want in REAL_FILES.items() if want["format"] != "index" and want["count"]
]


def test_there_are_cases():
    assert len(CASES) > 100


def as_expected(value):
    """A field's value as expected.json gives it."""
    if isinstance(value, datetime):
        return format_w3c(value)
    if isinstance(value, tuple) and value and isinstance(value[0], sitemapconv.Enclosure):
        return [{"url": enclosure.url, "type": enclosure.type} for enclosure in value]
    return len(value) if isinstance(value, tuple) else value


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    want = CASES[name] | (CASES[name]["or"] if name in SECOND_ANSWER else {})
    data = (DATA / name).read_bytes() if name in FILES else DATA / name
    if want["outcome"] == "refused":
        with pytest.raises(sitemapconv.FormatError):
            Read(data)
        return
    read = Read(data, base_url=want.get("base"))
    assert [e.loc for e in read.entries if e.kind == "page"] == want.get("locs", [])
    assert [e.loc for e in read.entries if e.kind == "sitemap"] == want.get("sitemaps", [])
    assert read.complete == (want["outcome"] != "partial")
    if name not in NO_REPAIR:
        assert bool(read.problems) == (want["outcome"] != "clean")
    for entry in read.entries:
        for field, value in want.get("fields", {}).get(entry.loc, {}).items():
            if isinstance(value, dict):
                assert value["contains"] in getattr(entry, field)
            else:
                assert as_expected(getattr(entry, field)) == value


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("size", [1, 7])
def test_chunk_size_changes_no_case(name, size):
    data = (DATA / name).read_bytes()
    assert outcome(chunked(data, size)) == outcome(data)


@needs_shared
@pytest.mark.parametrize("name", REAL_FILES)
@pytest.mark.slow
def test_real_file(name):
    data = (REAL / name).read_bytes()
    # Where there are two answers, the second has each page's own URL in place of a redirector's.
    want = REAL_FILES[name] | REAL_FILES[name].get("or", {})
    assert hashlib.sha256("\n".join(Read(data).locs).encode()).hexdigest() == want["sha256"]
    assert outcome(chunked(data, 997)) == outcome(data)


@needs_shared
@pytest.mark.parametrize("name", WITH_PAGES)
@pytest.mark.slow
def test_real_file_converts_to_valid_output(name):
    data = (REAL / name).read_bytes()
    locs = [encode_url(loc) for loc in Read(data).locs]
    xml = converted(data, "xml")[0]
    assert schema_errors(xml) == []
    assert Read(xml).locs == locs
    for format in ("rss", "atom"):
        feed = feedparser.parse(io.BytesIO(converted(data, format, limit=300)[0]))
        assert not feed.bozo
        assert [entry.link for entry in feed.entries] == locs[:300]


@needs_shared
@pytest.mark.parametrize("name", WITH_PAGES)
def test_real_file_survives_a_snapshot(name):
    entries = Read((REAL / name).read_bytes(), limit=500).entries
    assert Read(gzip.compress(converted(entries, "jsonl")[0])).entries == entries


@needs_shared
@pytest.mark.parametrize("by_way_of", ["xml", "jsonl", "csv"])
def test_every_element_and_attribute_is_kept(by_way_of):
    def facts(data):
        return [
            (e.tag, sorted(e.items()), (e.text or "").strip().replace("+00:00", "Z"))
            for e in etree.fromstring(data).iter()
        ]

    original = (SHARED / "xsd" / "sample-urlset.xml").read_bytes()
    between, first = converted(original, by_way_of)
    result, second = converted(between, "xml")
    assert facts(result) == facts(original)
    assert schema_errors(result) == []
    assert not first.losses and not second.losses and not first.problems
