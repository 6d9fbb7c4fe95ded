"""Rules about what entries say, whatever their format: URLs, dates, counts and scope."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from msgspec.structs import replace

from ...model.diagnostics.catalogue import Diagnostic
from ...model.diagnostics.code import Severity
from ...model.entries import Entry, Video
from ...model.limits import MAX_BYTES, MAX_NEWS, MAX_URL_LENGTH, MAX_URLS, MIN_URL_LENGTH
from ...model.wording import shown
from ...parse.events import Document
from ...values.columns import to_columns
from ...values.dates import format_w3c
from ...values.generated_dates import GeneratedDate, true_stamps
from ...values.locales import REGIONS
from ...values.patterns import precedes
from ...values.seen import Seen
from ...values.urls import (
    encode_url,
    encode_urls,
    is_absolute,
    normalise,
    normalise_all,
    split_origin,
)
from .findings import Validation
from .hreflang import LanguageLinks
from .listed import Listings
from .robots import RobotsRules
from .whole_files import FileFindings

_MOST_ORIGINS = 20
_EXTENSIONS = ("alternates", "images", "videos", "news")
_LOCAL = re.compile(r"\w+://(?:(?:.+\.)?localhost\.?|0\.0\.0\.0|127\.[\d.]+|\[::1?\])(?::\d+)?")
# What Google requires of a video in Media RSS, by the model's field.
_MEDIA_REQUIRES = {"title": "title", "description": "description", "thumbnail_loc": "thumbnail"}


class SetRules:
    """What is remembered across all the documents of a run."""

    def __init__(self, result: Validation, robots: RobotsRules) -> None:
        self.result = result
        self.robots = robots
        self.files = FileFindings(result)
        self.pages = Listings()
        self.feed_pages = Seen()
        self.children = Seen()
        self.disallowed = Seen()
        self.links = LanguageLinks()
        self._pages_by_origin: Counter[str] = Counter()
        self._first_by_origin: dict[str, Diagnostic] = {}
        #: The one date of each sitemap whose pages share one, and how many they are.
        self.stamps: dict[str, tuple[datetime, int]] = {}
        self.now = datetime.now(UTC)

    def add_origin(self, origin: str, pages: int, first: Diagnostic) -> None:
        """Count pages of one origin. `first` says where the first of them is listed."""
        if origin in self._first_by_origin or len(self._first_by_origin) < _MOST_ORIGINS:
            self._first_by_origin.setdefault(origin, first)
            self._pages_by_origin[origin] += pages

    def _check_origins(self) -> None:
        """The origin with the most pages is taken for the right one."""
        ranked = self._pages_by_origin.most_common()
        for origin, pages in ranked[1:]:
            main = ranked[0][0]
            detail = f"pages are listed under both {main} and {origin}"
            case = replace(self._first_by_origin[origin], detail=detail, pages=pages)
            for part, code in enumerate(("mixed-schemes", "mixed-hosts")):
                if origin.split("://")[part] != main.split("://")[part]:
                    self.result.record(replace(case, code=code))

    def finish(self) -> None:
        """Check what needs the whole set."""
        self._check_origins()
        for case in self.links.one_way(lambda url: url in self.pages):
            self.result.record(case)
        # A series of daily sitemaps is not among these.
        for source in true_stamps(self.stamps):
            date, count = self.stamps[source]
            detail = f"all or nearly all of {count:,} dated pages have the lastmod "
            detail += format_w3c(date)
            self.result.record(Diagnostic("lastmod-uniform", detail, source or None, pages=count))

    def close(self) -> None:
        """Remove any temporary file."""
        self.links.close()


class ContentRules:
    """Checks the entries of one document. A caller's own entries are taken for a sitemap's."""

    def __init__(self, document: Document, shared: SetRules) -> None:
        self._document = document
        self._shared = shared
        format = document.format
        #: Whether it is a file that search engines read, and whether the protocol binds its URLs.
        self._is_published = format.is_submitted
        self._is_sitemap = format.family in ("sitemap", "unknown")
        self._has_extensions = self._is_sitemap and "news" in format.holds
        self._is_rss = format.is_feed and format.is_submitted and not format.needs_id
        # A sitemap on a development server is right to list that server.
        self._is_local = document.is_served and _is_local(split_origin(document.address or "")[0])
        self._count = self._news = 0
        self._stamp = GeneratedDate()
        self._newest: datetime | None = None
        # A feed is meant to repeat the newest pages of the sitemaps beside it.
        self._pages = Listings() if format.is_feed else shared.pages
        self._entries: Sequence[Entry] = ()
        self._lines: Sequence[int] = ()

    def _flag(
        self, index: int, code: str, detail: object = "", severity: Severity | None = None
    ) -> None:
        """Record a rule that an entry of the current batch breaks."""
        source, line, url = self._document.source, self._lines[index], self._entries[index].loc
        case = Diagnostic(code, str(detail), source, line, severity=severity, url=url)
        self._shared.result.record(case)

    def _flag_file(self, code: str, detail: str = "", line: int = 1) -> None:
        self._shared.files.add(Diagnostic(code, detail, self._document.source, line))

    def entries(self, entries: Sequence[Entry], lines: Sequence[int]) -> None:
        """A batch of entries, with their lines."""
        self._entries, self._lines = entries, lines
        if self._is_published and self._count <= MAX_URLS < self._count + len(entries):
            line = lines[MAX_URLS - self._count]
            self._flag_file("too-many-entries", f"{MAX_URLS:,} entries", line)
        self._count += len(entries)
        locs = (columns := to_columns(entries))["loc"]
        keys = normalise_all(locs)
        are_pages = entries[0].kind == "page"
        extensions = [columns[name] for name in _EXTENSIONS if name in columns]
        rich = [index for index, values in enumerate(zip(*extensions)) if any(values)]
        if are_pages:
            if self._document.format.is_feed:
                self._shared.feed_pages.add_all(keys)
            for index in self._pages.repeated(self._document, entries, keys, bool(rich)):
                self._flag(index, "url-duplicate", locs[index])
            for index in self._pages.differing_by_fragment(keys) if self._is_sitemap else ():
                self._flag(index, "url-fragment", locs[index])
        elif self._document.format.family != "robots":
            for index in self._shared.children.add_all(keys):
                self._flag(index, "url-duplicate", locs[index])
        if self._is_published or self._is_sitemap:
            self._form(locs, range(len(locs)))
        if self._is_sitemap:
            self._double_slashes(locs)
        self._places(keys, are_pages)
        self._dates(columns.get("lastmod", ()))
        for index in rich if self._has_extensions else ():
            self._extensions(index, entries[index])
        if rich and self._has_extensions:
            self._shared.links.check(entries, keys, lines, self._flag)
        for index in rich if self._is_rss else ():
            for video in entries[index].videos:
                self._media_rss(index, video)

    def finish(self, document: Document, is_whole: bool) -> None:
        """The document has ended, at its end or with an error."""
        format, parent, source = document.format, document.parent, document.source or ""
        if parent and format.name and not (format.is_submitted or format.is_index):
            self._flag_file("sitemap-format", format.name)
        if parent and all(f.is_index and f.is_xml_sitemap for f in (format, parent.format)):
            self._flag_file("index-nested")
        if format.is_submitted and (address := document.address):
            if address.endswith("/") and not document.is_fetched:
                address += os.path.basename(source)
            rules = self._shared.robots.of(split_origin(address)[0], document)
            if rules and not rules.allows(address, "googlebot"):
                self._flag_file("sitemap-disallowed", address)
        if document.lastmod and self._newest and precedes(document.lastmod, self._newest):
            dates = f"{format_w3c(document.lastmod)}, but it has one of {format_w3c(self._newest)}"
            self._flag_file("index-date-old", f"the index gives this sitemap the date {dates}")
        if not is_whole:
            return
        if self._is_published and document.size > MAX_BYTES:
            self._flag_file("too-large", f"{document.size:,}")
        if self._is_sitemap and not document.entries and not document.unread:
            self._flag_file("sitemap-empty")
        if self._has_extensions and (date := self._stamp.stamp_of(source)):
            self._shared.stamps[source] = date, self._stamp.count

    def _form(self, urls: Sequence[str], indexes: Sequence[int], pages: bool = True) -> None:
        encoded = encode_urls(urls)
        if encoded != urls:
            for url, clean, index in zip(urls, encoded, indexes):
                if url != clean:
                    plain = "".join(c if c.isascii() else "a" for c in url)
                    code = "url-not-ascii" if encode_url(plain) == plain else "url-unescaped"
                    self._flag(index, code, url)
        least = MIN_URL_LENGTH if self._document.format.is_xml_sitemap else 0
        if pages and not least <= min(map(len, urls)) <= max(map(len, encoded)) <= MAX_URL_LENGTH:
            for url, clean, index in zip(urls, encoded, indexes):
                if len(url) < least or len(clean) > MAX_URL_LENGTH:
                    self._flag(index, "url-size", url)

    def _double_slashes(self, urls: Sequence[str]) -> None:
        if "\n".join(urls).count("//") > len(urls):  # Each has one after its scheme.
            for index, url in enumerate(urls):
                path = re.split("[?#]", split_origin(url)[1])[0]
                if "//" in path:
                    self._flag(index, "url-double-slash", url)

    def _places(self, keys: Sequence[str], are_pages: bool) -> None:
        first = split_origin(min(keys))[0]
        if max(keys).startswith(first + "/"):
            self._origin(first, range(len(keys)), keys, are_pages)
            return
        by_origin: dict[str, list[int]] = {}
        for index, key in enumerate(keys):
            by_origin.setdefault(split_origin(key)[0], []).append(index)
        for origin, indexes in by_origin.items():
            self._origin(origin, indexes, [keys[index] for index in indexes], are_pages)

    def _origin(
        self, origin: str, indexes: Sequence[int], urls: Sequence[str], are_pages: bool
    ) -> None:
        """The URLs of one scheme, host and port, and their positions in the batch."""
        document, shared = self._document, self._shared
        if are_pages and (rules := shared.robots.of(origin, document)):
            for index, url in zip(indexes, urls):
                # The URL is matched as it is listed, since robots.txt tells "," from "%2C".
                if not rules.allows(self._entries[index].loc, "googlebot"):
                    shared.disallowed.add_all([url])
                    self._flag(index, "url-disallowed", url)
        if self._is_published and _is_local(origin) and not self._is_local:
            for index, url in zip(indexes, urls):
                self._flag(index, "url-local", url)
        if not self._is_sitemap:
            return
        if are_pages:
            line, url = self._lines[indexes[0]], self._entries[indexes[0]].loc
            first = Diagnostic("mixed-hosts", "", document.source, line, url=url)
            shared.add_origin(origin, len(indexes), first)
        if not (document.is_served and document.address):
            return
        home, path = split_origin(normalise(document.address))
        folder = home + path.partition("?")[0].rpartition("/")[0] + "/"
        vouched = _is_named_by_robots_txt(document, origin)
        for index, url in zip(indexes, urls):
            if origin != home and not vouched:
                detail = f"'{shown(url)}' is not on the sitemap's site, {home}"
                self._flag(index, "url-other-site", detail)
            elif origin == home and not url.startswith(folder):
                detail = f"'{shown(url)}' is outside the sitemap's folder, {shown(folder)}"
                self._flag(index, "url-outside-folder", detail, "warning" if vouched else None)

    def _dates(self, dates: Sequence[datetime | None]) -> None:
        if not (given := list(filter(None, dates))):
            return
        self._stamp.add(given)
        newest = max(given)
        self._newest = max(newest, self._newest or newest)
        # A day's grace allows for any time zone and a clock that is a little off.
        tomorrow = self._shared.now + timedelta(days=1)
        if newest <= tomorrow and min(given).year > 1970:
            return
        for index, date in enumerate(dates):
            if date and date.year < 1970:
                self._flag(index, "date-before-1970", format_w3c(date))
            elif date and date > tomorrow:
                self._flag(index, "date-future", format_w3c(date))

    def _extensions(self, index: int, entry: Entry) -> None:
        urls = [image.loc for image in entry.images]
        for url in urls:
            self._media(index, url, "googlebot-image")
        urls += [link.href for link in entry.alternates]
        for video in entry.videos:
            urls += filter(None, (video.thumbnail_loc, video.content_loc, video.player_loc))
            self._video(index, video)
            for price in video.prices:
                if not (price.currency if price.amount else price.type):
                    self._flag(index, "price-incomplete")
        if urls:
            self._form(urls, [index] * len(urls), pages=False)
        if entry.news:
            self._news += 1
            if self._news == MAX_NEWS + 1:
                detail = f"{MAX_NEWS:,} news entries"
                self._flag_file("too-many-entries", detail, self._lines[index])
            date, now = entry.news.publication_date, self._shared.now
            if date and date < now - timedelta(days=3):
                self._flag(index, "news-old", format_w3c(date))
            elif date and date > now + timedelta(days=1):
                self._flag(index, "date-future", format_w3c(date))

    def _media(self, index: int, url: str, crawler: str) -> None:
        """An image or a video must be where Google's crawler for it may fetch it."""
        origin, page = split_origin(url)[0], self._entries[index].loc
        rules = self._shared.robots.of_media(origin, page, self._document)
        if rules and not rules.allows(url, crawler, "googlebot"):
            self._flag(index, "media-disallowed", url)
        if _is_local(origin) and not (self._is_local or page.startswith(origin)):
            self._flag(index, "url-local", url)

    def _video(self, index: int, video: Video) -> None:
        page = self._entries[index].loc
        if video.thumbnail_loc:
            self._media(index, video.thumbnail_loc, "googlebot-image")
        for url in filter(None, (video.content_loc, video.player_loc)):
            if url == page:
                self._flag(index, "video-same-as-page", page)
            elif is_absolute(url):
                self._media(index, url, "googlebot-video")
            else:
                self._flag(index, "video-streaming", url)
        if video.duration == 0:
            self._flag(index, "video-duration")
        if video.segments and not video.player_loc:
            self._flag(index, "video-detail", "a video's segments count only with a player_loc")
        if video.uploader_info and _domain(video.uploader_info) != _domain(page):
            self._flag(index, "video-detail", "the uploader's info is not on the page's domain")
        if unknown := set((video.restriction or "").lower().split()) - REGIONS:
            self._flag(index, "video-detail", f"'{min(unknown).upper()}' is no ISO 3166 country")

    def _media_rss(self, index: int, video: Video) -> None:
        """A feed has no schema to say what a video needs, as a sitemap has."""
        self._video(index, video)
        needs = [
            f"<media:{n}>" for field, n in _MEDIA_REQUIRES.items() if not getattr(video, field)
        ]
        needs += [] if video.content_loc or video.player_loc else ["a url or <media:player>"]
        if video.restriction and not video.restriction_relationship:
            needs.append("a relationship on <media:restriction>")
        for need in needs:
            self._flag(index, "element-missing", f"a video needs {need}")
        if len(video.title or "") > 100:
            self._flag(index, "video-title-long", video.title)
        if len(video.description or "") > 2048:
            self._flag(index, "value-refused", "<media:description> is over 2,048 characters")


@lru_cache(maxsize=64)
def _is_local(origin: str) -> bool:
    return bool(_LOCAL.fullmatch(origin))


def _is_named_by_robots_txt(document: Document, origin: str) -> bool:
    """Whether the robots.txt of an origin led to a document, which may then list its pages."""
    while document.parent:
        document = document.parent
    return document.format.family == "robots" and split_origin(document.source or "")[0] == origin


def _domain(url: str) -> list[str]:
    """The last two labels of a host. That errs towards taking two sites for one."""
    return split_origin(url)[0].partition("//")[2].split(".")[-2:]
