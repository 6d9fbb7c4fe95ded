"""Hands the XML formats of the table to the engine, which tells them apart by their root."""

import re
from collections.abc import Iterator

from . import FORMATS, UNKNOWN
from .context import Found, ReadContext
from .xml.engine import XmlReader
from .xml.syntax import FieldNames, Vocabulary

_PROSE = "title description summary content encoded subtitle caption tagline rights".split()
_OTHER_FIELDS = (
    "loc lastmod changefreq priority image video news link guid id pubdate updated published "
    "author creator date category enclosure comments source name language duration tag "
    "thumbnail_loc content_loc player_loc publication_date geo_location license mobile"
).split()

_NAMES = FieldNames(
    url_elements=r"(?:[\w.:-]*[:_])?loc|link|guid|id|(?:[\w.-]*:)?(?:url|uri|license|sitemap|logo)",
    url_attributes=frozenset(("href", "url", "src", "info", "xml:base", "rdf:about")),
    prose=frozenset(_PROSE),
    fields=frozenset(_PROSE + _OTHER_FIELDS),
    not_prose=frozenset(("media:content",)),
    children={"author": ("name", "email", "uri"), "publication": ("name", "language"), "loc": ()},
    addresses=rb"(?i)<(?:[\w.-]+:)?(?:loc|link|guid)[\s>]",
)
_FORMAT_NAMES = {format.syntax: format.name for format in FORMATS.values() if format.syntax}
_VOCABULARY = Vocabulary(_FORMAT_NAMES, _NAMES)
# Text that looks like an entry does not count inside a closed comment or attribute value.
_ONLY_TEXT = rb"""<!--(?:(?!<!--|-->).)*+--> | =\s*+(?:"[^"<]*+"|'[^'<]*+')(?=\s|/?>)"""


class MarkupReader:
    """Reads any XML format.

    If the format has an `entry_mark`, its matches in the raw text are counted at the end. Each one
    that gave neither an entry nor a problem is reported as an unreadable entry.
    """

    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._engine = XmlReader(context, _VOCABULARY, _FORMAT_NAMES)
        self._text = bytearray()

    def feed(self, data: bytes) -> Iterator[Found]:
        yield from self._engine.feed(data)
        mark = self._mark()
        if mark or not self._context.facts.format:
            self._text += data
        if mark and len(self._text) > self._context.settings.limits.whole_bytes:
            raise self._context.settings.limits.refusal("whole_bytes", "the document")

    def line_reached(self) -> int:
        return self._engine.line_reached()

    def close(self, cut_off: bool) -> Iterator[Found]:
        context = self._context
        yield from self._engine.close(cut_off)
        if mark := self._mark():
            marks = re.findall(rb"(?isx)%b|%b" % (_ONLY_TEXT, mark), self._text)
            for _ in range(sum(map(bool, marks)) - context.facts.entries - context.log.skips):
                context.log.problem("entry-unreadable", None, "its markup is broken")

    def _mark(self) -> bytes:
        syntax = FORMATS.get(self._context.facts.format or "", UNKNOWN).syntax
        return syntax.entry_mark if syntax else b""
