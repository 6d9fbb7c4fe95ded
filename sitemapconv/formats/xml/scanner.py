"""Finds the true bounds of containers, records and other elements, however broken the XML.

It extracts no values. Clean runs of records never pass through it: at each record's start the
engine may take whole batches, and move the position past them.
"""

import re
from collections.abc import Iterator

from ..context import ReadContext
from .outline import Outline
from .pieces import NESTED_RECORD_BYTES, VOID, OpenElement, Piece, PieceKind
from .scope import Scope
from .syntax import Vocabulary
from .tokens import Tokens
from .unparsed import Unparsed

# An element that exceeds a limit is skipped while the next record is looked for. The search ends at
# this multiple of the limit.
_SEARCH_FACTOR = 3
# Real files hold long runs of commented-out records, so a comment counts for less than a tag.
# A CDATA section has the same weight, as every element may hold one.
_COMMENT_WEIGHT = 0.25


class Scanner:
    """Yields the pieces of a document."""

    def __init__(self, context: ReadContext, vocabulary: Vocabulary) -> None:
        self.tokens = Tokens()
        self.outline = Outline(self.tokens, context, vocabulary)
        self.unparsed = Unparsed(self.tokens, context, vocabulary)
        self.vocabulary = vocabulary
        self._context = context
        self._limits = context.settings.limits
        self._open: OpenElement | None = None
        # Where unconsumed text begins, and where the last record began or ended.
        self._text_at = 0
        self._last_record_at = 0
        # The elements since then, and the comments and stray marks, which have the same limit.
        self._elements = 0
        self._other_markup: float = 0
        #: Bytes before this offset are being scanned again. In them, the start of a record
        #: immediately ends whatever element is open.
        self.rescanned_until = 0
        self._waiting = False

    def skip_to(self, position: int) -> None:
        """Whole records have been read up to here."""
        self.tokens.position = position
        self._text_at = self._last_record_at = self.tokens.dropped + position
        self._other_markup = 0
        self._elements = 0
        self.outline.others_since_record = 0
        self.outline.root_had_records = True

    def skip_document(self, data: bytes, root: Scope) -> None:
        """The first bytes were a whole document, and have been read."""
        self.tokens.buffer += data
        self.skip_to(len(data))
        self.outline.last_scope = root

    def wait(self) -> None:
        """Pause before the next record, so that the engine can read it in a larger batch."""
        self._waiting = True

    def scan(self, data: bytes, final: bool) -> Iterator[Piece]:
        """Yield the pieces that `data` completes."""
        tokens = self.tokens
        unparsed = self.unparsed
        tokens.buffer += data
        tokens.final = final
        self._waiting = False
        while not self._waiting:
            if unparsed:
                if (step := unparsed.advance(self._open)) != "waiting":
                    self._other_markup += _COMMENT_WEIGHT / 2
                    self._check_size(tokens.dropped + tokens.position)
                    if step == "void" and not self._open:
                        self._text_at = tokens.dropped + tokens.position
                    continue
            elif token := tokens.next():
                self._count(token)
                yield from self._within(token, self._open) if self._open else self._between(token)
                continue
            reach = tokens.dropped + len(tokens.buffer)
            element = self._open
            too_long = reach - self._last_record_at > self._limits.entry_bytes
            if unparsed and (too_long or final) and unparsed.give_up(element):
                continue
            if (
                element
                and element.nested_record_at
                and (too_long or (final and element.lost_its_end))
            ):
                yield from self._end_at_nested_record(element)
                continue
            self._check_size(reach)
            break
        if final:
            self._finish()
        else:
            self._release()

    def _release(self) -> None:
        """Drop the bytes that will not be needed again."""
        tokens = self.tokens
        element = self._open
        if element and element.passed_limit:
            if len(tokens.buffer) - tokens.position > NESTED_RECORD_BYTES:
                tokens.position = len(tokens.buffer)  # Inside an endless tag.
            tokens.drop(tokens.position)
        else:
            tokens.drop((element.start if element else self._text_at) - tokens.dropped)

    def _finish(self) -> None:
        tokens = self.tokens
        outline = self.outline
        element = self._open
        start = self._text_at - tokens.dropped
        end = len(tokens.buffer)
        rest = b"" if element else tokens.buffer[start:].strip()
        last = tokens.line(end - tokens.buffer.endswith(b"\n"))
        if self.unparsed.is_comment and outline.scopes:
            self.unparsed.report_hidden_records(end)
        if element and element.kind == "record" and outline.scope:
            self._context.log.problem("truncated", element.line, "it ends inside an entry")
        elif outline.scopes:
            where = "inside a comment" if self.unparsed.is_comment else "before its closing tag"
            self._context.log.problem("truncated", last, f"it ends {where}")
        elif rest[1:] and outline.scope and (b"<" + outline.scope.syntax.record).startswith(rest):
            self._context.log.problem("truncated", last, "it ends inside an entry")
        elif rest and outline.scope:  # Without any root, the document fails as a whole.
            outline.text(start, end)

    # Limits

    def _count(self, token: re.Match[bytes]) -> None:
        """An element counts once, at its start tag."""
        closing, name, _, opener = token.groups()
        if name and not closing:
            self._elements += 1
        elif not (name and self._open and name.lower() == self._open.stack[-1]):
            self._other_markup += _COMMENT_WEIGHT / 2 if opener else 1

    def _check_size(self, reach: int) -> None:
        """Apply the limits to the open element, or to what has come since the last record."""
        limits = self._limits
        element = self._open
        scale = _SEARCH_FACTOR if element and element.passed_limit else 1
        if reach - self._last_record_at > limits.entry_bytes * scale:
            self._too_large("entry_bytes")
        elif max(self._elements, self._other_markup) > limits.entry_elements * scale:
            self._too_large("entry_elements")

    def _too_large(self, limit: str) -> None:
        """A record is skipped. Anything else, or a record that never ends, ends the document."""
        element = self._open
        what = "what stands between entries" if self.outline.scope else "the prolog"
        if self.unparsed.is_comment:
            what = "a comment"
        elif element and element.kind == "record":
            what = "an entry"
        if element is None:
            line = self.tokens.line(self._text_at - self.tokens.dropped)
            raise self._limits.refusal(limit, what, line)
        if element.kind != "record" or element.passed_limit:
            raise self._limits.refusal(element.passed_limit or limit, what, element.line)
        element.passed_limit = limit
        self._context.log.problem("entry-too-large", element.line, self._limits.passed(limit, what))

    # Between records

    def _between(self, token: re.Match[bytes]) -> Iterator[Piece]:
        tokens = self.tokens
        closing, name, attributes, other = token.groups()
        start = tokens.dropped + token.start()
        self._check_size(start)
        if not name and not other:
            return
        if start > self._text_at:
            self.outline.text(self._text_at - tokens.dropped, token.start())
        self._text_at = tokens.dropped + token.end()
        if other and other.endswith(b">"):
            self.outline.declaration(token)
        elif other:
            self._text_at = start
            self.unparsed.enter(token, None)
        elif closing:
            self.outline.end_tag(token)
        else:
            yield from self._start(name, attributes, token)

    def _start(self, name: bytes, attributes: bytes, token: re.Match[bytes]) -> Iterator[Piece]:
        tokens = self.tokens
        outline = self.outline
        in_html = self.unparsed.saw_html
        at = token.start()
        tag = token[0]
        after = token.end()
        local = name.rpartition(b":")[2].lower()
        empty = attributes.endswith(b"/") or name.lower() in VOID
        if syntax := outline.container(local, attributes, in_html):
            line = tokens.line(at)
            outline.begin(name, local == syntax.inner, line)
            yield Piece("container", tag, line, syntax)
            if empty:
                outline.scopes.pop()
            return

        scope = outline.scopes[-1] if outline.scopes else outline.scope_without_root(local, in_html)
        is_record = bool(scope and scope.is_record(name, attributes))
        if scope is None or not (outline.scopes or is_record):
            outline.ignore(at, tag.decode())
            outline.foreign_depth += not empty
            if local in (b"script", b"style", b"textarea") and not empty:
                self.unparsed.enter_script(local)
            return
        self._text_at = tokens.dropped + at
        if outline.scopes and is_record:
            tokens.position = at
            yield Piece("ahead", name, 0)
            if self._waiting or tokens.position != at:
                return
            tokens.position = after

        record = name[: -len(local)] + scope.syntax.record
        implied = local == scope.syntax.address and scope.is_record(record, attributes)
        kind: PieceKind = "record" if is_record or implied else "other"
        element = OpenElement(kind, name.lower(), self._text_at, scope, tokens.line(at))
        self._open = element
        if kind == "record" and outline.scopes:
            self._last_record_at = element.start
            self._elements = 1
            self._other_markup = 0
        if implied:
            element.implied_tag = b"<%b>" % record
            element.implied_by = name.lower()
            element.stack.insert(0, record.lower())
            self._context.log.problem("element-misplaced", element.line, local.decode())
        elif empty:
            yield from self._end(element, after)

    # Inside a record or another element

    def _within(self, token: re.Match[bytes], element: OpenElement) -> Iterator[Piece]:
        closing, name, attributes, other = token.groups()
        at = self.tokens.dropped + token.start()
        limits = self._limits
        if attributes and len(attributes) > 4096:
            self._elements += attributes.count(b"=")
        count = max(self._elements, self._other_markup)
        near_limit = len(element.stack) >= limits.depth - 1 or count >= limits.entry_elements
        if element.nested_record_at and (
            near_limit or at - element.nested_record_at > NESTED_RECORD_BYTES
        ):
            yield from self._end_at_nested_record(element)
            return
        if near_limit or at + len(token[0]) - self._last_record_at > limits.entry_bytes:
            self._check_size(at + len(token[0]))
        if name:
            handle = self._end_tag if closing else self._start_tag
            yield from handle(token, element)
        elif other and not other.endswith(b">"):
            self.unparsed.enter(token, element)

    def _end_tag(self, token: re.Match[bytes], element: OpenElement) -> Iterator[Piece]:
        name = token[2].lower()
        if matches := name in element.stack:
            element.close(name)
            if element.stack:
                return
        elif not element.scope.bounds_a_record(token[2], b""):
            return
        if element.nested_record_at:
            yield from self._end_at_nested_record(element)
        elif matches:
            yield from self._end(element, token.end())
        elif name.rpartition(b":")[2] in self.vocabulary.containers:  # It is read again.
            if not element.passed_limit:
                data = self.tokens.buffer[element.start - self.tokens.dropped : token.start()]
                self._context.log.notice_failure(data.decode(), element.line)
            yield from self._end(element, token.start())
        elif element.kind == "record":
            yield from self._end(element, token.end())
        else:
            self._context.log.problem("entry-unreadable", element.line, "its start tag is damaged")
            self._open = None
            self._text_at = self.tokens.dropped + token.end()

    def _start_tag(self, token: re.Match[bytes], element: OpenElement) -> Iterator[Piece]:
        stack = element.stack
        name = token[2].lower()
        attributes = token[3]
        if element.scope.bounds_a_record(token[2], attributes):
            at = self.tokens.dropped + token.start()
            vendor = element.kind == "other" and b":" in stack[0]
            wrapper = element.kind == "other" and not element.scope.syntax.holds_prose
            directly = (len(stack) == 1 or wrapper) and not vendor
            if not (directly or element.passed_limit or at < self.rescanned_until):
                element.note_nested_record(at)
            elif (
                name.rpartition(b":")[2] in self.vocabulary.records
                or element.kind == "other"
                or attributes
                or not self.outline.scopes
            ):
                yield from self._end(element, token.start())
                return
        elif len(stack) == 1 and name == element.implied_by:
            yield from self._end(element, token.start())
            return
        if not attributes.endswith(b"/") and name not in VOID and not element.passed_limit:
            stack.append(name)
            if len(stack) >= self._limits.depth:
                self._too_large("depth")

    def _end_at_nested_record(self, element: OpenElement) -> Iterator[Piece]:
        """End an unclosed field where the next record starts, and scan again from there."""
        self.rescanned_until = self.tokens.dropped + self.tokens.position
        self.unparsed.leave()
        yield from self._end(element, element.nested_record_at - self.tokens.dropped)

    def _end(self, element: OpenElement, end: int) -> Iterator[Piece]:
        tokens = self.tokens
        outline = self.outline
        data = b""
        self._open = None
        tokens.position = end
        self._text_at = tokens.dropped + end
        if not element.passed_limit:
            data = element.implied_tag + tokens.buffer[element.start - tokens.dropped : end]
        if element.kind == "other":
            outline.others_since_record += 1
            yield Piece("other", data, element.line)
        elif (
            outline.scopes
            or element.passed_limit
            or re.search(self.vocabulary.names.addresses, data)
        ):
            self.skip_to(end)
            if not outline.scopes:
                outline.last_scope = element.scope
            if data:
                syntax = None if outline.scopes else element.scope.syntax
                yield Piece("record", data, element.line, syntax)
        else:
            outline.ignore(end, data[:100].decode(errors="ignore"))
