"""A caller's dictionaries as entries. Their keys are matched as the headings of a CSV file are."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any

import msgspec

from ...model.entries import Entry, Record
from ...values.coercion import is_absent
from ...values.fields import fields_of
from ..context import ReadContext
from .cells import JSON_FIELDS, cell_text
from .header import map_columns
from .json_text import BAD_JSON
from .rows import report_unread

# The most rows to search for the column of URLs, if no key is "loc".
_SAMPLE = 20
# Our own frames have a column `date`, which repeats one of these.
_DATED_FIELDS = frozenset(["lastmod", "published", "news", "videos"])


class Dictionaries:
    """Makes an entry of each row. The values keep their types, and are checked afterwards."""

    def __init__(self, context: ReadContext) -> None:
        self._context = context
        #: The field that each key fills, or else the key in angle brackets.
        self._fields: dict[Any, str] = {}

    def learn_keys(self, rows: list[Mapping[Any, Any]]) -> None:
        """Find the field of each key. This comes before `entry` for each batch of rows."""
        rows = [row for row in rows if not _is_unread(row)]
        keys = list(dict.fromkeys(chain(self._fields, *rows)))
        if len(keys) > len(self._fields):
            sample = [([cell_text(row.get(key)) for key in keys], 0) for row in rows[:_SAMPLE]]
            fields = map_columns(list(map(str, keys)), sample, self._context)
            self._fields = dict(zip(keys, fields)) | self._fields

    def entry(self, row: Mapping[Any, Any], line: int) -> Entry | None:
        """The entry of a row, or None for the row by which a snapshot records a lost document."""
        filled = {key: value for key, value in row.items() if not _is_blank(value)}
        if _is_unread(filled):
            report_unread(filled, line, self._context.log)
            return None
        values: dict[str, Any] = {"loc": ""}
        unknown = []
        for key, value in filled.items():
            name = self._fields[key]
            if name in JSON_FIELDS:
                values[name] = self._nested(_decoded(value), fields_of()[name].record, name)
            elif name in fields_of():
                values[name] = value
            else:
                unknown.append(key)
        for key in unknown:
            if key != "date" or _DATED_FIELDS.isdisjoint(values):
                self._context.log.lose("column", f"column '{key}'")
        return Entry(**values)

    def _nested(self, value: Any, record: type[Record] | None, path: str) -> Any:
        """A value in which each dictionary has become a `record`, and each array a tuple."""
        if isinstance(value, str | bytes) or not isinstance(value, Iterable):
            return value
        if not isinstance(value, Mapping):
            return tuple(self._nested(item, record, path) for item in value)
        if record is None:
            return value
        fields = fields_of(record)
        for key in value.keys() - fields.keys():
            if not _is_blank(value[key]):
                self._context.log.lose("minor", f"<{path}.{key}>")
        values = {
            name: self._nested(value.get(name), field.record, f"{path}.{name}")
            for name, field in fields.items()
        }
        return record(**values)


def _is_unread(row: Mapping[Any, Any]) -> bool:
    kind = row.get("kind")
    # pandas' NA raises when the result of comparing it is used, so the type is checked first.
    return isinstance(kind, str) and kind == "unread"


def _is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else is_absent(value)


def _decoded(value: Any) -> Any:
    """In a frame that was loaded from our CSV, lists and records are still JSON."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(*BAD_JSON):
            return msgspec.json.decode(value)
    return value
