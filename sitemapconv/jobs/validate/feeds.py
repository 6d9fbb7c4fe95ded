"""What RSS 2.0 and Atom 1.0 require."""

import re
from collections import Counter

from ...formats import FORMATS
from ...formats.context import ReadContext
from ...formats.feed.ids import is_iri
from ...formats.feed.names import RFC822_DATE, is_permalink, relation
from ...formats.xml.columns import Column, Namer
from ...formats.xml.parsing import Element, split_tag, written_name
from ...model.namespaces import ATOM_03, OFFICIAL
from ...model.wording import shown
from ...values.dates import WEEKDAYS
from ...values.seen import Seen
from ...values.urls import is_absolute

_RFC3339 = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)"
_ATOM_TEXTS = ("atom:title", "atom:subtitle", "atom:summary", "atom:content", "atom:rights")
_RSS_REQUIRES = {name: name for name in ("title", "link", "description")}
_ATOM_REQUIRES = {"atom:id": "id", "atom:title": "title", "updated": "updated"}


class FeedRules:
    """Checks one feed."""

    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._flag = context.log.problem
        self._atom = FORMATS[context.facts.format or ""].needs_id
        self._root = ""
        self._root_line = 1
        self._children: Counter[str] = Counter()
        self._ids = Seen()
        self._authorless_line: int | None = None

    def element(self, element: Element, name_of: Namer, offset: int) -> None:
        """The root or channel, or a child of it that is no entry."""
        line, (namespace, name) = offset + (element.sourceline or 1), split_tag(element.tag)
        if name.lower() in ("rss", "rdf", "channel", "feed"):
            self._root = self._root or (namespace if namespace == ATOM_03 else name.lower())
            self._root_line = line
            if name == "rss" and not element.get("version"):
                self._flag("feed-missing", line, "<rss> needs the attribute version")
            return
        name = name_of(str(element.tag))
        if name in (*_ATOM_REQUIRES, *_RSS_REQUIRES, "author"):
            self._children[name] += 1
        self._child(name, element, line)

    def records(self, records: Column, name_of: Namer, offset: int) -> None:
        """A batch of items or entries."""
        for record in records.elements():
            line, names = offset + (record.sourceline or 1), Counter[str]()
            for child in record:
                names[name := name_of(str(child.tag))] += 1
                self._child(name, child, offset + (child.sourceline or 1))
                text = (child.text or "").strip() if name in ("guid", "atom:id") else ""
                if text and names["guid"] + names["atom:id"] == 1 and self._ids.add_all([text]):
                    self._flag("feed-id-repeated", offset + (child.sourceline or 1), text)
            if not self._atom:
                if not names["title"] and not names["description"]:
                    self._flag("feed-missing", line, "an item needs <title> or <description>")
                continue
            self._require(_ATOM_REQUIRES, names, "an entry", line)
            if not names["author"] and record.find("{*}source/{*}author") is None:
                self._authorless_line = self._authorless_line or line
            if not names["atom:summary"] and record.find("{*}content[@src]") is not None:
                self._flag("feed-missing", line, "an entry needs <summary> when <content> has src")
            links = record.findall("{*}link")
            kinds = [
                (e.get("type"), e.get("hreflang")) for e in links if relation(e) == "alternate"
            ]
            if not kinds and not names["atom:content"]:
                self._flag("feed-missing", line, "an entry needs an alternate link or <content>")
            if len(set(kinds)) < len(kinds):
                self._flag(
                    "feed-value", line, "two alternate links have the same type and hreflang"
                )

    def finish(self) -> None:
        """What the feed as a whole needs is known at its end."""
        line = self._root_line
        if not self._root:
            return
        if not self._atom:
            self._require(_RSS_REQUIRES, self._children, "the channel", line)
        elif self._root != ATOM_03:
            self._require(_ATOM_REQUIRES, self._children, "the feed", line)
            if not (self._context.facts.feed and self._context.facts.feed.self_url):
                self._flag("feed-no-self", line, "")
        if self._authorless_line and not self._children["author"]:
            detail = "an entry needs an <author> when the feed has none"
            self._flag("feed-missing", self._authorless_line, detail)

    def _require(
        self, required: dict[str, str], names: Counter[str], owner: str, line: int
    ) -> None:
        for name, label in required.items():
            if not names[name]:
                self._flag("feed-missing", line, f"{owner} needs <{label}>")
            elif names[name] > 1 and owner != "an entry":  # The reader reports an entry's.
                self._flag("feed-value", line, f"{owner} has more than one <{label}>")

    def _child(self, name: str, element: Element, line: int) -> None:
        text, tag = element.text or "", written_name(element)
        fault, needs = "", list[str]()
        if name == "enclosure":
            needs = ["url", "length", "type"]
        elif name == "atom:link":
            needs = ["href"]
        elif name == "category" and self._atom and split_tag(element.tag)[1] == "category":
            needs = ["term"]
        elif name == "author" and self._atom and split_tag(element.tag)[1] == "author":
            fault = "has no <name>" if element.find("{*}name") is None else ""
        elif name == "guid" and is_permalink(element) and not is_absolute(text.strip()):
            fault = 'is not a URL, so it needs isPermaLink="false"'
        elif name in _ATOM_TEXTS and self._root != ATOM_03:
            fault = _text_fault(element, any_media=name == "atom:content")
        elif name == "atom:id" and not is_iri(text.strip()):
            fault = "is not an absolute IRI"
        elif name in ("updated", "issued") and self._root != ATOM_03:
            fault = (
                "" if re.fullmatch(_RFC3339, text) else "is not a full time with seconds and a zone"
            )
        elif name in ("pubdate", "lastbuilddate") and text.strip()[:3] in WEEKDAYS:
            date = RFC822_DATE.read(text)[0]
            if date and WEEKDAYS[date.weekday()] != text.strip()[:3]:
                fault = "has the wrong weekday"
        if fault:
            self._flag(
                "feed-value", line, f"<{tag}> '{shown(text.strip())}' {fault}".replace(" '' ", " ")
            )
        for attribute in needs:
            if not element.get(attribute):
                self._flag("feed-missing", line, f"<{tag}> needs the attribute {attribute}")


def _text_fault(element: Element, any_media: bool) -> str:
    kind = element.get("type", "text")
    if kind == "xhtml":
        wrapped = [child.tag for child in element] == [f"{{{OFFICIAL['xhtml']}}}div"]
        return "" if wrapped else "is xhtml, so it must be inside one XHTML <div>"
    if kind in ("text", "html"):
        return f"is {kind}, so its markup must be escaped" if len(element) else ""
    return "" if any_media and "/" in kind else f"has the unknown type '{shown(kind)}'"
