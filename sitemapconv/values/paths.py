"""What the path of a URL says: its section, its slug, and the stems of its words.

A *place* is a host and the first folders below it, less dates and ids, such as example.org/de/blog.
Many URLs share one, so it is cheap to count. A *section* is a place without its host and language.
"""

import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from urllib.parse import unquote

from .dates import MONTHS
from .locales import is_locale

#: A folder that has the form of a language or a country, such as de, us or pt-BR.
CODE = re.compile(r"[a-z]{2}(?:[-_][a-zA-Z]{2,4})?")
#: A number, a date, a hash or a code such as GSE80767, but not a name such as office365.
ID = re.compile(
    r"\d[\d_.-]*|(?=\D*\d)[\da-f-]{12,}|(?![a-z]{3,}\d{1,3}$)(?=\D*\d\D*\d)[a-z\d]{5,}", re.I
)
MONTH_NAME = "|".join(MONTHS).lower()
_MONTH_OR_PAGING = re.compile(rf"/\d{{4}}/(?:{MONTH_NAME})(?=/|$)|/page$")
# These language codes are as often words, or short for a department or a country.
_AMBIGUOUS = frozenset("am an as be ca hr id is it ml my no or os pa ps so to uk".split())
#: How the file name of a web page ends, at the end of each line: .html, or /index.php.
PAGE_ENDING = re.compile(r"(?im)(?:/(?:index|default))?\.(?:[sx]?html?|php|aspx?|jsp|cfm|md)$")
_LETTER = re.compile(r"%[C-F][\dA-F](?:%[89AB][\dA-F]){1,3}|%[\dA-F]{2}|.")
_WORD_ENDING = re.compile(r"(?<=...)(?:ing|ed|e|ation|ion|ate|ie|y)?s?\Z")


def paths_of(urls: Sequence[str]) -> Sequence[str]:
    """Normalised URLs without their query, their fragment and their last slash."""
    joined = "\n".join(urls)
    if "?" in joined or "#" in joined:
        urls = re.sub(r"[?#].*", "", joined).split("\n")
    return list(map(str.rstrip, urls, repeat("/")))


def places(urls: Sequence[str]) -> list[str]:
    """The place of each normalised URL."""
    return places_of(paths_of(urls))


def places_of(paths: Sequence[str]) -> list[str]:
    """The place of each path that `paths_of` gave."""
    return list(map(place_of, folders_of(paths)))


def folders_of(paths: Sequence[str]) -> list[str]:
    """The folder of each path. The home page of a site or of a language is its own folder."""
    folders = [path.rpartition("/")[0] for path in paths]
    if min(map(str.count, set(folders), repeat("/")), default=0) > 2:
        return folders  # Every path is too deep to be a home page.
    return [path if _is_home(path, folder) else folder for path, folder in zip(paths, folders)]


def _is_home(path: str, folder: str) -> bool:
    name = path[len(folder) + 1 :]
    may_be_language = name[2:3] in "-_" and folder.count("/") == 2
    return folder[-1:] == "/" or (may_be_language and is_locale(name))


@lru_cache(maxsize=4096)
def place_of(folder: str) -> str:
    """A folder's host, and those of its parts that say which section it is in."""
    host, slash, path = folder.partition("//")[2].partition("/")
    names = _MONTH_OR_PAGING.sub("", slash + path).split("/")[1:]
    kept = [shortened(name) for name in names[:12] if name and not ID.fullmatch(name)]
    has_code = bool(kept) and kept[0] == names[0] and CODE.fullmatch(kept[0])
    depth = 3 if has_code else 2
    return "/".join([host.rpartition("@")[2], *kept[:depth]])


def shortened(name: str) -> str:
    """The first 100 letters of a part of a normalised path. An encoded letter counts as one."""
    return name if len(name) <= 100 else "".join(_LETTER.findall(name[:1200])[:100])


def code_of(place: str) -> str:
    """The first folder of a place if it has the form of a language, and otherwise ""."""
    first = place.partition("/")[2].partition("/")[0]
    return first if CODE.fullmatch(first) else ""


def likely_language(code: str) -> str | None:
    """The language that a folder's name suggests, unless it is as likely to mean something else."""
    language = code.replace("_", "-").lower()
    return language if is_locale(language) and language not in _AMBIGUOUS else None


def locate(place: str, languages: Mapping[str, str] | None = None) -> tuple[str, str | None, str]:
    """The host, the language and the section, such as /blog/tips/, of a place.

    `languages` gives the folders that are known to be languages. Without it, the name decides.
    """
    host, *folders = place.split("/")
    code = code_of(place)
    language = likely_language(code) if languages is None else languages.get(code)
    if language:
        del folders[0]
    section = "".join(f"/{name}" for name in folders[:2]) + "/"
    return host, language, unquote(section.replace("%2F", "%252F"))


def top_level(section: str) -> str:
    """The first folder of a section: /blog/ for /blog/tips/."""
    return section[: section.find("/", 1) + 1] or "/"


def top_sections(urls: Sequence[str]) -> list[str]:
    """The top-level section of each normalised URL, such as /blog/."""
    return list(map(_top_section_of, folders_of(paths_of(urls))))


def count_top_sections(urls: Sequence[str]) -> Counter[str]:
    """How many of these normalised URLs are in each top-level section."""
    return Counter(top_sections(urls))


@lru_cache(maxsize=4096)
def _top_section_of(folder: str) -> str:
    _, _, section = locate(place_of(folder))
    return top_level(section)


def split_slug(path: str) -> tuple[str, str]:
    """A path's folder and its slug: /blog and tea for /blog/tea/, /blog/tea.html or its index."""
    path = path.rstrip("/")
    if "." in path[-6:]:
        path = PAGE_ENDING.sub("", path)
    folder, _, slug = path.rpartition("/")
    return folder, slug


def singular(word: str) -> str:
    """A key that a lower-case English word shares with its plural. It need not be a real word."""
    if len(word) > 3 and word[-1] == "s" and not word.endswith(("ss", "us", "is", "news")):
        has_long_ending = word.endswith(("sses", "shes", "xes"))
        word = word[:-2] if has_long_ending else word[:-1]
    if len(word) > 4 and word.endswith(("ie", "che", "oe")):
        return word[:-1]
    if len(word) > 3 and word[-1] == "y" and word[-2] not in "aeiou":
        return word[:-1] + "i"
    return word


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """A word without its ending, so that `creating` is `create`, and `boots` is `boot`.

    This also joins words that differ, such as `cook` and `cookie`. `singular` is the strict form.
    """
    return sys.intern(_WORD_ENDING.sub("", word))
