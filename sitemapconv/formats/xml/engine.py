"""Reads every XML format.

A small, clean document takes one parse. Any other is read in batches where its XML is clean, and
record by record where it is not.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, cast

from ...model.errors import FormatError, LimitError
from ..context import Found, ReadContext
from .batch import RECORD, Batch, with_base
from .columns import Column
from .dialect import DialectWithDetails, Inspector
from .extractor import Extractor
from .parsing import Element, split_tag, written_name
from .pieces import ERROR_HTML, Piece
from .scope import Scope
from .small import has_plain_outline, is_channel, parse_small
from .syntax import Syntax, Vocabulary

if TYPE_CHECKING:  # A small document needs none of these.
    from .cutter import Cutter
    from .records import PendingRecords
    from .scanner import Scanner

# What server warnings and injected scripts leave between entries.
_HTML = ("b", "br", "p", "script")
# The root's namespaces are parsed again with every batch, and with every broken record.
_LONGEST_OPENER = 16_000


class XmlReader:
    """The `FormatReader` for XML. `formats` gives the name of the format that has each syntax."""

    def __init__(
        self, context: ReadContext, vocabulary: Vocabulary, formats: Mapping[Syntax, str]
    ) -> None:
        self._context = context
        self._vocabulary = vocabulary
        self._formats = formats
        self._extractor: Extractor
        self._scope: Scope | None = None
        self._inspector: Inspector | None = None
        self._first_prefix = ""
        self._format_is_proven = False
        self._has_begun = False
        #: The bytes so far, if they were a small, whole document and so were not scanned.
        self._unscanned = b""

    @cached_property
    def _scanner(self) -> "Scanner":
        from .scanner import Scanner

        scanner = Scanner(self._context, self._vocabulary)
        if self._unscanned and self._scope:
            scanner.skip_document(self._unscanned, self._scope)
        self._unscanned = b""
        return scanner

    @cached_property
    def _cutter(self) -> "Cutter":
        from .cutter import Cutter

        return Cutter(self._scanner, self._context.settings.limits)

    def feed(self, data: bytes) -> Iterator[Found]:
        is_first = not self._has_begun
        self._has_begun = True
        if is_first and not self._context.settings.inspect and (found := self._read_small(data)):
            self._unscanned = data
            return iter([found])
        return self._read(data, final=False)

    def line_reached(self) -> int:
        if not self._has_begun:
            return 1
        tokens = self._scanner.tokens
        return tokens.line(len(tokens.buffer))

    def close(self, cut_off: bool) -> Iterator[Found]:
        if not self._unscanned:
            yield from self._read(b"", final=True)
        if not self._format_is_proven:
            self._context.facts.format = None
        elif self._inspector:
            self._inspector.finish()

    def _read_small(self, data: bytes) -> Found | None:
        """A small, whole document that needs no repair takes one parse, and no scanning."""
        if not (document := parse_small(data, self._vocabulary, self._context.settings.limits)):
            return None
        root = document.root
        syntax = document.syntax
        self._use(self._scope_of(root, syntax, None))
        extractor = self._extractor
        top = Column([root])
        if syntax.has_details:
            is_plain = has_plain_outline(document, self._vocabulary)
        else:
            is_plain = extractor.holds_only_records(top)
        if not is_plain:
            return None
        if document.starts_blank:
            self._context.log.once("text-before", document.first_line, "white space")
        batch = extractor.new_batch(data)
        if syntax.has_details:
            self._read_container(root, document.root_line, extractor, batch)
        else:
            self._begin(root, document.root_line)
            extractor.extract(top, batch, document.first_line, learn=False)
        return extractor.report(batch, document.first_line)

    def _read_container(
        self, container: Element, line: int, extractor: Extractor, batch: Batch
    ) -> None:
        """Add the records, the details and the channel in a feed's container to `batch`."""
        self._begin(container, line)
        scope = extractor.scope
        dialect = cast(DialectWithDetails, extractor.dialect)
        runs = groupby(container, lambda child: dialect.name_of(str(child.tag)) == RECORD)
        for is_record, group in runs:
            if is_record:
                self._format_is_proven = True
                batch.value_context = extractor.value_context()
                batch.entries += filter(None, dialect.read(Column(list(group)), batch))
                continue
            for element in group:
                if is_channel(element, scope.syntax):
                    self._use(self._scope_of(element, scope.syntax, scope))
                    self._read_container(element, line, self._extractor, batch)
                else:
                    batch.value_context = extractor.value_context()
                    dialect.read_detail(element, batch)

    def _read(self, data: bytes, final: bool) -> Iterator[Found]:
        from .records import PendingRecords

        pending = PendingRecords()
        try:
            for piece in self._scanner.scan(data, final):
                if piece.kind == "ahead" and not self._cutter.is_due():
                    continue
                scope = self._scanner.outline.scope
                joins = piece.kind == "record" and scope is self._scope
                if pending and not (joins and pending.has_room_at(piece.line)):
                    yield pending.read(self._extractor)
                if piece.kind == "container":
                    self._enter(piece)
                    continue
                assert scope
                if scope is not self._scope:
                    self._use(scope)
                if piece.kind == "other":
                    self._other(piece, scope)
                    continue
                self._format_is_proven = True
                if piece.kind == "ahead":
                    yield from self._cutter.take(piece.data, self._extractor)
                else:
                    self._record(piece, scope, pending)
        except LimitError:
            if pending:
                yield pending.read(self._extractor)
            raise
        if pending:
            yield pending.read(self._extractor)

    def _parse(self, piece: Piece, scope: Scope) -> tuple[bytes, Element] | None:
        from .records import parse_alone

        return parse_alone(piece, scope, self._context, self._scanner.unparsed.saw_doctype)

    def _inspect(self, element: Element, line: int) -> None:
        if inspector := self._extractor.inspector:
            offset = line - (element.sourceline or 1)
            inspector.element(element, self._extractor.dialect.name_of, offset)

    def _enter(self, piece: Piece) -> None:
        outline = self._scanner.outline
        syntax = piece.syntax
        assert syntax
        outer = outline.scopes[-1] if outline.scopes else None
        outside = outer or Scope(self._vocabulary, syntax, {}, "", None)
        tag = piece.data if piece.data.endswith(b"/>") else piece.data[:-1] + b" />"
        parsed = self._parse(Piece("container", tag, piece.line), outside)
        assert parsed
        element = parsed[1]
        scope = self._scope_of(element, syntax, outer)
        if len(scope.opener) > _LONGEST_OPENER:
            reason = f"the root declares more than {_LONGEST_OPENER:,} bytes of namespaces"
            raise LimitError(reason, line=piece.line)
        self._use(scope)
        outline.scopes.append(scope)
        outline.last_scope = scope
        self._begin(element, piece.line)

    def _begin(self, container: Element, line: int) -> None:
        """Show the dialect the container whose scope is in use."""
        scope = self._extractor.scope
        self._format_is_proven |= scope.name.rpartition(b":")[2].lower() != scope.syntax.shared_root
        self._extractor.dialect.enter(container, line)
        self._inspect(container, line)

    def _scope_of(self, container: Element, syntax: Syntax, outer: Scope | None) -> Scope:
        namespace, name = split_tag(container.tag)
        own = "" if name.lower().encode() == syntax.shared_root else namespace
        outer_base = outer.base if outer else self._context.values.base
        base = with_base(outer_base, container)
        scope = Scope(self._vocabulary, syntax, container.nsmap, own, base)
        scope.rebased = bool(outer and outer.rebased) or base != outer_base
        scope.name = written_name(container).encode()
        return scope

    def _use(self, scope: Scope) -> None:
        context = self._context
        name = self._formats[scope.syntax]
        if given := context.settings.given_format:
            prefixes = {format: syntax.prefix for syntax, format in self._formats.items()}
            if prefixes[given] != scope.syntax.prefix:
                raise FormatError(f"the document is {name}, not {given} as was given")
        if not context.facts.format:
            context.facts.format = name
            self._first_prefix = scope.syntax.prefix
            self._inspector = (
                context.settings.inspect(context) if context.settings.inspect else None
            )
        # The inspector knows only the first format's rules, and another root may follow.
        inspector = self._inspector if scope.syntax.prefix == self._first_prefix else None
        self._scope = scope
        self._extractor = Extractor(context, scope, inspector)

    def _record(self, piece: Piece, scope: Scope, pending: "PendingRecords") -> None:
        if piece.syntax and not (piece.syntax.lone_records and b"xmlns" in piece.data[:200]):
            self._context.log.once("root-missing", piece.line)
        if re.fullmatch(rb"<[^<>]*[^/]>\s*", piece.data):  # A doubled or mistyped tag.
            self._context.log.problem("markup-malformed", piece.line, "a start tag opens no entry")
        elif parsed := self._parse(piece, scope):
            pending.add(parsed[0], piece.line)

    def _other(self, piece: Piece, scope: Scope) -> None:
        """An element that is not a record is read by the dialect, or reported as unexpected."""

        def parse() -> Element | None:
            if parsed := self._parse(piece, scope):
                self._inspect(parsed[1], piece.line)
            return parsed[1] if parsed else None

        name = piece.name.decode(errors="ignore")
        if name.lower() in ERROR_HTML:
            self._context.log.notice_failure(piece.data.decode(), piece.line)
        batch = self._extractor.new_batch(piece.data)
        if not self._extractor.dialect.read_other(name, piece.data, parse, batch):
            self._context.log.problem("text-stray", piece.line, f"<{name}>")
            if name not in _HTML:
                self._context.log.lose("minor", f"<{name}>")
        self._extractor.report(batch, piece.line)
