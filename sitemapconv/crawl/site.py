"""Reads a site from its address: robots.txt, then the usual names, then the home page's links."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import compress, islice
from typing import TYPE_CHECKING

from ..errors import SitemapError, SourceError, is_outage
from ..model import Entry
from ..net.download import Download
from ..parser import Parser, sniff
from ..values.seen import Seen
from ..values.urls import normalise, normalise_all, split_origin
from ..wording import shown
from .discovery import WELL_KNOWN, folders, is_root, linked_from, names_a_document

if TYPE_CHECKING:
    from ..net.fetcher import Fetcher
    from .walk import Walk

_SNIFF_BYTES = 2**13
_PAGE_BYTES = 2**21
# RFC 9309 asks that at least 500 KiB be read. Sites that list thousands of sitemaps need more.
_ROBOTS_BYTES = 2**24


class Site:
    """One address that the user gave, which may be that of a document or of a site."""

    def __init__(self, walk: "Walk", fetcher: "Fetcher", url: str) -> None:
        self._walk = walk
        self._fetcher = fetcher
        self._url = url
        self._tried: dict[str, str] = {}
        self._failures: dict[str, SitemapError] = {}
        self._refusals: dict[str, SitemapError] = {}
        self._downloads = ExitStack()

    def read(self) -> Iterator[list[Entry]]:
        """Yield the entries of the document, or of all the site's sitemaps."""
        with self._downloads:
            page = None if is_root(self._url) else self._start(self._url)
            origin, path = split_origin(self._url)
            if page and path == "/robots.txt":
                self._walk.robots[origin] = page.head(_ROBOTS_BYTES)
            if page and (names_a_document(self._url) or self._is_sitemap(page)):
                yield from self._walk.read_download(page)
            else:
                yield from self._discover(page)

    def _start(self, url: str) -> Download:
        download = self._fetcher.start(url)
        self._downloads.callback(self._fetcher.release, download)
        return download

    def _head(self, download: Download, size: int) -> bytes:
        """A guess's first bytes, or none if it is absent. Other failures are remembered."""
        try:
            return download.head(size)
        except SitemapError as error:
            status = getattr(error, "status", None)
            self._tried[download.url] = error.reason
            if (
                status is None
                and "redirect" not in error.reason
                and len(self._tried) == 1
                and "timed out" not in error.reason
            ):
                error.source = self._url  # The host cannot be reached at all.
                raise
            if status in (401, 403):
                self._refusals[download.url] = error
            if is_outage(error) and (status or "redirect loop" not in error.reason):
                self._failures[download.url] = error
            return b""

    def _is_sitemap(self, download: Download) -> bool:
        head = self._head(download, _SNIFF_BYTES)
        is_html = b"<html" in head[:1024].lower() or b"<!doctype html" in head[:1024].lower()
        if len(head) == _SNIFF_BYTES and not is_html and not sniff(head):
            head = self._head(download, _PAGE_BYTES)  # A long prolog.
        if sniff(head) not in (None, "robots"):
            return True
        self._tried.setdefault(download.url, "an HTML page" if is_html else "not a sitemap")
        return False

    def _discover(self, page: Download | None) -> Iterator[list[Entry]]:
        walk = self._walk
        robots = self._start(split_origin(self._url)[0] + "/robots.txt")
        listed = False
        if text := self._head(robots, _ROBOTS_BYTES):
            walk.robots[split_origin(self._url)[0]] = text
            parser = Parser(format="robots", base_url=robots.final_url, on_problem=lambda _: None)
            try:
                listed = bool(parser.feed(text) + parser.close())
            except SitemapError:
                listed = False
        if listed:
            before = walk.usable
            yield from walk.read_download(robots, format="robots")
            if walk.usable > before or not walk.failures:
                return
        self._tried.setdefault(robots.url, "its sitemaps failed" if listed else "no Sitemap: line")

        found: list[Download] = []
        for folder in folders(self._url):
            found = found or self._probe([folder + name for name in WELL_KNOWN])
        if not found:
            page = page or self._start(self._url)
            if self._is_sitemap(page):
                found = [page]
            else:
                links = linked_from(self._head(page, _PAGE_BYTES), page.final_url)
                if not links and self._tried[page.url] == "an HTML page":
                    self._tried[page.url] += " with no link to a sitemap or feed"
                found = self._probe(links)
            # Some hosts say 403 for "absent". But with only a feed to show, it may hide the rest.
            self._failures |= islice(self._refusals.items(), 1)
        if not found and not listed:
            raise self._nothing_found()
        for url, error in self._failures.items():
            walk.fail(url, error)
        yield from self._read_found(found)

    def _probe(self, urls: list[str]) -> list[Download]:
        downloads = [self._start(url) for url in urls if not self._walk.has_read(url)]
        found: dict[str, Download] = {}
        for download in filter(self._is_sitemap, downloads):
            found.setdefault(normalise(download.final_url), download)
        return list(found.values())

    def _read_found(self, found: list[Download]) -> Iterator[list[Entry]]:
        """Several guesses are often one list in several forms, so each page is given once."""
        if self._walk.follow is False:
            self._walk.usable += len(found)
            yield [Entry(download.url, "sitemap", source=self._url) for download in found]
            return
        seen = Seen()
        for download in found:
            if self._walk.has_read(download.final_url):
                continue
            for batch in self._walk.read_download(download, guessed=True):
                if len(found) > 1:
                    keys = normalise_all([entry.loc for entry in batch])
                    fresh = [download is found[0] or key not in seen for key in keys]
                    seen.add_all(keys)
                    batch = list(compress(batch, fresh))
                yield batch

    def _nothing_found(self) -> SourceError:
        origin = split_origin(self._url)[0]
        by_answer: dict[str, list[str]] = {}
        for url, answer in self._tried.items():
            by_answer.setdefault(answer, []).append(shown(url.removeprefix(origin) or "/"))
        tried = "; ".join(f"{', '.join(paths)} ({answer})" for answer, paths in by_answer.items())
        return SourceError(f"no sitemap was found. Tried {tried}", self._url)
