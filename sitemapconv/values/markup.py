"""The two doors to XML: a strict lxml parser, and escaping that keeps text as text."""

import re
from collections.abc import Sequence
from threading import local

from lxml import etree

Element = etree._Element

# XML 1.0 has no way to carry these, even as references.
FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_HARMLESS = bytes(set(range(0x20, 0x100)) - set(b"&<>\xed\xef")) + b"\t\n"
_parsers = local()


def parse(data: bytes, *, keep_blanks: bool = True, huge: bool = False) -> Element:
    """Parse UTF-8 that starts with an element, so that it can hold no DOCTYPE.

    Raises `XMLSyntaxError` for any error. `huge` lifts libxml2's own limits, for input that has
    passed ours. A parser locks while it works, so each thread has its own.
    """
    parsers = vars(_parsers)
    key = f"{keep_blanks}{huge}"
    if (parser := parsers.get(key)) is None:
        parser = parsers[key] = etree.XMLParser(
            encoding="utf-8",
            resolve_entities="internal",  # False would hide the error of an undefined entity.
            remove_blank_text=not keep_blanks,
            remove_comments=True,
            remove_pis=True,
            collect_ids=False,  # A repeated xml:id in two entries is no concern of ours.
            huge_tree=huge,
        )
    root: Element = etree.fromstring(data, parser)
    # lxml judges by the last message alone, so a later warning can hide a namespace error.
    for error in parser.error_log:
        if error.level >= etree.ErrorLevels.ERROR:
            raise etree.XMLSyntaxError(error.message, error.type, error.line, error.column)
    return root


def split_tag(tag: object) -> tuple[str, str]:
    """The namespace and the local name of an lxml tag."""
    namespace, _, name = str(tag).rpartition("}")
    return namespace[1:], name


def written_name(element: Element) -> str:
    """An element's name with the prefix that the document gave it."""
    name = split_tag(element.tag)[1]
    return f"{element.prefix}:{name}" if element.prefix else name


def is_inert(text: str) -> bool:
    """Whether text can stand in an element as it is. False only means that it may not."""
    return not text.encode(errors="surrogatepass").translate(None, _HARMLESS)


def has_forbidden(text: str) -> bool:
    """Whether `escape` would have to remove a character."""
    return not text.isprintable() and bool(re.search(FORBIDDEN, text))


def escape(text: str) -> str:
    """Text for an element. Characters that XML forbids are removed."""
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    if text.isprintable():
        return text
    return re.sub(FORBIDDEN, "", text).replace("\r", "&#13;")


def escape_attribute(text: str) -> str:
    """Text for an attribute in double quotes."""
    return escape(text).replace('"', "&quot;").replace("\n", "&#10;").replace("\t", "&#9;")


def escape_urls(urls: Sequence[str]) -> Sequence[str]:
    """Percent-encoded URLs for elements or attributes, escaped as the sitemap protocol asks."""
    joined = "\n".join(urls)
    if "&" not in joined and "'" not in joined:
        return urls
    return joined.replace("&", "&amp;").replace("'", "&apos;").split("\n")


def html_to_text(markup: str) -> str:
    """What a browser would show of an HTML fragment, on one line."""
    from html import unescape

    markup = re.sub(r"(?is)<(script|style)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)", "", markup)
    markup = re.sub(r"(?i)</?(?:p|br|div|li|tr|td|h[1-6])\b[^<>]*>", " ", markup)
    # Python refuses to convert very long numbers.
    text = unescape(re.sub(r"</?[A-Za-z][^<>]*>|&#\d{10,};?", "", markup))
    return " ".join(text.split())
