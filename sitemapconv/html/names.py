"""How reports name pages and sources."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from ..model.wording import shown
from ..values.urls import encode_url, split_origin

_ENCODED_LETTERS = re.compile(r"(?:%[89a-f][\da-f])+", re.IGNORECASE)
_PUNYCODE = re.compile(r"(?<![\w-])xn--[a-z\d-]{1,59}(?![\w-])")


def decoded(text: str) -> str:
    """Text whose URLs are in their own script, as a browser's address bar shows them.

    What would be invisible, or is not UTF-8, stays encoded. So does ASCII, as %2F is no slash.
    """
    return _PUNYCODE.sub(_host_label, _ENCODED_LETTERS.sub(_letters, text))


def _letters(match: re.Match[str]) -> str:
    return "".join(
        letter if letter.isprintable() else quote(letter, errors="surrogateescape")
        for letter in unquote(match[0], errors="surrogateescape")
    )


def _host_label(match: re.Match[str]) -> str:
    try:
        label = match[0].encode().decode("idna")
    except UnicodeError:
        return match[0]
    return label if label.isprintable() else match[0]


def href(url: str) -> str | None:
    """A URL as a link may have it, or None if it is no web address."""
    return encode_url(url) if split_origin(url)[0].startswith("http") else None


def short(source: str) -> str:
    """A URL's path, or a file's name: the folders of the analyst's machine are not for clients."""
    origin, rest = split_origin(source)
    if origin:
        return shown(decoded(rest) or "/", 120)
    return shown(source.replace("\\", "/").rpartition("/")[2], 120)


def address(url: str) -> str:
    """A URL in one short line: its host and the last part of its path."""
    host, *folders = url.partition("://")[2].removeprefix("www.").rstrip("/").split("/")
    if len(folders) > 1:
        folders = ["…", folders[-1]]
    return shown(decoded("/".join([host, *folders])), 64)


def listed(words: Iterable[str]) -> str:
    """Words as a sentence lists them: a, b and c."""
    *rest, last = words
    return f"{', '.join(rest)} and {last}" if rest else last


def source_name(source: str) -> str:
    """A whole URL, or a file's name."""
    return shown(decoded(source)) if href(source) else short(source)
