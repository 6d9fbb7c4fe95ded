"""JSON Lines, and the snapshots that releases have stored."""

import pytest
from helpers import DATA, SAMPLES, E, Read, converted, written

from sitemapconv import Entry, Extra


@pytest.mark.parametrize(
    "xml",
    [
        "</url><url><loc>https://evil.example/</loc>",
        "<loc>https://evil.example/</loc>",
        '<loc xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">x</loc>',
        '<!DOCTYPE a [<!ENTITY e "x">]><a xmlns="urn:v">&e;</a>',
        '<a xmlns="urn:v"/>text',
        '<mobile xmlns="http://www.google.com/schemas/sitemap-mobile/1.0" type="pc"/>',
    ],
)
def test_foreign_elements_from_json_cannot_inject_markup(xml):
    snapshot = written([Entry(f"{E}/a", extra=(Extra("x", xml, "sitemap"),))], "jsonl")[0]
    data, report = converted(snapshot, "xml")
    assert data == written([f"{E}/a"], "xml")[0] and report.losses == {"<x>": 1}


def test_a_bad_json_value_costs_only_its_field():
    rows = [
        f'{{"loc":"{E}/a","images":3,"priority":9,"title":"t","colour":"red"}}',
        "[1",
        '{"loc":"file:///x"}',
        f'{{"loc":"{E}/z"}}',
    ]
    read = Read("\n".join(rows).encode())
    assert read.entries == [Entry(f"{E}/a", title="t"), Entry(f"{E}/z")]
    assert read.reader.problems.counts == {
        "value-invalid": 2,
        "entry-unreadable": 1,
        "url-invalid": 1,
    }
    assert read.losses == {"<colour>": 1}


@pytest.mark.parametrize("name", ["1.0.0.jsonl", "1.0.0.csv"])
def test_stored_files_of_every_release_open_whole(name):
    read = Read((DATA / "stored" / name).read_bytes())
    expected = Read(
        [SAMPLES / n for n in ("sitemap.xml", "feed.rss", "feed.atom")], drop="source"
    ).entries
    assert Read((DATA / "stored" / name).read_bytes(), drop="source").entries == expected
    assert (read.codes, read.losses, list(read.reader.report.unread)) == (
        {"snapshot-hole"},
        {},
        [f"{E}/gone.xml"],
    )


def test_the_reason_for_a_gap_reaches_csv_without_control_characters():
    row = b'{"kind":"unread","source":"s","error":"=\\u001b[2J\\u009b"}'
    data = converted(f'{{"loc":"{E}/a"}}\n'.encode() + row, "csv")[0]
    assert data.endswith(b",'=[2J\r\n")
