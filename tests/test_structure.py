"""Rules about the source that the import linter cannot express."""

import ast
from typing import get_args

import pytest
from helpers import ROOT, Read, converted

import sitemapconv
from sitemapconv import Entry, FormatName, formats
from sitemapconv.formats.context import Found
from sitemapconv.formats.lines import LineReader
from sitemapconv.formats.text import TextWriter

PACKAGE = ROOT / "sitemapconv"
TREES = {path.relative_to(PACKAGE): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}


def test_no_module_uses_the_private_names_of_another():
    uses = []
    for path, tree in TREES.items():
        nodes = list(ast.walk(tree))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        own = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
        own |= {
            node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        }
        used = {node.attr for node in attributes}
        used |= {node.name for node in nodes if isinstance(node, ast.alias)}
        uses += [(path, name) for name in used - own if name[0] == "_" and name[1] != "_"]
    # These belong to libraries, which document them.
    allowed = {"_Element", "_asdict", "_exit", "_getframe", "_make", "_replace", "_dns_host"}
    assert [use for use in uses if use[1] not in allowed] == []


def test_only_the_table_compares_the_names_of_formats():
    comparisons = [
        (path, node.lineno)
        for path, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare)
        and "format" in (text := ast.unparse(node))
        and "family" not in text
        and any(f"'{name}'" in text for name in formats.FORMATS)
    ]
    assert comparisons == []
    assert set(get_args(FormatName)) == set(formats.FORMATS)


class StarReader(LineReader):
    def read(self, lines, first):
        yield Found([Entry(line.removeprefix("* ")) for line in lines])


class StarWriter(TextWriter):
    def records(self, entries, columns):
        return ["* " + line for line in super().records(entries, columns)]


@pytest.fixture
def star_format(monkeypatch):
    row = formats.Format(
        "stars",
        "sitemap",
        (".stars",),
        reader=StarReader,
        recognises=lambda first: first.line.startswith(b"* "),
        writer=StarWriter,
    )
    monkeypatch.setitem(formats.FORMATS, row.name, row)


def test_a_new_format_is_one_module_and_one_row(star_format, folder):
    report = sitemapconv.convert(ROOT / "samples" / "sitemap.xml", "pages.stars")
    assert report.losses["lastmod"] == 4
    assert (Read("pages.stars").reader.format, len(Read("pages.stars").entries)) == ("stars", 4)
    assert not sitemapconv.diff(converted("pages.stars", "xml")[0], "pages.stars")
