"""Reads every XML format: in batches where the XML is clean, and record by record where not.

A batch is a guess, cut after a record's end tag, that a strict parse proves. When one fails, the
next is half the size, and so on until the scanner takes over for a few records. Each of those is
parsed alone and repaired if need be. Batches then grow again.
"""

import re
from collections.abc import Iterator
from operator import attrgetter, itemgetter
from typing import Any

from lxml.etree import XMLSyntaxError

from ...core.errors import FormatError, LimitError
from ...core.limits import DEFAULT_LIMITS
from ...core.markup import Element, parse, split_tag, written_name
from ...core.model import Entry
from ...core.namespaces import OFFICIAL
from ...core.values import Setting
from ..document import Document
from .batch import RECORD, Batch, Dialect, UntidyError, with_base
from .columns import Column, Selector
from .parallel import has_second_core, until_none
from .scanner import Piece, Scanner
from .scope import CLOSER, FAMILY, Scope

BATCH_BYTES = 2**17
_SMALLEST_BATCH = 2**11
# Below this, walking a batch is quicker than querying it.
_SELECT_FROM = 2**13
# The start of a record is held back, unscanned, until it is this long.
_WAIT_UNTIL = 2**14
# lxml counts lines up to here.
_MOST_LINES = 60_000


class XmlReader:
    """The `FormatReader` for urlset, sitemapindex, RSS and Atom."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._scanner = Scanner(document)
        self._scope = Scope("xml", {}, "", None)
        self._dialect: Dialect
        self._selector = Selector()
        self._feed_details: Any = None
        limits = document.limits
        # A batch is small enough to be within the limits; its depth is held to libxml2's 256.
        self._largest = min(BATCH_BYTES, limits.entry_bytes, 4 * limits.entry_elements)
        self._window = self._largest if limits.depth >= DEFAULT_LIMITS.depth else 0
        self._scan_until = 0
        # Scanned records that parse, to be read together, with the lines that they span.
        self._held: list[bytes] = []
        self._held_from = self._held_to = self._held_size = 0

    def feed(self, data: bytes) -> Iterator[list[Entry]]:
        return self._read(data, final=False)

    def close(self, cut_off: bool) -> Iterator[list[Entry]]:
        yield from self._read(b"", final=True)
        if self._feed_details and self._feed_details.is_bare_rdf:
            self._document.format = None

    def _read(self, data: bytes, final: bool) -> Iterator[list[Entry]]:
        try:
            for piece in self._scanner.scan(data, final):
                if piece.kind == "ahead":
                    yield from self._take_batches(piece.data)
                elif piece.kind == "record":
                    yield from self._hold(piece)
                else:
                    yield from self._flush()
                    (self._enter if piece.kind == "container" else self._other)(piece)
        except LimitError:
            yield from self._flush()
            raise
        yield from self._flush()

    # Containers, and elements that are no records

    def _enter(self, piece: Piece) -> None:
        scanner, document = self._scanner, self._document
        outer = (
            scanner.scopes[-1] if scanner.scopes else Scope(piece.format, {}, "", document.base_url)
        )
        tag = piece.data if piece.data.endswith(b"/>") else piece.data[:-1] + b" />"
        if (parsed := self._parse_alone(Piece("container", tag, piece.line), outer)) is None:
            raise FormatError("the root's start tag cannot be read", line=piece.line)
        element = parsed[1][0]
        namespace, name = split_tag(element.tag)
        own = "" if name.lower() == "rdf" else namespace
        self._use(Scope(piece.format, dict(element.nsmap), own, with_base(outer.base, element)))
        self._scope.name = written_name(element).encode()
        scanner.scopes.append(self._scope)
        scanner.last_scope = self._scope
        if self._feed_details:
            self._feed_details.enter(element)
        elif namespace != OFFICIAL["sitemap"] or not name.islower():
            document.once("namespace-wrong", piece.line, name, key="sitemap")
        if document.observer:
            document.observer.element(document, element, piece.line - (element.sourceline or 1))

    def _use(self, scope: Scope) -> None:
        document = self._document
        asked = document.parsing.format
        if asked and FAMILY[asked] != scope.family:
            raise FormatError(f"the document is {scope.format}, not {asked} as was given")
        document.format = document.format or scope.format
        self._scope, self._selector = scope, Selector()
        if scope.family == "sitemap":
            from ..sitemap import SitemapDialect

            self._dialect, self._feed_details = SitemapDialect(scope), None
        else:
            from ..feed import FeedDialect
            from ..feed_details import FeedDetails

            self._dialect = dialect = FeedDialect(scope)
            self._feed_details = self._feed_details or FeedDetails(document)
            self._feed_details.dialect = dialect
        document.name_of = self._dialect.name_of

    def _other(self, piece: Piece) -> None:
        document = self._document
        name = re.split(rb"[\s/>]", piece.data[1:200], maxsplit=1)[0].decode(errors="ignore")
        if not self._feed_details:
            if re.search(rb"(?i)</?loc[\s>]", piece.data):
                document.problem(
                    "entry-unreadable", piece.line, f"<{name}> is not <url> or <sitemap>"
                )
                return
            if ":" not in name:
                document.problem("text-stray", piece.line, f"<{name}>")
            elif document.observer and (parsed := self._parse_alone(piece, self._scope)):
                document.observer.element(document, parsed[1][0], piece.line - 1)
            if name not in ("b", "br", "p", "script"):
                document.report.losses.add("minor", f"<{name}>")
        elif parsed := self._parse_alone(piece, self._scope):
            if document.observer:
                document.observer.element(document, parsed[1][0], piece.line - 1)
            batch = self._new_batch()
            self._feed_details.read(parsed[1][0], batch)
            self._report(batch, piece.line)
        else:
            document.report.losses.add("minor", f"<{name}>")

    # Batches

    def _take_batches(self, name: bytes) -> Iterator[list[Entry]]:
        """Read as many whole records as can be proven, from the start of one."""
        tokens = self._scanner.tokens
        start = tokens.position
        while self._window and tokens.dropped + start >= self._scan_until:
            ends = self._cut(b"</" + name, start)
            if not ends:
                if (
                    start == tokens.position
                    and len(tokens.buffer) - start < min(self._window, _WAIT_UNTIL)
                    and not tokens.final
                ):
                    self._scanner.wait()
                return
            yield from self._flush()
            view = tokens.buffer
            spans = list(zip((start, *ends), ends))
            if len(spans) > 2 and not self._document.observer and has_second_core():
                results = until_none(lambda span: self._attempt(view[span[0] : span[1]]), spans)  # noqa: B023
            else:
                results = [self._attempt(view[start : ends[0]], start)]
            for (first, last), batch in zip(spans, results):
                if batch is None:
                    self._window = min(self._window, last - first) // 2
                    if self._window < _SMALLEST_BATCH:
                        self._window = min(_SMALLEST_BATCH, self._largest)
                        self._scan_until = tokens.dropped + last
                    break
                self._window = min(self._window * 2, self._largest)
                self._report(batch, tokens.line(first))
                self._scanner.skip_to(start := last)
                if batch.entries:
                    yield batch.entries

    def _cut(self, end_tag: bytes, start: int) -> list[int]:
        """Where batches could end. While they are shrunk, only the first is looked for."""
        buffer, ends = self._scanner.tokens.buffer, list[int]()
        while not ends or (self._window == self._largest and self._selector.tried):
            at = start + self._window
            while (at := buffer.rfind(end_tag, start, at)) >= 0:
                if closer := _TAG_END.match(buffer, at + len(end_tag)):
                    break
            else:
                break
            ends.append(start := closer.end())
        return ends

    def _attempt(self, data: bytes | bytearray, at: int = 0) -> Batch | None:
        """Read a batch, if it holds well-formed records and nothing else."""
        if b"]" in data and data.count(b"<![CDATA[") != data.count(b"]]>"):
            return None  # One section may have swallowed the next record.
        batch = self._new_batch()
        try:
            root = self._parse(data)
        except XMLSyntaxError:
            if b"&" not in data:
                return None
            from .repair import mend_ampersands

            mended = mend_ampersands(bytes(data), batch.problems, self._scanner.saw_doctype)
            try:
                if not batch.problems:
                    return None
                root = self._parse(mended)
            except XMLSyntaxError:
                return None
        line = self._scanner.tokens.line(at) if self._document.observer else 0
        return batch if self._extract(root, batch, line, len(data), proven=False) else None

    def _parse(self, data: bytes | bytearray, huge: bool = False) -> Element:
        whole = b"".join((self._scope.opener, data, CLOSER))
        return parse(whole, keep_blanks=self._dialect.keep_blanks, huge=huge)

    def _new_batch(self) -> Batch:
        base = self._scope.base or (self._feed_details and self._feed_details.base)
        return Batch(Setting(base, self._document.parsing.date_order), self._document.source)

    def _extract(self, root: Element, batch: Batch, line: int, size: int, proven: bool) -> bool:
        """Fill `batch` from parsed records. False if the scanner would cut them differently."""
        dialect, document = self._dialect, self._document
        selected = self._selector.select(root) if size >= _SELECT_FROM else None
        top = selected or Column([root])
        columns = top.children(dialect.name_of)
        records = columns.get(RECORD)
        if not proven:
            if records is None:
                return False
            texts = filter(None, (root.text, *map(attrgetter("tail"), records.elements())))
            if (
                len(columns) > 1
                or "".join(texts).strip(" \t\r\n")
                or RECORD in records.children(dialect.name_of)
            ):
                return False
        for stray in (column for column in columns.values() if column is not records):
            for element in stray.elements():
                batch.problem(element, "entry-unreadable", "its tag is in a foreign namespace")
        if records is None:
            return True
        if document.observer:
            document.observer.records(document, records, line - 1)
        noted = len(batch.problems)
        try:
            entries = dialect.read(records, batch)
            if selected is None and size >= _SELECT_FROM:
                self._selector.learn(top)
        except UntidyError:
            del batch.problems[noted:], batch.losses[:]
            dialect.tidy(root, batch)
            batch.tidied = True
            records = Column([root]).children(dialect.name_of).get(RECORD)
            entries = dialect.read(records, batch) if records else []
        batch.entries = list(filter(None, entries))
        if self._feed_details:
            self._feed_details.is_bare_rdf = False
        if document.observer and records:
            lines = [
                line - 1 + (e.sourceline or 1)
                for e, entry in zip(records.elements(), entries)
                if entry
            ]
            document.observer.entries(document, batch.entries, lines)
        return True

    def _report(self, batch: Batch, line: int) -> None:
        document = self._document
        document.lists_sitemaps |= batch.lists_sitemaps
        for within, code, detail in sorted(batch.problems, key=itemgetter(0)):
            if code == "namespace-wrong":
                prefix = str(detail).rpartition(":")[0] or "sitemap"
                document.once(code, line + within - 1, detail, key=prefix)
            elif code != "url-relative" or self._scope.family != "atom":  # Atom allows them.
                document.problem(code, line + within - 1, detail)
        for name, count in batch.losses:
            document.report.losses.add("minor", name, count)

    # Single records

    def _hold(self, piece: Piece) -> Iterator[list[Entry]]:
        scope = self._scanner.scopes[-1] if self._scanner.scopes else self._scanner.last_scope
        assert scope
        if scope is not self._scope:
            yield from self._flush()
            self._use(scope)
        if piece.format and (piece.format != "atom" or b"xmlns" not in piece.data[:200]):
            self._document.once("root-missing", piece.line)
        if re.fullmatch(rb"<[^<>]*[^/]>\s*", piece.data):  # A doubled or mistyped tag.
            self._document.problem("markup-malformed", piece.line, "a start tag opens no entry")
            return
        if (parsed := self._parse_alone(piece, scope)) is None:
            return
        if self._held_size > BATCH_BYTES or piece.line - self._held_from > _MOST_LINES:
            yield from self._flush()
        if not self._held:
            self._held_from = self._held_to = piece.line
        self._held += (b"\n" * (piece.line - self._held_to), parsed[0])
        self._held_to = max(piece.line, self._held_to) + parsed[0].count(b"\n")
        self._held_size += len(parsed[0])

    def _parse_alone(self, piece: Piece, scope: Scope) -> tuple[bytes, Element] | None:
        """A piece's well-formed bytes and their tree, after as little repair as it needs."""
        found: list[tuple[int, str, object]] = []
        reason = ""
        for data in self._versions(piece, scope, found):
            try:
                root = parse(scope.opener + data + CLOSER, huge=True)
            except XMLSyntaxError as error:
                reason = str(error.msg).partition(", line ")[0]
                continue
            if len(root) == 1:
                for within, code, detail in found:
                    self._document.problem(code, piece.line + within - 1, detail)
                return data, root
        if piece.kind == "record":
            self._document.problem("entry-unreadable", piece.line, reason)
        return None

    def _versions(
        self, piece: Piece, scope: Scope, found: list[tuple[int, str, object]]
    ) -> Iterator[bytes]:
        yield (data := piece.data)
        from . import repair

        data = repair.mend_ampersands(data, found, self._scanner.saw_doctype)
        for prefix in repair.prefixes_in(data):
            if prefix not in scope.namespaces:
                scope.declare(prefix)
                found.append((1, "prefix-undeclared", prefix))
        if found:
            yield data
        noted = len(found)
        data = repair.rebuild(data, found, feed=scope.family != "sitemap")
        if len(found) == noted:
            found.append((1, "markup-malformed", "a tag is not well-formed"))
        yield data

    def _flush(self) -> Iterator[list[Entry]]:
        if not self._held:
            return
        data, batch = b"".join(self._held), self._new_batch()
        self._held, self._held_size = [], 0
        self._extract(self._parse(data, huge=True), batch, self._held_from, len(data), proven=True)
        self._report(batch, self._held_from)
        if batch.entries:
            yield batch.entries


_TAG_END = re.compile(rb"\s*>")
