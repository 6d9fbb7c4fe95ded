"""A diff's changes as text, JSON Lines or CSV."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from msgspec import json

from ..formats.table.cells import guard
from ..formats.table.csv_writer import BOM, encode_table
from ..formats.table.jsonl_writer import inert, with_days
from ..model import Entry
from ..values.dates import format_w3c
from ..wording import printable, shown
from .result import Change

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}
_COLUMNS = ("change", "loc", "fields", "old_lastmod", "new_lastmod", "source")


def encode_changes(changes: Iterable[Change], format: str) -> Iterator[bytes]:
    """The bytes, a batch at a time."""
    if format == "csv":
        yield BOM + encode_table([_COLUMNS])
    changes = iter(changes)
    while batch := list(islice(changes, 1000)):
        if format == "csv":
            yield encode_table(map(_cells, batch))
        elif format == "jsonl":
            yield inert(json.Encoder().encode_lines(list(map(_row, batch))))
        else:
            yield "".join(map(_line, batch)).encode()


def _row(change: Change) -> dict[str, Any]:
    row = {"change": change.change, "loc": change.loc, "fields": change.fields}
    row |= {"old": with_days(change.old), "new": with_days(change.new)}
    return {key: value for key, value in row.items() if value}


def _cells(change: Change) -> tuple[str, ...]:
    old, new = (format_w3c(e.lastmod) if e and e.lastmod else "" for e in (change.old, change.new))
    source = (change.new or change.old or Entry("")).source
    return (
        change.change,
        change.loc,
        " ".join(change.fields),
        old,
        new,
        guard(printable(source or "")),
    )


def _value(entry: Entry | None, field: str) -> str:
    value = getattr(entry, field)
    return (
        format_w3c(value)
        if isinstance(value, datetime)
        else "none"
        if value is None
        else shown(value, 40)
    )


def _line(change: Change) -> str:
    simple = ("lastmod", "changefreq", "priority", "published", "title")
    notes = [
        f"{f}: {_value(change.old, f)} -> {_value(change.new, f)}" if f in simple else f
        for f in change.fields
    ]
    return (
        f"{_SIGNS[change.change]} {printable(change.loc)}"
        + f"  ({', '.join(notes)})" * bool(notes)
        + "\n"
    )
