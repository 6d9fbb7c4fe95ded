"""Fuzzes `Parser`, and the writers with what it gives.

python tests/fuzz.py SECONDS            a long Hypothesis run over all formats
python tests/fuzz.py SECONDS --atheris  coverage-guided, where atheris is installed
python tests/fuzz.py SECONDS READER     one reader, from its own seeds; failing inputs are saved
python tests/fuzz.py FILE READER        try a saved input again

A reader is a format's name, `map` for a table of redirects, `site` for a page of a built site, or
`page` for one that is crawled.
"""

import faulthandler
import io
import random
import re
import sys
import tempfile
import traceback
import warnings
import zipfile
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from time import monotonic, process_time

from helpers import DATA, SAMPLES, E, chunked, converted, pages, written
from lxml import etree

import sitemapconv
from sitemapconv.formats import FORMATS, WRITABLE
from sitemapconv.formats.webpage.entry import page_entry
from sitemapconv.formats.webpage.page import read_page
from sitemapconv.parse.parser import sniff
from sitemapconv.values.urls import is_absolute, resolve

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
BASE = f"{E}/map.xml"


def mutate(choose, seeds=SEEDS, tokens=TOKENS):
    """A seed file with a few insertions, deletions and splices."""
    data = choose.choice(seeds)
    if choose.random() < 0.03 and (body := re.search(rb"(?s)<(url|item|entry)>.*</\1>", data)):
        # Large enough for batches to be selected, and to shrink and grow around the faults.
        data = data.replace(body[0], body[0] * (30_000 // len(body[0])))
    for _ in range(choose.choice([1, 1, 2, 3, 8])):
        at = choose.randint(0, len(data))
        at = data.find(b"<", at) if choose.random() < 0.3 and b"<" in data[at:] else at
        other = choose.choice(seeds)
        start = choose.randint(0, len(other))
        piece = choose.choice(
            [
                b"",
                choose.choice(tokens),
                choose.choice(tokens),
                other[start : start + choose.randint(1, 200)],
            ]
        )
        data = data[:at] + piece + data[at + choose.choice([0, 0, 1, 4, 40]) :]
    return data


def parse(chunks, format=None):
    parser = sitemapconv.Parser(format=format, base_url=BASE, on_problem=lambda _: None)
    entries = []
    try:
        for chunk in chunks:
            entries += parser.feed(chunk)
        return entries + parser.close(), parser.complete
    except sitemapconv.SitemapError as error:
        # The binary readers call any error damage, but these would be faults of our own.
        assert type(error.__cause__) not in (TypeError, AttributeError, IndexError)
        return entries, False


def check(data, source_format=None):
    """Assert the guarantees for one input, and say whether it had entries."""
    entries, complete = parse([data], source_format)
    is_gzip = b"\x1f\x8b" in data[:66]
    if not is_gzip:  # How much of damaged gzip comes out depends on the steps.
        assert parse(chunked(data, 7), source_format) == (entries, complete)
    assert all(is_absolute(entry.loc) and "\ufffd" not in entry.loc for entry in entries)
    pages = [entry for entry in entries if entry.kind == "page"]
    # Unlike `Parser`, the calls below check a gzip file first, and give nothing of a damaged one.
    if not entries or (is_gzip and not complete):
        return False
    options = {"base_url": BASE, "format": source_format}
    assert sitemapconv.validate(data, **options).entries == len(entries)
    if not pages:
        return True
    assert sitemapconv.stats(data, **options).urls == len(entries)
    # The binary formats take long to write, so only some inputs go through them.
    for format in (name for name in WRITABLE if not FORMATS[name].magic or len(data) % 16 == 0):
        output, report = written(pages, format)
        if format in ("xml", "index", "rss", "atom"):
            etree.fromstring(output)
        assert format in ("txt", "html") or len(parse([output])[0]) == report.entries
    return True


def check_map(data):
    """A table of redirects moves URLs to URLs, or is refused with an error of our own."""
    with tempfile.TemporaryDirectory() as folder, suppress(sitemapconv.SitemapError):
        (path := Path(folder, "map")).write_bytes(data)
        entries = list(sitemapconv.read(pages("a", "b/", "?p=1", "é"), map=path))
        assert len(entries) == 4 and all(is_absolute(entry.loc) for entry in entries)
        return True
    return False


def check_site(data):
    """No page spoils the site, and what is listed can be written."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "index.html").write_text("<title>Home</title>")
        Path(folder, "a.html").write_bytes(data)
        entries = list(sitemapconv.read(folder, base_url=E))
    assert entries[0].loc == f"{E}/" and all(is_absolute(entry.loc) for entry in entries)
    output, report = written(entries, "xml")
    assert len(parse([output])[0]) == report.entries
    return len(entries) > 1


def check_page(data):
    """What the crawl takes from any page can be used: its links resolve, and its entry is valid."""
    page = read_page(data, f"{E}/a", {"content-type": ["text/html"]}, with_links=True)
    assert all(isinstance(resolve(page.base or E, link.href), str) for link in page.links)
    entry, _ = page_entry(page, f"{E}/a", E, f"{E}/a")
    assert [again.loc for again in parse([written([entry], "xml")[0]])[0]] == [entry.loc]
    return bool(page.links)


CHECKS = {
    name: partial(check, source_format="html" if name == "html" else None) for name in FORMATS
}
CHECKS |= {"map": check_map, "site": check_site, "page": check_page}
MOVES = [
    ("Old URL", "New URL", "match"),
    ("/a", f"{E}/one", "sure"),
    ("example.com/b/", "/two", ""),
]
PAGE = f"""<!doctype html><html><head><meta charset="utf-8"><base href="/"><title>A &amp; B</title>
<link rel="canonical" href="/a"><link rel="alternate" hreflang="de" href="{E}/de/a">
<meta name="robots" content="index"><meta property="og:image" content="a.png"><!-- </head> -->
<noscript><meta http-equiv="refresh" content="0; url=/b"></noscript>
<script type="application/ld+json">{{"dateModified": "2024-05-01T09:30:00+02:00"}}</script>
</head><body><h2>Pages</h2><a href="b#top">B</a></body></html>""".encode()


def workbook(rows):
    """These rows, and then links, formulas and a date."""
    import xlsxwriter

    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([*rows, (f'=HYPERLINK("{E}/c","C")', "/three")]):
            sheet.write_row(number, 0, row)
        sheet.write_url(number + 1, 0, f"{E}/d#top", string="D")
        sheet.write_formula(number + 1, 1, '="/"&"four"', value="/four")
        sheet.write(number + 1, 2, 45433.5, book.add_format({"num_format": "yyyy-mm-dd"}))
    return out.getvalue()


@cache
def seeds_for(reader):
    """The samples in a reader's format, and other samples converted to it."""
    if reader in ("site", "page"):
        return [PAGE]
    if reader == "map":
        tables = ("\n".join(map(delimiter.join, MOVES)).encode() for delimiter in ",;\t")
        return [*tables, b"/a /one;\n", b'{"old": "/a", "new": "/one"}\n', workbook(MOVES)]
    maps = [path.read_bytes() for path in (DATA / "stored").glob("*map*.xlsx")]
    seeds = [seed for seed in SEEDS if sniff(seed).name == reader and seed not in maps]
    if reader in WRITABLE:
        seeds += (converted(SAMPLES / name, reader)[0] for name in ("sitemap.xml", "feed.rss"))
    if reader == "parquet":  # Someone else's file has none of our columns.
        from pyarrow import csv, parquet

        table = csv.read_csv(io.BytesIO(f"url,updated,priority\n{E},2024-05-01,0.5".encode()))
        parquet.write_table(table, out := io.BytesIO())
        seeds.append(out.getvalue())
    rows = [("URL", "Title", "Modified"), (f"{E}/a", "=UPPER(A2)")]
    return seeds + {"html": [PAGE], "xlsx": [workbook(rows)]}.get(reader, [])


def mutate_text(choose, text):
    """Change the syntax, or put a token or another word of the text in the place of a word."""
    words = list(re.finditer(rb"[\w.:/+-]+|\[\]|\{\}", text))
    tokens = [*TOKENS, *b"0 0.5 true [] {} 99999999999 ( ) * | \\".split()]
    if not words or choose.random() < 0.5:
        return mutate(choose, [text], tokens)
    word, new = (
        choose.choice(words),
        choose.choice([choose.choice(words)[0], choose.choice(tokens)]),
    )
    return text[: word.start()] + new + text[word.end() :]


def mutate_workbook(choose, data):
    """Change the XML of one part. A changed byte of the archive would only fail its checksum."""
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        names = old.namelist()
        changed = choose.choices(names, [10 if "sheet" in name else 1 for name in names])[0]
        for name in names:
            xml = old.read(name)
            new.writestr(name, mutate_text(choose, xml) if name == changed else xml)
    return out.getvalue()


def mutate_parquet(choose, data):
    """Change the values or the type of one column, and write a sound file."""
    import pyarrow as pa
    from pyarrow import parquet

    table = parquet.read_table(io.BytesIO(data))
    values = table[index := choose.randrange(table.num_columns)].to_pylist()
    text = mutate_text(choose, str(choose.choice(values)).encode())
    odd = [
        None,
        text,
        text.decode(errors="replace"),
        -1,
        1e308,
        float("nan"),
        True,
        [text],
        {"a": 1},
    ]
    other = choose.choice(table.columns)
    column = choose.choice([other, *[pa.array([choose.choice(odd)] * len(table))] * 3])
    parquet.write_table(
        table.set_column(index, table.column_names[index], column), out := io.BytesIO()
    )
    return out.getvalue()


def mutate_for(reader, choose):
    """One input that is likely to reach the reader."""
    data = choose.choice(seeds_for(reader))
    inside = {b"PK\x03\x04": mutate_workbook, b"PAR1": mutate_parquet}.get(data[:4])
    if not inside:
        for _ in range(choose.choice([1, 1, 2, 4])):
            data = mutate_text(choose, data)
        return data
    if choose.random() < 0.6:
        return inside(choose, data)
    changed = bytearray(data)  # Binary formats hold offsets, so the length stays.
    for _ in range(choose.choice([1, 1, 2, 8])):
        changed[choose.randrange(4, len(data))] = choose.choice([0, 255, choose.randrange(256)])
    return bytes(changed)


def one_reader(seconds, reader):
    """Count the kinds of failure. After a crash or a hang, the file `last` holds the input."""
    folder, choose = Path(tempfile.mkdtemp(prefix=f"fuzz-{reader}-")), random.Random()
    print(f"{reader}: inputs are saved in {folder}", flush=True)
    runs, usable, failures, end = 0, 0, set(), process_time() + seconds
    while process_time() < end:  # A busy machine must not shorten the run.
        (folder / "last").write_bytes(data := mutate_for(reader, choose))
        faulthandler.dump_traceback_later(60, exit=True, file=sys.__stderr__)
        runs += 1
        try:
            usable += CHECKS[reader](data)
        except Exception as error:
            if (place := traceback.extract_tb(error.__traceback__)[-1][:2]) not in failures:
                failures.add(place)
                print((folder / "last").rename(folder / f"failure-{len(failures)}"), flush=True)
                traceback.print_exc()
    faulthandler.cancel_dump_traceback_later()
    print(f"{reader}: {runs:,} inputs, {usable:,} usable, {len(failures)} kinds of failure")
    return len(failures)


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

    end = monotonic() + seconds
    while monotonic() < end:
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
    faulthandler.enable()
    match sys.argv[1:]:
        case [seconds]:
            with_hypothesis(int(seconds))
        case [seconds, "--atheris"]:
            with_atheris(int(seconds))
        case [seconds, reader] if reader in CHECKS and seconds.isdecimal():
            sys.exit(one_reader(int(seconds), reader))
        case [path, reader] if reader in CHECKS:
            CHECKS[reader](Path(path).read_bytes())
        case _:
            sys.exit(__doc__)
