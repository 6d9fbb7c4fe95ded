"""The counts of one document, which merge into those of its site. All of them can be pickled."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from heapq import nlargest
from itertools import compress, repeat
from operator import attrgetter
from typing import NamedTuple

from ...model.entries import Entry
from ...values.columns import Columns, dates_of, to_columns
from ...values.dates import DateColumn
from ...values.generated_dates import GeneratedDate, is_a_day
from ...values.hashes import Buckets, url_hashes
from ...values.paths import code_of, paths_of, places_of
from ...values.tally import Tally
from ...values.text import html_to_text
from ...values.urls import normalise_all
from .activity import Dates, dates_in, hours_of
from .sample import Candidates, Sample, SampledPage, group_of
from .sections import PlaceTally, sitemap_section

NEWEST = 20
_MOST_SOURCES = 200_000
_LONGEST_TEXT = 200
# Older dates, and those in the future, are counted by the month, which bounds the memory.
_HOURS_KEPT = 30 * 365 * 24


class Pages(NamedTuple):
    """What cannot be summed up for one document: the hashes of a batch, and its sample."""

    hashes: "array[int]"
    candidates: Candidates


class Counts:
    """Everything that is counted, in bounded memory."""

    def __init__(self) -> None:
        self.totals: Counter[str] = Counter()
        self.slashes: Counter[int] = Counter()
        self.tallies: defaultdict[str, Tally] = defaultdict(Tally, places=PlaceTally())
        self.dates: defaultdict[str, Dates] = defaultdict(Dates)
        self.sources: Counter[str] = Counter()
        #: The sitemaps that give nearly all their pages one time, with the number of those.
        self.stamps: dict[str, tuple[datetime, int]] = {}
        self.newest: list[SampledPage] = []

    def merge(self, other: "Counts") -> None:
        """Take in the counts of a document that has ended, or of several."""
        self.totals.update(other.totals)
        self.slashes.update(other.slashes)
        for name, tally in other.tallies.items():
            self.tallies[name].merge(tally)
        for kind, dates in other.dates.items():
            self.dates[kind].merge(dates)
        if len(self.sources) < _MOST_SOURCES:
            self.sources.update(other.sources)
            for source, (stamp, urls) in other.stamps.items():
                self.stamps[source] = stamp, urls + self.stamps.get(source, (stamp, 0))[1]
        self.newest = newest_of(self.newest + other.newest)


class SiteCounts(Counts):
    """The counts of a whole site, with its sample and eight bytes for each URL."""

    def __init__(self) -> None:
        super().__init__()
        self.sample = Sample()
        self.hashes = Buckets()

    def add(self, pages: Pages) -> None:
        """Take in what a batch says of each of its pages."""
        self.hashes.add(pages.hashes)
        self.sample.add(pages.candidates)


def newest_of(pages: Sequence[SampledPage]) -> list[SampledPage]:
    """The newest of some dated pages, with each URL once. It is quickest if they are in order."""
    latest: dict[str, SampledPage] = {}
    for page in nlargest(NEWEST * 5, reversed(pages), key=attrgetter("date", "loc")):
        latest.setdefault(page.loc, page)
    return list(latest.values())[:NEWEST]


class DocumentCounter:
    """Counts the batches of one sitemap. `masks` are those of the site's sample so far."""

    def __init__(self, source: str, today: int, masks: Counter[int]) -> None:
        self.source = source
        self._today = today
        self._masks = masks
        self._group = group_of(source)
        self._counts = Counts()
        self._dates = Dates()
        self._stamp = GeneratedDate()

    def add(self, entries: list[Entry]) -> Pages:
        """Count more entries."""
        counts = self._counts
        columns = to_columns(entries)
        future = (self._today + 2) * 24
        urls = normalise_all(columns["loc"])
        paths = paths_of(urls)
        where = places_of(paths)
        counts.totals["urls"] += len(urls)
        counts.slashes.update(map(str.count, paths, repeat("/")))
        self._add_details(entries, columns, where)
        dates, hours, published = self._add_dates(entries, columns, urls)
        if max(hours) >= future:
            hours = [hour if hour < future else 0 for hour in hours]
        counts.tallies["places"].note_times(zip(where, hours))
        counts.tallies["places"].add(where)

        # These are in the order of the fields of `SampledPage`.
        fields: Columns = {
            "loc": columns["loc"],
            "path": paths,
            "place": where,
            "source": [self.source] * len(urls),
            "date": dates,
            "hour": hours,
            "published": published,
        }
        if "title" in columns or "news" in columns:
            fields |= {
                "title": list(map(_title, entries)),
                "keywords": list(map(_keywords, entries)),
            }
        self._note_newest(fields)
        hashes = url_hashes(urls)
        return Pages(hashes, self._candidates(hashes, fields))

    def _note_newest(self, fields: Columns) -> None:
        newest = self._counts.newest
        hours = fields["hour"]
        # Offsets can put a later instant in an earlier hour, hence the margin.
        floor = max(newest[-1].hour - 26 if len(newest) == NEWEST else 0, 1)
        if newer := [index for index, hour in enumerate(hours) if hour >= floor]:
            newer = sorted(newer, key=hours.__getitem__)[-NEWEST * 2 :]
            pages = [SampledPage(*(field[index] for field in fields.values())) for index in newer]
            self._counts.newest = newest_of(newest + pages)

    def _candidates(self, hashes: Sequence[int], fields: Columns) -> Candidates:
        offered = len(hashes)
        if mask := self._masks[self._group]:
            wanted = [not url_hash & mask for url_hash in hashes]
            hashes = list(compress(hashes, wanted))
            fields = {name: list(compress(field, wanted)) for name, field in fields.items()}
        fields["date"] = DateColumn(fields["date"])
        return Candidates(self._group, offered, hashes, list(fields.values()))

    def _add_dates(
        self, entries: list[Entry], columns: Columns, urls: Sequence[str]
    ) -> tuple[Sequence[datetime | None], list[int], list[int]]:
        """Give each page's date, its hour, and the hour of an earlier publication."""
        dates = dates_of(entries, columns)
        first = columns.get("published", [None] * len(urls))
        self._stamp.add(list(filter(None, dates)))
        if "news" in columns:
            first = [e.published or (e.news and e.news.publication_date) for e in entries]
        if in_urls := dates_in(urls, self._today):
            self._counts.totals["dated by URL"] += sum(not d for d in compress(dates, in_urls))
            first = [stated or in_url for stated, in_url in zip(first, in_urls)]
            dates = [stated or in_url for stated, in_url in zip(dates, in_urls)]
        hours = hours_of(dates)
        published = [0] * len(dates)
        self._dates.changed.update(self._bounded(hours))
        if any(first):
            published = [p if p < hour else 0 for p, hour in zip(hours_of(first), hours)]
            published = [p if p // 24 <= self._today + 1 else 0 for p in published]
            self._dates.republished.update(self._bounded(list(compress(hours, published))))
            self._dates.published.update(self._bounded(published))
        return dates, hours, published

    def _bounded(self, hours: list[int]) -> list[int]:
        hours = list(filter(None, hours))
        end = (self._today + 400) * 24
        if not hours or end - _HOURS_KEPT < min(hours) <= max(hours) < end:
            return hours
        return [
            hour
            if end - _HOURS_KEPT < hour < end
            else date.fromordinal(hour // 24).replace(day=1).toordinal() * 24
            for hour in hours
        ]

    def _add_details(self, entries: list[Entry], columns: Columns, where: list[str]) -> None:
        totals = self._counts.totals
        tallies = self._counts.tallies
        for name in ("changefreq", "priority"):
            values = Counter(columns.get(name, ()))
            tallies[name].add({str(v): count for v, count in values.items() if v is not None})
        if columns.keys().isdisjoint(("images", "videos", "alternates", "news")):
            return
        for name in ("images", "videos", "alternates", "news"):
            present = list(filter(None, map(attrgetter(name), entries)))
            totals[f"with {name}"] += len(present)
            totals[name] += sum(map(len, present)) if name != "news" else 0
        codes = Counter([a.hreflang for e in entries for a in e.alternates])
        for code, count in codes.items():
            tallies["hreflang"].add({code.lower()[:20]: count} if code else {})
        for (place, language), count in Counter(zip(where, map(_language, entries))).items():
            if language:
                tallies["stated"].add({f"{code_of(place)} {language.lower()[:20]}": count})

    def end(self) -> Counts:
        """The counts, now that it is known whether the sitemap stamps its pages."""
        counts = self._counts
        stamp = self._stamp.stamp_of(self.source)
        kind = "true"
        by_place = counts.tallies["places"]
        name = sitemap_section(self.source)
        if stamp:
            kind = "one day" if is_a_day(stamp) else "stamped"
            counts.stamps[self.source] = stamp, self._stamp.count
            by_place.newest.clear()
            counts.newest = counts.newest if is_a_day(stamp) else []
        counts.dates[kind] = self._dates
        urls = counts.totals["urls"]
        counts.sources[self.source] = urls
        latest = max(by_place.newest.values(), default=0)
        counts.tallies["sections_by_sitemap"].add({name: urls}, {name: latest})
        return counts


def _title(entry: Entry) -> str | None:
    title = entry.title or (entry.news.title if entry.news else None)
    if title and "title" in entry.html:
        title = html_to_text(title)
    return title and title[: _LONGEST_TEXT * 2]


def _keywords(entry: Entry) -> str | None:
    return entry.news.keywords[:_LONGEST_TEXT] if entry.news and entry.news.keywords else None


def _language(entry: Entry) -> str | None:
    """What the page's link to itself says, or else its article."""
    for alternate in entry.alternates:
        if alternate.href == entry.loc and alternate.hreflang not in (None, "x-default"):
            return alternate.hreflang
    return entry.news.publication_language if entry.news else None
