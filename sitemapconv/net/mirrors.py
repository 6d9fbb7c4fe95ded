"""`mirror`: fetches whatever is under a live address from its preview, a site or a folder."""

import os
from collections.abc import Sequence

from ..model.errors import OptionError
from ..model.wording import option
from ..options import FetchOptions, pairs_of
from ..values.urls import document_key, split_origin, with_encoded_login


class Mirrors:
    """Making them checks the option."""

    def __init__(self, options: FetchOptions) -> None:
        # The longest live address wins.
        pairs = sorted(map(_checked, pairs_of(options["mirror"])), reverse=True)
        self._folders = {live: preview for live, preview in pairs if not _is_http(preview)}
        self._live_prefixes = [live for live, _ in pairs]
        pairs = [pair for pair in pairs if _is_http(pair[1])]
        #: The preview addresses as the user gave them, each with any password.
        self.previews = [preview for _, preview in pairs]
        self._prefixes = [(live, _prefix(preview)) for live, preview in pairs]

    def place_in_folder(self, url: str) -> tuple[str, str] | None:
        """The folder that serves a URL, if one does, and the URL's path within it."""
        for live in self._live_prefixes if self._folders else ():
            if (path := _moved(url, live, "")) is not None:
                return (self._folders[live], path) if live in self._folders else None
        return None

    def preview_address(self, url: str) -> str:
        """Where a URL is really fetched from."""
        for live, preview in self._prefixes:
            if moved := _moved(url, live, preview):
                return moved
        return url

    def live_address(self, url: str, asked: str | None = None) -> str:
        """The URL that one on a preview stands for. Any other comes back as it is.

        For the target of a redirect, `asked` is the live URL that gave it. Only the mirror of that
        URL then counts, since several live addresses may share a preview.
        """
        for live, preview in self._prefixes:
            if asked and _moved(asked, live, preview):
                return _moved(url, preview, live) or url
            if not asked and (moved := _moved(url, preview, live)):
                return moved
        return url


def _checked(pair: Sequence[str | os.PathLike[str]]) -> tuple[str, str]:
    """The live prefix, and the preview's address or the real path of its folder."""
    wanted = f"{option('mirror')} takes pairs of an http or https address and another, or a folder"
    if isinstance(pair, str) or len(pair) != 2:
        raise OptionError(wanted)
    live, preview = (with_encoded_login(os.fspath(part)) for part in pair)
    if not _is_http(live):
        raise OptionError(wanted)
    if _is_http(preview):
        return _prefix(live), preview
    if not os.path.isdir(preview):
        raise OptionError(f"{wanted}; the preview of {_prefix(live)} is neither")
    return _prefix(live), os.path.realpath(preview)


def _is_http(url: str) -> bool:
    return split_origin(url)[0].startswith("http")


def _prefix(url: str) -> str:
    return document_key(url).rstrip("/")


def _moved(url: str, old: str, new: str) -> str | None:
    """The URL under the prefix `new`, if it is under `old`."""
    key = document_key(url)
    rest = key.removeprefix(old)
    return new + rest if rest != key and rest[:1] in ("", "/", "?") else None
