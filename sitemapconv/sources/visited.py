"""The documents that a source has met, so that each is read once."""

from ..parse.events import Document
from ..values.urls import document_key


def url_key(url: str) -> str:
    """A URL's `document_key`. Most URLs are their own, and are then not held twice."""
    key = document_key(url)
    return url if key == url else key


class Visited:
    """A document's key is its real path, or the `url_key` of its address before or after redirects.

    A source that is read before its turn knows only its own documents. At its turn, it joins them
    with those of the sources before it.
    """

    def __init__(self) -> None:
        self.keys: set[str] = set()
        self._keys_of: dict[int, tuple[str, ...]] = {}
        self._lost: set[str] = set()

    def __contains__(self, key: object) -> bool:
        return key in self.keys

    def add(self, document: Document, *keys: str) -> None:
        """Note that a document is being read."""
        self.keys.update(keys)
        self._keys_of[document.number] = keys

    def is_above(self, key: str, document: Document) -> bool:
        """Whether a key is that of an index which led to a document."""
        return any(key in self._keys_for(index) for index in document.indexes)

    def mark_lost(self, document: Document) -> None:
        """Note that a document was not read in full, and so neither were the indexes above it.

        One that has given pages does not count, as reading it again would give them twice.
        """
        if document.entries and not document.lists_sitemaps:
            return
        for lost in (document, *document.indexes):
            self._lost.update(self._keys_of.get(lost.number, ()))

    def join(self, earlier: set[str]) -> None:
        """Share one set of keys with the sources that came before."""
        earlier.update(self.keys)
        self.keys = earlier

    def give_up_lost(self) -> None:
        """Let a later source try again. Its trust, its headers or its time may differ."""
        self.keys.difference_update(self._lost)

    def _keys_for(self, index: Document) -> tuple[str, ...]:
        return (*self._keys_of.get(index.number, ()), url_key(index.address or ""))
