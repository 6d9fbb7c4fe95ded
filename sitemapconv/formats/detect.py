"""Tells the formats apart by their first telling line, and says what other files look like."""

import re

from ..wording import shown

# Any tag but the <br> and <b> of a PHP warning, which may also stand before a list.
_MARKUP = re.compile(rb"<(?:[?!]|(?!br?[ />]|https?:)[A-Za-z][\w:.-]*[\s/>])")
_LINE = re.compile(rb"(?:\s|\xef\xbb\xbf|\xc2\xa0|\xe2\x80\x8b)*+([^\r\n]*)")

_URL = rb"(?i:https?|ftp)://"
_ROBOTS = rb"(?i)(?:user-agent|(?:dis)?allow|crawl-delay)\s*:|site-?map\s*:\s*(?:https?:|/)"
URL_HEADINGS = ("loc", "url", "address", "link", "page", "urls", "pages", "page url", "top pages")
_HEADING = (
    rb"""(?i)(?:\A|[,;\t|])[ "]*(?:%b)[ "]*(?:[,;\t|]|\Z)""" % "|".join(URL_HEADINGS).encode()
)
# A comma or semicolon is legal in a URL, so it ends a cell only before what no URL goes on with.
_ROW = (
    rb"""[^\t]*\t\s*\S|"[^"]*"[,;]|[^?#]*?[,;](?:[ ",;]|\Z"""
    rb"""|%b)|.*[,;|] ?\d{1,4}[-/.]\d\d?[-/.]\d{2}""" % _URL
)

# The same, where it takes a phrase in that cell of some row to tell.
_MAYBE_ROW = rb"[^?#,;\s]*+[,;][^/]*+\Z"
# The first line of an error page, which may go on to give the address of some help.
_ERROR = rb"(?i)(?:error )?(?:[45]\d\d\W+)?(?:access denied|forbidden|not found|unauthori[sz]ed)\W*"

_MOST_JUNK = 2**20


class Recogniser:
    """Gathers the start of a document until its format shows."""

    def __init__(self) -> None:
        self.head = bytearray()
        self._at = 0
        self._searched = 0
        self._junk = 0
        self._is_data: object = None

    def feed(self, data: bytes, final: bool = False) -> str | None:
        """The format, "" if the text is none of them, or None if it is too early to say.

        "xml" stands for every XML format: the engine tells them apart by the root.
        """
        if not self.head and data.startswith((b"<?xml", b"<urlset", b"<rss")):
            self.head += data
            return "xml"
        self.head += data
        head = self.head
        # A long unfinished line is looked at again only when there is something new to see.
        long = len(head) - self._at > 4096 and self._searched and not final
        if (
            long
            and not re.search(rb"[\r\n]", data)
            and (self._is_data or not _MARKUP.search(head, self._searched - 64))
        ):
            self._searched = len(head)
            return None
        while True:
            match = _LINE.match(head, self._at)
            assert match
            line, whole = match[1], final or match.end() < len(head)
            self._is_data = re.match(rb'#|[{\[]|"?' + _URL, line)
            if not self._is_data and _MARKUP.search(head, match.start(1), match.end() + 1):
                return "xml"
            if line.startswith((b"{", b"[{")):
                return "jsonl"
            if not whole or not line:
                self._at, self._searched = match.start(1), len(head)
                return "" if final else None
            self._junk += 10
            if self._junk > _MOST_JUNK:
                return ""
            if not line.startswith(b"#"):
                if (found := _judge(line.rstrip())) == "row":
                    return self._rows_or_urls(match.start(1), final)
                if found:
                    return found
                self._junk += len(line) + 100
                if b"\0" in line.strip(b"\0") or re.fullmatch(_ERROR, line):
                    return ""
            self._at = match.end()

    def _rows_or_urls(self, start: int, final: bool) -> str | None:
        """A line that could be a URL or a row is a row only if the next ones are too."""
        self._at = start
        lines = re.findall(
            rb"\S[^\r\n]*+(?=[\r\n])", self.head[start : start + 2**16] + b"\n" * final
        )[:3]
        lines = [line.rstrip() for line in lines]
        if len(lines) > 1 and (
            is_header(lines[1]) or all(line.endswith((b",", b";")) for line in lines[:2])
        ):
            return "csv"
        if not all(re.match(_ROW, line) or re.match(_MAYBE_ROW, line) for line in lines):
            return "txt"
        if len(lines) < 3 and not final and len(self.head) < start + 2**16:
            return None
        if not all(re.match(_ROW, line) for line in lines):
            return "csv" if len(lines) > 1 and any(b" " in line for line in lines) else "txt"
        return (
            "csv"
            if len(lines) > 1 or not b"".join(lines).rstrip().endswith((b",", b";"))
            else "txt"
        )


def is_header(line: bytes) -> bool:
    """Whether a line heads a table of several columns, one of which holds URLs."""
    return bool(re.search(rb"[,;\t|]", line) and re.search(_HEADING, line)) and b"://" not in line


def _judge(line: bytes) -> str | None:
    line = line[:8192]
    if re.match(rb'(?:"|\xe2\x80\x9c)?' + _URL, line):
        if re.match(_ROW, line):
            return "csv" if re.search(rb'[\s"]', line) else "row"
        return "row" if re.match(_MAYBE_ROW, line) else "txt"
    if re.match(_ROBOTS, line):
        return "robots"
    if is_header(line) or re.search(rb'(?:[,;|]|\t *|[,;] ")"?' + _URL, line):
        return "csv"
    return "txt" if re.fullmatch(rb"(?:/|www\.)[\w/][^\s<>]*", line) else None


_BINARY = {
    b"PK\x03\x04": "a ZIP archive or an Excel workbook; unpack it, or save it as CSV",
    b"%PDF": "a PDF file",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF8": "a GIF image",
    b"BZh": "a bzip2 file; only gzip is read",
    b"\xfd7zXZ": "an xz file; only gzip is read",
    b"\x28\xb5\x2f\xfd": "a Zstandard file; only gzip is read",
}
_CHALLENGE = (
    r"just a moment|attention required|captcha|cf-chl|challenge-platform"
    r"|checking your browser|are you (?:a )?human|incapsula|datadome"
)


def looks_like(raw: bytes, head: bytes) -> str:
    """Say what a document that is no sitemap is, from its first bytes before and after decoding."""
    text = head.decode(errors="replace").strip()
    for magic, what in _BINARY.items():
        if raw.startswith(magic):
            return f"not a sitemap: it looks like {what}"
    if not text:
        return "the document is empty"
    if len(re.findall(r"[\x00-\x08\x0e-\x1f\ufffd]", text[:1000])) * 20 > len(text[:1000]):
        return "not a sitemap: it looks like a binary file"
    first = re.search(r"<([A-Za-z][\w:.-]*)[\s/>]", text)
    if (
        first
        and first[1].lower() in ("urlset", "sitemapindex", "rss")
        and ">" not in text[first.start() :]
    ):
        return f"the document is cut off: it ends inside its <{first[1]}> tag"
    if first and first[1].lower() == "opml":
        return "not a sitemap or a feed: it is OPML, a list of feeds"
    if re.search(
        r"(?i)<(?:!doctype html|html|head|body|h1|div|p|br|b|script|meta|center)[\s/>]", text
    ):
        title = re.search(r"(?i)<(?:title|h1)[^<>]*>([^<]+)", text)
        named = f" titled '{shown(' '.join(title[1].split()))}'" if title else ""
        challenge = re.search(_CHALLENGE, text, re.IGNORECASE)
        return (
            "not a sitemap: it looks like "
            f"{'a bot challenge, ' if challenge else ''}an HTML page{named}"
        )
    if first and "error" in first[1].lower():
        said = " ".join(re.sub(r"<[^<>]*>", " ", text).split())
        return f"not a sitemap: it looks like an XML error document that says '{shown(said)}'"
    if first and text.startswith("<"):
        return f"not a sitemap or a feed: it is XML whose root is <{shown(first[1])}>"
    if text.startswith("<"):
        hint = "; -f txt reads its lines as URLs" * bool(re.search(r"(?m)^https?://", text))
        return f"not a sitemap: it is XML that ends before any root element{hint}"
    line = shown(text.splitlines()[0])
    if re.fullmatch(_ERROR, line.encode()):
        return f"not a sitemap: it looks like an error page that says '{line}'"
    return f"not a sitemap: it looks like text without URLs, starting '{line}'"
