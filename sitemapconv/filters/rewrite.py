"""Moves URLs by a map, by regular expressions, and from one prefix to another."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from html import unescape
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from ..model.entries import Entry, FeedInfo
from ..model.errors import OptionError
from ..model.wording import counted, option, shown
from ..options import FilterOptions, UrlMapSource, pairs_of
from ..parse.events import Event, Listed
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
from .step import Counted, Step
from .url_map import UrlMap, completed

#: The URLs that each rule moved, by its position, and the uses of each row of the map.
Counts = Counter[int | str]
# Under this key are counted the entries and feeds that the rules have seen.
_RECORDS = -1
# A foreign element's XML may hold URLs too.
_REWRITTEN = URL_FIELDS | {"xml"}
# A PHP script is left out, as it often has pages below it.
_FILE_NAME = r"(?i)\.(?!php)[a-z]{3,4}\Z"


class _PrefixRule:
    """Replaces a prefix. One that is only a path applies to any host."""

    def __init__(self, old: str, new: str) -> None:
        old = with_encoded_login(old)
        new = with_encoded_login(new)
        self.old = without_credentials(old)
        self.name = f"{option('rewrite')} {self.old}"
        self.how = f"under {self.old}"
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
        # `page` matches the prefix itself, and `below` the paths under it. (?!) matches nothing.
        if re.search(_FILE_NAME, new_path):  # Nothing can be below a file.
            page = f"(?:{spellings}){slash or '/?'}"
            below = "(?!)"
        else:
            page = f"(?:{spellings}){slash}" if bare else "(?!)"
            below = rf"(?:{spellings})(?=/{'' if slash else r'|[?#]|$'})"
        self._match = re.compile(rf"(?P<page>{page})(?=[?#]|$)|{below}").match

    def apply(self, origin: str, rest: str) -> str | None:
        is_own = origin in self._origins or (origin and self.old.startswith("/"))
        if not is_own or not (match := self._match(rest)):
            return None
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
        self.name = f"{option('rewrite_regex')} {pattern}"
        self.how = f"that match {pattern}"
        self._is_for_paths = bool(re.match(r"(?:\(\?[a-z]+\))?(?:\^|\\A)?\\?/", pattern))
        self._replacement = re.sub(r"\$(?:(\d)|\{(\w+)\})", r"\\g<\1\2>", replacement)
        try:
            self._pattern = re.compile(pattern)
            self._pattern.sub(self._replacement, "")
        except (re.error, IndexError) as error:
            raise OptionError(f"{self.name} cannot be used: {error}") from None

    def apply(self, origin: str, rest: str, counts: Counts) -> str | None:
        text = (rest or "/") if self._is_for_paths else origin + rest
        if not origin or not (match := self._pattern.search(text)):
            return None
        new = match.expand(self._replacement)
        moved = ("" if is_absolute(new) else text[: match.start()]) + new + text[match.end() :]
        moved = origin + moved if moved.startswith("/") else moved
        if not is_absolute(moved):
            made = f"'{shown(moved)}' of {shown(origin + rest)}"
            raise OptionError(f"{self.name} makes {made}, which is no URL")
        return moved


class _MapRule:
    """Looks each URL up in a table. It also counts the uses of each row, by its old URL."""

    def __init__(self, source: UrlMapSource | Sequence[UrlMapSource]) -> None:
        self.map = UrlMap(source)
        self.name = f"{option('map')} {self.map.name}"
        self.how = f"by {self.map.name}"

    def apply(self, origin: str, rest: str, counts: Counts) -> str | None:
        if not origin or not (move := self.map.find(origin + rest)):
            return None
        counts[move.old] += 1
        return completed(move.new, origin) or None

    def has_matched(self, counts: Counts) -> bool:
        return any(move.old in counts for move in self.map)

    def notes(self, counts: Counts) -> list[str]:
        notes = []
        name = self.map.name
        if unused := [move for move in self.map if move.old not in counts]:
            rows = counted(len(unused), "row")
            notes.append(f"{rows} of {name} matched no URL, such as {shown(unused[0].old)}")
        used = (move for move in self.map if move.old in counts)
        if guesses := sum(move.decision == "open" and bool(move.named) for move in used):
            accept = "set its match to given to accept one"
            notes.append(f"left out {counted(guesses, 'likely row')} of {name}; {accept}")
        return notes


class Rewriter(Step):
    """Applies the first rule that matches to every URL of a record: map, pattern, then prefix."""

    keyword = "rewrite"

    def __init__(self, options: FilterOptions) -> None:
        self._map = _MapRule(options["map"]) if options["map"] else None
        by_page: list[_MapRule | _PatternRule] = [self._map] if self._map else []
        by_page += [_PatternRule(old, new) for old, new in pairs_of(options["rewrite_regex"])]
        self._by_page = list(enumerate(by_page))
        prefixes = [_PrefixRule(old, new) for old, new in pairs_of(options["rewrite"])]
        self._by_prefix = list(enumerate(prefixes, len(by_page)))
        self._by_site = [(n, rule) for n, rule in self._by_prefix if rule.moves_a_whole_site]
        self._rules: list[_MapRule | _PatternRule | _PrefixRule] = [*by_page, *prefixes]

    @property
    def map(self) -> UrlMap | None:
        """The map that it applies, if there is one."""
        return self._map.map if self._map else None

    def apply(self, batch: Listed) -> Iterator[Event]:
        counts: Counts = Counter()
        entries = self._entries(counts, batch.entries)
        yield Counted(batch.document, self.keyword, counts)
        yield replace(batch, entries=entries, originals=[entry.loc for entry in batch.entries])

    def url(self, url: str) -> str:
        """One URL, which is not counted."""
        return self._url(Counter(), url)

    def entries(self, entries: list[Entry]) -> list[Entry]:
        """Some entries, which are not counted."""
        return self._entries(Counter(), entries)

    def feed(self, feed: FeedInfo, counts: Counts) -> FeedInfo:
        """A feed's own details."""
        counts[_RECORDS] += 1
        rewritten: FeedInfo = map_fields(feed, _REWRITTEN, partial(self._field, counts))
        return rewritten

    def _url(self, counts: Counts, url: str) -> str:
        """Rewrite one URL. Once a map or a pattern has moved it, only whole-site rules apply."""
        origin, rest = split_origin(url)
        by_prefix = self._by_prefix
        for position, own in self._by_page:
            if moved := own.apply(origin, rest, counts):
                # A row of the map may leave its URL where it is.
                counts[position] += own is not self._map or moved != origin + rest
                url = moved
                by_prefix = self._by_site
                origin, rest = split_origin(moved)
                break
        for position, rule in by_prefix:
            if moved := rule.apply(origin, rest):
                counts[position] += 1
                return moved
        return url

    def _entries(self, counts: Counts, entries: list[Entry]) -> list[Entry]:
        counts[_RECORDS] += len(entries)
        columns = to_columns(entries)
        field = partial(self._field, counts)
        for name, values in columns.items():
            if name == "loc":
                columns[name] = list(map(partial(self._url, counts), values))
            elif fields_of()[name].record:
                columns[name] = [v and map_fields(v, _REWRITTEN, field) for v in values]
        return from_columns(Entry, columns, len(entries))

    def _field(self, counts: Counts, name: str, value: Any) -> str:
        return self._media(counts, value) if name == "xml" else self._url(counts, value)

    def _media(self, counts: Counts, xml: str) -> str:
        """Rewrite the URLs in Media RSS that is kept as XML, such as that of audio."""

        def move(match: re.Match[str]) -> str:
            url = unescape(match[0])
            moved = self._url(counts, url)
            return match[0] if moved == url else escape_attribute(moved)

        return re.sub(r'(?<= url=")[^"]+', move, xml) if "/mrss" in xml else xml

    def notes(self, counts: Counts, saw_all: bool) -> list[str]:
        """Say how many URLs moved. A rule that matched none is a mistake, and raises."""
        matched = [bool(counts[position]) for position in range(len(self._rules))]
        if self._map:
            matched[0] = self._map.has_matched(counts)
        is_sure = saw_all or (counts[_RECORDS] and not any(matched))
        notes = []
        for position, rule in enumerate(self._rules):
            if is_sure and not matched[position]:
                earlier = ", and that no earlier rule takes its URLs" if position else ""
                raise OptionError(
                    f"{rule.name} matches no URL; check its scheme, host and path{earlier}"
                )
            notes.append(f"rewrote {counted(counts[position], 'URL')} {rule.how}")
        return notes + (self._map.notes(counts) if self._map and saw_all else [])
