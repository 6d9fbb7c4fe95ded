"""Reads the sources that the user named, in order: files, streams, documents' URLs and sites."""

import os
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

from ..formats import FORMATS
from ..model.diagnostics.catalogue import Diagnostic
from ..model.entries import Entry
from ..model.errors import SitemapError
from ..model.wording import counted, option
from ..options import ReadOptions
from ..parse.events import Document, Entries, Event, Finished, Reported, Started, Work
from ..parse.parser import Inspect, check_parse_options
from ..values.seen import Seen
from ..values.streams import chunks_of
from ..values.urls import document_key, normalise_all, with_encoded_login, without_credentials
from .archive import Archive
from .downloads import Downloads
from .files import Stdin, check_file, file_chunks, is_live
from .walk import Place, Walk

if TYPE_CHECKING:
    from ..net.messages import Response
    from .ahead import Search
    from .site import Site
    from .workers import Job

# So many sources are searched, or offered to workers, while an earlier one is being read.
_SOURCES_AHEAD = 32


def is_url(source: object) -> bool:
    """Whether a source is an http(s) address."""
    return isinstance(source, str) and source[:8].lower().startswith(("http://", "https://"))


def source_list(sources: Any) -> list[Any]:
    """A list of bytes is one document in pieces. Any other list is several sources."""
    is_list = isinstance(sources, list | tuple)
    if not is_list or all(isinstance(s, bytes | bytearray | memoryview) for s in sources):
        sources = [sources]
    paths = (os.fspath(s) if isinstance(s, os.PathLike) else s for s in sources)
    return [with_encoded_login(source) if is_url(source) else source for source in paths]


def _name_of(source: object) -> str:
    if isinstance(source, str):
        return without_credentials(source)
    return "<stdin>" if isinstance(source, Stdin) else "<bytes>"


class Crawler:
    """The events of some sources. Making it checks the options, and that the files exist."""

    def __init__(
        self, sources: Any, format: str | None, options: ReadOptions, inspect: Inspect | None = None
    ) -> None:
        check_parse_options(format, options)
        self._sources = source_list(sources)
        for source in self._sources:
            if isinstance(source, str) and not is_url(source):
                check_file(source, may_be_folder=bool(options["base_url"]))
        self.name = ", ".join(map(_name_of, self._sources))
        self._format = format
        self._options = options
        self._follow = options["follow"]
        named = filter(is_url, (*self._sources, options["base_url"] or ""))
        self._downloads = Downloads(options, named)
        self._walk = Walk(options, self._downloads, inspect)
        self._archive = Archive(options, self._walk, self._downloads)
        self._notes: list[str] = []
        self._robots: dict[str, bytes] = {}
        self._searches: dict[int, Search] = {}

    def events(self) -> Iterator[Event]:
        """Every source's events. Raises only if nothing in any of them is usable."""
        walk, jobs = self._walk, self._jobs()
        try:
            for number, source in enumerate(self._sources):
                if coming := jobs[number : number + _SOURCES_AHEAD]:
                    unread = [job for job in coming if job and job[1] not in walk.visited]
                    walk.sharing.offer(unread, len(jobs) - number)
                try:
                    events = self._site(number) if is_url(source) else self._local(source)
                    yield from self._archive.added_to(events)
                except SitemapError as error:
                    if len(self._sources) == 1 and not walk.usable:
                        raise
                    yield from walk.lose(Document(error.source), error)
        finally:
            walk.sharing.close()
        if walk.first_failure and not walk.usable:
            if walk.failures > 1:
                walk.first_failure.reason += f" (and {walk.failures - 1:,} more could not be read)"
            raise walk.first_failure

    def share(self, work: Work) -> None:
        """Let worker processes do `work` on whole documents, where that gains time."""
        if not (self._options["archive"] or self._options["sitemaps"]):
            self._walk.sharing.work = work

    def notes(self) -> list[str]:
        """What is worth saying, once the events have ended."""
        count = self._walk.choice.passed_over
        notes = [f"the filters passed over {counted(count, 'sitemap')}"] if count else []
        if self._options["insecure"] and self._downloads.is_used:
            unchecked = "the certificates of the hosts that you named were not checked"
            notes.append(f"{unchecked}, because of {option('insecure=True')}")
        return notes + self._archive.notes + self._notes

    def close(self) -> None:
        """Stop all downloads. Any thread may call this."""
        self._downloads.close()

    def robots_txt(self, origin: str, may_fetch: bool) -> bytes:
        """A site's robots.txt, if discovery has met it or it may be fetched. May raise."""
        if origin not in self._robots and may_fetch:
            from .site import ROBOTS_BYTES

            download = self._downloads.start(origin + "/robots.txt", depth=2**20)
            try:
                download.ready(ROBOTS_BYTES).result()
                if download.error:
                    raise download.error
                return download.read(ROBOTS_BYTES)
            finally:
                self._downloads.release(download)
        return self._robots.get(origin, b"")

    def _jobs(self) -> "list[Job | None]":
        """For each of several sources, a worker's job. Only a regular file can be read twice."""
        if len(self._sources) < 2 or self._format or not self._walk.sharing.is_wanted:
            return []
        return [
            (self._document(source, source), os.path.realpath(source))
            if isinstance(source, str) and os.path.isfile(source)
            else None
            for source in self._sources
        ]

    def _document(self, name: str | None, source: Any) -> Document:
        base_url = self._walk.base_url
        return Document(name, base_url, is_served=bool(base_url), is_live=is_live(source))

    def _local(self, source: Any) -> Iterator[Event]:
        walk = self._walk
        name: str | None
        if isinstance(source, str) and os.path.isdir(source):
            return walk.tree(self._built_site(source), Place(), is_named=True)
        if isinstance(source, str):
            real = os.path.realpath(source)
            if real in walk.visited and real not in walk.folder.named:
                repeated = Diagnostic("document-repeated", source, source)
                return iter([Reported(Document(source), [repeated])])
            walk.folder.named.add(real)
            walk.visited.add(real)
            name, chunks, place = (
                source,
                file_chunks(source),
                Place(source, os.path.dirname(source)),
            )
        elif isinstance(source, Stdin):
            name, chunks, place = "<stdin>", iter(chunks_of(source.stream)), Place()
        else:
            name = walk.base_url or (
                n if isinstance(n := getattr(source, "name", 0), str) else None
            )
            chunks, place = iter(chunks_of(source)), Place(follows=bool(self._follow))
        events = walk.parse(self._document(name, source), chunks, self._format)
        return walk.tree(events, place, is_named=True)

    def _built_site(self, folder: str) -> Iterator[Event]:
        from .built_site import BuiltSite

        site = BuiltSite(folder, self._walk.base_url or "", self._options["limits"])
        yield from site.events()
        self._notes += site.notes()

    def _site(self, number: int) -> Iterator[Event]:
        """The document at a source's address, or else the sitemaps of the site that is there."""
        from .ahead import Search

        for later, source in enumerate(self._sources[number : number + _SOURCES_AHEAD], number):
            if is_url(source) and later not in self._searches:
                url = without_credentials(source)
                self._searches[later] = Search(self._downloads, url, self._options, later > number)
        with closing(self._searches.pop(number)) as search:
            try:
                yield from self._searched(search)
            except SitemapError as error:
                error.source = error.source or search.site.url
                raise

    def _searched(self, search: "Search") -> Iterator[Event]:
        walk, site, before = self._walk, search.site, self._walk.usable
        search.wait()
        if site.robots_text:
            self._robots[site.origin] = site.robots_text
        if site.document:
            yield from self._fetched(site.document, self._format)
            return
        if site.robots:
            yield from self._fetched(site.robots, "robots")
            if walk.usable == before and walk.failures:
                search.run(site.guess(walk.visited))
        yield from self._guessed(site, site.guesses)
        if self._options["feeds"]:
            feeds = search.run(site.feeds())
            yield from self._guessed(site, [feed for feed in feeds if feed not in site.guesses])

    def _fetched(
        self, download: "Response", format: str | None, is_guess: bool = False
    ) -> Iterator[Event]:
        walk = self._walk
        document = Document(download.url, walk.base_url, is_named=not is_guess)
        events = walk.parse_download(document, download, format)
        place = Place(is_chosen=not is_guess or walk.choice.matches(download.url))
        return walk.tree(events, place, is_named=not is_guess)

    def _guessed(self, site: "Site", found: list["Response"]) -> Iterator[Event]:
        """Several guesses are often one list in several forms, so each page is given once."""
        walk = self._walk
        for url in list(site.failures):
            yield from walk.lose(Document(url), site.failures.pop(url))
        if self._follow is False and found:
            walk.usable += 1
            index = Document(site.url, format=FORMATS["index"], entries=len(found))
            children = [Entry(download.url, "sitemap", source=site.url) for download in found]
            yield from (Started(index), Entries(index, children), Finished(index))
            return
        seen = Seen()
        walk.sharing.work = None if len(found) > 1 else walk.sharing.work
        for download in found:
            if document_key(download.final_url) in walk.visited:
                continue
            for event in self._fetched(download, None, is_guess=True):
                if isinstance(event, Entries) and len(found) > 1:
                    keys = normalise_all([entry.loc for entry in event.entries])
                    event = event.only(download is found[0] or key not in seen for key in keys)
                    seen.add_all(keys)
                if not isinstance(event, Entries) or event.entries:
                    yield event
