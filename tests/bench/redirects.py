"""Measures `redirects`: `python tests/bench/redirects.py [accuracy] [scale] [similar] [fit] MOVES`.

Each MOVES.json.gz is a real site's redirects: "new" lists its paths, "moves" gives each old path's
target, and "titles" may give the new pages' titles. `fit` uses the first file, and never sees the
pages that lead to a third of its targets.
"""

import gzip
import json
import sys
import tempfile
import time
import zlib
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

sys.path.insert(0, str(Path(__file__).parents[1] / "redirects"))

from measure import COMMAND, process
from migrations import NEW, OLD, SHAPES, Migration, score
from msgspec.structs import astuple

from sitemapconv import Entry
from sitemapconv.jobs.redirects.matching import Matcher
from sitemapconv.jobs.redirects.names import names_of
from sitemapconv.jobs.redirects.result import redirects
from sitemapconv.jobs.redirects.rows import Redirect
from sitemapconv.jobs.redirects.site_pages import SitePages
from sitemapconv.options import Settings, defaults
from sitemapconv.run import Run
from sitemapconv.sources.named import sources_or_entries


def is_held_out(path, target):
    return zlib.crc32((target or path).encode()) % 3 == 0


def has_changed_slug(path, target):
    """Whether its words changed, and not only their case, their separators or the ending."""
    return bool(target) and names_of(0, path, None)[0].key != names_of(0, target, None)[0].key


def accuracy(sites):
    def show(name, rows, moves):
        figures = "best guess {:.1%}, sure {:.1%} at {:.1%}".format(*score(rows, moves))
        print(f"{name:40} {len(moves):6} URLs, {figures}")

    for name, real in sites.items():
        moves = real["moves"]
        olds = [Entry(OLD + path) for path in moves]
        changed = {path: to for path, to in moves.items() if has_changed_slug(path, to)}
        rows = list(redirects(olds, [Entry(NEW + path) for path in real["new"]]))
        show(name, rows, moves)
        if name == next(iter(sites)):
            show(f"{name}, held out", rows, {p: t for p, t in moves.items() if is_held_out(p, t)})
        show(f"{name}, changed slugs", rows, changed)
        if titles := real.get("titles"):
            news = [Entry(NEW + path, title=titles.get(path)) for path in real["new"]]
            show(f"{name}, with new titles", redirects(olds, news), moves)
    for shape in SHAPES:
        migration = Migration(shape, 5000, seed=100)
        show(shape, redirects(*migration.entries()), migration.moves)


def scale(size=500_000):
    for shape in ("all_reworded", "ids_with_titles", "docs_tree", "dated_blog"):
        migration = Migration(shape, size, seed=100)
        with tempfile.TemporaryDirectory() as folder:
            old, new, out = (Path(folder, f"{name}.jsonl") for name in ("old", "new", "out"))
            for path, entries in zip((old, new), migration.entries()):
                lines = (json.dumps({"loc": e.loc, "title": e.title}) for e in entries)
                path.write_text("\n".join(lines))
            before = sum(getrusage(RUSAGE_CHILDREN)[:2])
            seconds, peak = process([*COMMAND, "redirects", old, new, "-o", out])
            cpu = sum(getrusage(RUSAGE_CHILDREN)[:2]) - before
            rows = [Redirect(**json.loads(line)) for line in out.read_text().splitlines()]
        figures = "best guess {:.1%}, sure {:.1%} at {:.1%}".format(*score(rows, migration.moves))
        print(
            f"{shape:24} {seconds:.0f} s ({cpu:.0f} s of CPU), {peak:.0f} MB, {figures}", flush=True
        )


def similar():
    """Long slugs in one folder that differ only in their last words, and that all gain a word."""
    for size in (200, 2000, 20_000):
        migration = Migration("dated_blog", 1)
        endings = {"-".join(migration.words(3)) for _ in range(size)}
        paths = [f"/blog/the-complete-guide-to-garden-furniture-{end}" for end in sorted(endings)]
        olds = [Entry(OLD + path) for path in paths]
        news = [Entry(f"{NEW}{path}-updated") for path in paths]
        start = time.process_time()
        redirects(olds, news)
        print(f"{len(paths):6} similar slugs: {time.process_time() - start:.2f} s of CPU")


def side(paths, titles):
    options = defaults(Settings)
    entries = [Entry(OLD + path, title=titles.get(path)) for path in paths]
    return SitePages(Run(sources_or_entries(entries, None, options), options))


def fit(real):
    """Fit the weights by Newton's method, as a choice between the candidates and no match."""
    import numpy as np

    sets = [(real["moves"], real["new"], {}, 1)] if real else []
    for shape in SHAPES:
        for size, seed in [*((8, seed) for seed in range(8)), (60, 1), (60, 2), (800, 1)]:
            m = Migration(shape, size, seed)
            sets.append((m.moves, m.new, m.titles, 0.25 if size == 800 else 1))
    rows, page = [], 0
    for moves, new, titles, weight in sets:
        olds, news = side(moves, titles), side(new, titles)
        matcher = Matcher(olds, news, {})
        for number, path in enumerate(url.removeprefix(OLD) for url in olds.urls):
            target = moves[path]
            if not (real and moves is real["moves"] and is_held_out(path, target)):
                page += 1
                for _, name, evidence in matcher.pairs(number):
                    rows.append(
                        (page, weight, news.urls[name.page] == f"{OLD}{target}", *astuple(evidence))
                    )
    table = np.array(rows, float)
    group, c, is_right, x = table[:, 0].astype(int), table[:, 1], table[:, 2], table[:, 3:]
    starts, w = np.flatnonzero(np.diff(group, prepend=-1)), np.zeros(x.shape[1])
    for _ in range(14):
        odds = np.exp(x @ w)
        p = odds / (1 + np.bincount(group, odds))[group]
        y = p * is_right / np.maximum(np.bincount(group, p * is_right), 1e-30)[group]
        mean = np.add.reduceat(x * p[:, None], starts)
        curvature = (x.T * c * p) @ x - (mean.T * c[starts]) @ mean + np.eye(len(w))
        w += 0.7 * np.linalg.solve(curvature, x.T @ (c * (y - p)) - w)
    print("WEIGHTS =", tuple(w.round(1).tolist()))


if __name__ == "__main__":
    files = [word for word in sys.argv[1:] if word.endswith(".gz")]
    sites = {
        path.name.removesuffix(".json.gz"): json.loads(gzip.decompress(path.read_bytes()))
        for path in map(Path, files)
    }
    if "accuracy" in sys.argv:
        accuracy(sites)
    if "similar" in sys.argv:
        similar()
    if "scale" in sys.argv:
        scale()
    if "fit" in sys.argv:
        fit(next(iter(sites.values()), None))
