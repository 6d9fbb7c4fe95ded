"""Runs the benchmarks, and prints Markdown tables.

pip install . -r tests/bench/requirements.txt
python tests/bench/run.py [peers] [shapes] [real] [site] [commands] [growth] [width]
python tests/bench/run.py width --sizes 20 50000
python tests/bench/run.py targets --old FOLDER

FOLDER holds the package of an earlier release. Without it, only the peers are compared.
"""

import argparse
import os
import platform
import tempfile
import warnings
from importlib.metadata import version
from pathlib import Path

import commands
import growth
import peers
import width

import sitemapconv

PACKAGES = (
    "sitemapconv lxml msgspec scrapy ultimate-sitemap-parser "
    "advertools feedparser fastfeedparser xml-sitemap-writer"
)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parts", nargs="*")
    options.add_argument("--sizes", nargs="+", type=int, default=[20, 50_000, 500_000, 5_000_000])
    options.add_argument("--old", type=Path)
    given = options.parse_args()
    parts = {
        "peers": peers.headline,
        "shapes": peers.shapes,
        "real": peers.real,
        "site": peers.whole_site,
        "targets": lambda folder: peers.targets(folder, given.old),
        "commands": commands.commands,
        "growth": growth.growth,
        "width": lambda folder: width.width(folder, given.sizes),
    }
    warnings.simplefilter("ignore", sitemapconv.SitemapWarning)
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} "
        f"cores, Python {platform.python_version()}."
    )
    print(", ".join(f"{name} {version(name)}" for name in PACKAGES.split()) + ".")
    for name in given.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
