"""Local sources: files, and streams of bytes."""

import os
from collections.abc import Iterator, Sized
from functools import cached_property
from typing import IO, Any

from msgspec.structs import replace

from ..model.diagnostics.catalogue import Diagnostic
from ..model.errors import SourceError
from ..model.wording import option
from ..options import Settings
from ..parse.events import Entries, Event, Finished, Reported
from ..values.streams import chunks_of
from .crawl import Crawl
from .local_children import LocalChildren
from .reference import Reference, base_address, root_document
from .source import Source


class File(Source):
    """A file that the user named. Its children are looked for in its folder."""

    def __init__(
        self, path: str, format: str | None, options: Settings, children: LocalChildren
    ) -> None:
        """All the files of a run share one `children`."""
        self.path = path
        self._format = format
        self._options = options
        self._children = children
        self._reference: Reference | None = None

    @property
    def name(self) -> str:
        return self.path

    def events(self, crawl: Crawl) -> Iterator[Event]:
        reference, real = self._refer(crawl.number), self._real_path
        if real in crawl.visited and real not in self._children.named:
            repeated = Diagnostic("document-repeated", self.name, self.name)
            return iter([Reported(reference.document, [repeated])])
        self._children.named.add(real)
        crawl.visited.add(reference.document, real)
        return crawl.read(reference)

    def for_a_worker(self, number: int, visited: set[str]) -> Reference | None:
        if self._format or self._real_path in visited or not self._is_regular:
            return None
        return self._refer(number)

    @cached_property
    def _real_path(self) -> str:
        return os.path.realpath(self.name)

    @cached_property
    def _is_regular(self) -> bool:
        """Only a regular file can be read again if a worker fails."""
        return os.path.isfile(self.name)

    def _refer(self, number: int) -> Reference:
        if self._reference is None:
            self._reference = Reference(
                root_document(self.name, number, self._options, is_named=True),
                path=self.name,
                format=self._format,
                folder=(self._children, os.path.dirname(self.name)),
            )
        return self._reference


class Stdin:
    """Standard input. An index on it is followed by default; one on another stream is not."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream


class Stream(Source):
    """Bytes, a binary file, an iterable of bytes, or `Stdin`."""

    def __init__(self, content: Any, format: str | None) -> None:
        self._is_stdin = isinstance(content, Stdin)
        self._content = content.stream if self._is_stdin else content
        self._format = format

    @property
    def name(self) -> str:
        return "<stdin>" if self._is_stdin else "<bytes>"

    def events(self, crawl: Crawl) -> Iterator[Event]:
        content, options = self._content, crawl.options
        is_whole = isinstance(content, Sized) or getattr(content, "seekable", bool)()
        name = self.name if self._is_stdin else base_address(options) or _file_name(content)
        document = root_document(
            name, crawl.number, options, is_named=True, is_streaming=not is_whole
        )
        follows = self._is_stdin or bool(options["follow"])
        chunks = chunks_of(content)
        return crawl.read(Reference(document, chunks=chunks, format=self._format, follows=follows))


def _file_name(content: object) -> str | None:
    name = getattr(content, "name", None)
    return name if isinstance(name, str) else None


def check_file(path: str, may_be_folder: bool = False) -> None:
    """Fail early, and clearly, if `path` cannot be read."""
    if os.path.isdir(path) and not may_be_folder:
        ways = f"name the sitemap or feed in it, or list its pages with {option('base_url')}"
        raise SourceError(f"this is a folder; {ways}", path)
    if not os.path.exists(path):
        if path.lstrip().startswith("<") or "\n" in path:
            raise SourceError("a str is a path or a URL; pass a document itself as bytes")
        scheme, separator, _ = path.partition("://")
        if separator and scheme.isalpha():
            raise SourceError(f"only http and https addresses can be read, not {scheme}")
        raise SourceError("no such file", path)


class Folder(Source):
    """A folder of HTML files, such as a site generator builds."""

    def __init__(self, path: str) -> None:
        self._path = path

    @property
    def name(self) -> str:
        return self._path

    def events(self, crawl: Crawl) -> Iterator[Event]:
        from .built_site import BuiltSite

        site = BuiltSite(self.name, base_address(crawl.options) or "", crawl.options["limits"])
        for event in site.events():
            if isinstance(event, Entries | Finished):
                crawl.usable = 1
            yield replace(event, document=replace(event.document, source_number=crawl.number))
        crawl.notes += site.notes()
