"""Moves URLs by a map, by regular expressions, and from one prefix to another."""

import re
from collections.abc import Sequence
from html import unescape
from typing import Any
from urllib.parse import unquote

from ..model.entries import Entry, FeedInfo
from ..model.errors import OptionError
from ..model.wording import counted, option, shown
from ..options import FilterOptions, UrlMapSource, pairs_of
from ..values.columns import from_columns, to_columns
from ..values.fields import URL_FIELDS, fields_of, map_fields
from ..values.text import escape_attribute
from ..values.urls import (
    encode_url,
    is_absolute,
    split_origin,
    with_encoded_login,
    without_credentials,
)
from .url_map import Move, UrlMap, completed

# A foreign element's XML may hold URLs too.
_REWRITTEN = URL_FIELDS | {"xml"}
# A PHP script is left out, as it often has pages below it.
_FILE_NAME = r"(?i)\.(?!php)[a-z]{3,4}\Z"


class _PrefixRule:
    """Replaces a prefix. One that is only a path applies to any host."""

    def __init__(self, old: str, new: str) -> None:
        old, new = with_encoded_login(old), with_encoded_login(new)
        self.old, self.count = without_credentials(old), 0
        self.name, self.how = f"{option('rewrite')} {self.old}", f"under {self.old}"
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
        self.moves_a_whole_site = not bare and not old.startswith("/")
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
    """Like `completed`, for a prefix: `host/a` lacks only the scheme, and `//a` is a path."""
    if start.startswith("/"):
        return origin + start
    return start if "://" in start else f"{origin.partition('//')[0]}//{start}"


class _PatternRule:
    """Replaces the first match. A pattern that starts with `/` or `^/` sees only the path."""

    def __init__(self, pattern: str, replacement: str) -> None:
        self.name, self.how = f"{option('rewrite_regex')} {pattern}", f"that match {pattern}"
        self.count = 0
        self._is_for_paths = bool(re.match(r"(?:\(\?[a-z]+\))?(?:\^|\\A)?\\?/", pattern))
        self._replacement = re.sub(r"\$(?:(\d)|\{(\w+)\})", r"\\g<\1\2>", replacement)
        try:
            self._pattern = re.compile(pattern)
            self._pattern.sub(self._replacement, "")
        except (re.error, IndexError) as error:
            raise OptionError(f"{self.name} cannot be used: {error}") from None

    def apply(self, origin: str, rest: str) -> str | None:
        text = (rest or "/") if self._is_for_paths else origin + rest
        if not origin or not (match := self._pattern.search(text)):
            return None
        self.count += 1
        new = match.expand(self._replacement)
        moved = ("" if is_absolute(new) else text[: match.start()]) + new + text[match.end() :]
        moved = origin + moved if moved.startswith("/") else moved
        if not is_absolute(moved):
            made = f"'{shown(moved)}' of {shown(origin + rest)}"
            raise OptionError(f"{self.name} makes {made}, which is no URL")
        return moved


class _MapRule:
    """Looks each URL up in a table."""

    def __init__(self, source: UrlMapSource | Sequence[UrlMapSource]) -> None:
        self.map = UrlMap(source)
        self.name, self.how = f"{option('map')} {self.map.name}", f"by {self.map.name}"
        self.count = 0
        self.used: set[Move] = set()

    def apply(self, origin: str, rest: str) -> str | None:
        if not origin or not (move := self.map.find(origin + rest)):
            return None
        self.used.add(move)
        moved = completed(move.new, origin)
        self.count += moved not in ("", origin + rest)
        return moved or None

    def notes(self) -> list[str]:
        notes, name = [], self.map.name
        if unused := [move for move in self.map if move not in self.used]:
            rows = counted(len(unused), "row")
            notes.append(f"{rows} of {name} matched no URL, such as {shown(unused[0].old)}")
        if guesses := sum(move.decision == "open" and bool(move.named) for move in self.used):
            accept = "set its match to given to accept one"
            notes.append(f"left out {counted(guesses, 'likely row')} of {name}; {accept}")
        return notes


class Rewriter:
    """Applies the first rule that matches to every URL of a record: map, pattern, then prefix."""

    def __init__(self, options: FilterOptions) -> None:
        self._map = _MapRule(options["map"]) if options["map"] else None
        patterns = [_PatternRule(old, new) for old, new in pairs_of(options["rewrite_regex"])]
        self._by_page: list[_MapRule | _PatternRule] = [*filter(None, [self._map]), *patterns]
        self._by_prefix = [_PrefixRule(old, new) for old, new in pairs_of(options["rewrite"])]
        self._by_site = [rule for rule in self._by_prefix if rule.moves_a_whole_site]
        self._saw_any = False

    def url(self, url: str) -> str:
        """One URL. A page that has been given a new path still moves with its whole site."""
        origin, rest = split_origin(url)
        by_prefix = self._by_prefix
        for own in self._by_page:
            if moved := own.apply(origin, rest):
                url, by_prefix, (origin, rest) = moved, self._by_site, split_origin(moved)
                break
        for rule in by_prefix:
            if moved := rule.apply(origin, rest):
                return moved
        return url

    @property
    def map(self) -> UrlMap | None:
        """The map that it applies, if there is one."""
        return self._map.map if self._map else None

    def entries(self, entries: list[Entry]) -> list[Entry]:
        """A batch, a column at a time."""
        self._saw_any |= bool(entries)
        columns = to_columns(entries)
        for name, values in columns.items():
            if name == "loc":
                columns[name] = list(map(self.url, values))
            elif fields_of()[name].record:
                columns[name] = [v and map_fields(v, _REWRITTEN, self._field) for v in values]
        return from_columns(Entry, columns, len(entries))

    def feed(self, feed: FeedInfo) -> FeedInfo:
        """A feed's own details."""
        self._saw_any = True
        rewritten: FeedInfo = map_fields(feed, _REWRITTEN, self._field)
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
        rules: list[_MapRule | _PatternRule | _PrefixRule] = [*self._by_page, *self._by_prefix]
        matched = [bool(getattr(rule, "used", rule.count)) for rule in rules]
        for index, rule in enumerate(rules):
            if not matched[index] and (saw_all or (self._saw_any and not any(matched))):
                earlier = ", and that no earlier rule takes its URLs" if index else ""
                raise OptionError(
                    f"{rule.name} matches no URL; check its scheme, host and path{earlier}"
                )
        notes = [f"rewrote {counted(rule.count, 'URL')} {rule.how}" for rule in rules]
        return notes + (self._map.notes() if self._map and saw_all else [])
