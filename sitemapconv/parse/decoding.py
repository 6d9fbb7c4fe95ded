"""Turns a document's bytes into UTF-8, so that readers can cut it without decoding it.

A byte order mark or a label of UTF-8 settles the encoding. Otherwise one call of
charset-normalizer chooses it, once the first byte that is not ASCII has come.
"""

import codecs
import re
from functools import lru_cache
from typing import Any, cast

from ..formats.context import ReadContext
from ..model.errors import FormatError, OptionError

_LABEL = rb"([\w.:-]{1,40})"
_IN_XML = re.compile(rb"""<\?xml\s[^<>]*?encoding\s*=\s*["']""" + _LABEL)
_IN_HTML = (
    rb"(?is)(?>\s|<!--.*?-->)*+(?=<(?:!doctype html|html|head|meta))"
    rb""".*?<meta\s[^<>]*?charset\s*=\s*["']?""" + _LABEL
)
_DECLARED_WITHIN = 8192
# The encoding is judged on this much, from the first byte that is not ASCII, however they arrive.
_SAMPLE_BYTES = 2048
# UTF-32's marks come first, because one of them starts with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
# UTF-16 and UTF-32 start with such a mark, or else with ASCII, of which every other byte is zero.
_WIDE_START = re.compile(rb"[\xfe\xff]|\0\0\xfe\xff|(?:[^\0]\0){2}|(?:\0[^\0]){2}")
_UTF16_SAMPLE_BYTES = 32

#: Stands in the output for bytes that could not be decoded. UTF-8 never holds it.
UNDECODABLE = b"\xff"
codecs.register_error("sitemapconv.mark", lambda error: ("\udcff", cast(Any, error).end))


def check_encoding(name: str) -> None:
    """Refuse an encoding that Python does not know."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise OptionError(f"unknown encoding '{name}'") from None


def as_utf8(data: bytes, charset: str | None = None) -> bytes:
    """A whole document, such as a web page, by the rules of `Decoder`."""
    text = Decoder(ReadContext(), None, charset).feed(data, final=True)
    return text.replace(UNDECODABLE, "\ufffd".encode())


def _ascii_length(data: bytes) -> int:
    """How many bytes give the same text in every encoding. An ESC may start ISO-2022."""
    start = data.partition(b"\x1b")[0]
    try:
        return len(start if start.isascii() else start.decode("ascii"))
    except UnicodeDecodeError as error:
        return error.start


@lru_cache(maxsize=64)
def _codec_for(label: str) -> str | None:
    """The codec for a label, if the ASCII in which the label is written could be in it."""
    if label.lower() == "utf-8":  # This spares the import.
        return "utf-8"
    from webencodings import lookup

    # Browsers know labels that Python does not, and read others as their supersets.
    name = encoding.codec_info.name if (encoding := lookup(label)) else label
    probe = b"<a b='1'>\\u0041+A-~{&.xn--a"
    try:
        return codecs.lookup(name).name if probe.decode(name) == probe.decode() else None
    except (LookupError, ValueError):
        return None


def _detect(sample: bytes, encodings: list[str]) -> str | None:
    """Which of these encodings the sample is in, if any."""
    from charset_normalizer import from_bytes

    # Its measure of disorder is noise on URLs, so that alone rules nothing out.
    matches = from_bytes(sample, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    possible = [name for match in matches for name in match.could_be_from_charset]
    # Any bytes pass for an 8-bit encoding, but hardly any pass for UTF-8 by chance.
    if "utf_8" in possible:
        return "utf-8"
    return possible[0] if possible else None


def _sample_of(data: bytes) -> bytes:
    """The start of the data. It does not end inside what may be a character of UTF-8."""
    if len(data) < _SAMPLE_BYTES:
        return data
    return re.sub(rb"[\xc0-\xff][\x80-\xbf]{0,2}\Z", b"", data[:_SAMPLE_BYTES])


class Decoder:
    """Feed it bytes in any pieces; what it returns joins up to the same UTF-8.

    The caller's encoding beats a byte order mark, which beats the HTTP charset, which beats the
    document's own declaration. Servers often give UTF-8 an older label by default, so the
    detector chooses between such a label and UTF-8.
    """

    def __init__(self, context: ReadContext, encoding: str | None, charset: str | None) -> None:
        self._context = context
        self._given = encoding
        self._charset = charset and _codec_for(charset)
        #: The ASCII at the start of the document, in which its label stands.
        self._head = b""
        #: The bytes that wait until the encoding has been chosen.
        self._pending = b""
        self._decoder: codecs.IncrementalDecoder | None = None
        self._has_output = False
        #: The encoding, once it is known, and whether nothing in the document named it.
        self.encoding = "utf-8"
        self.is_guessed = False

    @property
    def may_garble(self) -> bool:
        """Whether we chose Windows-1252, in which any UTF-8 further on decodes without error."""
        return self.encoding == "cp1252" and not self._given

    def feed(self, data: bytes, final: bool = False) -> bytes:
        """The UTF-8 of as much as can be decoded by now."""
        if self._decoder:
            return self._decode(data, final)
        if not (data or self._pending):
            return data
        data = self._pending + data
        self._pending = plain = b""
        if not self._head and len(data) < 4 and not final:
            self._pending = data
            return b""
        is_wide = not self._head and bool(_WIDE_START.match(data))
        if not (is_wide or self._given):
            end = _ascii_length(data)
            plain, data = data[:end], data[end:]
            self._head += plain[: _DECLARED_WITHIN - len(self._head)]
            self._has_output |= bool(plain)
            if not data:
                return plain
        if not (codec := self._choose(data, is_wide, final)):
            self._pending = data
            return plain
        self.encoding = codecs.lookup(codec).name
        self._decoder = codecs.getincrementaldecoder(codec)("sitemapconv.mark")
        return plain + self._decode(data, final)

    def finish(self) -> None:
        """Report a declaration that the text has proved wrong."""
        if label := self._declared():
            codec = _codec_for(label)
            if codec is None or (self._decoder and codec not in (self.encoding, "utf-8")):
                self._context.once("encoding-mislabelled", 1, label)

    def _declared(self) -> str | None:
        head = self._head
        match = _IN_XML.match(head) or re.match(_IN_HTML, head) or _IN_XML.search(head)
        return match[1].decode() if match else None

    def _choose(self, data: bytes, is_wide: bool, final: bool) -> str | None:
        """The codec for the text that starts with `data`, or None if that is too short yet."""
        # "UTF-16" alone does not give the byte order.
        if self._given and not (is_wide and codecs.lookup(self._given).name == "utf-16"):
            return self._given
        for mark, codec in _BYTE_ORDER_MARKS.items():
            if not self._head and data.startswith(mark):
                return codec
        label = self._charset or ((declared := self._declared()) and _codec_for(declared))
        # ISO-2022 has only 7 bits, so it would always pass for UTF-8.
        if label and not is_wide and (label == "utf-8" or label.startswith("iso2022")):
            return label
        if len(data) < _SAMPLE_BYTES and not final:
            return None
        if is_wide:
            return _detect(data[:_UTF16_SAMPLE_BYTES], ["utf_16_le", "utf_16_be"]) or "utf-8"
        codec = _detect(_sample_of(data), ["utf_8", label or "cp1252"]) or label or "utf-8"
        self.is_guessed = not label and codec == "cp1252"
        return codec

    def _decode(self, data: bytes, final: bool) -> bytes:
        assert self._decoder
        is_whole = not self._decoder.getstate()[0]
        try:
            text = self._decoder.decode(data, final)
            if text and not self._has_output:
                text, self._has_output = text.removeprefix("\ufeff"), True
            elif self.encoding == "utf-8" and is_whole and "\udcff" not in text:
                return data[: len(data) - len(self._decoder.getstate()[0])]
            return text.encode(errors="surrogateescape")
        except UnicodeError as error:
            raise FormatError(f"the text is not {self.encoding}: {error}") from None
