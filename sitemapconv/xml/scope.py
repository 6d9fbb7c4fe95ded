"""The open root and channel of a document: all that a batch needs in order to parse alone."""

import re

from ..formats.namespaces import OFFICIAL, meant_as, usual_namespace
from ..values.markup import escape_attribute

# The format that each container or record stands for, by lower-case local name.
CONTAINERS = {
    b"urlset": "xml",
    b"sitemapindex": "index",
    b"rss": "rss",
    b"rdf": "rss",
    b"channel": "rss",
    b"feed": "atom",
}
RECORDS = {b"url": "xml", b"sitemap": "index", b"item": "rss", b"entry": "atom"}
FAMILY = {"xml": "sitemap", "index": "sitemap", "rss": "rss", "atom": "atom"}

CLOSER = b"</_>"
_MOST_PREFIXES = 100


class Scope:
    """The format, namespaces and base URL in force inside a container."""

    def __init__(
        self, format: str, namespaces: dict[str | None, str], own: str, base: str | None
    ) -> None:
        self.format = format
        #: "sitemap", "rss" or "atom": also the usual prefix of the format's own namespace.
        self.family = FAMILY[format]
        self.namespaces = namespaces
        #: The container's namespace. Whatever it is, records may share it.
        self.own = own
        self.base = base
        #: Whether the base comes from an xml:base.
        self.rebased = False
        #: The container's name, as written.
        self.name = b""
        self.opener = self._opener()

    @classmethod
    def implied(cls, format: str, base: str | None) -> "Scope":
        """The scope of records that have no root."""
        own = "" if format == "rss" else OFFICIAL[FAMILY[format]]
        return cls(format, {None: own}, own, base)

    def _opener(self) -> bytes:
        declared = (
            f' xmlns{":" + prefix if prefix else ""}="{escape_attribute(uri)}"'
            for prefix, uri in self.namespaces.items()
        )
        return f"<_{''.join(declared)}>".encode()

    def declare(self, prefix: str) -> None:
        """Bind a prefix that the document forgot to: a usual one to its usual namespace."""
        if len(self.namespaces) < _MOST_PREFIXES:
            self.namespaces[prefix] = usual_namespace(prefix)
            self.opener = self._opener()

    def is_own(self, namespace: str) -> bool:
        """Whether elements in this namespace are the format's own."""
        return not namespace or namespace == self.own or meant_as(namespace) == self.family

    def bounds_a_record(self, name: bytes, attributes: bytes) -> bool:
        """Whether a tag is that of a record or a container of this format."""
        prefix, _, local = name.rpartition(b":")
        if format := CONTAINERS.get(local.lower()):
            namespace = self.namespaces.get(prefix.decode() or None, "")
            return FAMILY[format] == self.family and self.is_own(namespace)
        return local.lower() in RECORDS and self.is_record(name, attributes)

    def is_record(self, name: bytes, attributes: bytes = b"") -> bool:
        """Whether a start tag opens a record."""
        prefix, _, local = name.rpartition(b":")
        if FAMILY.get(RECORDS.get(local.lower(), "")) != self.family:
            return False
        if b"xmlns" in attributes:
            declaration = b"xmlns:" + re.escape(prefix) if prefix else b"xmlns"
            if found := re.search(rb"""\s%b\s*=\s*["']([^"']*)""" % declaration, attributes):
                return self.is_own(found[1].decode())
        namespace = self.namespaces.get(prefix.decode() or None)
        return not prefix if namespace is None else self.is_own(namespace)
