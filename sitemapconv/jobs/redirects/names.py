"""What a page is called, as words: by the slug of its URL, and by its title."""

import re
import sys
from functools import lru_cache
from unicodedata import normalize
from urllib.parse import unquote

from msgspec import Struct

from ...values.locales import LANGUAGES

EXTENSION = re.compile(r"(?i)(?:/(?:index|default))?\.(?:[sx]?html?|php|aspx?|jsp|cfm|md)\Z")
_OTHER_SCRIPT = r"[^\x00-\xbf\u2000-\u9fff]+"
# A number, a word of camelCase or of another script, or one character of Chinese or Japanese.
_WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[\u3040-\u9fff]|" + _OTHER_SCRIPT)
# A number that is no recent year, and that starts a segment or ends the path.
_NUMBER = r"(?!199\d\b|20[0-3]\d\b)(\d{3,})"
_ID = re.compile(rf"/{_NUMBER}(?![^-_/])|[-_][a-z]?{_NUMBER}\Z")
_LANGUAGE = re.compile(rf"/(?:{'|'.join(LANGUAGES)})(?:[-_][A-Za-z]{{2,4}})?(?![^/])")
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


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """A word without its ending, so that `creating` is `create`, and `boots` is `boot`."""
    return sys.intern(re.sub(r"(?<=...)(?:ing|ed|e|ation|ion|ate|ie|y)?s?\Z", "", word))


@lru_cache(maxsize=1 << 14)
def _folder(path: str) -> Folder:
    segments = list(filter(None, map(_words, path.split("/"))))
    keys = ["*" if words[0].isdigit() and not words[1:] else _key(words) for words in segments]
    stems = tuple(dict.fromkeys(stem(word) for words in segments for word in words))
    language = tuple(segments[0]) if _LANGUAGE.match(path) else ()
    return Folder(tuple(keys), stems, _key(segments[-1]) if segments else "", path, language)


def names_of(page: int, path: str, title: str | None) -> list[Name]:
    """A page's names. The values of a query count as the last segment of the path."""
    path, _, query = path.replace("#", "/").partition("?")
    path = EXTENSION.sub("", path.rstrip("/"))
    if query:
        values = "-".join(sorted(pair.rpartition("=")[2] for pair in query.split("&")))
        # A number needs its name, as `?page=2` is `/page/2`, and `?p=2` is not.
        path += "/" + (query.replace("=", "/") if values.isdigit() else values)
    path = unquote(path)[-3 * _LONGEST :]
    id = max(map("".join, _ID.findall(path)), key=len, default="")
    above, _, slug = path.rpartition("/")
    above = "/".join(above.split("/")[:_DEEPEST])
    if slug == id and above.rpartition("/")[2].count("-") > 1:  # As in /a-long-slug/123.
        above, _, slug = above.rpartition("/")
    folder = _folder(above.replace(f"/{id}", "/0") if id else above)
    names: list[Name] = []
    is_home = not path or bool(_LANGUAGE.fullmatch(path))
    for text in (slug, title) if title and not is_home else (slug,):
        words = _words(text)
        words = [word for word in words if word != id] or words
        key = _key(words) or text
        if not names or key != names[0].key:
            stems = tuple(dict.fromkeys(map(stem, words)))
            names.append(Name(page, folder, hash(text), key, stems, id, bool(names), is_home))
    return names
