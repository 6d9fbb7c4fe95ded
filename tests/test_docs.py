"""The manual: its examples run, and it leaves nothing out."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import tables
from helpers import ROOT, SAMPLES, index, run, url, urlset

import sitemapconv
from sitemapconv.cli.app import COMMANDS
from sitemapconv.formats.table.cells import COLUMNS
from sitemapconv.options import ConvertOptions

PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
TEXT = {name: path.read_text("utf-8") for name, path in PAGES.items()}
BLOCK = re.compile(r"(?ms)^ *```(sh|console|python)\n(.*?)^ *```")


def small_site(site, **more):
    site.routes = {
        "/robots.txt": f"Sitemap: {site.url}/sitemap.xml".encode(),
        "/sitemap.xml": index(f"{site.url}/post-sitemap.xml", f"{site.url}/page-sitemap.xml"),
        "/post-sitemap.xml": urlset(url("blog/a", "<lastmod>2024-05-01</lastmod>"), url("blog/b")),
        "/page-sitemap.xml": more.get("pages", urlset(url("about"))),
    }
    return site.url


@pytest.mark.parametrize(
    "page", [name for name, text in TEXT.items() if BLOCK.search(text) and name != "performance.md"]
)
@pytest.mark.slow
def test_the_examples_run(page, folder, sites):
    """In the docs, example.org is a sound site and example.net one that is half down."""
    shutil.copytree(SAMPLES, folder / "samples")
    addresses = {"org": small_site(sites()), "net": small_site(sites(), pages=404)}
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def execute(*command):
        done = subprocess.run(
            command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        return done.returncode, done.stdout

    for kind, block in BLOCK.findall(TEXT[page]):
        block = re.sub(
            r"(?:https://)?example\.(org|net)", lambda m: addresses[m[1]], textwrap.dedent(block)
        )
        if kind == "python":
            (folder / "example.py").write_text(block, "utf-8")
            status, output = execute(sys.executable, "example.py")
            assert status == 0, output
            assert "scrapy" not in block or (folder / "pages.jsonl").read_text().count("\n") == 3
        elif kind == "console":
            command, _, shown = block.partition("\n")
            assert execute("sh", "-c", command.removeprefix("$ ")) == (0, shown)
        elif "venv" not in block:  # CI runs the two commands that set the project up.
            for line in block.splitlines():
                status, output = execute("sh", "-c", line)
                assert status == line.endswith("# exits with 1"), (line, output)


@pytest.mark.parametrize("page", PAGES)
def test_generated_tables_are_current_and_links_lead_somewhere(page):
    assert tables.refreshed(TEXT[page]) == TEXT[page], "run python tests/tables.py"
    for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", TEXT[page]):
        path = PAGES[page].parent / (target or page)
        assert path.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in path.read_text("utf-8").lower()


def test_every_table_has_a_place():
    assert set(re.findall(r"generated: (\w+)", "".join(TEXT.values()))) == {
        "options",
        "formats",
        "limits",
        "problems",
        "rules",
    }


def test_every_name_keyword_and_field_is_documented():
    names = {
        *sitemapconv.__all__,
        *ConvertOptions.__optional_keys__,
        *sitemapconv.Entry.__struct_fields__,
    } - {"__version__"}
    assert {name for name in names if not re.search(rf"`{name}[`(]", TEXT["library.md"])} == set()
    assert [
        name
        for name in sitemapconv.Stats.__struct_fields__
        if f"`{name}`" not in TEXT["competitors.md"]
    ] == []
    assert ",".join(COLUMNS) in TEXT["formats.md"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example(command):
    assert re.search(r"Examples:\n +sitemapconv ", run(command, "--help").out)
