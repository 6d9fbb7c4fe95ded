"""Describes a document that is not a sitemap, for the error message."""

import re

from ..model.wording import option, shown
from . import FORMATS
from .detect import ERROR_PAGE
from .webpage.challenge import has_challenge_words

_BINARY = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook; save it as xlsx, with no password",
    b"%PDF": "a PDF file",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF8": "a GIF image",
    b"BZh": "a bzip2 file; only gzip is read",
    b"\xfd7zXZ": "an xz file; only gzip is read",
    b"\x28\xb5\x2f\xfd": "a Zstandard file; only gzip is read",
}
_HTML = r"(?i)<(?:!doctype html|html|head|body|h1|div|p|br|b|script|meta|center)[\s/>]"


def looks_like(raw: bytes, head: bytes) -> str:
    """Say what a document seems to be, from its first bytes before and after decoding."""
    text = head.decode(errors="replace").strip()
    for magic, what in _BINARY.items():
        if raw.startswith(magic):
            return f"not a sitemap: it looks like {what}"
    if not text:
        return "the document is empty"
    if len(re.findall(r"[\x00-\x08\x0e-\x1f\ufffd]", text[:1000])) * 20 > len(text[:1000]):
        return "not a sitemap: it looks like a binary file"
    first = re.search(r"<([A-Za-z][\w:.-]*)[\s/>]", text)
    roots = [format.syntax.root.decode() for format in FORMATS.values() if format.syntax]
    if first and first[1].lower() in roots and ">" not in text[first.start() :]:
        return f"the document is cut off: it ends inside its <{first[1]}> tag"
    if re.search(_HTML, text):
        title = re.search(r"(?i)<(?:title|h1)[^<>]*>([^<]+)", text)
        named = f" titled '{shown(' '.join(title[1].split()))}'" if title else ""
        challenge = "a bot challenge, " if has_challenge_words(head) else ""
        is_list = not challenge and re.search(r"(?i)site ?map", named)
        hint = f"; {option('source_format=html')} reads its links" if is_list else ""
        return f"not a sitemap: it looks like {challenge}an HTML page{named}{hint}"
    if first and "error" in first[1].lower():
        said = " ".join(re.sub(r"<[^<>]*>", " ", text).split())
        return f"not a sitemap: it looks like an XML error document that says '{shown(said)}'"
    if first and text.startswith("<"):
        return f"not a sitemap or a feed: it is XML whose root is <{shown(first[1])}>"
    if text.startswith("<"):
        has_urls = re.search(r"(?m)^https?://", text)
        hint = f"; {option('source_format=txt')} reads its lines as URLs" if has_urls else ""
        return f"not a sitemap: it is XML that ends before any root element{hint}"
    line = shown(text.splitlines()[0])
    if re.fullmatch(ERROR_PAGE, line.encode()):
        return f"not a sitemap: it looks like an error page that says '{line}'"
    return f"not a sitemap: it looks like text without URLs, starting '{line}'"
