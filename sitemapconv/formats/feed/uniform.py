"""The fast path for feeds: reads a batch of plain items by column, in two thirds of the time.

It never chooses between elements, repairs a value or reports a problem. A batch that needs any of
that is left to `ItemReader`.
"""

from collections.abc import Sequence
from itertools import compress, product
from typing import Any

from ...model.entries import CONTENT_FIELDS, Author, Entry
from ...values.columns import Columns
from ...values.kinds import DATE, PAGE_LINK, TEXT
from ..xml.batch import Batch
from ..xml.columns import Column, Namer
from ..xml.parsing import Element, split_tag
from . import rules, text
from .ids import unwrap_id
from .itunes import field_of
from .names import RFC822_DATE
from .rules import RULES, UNKNOWN, Rule

_LINKS = ("link", "atom:link")
# For a reader of one element, the kind that reads a column of bare texts in the same way.
_KINDS = {
    text.read_string: TEXT,
    rules.read_category: TEXT,
    rules.read_atom_id: TEXT,
    rules.read_w3c_date: DATE,
    rules.read_rfc822_date: RFC822_DATE,
}
# The fields of an entry that hold HTML, by whether its title, summary and content each do.
_HTML_FIELDS = {
    flags: tuple(compress(text.TEXT_FIELDS, flags)) for flags in product((False, True), repeat=3)
}


def read_uniform(items: Column, name_of: Namer, batch: Batch) -> Sequence[Entry | None] | None:
    """The entries of items that each have one link, and no fault. Otherwise it gives None."""
    if items.known_children is None and not _is_promising(items.elements()[0], name_of):
        return None
    children = dict(items.children(name_of))
    links = [(name, children.pop(name)) for name in _LINKS if name in children]
    if items.attributes() or len(links) != 1 or not (urls := _urls(*links[0])):
        return None
    columns: Columns = {"loc": urls}
    are_html: Columns = dict.fromkeys(text.TEXT_FIELDS, [False] * items.size)
    trial = Batch(b"", batch.value_context, batch.source, wants_every_problem=False)
    for name, column in children.items():
        rule = RULES.get(name, UNKNOWN)
        if rule.field in columns or not _is_plain(rule, column):
            return None
        if rule.field in text.TEXT_FIELDS:
            values, flags = _texts(rule, column, trial)
            are_html[rule.field] = column.first(flags, False)
        elif rule.field == "authors":
            values = _named_authors(column, name_of) or _values(rule, column, trial)
        else:
            values = _values(rule, column, trial)
        columns[rule.field] = column.first(values) if rule.rank else column.grouped(values)
    if trial.problems or trial.losses:
        return None
    columns["html"] = list(map(_HTML_FIELDS.__getitem__, zip(*are_html.values())))
    if published := columns.get("published"):
        modified = columns.get("lastmod") or published
        columns["lastmod"] = [own or other for own, other in zip(modified, published)]
    return batch.entries_from(columns, items.size)


def _is_promising(item: Element, name_of: Namer) -> bool:
    """Whether the first item is plain. This rules out most other batches before they are split."""
    names = [name_of(str(child.tag)) for child in item]
    others = [name for name in names if name not in _LINKS]
    has_one_link = len(others) == len(names) - 1
    return has_one_link and all(RULES.get(name, UNKNOWN).field in CONTENT_FIELDS for name in others)


def _is_plain(rule: Rule, column: Column) -> bool:
    """Whether each element gives its field by itself, and competes with no other."""
    if rule.field not in CONTENT_FIELDS or any(map(field_of, column.tags)):
        return False
    if rule.rank and column.repeats():
        return False
    return rule.attributes is None or rule.attributes.issuperset(column.attributes())


def _urls(name: str, links: Column) -> Sequence[str] | None:
    """The URLs, if each item has one link, and that link is clearly to its page."""
    attributes = links.attributes()
    if links.each != 1 or links.nested():
        return None
    if name == "link":
        return None if attributes else PAGE_LINK.read_clean(links.texts())
    is_to_page = {None, "alternate"}.issuperset(attributes.get("rel", ()))
    hrefs = attributes.get("href", [None])
    if is_to_page and attributes.keys() <= {"href", "rel", "type"} and all(hrefs):
        return PAGE_LINK.read_clean(hrefs)
    return None


def _values(rule: Rule, column: Column, batch: Batch) -> Sequence[Any]:
    """What a rule reads from each element."""
    assert rule.read
    kind = _KINDS.get(rule.read)
    is_bare = not column.nested() and "term" not in column.attributes()
    if not (kind and is_bare and (values := kind.read_clean(column.texts()))):
        return [rule.read(element, batch) for element in column.elements()]
    if rule.read is rules.read_atom_id:
        return [iri and unwrap_id(iri) for iri in values]
    return values


def _named_authors(people: Column, name_of: Namer) -> list[Author] | None:
    """The authors, if each is an Atom person with a name and nothing else."""
    parts = list(people.children(name_of).values())
    if [split_tag(tag)[1] for part in parts for tag in part.tags] != ["name"]:
        return None
    names = list(map(str.strip, parts[0].texts()))
    is_plain = parts[0].each == 1 and not parts[0].nested() and all(names)
    return list(map(Author, names)) if is_plain else None


def _texts(rule: Rule, column: Column, batch: Batch) -> tuple[Sequence[Any], Sequence[bool]]:
    """Each title, summary or content, and whether it is HTML."""
    attributes = column.attributes()
    says_html = attributes == {"type": ["html"] * column.size}
    is_bare = not column.nested() and (says_html or not attributes)
    values = TEXT.read_clean(column.texts()) if is_bare else None
    if not values or not all(values) or (rule.field == "title" and "&" in "".join(values)):
        texts = [value or (None, False) for value in _values(rule, column, batch)]
        return [value for value, _ in texts], [is_html for _, is_html in texts]
    if says_html or rule.read is text.read_html:
        return values, list(map(text.has_markup, values))
    return values, [False] * column.size
