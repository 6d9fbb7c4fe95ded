"""The figures of `watch` in docs/performance.md: `python tests/bench/watching.py`."""

import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
sys.path.append(str(Path(__file__).parents[1] / "watch"))

from helpers import COMMAND, url, urlset
from measure import heading, process, row, shown
from server import Site
from watched import publish, sql, tagged


def child(number, size, stamp=None):
    days = [stamp or date(2020, 1, 1) + timedelta(day) for day in range(1000)]
    paths = (f"section-{number}/a-page-about-something-{n * 7919 % size}" for n in range(size))
    return urlset(*(url(p, f"<lastmod>{days[n % 1000]}</lastmod>") for n, p in enumerate(paths)))


def measure(name, sites, state):
    for site in sites:
        site.requests, site.bodies = [], 0
    seconds, peak = process([*COMMAND, "watch", "-q", "--state", state, *(s.url for s in sites)])
    requests, bodies = sum(len(s.requests) for s in sites), sum(s.bodies for s in sites)
    changes = sql("SELECT count(*) FROM changes", state)[0][0]
    row(name, shown(seconds), f"{peak:.0f} MB", requests, bodies, changes)


def main(folder):
    heading("Watching", "Run", "Time", "Memory", "Requests", "Bodies", "Changes so far")
    sites = [Site() for _ in range(100)]
    for site in sites:
        site.latency = 0.1
        publish(site, one=child(1, 1000), two=child(2, 1000))
    for name in ("first run", "unchanged"):
        measure(f"100 sites, {name}", sites, folder / "many.db")
    for site in sites:
        site.close()
    site, state = Site(), folder / "large.db"
    publish(site, **{f"s{number}": child(number, 50_000) for number in range(20)})
    for name in ("first run", "unchanged"):
        measure(f"1,000,000 URLs, {name}", [site], state)
    size = state.stat().st_size
    site.routes["/s3.xml"] = tagged(child(3, 50_000).replace(b"something-77<", b"else<"))
    measure("one page replaced in one child", [site], state)
    site.routes["/s4.xml"] = tagged(child(4, 50_000, "2024-05-01T10:00:00Z"))
    measure("one child stamped anew", [site], state)
    site.routes["/s5.xml"] = tagged(child(99, 50_000))
    measure("all pages replaced in one child", [site], state)
    print(f"\n{size / 1e6:.0f} bytes on disk for each URL")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
