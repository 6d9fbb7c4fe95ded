"""`--sites`: a file that lists sites."""

import os
import sys
from typing import Any

import click

from ..model.errors import OptionError
from ..net.address import Address
from ..output.names import format_of_file
from ..parse.decoding import as_utf8
from ..sources.files import check_file
from ..values.streams import file_chunks
from ..values.urls import split_origin
from .sources import as_source


def all_sources(named: list[Any], site_list: str | None, has_headers: bool) -> list[Any]:
    """The sources on the command line, and then those of --sites. With neither, stdin is read."""
    if not site_list:
        if not named and (sys.stdin is None or sys.stdin.isatty()):
            raise click.UsageError("name a file, a URL or a domain, or pipe a document in")
        return named or [as_source("-")]
    sites = read_site_list(site_list)
    if not (sites or named):
        raise OptionError("it lists no site", site_list)
    if has_headers and len({split_origin(url)[0] for url in sites}) > 1:
        ways = "give each site its own in the list of sites, or user:password@ in its address"
        raise OptionError(f"-H would send one site's secret to all; {ways}")
    return [*named, *(Address(url, tuple(headers.items())) for url, headers in sites.items())]


def site_address(word: str) -> str:
    """The URL of a site. Here every word is one, even a domain with a rare ending."""
    if os.path.isfile(word) and "://" not in word:
        raise click.UsageError(f"{word} is a file; give a list of sites with --sites")
    source = as_source(word)
    return source if isinstance(source, str) and "://" in source else f"https://{word}"


def read_site_list(path: str) -> dict[str, dict[str, str]]:
    """Each site in a file, with its headers. On a line of text, one may follow the address."""
    check_file(path)
    if os.path.isfile(path) and format_of_file(path).is_index:
        from ..api import read

        return {entry.loc: {} for entry in read(path, follow=False)}
    sites: dict[str, dict[str, str]] = {}
    text = as_utf8(b"".join(file_chunks(path))).decode()
    for number, line in enumerate(text.splitlines(), 1):
        words = line.split(None, 1)
        if not words or words[0].startswith("#"):
            continue
        headers = sites.setdefault(site_address(words[0]), {})
        if words[1:] and not words[1].startswith("#"):
            name, colon, value = words[1].partition(":")
            if not colon or value.startswith("//"):
                raise OptionError("only 'Name: value' may follow a site", path, number)
            headers[name.strip()] = value.strip()
    return sites
