"""Turns whatever a caller names into sources."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from ..model.entries import Entry
from ..model.errors import OptionError
from ..model.wording import option
from ..net.address import Address
from ..net.checks import check_fetch_options, check_headers
from ..options import Settings
from ..parse.parser import check_parse_options
from ..values.urls import with_encoded_login
from .entries import HasUpstream, UserEntries, holds_rows
from .files import File, Folder, Stdin, Stream, check_file
from .links.options import check_link_options
from .local_children import LocalChildren
from .reference import base_address
from .source import Source

_BYTES = bytes | bytearray | memoryview
_ONE_SOURCE = (str, os.PathLike, Address, Source, Stdin, bytes, bytearray, memoryview)


def is_url(source: object) -> bool:
    """Whether a source is an http(s) address."""
    return isinstance(source, str) and source[:8].lower().startswith(("http://", "https://"))


def sources_of(given: Any, format: str | None, options: Settings) -> list[Source]:
    """One source, or an iterable of them. This checks the options, and that the files exist.

    An iterable of bytes is one document in pieces.
    """
    check_parse_options(format, options)
    check_fetch_options(options)
    check_link_options(options)
    if (options["jobs"] or 0) < 0:
        raise OptionError(f"{option('jobs')} cannot be negative")
    if options["skip_old_sitemaps"] and options["since"] is None:
        raise OptionError(f"{option('skip_old_sitemaps=True')} needs {option('since')}")
    if isinstance(given, _BYTES):
        return [Stream(given, format)]
    children = LocalChildren(base_address(options))
    return [_source(one, format, options, children) for one in _each(given)]


def sources_or_entries(given: Any, format: str | None, options: Settings) -> list[Source]:
    """The same, but a frame or an iterable of entries or dictionaries is one source too.

    The first item shows which it is.
    """
    if _is_one(given):
        return sources_of(given, format, options)
    entries = UserEntries(given, options["base_url"], options)
    # A reader is not begun early, as it may have to wait for a site.
    if isinstance(given, HasUpstream) or isinstance(entries.peek(), Entry | Mapping | None):
        return [entries]
    return sources_of(given if isinstance(given, list | tuple) else entries.items, format, options)


def refuse_frame(given: object) -> None:
    """Iterating over a frame gives its headings or its columns, and neither are sources."""
    if holds_rows(given):
        raise TypeError(
            "a data frame holds entries, and sources are expected here; "
            "to read the sites that it lists, give their column, such as frame['site']"
        )


def _is_one(given: object) -> bool:
    return isinstance(given, _ONE_SOURCE) or (hasattr(given, "read") and not holds_rows(given))


def _each(given: Any) -> Iterable[Any]:
    """The sources in what was given."""
    refuse_frame(given)
    if _is_one(given):
        return [given]
    if isinstance(given, list | tuple):
        return [given] if all(isinstance(item, _BYTES) for item in given) else given
    items: Iterator[Any] = iter(given)
    first = next(items, b"")
    whole = chain([first], items)
    return [whole] if isinstance(first, _BYTES) else whole


def _source(one: Any, format: str | None, options: Settings, children: LocalChildren) -> Source:
    if isinstance(one, Source):
        return one
    refuse_frame(one)
    if isinstance(one, os.PathLike):
        one = os.fspath(one)
    if is_url(one):
        one = Address(one)
    if isinstance(one, Address):
        check_headers(one.headers)
        return _site(one._replace(url=with_encoded_login(one.url)), format, options)
    if isinstance(one, str):
        check_file(one, may_be_folder=bool(options["base_url"]))
        return Folder(one) if os.path.isdir(one) else File(one, format, options, children)
    if isinstance(one, Mapping) or not (_is_one(one) or isinstance(one, Iterable)):
        raise TypeError(f"a source is a path, a URL, bytes or a file, not {type(one).__name__}")
    return Stream(one, format)


def _site(address: Address, format: str | None, options: Settings) -> Source:
    if options["crawl"]:
        from .links.source import LinkedSite

        return LinkedSite(address, format)
    from .site import Site

    return Site(address, format)
