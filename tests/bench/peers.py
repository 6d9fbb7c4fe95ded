"""sitemapconv against other libraries, as ratios of wall time in one run."""

import compileall
import gzip
import io
import logging
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import fastfeedparser
import feedparser
import inputs
from measure import BIN, COMMAND, best, heading, process, row, shown, versus
from scrapy.utils._sitemap import Sitemap
from usp.tree import sitemap_from_str
from xml_sitemap_writer import XMLSitemap

import sitemapconv

sys.path.insert(0, str(Path(__file__).parent.parent))
from helpers import REAL
from server import Site

logging.disable(logging.CRITICAL)

COLUMNS = ("Work", "sitemapconv", "Peer", "Its time", "Ratio")
SITEMAP_PEERS = {
    "Scrapy": lambda data: list(Sitemap(data)),
    "ultimate-sitemap-parser": lambda data: list(sitemap_from_str(data.decode()).all_pages()),
}
FEED_PEERS = {
    "feedparser": lambda data: feedparser.parse(io.BytesIO(data)).entries,
    "fastfeedparser": lambda data: fastfeedparser.parse(data).entries,
}


def ours(data):
    return list(sitemapconv.read(data))


def race(work, documents, peers):
    """Each library reads all the documents, and must find as many entries as we do."""
    readers = [ours, *peers.values()]
    for data in documents:
        if len(counts := {len(read(data)) for read in readers}) != 1:
            sys.exit(f"{work}: the libraries found different numbers of entries: {counts}")
    time, *others = best(
        *(lambda read=read: [read(data) for data in documents] for read in readers)
    )
    for name, theirs in zip(peers, others):
        versus(work, time, name, theirs)


def headline(folder):
    heading("Against peers", *COLUMNS)
    for count in (50_000, 20):
        race(
            f"Read {count:,} four-field URLs",
            [inputs.as_bytes(inputs.sitemap(count))],
            SITEMAP_PEERS,
        )
    for count in (20_000, 20):
        race(
            f"Read {count:,} URLs with hreflang and images",
            [inputs.as_bytes(inputs.sitemap(count, "hreflang and images"))],
            SITEMAP_PEERS,
        )
    for count in (5_000, 20):
        race(f"Read {count:,} RSS items", [inputs.as_bytes(inputs.rss(count))], FEED_PEERS)
    race("Read 5,000 Atom entries", [inputs.as_bytes(inputs.atom(5_000))], FEED_PEERS)
    for count in (50_000, 20):
        writing(folder, count)
    small = inputs.save(inputs.rss(20), folder / "small.rss")
    mine, theirs = (
        process([*COMMAND, small, "-t", "xml"], 30),
        process([BIN / "usp", "--version"], 30),
    )
    versus("`sitemapconv small.rss -t xml`", mine[0], "`usp --version`", theirs[0])


def writing(folder, count):
    entries = ours(inputs.as_bytes(inputs.sitemap(count)))
    rows = [
        (e.loc.removeprefix(inputs.HOST), e.lastmod.isoformat(), str(e.priority), e.changefreq)
        for e in entries
    ]
    (theirs := folder / f"peer-{count}").mkdir()

    def peer():
        with XMLSitemap(str(theirs), inputs.HOST) as sitemap:
            for path, lastmod, priority, changefreq in rows:
                sitemap.add_url(path, lastmod, priority, changefreq)

    times = best(lambda: sitemapconv.write(entries, folder / "ours.xml.gz"), peer)
    sizes = (
        (folder / "ours.xml.gz").stat().st_size,
        sum(path.stat().st_size for path in theirs.glob("*.gz")),
    )
    versus(
        f"Write {count:,} URLs as .xml.gz ({sizes[0] / 1000:,.1f} kB)",
        times[0],
        f"xml-sitemap-writer ({sizes[1] / 1000:,.1f} kB)",
        times[1],
    )


def shapes(_):
    heading("Shapes of XML, 20,000 URLs each", *COLUMNS)
    scrapy = {"Scrapy": SITEMAP_PEERS["Scrapy"]}
    for shape in inputs.SHAPES:
        data = inputs.as_bytes(inputs.sitemap(20_000, shape))
        if "broken" in shape:  # Scrapy loses entries here, so the counts differ.
            time, theirs = best(lambda data=data: ours(data), lambda data=data: list(Sitemap(data)))
            versus(shape, time, "Scrapy", theirs)
        else:
            race(shape, [data], scrapy)


def real_files():
    groups = {}
    for path in sorted(REAL.glob("*__*")):
        data = path.read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        format = sitemapconv.read(data).format
        if format == "xml":
            size = (
                "under 10 kB"
                if len(data) < 10_000
                else "10 to 250 kB"
                if len(data) < 250_000
                else "over 250 kB"
            )
            groups.setdefault(f"sitemaps {size}", []).append(data)
        elif format in ("rss", "atom") and b"&nbsp;DB" not in data:
            groups.setdefault("feeds", []).append(data)
    return groups


def real(_):
    if not REAL.is_dir():
        return
    heading("Real files", *COLUMNS)
    for name, documents in sorted(real_files().items()):
        race(
            f"{len(documents)} {name}",
            documents,
            FEED_PEERS if name == "feeds" else {"Scrapy": SITEMAP_PEERS["Scrapy"]},
        )


def targets(folder, old):
    """Each speed that the project holds itself to, as a ratio."""
    heading("Targets", "Work", "Against", "Ratio", "Required", "Goal")
    real, readers = real_files(), SITEMAP_PEERS | FEED_PEERS
    faulty = inputs.as_bytes(inputs.sitemap(20_000, "1 in 100 with three faults"))
    for work, documents, peer, *bounds in (
        ("Real feeds", real.get("feeds"), "fastfeedparser", 0.4, 0.65),
        ("5,000 RSS items", [inputs.as_bytes(inputs.rss(5_000))], "fastfeedparser", 0.4, 1),
        ("Real sitemaps under 10 kB", real.get("sitemaps under 10 kB"), "Scrapy", 0.8, 1.5),
        ("1 record in 100 has `&`, `&nbsp;` and a control character", [faulty], "Scrapy", 2, 3),
        ("50,000 URLs, `read()`", [inputs.as_bytes(inputs.sitemap(50_000))], "Scrapy", 4.5, 6.5),
    ):
        if documents:
            jobs = (partial(read_all, read, documents) for read in (ours, readers[peer]))
            time, theirs = best(*jobs, seconds=4)
            row(work, peer, f"{theirs / time:.2f}x", *(f"{bound}x" for bound in bounds))
    if old:
        against_release(folder, old)


def read_all(read, documents):
    return [read(data) for data in documents]


def the_set(folder, start=0, is_edited=False):
    """An index of eight gzipped files of 50,000 URLs. An edit moves one URL in 200."""
    folder.mkdir()
    for n in range(8):
        data = inputs.as_bytes(inputs.sitemap(50_000, start=start + n * 50_000))
        data = re.sub(rb"([02468]00)</loc>", rb"\1/</loc>", data) if is_edited else data
        (folder / f"sitemap-{n}.xml.gz").write_bytes(gzip.compress(data, 6))
    index = inputs.index(8, lambda n: f"{inputs.HOST}/sitemap-{n}.xml.gz")
    return inputs.save(index, folder / "index.xml")


def against_release(folder, old):
    first, second = the_set(folder / "first"), the_set(folder / "second", start=2_000)
    third = the_set(folder / "third", is_edited=True)
    table = inputs.save(inputs.csv(400_000), folder / "table.csv")
    small = inputs.save(inputs.rss(20), folder / "small.rss")
    command = ["-m", "sitemapconv"]
    reading = ["-c", "import sitemapconv, sys; sum(1 for _ in sitemapconv.read(sys.argv[1]))"]
    # Python looks for the package in the working folder first.
    folders = (Path(sitemapconv.__file__).parent.parent, old)
    asked = subprocess.run([sys.executable, *command, "--version"], cwd=old, capture_output=True)
    release = asked.stdout.decode().split()[-1]
    for root in folders:  # As installing does.
        compileall.compile_dir(root / "sitemapconv", quiet=1)
    for work, arguments, rounds in (
        ("The set to JSON Lines", [*command, first, "-t", "jsonl"], 3),
        ("The set to RSS", [*command, first, "-t", "rss"], 2),
        ("The set to Atom", [*command, first, "-t", "atom"], 2),
        ("`validate` of the set", [*command, "validate", first], 2),
        ("`stats` of the set, with topics", [*command, "stats", first], 2),
        ("`diff` of two sets, 1% apart", [*command, "diff", first, second], 2),
        ("The same, with the 1% scattered", [*command, "diff", first, third], 2),
        ("Reading 400,000 rows of CSV", [*reading, table], 3),
        ("Start-up", [*command, small, "-t", "xml"], 30),
    ):
        turns = [
            [process([sys.executable, *arguments], cwd=cwd) for cwd in folders]
            for _ in range(rounds)
        ]
        (time, peak), (theirs, _) = map(min, zip(*turns))
        ratio = f"{theirs / time:.2f}x ({peak:.0f} MB)"
        row(work, release, ratio, "", "")


def serve(sitemaps, each):
    site = Site()
    site.latency = 0.1
    site.routes["/robots.txt"] = f"Sitemap: {site.url}/index.xml\n".encode()
    site.routes["/index.xml"] = inputs.as_bytes(
        inputs.index(sitemaps, lambda n: f"{site.url}/part-{n}.xml.gz")
    )
    for n in range(sitemaps):
        site.routes[f"/part-{n}.xml.gz"] = gzip.compress(
            inputs.as_bytes(inputs.sitemap(each, start=n * each)), 6
        )
    return site


def whole_site(folder):
    heading(
        "A site on loopback, with 100 ms of latency", "Work", "Tool", "Time", "Peak memory", "Ratio"
    )
    for sitemaps, each in ((24, 10_000), (100, 50_000)):
        site, work, out = (
            serve(sitemaps, each),
            f"{sitemaps} gzipped sitemaps of {each:,} URLs",
            folder / "site.jsonl",
        )
        time, peak = process([*COMMAND, site.url, "-o", out], 3 if sitemaps < 100 else 1)
        with open(out, "rb") as file:
            assert sum(1 for _ in file) == sitemaps * each
        row(work, "sitemapconv, to JSON Lines", shown(time), f"{peak:.0f} MB", "")
        peers = {
            "`usp ls -k -f pages`": [BIN / "usp", "ls", "-k", "-f", "pages", site.url],
            "advertools' `sitemap_to_df`": [
                sys.executable,
                "-c",
                f"import advertools; assert len(advertools.sitemap_to_df('{site.url}/robots.txt')) "
                f"== {sitemaps * each}",
            ],
        }
        for name, command in peers.items() if sitemaps < 100 else ():
            theirs, peak = process(command, 2)
            row(work, name, shown(theirs), f"{peak:.0f} MB", f"{theirs / time:.1f}x")
        site.close()
    sites = [serve(2, 20) for _ in range(100)]
    time, peak = process([*COMMAND, *(site.url for site in sites), "-o", out], 3)
    with open(out, "rb") as file:
        assert sum(1 for _ in file) == 100 * 2 * 20
    work = "100 sites, each with robots.txt, an index and 2 small sitemaps"
    row(work, "sitemapconv, to JSON Lines", shown(time), f"{peak:.0f} MB", "")
    for site in sites:
        site.close()
