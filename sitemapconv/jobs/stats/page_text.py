"""The text that a sitemap gives for each page, and the pages that are no article of their own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from urllib.parse import unquote

from ...values.paths import CODE, ID, split_slug
from . import english
from . import words as w
from .sample import SampledPage

#: The URL of a tag, a category, an author or a numbered page of a list.
LISTING = re.compile(
    r"/(?:(?:tags?|tagged|[a-z]+[-_]tag|category|categories|authors?|label)/|page[/-]?\d+\b)"
    r"|[?&](?:paged?|tag)="
)
# A folder such as v2, 4.x, release-1.18 or latest.
_VERSION = re.compile(
    r"/(v\d+(?:[._]\w+)*|(?:[a-z]+-)*v?\d{1,3}(?:\.(?:\d+|x))+(?:-\w+)?"
    r"|latest|stable|current|next|nightly|master)/"
)
_CURRENT = ("", "latest", "stable", "current")
# The number that puts a page of documentation in its place, as in 02concepts.
_ORDER = re.compile(r"\d\d(?=[A-Za-z]{3,}\d?(?:$|[\W_]))")
_CAMEL_CASE = re.compile(r"(?=[A-Z])(?:(?<=[A-Za-z][a-z])(?=.[A-Za-z])|(?<=[A-Z]{2})(?=.[a-z]{2}))")
_PRODUCT_NAME = re.compile(r"(?<![A-Za-z])[A-Z][a-z]+[A-Z][A-Za-z]+")
_TRADEMARK = re.compile(r"(?<!\w)(\w+)[™®]")
_DASH = re.compile(" [-|–—·] ")
# The ending of a file that is no web page, such as .pdf.
_EXTENSION = re.compile(r"\.[a-z]{3,4}$")
_LONGEST_NAME = 200
# Folders sort pages by subject where at least so many stand side by side.
_FEWEST_SUBJECTS = 3
_MOST_FOLDERS = 5000


def readable(name: str) -> str:
    """A segment of a path as text: "Quick Start" for 02QuickStart. An id has none."""
    if "%" in name:
        name = unquote(name[: 3 * _LONGEST_NAME]).replace("\n", " ")
    name = name[:_LONGEST_NAME]
    if name[:1].isdigit() and _ORDER.match(name):
        name = name[2:]
    if "-" not in name and ID.fullmatch(name):
        return ""
    return name if name.islower() else _CAMEL_CASE.sub(" ", name)


# Each slug is read to guess the language, and again to find the topics.
@lru_cache(maxsize=4096)
def slug_text(path: str) -> str:
    """The text of the last segment of a path that is made of words."""
    folder, slug = split_slug(path)
    if folder[-1:] in "/":
        return ""
    if "." in slug:
        slug = _EXTENSION.sub("", slug)
    text = readable(slug)
    if "-" not in folder or ("-" in slug and not ID.fullmatch(slug)):
        return text
    # The words may come before an id or a tab, as in /cold-brew/123 or /all-about-tea/print.
    for name in reversed(folder.split("/")[3:]):
        if "-" in name and not ID.fullmatch(name) and not CODE.fullmatch(name):
            if not text or ID.fullmatch(slug):
                return readable(name)
            return f"{readable(name)}{w.BREAK}{text}" if name.count("-") > 1 else text
    return text


def _line(page: SampledPage) -> str:
    if page.title or page.keywords:
        return slug_text(page.path) + w.clauses(f",{page.title or ''},{page.keywords or ''}")
    return slug_text(page.path)


def text_of(pages: Iterable[SampledPage]) -> str:
    """The words of pages' slugs, titles and keywords, with a line for each page."""
    return w.spaced("\n".join(map(_line, pages)))


def without_old_versions(pages: Sequence[SampledPage]) -> list[SampledPage]:
    """The pages, with one version of each page of documentation: the current or the highest.

    Pages move between folders from version to version, so they are known by their slugs.
    """
    folders = {page.path.rpartition("/")[0] for page in pages}
    if not _VERSION.search("/\n".join([*folders, ""])):
        return list(pages)
    versioned = {folder: match for folder in folders if (match := _VERSION.search(f"{folder}/"))}
    manuals = {folder[: match.start()] for folder, match in versioned.items()}

    @cache
    def place_of(folder: str) -> tuple[str, tuple[bool, list[int]]]:
        """The manual that a folder is in, and the rank of its version."""
        manual = folder
        version = ""
        if match := versioned.get(folder):
            manual = folder[: match.start()]
            version = match[1]
        while manual and manual not in manuals:
            manual = manual.rpartition("/")[0]
        numbers = [int(number) for number in re.findall(r"\d{1,9}", version)]
        return manual, (version in _CURRENT, numbers)

    @cache
    def name_of(slug: str) -> str:
        return (readable(slug) or slug).lower()

    identities = []
    for page in pages:
        folder, _, slug = page.path.rpartition("/")
        manual, rank = place_of(folder)
        identities.append(((manual, name_of(slug)), rank))
    best: dict[tuple[str, str], tuple[bool, list[int]]] = {}
    for key, rank in identities:
        best[key] = max(best.get(key, rank), rank)
    return [page for page, (key, rank) in zip(pages, identities) if rank == best[key]]


class Folders:
    """The names of the folders that pages are in, as spaced text."""

    def __init__(self, pages: Sequence[SampledPage]) -> None:
        folders = [page.path.rpartition("/")[0] for page in pages]
        sizes = Counter(folders)
        if len(sizes) > _MOST_FOLDERS:  # Then a folder with one page is that page's id.
            folders = [name if sizes[name] > 1 else name.rpartition("/")[0] for name in folders]
        inside: defaultdict[str, list[int]] = defaultdict(list)
        for number, folder in enumerate(folders):
            inside[folder].append(number)
        by_path: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        parts = {folder: folder.split("/", 12)[3:12] for folder in inside}
        ids = set(filter(ID.fullmatch, set().union(*parts.values())))
        for folder, numbers in inside.items():
            names = [name for name in parts[folder] if name not in ids]
            by_path[tuple(names)] += numbers

        #: The numbers of the pages at any depth below a folder of each name.
        self.pages: defaultdict[str, list[int]] = defaultdict(list)
        children: defaultdict[tuple[str, ...], dict[str, list[int]]] = defaultdict(dict)
        spaced_names = {
            name: w.spaced(readable(name))
            for name in set().union(*by_path)
            if not CODE.fullmatch(name) and not _VERSION.match(f"/{name}/")
        }
        for path, numbers in by_path.items():
            names = [name for name in path if name in spaced_names]
            for depth, name in enumerate(names):
                text = spaced_names[name]
                self.pages[text] += numbers
                children[tuple(names[:depth])].setdefault(text, []).extend(numbers)

        #: For each page, the folders that name its subject, as in /docs/security/. The first
        #: folder of a path names a kind of page, as /docs/ does.
        self.subjects = [""] * len(pages)
        for parent, siblings in children.items():
            if parent and len(siblings) >= _FEWEST_SUBJECTS:
                for text, numbers in siblings.items():
                    for number in numbers:
                        self.subjects[number] += f" {w.BREAK} {text}"


def brand_names(host: str, pages: Sequence[SampledPage]) -> set[str]:
    """What a site calls itself and its products, in lower case and without spaces."""
    names = set(re.sub(r"[^a-z\d.]", "", host.partition(":")[0]).split(".")[:-1])
    titles = [page.title for page in pages if page.title]
    endings = Counter(parts[-1] for title in titles if (parts := _DASH.split(title))[1:])
    for ending, count in endings.items():
        if count > max(len(titles) / 2, 3):
            names.add("".join(filter(str.isalnum, w.spaced(ending[:60]))))

    paths = "\n".join(page.path for page in pages)
    if "%" in paths:
        paths = unquote(paths)
    text = "\n".join([paths, *titles])
    coined = set(_TRADEMARK.findall(text)) if "™" in text or "®" in text else set()
    # A name such as AcmeDB that keeps its capitals in many URLs is the site's own product.
    if not paths.islower():
        lower = paths.lower()
        for name, count in Counter(_PRODUCT_NAME.findall(paths)).most_common(10):
            if count >= 3 and lower.count(name.lower()) * 10 > len(pages):
                coined.add(name)
    names.update(name for name in map(str.lower, coined) if not english.is_word(name))
    return names - {"www", "co", "com", ""}


def brand_pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Finds names in spaced text, however they are spaced: "blue bottle" for bluebottle."""
    longest_first = sorted(names, key=lambda name: (-len(name), name))[:200]
    # The look-behind follows the first letter, so that the search can skip to that letter.
    patterns = [
        rf"{name[0]}(?<!\S.){''.join(f' *{letter}' for letter in name[1:])}(?:s| *tm)?(?!\S)"
        for name in longest_first
    ]
    return re.compile("|".join(patterns) or "(?!)")
