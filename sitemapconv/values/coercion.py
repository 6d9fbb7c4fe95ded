"""Converts the values in a caller's entries to the model's types, or says which field is wrong."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime, timezone
from functools import cache
from itertools import chain
from numbers import Integral, Number
from operator import attrgetter
from typing import Any, Literal, cast, get_args, get_origin

from ..model.entries import Author, Entry, Image, Record
from ..model.wording import shown
from .columns import to_columns
from .dates import aware
from .fields import FIELD_KINDS, URL_FIELDS, fields_of, map_fields
from .kinds import DATE, LINK, URL, Kind

# Takes a kind, a field's name and a text. Returns the value, and reports any problem with it.
Read = Callable[[Kind, str, str], Any]

#: The fields of an entry whose records hold URLs.
FIELDS_WITH_LINKS = frozenset(["images", "alternates", "videos", "enclosures"])

_links_of = attrgetter(*FIELDS_WITH_LINKS)
_tzinfo = attrgetter("tzinfo")
_TYPE_NAMES = {str: "text", datetime: "a date", float: "a number", int: "a whole number"}


@cache
def item_type(hint: Any) -> Any:
    """The type inside `X | None` or `tuple[X, ...]`. A `Literal` counts as `str`."""
    if get_origin(hint) is Literal:
        return str
    return item_type(get_args(hint)[0]) if get_args(hint) else hint


def needs_nothing(records: Sequence[Any]) -> bool:
    """A quick test that records of one kind have the right types and valid values already."""
    record = cast(Any, type(records[0]))
    fields = fields_of(record)
    try:
        columns = to_columns(records)
    except (TypeError, ValueError):  # NumPy's and pandas' values refuse to be compared.
        return False
    for name, field in fields.items():
        if (column := columns.get(name)) is None:
            if getattr(records[0], name) != field.default:
                return False
            continue
        types = set(map(type, column))
        wanted = item_type(field.type)
        if field.default == ():
            column = list(chain.from_iterable(column)) if types == {tuple} else [()]
            types = set(map(type, column))
        elif field.default is None and type(None) in types:
            column = [value for value in column if value is not None]
            types.remove(type(None))
        if types != {wanted} or not _are_valid(column, wanted, name, record is Entry):
            return False
    return True


def _are_valid(values: Sequence[Any], wanted: Any, name: str, of_an_entry: bool) -> bool:
    if wanted is datetime:
        return set(map(type, map(_tzinfo, values))) == {timezone}
    if issubclass(wanted, Record):
        return needs_nothing(values)
    if wanted is float:
        # The only floats are a page's priority and a video's rating.
        most = 1 if of_an_entry else 5
        return all(0 <= value <= most for value in set(values))
    if not of_an_entry:
        return True
    if name == "kind":
        return set(values) <= {"page", "sitemap"}
    if name not in FIELD_KINDS:
        return True
    distinct = list(values if name == "loc" else set(values))
    return FIELD_KINDS[name].read_clean(distinct) == distinct


def coerced(record: Any, read: Read, path: str = "") -> Any:
    """A copy of a record whose fields have their proper types. Raises `TypeError` for the rest."""
    values = {}
    for name, field in fields_of(cast(Any, type(record))).items():
        if (value := getattr(record, name)) is field.default:
            continue
        wanted = item_type(field.type)
        label = path + name
        if is_absent(value):
            value = field.default if field.default in (None, (), "page") else ""
        elif field.default == ():
            items = [value] if wanted is Image and isinstance(value, str) else value
            if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
                raise _type_error(label, "a list", value)
            value = tuple(_coerced_value(v, wanted, label, read) for v in items if not is_absent(v))
        else:
            value = _coerced_value(value, wanted, label, read)
        if label in FIELD_KINDS and isinstance(value, str | float):
            value = read(FIELD_KINDS[name], name, str(value))
        elif label == "kind" and value not in ("page", "sitemap"):
            raise _type_error(label, "'page' or 'sitemap'", value)
        values[name] = value
    return type(record)(**values)


def with_links_resolved(entry: Entry, read: Read) -> Entry:
    """An entry whose images, alternates, videos and enclosures have absolute URLs."""

    def resolved(name: str, url: str) -> str:
        if ":" in url.partition("/")[0]:  # It has a scheme.
            return url
        # A licence may be a name, such as CC0, which is not a relative URL.
        return read(URL if name == "license" else LINK, name, url) or url

    if not (entry.loc and any(_links_of(entry))):
        return entry
    return cast(Entry, map_fields(entry, URL_FIELDS, resolved))


def is_absent(value: Any) -> bool:
    """Whether a value is None, or a data frame's mark of a missing value: NaN, NaT or NA."""
    is_nan = isinstance(value, float | date) and value != value
    return value is None or is_nan or type(value).__name__ == "NAType"


def _coerced_value(value: Any, wanted: Any, label: str, read: Read) -> Any:
    text = _as_text(value)
    if isinstance(value, Record) and type(value) is wanted:
        return coerced(value, read, label + ".")
    if wanted in (Image, Author) and text is not None:
        return wanted(text)
    if wanted is str and (text is not None or (label == "id" and isinstance(value, Integral))):
        return text or str(value)
    if wanted is datetime and (text is not None or isinstance(value, date)):
        return aware(value) if text is None else read(DATE, label, text)
    if wanted is bool and value in (True, False):
        return bool(value)
    if wanted in (int, float) and isinstance(value, Number) and not isinstance(value, bool):
        number = float(cast(Any, value))
        return number if wanted is float else round(number)
    if label == "priority" and text is not None:
        return text
    raise _type_error(label, _TYPE_NAMES.get(wanted, f"of the type {wanted.__name__}"), value)


def _as_text(value: Any) -> str | None:
    """A string, or the text of an object that stands for one, such as a URL or a lazy string."""
    if hasattr(value, "geturl"):
        return str(value.geturl())
    is_other_data = isinstance(value, bytes | bytearray | Number | date)
    if is_other_data or cast(Any, type(value)).__str__ is object.__str__:
        return None
    return str(value)


def _type_error(label: str, expected: str, value: object) -> TypeError:
    advice = "; give every field after loc by its name" if label == "kind" else ""
    return TypeError(f"an entry's {label} must be {expected}, not {shown(repr(value), 60)}{advice}")
