"""Finds a site's sitemaps: in robots.txt, under the usual names, or in the home page's links."""

from collections.abc import Container
from contextlib import ExitStack, suppress
from itertools import islice

from ..errors import SitemapError, SourceError, is_outage
from ..net.download import Download
from ..parser import Parser, sniff
from ..values.urls import document_key, split_origin
from ..wording import shown
from .discovery import WELL_KNOWN, folders, is_root, linked_from, names_a_document
from .downloads import Downloads

_SNIFF_BYTES = 2**13
_PAGE_BYTES = 2**21
# RFC 9309 asks that at least 500 KiB be read. Sites that list thousands of sitemaps need more.
ROBOTS_BYTES = 2**24


class Site(ExitStack):
    """One address that the user gave. Leaving the block gives up the downloads that it began."""

    def __init__(self, downloads: Downloads, url: str, robots: dict[str, bytes]) -> None:
        """The site's robots.txt is put into `robots`, under its origin."""
        super().__init__()
        self._downloads = downloads
        self.url = url
        self._origin, self._path = split_origin(url)
        self._robots = robots
        self._page: Download | None = None
        self._robots_has_sitemaps = False
        self._answers: dict[str, str] = {}
        self._refusals: dict[str, SitemapError] = {}
        #: The guesses that may exist, but could not be fetched.
        self.failures: dict[str, SitemapError] = {}

    def named_document(self) -> Download | None:
        """The document at the address, if the address is not that of a site or a part of one."""
        if is_root(self.url):
            return None
        page = self._page = self._start(self.url)
        if self._path == "/robots.txt":
            self._robots[self._origin] = page.head(ROBOTS_BYTES)
        return page if names_a_document(self.url) or self._is_sitemap(page) else None

    def robots_with_sitemaps(self) -> Download | None:
        """The site's robots.txt, if it names any sitemap."""
        robots = self._start(self._origin + "/robots.txt")
        if text := self._head(robots, ROBOTS_BYTES):
            self._robots[self._origin] = text
            parser = Parser(format="robots", base_url=robots.final_url, on_problem=lambda _: None)
            with suppress(SitemapError):
                self._robots_has_sitemaps = bool(parser.feed(text) + parser.close())
        answer = "its sitemaps failed" if self._robots_has_sitemaps else "no Sitemap: line"
        self._answers.setdefault(robots.url, answer)
        return robots if self._robots_has_sitemaps else None

    def guess(self, visited: Container[str]) -> list[Download]:
        """The sitemaps under the usual names, or else those that the page links to."""
        for folder in folders(self.url):
            if found := self._probe([folder + name for name in WELL_KNOWN], visited):
                return found
        page = self._page or self._start(self.url)
        if self._is_sitemap(page):
            found = [page]
        else:
            links = linked_from(self._head(page, _PAGE_BYTES), page.final_url)
            if not links and self._answers[page.url] == "an HTML page":
                self._answers[page.url] += " with no link to a sitemap or feed"
            found = self._probe(links, visited)
        if not found and not self._robots_has_sitemaps:
            raise self._nothing_found()
        # Some hosts answer 403 for a missing file. If only a feed was found, it may hide the rest.
        self.failures |= islice(self._refusals.items(), 1)
        return found

    def _start(self, url: str) -> Download:
        download = self._downloads.start(url)
        self.callback(self._downloads.release, download)
        return download

    def _head(self, download: Download, size: int) -> bytes:
        """A guess's first bytes, or none if it is absent. Other failures are remembered."""
        try:
            return download.head(size)
        except SitemapError as error:
            status = getattr(error, "status", None)
            self._answers[download.url] = error.reason
            answered = status is not None or "redirect" in error.reason
            if not answered and len(self._answers) == 1 and "timed out" not in error.reason:
                error.source = self.url  # The host cannot be reached at all.
                raise
            if status in (401, 403):
                self._refusals[download.url] = error
            if is_outage(error) and (status or "redirect loop" not in error.reason):
                self.failures[download.url] = error
            return b""

    def _is_sitemap(self, download: Download) -> bool:
        head = self._head(download, _SNIFF_BYTES)
        is_html = b"<html" in head[:1024].lower() or b"<!doctype html" in head[:1024].lower()
        if len(head) == _SNIFF_BYTES and not is_html and not sniff(head).name:
            head = self._head(download, _PAGE_BYTES)  # A long prolog.
        if sniff(head).family not in ("unknown", "robots"):
            return True
        self._answers.setdefault(download.url, "an HTML page" if is_html else "not a sitemap")
        return False

    def _probe(self, urls: list[str], visited: Container[str]) -> list[Download]:
        downloads = [self._start(url) for url in urls if document_key(url) not in visited]
        found: dict[str, Download] = {}
        for download in filter(self._is_sitemap, downloads):
            found.setdefault(document_key(download.final_url), download)
        return list(found.values())

    def _nothing_found(self) -> SourceError:
        by_answer: dict[str, list[str]] = {}
        for url, answer in self._answers.items():
            by_answer.setdefault(answer, []).append(shown(url.removeprefix(self._origin) or "/"))
        tried = "; ".join(f"{', '.join(paths)} ({answer})" for answer, paths in by_answer.items())
        return SourceError(f"no sitemap was found. Tried {tried}", self.url)
