"""Finds the tags in a growing buffer, passing over comments and CDATA, without ever rescanning."""

import re

# The grammar of tags, which repair shares. A tag holds no "<", so that one is either whole or
# known to be broken once the next "<" comes.
ATTRIBUTES = r"""(?:[\s/](?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+)?"""
BADLY_QUOTED_ATTRIBUTES = r"\s[^<>]*"
COMMENT_END = r"--[! ]?>"
COMMENT = rf"<!--(?P<comment>.*?)(?:{COMMENT_END}|\Z)"
CDATA = r"<!\[CDATA\[(?P<cdata>.*?)(?P<closed>\]\]>|\Z)"

_NAME = r"[A-Za-z_\x80-\xff][\w.:\x80-\xff-]*+"
_OPENERS = (
    r"\?xml[\w-]*+\s[^<>]*+>|!--|!\[CDATA\[|\?(?!xml)[A-Za-z][\w:.-]*+[\s?]|!(?i:doctype|entity)\s"
)
_TOKEN = re.compile(rf"<(?:(/?)({_NAME})({ATTRIBUTES})>|({_OPENERS})|)".encode())
_LOOSE_TAG = rf"<(/?)({_NAME})({BADLY_QUOTED_ATTRIBUTES})>()".encode()

_LONGEST_END = 16
_LONG_TAG = 1024


def stretch_with(byte: bytes, data: bytes) -> tuple[int, int]:
    """From the "<" before the first such byte to the "<" after the last; (0, 0) if there is none.

    One byte is found twenty times as fast as a pattern, which need then search only this stretch.
    """
    if (first := data.find(byte)) < 0:
        return 0, 0
    end = data.find(b"<", data.rfind(byte))
    return max(data.rfind(b"<", 0, first), 0), end if end >= 0 else len(data)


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
        self._searched_until = 0

    def line(self, offset: int) -> int:
        """The line of a byte. Lines are counted from the last byte that was asked about."""
        if offset >= self._line_at:
            self._line += self.buffer.count(b"\n", self._line_at, offset)
        else:
            self._line -= self.buffer.count(b"\n", offset, self._line_at)
        self._line_at = offset
        return self._line

    def know_line(self, offset: int, line: int) -> None:
        """Set the line of a byte, where the caller has counted already."""
        self._line_at = offset
        self._line = line

    def drop(self, count: int) -> None:
        """Forget the first bytes."""
        self.line(count)
        del self.buffer[:count]
        self.dropped += count
        self.position -= count
        self._line_at = 0
        self._searched_until = max(self._searched_until - count, 0)

    def next(self) -> re.Match[bytes] | None:
        """The next token, or None if more bytes are needed.

        Its groups are the slash, the name and the attributes of a tag, and else any other opener.
        A stray "<" has none of them.
        """
        buffer = self.buffer
        # A long unfinished tag is not matched again until it has certainly ended.
        is_long = self._searched_until > self.position + _LONG_TAG and not self.final
        if is_long and buffer.find(b"<", self._searched_until) < 0:
            self._searched_until = len(buffer)
            return None
        self._searched_until = 0
        if not (match := _TOKEN.search(buffer, self.position)):
            self.position = len(buffer)
            return None
        if not match.lastindex:
            if not self.final and buffer.find(b"<", match.end()) < 0:
                self.position = match.start()
                self._searched_until = len(buffer)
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
