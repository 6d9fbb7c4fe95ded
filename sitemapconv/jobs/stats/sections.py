"""Groups URLs into the sections of a site, in tallies that stay small."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from urllib.parse import unquote

from ...values.dates import MONTHS
from ...values.locales import is_language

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
_MOST_KEYS = 20_000


def paths_of(urls: Sequence[str]) -> Sequence[str]:
    """Normalised URLs without their query, their fragment and their last slash."""
    if "?" in (joined := "\n".join(urls)) or "#" in joined:
        urls = re.sub(r"[?#].*", "", joined).split("\n")
    return list(map(str.rstrip, urls, repeat("/")))


def places(urls: Sequence[str]) -> list[str]:
    """For each normalised URL, its host and the folders that matter. Many URLs share one."""
    return places_of(paths_of(urls))


def places_of(paths: Sequence[str]) -> list[str]:
    """The same, for what `paths_of` gave."""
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
    return folder[-1:] == "/" or (may_be_language and is_language(name.replace("_", "-")))


@lru_cache(maxsize=4096)
def place_of(folder: str) -> str:
    """A folder's host, and those of its parts that say which section it is in."""
    host, *names = _MONTH_OR_PAGING.sub("", folder).split("/")[2:]
    kept = [name[:100] for name in names[:12] if name and not ID.fullmatch(name)]
    has_code = bool(kept) and kept[0] == names[0] and CODE.fullmatch(kept[0])
    return "/".join([host.rpartition("@")[2], *kept[: 3 if has_code else 2]])


def code_of(place: str) -> str:
    """The first folder of a place if it has the form of a language, and otherwise ""."""
    first = place.partition("/")[2].partition("/")[0]
    return first if CODE.fullmatch(first) else ""


def likely_language(code: str) -> str | None:
    """The language that a folder's name suggests, unless it is as likely to mean something else."""
    language = code.replace("_", "-").lower()
    return language if is_language(language) and language not in _AMBIGUOUS else None


def locate(place: str, languages: Mapping[str, str] | None = None) -> tuple[str, str | None, str]:
    """The host, the language and the section, such as /blog/tips/, of a place.

    `languages` gives the folders that are known to be languages. Without it, the name decides.
    """
    host, *folders = place.split("/")
    code = code_of(place)
    language = likely_language(code) if languages is None else languages.get(code)
    section = "".join(f"/{name}" for name in (folders[1:] if language else folders)[:2]) + "/"
    return host, language, unquote(section.replace("%2F", "%252F"))


def top_level(section: str) -> str:
    """/blog/ for /blog/tips/."""
    return section[: section.find("/", 1) + 1] or "/"


def sitemap_section(source: str) -> str:
    """What a sitemap's name says that it lists: "products" for sitemap_products_1.xml."""
    name = re.split(r"[/\\]", source.partition("?")[0].rstrip("/"))[-1].lower()
    words = re.findall(r"[^\W\d_]+", re.sub(r"\.(?:xml|gz|txt|php)\b|site-?maps?|\bwp-", " ", name))
    return "-".join(dict.fromkeys(words))[:60] or "sitemap"


class Tally:
    """Counts by key, with each key's newest time. Past 20,000 keys, the rarest are forgotten."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.newest: dict[str, int] = {}
        #: Whether counts may be too low, and rare keys missing.
        self.approximate = False

    def add(
        self, counts: Iterable[str] | Mapping[str, int], newest: Mapping[str, int] | None = None
    ) -> None:
        """Count keys. A time is any number that grows with it."""
        self.counts.update(counts)
        self.note_times((newest or {}).items())
        if len(self.counts) > _MOST_KEYS:
            self.approximate = True
            self._shrink()

    def note_times(self, times: Iterable[tuple[str, int]]) -> None:
        """Remember the newest time of each key."""
        newest, known = self.newest, self.newest.get
        for key, time in times:
            if time > known(key, 0):
                newest[key] = time

    def _shrink(self) -> None:
        self.counts = Counter(dict(self.counts.most_common(_MOST_KEYS // 4)))
        self.newest = {key: self.newest[key] for key in self.counts if key in self.newest}

    def merge(self, other: "Tally") -> None:
        """Take in another tally."""
        self.add(other.counts, other.newest)
        self.approximate |= other.approximate

    def largest(self, most: int | None = None) -> dict[str, int]:
        """The counts, largest first."""
        return dict(sorted(self.counts.items(), key=lambda item: (-item[1], item[0]))[:most])


class PlaceTally(Tally):
    """Past 20,000 places, the deepest rare ones are counted in the folder above them."""

    def _shrink(self) -> None:
        for depth in (3, 2, 1):
            for place, _ in self.counts.most_common()[_MOST_KEYS // 10 :]:
                if place.count("/") == depth:
                    above, time = place.rpartition("/")[0], self.newest.pop(place, 0)
                    self.counts[above] += self.counts.pop(place)
                    self.newest[above] = max(self.newest.get(above, 0), time)
            if len(self.counts) <= _MOST_KEYS // 2:
                return
        super()._shrink()
