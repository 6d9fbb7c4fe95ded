"""Parses one document at a time, and remembers which have been read."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..context import Document, Observer, Parsing
from ..diagnostics.report import Report
from ..model import Entry
from ..parser import Parser
from ..values.urls import normalise

if TYPE_CHECKING:
    from ..net.download import Download

_loc = attrgetter("loc")


class Opener:
    """Gives the batches of local and remote documents, all into one report."""

    def __init__(self, parsing: Parsing, report: Report, base_url: str | None) -> None:
        self._parsing = parsing
        self._report = report
        self._base_url = base_url
        self.observer: Observer | None = None
        #: The real paths and the URLs, by `key_of`, that have been read or tried.
        self.read: set[str] = set()
        self.first: Document | None = None
        #: The document whose entries were yielded last.
        self.current: Document | None = None

    def _document(self, source: str | None, base_url: str | None, parsing: Parsing) -> Document:
        document = self.current = Document(source, base_url, parsing, self._report, self.observer)
        self.first = self.first or document
        return document

    def local(
        self, source: str | None, chunks: Iterable[bytes], child_url: str | None = None
    ) -> Iterator[list[Entry]]:
        """A file or stream. `child_url` is the address that an index gave it."""
        parsing = replace(self._parsing, format=None) if child_url else self._parsing
        document = self._document(source, child_url or self._base_url, parsing)
        document.address_known = bool(self._base_url)
        yield from _parse(Parser._of(document), chunks)

    def remote(
        self, download: "Download", parsing: Parsing, named: bool = False
    ) -> Iterator[list[Entry]]:
        """A download that is begun again is parsed again, less the entries already given."""
        from ..net.download import RestartedError

        download.head(1)
        final = key_of(download.final_url)
        if final != key_of(download.url) and final in self.read and not named:
            self.current = None
            return
        self.read.add(final)
        given, reached = array("q"), 0
        while True:
            document = self._document(
                download.url, (named and self._base_url) or download.final_url, parsing
            )
            document.charset, document.transport_layers = download.charset, int(download.gzipped)
            document.address_known = document.fetched = True
            document.quiet_until = reached
            parser, skip = Parser._of(document), Counter(given)
            if given:
                document.observer = None
            try:
                for batch in _parse(parser, download.chunks()):
                    if skip:
                        batch = [entry for entry in batch if not _take(skip, hash(entry.loc))]
                    given.extend(map(hash, map(_loc, batch)))
                    yield batch
                return
            except RestartedError:
                reached = document.last_problem_line


def key_of(url: str) -> str:
    """What identifies the document at a URL."""
    return normalise(url).partition("#")[0]


def _take(counts: Counter[int], key: int) -> bool:
    if key not in counts:
        return False
    counts[key] -= 1
    if not counts[key]:
        del counts[key]
    return True


def _parse(parser: Parser, chunks: Iterable[bytes]) -> Iterator[list[Entry]]:
    for chunk in chunks:
        yield from parser._batches(chunk)
        if parser._error:
            return
    yield from parser._last_batches()
