"""`sitemapconv redirects`."""

import os
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any, get_args

import click

from ..formats import FORMATS
from ..jobs.redirects import result as library
from ..jobs.redirects.rows import Match
from ..jobs.redirects.servers import SERVERS, ServerFile
from ..model.wording import counted, shown
from ..options import RedirectsOptions
from ..output.rows import ROW_FORMATS
from .command import command
from .console import Console
from .options import ALLOW_INCOMPLETE, FileName, Option, rows_options
from .sources import as_source
from .terminal import EXIT_CHECK_FAILED, EXIT_DONE, EXIT_INCOMPLETE

_MOST_NAMED = 10
_SAVED = ("counts", "traffic", "rules", "collisions", "chains", "loops", "dead_ends", "missing")
# The summary has the other matches only if a row does.
_ALWAYS_COUNTED = ("same", "given", "sure", "likely", "none")
_FORMATS = (*ROW_FORMATS, *SERVERS)
_TO = f"{', '.join(ROW_FORMATS)} to review (txt by default); {', '.join(SERVERS)} to serve."


def _files_option(section: str, names: str, help: str) -> Option:
    text = f"{help} Repeatable."
    return Option(section, names, text, type=FileName(), metavar="FILE", multiple=True)


@command(
    click.Argument(
        ["sources"],
        nargs=-1,
        type=FileName(),
        metavar="[OLD... NEW]",
        callback=lambda context, parameter, words: list(map(as_source, words)),
    ),
    _files_option("Old URLs", "--map maps", "A reviewed map, whose rows beat what is inferred."),
    _files_option("Old URLs", "--traffic", "A table of URLs with clicks, sessions or hits."),
    _files_option(
        "After the launch", "--verify", "Request each old URL of this map, and check it."
    ),
    *rows_options(_FORMATS, _TO, "redirects"),
    ALLOW_INCOMPLETE,
    takes=RedirectsOptions,
    common="maps traffic verify to output base_url crawl rewrite",
    without="map",
)
def redirects(
    console: Console,
    options: dict[str, Any],
    sources: list[Any],
    maps: tuple[str, ...],
    traffic: tuple[str, ...],
    verify: tuple[str, ...],
) -> int:
    """
    \b
    Examples:
      sitemapconv redirects old.jsonl.gz crawl.xlsx https://new.example -o map.xlsx
      sitemapconv redirects --map map.xlsx -t nginx
      sitemapconv redirects --verify map.xlsx https://new.example

    Find where each URL of an old site is on the new one, and write the redirects.

    Each old URL is same, given, sure, likely or none. The filters apply to OLD; --map and the
    rewrite rules give targets. Exits with 0 if no row is likely or none, 1 if any is or if the
    server's format cannot express it, and 3 if either side is incomplete.
    """
    format: Any = console.choose_format(_FORMATS)
    # A map may be written over itself, as its rows are kept, and so is a copy of the file.
    is_map_again = not verify and format in FORMATS and FORMATS[format].is_snapshot
    _refuse_to_replace(console.output, *traffic, *verify, *(() if is_map_again else maps))
    _refuse_to_replace(console.report_path, *traffic, *verify, *maps)
    *olds, new = sources or [None]
    if verify:
        if options.pop("drop", None):
            raise click.UsageError("--drop does not apply to --verify")
        if olds or traffic or format in SERVERS:
            raise click.UsageError("--verify takes only maps and NEW, and writes rows to review")
        return _verify(console, options, [*verify, *maps], new, format)
    if not (olds or (new and traffic) or (maps and not new)):
        raise click.UsageError("name the OLD and the NEW site, or a map with --map or --verify")
    old = [one for source in olds for one in (source if isinstance(source, list) else [source])]
    options["map"] = list(maps)
    with console.progress() as progress:
        result = library.redirects(old, new, traffic=traffic, **options, **progress)
    reports = result.old_report, result.new_report
    file = result.for_server(format) if format in SERVERS else None
    data = file.text.encode() if file else result.for_review(format)
    console.write([data], *reports, may_be_edited=not file)
    _sum_up(console, result)
    if file:
        _say_left_out(console, result, file, format)
    unwritten = file.unwritten if file else {}
    found = {name: getattr(result, name) for name in _SAVED}
    status = console.print_reports(*reports, **found, unwritten=unwritten)
    return status or (EXIT_DONE if result.ok and not unwritten else EXIT_CHECK_FAILED)


def _refuse_to_replace(output: str | None, *inputs: str) -> None:
    if output and os.path.realpath(output) in map(os.path.realpath, inputs):
        raise click.UsageError(f"{output} is read by this run, so it cannot be written")


def _verify(
    console: Console, options: dict[str, Any], maps: list[str], new: Any, format: str
) -> int:
    from ..jobs.redirects.verify import FAULT_LAYOUT, verify_redirects

    with console.progress() as progress:
        result = verify_redirects(maps, new, **options, **progress)
    unchecked, report = result.counts["unchecked"], result.new_report
    console.write(FAULT_LAYOUT.encode(result, format), report, complete=not unchecked)
    status = console.print_reports(report, entries=result.requested, faults=result.counts)
    if result.without_target:
        console.say(f"left out {counted(result.without_target, 'row')} without a rule", "note")
    right = result.requested + result.new_pages - result.counts.total()
    parts = ", ".join(f"{n:,} {kind}" for kind, n in [("right", right), *result.counts.items()])
    new_pages = f" and {counted(result.new_pages, 'new page')}" if result.new_pages else ""
    console.say(f"{counted(result.requested, 'old URL')}{new_pages}: {parts}")
    if result.counts.total() > unchecked:
        return EXIT_CHECK_FAILED
    return EXIT_INCOMPLETE if unchecked else status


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
    dead_ends = _arrows(result.dead_ends)
    _list(console, "warning", "redirects to a page that is gone, each now a 410", dead_ends)
    _list(console, "warning", "given targets that were not found on the new site", missing)
    counts = {match: result.counts[match] for match in get_args(Match)}
    parts = [f"{n:,} {match}" for match, n in counts.items() if n or match in _ALWAYS_COUNTED]
    console.say(f"{counted(len(result), 'old URL')}: {', '.join(parts)}")
    if result.redirected_share is not None:
        traffic, total = result.traffic, result.traffic.total()
        redirected = f"{result.redirected_share:.1%} of the traffic has a redirect"
        same = f"{traffic['same'] / total:.1%} keeps its path"
        to_review = f"{(traffic['likely'] + traffic['none']) / total:.1%} is still to review"
        console.say(f"{redirected}, {same}, and {to_review}")


def _say_left_out(
    console: Console, result: library.Redirects, file: ServerFile, server: str
) -> None:
    reasons = [f"{url}: {why}" for url, why in file.unwritten.items()]
    _list(console, "warning", f"redirects that {server} cannot express", reasons)
    counts = result.counts
    left_out = f"{counts['likely']:,} likely, {counts['none']:,} none and {result.staying:,} same"
    console.say(f"wrote {counted(file.written, 'redirect')}; left out {left_out}")
    if counts["likely"]:
        console.say("to accept a likely row of a map, set its match to given", "note")
    if moved := result.on_another_host:
        change = f"only the scheme or www. changes for {counted(moved, 'page')}"
        console.say(f"{change}; have the server redirect the whole site for that", "warning")
