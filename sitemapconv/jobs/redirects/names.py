"""What a page is called, as words: by the slug of its URL, and by its title."""

import re
from functools import lru_cache
from unicodedata import normalize
from urllib.parse import unquote

from msgspec import Struct

from ...values.locales import is_locale
from ...values.paths import PAGE_ENDING, stem

_OTHER_SCRIPT = r"[^\x00-\xbf\u2000-\u9fff]+"
# A number, a word of camelCase or of another script, or one character of Chinese or Japanese.
_WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[\u3040-\u9fff]|" + _OTHER_SCRIPT)
# A number that is no recent year, and that starts a segment or ends the path.
_NUMBER = r"(?!199\d\b|20[0-3]\d\b)(\d{3,})"
_ID = re.compile(rf"/{_NUMBER}(?![^-_/])|[-_][a-z]?{_NUMBER}\Z")
# A UUID, or hexadecimal digits that are neither a word nor a number, at the end of a slug.
_HASH = re.compile(
    r"(?<=[^/])[-_]([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?![a-f]+\Z|\d+\Z|[a-f]\d{5}\Z)[0-9a-f]{6,64})\Z"
)
_VERSION = re.compile(r"(?<!\d)\d+(?:\.\d+)+")
# A year that is a folder, or a year and a month anywhere. The day may follow.
_DATE = re.compile(
    r"(?<!\d)(199\d|20[0-3]\d)(?:[-_/]([01]\d)(?:[-_/]([0-3]\d))?(?!\d)|(?<=/....)/)"
)
_LONGEST, _DEEPEST = 300, 16


class Folder(Struct, gc=False):
    """All of a path but its slug. In `path`, every number is `*`, so that dates are one folder."""

    path: tuple[str, ...]
    stems: tuple[str, ...]
    key: str
    text: str
    #: The parts of a first segment such as `de` or `pt-br`.
    language: tuple[str, ...]


class Name(Struct, gc=False):
    """One name of a page. `key` is the same for all the spellings of its words."""

    page: int
    folder: Folder
    #: The hash of the text, as it is spelt.
    spelling: int
    key: str
    stems: tuple[str, ...]
    id: str
    #: The numbers among its words, in their order, without its id and its date.
    numbers: tuple[str, ...]
    #: A number such as `1.10`, which is also the version of `1.10.0`.
    version: str
    #: The year, month and day in its path, as far as they are there.
    date: tuple[str, ...]
    is_title: bool
    #: Whether it is the home page of the site, or of one of its languages.
    is_home: bool

    def all_stems(self) -> set[str]:
        """Its words, and those of its folder."""
        return {*self.stems, *self.folder.stems}


def _words(text: str) -> list[str]:
    if not text.isascii():
        text = re.sub("[\u0300-\u036f’]", "", normalize("NFKD", text)).replace("ß", "ss")
    return " ".join(_WORD.findall(text[:_LONGEST].replace("'", ""))).lower().split()


def _key(words: list[str]) -> str:
    return "".join([word + "." if word.isdigit() else word for word in words])


@lru_cache(maxsize=1 << 14)
def _folder(path: str) -> Folder:
    segments = list(filter(None, map(_words, path.split("/"))))
    keys = ["*" if words[0].isdigit() and not words[1:] else _key(words) for words in segments]
    stems = tuple(dict.fromkeys(stem(word) for words in segments for word in words))
    language = tuple(segments[0]) if split_language(path)[0] else ()
    return Folder(tuple(keys), stems, _key(segments[-1]) if segments else "", path, language)


def _is_language(segment: str) -> bool:
    """Sites also make up regions, as in `en-en` and `en-uk`, so any two letters pass for one."""
    has_region = len(segment) == 5 and segment[2] in "-_" and segment[3:].isalpha()
    return is_locale(segment[:2] if has_region else segment)


def split_language(path: str) -> tuple[str, str]:
    """The language tag that a path starts with, in lower case, and the rest of the path."""
    first = path[1:].partition("/")[0]
    if not _is_language(first):
        return "", path
    return first.lower().replace("_", "-"), path[len(first) + 1 :]


def _plain_path(path: str) -> str:
    """A path without its ending. The values of a query count as its last segment."""
    path, _, query = path.replace("#", "/").partition("?")
    path = PAGE_ENDING.sub("", path.rstrip("/"))
    if query:
        values = "-".join(sorted(pair.rpartition("=")[2] for pair in query.split("&")))
        # A number needs its name, as `?page=2` is `/page/2`, and `?p=2` is not.
        path += "/" + (query.replace("=", "/") if values.isdigit() else values)
    return unquote(path)[-3 * _LONGEST :]


@lru_cache(maxsize=1 << 14)
def _date(parts: tuple[str | None, ...]) -> tuple[str, ...]:
    """The parts that are there. The cache lets all the pages of one day share a tuple."""
    return tuple(filter(None, parts))


def _short_version(version: str) -> str:
    """`1.10.0` is `1.10`, but `1.0` stays as it is."""
    return version.removesuffix(".0") if version.count(".") > 1 else version


def _name(
    page: int, folder: Folder, text: str, id: str, date: tuple[str, ...], is_home: bool
) -> Name:
    words = _words(text)
    words = [word for word in words if word != id] or words
    key = _key(words) or text
    spelling = hash(text)
    version, numbers = "", []
    if "." in key:  # Each number of a key ends with a dot.
        if match := _VERSION.search(text):
            version = _short_version(match[0])
            text = text.replace(match[0], version)
            words = [word for word in _words(text) if word != id]
        undated = _words(_DATE.sub("", text))
        numbers = [word.lstrip("0") or "0" for word in undated if word.isdigit() and word != id]
    stems = tuple(dict.fromkeys(map(stem, words)))
    return Name(
        page, folder, spelling, key, stems, id, tuple(numbers), version, date, False, is_home
    )


def names_of(page: int, path: str, title: str | None) -> list[Name]:
    """A page's names: that of its slug, and that of its title if the two differ."""
    path = _plain_path(path)
    if hashed := _HASH.search(path):
        path, id = path[: hashed.start()], hashed[1]
    else:
        id = max(map("".join, _ID.findall(path)), key=len, default="")
    dated = _DATE.search(path)
    date = _date(dated.groups()) if dated else ()
    above, _, slug = path.rpartition("/")
    above = "/".join(above.split("/")[:_DEEPEST])
    if slug == id and above.rpartition("/")[2].count("-") > 1:  # As in /a-long-slug/123.
        above, _, slug = above.rpartition("/")
    folder = _folder(above.replace(f"/{id}", "/0") if id else above)
    is_home = not path or (not above and _is_language(path[1:]))
    names = [_name(page, folder, slug, id, date, is_home)]
    if title and not is_home:
        by_title = _name(page, folder, title, id, date, is_home)
        by_title.is_title = True
        if by_title.key != names[0].key:
            names.append(by_title)
    return names
