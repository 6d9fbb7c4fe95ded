"""Turns the bytes of a web page into UTF-8."""

import codecs

from ..encodings import (
    BYTE_ORDER_MARKS,
    DECLARED_WITHIN,
    charset_in,
    codec_of_start,
    labelled_codec,
)


class PageBytes:
    """A page whose parts are decoded only when they are needed.

    Valid UTF-8 is read as that, whatever its label. Otherwise the label counts, as in a browser.
    """

    def __init__(self, body: bytes, content_type: str) -> None:
        self._start = body[:DECLARED_WITHIN]
        self._content_type = content_type
        # A byte order mark settles the encoding, and UTF-16 and ISO-2022 cannot be cut into parts.
        has_escapes = b"\x1b" in self._start and b"\x1b$" in self._start
        is_wide = b"\0" in body[:2]
        needs_decoding_now = body.startswith(BYTE_ORDER_MARKS) or is_wide or has_escapes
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
        charset = charset_in(self._content_type)
        codec = (
            codec_of_start(data) or labelled_codec(charset, self._start, is_html=True) or "cp1252"
        )
        return data.decode(codec, "replace").removeprefix("\ufeff").encode()
