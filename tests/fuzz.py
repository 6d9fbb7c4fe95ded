"""Fuzzes `Parser`, and the writers with what it gives.

python tests/fuzz.py SECONDS            a long Hypothesis run
python tests/fuzz.py SECONDS --atheris  coverage-guided, where atheris is installed
"""

import re
import sys
import tempfile
import time
import warnings
from pathlib import Path

from helpers import DATA, SAMPLES, chunked, written
from lxml import etree

import sitemapconv
from sitemapconv.formats import FORMATS, WRITABLE
from sitemapconv.values.urls import is_absolute

SEEDS = [
    path.read_bytes()
    for path in sorted([*SAMPLES.iterdir(), *(DATA / "quirks").iterdir(), *DATA.glob("stored/*")])
    if path.name != "expected.json"
]
TOKENS = [
    *b"""< > & " ' / = : ; , # % [ ] { } \0 \xff \xc3 \xef\xbb\xbf \x1f\x8b <!-- -->
    <![CDATA[ ]]> <? ?> &#0; &#xD800; &nbsp; <url> </url> <loc> </loc> <item> </item>
    <entry> </entry> <urlset> </urlset> <channel> </channel> <rss> <feed> <sitemap>
    <a:b> <link> <link/> <title> </title> <description> </description> <br> xmlns
    xmlns:a="" xml:base="//[" <!DOCTYPE <image:image> </video:video> <media:group>
    <media:content/> https:// null 1e999 -1 9999-12-31T23:59:59-23:59
    0002-01-01T00:00:00+23:00""".split(),
    *(
        b" ",
        b"\n",
        b"\r",
        b"\t",
        b'<?xml version="1.0" encoding="gbk"?>',
        b' xmlns="urn:x"',
        b' type="xhtml"',
    ),
]


def mutate(choose):
    """A seed file with a few insertions, deletions and splices."""
    data = choose.choice(SEEDS)
    if choose.random() < 0.03 and (body := re.search(rb"(?s)<(url|item|entry)>.*</\1>", data)):
        # Large enough for batches to be selected, and to shrink and grow around the faults.
        data = data.replace(body[0], body[0] * (30_000 // len(body[0])))
    for _ in range(choose.choice([1, 1, 2, 3, 8])):
        at = choose.randint(0, len(data))
        at = data.find(b"<", at) if choose.random() < 0.3 and b"<" in data[at:] else at
        other = choose.choice(SEEDS)
        start = choose.randint(0, len(other))
        piece = choose.choice(
            [
                b"",
                choose.choice(TOKENS),
                choose.choice(TOKENS),
                other[start : start + choose.randint(1, 200)],
            ]
        )
        data = data[:at] + piece + data[at + choose.choice([0, 0, 1, 4, 40]) :]
    return data


def parse(chunks):
    parser, entries = (
        sitemapconv.Parser(base_url="https://example.com/map.xml", on_problem=lambda _: None),
        [],
    )
    try:
        for chunk in chunks:
            entries += parser.feed(chunk)
        return entries + parser.close(), parser.complete
    except sitemapconv.SitemapError:
        return entries, False


def check(data):
    """Assert the guarantees for one input, and say whether it had entries."""
    entries, complete = parse([data])
    is_gzip = b"\x1f\x8b" in data[:66]
    if not is_gzip:  # How much of damaged gzip comes out depends on the steps.
        assert parse(chunked(data, 7)) == (entries, complete)
    assert all(is_absolute(entry.loc) and "\ufffd" not in entry.loc for entry in entries)
    pages = [entry for entry in entries if entry.kind == "page"]
    # Unlike `Parser`, the calls below check a gzip file first, and give nothing of a damaged one.
    if not pages or (is_gzip and not complete):
        return False
    assert sitemapconv.validate(data, base_url="https://example.com/map.xml").entries == len(
        entries
    )
    assert sitemapconv.stats(data, base_url="https://example.com/map.xml").urls == len(entries)
    # The binary formats take long to write, so only some inputs go through them.
    for format in (name for name in WRITABLE if not FORMATS[name].magic or len(data) % 16 == 0):
        output, report = written(pages, format)
        if format in ("xml", "index", "rss", "atom"):
            etree.fromstring(output)
        assert format in ("txt", "html") or len(parse([output])[0]) == report.entries
    return True


def with_hypothesis(seconds):
    from hypothesis import HealthCheck, given, settings, strategies

    runs = 0

    @settings(
        max_examples=2000, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(strategies.randoms(use_true_random=True).map(mutate))
    def some(data):
        nonlocal runs
        runs += 1
        check(data)

    end = time.monotonic() + seconds
    while time.monotonic() < end:
        some()
    print(f"{runs:,} inputs, no failure")


def with_atheris(seconds):
    import atheris

    check(SEEDS[0])
    atheris.instrument_all()
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(SEEDS):
            Path(corpus, str(number)).write_bytes(seed)
        flags = [f"-max_total_time={seconds}", "-timeout=20", f"-artifact_prefix={corpus}-"]
        atheris.Setup([sys.argv[0], corpus, *flags], check)
        atheris.Fuzz()


if __name__ == "__main__":
    warnings.simplefilter("ignore", sitemapconv.SitemapWarning)
    (with_atheris if "--atheris" in sys.argv else with_hypothesis)(int(sys.argv[1]))
