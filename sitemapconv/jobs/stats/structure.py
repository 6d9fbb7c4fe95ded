"""How a site is built, judged once all of it is counted: languages, sections and URL templates."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from urllib.parse import unquote

from ...values.locales import is_locale
from ...values.paths import ID, MONTH_NAME, code_of, likely_language, shortened
from ...values.tally import Tally
from .page_text import text_of
from .sample import SampledPage
from .words import guess_language

#: The code for a language that cannot be told.
UNKNOWN = "und"
_MOST_FOLDERS = 25
_DEEPEST = 8
_MANY_IDS = 20
# What may follow each part of a date in a path, and what stands for that.
_DATE_PARTS = {
    "{year}": (re.compile(rf"\d\d?|{MONTH_NAME}"), "{month}"),
    "{month}": (re.compile(r"\d\d?"), "{day}"),
}


class Languages:
    """Which folders are languages, and how many pages each language has."""

    def __init__(self, pages: list[SampledPage], tallies: Mapping[str, Tally]) -> None:
        self._sizes: Counter[str] = Counter()
        for place, count in tallies["places"].counts.items():
            self._sizes[code_of(place)] += count
        self._stated: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for key, count in tallies["stated"].counts.items():
            code, _, language = key.partition(" ")
            self._stated[code][language] += count
        self._pages = defaultdict(list)
        code_at = lru_cache(code_of)
        for page in pages:
            self._pages[code_at(page.place)].append(page)
        self._hreflang = tallies["hreflang"].counts
        # The paths in each folder, and how many folders have each.
        self._paths = {
            code: {_path_below(code, page) for page in inside} - {""}
            for code, inside in (self._pages.items() if len(self._pages) > 1 else ())
        }
        self._copies = Counter(path for paths in self._paths.values() for path in paths)
        #: The language of each folder that is one.
        self.folders = {code: found for code in self._sizes if code and (found := self._of(code))}

        outside = [code for code in self._sizes if code not in self.folders]
        self._rest = [page for code in outside for page in self._pages[code]]
        stated = sum((self._stated[code] for code in outside), Counter[str]())
        self._default = max(stated, key=stated.__getitem__, default=None) or _guess(self._rest)
        self.counts = sum(self._stated.values(), Counter[str]())
        for code, size in self._sizes.items():
            self.counts[self.folders.get(code, self._default)] += size - self._stated[code].total()
        # A few pages outside the folders, such as the home page, are no further language.
        if self.counts[UNKNOWN] * 2 < max(self.counts.values(), default=0):
            del self.counts[UNKNOWN]
        self.counts = +self.counts

    def _of(self, code: str) -> str | None:
        """The language of a folder, if there is evidence that it has one of its own."""
        language = code.replace("_", "-").lower()
        for stated, _ in self._stated[code].most_common(1):
            # /us/ is a language if it says en-us, but /it/ is none if it says en.
            return stated if set(language.split("-")) & set(stated.split("-")) else None
        if not is_locale(language):
            return None
        paths = self._paths.get(code, ())
        copied = sum(self._copies[path] > 1 for path in paths)
        is_split_by_codes = self._sizes[""] * 10 <= self._sizes.total()
        has_evidence = (
            language == "en"
            or "-" in language
            or any(linked.partition("-")[0] == language for linked in self._hreflang)
            or (copied * 2 > len(paths) and (copied > 2 or likely_language(code)))
            or (is_split_by_codes and likely_language(code))
            or _guess(self._pages[code]) == language
        )
        return language if has_evidence else None

    def main(self) -> tuple[str, list[SampledPage]]:
        """The site's main language, and its pages less the translations into others."""
        largest = max(self.folders, key=self._sizes.__getitem__, default=None)
        if largest is None or 2 * len(self._rest) >= len(self._pages[largest]):
            return self._default, self._rest
        english = (code for code in self.folders if code[:2] == "en")
        code = next((c for c in english if 2 * self._sizes[c] >= self._sizes[largest]), largest)
        return self.folders[code], self._rest + self._pages[code]


def _path_below(code: str, page: SampledPage) -> str:
    """A page's path without its origin, and without its language folder if it has one."""
    slashes = 4 if code else 3
    return "".join(page.path.split("/", slashes)[slashes:])


def _guess(pages: Sequence[SampledPage]) -> str:
    return guess_language(text_of(pages[:: len(pages) // 2000 + 1]).split()) or UNKNOWN


def templates(pages: Sequence[SampledPage], languages: Mapping[str, str]) -> Tally:
    """Pages by the shape of their path, such as /products/{slug}."""
    shapes: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for page in pages:
        shapes[tuple(page.path.split("/", _DEEPEST + 2)[3:])] += page.weight
    counts: Counter[str] = Counter()

    def walk(template: str, previous: str, paths: list[tuple[str, ...]], depth: int) -> None:
        inner = [path for path in paths if len(path) > depth]
        if len(inner) < len(paths):
            ending = sum(shapes[path] for path in paths if len(path) == depth)
            counts[unquote(template) or "/"] += round(ending)
        if not inner:
            return
        uses: dict[str, int] = {}
        folders: dict[str, int] = {}
        for path in inner:
            name = path[depth]
            uses[name] = uses.get(name, 0) + 1
            if len(path) > depth + 1:
                folders[name] = folders.get(name, 0) + 1
        kinds = {name: _variable(name, previous) for name in uses}
        if len(kinds) > _MANY_IDS:
            kinds |= dict.fromkeys(_shaped_like_ids(kinds), "{id}")
        is_few = sum(kinds[name] == "{slug}" for name in folders) <= _MOST_FOLDERS
        for name, kind in kinds.items():
            if not depth and name in languages:
                kinds[name] = "{language}"
            elif kind.startswith("{slug}"):
                if name in folders:
                    is_fixed = is_few or folders[name] * 50 >= len(paths)
                else:
                    is_fixed = uses[name] > 2 and uses[name] * 5 >= len(paths)
                if is_fixed:
                    kinds[name] = name
        groups = defaultdict(list)
        for path in inner:
            groups[kinds[path[depth]]].append(path)
        for part, group in groups.items():
            walk(f"{template}/{shortened(part)}", part, group, depth + 1)

    walk("", "", list(shapes), 0)
    tally = Tally()
    tally.add(counts)
    return tally


def _shaped_like_ids(kinds: Mapping[str, str]) -> list[str]:
    """Where many names are ids, so is any other word of their length."""
    ids = Counter(len(name) for name, kind in kinds.items() if kind == "{id}")
    lengths = {length for length, number in ids.items() if number > max(len(kinds) / 10, _MANY_IDS)}
    return [name for name in kinds if len(name) in lengths and name.isalnum()] if lengths else []


def _variable(name: str, previous: str) -> str:
    """What stands for a part of a path in a template, unless the part is the same for many."""
    if previous in _DATE_PARTS and _DATE_PARTS[previous][0].fullmatch(name):
        return _DATE_PARTS[previous][1]
    if len(name) == 4 and previous[:1] != "{" and re.fullmatch(r"199\d|20[0-3]\d", name):
        return "{year}"
    stem, _, extension = name.rpartition(".")
    if stem and extension.isalpha() and len(extension) < 5:
        return ("{id}." if ID.fullmatch(stem) else "{slug}.") + extension
    return "{id}" if ID.fullmatch(name) else "{slug}"
