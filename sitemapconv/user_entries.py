"""Entries that a caller made, held to the same rules as entries that were read."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timezone
from itertools import islice
from operator import attrgetter
from typing import Any

from msgspec.structs import astuple, replace

from .context import Document, Parsing
from .diagnostics.report import Report
from .model import Entry, Record
from .values.dates import aware
from .values.kinds import CHANGEFREQ, DATE, PAGE_URL, PRIORITY, Kind

_BATCH = 1000
_KINDS: dict[str, Kind] = {
    "loc": PAGE_URL,
    "lastmod": DATE,
    "published": DATE,
    "changefreq": CHANGEFREQ,
    "priority": PRIORITY,
}
_tzinfo = attrgetter("tzinfo")
_loc, _lastmod, _published, _changefreq, _priority = map(attrgetter, _KINDS)
_nested = attrgetter("news", "videos")


def batches_of(items: Iterable[Entry | str], report: Report) -> Iterator[list[Entry]]:
    """Batches of valid entries. A problem's line is the item's position, counted from 1."""
    document = Document(None, None, Parsing(), report)
    items, position = iter(items), 1
    while batch := list(islice(items, _BATCH)):
        entries: list[Any] = batch
        if set(map(type, batch)) != {Entry}:
            entries = [Entry(item) if isinstance(item, str) else _entry(item) for item in batch]
        if not _all_valid(entries):
            mended = (
                _mended(entry, line, document) for line, entry in enumerate(entries, position)
            )
            entries = [entry for entry in mended if entry.loc]
        position += len(batch)
        yield entries


def _entry(item: object) -> Entry:
    if not isinstance(item, Entry):
        raise TypeError(f"an entry is an Entry or a URL string, not {type(item).__name__}")
    return item


def _all_valid(entries: list[Entry]) -> bool:
    locs = list(map(_loc, entries))
    dates = [*filter(None, map(_lastmod, entries)), *filter(None, map(_published, entries))]
    return (
        PAGE_URL.read_clean(locs) is locs
        and set(map(type, dates)) <= {datetime}
        and set(map(type, map(_tzinfo, dates))) <= {timezone}
        and set(map(_changefreq, entries)) <= {None, *CHANGEFREQ.allowed}
        and all(
            p is None or (type(p) is float and 0 <= p <= 1) for p in set(map(_priority, entries))
        )
        and not any(map(any, map(_nested, entries)))
    )


def _mended(entry: Entry, line: int, document: Document) -> Entry:
    changes: dict[str, Any] = {"news": _with_zones(entry.news), "videos": _with_zones(entry.videos)}
    for name, kind in _KINDS.items():
        if isinstance(value := getattr(entry, name), date):
            changes[name] = aware(value)
        elif value is not None:
            changes[name] = document.value(kind, name, str(value), line)
    return replace(entry, **changes)


def _with_zones(value: Any) -> Any:
    if isinstance(value, date):
        return aware(value)
    if isinstance(value, tuple | list):
        return tuple(map(_with_zones, value))
    return type(value)(*map(_with_zones, astuple(value))) if isinstance(value, Record) else value
