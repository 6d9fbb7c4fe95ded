"""The commands, and data frames, as whole processes on a small and a large site."""

import sys

import inputs
from measure import COMMAND, heading, process, row, shown

SIZES = (20, 500_000)
PAGES = 20_000
HEAD = """<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Page {n}</title>
<link rel="stylesheet" href="/a.css"><link rel="canonical" href="https://example.com/{path}/">
<meta property="og:image" content="/i/{n}.png"><link rel="alternate" hreflang="de" href="/de/{n}/">
<meta property="article:modified_time" content="2024-05-01T10:00:00Z"></head><body>"""


def cell(command, rounds):
    seconds, peak = process(command, rounds)
    return f"{shown(seconds)}, {peak:.0f} MB"


def commands(folder):
    columns = []
    for size in SIZES:
        one = inputs.save(inputs.sitemap(size), folder / f"one-{size}.xml")
        other = inputs.save(inputs.sitemap(size, start=max(size // 100, 1)), folder / "other.xml")
        site, later = folder / f"site-{size}.xml.gz", folder / f"later-{size}.xml.gz"
        process([*COMMAND, other, "-o", later])
        jobs = {
            f"One file to `{name}`": [*COMMAND, one, "-o", folder / f"{size}{name}"]
            for name in (".jsonl", ".parquet", ".xlsx")
        }
        jobs["One file to a gzipped set"] = [*COMMAND, one, "-o", site]
        jobs |= {f"The set to `{to}`": [*COMMAND, site, "-t", to] for to in ("jsonl", "csv", "rss")}
        jobs |= {f"`{name}` of the set": [*COMMAND, name, site] for name in ("validate", "stats")}
        jobs["`diff` of two sets, 1% apart"] = [*COMMAND, "diff", site, later]
        for name, code in {
            "`read().to_pandas()`": f"import sitemapconv as s; s.read({one!r}).to_pandas()",
            "The same in advertools": f"import advertools as a; a.sitemap_to_df('file://{one}')",
        }.items():
            jobs[name] = [sys.executable, "-c", code]
        columns.append([cell(job, 3 if size < 1000 else 1) for job in jobs.values()])
    heading("Commands", "Work", *(f"{size:,} URLs" for size in SIZES))
    for cells in zip(jobs, *columns):
        row(*cells)

    for n in range(PAGES):
        (page := folder / "public" / (path := f"s{n % 40}/p{n}")).mkdir(parents=True)
        (page / "index.html").write_text(HEAD.format(n=n, path=path) + "<p>Text</p>" * 1500)
    built = [*COMMAND, folder / "public", "--base-url", "https://example.com"]
    print(f"\nA built site of {PAGES:,} pages: {cell(built, 2)}.")
