"""`stats()`: how a site is built, what it covers and how fast it publishes, in one pass."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from datetime import UTC, date, datetime
from itertools import chain, groupby
from operator import attrgetter
from typing import Self, Unpack

from ...formats import FormatName
from ...model.entries import Entry
from ...options import Settings, SourcesOrEntries, StatsOptions, settings_of, with_options
from ...parse.events import Listed
from ...parse.job import Job
from ...run import Run, Sitemap
from ...sources.links.options import check_crawl_has_site
from ...sources.named import sources_or_entries
from ...sources.scheduler import Scheduler
from ...values.dates import format_w3c
from ...values.paths import locate, top_level
from ...values.tally import Tally
from .activity import Activity, by_month, day_of
from .counts import Counts, DocumentCounter, Pages, SiteCounts, newest_of
from .figures import Page, Section, Template
from .result import Stats
from .sections import sitemap_section
from .structure import Languages, templates
from .topics import TopicIndex

_MOST_LISTED = 200
_MOST_RISING = 20
# A folder with this many subfolders of one page each is a folder of pages, each with its id.
_MOST_SINGLES = 50


Counted = list[Pages | Counts]


class CountJob(Job[Counted]):
    """Counts each sitemap by itself. Its pages come with each batch, and its totals at its end."""

    def __init__(self, today: int, masks: Counter[int]) -> None:
        """The `masks` grow as the site's sample fills, and tell which pages it would drop."""
        self._today = today
        self._masks = masks
        self._counter: DocumentCounter | None = None

    def for_a_document(self) -> Self:
        return type(self)(self._today, self._masks)

    def result_of(self, batch: Listed) -> Counted:
        counted: Counted = []
        for source, entries in _by_source(batch.entries):
            if self._counter and self._counter.source != source:
                counted.append(self._counter.end())
                self._counter = None
            self._counter = self._counter or DocumentCounter(source, self._today, self._masks)
            counted.append(self._counter.add(entries))
        return counted

    def last_result(self) -> Counted | None:
        return [self._counter.end()] if self._counter else None


class SiteCount:
    """The run that reads one site, and the counts that it merges."""

    def __init__(
        self,
        source: SourcesOrEntries,
        format: FormatName | None,
        options: Settings,
        scheduler: Scheduler | None = None,
    ) -> None:
        if options["limit"] is None:
            options["sort"] = None  # Order changes no figure.
        self._today = datetime.now(UTC).toordinal()
        self._counts = SiteCounts()
        self._job = CountJob(self._today, self._counts.sample.masks)
        sources = sources_or_entries(source, format, options)
        self.run = Run(sources, options, self._job, scheduler=scheduler)

    def stats(self, ignore_topics: Collection[str]) -> Stats:
        """Read the site, and give its figures."""
        for counted in chain.from_iterable(self._job.results(self.run.checked_events())):
            if isinstance(counted, Pages):
                self._counts.add(counted)
            else:
                self._counts.merge(counted)
        return sum_up(self._counts, self.run, self._today, ignore_topics)


def _by_source(entries: list[Entry]) -> list[tuple[str, list[Entry]]]:
    """The runs of entries from one sitemap. Only a snapshot's batches have several."""
    if len({entry.source for entry in entries}) == 1:
        return [(entries[0].source or "", entries)]
    return [(source or "", list(run)) for source, run in groupby(entries, attrgetter("source"))]


def sum_up(counts: SiteCounts, run: Run, today: int, ignore_topics: Collection[str]) -> Stats:
    """Judge the counts of a whole site, and give its figures."""
    totals = counts.totals
    tallies = counts.tallies
    report = run.report
    unique_urls = sum(len(set(hashes)) for _, hashes in counts.hashes.take())
    pages = counts.sample.pages()
    activity = Activity(counts.dates, counts.stamps, today)
    languages = Languages(pages, tallies)

    places = tallies["places"]
    by_sitemap = tallies["sections_by_sitemap"]
    # A section's newest date may be that of a burst. The sample then gives its true newest date.
    active = [page for page in pages + counts.newest if activity.counts(page.hour, page.source)]
    active.sort(key=attrgetter("hour"))
    for tally in (places, by_sitemap):
        tally.newest = {key: hour for key, hour in tally.newest.items() if activity.counts(hour)}
    places.add((), {page.place: page.hour for page in active})
    for source, hour in {page.source: page.hour for page in active}.items():
        by_sitemap.add((), {sitemap_section(source): hour})

    sections = _regroup(places, lambda place: locate(place, languages.folders)[2])
    sections = _without_id_folders(sections)
    hosts = _regroup(places, lambda place: place.partition("/")[0]).largest(_MOST_LISTED)
    shapes = templates(pages, languages.folders).largest(_MOST_LISTED)
    language, main_pages = languages.main()
    index = TopicIndex(main_pages, next(iter(hosts), ""), language, activity, ignore_topics)

    approximate = [
        n for n in ("sections_by_sitemap", "hreflang", "priority") if tallies[n].approximate
    ]
    approximate += ["sections", "top_sections"] if places.approximate else []
    approximate += ["hosts", "languages"] if places.counts.total() < totals["urls"] else []
    approximate += ["templates", "topics", "rising"] if counts.sample.masks else []
    undated = totals["urls"] - activity.dated.total()
    tree = _tree(run, counts.sources)
    return Stats(
        source=run.name,
        as_of=date.fromordinal(today).isoformat(),
        complete=report.complete,
        urls=totals["urls"],
        unique_urls=unique_urls,
        sitemaps=len(tree) - sum(d.format.family == "robots" for d in run.documents.values()),
        hosts=hosts,
        sections_by_sitemap=_sections(by_sitemap),
        top_sections=_sections(_regroup(sections, top_level)),
        sections=_sections(sections),
        templates=[Template(name, urls) for name, urls in shapes.items()],
        topics=index.topics(_MOST_LISTED),
        rising=index.rising(_MOST_RISING),
        gaps=[],
        depth={slashes - 2: urls for slashes, urls in sorted(counts.slashes.items())},
        lastmod_by_month=by_month(activity.dated),
        activity_by_month=by_month(activity.changed),
        published_by_month=by_month(activity.published),
        published_per_week=activity.per_week(),
        freshness=activity.freshness,
        undated=undated,
        undated_share=undated / (totals["urls"] or 1),
        dated_by_url=totals["dated by URL"],
        stamped_urls=sum(stamped.urls for stamped in activity.stamped.values()),
        stamped=list(activity.stamped.values())[:_MOST_LISTED],
        burst_urls=sum(burst.urls for burst in activity.bursts),
        bursts=sorted(activity.bursts, key=lambda burst: -burst.urls)[:_MOST_LISTED],
        languages=dict(
            sorted(languages.counts.items(), key=lambda i: (-i[1], i[0]))[:_MOST_LISTED]
        ),
        hreflang=tallies["hreflang"].largest(_MOST_LISTED),
        coverage={k: totals[f"with {k}"] for k in ("images", "videos", "news", "alternates")},
        images=totals["images"],
        videos=totals["videos"],
        changefreq=tallies["changefreq"].largest(),
        priority=tallies["priority"].largest(_MOST_LISTED),
        newest=[Page(p.loc, format_w3c(p.date), p.title) for p in newest_of(active) if p.date],
        tree=tree,
        problems=dict(report.problems.counts),
        approximate=approximate,
        report=report,
        topic_index=index,
    )


def _regroup(tally: Tally, group: Callable[[str], str]) -> Tally:
    grouped = Tally()
    for key, urls in tally.counts.items():
        name = group(key)
        grouped.add({name: urls}, {name: tally.newest.get(key, 0)})
    return grouped


def _without_id_folders(sections: Tally) -> Tally:
    """Count the folders that are only the ids of pages in the section above them."""
    sizes = sections.counts
    singles = Counter(top_level(name) for name, urls in sizes.items() if urls == 1)

    def section_of(name: str) -> str:
        top = top_level(name)
        return top if singles[top] > _MOST_SINGLES and sizes[name] < 3 else name

    return _regroup(sections, section_of)


def _sections(tally: Tally) -> list[Section]:
    largest = tally.largest(_MOST_LISTED).items()
    return [Section(name, urls, day_of(tally.newest.get(name, 0))) for name, urls in largest]


def _tree(run: Run, sources: Mapping[str, int]) -> list[Sitemap]:
    """The documents that were read, or those that the entries of a snapshot came from."""
    families = {d.format.family for d in run.documents.values()}
    unread = run.report.unread
    if not sources or families - {"snapshot", "unknown"}:
        return run.sitemaps
    names = {**sources, **unread}
    return [Sitemap(name, entries=sources.get(name, 0), error=unread.get(name)) for name in names]


@with_options
def stats(
    source: SourcesOrEntries,
    *,
    format: FormatName | None = None,
    ignore_topics: Collection[str] = (),
    **options: Unpack[StatsOptions],
) -> Stats:
    """Count the URLs of a source, or an iterable of entries, by section, topic, date and language.

    A list of sources is one site. `compare` takes several sites. No topic is listed that has one
    of the words or phrases of `ignore_topics` in it.
    """
    settings = settings_of(options)
    count = SiteCount(source, format, settings)
    check_crawl_has_site(count.run.sources, settings)
    return count.stats(ignore_topics)
