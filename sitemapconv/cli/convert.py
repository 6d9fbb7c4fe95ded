"""`sitemapconv SOURCE...`, the default command."""

import sys
from typing import Any

from ..formats import WRITABLE
from ..jobs.convert import convert as convert_sources
from ..model.entries import Author, FeedInfo
from ..model.errors import OptionError, StrictError
from ..model.wording import counted
from ..options import ConvertOptions
from ..values.urls import is_absolute
from .command import command
from .console import Console, print_kept
from .options import SITES, Option, file_option, format_option
from .sources import SOURCES
from .terminal import EXIT_CHECK_FAILED, EXIT_INCOMPLETE, print_message

_FEED = "For feeds, llms.txt and HTML"
_FORMATS = f"One of {', '.join(WRITABLE)}. By default txt, or what the name of -o says."


@command(
    SOURCES,
    format_option("Output", "-t --to", _FORMATS, WRITABLE),
    file_option("Output", "-o --output", "The file to write. A .gz name compresses it."),
    SITES,
    Option(_FEED, "--title", "The feed's title."),
    Option(_FEED, "--link", "The address of the feed's site.", metavar="URL"),
    Option(_FEED, "--description", "What the feed is about."),
    Option(_FEED, "--author", "The feed's author.", metavar="NAME"),
    Option(_FEED, "--self-url", "The address of the feed itself.", metavar="URL"),
    takes=ConvertOptions,
    common="to output site_list base_url crawl include exclude since unique",
    is_conversion=True,
)
def convert(
    console: Console,
    options: dict[str, Any],
    sources: list[Any],
    title: str | None,
    link: str | None,
    description: str | None,
    author: str | None,
    self_url: str | None,
) -> int:
    """
    \b
    Examples:
      sitemapconv feed.rss -t xml
      sitemapconv example.com --crawl -o sitemap.xml

    Convert sitemaps and feeds, and say what the new format cannot hold. A SOURCE is a file, a URL,
    a domain, a folder of HTML files, or - for stdin. Exit status: 0 done, 1 a check failed, 2 could
    not be done, 3 incomplete.

    Other commands, each with its own --help: tree, validate, stats, diff, redirects, watch.
    """
    for name, url in (("--link", link), ("--self-url", self_url)):
        if url is not None and not is_absolute(url):
            raise OptionError(f"{name} must be an absolute URL, such as https://example.com/")
    feed = FeedInfo(title, link, description, self_url, authors=(Author(author),) if author else ())
    console.refuse_binary_on_a_terminal(console.to, options.get("gzip", False))
    target = sys.stdout.buffer if console.to_stdout else str(console.output)
    options |= {"format": console.to, "source_format": options.get("format"), "feed": feed}
    options["allow_incomplete"] = console.allow_incomplete
    try:
        with console.progress(is_printing=console.to_stdout) as progress:
            report = convert_sources(sources, target, **options, **progress)
    except StrictError as error:
        console.print_reports(error.report, losses=True)
        outcome = "the output is unfinished" if console.to_stdout else "no file was written"
        print_message(f"--strict allows no problem or loss, so {outcome}", "error")
        return EXIT_CHECK_FAILED
    status = console.print_reports(report, losses=True)
    if report.kept:
        print_kept(report.kept, report.files[-1], "empty" if report.complete else "incomplete")
    if report.sitemap_url:
        console.say("add this line to robots.txt:", "note")
        console.say(f"Sitemap: {report.sitemap_url}")
    if report.files:
        *parts, file = report.files
        index = f", an index of {counted(len(parts), 'part')}" if parts else ""
        console.say(f"wrote {counted(report.entries, 'URL')} to {file}{index}")
    return EXIT_INCOMPLETE if report.kept else status
