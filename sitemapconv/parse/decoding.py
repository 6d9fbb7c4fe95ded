"""Turns a document's bytes into UTF-8, so that readers can cut it without decoding it.

A byte order mark or a label of UTF-8 settles the encoding. Otherwise one call of
charset-normalizer chooses it, once the first byte that is not ASCII has come.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from math import inf
from typing import Any, cast

from ..formats.encodings import (
    DECLARED_WITHIN,
    codec_of_label,
    codec_of_start,
    declared_label,
    labelled_codec,
)
from ..formats.problem_log import ProblemLog
from ..model.errors import FormatError, OptionError

# The encoding is judged on this much, from the first byte that is not ASCII, however they arrive.
_SAMPLE_BYTES = 2048
# A run of letters. The second byte of a GBK or Shift_JIS character may be any from "@" on.
_WORD = rb"[@-~\x80-\xff]+"
# The encodings that a document without a label may be in, besides UTF-8, and their usual names.
_GUESSES = {"cp1252": "Windows-1252", "cp1251": "Windows-1251", "gbk": "GBK", "cp932": "Shift_JIS"}
# The expected encoding is kept while charset-normalizer's measure of mess is at most this,
# which is the library's own default threshold.
_MOST_MESS = 0.2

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
    text = Decoder(None, charset).feed(data, final=True)
    return text.replace(UNDECODABLE, "\ufffd".encode())


def decoded(chunks: Iterable[bytes], log: ProblemLog, encoding: str | None) -> Iterator[bytes]:
    """A table or a file in an archive as UTF-8. Bad bytes are reported, and become U+FFFD."""
    decoder = Decoder(encoding, None)

    def checked(text: bytes) -> bytes:
        if decoder.guess:
            log.once("encoding-guessed", None, decoder.guess)
        if UNDECODABLE in text:
            log.once("bytes-invalid", None)
        return text.replace(UNDECODABLE, "\ufffd".encode())

    for chunk in chunks:
        yield checked(decoder.feed(chunk))
    yield checked(decoder.feed(b"", final=True))


def _ascii_length(data: bytes) -> int:
    """How many bytes give the same text in every encoding. An ESC may start ISO-2022."""
    start = data.partition(b"\x1b")[0]
    try:
        return len(start if start.isascii() else start.decode("ascii"))
    except UnicodeDecodeError as error:
        return error.start


def _detect(sample: bytes, candidates: list[str]) -> str | None:
    """The sample's encoding: UTF-8, or one of the candidates, of which the first is expected."""
    from charset_normalizer import from_bytes

    # With this threshold, the result holds every encoding that can decode the sample, best first.
    matches = from_bytes(
        sample, cp_isolation=["utf_8", *candidates], threshold=100, preemptive_behaviour=False
    )
    mess = {name: match.chaos for match in matches for name in match.could_be_from_charset}
    # Any bytes pass for an 8-bit encoding, but hardly any pass for UTF-8 by chance.
    if "utf_8" in mess:
        return "utf-8"
    # On a few words, the library's ranking is too unsure to overrule the expected encoding.
    if mess.get(candidates[0], inf) <= _MOST_MESS:
        return candidates[0]
    return next(iter(mess), None)


def _sample_of(data: bytes) -> bytes:
    """The start of the data. It does not end inside what may be a character of UTF-8."""
    if len(data) < _SAMPLE_BYTES:
        return data
    return re.sub(rb"[\xc0-\xff][\x80-\xbf]{0,2}\Z", b"", data[:_SAMPLE_BYTES])


def _guess(data: bytes) -> str | None:
    """The encoding of text that has no label.

    The library expects prose, and URLs and markup drown a few words of another script. So it is
    given only the words with a long run of bytes that are not ASCII. Without any, it has too little
    to tell the other scripts from a Western letter or symbol, and is not offered them.
    """
    sample = _sample_of(data)
    words = re.findall(_WORD, sample)
    if len(data) >= _SAMPLE_BYTES and len(words) > 1:
        words.pop()  # It may end inside a character.
    long_words = list(filter(re.compile(rb"[\x80-\xff]{4}").search, words))
    if long_words:
        return _detect(b" ".join(long_words), list(_GUESSES))
    return _detect(sample, ["cp1252"])


class Decoder:
    """Decodes a document piece by piece. The result does not depend on how it was cut.

    The caller's encoding beats a byte order mark, which beats the HTTP charset, which beats the
    document's own declaration. Servers often give UTF-8 an older label by default, so the
    detector chooses between such a label and UTF-8.
    """

    def __init__(self, encoding: str | None, charset: str | None) -> None:
        self._given = encoding
        self._charset = charset
        #: The ASCII at the start of the document, in which its label stands.
        self._head = b""
        #: The bytes that wait until the encoding has been chosen.
        self._pending = b""
        self._decoder: codecs.IncrementalDecoder | None = None
        self._has_output = False
        #: The codec, once it is known.
        self.encoding = "utf-8"
        #: The usual name of the encoding, if it is not UTF-8 and no label named it.
        self.guess: str | None = None

    def feed(self, data: bytes, final: bool = False) -> bytes:
        """The UTF-8 of as much as can be decoded by now."""
        if self._decoder:
            return self._decode(data, final)
        if not (data or self._pending):
            return data
        data = self._pending + data
        self._pending = b""
        plain = b""
        if not self._head and len(data) < 4 and not final:
            self._pending = data
            return b""
        shown = None if self._head else codec_of_start(data)
        if not (shown or self._given):
            end = _ascii_length(data)
            plain = data[:end]
            data = data[end:]
            self._head += plain[: DECLARED_WITHIN - len(self._head)]
            self._has_output |= bool(plain)
            if not data:
                return plain
        if not (codec := self._choose(data, shown, final)):
            self._pending = data
            return plain
        self.encoding = codecs.lookup(codec).name
        self._decoder = codecs.getincrementaldecoder(codec)("sitemapconv.mark")
        return plain + self._decode(data, final)

    def wrong_declaration(self) -> str | None:
        """The label that the document declares, if it is unknown or the text was in another."""
        label = declared_label(self._head)
        if label is None:
            return None
        codec = codec_of_label(label)
        if codec is None or (self._decoder and codec not in (self.encoding, "utf-8")):
            return label
        return None

    def _choose(self, data: bytes, shown: str | None, final: bool) -> str | None:
        """The codec for the text that starts with `data`, or None if that is too short yet.

        `shown` is the codec that the first bytes of the document show.
        """
        # "UTF-16" alone does not give the byte order.
        is_utf16 = shown is not None and shown.startswith("utf-16")
        if self._given and not (is_utf16 and codecs.lookup(self._given).name == "utf-16"):
            return self._given
        if shown:
            return shown
        labelled = labelled_codec(self._charset, self._head)
        # ISO-2022 has only 7 bits, so it would always pass for UTF-8.
        if labelled and (labelled == "utf-8" or labelled.startswith("iso2022")):
            return labelled
        if len(data) < _SAMPLE_BYTES and not final:
            return None
        if labelled:
            return _detect(_sample_of(data), [labelled]) or labelled
        codec = _guess(data) or "utf-8"
        self.guess = _GUESSES.get(codec)
        return codec

    def _decode(self, data: bytes, final: bool) -> bytes:
        assert self._decoder
        is_whole = not self._decoder.getstate()[0]
        try:
            text = self._decoder.decode(data, final)
            if text and not self._has_output:
                text = text.removeprefix("\ufeff")
                self._has_output = True
            elif self.encoding == "utf-8" and is_whole and "\udcff" not in text:
                return data[: len(data) - len(self._decoder.getstate()[0])]
            return text.encode(errors="surrogateescape")
        except UnicodeError as error:
            raise FormatError(f"the text is not {self.encoding}: {error}") from None
