"""Turns the bytes of a web page into UTF-8."""

import codecs
import re

_CHARSET = r"""(?i)charset\s*+=\s*+["']?([\w.:-]+)"""
_META_CHARSET = rb"""(?i)<meta\s[^<>]*?charset\s*+=\s*+["']?([\w.:-]+)"""
_DECLARED_WITHIN = 8192
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class PageBytes:
    """A page whose parts are decoded only when they are needed.

    Valid UTF-8 is read as that, whatever its label. Otherwise the label counts, as in a browser.
    """

    def __init__(self, body: bytes, content_type: str) -> None:
        self._start, self._content_type = body[:_DECLARED_WITHIN], content_type
        # A byte order mark settles the encoding, and UTF-16 and ISO-2022 cannot be cut into parts.
        has_escapes = b"\x1b" in self._start and b"\x1b$" in self._start
        is_wide = b"\0" in body[:2]
        needs_decoding_now = body.startswith(_BYTE_ORDER_MARKS) or is_wide or has_escapes
        #: The page in an encoding in which its markup is ASCII.
        self.data = self._by_label(body) if needs_decoding_now else body

    def as_utf8(self, part: bytes) -> bytes:
        """Decode a part of `data`."""
        try:
            codecs.utf_8_decode(part)  # It allows for a last character that is cut short.
        except UnicodeDecodeError:
            return self._by_label(part)
        return part

    def _by_label(self, data: bytes) -> bytes:
        import webencodings

        in_header = re.search(_CHARSET, self._content_type)
        encoding = webencodings.lookup(in_header[1]) if in_header else None
        if not encoding and (in_page := re.search(_META_CHARSET, self._start)):
            # A label that can be read as ASCII is not written in UTF-16, whatever it says.
            encoding = webencodings.lookup(re.sub("(?i)utf-16.*", "utf-8", in_page[1].decode()))
        return webencodings.decode(data, encoding or "windows-1252")[0].encode()
