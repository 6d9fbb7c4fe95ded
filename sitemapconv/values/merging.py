"""Which of the entries for one URL are the same entry, and how they become one."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from ..model.entries import CONTENT_FIELDS, Entry
from .urls import normalise


def own_id(entry: Entry) -> str | None:
    """An entry's id, unless that only repeats its URL."""
    return entry.id if entry.id and normalise(entry.id) != normalise(entry.loc) else None


def are_episodes(entries: Sequence[Entry]) -> bool:
    """Whether entries for one URL are different things, such as a podcast's episodes."""
    return len(set(map(own_id, entries)) - {None}) > 1


def by_id(entries: Sequence[Entry]) -> dict[str | None, list[Entry]]:
    """Group entries by their own ids."""
    groups: dict[str | None, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(own_id(entry), []).append(entry)
    return groups


def merged(entries: Sequence[Entry]) -> Entry:
    """Merge entries. Lists are combined, and each other field gets its newest value."""
    if len(entries) == 1:
        return entries[0]
    ranked = sorted(entries, key=lambda entry: -entry.date.timestamp() if entry.date else 1e99)
    fields: dict[str, Any] = {"html": ()}
    for name in CONTENT_FIELDS:
        having = [entry for entry in ranked if getattr(entry, name) not in (None, ())]
        if not having:
            continue
        value = getattr(having[0], name)
        fields[name] = value
        if isinstance(value, tuple):
            fields[name] = tuple(dict.fromkeys(item for e in having for item in getattr(e, name)))
        elif name in having[0].html:
            fields["html"] += (name,)
    return replace(entries[0], **fields)
