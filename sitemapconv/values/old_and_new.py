"""The old and the new value of each field of a change, as short text for a reader."""

from datetime import datetime

from msgspec import Struct, structs

from ..model.changes import Change
from ..model.entries import Entry
from .dates import format_w3c
from .text import html_to_text

# The longest value that is shown.
_LONGEST = 200
# How much of a shortened value is shown before the first difference.
_CONTEXT = 60


def old_and_new(change: Change) -> list[tuple[str, str, str]]:
    """Each changed field's name, its old value and its new value."""
    if not change.old or not change.new:
        return []
    values = []
    for name in change.fields:
        old = _field(change.old, name)
        new = _field(change.new, name)
        start = 0
        if max(len(old), len(new)) > _LONGEST:
            differences = (n for n, (a, b) in enumerate(zip(old, new)) if a != b)
            start = max(next(differences, min(len(old), len(new))) - _CONTEXT, 0)
        values.append((name, _excerpt(old, start), _excerpt(new, start)))
    return values


def _field(entry: Entry, name: str) -> str:
    value = getattr(entry, name)
    return html_to_text(value) if value and name in entry.html else _text(value)


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return format_w3c(value)
    if isinstance(value, Struct):
        return " ".join(filter(None, map(_text, structs.astuple(value))))
    if isinstance(value, tuple):
        return ", ".join(map(_text, value))
    return "" if value is None else str(value)


def _excerpt(text: str, start: int) -> str:
    end = start + _LONGEST
    return ("…" if start else "") + text[start:end] + ("…" if len(text) > end else "")
