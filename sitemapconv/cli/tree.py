"""`sitemapconv tree`."""

from collections import deque
from typing import Any

import click

from ..api import read
from ..formats import FORMATS
from ..model.errors import SitemapError
from ..model.wording import counted, shown, sized
from ..options import DiscoverOptions
from ..run import Sitemap
from .command import command
from .console import Console
from .options import SITES, Option
from .sources import SOURCES
from .terminal import coloured, print_json


@command(
    SOURCES,
    Option("Output", "--json as_json", "Print one JSON object for each sitemap.", is_flag=True),
    SITES,
    takes=DiscoverOptions,
    common="as_json site_list sitemaps user_agent headers",
)
def tree(console: Console, options: dict[str, Any], sources: list[Any], as_json: bool) -> int:
    """
    \b
    Examples:
      sitemapconv tree example.com
      sitemapconv tree public/sitemap.xml --json

    Show a site's sitemaps, with each one's format, entries, size and failure.
    """
    reader = None
    try:
        with console.progress() as progress:
            reader = read(sources, **options, **progress)
            deque(reader, maxlen=0)
    except SitemapError:
        if reader and len(reader.sitemaps) > 1:  # It shows why each child failed.
            _show(reader.sitemaps, as_json)
        raise
    _show(reader.sitemaps, as_json)
    if not as_json:
        click.echo(
            f"{counted(len(reader.sitemaps), 'document')}, {counted(reader.report.entries, 'URL')}"
        )
    return console.print_reports(reader.report)


def _show(sitemaps: list[Sitemap], as_json: bool) -> None:
    for sitemap, branch in zip(sitemaps, _branches([sitemap.depth for sitemap in sitemaps])):
        if as_json:
            print_json(sitemap)
            continue
        facts = []
        if sitemap.format:
            noun = "sitemap" if FORMATS[sitemap.format].is_index else "URL"
            facts.append(
                f"{sitemap.format}, {counted(sitemap.entries, noun)}, {sized(sitemap.size)}"
            )
        if sitemap.error:
            facts.append(coloured("failed:", "error") + " " + shown(sitemap.error, 300))
        click.echo(f"{branch}{shown(sitemap.source, 300)}  {'; '.join(facts)}")


def _branches(depths: list[int]) -> list[str]:
    """The lines that lead to each row. Going backwards tells whether a sibling follows."""
    branches = []
    later = set[int]()
    for depth in reversed(depths):
        trunk = "".join("│  " if level in later else "   " for level in range(1, depth))
        fork = "├─ " if depth in later else "└─ "
        branches.append(trunk + fork if depth else "")
        later = {level for level in later if level < depth} | {depth}
    return branches[::-1]
