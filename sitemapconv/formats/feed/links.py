"""The links of a feed's item: its own page, its translations and its enclosures."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ...model.entries import Alternate, Enclosure
from ...model.namespaces import XML_LANG
from ...values.kinds import COUNT, LINK, PAGE_LINK
from ...values.text import without_cdata
from ...values.urls import is_absolute
from ..xml.batch import Batch
from ..xml.columns import Namer
from ..xml.parsing import Element, text_of, written_name
from .names import RDF_ABOUT, is_permalink, relation

# Marks an item whose link was unusable. None, in contrast, means that no link has been found.
_UNUSABLE = ""


def read_links(
    item: Element, lists: dict[str, list[Any]], name_of: Namer, batch: Batch
) -> str | None:
    """Choose the URL of an item's page.

    The link elements are removed from `lists`, and their alternates and enclosures are added to it.
    """
    url = None
    if "original_links" in lists:
        url = _original_url(lists.pop("original_links"), batch)
    if links := lists.pop("rss_links", None):
        if len(links) > 1:
            _report_repeated_links(item, links, name_of, batch)
        url = url or _rss_url(links, batch)
    if links := lists.pop("atom_links", None):
        page = _page_link(item, links) if url is None else None
        if page is not None and (href := _target(page, "href", batch)).strip():
            url = batch.url(PAGE_LINK, page, href) or _UNUSABLE
        _add_atom_links(links, page, url, lists, batch)
    if url is None:
        return _url_without_link(item, lists.get("enclosures", []), name_of, batch)
    return url or None


def read_enclosure(element: Element, batch: Batch, attribute: str = "url") -> Enclosure | None:
    """An RSS enclosure, or an Atom link to one, whose URL is in `attribute`."""
    if not (url := batch.url(LINK, element, _target(element, attribute, batch))):
        return None
    length = batch.value(COUNT, element, element.get("length") or None, "length")
    return Enclosure(url, element.get("type", "").strip() or None, length or None)


def _target(element: Element, attribute: str, batch: Batch) -> str:
    """The URL in an attribute, which some generators write as the element's text."""
    if (url := element.get(attribute)) or not (element.text or "").strip():
        return url or ""
    batch.problem(element, "value-form", f"<{written_name(element)}> without {attribute}")
    return element.text or ""


def _url_text(element: Element) -> str:
    """An element's text. If it has child elements, U+FFFD is added to mark the URL as damaged."""
    text = element.text or ""
    return text + "\ufffd" if len(element) else text


def _original_url(elements: list[Element], batch: Batch) -> str | None:
    """The URL in <origLink>, where services such as FeedBurner keep a link that they replaced."""
    first = None
    for element in elements:
        url = batch.url(LINK, element, _url_text(element))
        if url and is_absolute(url):
            batch.problem(element, "link-redirector", written_name(element))
            first = first or url
    return first


def _rss_url(links: list[Element], batch: Batch) -> str | None:
    """The first usable URL among RSS links."""
    first = None
    for link in links:
        text = _url_text(link)
        # With an href and no text, it is Atom's link without its prefix.
        if text.strip() or (text := link.get("href", "")).strip():
            url = batch.url(PAGE_LINK, link, text)
            first = first or url or _UNUSABLE
    return first


def _report_repeated_links(
    item: Element, links: list[Element], name_of: Namer, batch: Batch
) -> None:
    """Report extra links. With several titles too, a missing </item><item> has merged two items."""
    titles = sum(name_of(str(child.tag)) == "title" for child in item)
    for earlier, link in pairwise(links):
        if titles > 1 and (link.text or "").strip() != (earlier.text or "").strip():
            batch.problem(link, "entry-unreadable", "it has run into the one before")
        else:
            batch.problem(link, "element-repeated", written_name(link))


def _page_link(item: Element, links: list[Element]) -> Element | None:
    """The alternate link most likely to be the page: preferably HTML, and not a translation."""
    best = None
    for link in links:
        if relation(link) != "alternate":
            continue
        if best is None or _rank(link, item) < _rank(best, item):
            best = link
    return best


def _rank(link: Element, item: Element) -> tuple[bool, bool, bool]:
    language = link.get("hreflang")
    is_html = "html" in (link.get("type") or "html")
    return not is_html, bool(language), language != item.get(XML_LANG)


def _add_atom_links(
    links: list[Element],
    page: Element | None,
    page_url: str | None,
    lists: dict[str, list[Any]],
    batch: Batch,
) -> None:
    """Add translations and enclosures to `lists`, and count the links that have no field."""
    for link in links:
        language = link.get("hreflang")
        if link is page and not language:
            continue
        rel = relation(link)
        href = _target(link, "href", batch) if rel == "alternate" and link is not page else ""
        if rel == "alternate" and language:
            url = page_url if link is page else batch.url(LINK, link, href)
            if url:
                lists.setdefault("alternates", []).append(Alternate(url, language.strip()))
        elif rel == "enclosure":
            if enclosure := read_enclosure(link, batch, "href"):
                lists.setdefault("enclosures", []).append(enclosure)
        else:
            batch.losses.append((f"<link rel={rel}>", 1))


def _url_without_link(
    item: Element, enclosures: list[Enclosure], name_of: Namer, batch: Batch
) -> str | None:
    for name, text in _substitutes_for_a_link(item, enclosures, name_of):
        if is_absolute(text.strip()):
            if name != "guid":  # RSS itself says that a permalink is the item's address.
                batch.problem(item, "link-missing", name)
            url: str | None = batch.value(PAGE_LINK, item, text, name)
            return url
    batch.problem(item, "url-missing")
    return None


def _substitutes_for_a_link(
    item: Element, enclosures: list[Enclosure], name_of: Namer
) -> Iterator[tuple[str, str]]:
    """The candidates for the URL of an item without a link, best first, as (name, text)."""

    def children(name: str) -> Iterator[tuple[Element, str]]:
        for child in item:
            if name_of(str(child.tag)) == name:
                yield child, without_cdata(text_of(child).strip())

    yield from (("guid", text) for guid, text in children("guid") if is_permalink(guid))
    yield "guid", item.get(RDF_ABOUT, "")
    yield from (("id", text) for _, text in children("atom:id") if text.lower().startswith("http"))
    yield from (("enclosure", enclosure.url) for enclosure in enclosures)
