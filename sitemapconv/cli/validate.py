"""`sitemapconv validate`."""

import sys
from contextlib import closing
from itertools import chain
from typing import Any

import click

from ..jobs.validate import validator as library
from ..jobs.validate.findings import Finding, Validation
from ..jobs.validate.rows import LAYOUTS
from ..model.wording import counted
from ..values.spool import Spool
from .command import command
from .console import Console
from .options import ALLOW_INCOMPLETE, HTML, Amount, Option, file_option, rows_options
from .sources import SOURCES
from .terminal import EXIT_CHECK_FAILED, EXIT_DONE, EXIT_INCOMPLETE, coloured, print_json

_SHOWN_FOR_EACH_CODE = 3
_IGNORE = "Leave out the findings with this code. Repeatable."
_SAMPLE = "Fetch only so many pages, spread over the sections."


@command(
    SOURCES,
    Option("Checks", "--pages", "Also fetch and check every listed page.", is_flag=True),
    Option("Checks", "--sample", _SAMPLE, type=Amount()),
    Option("Checks", "--min-urls", "Fail if there are fewer URLs.", type=Amount()),
    file_option("Checks", "--robots", "The robots.txt to use in place of the site's own."),
    Option("Checks", "--ignore", _IGNORE, multiple=True, metavar="CODE"),
    *rows_options(LAYOUTS, "txt, jsonl, csv, xlsx or github.", "findings"),
    Option("Output", "--json as_json", "Print each finding as a line of JSON.", is_flag=True),
    HTML,
    ALLOW_INCOMPLETE,
    unlisted="unique sort drop",
)
def validate(console: Console, options: dict[str, Any], sources: list[Any], as_json: bool) -> int:
    """Check sitemaps and feeds as a search engine would.

    Exits with 1 on errors, and with --strict on warnings too. If there are none, but some pages
    could not be checked, it exits with 3.

    \b
    Examples:
      sitemapconv validate example.com --pages -o issues.xlsx --html audit.html
      sitemapconv validate public/sitemap.xml --base-url https://example.com/ --robots robots.txt
    """
    format, prints_rows = console.choose_format(LAYOUTS), console.wants_rows and console.to_stdout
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
    console.save_report(result.report, finding_counts=result.counts, findings=result.findings)
    if not (as_json or prints_rows):
        _show(console, result)
    sys.stdout.flush()
    _sum_up(console, result)
    return EXIT_CHECK_FAILED if result.failed else EXIT_DONE if result.ok else EXIT_INCOMPLETE


def _sum_up(console: Console, result: Validation) -> None:
    if result.unchecked:
        unchecked = f"{counted(result.unchecked, 'page')} could not be checked"
        console.say(f"the result is incomplete: {unchecked}", "warning")
    found = f"{counted(result.errors, 'error')}, {counted(result.warnings, 'warning')}"
    read = f"{counted(result.entries, 'URL')} of {counted(result.sitemaps, 'document')}"
    pages = "the pages were not fetched (see --pages)"
    if result.pages is not None:
        pages = f"{counted(result.pages, 'page')} checked"
    console.say(f"{found} in {read}; {pages}")


def _show(console: Console, result: Validation) -> None:
    groups: dict[str, list[Finding]] = {}
    for finding in sorted(result, key=lambda finding: finding.severity):
        if finding.severity == "error" or not console.quiet:
            groups.setdefault(finding.code, []).append(finding)
    for code, findings in groups.items():
        findings = findings if console.verbose else _varied(findings)
        for finding in findings:
            level = finding.severity
            click.echo(str(finding).replace(f": {level}:", f": {coloured(level + ':', level)}", 1))
        if more := result.counts[code] - len(findings):
            click.echo(f"  and {more:,} more of [{code}]; --json lists them all")
        click.echo(f"  fix: {findings[0].fix}")


def _varied(findings: list[Finding]) -> list[Finding]:
    """The first few, and then any that are about other elements or files."""
    kinds: dict[object, Finding] = {}
    for finding in findings:
        subject = "" if finding.code.startswith("page-") else finding.message.partition("'")[0]
        kinds.setdefault((finding.source, subject), finding)
    return list(dict.fromkeys([*findings[:_SHOWN_FOR_EACH_CODE], *kinds.values()]))[:10]
