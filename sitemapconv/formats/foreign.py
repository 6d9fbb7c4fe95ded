"""Checks foreign elements before they are written. They may have come from untrusted JSON."""

from functools import lru_cache

from lxml import etree

from ..model.namespaces import OFFICIAL, UNDECLARED, meant_as
from ..values.text import has_forbidden
from .xml.parsing import Element, parse, split_tag

# Elements in these namespaces would be read as the entry's own fields.
_NATIVE = {"sitemap": ("sitemap", "image", "video", "news", "xhtml"), "feed": ("rss", "atom")}

# For each element that Google has a schema for: its attributes (True if required) and children.
_SCHEMAS: dict[str, dict[str, tuple[dict[str, bool], tuple[str, ...]]]] = {
    "mobile": {"": ({}, ("mobile",)), "mobile": ({}, ())},
    "pagemap": {
        "": ({}, ("PageMap",)),
        "PageMap": ({}, ("Template", "DataObject")),
        "Template": ({"src": True}, ()),
        "DataObject": ({"type": True, "id": False}, ("Attribute",)),
        "Attribute": ({"name": True, "value": False}, ()),
    },
}


def fits_its_schema(element: Element, parent: str = "") -> bool:
    """False for a mobile or PageMap element that Google's schema refuses."""
    namespace, name = split_tag(element.tag)
    if (schema := _SCHEMAS.get(meant_as(namespace) or "")) is None:
        return not parent
    _, allowed_here = schema.get(parent, ({}, ()))
    if name not in allowed_here:
        return False
    attributes, children = schema[name]
    text = (element.text or "") + "".join(child.tail or "" for child in element)
    return (
        all(key in attributes for key in element.attrib)
        and all(key in element.attrib for key, required in attributes.items() if required)
        and (name == "Attribute" or not (text.strip() if children else text))
        and not (name == "Template" and element.getprevious() is not None)
        and all(split_tag(child.tag)[0] == namespace for child in element)
        and all(fits_its_schema(child, name) for child in element)
    )


def writable(xml: str, family: str) -> str | None:
    """One well-formed foreign element that can stand in an entry of this family, or None."""
    return _checked(xml, family) if len(xml) > 500 else _remembered(xml, family)


def _checked(xml: str, family: str) -> str | None:
    try:
        wrapper = parse(f"<_>{xml}</_>".encode())
    except (etree.XMLSyntaxError, UnicodeEncodeError):
        return None
    if len(wrapper) != 1 or ((wrapper.text or "") + (wrapper[0].tail or "")).strip():
        return None
    element = wrapper[0]
    namespace = split_tag(element.tag)[0]
    prefix = meant_as(namespace)
    if namespace.startswith(UNDECLARED):  # Its true namespace is not known.
        return None
    if not namespace or prefix in _NATIVE[family] or not fits_its_schema(element):
        return None
    text = etree.tostring(element, encoding="unicode", with_tail=False)
    if has_forbidden(text):
        return None
    if prefix in _SCHEMAS:
        text = text.replace(f'="{namespace}"', f'="{OFFICIAL[prefix]}"')
    if None not in element.nsmap and any(str(e.tag)[0] != "{" for e in element.iter()):
        # Without this, the elements would inherit the document's default namespace.
        text = text.replace(" ", ' xmlns="" ', 1)
    return text


_remembered = lru_cache(maxsize=1024)(_checked)
