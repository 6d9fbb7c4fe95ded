"""Small documents, and ways to read them."""

import io
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
from lxml import etree

import sitemapconv
from sitemapconv.model.namespaces import OFFICIAL

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "samples"
DATA = ROOT / "tests" / "data"
SHARED = ROOT.parent / "shared"
REAL = SHARED / "corpus" / "real"

E = "https://example.com"
NS = f'xmlns="{OFFICIAL["sitemap"]}"'
EXTENSIONS = " ".join(f'xmlns:{p}="{OFFICIAL[p]}"' for p in ("image", "video", "news", "xhtml"))
MODULES = " ".join(
    f'xmlns:{p}="{OFFICIAL[p]}"' for p in ("atom", "content", "dc", "dcterms", "media")
)
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
COMMAND = [sys.executable, "-m", "sitemapconv"]

needs_shared = pytest.mark.skipif(not REAL.is_dir(), reason="needs the shared schemas and corpus")


def encoded(text):
    """Text as UTF-8, in which a lone surrogate stands for a raw byte."""
    return text.encode(errors="surrogateescape")


def url(path, more=""):
    return f"<url><loc>{path if ':' in path[:6] else f'{E}/{path}'}</loc>{more}</url>"


def urlset(*records):
    """The first record is on line 3."""
    return encoded(
        f"{DECLARATION}<urlset {NS} {EXTENSIONS}>\n"
        + "".join(r + "\n" for r in records)
        + "</urlset>\n"
    )


def pages(*paths):
    return urlset(*map(url, paths))


def index(*children):
    body = "".join(c if c[0] == "<" else f"<sitemap><loc>{c}</loc></sitemap>\n" for c in children)
    return encoded(f"{DECLARATION}<sitemapindex {NS}>\n{body}</sitemapindex>\n")


def item(path, more=""):
    return f"<item><link>{E}/{path}</link>{more}</item>"


def rss(*items, head=f"<title>T</title><link>{E}/</link><description>D</description>"):
    return encoded(
        f'{DECLARATION}<rss version="2.0" {MODULES}><channel>{head}\n'
        + "".join(i + "\n" for i in items)
        + "</channel></rss>\n"
    )


def atom(*entries, head="<id>urn:f</id><title>T</title><updated>2024-01-01T00:00:00Z</updated>"):
    return encoded(
        f'{DECLARATION}<feed xmlns="{OFFICIAL["atom"]}" {MODULES}>{head}\n'
        + "".join(e + "\n" for e in entries)
        + "</feed>\n"
    )


def chunked(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


class Read:
    """Everything that reading a source gives."""

    def __init__(self, source, **options):
        self.problems = []
        self.reader = sitemapconv.read(source, on_problem=self.problems.append, **options)
        self.entries = list(self.reader)
        self.locs = [entry.loc for entry in self.entries]
        self.paths = [loc.removeprefix(E + "/") for loc in self.locs]
        self.codes = {problem.code for problem in self.problems}
        self.complete = self.reader.complete
        self.losses = dict(self.reader.losses)


def outcome(source, **options):
    """What must not depend on how the bytes were cut."""
    try:
        read = Read(source, **options)
    except sitemapconv.SitemapError as error:
        return type(error), error.reason
    return (
        read.entries,
        sorted((p.line or 0, p.code, p.message) for p in read.problems),
        read.losses,
        read.reader.feed,
    )


def read_every_way(data, **options):
    """Read a document, after checking that a byte at a time gives the same."""
    assert outcome(chunked(data, 1), **options) == outcome(data, **options)
    return Read(data, **options)


def written(entries, format, **options):
    out = io.BytesIO()
    report = sitemapconv.write(entries, out, format, **options)
    return out.getvalue(), report


def converted(source, format, **options):
    out = io.BytesIO()
    report = sitemapconv.convert(source, out, format, **options)
    return out.getvalue(), report


def running_workers():
    """The worker processes that this one has started, and has not yet waited for."""
    import psutil

    from sitemapconv.values.processes import _PROGRAM

    def is_worker(child):
        with suppress(psutil.Error):
            is_fork = child.status() == "zombie" or child.cmdline() == psutil.Process().cmdline()
            return is_fork or _PROGRAM in child.cmdline()

    return list(filter(is_worker, psutil.Process().children()))


def run(*arguments, input=b"", env=None, **settings):
    """Run the command. `out` and `err` are its text."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=input,
        capture_output=True,
        timeout=120,
        env=os.environ | (env or {}),
        **settings,
    )
    done.out, done.err = done.stdout.decode(errors="replace"), done.stderr.decode()
    assert "Traceback" not in done.err, done.err
    return done


@cache
def _schema():
    return etree.XMLSchema(etree.parse(str(SHARED / "xsd" / "all.xsd")))


def schema_errors(data):
    """What the official schemas, or XML itself, have against a document."""
    try:
        return (
            []
            if _schema().validate(etree.fromstring(data))
            else [e.message for e in _schema().error_log]
        )
    except etree.XMLSyntaxError as error:
        return [str(error)]
