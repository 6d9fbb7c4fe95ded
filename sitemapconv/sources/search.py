"""Finds a site's sitemaps: in robots.txt, under the usual names, or in the home page's links."""

from collections.abc import Container
from contextlib import suppress

from ..formats import FORMATS
from ..formats.webpage.page import PAGE_BYTES
from ..model.errors import SitemapError, kind_of
from ..net.messages import Response
from ..net.robots import LARGEST_FILE
from ..net.session import Session
from ..parse.parser import Parser, sniff
from ..values.streams import gunzipped_start
from ..values.urls import document_key, resolve
from .discovery import (
    WELL_KNOWN,
    Announced,
    announced_by,
    is_challenge,
    is_html,
    is_root,
    names_a_document,
)
from .probes import Probes
from .scope import folder_of, site_name


class Search:
    """The search at one address that the user gave. It must be closed.

    What it finds are downloads that have begun, which the crawl goes on to read.
    """

    def __init__(
        self, session: Session, url: str, format: str | None = None, is_for_a_crawl: bool = False
    ) -> None:
        """`format` is the one that the user has asked for.

        A crawl fetches nothing that a page announces on another site, and needs no feed to stand
        in for a sitemap.
        """
        self._is_for_a_crawl = is_for_a_crawl
        self.url = url
        self.probes = Probes(session, url)
        self._root = self.probes.origin + "/"
        self._format = FORMATS[format] if format else None
        #: The document at the address itself, if the address names a document and not a site.
        self.document: Response | None = None
        #: The site's robots.txt, if it names sitemaps.
        self.robots: Response | None = None
        #: Whether the site has a robots.txt, with or without sitemaps.
        self.has_robots = False
        #: The first of the feeds that were found in place of any sitemap.
        self.stand_in: Response | None = None

    def find(self) -> list[Response]:
        """The documents to start from. Raises if there is none."""
        if self._is_plainly_a_document() or (
            not is_root(self.url) and self.probes.is_sitemap(self.probes.start(self.url))
        ):
            self.document = self.probes.start(self.url)
            return [self.document]
        robots = self._root + "robots.txt"
        if is_root(self.url):
            self._check_host(robots, self._root + "sitemap.xml")
        else:
            self._check_host(self.url, robots)
        if named := self._read_robots():
            assert self.robots
            return [self.robots, *self._beside_robots(named)]
        return self.guess()

    def guess(self, visited: Container[str] = ()) -> list[Response]:
        """The sitemaps under the usual names, or else those that the page links to."""
        found = self._usual_names([self._folder(self.url), self._root], visited)
        if found and self.url.endswith("/"):
            self.probes.excuse(self.url)  # Servers often refuse to list a folder.
        found = found or self._through_the_page(visited)
        self.probes.judge_doubtful()
        if not found and not self.robots:
            raise self.probes.nothing_found()
        return found

    def feeds(self) -> list[Response]:
        """The feeds that the page announces."""
        page = self._announced(self.url)
        if page.refreshes_to and not page.feeds:
            page = self._announced(page.refreshes_to)
        found = self._sitemaps_among(page.feeds, ())
        self.probes.judge_doubtful()
        return found

    def close(self) -> None:
        """Give up the downloads that the search began."""
        self.probes.close()

    def _is_plainly_a_document(self) -> bool:
        """A format that is never recognised from the bytes can only be meant for the address."""
        format = self._format
        if format and not (format.syntax or format.magic or format.recognises):
            return True
        return not is_root(self.url) and names_a_document(self.url)

    def _check_host(self, first: str, second: str) -> None:
        """Raise if the host answers neither URL, or is rate-limited. Guessing would be in vain."""
        response = self.probes.start(first)
        if error := _silence(response):
            response = self.probes.start_once(second)
            if _silence(response):
                raise error
        if response.error and kind_of(response.error) == "rate-limited":
            raise response.error

    def _read_robots(self) -> set[str]:
        """The keys of the sitemaps that robots.txt names."""
        probes = self.probes
        robots = self.probes.robots()
        text = probes.head(robots, LARGEST_FILE)
        if robots.error and kind_of(robots.error) == "rate-limited":
            raise robots.error
        parser = Parser(format="robots", base_url=robots.final_url, on_problem=lambda _: None)
        named: set[str] = set()
        with suppress(SitemapError):
            named = {document_key(entry.loc) for entry in parser.feed(text) + parser.close()}
        if named:
            self.robots = robots
            probes.failures.pop(robots.url, None)  # If it broke off, reading it says so.
        if not named and is_html(text):
            probes.note_other_answer(robots, text)
        elif text:
            self.has_robots = probes.has_served_a_file = True
        answer = "its sitemaps failed" if named else "no Sitemap: line"
        probes.answers.setdefault(robots.url, answer)
        return named

    def _beside_robots(self, named: set[str]) -> list[Response]:
        """The sitemaps that robots.txt leaves out: a folder's own, and the site's usual one."""
        folder = self._folder(self.url)
        usual = self._root + "sitemap.xml"
        urls = [folder + name for name in WELL_KNOWN] if folder != self._root else []
        found = self._sitemaps_among([*urls, usual], named)
        for url in (usual, self.url):
            self.probes.excuse(url)
        self.probes.judge_doubtful()
        return [response for response in found if document_key(response.final_url) not in named]

    def _through_the_page(self, visited: Container[str]) -> list[Response]:
        """The sitemaps in the folder that the page leads to, or else those that it links to."""
        home = self.probes.start(self.url)
        if self.probes.is_sitemap(home):
            return [home]
        page = self._announced(self.url)
        moved = page.refreshes_to or home.final_url
        # /en may be a folder, and /en/home a page in one.
        folders = [self._folder(moved), resolve(moved, "./")] if moved != self.url else []
        if found := self._usual_names(folders, visited):
            return found
        if page.refreshes_to and not page.links:
            page = self._announced(page.refreshes_to)
        if self._is_for_a_crawl:
            page = page.only(lambda link: link not in page.feeds)
        found = self._sitemaps_among(page.links, visited)
        if found and all(sniff(response.head(PAGE_BYTES)).is_feed for response in found):
            self.stand_in = found[0]
        return found

    def _announced(self, url: str) -> Announced:
        """What the page at a URL announces."""
        probes = self.probes
        response = self.probes.start(url)
        html = probes.head(response, PAGE_BYTES)
        if is_challenge(html):
            probes.note_other_answer(response, html)
        page = announced_by(html, response.final_url, response.headers)
        if self._is_for_a_crawl:
            page = page.only(lambda link: site_name(link) == site_name(self.url))
        no_feeds = list(filter(self._is_other_json, page.plain_json))
        page = page.only(lambda link: link not in no_feeds)
        if is_html(html) and not is_challenge(html) and not page.links and url in probes.answers:
            probes.answers[url] = "an HTML page with no link to a sitemap or feed"
        return page

    def _is_other_json(self, url: str) -> bool:
        response = self.probes.start(url)
        start = gunzipped_start(response.head(PAGE_BYTES), PAGE_BYTES)
        return not response.error and b"jsonfeed.org" not in start

    def _usual_names(self, folders: list[str], visited: Container[str]) -> list[Response]:
        for folder in dict.fromkeys(folders):
            if found := self._sitemaps_among([folder + name for name in WELL_KNOWN], visited):
                self.probes.has_served_a_file = True
                return found
        return []

    def _sitemaps_among(self, urls: list[str], visited: Container[str]) -> list[Response]:
        """Ask for all at once. Of those that redirect to one sitemap, the first is given."""
        responses = [self.probes.start(url) for url in urls if document_key(url) not in visited]
        found: dict[str, Response] = {}
        for response in filter(self.probes.is_sitemap, responses):
            found.setdefault(document_key(response.final_url), response)
        return list(found.values())

    def _folder(self, url: str) -> str:
        return resolve(url, "/") + folder_of(url).removeprefix("/")


def _silence(response: Response) -> SitemapError | None:
    """Wait for a response to begin. Give its error, if the server gave no answer at all."""
    response.head(1)
    is_silent = not response.status and kind_of(response.error) in ("unreachable", "refused", None)
    return response.error if is_silent else None
