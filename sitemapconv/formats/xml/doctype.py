"""Judges a DOCTYPE. lxml never sees one, so no DTD is loaded and no entity is expanded."""

from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring


def declares_entities(doctype: bytes) -> bool:
    """Whether a DOCTYPE declares entities, or is too broken to show that it does not."""
    try:
        fromstring(doctype + b"<a/>")
    except DefusedXmlException:
        return True
    except ParseError:
        return b"<!ENTITY" in doctype.upper()
    # Expat stops reporting declarations after a parameter entity that it has not read.
    return b"%" in doctype and b"<!ENTITY" in doctype
