"""`sitemapconv diff`."""

import sys
from itertools import islice
from typing import Any

import click

from ..html.names import decoded
from ..jobs.diff import result as library
from ..model.changes import KINDS
from ..model.wording import counted, printable, shown
from ..options import DiffOptions
from ..output.changes import CHANGE_LAYOUT
from ..output.rows import ROW_FORMATS
from .command import command
from .console import Console
from .options import ALLOW_INCOMPLETE, HTML, Option, rows_options
from .sources import old_and_new
from .terminal import EXIT_CHECK_FAILED, EXIT_DONE

_ON_A_TERMINAL = 15
_MOST_SECTIONS = 10
_MOST_COLLISIONS = 10
_FAIL_ON = "Exit with 1 only for this kind of change. Repeatable."


@command(
    *old_and_new(),
    *rows_options(ROW_FORMATS, "txt (the default), jsonl, csv or xlsx.", "changes"),
    HTML,
    Option("Output", "--fail-on", _FAIL_ON, type=click.Choice(KINDS), multiple=True),
    ALLOW_INCOMPLETE,
    takes=DiffOptions,
    common="to output html fail_on rewrite include exclude drop",
)
def diff(
    console: Console, options: dict[str, Any], old: Any, new: Any, fail_on: tuple[str, ...]
) -> int:
    """
    \b
    Examples:
      sitemapconv diff last-week.jsonl.gz example.com --html changes.html
      sitemapconv diff old.xml new/sitemap.xml --rewrite https://old.example https://new.example

    List the URLs that were added, removed or changed between two sources.

    Only fields that both formats can hold are compared, and --rewrite applies to OLD. Exits with
    0 if nothing differs, 1 if something does, and 3 if either side is incomplete.
    """
    format = console.choose_format(ROW_FORMATS)
    with console.progress() as progress:
        result = library.diff(old, new, **options, **progress)
    reports = result.old_report, result.new_report
    if console.wants_rows or console.verbose or not sys.stdout.isatty():
        console.write(CHANGE_LAYOUT.encode(result, format), *reports)
    else:
        _show_some(result)
    console.write_html(result.html, *reports)
    _sum_up(console, result)
    status = console.print_reports(*reports)
    has_failed = any(getattr(result, kind) for kind in fail_on) if fail_on else bool(result)
    return status or (EXIT_CHECK_FAILED if has_failed else EXIT_DONE)


def _show_some(result: library.Diff) -> None:
    for kind in KINDS:
        for change in result.changes(kind, _ON_A_TERMINAL):
            click.echo(printable(CHANGE_LAYOUT.line(change)))
        if (more := getattr(result, kind) - _ON_A_TERMINAL) > 0:
            click.echo(f"  and {more:,} more {kind}; -v or a pipe lists them all")


def _section_lines(result: library.Diff) -> list[str]:
    """A table of the sections that have changed the most."""
    from rich.console import Console as RichConsole
    from rich.table import Column, Table
    from rich.text import Text

    title = "section (approximate)" if result.approximate else "section"
    counts = (Column(kind, justify="right") for kind in KINDS)
    table = Table(title, *counts, box=None, pad_edge=False)
    for section in result.sections[:_MOST_SECTIONS]:
        name = Text(shown(decoded(section.name), 40))  # rich takes nothing in a Text for markup.
        table.add_row(name, *(f"{getattr(section, kind):,}" for kind in KINDS))
    lines = RichConsole(width=120, legacy_windows=False).render_lines(table, pad=False)
    return ["".join(segment.text for segment in line) for line in lines]


def _sum_up(console: Console, result: library.Diff) -> None:
    if result.sections and not console.quiet:
        for line in _section_lines(result):
            console.say(line)
    fields = ", ".join(f"{name} {count:,}" for name, count in result.fields.most_common())
    counts = f"{result.added:,} added, {result.removed:,} removed, {result.changed:,} changed"
    if not result:
        counts = "no differences" if result.complete else "no differences in what was read"
    elif fields:
        counts += f" ({fields})"
    console.say(f"{counts}, {counted(result.unchanged, 'URL')} unchanged")
    if result.stamped:
        dates = f"the new date of {counted(result.stamped, 'URL')}"
        console.say(
            f"{dates} is only the time when the sitemap was built, and is no change", "note"
        )
    if result.dates_moved_in_bulk:
        cause = "most dates moved, as when a site stamps every page"
        console.say(f"{cause}; --drop lastmod ignores them", "note")
    if result.collisions:
        colliding = (change for change in result if change.collides_with)
        for change in islice(colliding, _MOST_COLLISIONS):
            both = f"{change.collides_with} and {change.loc} are rewritten to one URL"
            console.say(f"{both}, so one of them is lost", "warning")
    if result.unknown:
        cause = "as the other side has skipped entries or unread sitemaps"
        console.say(f"{counted(result.unknown, 'URL')} could not be compared, {cause}", "warning")
