"""Turns rows of plain data, as JSON Lines and CSV hold them, into entries. Rows are untrusted."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any, get_args

import msgspec

from ...context import Document
from ...model import Entry, Record, from_columns
from ...values.kinds import CHANGEFREQ, DATE, PAGE_URL, PRIORITY, Kind

Row = dict[str, Any]

_KINDS: dict[str, Kind] = {"loc": PAGE_URL, "changefreq": CHANGEFREQ, "priority": PRIORITY}


@cache
def _fields(record: type[Record]) -> dict[str, tuple[Any, type | None]]:
    """For each field, its type and the record or `datetime` inside that type."""
    found = {}
    for field in msgspec.structs.fields(record):
        inner = (
            t
            for t in get_args(field.type)
            if isinstance(t, type) and issubclass(t, Record | datetime)
        )
        found[field.name] = (field.type, next(inner, None))
    return found


def entries_from(
    rows: list[Row], lines: Sequence[int], document: Document
) -> tuple[list[Entry], Sequence[int]]:
    """The entries of `rows`, and their lines. A bad value costs only its field."""
    if not rows:
        return [], []
    if any(row.get("kind") == "unread" for row in rows):
        for row, line in zip(rows, lines):
            if row.get("kind") == "unread":
                source = str(row.get("source") or document.source or "")
                error = str(row.get("error") or "not read in full")
                document.report.unread.setdefault(source, error)
                document.report.problems.add(
                    "snapshot-hole", source, None, f"{error} ({document.source}:{line})"
                )
        kept = [i for i, row in enumerate(rows) if row.get("kind") != "unread"]
        return entries_from([rows[i] for i in kept], [lines[i] for i in kept], document)

    fields = _fields(Entry)
    columns: dict[str, Sequence[Any]] = {}
    for name in sorted({"loc", "source"}.union(*rows)):
        values = [row.get(name) for row in rows]
        if name not in fields:
            document.report.losses.add("minor", f"<{name}>", len(values) - values.count(None))
        elif kind := _KINDS.get(name, DATE if fields[name][1] is datetime else None):
            columns[name] = _scalars(kind, name, values, lines, document)
        else:
            columns[name] = _typed(name, values, lines, document)
    entries = from_columns(Entry, columns, len(rows))
    if all(columns["loc"]):
        return entries, lines
    return [e for e in entries if e.loc], [n for e, n in zip(entries, lines) if e.loc]


def _scalars(
    kind: Kind, name: str, values: list[Any], lines: Sequence[int], document: Document
) -> Sequence[Any]:
    if name == "loc":
        values = ["" if value is None else value for value in values]
    present = [value if type(value) is str else str(value) for value in values if value is not None]
    if present and (clean := kind.read_clean(present)) is not None:
        if len(clean) == len(values):
            return clean
        rest = iter(clean)
        return [None if value is None else next(rest) for value in values]
    return [
        None if v is None else document.value(kind, name, str(v), n) for v, n in zip(values, lines)
    ]


def _typed(name: str, values: list[Any], lines: Sequence[int], document: Document) -> list[Any]:
    kind, record = _fields(Entry)[name]
    default = document.source if name == "source" else getattr(Entry(""), name)
    if record:
        for value, line in zip(values, lines):
            if value:
                _prepare(record, value, name, line, document)
    values = [default if value is None else value for value in values]
    try:
        return msgspec.convert(values, list[kind])  # type: ignore[valid-type]
    except msgspec.ValidationError:
        pass
    for index, (value, line) in enumerate(zip(values, lines)):
        try:
            values[index] = msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            document.problem("value-invalid", line, f"{name} ({error})")
            values[index] = default
    return values


def _prepare(record: type, value: Any, path: str, line: int, document: Document) -> None:
    """Parse the dates inside nested records, in place, and report keys that the model lacks."""
    fields = _fields(record)
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, dict):
            continue
        for name, inner in item.items():
            if name not in fields:
                document.report.losses.add("minor", f"<{path}.{name}>")
            elif (held := fields[name][1]) is datetime and inner is not None:
                item[name] = document.value(DATE, name, str(inner), line)
            elif held:
                _prepare(held, inner, f"{path}.{name}", line, document)
