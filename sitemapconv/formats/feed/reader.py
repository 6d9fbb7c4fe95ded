"""Reads RSS items and Atom entries. Feeds mix the elements of both, so one reader serves both.

`RULES` says which field each child of an item gives. The page's URL depends on several children,
and so do images and videos, so those children are collected for `links` and `media_reader`.
"""

from typing import Any

from ...model.entries import Entry
from ...model.namespaces import XML_BASE
from ..xml.batch import Batch
from ..xml.columns import Namer
from ..xml.parsing import Element, written_name
from .itunes import field_of, with_itunes_fields
from .links import read_links
from .names import RDF_ABOUT
from .rules import MISPLACED, RULES, UNKNOWN, Rule, count_as_lost
from .text import TEXT_FIELDS, has_relative_link

# The value of each single-valued field of an item.
_Values = dict[str, Any]
# The child element that each of those values came from.
_Sources = dict[str, Element]
# The values of each field that can have several.
_Lists = dict[str, list[Any]]

_MOST_REMEMBERED_TAGS = 1000


class ItemReader:
    """Reads the items of one feed. `rebased` says that an xml:base is in force around them."""

    def __init__(self, name_of: Namer, rebased: bool) -> None:
        self._name_of = name_of
        self._rebased = rebased
        self._rules: dict[Any, Rule] = {}
        #: The tags met so far that can fill a field which an episode lacks.
        self._itunes_tags: set[Any] = set()

    def read(self, item: Element, batch: Batch) -> Entry | None:
        """An item's entry, or None if it has no usable URL."""
        values, sources, lists = self._read_children(item, batch)
        if "misplaced" in lists:
            self._read_misplaced(lists.pop("misplaced"), values, sources, batch)
        is_rebased = self._rebased
        if attributes := item.keys():
            self._read_attributes(item, values, sources, batch)
            is_rebased = is_rebased or XML_BASE in attributes
        values["html"] = _unpack_texts(values, sources, is_rebased, batch)
        loc = read_links(item, lists, self._name_of, batch)
        if "media" in lists:
            _add_media(values, lists, batch)
        if not loc:
            return None

        values["source"] = batch.source
        values["lastmod"] = values.get("lastmod") or values.get("published")
        for field in lists:
            values[field] = tuple(lists[field])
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
            field = rule.field
            read = rule.read
            value = read(child, batch) if read else child
            if rule.rank:
                if field not in values or self._replaces(
                    child, value, sources[field], values[field], batch
                ):
                    values[field] = value
                    sources[field] = child
            elif value is not None:
                if field in lists:
                    lists[field].append(value)
                else:
                    lists[field] = [value]
        return values, sources, lists

    def _read_misplaced(
        self, children: list[Element], values: _Values, sources: _Sources, batch: Batch
    ) -> None:
        for child in children:
            rule = MISPLACED[self._name_of(str(child.tag))]
            if values.get(rule.field) or (rule.field == "lastmod" and values.get("published")):
                count_as_lost(child, batch)
            elif rule.read:
                batch.problem(child, "element-misplaced", written_name(child))
                batch.unknown_attributes_of(child, rule.attributes or ())
                values[rule.field] = rule.read(child, batch)
                sources[rule.field] = child

    def _read_attributes(
        self, item: Element, values: _Values, sources: _Sources, batch: Batch
    ) -> None:
        """Take the id of an RSS 1.0 item from rdf:about, unless the item has a guid."""
        batch.unknown_attributes_of(item, (RDF_ABOUT,))
        has_guid = values.get("id") and self._name_of(str(sources["id"].tag)) == "guid"
        if (about := item.get(RDF_ABOUT)) and not has_guid:
            if values.get("id") not in (None, about):
                count_as_lost(sources["id"], batch)
            values["id"] = about

    def _rule_for(self, child: Element) -> Rule:
        rule = RULES.get(self._name_of(str(child.tag)), UNKNOWN)
        if len(self._rules) < _MOST_REMEMBERED_TAGS:
            if rule.field == "extra" and field_of(child.tag):
                self._itunes_tags.add(child.tag)
            self._rules[child.tag] = rule
        return rule

    def _replaces(
        self, child: Element, value: Any, earlier: Element, earlier_value: Any, batch: Batch
    ) -> bool:
        """Choose between two children that give one field, and report the one that is left out."""
        rank = self._rule_for(child).rank or 0
        earlier_rank = self._rule_for(earlier).rank or 0
        if rank == earlier_rank:
            batch.problem(child, "element-repeated", written_name(child))
        if value is None or earlier_value is None:
            return earlier_value is None
        if rank != earlier_rank and _bare(value) != _bare(earlier_value):
            count_as_lost(earlier if rank < earlier_rank else child, batch)
        return rank < earlier_rank


def _unpack_texts(
    values: _Values, sources: _Sources, is_rebased: bool, batch: Batch
) -> tuple[str, ...]:
    """Replace each `Text` in `values` by its string. Return the names of the HTML fields."""
    html: tuple[str, ...] = ()
    for field in TEXT_FIELDS:
        if not (text := values.get(field)):
            continue
        values[field], is_html = text
        if is_html:
            html += (field,)
            has_base = is_rebased or XML_BASE in sources[field].attrib
            if has_base and has_relative_link(values[field]):
                batch.losses.append((f"<xml:base of {field}>", 1))
    return html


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
