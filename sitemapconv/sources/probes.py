"""Asks a site for files that may not exist, and tells an absent one from one that is hidden."""

from collections.abc import Iterator
from secrets import token_hex

from ..formats.webpage.challenge import CHALLENGE_HEADERS
from ..formats.webpage.page import PAGE_BYTES
from ..model.errors import FailureKind, SitemapError, SourceError, fetch_error, kind_of
from ..model.wording import shown
from ..net.messages import Request, Response
from ..net.robots import RobotsFile
from ..net.session import Session
from ..parse.parser import sniff
from ..values.urls import document_key, split_origin
from .discovery import is_challenge, is_html, mentions_a_challenge

SNIFF_BYTES = 2**13


class NoSitemapError(SourceError):
    """A site has answered for every place where a sitemap may be, and has none."""

    kind = "absent"


class Probes:
    """The requests of one search. Each URL is asked for once. It must be closed."""

    def __init__(self, session: Session, address: str) -> None:
        """`address` is the one that the user named."""
        self._session = session
        self._address = address
        self.origin = split_origin(address)[0]
        self._responses: dict[str, Response] = {}
        #: What each URL gave in place of a sitemap, in words.
        self.answers: dict[str, str] = {}
        #: The documents that may exist, but could not be fetched.
        self.failures: dict[str, SitemapError] = {}
        #: Whether the site has shown that it does not refuse every file.
        self.has_served_a_file = False
        # Answers that are not the document, and may be the site's way to say that it is absent.
        self._doubtful: dict[str, SitemapError] = {}
        self._made_up: dict[tuple[str, str], Response] = {}

    def start(self, url: str) -> Response:
        """Begin a download, unless it has been begun."""
        if url == self.origin + "/robots.txt":
            return self.robots()
        if url not in self._responses:
            self._responses[url] = self._session.send(Request(url))
        return self._responses[url]

    def adopt(self, response: Response) -> None:
        """Take a page that has been fetched already."""
        self.has_served_a_file = True
        self._responses[response.url] = response

    def start_once(self, url: str) -> Response:
        """Begin a download that is not tried again if it fails."""
        if url == self.origin + "/robots.txt":
            return self.robots(retries=0)
        self._responses[url] = self._session.send(Request(url, retries=0))
        return self._responses[url]

    def robots(self, retries: int | None = None) -> RobotsFile:
        """The site's robots.txt."""
        url = self.origin + "/robots.txt"
        if not isinstance(file := self._responses.get(url), RobotsFile):
            file = self._responses[url] = self._session.robots(self.origin, retries=retries)
        return file

    def head(self, response: Response, size: int) -> bytes:
        """The first bytes, or none if the document is absent. Other failures are remembered."""
        head = response.head(size)
        if (error := response.error) and len(head) < size:
            self.answers[response.url] = error.reason
            is_loop = response.status // 100 == 3
            if is_loop or kind_of(error) in ("blocked", "refused"):
                self._doubtful[response.url] = error
            elif kind_of(error) != "absent":
                self.failures[response.url] = error
        return head

    def is_sitemap(self, response: Response) -> bool:
        """Whether an answer is a document that lists pages or sitemaps."""
        head = self.head(response, SNIFF_BYTES)
        if len(head) == SNIFF_BYTES and not is_html(head) and not sniff(head).name:
            head = self.head(response, PAGE_BYTES)  # A long prolog.
        if head and sniff(head).family not in ("unknown", "robots"):
            self.failures.pop(response.url, None)
            return True
        if response.url not in self.answers:
            self.note_other_answer(response, head)
        return False

    def note_other_answer(self, response: Response, head: bytes) -> None:
        """A redirect to an ordinary page says that a file is absent. Anything else may hide it."""
        is_blocked = is_challenge(head)
        if is_blocked:
            answer = "a bot challenge"
        else:
            answer = "an HTML page" if is_html(head) else "not a sitemap"
        self.answers[response.url] = answer
        is_moved = document_key(response.url) != document_key(response.final_url)
        is_page = response.url == self._address or (is_moved and is_html(head))
        if is_blocked or not is_page:
            kind: FailureKind = "blocked" if is_blocked else "server-error"
            self._doubtful[response.url] = fetch_error(kind, f"the answer is {answer}")

    def excuse(self, url: str) -> None:
        """A refusal of this URL is no failure. An outage still is, unless every name meets it."""
        self._doubtful.pop(url, None)
        error = self.failures.get(url)
        if error and error.status and self._is_like_a_missing_file(self._responses[url]):
            del self.failures[url]

    def judge_doubtful(self) -> None:
        """Detect soft 404s: ask for a made-up name, and compare the answers."""
        refusals = []
        for url, error in self._doubtful.items():
            if url == self._address or not self._is_like_a_missing_file(self._responses[url]):
                self.failures[url] = error
            elif kind_of(error) == "blocked" and not self.has_served_a_file:
                refusals.append((url, error))
        self.failures.update(refusals[:1])  # A host that refuses every file may be hiding them.
        self._doubtful.clear()

    def take_failures(self) -> Iterator[tuple[str, SitemapError]]:
        """The failures since the last call."""
        failures = self.failures
        self.failures = {}
        return iter(failures.items())

    def nothing_found(self) -> SitemapError:
        """The error that lists each address that was tried, with its answer."""
        by_answer: dict[str, list[str]] = {}
        for url, answer in self.answers.items():
            by_answer.setdefault(answer, []).append(shown(url.removeprefix(self.origin) or "/"))
        tried = "; ".join(f"{', '.join(paths)} ({answer})" for answer, paths in by_answer.items())
        if not (failure := next(iter(self.failures.values()), None)):
            return NoSitemapError(f"no sitemap was found. Tried {tried}")
        reason = f"no sitemap could be read. Tried {tried}"
        error = fetch_error(failure.kind or "unreachable", reason, failure.status)
        error.retry_after = failure.retry_after
        return error

    def close(self) -> None:
        """Give up the downloads."""
        for response in list(self._responses.values()):
            self._session.release(response)

    def _is_like_a_missing_file(self, response: Response) -> bool:
        """One made-up name is tried, and another only for a folder or suffix that differs."""
        head = response.head(SNIFF_BYTES) or response.error_page
        if is_challenge(head) or CHALLENGE_HEADERS & response.headers.keys():
            return False
        answer = _kind_of_answer(response)
        if answer in map(_kind_of_answer, self._made_up.values()):
            return True
        folder, _, name = response.url.partition("?")[0].rpartition("/")
        suffix = name.rpartition(".")[2] if "." in name else "xml"
        if (folder, suffix) not in self._made_up:
            self._made_up[folder, suffix] = self.start(f"{folder}/{token_hex(8)}.{suffix}")
        return answer == _kind_of_answer(self._made_up[folder, suffix])


def _kind_of_answer(response: Response) -> object:
    head = response.head(SNIFF_BYTES) or response.error_page
    looks = is_html(head), mentions_a_challenge(head), bool(head)
    return response.status, kind_of(response.error), looks
