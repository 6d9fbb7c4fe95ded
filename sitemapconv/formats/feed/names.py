"""Canonical names for the elements of RSS and Atom. Real feeds mix the elements of both."""

from functools import lru_cache

from ...model.namespaces import OFFICIAL, meant_as
from ...values.kinds import Date
from ..xml.batch import FOREIGN, RECORD
from ..xml.parsing import Element, split_tag

RFC822_DATE = Date(rfc822=True)
RDF_ABOUT = f"{{{OFFICIAL['rdf']}}}about"

# Elements that mean the same share one name.
_NAMES = {
    **dict.fromkeys(("author", "dc:creator", "atom:author"), "author"),
    **dict.fromkeys(("category", "dc:subject", "atom:category"), "category"),
    **dict.fromkeys(("atom:updated", "atom:modified"), "updated"),
    **dict.fromkeys(("atom:published", "atom:issued"), "issued"),
    **dict.fromkeys(("dcterms:valid", "dcterms:type"), "media"),
}
_MODULES = frozenset(
    "content:encoded dc:date dc:title dc:description dcterms:modified dcterms:issued".split()
)
_RELATION = "http://www.iana.org/assignments/relation/"


@lru_cache(maxsize=1024)
def name_of(own_prefix: str, record: str, own: str, tag: str) -> str:
    """The name of a tag: bare for RSS's own, and with the usual prefix for the others."""
    namespace, name = split_tag(tag)
    prefix = own_prefix if namespace in ("", own) else meant_as(namespace)
    name = name.lower()
    if (prefix, name) == (own_prefix, record):
        return RECORD
    if name == "origlink":  # FeedBurner's, which Pheedo and FeedBlitz copied.
        return name
    name = name if prefix == "rss" else f"{prefix}:{name}"
    if prefix == "media":
        return "media"
    if name in _NAMES:
        return _NAMES[name]
    return name if prefix in ("rss", "atom") or name in _MODULES else FOREIGN


def relation(link: Element) -> str:
    """An Atom link's `rel`."""
    rel = link.get("rel")
    return rel.strip().lower().removeprefix(_RELATION) if rel else "alternate"


def is_permalink(guid: Element) -> bool:
    """Whether a guid claims to be the item's address, as it does by default."""
    return all(v.strip().lower() == "true" for k, v in guid.items() if k.lower() == "ispermalink")
