"""Hands the XML formats of the table to the engine, which tells them apart by their root."""

from ..context import ReadContext
from ..xml.engine import XmlReader
from ..xml.syntax import FieldNames, Vocabulary
from . import FORMATS

_PROSE = "title description summary content encoded subtitle caption tagline rights".split()
_OTHER_FIELDS = (
    "loc lastmod changefreq priority image video news link guid id pubdate updated published "
    "author creator date category enclosure comments source name language duration tag "
    "thumbnail_loc content_loc player_loc publication_date geo_location license mobile"
).split()

_NAMES = FieldNames(
    url_elements=r"(?:.*[:_])?loc|link|guid|id|(?:.*:)?(?:url|uri|license|sitemap|logo)",
    url_attributes=frozenset(("href", "url", "src", "info", "xml:base", "rdf:about")),
    prose=frozenset(_PROSE),
    fields=frozenset(_PROSE + _OTHER_FIELDS),
    not_prose=frozenset(("media:content",)),
    children={"author": ("name", "email", "uri"), "publication": ("name", "language"), "loc": ()},
    addresses=rb"(?i)<(?:[\w.-]+:)?(?:loc|link|guid)[\s>]",
)
_FORMAT_NAMES = {format.syntax: format.name for format in FORMATS.values() if format.syntax}
_VOCABULARY = Vocabulary(_FORMAT_NAMES, _NAMES)


def xml_reader(context: ReadContext) -> XmlReader:
    """A reader for a document in any of the XML formats."""
    return XmlReader(context, _VOCABULARY, _FORMAT_NAMES)
