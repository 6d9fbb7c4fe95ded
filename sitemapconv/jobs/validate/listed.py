"""Notices pages that are listed twice."""

import re
from collections.abc import Iterator, Sequence
from operator import add

from ...model.entries import Entry
from ...model.limits import MAX_URLS
from ...parse.events import Document
from ...values.seen import Seen


def _kind(entry: Entry) -> str:
    return "news" if entry.news else "video" if entry.videos else "image" if entry.images else ""


class Listings:
    """The pages of some documents, which are read one after another."""

    def __init__(self) -> None:
        # A page may be in an ordinary sitemap, and again in a news, a video and an image sitemap.
        # Its URL is kept after the kind of sitemap.
        self.seen, self._kinds = Seen(), {""}
        self._with_fragment = Seen()
        self._document = -1
        self._in_document: set[int] = set()

    def __contains__(self, key: str) -> bool:
        return any(kind + key in self.seen for kind in self._kinds)

    def repeated(
        self, document: Document, entries: Sequence[Entry], keys: Sequence[str], are_rich: bool
    ) -> list[int]:
        """Add entries, by their normalised URLs, and give the positions of the duplicates."""
        if document.number != self._document or len(self._in_document) > MAX_URLS:
            self._document, self._in_document = document.number, set()
        own, hashes = self._in_document, list(map(hash, keys))
        if not are_rich and own.isdisjoint(hashes):
            own.update(hashes)
            return self.seen.add_all(keys)
        # Ordinary sitemaps often have images too. Only its name tells an image sitemap from those.
        name = re.split(r"[/\\]", (document.source or "").lower())[-1]
        kinds = [kind + "s" if kind and kind in name else kind for kind in map(_kind, entries)]
        self._kinds.update(kinds)
        found = set(self.seen.add_all(list(map(add, kinds, keys))))
        for index, digest in enumerate(hashes):
            if digest in own:
                found.add(index)
            own.add(digest)
        return sorted(found)

    def differing_by_fragment(self, keys: Sequence[str]) -> Iterator[int]:
        """The positions of the added URLs that are another listed one but for the fragment."""
        if self._with_fragment.count or "#" in "".join(keys):
            plain = set(keys)
            for index, key in enumerate(keys):
                page, mark, _ = key.partition("#")
                if not mark:
                    yield from [index] if page in self._with_fragment else ()
                elif page in plain or page in self or self._with_fragment.add_all([page]):
                    yield index
