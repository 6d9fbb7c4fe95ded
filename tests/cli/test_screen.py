"""The figures of `stats` on a terminal."""

from datetime import UTC, datetime

from helpers import E, pages
from rich.cells import cell_len

from sitemapconv import Entry, compare
from sitemapconv.cli.screen import show


def test_a_url_is_neither_markup_nor_too_wide(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    folders = ("[red]", "茶" * 60)
    show(compare([pages(*(f"{folder}/{n}" for folder in folders for n in range(3)))]))
    panels = capsys.readouterr().out.partition("Sections by path")[2]
    assert all(text in panels for text in ("/[red]/", "/" + "茶" * 12))
    assert "%/" not in panels
    assert max(map(cell_len, panels.splitlines())) <= 80


def test_no_chart_has_one_bar(capsys):
    entries = [Entry(f"{E}/a{n}", lastmod=datetime(2024, 1, n, tzinfo=UTC)) for n in range(1, 9)]
    show(compare([entries]))
    out = capsys.readouterr().out
    assert "/{slug} 8" in out and "█" not in out
