"""What reading one batch finds. It is gathered on any thread, and reported later, in order."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from copy import copy
from functools import cached_property, lru_cache
from itertools import repeat
from typing import Any, Literal

from lxml import etree

from ...model.diagnostics.problems import EXAMPLES_FOR_EACH_CODE
from ...model.entries import Entry, Extra
from ...model.namespaces import XML_BASE
from ...values.columns import Columns, convert_present, from_columns
from ...values.kinds import Kind, Url, ValueContext
from ...values.text import escape
from ...values.urls import is_absolute, is_encoded, resolve
from ..problem_log import describe
from .columns import Column
from .parsing import Element, split_tag, written_name

# The names that every dialect's `name_of` gives to a record and to a foreign element.
RECORD = "<record>"
FOREIGN = "<foreign>"


class Batch:
    """The entries, problems and losses of one batch. Lines count from the batch's first."""

    def __init__(
        self,
        data: bytes,
        value_context: ValueContext,
        source: str | None,
        wants_every_problem: bool,
    ) -> None:
        self._data = data
        self.value_context = value_context
        self.source = source
        self.entries: list[Entry] = []
        self.lines: list[int] = []
        self.problems: list[tuple[int, str, object]] = []
        self.losses: list[tuple[str, int]] = []
        #: The counts of problems beyond the first few of each code, which are kept in full.
        self.counted_only: dict[str, int] = {}
        self._wants_every_problem = wants_every_problem
        #: How many line breaks the batch holds, if that is known.
        self.line_breaks: int | None = None
        self.tidied = False

    def problem(self, element: Element, code: str, detail: object = "") -> None:
        """Note a problem at an element."""
        self.problems.append((element.sourceline or 1, code, detail))

    def forget(self, kept: int) -> None:
        """Discard what was read, and keep only the first problems."""
        del self.problems[kept:]
        self.losses.clear()
        self.counted_only.clear()

    def value(self, kind: Kind, element: Element, text: str | None, name: str = "") -> Any:
        """Convert a text of an element, noting what is wrong with it."""
        if text is None:
            return None
        if isinstance(kind, Url) and " " in text.strip() and text in element.values():
            text = self._wrapped_attributes.get(text, text)
        value, code = kind.read(text, self.value_context)
        if code in ("url-relative", "url-unresolved", "value-invalid"):
            value, code = kind.read(text, self._context_at(element))
        if code:
            self.problem(element, code, describe(code, name or written_name(element), text))
        return value

    def url(self, kind: Url, element: Element, text: str) -> str | None:
        """As `value`, but quicker for a URL that has no problem."""
        url: str | None = text if is_encoded(text) else self.value(kind, element, text)
        return url

    def values(self, kind: Kind, column: Column, texts: list[Any], name: str = "") -> Sequence[Any]:
        """Convert a text for each element of a column. None stays None."""
        is_whole = texts is column.known_texts
        values = kind.read_clean(texts) if is_whole else convert_present(kind.read_clean, texts)
        if values is not None:
            return values
        if isinstance(kind, Url):
            return [
                text if text is None or is_encoded(text) else self.value(kind, element, text, name)
                for element, text in zip(column.elements(), texts)
            ]
        if self._wants_every_problem:
            return [self.value(kind, e, text, name) for e, text in zip(column.elements(), texts)]
        # A generator usually makes the same mistake in every value, so the path for bad values has
        # to be fast too.
        readings = {
            text: kind.read(text, self.value_context) for text in set(texts) if text is not None
        }
        values, codes = zip(*map(readings.get, texts, repeat((None, None))))
        for code in set(codes) - {None}:
            count = codes.count(code)
            index = -1
            for _ in range(min(count, EXAMPLES_FOR_EACH_CODE)):
                index = codes.index(code, index + 1)
                self.value(kind, column.elements()[index], texts[index], name)
            if (rest := count - EXAMPLES_FOR_EACH_CODE) > 0:
                self.counted_only[code] = self.counted_only.get(code, 0) + rest
        return values

    @cached_property
    def _wrapped_attributes(self) -> dict[str, str]:
        """Attribute values with their line breaks, which an XML parser turns into spaces."""
        from html import unescape

        values = re.findall(rb"""=\s*+("[^"<]*+"|'[^'<]*+')""", self._data)
        wrapped = (v[1:-1].decode() for v in values if re.search(rb"[\t\r\n]", v))
        return {unescape(re.sub(r"\r\n|[\t\r\n]", " ", v)): unescape(v) for v in wrapped}

    def _context_at(self, element: Element) -> ValueContext:
        base = self.value_context.base
        for ancestor in (*reversed(list(element.iterancestors())), element):
            base = with_base(base, ancestor)
        return ValueContext(base, self.value_context.date_order)

    def entries_from(self, columns: Columns, size: int) -> Sequence[Entry | None]:
        """An entry for each row of the columns, or None where it has no URL."""
        entries = from_columns(Entry, columns | {"source": [self.source] * size}, size)
        whole = all(columns.get("loc") or [None])
        return entries if whole else [entry if entry.loc else None for entry in entries]

    def single(self, column: Column) -> None:
        """Note each repetition of an element that should come once."""
        for index in column.repeats():
            element = column.elements()[index]
            self.problem(element, "element-repeated", written_name(element))

    def unknown(self, elements: list[Element]) -> None:
        """Count elements that the model has no place for."""
        names = list(map(written_name, elements))
        counts = Counter(names) if len(set(names)) > 1 else dict.fromkeys(names, len(names))
        self.losses += [(f"<{name}>", count) for name, count in counts.items()]

    def unknown_attributes(self, column: Column, known: Container[str] = ()) -> None:
        """Count a column's attributes, other than the known ones."""
        for name, values in column.attributes().items():
            if name not in known and name != XML_BASE:
                label = f"<{written_name(column.elements()[0])} {split_tag(name)[1]}>"
                self.losses.append((label, len(values) - values.count(None)))

    def unknown_attributes_of(self, element: Element, known: Container[str]) -> None:
        """Count an element's attributes, other than the known ones."""
        for name in element.attrib:
            if name not in known and name != XML_BASE:
                self.losses.append((f"<{written_name(element)} {split_tag(name)[1]}>", 1))


def with_base(base: str | None, element: Element) -> str | None:
    """The base URL inside an element that may have `xml:base`."""
    if (own := element.get(XML_BASE)) is None:
        return base
    resolved = resolve(base, own.strip()) if base else own.strip()
    return resolved if is_absolute(resolved) else base


def as_extra(element: Element, family: Literal["sitemap", "feed"]) -> Extra:
    """A foreign element as text. Copying it sheds the namespaces that it does not use."""
    if len(element) or element.keys():
        xml = etree.tostring(copy(element), encoding="unicode", with_tail=False)
        return Extra(written_name(element), xml, family)
    name, start = _bare_tag(str(element.tag), element.prefix)
    text = element.text
    return Extra(name, f"{start}>{escape(text)}</{name}>" if text else start + "/>", family)


@lru_cache(maxsize=256)
def _bare_tag(tag: str, prefix: str | None) -> tuple[str, str]:
    """An element's written name, and its start tag without the final ">"."""
    namespace, name = split_tag(tag)
    if not prefix:
        return name, f'<{name} xmlns="{escape(namespace)}"'
    return f"{prefix}:{name}", f'<{prefix}:{name} xmlns:{prefix}="{escape(namespace)}"'
