"""Finds the children of a local index in the index's own folder."""

import os
from urllib.parse import unquote, urlsplit

from ..values.urls import document_key, resolve, split_origin


class LocalChildren:
    """Matches URLs to files. Two different URLs are never the same file."""

    def __init__(self, base_url: str | None) -> None:
        self._base_url = base_url
        #: The real paths of the files that the user named.
        self.named: set[str] = set()
        self._url_of: dict[str, str] = {}

    def find(self, url: str, index: str, root: str) -> str | None:
        """The file for a child of the file `index`. It is never outside the folder `root`."""
        if not (path := _search(url, index, root, self._base_url)):
            return None
        real, key, name = os.path.realpath(path), document_key(url), os.path.basename(path)
        if real in self.named and name == os.path.basename(index):
            # Only the index's very address is the index: /en/sitemap.xml and ?page=2 are not.
            own = resolve(self._base_url or split_origin(key)[0], name)
            if key != document_key(own):
                return None
        return path if self._url_of.setdefault(real, key) == key else None


def _search(url: str, index: str, root: str, base_url: str | None) -> str | None:
    """The URL's path relative to `base_url`, or else the longest tail of it that exists."""
    try:
        parts, base = urlsplit(url), urlsplit(base_url or "")
    except ValueError:
        return None
    path = unquote(parts.path)
    base_path = unquote(base.path).rpartition("/")[0] + "/"
    if base_url and parts.netloc.lower() == base.netloc.lower() and path.startswith(base_path):
        tails = [path.removeprefix(base_path)]
    else:
        segments = path.strip("/").split("/")[-20:]
        tails = ["/".join(segments[start:]) for start in range(len(segments))]
    # sitemap.xml?page=2 is not sitemap.xml; wget saves it with its query.
    endings = [f"?{parts.query}", ""] if parts.query else [""]
    inside = os.path.join(os.path.realpath(root), "")
    for tail in tails:
        for folder in dict.fromkeys((root, os.path.dirname(index))):
            for ending in endings:
                candidate = os.path.join(folder, tail + ending)
                if os.path.isfile(candidate) and os.path.realpath(candidate).startswith(inside):
                    return os.path.normpath(candidate)
    return None
