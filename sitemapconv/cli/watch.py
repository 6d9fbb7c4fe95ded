"""`sitemapconv watch`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

import click

from ..formats import FORMATS
from ..jobs.serving import iter_bytes
from ..jobs.watch import watcher
from ..jobs.watch.history import SITE_CHANGE_LAYOUT, SiteChange
from ..jobs.watch.state import SiteRow
from ..model.changes import KINDS
from ..model.diagnostics.problems import EFFECTS, LOSING
from ..model.entries import Entry, FeedInfo
from ..model.errors import WriteError
from ..model.wording import counted
from ..net.address import Address
from ..options import WatchOptions
from ..output.rows import ROW_FORMATS
from .command import command
from .console import Console
from .options import HTML, SITES, Option, file_option, rows_options
from .site_list import MalformedLine, read_site_list, site_address
from .terminal import EXIT_DONE, EXIT_INCOMPLETE, prepare_stdout, print_message

_FORMATS = (*ROW_FORMATS, *(name for name, format in FORMATS.items() if format.is_feed))
_TO = "txt (the default), jsonl, csv or xlsx; or rss, atom or jsonfeed for the new pages."
# Every sitemap is read, so that the state stays whole. This option filters only the output.
_SITEMAPS = "Keep only changes in matching sitemaps. Repeatable."
_WATCHING = "Watching"


@command(
    click.Argument(["sites"], nargs=-1, metavar="SITE..."),
    file_option(_WATCHING, "--state", "The SQLite file that remembers the sites. Required."),
    SITES,
    Option(_WATCHING, "--only", "Only added, removed or changed.", metavar="KIND", multiple=True),
    Option(_WATCHING, "--history", "Fetch nothing, and list what earlier runs saw.", is_flag=True),
    *rows_options(_FORMATS, _TO, "changes"),
    HTML,
    Option("Filters", "--sitemaps", _SITEMAPS, metavar="PATTERN", multiple=True),
    takes=WatchOptions,
    common="state site_list only history to output html include exclude since max_time",
    without="format",
)
def watch(
    console: Console,
    options: dict[str, Any],
    sites: tuple[str, ...],
    state: str | None,
    site_list: str | None,
) -> int:
    """
    \b
    Examples:
      sitemapconv watch example.org example.net --state sites.db
      sitemapconv watch --sites sites.txt --state sites.db --html digest.html -o new.atom
      sitemapconv watch --state sites.db --history --since 30d

    List what is new on some sites since the last run.

    A site's first run is its baseline, and lists nothing. --max-time is for each site. Exits with
    0 if all sites were read, and 3 if any was not.
    """
    if not state:
        raise click.UsageError("name the file that remembers the sites, as in --state sites.db")
    format = console.choose_format(_FORMATS)
    named: dict[str, dict[str, str]] = {site_address(site): {} for site in sites}
    listed = read_site_list(site_list) if site_list else []
    named |= {site.url: dict(site.headers) for site in listed if isinstance(site, Address)}
    counts: Counter[str] = Counter()

    def counting(changes: Iterable[SiteChange]) -> Iterator[SiteChange]:
        for change in changes:
            counts[change.change] += 1
            yield change

    with ExitStack() as stack:
        with console.progress() as progress:
            run = watcher.watch(
                named, state=state, **options, on_progress=progress.get("on_progress")
            )
            for line in listed:
                if isinstance(line, MalformedLine):
                    run.refuse(line.name, line.reason)
            file = stack.enter_context(run.open())
            list(run.check(file))
        rows = run.sites(file)
        changes = counting(change for site in rows for change in run.changes(file, site))
        console.write_html(lambda: run.digest(file))
        if format in ROW_FORMATS:
            _deliver(console, SITE_CHANGE_LAYOUT.encode(changes, format))
        else:
            _deliver(console, _as_feed(run.feed_entries(file, changes), format, rows))
        with file.transaction():
            for site in rows:
                run.mark_delivered(file, site)
    _sum_up(console, run, counts, len(rows))
    return EXIT_DONE if run.complete else EXIT_INCOMPLETE


def _as_feed(entries: Iterator[Entry], format: Any, sites: list[SiteRow]) -> Iterator[bytes]:
    urls = [site.url for site in sites if site.is_stored]
    link = urls[0] if urls else None
    name = urls[0].partition("://")[2] if len(urls) == 1 else counted(len(urls), "site")
    feed = FeedInfo(f"New pages on {name}", link, f"The pages that have appeared on {name}.")
    return iter_bytes(entries, format, feed=feed, on_problem=lambda _: None)


def _deliver(console: Console, chunks: Iterable[bytes]) -> None:
    """Write the output whole, or raise. It replaces an old file even if a site has failed."""
    prepare_stdout(outlive_reader=False)
    try:
        console.write(chunks)
    except OSError as error:
        cause = f"the output could not be written ({error.strerror})"
        raise WriteError(f"{cause}, so the next run will list these changes again") from None


def _sum_up(console: Console, run: watcher.Watch, counts: Counter[str], sites: int) -> None:
    console.save_report(run.report)
    for site, error in run.results.items():
        if error:
            print_message(f"{site}: {error}", "error")
    wanted = EFFECTS if console.verbose else LOSING
    effects = tuple(effect for effect in wanted if effect != "unread")  # Those are printed above.
    for line in run.report.problems.sentences(effects, console.verbose):
        console.say(line, "warning")
    if run.baselines:
        first = f"this is the first run for {counted(len(run.baselines), 'site')}"
        console.say(f"{first}; later runs list what has changed since", "note")
    found = ", ".join(f"{counts[kind]:,} {kind}" for kind in KINDS if kind in run.history.kinds)
    failed = sum(map(bool, run.results.values()))
    unread = f"; {failed:,} could not be read in full" if failed else ""
    console.say(f"{found} on {counted(sites, 'site')}{unread}")
