"""Turns rows of plain data, as tables hold them, into entries. Rows are untrusted."""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from typing import Any

import msgspec

from ...model.diagnostics.catalogue import Diagnostic
from ...model.diagnostics.report import Report
from ...model.entries import Entry
from ...values.coercion import FIELDS_WITH_LINKS, with_links_resolved
from ...values.columns import Columns, convert_present, from_columns
from ...values.fields import DATE_FIELDS, FIELD_KINDS, fields_of, map_fields
from ...values.kinds import DATE
from ..context import Found
from ..problem_log import ProblemLog, ValueReader

Row = dict[str, Any]


def unread_rows(report: Report) -> list[Row]:
    """The "unread" rows of a snapshot: one for each document that was not read in full."""
    return [{"kind": "unread", "source": s, "error": error} for s, error in report.gaps.items()]


def report_unread(row: Row, line: int, log: ProblemLog) -> None:
    """Report the document that such a row names."""
    source = str(row.get("source") or log.source or "")
    error = str(row.get("error") or "not read in full")
    detail = f"{error} ({log.source or 'row'}:{line})"
    log.diagnostics.append(Diagnostic("snapshot-hole", detail, source, reason=error))


def entries_from(rows: list[Row], lines: Sequence[int], reader: ValueReader) -> Found:
    """The entries of `rows`, and their lines. A bad value costs only its field."""
    names = set[str]().union(*rows)
    return entries_from_columns({n: [row.get(n) for row in rows] for n in names}, lines, reader)


def entries_from_columns(given: Columns, lines: Sequence[int], reader: ValueReader) -> Found:
    """The same for columns, in which None stands for an absent value."""
    kinds = given.get("kind", ())
    if "unread" in kinds:
        for index, kind in enumerate(kinds):
            if kind == "unread":
                row = {name: given[name][index] for name in given}
                report_unread(row, lines[index], reader.log)
        kept = [kind != "unread" for kind in kinds]
        given = {name: list(compress(values, kept)) for name, values in given.items()}
        lines = list(compress(lines, kept))
    if not lines:
        return Found([])
    columns: Columns = {}
    for name in sorted({"loc", "source", *given}):
        values = given.get(name) or [None] * len(lines)
        if name in fields_of():
            convert = _from_text if name in FIELD_KINDS else _typed
            columns[name] = convert(name, values, lines, reader)
        elif count := len(values) - values.count(None):
            reader.log.lose("minor", f"<{name}>", count)
    entries = from_columns(Entry, columns, len(lines))
    if reader.base and not FIELDS_WITH_LINKS.isdisjoint(columns):
        entries = [
            with_links_resolved(entry, partial(reader.read, line=line))
            for entry, line in zip(entries, lines)
        ]
    if all(columns["loc"]):
        return Found(entries, lines)
    return Found([e for e in entries if e.loc], [n for e, n in zip(entries, lines) if e.loc])


def _from_text(
    name: str, values: Sequence[Any], lines: Sequence[int], reader: ValueReader
) -> Sequence[Any]:
    """Read a column whose values are parsed from text, such as URLs and dates."""
    kind = FIELD_KINDS[name]
    # A missing URL is read as "", so that it is reported.
    absent = "" if name == "loc" else None
    texts = values
    if set(map(type, values)) != {str}:
        # The first test spares a call of `str` for the usual value.
        texts = [v if type(v) is str else absent if v is None else str(v) for v in values]
    return convert_present(kind.read_clean, texts) or [
        None if text is None else reader.read(kind, name, text, line)
        for text, line in zip(texts, lines)
    ]


def _typed(
    name: str, values: Sequence[Any], lines: Sequence[int], reader: ValueReader
) -> list[Any]:
    """Check a column against its field's type: all at once, or one by one if that fails."""
    field = fields_of()[name]
    default = reader.log.source if name == "source" else field.default
    if values.count(None) == len(values):
        return [default] * len(values)
    if field.record:
        values = [v and _with_dates(name, v, line, reader) for v, line in zip(values, lines)]
    values = [default if value is None else value for value in values]
    try:
        return msgspec.convert(values, list[field.type])  # type: ignore[name-defined]
    except msgspec.ValidationError:
        pass
    for index, (value, line) in enumerate(zip(values, lines)):
        try:
            values[index] = msgspec.convert(value, field.type)
        except msgspec.ValidationError as error:
            reader.log.problem("value-invalid", line, f"{name} ({error})")
            values[index] = default
    return values


def _with_dates(field: str, value: Any, line: int, reader: ValueReader) -> Any:
    """Parse the dates inside nested records, and report the keys that the model lacks."""

    def convert(name: str, inner: object) -> object:
        if name in DATE_FIELDS:
            return reader.read(DATE, name, str(inner), line)
        reader.log.lose("minor", f"<{name}>")
        return None

    return map_fields(value, DATE_FIELDS, convert, fields_of()[field].record, field)
