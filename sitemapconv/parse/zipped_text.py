"""Decodes the text files inside an archive, which the parser's own decoder never sees."""

from collections.abc import Iterable, Iterator

from ..formats.context import ReadContext
from .decoding import UNDECODABLE, Decoder


def decoded(chunks: Iterable[bytes], context: ReadContext, encoding: str | None) -> Iterator[bytes]:
    """One file as UTF-8. Bytes that cannot be decoded are reported, and become U+FFFD."""
    decoder = Decoder(context, encoding, None)

    def checked(text: bytes) -> bytes:
        if decoder.is_guessed:
            context.once("encoding-guessed", None, "Windows-1252")
        if UNDECODABLE in text:
            context.once("bytes-invalid", None)
        return text.replace(UNDECODABLE, "\ufffd".encode())

    for chunk in chunks:
        yield checked(decoder.feed(chunk))
    yield checked(decoder.feed(b"", final=True))
