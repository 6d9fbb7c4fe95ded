"""Turns a document's bytes into UTF-8, so that readers can cut it without decoding it."""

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
_WIDE = ("utf_16", "utf_16_le", "utf_16_be", "utf_32")
# Programs that think in UTF-16 encode the halves of an emoji one by one, or cut an emoji short.
_HALVES = rb"\xed[\xa0-\xaf][\x80-\xbf]\xed[\xb0-\xbf][\x80-\xbf]"
_HALVES_BEGUN = rb"\xed(?:[\xa0-\xaf](?:[\x80-\xbf](?:\xed[\xb0-\xbf]?)?)?)?\Z"
_BAD_EMOJI = rb"\xed[\xa0-\xbf][\x80-\xbf]|\xf0\x9f[\x80-\xbf]?+(?![\x80-\xbf])"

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


def _detect(sample: bytes, *encodings: str) -> str | None:
    """The one of these encodings that suits the sample best."""
    from charset_normalizer import from_bytes

    # Its measure of disorder is noise on URLs, so that alone rules nothing out.
    best = from_bytes(sample, cp_isolation=list(encodings), threshold=100).best()
    return best.encoding if best else None


def _is_utf8(sample: bytes) -> bool:
    """Whether the sample is UTF-8, though it may hold a bad emoji or end inside a character."""
    try:
        codecs.utf_8_decode(re.sub(_BAD_EMOJI, b"", sample))
    except UnicodeDecodeError:
        return False
    return True


class Decoder:
    """Feed it bytes in any pieces; what it returns joins up to the same UTF-8.

    The caller's encoding beats a byte order mark, which beats the HTTP charset, which beats the
    document's own declaration. Text that is valid UTF-8 is read as that, whatever its label.
    """

    def __init__(self, context: ReadContext, encoding: str | None, charset: str | None) -> None:
        self._context = context
        self._given = encoding
        self._charset = charset and _codec_for(charset)
        self._head = self._pending = self._half_emoji = b""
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
        data, self._pending, plain = self._pending + data, b"", b""
        if not self._head and len(data) < 4 and not final:
            self._pending = data
            return b""
        is_wide = not self._head and (b"\0" in data[:4] or data[:1] >= b"\xfe")
        if not (is_wide or self._given):
            end = _ascii_length(data)
            plain, data = data[:end], data[end:]
            self._head += plain[: _DECLARED_WITHIN - len(self._head)]
            self._has_output |= bool(plain)
            if not data:
                return plain
        if not (codec := self._choose(data[:_SAMPLE_BYTES], is_wide, final)):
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

    def _choose(self, sample: bytes, is_wide: bool, final: bool) -> str | None:
        """The codec for the text that starts with `sample`, or None if that is too short yet."""
        if self._given and not (is_wide and codecs.lookup(self._given).name == "utf-16"):
            return self._given
        if not self._head and sample.startswith(codecs.BOM_UTF8):
            return "utf-8"
        label = self._charset or ((declared := self._declared()) and _codec_for(declared))
        if label == "utf-8" and not is_wide:
            return label
        if len(sample) < _SAMPLE_BYTES and not final:
            return None
        if is_wide:
            # The sample must end on a whole character, so half a surrogate pair is cut off.
            whole = re.sub(rb"(?s)(?:.[\xd8-\xdb]|[\xd8-\xdb].)\Z", b"", sample[: len(sample) & ~1])
            return _detect(whole, "utf_8", *_WIDE) or "utf-8"
        if _is_utf8(sample) and not (label or "").startswith("iso2022"):
            return "utf-8"
        if label:
            return label
        codec = _detect(sample, "utf_8", "cp1252") or "utf-8"
        self.is_guessed = codec == "cp1252"
        return codec

    def _join_halves(self, data: bytes, final: bool) -> bytes:
        def join(halves: re.Match[bytes]) -> bytes:
            self._context.once("encoding-surrogates", None)
            text = halves[0].decode(errors="surrogatepass")
            return text.encode("utf-16", "surrogatepass").decode("utf-16").encode()

        data = re.sub(_HALVES, join, self._half_emoji + data)
        begun = None if final else re.search(_HALVES_BEGUN, data[-5:])
        self._half_emoji = begun[0] if begun else b""
        return data.removesuffix(self._half_emoji)

    def _decode(self, data: bytes, final: bool) -> bytes:
        assert self._decoder
        if self.encoding == "utf-8" and (self._half_emoji or b"\xed" in data):
            data = self._join_halves(data, final)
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
