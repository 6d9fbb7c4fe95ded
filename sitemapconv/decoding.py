"""Turns a document's bytes into valid UTF-8, so that readers can cut it without decoding it.

Text is judged one field or line at a time, so that a bad byte cannot garble its neighbours.
"""

import codecs
import re
from collections.abc import Callable

from .context import Document
from .errors import FormatError, OptionError

_DECLARED = re.compile(rb"""<\?xml\s[^<>]*?encoding\s*=\s*["']([\w.:-]{1,40})""")
_UTF8 = ("utf-8", "utf8")
_DECLARED_WITHIN = 8192
_WIDE_SAMPLE = 256
_LONGEST_PIECE = 2**20
# Text labelled with these names is in practice in their supersets, as browsers also assume.
_SUPERSETS = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}
_SUPERSETS |= {"shift_jis": "cp932", "euc_kr": "cp949", "iso8859-9": "cp1254"}

# From a byte past ASCII to the end of its field or line.
_PIECE = rb"[\x80-\xff][^<>\r\n]*"
# What no Western text holds: the start of a UTF-8 character, or a word of another script.
_NOT_WESTERN = (
    rb"[\xc2\xc3\xd0\xd1](?![A-Z\x80-\xff])|[\xe1-\xe7\xea-\xf4][\x80-\x91\x95-\x9f]"
    rb"|[\xc0-\xff]{4}|[\xa1-\xff]{6}|\xff"
)


def check_encoding(name: str) -> None:
    """Refuse an encoding that Python does not know."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise OptionError(f"unknown encoding '{name}'") from None


def _detect(data: bytes, *encodings: str) -> str | None:
    from charset_normalizer import from_bytes

    # Its measure of disorder is noise on a few words, and is switched off.
    best = from_bytes(data, cp_isolation=list(encodings), threshold=100).best()
    return best.encoding if best else None


def _codec_for(label: str) -> str | None:
    """The codec of a label that a document gave, if the ASCII around the label could be in it."""
    probe = b"<a b='1'>\\u0041+A-~{&.xn--a"
    try:
        name = codecs.lookup(re.sub(r"(?i)^x-|^windows-?(?=874|949)", "", label)).name
        return _SUPERSETS.get(name, name) if probe.decode(name) == probe.decode() else None
    except (LookupError, ValueError):
        return None


def _is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


class Transcoder:
    """Feed it bytes in any pieces; what it returns joins up to the same UTF-8."""

    def __init__(self, document: Document, line_reached: Callable[[], int]) -> None:
        """`line_reached` gives the line on which the text returned so far ends."""
        self._line_reached = line_reached
        self._document = document
        self._held = bytearray()
        self._started = False
        self._head = b""
        self._decoder: codecs.IncrementalDecoder | None = None
        self._label: str | None = None
        self._declared = document.charset and _codec_for(document.charset)
        self._guess: str | None = None
        self._proven = False
        #: The encoding, if it is known not to be UTF-8.
        self.legacy: str | None = None

    def feed(self, data: bytes, final: bool = False) -> bytes:
        """The UTF-8 of every field and line that `data` completes."""
        first = not self._started
        if first:
            data = bytes(self._held) + data
            self._held.clear()
            if not self._start(data, final):
                self._held += data
                return b""
            data = data.removeprefix(codecs.BOM_UTF8)
        if self._decoder:
            return self._decode(data, final)
        end = len(data) if final else self._whole(data)
        if not end and not final and len(self._held) < _LONGEST_PIECE:
            self._held += data
            return b""
        data, self._held = b"".join((self._held, memoryview(data)[:end])), bytearray(data[end:])
        if not end and not final:  # An endless field: keep back only a character's worth.
            tail = re.search(rb"[\xc0-\xff][\x80-\xbf]{0,2}\Z", data[-3:])
            if tail:
                data, self._held = data[: -len(tail[0])], bytearray(tail[0]) + self._held
        if self._label is None and len(self._head) < _DECLARED_WITHIN:
            self._find_declaration(data)
            if self._decoder:
                data, self._held = data + self._held, bytearray()
                return self._decode(data, final)
        if not data.isascii() and (self._proven or not _is_utf8(data)):
            data = self._mend(data)
        elif (
            self._label
            and self._declared not in (None, "utf-8")
            and not self.legacy
            and not data.isascii()
        ):
            self._mislabelled()
        return data

    @staticmethod
    def _whole(data: bytes) -> int:
        end = data.rfind(b">") + 1
        return max(end, data.rfind(b"\n", end) + 1, data.rfind(b"\r", end) + 1)

    def _start(self, head: bytes, final: bool) -> bool:
        """Settle the encodings in which ASCII is not ASCII."""
        codec = self._document.parsing.encoding
        wide = b"\0" in head[:4] or head[:1] >= b"\xfe"
        if len(head) < (_WIDE_SAMPLE if wide else 4) and not final:
            return False
        if wide and (codec is None or codecs.lookup(codec).name == "utf-16"):
            # The sample must end on a whole character, so a half of a surrogate pair is cut off.
            sample = head[: min(len(head), _WIDE_SAMPLE) // 2 * 2]
            sample = re.sub(rb"(?s)(?:.[\xd8-\xdb]|[\xd8-\xdb].)\Z", b"", sample)
            if sample.strip(b"\0") == sample.replace(b"\0", b""):  # Padding, not wide text.
                sample = b""
            codec = (
                sample and _detect(sample, "utf_16", "utf_16_le", "utf_16_be", "utf_32")
            ) or codec
        if codec:
            self._use(codec)
        self._started = True
        return True

    def _use(self, codec: str) -> None:
        self._decoder = codecs.getincrementaldecoder(codec)("replace")
        name = codecs.lookup(codec).name
        self.legacy = None if name.startswith("utf-8") else name

    def _decode(self, data: bytes, final: bool) -> bytes:
        assert self._decoder
        try:
            text = self._decoder.decode(data, final)
        except UnicodeError as error:
            raise FormatError(f"the text is not {self.legacy}: {error}") from None
        if not self._head:
            text = text.removeprefix("\ufeff")
            self._head = text[:1].encode(errors="replace")
        if (at := text.find("\ufffd")) >= 0:
            self._document.once("bytes-invalid", self._line_reached() + text.count("\n", 0, at))
        return text.encode(errors="replace")

    def _find_declaration(self, data: bytes) -> None:
        self._head += data[: _DECLARED_WITHIN - len(self._head)]
        if not (match := _DECLARED.search(self._head)):
            return
        # Text before it has been judged without it, if it came in an earlier piece.
        self._label = match[1].decode() if _is_utf8(self._head[: match.start()]) else "utf-8"
        if self._label.lower() in _UTF8:
            return
        if (codec := _codec_for(self._label)) is None:
            self._mislabelled()
        elif codec.startswith("iso2022"):  # Seven-bit, so it would pass for UTF-8.
            self._use(codec)
        else:
            self._declared = codec

    def _mislabelled(self) -> None:
        if (self._label or "").lower() not in _UTF8:  # Otherwise it was the server that erred.
            self._document.once("encoding-mislabelled", 1, self._label)

    def _mend(self, data: bytes) -> bytes:
        line, at = self._line_reached(), 0

        def mend_piece(match: re.Match[bytes]) -> bytes:
            nonlocal line, at
            if not self._proven and _is_utf8(match[0]):
                return match[0]
            line, at = line + data.count(b"\n", at, match.start()), match.start()
            text = self._decode_piece(match[0], line)
            if "\ufffd" in text:
                self._document.problem("bytes-invalid", line)
            return text.encode(errors="replace")

        if (
            self._proven
            and self._declared
            and "\ufffd" not in (whole := data.decode(self._declared, "replace"))
        ):
            return whole.encode(errors="replace")
        return re.sub(_PIECE, mend_piece, data)

    def _decode_piece(self, piece: bytes, line: int) -> str:
        """Decode a field or line that is not UTF-8."""
        if self._declared and self._declared != "utf-8":
            self.legacy = self._declared
            # A short word in another script can be valid UTF-8 by chance; a Western one cannot.
            self._proven = self._declared != "cp1252"
            return piece.decode(self._declared, "replace")
        as_utf8 = piece.decode(errors="replace")
        bad = as_utf8.count("\ufffd")
        mostly_utf8 = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) >= 2 * bad
        if mostly_utf8 or re.search(_NOT_WESTERN, piece):
            return as_utf8
        if self._guess is None:
            self._guess = _detect(piece[:1024], "utf_8", "cp1252")
            if self._guess is None:
                return as_utf8
            self._document.once("encoding-guessed", line, "Windows-1252")
        return piece.decode(self._guess, "replace")
