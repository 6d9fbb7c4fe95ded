"""What the engine is told about the formats that it reads. Tag names are in lower case."""

from collections.abc import Callable, Iterable
from typing import Any

from ...model.entries import Record


class Syntax(Record, frozen=True):
    """The tags that give one XML format its outline."""

    #: Makes the `Dialect` that reads the records, from a `Scope` and a `ReadContext`.
    dialect: Callable[..., Any]
    #: The usual prefix of its namespace. Formats with one prefix may be mixed in one document.
    prefix: str
    namespace: str
    root: bytes
    record: bytes
    #: A container between the root and the records.
    inner: bytes = b""
    #: A root that other kinds of XML use too, and which therefore proves nothing.
    shared_root: bytes = b""
    #: The element that holds a record's URL, if one found outside a record stands for a record.
    address: bytes = b""
    #: Whether its fields may quote markup, and its tags are words that other markup uses too.
    #: Such records differ from one another, so they are read one by one and not as columns.
    holds_prose: bool = False
    #: Whether the elements around its records describe the document, and are all parsed.
    has_details: bool = False
    #: Whether one record is a document by itself, and whether URLs may be relative.
    lone_records: bool = False
    relative: bool = False
    #: Where a repair may lose entries inside a record: a verbose pattern, whose one group matches
    #: once for each entry.
    entry_mark: bytes = b""


class FieldNames(Record, frozen=True):
    """What repair must know of the elements inside records."""

    #: A pattern for the elements that hold a URL, and the attributes that do.
    url_elements: str
    url_attributes: frozenset[str]
    #: The fields in which people put raw HTML, and all the fields, without their prefixes.
    prose: frozenset[str]
    fields: frozenset[str]
    #: Elements with a prefix that have the name of prose but hold other elements.
    not_prose: frozenset[str]
    #: The elements that hold only these children.
    children: dict[str, tuple[str, ...]]
    #: A pattern for the tag that a record must have, if it stands outside any root.
    addresses: bytes


class Vocabulary:
    """The syntaxes of all the XML formats, indexed by their tags."""

    def __init__(self, syntaxes: Iterable[Syntax], names: FieldNames) -> None:
        self.names = names
        self.records = {syntax.record: syntax for syntax in syntaxes}
        self.containers = {
            tag: syntax
            for syntax in self.records.values()
            for tag in filter(None, (syntax.root, syntax.inner, syntax.shared_root))
        }
