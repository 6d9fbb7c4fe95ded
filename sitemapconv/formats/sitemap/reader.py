"""The records of a urlset or a sitemap index, read by the tables in `schema`."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any

from ...model.entries import Entry
from ...model.namespaces import OFFICIAL, meant_as
from ...values.columns import Columns, from_columns
from ...values.kinds import Url
from ..context import ReadContext
from ..xml.batch import FOREIGN, RECORD, Batch, as_extra
from ..xml.columns import Column
from ..xml.dialect import UntidyError
from ..xml.parsing import Element, split_tag, written_name
from ..xml.scope import Scope
from .schema import EXTENSIONS, PAGE, Part

_IMAGE = PAGE.children["image:image"]
_IMAGE_LOC = _IMAGE.children["image:loc"]


@lru_cache(maxsize=1024)
def name_of(own: str, tag: str) -> str:
    """A tag's name in `schema`, in a document whose root has the namespace `own`."""
    namespace, name = split_tag(tag)
    prefix = "sitemap" if namespace in ("", own) else meant_as(namespace)
    name = name.lower()
    if prefix == "sitemap":
        return RECORD if name in ("url", "sitemap") else name
    return f"{prefix}:{name}" if prefix in EXTENSIONS else FOREIGN


@cache
def official_tag(part: Part) -> str:
    """The lxml tag that the schema gives an element."""
    return f"{{{OFFICIAL[part.prefix or 'sitemap']}}}{part.local}"


class SitemapDialect:
    """The `Dialect` of urlset and sitemapindex."""

    keep_blanks = False
    reads_columns = True

    def __init__(self, scope: Scope, context: ReadContext) -> None:
        self.name_of = partial(name_of, scope.own)
        self._expected = scope.syntax.record.decode()
        self._context = context

    def own_address(self) -> None:
        """A sitemap does not say where it is."""

    def enter(self, container: Element, line: int) -> None:
        namespace, name = split_tag(container.tag)
        if namespace != OFFICIAL["sitemap"] or not name.islower():
            self._context.log.once("namespace-wrong", line, name, key="sitemap")

    def read_other(
        self, name: str, data: bytes, parse: Callable[[], Element | None], batch: Batch
    ) -> bool:
        is_foreign = ":" in name
        if is_foreign and self._context.settings.inspect:
            parse()
        holds_an_entry = re.search(rb"(?i)</?loc[\s>]|\A<(?:item|entry)[\s>]", data)
        if holds_an_entry and not (is_foreign and b"<url" in data):
            batch.problems.append((1, "entry-unreadable", f"<{name}> is not <url> or <sitemap>"))
            return True
        if is_foreign:
            batch.losses.append((f"<{name}>", 1))
        return is_foreign

    def read(self, records: Column, batch: Batch) -> Sequence[Entry | None]:
        locs = records.children(self.name_of).get("loc")
        if not batch.tidied and (locs is None or locs.owners is not None):
            raise UntidyError
        columns = self._fields(PAGE, records, batch)
        if locs is None or locs.owners is not None:
            has_loc = set((locs and locs.owners) or ())
            for row, record in enumerate(records.elements()):
                if row not in has_loc:
                    batch.problem(record, "url-missing")
        if len(records.tags) > 1 or not records.tags[0].endswith("}url") or self._expected != "url":
            columns["kind"] = [self._kind(record, batch) for record in records.elements()]
            if "sitemap" in columns["kind"]:
                self._context.facts.lists_sitemaps = True
        return batch.entries_from(columns, records.size)

    def _kind(self, record: Element, batch: Batch) -> str:
        name = split_tag(record.tag)[1].lower()
        if name != self._expected:
            batch.problem(record, "element-misplaced", name)
        return "page" if name == "url" else "sitemap"

    def _fields(self, part: Part, column: Column, batch: Batch) -> Columns:
        """The model fields that the elements of `column` fill, with a value for each element."""
        found: Columns = {}
        if attributes := column.attributes():
            batch.unknown_attributes(column, part.attributes)
            for name, attribute in part.attributes.items():
                if attribute.kind and name in attributes:
                    found[attribute.field] = batch.values(
                        attribute.kind, column, attributes[name], name
                    )
        if part.kind:
            if column.nested() and not batch.tidied:
                raise UntidyError
            found[part.field] = batch.values(part.kind, column, column.texts())
            return found

        for name, child in column.children(self.name_of).items():
            if inner := part.children.get(name):
                self._check_tags(inner, child, batch)
                found |= self._child_fields(inner, child, batch)
            elif name == FOREIGN and part is PAGE:
                found["extra"] = child.grouped([as_extra(e, "sitemap") for e in child.elements()])
            elif not batch.tidied and (child_meant(part, name) or name == _IMAGE_LOC.name):
                raise UntidyError
            else:
                batch.unknown(child.elements())
        return found

    def _child_fields(self, part: Part, column: Column, batch: Batch) -> Columns:
        """The fields that a child element fills, with a value for each parent."""
        fields = self._fields(part, column, batch)
        if part is _IMAGE and not batch.tidied and not all(fields.get("loc") or [None]):
            raise UntidyError
        if part.record:
            fields = {part.into: _records(part, fields, column, batch)}
        if part.most > 1:
            return {name: column.grouped(values) for name, values in fields.items()}
        if column.owners is None:
            return fields
        batch.single(column)
        return {name: column.first(values) for name, values in fields.items()}

    @staticmethod
    def _check_tags(part: Part, column: Column, batch: Batch) -> None:
        official = official_tag(part)
        if column.tags != [official]:
            element = next(e for e in column.elements() if e.tag != official)
            batch.problem(element, "namespace-wrong", part.name)

    def tidy(self, root: Element, batch: Batch) -> None:
        for record in list(root):
            self._tidy(PAGE, record, batch)
            self._complete_images(record, batch)
            locs = [child for child in record if self.name_of(str(child.tag)) == "loc"]
            if not locs and "://" in (record.text or ""):
                loc = record.makeelement(official_tag(PAGE.children["loc"]))
                loc.text = record.text
                loc.sourceline = record.sourceline  # type: ignore[misc]
                record.insert(0, loc)
                batch.problem(record, "markup-malformed", "a URL is not inside <loc>")
            elif len(locs) > 1:
                _split(record, locs, batch)

    def _complete_images(self, record: Element, batch: Batch) -> None:
        """Repair an image that has only one of <image:image> and <image:loc> around its URL."""
        for child in record:
            name = self.name_of(str(child.tag))
            if (
                name in (_IMAGE.name, _IMAGE_LOC.name)
                and not len(child)
                and "/" in (child.text or "")
            ):
                batch.problem(child, "markup-malformed", "an image lacks one of its two tags")
                loc = child.makeelement(official_tag(_IMAGE_LOC))
                child.append(loc)
                loc.text = child.text
                loc.sourceline = child.sourceline  # type: ignore[misc]
                child.tag = official_tag(_IMAGE)
                child.text = None

    def _tidy(self, part: Part, parent: Element, batch: Batch) -> None:
        """Give children their official names, and lift fields out of the text of other fields."""
        child = next(iter(parent), None)
        while child is not None:
            name = self.name_of(str(child.tag))
            inner = part.children.get(name)
            if inner is None and (inner := child_meant(part, name)):
                batch.problem(child, "namespace-wrong", inner.name)
                child.tag = official_tag(inner)
            if inner and inner.kind and len(child):
                self._flatten(part, inner, child, batch)
            elif inner:
                self._tidy(inner, child, batch)
            child = child.getnext()

    def _flatten(self, part: Part, leaf: Part, element: Element, batch: Batch) -> None:
        """Remove the child elements of an element that should hold only text.

        If they are all fields of its parent, they become its siblings. Otherwise only their text
        is kept, and a URL is marked as damaged with U+FFFD.
        """
        are_siblings = all(self.name_of(str(inner.tag)) in part.children for inner in element)
        if are_siblings and not any((inner.tail or "").strip() for inner in element):
            for inner in reversed(element):
                batch.problem(inner, "element-misplaced", written_name(inner))
                element.addnext(inner)
            if not (element.text or "").strip() and element.getnext().tag == element.tag:  # type: ignore[union-attr]
                element.tag = official_tag(leaf) + "-doubled"
            return
        batch.problem(
            element, "markup-malformed", f"<{written_name(element)}> holds other elements"
        )
        text = "".join(map(str, element.itertext()))
        del element[:]
        element.text = text + "\ufffd" if isinstance(leaf.kind, Url) else text


def child_meant(part: Part, name: str) -> Part | None:
    """The child that an element without its extension's prefix was meant as."""
    if ":" in name:
        return None
    return next((child for child in part.children.values() if child.local == name), None)


def _split(record: Element, locs: list[Element], batch: Batch) -> None:
    """Where the tags between entries are missing, each different <loc> starts a new entry."""
    current = record
    url = (locs[0].text or "").strip()
    starts = set(locs)
    for child in list(locs[0].itersiblings()):
        if child in starts and (text := (child.text or "").strip()) not in ("", url):
            if url:
                batch.problem(child, "element-misplaced", "loc")
                following = record.makeelement(record.tag)
                current.addnext(following)
                current = following
                current.sourceline = child.sourceline  # type: ignore[misc]
            url = text
        if current is not record:
            current.append(child)
    for loc in locs:
        if url and not (loc.text or "").strip():
            batch.problem(loc, "value-empty", "loc")
            loc.getparent().remove(loc)  # type: ignore[union-attr]


def _records(part: Part, fields: Columns, column: Column, batch: Batch) -> Sequence[Any]:
    """A record for each element, or None for one that lacks what identifies it."""
    record = part.record
    assert record
    built: list[Any] = list(from_columns(record, fields, column.size))
    # A record with a required field, which is its first, needs that. Any other must not be empty.
    key = record.__struct_fields__[0]
    if len(record.__struct_defaults__) < len(record.__struct_fields__):
        usable = fields.get(key) or [None] * column.size
    else:
        usable = list(map(record().__ne__, built))
    for name, attribute in part.attributes.items():
        given = column.attributes().get(name, ()) if attribute.fixed else ()
        if len(given) != given.count(attribute.fixed):
            for row, value in enumerate(given):
                if value is not None and value.strip().lower() != attribute.fixed:
                    batch.losses.append((f"<{part.name} {name}={value}>", 1))
                    built[row] = None
    if not all(usable):
        for row, element in enumerate(column.elements()):
            if not usable[row] and built[row] is not None:
                batch.problem(element, "element-incomplete", part.name)
                built[row] = None
    return built
