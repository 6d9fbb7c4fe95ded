"""`--crawl` against nginx on loopback, beside wget2.

Run `python tests/bench/crawling.py [PAGES]`. It needs nginx and wget2.
"""

import os
import sys
import tempfile
from pathlib import Path
from random import Random
from shutil import rmtree

from measure import heading, process, row, shown

sys.path.insert(0, str(Path(__file__).parent.parent))
from server import nginx

OURS = [sys.executable, "-m", "sitemapconv"]
ROUNDS, MOST_FOR_ROUNDS = 3, 10_000
MENU, LINKS = 30, 80
PARAGRAPH = (
    f'<div class="text"><p>{"Some words of the page. " * 9}<em>Look</em> at this, '
    f"{'and at that too. ' * 6}</p></div>\n"
)


def page(number, count, size):
    """A menu, the links that make the site a tree, links to any page, and text."""
    random = Random(number)
    children = [child for child in range(10 * number + 1, 10 * number + 11) if child < count]
    targets = [*range(MENU), *children]
    targets += [random.randrange(count) for _ in range(LINKS - len(targets))]
    links = "".join(f'<li><a href="/p/{n}.html">Page {n}</a></li>' for n in targets)
    start = (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Page {number}</title>'
        '<meta property="article:modified_time" content="2024-05-01T09:30:00+00:00">'
        f'<link rel="stylesheet" href="data:,"></head><body><ul>{links}</ul>'
    )
    text = PARAGRAPH * (max(size - len(start), 0) // len(PARAGRAPH))
    return f"{start}{text}</body></html>"


def main(count):
    # A larger site is there to measure memory, so its pages are small, and wget2 is left out.
    is_timed = count <= MOST_FOR_ROUNDS
    size = 47_000 if is_timed else 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "www/p").mkdir(parents=True)
        (folder / "www/index.html").write_text('<a href="/p/0.html">Enter</a>')
        for number in range(count):
            (folder / f"www/p/{number}.html").write_text(page(number, count, size))
        # wget2 skips a page whose ETag it has seen, and nginx makes that of the size and time.
        with nginx(folder, "etag off;") as site:
            found = folder / "found.csv"
            jobs = {"--crawl": [*OURS, site, "--crawl", "-o", found]}
            if is_timed:
                flags = ["--recursive", "--level=0", "--max-threads=8", "--no-proxy"]
                wget2 = ["wget2", "--quiet", *flags, site]
                jobs["wget2, keeping nothing"] = [*wget2, "--output-document", os.devnull]
                jobs["wget2, saving the pages"] = [*wget2, "--directory-prefix", "saved"]
            rounds = range(ROUNDS if is_timed else 1)
            results = []
            for _ in rounds:
                results.append([process(job, cwd=folder) for job in jobs.values()])
                rmtree(folder / "saved", ignore_errors=True)
            assert len(found.read_text().splitlines()) == count + 2
    title = f"{count:,} pages of {'47' if is_timed else '4'} kB with {LINKS} links, 8 connections"
    heading(title, "Command", "Time", "Peak memory")
    for job, runs in zip(jobs, zip(*results)):
        row(job, shown(min(runs)[0]), f"{max(peak for _, peak in runs):.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
