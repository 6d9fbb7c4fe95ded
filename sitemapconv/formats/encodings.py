"""The encoding that a document states, by a byte order mark or by a label."""

import codecs
import re
from functools import lru_cache

#: A declaration is looked for in this many bytes at the start of a document.
DECLARED_WITHIN = 8192
# UTF-32's marks come first, because one of them starts with UTF-16's.
_CODEC_OF_MARK = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
BYTE_ORDER_MARKS = tuple(_CODEC_OF_MARK)
# Every format starts with ASCII, so the zero bytes among the first four reveal UTF-16, as in
# appendix F of XML 1.0. In these keys, \1 stands for any byte but zero.
_CODEC_OF_ZEROS = {b"\1\0\1\0": "utf-16-le", b"\0\1\0\1": "utf-16-be"}
_ALL_BUT_ZERO_TO_ONE = b"\0" + b"\1" * 255

_LABEL = rb"([\w.:-]{1,40})"
_XML_DECLARATION = re.compile(rb"""<\?xml\s[^<>]*?encoding\s*=\s*["']""" + _LABEL)
_HTML_START = rb"(?is)(?>\s|<!--.*?-->)*+<(?:!doctype html|html|head|meta)"
_META_CHARSET = rb"""(?i)<meta\s[^<>]*?charset\s*+=\s*+["']?""" + _LABEL
# ASCII that the escape, UTF-7, HZ and IDNA codecs would change.
_ASCII_PROBE = b"<a b='1'>\\u0041+A-~{&.xn--a"


def codec_of_start(data: bytes) -> str | None:
    """The codec that the first bytes show: a byte order mark, or ASCII written in UTF-16."""
    if data.startswith(BYTE_ORDER_MARKS):
        return next(codec for mark, codec in _CODEC_OF_MARK.items() if data.startswith(mark))
    return _CODEC_OF_ZEROS.get(data[:4].translate(_ALL_BUT_ZERO_TO_ONE))


def charset_in(content_type: str) -> str | None:
    """The label in a `Content-Type` header."""
    match = re.search(r"""(?i)charset\s*+=\s*+["']?([\w.:-]+)""", content_type)
    return match[1] if match else None


def declared_label(head: bytes, is_html: bool = False) -> str | None:
    """The label in the XML declaration or the `<meta>` element of a document's start.

    `<meta>` counts only in HTML, because a feed may quote a page. Unless `is_html` says so, the
    first tag shows whether the document is HTML.
    """
    match = None if is_html else _XML_DECLARATION.match(head)
    if not match and (is_html or re.match(_HTML_START, head)):
        match = re.search(_META_CHARSET, head)
    match = match or _XML_DECLARATION.search(head)
    return match[1].decode() if match else None


@lru_cache(maxsize=64)
def codec_of_label(label: str) -> str | None:
    """The codec that a label names, or None if it is unknown or does not leave ASCII as it is."""
    if label.lower() == "utf-8":  # This spares the import.
        return "utf-8"
    from webencodings import lookup

    # Browsers know labels that Python does not, and read others as their supersets.
    encoding = lookup(label)
    name = encoding.codec_info.name if encoding else label
    try:
        keeps_ascii = _ASCII_PROBE.decode(name) == _ASCII_PROBE.decode()
        return codecs.lookup(name).name if keeps_ascii else None
    except (LookupError, ValueError):
        return None


def labelled_codec(charset: str | None, head: bytes, is_html: bool = False) -> str | None:
    """The codec that the HTTP charset names, or else the one that the document declares."""
    if charset and (codec := codec_of_label(charset)):
        return codec
    label = declared_label(head, is_html)
    return codec_of_label(label) if label else None
