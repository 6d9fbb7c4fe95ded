"""What a SOURCE on the command line means."""

import os
import re
import sys
from collections.abc import Sequence
from typing import Any

import click

from ..sources.files import Stdin
from .options import FileName

# An argument that names no file is taken for a domain only if it ends in a top-level domain.
# These endings of two letters are more likely a file's suffix than a country's code.
_FILE_ENDINGS = "gz xz bz md py sh db js ts rb ps so"
_TOP_LEVEL = (
    "com org net edu gov mil int info biz name pro app dev "
    "blog shop store site online tech cloud news "
    "xyz top club live life world media agency design studio "
    "page wiki art travel museum test example"
)
_HOST = r"(?:[^/@\s]+@)?((?:[\w-]+\.)*[\w-]+|\[[0-9a-fA-F:]+\])(:\d+)?(?:[/?].*)?"


def as_source(word: str) -> Any:
    """A file, the list of files that match a pattern, `-` for stdin, a URL, or a bare domain."""
    if word == "-":
        return Stdin(sys.stdin.buffer)
    if "://" not in word and re.search(r"[*?]", word) and not os.path.lexists(word):
        from glob import glob

        if files := sorted(glob(word)):  # The shells of Windows leave patterns to the program.
            return files
    if "://" in word or os.path.lexists(word) or os.path.isdir(word.partition("/")[0]):
        return word
    if not (match := re.fullmatch(_HOST, word)):
        return word
    host = match[1].lower()
    name, _, ending = host.rpartition(".")
    if host == "localhost" or re.fullmatch(r"\d+(?:\.\d+){3}|\[.*", host):
        return f"http://{word}"
    country = len(ending) == 2 and ending.isalpha() and ending not in _FILE_ENDINGS.split()
    known = country or ending in _TOP_LEVEL.split() or ending[:4] == "xn--" or host[:4] == "www."
    is_file = re.search(r"\.(?:xml|rss|atom|txt|csv|jsonl?)(?:\.|\Z)", host)
    return f"https://{word}" if name and (known or match[2]) and not is_file else word


def _as_sources(ctx: click.Context, _: click.Parameter, words: Sequence[str]) -> list[Any]:
    sources = []
    for source in map(as_source, words):
        sources += source if isinstance(source, list) else [source]
    return sources


SOURCES = click.Argument(
    ["sources"], nargs=-1, type=FileName(), metavar="SOURCE...", callback=_as_sources
)


def old_and_new(required: bool = True) -> list[click.Argument]:
    """The arguments of a command that compares two sources."""

    def convert(ctx: click.Context, _: click.Parameter, word: str | None) -> Any:
        return word and as_source(word)

    return [
        click.Argument([n], required, type=FileName(), callback=convert) for n in ("old", "new")
    ]
