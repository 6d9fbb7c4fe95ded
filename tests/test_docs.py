"""The manual: its examples run, its links lead somewhere, and it leaves nothing out."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest
import tables
from helpers import ROOT, SAMPLES, E, index, item, pages, rss, run, url, urlset
from server import HTML, reply

import sitemapconv
from sitemapconv.cli.app import COMMANDS
from sitemapconv.formats.table.cells import COLUMNS
from sitemapconv.options import ConvertOptions

TEXT = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
}
BLOCK = re.compile(r"(?ms)^ *```(sh|console|python)\n(.*?)^ *```")
# The commands of the performance page are the benchmarks.
WITH_EXAMPLES = [n for n, text in TEXT.items() if BLOCK.search(text) and "performance" not in n]


def home_page(*paths):
    return HTML.replace(b"</html>", "".join(f'<a href="{p}">Link</a>' for p in paths).encode())


RELEASE = "2c247bd"
RELEASED_PAGES = """
    README.md docs/analysis.md docs/competitors.md docs/converting.md docs/library.md
    docs/migration.md docs/validation.md docs/watch.md docs/reference/command-line.md
    docs/reference/fetching.md docs/reference/formats.md docs/reference/redirects.md
"""


def sound_site(site):
    at = site.url
    posts = url(f"{at}/blog/a", "<lastmod>2024-05-01</lastmod>"), url(f"{at}/blog/b")
    site.routes = dict.fromkeys(("/blog/a", "/blog/b", "/about"), HTML) | {
        "/": home_page("/blog/a", "/blog/b", "/about"),
        "/robots.txt": f"Sitemap: {at}/sitemap.xml".encode(),
        "/sitemap.xml": index(f"{at}/post-sitemap.xml", f"{at}/page-sitemap.xml"),
        "/post-sitemap.xml": urlset(*posts),
        "/page-sitemap.xml": pages(f"{at}/about"),
    }
    return site


@pytest.fixture
def hosts(sites):
    """The hosts that the manual's examples fetch from, each as a server on loopback."""
    names = "example.org example.net one.example two.example three.example"
    hosts = {name: sound_site(sites()) for name in names.split()}
    hosts["example.net"].routes["/page-sitemap.xml"] = 404
    staging = hosts["staging.example.org"] = sites()
    closed = f"User-agent: *\nDisallow: /\nSitemap: {hosts['example.org'].url}/sitemap.xml"
    staging.routes = hosts["example.org"].routes | {"/robots.txt": closed.encode()}
    # The blog has its old sitemap and its new redirects, so it serves each step of its move.
    blog = hosts["blog.example"] = sites()
    old, new = "/2019/05/rye-bread.html", "/articles/rye-bread/"
    blog.routes = {
        "/sitemap.xml": pages(f"{blog.url}/about/", blog.url + old),
        "/": HTML,
        "/about/": HTML,
        old: reply(status=301, Location=new),
        old + "?utm_source=sitemapconv": reply(status=301, Location=new),
        new: HTML,
    }
    return hosts


@pytest.fixture
def files(folder, hosts):
    """The working directory, with the files that the examples take for the reader's own."""
    shutil.copytree(SAMPLES, "samples")
    shutil.copy(SAMPLES / "feed.rss", "feed.rss")
    episodes = (item("show", f"<guid isPermaLink='false'>{n}</guid>") for n in (1, 2))
    Path("podcast.rss").write_bytes(rss(*episodes))
    crawl = openpyxl.Workbook()
    crawl.active.append(["Address", "Content Type", "Indexability"])
    crawl.active.append([f"{E}/", "text/html", "Indexable"])
    crawl.save("crawl.xlsx")
    for page in ("about", "articles/rye-bread"):
        Path("public", page).mkdir(parents=True)
        Path("public", page, "index.html").write_bytes(HTML)
    Path("public/index.html").write_bytes(home_page("/about/", "/articles/rye-bread/"))
    Path("public/robots.txt").write_text("User-agent: *\nDisallow: /cart\n")
    Path("old-crawl.csv").write_text(
        f"Address,Status Code\n{hosts['blog.example'].url}/about/,200\n"
    )
    Path("Pages.csv").write_text(f"Top pages,Clicks\n{hosts['blog.example'].url}/about/,12\n")
    Path("sites.txt").write_text(f"{hosts['example.org'].url}\n{hosts['one.example'].url}\n")


@pytest.mark.parametrize("page", WITH_EXAMPLES)
@pytest.mark.slow
def test_the_examples_run(page, files, hosts, sites):
    run_examples(TEXT[page], hosts, sites)


@pytest.mark.parametrize("page", RELEASED_PAGES.split())
@pytest.mark.slow
def test_the_examples_of_the_last_release_still_run(page, files, hosts, sites):
    git = shutil.which("git")
    shown = git and subprocess.run(
        [git, "show", f"{RELEASE}:{page}"], cwd=ROOT, capture_output=True
    )
    if not shown or shown.returncode:
        pytest.skip("needs the history of the repository")
    run_examples(shown.stdout.decode(), hosts, sites)


def run_examples(text, hosts, sites):
    # An example that names any other host gets no further than this proxy, which refuses it.
    proxy = sites().url
    env = os.environ | {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1"}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    host = re.compile(f"(?:https://)?({'|'.join(map(re.escape, hosts))})")

    def execute(*command):
        done = subprocess.run(
            command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        return done.returncode, done.stdout

    for kind, block in BLOCK.findall(text):
        block = host.sub(lambda match: hosts[match[1]].url, textwrap.dedent(block))
        if kind == "python":
            Path("example.py").write_text(block, "utf-8")
            status, output = execute(sys.executable, "example.py")
            assert status == 0, output
            assert "scrapy" not in block or Path("pages.jsonl").read_text().count("\n") == 3
        elif kind == "console":
            command, _, shown = block.partition("\n")
            status, output = execute("sh", "-c", command.removeprefix("$ "))
            pattern = ".*".join(
                map(re.escape, shown.split("..."))
            )  # Three dots stand for any text.
            assert status == 0 and re.fullmatch(pattern, output, re.DOTALL), output
        elif "venv" not in block:  # CI runs the two commands that set the project up.
            for line in block.splitlines():
                status, output = execute("sh", "-c", line)
                assert status == line.endswith("# exits with 1"), (line, output)
                if "--pages" in line or "--sample" in line:
                    assert "3 pages checked" in output, line


def test_no_command_hides_in_a_block_that_is_not_run():
    blocks = (b for text in TEXT.values() for b in re.findall(r"(?s)```text\n(.*?)```", text))
    assert [b for b in blocks if "sitemapconv " in b and "SOURCE..." not in b] == []


def prose(page):
    return re.sub(r"(?s)```.*?```", "", TEXT[page])


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """Each link's file, from the root of the repository, and its anchor."""
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        path = (ROOT / page).parent / target if target else ROOT / page
        yield path.resolve().relative_to(ROOT.resolve()).as_posix(), anchor


@pytest.mark.parametrize("page", TEXT)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert (ROOT / target).exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_links_to_every_page():
    assert set(TEXT) - {target for target, _ in links("README.md")} == {"README.md"}


def test_every_generated_table_has_a_place_and_is_current():
    names = re.findall(r"generated: (\w+)", "".join(TEXT.values()))
    assert sorted(names) == ["formats", "keywords", "limits", "options", "problems", "rules"]
    stale = [page for page, text in TEXT.items() if tables.refreshed(text) != text]
    assert not stale, "run python tests/tables.py"


def missing_from(text, names):
    return [name for name in names if not re.search(rf"`{name}[`(]", text)]


def test_every_name_keyword_and_field_is_documented():
    names = {
        *sitemapconv.__all__,
        *ConvertOptions.__optional_keys__,
        *sitemapconv.Entry.__struct_fields__,
    } - {"__version__"}
    assert not missing_from(TEXT["docs/reference/api.md"], names)
    assert not missing_from(TEXT["docs/reference/stats.md"], sitemapconv.Stats.__struct_fields__)
    assert ",".join(COLUMNS) in TEXT["docs/reference/formats.md"]


def test_the_state_file_is_as_documented(folder, site):
    for paths in ("a", "abc"):
        site.routes["/sitemap.xml"] = pages(*paths)
        list(sitemapconv.watch([site.url], state="sites.db"))
    text = TEXT["docs/reference/watch.md"]
    with closing(sqlite3.connect("sites.db")) as database:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        for (table,) in database.execute(query).fetchall():
            (row,) = (line for line in text.splitlines() if line.startswith(f"| `{table}` |"))
            columns = [column[1] for column in database.execute(f"PRAGMA table_info({table})")]
            assert not missing_from(row, columns)
        example = text.partition("```sql")[2].partition("```")[0]
        assert database.execute(example).fetchall() == [(site.url, 2)]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example(command):
    assert re.search(r"Examples:\n +sitemapconv ", run(command, "--help").out)
