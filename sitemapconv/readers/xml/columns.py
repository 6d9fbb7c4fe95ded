"""A parsed batch as columns: all the elements at one path, such as every url/lastmod.

The first batches of a document are walked element by element, which copes with anything and
teaches a `Shape`. Later batches are selected by that shape with a few XPath queries. A count
of all elements and attributes proves that the selection missed nothing; otherwise the batch is
walked after all. Readers see the same `Column` either way.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import chain, count, repeat
from typing import Any

from lxml import etree

from ...core.markup import Element, split_tag

# Gives the name by which a reader knows a tag. Tags with one name share a column.
Namer = Callable[[str], str]

_MOST_PATHS = 80
_keys = Element.keys
_parent = Element.getparent


class Column:
    """The elements of one name whose parents are the rows of another column, in document order."""

    __slots__ = (
        "_attributes",
        "_children",
        "_elements",
        "_nested",
        "_texts",
        "owners",
        "parents",
        "size",
        "tags",
    )

    def __init__(
        self, elements: list[Element], owners: list[int] | None = None, parents: int = 1
    ) -> None:
        self.size = len(elements)
        #: The row of each element's parent; None when each parent has exactly one.
        self.owners = owners
        self.parents = parents
        self.tags: list[str] = []
        self._elements: list[Element] | Callable[[], list[Element]] = elements
        self._texts: list[str] | None = None
        self._nested: bool | None = None
        self._attributes: dict[str, list[Any]] | None = None
        self._children: dict[str, Column] | None = None

    def elements(self) -> list[Element]:
        """The elements themselves."""
        if callable(self._elements):
            self._elements = self._elements()
        return self._elements

    def texts(self) -> list[str]:
        """The text of each element, up to its first child."""
        if self._texts is None:
            self._texts = [element.text or "" for element in self.elements()]
        return self._texts

    def nested(self) -> bool:
        """Whether any element has children."""
        if self._nested is None:
            self._nested = any(map(len, self.elements()))
        return self._nested

    def attributes(self) -> dict[str, list[Any]]:
        """For each attribute that any element has, its values, with None where it is absent."""
        if self._attributes is None:
            elements = self.elements()
            if not any(map(_keys, elements)):
                self._attributes = {}
            else:
                names = dict.fromkeys(chain.from_iterable(map(_keys, elements)))
                self._attributes = _attribute_columns(elements, list(names))
        return self._attributes

    def children(self, namer: Namer) -> dict[str, "Column"]:
        """A column for each name among the elements' children."""
        if self._children is None:
            self._children = self._walk(namer)
        return self._children

    def _walk(self, namer: Namer) -> dict[str, "Column"]:
        columns: dict[str, Column] = {}
        lists: dict[Any, Any] = {}
        found: Any
        for row, parent in enumerate(self.elements()):
            for child in parent:
                if (found := lists.get(tag := child.tag)) is None:
                    if (column := columns.get(name := namer(str(tag)))) is None:
                        column = columns[name] = Column([], [], self.size)
                    column.tags.append(str(tag))
                    found = lists[tag] = (column._elements, column.owners)
                found[0].append(child)
                found[1].append(row)
        for column in columns.values():
            column._settle()
        return columns

    def _settle(self) -> None:
        self.size = len(self.elements())
        if self.size == self.parents and self.owners == list(range(self.size)):
            self.owners = None

    def repeats(self) -> list[int]:
        """The elements that follow another of the same parent."""
        owners = self.owners
        if owners is None or len(set(owners)) == self.size:
            return []
        return [i for i in range(1, self.size) if owners[i] == owners[i - 1]]

    def first(self, values: Sequence[Any], absent: Any = None) -> Sequence[Any]:
        """Given a value for each element, the first that is present for each parent."""
        if self.owners is None:
            return values
        spread = [absent] * self.parents
        for owner, value in zip(reversed(self.owners), reversed(values)):
            if value is not None:
                spread[owner] = value
        return spread

    def families(self) -> list[list[Element]]:
        """The elements of each parent."""
        families: list[list[Element]] = [[] for _ in range(self.parents)]
        for owner, element in zip(self.owners or count(), self.elements()):
            families[owner].append(element)
        return families

    def grouped(self, values: Sequence[Any]) -> list[tuple[Any, ...]]:
        """Given a value for each element, those that are present for each parent."""
        owners = self.owners
        if owners is None:
            return [() if value is None else (value,) for value in values]
        if not all(values):
            owners = [owner for owner, value in zip(owners, values) if value is not None]
            values = [value for value in values if value is not None]
        bounds = list(map(bisect_left, repeat(owners), range(self.parents + 1)))
        return list(map(tuple(values).__getitem__, map(slice, bounds, bounds[1:])))


# Stands for the attributes of a column that has too many different ones to tell apart.
OTHER_ATTRIBUTES = "..."
_MOST_ATTRIBUTES = 40


def _attribute_columns(elements: list[Element], names: list[Any]) -> dict[str, list[Any]]:
    if len(names) <= _MOST_ATTRIBUTES:
        return {name: [element.get(name) for element in elements] for name in names}
    # One column for each of thousands of names would take quadratic time.
    kept = {name for name in names if split_tag(name)[1] in _MEANINGFUL}
    kept = set(sorted(kept, key=len)[:_MOST_ATTRIBUTES])
    columns = _attribute_columns(elements, list(kept))
    columns[OTHER_ATTRIBUTES] = [None if kept.issuperset(_keys(e)) else "" for e in elements]
    return columns


_MEANINGFUL = frozenset(
    "about allow_embed autoplay base currency duration href hreflang info isPermaLink lang length "
    "media mode rel relationship resolution src term title type url".split()
)


class Shape:
    """The paths that a document's batches have had so far."""

    def __init__(self, tag: str = "", step: str = "") -> None:
        self.tag = tag
        self.step = step
        self.children: dict[str, Shape] = {}
        self.attributes: dict[str, str] = {}
        self.regular = True
        self.has_text = False
        #: The reader takes these elements whole, with whatever is inside them.
        self.opaque = False


class Selector:
    """Gives the columns of each batch of one document. Two threads may use it at once."""

    def __init__(self) -> None:
        self._shape: Shape | None = None
        self._prefixes: dict[str, str] = {}
        self._numbers = count()
        #: Whether a batch has been walked, so that others can be read side by side.
        self.tried = False
        self._paths = 0

    def select(self, root: Element) -> Column | None:
        """The batch's columns, if it has no path that is not known yet."""
        if (shape := self._shape) is None:
            return None
        namespaces = {prefix: uri for uri, prefix in list(self._prefixes.items())}
        query = etree.XPathElementEvaluator(
            root, namespaces=namespaces, regexp=False, smart_strings=False
        )
        top, found = Column([root]), [0, 0]
        try:
            _select_children(top, shape, "", query, found)
        except etree.XPathEvalError:  # The other thread has just learnt a new namespace.
            return None
        whole = found == [query("count(descendant::*)"), query("count(descendant::*/@*)")]
        return top if whole else None

    def learn(self, top: Column) -> None:
        """Remember the paths of a walked batch, after the reader has been through it."""
        shape, self.tried = self._shape or Shape(), True
        if self._learn(top, shape):
            self._shape = shape
        else:
            self._shape, self._paths = None, 0

    def _learn(self, column: Column, shape: Shape) -> bool:
        for name, child in (column._children or {}).items():
            if (inner := shape.children.get(name)) is None:
                self._paths += 1
                inner = Shape(child.tags[0], self._step(child.tags[0]))
            if child.tags != [inner.tag] or not inner.step or self._paths > _MOST_PATHS:
                return False
            inner.opaque |= child._children is None and child.nested()
            inner.has_text |= child._texts is not None
            inner.regular &= child.owners is None and all(child._texts or ())
            steps = {name: self._step(name) for name in child.attributes()}
            inner.attributes = inner.attributes | steps
            if (
                not all(steps.values())
                or len(inner.attributes) > 12
                or not self._learn(child, inner)
            ):
                return False
            shape.children = shape.children | {name: inner}
        return True

    def _step(self, tag: str) -> str:
        """The XPath name test for a tag, or "" if it is too odd to have one."""
        namespace, name = split_tag(tag)
        if (
            not re.fullmatch(r"[A-Za-z_][\w-]*", name, re.ASCII)
            or len(self._prefixes) > _MOST_PATHS
        ):
            return ""
        if not namespace:
            return name
        return f"{self._prefixes.setdefault(namespace, f'n{next(self._numbers)}')}:{name}"


def _select_children(parent: Column, shape: Shape, path: str, query: Any, found: list[int]) -> None:
    """Fill in `parent`'s children, adding to `found` the elements and attributes accounted for."""
    parent._children = {}
    for name, inner in shape.children.items():
        here = path + inner.step
        column = _select(parent, inner, here, query)
        if not column.size:
            continue
        parent._children[name] = column
        found[0] += column.size
        column._attributes = {}
        for attribute, step in inner.attributes.items():
            if values := query(f"{here}/@{step}"):
                found[1] += len(values)
                if len(values) != column.size:
                    values = [element.get(attribute) for element in column.elements()]
                column._attributes[attribute] = values
        if inner.opaque:
            found[0] += query(f"count({here}/descendant::*)")
            found[1] += query(f"count({here}/descendant::*/@*)")
        else:
            _select_children(column, inner, here + "/", query, found)
    parent._nested = bool(parent._children)


def _select(parent: Column, shape: Shape, path: str, query: Any) -> Column:
    column = Column([], None, parent.size)
    column.tags.append(shape.tag)
    if shape.regular:
        # [1] gives at most one for each parent, so equal lengths do prove alignment. A second
        # element is left unaccounted for, and fails the batch's count.
        texts = query(f"{path}[1]/text()[1]") if shape.has_text and not shape.opaque else None
        if parent.size == (query(f"count({path}[1])") if texts is None else len(texts)):
            column.size, column._texts = parent.size, texts
            column._elements = lambda: query(path)
            return column
    column._elements = elements = query(path)
    if parent.size == 1:
        column.owners = [0] * len(elements)
    elif elements:
        rows = dict(zip(parent.elements(), count()))
        column.owners = list(map(rows.__getitem__, map(_parent, elements)))  # type: ignore[arg-type]
    column._settle()
    return column
