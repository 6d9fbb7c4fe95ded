"""Entries as JSON, for JSON Lines and for the cells of other tables."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from msgspec import MsgspecError, Struct, defstruct, json
from msgspec.structs import replace

from ...model.entries import Entry
from ...values.columns import Columns
from ...values.dates import is_date_only
from ...values.fields import DATE_FIELDS, fields_of, map_fields

#: What decoding raises for untrusted text.
BAD_JSON = (MsgspecError, RecursionError)

_encoder = json.Encoder()
# JSON leaves these as they are, but terminals act on them, and some readers take them for breaks.
_UNSAFE = r"[\x7f-\x9f\u2028\u2029]"


def _as_day(_: str, value: datetime) -> object:
    return value.date() if is_date_only(value) else value


def with_days(value: Any) -> Any:
    """A value with each date-only `datetime` inside it made a `date`, which is written as a day."""
    if isinstance(value, datetime):
        return _as_day("", value)
    return map_fields(value, DATE_FIELDS, _as_day)


def for_json(entry: Entry | None) -> Any:
    """One entry, ready to be encoded as `encode_columns` would."""
    return entry and with_days(replace(entry, kind=_own_kind(entry.kind)))


def _own_kind(kind: str) -> str:
    """Intern "page". msgspec omits a default by identity, which an unpickled string lacks."""
    return "page" if kind == "page" else kind


def encode_lines(values: list[Any]) -> bytes:
    """One line of JSON for each value, in which no character can act on a terminal."""
    data = _encoder.encode_lines(values)
    may_hold_unsafe = not data.isascii() and (b"\xc2" in data or b"\xe2\x80" in data)
    if b"\x7f" not in data and not may_hold_unsafe:
        return data
    return re.sub(_UNSAFE, lambda match: f"\\u{ord(match[0]):04x}", data.decode()).encode()


def _all_with_days(values: Sequence[Any]) -> list[Any]:
    """`with_days` for a column, computed once for each distinct object.

    Pages of the same day share one object. The cache is keyed by identity, because a day without
    a time compares equal to midnight in UTC.
    """
    ids = list(map(id, values))
    table = {key: with_days(value) for key, value in dict(zip(ids, values)).items()}
    return list(map(table.__getitem__, ids))


def with_days_in(columns: Columns) -> Columns:
    """Those columns that may hold a day without a time, with such days made `date`s."""
    dated = (name for name in ("lastmod", "published", "news", "videos") if name in columns)
    return {
        name: _all_with_days(columns[name])
        for name in dated
        if b'T00:00:00Z"' in _encoder.encode(columns[name])
    }


def encode_columns(columns: Columns) -> bytes:
    """One line of JSON for each entry of what `to_columns` gave."""
    columns = columns | with_days_in(columns)
    if "sitemap" in columns["kind"]:
        columns["kind"] = list(map(_own_kind, columns["kind"]))
    else:
        del columns["kind"]
    return encode_lines(list(map(_entry_with_only(*columns), *columns.values())))


@lru_cache(maxsize=256)
def _entry_with_only(*names: str) -> type[Struct]:
    """A record that has the JSON of an entry, and is quicker to make."""
    fields = [(name, Any, fields_of()[name].default) for name in names]
    return defstruct("Entry", fields, omit_defaults=True, gc=False)
