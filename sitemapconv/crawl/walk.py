"""Reads sources in order, and below each the documents that it lists, depth first."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from ..context import Parsing
from ..diagnostics.report import Report
from ..errors import SitemapError, SourceError
from ..formats import SNAPSHOTS
from ..model import Entry, FeedInfo, Record
from ..net.network import Network
from ..values.urls import with_encoded_login, without_credentials
from .files import Stdin, check_file, chunks_of, file_chunks
from .folder import Folder
from .opener import Opener, key_of

if TYPE_CHECKING:
    from ..net.download import Download
    from ..net.fetcher import Fetcher

_LISTING = ("xml", "index", "robots")


class Sitemap(Struct):
    """One document that was read, or could not be. Its children follow it, one level deeper."""

    source: str
    depth: int = 0
    format: str | None = None
    #: The pages or child sitemaps that it lists itself.
    entries: int = 0
    #: Bytes, after decompression.
    size: int = 0
    #: The date that its index gives it.
    lastmod: datetime | None = None
    error: str | None = None


class _Place(Record, frozen=True):
    """Where a document is, which decides where its children may be."""

    depth: int = 0
    #: For a local file: its path, and the folder that children must stay inside.
    path: str | None = None
    root: str = ""
    fetched: bool = False
    follows: bool = True
    #: Whether --sitemaps has chosen it. If not, it is opened only in case it is an index.
    chosen: bool = True


def is_url(source: object) -> bool:
    """Whether a source is an http(s) address."""
    return isinstance(source, str) and source[:8].lower().startswith(("http://", "https://"))


class Walk:
    """One run over some sources. It yields batches of entries, and keeps the list of documents."""

    def __init__(
        self,
        sources: Sequence[Any],
        parsing: Parsing,
        network: Network,
        report: Report,
        base_url: str | None,
        follow: bool | None,
    ) -> None:
        paths = (os.fspath(s) if isinstance(s, os.PathLike) else s for s in sources)
        self._sources: list[Any] = [with_encoded_login(s) if is_url(s) else s for s in paths]
        for source in self._sources:
            if isinstance(source, str) and not is_url(source):
                check_file(source)
        names = [
            s if isinstance(s, str) else "<stdin>" if isinstance(s, Stdin) else "<bytes>"
            for s in self._sources
        ]
        self.name = ", ".join(map(without_credentials, names))
        self._parsing = parsing
        self._network = network
        self._report = report
        self._named_base = base_url
        self._base_url = base_url and without_credentials(base_url)
        self.follow = follow
        self.opener = Opener(parsing, report, self._base_url)
        self._folder = Folder(self._base_url)
        #: Whether a child matches --sitemaps, and whether it is too old to open.
        self.chooses: Callable[[str], bool] | None = None
        self.is_old: Callable[[Entry], bool] | None = None
        self.sitemaps: list[Sitemap] = []
        self.feeds: list[FeedInfo] = []
        #: The robots.txt of each site that was discovered.
        self.robots: dict[str, bytes] = {}
        self.failures: list[SitemapError] = []
        #: Documents that gave pages, or were whole and empty.
        self.usable = 0
        self.listed = self.passed_over = 0
        self._fetcher: Fetcher | None = None
        self._cancelled = False

    def fetcher(self) -> "Fetcher":
        """The downloader, which is made when it is first needed."""
        if self._fetcher is None:
            from ..net.fetcher import Fetcher

            self._fetcher = Fetcher(self._network, self._parsing.limits)
            for url in filter(is_url, (*self._sources, self._named_base or "")):
                with suppress(SourceError):  # A malformed address fails when its turn comes.
                    self._fetcher.guard.trust(url)
            if self._cancelled:
                self._fetcher.close()
        return self._fetcher

    def close(self) -> None:
        """Stop all downloads. Any thread may call this."""
        self._cancelled = True
        if self._fetcher:
            self._fetcher.close()

    def batches(self) -> Iterator[list[Entry]]:
        """Every source's entries. Raises only if nothing in any of them is usable."""
        for source in self._sources:
            try:
                yield from self._source(source)
            except SitemapError as error:
                if len(self._sources) == 1 and not self.usable:
                    raise
                self.fail(error.source or "", error)
        if self.failures and not self.usable:
            first, count = self.failures[0], len(self.failures)
            if count > 1:
                first.reason += f" (and {count - 1:,} more could not be read)"
            raise first

    def fail(self, source: str, error: SitemapError) -> None:
        """A document is lost, and the run goes on."""
        error.source = source
        self.failures.append(error if not self.failures else self.failures[0])
        if source not in self._report.unread:
            self._report.add("unreadable", source, error.line, error.reason)

    def has_read(self, url: str) -> bool:
        """Whether this URL has been read, or tried."""
        return key_of(url) in self.opener.read

    def _source(self, source: Any) -> Iterator[list[Entry]]:
        if is_url(source):
            from .site import Site

            url = without_credentials(source)
            try:
                yield from Site(self, self.fetcher(), url).read()
            except SitemapError as error:
                error.source = error.source or url
                raise
        elif isinstance(source, str):
            real = os.path.realpath(source)
            if real in self.opener.read and real not in self._folder.named:
                self._report.add("document-repeated", source, None, source)
                return
            self._folder.named.add(real)
            self.opener.read.add(real)
            place = _Place(path=source, root=os.path.dirname(source))
            yield from self._tree(
                Sitemap(source), place, self.opener.local(source, file_chunks(source))
            )
        elif isinstance(source, Stdin):
            yield from self._tree(
                Sitemap("<stdin>"), _Place(), self.opener.local("<stdin>", chunks_of(source.stream))
            )
        else:
            name = self._base_url or (
                name if isinstance(name := getattr(source, "name", None), str) else None
            )
            place = _Place(follows=bool(self.follow))
            yield from self._tree(
                Sitemap(name or ""), place, self.opener.local(name, chunks_of(source))
            )

    def read_download(
        self, download: "Download", format: str | None = None, guessed: bool = False
    ) -> Iterator[list[Entry]]:
        """Read a document that the user named, or that discovery found, and all below it."""
        chosen = not guessed or not self.chooses or self.chooses(download.url)
        parsing = replace(self._parsing, format=format) if format or guessed else self._parsing
        self.opener.read.add(key_of(download.url))
        try:
            yield from self._tree(
                Sitemap(download.url),
                _Place(fetched=True, chosen=chosen),
                self.opener.remote(download, parsing, named=True),
            )
        except SitemapError as error:
            if not guessed:
                raise
            self.fail(download.url, error)

    def _tree(
        self, sitemap: Sitemap, place: _Place, batches: Iterator[list[Entry]]
    ) -> Iterator[list[Entry]]:
        """A document's pages, and then those of its children."""
        self.sitemaps.append(sitemap)
        self.opener.current, children, pages = None, list[Entry](), 0
        room = self._parsing.limits.documents + 1 - self.listed
        try:
            for batch in batches:
                assert self.opener.current
                sitemap.entries += len(batch)
                sitemap.format, sitemap.size = self.opener.current.format, self.opener.current.size
                if self.opener.current.lists_sitemaps and sitemap.format in _LISTING:
                    if place.follows and self.follow is not False:
                        children += [e for e in batch if e.kind == "sitemap"][
                            : max(room - len(children), 0)
                        ]
                        batch = [e for e in batch if e.kind == "page"]
                    elif self.chooses:
                        batch = [e for e in batch if e.kind == "page" or self.chooses(e.loc)]
                elif self.chooses and not place.depth and sitemap.format in SNAPSHOTS:
                    batch = self._chosen_pages(batch)
                if batch and not place.chosen:
                    self.passed_over += 1
                    self.sitemaps.pop()
                    return
                if batch:
                    self.usable += not pages
                    pages += len(batch)
                    yield batch
        except SitemapError as error:
            error.source, sitemap.error = sitemap.source or None, error.reason
            if not sitemap.entries:
                raise
            self.fail(sitemap.source, error)
        if (
            document := self.opener.current
        ) is None:  # It redirected to a document that has been read.
            self.sitemaps.pop()
            return
        sitemap.format, sitemap.size = document.format, document.size
        sitemap.error = self._report.unread.get(sitemap.source)
        if document.feed and len(self.feeds) < 2:
            self.feeds.append(document.feed)
        self.usable += not (pages or children)
        if children:
            yield from self._children(children, sitemap, place)

    def _chosen_pages(self, batch: list[Entry]) -> list[Entry]:
        """A snapshot remembers the sitemap of each page, so --sitemaps can choose in it too."""
        assert self.chooses and self.opener.current
        own, sources = self.opener.current.source, {entry.source for entry in batch}
        chosen = {s for s in sources if s is None or s == own or self.chooses(s)}
        return [entry for entry in batch if entry.source in chosen]

    # Its children

    def _children(
        self, children: list[Entry], parent: Sitemap, place: _Place
    ) -> Iterator[list[Entry]]:
        limits = self._parsing.limits
        if place.depth >= limits.index_depth:
            self.fail(parent.source, limits.refusal("index_depth", "the nesting"))
            return
        if len(children) > limits.documents - self.listed:
            self.fail(parent.source, limits.refusal("documents", "the number of sitemaps"))
            del children[max(limits.documents - self.listed, 0) :]
        inherited = not self.chooses or (place.chosen and place.depth > 0)
        wanted = [child for child in children if self._wanted(child, parent, inherited)]
        self.passed_over += len(children) - len(wanted)
        self.listed += len(wanted)

        waiting = iter(wanted)
        ahead: deque[tuple[Entry, str | None, Download | None]] = deque()
        started: set[str] = set()
        try:
            while not self._cancelled:
                while len(ahead) < 2 * self._network.concurrency and (child := next(waiting, None)):
                    path = place.path and self._folder.find(child.loc, place.path, place.root)
                    may_fetch = not path and (place.fetched or self.follow)
                    key = key_of(child.loc)
                    fresh = may_fetch and key not in self.opener.read and key not in started
                    started.add(key)
                    download = (
                        self.fetcher().start(without_credentials(child.loc), place.depth + 1)
                        if fresh
                        else None
                    )
                    ahead.append((child, path, download))
                if not ahead:
                    return
                child, path, download = ahead[0]
                chosen = inherited or bool(self.chooses and self.chooses(child.loc))
                below = _Place(place.depth + 1, path, place.root, fetched=not path, chosen=chosen)
                yield from self._child(child, download, parent, below)
                if ahead.popleft() and download:
                    self.fetcher().release(download)
        finally:
            for *_, download in ahead:
                if download:
                    self.fetcher().release(download)

    def _wanted(self, child: Entry, parent: Sitemap, inherited: bool) -> bool:
        if self.is_old and self.is_old(child):
            return False
        may_be_index = parent.format == "robots" or "index" in child.loc.rpartition("/")[2].lower()
        return inherited or may_be_index or bool(self.chooses and self.chooses(child.loc))

    def _child(
        self, child: Entry, download: "Download | None", parent: Sitemap, place: _Place
    ) -> Iterator[list[Entry]]:
        url = without_credentials(child.loc)
        key = os.path.realpath(place.path) if place.path else key_of(url)
        if key in self.opener.read:
            self._report.add("document-repeated", parent.source, None, url)
            return
        self.opener.read.add(key)
        sitemap = Sitemap(place.path or url, place.depth, lastmod=child.lastmod)
        if place.path:
            batches = self.opener.local(place.path, file_chunks(place.path), url)
        elif download:
            batches = self.opener.remote(download, replace(self._parsing, format=None))
        else:
            batches = _missing(on_disk=parent.source != "<stdin>")
        try:
            yield from self._tree(sitemap, place, batches)
        except SitemapError as error:
            self.fail(sitemap.source, error)


def _missing(on_disk: bool) -> Iterator[list[Entry]]:
    where = "is not in the index's folder" if on_disk else "cannot be read from standard input"
    raise SourceError(f"this child sitemap {where}; --follow fetches it, and --no-follow lists it")
    yield
