"""JSON Feed: versions 1.0 and 1.1 are read, and 1.1 is written."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from ...model.entries import Author, Enclosure, Entry, FeedInfo, Image, Record
from ...model.errors import FormatError
from ...model.wording import shown
from ...values.columns import Columns, dates_of, from_columns, in_batches
from ...values.kinds import COUNT, DATE, LINK, PAGE_LINK, TEXT, Kind, ValueContext
from ...values.urls import encode_urls, is_absolute
from ..context import Found
from ..table.json_text import BAD_JSON, encode_lines
from ..whole import WholeReader
from .writer import FeedLikeWriter, times

_VERSION = "https://jsonfeed.org/version/1.1"
# The fields of `FeedInfo` whose JSON key is the field's own name.
_TEXTS = ("title", "description", "language")
# The JSON key of each field of `FeedInfo` that holds a URL.
_LINKS = {"link": "home_page_url", "self_url": "feed_url", "logo": "icon"}
_IMAGE_KEYS = ("image", "banner_image")
# About how much memory an empty list or object takes.
_CONTAINER_BYTES = 64

Object = dict[str, Any]

_decode_parts = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class JsonFeedReader(WholeReader):
    """An item has no line of its own, so a problem's line is the item's number."""

    separator = b","

    def read(self, data: bytearray) -> Iterator[Found]:
        try:
            parts = self._parts_of(data)
            if b"jsonfeed.org" not in bytes(parts.pop("version", b"")) or "items" not in parts:
                raise FormatError(
                    f"not a sitemap: it is JSON with the keys {shown(', '.join(parts))}"
                )
            items = msgspec.json.decode(parts.pop("items"), type=list[msgspec.Raw])
        except (*BAD_JSON, json.JSONDecodeError) as error:
            raise FormatError(f"the JSON Feed is damaged or cut off: {error}") from None
        self._number = 1
        self._details({key: self._decoded(raw) for key, raw in parts.items()})
        for batch in in_batches(enumerate(items, 1)):
            found = [(entry, n) for n, raw in batch if (entry := self._entry(raw, n))]
            yield Found([entry for entry, _ in found], [n for _, n in found])

    def _parts_of(self, data: bytearray) -> dict[str, msgspec.Raw]:
        """The values of the outermost object, which are decoded later, one item at a time."""
        try:
            return _decode_parts(data)
        except msgspec.DecodeError as error:
            fault = str(error)
        # The standard library allows control characters and lone surrogates in a string. Unlike
        # msgspec it builds the whole document, so its lists and objects count against the limit.
        limits = self.context.settings.limits
        if (data.count(b"[") + data.count(b"{")) * _CONTAINER_BYTES > limits.whole_bytes:
            raise limits.refusal("whole_bytes", "the parsed document")
        text = data.decode()  # Given bytes, the library would take a zero byte for UTF-16.
        feed = json.loads(text, strict=False, parse_int=str, parse_float=str, parse_constant=str)
        text = re.sub(r"[\ud800-\udfff]", "\ufffd", json.dumps(feed, ensure_ascii=False))
        parts = _decode_parts(text)
        self.context.log.problem("json-malformed", None, fault.removeprefix("JSON is malformed: "))
        return parts

    def _decoded(self, raw: msgspec.Raw) -> Any:
        limits = self.context.settings.limits
        text = bytes(raw)
        if len(text) > limits.entry_bytes:
            return limits.refusal("entry_bytes", "an item")
        if text.count(b"{") + text.count(b"[") > limits.entry_elements:
            return limits.refusal("entry_elements", "an item")
        try:
            return msgspec.json.decode(text)
        except BAD_JSON:  # A number that is out of range.
            return None

    def _take(self, holder: Object, key: str, kind: Kind = TEXT) -> Any:
        """Remove a key from `holder` and read its value. The keys that remain count as lost."""
        value = holder.pop(key, None)
        if value is None or value == "":
            return None
        if isinstance(value, str | int | float):
            return self.context.values.read(kind, key, str(value), self._number)
        self.context.log.problem("value-invalid", self._number, key)
        return None

    def _objects(self, holder: Object, *keys: str) -> Iterator[Object]:
        """The objects under the first of these keys that is there. Their unused keys are losses."""
        values = [value for key in keys if (value := holder.pop(key, None))]
        for value in _as_list(values[0]) if values else ():
            if isinstance(value, dict):
                yield value
                self._lose(value, keys[0] + ".")
            else:
                self.context.log.problem("value-invalid", self._number, keys[0])

    def _lose(self, holder: Object, prefix: str = "") -> None:
        for key, value in holder.items():
            if value not in (None, "", [], {}):
                self.context.log.lose("minor", f"<{prefix}{key}>")

    def _authors(self, holder: Object) -> tuple[Author, ...]:
        authors = []
        for author in self._objects(holder, "authors", "author"):
            name = self._take(author, "name")
            url = self._take(author, "url") or ""
            email = url.removeprefix("mailto:") if url.startswith("mailto:") else None
            authors.append(Author(name, email, None if email else url or None))
        return tuple(author for author in authors if author != Author())

    def _details(self, feed: Object) -> None:
        fields = {field: self._take(feed, field) for field in _TEXTS}
        links = _LINKS | {"next_url": "next_url"}
        fields |= {field: self._take(feed, key, LINK) for field, key in links.items()}
        context = self.context
        context.facts.feed = FeedInfo(**fields, authors=self._authors(feed))
        base = context.values.base or fields["self_url"] or fields["link"]
        context.values.context = ValueContext(base, context.values.context.date_order)
        self._lose(feed)

    def _entry(self, raw: msgspec.Raw, number: int) -> Entry | None:
        self._number = number
        take = self._take
        item = self._decoded(raw)
        if not isinstance(item, dict):
            code = "entry-too-large" if isinstance(item, Exception) else "entry-unreadable"
            self.context.log.problem(code, number, getattr(item, "reason", "it is not an object"))
            return None
        id = take(item, "id")
        enclosures = []
        for file in self._objects(item, "attachments"):
            if url := take(file, "url", LINK):
                size = take(file, "size_in_bytes", COUNT)
                enclosures.append(Enclosure(url, take(file, "mime_type"), size or None))
        if not item.get("url"):
            item["url"] = self._stand_in_for_url(id, enclosures)
        if not (loc := take(item, "url", PAGE_LINK)):
            return None
        tags = item.pop("tags", None) or []
        html = take(item, "content_html")
        published = take(item, "date_published", DATE)
        images = dict.fromkeys(filter(None, (take(item, key, LINK) for key in _IMAGE_KEYS)))
        entry = Entry(
            loc,
            lastmod=take(item, "date_modified", DATE) or published,
            title=take(item, "title"),
            summary=take(item, "summary"),
            content=html or take(item, "content_text"),
            html=("content",) if html else (),
            published=published,
            id=id,
            authors=self._authors(item),
            categories=tuple(filter(None, (take({"tags": t}, "tags") for t in _as_list(tags)))),
            enclosures=tuple(enclosures),
            images=tuple(map(Image, images)),
            source=self.context.settings.source,
        )
        self._lose(item)
        return entry

    def _stand_in_for_url(self, id: str | None, enclosures: list[Enclosure]) -> str | None:
        if id and is_absolute(id):
            self.context.log.problem("link-missing", self._number, "id")
            return id
        if enclosures:
            self.context.log.problem("link-missing", self._number, "attachment")
            return enclosures[0].url
        self.context.log.problem("url-missing", self._number)
        return None


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _present(fields: Object) -> Object:
    return {key: value for key, value in fields.items() if value}


class _Item(Record, frozen=True):
    id: str
    url: str
    title: str | None = None
    summary: str | None = None
    date_published: str | None = None
    date_modified: str | None = None
    image: str | None = None
    banner_image: str | None = None
    authors: list[Object] | None = None
    tags: tuple[str, ...] | None = None
    attachments: list[Object] | None = None
    # An item must have one of these two, though it may be empty.
    content_html: str | None = None
    content_text: str | None = None


class JsonFeedWriter(FeedLikeWriter):
    """Writes one item a line. The feed's details come last, when they are certain."""

    head = b'{"version": "%b", "items": [' % _VERSION.encode()
    _separator = b"\n"

    def write(self, entries: list[Entry], columns: Columns) -> bytes:
        self.first_url = self.first_url or entries[0].loc
        lines = encode_lines(from_columns(_Item, self._items(entries, columns), len(entries)))
        separator = self._separator
        self._separator = b",\n"
        return separator + lines[:-1].replace(b"\n", b",\n")

    def _items(self, entries: list[Entry], columns: Columns) -> Columns:
        urls = encode_urls(columns["loc"])
        dates = dates_of(entries, columns)
        self.made_up("id", "from the URL", len(urls) - sum(map(bool, columns.get("id", ()))))
        self.note_midnights(dates, columns)
        items: Columns = {
            "id": [entry.id or url for entry, url in zip(entries, urls)],
            "url": urls,
            "date_published": times(columns.get("published", ())),
            "date_modified": times(dates),
            "authors": [
                [self._author(author, "authors") for author in authors] or None
                for authors in columns.get("authors", ())
            ],
            "tags": [names or None for names in columns.get("categories", ())],
            "attachments": [
                list(filter(None, map(self._attachment, enclosures))) or None
                for enclosures in columns.get("enclosures", ())
            ],
            "content_html": [e.content or "" if "content" in e.html else None for e in entries],
            "content_text": [None if "content" in e.html else e.content or "" for e in entries],
        }
        for field in ("title", "summary"):
            if field in columns:
                items[field] = [self.plain(entry, field) or None for entry in entries]
        image_columns = zip(*map(self._images, columns.get("images", ())))
        items.update(zip(_IMAGE_KEYS, image_columns))
        return items

    def _images(self, images: tuple[Image, ...]) -> list[str | None]:
        """The URL for each of `_IMAGE_KEYS`, padded with None."""
        urls = list(dict.fromkeys(image.loc for image in images))[: len(_IMAGE_KEYS)]
        if tuple(map(Image, urls)) != images:
            self.complain("images")("only the addresses of the first two are kept")
        return [*(self.link("images", url) or None for url in urls), None, None]

    def _author(self, author: Author, field: str) -> Object:
        if author.uri and author.email:
            self.complain(field)("an author has one link, so the e-mail address was left out")
        url = author.uri or (author.email and f"mailto:{author.email}")
        return _present({"name": author.name, "url": url})

    def _attachment(self, enclosure: Enclosure) -> Object | None:
        if not (url := self.link("enclosures", enclosure.url)):
            return None
        type = self.media_type(enclosure)
        size = max(enclosure.length or 0, 0)
        return _present({"url": url, "mime_type": type, "size_in_bytes": size})

    def end(self, feed: FeedInfo) -> Iterator[bytes]:
        feed = self.titled(feed)
        details = {field: getattr(feed, field) for field in _TEXTS}
        details |= {key: self.link(f"feed.{f}", getattr(feed, f)) for f, key in _LINKS.items()}
        details["authors"] = [self._author(author, "feed.authors") for author in feed.authors]
        yield b"\n], " + encode_lines([_present(details)])[1:]
