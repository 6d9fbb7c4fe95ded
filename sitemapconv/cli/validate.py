"""`sitemapconv validate`."""

from typing import Any

import click

from ..validate import validator as library
from ..validate.findings import Finding, Validation
from ..wording import counted
from .command import command, sources_argument
from .options import Option, file_option
from .sources import as_sources
from .terminal import EXIT_CHECK_FAILED, EXIT_DONE, Console, coloured, print_json, print_message

_SHOWN_FOR_EACH_CODE = 3
_IGNORE = "Leave out the findings with this code. Repeatable."


@command(
    sources_argument(),
    Option("Checks", "--json as_json", "Print each finding as a line of JSON.", is_flag=True),
    file_option("Checks", "--robots", "The robots.txt to use in place of the site's own."),
    Option("Checks", "--ignore", _IGNORE, multiple=True, metavar="CODE"),
    idle="unique sort drop",
)
def validate(
    console: Console,
    options: dict[str, Any],
    sources: tuple[str, ...],
    as_json: bool,
    robots: str | None,
    ignore: tuple[str, ...],
) -> int:
    """Check sitemaps and feeds as a search engine would.

    Exits with 1 on errors, and with --strict on warnings too.

    \b
    Examples:
      sitemapconv validate example.com
      sitemapconv validate public/sitemap.xml --base-url https://example.com/ --robots robots.txt
    """
    with console.progress(not as_json) as on_progress:
        options |= {"format": options.pop("source_format", None), "on_progress": on_progress}
        options["on_finding"] = print_json if as_json else None
        result = library.validate(as_sources(sources), robots=robots, ignore=ignore, **options)
    console.save_report(result.report, finding_counts=result.counts, findings=result.findings)
    if not as_json:
        _show(result, console)
    if not console.quiet:
        found = f"{counted(result.errors, 'error')}, {counted(result.warnings, 'warning')}"
        read = f"{counted(result.entries, 'URL')} of {counted(result.sitemaps, 'document')}"
        print_message(None, f"{found} in {read}")
    return EXIT_DONE if result.ok else EXIT_CHECK_FAILED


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
        kinds.setdefault((finding.source, finding.message.partition("'")[0]), finding)
    return list(dict.fromkeys([*findings[:_SHOWN_FOR_EACH_CODE], *kinds.values()]))[:10]
