"""Base classes for writing feeds and lists of links.

These formats require titles and dates that a source may lack, so the writers make them up.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import chain, repeat
from typing import Any, NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from ...model.diagnostics.report import Report
from ...model.entries import Alternate, Enclosure, Entry, FeedInfo
from ...model.errors import OptionError
from ...model.namespaces import OFFICIAL
from ...model.wording import option
from ...values.columns import Columns, convert_present, dates_of, to_columns
from ...values.dates import format_w3c_all, is_date_only
from ...values.kinds import LANGUAGE_TAG, URL
from ...values.paths import split_slug
from ...values.spool import temporary_file
from ...values.text import (
    CONTROLS_REMOVED,
    DECLARATION,
    escape,
    escape_attribute,
    escape_urls,
    has_forbidden,
    html_to_text,
    is_inert,
)
from ...values.urls import encode_url, encode_urls, is_absolute, split_origin
from ..writer import Writer
from .itunes import without_itunes_fields

# Stands for the feed's date, which is known only at the end. No escaped text can hold it.
FEED_DATE = "\0"
_BODY_IN_MEMORY = 2**22


def words_of(slugs: Iterable[str]) -> list[str]:
    """Turn slugs such as cold-brew into titles. They are joined into one text for speed."""
    text = "\n".join(slugs)
    if "%" in text:
        text = re.sub(r"[\0-\t\v-\x1f]", " ", unquote(re.sub("%0[aA]", " ", text)))
    lines = text.replace("-", " ").replace("_", " ").replace("+", " ").split("\n")
    return [words[:1].upper() + words[1:] for words in map(" ".join, map(str.split, lines))]


def paths_and_queries(urls: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """The path and the query of each absolute URL."""
    text = re.sub(r"\n[^/]*+//[^/?#\n]*+", "\n", "\n" + "\n".join(urls))
    rests = (re.sub("#.*", "", text) if "#" in text else text).split("\n")[1:]
    if "?" not in text:
        return rests, [""] * len(rests)
    paths, _, queries = zip(*map(str.partition, rests, repeat("?")))
    return paths, queries


def _titles_from(urls: Sequence[str]) -> list[str]:
    paths, queries = paths_and_queries(urls)
    titles = words_of([slug for _, slug in map(split_slug, paths)])
    if not all(titles):
        titles = [title or _host(url) for title, url in zip(titles, urls)]
    if any(queries):
        titles = [f"{title} ({query})" if query else title for title, query in zip(titles, queries)]
    return titles


def _host(url: str) -> str:
    return split_origin(url)[0].partition("//")[2]


def times(dates: Sequence[datetime | None]) -> Sequence[Any]:
    """Each date that is present as a W3C time."""
    return convert_present(lambda present: format_w3c_all(present, with_time=True), dates) or ()


def each(write: Callable[[Any], str], column: Sequence[Any] | None) -> list[str]:
    """What `write` makes of each value that is present. An absent column gives an empty list."""
    return [write(value) if value else "" for value in column or ()]


def each_item(write: Callable[[Any], str], column: Sequence[Any] | None) -> list[str]:
    """For each tuple in a column, the joined results of `write` on its items."""
    return ["".join(map(write, items)) for items in column or ()]


def _if_visible(text: Any) -> str | None:
    return text if text and (text.isprintable() or escape(text).strip()) else None


@cache
def _media_types() -> Any:
    """Python's own table, which unlike the machine's is the same everywhere."""
    from mimetypes import MimeTypes

    return MimeTypes()


class FeedLikeWriter(Writer):
    """Makes up the required values that a source lacks, and counts them in the report."""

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
        return _host(self.site(feed) or "") or "Untitled"

    def titles(self, entries: list[Entry], columns: Columns) -> list[str]:
        """Each entry's title, or that of its article or video, or one made from its URL."""
        own: Sequence[str | None] = [None] * len(entries)
        if columns.keys() & {"title", "news", "videos"}:
            own = list(map(self._own_title, entries))
        untitled = [entry.loc for entry, title in zip(entries, own) if not title]
        self.made_up("title", "from the URL", len(untitled))
        made = iter(_titles_from(untitled) if untitled else ())
        return [title or next(made) for title in own]

    def _own_title(self, entry: Entry) -> str | None:
        if title := _if_visible(entry.title or (entry.news and entry.news.title)):
            return title
        if title := next(filter(_if_visible, (video.title for video in entry.videos)), None):
            self.made_up("title", "from a video's")
        return title

    def note_midnights(self, dates: Sequence[datetime | None], columns: Columns) -> None:
        """Count the days that are written as midnight, because a feed's dates must have a time.

        Both `dates` and the dates of publication count, but only once where they are equal.
        """
        published = [p for p, date in zip(columns.get("published", ()), dates) if p != date]
        days = sum(map(is_date_only, filter(None, chain(dates, published))))
        self.made_up("time of day", "midnight UTC", days)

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


class _WrittenBatch(NamedTuple):
    """Some entries, and what the feed's head must know of them."""

    body: bytes
    first_url: str
    newest: datetime | None
    all_have_authors: bool


class FeedWriter(FeedLikeWriter):
    """The base of the RSS and Atom writers.

    A feed's head depends on all its entries, so these are spooled and written after it at the end.
    """

    needs_a_date = False
    all_have_authors = True

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._body = temporary_file(_BODY_IN_MEMORY)
        self._newest: datetime | None = None

    def parts(
        self, entries: list[Entry], columns: Columns, links: Sequence[str]
    ) -> list[Sequence[str]]:
        """The fragments of XML that make up an entry, in order.

        Each fragment is either one string for all entries, or a sequence with a string for each.
        An empty fragment is left out. `links` are the escaped URLs.
        """
        raise NotImplementedError

    def around(self, feed: FeedInfo) -> tuple[str, str, str]:
        """The head, the text for `FEED_DATE`, and the tail. `feed` has a title."""
        raise NotImplementedError

    def write(self, entries: list[Entry], columns: Columns) -> _WrittenBatch:
        if any(extra.fills for extras in columns.get("extra", ()) for extra in extras):
            entries = list(map(without_itunes_fields, entries))
            columns = to_columns(entries)
        dates = filter(None, dates_of(entries, columns) if self.needs_a_date else ())
        parts = self.parts(entries, columns, escape_urls(encode_urls(columns["loc"])))
        texts = (repeat(p) if isinstance(p, str) else p for p in parts if p)
        body = "".join(chain.from_iterable(zip(*texts))).encode()
        have_authors = all(columns.get("authors", [()]))
        return _WrittenBatch(body, entries[0].loc, max(dates, default=None), have_authors)

    def add(self, written: _WrittenBatch) -> bytes:
        self.first_url = self.first_url or written.first_url
        self._newest = max(filter(None, (self._newest, written.newest)), default=None)
        self.all_have_authors &= written.all_have_authors
        self._body.write(written.body)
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

    def texts(self, name: str, texts: Sequence[str]) -> Sequence[str]:
        """`text` for a column."""
        return texts if is_inert("".join(texts)) else [self.text(name, text) for text in texts]

    def element(self, tag: str, name: str, text: str | None, indent: str) -> str:
        """An element that holds text, or "" if there is none."""
        return f"{indent}<{tag}>{self.text(name, text)}</{tag}>\n" if text else ""

    def url(self, name: str, url: str | None) -> str:
        """An escaped URL, or "" if there is no valid one."""
        return URL.write(url, self.complain(name)) if url else ""

    def alternates(self, tag: str, indent: str, alternates: Sequence[Alternate]) -> str:
        """Links to the page in other languages. Atom allows one for each language."""
        links: dict[str, str] = {}
        for alternate in alternates:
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
