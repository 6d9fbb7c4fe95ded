"""Moves URLs from one prefix to another."""

import re
from collections.abc import Iterable
from html import unescape
from typing import Any, TypeVar
from urllib.parse import unquote

from ..errors import OptionError
from ..model import Record
from ..values.fields import URL_FIELDS, map_fields
from ..values.text import escape_attribute
from ..values.urls import (
    encode_url,
    is_absolute,
    split_origin,
    with_encoded_login,
    without_credentials,
)
from ..wording import counted, option

R = TypeVar("R", bound=Record)

# A foreign element's XML may hold URLs too.
_REWRITTEN = URL_FIELDS | {"xml"}
# A PHP script is left out, as it often has pages below it.
_FILE_NAME = r"(?i)\.(?!php)[a-z]{3,4}\Z"


class _Rule:
    """Replaces a prefix. One that is only a path applies to any host."""

    def __init__(self, old: str, new: str) -> None:
        old, new = with_encoded_login(old), with_encoded_login(new)
        self.old, self.count = without_credentials(old), 0
        for url in (old, new):
            if not is_absolute(_completed(url, "https://a")) or re.search(r"[\s?#]", url):
                raise OptionError(
                    f"{option('rewrite')} takes the starts of two URLs, such as "
                    f"https://old.example/blog or /blog, not '{without_credentials(url)}'"
                )
        self._new = new
        self._origins = {split_origin(_completed(old, f"{s}://a"))[0] for s in ("http", "https")}
        path, new_path = (split_origin(_completed(url, "https://a"))[1] for url in (old, new))
        bare = path.rstrip("/")
        spellings = "|".join(map(re.escape, {bare, encode_url(bare), unquote(bare)}))
        spellings = re.sub(r"%[0-9A-Fa-f]{2}", r"(?i:\g<0>)", spellings)
        slash = "/" if bare and path.endswith("/") else ""
        if re.search(_FILE_NAME, new_path):  # Nothing can be below a file.
            page, below = f"(?:{spellings}){slash or '/?'}", "(?!)"
        else:
            page = f"(?:{spellings}){slash}" if bare else "(?!)"
            below = rf"(?:{spellings})(?=/{'' if slash else r'|[?#]|$'})"
        self._match = re.compile(rf"(?P<page>{page})(?=[?#]|$)|{below}").match

    def apply(self, origin: str, rest: str) -> str | None:
        is_own = origin in self._origins or (origin and self.old.startswith("/"))
        if not is_own or not (match := self._match(rest)):
            return None
        self.count += 1
        # The page that the rule names gets the very URL that the rule gives.
        start = _completed(self._new, origin)
        return (start.rstrip("/") if match["page"] is None else start) + rest[match.end() :]


def _completed(start: str, origin: str) -> str:
    """The start of a URL, with the scheme and the host that it lacks taken from `origin`."""
    if start.startswith("/"):
        return origin + start
    return start if "://" in start else f"{origin.partition('//')[0]}//{start}"


class Rewriter:
    """Applies the first rule that matches, at a host or path boundary, to every URL of a record."""

    def __init__(self, rules: Iterable[tuple[str, str]]) -> None:
        self._rules = [_Rule(old, new) for old, new in rules]
        self._saw_any = False

    def url(self, url: str) -> str:
        """One URL."""
        origin, rest = split_origin(url)
        for rule in self._rules:
            if moved := rule.apply(origin, rest):
                return moved
        return url

    def record(self, record: R) -> R:
        """An entry, a feed's details, or a record inside them."""
        self._saw_any = True
        rewritten: R = map_fields(record, _REWRITTEN, self._field)
        return rewritten

    def _field(self, name: str, value: Any) -> str:
        return self._media(value) if name == "xml" else self.url(value)

    def _media(self, xml: str) -> str:
        """Media RSS that is no image or video, such as audio, is kept as XML."""

        def move(match: re.Match[str]) -> str:
            moved = self.url(url := unescape(match[0]))
            return match[0] if moved == url else escape_attribute(moved)

        return re.sub(r'(?<= url=")[^"]+', move, xml) if "/mrss" in xml else xml

    def notes(self, saw_all: bool) -> list[str]:
        """Say how many URLs moved. A rule that moved none is a mistake, and raises."""
        none_moved = self._saw_any and not any(rule.count for rule in self._rules)
        for index, rule in enumerate(self._rules):
            if (saw_all or none_moved) and not rule.count:
                earlier = ", and that no earlier rule takes its URLs" if index else ""
                raise OptionError(
                    f"{option('rewrite')} {rule.old} matches no URL; "
                    f"check its scheme, host and path{earlier}"
                )
        return [f"rewrote {counted(rule.count, 'URL')} under {rule.old}" for rule in self._rules]
