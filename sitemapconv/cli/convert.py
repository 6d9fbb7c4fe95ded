"""`sitemapconv SOURCE...`, the default command."""

import sys
from typing import Any

from .. import api
from ..diagnostics.report import Report
from ..errors import OptionError, StrictError
from ..formats import WRITABLE
from ..model import Author, FeedInfo
from ..options import LiveOptions, OutputOptions
from ..values.urls import is_absolute
from ..wording import counted
from .command import command, sources_argument
from .options import Option, as_keywords, file_option, flags_for, format_option
from .sources import as_sources
from .terminal import (
    EXIT_CHECK_FAILED,
    EXIT_INCOMPLETE,
    Console,
    print_kept,
    print_message,
    refuse_binary_on_a_terminal,
)

_FEED = "For feeds, llms.txt and HTML"
_FORMATS = f"One of {', '.join(WRITABLE)}. By default txt, or what the name of -o says."


@command(
    sources_argument(),
    format_option("Output", "-t --to format", _FORMATS, WRITABLE),
    file_option("Output", "-o --output", "The file to write. A .gz name compresses it."),
    *flags_for(OutputOptions),
    *flags_for(LiveOptions),
    Option(_FEED, "--title", "The feed's title."),
    Option(_FEED, "--link", "The address of the feed's site.", metavar="URL"),
    Option(_FEED, "--description", "What the feed is about."),
    Option(_FEED, "--author", "The feed's author.", metavar="NAME"),
    Option(_FEED, "--self-url", "The address of the feed itself.", metavar="URL"),
)
def convert(
    console: Console,
    options: dict[str, Any],
    sources: tuple[str, ...],
    output: str | None,
    title: str | None,
    link: str | None,
    description: str | None,
    author: str | None,
    self_url: str | None,
    **publishing: Any,
) -> int:
    """Convert sitemaps and feeds, and say what the new format cannot hold.

    A SOURCE is a file, a URL, a domain, a folder of HTML files, or - for stdin. Its format (a
    sitemap, a feed, robots.txt, llms.txt, OPML or a table) and gzip are recognised from its bytes.

    \b
    Examples:
      sitemapconv feed.rss -t xml
      sitemapconv example.com -o urls.jsonl.gz
      sitemapconv old.xml --rewrite https://old.example https://new.example -o sitemap.xml

    \b
    Other commands, each with its own --help:
      sitemapconv tree SOURCE          a site's sitemaps, with counts and failures
      sitemapconv validate SOURCE...   check as a search engine would
      sitemapconv stats SOURCE...      sections, freshness and languages
      sitemapconv diff OLD NEW         added, removed and changed URLs
      sitemapconv redirects OLD NEW    where each old URL is on a new site
      sitemapconv watch SITE...        what is new on sites since the last run

    Exit status: 0 done, 1 a check failed, 2 could not be done, 3 incomplete.
    """
    for name, url in (("--link", link), ("--self-url", self_url)):
        if url is not None and not is_absolute(url):
            raise OptionError(f"{name} must be an absolute URL, such as https://example.com/")
    feed = FeedInfo(title, link, description, self_url, authors=(Author(author),) if author else ())
    to_stdout = output in (None, "-")
    if to_stdout:
        refuse_binary_on_a_terminal(options.get("format"), publishing["gzip"])
    target = sys.stdout.buffer if to_stdout else str(output)
    try:
        with console.progress(not (to_stdout and sys.stdout.isatty())) as on_progress:
            options = as_keywords(publishing) | options | {"feed": feed, "on_progress": on_progress}
            options["on_pages"] = console.count_pages
            report = api.convert(as_sources(sources), target, **options)
    except StrictError as error:
        console.print_reports(error.report)
        outcome = "the output is unfinished" if to_stdout else "no file was written"
        print_message("error", f"--strict allows no problem or loss, so {outcome}")
        return EXIT_CHECK_FAILED
    status = console.print_reports(report)
    if report.kept:
        print_kept(report.kept, report.files[-1], "empty" if report.complete else "incomplete")
    if report.files and not console.quiet:
        _print_written(report)
    return EXIT_INCOMPLETE if report.kept else status


def _print_written(report: Report) -> None:
    if report.sitemap_url:
        print_message("note", "add this line to robots.txt:")
        print_message(None, f"Sitemap: {report.sitemap_url}")
    parts = (
        f", an index of {counted(len(report.files) - 1, 'part')}" if len(report.files) > 1 else ""
    )
    print_message(None, f"wrote {counted(report.entries, 'URL')} to {report.files[-1]}{parts}")
