"""`sitemapconv stats`."""

from typing import Any

import click

from ..jobs.stats.comparison import compare
from ..options import StatsOptions
from .command import command
from .console import Console
from .options import ALLOW_INCOMPLETE, HTML, SITES, Option, file_option
from .sources import SOURCES
from .terminal import EXIT_INCOMPLETE, print_json, print_message

_AS_JSON = "Print the figures as JSON: an object, or a list for several sources."
_IGNORE = "Leave out the topics and gaps that have this word or phrase. May be repeated."


@command(
    SOURCES,
    Option("Output", "--json as_json", _AS_JSON, is_flag=True),
    file_option("Output", "-o --output", "Also write the tables, as an .xlsx workbook."),
    HTML,
    Option("Output", "--ignore-topic ignore_topics", _IGNORE, multiple=True, metavar="WORD"),
    ALLOW_INCOMPLETE,
    SITES,
    takes=StatsOptions,
    common="as_json output html ignore_topics site_list crawl include exclude since",
)
def stats(console: Console, options: dict[str, Any], sources: list[Any], as_json: bool) -> int:
    """
    \b
    Examples:
      sitemapconv stats example.com
      sitemapconv stats example.com example.org example.net --html report.html -o tables.xlsx

    Show what a site covers, how it is built and how fast it publishes.

    With several sources, each is a site: the first is yours, and the others are its competitors.
    """
    if console.output and not console.output.lower().endswith(".xlsx"):
        raise click.UsageError("-o writes a workbook, so its name must end in .xlsx")
    with console.progress() as progress:
        result = compare(sources, **options, **progress)
    for failure in result.failures.values():
        print_message(str(failure), "error")
    if as_json:
        figures = [site.as_dict() for site in result.sites]
        print_json(figures if len(sources) > 1 else figures[0], indent=True)
    else:
        from .screen import show

        show(result)
    reports = [site.report for site in result.sites]
    status = console.print_reports(*reports)
    console.write_html(result.html, *reports, complete=not result.failures)
    if console.output:
        console.write([result.workbook()], *reports, complete=not result.failures)
    return EXIT_INCOMPLETE if result.failures else status
