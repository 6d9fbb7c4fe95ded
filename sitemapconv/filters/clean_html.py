"""Makes a feed's HTML safe to show, and its links absolute, with feedparser's sanitiser."""

import io
from collections import Counter

import feedparser
from msgspec.structs import replace

from ..diagnostics.losses import Losses
from ..model import Entry
from ..values.text import escape, escape_attribute, parse_html
from ..values.urls import encode_url

# feedparser takes only whole feeds. Nothing but this one value is ever taken from its result.
_FEED = (
    '<?xml version="1.0" encoding="utf-8"?><feed xmlns="http://www.w3.org/2005/Atom"><entry>'
    '<summary type="html" xml:base="{}">{}</summary></entry></feed>'
)
_SETTINGS = {"sanitize_html": True, "resolve_relative_uris": True}


def cleaned(entry: Entry, losses: Losses) -> Entry:
    """An entry whose summary and content hold no script, style sheet or unsafe link."""
    changes: dict[str, str | None] = {}
    for field in ("summary", "content"):
        if field in entry.html and (html := getattr(entry, field)):
            document = _FEED.format(escape_attribute(encode_url(entry.loc)), escape(html))
            # Given bytes or text, it would first try them as the name of a file.
            feed = feedparser.parse(io.BytesIO(document.encode()), **_SETTINGS)
            clean = changes[field] = feed.entries[0].get("summary", "").strip() or None
            for name, count in (_markup(html) - _markup(clean or "")).items():
                losses.add("value", field, count, f"{name} was removed as unsafe")
    html_fields = tuple(name for name in entry.html if changes.get(name, True))
    return replace(entry, **changes, html=html_fields) if changes else entry


def _markup(html: str) -> Counter[str]:
    """How many elements and attributes some HTML has."""
    elements = list(parse_html(html.encode(errors="replace")).iter())
    attributes = sum(bool(value) for element in elements for value in element.values())
    return Counter({"an element": len(elements), "an attribute": attributes})
