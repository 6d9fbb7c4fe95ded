"""Fills the columns of a batch in which every record is a plain row of texts.

A small document has no earlier batch for the `Selector` to learn from. Here the first record alone
gives the shape, and a count proves it.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from lxml import etree

from .columns import Column, Namer
from .parsing import Element, split_tag
from .selector import is_plain_name

# Fewer records are quicker to walk.
_FEWEST_RECORDS = 3
_MOST_FIELDS = 8


def flat_columns(root: Element, name_of: Namer) -> Column | None:
    """The columns, if each record has each field of the first once, with a text and no more."""
    if (size := len(root)) < _FEWEST_RECORDS or len(first := root[0]) > _MOST_FIELDS:
        return None
    record, *tags = [str(element.tag) for element in (first, *first[:])]
    if not (queries := _queries(record, *tags)):
        return None
    proof, fields = queries
    if not proof(root):
        return None
    children = {}
    for tag, (texts, elements) in zip(tags, fields):
        column = children[name_of(tag)] = _column(tag, partial(elements, root), size, size)
        column.known_texts = texts(root)  # There is at most one for each record.
        if len(column.known_texts) < size:
            return None
    if len(children) < len(tags):
        return None
    rows, top = _column(record, lambda: root[:], size, 1), Column([root])
    rows.known_children, rows.known_nested = children, bool(children)
    rows.owners, rows.each = [0] * size, size
    top.known_children, top.is_selected = {name_of(record): rows}, True
    return top


def _column(tag: str, elements: Callable[[], list[Element]], size: int, parents: int) -> Column:
    column = Column([], None, parents)
    column.size, column.tags, column.known_elements = size, [tag], elements
    column.known_nested, column.known_attributes = False, {}
    return column


@lru_cache(maxsize=64)
def _queries(*tags: str) -> tuple[Any, list[tuple[Any, Any]]] | None:
    """For the tags of a record and its fields: the proof, and each field's texts and elements."""
    namespaces, names = zip(*map(split_tag, tags))
    if not (all(map(is_plain_name, names)) and namespaces[0]) or len(set(namespaces)) > 1:
        return None
    query = partial(etree.XPath, namespaces={"n": namespaces[0]}, regexp=False, smart_strings=False)
    # If each record also has each field, this leaves room for no other element.
    proof = f"count(descendant::*) = {len(names)} * count(n:{names[0]})"
    proof += " and not(text()[normalize-space()] or descendant::*/@*)"
    fields = [(query(f"*/n:{name}[1]/text()[1]"), query(f"*/n:{name}")) for name in names[1:]]
    return query(proof), fields
