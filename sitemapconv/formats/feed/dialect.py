"""The XML dialect of RSS and Atom. It reads a feed's metadata, and hands items to their readers."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from ...model.entries import Entry, FeedInfo
from ...model.namespaces import ATOM_03, OFFICIAL, XML_LANG, meant_as
from ...values.kinds import DATE, LINK
from ...values.urls import WORDPRESS_PAGE, document_key
from ..context import ReadContext
from ..xml.batch import FOREIGN, Batch, as_extra
from ..xml.columns import Column
from ..xml.parsing import Element, split_tag, written_name
from ..xml.scope import Scope
from .itunes import itunes_name
from .names import RFC822_DATE, name_of, relation
from .reader import ItemReader
from .text import mend_title, plain, read_author, read_text
from .uniform import read_uniform

_TEXTS = {
    name: field
    for field, names in {
        "title": "title atom:title dc:title",
        "description": "description atom:subtitle atom:tagline dc:description",
        "rights": "copyright atom:rights atom:copyright dc:rights",
        "language": "language dc:language",
        "id": "atom:id",
    }.items()
    for name in names.split()
}
_DATES = {"lastbuilddate": RFC822_DATE, "pubdate": RFC822_DATE, "updated": DATE, "dc:date": DATE}
# RFC 5005 has two names for the link to older entries.
_LINKS = {"self": "self_url", "alternate": "link", "next": "next_url", "prev-archive": "next_url"}
# Bounds on a feed's own authors and foreign elements, which stay in memory.
_MOST_KEPT = 200
_LONGEST_KEPT = 2**16
# A batch with fewer items is quicker to read item by item, unless it is already split into columns.
_FEWEST_FOR_COLUMNS = 40


def _holds_a_link(element: Element) -> bool:
    return next(element.iterdescendants("{*}link", "{*}loc"), None) is not None


class FeedDialect:
    """Reads a feed's entries, and builds `context.facts.feed` from the elements around them."""

    keep_blanks = True

    def __init__(self, scope: Scope, context: ReadContext) -> None:
        syntax = scope.syntax
        self.name_of = partial(name_of, syntax.prefix, syntax.record.decode(), scope.own)
        self._items = ItemReader(self.name_of, scope.rebased)
        self.reads_columns = not scope.rebased
        self._context = context
        context.facts.feed = context.facts.feed or FeedInfo()

    def _known(self, field: str) -> Any:
        return getattr(self._context.facts.feed, field)

    def _update(self, **fields: Any) -> None:
        self._context.facts.feed = replace(self._context.facts.feed or FeedInfo(), **fields)

    def own_address(self) -> str | None:
        feed = self._context.facts.feed
        return feed.self_url or feed.link if feed else None

    def enter(self, container: Element, line: int) -> None:
        namespace, name = split_tag(container.tag)
        if name.lower() == "feed" and namespace not in (OFFICIAL["atom"], ATOM_03):
            self._context.log.once("namespace-wrong", line, name, key="atom")
        if (language := container.get(XML_LANG)) and not self._known("language"):
            self._update(language=language)

    def read(self, records: Column, batch: Batch) -> Sequence[Entry | None]:
        has_columns = records.known_children is not None
        if self.reads_columns and (has_columns or records.size >= _FEWEST_FOR_COLUMNS):
            if entries := read_uniform(records, self.name_of, batch):
                return entries
            self.reads_columns = False
        return [self._items.read(item, batch) for item in records.elements()]

    def tidy(self, root: Element, batch: Batch) -> None:
        """Nothing in a feed has to be moved."""

    def read_other(
        self, name: str, data: bytes, parse: Callable[[], Element | None], batch: Batch
    ) -> bool:
        if (element := parse()) is not None:
            self.read_detail(element, batch)
        return element is not None

    def read_detail(self, element: Element, batch: Batch) -> None:
        name = self.name_of(str(element.tag))
        namespace, local = split_tag(element.tag)
        is_dublin_core = name == FOREIGN and meant_as(namespace) == "dc"
        if field := _TEXTS.get(f"dc:{local}" if is_dublin_core else name):
            text, is_html = read_text(element, batch) or ("", False)
            if is_html and "<" in text:
                batch.losses.append((f"<markup in {written_name(element)}>", 1))
            if name == "title" and not is_html:
                text = mend_title(text, element, batch) or ""
            self._set(field, plain((text, is_html)), element, batch)
        elif name in _DATES:
            date = batch.value(_DATES[name], element, element.text or "")
            newest = max(filter(None, (date, self._known("updated"))), default=None)
            self._update(updated=newest)
        elif name == "link" and element.get("href") is None:
            self._link("link", element, element.text, batch)
        elif name in ("atom:link", "link"):
            rel = relation(element)
            if field := _LINKS.get(rel):
                self._link(field, element, element.get("href"), batch)
            else:
                batch.losses.append((f"<link rel={rel}>", 1))
        elif name.endswith("generator") and "wordpress" in (element.text or "").lower():
            self._update(next_url=self._known("next_url") or self._next_wordpress_page())
            batch.unknown([element])
        elif name in ("image", "atom:logo"):
            self._link("logo", element, element.findtext("{*}url", element.text), batch)
        elif name in ("author", "managingeditor"):
            self._add("authors", read_author(element, batch), element, batch)
        elif name in (FOREIGN, "media"):
            if itunes_name(element.tag) == "new-feed-url":
                self._note_move(element, batch)
            self._add("extra", as_extra(element, "feed"), element, batch)
        elif name not in ("textinput", "atom:source") and _holds_a_link(element):
            detail = f"<{written_name(element)}> is not an entry's tag"
            batch.problem(element, "entry-unreadable", detail)
        elif name != "items":  # RSS 1.0's table of contents only repeats the items.
            batch.unknown([element])

    def _note_move(self, element: Element, batch: Batch) -> None:
        """Report itunes:new-feed-url, unless it names this very feed, as it does after the move."""
        new = (element.text or "").strip()
        current = self._context.values.base or ""
        if new and document_key(new) != document_key(current):
            batch.problem(element, "feed-moved", new)

    def _next_wordpress_page(self) -> str | None:
        """WordPress has older pages at `?paged=2` and so on, but does not link to them."""
        address = self._context.values.base if self._context.settings.is_from_a_site else None
        address = address or self._known("self_url")
        if not address:
            return None
        if page := re.search(WORDPRESS_PAGE, address):
            return f"{address[: page.start(1)]}{int(page[1]) + 1}{address[page.end(1) :]}"
        return address + ("&" if "?" in address else "?") + "paged=2"

    def _link(self, field: str, element: Element, text: str | None, batch: Batch) -> None:
        if text and text.strip():
            self._set(field, batch.value(LINK, element, text), element, batch)

    def _set(self, field: str, value: object, element: Element, batch: Batch) -> None:
        if self._known(field) is None:
            self._update(**{field: value})
        elif value not in (None, self._known(field)):
            batch.unknown([element])

    def _add(self, field: str, value: object, element: Element, batch: Batch) -> None:
        kept = self._known(field)
        if len(kept) >= _MOST_KEPT or len(getattr(value, "xml", "")) > _LONGEST_KEPT:
            batch.unknown([element])
        elif value is not None and value not in kept:
            self._update(**{field: (*kept, value)})
