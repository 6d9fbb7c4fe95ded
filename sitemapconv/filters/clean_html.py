"""Makes a feed's HTML safe to show, and its links absolute, with feedparser's sanitiser."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from html import unescape

import feedparser
from lxml.etree import strip_elements, tostring
from msgspec.structs import replace

from ..formats.xml.parsing import Element
from ..model.diagnostics.catalogue import Diagnostic
from ..model.diagnostics.losses import loss
from ..model.entries import Entry
from ..parse.events import Event, Listed
from ..values.html import parse_html
from ..values.text import escape, escape_attribute
from ..values.urls import encode_url
from .step import Lost, Step

# feedparser takes only whole feeds. Nothing but this one value is ever taken from its result.
_FEED = (
    '<?xml version="1.0" encoding="utf-8"?><feed xmlns="http://www.w3.org/2005/Atom"><entry>'
    '<summary type="html" xml:base="{}">{}</summary></entry></feed>'
)
# With this letter in it, feedparser does not take text such as "Ã©" for wrongly decoded UTF-8.
_NOT_LATIN = "Ā"
_SETTINGS = {"sanitize_html": True, "resolve_relative_uris": True}


class HtmlCleaner(Step):
    """Cleans each entry, and reports what it removed."""

    keyword = "clean_html"

    def apply(self, batch: Listed) -> Iterator[Event]:
        losses: list[Diagnostic] = []
        entries = [_cleaned(entry, losses) for entry in batch.entries]
        yield Lost(batch.document, losses)
        yield replace(batch, entries=entries)


def _cleaned(entry: Entry, losses: list[Diagnostic]) -> Entry:
    """An entry whose summary and content hold no script, style sheet or unsafe link."""
    changes: dict[str, str | None] = {}
    for field in ("summary", "content"):
        if field in entry.html and (html := getattr(entry, field)):
            tree = parse_html(html.encode(errors="replace"))
            before = _markup(tree)  # This comes first, because sanitising changes the tree.
            clean = _sanitised(tree, entry.loc)
            changes[field] = clean or None
            for (kind, _), count in (before - _markup(parse_html(clean.encode()))).items():
                losses.append(loss("value", field, count, f"{kind} was removed as unsafe"))
    html_fields = tuple(name for name in entry.html if changes.get(name, True))
    return replace(entry, **changes, html=html_fields) if changes else entry


def _sanitised(tree: Element, address: str) -> str:
    # feedparser takes quadratic time on unclosed markup, so it is given what lxml has mended.
    strip_elements(tree, "script", "style", with_tail=False)
    for link in tree.iterfind(".//*[@href]"):  # Browsers ignore these, but lxml would encode them.
        link.set("href", re.sub(r"[\x00-\x1f\ufffe\uffff]", "", link.get("href", "")))
    html = _NOT_LATIN + tostring(tree, method="html", encoding="unicode")
    document = _FEED.format(escape_attribute(encode_url(address)), escape(html))
    # Given bytes or text, it would first try them as the name of a file.
    feed = feedparser.parse(io.BytesIO(document.encode()), **_SETTINGS)
    clean = feed.entries[0].get("summary", "").removeprefix(_NOT_LATIN)
    return re.sub(r"<[^<>]*>", _without_scripts, clean).strip()


def _without_scripts(tag: re.Match[str]) -> str:
    """feedparser checks the scheme of a link, but not of a form's action or an SVG value."""

    def checked(attribute: re.Match[str]) -> str:
        value = re.sub(r"[\x00-\x20]", "", unescape(attribute[2]))
        is_script = re.search(r"(?i)(?:\A|;)(?:(?:java|vb)script:|data:(?!image/))", value)
        return "" if is_script and attribute[1] not in ("title", "alt") else attribute[0]

    return re.sub(r'\s([\w:-]+)="([^"]*)"', checked, tag[0])


def _markup(tree: Element) -> Counter[tuple[str, str]]:
    """The elements and the attributes of some HTML, by name."""
    elements = list(tree.iter())
    found = Counter(("an element", str(element.tag)) for element in elements)
    found.update(("an attribute", name) for e in elements for name, value in e.items() if value)
    return found
