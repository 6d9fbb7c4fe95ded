"""Rules about what entries say, whatever their format: URLs, dates, counts and scope."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from ..diagnostics.catalogue import Diagnostic, Severity
from ..events import Document
from ..limits import MAX_BYTES, MAX_NEWS, MAX_URL_LENGTH, MAX_URLS, MIN_URL_LENGTH
from ..model import Entry, Video
from ..stats.generated_dates import GeneratedDate
from ..values.dates import format_w3c
from ..values.locales import REGIONS
from ..values.seen import Seen
from ..values.urls import encode_url, encode_urls, normalise, normalise_all, split_origin
from ..wording import shown
from .findings import Validation
from .hreflang import LanguageLinks
from .robots import RobotsRules

_MOST_ORIGINS = 20


class SetRules:
    """What is remembered across all the documents of a run."""

    def __init__(self, result: Validation, robots: RobotsRules) -> None:
        self.result = result
        self.robots = robots
        self.pages, self.children = Seen(), Seen()
        self.links = LanguageLinks()
        self.origins: list[str] = []
        self.now = datetime.now(UTC)

    def finish(self) -> None:
        """Check what needs the whole set."""
        for source, line, detail in self.links.one_way(self.pages):
            self.result.record(Diagnostic("hreflang-no-return", detail, source, line))

    def close(self) -> None:
        """Remove any temporary file."""
        self.links.close()


class ContentRules:
    """Checks the entries of one document. A caller's own entries are taken for a sitemap's."""

    def __init__(self, document: Document, shared: SetRules) -> None:
        self._document = document
        self._shared = shared
        family = document.format.family
        #: Whether it is a file that search engines read, and whether the protocol binds its URLs.
        self._is_published = document.format.is_submitted
        self._is_sitemap = family in ("sitemap", "unknown")
        self._has_extensions = self._is_sitemap and "news" in document.format.holds
        self._count = self._news = 0
        self._stamp = GeneratedDate()
        # A feed is meant to repeat the newest pages of the sitemaps beside it.
        self._pages = Seen() if document.format.is_feed else shared.pages

    def flag(
        self, code: str, line: int | None, detail: object = "", severity: Severity | None = None
    ) -> None:
        """Record a broken rule in this document."""
        source = self._document.source
        self._shared.result.record(Diagnostic(code, str(detail), source, line, severity=severity))

    def entries(self, entries: Sequence[Entry], lines: Sequence[int]) -> None:
        """A batch of entries, with their lines."""
        if self._is_published and self._count <= MAX_URLS < self._count + len(entries):
            self.flag("too-many-entries", lines[MAX_URLS - self._count], f"{MAX_URLS:,} entries")
        self._count += len(entries)
        locs = [entry.loc for entry in entries]
        keys = normalise_all(locs)
        are_pages = entries[0].kind == "page"
        if self._document.format.family != "robots":
            for index in (self._pages if are_pages else self._shared.children).add_all(keys):
                self.flag("url-duplicate", lines[index], locs[index])
        if self._is_published or self._is_sitemap:
            self._form(locs, lines)
        self._places(keys, lines, are_pages)
        self._dates(entries, lines)
        if self._has_extensions:
            rich = [
                i for i, e in enumerate(entries) if e.alternates or e.images or e.videos or e.news
            ]
            for index in rich:
                self._extensions(entries[index], lines[index])
            if rich:
                self._shared.links.check(entries, keys, lines, self.flag)

    def finish(self, document: Document, is_whole: bool) -> None:
        """The document has ended, at its end or with an error."""
        format, parent = document.format, document.parent
        if parent and format.name and not (format.is_submitted or format.is_index):
            self.flag("sitemap-format", 1, format.name)
        if parent and all(f.is_index and f.is_xml_sitemap for f in (format, parent.format)):
            self.flag("index-nested", 1)
        if not is_whole:
            return
        if self._is_published and document.size > MAX_BYTES:
            self.flag("too-large", 1, f"{document.size:,}")
        if self._is_sitemap and not document.entries and not document.unread:
            self.flag("sitemap-empty", 1)
        if self._has_extensions and (date := self._stamp.date):
            pages = f"all or nearly all of {self._stamp.count:,} dated pages"
            self.flag("lastmod-uniform", 1, f"{pages} have the lastmod {format_w3c(date)}")

    def _form(self, urls: Sequence[str], lines: Sequence[int], pages: bool = True) -> None:
        encoded = encode_urls(urls)
        if encoded != urls:
            for url, clean, line in zip(urls, encoded, lines):
                if url != clean:
                    plain = "".join(c if c.isascii() else "a" for c in url)
                    code = "url-not-ascii" if encode_url(plain) == plain else "url-unescaped"
                    self.flag(code, line, url)
        least = MIN_URL_LENGTH if self._document.format.is_xml_sitemap else 0
        if pages and not least <= min(map(len, urls)) <= max(map(len, encoded)) <= MAX_URL_LENGTH:
            for url, clean, line in zip(urls, encoded, lines):
                if len(url) < least or len(clean) > MAX_URL_LENGTH:
                    self.flag("url-size", line, url)

    def _places(self, keys: Sequence[str], lines: Sequence[int], are_pages: bool) -> None:
        first = split_origin(min(keys))[0]
        if max(keys).startswith(first + "/"):
            self._origin(first, list(zip(keys, lines)), are_pages)
            return
        by_origin: dict[str, list[tuple[str, int]]] = {}
        for key, line in zip(keys, lines):
            by_origin.setdefault(split_origin(key)[0], []).append((key, line))
        for origin, urls in by_origin.items():
            self._origin(origin, urls, are_pages)

    def _origin(self, origin: str, urls: list[tuple[str, int]], are_pages: bool) -> None:
        """The URLs of one scheme, host and port."""
        document, shared = self._document, self._shared
        if are_pages and (allows := shared.robots.allows(origin, document)):
            for url, line in urls:
                if not allows(url):
                    self.flag("url-disallowed", line, url)
        if not self._is_sitemap:
            return
        if are_pages and origin not in shared.origins and len(shared.origins) < _MOST_ORIGINS:
            shared.origins.append(origin)
            for part, code in enumerate(("mixed-schemes", "mixed-hosts")):
                if origin.split("://")[part] != shared.origins[0].split("://")[part]:
                    detail = f"pages are listed under both {shared.origins[0]} and {origin}"
                    self.flag(code, urls[0][1], detail)
        if not (document.is_served and document.address):
            return
        home, path = split_origin(normalise(document.address))
        folder = home + path.partition("?")[0].rpartition("/")[0] + "/"
        vouched = _is_named_by_robots_txt(document, origin)
        for url, line in urls:
            if origin != home and not vouched:
                self.flag(
                    "url-other-site", line, f"'{shown(url)}' is not on the sitemap's site, {home}"
                )
            elif origin == home and not url.startswith(folder):
                detail = f"'{shown(url)}' is outside the sitemap's folder, {shown(folder)}"
                self.flag("url-outside-folder", line, detail, "warning" if vouched else None)

    def _dates(self, entries: Sequence[Entry], lines: Sequence[int]) -> None:
        dates = [entry.lastmod for entry in entries]
        self._stamp.add(list(filter(None, dates)))
        # A day's grace allows for any time zone and a clock that is a little off.
        tomorrow = self._shared.now + timedelta(days=1)
        for date, line in zip(dates, lines):
            if date and date.year >= tomorrow.year - 1 and date > tomorrow:
                self.flag("date-future", line, format_w3c(date))

    def _extensions(self, entry: Entry, line: int) -> None:
        urls = [image.loc for image in entry.images] + [link.href for link in entry.alternates]
        for video in entry.videos:
            urls += filter(None, (video.thumbnail_loc, video.content_loc, video.player_loc))
            self._video(video, entry.loc, line)
        if urls:
            self._form(urls, [line] * len(urls), pages=False)
        if entry.news:
            self._news += 1
            if self._news == MAX_NEWS + 1:
                self.flag("too-many-entries", line, f"{MAX_NEWS:,} news entries")
            date, now = entry.news.publication_date, self._shared.now
            if date and date < now - timedelta(days=3):
                self.flag("news-old", line, format_w3c(date))
            elif date and date > now + timedelta(days=1):
                self.flag("date-future", line, format_w3c(date))

    def _video(self, video: Video, page: str, line: int) -> None:
        if page in (video.content_loc, video.player_loc):
            self.flag("video-same-as-page", line, page)
        if video.duration == 0:
            self.flag("video-duration", line)
        for price in video.prices:
            if not (price.currency if price.amount else price.type):
                self.flag("price-incomplete", line)
        if video.segments and not video.player_loc:
            self.flag("video-detail", line, "a video's segments count only with a player_loc")
        if video.uploader_info and _domain(video.uploader_info) != _domain(page):
            self.flag("video-detail", line, "the uploader's info is not on the page's domain")
        if unknown := set((video.restriction or "").lower().split()) - REGIONS:
            self.flag("video-detail", line, f"'{min(unknown).upper()}' is no ISO 3166 country")


def _is_named_by_robots_txt(document: Document, origin: str) -> bool:
    """Whether the robots.txt of an origin led to a document, which may then list its pages."""
    while document.parent:
        document = document.parent
    return document.format.family == "robots" and split_origin(document.source or "")[0] == origin


def _domain(url: str) -> list[str]:
    """The last two labels of a host. That errs towards taking two sites for one."""
    return split_origin(url)[0].partition("//")[2].split(".")[-2:]
