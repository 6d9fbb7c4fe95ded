"""`validate --pages` against nginx on loopback, beside its fastest peer.

Run `python tests/bench/checking.py [PAGES]`. It needs nginx, and siteprobe from PyPI.
"""

import sys
import tempfile
from pathlib import Path

from measure import BIN, heading, process, row

sys.path.insert(0, str(Path(__file__).parent.parent))
from server import nginx

OURS = [sys.executable, "-m", "sitemapconv"]
ROUNDS = 5


def page(url):
    """50 kB, with a head of 2 kB as a blog's theme writes it."""
    head = (
        '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>A post – Blog</title>'
        '<meta name="viewport" content="width=device-width"><meta name="robots" content="index">'
        f'<link rel="canonical" href="{url}">'
        '<meta property="article:modified_time" content="2024-05-01T09:30:00+00:00">'
        + "".join(f'<meta property="og:p{n}" content="{"word " * 12}">' for n in range(6))
        + "".join(f'<link rel="stylesheet" href="/css/{n}.css">' for n in range(4))
        + f"<script>{'var a = 1; ' * 80}</script></head><body>"
    )
    return (head + "<p>Some text of the page.</p>" * 2000).encode()[:50_000]


def main(count):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "www").mkdir()
        # Past 10,000 pages, one file with no canonical stands for each of the rest.
        with nginx(folder, "location /p/ { try_files $uri /any; }") as site:
            urls = [f"{site}/p/{n}" for n in range(count)]
            (folder / "www/p").mkdir()
            (folder / "www/any").write_bytes(page(""))
            for n, url in enumerate(urls[:10_000]):
                (folder / f"www/p/{n}").write_bytes(page(url))
            body = "".join(f"<url><loc>{u}</loc><lastmod>2024-05-01</lastmod></url>" for u in urls)
            (folder / "www/sitemap.xml").write_text(
                f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{body}</urlset>'
            )
            sitemap = f"{site}/sitemap.xml"
            jobs = {
                "validate --pages": [*OURS, "validate", sitemap, "--pages"],
                "--live": [*OURS, sitemap, "--live"],
                "siteprobe": [BIN / "siteprobe", sitemap, "-c", "8"],
            }
            rounds = ROUNDS if count <= 10_000 else 1
            results = [[process(job) for job in jobs.values()] for _ in range(rounds)]
    heading(f"{count:,} pages of 50 kB, 8 connections", "Command", "Pages a second", "Peak memory")
    for job, runs in zip(jobs, zip(*results)):
        row(job, f"{count / min(runs)[0]:,.0f}", f"{max(peak for _, peak in runs):.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
