"""What file names say about formats, and the names of parts and partial results."""

import os
import re

from ..errors import OptionError
from ..formats import FORMATS, WRITABLE
from ..parser import sniff


def split_name(path: str) -> tuple[str, str, str]:
    """`out/sitemap.xml.gz` as `out/sitemap`, `.xml` and `.gz`."""
    gz = path[-3:] if path.lower().endswith(".gz") else ""
    stem, suffix = os.path.splitext(path.removesuffix(gz))
    return stem, suffix, gz


def partial_name(path: str) -> str:
    """Where a result goes that must not replace `path`."""
    stem, suffix, gz = split_name(path)
    return f"{stem}.partial{suffix}{gz}"


def format_of_file(path: str) -> str | None:
    """The format that an existing file holds."""
    try:
        with open(path, "rb") as file:
            return sniff(file.read(2**15))
    except OSError:
        return None


def format_for(path: str) -> str:
    """The format that a target's name asks for."""
    stem, suffix, _ = split_name(path)
    name = next((f.name for f in FORMATS.values() if suffix.lower() in f.suffixes), None)
    words = re.split(r"[\W_]+", os.path.basename(stem).lower())
    if name == "xml" and "sitemap" not in words:
        if words[-1] in ("rss", "atom"):
            name = words[-1]
        elif "feed" in words:
            raise OptionError("the name could mean rss, atom or xml; say which with -t", path)
    if name is None:
        raise OptionError(
            f"the name gives no format; choose one of {', '.join(WRITABLE)} with -t", path
        )
    held = format_of_file(path) if os.path.isfile(path) else None
    if held not in (None, name) and (held, name) not in (("index", "xml"), ("txt", "csv")):
        raise OptionError(
            f"the file holds {held} but its name means {name}; say which to write with -t", path
        )
    return name
