"""What feeds and lists of links share: they require titles and dates that a source may lack."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from tempfile import SpooledTemporaryFile
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from ...diagnostics.report import Report
from ...errors import OptionError
from ...model import Enclosure, Entry, FeedInfo
from ...values.columns import Columns
from ...values.dates import is_date_only
from ...values.kinds import LANGUAGE_TAG, URL
from ...values.text import (
    CONTROLS_REMOVED,
    DECLARATION,
    escape,
    escape_attribute,
    escape_urls,
    has_forbidden,
    html_to_text,
)
from ...values.urls import encode_url, encode_urls, is_absolute, split_origin
from ...wording import option
from ...xml.namespaces import OFFICIAL
from ..writer import Writer

# Stands for the feed's date, which is known only at the end. No escaped text can hold it.
FEED_DATE = "\0"
_PAGE_ENDING = re.compile(r"(?:/index)?\.(?:html?|php|aspx?)\Z")
_SEPARATORS = dict.fromkeys((*b"-_+", *range(32)), " ")
_BODY_IN_MEMORY = 2**22


def words_of(slug: str) -> str:
    """A segment of a URL's path as a title."""
    words = " ".join(unquote(slug).translate(_SEPARATORS).split())
    return words[:1].upper() + words[1:]


def _if_visible(text: Any) -> str | None:
    return text if text and (text.isprintable() or escape(text).strip()) else None


@cache
def _media_types() -> Any:
    """Python's own table, which unlike the machine's is the same everywhere."""
    from mimetypes import MimeTypes

    return MimeTypes()


class FeedLikeWriter(Writer):
    """Makes up what such a format requires, and counts it."""

    first_url: str | None = None

    def titled(self, feed: FeedInfo) -> FeedInfo:
        """The feed's details, with a title."""
        if not feed.title:
            self.made_up("feed.title", f"from the site's name; set {option('feed.title')}")
        return replace(feed, title=feed.title or self.site_name(feed))

    def site(self, feed: FeedInfo) -> str | None:
        """The feed's link, or else the root of the first URL's site."""
        known = self.first_url or feed.self_url
        return feed.link or (known and split_origin(known)[0] + "/")

    def site_name(self, feed: FeedInfo) -> str:
        """The site's host."""
        return split_origin(self.site(feed) or "")[0].partition("//")[2] or "Untitled"

    def title(self, entry: Entry) -> str:
        """The entry's title, or that of its article or video, or one made from its URL."""
        if title := _if_visible(entry.title or (entry.news and entry.news.title)):
            return title
        if title := next(filter(_if_visible, (video.title for video in entry.videos)), None):
            self.made_up("title", "from a video's")
            return title
        self.made_up("title", "from the URL")
        origin, rest = split_origin(entry.loc)
        path, _, query = rest.partition("#")[0].partition("?")
        slug = (_PAGE_ENDING.sub("", path) if "." in path else path).rstrip("/").rpartition("/")[2]
        title = words_of(slug) or origin.partition("//")[2]
        return f"{title} ({query})" if query else title

    def note_midnight(self, date: datetime) -> None:
        """Feeds cannot give a day without a time."""
        if is_date_only(date):
            self.made_up("time of day", "midnight UTC")

    def plain(self, entry: Entry, field: str) -> str | None:
        """A field's text, for a place that cannot hold markup."""
        text: str | None = getattr(entry, field)
        if not text or field not in entry.html:
            return text
        if "<" in text:
            self.complain(field)("it must be plain text here, so its markup was removed")
        return html_to_text(text)

    def link(self, field: str, url: str | None) -> str | None:
        """A percent-encoded URL, if it is a valid one."""
        if url and not is_absolute(url):
            self.complain(field)("not an absolute URL, left out")
            return None
        return url and encode_url(url)

    def media_type(self, enclosure: Enclosure) -> str:
        """An enclosure's type."""
        if enclosure.type:
            return enclosure.type
        self.made_up("enclosures.type", "from the file's name")
        guess = _media_types().guess_type(enclosure.url.partition("?")[0])[0]
        return guess or "application/octet-stream"


class FeedWriter(FeedLikeWriter):
    """The head of RSS and Atom depends on all the entries, so these wait, on disk if many."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._body = SpooledTemporaryFile(_BODY_IN_MEMORY)  # noqa: SIM115
        self._newest: datetime | None = None

    def entry(self, entry: Entry, link: str) -> str:
        """One entry. `link` is its escaped URL."""
        raise NotImplementedError

    def around(self, feed: FeedInfo) -> tuple[str, str, str]:
        """The head, the text for `FEED_DATE`, and the tail. `feed` has a title."""
        raise NotImplementedError

    def write(self, entries: list[Entry], columns: Columns) -> bytes:
        self.first_url = self.first_url or entries[0].loc
        dates = filter(None, (self._newest, *(entry.date for entry in entries)))
        self._newest = max(dates, default=None)
        links = escape_urls(encode_urls(columns["loc"]))
        self._body.write("".join(map(self.entry, entries, links)).encode())
        return b""

    def end(self, feed: FeedInfo) -> Iterator[bytes]:
        head, date, tail = self.around(self.titled(feed))
        yield (DECLARATION + head).encode()
        with self._body as body:
            body.seek(0)
            while chunk := body.read(2**20):
                yield chunk.replace(FEED_DATE.encode(), date.encode())
        yield tail.encode()

    def updated(self, feed: FeedInfo) -> datetime:
        """The feed's date. The clock is the last resort."""
        if feed.updated:
            return feed.updated
        if self._newest:
            self.made_up("feed.updated", "from the newest entry")
            return self._newest
        if not (epoch := os.environ.get("SOURCE_DATE_EPOCH")):
            self.made_up("feed.updated", "from the clock")
            return datetime.now(UTC).replace(microsecond=0)
        self.made_up("feed.updated", "from SOURCE_DATE_EPOCH")
        try:
            return datetime.fromtimestamp(int(epoch), UTC)
        except (ValueError, OverflowError, OSError):
            raise OptionError("SOURCE_DATE_EPOCH must be a number of seconds") from None

    def text(self, name: str, text: str, attribute: bool = False) -> str:
        """Escaped text of the field `name`."""
        if has_forbidden(text):
            self.complain(name)(CONTROLS_REMOVED)
        return escape_attribute(text) if attribute else escape(text)

    def element(self, tag: str, name: str, text: str | None, indent: str) -> str:
        """An element that holds text, or "" if there is none."""
        return f"{indent}<{tag}>{self.text(name, text)}</{tag}>\n" if text else ""

    def url(self, name: str, url: str | None) -> str:
        """An escaped URL, or "" if there is no valid one."""
        return URL.write(url, self.complain(name)) if url else ""

    def alternates(self, entry: Entry, tag: str, indent: str) -> str:
        """Links to the page in other languages. Atom allows one for each language."""
        links: dict[str, str] = {}
        for alternate in entry.alternates:
            complain = self.complain("alternates")
            if alternate.media or not alternate.hreflang:
                complain("a feed's links can differ only by language")
            language = alternate.hreflang and LANGUAGE_TAG.write(alternate.hreflang, complain)
            if language in links:
                complain("only the first link for each language was kept")
            elif language and (href := self.url("alternates", alternate.href)):
                links[language] = (
                    f'{indent}<{tag} rel="alternate" hreflang="{language}" href="{href}"/>\n'
                )
        return "".join(links.values())


def declarations(*prefixes: str) -> str:
    """Namespace declarations for a feed's root."""
    return "".join(f'\n     xmlns:{prefix}="{OFFICIAL[prefix]}"' for prefix in prefixes)
