"""`--sites`: a file that lists sites."""

import os
import sys
from collections.abc import Iterator
from typing import Any

import click

from ..model.errors import OptionError, SourceError
from ..model.wording import place
from ..net.address import Address
from ..net.checks import check_headers
from ..output.names import format_of_file
from ..parse.decoding import as_utf8
from ..parse.events import Event
from ..sources.crawl import Crawl
from ..sources.files import check_file
from ..sources.source import Source
from ..values.streams import file_chunks
from ..values.urls import split_origin
from .sources import as_source


class MalformedLine(Source):
    """A line of the list that names no site. It fails as a site would, and costs no other."""

    def __init__(self, path: str, number: int, reason: str) -> None:
        # The line's text is not kept, because a mistyped header may have a secret in it.
        self._place = place(path, number)
        self.reason = reason

    @property
    def name(self) -> str:
        """The file and the number of the line."""
        return self._place

    def events(self, crawl: Crawl) -> Iterator[Event]:
        """Raise the reason."""
        raise SourceError(self.reason, self.name)


def all_sources(named: list[Any], site_list: str | None, has_headers: bool) -> list[Any]:
    """The sources on the command line, and then those of --sites. With neither, stdin is read."""
    if not site_list:
        if not named and (sys.stdin is None or sys.stdin.isatty()):
            raise click.UsageError("name a file, a URL or a domain, or pipe a document in")
        return named or [as_source("-")]
    sites = read_site_list(site_list)
    if not (sites or named):
        raise OptionError("it lists no site", site_list)
    origins = {split_origin(site.url)[0] for site in sites if isinstance(site, Address)}
    if has_headers and len(origins) > 1:
        ways = "give each site its own in the list of sites, or user:password@ in its address"
        raise OptionError(f"-H would send one site's secret to all; {ways}")
    return [*named, *sites]


def site_address(word: str) -> str:
    """The URL of a site. Here every word is one, even a domain with a rare ending."""
    if os.path.isfile(word) and "://" not in word:
        raise OptionError(f"{word} is a file; give a list of sites with --sites")
    source = as_source(word)
    return source if isinstance(source, str) and "://" in source else f"https://{word}"


def read_site_list(path: str) -> list[Address | MalformedLine]:
    """Each site in a file, in order. A site that is on several lines has the headers of all."""
    check_file(path)
    if os.path.isfile(path) and format_of_file(path).is_index:
        from ..api import read

        urls = dict.fromkeys(entry.loc for entry in read(path, follow=False))
        return [Address(url) for url in urls]
    headers_by_site: dict[str | MalformedLine, dict[str, str]] = {}
    text = as_utf8(b"".join(file_chunks(path))).decode()
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            url, headers = _parse_line(line)
        except OptionError as error:
            headers_by_site[MalformedLine(path, number, error.reason)] = {}
        else:
            headers_by_site.setdefault(url, {}).update(headers)
    sites = [
        Address(site, tuple(headers.items())) if isinstance(site, str) else site
        for site, headers in headers_by_site.items()
    ]
    malformed = [site for site in sites if isinstance(site, MalformedLine)]
    if malformed and len(malformed) == len(sites):
        raise OptionError(malformed[0].reason, malformed[0].name)
    return sites


def _parse_line(line: str) -> tuple[str, dict[str, str]]:
    """The site that a line names, and the header that may follow it."""
    word, *rest = line.split(None, 1)
    url = site_address(word)
    if not rest or rest[0].startswith("#"):
        return url, {}
    name, colon, value = rest[0].partition(":")
    if not colon or value.startswith("//"):
        raise OptionError("only 'Name: value' may follow a site")
    headers = {name.strip(): value.strip()}
    check_headers(headers.items())
    return url, headers
