"""The columns of our tables, and the conversions between values and the text of cells."""

from datetime import date

from msgspec import json

from ...values.fields import fields_of
from .json_text import encode_lines, with_days

Cell = str | int | float | date | None
# Every field, with the ones that analysts want first. The order is part of the stored format.
COLUMNS = (
    *("loc", "lastmod", "changefreq", "priority", "source", "kind", "title", "published"),
    *("summary", "content", "html", "id", "authors", "categories", "enclosures"),
    *("images", "videos", "alternates", "news", "extra", "error"),
)
# Excel's dates have no zone, and cannot tell a day from midnight, so xlsx also has each as text.
EXACT_DATES = {"lastmod": "lastmod_exact", "published": "published_exact"}
# Lists and records, which a cell holds as JSON.
JSON_FIELDS = {name for name, field in fields_of().items() if field.record or field.default == ()}

# CSV injection: a spreadsheet runs a cell as a formula if it starts with one of these, even after
# white space.
_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def _needs_guard(text: str) -> bool:
    bare = text.lstrip("'")
    return bare.startswith(("\t", "\r", "\n")) or bare.lstrip().startswith(_FORMULA)


def guard(text: str) -> str:
    """Put an apostrophe before text that would be a formula, or that looks already guarded."""
    return "'" + text if _needs_guard(text) else text


def unguard(cell: str) -> str:
    """The text that `guard` was given."""
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell


def json_cell(value: object) -> str:
    """The cell for a list or a record."""
    return encode_lines([with_days(value)])[:-1].decode() if value else ""


def cell_text(value: object) -> str:
    """A typed cell as CSV would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | dict):
        return json.encode(value, enc_hook=str).decode() if value else ""
    return "" if value is None else str(value)
