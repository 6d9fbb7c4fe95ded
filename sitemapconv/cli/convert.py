"""`sitemapconv SOURCE...`, the default command."""

import sys
from typing import Any

import click

from .. import api as writing
from ..diagnostics.report import Report
from ..errors import OptionError, StrictError
from ..formats import WRITABLE
from ..model import Author, FeedInfo
from ..values.urls import is_absolute
from ..wording import counted
from .options import Amount, Option, command, sources_argument
from .sources import as_sources
from .terminal import INCOMPLETE, SAID_NO, Voice, say

_OUT, _FEED = "Output", "For RSS and Atom"


@command(
    sources_argument(),
    Option(
        _OUT,
        "-t --to format",
        f"One of {', '.join(WRITABLE)}. By default txt, or what the name of -o says.",
        type=click.Choice(WRITABLE),
        metavar="FORMAT",
    ),
    Option(
        _OUT,
        "-o --output",
        "The file to write, in place of stdout. A .gz name compresses it.",
        type=click.Path(readable=False),
        metavar="FILE",
    ),
    Option(_OUT, "--gzip", "Compress the output, whatever its name.", is_flag=True),
    Option(
        _OUT,
        "--split/--no-split",
        "Publish txt as parts with an index, or let xml pass the limits.",
        default=None,
    ),
    Option(_OUT, "--max-urls", "The most entries in one file (50,000).", type=Amount()),
    Option(
        _OUT, "--max-bytes", "The most uncompressed bytes in one file (52,428,800).", type=Amount()
    ),
    Option(_OUT, "--publish-url", "The folder that the files will be served from.", metavar="URL"),
    Option(
        _OUT,
        "--allow-incomplete",
        "Replace the file even with a partial or empty result.",
        is_flag=True,
    ),
    Option(_FEED, "--title", "The feed's title."),
    Option(_FEED, "--link", "The address of the feed's site.", metavar="URL"),
    Option(_FEED, "--description", "What the feed is about."),
    Option(_FEED, "--author", "The feed's author.", metavar="NAME"),
    Option(_FEED, "--self-url", "The address of the feed itself.", metavar="URL"),
)
def convert(
    voice: Voice,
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

    A SOURCE is a file, a URL, a domain, or - for stdin. Its format (XML sitemap, index, text,
    RSS, Atom, robots.txt, JSON Lines or CSV) and gzip are recognised from its bytes.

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

    Exit status: 0 done, 1 a check said no, 2 could not be done, 3 incomplete.
    """
    for name, url in (("--link", link), ("--self-url", self_url)):
        if url is not None and not is_absolute(url):
            raise OptionError(f"{name} must be an absolute URL, such as https://example.com/")
    feed = FeedInfo(title, link, description, self_url, authors=(Author(author),) if author else ())
    to_stdout = output in (None, "-")
    if to_stdout and publishing["gzip"] and sys.stdout.isatty():
        raise OptionError("gzip is not for a terminal; use -o or a pipe")
    target = sys.stdout.buffer if to_stdout else str(output)
    try:
        with voice.progress(not (to_stdout and sys.stdout.isatty())) as on_progress:
            report = writing.convert(
                as_sources(sources),
                target,
                feed=feed,
                on_progress=on_progress,
                **publishing,
                **options,
            )
    except StrictError as error:
        voice.tell(error.report)
        say(
            "error",
            "--strict allows no problem or loss, so "
            + ("the output is unfinished" if to_stdout else "no file was written"),
        )
        return SAID_NO
    status = voice.tell(report)
    if report.kept:
        why = "is incomplete" if report.unread else "is empty"
        say(
            "warning",
            f"{report.kept} was not replaced, because the result {why}: it "
            f"is in {report.files[-1]} (see --allow-incomplete)",
        )
    if report.files and not voice.quiet:
        _say_written(report)
    return INCOMPLETE if report.kept else status


def _say_written(report: Report) -> None:
    if report.sitemap_url:
        say("note", "add this line to robots.txt:")
        say(None, f"Sitemap: {report.sitemap_url}")
    parts = (
        f", an index of {counted(len(report.files) - 1, 'part')}" if len(report.files) > 1 else ""
    )
    say(None, f"wrote {counted(report.entries, 'URL')} to {report.files[-1]}{parts}")
