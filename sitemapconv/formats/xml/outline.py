"""Tracks what lies outside the records: the open containers, and any stray text or tags."""

import re

from ...model.wording import shown
from ..context import ReadContext
from .scope import Scope
from .syntax import Syntax, Vocabulary
from .tokens import Tokens


class Outline:
    """Follows the containers, and reports strays. The engine adds each container's scope."""

    def __init__(self, tokens: Tokens, context: ReadContext, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._tokens = tokens
        self._context = context
        self.scopes: list[Scope] = []
        self.last_scope: Scope | None = None
        #: How many elements of some other markup are open, outside any root.
        self.foreign_depth = 0
        self.root_had_records = False
        self.others_since_record = 0

    @property
    def scope(self) -> Scope | None:
        """The scope of the innermost open container, or else of the last record."""
        return self.scopes[-1] if self.scopes else self.last_scope

    def container(self, local: bytes, attributes: bytes, in_html: bool) -> Syntax | None:
        """The syntax of the container that a start tag opens, if it opens one."""
        if (syntax := self._vocabulary.containers.get(local)) is None:
            return None
        if self.scopes:
            return syntax if syntax.prefix == self.scopes[-1].syntax.prefix else None
        # Inside other markup, words as common as "feed" need a namespace or version to count.
        marked = b"xmlns" in attributes or b"version" in attributes
        return syntax if marked or not self._may_be_other_markup(syntax, in_html) else None

    def _may_be_other_markup(self, syntax: Syntax, in_html: bool) -> bool:
        return syntax.holds_prose and bool(self.foreign_depth or in_html)

    def begin(self, name: bytes, is_inner: bool, line: int) -> None:
        """A container is about to open."""
        if not (is_inner and self.scopes):
            if self.last_scope:
                self._context.log.problem("root-repeated", line, name.decode())
            if not self.root_had_records:
                self.scopes.clear()  # The header was printed twice.
            self.root_had_records = False
        if len(self.scopes) >= self._context.settings.limits.depth:
            raise self._context.settings.limits.refusal("depth", "the document", line)

    def scope_without_root(self, local: bytes, in_html: bool) -> Scope | None:
        """The scope that an element would have as a record, outside any root."""
        syntax = self._vocabulary.records.get(local)
        if syntax is None or self._may_be_other_markup(syntax, in_html):
            return None
        if self.last_scope and self.last_scope.syntax.prefix == syntax.prefix:
            return self.last_scope
        own = syntax.namespace
        base = self._context.values.base
        return Scope(self._vocabulary, syntax, {None: own}, own, base)

    def end_tag(self, token: re.Match[bytes]) -> None:
        """An end tag that closes no record."""
        name = token[2]
        problem = self._context.log.problem
        local = name.rpartition(b":")[2].lower()
        scope = self.scopes[-1] if self.scopes else None
        if scope and local in self._vocabulary.containers:
            if name != scope.name or token[3].strip():
                detail = f"{token[0].decode()} does not match <{scope.name.decode()}>"
                problem("markup-malformed", self._tokens.line(token.start()), detail)
            # A root's end tag also ends an inner container that was left open.
            if scope.syntax.inner in (b"", local):
                self.scopes.pop()
            else:
                self.scopes.clear()
        elif scope and self._ends_a_lost_entry(scope, name, local):
            problem("entry-unreadable", self._tokens.line(token.start()), "its start is missing")
            self.others_since_record = 0
        else:
            self.foreign_depth = max(self.foreign_depth - 1, 0)
            self.ignore(token.start(), f"</{name.decode()}>")

    def _ends_a_lost_entry(self, scope: Scope, name: bytes, local: bytes) -> bool:
        if scope.syntax.address:
            return local == scope.syntax.address
        return bool(self.others_since_record) and scope.is_record(name)

    def declaration(self, token: re.Match[bytes]) -> None:
        """An XML declaration, or a style sheet's instruction."""
        self.foreign_depth = 0
        text = token[0]
        declares = text[5:6].isspace()
        if declares and self._tokens.dropped + token.start():
            self.ignore(token.start(), "<?xml ...?>" if self.last_scope else "")
        elif not text.endswith(b"?>") or (declares and not _is_declaration(text)):
            line = self._tokens.line(token.start())
            self._context.log.problem("markup-malformed", line, text.decode())

    def text(self, start: int, end: int) -> None:
        """Text between elements, which should be white space."""
        raw = self._tokens.buffer[start:end]
        if not (bare := raw.lstrip(b" \t\r\n")):
            return
        start += len(raw) - len(bare)
        if self.scopes or not (self.last_scope and self.last_scope.name):  # No root has closed.
            self._context.log.notice_failure(bare.decode(errors="ignore"), self._tokens.line(start))
        text = bare[:4096].decode(errors="ignore").rstrip(" \t\r\n")
        address = self.scopes and self.scopes[-1].syntax.address.decode()
        has_broken_tag = address and re.search(f"{address}(?:>|&gt;)", text)
        if self.scopes and (has_broken_tag or re.match(r"(?:<!\[CDATA\[)?https?://", text)):
            detail = f"'{text[:80]}' stands outside any entry"
            self._context.log.problem("entry-unreadable", self._tokens.line(start), detail)
        else:
            self.ignore(start, text)

    def ignore(self, at: int, text: str) -> None:
        """Report what is ignored. Before and after the document, only the first is named."""
        line = self._tokens.line(at)
        text = f"'{shown(text)}'" if text else "white space"
        if self.scopes:
            self._context.log.problem("text-stray", line, text)
        else:
            self._context.log.once("text-after" if self.last_scope else "text-before", line, text)


def _is_declaration(text: bytes) -> bool:
    if text.replace(b"UTF", b"utf") == b'<?xml version="1.0" encoding="utf-8"?>':
        return True
    values = {
        b"version": rb"1\.\d+",
        b"encoding": rb"[A-Za-z][\w.-]*",
        b"standalone": b"(?:yes|no)",
    }
    pairs = tuple(rb"""\s+%b\s*=\s*(?:"%b"|'%b')""" % (k, v, v) for k, v in values.items())
    return bool(re.fullmatch(rb"<\?xml%b(?:%b)?(?:%b)?\s*\?>" % pairs, text))
