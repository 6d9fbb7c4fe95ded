"""Clean stretches take few parses, and give what scanning them gives."""

import pytest
from helpers import E, Read, item, read_every_way, rss, url, urlset
from spying import calls

from sitemapconv.formats.xml import cutter
from sitemapconv.formats.xml.extractor import Extractor
from sitemapconv.formats.xml.scanner import Scanner


def test_records_that_are_commented_out_cost_one_failed_parse(monkeypatch):
    parses = calls(monkeypatch, Extractor, "parse")
    shown, hidden = ([url(f"{name * 200}{n}") for n in range(50)] for name in "ab")
    assert len(Read(urlset(*shown, "<!--", *hidden, "-->")).entries) == 50
    assert len(parses) == 2


def test_only_the_first_bare_ampersand_costs_a_failed_parse(monkeypatch):
    parses = calls(monkeypatch, Extractor, "parse")
    read = Read(urlset(*(url(f"?n={n}&b") for n in range(9_000))))
    assert read.paths == [f"?n={n}&b" for n in range(9_000)]
    assert len(read.problems) == 9_000
    assert sum(b"&b" in data for _, data, *_ in parses) == 1


@pytest.mark.parametrize("control", ["\x0b", "\0", "&#8;", "&#x1F;"])
def test_three_faults_in_a_text_cost_one_failed_parse_in_all(monkeypatch, control):
    parses, scanned = calls(monkeypatch, Extractor, "parse"), calls(monkeypatch, Scanner, "_within")
    title = f"<image:title>R & D&nbsp;{control}!</image:title>"
    image = f"<image:image><image:loc>{E}/i</image:loc>{title}</image:image>"
    read = Read(urlset(*(url(str(n), "" if n % 100 else image) for n in range(5_000))))
    assert [e.images[0].title for e in read.entries if e.images] == ["R & D\xa0!"] * 50
    lines = [problem.line for problem in read.problems if problem.code == "character-forbidden"]
    assert lines == list(range(3, 5_003, 100))
    assert sum(b"R & D" in data for _, data, *_ in parses) == 1
    assert not scanned


@pytest.mark.parametrize(
    "record",
    [
        url("a\x0bb"),
        url("a&#11;b"),
        f"<url><loc><![CDATA[{E}/a\x0bb]]></loc></url>",
        f"<url><loc><![CDATA[{E}/a]]>\x01b</loc></url>",
        f"<url><LOC>{E}/a\x01b</LOC></url>",
    ],
)
def test_a_url_with_a_control_character_is_never_guessed(record):
    read = read_every_way(urlset(url("first"), record, url("last")))
    assert (read.paths, read.complete) == (["first", "last"], False)


def test_text_at_the_start_of_a_batch_is_not_overlooked(monkeypatch):
    """Each batch holds one record, so that every stray stands at the start of one."""
    monkeypatch.setattr(cutter, "BATCH_BYTES", 100)
    data = rss(*(f"{item(str(n))}{E}/stray" for n in range(20)))
    read = Read([data[:50], data[50:]])
    assert [problem.code for problem in read.problems] == ["entry-unreadable"] * 20
