"""Finds a site's sitemaps: in robots.txt, under the usual names, or in the home page's links.

The search runs on the client's thread, so that any number of sites can be searched at once.
"""

from collections.abc import Container
from contextlib import suppress
from secrets import token_hex

from msgspec.structs import replace

from ..model.errors import FailureKind, SitemapError, fetch_error, kind_of
from ..model.wording import shown
from ..net.messages import Response
from ..parse.parser import Parser, sniff
from ..values.urls import document_key, resolve, split_origin
from . import discovery
from .discovery import (
    CHALLENGE_HEADERS,
    PAGE_BYTES,
    WELL_KNOWN,
    Page,
    folders,
    is_root,
    names_a_document,
)
from .downloads import Downloads

SNIFF_BYTES = 2**13
#: So much of a robots.txt is searched for `Sitemap:` lines. Some sites have thousands of them.
ROBOTS_BYTES = 2**24


class Site:
    """One address that the user gave, and what was found there. Each URL is asked for once."""

    def __init__(self, downloads: Downloads, url: str) -> None:
        self._downloads = downloads
        self.url = url
        self.origin, self._path = split_origin(url)
        #: One of these is what `find` found: the document at the address, a robots.txt that names
        #: sitemaps, or the sitemaps that were guessed.
        self.document: Response | None = None
        self.robots: Response | None = None
        self.guesses: list[Response] = []
        self.robots_text: bytes | None = None
        #: The documents that may exist, but could not be fetched.
        self.failures: dict[str, SitemapError] = {}
        self._responses: dict[str, Response] = {}
        self._answers: dict[str, str] = {}
        #: Answers that are not the document, and may be the site's way to say that it is absent.
        self._odd_answers: dict[str, SitemapError] = {}
        self._made_up: dict[tuple[str, str], Response] = {}
        self._has_served_a_file = False

    async def find(self) -> None:
        """Look for the sitemaps. Raises if there is none."""
        first, second = self.origin + "/robots.txt", self.origin + "/sitemap.xml"
        if not is_root(self.url):
            page = self._start(self.url)
            if self._path == "/robots.txt":
                self.robots_text = await page.head(ROBOTS_BYTES) or None
            if names_a_document(self.url) or await self._is_sitemap(page):
                self.document = page
                return
            first, second = self.url, first
        await self._check_host(first, second)
        if not await self._read_robots():
            await self.guess()

    async def guess(self, visited: Container[str] = ()) -> None:
        """Find the sitemaps under the usual names, or else those that the page links to."""
        found = await self._usual_names(folders(self.url), visited)
        if found and self.url.endswith("/"):
            self._odd_answers.pop(self.url, None)  # Servers often refuse to list a folder.
        found = found or await self._through_the_page(visited)
        await self._judge_odd_answers()
        self.guesses = found
        if not found and not self.robots:
            raise self._nothing_found()

    async def feeds(self) -> list[Response]:
        """The feeds that the page announces."""
        page = await self._page(self._start(self.url))
        if page.refreshes_to and not page.feeds:
            page = await self._page(self._start(page.refreshes_to))
        found = await self._probe(page.feeds, ())
        await self._judge_odd_answers()
        return found

    def close(self) -> None:
        """Give up the downloads that the search began."""
        for response in list(self._responses.values()):
            self._downloads.release(response)

    def _start(self, url: str, retries: int | None = None) -> Response:
        if url not in self._responses:
            self._responses[url] = self._downloads.start(url, retries=retries)
        return self._responses[url]

    async def _check_host(self, first: str, second: str) -> None:
        """Raise if the host is silent or wants a rest, since guessing would then only cost time."""
        await (response := self._start(first)).head(1)
        if error := _silence(response):
            await (response := self._start(second, retries=0)).head(1)
            if _silence(response):
                raise error
        if response.error and kind_of(response.error) == "rate-limited":
            raise response.error

    async def _read_robots(self) -> bool:
        robots = self._start(self.origin + "/robots.txt")
        text = await self._head(robots, ROBOTS_BYTES)
        if robots.error and kind_of(robots.error) == "rate-limited":
            raise robots.error
        parser = Parser(format="robots", base_url=robots.final_url, on_problem=lambda _: None)
        with suppress(SitemapError):
            if parser.feed(text) + parser.close():
                self.robots = robots
                self.failures.pop(robots.url, None)  # If it broke off, reading it says so.
        if not self.robots and discovery.is_html(text):
            self._not_the_document(robots, text)
        elif text:
            self.robots_text, self._has_served_a_file = text, True
        answer = "its sitemaps failed" if self.robots else "no Sitemap: line"
        self._answers.setdefault(robots.url, answer)
        return bool(self.robots)

    async def _head(self, response: Response, size: int) -> bytes:
        """The first bytes, or none if the document is absent. Other failures are remembered."""
        head = await response.head(size)
        if (error := response.error) and len(head) < size:
            self._answers[response.url] = error.reason
            is_loop = response.status // 100 == 3
            if is_loop or kind_of(error) in ("blocked", "refused"):
                self._odd_answers[response.url] = error
            elif kind_of(error) != "absent":
                self.failures[response.url] = error
        return head

    async def _is_sitemap(self, response: Response) -> bool:
        head = await self._head(response, SNIFF_BYTES)
        if len(head) == SNIFF_BYTES and not discovery.is_html(head) and not sniff(head).name:
            head = await self._head(response, PAGE_BYTES)  # A long prolog.
        if head and sniff(head).family not in ("unknown", "robots"):
            self.failures.pop(response.url, None)
            return True
        if response.url not in self._answers:
            self._not_the_document(response, head)
        return False

    def _not_the_document(self, response: Response, head: bytes) -> None:
        """A redirect to an ordinary page says that a file is absent. Anything else may hide it."""
        is_challenge = discovery.is_challenge(head)
        answer = "an HTML page" if discovery.is_html(head) else "not a sitemap"
        self._answers[response.url] = answer = "a bot challenge" if is_challenge else answer
        is_moved = document_key(response.url) != document_key(response.final_url)
        is_page = response.url == self.url or (is_moved and discovery.is_html(head))
        if is_challenge or not is_page:
            kind: FailureKind = "blocked" if is_challenge else "server-error"
            self._odd_answers[response.url] = fetch_error(kind, f"the answer is {answer}")

    async def _page(self, response: Response) -> Page:
        html = await self._head(response, PAGE_BYTES)
        if discovery.is_challenge(html):
            self._not_the_document(response, html)
        page = discovery.links_of(html, response.final_url, response.headers.get("link", []))
        for url in page.plain_json:
            start = await (linked := self._start(url)).head(PAGE_BYTES)
            if not linked.error and b"jsonfeed.org" not in discovery.plain_start(start):
                links, feeds = ([u for u in urls if u != url] for urls in (page.links, page.feeds))
                page = replace(page, links=links, feeds=feeds)
        if self._answers.get(response.url) == "an HTML page" and not page.links:
            self._answers[response.url] += " with no link to a sitemap or feed"
        return page

    async def _through_the_page(self, visited: Container[str]) -> list[Response]:
        """The sitemaps in the folder that the page leads to, or else those that it links to."""
        if await self._is_sitemap(home := self._start(self.url)):
            return [home]
        page = await self._page(home)
        if (moved := page.refreshes_to or home.final_url) != self.url:
            # /en may be a folder, and /en/home a page in one.
            places = [folders(moved)[0], resolve(moved, "./")]
            if found := await self._usual_names(places, visited):
                return found
        if page.refreshes_to and not page.links:
            page = await self._page(self._start(page.refreshes_to))
        return await self._probe(page.links, visited)

    async def _usual_names(self, folders: list[str], visited: Container[str]) -> list[Response]:
        for folder in folders:
            if found := await self._probe([folder + name for name in WELL_KNOWN], visited):
                self._has_served_a_file = True
                return found
        return []

    async def _probe(self, urls: list[str], visited: Container[str]) -> list[Response]:
        found: dict[str, Response] = {}
        for response in [self._start(url) for url in urls if document_key(url) not in visited]:
            if await self._is_sitemap(response):
                found.setdefault(document_key(response.final_url), response)
        return list(found.values())

    async def _judge_odd_answers(self) -> None:
        """An odd answer means absence if a name that cannot exist gets it too."""
        refusals = []
        for url, error in self._odd_answers.items():
            response = self._responses[url]
            if url == self.url or not await self._is_like_a_missing_file(response):
                self.failures[url] = error
            elif kind_of(error) == "blocked" and not self._has_served_a_file:
                refusals.append((url, error))
        self.failures.update(refusals[:1])  # A host that refuses every file may be hiding them.
        self._odd_answers.clear()

    async def _is_like_a_missing_file(self, response: Response) -> bool:
        """One made-up name is tried, and another only for a folder or suffix that differs."""
        head = await response.head(SNIFF_BYTES) or response.error_page
        if discovery.is_challenge(head) or CHALLENGE_HEADERS & response.headers.keys():
            return False
        folder, _, name = response.url.partition("?")[0].rpartition("/")
        key = (folder, name.rpartition(".")[2] if "." in name else "xml")
        answer = await _kind_of_answer(response)
        if answer in [await _kind_of_answer(made_up) for made_up in self._made_up.values()]:
            return True
        if key not in self._made_up:
            self._made_up[key] = self._start(f"{folder}/{token_hex(8)}.{key[1]}")
        return answer == await _kind_of_answer(self._made_up[key])

    def _nothing_found(self) -> SitemapError:
        by_answer: dict[str, list[str]] = {}
        for url, answer in self._answers.items():
            by_answer.setdefault(answer, []).append(shown(url.removeprefix(self.origin) or "/"))
        tried = "; ".join(f"{', '.join(paths)} ({answer})" for answer, paths in by_answer.items())
        if not (failure := next(iter(self.failures.values()), None)):
            return fetch_error("absent", f"no sitemap was found. Tried {tried}")
        error = fetch_error(kind_of(failure) or "unreachable", "")
        vars(error).update(vars(failure), reason=f"no sitemap could be read. Tried {tried}")
        return error


def _silence(response: Response) -> SitemapError | None:
    """The error, if the server gave no answer at all."""
    is_silent = not response.status and kind_of(response.error) in ("unreachable", "refused", None)
    return response.error if is_silent else None


async def _kind_of_answer(response: Response) -> object:
    head = await response.head(SNIFF_BYTES) or response.error_page
    looks = discovery.is_html(head), discovery.mentions_a_challenge(head), bool(head)
    return response.status, kind_of(response.error), looks
