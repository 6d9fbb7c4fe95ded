"""The open root and channel of a document: all that a batch needs in order to parse alone."""

import re

from ...model.namespaces import meant_as, usual_namespace
from ...values.text import escape_attribute
from .syntax import Syntax, Vocabulary

CLOSER = b"</_>"
_MOST_PREFIXES = 100


class Scope:
    """The format, namespaces and base URL in force inside a container."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        syntax: Syntax,
        namespaces: dict[str | None, str],
        own: str,
        base: str | None,
    ) -> None:
        self.vocabulary = vocabulary
        self.syntax = syntax
        self.namespaces = namespaces
        #: The container's namespace. Whatever it is, records may share it.
        self.own = own
        self.base = base
        #: Whether the base comes from an xml:base.
        self.rebased = False
        #: The container's name, as written.
        self.name = b""
        self._opener = b""

    @property
    def opener(self) -> bytes:
        """The start tag around a batch."""
        if not self._opener:
            declared = [
                f' xmlns{":" + prefix if prefix else ""}="{escape_attribute(uri)}"'
                for prefix, uri in self.namespaces.items()
            ]
            self._opener = f"<_{''.join(declared)}>".encode()
        return self._opener

    def declare(self, prefix: str) -> None:
        """Bind a prefix that the document forgot to: a usual one to its usual namespace."""
        if len(self.namespaces) < _MOST_PREFIXES:
            self.namespaces[prefix] = usual_namespace(prefix)
            self._opener = b""

    def is_own(self, namespace: str) -> bool:
        """Whether elements in this namespace are the format's own."""
        return namespace in ("", self.own) or meant_as(namespace) == self.syntax.prefix

    def bounds_a_record(self, name: bytes, attributes: bytes) -> bool:
        """Whether a tag is that of a record or a container of this format."""
        prefix, _, local = name.rpartition(b":")
        if local.lower() in self.vocabulary.containers:
            return self.is_container(self._namespace(prefix, attributes) or "", local)
        return self.is_record(name, attributes)

    def is_container(self, namespace: str, local: bytes) -> bool:
        """Whether an element is a root or a channel of this format."""
        syntax = self.vocabulary.containers.get(local.lower())
        return bool(syntax and syntax.prefix == self.syntax.prefix and self.is_own(namespace))

    def is_record(self, name: bytes, attributes: bytes = b"") -> bool:
        """Whether a start tag opens a record."""
        prefix, _, local = name.rpartition(b":")
        syntax = self.vocabulary.records.get(local.lower())
        if syntax is None or syntax.prefix != self.syntax.prefix:
            return False
        namespace = self._namespace(prefix, attributes)
        return not prefix if namespace is None else self.is_own(namespace)

    def _namespace(self, prefix: bytes, attributes: bytes) -> str | None:
        if b"xmlns" in attributes:
            declaration = b"xmlns:" + re.escape(prefix) if prefix else b"xmlns"
            if found := re.search(rb"""\s%b\s*=\s*["']([^"']*)""" % declaration, attributes):
                return found[1].decode()
        return self.namespaces.get(prefix.decode() or None)
