"""What file names say about formats, and the names of parts and partial results."""

import os
import re
from collections.abc import Collection
from itertools import count

from ..formats import FORMATS, UNKNOWN, Format
from ..model.errors import OptionError
from ..model.wording import option
from ..parse.parser import sniff
from .files import is_device
from .stores import DISK, Store

PARTIAL = ".partial"


def split_name(path: str) -> tuple[str, str, str]:
    """`out/sitemap.xml.gz` as `out/sitemap`, `.xml` and `.gz`."""
    gz = path[-3:] if path.lower().endswith(".gz") else ""
    stem, suffix = os.path.splitext(path.removesuffix(gz))
    return stem, suffix, gz


def name_for_result(
    paths: list[str], may_replace: bool, store: Store = DISK
) -> tuple[str, str | None]:
    """Where a result goes, and the old file that it must not replace, if there is one.

    The first of `paths` is the name that was asked for. The others belong to the same result.
    """
    kept = None if may_replace else next(filter(store.is_file, paths), None)
    stem, suffix, gz = split_name(paths[0])
    return f"{stem}{PARTIAL}{suffix}{gz}" if kept else paths[0], kept


def name_for_copy(path: str) -> str:
    """A name that is still free for an earlier version of a file, such as `map.old-1.xlsx`."""
    stem, suffix, gz = split_name(path)
    names = (f"{stem}.old-{number}{suffix}{gz}" for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def format_of_file(path: str, store: Store = DISK) -> Format:
    """The format that an existing file holds."""
    start = store.read(path, 2**15)
    return sniff(start) if start else UNKNOWN


def _words_in(path: str) -> list[str]:
    return re.split(r"[\W_]+", os.path.basename(split_name(path)[0]).lower())


def _format_by_name(path: str, choices: Collection[str]) -> Format:
    """The format that a name ends in, as `new-atom.xml` or `urls.csv` does."""
    words, suffix = _words_in(path), split_name(path)[1].lower()
    formats = (format for format in FORMATS.values() if format.name in choices)
    by_ending = {ending: format for format in formats for ending in format.suffixes}
    named = None if "sitemap" in words else by_ending.get(words[-1] + suffix)
    if format := named or by_ending.get(suffix):
        return format
    advice = f"choose one of {', '.join(choices)} with {option('format')}"
    raise OptionError(f"the name gives no format; {advice}", path)


def rows_format(path: str, choices: Collection[str]) -> str:
    """The format that the name of a file of rows asks for."""
    is_text = split_name(path)[1].lower() == ".diff" or is_device(path)
    return "txt" if is_text else _format_by_name(path, choices).name


def format_for_stream(name: str) -> str | None:
    """The format that an open file's name asks for. Pipes and temporary files ask for none."""
    suffix = split_name(name)[1].lower()
    is_known = any(suffix in format.suffixes for format in FORMATS.values() if format.writer)
    return format_for(name, None) if is_known else None


def format_for(path: str, store: Store | None) -> str:
    """The format that a target's name asks for. A file of that name in `store` must agree."""
    format = _format_by_name(path, [name for name in FORMATS if FORMATS[name].writer])
    words, say_which = _words_in(path), option("format")
    if format.is_xml_sitemap and "feed" in words and "sitemap" not in words:
        raise OptionError(f"the name could mean rss, atom or xml; say which with {say_which}", path)
    held = format_of_file(path, store) if store and store.is_file(path) else UNKNOWN
    if held.name not in ("", format.name, *format.replaces):
        conflict = f"the file holds {held.name} but its name means {format.name}"
        raise OptionError(f"{conflict}; say which to write with {say_which}", path)
    return format.name
