"""Reads RSS items and Atom entries. Each borrows the other's elements, so one reader serves both.

`_RULES` says which field each child of an item gives. The page's URL depends on several children,
and so do images and videos, so those children are collected for `links` and `media_reader`.
"""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from ...model.entries import Enclosure, Entry, Extra, Record
from ...model.namespaces import XML_BASE
from ...values.dates import parse_rfc822, parse_w3c
from ...values.kinds import DATE, Kind
from ..xml.batch import FOREIGN, RECORD, Batch, as_extra
from ..xml.columns import Namer
from ..xml.parsing import Element, text_of, written_name
from .ids import unwrap_id
from .itunes import field_of, with_itunes_fields
from .links import read_enclosure, read_links
from .names import RDF_ABOUT, RFC822_DATE
from .text import (
    TEXT_FIELDS,
    has_relative_link,
    read_author,
    read_html,
    read_rss_title,
    read_string,
    read_text,
    read_title,
)

# An item's fields that have one value, the child that gave each, and the fields that have many.
_Values = dict[str, Any]
_Sources = dict[str, Element]
_Lists = dict[str, list[Any]]

_Read = Callable[[Element, Batch], Any]

_MOST_REMEMBERED_TAGS = 1000


class _Rule(Record, frozen=True):
    """How to read one kind of child."""

    #: A field of `Entry`, or the name under which such children are collected.
    field: str
    #: Gives the child's value. Without it, the value is the child itself.
    read: _Read | None = None
    #: The attributes that reading uses. Others are counted as lost, unless this is None.
    attributes: frozenset[str] | None = frozenset()
    #: Where children compete for a field, the lowest rank wins. A list has no rank.
    rank: int | None = None


def _date_reader(parse_usual: Callable[[str], datetime | None], kind: Kind) -> _Read:
    """Most dates have the usual spelling, which needs none of the general reading."""

    def read(element: Element, batch: Batch) -> Any:
        text = text_of(element) if len(element) else element.text or ""
        date = parse_usual(text)
        return date if date and date.year > 1 else batch.value(kind, element, text)

    return read


def _read_atom_id(element: Element, batch: Batch) -> str | None:
    iri = read_string(element, batch)
    return iri and unwrap_id(iri)


def _read_category(element: Element, batch: Batch) -> str | None:
    return element.get("term", "").strip() or read_string(element, batch)


def _read_extra(element: Element, batch: Batch) -> Extra:
    return as_extra(element, "feed")


def _read_misplaced_enclosure(element: Element, batch: Batch) -> Enclosure | None:
    batch.problem(element, "element-misplaced", written_name(element))
    return read_enclosure(element, batch)


def _count_as_lost(element: Element, batch: Batch) -> None:
    batch.losses.append((f"<{written_name(element)}>", 1))


def _report_inner_item(element: Element, batch: Batch) -> None:
    batch.problem(element, "entry-unreadable", "it is inside another entry")


_w3c_date = _date_reader(parse_w3c, DATE)
_rfc822_date = _date_reader(parse_rfc822, RFC822_DATE)
_TEXT = frozenset(("type", "mode", "src"))
_GUID = frozenset(("isPermaLink", "isPermalink", "ispermalink"))
_ENCLOSURE = frozenset(("url", "type", "length"))
_ATOM_LINK = frozenset(("rel", "href", "hreflang", "type", "length"))

# The keys are the names that `name_of` gives.
_RULES = {
    "title": _Rule("title", read_rss_title, _TEXT, rank=1),
    "atom:title": _Rule("title", read_title, _TEXT, rank=2),
    "dc:title": _Rule("title", read_rss_title, _TEXT, rank=3),
    "description": _Rule("summary", read_html, _TEXT, rank=1),
    "atom:summary": _Rule("summary", read_text, _TEXT, rank=2),
    "dc:description": _Rule("summary", read_text, _TEXT, rank=3),
    "content:encoded": _Rule("content", read_html, _TEXT, rank=1),
    "atom:content": _Rule("content", read_text, _TEXT, rank=2),
    "updated": _Rule("lastmod", _w3c_date, rank=1),
    "dcterms:modified": _Rule("lastmod", _w3c_date, rank=2),
    "pubdate": _Rule("published", _rfc822_date, rank=1),
    "issued": _Rule("published", _w3c_date, rank=2),
    "dcterms:issued": _Rule("published", _w3c_date, rank=3),
    "dc:date": _Rule("published", _w3c_date, rank=4),
    "guid": _Rule("id", read_string, _GUID, rank=1),
    "atom:id": _Rule("id", _read_atom_id, rank=2),
    "author": _Rule("authors", read_author),
    "category": _Rule("categories", _read_category, frozenset(("term",))),
    "enclosure": _Rule("enclosures", read_enclosure, _ENCLOSURE),
    "atom:enclosure": _Rule("enclosures", _read_misplaced_enclosure, _ENCLOSURE),
    FOREIGN: _Rule("extra", _read_extra, None),
    "link": _Rule("rss_links", None, frozenset(("href",))),
    "atom:link": _Rule("atom_links", None, _ATOM_LINK),
    "origlink": _Rule("original_links"),
    "media": _Rule("media", None, None),
    RECORD: _Rule("", _report_inner_item, None),
}
# The other format's elements, without its namespace. They give only what an entry would lack.
_MISPLACED = {
    "atom:description": _Rule("summary", read_html, _TEXT),
    "atom:pubdate": _Rule("published", _rfc822_date),
    "atom:guid": _Rule("id", read_string, _GUID),
    "summary": _Rule("summary", read_html, _TEXT),
    "content": _Rule("content", read_html, _TEXT),
    "published": _Rule("published", _w3c_date),
    "modified": _Rule("lastmod", _w3c_date),
}
_RULES |= dict.fromkeys(_MISPLACED, _Rule("misplaced", None, None))
_UNKNOWN = _Rule("", _count_as_lost, None)


class ItemReader:
    """Reads the items of one feed. `rebased` says that an xml:base is in force around them."""

    def __init__(self, name_of: Namer, rebased: bool) -> None:
        self._name_of = name_of
        self._rebased = rebased
        self._rules: dict[Any, _Rule] = {}
        #: The tags met so far that can fill a field which an episode lacks.
        self._itunes_tags: set[Any] = set()

    def read(self, item: Element, batch: Batch) -> Entry | None:
        """An item's entry, or None if it has no usable URL."""
        values, sources, lists = self._read_children(item, batch)
        if "misplaced" in lists:
            self._read_misplaced(lists.pop("misplaced"), values, sources, batch)
        if item.keys():
            self._read_attributes(item, values, sources, batch)
        values["html"] = self._unpack_texts(item, values, sources, batch)
        loc = read_links(item, lists, self._name_of, batch)
        if "media" in lists:
            _add_media(values, lists, batch)
        if not loc:
            return None

        values["source"] = batch.source
        values["lastmod"] = values.get("lastmod") or values.get("published")
        for field, found in lists.items():
            values[field] = tuple(found)
        entry = Entry(loc, **values)
        if tags := self._itunes_tags:
            return with_itunes_fields(entry, item.iterchildren(*tags), batch.value_context)
        return entry

    def _read_children(self, item: Element, batch: Batch) -> tuple[_Values, _Sources, _Lists]:
        values: _Values = {}
        sources: _Sources = {}
        lists: _Lists = {}
        rules = self._rules
        for child in item[:]:  # A slice is quicker to make than an iterator.
            rule = rules.get(child.tag) or self._rule_for(child)
            known = rule.attributes
            if known is not None and (names := child.keys()) and not known.issuperset(names):
                batch.unknown_attributes_of(child, known)
            field, read = rule.field, rule.read
            value = read(child, batch) if read else child
            if rule.rank is None:
                if value is not None:
                    lists.setdefault(field, []).append(value)
            elif field not in values or self._replaces(
                child, value, sources[field], values[field], batch
            ):
                values[field] = value
                sources[field] = child
        return values, sources, lists

    def _read_misplaced(
        self, children: list[Element], values: _Values, sources: _Sources, batch: Batch
    ) -> None:
        for child in children:
            rule = _MISPLACED[self._name_of(str(child.tag))]
            if values.get(rule.field) or (rule.field == "lastmod" and values.get("published")):
                _count_as_lost(child, batch)
            elif rule.read:
                batch.problem(child, "element-misplaced", written_name(child))
                batch.unknown_attributes_of(child, rule.attributes or ())
                values[rule.field] = rule.read(child, batch)
                sources[rule.field] = child

    def _read_attributes(
        self, item: Element, values: _Values, sources: _Sources, batch: Batch
    ) -> None:
        """An RSS 1.0 item has its id in an attribute, to which only a guid is preferred."""
        batch.unknown_attributes_of(item, (RDF_ABOUT,))
        has_guid = values.get("id") and self._name_of(str(sources["id"].tag)) == "guid"
        if (about := item.get(RDF_ABOUT)) and not has_guid:
            if values.get("id") not in (None, about):
                _count_as_lost(sources["id"], batch)
            values["id"] = about

    def _unpack_texts(
        self, item: Element, values: _Values, sources: _Sources, batch: Batch
    ) -> tuple[str, ...]:
        """Leave only the string of each `Text` in `values`, and name the fields that are HTML."""
        html: tuple[str, ...] = ()
        for field in TEXT_FIELDS:
            if not (text := values.get(field)):
                continue
            values[field], is_html = text
            if is_html:
                html += (field,)
                has_base = self._rebased or XML_BASE in item.keys() + sources[field].keys()
                if has_base and has_relative_link(values[field]):
                    batch.losses.append((f"<xml:base of {field}>", 1))
        return html

    def _rule_for(self, child: Element) -> _Rule:
        rule = _RULES.get(self._name_of(str(child.tag)), _UNKNOWN)
        if len(self._rules) < _MOST_REMEMBERED_TAGS:
            if rule.field == "extra" and field_of(child.tag):
                self._itunes_tags.add(child.tag)
            self._rules[child.tag] = rule
        return rule

    def _replaces(
        self, child: Element, value: Any, earlier: Element, earlier_value: Any, batch: Batch
    ) -> bool:
        """Choose between two children that give one field, and report the one that is left out."""
        rank, earlier_rank = (self._rule_for(each).rank or 0 for each in (child, earlier))
        if rank == earlier_rank:
            batch.problem(child, "element-repeated", written_name(child))
        if value is None or earlier_value is None:
            return earlier_value is None
        if rank != earlier_rank and _bare(value) != _bare(earlier_value):
            _count_as_lost(earlier if rank < earlier_rank else child, batch)
        return rank < earlier_rank


def _bare(value: Any) -> Any:
    """A value without the flag that says whether a text is HTML."""
    return value[0] if isinstance(value, tuple) else value


def _add_media(values: _Values, lists: _Lists, batch: Batch) -> None:
    """Replace the Media RSS elements in `lists` with the fields that they give."""
    from .media_reader import media_title, read_media

    elements = lists.pop("media")
    if not values.get("title"):
        values["title"] = media_title(elements, batch)
    values["images"], values["videos"], others = read_media(elements, batch)
    lists.setdefault("extra", []).extend(others)
