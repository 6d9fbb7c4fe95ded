"""`sitemapconv diff`."""

import os
import sys
from typing import Any

import click

from ..diff import result as library
from ..diff.rows import encode_changes
from ..errors import OptionError
from ..output.files import Output, check_writable, is_device, replace_file
from ..output.names import partial_name, split_name
from ..wording import counted, shown
from .options import Option, command
from .sources import as_source
from .terminal import DONE, SAID_NO, Voice, say

_ON_A_TERMINAL = 15
_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".txt": "txt", ".diff": "txt"}


@command(
    click.Argument(["old"], type=click.Path(readable=False)),
    click.Argument(["new"], type=click.Path(readable=False)),
    Option(
        "Output",
        "-t --to format",
        "txt (the default), jsonl or csv.",
        type=click.Choice(["txt", "jsonl", "csv"]),
        metavar="FORMAT",
    ),
    Option(
        "Output",
        "-o --output",
        "Write the changes to a file, in the format that its name says.",
        type=click.Path(),
        metavar="FILE",
    ),
    Option(
        "Output", "--html", "Also write a self-contained report.", type=click.Path(), metavar="FILE"
    ),
)
def diff(
    voice: Voice,
    options: dict[str, Any],
    old: str,
    new: str,
    format: str | None,
    output: str | None,
    html: str | None,
) -> int:
    """List the URLs that were added, removed or changed between two sources.

    Only fields that both formats can hold are compared, and --rewrite applies to OLD. Exits with
    0 if nothing differs, 1 if something does, and 3 if either side is incomplete.

    \b
    Examples:
      sitemapconv diff last-week.jsonl.gz example.com --html changes.html
      sitemapconv diff old.xml new/sitemap.xml --rewrite https://old.example https://new.example
    """
    _, suffix, gz = split_name(output or "")
    format = format or _BY_SUFFIX.get(suffix.lower())
    if output and not format and not is_device(output):
        raise OptionError("the name gives no format; choose txt, jsonl or csv with -t", output)
    for path in filter(None, (output, html)):
        check_writable(path)
    with voice.progress() as on_progress:
        result = library.diff(
            as_source(old),
            as_source(new),
            format=options.pop("source_format", None),
            on_progress=on_progress,
            **options,
        )
    if output:
        if os.path.isfile(output) and (result.old_report.unread or result.new_report.unread):
            kept, output = output, partial_name(output)
            say(
                "warning",
                f"{kept} was not replaced, because the result is incomplete: see {output}",
            )
        replace_file(output, encode_changes(result, format or "txt"), gzip=bool(gz))
    elif format is None and sys.stdout.isatty() and not voice.verbose:
        _show_some(result)
    else:
        out = Output(sys.stdout.buffer, gzip=False)
        for chunk in encode_changes(result, format or "txt"):
            out.write(chunk)
    if html:
        replace_file(html, [result.html().encode(errors="replace")])
    if not voice.quiet:
        _sum_up(result)
    return voice.tell(result.old_report, result.new_report, losses=False) or (
        SAID_NO if result else DONE
    )


def _show_some(result: library.Diff) -> None:
    for kind in library.KINDS:
        for chunk in encode_changes(result.changes(kind, _ON_A_TERMINAL), "txt"):
            click.echo(chunk.decode(), nl=False)
        if (more := getattr(result, kind) - _ON_A_TERMINAL) > 0:
            click.echo(f"  and {more:,} more {kind}; -v or a pipe lists them all")


def _sum_up(result: library.Diff) -> None:
    if sections := result.sections[:10]:
        names = [shown(section.name, 40) for section in sections]
        width = max(*map(len, names), 7)
        say(
            None,
            f"{'section':{width}} {'added':>9} {'removed':>9} {'changed':>9}"
            + " (approximate)" * result.approximate,
        )
        for name, s in zip(names, sections):
            say(None, f"{name:{width}} {s.added:9,} {s.removed:9,} {s.changed:9,}")
    fields = ", ".join(f"{name} {count:,}" for name, count in result.fields.most_common())
    counts = (
        f"{result.added:,} added, {result.removed:,} removed, "
        f"{result.changed:,} changed{fields and f' ({fields})'}"
    )
    say(
        None,
        f"{counts if result else 'no differences'}, {counted(result.unchanged, 'URL')} unchanged",
    )
    if result.dates_moved_in_bulk:
        say(
            "note",
            "most dates moved, as when a site stamps every page; --drop lastmod ignores them",
        )
    if result.unknown:
        say(
            "warning",
            f"{counted(result.unknown, 'URL')} could not be compared, "
            "as a sitemap was unreadable on the other side",
        )
