"""How entries lie in the cells of a CSV file."""

from ...values.fields import fields_of

# Every field, with the ones that analysts want first. The order is part of the stored format.
COLUMNS = (
    *("loc", "lastmod", "changefreq", "priority", "source", "kind", "title", "published"),
    *("summary", "content", "html", "id", "authors", "categories", "enclosures"),
    *("images", "videos", "alternates", "news", "extra", "error"),
)
# Lists and records, which a cell holds as JSON.
JSON_FIELDS = {name for name, field in fields_of().items() if field.record or field.default == ()}

# A spreadsheet runs a cell that starts with one of these, even after white space.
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
