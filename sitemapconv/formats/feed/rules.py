"""Which field each child of an RSS item or an Atom entry gives, and how its value is read."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from ...model.entries import Enclosure, Extra, Record
from ...values.dates import parse_rfc822, parse_w3c
from ...values.kinds import DATE, Kind
from ..xml.batch import FOREIGN, RECORD, Batch, as_extra
from ..xml.parsing import Element, text_of, written_name
from .ids import unwrap_id
from .links import read_enclosure
from .names import RFC822_DATE
from .text import read_author, read_html, read_rss_title, read_string, read_text, read_title

_Read = Callable[[Element, Batch], Any]


class Rule(Record, frozen=True):
    """How to read one kind of child."""

    #: A field of `Entry`, or the name under which such children are collected.
    field: str
    #: Gives the child's value. Without it, the value is the child itself.
    read: _Read | None = None
    #: The attributes that reading uses. Others are counted as lost, unless this is None.
    attributes: frozenset[str] | None = frozenset()
    #: Where children compete for a field, the lowest rank wins. A list has no rank.
    rank: int | None = None


def _date_reader(parse_usual: Callable[[str], datetime | None], kind: Kind) -> _Read:
    """Make a reader that tries the fast `parse_usual` first, and then the lenient `kind`."""

    def read(element: Element, batch: Batch) -> Any:
        text = text_of(element) if len(element) else element.text or ""
        date = parse_usual(text)
        return date if date and date.year > 1 else batch.value(kind, element, text)

    return read


def read_atom_id(element: Element, batch: Batch) -> str | None:
    """An Atom id, as the guid that it may stand for."""
    iri = read_string(element, batch)
    return iri and unwrap_id(iri)


def read_category(element: Element, batch: Batch) -> str | None:
    """An Atom category's term, or an RSS category's text."""
    return element.get("term", "").strip() or read_string(element, batch)


def _read_extra(element: Element, batch: Batch) -> Extra:
    return as_extra(element, "feed")


def _read_misplaced_enclosure(element: Element, batch: Batch) -> Enclosure | None:
    batch.problem(element, "element-misplaced", written_name(element))
    return read_enclosure(element, batch)


def count_as_lost(element: Element, batch: Batch) -> None:
    """Count an element that gives no field."""
    batch.losses.append((f"<{written_name(element)}>", 1))


def _report_inner_item(element: Element, batch: Batch) -> None:
    batch.problem(element, "entry-unreadable", "it is inside another entry")


read_w3c_date = _date_reader(parse_w3c, DATE)
read_rfc822_date = _date_reader(parse_rfc822, RFC822_DATE)
_TEXT = frozenset(("type", "mode", "src"))
_GUID = frozenset(("isPermaLink", "isPermalink", "ispermalink"))
_ENCLOSURE = frozenset(("url", "type", "length"))
_ATOM_LINK = frozenset(("rel", "href", "hreflang", "type", "length"))

# The keys are the names that `name_of` gives.
RULES = {
    "title": Rule("title", read_rss_title, _TEXT, rank=1),
    "atom:title": Rule("title", read_title, _TEXT, rank=2),
    "dc:title": Rule("title", read_rss_title, _TEXT, rank=3),
    "description": Rule("summary", read_html, _TEXT, rank=1),
    "atom:summary": Rule("summary", read_text, _TEXT, rank=2),
    "dc:description": Rule("summary", read_text, _TEXT, rank=3),
    "content:encoded": Rule("content", read_html, _TEXT, rank=1),
    "atom:content": Rule("content", read_text, _TEXT, rank=2),
    "updated": Rule("lastmod", read_w3c_date, rank=1),
    "dcterms:modified": Rule("lastmod", read_w3c_date, rank=2),
    "pubdate": Rule("published", read_rfc822_date, rank=1),
    "issued": Rule("published", read_w3c_date, rank=2),
    "dcterms:issued": Rule("published", read_w3c_date, rank=3),
    "dc:date": Rule("published", read_w3c_date, rank=4),
    "guid": Rule("id", read_string, _GUID, rank=1),
    "atom:id": Rule("id", read_atom_id, rank=2),
    "author": Rule("authors", read_author),
    "category": Rule("categories", read_category, frozenset(("term",))),
    "enclosure": Rule("enclosures", read_enclosure, _ENCLOSURE),
    "atom:enclosure": Rule("enclosures", _read_misplaced_enclosure, _ENCLOSURE),
    FOREIGN: Rule("extra", _read_extra, None),
    "link": Rule("rss_links", None, frozenset(("href",))),
    "atom:link": Rule("atom_links", None, _ATOM_LINK),
    "origlink": Rule("original_links"),
    "media": Rule("media", None, None),
    RECORD: Rule("", _report_inner_item, None),
}
# RSS elements in an Atom entry, or Atom elements in an RSS item, written without their namespace.
# They are used only for fields that would otherwise be empty.
MISPLACED = {
    "atom:description": Rule("summary", read_html, _TEXT),
    "atom:pubdate": Rule("published", read_rfc822_date),
    "atom:guid": Rule("id", read_string, _GUID),
    "summary": Rule("summary", read_html, _TEXT),
    "content": Rule("content", read_html, _TEXT),
    "published": Rule("published", read_w3c_date),
    "modified": Rule("lastmod", read_w3c_date),
}
RULES |= dict.fromkeys(MISPLACED, Rule("misplaced", None, None))
UNKNOWN = Rule("", count_as_lost, None)
