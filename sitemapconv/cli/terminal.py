"""Exit statuses, messages on stderr, and the set-up of stdout."""

import io
import os
import sys
from typing import Any, cast

import click
from msgspec import json

from ..model.wording import printable

EXIT_DONE = 0
EXIT_CHECK_FAILED = 1
EXIT_FAILED = 2
EXIT_INCOMPLETE = 3

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}


def coloured(text: str, level: str) -> str:
    """Text in the colour of a level. click takes the colour out again in a pipe."""
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=_COLOURS[level], bold=True)


def print_message(text: str, level: str | None = None) -> None:
    """Print one line to stderr."""
    lead = coloured(f"{level}:", level) + " " if level else ""
    click.echo(lead + printable(text), err=True)


def print_json(value: object, indent: bool = False) -> None:
    """Print JSON to stdout: on one line, or laid out for people."""
    from ..formats.table.json_text import encode_lines

    line = encode_lines([value])
    sys.stdout.buffer.write(json.format(line) + b"\n" if indent else line)


class _BrokenPipeIgnorer(io.FileIO):
    """A stdout that ignores a broken pipe, and discards what is written after it."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def prepare_stdout(outlive_reader: bool) -> None:
    """Let stdout take any text: a pipe or a file gets UTF-8, whatever the system's encoding is.

    With `outlive_reader`, the command goes on to write its files and give its exit status when
    the reader of its pipe leaves early.
    """
    if sys.stdout.isatty():
        cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
        return
    file_class = _BrokenPipeIgnorer if outlive_reader else io.FileIO
    raw = file_class(sys.stdout.fileno(), "w", closefd=False)
    sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "backslashreplace")


def show_the_log() -> None:
    """Print the library's log of requests, retries and waits to stderr."""
    import logging

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s.%(msecs)03d %(message)s", "%H:%M:%S"))
    logger = logging.getLogger("sitemapconv")
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
