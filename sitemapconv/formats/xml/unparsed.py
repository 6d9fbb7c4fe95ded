"""Skips the stretches in which tags are only text: comments, CDATA, instructions and DOCTYPEs."""

import re

from ...model.errors import LimitError
from ...model.wording import counted
from ..context import ReadContext
from .pieces import OpenElement
from .syntax import Vocabulary
from .tokens import COMMENT_END, Tokens

# The pattern that ends each kind. Some also stop at an opener, which may show a missing end.
_COMMENT = COMMENT_END.encode()
_CDATA = rb"\]\]>|<!\[CDATA\["
_QUOTING_CDATA = rb"\]\]>"
_INSTRUCTION = rb"\?>|<\?[A-Za-z]"
_DOCTYPE = rb"[\[>]"
_SUBSET = rb"\]\s{0,8}>"

_RECORD_END = rb"(?i)</(?:[\w.-]+:)?(?:%b)\s*>"
_BAD_COMMENT = rb"--|[\x00-\x08\x0b\x0c\x0e-\x1f]"


class Unparsed:
    """True while the position is inside such a stretch."""

    def __init__(self, tokens: Tokens, context: ReadContext, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._tokens = tokens
        self._context = context
        self._ending: bytes | None = None
        self._start = 0
        self.saw_doctype = False
        self.saw_html = False

    def __bool__(self) -> bool:
        return self._ending is not None

    @property
    def is_comment(self) -> bool:
        """Whether the stretch is a comment."""
        return self._ending == _COMMENT

    def enter(self, token: re.Match[bytes], element: OpenElement | None) -> None:
        """Begin the stretch that a token opens."""
        opener = token[4]
        self._start = self._tokens.dropped + token.start()
        if opener == b"!--":
            self._ending = _COMMENT
        elif opener == b"![CDATA[":
            self._ending = _CDATA
        elif opener.startswith(b"?"):
            self._ending = _INSTRUCTION
            self._tokens.position -= 1  # The token took the character after the name.
        elif not element:
            self._ending = _DOCTYPE

    def enter_script(self, name: bytes) -> None:
        """Begin the content of an HTML <script>, <style> or <textarea>."""
        self._ending = rb"(?i)</%b" % name
        self._start = self._tokens.dropped + self._tokens.position

    def leave(self) -> None:
        """The scanner has gone back to before the stretch."""
        self._ending = None

    def advance(self, element: OpenElement | None) -> str:
        """Look for the end.

        Gives "waiting" if more bytes are needed, "void" after a stretch that holds no text, and
        otherwise "moved".
        """
        tokens = self._tokens
        ending = self._ending
        assert ending
        if not (end := tokens.find(ending)):
            return "waiting"
        if end[0] == b"[":
            self._ending = _SUBSET
        elif end[0] == b"<![CDATA[":
            if not (self._ran_over(element, end.start()) and self._resume()) and element:
                self._ending = _QUOTING_CDATA
        elif end[0].startswith(b"<?"):
            self._ending = None
            tokens.position = end.start()
            self._resume()
        else:
            self._ending = None
            if ending == _COMMENT:
                self._check_comment(element, end.start())
            if not element:
                self._check(ending, end)
            return "moved" if ending == _CDATA else "void"
        return "moved"

    def give_up(self, element: OpenElement | None) -> bool:
        """At the end or a limit, resume after CDATA or an instruction, but never in a comment."""
        tokens = self._tokens
        if self._ending in (_DOCTYPE, _SUBSET):
            self._check_doctype(len(tokens.buffer))
        if self._ending not in (_CDATA, _QUOTING_CDATA, _INSTRUCTION):
            return False
        if tokens.final:  # A document that was cut off may have been cut inside a sound section.
            last = re.search(rb"</(?:[\w.-]+:)?(\w+)\s*>\s*\Z", tokens.buffer[-200:])
            unclosed = bool(last and last[1].lower() in self._vocabulary.containers)
        else:
            unclosed = self._ending == _INSTRUCTION or self._ran_over(element, len(tokens.buffer))
        return unclosed and self._resume()

    def _resume(self) -> bool:
        """The stretch never closed, so its opener was only text. Scan it again, if it is kept."""
        start = self._start - self._tokens.dropped
        if start >= 0:
            self._ending = None
            self._tokens.position = start + 1
        return start >= 0

    def _ran_over(self, element: OpenElement | None, limit: int) -> bool:
        """Whether a CDATA section has run out of its own record and into the next."""
        buffer = self._tokens.buffer
        start = self._start - self._tokens.dropped + len(b"<![CDATA[")
        # A quoted "]]>" is split across two sections, the second of which starts with ">".
        if not element or element.passed_limit or buffer[start : start + 1] == b">":
            return False
        name = re.escape(element.stack[0])
        first = re.compile(rb"(?i)<(/?)%b[\s>]" % name).search(buffer, start, limit)
        if not first or not first[1]:
            return False
        next_record = re.compile(rb"(?i)\s*>?\s*<%b[\s>]" % name)
        return element.kind == "other" or bool(next_record.match(buffer, first.end()))

    def _check_comment(self, element: OpenElement | None, end: int) -> None:
        """A comment that lost its end runs on to that of the next, over any entries between."""
        tokens = self._tokens
        start = self._start - tokens.dropped
        if start < 0 or (last := tokens.buffer.rfind(b"<!--", start + 4, end)) < 0:
            return
        # A comment that starts with a whole record was put around it on purpose.
        if element or not tokens.buffer[start + 4 : last].lstrip().startswith(b"<"):
            self.report_hidden_records(last)

    def report_hidden_records(self, end: int) -> None:
        """Say how many records end between the start of the comment and `end`."""
        tokens = self._tokens
        start = self._start - self._tokens.dropped
        record_end = re.compile(_RECORD_END % b"|".join(self._vocabulary.records))
        if start >= 0 and (count := len(record_end.findall(tokens.buffer, start, end))):
            detail = f"{counted(count, 'entry')}, up to line {tokens.line(end - 1)}"
            self._context.log.problem("comment-unclosed", tokens.line(start), detail)

    def _check(self, ending: bytes, end: re.Match[bytes]) -> None:
        """Between elements, lxml never sees the stretch, so it is checked here."""
        tokens = self._tokens
        start = self._start - tokens.dropped
        if ending in (_DOCTYPE, _SUBSET):
            self._check_doctype(end.end())
        elif ending == _COMMENT:
            fault = re.compile(_BAD_COMMENT).search(tokens.buffer, start + 4, end.start() + 1)
            if fault or end[0] != b"-->":
                self._context.log.problem("comment-malformed", tokens.line(start))

    def _check_doctype(self, end: int) -> None:
        from .doctype import declares_entities

        start = self._start - self._tokens.dropped
        doctype = bytes(self._tokens.buffer[start:end])
        self.saw_doctype = True
        self.saw_html |= doctype[len(b"<!DOCTYPE") :].lstrip()[:4].lower() == b"html"
        if declares_entities(doctype):
            reason = "the DOCTYPE declares entities, which can hide attacks and are never expanded"
            raise LimitError(reason, line=self._tokens.line(start))
