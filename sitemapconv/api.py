"""`read()`, `discover()`, `write()` and `convert()`."""

from collections import deque
from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing
from functools import partial
from typing import Unpack, cast

from msgspec.structs import replace

from .formats import Format, FormatName, format_named
from .model.diagnostics.report import Report
from .model.entries import Entry, FeedInfo
from .options import (
    ConvertOptions,
    ReadOptions,
    Sources,
    SourcesOrEntries,
    Target,
    WriteOptions,
    with_options,
)
from .output.pieces import in_a_worker
from .output.publisher import Publisher
from .reader import Reader
from .run import EventSource, Run, Sitemap
from .sources.crawler import Crawler
from .user_entries import UserEntries, source_for
from .values.columns import to_columns


@with_options
def read(
    source: Sources, *, format: FormatName | None = None, **options: Unpack[ReadOptions]
) -> Reader:
    """Read a path, a URL, bytes, a binary file, an iterable of bytes, or a list of sources.

    The format and gzip are recognised from the bytes. The children of an index are followed for a
    path or a URL, and are entries of the kind "sitemap" otherwise. An unusable source raises a
    `SitemapError`; lost entries raise a `SitemapWarning` unless `on_problem` is given.
    """
    return Reader(Run(Crawler(source, format, options), options))


@with_options
def discover(
    site: str, *, format: FormatName | None = None, **options: Unpack[ReadOptions]
) -> list[Sitemap]:
    """Find and read a site's sitemaps, and give each one's format, entry count, size and failure.

    They come in document order, and `depth` gives the tree. A local index works too.
    """
    with read(site, format=format, **options) as reader:
        deque(reader, maxlen=0)
    return reader.sitemaps


@with_options
def write(
    entries: Iterable[Entry | str],
    target: Target,
    format: FormatName | None = None,
    *,
    base_url: str | None = None,
    **options: Unpack[WriteOptions],
) -> Report:
    """Write entries or URL strings to a path or a binary file, and say what could not be kept.

    A path's name gives the format and gzip, and the file is replaced whole or not at all. An XML
    sitemap that passes the protocol's limits becomes a set of parts with an index. Relative URLs
    resolve against `base_url`.
    """
    return _publish(UserEntries(entries, base_url), target, format, cast(ConvertOptions, options))


@with_options
def convert(
    source: SourcesOrEntries,
    target: Target,
    format: FormatName | None = None,
    *,
    source_format: FormatName | None = None,
    **options: Unpack[ConvertOptions],
) -> Report:
    """Read any source and write it as `format`, in flat memory: `read()` and `write()` in one."""
    if format and format_named(format).is_index and options["follow"] is None:
        options["follow"] = False
    return _publish(source_for(source, source_format, options), target, format, options, source)


def _publish(
    source: EventSource,
    target: Target,
    format: str | None,
    options: ConvertOptions,
    named: object = (),
) -> Report:
    report, steps = publishing(source, target, format, options, named)
    deque(steps, maxlen=0)
    return report


def publishing(
    source: EventSource,
    target: Target,
    format: str | None,
    options: ConvertOptions,
    named: object = (),
) -> tuple[Report, Generator[None, None, None]]:
    """Check the options of a write. Each of the steps then writes one piece of it.

    `named` are the sources as the user gave them. `live` trusts their hosts.
    """
    publisher = Publisher(target, format, options)
    reading = options.copy()
    if options.get("live") and (options["limit"] or 0) > 0:
        reading["limit"] = None  # It counts the pages that pass.
    run = Run(source, reading, keeps_ids="id" in publisher.format.holds)
    feed = partial(_feed_for, publisher.format, run, options["feed"] or FeedInfo())

    def steps() -> Generator[None, None, None]:
        with ExitStack() as stack:
            batches = run.batches(stack.enter_context(closing(run.events())))
            if options.get("live"):
                from .pages.live import only_live

                batches = only_live(batches, named, options, run.report)
                stack.callback(batches.close)
            elif publisher.format.is_stateless:
                run.share(partial(in_a_worker, publisher.format.name, publisher.is_limited))
            yield from publisher.publish(batches, feed, run.report)
        run.report.warn()

    return run.report, steps()


def _feed_for(format: Format, run: Run, given: FeedInfo) -> FeedInfo:
    """The source's details, less those that would be untrue of the new document."""
    feed, losses = replace(run.feed or FeedInfo(), next_url=None), run.report.losses
    chosen = {name: values[0] for name, values in to_columns([given]).items()}
    if format.is_feed:
        # The older pages of a feed are that same feed.
        documents = [d for d in run.documents.values() if not (d.parent and d.parent.feed)]
        feeds = sum(bool(document.feed) for document in documents)
        if feeds and len(documents) > 1:  # One feed's author did not write all the entries.
            losses.add("minor", "feed.authors", len(feed.authors))
            losses.add("minor", "feed.others", feeds - 1)
            feed = replace(feed, authors=(), updated=None)
        if feed.self_url and run.first.format is not format:
            # The old address no longer says where the feed is, but can still serve as its id.
            as_id = format.needs_id and not feed.id
            losses.add("minor", "feed.self_url", not as_id and "self_url" not in chosen)
            feed = replace(feed, self_url=None, id=feed.self_url if as_id else feed.id)
    return replace(feed, **chosen)
