"""`sitemapconv stats`."""

from typing import Any

import click

from ..errors import FormatError, LimitError, SourceError
from ..output.files import check_writable, replace_file
from ..stats import counting as library
from .options import Option, command, sources_argument
from .sources import as_sources
from .terminal import INCOMPLETE, Voice, print_json, say


@command(
    sources_argument(),
    Option(
        "Output",
        "--json as_json",
        "Print the figures as JSON: an object, or a list for several sources.",
        is_flag=True,
    ),
    Option(
        "Output", "--html", "Also write a self-contained report.", type=click.Path(), metavar="FILE"
    ),
)
def stats(
    voice: Voice, options: dict[str, Any], sources: tuple[str, ...], as_json: bool, html: str | None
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
    with voice.progress() as on_progress:
        for source in as_sources(sources):
            try:
                sites.append(
                    library.stats(source, format=format, on_progress=on_progress, **options)
                )
            except (FormatError, LimitError, SourceError) as error:
                failures.append(error)
    for failure in failures if sites else failures[:-1]:
        say("error", str(failure))
    if not sites:
        raise failures[-1]
    if as_json:
        print_json(
            sites[0].as_dict() if len(sources) <= 1 else [site.as_dict() for site in sites],
            indent=True,
        )
    else:
        from .screen import show

        show(sites)
    status = voice.tell(*(site.report for site in sites), losses=False)
    if html:
        replace_file(html, [sites[0].html(*sites[1:]).encode(errors="replace")])
        if not voice.quiet:
            say(None, f"wrote the report to {html}")
    return INCOMPLETE if failures else status
