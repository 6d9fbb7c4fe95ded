"""`mirror`: fetches whatever is under a live address from its preview."""

from ..model.errors import OptionError
from ..model.wording import option
from ..options import FetchOptions, pairs_of
from ..values.urls import document_key, split_origin, with_encoded_login


class Mirrors:
    """Making them checks the option."""

    def __init__(self, options: FetchOptions) -> None:
        pairs = []
        for pair in pairs_of(options["mirror"]):
            urls = [with_encoded_login(url) for url in pair]
            if len(urls) != 2 or not all(split_origin(url)[0].startswith("http") for url in urls):
                raise OptionError(f"{option('mirror')} takes pairs of http or https addresses")
            pairs.append((_prefix(urls[0]), urls[1]))
        pairs.sort(reverse=True)  # The longest live address wins.
        #: The preview addresses as the user gave them, each with any password.
        self.previews = [preview for _, preview in pairs]
        self._prefixes = [(live, _prefix(preview)) for live, preview in pairs]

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


def _prefix(url: str) -> str:
    return document_key(url).rstrip("/")


def _moved(url: str, old: str, new: str) -> str | None:
    """The URL under the prefix `new`, if it is under `old`."""
    key = document_key(url)
    rest = key.removeprefix(old)
    return new + rest if rest != key and rest[:1] in ("", "/", "?") else None
