"""`write()` and `convert()`: reads any source, and publishes its entries in one format."""

from collections import deque
from collections.abc import Generator
from contextlib import ExitStack, closing
from functools import partial
from typing import Unpack

from msgspec.structs import replace

from ..formats import Format, FormatName, format_named
from ..model.diagnostics.report import Report
from ..model.entries import FeedInfo
from ..options import (
    ConvertOptions,
    Pages,
    Settings,
    SourcesOrEntries,
    Target,
    WriteOptions,
    settings_of,
    with_options,
)
from ..output.pieces import WriteJob
from ..output.publisher import Batches, Publisher
from ..run import Run
from ..sources.entries import UserEntries
from ..sources.files import Folder
from ..sources.links.options import check_crawl_has_site
from ..sources.named import sources_or_entries
from ..sources.scheduler import Scheduler
from ..sources.source import Source
from ..values.columns import to_columns
from ..values.patterns import comma_separated


@with_options
def write(
    entries: Pages,
    target: Target,
    format: FormatName | None = None,
    *,
    base_url: str | None = None,
    **options: Unpack[WriteOptions],
) -> Report:
    """Write entries, dictionaries, URL strings or a data frame, and say what could not be kept.

    The target is a path, a binary file, a `zipfile.Path`, a `UPath` or `fsspec.open(...)`. Its name
    gives the format and gzip. A local path is replaced whole or not at all. An XML sitemap that
    passes the protocol's limits becomes a set of parts with an index. Relative URLs resolve against
    `base_url`.
    """
    return _publish([UserEntries(entries, base_url)], target, format, settings_of(options))


@with_options
def convert(
    source: SourcesOrEntries,
    target: Target,
    format: FormatName | None = None,
    *,
    source_format: FormatName | None = None,
    **given: Unpack[ConvertOptions],
) -> Report:
    """Read any source and write it as `format`, in flat memory: `read()` and `write()` in one."""
    options = settings_of(given)
    if format and format_named(format).is_index and options["follow"] is None:
        options["follow"] = False
    sources = sources_or_entries(source, source_format, options)
    check_crawl_has_site(sources, options)
    return _publish(sources, target, format, options)


def _publish(
    sources: list[Source], target: Target, format: str | None, options: Settings
) -> Report:
    report, steps = publishing(sources, target, format, options)
    deque(steps, maxlen=0)
    return report


def publishing(
    sources: list[Source], target: Target, format: str | None, options: Settings
) -> tuple[Report, Generator[None, None, None]]:
    """Check the options of a write. Each of the steps then writes one piece of it."""
    publisher = Publisher(target, format, options)
    scheduler = Scheduler(options)
    reading = options.copy()
    dropped = comma_separated(options["drop"])
    if "title" not in publisher.format.holds and _are_web_pages(sources, options):
        # Every web page has a title, and one who lists the pages has not asked to convert it.
        dropped |= {"title"}
        reading["drop"] = sorted(dropped)
    job = None
    if options["live"]:
        if (options["limit"] or 0) > 0:
            reading["limit"] = None  # It counts the pages that pass.
    elif publisher.format.is_stateless and not options["sort"]:  # Sorting leaves tiny batches.
        job = WriteJob(publisher.format, publisher.is_limited, dropped)
    keeps_ids = "id" in publisher.format.holds
    run = Run(sources, reading, job, scheduler=scheduler, keeps_ids=keeps_ids)
    feed = partial(_feed_for, publisher.format, run, options["feed"] or FeedInfo())

    def steps() -> Generator[None, None, None]:
        with ExitStack() as stack:
            events = stack.enter_context(closing(run.events()))
            stack.callback(scheduler.close)
            batches: Batches = job.results(events) if job else run.batches(events)
            if options["live"]:
                from ..filters.live import only_live
                from ..pages.fetching import Fetcher

                fetcher = Fetcher(scheduler.client, run.named_by_source)
                fields = set(publisher.format.holds) - dropped
                live = only_live(events, fetcher, run.report, fields, options["limit"])
                batches = stack.enter_context(closing(live))
            yield from publisher.publish(batches, feed, run.report)
        if sources and isinstance(given := sources[0], UserEntries) and given.outcomes:
            run.report.outcomes = given.outcomes
        run.report.warn()

    return run.report, steps()


def _are_web_pages(sources: list[Source], options: Settings) -> bool:
    """Whether each source is a folder of HTML or a site to crawl, and none is a list of entries."""
    kinds: tuple[type[Source], ...] = (Folder,)
    if options["crawl"]:
        from ..sources.links.source import LinkedSite

        kinds += (LinkedSite,)
    return all(isinstance(source, kinds) for source in sources)


def _feed_for(format: Format, run: Run, given: FeedInfo) -> FeedInfo:
    """The source's details, less those that would be untrue of the new document."""
    feed = replace(run.feed or FeedInfo(), next_url=None)
    losses = run.report.losses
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
