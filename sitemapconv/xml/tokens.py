"""Finds the tags in a growing buffer, passing over comments and CDATA, without ever rescanning."""

import re

NAME = rb"[A-Za-z_\x80-\xff][\w.:\x80-\xff-]*+"
# A tag holds no "<", so that one is either whole or known to be broken once the next "<" comes.
_TOKEN = re.compile(
    rb"""<(?:(/?)(%b)((?:[\s/](?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+)?)>"""
    rb"|(\?xml[\w-]*+\s[^<>]*+>|!--|!\[CDATA\[|\?(?!xml)[A-Za-z][\w:.-]*+[\s?]|!(?i:doctype|entity)\s)|)"
    % NAME
)
_LOOSE_TAG = rb"<(/?)(%b)(\s[^<>]*)>()" % NAME

_LONGEST_END = 16
_PATIENT_FROM = 1024


class Tokens:
    """The unconsumed bytes of a document, and the position reached in them."""

    def __init__(self) -> None:
        self.buffer = bytearray()
        self.position = 0
        #: How many bytes have been dropped from the front of the buffer.
        self.dropped = 0
        self.final = False
        self._line = 1
        self._line_at = 0
        self._stalled = 0

    def line(self, offset: int) -> int:
        """The line of a byte. The count moves with the questions, which are close together."""
        if offset >= self._line_at:
            self._line += self.buffer.count(b"\n", self._line_at, offset)
        else:
            self._line -= self.buffer.count(b"\n", offset, self._line_at)
        self._line_at = offset
        return self._line

    def know_line(self, offset: int, line: int) -> None:
        """Take the line of a byte from someone who has counted already."""
        self._line_at, self._line = offset, line

    def drop(self, count: int) -> None:
        """Forget the first bytes."""
        self.line(count)
        del self.buffer[:count]
        self.dropped += count
        self.position -= count
        self._line_at = 0
        self._stalled = max(self._stalled - count, 0)

    def next(self) -> re.Match[bytes] | None:
        """The next token, or None if more bytes are needed.

        Its groups are the slash, the name and the attributes of a tag, and else any other opener.
        A stray "<" has none of them.
        """
        buffer = self.buffer
        # A long unfinished tag is not matched again until it has certainly ended.
        patient = self._stalled > self.position + _PATIENT_FROM and not self.final
        if patient and buffer.find(b"<", self._stalled) < 0:
            self._stalled = len(buffer)
            return None
        self._stalled = 0
        if not (match := _TOKEN.search(buffer, self.position)):
            self.position = len(buffer)
            return None
        if not match.lastindex:
            if not self.final and buffer.find(b"<", match.end()) < 0:
                self.position, self._stalled = match.start(), len(buffer)
                return None
            match = re.compile(_LOOSE_TAG).match(buffer, match.start()) or match
        self.position = match.end()
        return match

    def find(self, ending: bytes) -> re.Match[bytes] | None:
        """Move past the next match of a short pattern, or as far as is safe without one."""
        match = re.compile(ending).search(self.buffer, self.position)
        self.position = (
            match.end() if match else max(self.position, len(self.buffer) - _LONGEST_END)
        )
        return match
