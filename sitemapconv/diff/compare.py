"""Whether two snapshots of one page say different things."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from ..model import URL_FIELDS
from ..values.markup import html_to_text
from ..values.urls import normalise

Row = dict[str, Any]

_DATES = frozenset(("lastmod", "published", "publication_date", "expiration_date", "premier_date"))
_TEXTS = ("title", "summary", "content")
# Between a sitemap and a feed, only what identifies a record is sure to be held by both.
_IDENTITY = {
    "images": ("loc",),
    "videos": ("content_loc", "player_loc"),
    "alternates": ("href", "hreflang"),
}


def spelling(url: str) -> str:
    """A normalised URL, less the escapes of the punctuation that encoders disagree about."""
    if "%" not in url:
        return url
    return re.sub(r"%(?:2[14789AC]|3A|40)", lambda match: chr(int(match[0][1:], 16)), url)


def _canonical(name: str, value: Any) -> Any:
    """A value without its order, its percent-encoding or the spelling of its instant."""
    if isinstance(value, list):
        return frozenset(_canonical(name, item) for item in value)
    if isinstance(value, dict):
        return frozenset((key, _canonical(key, item)) for key, item in value.items())
    if value is None:
        return None
    if name in _DATES:
        return datetime.fromisoformat(value if "T" in value else value + "T00:00Z")
    if name == "hreflang":
        return value.lower()
    return spelling(normalise(value)) if name in URL_FIELDS else value


def _comparable(row: Row, name: str, across: bool) -> Any:
    value = row.get(name)
    if name == "id" and (value is None or normalise(value) == normalise(row["loc"])):
        return None
    if name == "published" and value is None:  # RSS has one date for both.
        value = row.get("lastmod")
    if value and name in _TEXTS and name in row.get("html", ()) and "<" not in value:
        return html_to_text(value)
    if value and name in _TEXTS:
        return " ".join(value.split())
    if value and name == "authors":
        return frozenset(
            (author.get("name") or author.get("email"), author.get("email")) for author in value
        )
    if value and across and name in _IDENTITY:
        value = [{key: item.get(key) for key in _IDENTITY[name]} for item in value]
    return _canonical(name, value)


def changed_fields(old: Row, new: Row, fields: Iterable[str], across: bool) -> list[str]:
    """Those of `fields` that differ. `across` means that one row is from a feed and one is not."""
    return [
        name
        for name in fields
        if old.get(name) != new.get(name)
        and _comparable(old, name, across) != _comparable(new, name, across)
    ]
