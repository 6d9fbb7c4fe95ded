"""Notices pages that are listed twice."""

import re
from collections.abc import Iterator, Sequence

from ..events import Document
from ..limits import MAX_URLS
from ..model import Entry
from ..values.seen import Seen


class Listings:
    """The pages of some documents, which are read one after another."""

    def __init__(self) -> None:
        # A page may be in an ordinary sitemap, and again in a news, a video and an image sitemap.
        self._by_kind = {"": Seen()}
        self._with_fragment = Seen()
        self._document = -1
        self._in_document: set[int] = set()

    def __contains__(self, key: str) -> bool:
        return any(key in seen for seen in self._by_kind.values())

    def repeated(
        self, document: Document, entries: Sequence[Entry], keys: Sequence[str], are_rich: bool
    ) -> list[int]:
        """Add entries, by their normalised URLs, and give the positions of the duplicates."""
        if document.number != self._document or len(self._in_document) > MAX_URLS:
            self._document, self._in_document = document.number, set()
        own, hashes = self._in_document, list(map(hash, keys))
        if not are_rich and own.isdisjoint(hashes):
            own.update(hashes)
            return self._by_kind[""].add_all(keys)
        # Ordinary sitemaps often have images too. Only its name tells an image sitemap from those.
        name = re.split(r"[/\\]", (document.source or "").lower())[-1]
        found, groups = set(), dict[str, list[int]]()
        for index, (entry, digest) in enumerate(zip(entries, hashes)):
            kind = "news" if entry.news else "video" if entry.videos else entry.images and "image"
            kind = f"{kind} by name" if kind and kind in name else kind or ""
            groups.setdefault(kind, []).append(index)
            if digest in own:
                found.add(index)
            own.add(digest)
        for kind, group in groups.items():
            seen = self._by_kind.setdefault(kind, Seen())
            found.update(group[at] for at in seen.add_all([keys[index] for index in group]))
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
