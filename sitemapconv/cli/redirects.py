"""`sitemapconv redirects`."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any, get_args

import click

from ..diagnostics.report import Report
from ..output.rows import ENCODERS, rows_format
from ..redirects import result as library
from ..redirects.rows import REDIRECT_LAYOUT, Match
from ..redirects.servers import SERVERS
from ..wording import counted, shown
from .command import command
from .options import file_option, format_option
from .sources import as_source
from .terminal import (
    EXIT_CHECK_FAILED,
    EXIT_DONE,
    EXIT_INCOMPLETE,
    Console,
    print_message,
    refuse_binary_on_a_terminal,
)

_MOST_NAMED = 10
_SAVED = ("counts", "rules", "collisions", "chains", "loops", "missing")
_FORMATS = f"{', '.join(ENCODERS)} to review (txt by default); {', '.join(SERVERS)} to serve."


@command(
    click.Argument(["old"], type=click.Path(readable=False), required=False),
    click.Argument(["new"], type=click.Path(readable=False), required=False),
    file_option("After the launch", "--verify", "Request each old URL of this map, and check it."),
    format_option("Output", "-t --to format", _FORMATS, [*ENCODERS, *SERVERS]),
    file_option("Output", "-o --output", "The file to write. Its name gives a format to review."),
    idle="skip_old_sitemaps unique jobs",
)
def redirects(
    console: Console,
    options: dict[str, Any],
    old: str,
    new: str,
    verify: str | None,
    format: Any,
    output: str | None,
) -> int:
    """Find where each URL of an old site is on the new one, and write the redirects.

    Each old URL is same, given, sure, likely or none. The filters apply to OLD; --map and the
    rewrite rules give targets. Exits with 0 if no row is likely or none, 1 if any is or if the
    server's format cannot express it, and 3 if either side is incomplete.

    \b
    Examples:
      sitemapconv redirects old.jsonl.gz https://new.example -o map.xlsx
      sitemapconv redirects old.jsonl.gz https://new.example --map map.xlsx -t nginx
      sitemapconv redirects --verify map.xlsx
    """
    format = format or (rows_format(output, *SERVERS) if output else "txt")
    if not output and format in ENCODERS:
        refuse_binary_on_a_terminal(format)
    if verify and (old or format in SERVERS):
        raise click.UsageError("--verify takes only a map, and writes rows to review")
    if verify:
        return _verify(console, options, verify, format, output)
    if not new:
        raise click.UsageError("name the OLD and the NEW site, or a map with --verify")
    with console.progress() as on_progress:
        options |= {"format": options.pop("source_format", None), "on_progress": on_progress}
        result = library.redirects(as_source(old), as_source(new), **options)
    file = result.for_server(format) if format in SERVERS else None
    chunks = [file.text.encode()] if file else ENCODERS[format](result, REDIRECT_LAYOUT)
    reports = result.old_report, result.new_report
    console.write(output, chunks, *reports)
    unwritten = file.unwritten if file else {}
    if not console.quiet:
        _sum_up(result, console)
        lines = [f"{url}: {why}" for url, why in unwritten.items()]
        _name(console, "warning", f"redirects that {format} cannot express", lines)
        if file:
            _say_left_out(result, file.written)
    found = {name: getattr(result, name) for name in _SAVED}
    status = console.print_reports(*reports, losses=False, **found, unwritten=unwritten)
    return status or (EXIT_DONE if result.ok and not unwritten else EXIT_CHECK_FAILED)


def _verify(
    console: Console, options: dict[str, Any], table: str, format: str, output: str | None
) -> int:
    from ..redirects.verify import FAULT_LAYOUT, verify_redirects

    options.pop("source_format", None)
    with console.progress():
        result = verify_redirects(table, **options, on_pages=console.count_pages)
    unchecked = result.counts["unchecked"]
    console.write(output, ENCODERS[format](result, FAULT_LAYOUT), complete=not unchecked)
    console.save_report(Report(), entries=result.requested, faults=result.counts)
    if not console.quiet:
        if result.without_target:
            print_message(
                "note", f"left out {counted(result.without_target, 'row')} without a target"
            )
        counts = [("right", result.requested - result.counts.total()), *result.counts.items()]
        parts = ", ".join(f"{count:,} {kind}" for kind, count in counts)
        print_message(None, f"{counted(result.requested, 'old URL')}: {parts}")
    if result.counts.total() > unchecked:
        return EXIT_CHECK_FAILED
    return EXIT_INCOMPLETE if unchecked else EXIT_DONE


def _name(console: Console, level: str, heading: str, lines: Collection[str]) -> None:
    if lines:
        print_message(level, f"{heading} ({len(lines):,}):")
    for line in islice(lines, None if console.verbose else _MOST_NAMED):
        print_message(None, f"  {line if console.verbose else shown(line, 300)}")
    if len(lines) > _MOST_NAMED and not console.verbose:
        print_message(None, f"  and {len(lines) - _MOST_NAMED:,} more; -v lists them all")


def _arrows(paths: Iterable[Iterable[str]]) -> list[str]:
    return list(map(" -> ".join, paths))


def _sum_up(result: library.Redirects, console: Console) -> None:
    rules = [f"{rule}: {counted(count, 'URL')}" for rule, count in result.rules.items()]
    collisions = [f"{new} <- {' '.join(olds)}" for new, olds in result.collisions.items()]
    missing = _arrows(result.missing.items())
    _name(console, "note", "rules that the matches follow", rules)
    _name(console, "note", "collisions, where several old URLs go to one page", collisions)
    _name(console, "note", "chains, each now a single redirect", _arrows(result.chains))
    _name(console, "warning", "loops", _arrows(result.loops))
    _name(console, "warning", "given targets that were not found on the new site", missing)
    counts = ", ".join(f"{result.counts[match]:,} {match}" for match in get_args(Match))
    print_message(None, f"{counted(len(result), 'old URL')}: {counts}")


def _say_left_out(result: library.Redirects, written: int) -> None:
    counts = result.counts
    left_out = f"{counts['likely']:,} likely, {counts['none']:,} none and {counts['same']:,} same"
    print_message(None, f"wrote {counted(written, 'redirect')}; left out {left_out}")
    if moved := sum(row.reason == "same path" for row in result):
        advice = "redirect the rest of the old host as a whole, or give the hosts with --rewrite"
        print_message("warning", f"{moved:,} same changed only in host or scheme; {advice}")
