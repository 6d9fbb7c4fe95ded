"""An episode's author, summary and image, which many podcasts give only in iTunes elements.

The elements stay among the entry's extras. `Extra.fills` marks one from which a field was taken,
so that a feed is written back without a second copy of that field.
"""

import re
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from ...model.entries import Entry, Image
from ...model.foreign_elements import parse_foreign
from ...model.namespaces import usual_prefix
from ...values.kinds import LINK, TEXT, ValueContext
from ..xml.batch import as_extra
from ..xml.parsing import Element, split_tag, text_of
from .text import TEXT_FIELDS, author_from

_FIELDS = {"author": "authors", "summary": "summary", "image": "images"}
# A summary is meant to be plain text, but many hold links and paragraphs.
_MARKUP = r"</?[A-Za-z][^<>]*>|&#?\w+;"


def itunes_name(tag: object) -> str | None:
    """The local name of a tag, if it is one of iTunes'."""
    namespace, name = split_tag(tag)
    return name.lower() if usual_prefix(namespace) == "itunes" else None


def field_of(tag: object) -> str | None:
    """The field of an entry that an element with this tag can fill."""
    return _FIELDS.get(itunes_name(tag) or "")


def _value(field: str, text: str, href: str | None, context: ValueContext) -> Any:
    """The value of `field` according to an element with this text and href, or None."""
    if field == "images":
        url = LINK.read(href or text, context)[0]
        return url and (Image(url),)
    text = TEXT.read(text)[0]
    return (author_from(text),) if text and field == "authors" else text


def with_itunes_fields(entry: Entry, elements: Iterable[Element], context: ValueContext) -> Entry:
    """An entry whose missing author, summary and image are taken from its iTunes `elements`."""
    for element in elements:
        field = field_of(element.tag)
        if field is None or getattr(entry, field):
            continue
        if value := _value(field, text_of(element), element.get("href"), context):
            extras = list(entry.extra)
            index = extras.index(as_extra(element, "feed"))
            extras[index] = replace(extras[index], fills=field)
            entry = replace(entry, **{field: value}, extra=tuple(extras))
            if field == "summary" and re.search(_MARKUP, value):
                html = (name for name in TEXT_FIELDS if name in (*entry.html, field))
                entry = replace(entry, html=tuple(html))
    return entry


def without_itunes_fields(entry: Entry) -> Entry:
    """Clear each field that still equals the iTunes element that it was taken from."""
    for extra in entry.extra:
        field = extra.fills or ""
        if field not in _FIELDS.values() or extra.family != "feed":
            continue
        for element in parse_foreign(extra.xml):
            text = element.text or ""
            href = element.attributes.get("href")
            if getattr(entry, field) == _value(field, text, href, ValueContext()):
                entry = replace(entry, **{field: None if field == "summary" else ()})
    return entry
