"""`sitemapconv stats`."""

from typing import Any

import click

from ..errors import SitemapError
from ..stats.comparison import compare
from .command import command, sources_argument
from .options import Option, file_option
from .sources import as_sources
from .terminal import EXIT_INCOMPLETE, Console, print_json, print_message

_AS_JSON = "Print the figures as JSON: an object, or a list for several sources."


@command(
    sources_argument(),
    Option("Output", "--json as_json", _AS_JSON, is_flag=True),
    file_option("Output", "-o --output", "Also write the tables, as an .xlsx workbook."),
    file_option("Output", "--html", "Also write a self-contained report."),
    idle="sort",
)
def stats(
    console: Console,
    options: dict[str, Any],
    sources: tuple[str, ...],
    as_json: bool,
    output: str | None,
    html: str | None,
) -> int:
    """Show what a site covers, how it is built and how fast it publishes.

    With several sources, each is a site: the first is yours, and the others are its competitors.

    \b
    Examples:
      sitemapconv stats example.com
      sitemapconv stats example.com example.org example.net --html report.html -o tables.xlsx
    """
    if output and not output.lower().endswith(".xlsx"):
        raise click.UsageError("-o writes a workbook, so its name must end in .xlsx")
    given, format = as_sources(sources), options.pop("source_format", None)
    try:
        with console.progress() as on_progress:
            result = compare(given, format=format, on_progress=on_progress, **options)
    except SitemapError as error:
        for other in getattr(error, "__notes__", ()):
            print_message("error", other)
        raise
    for failure in result.failures.values():
        print_message("error", str(failure))
    if as_json:
        figures = [site.as_dict() for site in result.sites]
        print_json(figures if len(given) > 1 else figures[0], indent=True)
    else:
        from .screen import show

        show(result)
    reports = [site.report for site in result.sites]
    status = console.print_reports(*reports, losses=False)

    def save(what: str, path: str, data: bytes) -> None:
        path = console.save(path, [data], *reports, complete=not result.failures)
        if not console.quiet:
            print_message(None, f"wrote the {what} to {path}")

    if html:
        save("report", html, result.html().encode(errors="replace"))
    if output:
        save("tables", output, result.workbook())
    return EXIT_INCOMPLETE if result.failures else status
