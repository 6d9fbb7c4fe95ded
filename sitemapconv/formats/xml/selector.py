"""Fills a batch's columns with a few XPath queries, in place of a walk over its elements.

The first batch of a document is walked, which copes with anything and teaches a `Shape`. Later
batches are selected by that shape. A count of all elements and attributes proves that the
selection missed nothing; otherwise the batch is walked after all, and teaches more.
"""

import re
from itertools import count
from typing import Any

from lxml import etree

from .columns import Column, evenly
from .parsing import Element, split_tag

_MOST_PATHS = 80
_parent = Element.getparent


def _is_plain_name(name: str) -> bool:
    """Whether a name can stand in a query. XPath refuses some that XML allows."""
    return bool(re.fullmatch(r"[A-Za-z_][\w-]{0,99}", name, re.ASCII))


class Shape:
    """The paths that a document's batches have had so far."""

    def __init__(self, tag: str = "", step: str = "") -> None:
        self.tag = tag
        self.step = step
        self.children: dict[str, Shape] = {}
        self.attributes: dict[str, str] = {}
        #: The number of these elements per parent if it never varied, 0 if it did, and None before
        #: the first batch.
        self.each: int | None = None
        #: Attributes that had one value throughout, such as rel. They are counted, not fetched.
        self.constants: dict[str, str] = {}
        self.has_text = False
        #: The reader takes these elements whole, with whatever is inside them.
        self.opaque = False


class _Totals:
    """How many elements and attributes the queries have accounted for. XPath counts in floats."""

    def __init__(self) -> None:
        self.elements: float = 0
        self.attributes: float = 0


class Selector:
    """Gives the columns of each batch of one document. Two threads may use it at once."""

    def __init__(self) -> None:
        self._shape: Shape | None = None
        self._prefixes: dict[str, str] = {}
        self._numbers = count()
        #: Whether a batch has been walked, so that others can be read side by side.
        self.has_learnt = False
        self._paths = 0

    def select(self, root: Element, has_attributes: bool) -> Column | None:
        """The batch's columns, if it has no path that is not known yet, and no stray text."""
        if (shape := self._shape) is None:
            return None
        namespaces = {prefix: uri for uri, prefix in list(self._prefixes.items())}
        query = etree.XPathElementEvaluator(
            root, namespaces=namespaces, regexp=False, smart_strings=False
        )
        top = Column([root])
        top.query = query
        top.is_selected = True
        found = _Totals()
        try:
            _select_children(top, shape, "", query, found)
        except etree.XPathEvalError:  # The other thread has just learnt a new namespace.
            return None
        # After each query a thread must wait for the GIL, so these tests are joined into one query.
        proof = f"count(descendant::*) = {found.elements:.0f} and not(text()[normalize-space()])"
        if has_attributes:
            proof += f" and count(descendant::*/@*) = {found.attributes:.0f}"
        return top if query(proof) else None

    def learn(self, top: Column) -> None:
        """Remember the paths of a walked batch, after the reader has been through it."""
        shape = self._shape or Shape()
        self.has_learnt = True
        if self._learn(top, shape):
            self._shape = shape
        else:
            self._shape = None
            self._paths = 0

    def _learn(self, column: Column, shape: Shape) -> bool:
        for name, child in (column.known_children or {}).items():
            if (inner := shape.children.get(name)) is None:
                self._paths += 1
                inner = Shape(child.tags[0], self._step(child.tags[0]))
            if child.tags != [inner.tag] or not inner.step or self._paths > _MOST_PATHS:
                return False
            inner.opaque |= child.known_children is None and child.nested()
            inner.has_text |= child.known_texts is not None
            even = child.each if all(child.known_texts or ()) else 0
            inner.each = even if inner.each in (None, even) else 0
            steps = {name: self._step(name) for name in child.attributes()}
            inner.attributes = inner.attributes | steps
            inner.constants = {
                attribute: values[0]
                for attribute, values in child.attributes().items()
                if len(values) > 1 and len(set(values)) == 1
            }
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
        if not _is_plain_name(name) or len(self._prefixes) > _MOST_PATHS:
            return ""
        if not namespace:
            return name
        prefix = self._prefixes.setdefault(namespace, f"n{next(self._numbers)}")
        return f"{prefix}:{name}"


def _select_children(parent: Column, shape: Shape, path: str, query: Any, found: _Totals) -> None:
    """Fill in `parent`'s children, adding to `found` the elements and attributes accounted for."""
    parent.known_children = {}
    for name, inner in shape.children.items():
        here = path + inner.step
        column = _select(parent, inner, here, query)
        if not column.size:
            continue
        parent.known_children[name] = column
        column.query = query
        column.path = here
        found.elements += column.size
        column.known_attributes = {}
        for attribute, step in inner.attributes.items():
            constant = inner.constants.get(attribute)
            if constant and column.size == query(f"count({here}/@{step}[.=$v])", v=constant):
                found.attributes += column.size
                column.known_attributes[attribute] = [constant] * column.size
            elif values := query(f"{here}/@{step}"):
                found.attributes += len(values)
                if len(values) != column.size:
                    values = [element.get(attribute) for element in column.elements()]
                column.known_attributes[attribute] = values
        if inner.opaque:
            found.elements += query(f"count({here}/descendant::*)")
            found.attributes += query(f"count({here}/descendant::*/@*)")
        else:
            # Where the root has no other children, their name need not be tested again.
            is_all = not path and column.size == len(parent.elements()[0])
            _select_children(column, inner, "*/" if is_all else here + "/", query, found)
    parent.known_nested = bool(parent.known_children)


def _select(parent: Column, shape: Shape, path: str, query: Any) -> Column:
    column = Column([], None, parent.size)
    column.tags.append(shape.tag)
    if parent.size == 1 and not shape.has_text:  # Usually the records. Counting is cheaper.
        column.size = int(query(f"count({path})"))
        column.each = column.size
        column.owners = None if column.size == 1 else [0] * column.size
        column.known_elements = lambda: query(path)
        return column
    each = shape.each or 0
    if each > 1 and not shape.has_text:
        if parent.size == query(f"count({path}[{each}])"):
            column.size = parent.size * each
            column.each = each
            column.owners = evenly(parent.size, each)
            column.known_elements = lambda: query(path)
            return column
    elif each == 1:
        # [1] gives at most one for each parent, so equal lengths do prove alignment. One more
        # element than expected is left unaccounted for, and fails the batch's count.
        texts = query(f"{path}[1]/text()[1]") if shape.has_text and not shape.opaque else None
        if parent.size == (query(f"count({path}[1])") if texts is None else len(texts)):
            column.size = parent.size
            column.known_texts = texts
            column.known_elements = lambda: query(path)
            return column
    elements = query(path)
    column.known_elements = elements
    if elements:
        rows = dict(zip(parent.elements(), count()))
        column.owners = list(map(rows.__getitem__, map(_parent, elements)))  # type: ignore[arg-type]
    column.measure()
    return column
