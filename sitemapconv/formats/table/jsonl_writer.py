"""JSON Lines, the snapshot format: every field of every entry, and the holes in the source."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec import json
from msgspec.structs import astuple

from ...model import Columns, Entry, Record, from_columns
from ...values.dates import is_date_only
from ..writer import Writer

_encoder = json.Encoder()
_DATED = ("lastmod", "published", "news", "videos")
# JSON leaves these as they are, but terminals act on them, and some readers take them for breaks.
_UNSAFE = r"[\x7f-\x9f\u2028\u2029]"


def with_days(value: Any) -> Any:
    """A value with each date-only `datetime` inside it made a `date`, which is written as a day."""
    if isinstance(value, datetime):
        return value.date() if is_date_only(value) else value
    if isinstance(value, tuple):
        return tuple(map(with_days, value))
    return type(value)(*map(with_days, astuple(value))) if isinstance(value, Record) else value


def encode_rows(entries: list[Entry], columns: Columns) -> bytes:
    """One line of JSON for each entry."""
    changed: Columns = {}
    for field in _DATED:
        column = columns.get(field)
        if column and b'T00:00:00Z"' in _encoder.encode(column):
            changed[field] = list(map(with_days, column))
    if changed:
        entries = from_columns(Entry, columns | changed, len(entries))
    return inert(_encoder.encode_lines(entries))


def inert(data: bytes) -> bytes:
    """JSON in which no character can act on a terminal."""
    if b"\x7f" not in data and (
        data.isascii() or (b"\xc2" not in data and b"\xe2\x80" not in data)
    ):
        return data
    return re.sub(_UNSAFE, lambda match: f"\\u{ord(match[0]):04x}", data.decode()).encode()


class JsonLinesWriter(Writer):
    """Writes entries, then an "unread" row for each document that was not read in full."""

    def write(self, entries: list[Entry], columns: Columns) -> bytes:
        return encode_rows(entries, columns)

    def end(self) -> Iterator[bytes]:
        for source, error in self.report.unread.items():
            yield (
                inert(_encoder.encode({"kind": "unread", "source": source, "error": error})) + b"\n"
            )
