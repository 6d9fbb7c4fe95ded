"""Reads the texts and the authors of feeds, which RSS and Atom each write in several ways."""

import re

from lxml import etree

from ...model.entries import Author
from ...model.namespaces import OFFICIAL
from ...values.kinds import TEXT
from ...values.text import html_to_text, without_cdata
from ..xml.batch import Batch
from ..xml.parsing import Element, split_tag, text_of, written_name

_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
_REFERENCE = r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|([A-Za-z][A-Za-z0-9]{1,31}));"
# Atom 0.3 has "url" for "uri".
_PARTS_OF_A_PERSON = {"name": "name", "email": "email", "uri": "uri", "url": "uri"}
_EMAIL = r"[^\s<>()@]{1,64}@[^\s<>()@]+"

#: The fields of an entry that may hold HTML.
TEXT_FIELDS = ("title", "summary", "content")
#: A text that is not empty, and whether it is HTML.
Text = tuple[str, bool]


def has_relative_link(html: str) -> bool:
    """Whether HTML depends on its base URL."""
    return bool(re.search(r"""=(?:(?<=\shref=)|(?<=\ssrc=))["']?+(?![\w+.-]+:|//|[#"'])""", html))


def read_string(element: Element, batch: Batch) -> str | None:
    """The text of an element that is not meant to hold markup."""
    text = (text_of(element) if len(element) else element.text or "").strip()
    return _unwrapped(text, element, batch) if "]" in text else text or None


def _unwrapped(text: str, element: Element, batch: Batch) -> str | None:
    """A text without the CDATA wrapper that may have been escaped along with it."""
    value: str | None = batch.value(TEXT, element, text)
    return value


def read_text(element: Element, batch: Batch, is_html: bool = False) -> Text | None:
    """An element's text, and whether it is HTML. `is_html` is the default, if it has no type."""
    text = element.text or ""
    if names := element.keys():
        kind = element.get("type", "").strip().lower()
        is_html = "html" in kind if kind else is_html
        is_elsewhere = "src" in names and element.get("src")
        if is_elsewhere or ("/" in kind and not is_html and not kind.startswith("text/")):
            batch.losses.append((f"<{written_name(element)} type={kind or 'src'}>", 1))
            return None
        mode = element.get("mode") if "mode" in names else None
        if mode == "base64" and not len(element):
            text = _from_base64(element, batch)
        elif "xhtml" in kind and "<" not in text and mode != "escaped":
            is_html = False
    if len(element):
        text = _inner_html(element)
        is_html = True
    text = text.strip()
    if not (value := _unwrapped(text, element, batch) if "]" in text else text):
        return None
    return value, is_html and has_markup(value)


def has_markup(html: str) -> bool:
    """Whether HTML may hold a tag or a character reference. If not, it is plain text as well."""
    return "<" in html or "&" in html


def _from_base64(element: Element, batch: Batch) -> str:
    from base64 import b64decode

    try:
        return b64decode(element.text or "").decode()
    except ValueError:
        batch.problem(element, "value-invalid", f"the Base64 in <{written_name(element)}>")
        return ""


def read_html(element: Element, batch: Batch) -> Text | None:
    """As `read_text`, for an element that holds HTML unless it says otherwise."""
    return read_text(element, batch, True)


def read_title(element: Element, batch: Batch) -> Text | None:
    """As `read_text`, but HTML that holds only entities is turned into the text that it means."""
    title = read_text(element, batch)
    return _without_entities(title) if title and "&" in title[0] else title


def read_rss_title(element: Element, batch: Batch) -> Text | None:
    """As `read_title`, but a title that does not give its type may have been escaped twice."""
    title = read_text(element, batch)
    if not title or "&" not in title[0]:
        return title
    text, is_html = title
    if is_html or element.get("type"):
        return _without_entities(title)
    return _as_text(mend_title(text, element, batch))


def _without_entities(title: Text) -> Text | None:
    text, is_html = title
    return _as_text(html_to_text(text)) if is_html and "<" not in text else title


def _as_text(text: str | None) -> Text | None:
    return (text, False) if text else None


def without_references(title: str) -> str:
    """An RSS title as feed readers show it. Many generators escape it as if it were HTML."""
    if ";" not in title:
        return title
    from html import entities, unescape

    def character(match: re.Match[str]) -> str:
        return match[0] if match[1] and f"{match[1]};" not in entities.html5 else unescape(match[0])

    return re.sub(_REFERENCE, character, title)


def protect_title(title: str) -> str:
    """Escape a title as HTML if feed readers would otherwise change it by unescaping it."""
    is_safe = without_references(without_cdata(title)) == title
    return title if is_safe else title.replace("&", "&amp;").replace("<", "&lt;")


def mend_title(title: str | None, element: Element, batch: Batch) -> str | None:
    """Unescape a title that was escaped twice. Report it, unless `protect_title` does the same."""
    if not title or (mended := without_references(title)) == title:
        return title
    if protect_title(mended) != title:
        batch.problem(element, "title-escaped", title)
    return mended.strip() or None


def plain(text: Text | None) -> str | None:
    """A text without its markup."""
    if not text:
        return None
    value, is_html = text
    return (html_to_text(value) if is_html else value) or None


def _inner_html(element: Element) -> str:
    """The markup inside an element, as HTML."""
    first = element[0]
    is_alone = len(element) == 1 and not ((element.text or "") + (first.tail or "")).strip()
    if is_alone and first.tag == f"{{{OFFICIAL['xhtml']}}}div":
        element = first  # Atom's wrapper is not part of the value.
    for inner in element.iterdescendants():
        if inner.prefix and split_tag(inner.tag)[0] == OFFICIAL["xhtml"]:
            inner.tag = split_tag(inner.tag)[1]
        if not len(inner) and inner.text is None and split_tag(inner.tag)[1] not in _VOID:
            inner.text = ""  # HTML does not understand <a/>.
    xml = etree.tostring(element, encoding="unicode", with_tail=False)
    return xml[xml.index(">") + 1 : xml.rfind("</")] if "</" in xml else ""


def read_author(element: Element, batch: Batch) -> Author | None:
    """An Atom person, an RSS `address (Name)`, or a bare name."""
    if not len(element):
        return author_from(read_string(element, batch) or "")
    parts: dict[str, str | None] = {}
    for child in element[:]:
        name = _PARTS_OF_A_PERSON.get(split_tag(child.tag)[1])
        if name and name not in parts:
            parts[name] = text_of(child).strip() or None
        else:
            batch.unknown([child])
    author = Author(**parts)
    return author if author.name or author.email or author.uri else None


def author_from(text: str) -> Author | None:
    """An author from one line of text."""
    text = text.strip()
    if "@" in text and len(text) < 500:
        if match := re.fullmatch(rf"(?:mailto:)?({_EMAIL})(?:\s*\((.*)\))?", text, re.DOTALL):
            return Author((match[2] or "").strip() or None, match[1])
        if match := re.fullmatch(rf"(.*?)\s*[<(]({_EMAIL})[>)]", text):
            return Author(match[1] or None, match[2])
    return Author(text) if text else None
