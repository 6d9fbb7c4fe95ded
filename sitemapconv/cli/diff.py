"""`sitemapconv diff`."""

import sys
from itertools import islice
from typing import Any

import click

from ..diff import result as library
from ..diff.change import CHANGE_LAYOUT
from ..output.rows import ENCODERS, rows_format
from ..wording import counted, printable, shown
from .command import command
from .options import Option, file_option, format_option
from .sources import as_source
from .terminal import (
    EXIT_CHECK_FAILED,
    EXIT_DONE,
    Console,
    print_message,
    refuse_binary_on_a_terminal,
)

_ON_A_TERMINAL = 15
_FAIL_ON = "Exit with 1 only for this kind of change. Repeatable."


@command(
    click.Argument(["old"], type=click.Path(readable=False)),
    click.Argument(["new"], type=click.Path(readable=False)),
    format_option("Output", "-t --to format", "txt (the default), jsonl, csv or xlsx.", ENCODERS),
    file_option("Output", "-o --output", "The file for the changes. Its name gives the format."),
    file_option("Output", "--html", "Also write a self-contained report."),
    Option("Output", "--fail-on", _FAIL_ON, type=click.Choice(library.KINDS), multiple=True),
    idle="skip_old_sitemaps unique sort",
)
def diff(
    console: Console,
    options: dict[str, Any],
    old: str,
    new: str,
    format: str | None,
    output: str | None,
    html: str | None,
    fail_on: tuple[str, ...],
) -> int:
    """List the URLs that were added, removed or changed between two sources.

    Only fields that both formats can hold are compared, and --rewrite applies to OLD. Exits with
    0 if nothing differs, 1 if something does, and 3 if either side is incomplete.

    \b
    Examples:
      sitemapconv diff last-week.jsonl.gz example.com --html changes.html
      sitemapconv diff old.xml new/sitemap.xml --rewrite https://old.example https://new.example
    """
    is_for_a_person = not (format or output or console.verbose) and sys.stdout.isatty()
    format = format or (rows_format(output) if output else "txt")
    if not output:
        refuse_binary_on_a_terminal(format)
    with console.progress() as on_progress:
        options |= {"format": options.pop("source_format", None), "on_progress": on_progress}
        result = library.diff(as_source(old), as_source(new), **options)
    chunks = ENCODERS[format](result, CHANGE_LAYOUT)
    reports = result.old_report, result.new_report
    if output:
        console.save(output, chunks, *reports)
    elif is_for_a_person:
        _show_some(result)
    else:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.flush()
    if html:
        console.save(html, [result.html().encode(errors="replace")], *reports)
    if not console.quiet:
        _sum_up(result)
    status = console.print_reports(*reports, losses=False)
    has_failed = any(getattr(result, kind) for kind in fail_on) if fail_on else bool(result)
    return status or (EXIT_CHECK_FAILED if has_failed else EXIT_DONE)


def _show_some(result: library.Diff) -> None:
    for kind in library.KINDS:
        for change in result.changes(kind, _ON_A_TERMINAL):
            click.echo(printable(CHANGE_LAYOUT.line(change)))
        if (more := getattr(result, kind) - _ON_A_TERMINAL) > 0:
            click.echo(f"  and {more:,} more {kind}; -v or a pipe lists them all")


def _sum_up(result: library.Diff) -> None:
    if sections := result.sections[:10]:
        names = [shown(section.name, 40) for section in sections]
        width, about = max(*map(len, names), 7), " (approximate)" if result.approximate else ""
        print_message(
            None, f"{'section':{width}} {'added':>9} {'removed':>9} {'changed':>9}{about}"
        )
        for name, s in zip(names, sections):
            print_message(None, f"{name:{width}} {s.added:9,} {s.removed:9,} {s.changed:9,}")
    fields = ", ".join(f"{name} {count:,}" for name, count in result.fields.most_common())
    counts = f"{result.added:,} added, {result.removed:,} removed, {result.changed:,} changed"
    counts = counts + (fields and f" ({fields})") if result else "no differences"
    print_message(None, f"{counts}, {counted(result.unchanged, 'URL')} unchanged")
    if result.dates_moved_in_bulk:
        cause = "most dates moved, as when a site stamps every page"
        print_message("note", f"{cause}; --drop lastmod ignores them")
    for change in islice((c for c in result if c.collides_with) if result.collisions else (), 10):
        both = f"{change.collides_with} and {change.loc} are rewritten to one URL"
        print_message("warning", f"{both}, so one of them is lost")
    if result.unknown:
        cause = "as the other side has skipped entries or unread sitemaps"
        print_message("warning", f"{counted(result.unknown, 'URL')} could not be compared, {cause}")
