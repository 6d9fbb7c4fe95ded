"""The part of the web that a crawl stays in, and the one spelling of each URL there."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse

from ...values.queries import is_tracking, split_query
from ...values.urls import document_key, is_encoded, resolve, split_origin
from ..scope import Scope

# Sites also use `sid` and `session` for stories and talks, so these need a value like a token.
_SESSION_ID = re.compile(
    r"(?i)(?:(?:php|j|asp)?sess(?:ion)?_?id\w*|cfid|cftoken|oscsid|zenid)="
    r"|(?:sid|sess|session)=(?=\d*[a-z])(?=[a-z]*\d)[a-z\d]{16,}\Z"
)
_SESSION_ID_IN_PATH = re.compile(r"(?i);jsessionid=[^/?]*|/\(S\(\w{24}\)\)")
_INDEX_FILE = re.compile(r"/(?:index\.(?:s?html?|php))?\Z")
_MOST_REMEMBERED = 50_000


def file_key(url: str) -> str:
    """What `/a`, `/a/`, `/a/index.html` and `/a?b` have in common."""
    return _INDEX_FILE.sub("", url.partition("?")[0]).removesuffix(".html")


class Area:
    """One origin, and one folder of it."""

    def __init__(
        self, folder_url: str, aliases: Iterable[str], live_address: Callable[[str], str]
    ) -> None:
        """`aliases` are URLs on the origins that have been seen to redirect to this one.

        `live_address` maps a mirror's URL to the site's.
        """
        self._live_address = live_address
        self.origin = split_origin(folder_url)[0]
        # Most URLs are in their normal form already, and have no query.
        self._plain_url = re.compile(re.escape(self.origin) + r"/[\w/.~-]*", re.ASCII)
        self._scope = Scope(folder_url)
        self._is_whole_site = self._scope.folder == "/"
        self._aliases = {split_origin(url)[0] for url in aliases}
        self._aliases.add(self.origin.replace("https:", "http:", 1))
        # Most of a page's links are those of the site's menus, and need no second look.
        self._known_hrefs: set[str] = set()
        #: The first URL that a session id was taken out of.
        self.first_with_session_id: str | None = None

    def holds(self, url: str) -> bool:
        """Whether a normalised URL may be fetched."""
        if not url.startswith(self.origin + "/"):
            return False
        return self._is_whole_site or self._scope.holds(url)

    def place(self, url: str) -> str | None:
        """The URL to fetch for one that a page or a sitemap names, or None if it is outside."""
        if self._plain_url.fullmatch(url):
            return url if self.holds(url) else None
        origin, path = split_origin(document_key(url))
        if origin != self.origin:
            origin, path = split_origin(self._live_address(origin + path))
        url = self.origin + path
        if (origin != self.origin and origin not in self._aliases) or not self.holds(url):
            return None
        return self._without_visitor(url) if "?" in url or ";" in url or "(" in url else url

    def links(self, base: str | None, hrefs: Iterable[str]) -> Iterator[str]:
        """The URLs in the area that some links lead to, whether or not they came before."""
        return filter(None, (self.place(_resolved(base or "", href)) for href in hrefs))

    def new_links(self, base: str | None, hrefs: Iterable[str]) -> Iterator[str]:
        """The URLs in the area that a page's links lead to. Some that came before are left out."""
        if not base:
            return
        known, root = self._known_hrefs, self.origin + "/"
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        has_own_base = base.startswith(root)
        for href in filterfalse(known.__contains__, hrefs) if has_own_base else hrefs:
            if href[0] == "#":
                continue
            is_from_root = has_own_base and href[0] == "/" and href[1:2] != "/"
            if is_from_root or href.startswith(("https://", "http://")):
                known.add(href)
            url = self.origin + href if is_from_root else href
            if not is_encoded(url) or "/." in url:
                url = _resolved(base, href)
            if placed := self.place(url):
                yield placed

    def _without_visitor(self, url: str) -> str:
        """The URL without what only tells one visitor from another."""
        path, parameters = split_query(url)
        plain_path = _SESSION_ID_IN_PATH.sub("", path)
        without_session = [each for each in parameters if not _SESSION_ID.match(each)]
        query = "&".join(each for each in without_session if not is_tracking(each))
        url = f"{plain_path}?{query}" if query else plain_path
        if plain_path != path or without_session != parameters:
            self.first_with_session_id = self.first_with_session_id or url
        return url


def _resolved(base: str, href: str) -> str:
    """Resolve a link as a browser does, which reads a backslash in its path as a slash."""
    path, mark, query = href.partition("?")
    url = resolve(base, path.replace("\\", "/") + mark + query)
    origin, rest = split_origin(url)
    if origin and "/." in rest and not rest.startswith("//"):
        return resolve(origin, rest)  # urljoin leaves the dots in a link that has its own host.
    return url
