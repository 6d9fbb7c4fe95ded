"""Reads every XML format: in batches where the XML is clean, and record by record where not."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..context import Document
from ..errors import FormatError, LimitError
from ..formats.namespaces import OFFICIAL
from ..model import Entry
from ..values.markup import Element, split_tag, written_name
from .batch import Dialect, with_base
from .cutter import Cutter
from .extractor import Extractor
from .pieces import Piece
from .records import Held, parse_alone
from .scanner import Scanner
from .scope import FAMILY, Scope

if TYPE_CHECKING:
    from ..formats.feed.details import FeedDetails

# What server warnings and injected scripts leave between entries.
_HTML = ("b", "br", "p", "script")


class XmlReader:
    """The `FormatReader` for urlset, sitemapindex, RSS and Atom."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._scanner = Scanner(document)
        self._cutter = Cutter(self._scanner, document.limits)
        self._held = Held()
        self._extractor: Extractor
        self._scope: Scope | None = None
        self._details: FeedDetails | None = None

    def feed(self, data: bytes) -> Iterator[list[Entry]]:
        return self._read(data, final=False)

    def line_reached(self) -> int:
        tokens = self._scanner.tokens
        return tokens.line(len(tokens.buffer))

    def close(self, cut_off: bool) -> Iterator[list[Entry]]:
        yield from self._read(b"", final=True)
        # RDF is a feed only if it has a channel or an item.
        if (
            self._scope
            and self._scope.name.lower().endswith(b"rdf")
            and not self._extractor.has_read
        ):
            self._document.format = None

    def _read(self, data: bytes, final: bool) -> Iterator[list[Entry]]:
        held = self._held
        try:
            for piece in self._scanner.scan(data, final):
                if piece.kind == "ahead" and not self._cutter.is_due():
                    continue
                scope = self._scanner.outline.scope
                if held and not (
                    piece.kind == "record" and scope is self._scope and held.has_room_at(piece.line)
                ):
                    yield from held.read(self._extractor)
                if piece.kind == "container":
                    self._enter(piece)
                    continue
                assert scope
                if scope is not self._scope:
                    self._use(scope)
                if piece.kind == "ahead":
                    yield from self._cutter.take(piece.data, self._extractor)
                else:
                    (self._record if piece.kind == "record" else self._other)(piece, scope)
        except LimitError:
            yield from held.read(self._extractor) if held else ()
            raise
        if held:
            yield from held.read(self._extractor)

    def _parse(self, piece: Piece, scope: Scope) -> Element | None:
        parsed = parse_alone(piece, scope, self._document, self._scanner.unparsed.saw_doctype)
        if parsed and piece.kind == "record":
            self._held.add(parsed[0], piece.line)
        elif parsed and self._document.observer and piece.kind == "other":
            self._document.observer.element(self._document, parsed[1], piece.line - 1)
        return parsed[1] if parsed else None

    def _enter(self, piece: Piece) -> None:
        outline, document = self._scanner.outline, self._document
        outer = (
            outline.scopes[-1] if outline.scopes else Scope(piece.format, {}, "", document.base_url)
        )
        tag = piece.data if piece.data.endswith(b"/>") else piece.data[:-1] + b" />"
        if (element := self._parse(Piece("container", tag, piece.line), outer)) is None:
            raise FormatError("the root's start tag cannot be read", line=piece.line)
        namespace, name = split_tag(element.tag)
        own = "" if name.lower() == "rdf" else namespace
        scope = Scope(piece.format, element.nsmap, own, with_base(outer.base, element))
        scope.rebased = outer.rebased or scope.base != outer.base
        scope.name = written_name(element).encode()
        self._use(scope)
        outline.scopes.append(scope)
        outline.last_scope = scope
        if self._details:
            self._details.enter(element, piece.line)
        elif namespace != OFFICIAL["sitemap"] or not name.islower():
            document.once("namespace-wrong", piece.line, name, key="sitemap")
        if document.observer:
            document.observer.element(document, element, piece.line - (element.sourceline or 1))

    def _use(self, scope: Scope) -> None:
        document = self._document
        if (asked := document.parsing.format) and FAMILY[asked] != scope.family:
            raise FormatError(f"the document is {scope.format}, not {asked} as was given")
        document.format = document.format or scope.format
        dialect: Dialect
        if scope.family == "sitemap":
            from ..formats.sitemap.reader import SitemapDialect

            dialect, self._details = SitemapDialect(scope), None
        else:
            from ..formats.feed.details import FeedDetails
            from ..formats.feed.reader import FeedDialect

            dialect, self._details = FeedDialect(scope), self._details or FeedDetails(document)
        document.name_of, details = dialect.name_of, self._details
        # RSS 1.0 has its items beside its channel, so an outer scope can come back into use.
        was_feed = bool(
            self._scope and (self._extractor.has_read or self._scope.name.endswith(b"channel"))
        )
        self._scope, self._extractor = (
            scope,
            Extractor(document, scope, dialect, lambda: details.base if details else None),
        )
        self._extractor.has_read = was_feed

    def _record(self, piece: Piece, scope: Scope) -> None:
        # A lone Atom entry is a document of its own.
        if piece.format and (piece.format != "atom" or b"xmlns" not in piece.data[:200]):
            self._document.once("root-missing", piece.line)
        if re.fullmatch(rb"<[^<>]*[^/]>\s*", piece.data):  # A doubled or mistyped tag.
            self._document.problem("markup-malformed", piece.line, "a start tag opens no entry")
        else:
            self._parse(piece, scope)

    def _other(self, piece: Piece, scope: Scope) -> None:
        """An element that is no record: in a feed one of its details, and in a sitemap a stray."""
        document = self._document
        if self._details and (element := self._parse(piece, scope)) is not None:
            batch = self._extractor.new_batch()
            self._details.read(element, batch)
            self._extractor.report(batch, piece.line)
            return
        name = re.split(rb"[\s/>]", piece.data[1:200], maxsplit=1)[0].decode(errors="ignore")
        if ":" in name and not self._details and document.observer:
            self._parse(piece, scope)
        if (
            not self._details
            and re.search(rb"(?i)</?loc[\s>]|\A<(?:item|entry)[\s>]", piece.data)
            and (":" not in name or b"<url" not in piece.data)
        ):
            document.problem("entry-unreadable", piece.line, f"<{name}> is not <url> or <sitemap>")
            return
        if ":" not in name or self._details:
            document.problem("text-stray", piece.line, f"<{name}>")
        if name not in _HTML:
            document.report.losses.add("minor", f"<{name}>")
