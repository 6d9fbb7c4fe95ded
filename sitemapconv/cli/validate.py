"""`sitemapconv validate`."""

from typing import Any

import click

from ..validate import validator as library
from ..validate.findings import Finding, Validation
from ..wording import counted
from .options import Option, command, sources_argument
from .sources import as_sources
from .terminal import DONE, SAID_NO, Voice, coloured, print_json, say

_SHOWN_FOR_EACH_CODE = 3


@command(
    sources_argument(),
    Option(
        "Checks", "--json as_json", "Print every finding, one JSON object a line.", is_flag=True
    ),
    Option(
        "Checks",
        "--robots",
        "The robots.txt to check URLs against, in place of the site's own.",
        type=click.Path(),
        metavar="FILE",
    ),
    Option(
        "Checks",
        "--ignore",
        "Leave out the findings with this code. Repeatable.",
        multiple=True,
        metavar="CODE",
    ),
)
def validate(
    voice: Voice,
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
    with voice.progress(not as_json) as on_progress:
        result = library.validate(
            as_sources(sources),
            format=options.pop("source_format", None),
            robots=robots,
            ignore=ignore,
            on_finding=print_json if as_json else None,
            on_progress=on_progress,
            **options,
        )
    voice.save(
        result.report.as_dict() | {"finding_counts": result.counts, "findings": result.findings}
    )
    if not as_json:
        _show(result, voice)
    if not voice.quiet:
        found = f"{counted(result.errors, 'error')}, {counted(result.warnings, 'warning')}"
        say(
            None,
            f"{found} in {counted(result.entries, 'URL')} of "
            f"{counted(result.sitemaps, 'document')}",
        )
    return DONE if result.ok else SAID_NO


def _show(result: Validation, voice: Voice) -> None:
    groups: dict[str, list[Finding]] = {}
    for finding in sorted(result, key=lambda finding: finding.severity):
        if finding.severity == "error" or not voice.quiet:
            groups.setdefault(finding.code, []).append(finding)
    for code, findings in groups.items():
        findings = findings if voice.verbose else _varied(findings)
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
