"""Finds the true bounds of containers, records and other elements, however broken the XML.

It extracts no values. Clean runs of records never pass through it: at each record's start the
engine may take whole batches, and move the position past them.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...core.display import shown
from ...core.errors import LimitError
from ..document import Document
from .scope import CONTAINERS, FAMILY, RECORDS, Scope
from .tokens import COMMENT_END, Tokens

# Raw HTML leaves these open.
_VOID = frozenset(b"br hr img input wbr meta".split())
# A record that starts inside a field is content if the field then closes. Otherwise the field was
# left open. This is how long to wait and see: longer than a batch, so that both paths agree.
_DOUBT_BYTES = 2**18
# What is over a limit is passed over in search of the next record, up to this multiple of it.
_GIVE_UP = 3
# Real files hold long runs of commented-out records, so a comment counts for less than a tag.
_COMMENT_WEIGHT = 0.25
_CDATA_END = rb"\]\]>|<!\[CDATA\["
_PLAIN_CDATA_END = rb"\]\]>"
_INSTRUCTION_END = rb"\?>|<\?[A-Za-z]"
_DOCTYPE_END = rb"[\[>]"
_BAD_COMMENT = re.compile(rb"--|[\x00-\x08\x0b\x0c\x0e-\x1f]")
_SUBSET_END = rb"\]\s{0,8}>"


class Piece(NamedTuple):
    """`kind` is "container" (a start tag), "record", "other", or "ahead" (a record's name)."""

    kind: str
    data: bytes
    line: int
    format: str = ""


class _Open:
    """A record or other element that has not ended yet. Offsets count from the document's start."""

    def __init__(self, kind: str, name: bytes, start: int, scope: Scope, line: int) -> None:
        self.kind = kind
        self.stack = [name]
        self.start = start
        self.scope = scope
        self.line = line
        #: The start tag of a record that lacks one.
        self.implied = b""
        #: Where a record started inside a field, that field's depth, and how many have since.
        self.doubt = self.doubt_depth = self.doubts = 0
        #: The limit that it has passed.
        self.too_large = ""


class Scanner:
    """Yields the pieces of a document. The engine pushes a scope for each container."""

    def __init__(self, document: Document) -> None:
        self.tokens = Tokens()
        self.scopes: list[Scope] = []
        self.last_scope: Scope | None = None
        self.saw_doctype = False
        self._document = document
        self._limits = document.limits
        self._open: _Open | None = None
        # The pattern that ends the comment or the like that the position is in, and its start.
        self._inside: bytes | None = None
        self._inside_at = 0
        # Where unconsumed text begins, where the last record began or ended, and the tags since.
        self._text_at = self._anchor = 0
        self._elements: float = 0
        self._eager_until = 0
        self._foreign_depth = 0
        self._others_since_record = 0
        self._root_had_records = False
        self._waiting = False

    def skip_to(self, position: int) -> None:
        """The engine has read whole records up to here."""
        self.tokens.position = position
        self._text_at = self._anchor = self.tokens.dropped + position
        self._elements = self._others_since_record = 0
        self._root_had_records = True

    def wait(self) -> None:
        """The engine would rather see more bytes than have the record ahead scanned."""
        self._waiting = True

    def scan(self, data: bytes, final: bool) -> Iterator[Piece]:
        """Yield the pieces that `data` completes."""
        tokens = self.tokens
        tokens.buffer += data
        tokens.final = final
        self._waiting = False
        while not self._waiting:
            if self._inside and self._pass_over():
                continue
            if not self._inside and (token := tokens.next()):
                self._elements += _COMMENT_WEIGHT if token[4] and not self._open else 1
                yield from (self._within if self._open else self._between)(token)
                continue
            reach = tokens.dropped + len(tokens.buffer)
            overdue = reach - self._anchor > self._limits.entry_bytes
            if self._inside and (overdue or final) and self._never_closed(reach):
                continue
            element = self._open
            if element and element.doubt and (overdue or (final and self._lost_its_end(element))):
                yield from self._end_at_doubt(element)
                continue
            self._check_size(reach)
            break
        if final:
            self._finish()
        else:
            self._release()

    def _release(self) -> None:
        tokens, element = self.tokens, self._open
        if element and element.too_large:
            if len(tokens.buffer) - tokens.position > _DOUBT_BYTES:
                tokens.position = len(tokens.buffer)  # Inside an endless tag.
            tokens.drop(tokens.position)
        else:
            tokens.drop((element.start if element else self._text_at) - tokens.dropped)

    def _check_size(self, reach: int) -> None:
        """Apply the limits to the open element, or to what has come since the last record."""
        limits, element = self._limits, self._open
        scale = _GIVE_UP if element and element.too_large else 1
        if reach - self._anchor > limits.entry_bytes * scale:
            self._too_large("entry_bytes")
        elif self._elements > limits.entry_elements * scale:
            self._too_large("entry_elements")

    def _too_large(self, limit: str) -> None:
        element = self._open
        what = "a comment" if self._inside == COMMENT_END else "an entry"
        if element and element.kind == "record" and not element.too_large:
            element.too_large = limit
            self._document.problem(
                "entry-too-large", element.line, self._limits.passed(limit, what)
            )
            return
        if what == "an entry" and not (element and element.too_large):
            what = "what stands between entries" if self.last_scope else "the prolog"
        line = element.line if element else self.tokens.line(self._text_at - self.tokens.dropped)
        raise self._limits.refusal((element and element.too_large) or limit, what, line)

    # Comments, CDATA, processing instructions and the DOCTYPE

    def _enter(self, token: re.Match[bytes]) -> None:
        opener = token[4]
        self._inside_at = self.tokens.dropped + token.start()
        if opener == b"!--":
            self._inside = COMMENT_END
        elif opener == b"![CDATA[":
            self._inside = _CDATA_END
        elif opener.startswith(b"?"):
            self._inside = _INSTRUCTION_END
            self.tokens.position -= 1
        elif not self._open:
            self._inside = _DOCTYPE_END

    def _pass_over(self) -> bool:
        """Look for the end of the comment or the like. False if more bytes are needed."""
        tokens, inside = self.tokens, self._inside
        assert inside
        if not (end := tokens.find(inside)):
            return False
        start = self._inside_at - tokens.dropped
        if end[0] == b"[":
            self._inside = _SUBSET_END
            return True
        if end[0] == b"<![CDATA[":
            self._elements += 1
            self._check_size(tokens.dropped + end.end())
            if self._ran_over(end.start()):
                self._resume()
            elif self._open:  # The rest is quotation too, and is not searched again.
                self._inside = _PLAIN_CDATA_END
            return True
        self._inside = None
        if end[0].startswith(b"<?"):
            tokens.position = end.start()
            self._resume()
            return True
        if self._open:
            return True
        self._check_size(tokens.dropped + tokens.position)
        if inside in (_DOCTYPE_END, _SUBSET_END):
            self._judge_doctype(bytes(tokens.buffer[start : end.end()]), tokens.line(start))
        elif inside == COMMENT_END and (
            end[0] != b"-->" or _BAD_COMMENT.search(tokens.buffer, start + 4, end.start() + 1)
        ):
            self._document.problem("comment-malformed", tokens.line(start))
        if inside != _CDATA_END:
            self._text_at = tokens.dropped + tokens.position
        return True

    def _resume(self) -> bool:
        """What the position is inside was never closed, so it was only text. Scan it again."""
        start = self._inside_at - self.tokens.dropped
        if start >= 0:
            self._inside, self.tokens.position = None, start + 1
        return start >= 0

    def _ran_over(self, limit: int) -> bool:
        """Whether a CDATA section has run out of its own record and into the next."""
        element, buffer = self._open, self.tokens.buffer
        start = self._inside_at - self.tokens.dropped + len(b"<![CDATA[")
        # A quoted "]]>" is split across two sections, the second of which starts with ">".
        if not element or element.too_large or buffer[start : start + 1] == b">":
            return False
        name = re.escape(element.stack[0])
        first = re.compile(rb"(?i)<(/?)%b[\s>]" % name).search(buffer, start, limit)
        if element.kind == "other":
            return bool(first and first[1])
        return bool(
            first
            and first[1]
            and re.compile(rb"(?i)\s*>?\s*<%b[\s>]" % name).match(buffer, first.end())
        )

    def _never_closed(self, reach: int) -> bool:
        """At the end or a limit, resume after CDATA or an instruction, but never in a comment."""
        tokens = self.tokens
        if self._inside in (_DOCTYPE_END, _SUBSET_END):
            start = self._inside_at - tokens.dropped
            self._judge_doctype(bytes(tokens.buffer[start:]), tokens.line(start))
        if self._inside not in (_CDATA_END, _PLAIN_CDATA_END, _INSTRUCTION_END):
            return False
        if not tokens.final:
            return (
                self._inside == _INSTRUCTION_END or self._ran_over(reach - tokens.dropped)
            ) and self._resume()
        # A document that was cut off may have been cut inside a sound section.
        ending = re.search(rb"</(?:[\w.-]+:)?(\w+)\s*>\s*\Z", tokens.buffer[-200:])
        return bool(ending and ending[1].lower() in CONTAINERS) and self._resume()

    def _judge_doctype(self, doctype: bytes, line: int) -> None:
        from .doctype import declares_entities

        self.saw_doctype = True
        self._foreign_depth += doctype[9:].lstrip()[:4].lower() == b"html"
        if declares_entities(doctype):
            reason = "the DOCTYPE declares entities, which can hide attacks and are never expanded"
            raise LimitError(reason, line=line)

    # Between records

    def _between(self, token: re.Match[bytes]) -> Iterator[Piece]:
        tokens = self.tokens
        closing, name, attributes, other = token.groups()
        start = tokens.dropped + token.start()
        self._check_size(start)
        if not name and not other:
            return
        if start > self._text_at:
            self._stray(token.start())
        self._text_at = start
        if other and other.startswith(b"?xml") and other.endswith(b">"):
            self._text_at, self._foreign_depth = tokens.dropped + token.end(), 0
            if start and other[4:5].isspace():
                self._junk(token.start(), "<?xml ...?>" if self.last_scope else "")
            elif not other.endswith(b"?>") or (other[4:5].isspace() and not _is_declaration(other)):
                line = tokens.line(token.start())
                self._document.problem("markup-malformed", line, token[0].decode())
        elif other:
            self._enter(token)
        elif closing:
            self._text_at = tokens.dropped + token.end()
            self._close(name, token)
        else:
            yield from self._start(name, attributes, token)

    def _stray(self, end: int) -> None:
        start = self._text_at - self.tokens.dropped
        raw = self.tokens.buffer[start:end]
        if not (bare := raw.lstrip(b" \t\r\n")):
            return
        start += len(raw) - len(bare)
        text = bare[:4096].decode(errors="ignore").rstrip(" \t\r\n")
        if self.scopes and re.search(r"\A(?:<!\[CDATA\[)?https?://|loc>", text):
            detail = f"'{text[:80]}' stands outside any entry"
            self._document.problem("entry-unreadable", self.tokens.line(start), detail)
        else:
            self._junk(start, text)

    def _junk(self, at: int, text: str) -> None:
        line, text = self.tokens.line(at), f"'{shown(text)}'" if text else "white space"
        if self.scopes:
            self._document.problem("text-stray", line, text)
        else:
            self._document.once("text-after" if self.last_scope else "text-before", line, text)

    def _close(self, name: bytes, token: re.Match[bytes]) -> None:
        local = name.rpartition(b":")[2].lower()
        if self.scopes and local in CONTAINERS:
            if name != self.scopes[-1].name or token[3].strip():
                detail = f"{token[0].decode()} does not match <{self.scopes[-1].name.decode()}>"
                self._document.problem("markup-malformed", self.tokens.line(token.start()), detail)
            # A root's end tag also ends a channel that was left open.
            del self.scopes[-1 if local == b"channel" or self.scopes[-1].family != "rss" else 0 :]
        elif (
            self.scopes
            and self._others_since_record
            and self.scopes[-1].is_record(name)
            and (self.scopes[-1].family != "sitemap")
        ):
            line = self.tokens.line(token.start())
            self._document.problem("entry-unreadable", line, "its start tag is missing")
            self._others_since_record = 0
        elif self.scopes and local == b"loc" and self.scopes[-1].family == "sitemap":
            self._document.problem(
                "entry-unreadable", self.tokens.line(token.start()), "its start tags are damaged"
            )
        else:
            self._foreign_depth = max(self._foreign_depth - 1, 0)
            self._junk(token.start(), f"</{name.decode()}>")

    def _start(self, name: bytes, attributes: bytes, token: re.Match[bytes]) -> Iterator[Piece]:
        tokens = self.tokens
        at, tag, after = token.start(), token[0], token.end()
        local, empty = name.rpartition(b":")[2].lower(), attributes.endswith(b"/")
        scope = self.scopes[-1] if self.scopes else None
        if self._is_container(local, attributes, scope):
            self._text_at = tokens.dropped + after
            if local != b"channel" or not scope:
                if self.last_scope:
                    self._document.problem("root-repeated", tokens.line(at), name.decode())
                if not self._root_had_records:
                    self.scopes.clear()  # The header was printed twice.
                self._root_had_records = False
            if len(self.scopes) >= self._limits.depth:
                raise self._limits.refusal("depth", "the document", tokens.line(at))
            yield Piece("container", tag, tokens.line(at), CONTAINERS[local])
            if empty:
                self.scopes.pop()
            return

        if scope is None:
            scope = self._scope_without_root(local)
            if not (scope and scope.is_record(name, attributes)):
                self._text_at = tokens.dropped + after
                self._junk(at, tag.decode())
                self._foreign_depth += not empty and name.lower() not in _VOID
                if local in (b"script", b"style") and not empty:
                    self._inside, self._inside_at = rb"(?i)</%b" % local, self._text_at
                return
        is_record = scope.is_record(name, attributes)
        if is_record and self.scopes:
            tokens.position = at
            yield Piece("ahead", name, 0)
            if self._waiting or tokens.position != at:
                return
            tokens.position = after
        record = name[:-3] + (b"url" if scope.format == "xml" else b"sitemap")
        implied = local == b"loc" and scope.is_record(record, attributes)
        kind = "record" if is_record or implied else "other"
        element = self._open = _Open(
            kind, name.lower(), tokens.dropped + at, scope, tokens.line(at)
        )
        if kind == "record" and self.scopes:
            self._anchor, self._elements = element.start, 1
        if implied:
            element.implied = b"<%b>" % record
            element.stack.insert(0, record.lower())
            self._document.problem("element-misplaced", element.line, "loc")
        elif empty or name.lower() in _VOID:
            yield from self._end(after)

    def _is_container(self, local: bytes, attributes: bytes, scope: Scope | None) -> bool:
        if (format := CONTAINERS.get(local)) is None:
            return False
        if scope:
            return FAMILY[format] == scope.family
        # Inside other markup, words as common as "feed" need a namespace or version to count.
        marked = b"xmlns" in attributes or b"version" in attributes
        return FAMILY[format] == "sitemap" or not self._foreign_depth or marked

    def _scope_without_root(self, local: bytes) -> Scope | None:
        format = RECORDS.get(local)
        if format is None or (self._foreign_depth and FAMILY[format] != "sitemap"):
            return None
        if self.last_scope and self.last_scope.family == FAMILY[format]:
            return self.last_scope
        return Scope.implied(format, self._document.base_url)

    # Inside a record or another element

    def _within(self, token: re.Match[bytes]) -> Iterator[Piece]:
        element = self._open
        assert element
        closing, name, attributes, other = token.groups()
        at = self.tokens.dropped + token.start()
        if attributes and len(attributes) > 4096:
            self._elements += attributes.count(b"=")
        strained = (
            len(element.stack) >= self._limits.depth - 1
            or self._elements >= self._limits.entry_elements
        )
        if element.doubt and (strained or at - element.doubt > _DOUBT_BYTES):
            yield from self._end_at_doubt(element)
            return
        if strained or at - self._anchor > self._limits.entry_bytes - len(token[0]):
            self._check_size(at + len(token[0]))
        if not name:
            if other and not other.endswith(b">"):
                self._enter(token)
            return

        stack, lower, scope = element.stack, name.lower(), element.scope
        local = lower.rpartition(b":")[2]
        bounding = (local in RECORDS and scope.is_record(name, attributes)) or (
            local in CONTAINERS
            and FAMILY[CONTAINERS[local]] == scope.family
            and scope.is_own(scope.namespaces.get(name[: -len(local) - 1].decode() or None, ""))
        )
        if closing:
            if lower in stack:
                while stack.pop() != lower:
                    pass
                if len(stack) < element.doubt_depth and (stack or element.doubt_depth == 1):
                    element.doubt = element.doubt_depth = element.doubts = 0
                if stack:
                    return
            elif not bounding:
                return
            if element.doubt:
                stack.append(lower)
                yield from self._end_at_doubt(element)
            elif stack and local in RECORDS and element.kind == "other":
                self._document.problem("entry-unreadable", element.line, "its start tag is damaged")
                self._open, self._text_at = None, at + len(token[0])
            else:
                # A record's end tag ends whatever is open; a container's is read again.
                yield from self._end(
                    token.start() if stack and local in CONTAINERS else token.end()
                )
            return

        if bounding:
            vendor = element.kind == "other" and b":" in stack[0]
            loose = element.kind == "other" and scope.family == "sitemap" and not vendor
            if (
                (len(stack) == 1 and not vendor)
                or loose
                or element.too_large
                or at < self._eager_until
            ):
                if local in RECORDS or element.kind == "other" or attributes or not self.scopes:
                    yield from self._end(token.start())
                    return
            else:
                if not element.doubt:
                    element.doubt, element.doubt_depth = at, len(stack)
                element.doubts += 1
        elif (
            element.implied
            and lower == stack[0][: -len(stack[0].rpartition(b":")[2])] + b"loc"
            and len(stack) == 1
        ):
            yield from self._end(token.start())
            return
        if not attributes.endswith(b"/") and lower not in _VOID and not element.too_large:
            stack.append(lower)
            if len(stack) >= self._limits.depth:
                self._too_large("depth")

    @staticmethod
    def _lost_its_end(element: _Open) -> bool:
        """In a cut-off feed, a single record inside a field is more likely a quotation."""
        return element.scope.family == "sitemap" or element.doubts > 1

    def _end_at_doubt(self, element: _Open) -> Iterator[Piece]:
        """The field never closed, so the record inside it was the next. No byte is scanned thrice."""
        tokens = self.tokens
        self._eager_until = tokens.dropped + tokens.position
        self._inside = None
        yield from self._end(element.doubt - tokens.dropped)

    def _end(self, end: int) -> Iterator[Piece]:
        element, tokens = self._open, self.tokens
        assert element
        self._open = None
        tokens.position, self._text_at = end, tokens.dropped + end
        data = (
            b""
            if element.too_large
            else element.implied + tokens.buffer[element.start - tokens.dropped : end]
        )
        if element.kind == "other":
            self._others_since_record += 1
            yield Piece("other", data, element.line)
        elif self.scopes or element.too_large or _has_address(data):
            self.skip_to(end)
            if not self.scopes:
                self.last_scope = element.scope
            if data:
                yield Piece(
                    "record", data, element.line, "" if self.scopes else element.scope.format
                )
        else:
            self._junk(end, data[:100].decode(errors="ignore"))

    def _finish(self) -> None:
        tokens, element = self.tokens, self._open
        end = len(tokens.buffer)
        rest = b"" if element else tokens.buffer[self._text_at - tokens.dropped :].strip()
        last = tokens.line(end - tokens.buffer.endswith(b"\n")) if end else tokens.line(0)
        if element and element.kind == "record" and (self.scopes or self.last_scope):
            self._document.problem("truncated", element.line, "it ends inside an entry")
        elif self.scopes:
            where = "inside a comment" if self._inside == COMMENT_END else "before its closing tag"
            self._document.problem("truncated", last, f"it ends {where}")
        elif rest and self.last_scope and re.fullmatch(rb"<(?:u|ur|url|s\w*|i|it|ite|item)", rest):
            self._document.problem("truncated", last, "it ends inside an entry")
        elif rest:
            self._stray(end)


def _is_declaration(text: bytes) -> bool:
    usual = b'?xml version="1.0" encoding="utf-8"?>'
    if text.replace(b"UTF", b"utf") == usual:
        return True
    pair = rb"""\s+%b\s*=\s*(?:"%b"|'%b')"""
    version, encoding, standalone = (
        pair % (name, value, value)
        for name, value in (
            (b"version", rb"1\.\d+"),
            (b"encoding", rb"[A-Za-z][\w.-]*"),
            (b"standalone", b"(?:yes|no)"),
        )
    )
    return bool(
        re.fullmatch(rb"\?xml%b(?:%b)?(?:%b)?\s*\?>" % (version, encoding, standalone), text)
    )


def _has_address(record: bytes) -> bool:
    """Outside any root, <url> and <item> are common in XML that is no sitemap."""
    return bool(re.search(rb"(?i)<(?:[\w.-]+:)?(?:loc|link|guid)[\s>]", record))
