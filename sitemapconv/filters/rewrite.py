"""Moves URLs from one prefix to another."""

import re
from collections.abc import Iterable
from html import unescape
from typing import Any, TypeVar
from urllib.parse import unquote

from msgspec.structs import astuple, replace

from ..diagnostics.report import Report
from ..errors import OptionError
from ..model import URL_FIELDS, Extra, Record
from ..values.markup import escape_attribute
from ..values.urls import (
    encode_url,
    is_absolute,
    split_origin,
    with_encoded_login,
    without_credentials,
)
from ..wording import counted

R = TypeVar("R", bound=Record)

_HOLDERS = frozenset("images videos alternates enclosures segments extra".split())


class _Rule:
    def __init__(self, old: str, new: str) -> None:
        old, new = with_encoded_login(old), with_encoded_login(new)
        self.old, self.count = without_credentials(old), 0
        for url in (old, new):
            if not is_absolute(url if "://" in url else f"https://{url}") or re.search(
                r"[\s?#]", url
            ):
                raise OptionError(
                    "--rewrite takes the starts of two URLs, such as "
                    f"https://old.example/blog, not '{without_credentials(url)}'"
                )
        self._new = new.rstrip("/")
        self._origins = {
            split_origin(url)[0]
            for url in ([old] if "://" in old else [f"http://{old}", f"https://{old}"])
        }
        path = split_origin(old if "://" in old else f"http://{old}")[1]
        spellings = "|".join(
            map(
                re.escape,
                {path.rstrip("/"), encode_url(path.rstrip("/")), unquote(path.rstrip("/"))},
            )
        )
        spellings = re.sub(r"%[0-9A-Fa-f]{2}", r"(?i:\g<0>)", spellings)
        boundary = "(?=/)" if path.endswith("/") and path != "/" else r"(?=[/?#]|\Z)"
        self._path = re.compile(f"(?:{spellings}){boundary}").match

    def apply(self, origin: str, rest: str) -> str | None:
        if origin not in self._origins or not (match := self._path(rest)):
            return None
        self.count += 1
        scheme = "" if "://" in self._new else origin.partition("//")[0] + "//"
        return scheme + self._new + rest[match.end() :]


class Rewriter:
    """Applies the first rule that matches, at a host or path boundary, to every URL of a record."""

    def __init__(self, rules: Iterable[tuple[str, str]]) -> None:
        self._rules = [_Rule(old, new) for old, new in rules]
        self._plans: dict[type, list[tuple[int, bool]]] = {}

    def url(self, url: str) -> str:
        """One URL."""
        origin, rest = split_origin(url)
        for rule in self._rules:
            if moved := rule.apply(origin, rest):
                return moved
        return url

    def record(self, record: R) -> R:
        """An entry, a feed's details, or a record inside them."""
        if isinstance(record, Extra):
            return replace(record, xml=self._media(record.xml))
        kind = type(record)
        if (plan := self._plans.get(kind)) is None:
            fields = enumerate(kind.__struct_fields__)
            plan = self._plans[kind] = [
                (i, n in _HOLDERS) for i, n in fields if n in URL_FIELDS | _HOLDERS
            ]
        values: list[Any] = list(astuple(record))
        for index, holds in plan:
            if value := values[index]:
                values[index] = tuple(map(self.record, value)) if holds else self.url(value)
        return kind(*values)

    def _media(self, xml: str) -> str:
        """Media RSS that is no image or video, such as audio, is kept as XML."""

        def move(match: re.Match[str]) -> str:
            moved = self.url(url := unescape(match[0]))
            return match[0] if moved == url else escape_attribute(moved)

        return re.sub(r'(?<= url=")[^"]+', move, xml) if "/mrss" in xml else xml

    def conclude(self, report: Report, saw_all: bool) -> None:
        """Say how many URLs moved. A rule that moved none is a mistake."""
        none_moved = self._plans and not any(rule.count for rule in self._rules)
        for index, rule in enumerate(self._rules):
            if (saw_all or none_moved) and not rule.count:
                raise OptionError(
                    f"--rewrite {rule.old} matches no URL; check its scheme, host and path"
                    + ", and that no earlier rule takes its URLs" * bool(index)
                )
            report.notes.append(f"rewrote {counted(rule.count, 'URL')} under {rule.old}")
