"""What file names say about formats, and the names of parts and partial results."""

import os
import re

from ..errors import OptionError
from ..formats import FORMATS, UNKNOWN, WRITABLE, Format
from ..parser import sniff
from ..wording import option

PARTIAL = ".partial"


def split_name(path: str) -> tuple[str, str, str]:
    """`out/sitemap.xml.gz` as `out/sitemap`, `.xml` and `.gz`."""
    gz = path[-3:] if path.lower().endswith(".gz") else ""
    stem, suffix = os.path.splitext(path.removesuffix(gz))
    return stem, suffix, gz


def name_for_result(paths: list[str], may_replace: bool) -> tuple[str, str | None]:
    """Where a result goes, and the old file that it must not replace, if there is one.

    The first of `paths` is the name that was asked for. The others belong to the same result.
    """
    kept = None if may_replace else next(filter(os.path.isfile, paths), None)
    stem, suffix, gz = split_name(paths[0])
    return f"{stem}{PARTIAL}{suffix}{gz}" if kept else paths[0], kept


def format_of_file(path: str) -> Format:
    """The format that an existing file holds."""
    try:
        with open(path, "rb") as file:
            return sniff(file.read(2**15))
    except OSError:
        return UNKNOWN


def format_for(path: str) -> str:
    """The format that a target's name asks for."""
    stem, suffix, _ = split_name(path)
    words, say_which = re.split(r"[\W_]+", os.path.basename(stem).lower()), option("format")
    by_ending = {ending: format for format in FORMATS.values() for ending in format.suffixes}
    named = None if "sitemap" in words else by_ending.get(words[-1] + suffix.lower())
    if (format := named or by_ending.get(suffix.lower())) is None:
        choices = ", ".join(WRITABLE)
        raise OptionError(
            f"the name gives no format; choose one of {choices} with {say_which}", path
        )
    if format.is_xml_sitemap and "feed" in words and "sitemap" not in words:
        raise OptionError(f"the name could mean rss, atom or xml; say which with {say_which}", path)
    held = format_of_file(path) if os.path.isfile(path) else UNKNOWN
    if held.name not in ("", format.name, *format.replaces):
        conflict = f"the file holds {held.name} but its name means {format.name}"
        raise OptionError(f"{conflict}; say which to write with {say_which}", path)
    return format.name
