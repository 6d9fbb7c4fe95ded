"""What lies outside the records: which containers are open, and what has no place there."""

import re

from ..context import Document
from ..wording import shown
from .scope import CONTAINERS, FAMILY, RECORDS, Scope
from .tokens import Tokens


class Outline:
    """Follows the containers, and reports strays. The engine adds each container's scope."""

    def __init__(self, tokens: Tokens, document: Document) -> None:
        self._tokens = tokens
        self._document = document
        self.scopes: list[Scope] = []
        self.last_scope: Scope | None = None
        #: How many elements of some other markup are open, outside any root.
        self.foreign_depth = 0
        self.root_had_records = False
        self.others_since_record = 0

    @property
    def scope(self) -> Scope | None:
        """That of the innermost open container, or else of the last record."""
        return self.scopes[-1] if self.scopes else self.last_scope

    def is_container(self, local: bytes, attributes: bytes, in_html: bool) -> bool:
        """Whether a start tag opens a root or a channel."""
        if (format := CONTAINERS.get(local)) is None:
            return False
        if self.scopes:
            return FAMILY[format] == self.scopes[-1].family
        # Inside other markup, words as common as "feed" need a namespace or version to count.
        marked = b"xmlns" in attributes or b"version" in attributes
        return FAMILY[format] == "sitemap" or marked or not (self.foreign_depth or in_html)

    def begin(self, name: bytes, local: bytes, line: int) -> None:
        """A container is about to open."""
        if local != b"channel" or not self.scopes:
            if self.last_scope:
                self._document.problem("root-repeated", line, name.decode())
            if not self.root_had_records:
                self.scopes.clear()  # The header was printed twice.
            self.root_had_records = False
        if len(self.scopes) >= self._document.limits.depth:
            raise self._document.limits.refusal("depth", "the document", line)

    def scope_without_root(self, local: bytes, in_html: bool) -> Scope | None:
        """The scope that an element would have as a record, outside any root."""
        format = RECORDS.get(local)
        if format is None or ((self.foreign_depth or in_html) and FAMILY[format] != "sitemap"):
            return None
        if self.last_scope and self.last_scope.family == FAMILY[format]:
            return self.last_scope
        return Scope.implied(format, self._document.base_url)

    def end_tag(self, token: re.Match[bytes]) -> None:
        """An end tag that closes no record."""
        name, problem = token[2], self._document.problem
        local, scope = name.rpartition(b":")[2].lower(), self.scopes[-1] if self.scopes else None
        if scope and local in CONTAINERS:
            if name != scope.name or token[3].strip():
                detail = f"{token[0].decode()} does not match <{scope.name.decode()}>"
                problem("markup-malformed", self._tokens.line(token.start()), detail)
            # A root's end tag also ends a channel that was left open.
            del self.scopes[-1 if local == b"channel" or scope.family != "rss" else 0 :]
        elif scope and self._ends_a_lost_entry(scope, name, local):
            problem("entry-unreadable", self._tokens.line(token.start()), "its start is missing")
            self.others_since_record = 0
        else:
            self.foreign_depth = max(self.foreign_depth - 1, 0)
            self.junk(token.start(), f"</{name.decode()}>")

    def _ends_a_lost_entry(self, scope: Scope, name: bytes, local: bytes) -> bool:
        if scope.family == "sitemap":
            return local == b"loc"
        return bool(self.others_since_record) and scope.is_record(name)

    def declaration(self, token: re.Match[bytes]) -> None:
        """An XML declaration, or a style sheet's instruction."""
        self.foreign_depth, text = 0, token[0]
        declares = text[5:6].isspace()
        if declares and self._tokens.dropped + token.start():
            self.junk(token.start(), "<?xml ...?>" if self.last_scope else "")
        elif not text.endswith(b"?>") or (declares and not _is_declaration(text)):
            line = self._tokens.line(token.start())
            self._document.problem("markup-malformed", line, text.decode())

    def text(self, start: int, end: int) -> None:
        """Text between elements, which should be white space."""
        raw = self._tokens.buffer[start:end]
        if not (bare := raw.lstrip(b" \t\r\n")):
            return
        start += len(raw) - len(bare)
        text = bare[:4096].decode(errors="ignore").rstrip(" \t\r\n")
        if self.scopes and re.search(r"\A(?:<!\[CDATA\[)?https?://|loc(?:>|&gt;)", text):
            detail = f"'{text[:80]}' stands outside any entry"
            self._document.problem("entry-unreadable", self._tokens.line(start), detail)
        else:
            self.junk(start, text)

    def junk(self, at: int, text: str) -> None:
        """Something that is ignored. Before and after the document, only the first is named."""
        line, text = self._tokens.line(at), f"'{shown(text)}'" if text else "white space"
        if self.scopes:
            self._document.problem("text-stray", line, text)
        else:
            self._document.once("text-after" if self.last_scope else "text-before", line, text)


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
