"""RSS items and Atom entries. Each borrows the other's elements, so one reader serves both."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

from ...model.entries import Alternate, Author, Enclosure, Entry
from ...values.columns import Columns
from ...values.kinds import COUNT, DATE, LINK, PAGE_LINK, TEXT, Kind, Url
from ...values.urls import is_absolute
from ..xml.batch import FOREIGN, Batch, as_extra
from ..xml.columns import Column, Namer
from ..xml.namespaces import OFFICIAL, XML_BASE, XML_LANG
from ..xml.parsing import Element, written_name
from .ids import unwrap_id
from .names import RFC822_DATE, is_permalink, relation
from .text import (
    author_from,
    has_markup,
    has_relative_link,
    mend_title,
    read_author,
    read_text,
    read_title,
)

_RDF_ABOUT = f"{{{OFFICIAL['rdf']}}}about"

# For each field, the elements that can give it, best first.
_TEXTS = {
    "title": ("title", "atom:title", "dc:title"),
    "summary": ("description", "atom:summary", "dc:description"),
    "content": ("content:encoded", "atom:content"),
}
_HTML_BY_DEFAULT = ("description", "content:encoded")
_RSS_TITLES = ("title", "dc:title")
_DATES = {
    "lastmod": ("updated", "dcterms:modified"),
    "published": ("pubdate", "issued", "dcterms:issued", "dc:date", "atom:pubdate", "published"),
}


def read_items(
    records: Column, name_of: Namer, batch: Batch, rebased: bool
) -> Sequence[Entry | None]:
    """An entry for each item, or None where it has no usable URL."""
    items = _Items(records, name_of, batch, rebased)
    columns = items.addresses() | items.texts() | items.dates() | items.lists()
    for unknown in items.children.values():
        batch.unknown(unknown.elements())
    return batch.entries_from(columns, records.size)


class _Items:
    """The records of one batch. Each method takes the children that it understands."""

    def __init__(self, records: Column, name_of: Namer, batch: Batch, rebased: bool) -> None:
        self.rebased = rebased or XML_BASE in records.attributes()
        self.records = records
        self.name_of = name_of
        self.children = dict(records.children(name_of))
        self.batch = batch
        self.absent: Sequence[Any] = [None] * records.size
        batch.unknown_attributes(records, (_RDF_ABOUT,))

    def _take(self, name: str, *attributes: str) -> Column | None:
        if (column := self.children.pop(name, None)) and column.attributes():
            self.batch.unknown_attributes(column, attributes)
        return column

    def _leaf(self, column: Column, kind: Kind) -> Sequence[Any]:
        texts = column.texts()
        if column.nested():
            # Markup inside a URL cannot be taken out with certainty.
            mark = "\ufffd" if isinstance(kind, Url) else ""
            texts = [
                "".join(map(str, e.itertext())) + mark if len(e) else e.text or ""
                for e in column.elements()
            ]
        return self.batch.values(kind, column, texts)

    def _merge(self, best: Sequence[Any], column: Column, values: Sequence[Any]) -> Sequence[Any]:
        """Fill the gaps in `best` from another element, and count what that leaves unused."""
        self.batch.single(column)
        values = column.first(values)
        if best is self.absent:
            return values
        unused = sum(1 for b, v in zip(best, values) if b and v and b != v)
        self.batch.losses.append((f"<{written_name(column.elements()[0])}>", unused))
        return [b or v for b, v in zip(best, values)]

    def texts(self) -> Columns:
        found: Columns = {}
        html: Sequence[tuple[str, ...]] = [()] * self.records.size
        for field, names in _TEXTS.items():
            best, flags = self.absent, self.absent
            for name in names:
                if column := self._take(name, "type", "mode", "src"):
                    values, marked = self._text_column(field, name in _HTML_BY_DEFAULT, column)
                    if name in _RSS_TITLES:
                        values = self._mended_titles(column, values, marked)
                    new = column.first(marked) if marked else self.absent
                    if best is not self.absent:
                        new = [old if b else flag for b, old, flag in zip(best, flags, new)]
                    best, flags = self._merge(best, column, values), new
            if field == "title" and "media" in self.children and not all(best):
                best = self._with_media_titles(best)
            found[field] = best
            if any(flags):
                html = [(*names, field) if flag else names for names, flag in zip(html, flags)]
        found["html"] = html
        return found

    def _mended_titles(
        self, column: Column, titles: Sequence[Any], are_html: Sequence[Any]
    ) -> Sequence[Any]:
        if "&" not in "".join(filter(None, titles)):
            return titles
        return [
            title if is_html or element.get("type") else mend_title(title, element, self.batch)
            for title, element, is_html in zip(titles, column.elements(), are_html or repeat(None))
        ]

    def _with_media_titles(self, titles: Sequence[Any]) -> Sequence[Any]:
        from .media_reader import media_title

        media = self.children["media"].by_parent()
        return [title or media_title(own, self.batch) for title, own in zip(titles, media)]

    def _text_column(
        self, field: str, is_html: bool, column: Column
    ) -> tuple[Sequence[Any], Sequence[Any]]:
        """The texts of a column, and whether each is HTML. `is_html` is the element's default."""
        attributes, batch = column.attributes(), self.batch
        types = set(attributes.get("type", [None]))
        if len(attributes) == 1 and (types == {"text"} or (types == {"html"} and field != "title")):
            is_html, attributes = types == {"html"}, {}
        if attributes or column.nested():
            pairs = [
                read_title(e, batch) if field == "title" else read_text(e, is_html, batch)
                for e in column.elements()
            ]
            values: Sequence[Any] = [text for text, _ in pairs]
            marked = [flag if text else None for text, flag in pairs]
        else:
            values = self._leaf(column, TEXT)
            marked = [text and has_markup(text) for text in values] if is_html else []
        if self.rebased or XML_BASE in column.attributes():
            needing = sum(1 for v, m in zip(values, marked) if m and has_relative_link(v))
            batch.losses.append((f"<xml:base of {field}>", needing))
        return values, marked

    def dates(self) -> Columns:
        found: Columns = {}
        for field, names in _DATES.items():
            best = self.absent
            for name in names:
                if column := self._take(name):
                    kind = RFC822_DATE if name.endswith("pubdate") else DATE
                    best = self._merge(best, column, self._leaf(column, kind))
            found[field] = best
        updated, published = found["lastmod"], found["published"]
        found["lastmod"] = (
            published if updated is self.absent else [u or p for u, p in zip(updated, published)]
        )
        return found

    def lists(self) -> Columns:
        found: Columns = {}
        batch = self.batch
        if column := self._take("author"):
            if column.nested():
                found["authors"] = column.grouped(self._people(column))
            else:
                texts = self._leaf(column, TEXT)
                known = {text: author_from(text or "") for text in set(texts)}
                found["authors"] = column.grouped(list(map(known.__getitem__, texts)))
        if column := self._take("category", "term"):
            names = self._leaf(column, TEXT)
            if terms := column.attributes().get("term"):
                names = [(term or "").strip() or name for term, name in zip(terms, names)]
            found["categories"] = column.grouped(names)
        if column := self.children.pop(FOREIGN, None):
            found["extra"] = column.grouped([as_extra(e, "feed") for e in column.elements()])
        if column := self.children.pop("media", None):
            from .media_reader import read_media

            media = [read_media(elements, batch) for elements in column.by_parent()]
            found["images"], found["videos"], extra = zip(*media)
            found["extra"] = (
                [a + b for a, b in zip(found["extra"], extra)] if "extra" in found else extra
            )
        return found

    def _people(self, column: Column) -> list[Author | None]:
        parts = column.children(self.name_of)
        names = parts.get("atom:name")
        if len(parts) == 1 and names and names.each == 1 and not names.nested():
            known = {text: Author(text.strip()) for text in set(names.texts()) if text.strip()}
            return list(map(known.get, names.texts()))
        return [read_author(element, self.batch) for element in column.elements()]

    def addresses(self) -> Columns:
        """The page's URL, its id, and whatever else the entry links to."""
        found: Columns = {}
        locs = tried = originals = self._original_links()
        if column := self._take("link", "href"):
            self._check_single(column)
            if hrefs := column.attributes().get("href"):  # Atom's link without its prefix.
                texts = [text.strip() or href or "" for text, href in zip(column.texts(), hrefs)]
            else:
                texts = column.texts()
            if column.nested():
                texts = [t + "\ufffd" if len(e) else t for t, e in zip(texts, column.elements())]
            given = [text if text.strip() else None for text in texts]
            if originals is not self.absent:
                rows = column.owners or range(column.size)
                given = [None if originals[row] else text for row, text in zip(rows, given)]
            locs = column.first(self.batch.values(PAGE_LINK, column, given))
            tried = column.first(given)
            if originals is not self.absent:
                locs = [original or loc for original, loc in zip(originals, locs)]
                tried = [original or text for original, text in zip(originals, tried)]
        if column := self._take("enclosure", "url", "type", "length"):
            found["enclosures"] = column.grouped(
                [self._enclosure(e, "url") for e in column.elements()]
            )
        if column := self._take("atom:link", "rel", "href", "hreflang", "type", "length"):
            locs, tried = self._atom_links(column, locs, tried, found)

        ids = permalinks = self.records.attributes().get(_RDF_ABOUT, self.absent)
        if column := self._take("guid", "isPermaLink", "isPermalink", "ispermalink"):
            guids = self._leaf(column, TEXT)
            ids = (
                self._merge(self.absent, column, guids)
                if ids is self.absent
                else [g or i for g, i in zip(column.first(guids), ids)]
            )
            if not all(locs):
                marked = [g if is_permalink(e) else None for g, e in zip(guids, column.elements())]
                permalinks = [m or p for m, p in zip(column.first(marked), permalinks)]
        atom_ids = self.absent
        if column := self._take("atom:id"):
            atom_ids = column.first(iris := self._leaf(column, TEXT))
            ids = self._merge(ids, column, [iri and unwrap_id(iri) for iri in iris])
        if not all(locs):
            enclosures = found.get("enclosures", self.absent)
            others = zip(self.records.elements(), permalinks, atom_ids, enclosures)
            locs = [
                loc if loc or link else self._address_without_link(*other)
                for loc, link, other in zip(locs, tried, others)
            ]
        return found | {"loc": locs, "id": ids}

    def _original_links(self) -> Sequence[Any]:
        """A service that puts its own redirector into each link keeps the page's URL beside it."""
        if not (column := self._take("origlink")):
            return self.absent
        urls = [url if url and is_absolute(url) else None for url in self._leaf(column, LINK)]
        for url, element in zip(urls, column.elements()):
            if url:
                self.batch.problem(element, "link-redirector", written_name(element))
        return column.first(urls)

    def _address_without_link(
        self,
        record: Element,
        permalink: str | None,
        atom_id: str | None,
        enclosures: tuple[Enclosure, ...] | None,
    ) -> Any:
        web_id = atom_id if (atom_id or "").lower().startswith("http") else None
        files = [("enclosure", enclosure.url) for enclosure in enclosures or ()]
        for name, text in (("guid", permalink), ("id", web_id), *files):
            if text and is_absolute(text.strip()):
                if name != "guid":  # RSS itself says that a permalink is the item's address.
                    self.batch.problem(record, "link-missing", name)
                return self.batch.value(PAGE_LINK, record, text, name)
        self.batch.problem(record, "url-missing")
        return None

    def _target(self, element: Element, attribute: str) -> str:
        """The URL in an attribute, which some generators write as the element's text."""
        if (url := element.get(attribute)) or not (element.text or "").strip():
            return url or ""
        self.batch.problem(element, "value-form", f"<{written_name(element)}> without {attribute}")
        return element.text or ""

    def _check_single(self, links: Column) -> None:
        """An item with two links and two titles is two items, less the tags between them."""
        if not (repeats := links.repeats()):
            return
        titles, texts = self.children.get("title"), links.texts()
        retitled = {titles.elements()[i].getparent() for i in titles.repeats()} if titles else ()
        for index in repeats:
            link = links.elements()[index]
            if link.getparent() in retitled and texts[index].strip() != texts[index - 1].strip():
                self.batch.problem(link, "entry-unreadable", "it has run into the one before")
            else:
                self.batch.problem(link, "element-repeated", written_name(link))

    def _enclosure(self, element: Element, attribute: str) -> Enclosure | None:
        if not (url := self.batch.value(LINK, element, self._target(element, attribute))):
            return None
        length = self.batch.value(COUNT, element, element.get("length") or None, "length")
        return Enclosure(url, (element.get("type") or "").strip() or None, length or None)

    def _atom_links(
        self, column: Column, locs: Sequence[Any], tried: Sequence[Any], found: Columns
    ) -> tuple[Sequence[Any], Sequence[Any]]:
        attributes, batch = column.attributes(), self.batch
        hrefs = attributes.get("href", [None])
        kinds = {*attributes.get("rel", ()), *attributes.get("type", ())}
        plain = kinds <= {None, "alternate", "text/html"} and "hreflang" not in attributes
        if plain and column.owners is None and tried is self.absent and all(hrefs):
            return batch.values(PAGE_LINK, column, hrefs), hrefs

        locs, tried = list(locs), list(tried)
        alternates, enclosures = [], list(found.get("enclosures") or [()] * column.parents)
        for row, links in enumerate(column.by_parent()):
            page = None if tried[row] else _page_link(links)
            others = []
            for link in links:
                rel = relation(link)
                href = self._target(link, "href") if rel == "alternate" else ""
                language, url = link.get("hreflang"), None
                if link is page:
                    tried[row] = href.strip()
                    url = locs[row] = batch.value(PAGE_LINK, link, href) if tried[row] else None
                if rel == "alternate" and language:
                    if url := url if link is page else batch.value(LINK, link, href):
                        others.append(Alternate(url, language.strip()))
                elif rel == "enclosure":
                    enclosure = self._enclosure(link, "href")
                    enclosures[row] += (enclosure,) if enclosure else ()
                elif link is not page:
                    batch.losses.append((f"<link rel={rel}>", 1))
            alternates.append(tuple(others))
        found["alternates"], found["enclosures"] = alternates, enclosures
        return locs, tried


def _page_link(links: list[Element]) -> Element | None:
    """The alternate link that is the page itself: HTML, and in no other language."""

    def rank(link: Element) -> tuple[bool, bool, bool]:
        language = link.get("hreflang")
        own = link.getparent().get(XML_LANG)  # type: ignore[union-attr]
        return "html" not in (link.get("type") or "html"), bool(language), language != own

    return min((link for link in links if relation(link) == "alternate"), key=rank, default=None)
