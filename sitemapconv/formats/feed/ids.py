"""Converts between RSS guids and Atom ids.

A guid may be any text, but an id must be an IRI. Other text is wrapped in a URN, reversibly.
"""

import re
from urllib.parse import quote, unquote

_WRAPPER = "urn:x-guid:"
# RFC 3987. Brackets may only enclose an IPv6 host, and a % must start an escape.
_CHARACTER = (
    r'(?:[^\s<>"{}|\\^`%#\[\]\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffd-\uffff]|%[0-9A-Fa-f]{2})'
)
_IRI = (
    r"[A-Za-z][A-Za-z0-9+.-]*:(?=.)(?://\[[0-9A-Fa-f:.]+\])?"
    rf"{_CHARACTER}*+(?:#{_CHARACTER}*+)?"
)


def is_iri(text: str) -> bool:
    """Whether Atom accepts this as an id."""
    return bool(re.fullmatch(_IRI, text))


def wrap_id(guid: str) -> str:
    """An IRI from which `unwrap_id` gets the guid back."""
    if is_iri(guid) and not guid.startswith(_WRAPPER):
        return guid
    return _WRAPPER + quote(guid, safe="", errors="replace")


def unwrap_id(iri: str) -> str:
    """The guid that an id stands for."""
    return unquote(iri[len(_WRAPPER) :]) if iri.startswith(_WRAPPER) else iri
