"""The old URLs: those of the old sources, then those that only the traffic or a map lists."""

from collections import Counter
from collections.abc import Generator, Iterator, Mapping

from ...filters.url_map import ANY_SITE, UrlMap, completed
from ...model.entries import Entry
from ...options import ReadOptions
from ...parse.events import Document, Entries, Event, Work
from ...run import EventSource, Run
from ...values.urls import normalise, split_origin, without_credentials
from .variants import first_page, has_variant_mark, page_key, without_tracking


class OldRun(Run):
    """A run over all old URLs. The filters apply to each of them, wherever it comes from."""

    def __init__(
        self, source: EventSource, options: ReadOptions, visits: Mapping[str, int]
    ) -> None:
        self.map = UrlMap(options["map"]) if options["map"] else None
        if self.map:
            self.map.check()
        self._all = _WithUnlisted(source, self.map, visits, options["base_url"])
        super().__init__(self._all, options)
        #: The pages of which only a variant is listed. They are matched, but have no row.
        self.implied: set[str] = set()

    @property
    def visits(self) -> Counter[str]:
        """The traffic of each normalised URL, once the run has ended."""
        return self._all.visits

    def checked_events(self) -> Generator[Event, None, None]:
        urls: list[str] = []
        for event in super().checked_events():
            if isinstance(event, Entries):
                urls += event.originals or [entry.loc for entry in event.entries]
            yield event
        if implied := _implied_pages(urls):
            self.implied = set(implied)
            entries = list(map(Entry, implied))
            if rewriter := self.filters.rewriter:
                entries = rewriter.entries(entries)
            yield Entries(Document(), entries, originals=implied)


def _implied_pages(urls: list[str]) -> list[str]:
    variants = [without_credentials(url) for url in urls if has_variant_mark(url)]
    if not variants:
        return []
    listed = {page_key(url) for url in urls if without_tracking(url) == url}
    implied = []
    for url in variants:
        for page in (without_tracking(url), first_page(without_tracking(url))):
            if (key := page_key(page)) not in listed:
                listed.add(key)
                implied.append(page)
    return implied


class _WithUnlisted:
    """The events of the old sources, and then the URLs that they lack."""

    def __init__(
        self,
        source: EventSource,
        map: UrlMap | None,
        visits: Mapping[str, int],
        base_url: str | None,
    ) -> None:
        self._source, self.map = source, map
        self._given_visits, self._base_url = visits, base_url
        self.visits = Counter[str]()

    @property
    def name(self) -> str:
        return self._source.name

    def notes(self) -> list[str]:
        return self._source.notes()

    def share(self, work: Work) -> None:
        self._source.share(work)

    def close(self) -> None:
        self._source.close()

    def events(self) -> Iterator[Event]:
        listed: list[str] = []
        for event in self._source.events():
            if isinstance(event, Entries) and (self.map or self._given_visits):
                listed += [entry.loc for entry in event.entries if entry.kind == "page"]
            yield event
        if unlisted := self._unlisted(listed):
            yield Entries(Document(), list(map(Entry, unlisted)))

    def _unlisted(self, listed: list[str]) -> list[str]:
        origin = self._origin_of_paths(listed)
        keys, urls = set(map(normalise, listed)), []
        for address, count in self._given_visits.items():
            url = without_credentials(completed(address, origin))
            self.visits[key := normalise(url)] += count
            if key not in keys:
                keys.add(key)
                urls.append(url)
        if self.map:
            found = set(map(self.map.find, keys))
            urls += [completed(move.old, origin) for move in self.map if move not in found]
        return urls

    def _origin_of_paths(self, listed: list[str]) -> str:
        """A path is on the site that has most of the old URLs."""
        if not listed and self._base_url:
            return split_origin(self._base_url)[0]
        urls = listed or [completed(move.old, ANY_SITE) for move in self.map or ()]
        origins = Counter(split_origin(url)[0] for url in urls)
        return origins.most_common(1)[0][0] if origins else ANY_SITE
