"""What a feed says about itself, before, between or after its entries."""

from typing import Any

from ...context import Document
from ...model import FeedInfo
from ...values.kinds import DATE
from ...values.markup import Element, split_tag, written_name
from ...xml.batch import FOREIGN, Batch, as_extra
from ..namespaces import ATOM_03, OFFICIAL, XML_LANG, meant_as
from .reader import LINK, RFC822_DATE, relation
from .text import plain, read_author, read_text

_TEXTS = {
    **dict.fromkeys(("title", "atom:title", "dc:title"), "title"),
    **dict.fromkeys(
        ("description", "atom:subtitle", "atom:tagline", "dc:description"), "description"
    ),
    **dict.fromkeys(("copyright", "atom:rights", "atom:copyright"), "rights"),
    "language": "language",
    "atom:id": "id",
}
_DATES = ("lastbuilddate", "pubdate", "updated", "dc:date")
_MOST_KEPT = 200


class FeedDetails:
    """Builds `document.feed` from the children of a channel or feed that are no entries."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._fields: dict[str, Any] = {}
        document.feed = FeedInfo()

    @property
    def base(self) -> str | None:
        """What relative links resolve against when nothing else is known."""
        return self._fields.get("self_url") or self._fields.get("link")

    def enter(self, container: Element, line: int) -> None:
        """A root or a channel begins."""
        namespace, name = split_tag(container.tag)
        if name.lower() == "feed" and namespace not in (OFFICIAL["atom"], ATOM_03):
            self._document.once("namespace-wrong", line, name, key="atom")
        if language := container.get(XML_LANG):
            self._fields.setdefault("language", language)
            self._document.feed = FeedInfo(**self._fields)

    def read(self, element: Element, batch: Batch) -> None:
        """Take in one child of the channel or feed."""
        name = self._document.name_of(str(element.tag))
        if name == FOREIGN and meant_as(split_tag(element.tag)[0]) == "dc":
            name = {"language": "language", "rights": "copyright"}.get(
                split_tag(element.tag)[1], name
            )
        if field := _TEXTS.get(name):
            text, is_html = read_text(element, False, batch)
            if is_html and text and "<" in text:
                batch.losses.append((f"<markup in {written_name(element)}>", 1))
            self._set(field, plain((text, is_html)), element, batch)
        elif name in _DATES:
            date = batch.value(
                RFC822_DATE if name in _DATES[:2] else DATE, element, element.text or ""
            )
            self._fields["updated"] = max(
                filter(None, (date, self._fields.get("updated"))), default=None
            )
        elif name == "link" and element.get("href") is None:
            self._link("link", element, element.text, batch)
        elif name in ("atom:link", "link"):
            field = {"self": "self_url", "alternate": "link"}.get(rel := relation(element))
            if field:
                self._link(field, element, element.get("href"), batch)
            else:
                batch.losses.append((f"<link rel={rel}>", 1))
        elif name in ("image", "atom:logo"):
            self._link("logo", element, element.findtext("{*}url", element.text), batch)
        elif name in ("author", "managingeditor"):
            self._add("authors", read_author(element, batch), element, batch)
        elif name in (FOREIGN, "media"):
            self._add("extra", as_extra(element, "feed"), element, batch)
        elif name not in ("textinput", "atom:source") and any(
            inner is not element for inner in element.iter("{*}link", "{*}loc")
        ):
            batch.problem(
                element, "entry-unreadable", f"<{written_name(element)}> is not an entry's tag"
            )
        elif name != "items":  # RSS 1.0's table of contents says nothing of its own.
            batch.unknown([element])
        self._document.feed = FeedInfo(**self._fields)

    def _link(self, field: str, element: Element, text: str | None, batch: Batch) -> None:
        if text and text.strip():
            self._set(field, batch.value(LINK, element, text), element, batch)

    def _set(self, field: str, value: object, element: Element, batch: Batch) -> None:
        if value is not None and self._fields.setdefault(field, value) != value:
            batch.unknown([element])

    def _add(self, field: str, value: object, element: Element, batch: Batch) -> None:
        kept = self._fields.get(field, ())
        if len(kept) >= _MOST_KEPT or len(getattr(value, "xml", "")) > 2**16:
            batch.unknown([element])
        elif value is not None and value not in kept:
            self._fields[field] = (*kept, value)
