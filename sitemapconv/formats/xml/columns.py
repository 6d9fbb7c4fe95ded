"""A parsed batch as columns: all the elements at one path, such as every url/lastmod.

A column finds its children by walking them, unless the `Selector` has filled it in already.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, count, repeat
from operator import ne
from typing import Any

from .parsing import Element

# Gives the name by which a reader knows a tag. Tags with one name share a column.
Namer = Callable[[str], str]

_keys = Element.keys


class Column:
    """The elements of one name whose parents are the rows of another column, in document order."""

    #: The number of elements per parent, if that is the same for all parents; otherwise 0.
    each = 1
    #: For the top of a batch: whether queries have proved that no text stands between records.
    is_selected = False
    #: Where the selector filled it in: the batch's XPath evaluator, and the column's path.
    query: Any = None
    path = ""
    # These are filled in on first use, or beforehand by the selector.
    known_texts: list[str] | None = None
    known_nested: bool | None = None
    known_attributes: dict[str, list[Any]] | None = None
    known_children: "dict[str, Column] | None" = None

    def __init__(
        self, elements: list[Element], owners: list[int] | None = None, parents: int = 1
    ) -> None:
        self.size = len(elements)
        #: The row of each element's parent; None when each parent has exactly one.
        self.owners = owners
        self.parents = parents
        self.tags: list[str] = []
        self.known_elements: list[Element] | Callable[[], list[Element]] = elements

    def elements(self) -> list[Element]:
        """The elements themselves."""
        if callable(self.known_elements):
            self.known_elements = self.known_elements()
        return self.known_elements

    def texts(self) -> list[str]:
        """The text of each element, up to its first child."""
        if self.known_texts is None:
            self.known_texts = [element.text or "" for element in self.elements()]
        return self.known_texts

    def nested(self) -> bool:
        """Whether any element has children."""
        if self.known_nested is None:
            self.known_nested = any(map(len, self.elements()))
        return self.known_nested

    def attributes(self) -> dict[str, list[Any]]:
        """For each attribute that any element has, its values, with None where it is absent."""
        if self.known_attributes is None:
            elements = self.elements()
            if not any(map(_keys, elements)):
                self.known_attributes = {}
            else:
                names = dict.fromkeys(chain.from_iterable(map(_keys, elements)))
                self.known_attributes = _attribute_columns(elements, list(names))
        return self.known_attributes

    def children(self, namer: Namer) -> dict[str, "Column"]:
        """A column for each name among the elements' children."""
        if self.known_children is None:
            self.known_children = self._walk(namer)
        return self.known_children

    def _walk(self, namer: Namer) -> dict[str, "Column"]:
        columns: dict[str, Column] = {}
        lists: dict[Any, Any] = {}
        for row, parent in enumerate(self.elements()):
            for child in parent[:]:  # A slice is quicker to make than an iterator.
                try:
                    elements, owners = lists[child.tag]
                except KeyError:
                    tag = str(child.tag)
                    name = namer(tag)
                    if name not in columns:
                        columns[name] = Column([], [], self.size)
                    column = columns[name]
                    column.tags.append(tag)
                    lists[tag] = column.known_elements, column.owners
                    elements, owners = lists[tag]
                elements.append(child)
                owners.append(row)
        for column in columns.values():
            column.measure()
        return columns

    def measure(self) -> None:
        """Work out `size` and `each`, once the elements and their owners are known."""
        self.size = len(self.elements())
        each, rest = divmod(self.size, self.parents)
        even = (
            each and not rest and (self.parents == 1 or self.owners == evenly(self.parents, each))
        )
        self.each = each if even else 0
        if self.each == 1:
            self.owners = None

    def in_every_parent(self) -> bool:
        """Whether each parent has at least one of the elements."""
        return bool(self.each) or len(set(self.owners or ())) == self.parents

    def most_in_a_parent(self) -> int:
        """The largest number of the elements that any parent has."""
        return self.each or max(Counter(self.owners).values())

    def may_come_after(self, other: "Column") -> bool:
        """False only if it is proven that no element follows a sibling from the other column."""
        step = self.path.rpartition("/")[2]
        return not self.query or bool(self.query(f"count({other.path}/following-sibling::{step})"))

    def may_hold_text(self) -> bool:
        """False only if it is proven that no element has text, even between its children."""
        return not self.query or bool(self.query(f"count({self.path}/text())"))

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

    def grouped(self, values: Sequence[Any]) -> list[tuple[Any, ...]]:
        """Given a value for each element, those that are present for each parent."""
        owners = self.owners
        whole = all(values)
        if whole and self.each:
            # `zip` on one iterator, repeated, cuts the values into tuples of that length.
            return list(zip(*[iter(values)] * self.each))
        if owners is None or not whole:
            owners = [owner for owner, value in zip(owners or count(), values) if value is not None]
            values = [value for value in values if value is not None]
        groups: list[tuple[Any, ...]] = [()] * self.parents
        # `owners` is sorted, so this tests that no parent has more than 16 values. For tuples that
        # short, concatenation is fastest. Longer ones are sliced at bounds found by bisection.
        if all(map(ne, owners, owners[16:])):
            for owner, value in zip(owners, values):
                groups[owner] += (value,)
            return groups
        bounds = list(map(bisect_left, repeat(owners), range(self.parents + 1)))
        return list(map(tuple(values).__getitem__, map(slice, bounds, bounds[1:])))


def evenly(parents: int, each: int) -> list[int]:
    """The owners of a column in which each parent has the same number of elements."""
    return list(range(parents)) if each == 1 else sorted(list(range(parents)) * each)


# Stands for the attributes of a column that has too many different ones to tell apart.
OTHER_ATTRIBUTES = "..."
_MOST_ATTRIBUTES = 40


def _attribute_columns(elements: list[Element], names: list[Any]) -> dict[str, list[Any]]:
    if len(names) <= _MOST_ATTRIBUTES:
        return {name: [element.get(name) for element in elements] for name in names}
    # One column for each of thousands of names would take quadratic time. The ordinary elements
    # have the fewest attributes, so theirs are the names that are kept.
    by_count: list[Any] = sorted((element.keys() for element in elements), key=len)
    ordinary_first = dict.fromkeys(chain.from_iterable(by_count))
    kept = list(ordinary_first)[:_MOST_ATTRIBUTES]
    columns = _attribute_columns(elements, kept)
    known = set(kept)
    columns[OTHER_ATTRIBUTES] = [None if known.issuperset(_keys(e)) else "" for e in elements]
    return columns
