"""What each field of the model holds, and the one way to walk records inside records."""

from collections.abc import Callable
from functools import cache
from typing import Any, get_args

from msgspec import structs

from ..model.entries import Entry, Record
from .kinds import CHANGEFREQ, DATE, PAGE_URL, PRIORITY, Kind

#: The fields of an entry whose text is checked and converted, in whatever format it comes.
FIELD_KINDS: dict[str, Kind] = {
    "loc": PAGE_URL,
    "lastmod": DATE,
    "published": DATE,
    "changefreq": CHANGEFREQ,
    "priority": PRIORITY,
}

# These name fields of any record. An id is not among them, even though it may look like a URL.
URL_FIELDS = frozenset(
    "loc href url license thumbnail_loc content_loc player_loc gallery_loc uploader_info "
    "link self_url logo next_url".split()
)
DATE_FIELDS = frozenset("lastmod published publication_date expiration_date premier_date".split())


class Field(Record, frozen=True):
    """A field's type, its value when absent, and the kind of record that it holds, if any."""

    type: Any
    default: Any
    record: "type[Record] | None"


@cache
def fields_of(record: type[Record] = Entry) -> dict[str, Field]:
    """The fields of a kind of record, by name."""
    fields = {}
    for field in structs.fields(record):
        held = (t for t in get_args(field.type) if isinstance(t, type) and issubclass(t, Record))
        fields[field.name] = Field(field.type, field.default, next(held, None))
    return fields


@cache
def _leading_to(record: type[Record], names: frozenset[str]) -> dict[str, Field]:
    """The fields that have one of these names, or that hold a record with such a field."""
    return {
        name: field
        for name, field in fields_of(record).items()
        if name in names or (field.record and _leading_to(field.record, names))
    }


def map_fields(
    value: Any,
    names: frozenset[str],
    convert: Callable[[str, Any], Any],
    record: type[Record] | None = None,
    path: str = "",
) -> Any:
    """Copy `value`, with `convert(name, value)` applied to the named fields at any depth.

    `value` is a record or a sequence of them. If `record` gives their kind, they may also be
    dicts from JSON, whose unknown keys are passed to `convert` with `path` before their name.
    """
    if isinstance(value, tuple | list):
        return tuple([map_fields(item, names, convert, record, path) for item in value])
    if isinstance(value, Record):
        changes = {
            name: map_fields(inner, names, convert) if field.record else convert(name, inner)
            for name, field in _leading_to(type(value), names).items()
            if (inner := getattr(value, name))
        }
        return structs.replace(value, **changes) if changes else value
    if not (record and isinstance(value, dict)):
        return value
    fields = fields_of(record)
    copy = dict(value)
    for name, inner in value.items():
        if name not in fields:
            convert(f"{path}.{name}", inner)
        elif held := fields[name].record:
            copy[name] = map_fields(inner, names, convert, held, f"{path}.{name}")
        elif name in names and inner is not None:
            copy[name] = convert(name, inner)
    return copy
