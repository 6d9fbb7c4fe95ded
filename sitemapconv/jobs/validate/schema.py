"""What the official schemas require of a sitemap's XML, by the tables in `sitemap.schema`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial

from ...formats.context import ReadContext
from ...formats.foreign import fits_its_schema
from ...formats.sitemap.reader import child_meant, official_tag
from ...formats.sitemap.schema import CHILD_SITEMAP, PAGE, Part
from ...formats.xml.batch import FOREIGN
from ...formats.xml.columns import Column, Namer
from ...formats.xml.parsing import Element, split_tag, written_name
from ...model.diagnostics.catalogue import Diagnostic
from ...model.namespaces import OFFICIAL, meant_as
from ...model.wording import shown
from ...values.kinds import Date

_ENCODING_CHECKED = ("loc", "image:loc")
_MOST_SUBJECTS = 200
_SPACE = " \t\r\n"
_ROOT_ATTRIBUTES = {
    f"{{{OFFICIAL['xsi']}}}{name}" for name in ("schemaLocation", "noNamespaceSchemaLocation")
}


class SchemaRules:
    """Checks one sitemap or index. What the reader has reported is not said again."""

    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._offset = 0
        self._name_of: Namer = str
        self._reported: set[tuple[str, str]] = set()

    def _at(self, element: Element, code: str, detail: str, pages: int | None = None) -> None:
        url = (_entry_of(element).findtext("{*}loc") or "").strip() or None
        line, source = self._offset + (element.sourceline or 1), self._context.settings.source
        case = Diagnostic(code, detail, source, line, url=url, pages=pages)
        self._context.log.diagnostics.append(case)

    def _for_the_file(self, elements: list[Element], code: str, detail: str) -> None:
        """Report a batch's elements together. The counts of all batches become one finding."""
        if elements and ((code, detail) in self._reported or len(self._reported) < _MOST_SUBJECTS):
            self._reported.add((code, detail))
            entries = set(map(_entry_of, elements))
            pages = sum(split_tag(entry.tag)[1] == "url" for entry in entries)
            self._at(elements[0], code, detail, pages or None)

    def element(self, element: Element, name_of: Namer, offset: int) -> None:
        """The root, or a child of it that is no entry."""
        self._offset, self._name_of = offset, name_of
        if split_tag(element.tag)[1].lower() not in ("urlset", "sitemapindex"):
            if name_of(str(element.tag)) == FOREIGN:
                self._at(element, "element-foreign", written_name(element))
            else:
                detail = f"<{written_name(element)}> stands outside any entry"
                self._at(element, "element-unknown", detail)
            return
        for name in element.attrib:
            if name not in _ROOT_ATTRIBUTES:
                detail = f"the root cannot have the attribute {split_tag(name)[1]}"
                self._at(element, "attribute-unknown", detail)

    def records(self, records: Column, name_of: Namer, offset: int) -> None:
        """A batch of entries."""
        self._offset, self._name_of = offset, name_of
        by_tag = {records.tags[0]: records}
        if len(records.tags) > 1:
            elements = records.elements()
            by_tag = {tag: Column([e for e in elements if e.tag == tag]) for tag in records.tags}
        for tag, column in by_tag.items():
            part = PAGE if split_tag(tag)[1].lower() == "url" else CHILD_SITEMAP
            if tag != official_tag(part):
                line = offset + (column.elements()[0].sourceline or 1)
                self._context.log.once("namespace-wrong", line, part.name, key="sitemap")
            self._check(part, column)

    def finish(self) -> None:
        """Nothing in a sitemap's form waits for its end."""

    def _check(self, part: Part, column: Column) -> None:
        if part.deprecated:
            self._for_the_file(column.elements(), "element-deprecated", f"<{part.name}>")
        self._attributes(part, column)
        if part.kind:
            self._values(part, f"<{part.name}>", column, column.texts())
            return
        if not self._is_surely_in_order(part, column):
            self._structure(part, column)
        for name, child in column.children(self._name_of).items():
            if inner := part.children.get(name):
                self._check(inner, child)
            elif name == FOREIGN and not part.prefix:
                self._foreign(child.elements())
            elif not child_meant(part, name) or part is CHILD_SITEMAP:
                for element in child.elements():
                    detail = f"<{written_name(element)}> is not allowed in <{part.name}>"
                    self._at(element, "element-unknown", detail)

    def _foreign(self, elements: list[Element]) -> None:
        groups: dict[tuple[str, str], list[Element]] = {}
        for element in elements:
            namespace, name = split_tag(element.tag)[0], written_name(element)
            prefix = meant_as(namespace)
            if not fits_its_schema(element):
                detail = f"<{name}> does not follow Google's schema for it"
                self._at(element, "value-refused", detail)
            elif prefix not in ("mobile", "pagemap") or namespace != OFFICIAL[prefix]:
                groups.setdefault(("element-foreign", name), []).append(element)
            elif prefix == "mobile":
                groups.setdefault(("element-deprecated", f"<{name}>"), []).append(element)
        for (code, detail), group in groups.items():
            self._for_the_file(group, code, detail)

    def _attributes(self, part: Part, column: Column) -> None:
        given = column.attributes()
        for name, values in given.items():
            if attribute := part.attributes.get(name):
                if attribute.deprecated:
                    having = [e for e, value in zip(column.elements(), values) if value is not None]
                    self._for_the_file(having, "element-deprecated", f"{name} on <{part.name}>")
                self._values(attribute, name, column, values)
                continue
            for element, value in zip(column.elements(), values):
                if value is not None and not (part.prefix == "xhtml" and name in ("type", "title")):
                    detail = f"<{part.name}> cannot have the attribute {split_tag(name)[1]}"
                    self._at(element, "attribute-unknown", detail)
        needs = [
            (name,)
            for name, attribute in part.attributes.items()
            if attribute.required or attribute.fixed
        ]
        for names in (*needs, part.one_of) if part.attributes and part.one_of else needs:
            if not any(all(given.get(name, [None])) for name in names):
                for element in column.elements():
                    if not any(element.get(name) for name in names):
                        detail = f"<{part.name}> needs the attribute {' or '.join(names)}"
                        self._at(element, "element-missing", detail)

    def _values(self, part: Part, label: str, column: Column, texts: list[str]) -> None:
        kind = part.kind
        if kind and not part.fixed and kind.all_conform([t for t in texts if t is not None]):
            return
        faults = {}
        for text in set(texts) - {None}:
            if part.fixed and text != part.fixed:
                detail = f"{label} is '{shown(text)}', and a sitemap's must be '{part.fixed}'"
                faults[text] = "value-refused", detail
            elif kind is None or (kind.conforms(text) and (text.strip() or not part.required)):
                continue
            elif kind.read(text)[1] or part.name in _ENCODING_CHECKED:
                continue  # The reader reports it, or the rule for URLs does.
            elif not text.strip() and part.required:
                faults[text] = "element-missing", f"{label} is empty"
            elif part.name == "video:title":
                faults[text] = "video-title-long", text.strip()
            elif isinstance(kind, Date) and kind.conforms(
                text.strip()[:16] + ":00" + text.strip()[16:]
            ):
                faults[text] = "date-no-seconds", f"{label} '{shown(text)}'"
            else:
                detail = f"{label} is '{shown(text)}', and must be {kind.expected}"
                faults[text] = "value-refused", detail
        for element, text in zip(column.elements(), texts) if faults else ():
            if text in faults:
                self._at(element, *faults[text])

    def _is_surely_in_order(self, part: Part, column: Column) -> bool:
        """Whether counts and a few queries show that `_structure` would find nothing."""
        if column.may_hold_text():
            return False
        children = column.children(self._name_of)
        names = sorted(_known(part, children), key=partial(_rank, part))
        # Every element's children lie between these two sequences.
        fewest = [name for name in names if children[name].in_every_parent()]
        most = [name for name in names for _ in range(children[name].most_in_a_parent())]
        if any(self._sequence(part, fewest)) or any(self._sequence(part, most)):
            return False
        for index, name in enumerate(names):
            for later in (n for n in names[index:] if _rank(part, n) > _rank(part, name)):
                if children[name].may_come_after(children[later]):
                    return False
                if later in fewest and later in _in_order(part):
                    break  # Whatever comes after that one comes after this one too.
        return True

    def _structure(self, part: Part, column: Column) -> None:
        """Most elements have one of a few sequences of children, so each is judged once."""
        verdicts: dict[tuple[object, ...], list[tuple[str, str]]] = {}
        for element in column.elements():
            children = list(element)
            if (tags := tuple([child.tag for child in children])) not in verdicts:
                verdicts[tags] = list(self._sequence(part, [self._name_of(str(t)) for t in tags]))
            for code, detail in verdicts[tags]:
                self._at(element, code, detail)
            if element.text or any([child.tail for child in children]):  # noqa: C419
                text = "".join(filter(None, (element.text, *(child.tail for child in children))))
                if text.strip(_SPACE) or not part.children:
                    self._at(element, "element-text", part.name)

    @staticmethod
    def _sequence(part: Part, names: list[str]) -> Iterator[tuple[str, str]]:
        known = _known(part, names)
        ranks = [_rank(part, name) for name in known]
        for index in range(1, len(known)):
            if ranks[index] < ranks[index - 1]:
                before = (
                    "a foreign element" if known[index - 1] == FOREIGN else f"<{known[index - 1]}>"
                )
                yield "element-order", f"<{known[index]}> must come before {before}"
                break
        counts = Counter(names)
        for name, child in part.children.items():
            if child.required and not counts[name] and name != "loc":
                yield "element-missing", f"<{part.name}> needs <{name}>"
            if 1 < child.most < counts[name]:
                yield "element-count", f"<{part.name}> has more than {child.most:,} of <{name}>"
        if part.children and part.one_of and not any(counts[name] for name in part.one_of):
            yield (
                "element-missing",
                f"<{part.name}> needs " + " or ".join(f"<{n}>" for n in part.one_of),
            )


def _entry_of(element: Element) -> Element:
    return next(element.iterancestors("{*}url"), element)


def _known(part: Part, names: Iterable[str]) -> list[str]:
    return [name for name in names if name in part.children or name == FOREIGN]


@cache
def _in_order(part: Part) -> list[str]:
    """In an entry, the extensions may come in any order, after the protocol's own elements."""
    return [name for name in part.children if part.prefix or ":" not in name]


@cache
def _rank(part: Part, name: str) -> int:
    order = _in_order(part)
    return order.index(name) if name in order else len(order)
