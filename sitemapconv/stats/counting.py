"""`stats()`: how a site is built and how fast it publishes, in one pass and bounded memory."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime
from heapq import nlargest
from itertools import groupby, repeat
from operator import attrgetter, itemgetter
from typing import Unpack

from ..events import Entries
from ..formats import FormatName
from ..model import Entry
from ..options import ReadOptions, SourcesOrEntries, with_options
from ..run import Run, Sitemap
from ..user_entries import source_for
from ..values.columns import to_columns
from ..values.dates import format_w3c
from ..values.seen import Seen
from ..values.text import html_to_text
from ..values.urls import normalise_all
from .figures import Page, Section, Stamped, Stats
from .generated_dates import GeneratedDate
from .sections import Tally, locate, places, sitemap_section, top_level

# The last day of each band, counted back from today.
FRESHNESS = {
    "future": -2,
    "last 7 days": 7,
    "8 to 30 days": 30,
    "31 to 90 days": 90,
    "91 to 365 days": 365,
    "older": 10**7,
}
_MOST_LISTED = 200
_NEWEST = 20


class _Dated:
    """What depends on dates. A sitemap's is held apart until it is known not to be stamped."""

    def __init__(self, today: int) -> None:
        self.today = today
        self.count = self.last_day = 0
        self.sections, self.top_sections = Tally(), Tally()
        self.months: Counter[str] = Counter()
        self.future_months: Counter[str] = Counter()
        self.freshness: Counter[str] = Counter()
        self.newest: list[Entry] = []
        self.stamp = GeneratedDate()

    def add(self, entries: list[Entry], dates: Sequence[datetime | None], where: list[str]) -> None:
        self.count += len(entries)
        days = [date.toordinal() if date else 0 for date in dates]
        self.stamp.add(list(filter(None, dates)))
        for day, count in Counter(days).items():
            if day:
                band = next(name for name, last in FRESHNESS.items() if self.today - day <= last)
                self.freshness[band] += count
                months = self.future_months if band == "future" else self.months
                months[date.fromordinal(day).isoformat()[:7]] += count
        if max(days) > self.today + 1:
            days = [0 if day > self.today + 1 else day for day in days]
        self.last_day = max(self.last_day, *days)

        newest = dict(sorted(zip(where, days), key=itemgetter(1)))
        counts: dict[str, int] = {}
        latest: dict[str, int] = {}
        for place, count in Counter(where).items():
            section = locate(place)[2]
            counts[section] = counts.get(section, 0) + count
            latest[section] = max(latest.get(section, 0), newest[place])
        self.sections.add(counts, latest)
        tops: Counter[str] = Counter()
        top_latest: dict[str, int] = {}
        for section, count in counts.items():
            tops[top := top_level(section)] += count
            top_latest[top] = max(top_latest.get(top, 0), latest[section])
        self.top_sections.add(tops, top_latest)

        # Offsets can put a later instant on an earlier day, hence the margin.
        floor = max(sorted(days)[-_NEWEST:][0], _day_of_last(self.newest), 3) - 2
        self.take_newest([entry for entry, day in zip(entries, days) if day >= floor])

    def take_newest(self, entries: list[Entry]) -> None:
        self.newest = nlargest(_NEWEST, self.newest + entries, key=attrgetter("date"))


def _day_of_last(newest: list[Entry]) -> int:
    return last.toordinal() if len(newest) == _NEWEST and (last := newest[-1].date) else 0


class _Counter:
    """Takes batches, and gives the `Stats`."""

    def __init__(self) -> None:
        self._today = datetime.now(UTC).toordinal()
        self._all, self._current, self._source = _Dated(self._today), _Dated(self._today), ""
        self._seen = Seen()
        names = "sections_by_sitemap hosts languages hreflang changefreq priority".split()
        self._tallies = {name: Tally() for name in names}
        self._depth: Counter[int] = Counter()
        self._totals: Counter[str] = Counter()
        self._stamped_months: Counter[str] = Counter()
        self._stamped: list[Stamped] = []
        self._sources: dict[str, int] = {}

    def add(self, batch: list[Entry]) -> None:
        for source, entries in groupby(batch, attrgetter("source")):
            if (source or "") != self._source:
                self._end_sitemap()
                self._source = source or ""
            self._add(list(entries))

    def _add(self, entries: list[Entry]) -> None:
        columns, tallies = to_columns(entries), self._tallies
        keys = normalise_all(columns["loc"])
        self._seen.add_all(keys)
        where = places(keys)
        other_dates = columns.keys() & {"published", "news", "videos"}
        dates = (
            [e.date for e in entries]
            if other_dates
            else columns.get("lastmod") or [None] * len(entries)
        )
        self._current.add(entries, dates, where)

        hosts: Counter[str] = Counter()
        languages: Counter[str] = Counter()
        for place, count in Counter(where).items():
            host, language, _ = locate(place)
            hosts[host] += count
            if language:
                languages[language] += count
        if "alternates" in columns or "news" in columns:
            languages = Counter(filter(None, map(_language, entries, where)))
            tallies["hreflang"].add(
                [a.hreflang.lower()[:20] for e in entries for a in e.alternates if a.hreflang]
            )
        tallies["hosts"].add(hosts)
        tallies["languages"].add(languages)
        for name in ("changefreq", "priority"):
            tallies[name].add(
                {str(v): n for v, n in Counter(columns.get(name, ())).items() if v is not None}
            )
        for name in ("images", "videos", "alternates", "news"):
            self._totals[f"with {name}"] += sum(map(bool, columns.get(name, ())))
        for name in ("images", "videos"):
            self._totals[name] += sum(map(len, columns.get(name, ())))
        joined = "\n".join(keys)
        paths = (
            re.sub(r"[?#].*", "", joined).split("\n") if "?" in joined or "#" in joined else keys
        )
        self._depth.update(map(str.count, map(str.rstrip, paths, repeat("/")), repeat("/")))

    def _end_sitemap(self) -> None:
        ended, whole, self._current = self._current, self._all, _Dated(self._today)
        if not ended.count:
            return
        stamp = ended.stamp.date
        if self._source in self._sources or len(self._sources) < 200_000:
            self._sources[self._source] = self._sources.get(self._source, 0) + ended.count
        name = sitemap_section(self._source)
        self._tallies["sections_by_sitemap"].add(
            {name: ended.count}, None if stamp else {name: ended.last_day}
        )
        whole.count += ended.count
        whole.sections.merge(ended.sections, dated=not stamp)
        whole.top_sections.merge(ended.top_sections, dated=not stamp)
        whole.future_months += ended.future_months
        if stamp:
            self._stamped_months += ended.months
            self._totals["stamped"] += ended.stamp.count
            if len(self._stamped) < _MOST_LISTED:
                self._stamped.append(Stamped(self._source, ended.stamp.count, format_w3c(stamp)))
        else:
            whole.months += ended.months
            whole.freshness += ended.freshness
            whole.take_newest(ended.newest)

    def result(self, run: Run) -> Stats:
        report, tree, documents = run.report, run.sitemaps, run.documents.values()
        robots = sum(document.format.family == "robots" for document in documents)
        self._end_sitemap()
        whole, totals = self._all, self._totals
        tallies = self._tallies | {"sections": whole.sections, "top_sections": whole.top_sections}
        months = whole.months + whole.future_months + self._stamped_months
        undated = whole.count - months.total()
        if self._sources and all(d.format.family in ("snapshot", "unknown") for d in documents):
            # Entries remember the sitemaps that they came from.
            tree = [
                Sitemap(name, entries=self._sources.get(name, 0), error=report.unread.get(name))
                for name in {**self._sources, **report.unread}
            ]
        return Stats(
            source=run.source.name,
            as_of=date.fromordinal(self._today).isoformat(),
            complete=report.complete,
            urls=whole.count,
            unique_urls=self._seen.count,
            sitemaps=len(tree) - robots,
            hosts=tallies["hosts"].largest(_MOST_LISTED),
            sections_by_sitemap=_sections(tallies["sections_by_sitemap"]),
            top_sections=_sections(whole.top_sections),
            sections=_sections(whole.sections),
            depth={slashes - 2: count for slashes, count in sorted(self._depth.items())},
            lastmod_by_month=dict(sorted(months.items())),
            activity_by_month=dict(sorted(whole.months.items())),
            freshness={band: whole.freshness[band] for band in FRESHNESS},
            undated=undated,
            undated_share=undated / whole.count if whole.count else 0.0,
            stamped_urls=totals["stamped"],
            stamped=self._stamped,
            languages=tallies["languages"].largest(_MOST_LISTED),
            hreflang=tallies["hreflang"].largest(_MOST_LISTED),
            coverage={
                kind: totals[f"with {kind}"] for kind in ("images", "videos", "news", "alternates")
            },
            images=totals["images"],
            videos=totals["videos"],
            changefreq=tallies["changefreq"].largest(),
            priority=tallies["priority"].largest(_MOST_LISTED),
            newest=[Page(e.loc, format_w3c(e.date), _title(e)) for e in whole.newest if e.date],
            tree=tree,
            problems=dict(report.problems.counts),
            report=report,
            approximate=[name for name, tally in tallies.items() if tally.approximate],
        )


def _title(entry: Entry) -> str | None:
    if entry.title and "title" in entry.html:
        return html_to_text(entry.title)
    return entry.title or (entry.news.title if entry.news else None)


def _language(entry: Entry, place: str) -> str | None:
    """What the page's link to itself says, or else its article, or else its path."""
    for alternate in entry.alternates:
        if alternate.href == entry.loc and alternate.hreflang not in (None, "x-default"):
            return (alternate.hreflang or "").lower()[:20]
    declared = entry.news and entry.news.publication_language
    return declared.lower()[:20] if declared else locate(place)[1]


def _sections(tally: Tally) -> list[Section]:
    days = {name: date.fromordinal(day).isoformat() for name, day in tally.newest.items()}
    return [Section(name, n, days.get(name)) for name, n in tally.largest(_MOST_LISTED).items()]


@with_options
def stats(
    source: SourcesOrEntries, *, format: FormatName | None = None, **options: Unpack[ReadOptions]
) -> Stats:
    """Count the URLs of a source, or an iterable of entries, by section, date, language and media.

    A list of sources is one site.
    """
    if options["limit"] is None:
        options["sort"] = None  # Order changes no figure.
    run, counter = Run(source_for(source, format, options), options), _Counter()
    for event in run.checked_events():
        if isinstance(event, Entries):
            counter.add(event.entries)
    return counter.result(run)
