"""`sitemapconv validate`."""

import sys
from contextlib import closing
from itertools import chain
from typing import Any

import click

from ..filters.spool import Spool
from ..output.rows import ENCODERS, rows_format
from ..validate import validator as library
from ..validate.findings import Finding, Validation
from ..validate.rows import FINDING_LAYOUT, GITHUB_LAYOUT
from ..wording import counted
from .command import command, sources_argument
from .options import Amount, Option, file_option, format_option
from .sources import as_sources
from .terminal import (
    EXIT_CHECK_FAILED,
    EXIT_DONE,
    EXIT_INCOMPLETE,
    Console,
    coloured,
    print_json,
    print_message,
    refuse_binary_on_a_terminal,
)

_SHOWN_FOR_EACH_CODE = 3
_IGNORE = "Leave out the findings with this code. Repeatable."
_SAMPLE = "Fetch only so many pages, spread over the sections."
_FORMATS = {name: (name, FINDING_LAYOUT) for name in ENCODERS} | {"github": ("txt", GITHUB_LAYOUT)}


@command(
    sources_argument(),
    Option("Checks", "--pages", "Also fetch and check every listed page.", is_flag=True),
    Option("Checks", "--sample", _SAMPLE, type=Amount()),
    Option("Checks", "--min-urls", "Fail if there are fewer URLs.", type=Amount(), default=0),
    file_option("Checks", "--robots", "The robots.txt to use in place of the site's own."),
    Option("Checks", "--ignore", _IGNORE, multiple=True, metavar="CODE"),
    format_option("Output", "-t --to format", "txt, jsonl, csv, xlsx or github.", _FORMATS),
    Option("Output", "--json as_json", "Print each finding as a line of JSON.", is_flag=True),
    file_option("Output", "-o --output", "The file for the findings. Its name gives the format."),
    file_option("Output", "--html", "Also write a self-contained report."),
    idle="unique sort drop",
)
def validate(
    console: Console,
    options: dict[str, Any],
    sources: tuple[str, ...],
    format: str | None,
    as_json: bool,
    output: str | None,
    html: str | None,
    **checks: Any,
) -> int:
    """Check sitemaps and feeds as a search engine would.

    Exits with 1 on errors, and with --strict on warnings too. If there are none, but some pages
    could not be checked, it exits with 3.

    \b
    Examples:
      sitemapconv validate example.com --pages -o issues.xlsx --html audit.html
      sitemapconv validate public/sitemap.xml --base-url https://example.com/ --robots robots.txt
    """
    if output == "-":
        output, format = None, format or "txt"
    format = format or (rows_format(output) if output else None)
    if format and not output:
        if as_json:
            raise click.UsageError("--json and -t both print the findings; choose one, or add -o")
        refuse_binary_on_a_terminal(_FORMATS[format][0])
    with closing(Spool[list[Finding]](1000)) as spool:

        def take(finding: Finding) -> None:
            if as_json:
                print_json(finding)
            if format:
                spool.add([finding])

        with console.progress(not (as_json and sys.stdout.isatty())) as on_progress:
            options |= {"format": options.pop("source_format", None), "on_progress": on_progress}
            options["on_finding"] = take if as_json or format else None
            options["on_pages"] = console.count_pages
            result = library.validate(as_sources(sources), **checks, **options)
        saved = []
        if format:
            encoder, layout = _FORMATS[format]
            chunks = ENCODERS[encoder](chain.from_iterable(spool), layout)
            if output:
                saved.append(console.save(output, chunks, result.report))
            else:
                sys.stdout.buffer.writelines(chunks)
    if html:
        page = result.html().encode(errors="replace")
        saved.append(console.save(html, [page], result.report))
    console.save_report(result.report, finding_counts=result.counts, findings=result.findings)
    if not as_json and (output or not format):
        _show(result, console)
    sys.stdout.flush()
    if not console.quiet:
        _sum_up(result, saved)
    return EXIT_CHECK_FAILED if result.failed else EXIT_DONE if result.ok else EXIT_INCOMPLETE


def _sum_up(result: Validation, saved: list[str]) -> None:
    if saved:
        print_message(None, f"wrote {' and '.join(saved)}")
    if result.unchecked:
        unchecked = f"{counted(result.unchecked, 'page')} could not be checked"
        print_message("warning", f"the result is incomplete: {unchecked}")
    found = f"{counted(result.errors, 'error')}, {counted(result.warnings, 'warning')}"
    read = f"{counted(result.entries, 'URL')} of {counted(result.sitemaps, 'document')}"
    pages = "the pages were not fetched (see --pages)"
    if result.pages is not None:
        pages = f"{counted(result.pages, 'page')} checked"
    print_message(None, f"{found} in {read}; {pages}")


def _show(result: Validation, console: Console) -> None:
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
