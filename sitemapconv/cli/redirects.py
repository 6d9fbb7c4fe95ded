"""`sitemapconv redirects`."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any, get_args

import click

from ..jobs.redirects import result as library
from ..jobs.redirects.rows import REDIRECT_LAYOUT, Match
from ..jobs.redirects.servers import SERVERS, ServerFile
from ..model.diagnostics.report import Report
from ..model.wording import counted, shown
from ..output.rows import ROW_FORMATS
from .command import command
from .console import Console
from .options import ALLOW_INCOMPLETE, file_option, rows_options
from .sources import old_and_new
from .terminal import EXIT_CHECK_FAILED, EXIT_DONE, EXIT_INCOMPLETE

_MOST_NAMED = 10
_SAVED = ("counts", "rules", "collisions", "chains", "loops", "missing")
_FORMATS = (*ROW_FORMATS, *SERVERS)
_TO = f"{', '.join(ROW_FORMATS)} to review (txt by default); {', '.join(SERVERS)} to serve."


@command(
    *old_and_new(required=False),
    file_option("After the launch", "--verify", "Request each old URL of this map, and check it."),
    *rows_options(_FORMATS, _TO, "redirects"),
    ALLOW_INCOMPLETE,
    without="skip_old_sitemaps jobs",
    unlisted="unique",
)
def redirects(
    console: Console, options: dict[str, Any], old: Any, new: Any, verify: str | None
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
    format: Any = console.choose_format(_FORMATS)
    if verify and (old or format in SERVERS):
        raise click.UsageError("--verify takes only a map, and writes rows to review")
    if verify:
        return _verify(console, options, verify, format)
    if not new:
        raise click.UsageError("name the OLD and the NEW site, or a map with --verify")
    with console.progress() as progress:
        result = library.redirects(old, new, **options, **progress)
    reports = result.old_report, result.new_report
    file = result.for_server(format) if format in SERVERS else None
    chunks = [file.text.encode()] if file else REDIRECT_LAYOUT.encode(result, format)
    console.write(chunks, *reports, may_be_edited=not file)
    _sum_up(console, result)
    if file:
        _say_left_out(console, result, file, format)
    unwritten = file.unwritten if file else {}
    found = {name: getattr(result, name) for name in _SAVED}
    status = console.print_reports(*reports, **found, unwritten=unwritten)
    return status or (EXIT_DONE if result.ok and not unwritten else EXIT_CHECK_FAILED)


def _verify(console: Console, options: dict[str, Any], table: str, format: str) -> int:
    from ..jobs.redirects.verify import FAULT_LAYOUT, verify_redirects

    options.pop("format", None)
    with console.progress() as progress:
        result = verify_redirects(table, **options, **progress)
    unchecked = result.counts["unchecked"]
    console.write(FAULT_LAYOUT.encode(result, format), complete=not unchecked)
    console.save_report(Report(), entries=result.requested, faults=result.counts)
    if result.without_target:
        console.say(f"left out {counted(result.without_target, 'row')} without a target", "note")
    counts = [("right", result.requested - result.counts.total()), *result.counts.items()]
    parts = ", ".join(f"{count:,} {kind}" for kind, count in counts)
    console.say(f"{counted(result.requested, 'old URL')}: {parts}")
    if result.counts.total() > unchecked:
        return EXIT_CHECK_FAILED
    return EXIT_INCOMPLETE if unchecked else EXIT_DONE


def _list(console: Console, level: str, heading: str, lines: Collection[str]) -> None:
    if lines:
        console.say(f"{heading} ({len(lines):,}):", level)
    for line in islice(lines, None if console.verbose else _MOST_NAMED):
        console.say(f"  {line if console.verbose else shown(line, 300)}")
    if len(lines) > _MOST_NAMED and not console.verbose:
        console.say(f"  and {len(lines) - _MOST_NAMED:,} more; -v lists them all")


def _arrows(paths: Iterable[Iterable[str]]) -> list[str]:
    return list(map(" -> ".join, paths))


def _sum_up(console: Console, result: library.Redirects) -> None:
    rules = [f"{rule}: {counted(count, 'URL')}" for rule, count in result.rules.items()]
    collisions = [f"{new} <- {' '.join(olds)}" for new, olds in result.collisions.items()]
    missing = _arrows(result.missing.items())
    _list(console, "note", "rules that the matches follow", rules)
    _list(console, "note", "collisions, where several old URLs go to one page", collisions)
    _list(console, "note", "chains, each now a single redirect", _arrows(result.chains))
    _list(console, "warning", "loops", _arrows(result.loops))
    _list(console, "warning", "given targets that were not found on the new site", missing)
    counts = ", ".join(f"{result.counts[match]:,} {match}" for match in get_args(Match))
    console.say(f"{counted(len(result), 'old URL')}: {counts}")


def _say_left_out(
    console: Console, result: library.Redirects, file: ServerFile, server: str
) -> None:
    reasons = [f"{url}: {why}" for url, why in file.unwritten.items()]
    _list(console, "warning", f"redirects that {server} cannot express", reasons)
    counts = result.counts
    left_out = f"{counts['likely']:,} likely, {counts['none']:,} none and {counts['same']:,} same"
    console.say(f"wrote {counted(file.written, 'redirect')}; left out {left_out}")
    if moved := sum(row.reason == "same path" for row in result):
        advice = "redirect the rest of the old host as a whole, or give the hosts with --rewrite"
        console.say(f"{moved:,} same changed only in host or scheme; {advice}", "warning")
