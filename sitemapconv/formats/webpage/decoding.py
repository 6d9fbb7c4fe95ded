"""Turns the bytes of a web page into UTF-8."""

import codecs
import re

_CHARSET = r"""(?i)charset\s*+=\s*+["']?([\w.:-]+)"""
_META_CHARSET = rb"""(?i)<meta\s[^<>]*?charset\s*+=\s*+["']?([\w.:-]+)"""
_DECLARED_WITHIN = 8192


def as_utf8(body: bytes, content_type: str = "") -> bytes:
    """Valid UTF-8 is that, whatever its label. Otherwise the label counts, as in a browser."""
    if _is_utf8(body):
        return body.removeprefix(codecs.BOM_UTF8)
    import webencodings

    in_header = re.search(_CHARSET, content_type)
    encoding = webencodings.lookup(in_header[1]) if in_header else None
    if not encoding and (in_page := re.search(_META_CHARSET, body[:_DECLARED_WITHIN])):
        # A label that can be read as ASCII is not written in UTF-16, whatever it says.
        encoding = webencodings.lookup(re.sub("(?i)utf-16.*", "utf-8", in_page[1].decode()))
    # A byte order mark beats the label.
    return webencodings.decode(body, encoding or "windows-1252")[0].encode()


def _is_utf8(body: bytes) -> bool:
    if b"\x1b$" in body[:_DECLARED_WITHIN]:  # ISO-2022 passes for UTF-8, but has these escapes.
        return False
    try:
        codecs.utf_8_decode(body)  # It allows for a last character that is cut short.
    except UnicodeDecodeError:
        return False
    return True
