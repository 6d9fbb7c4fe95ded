"""Escaping that keeps text as text in XML, and the text of HTML."""

import re
from collections.abc import Sequence

from lxml.etree import iterwalk, strip_elements

# XML 1.0 has no way to carry these, even as references.
FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
# XML allows the C1 controls, but a terminal obeys them, so they are not written either.
_UNWRITABLE = FORBIDDEN[:-1] + r"\x80-\x9f]"
CONTROLS_REMOVED = "control characters, or others that XML forbids, were removed"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

# The bytes of UTF-8 that never need escaping. C2, ED and EF start the unwritable characters.
_HARMLESS = bytes(set(range(0x20, 0x100)) - set(b"&<>\xc2\xed\xef")) + b"\t\n"
_BLOCKS = "p br div li tr td th h1 h2 h3 h4 h5 h6".split()


def is_inert(text: str) -> bool:
    """A quick test that text needs no escaping in an element. It may reject some safe text."""
    return not text.encode(errors="surrogatepass").translate(None, _HARMLESS)


def has_forbidden(text: str) -> bool:
    """Whether `escape` would have to remove a character."""
    return not text.isprintable() and bool(re.search(_UNWRITABLE, text))


def escape(text: str) -> str:
    """Text for an element. Control characters, and others that XML forbids, are removed."""
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    if text.isprintable():
        return text
    return re.sub(_UNWRITABLE, "", text).replace("\r", "&#13;")


def escape_attribute(text: str) -> str:
    """Text for an attribute in double quotes."""
    return escape(text).replace('"', "&quot;").replace("\n", "&#10;").replace("\t", "&#9;")


def escape_urls(urls: Sequence[str]) -> Sequence[str]:
    """Percent-encoded URLs for elements or attributes, escaped as the sitemap protocol asks."""
    joined = "\n".join(urls)
    if "&" not in joined and "'" not in joined:
        return urls
    return joined.replace("&", "&amp;").replace("'", "&apos;").split("\n")


def without_cdata(text: str) -> str:
    """Text without the CDATA wrapper that a generator escaped along with it."""
    is_wrapped = text.startswith("<![CDATA[") and text.endswith("]]>")
    return text[len("<![CDATA[") : -len("]]>")].strip() if is_wrapped else text


def html_to_text(markup: str) -> str:
    """What a browser would show of an HTML fragment, on one line."""
    from .html import parse_html

    root = parse_html(markup.encode(errors="replace"))
    strip_elements(root, "script", "style", with_tail=False)
    parts: list[str] = []
    for event, element in iterwalk(root, ("start", "end")):
        text = element.text if event == "start" else element.tail
        parts += (" " if element.tag in _BLOCKS else "", text or "")
    return " ".join("".join(parts).split())
