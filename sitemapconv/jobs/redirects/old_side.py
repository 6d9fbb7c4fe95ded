"""The old URLs: those of the old sources, then those that only the traffic or a map lists."""

from collections import Counter
from collections.abc import Generator, Iterator, Mapping

from ...filters.url_map import ANY_SITE, completed
from ...model.entries import Entry
from ...options import Settings
from ...parse.events import Document, Entries, Event
from ...run import Run
from ...sources.source import Source
from ...values.urls import normalise, split_origin, without_credentials
from .variants import first_page, has_variant_mark, page_key, without_tracking


class OldRun(Run):
    """A run over all old URLs. The filters apply to each of them, wherever it comes from."""

    def __init__(self, sources: list[Source], options: Settings, visits: Mapping[str, int]) -> None:
        super().__init__(sources, options)
        self.map = self.filters.rewriter.map if self.filters.rewriter else None
        if self.map:
            self.map.check()
        self._given_visits = visits
        self._base_url = options["base_url"]
        #: The traffic of each normalised URL, once the run has ended.
        self.visits = Counter[str]()
        #: The pages of which only a variant is listed. They are matched, but have no row.
        self.implied: set[str] = set()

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

    def source_events(self) -> Iterator[Event]:
        """The events of the old sources, and then the URLs that they lack."""
        listed: list[str] = []
        for event in super().source_events():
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
            self.map.check_paths_on(origin)
            found = set(map(self.map.find, keys))
            urls += [completed(move.old, origin) for move in self.map if move not in found]
        return urls

    def _origin_of_paths(self, listed: list[str]) -> str:
        """A path is on the site that has most of the old URLs, or else on that of `base_url`."""
        fallback = split_origin(self._base_url)[0] if self._base_url else ANY_SITE
        urls = listed or [completed(move.old, ANY_SITE) for move in self.map or ()]
        origins = Counter(split_origin(url)[0] for url in urls)
        del origins[ANY_SITE]
        return origins.most_common(1)[0][0] if origins else fallback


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
