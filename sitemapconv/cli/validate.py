"""`sitemapconv validate`."""

import sys
from contextlib import closing
from itertools import chain
from typing import Any

import click

from ..jobs.validate import validator as library
from ..jobs.validate.audit import Overlap
from ..jobs.validate.finding import Finding
from ..jobs.validate.findings import Validation
from ..jobs.validate.rows import LAYOUTS, as_line
from ..model.diagnostics.catalogue import CATALOGUE
from ..model.wording import counted
from ..options import ValidateOptions
from ..values.spool import Spool
from .command import command
from .console import Console
from .options import ALLOW_INCOMPLETE, HTML, SITES, Amount, Option, file_option, rows_options
from .sources import SOURCES
from .terminal import EXIT_CHECK_FAILED, EXIT_DONE, EXIT_INCOMPLETE, coloured, print_json

_SHOWN_FOR_EACH_CODE = 3
_MOST_SHOWN_FOR_A_CODE = 10
_IGNORE = "Leave out the findings with this code. Repeatable."
_BASELINE = "The findings of an earlier run. Only new ones fail this run."
_SAMPLE = "Fetch only so many pages, spread over the sections."
_NO_ORPHANS = (
    "orphans are reported only from a complete crawl; "
    "if a page always answers 500, give these findings as --baseline, or --exclude the page"
)


@command(
    SOURCES,
    SITES,
    Option("Checks", "--pages", "Also fetch and check every listed page.", is_flag=True),
    Option("Checks", "--sample", _SAMPLE, type=Amount()),
    Option("Checks", "--min-urls", "Fail if there are fewer URLs.", type=Amount()),
    file_option("Checks", "--robots", "The robots.txt to use in place of the site's own."),
    file_option("Checks", "--baseline", _BASELINE),
    Option("Checks", "--ignore", _IGNORE, multiple=True, metavar="CODE"),
    *rows_options(LAYOUTS, "txt, jsonl, csv, xlsx or github.", "findings"),
    Option("Output", "--json as_json", "Print each finding as a line of JSON.", is_flag=True),
    HTML,
    ALLOW_INCOMPLETE,
    takes=ValidateOptions,
    common="pages sample crawl baseline ignore robots to output html base_url mirror strict",
)
def validate(console: Console, options: dict[str, Any], sources: list[Any], as_json: bool) -> int:
    """
    \b
    Examples:
      sitemapconv validate example.com --crawl -o issues.xlsx --html audit.html
      sitemapconv validate public/sitemap.xml --baseline known.csv

    Check sitemaps and feeds as a search engine would. Exits with 1 on errors, and with --strict
    on warnings too, or else with 3 if something could not be checked.
    """
    format = console.choose_format(LAYOUTS)
    prints_rows = console.wants_rows and console.to_stdout
    if as_json and prints_rows:
        raise click.UsageError("--json and -t both print the findings; choose one, or add -o")
    with closing(Spool[list[Finding]](1000)) as spool:

        def take(finding: Finding) -> None:
            if as_json:
                print_json(finding)
            if console.wants_rows:
                spool.add([finding])

        options["on_finding"] = take if as_json or console.wants_rows else None
        with console.progress(is_printing=as_json) as progress:
            result = library.validate(sources, **options, **progress)
        if console.wants_rows:
            console.write(LAYOUTS[format].encode(chain.from_iterable(spool), format), result.report)
    console.write_html(result.html, result.report)
    saved = {"finding_counts": result.counts, "findings": result.findings}
    if result.has_baseline:
        saved |= {"fixed": result.fixed, "not_rechecked": result.not_rechecked}
    console.save_report(result.report, **saved)
    if not (as_json or prints_rows):
        _show(console, result)
    sys.stdout.flush()
    _sum_up(console, result)
    if result.failed:
        return EXIT_CHECK_FAILED
    return EXIT_DONE if result.ok else EXIT_INCOMPLETE


def _sum_up(console: Console, result: Validation) -> None:
    if result.unchecked:
        unchecked = f"{counted(result.unchecked, 'page')} could not be checked"
        console.say(f"the result is incomplete: {unchecked}", "warning")
    if result.pages_in_outage:
        outage = f"the server seems to have been down for {counted(result.pages_in_outage, 'page')}"
        console.say(f"the result is incomplete: {outage}", "warning")
    if result.had_outage:
        console.say("the result is incomplete: a sitemap could not be fetched", "warning")
    found = f"{counted(result.errors, 'error')}, {counted(result.warnings, 'warning')}"
    read = f"{counted(result.entries, 'URL')} of {counted(result.sitemaps, 'document')}"
    pages = "the pages were not fetched (see --pages)"
    if result.pages is not None:
        pages = f"{counted(result.pages, 'page')} checked"
    console.say(f"{found} in {read}; {pages}")
    if result.overlap:
        console.say(_overlap(result.overlap))
        if not result.overlap.is_complete:
            console.say(_NO_ORPHANS, "note")
    if result.has_baseline:
        console.say(_changes(result))


def _overlap(overlap: Overlap) -> str:
    both = f"{counted(overlap.listed_and_linked, 'page')} listed and linked"
    text = f"{both}, {overlap.only_listed:,} only listed, {overlap.only_linked:,} only linked"
    return text if overlap.is_complete else f"{text}; the crawl is incomplete"


def _changes(result: Validation) -> str:
    known = result.errors + result.warnings - result.new_errors - result.new_warnings
    parts = [counted(result.new_errors, "new error"), counted(result.new_warnings, "new warning")]
    parts += [f"{known:,} known", f"{len(result.fixed):,} fixed"]
    if result.not_rechecked:
        parts.append(f"{len(result.not_rechecked):,} not checked again")
    return "since the baseline: " + ", ".join(parts)


def _show(console: Console, result: Validation) -> None:
    """A few findings of each code. Those that the baseline has too are shown only with -v."""
    counts = result.counts if console.verbose else result.new_counts
    groups: dict[str, list[Finding]] = {}
    for finding in sorted(result, key=lambda finding: finding.severity):
        is_wanted = finding.severity == "error" or not console.quiet
        if is_wanted and (console.verbose or finding.since != "known"):
            groups.setdefault(finding.code, []).append(finding)
    for code, findings in groups.items():
        findings = findings if console.verbose else _varied(findings)
        for finding in findings:
            label = finding.severity + ":"
            line = as_line(finding)
            click.echo(line.replace(f"{label} ", f"{coloured(label, finding.severity)} ", 1))
        if more := counts[code] - len(findings):
            click.echo(f"  and {more:,} more of [{code}]; --json lists them all")
        click.echo(f"  fix: {findings[0].fix}")


def _varied(findings: list[Finding]) -> list[Finding]:
    """The first few findings of one code, and then the first of each other file."""
    if CATALOGUE[findings[0].code].is_for_a_file:  # Each of these is about another element or file.
        return findings[:_MOST_SHOWN_FOR_A_CODE]
    chosen = findings[:_SHOWN_FOR_EACH_CODE]
    sources = {finding.source for finding in chosen}
    for finding in findings:
        if finding.source not in sources:
            sources.add(finding.source)
            chosen.append(finding)
    return chosen[:_MOST_SHOWN_FOR_A_CODE]
