"""`write()` and `convert()`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Unpack

from msgspec.structs import replace

from .diagnostics.report import Report
from .errors import FormatError
from .filters.pipeline import Filters
from .formats import FEEDS
from .model import Entry, FeedInfo, to_columns
from .options import ConvertOptions, Sources, Target, WriteOptions, check_names, pick
from .output.publisher import Publisher, Publishing
from .reader import Pages, Reader, Run


def write(
    entries: Iterable[Entry | str],
    target: Target,
    format: str | None = None,
    **options: Unpack[WriteOptions],
) -> Report:
    """Write entries or URL strings to a path or a binary file, and say what could not be kept.

    A path's name gives the format and gzip, and the file is replaced whole or not at all. An XML
    sitemap that passes the protocol's limits becomes a set of parts with an index.
    """
    from .user_entries import batches_of

    check_names(options, WriteOptions)
    if isinstance(entries, str | bytes):
        raise TypeError("write() takes an iterable of entries; to read a source, use convert()")
    publisher = Publisher(target, format, pick(Publishing, options))
    report = Report(options.get("on_problem"), options.get("strict", False))
    filters, given = Filters(options, report), options.get("feed")
    run = entries._run if isinstance(entries, Reader | Pages) else None

    def batches() -> Iterator[list[Entry]]:
        yield from filters.apply(batches_of(entries, report))
        if run:  # What the reader could not read holds the file back, and goes into a snapshot.
            for source, error in run.report.unread.items():
                report.add("unreadable", source, None, error)
        skipped = next((p for p in report.problems if p.effect == "skipped"), None)
        if skipped and skipped.code != "url-length" and not report.entries:
            raise FormatError(f"no entry is usable: {skipped.message}")

    def feed() -> FeedInfo:
        return filters.feed(_feed_for(publisher.format.name, run, given, report))

    return _publish(publisher, batches(), feed, report)


def convert(
    source: Sources,
    target: Target,
    format: str | None = None,
    *,
    source_format: str | None = None,
    **options: Unpack[ConvertOptions],
) -> Report:
    """Read any source and write it as `format`, in flat memory: `read()` and `write()` in one.

    The fields of `feed` that are set replace those of the source's own feed.
    """
    check_names(options, ConvertOptions)
    if isinstance(source, Reader | Pages) or (
        isinstance(source, list | tuple) and source and isinstance(source[0], Entry)
    ):
        return write(source, target, format, **options)  # type: ignore[misc]
    if format == "index" and options.get("follow") is None:
        options["follow"] = False
    run = Run(source, source_format, options)
    publisher = Publisher(target, format, pick(Publishing, options))
    with closing(run.batches()) as batches:
        return _publish(
            publisher,
            batches,
            lambda: _feed_for(publisher.format.name, run, options.get("feed"), run.report),
            run.report,
        )


def _publish(
    publisher: Publisher,
    batches: Iterator[list[Entry]],
    feed: Callable[[], FeedInfo],
    report: Report,
) -> Report:
    publisher.run(batches, feed, report)
    report.warn()
    return report


def _feed_for(format: str, run: Run | None, given: FeedInfo | None, report: Report) -> FeedInfo:
    """The source's details, less those that would be untrue of the new document."""
    feed = (run and run.feed) or FeedInfo()
    chosen = {name: values[0] for name, values in to_columns([given or FeedInfo()]).items()}
    if run and run.walk.opener.first and format in FEEDS:
        if len(run.walk.sitemaps) > 1 and run.walk.feeds:  # One feed's author did not write all.
            report.losses.add("minor", "feed.authors", len(feed.authors))
            report.losses.add("minor", "feed.others", len(run.walk.feeds) - 1)
            feed = replace(feed, authors=(), updated=None)
        if feed.self_url and run.walk.opener.first.format != format:
            # The old address no longer says where the feed is, but still serves as its name.
            named = format == "atom" and not feed.id
            report.losses.add("minor", "feed.self_url", not named and "self_url" not in chosen)
            feed = replace(feed, self_url=None, id=feed.self_url if named else feed.id)
    return replace(feed, **chosen)
