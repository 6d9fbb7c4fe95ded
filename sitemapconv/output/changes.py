"""How a change looks as a line of text, a JSON object and a row of a table."""

from datetime import datetime
from typing import Any

from ..formats.table.json_text import for_json
from ..model.changes import Change
from ..model.entries import Entry
from ..model.wording import shown
from ..values.dates import format_w3c
from .rows import Layout

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}
_SHOWN_WITH_VALUES = ("lastmod", "changefreq", "priority", "published", "title")


def _value(entry: Entry | None, field: str, absent: str = "none") -> str:
    if (value := getattr(entry, field, None)) is None:
        return absent
    return format_w3c(value) if isinstance(value, datetime) else shown(value, 40)


def _line(change: Change) -> str:
    notes = ", ".join(
        f"{name}: {_value(change.old, name)} -> {_value(change.new, name)}"
        if name in _SHOWN_WITH_VALUES
        else name
        for name in change.fields
    )
    if change.collides_with:
        notes = f"rewritten to the same URL as {change.collides_with}"
    return f"{_SIGNS[change.change]} {change.loc}" + (f"  ({notes})" if notes else "")


def _object(change: Change) -> dict[str, Any]:
    row: dict[str, Any] = {"change": change.change, "loc": change.loc, "fields": change.fields}
    row |= {"old": for_json(change.old), "new": for_json(change.new)}
    row |= {"collides_with": change.collides_with}
    return {key: value for key, value in row.items() if value}


def _cells(change: Change) -> tuple[str, ...]:
    dates = (_value(entry, "lastmod", "") for entry in (change.old, change.new))
    source = (change.new or change.old or Entry("")).source
    return change.change, change.loc, " ".join(change.fields), *dates, source or ""


_COLUMNS = ("change", "loc", "fields", "old_lastmod", "new_lastmod", "source")
CHANGE_LAYOUT = Layout(_line, _object, _COLUMNS, _cells)
