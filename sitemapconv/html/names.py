"""How reports name pages and sources."""

from collections.abc import Iterable
from urllib.parse import unquote

from ..model.wording import shown
from ..values.urls import encode_url, split_origin


def href(url: str) -> str | None:
    """A URL as a link may have it, or None if it is no web address."""
    return encode_url(url) if split_origin(url)[0].startswith("http") else None


def short(source: str) -> str:
    """A URL's path, or a file's name: the folders of the analyst's machine are not for clients."""
    origin, rest = split_origin(source)
    return shown(
        unquote(rest) or "/" if origin else source.replace("\\", "/").rpartition("/")[2], 120
    )


def address(url: str) -> str:
    """A URL in one short line: its host and the last part of its path."""
    host, *folders = url.partition("://")[2].removeprefix("www.").rstrip("/").split("/")
    return shown("/".join([host, *(["…"] if folders[1:] else []), *map(unquote, folders[-1:])]), 64)


def listed(words: Iterable[str]) -> str:
    """Words as a sentence lists them: a, b and c."""
    *rest, last = words
    return f"{', '.join(rest)} and {last}" if rest else last


def source_name(source: str) -> str:
    """A whole URL, or a file's name."""
    return shown(source) if href(source) else short(source)
