"""`sitemapconv stats`."""

from typing import Any

from ..errors import FormatError, LimitError, SourceError
from ..output.files import check_writable, replace_file
from ..stats import counting as library
from .command import command, sources_argument
from .options import Option, file_option
from .sources import as_sources
from .terminal import EXIT_INCOMPLETE, Console, print_json, print_message

_AS_JSON = "Print the figures as JSON: an object, or a list for several sources."


@command(
    sources_argument(),
    Option("Output", "--json as_json", _AS_JSON, is_flag=True),
    file_option("Output", "--html", "Also write a self-contained report."),
    idle="sort",
)
def stats(
    console: Console,
    options: dict[str, Any],
    sources: tuple[str, ...],
    as_json: bool,
    html: str | None,
) -> int:
    """Show how a site is built and how fast it publishes. Several are shown side by side.

    \b
    Examples:
      sitemapconv stats example.com
      sitemapconv stats example.com example.org --html report.html
    """
    if html:
        check_writable(html)
    format = options.pop("source_format", None)
    sites, failures = [], []
    with console.progress() as on_progress:
        for source in as_sources(sources):
            try:
                sites.append(
                    library.stats(source, format=format, on_progress=on_progress, **options)
                )
            except (FormatError, LimitError, SourceError) as error:
                failures.append(error)
    for failure in failures if sites else failures[:-1]:
        print_message("error", str(failure))
    if not sites:
        raise failures[-1]
    if as_json:
        figures = [site.as_dict() for site in sites]
        print_json(figures if len(sources) > 1 else figures[0], indent=True)
    else:
        from .screen import show

        show(sites)
    status = console.print_reports(*(site.report for site in sites), losses=False)
    if html:
        replace_file(html, [sites[0].html(*sites[1:]).encode(errors="replace")])
        if not console.quiet:
            print_message(None, f"wrote the report to {html}")
    return EXIT_INCOMPLETE if failures else status
