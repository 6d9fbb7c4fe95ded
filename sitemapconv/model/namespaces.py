"""The official namespaces, and the legacy and mistaken spellings that stand for them."""

from functools import lru_cache

# Keyed by the usual prefix.
OFFICIAL = {
    "sitemap": "http://www.sitemaps.org/schemas/sitemap/0.9",
    "image": "http://www.google.com/schemas/sitemap-image/1.1",
    "video": "http://www.google.com/schemas/sitemap-video/1.1",
    "news": "http://www.google.com/schemas/sitemap-news/0.9",
    "xhtml": "http://www.w3.org/1999/xhtml",
    "mobile": "http://www.google.com/schemas/sitemap-mobile/1.0",
    "pagemap": "http://www.google.com/schemas/sitemap-pagemap/1.0",
    "atom": "http://www.w3.org/2005/Atom",
    "media": "http://search.yahoo.com/mrss/",
    "content": "http://purl.org/rss/1.0/modules/content/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rss": "http://purl.org/rss/1.0/",
    "itunes": "http://www.itunes.com/dtds/podcast-1.0.dtd",
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
}
UNDECLARED = "urn:undeclared:"
ATOM_03 = "http://purl.org/atom/ns#"
XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

# Parts of namespace URIs, each with its usual prefix. The first that a URI contains decides.
_MARKS = (
    *((f"/sitemap-{name}", name) for name in ("image", "video", "news", "mobile", "pagemap")),
    ("sitemaps.org", "sitemap"),
    ("sitemap.org", "sitemap"),
    ("google.com/schemas/sitemap", "sitemap"),
    ("w3.org/1999/xhtml", "xhtml"),
    ("w3.org/tr/xhtml", "xhtml"),
    ("w3.org/2005/atom", "atom"),
    ("purl.org/atom/ns", "atom"),
    ("purl.org/pie", "atom"),
    ("purl.org/echo", "atom"),
    ("example.com/newformat", "atom"),
    ("example.com/necho", "atom"),
    ("search.yahoo.com/mrss", "media"),
    ("rssboard.org/media-rss", "media"),
    ("purl.org/rss/1.0/modules/content", "content"),
    ("purl.org/dc/elements", "dc"),
    ("purl.org/dc/terms", "dcterms"),
    ("w3.org/1999/02/22-rdf-syntax-ns", "rdf"),
    ("my.netscape.com/rdf/simple", "rss"),
    ("backend.userland.com/rss", "rss"),
)
_FOREIGN_MARKS = (
    ("itunes.com/dtds/podcast", "itunes"),
    ("podcastindex.org/namespace", "podcast"),
    ("github.com/podcastindex-org/podcast-namespace", "podcast"),
    ("google.com/schemas/play-podcasts", "googleplay"),
    ("podlove.org/simple-chapters", "psc"),
    ("youtube.com/xml/schemas", "yt"),
    ("purl.org/rss/1.0/modules/slash", "slash"),
    ("purl.org/rss/1.0/modules/syndication", "sy"),
    ("purl.org/syndication/thread", "thr"),
    ("wellformedweb.org/commentapi", "wfw"),
    ("rssnamespace.org/feedburner", "feedburner"),
    ("georss.org/georss", "georss"),
    ("w3.org/2003/01/geo/wgs84_pos", "geo"),
    ("base.google.com/ns/1.0", "g"),
)
WELL_KNOWN_PREFIXES = frozenset(name for _, name in (*_MARKS, *_FOREIGN_MARKS))


def usual_namespace(prefix: str) -> str:
    """What a prefix that was never declared stands for."""
    name = {"img": "image", "n": "news"}.get(prefix.lower(), prefix.lower())
    return OFFICIAL.get(name, UNDECLARED + prefix)


@lru_cache(maxsize=256)
def meant_as(uri: str) -> str | None:
    """The usual prefix of the namespace that `uri` is or stands for; None for a foreign one."""
    uri = uri.lower().rstrip("/")
    if uri.endswith("purl.org/rss/1.0"):
        return "rss"
    name = next((name for mark, name in _MARKS if mark in uri), None)
    # Baidu's mobile namespace looks like Google's, but is another vocabulary.
    return None if name == "mobile" and "google" not in uri else name


@lru_cache(maxsize=256)
def usual_prefix(uri: str) -> str | None:
    """As `meant_as`, but also for the well-known vocabularies whose elements stay foreign."""
    if uri.startswith(UNDECLARED):
        return uri.removeprefix(UNDECLARED)
    lower = uri.lower()
    return meant_as(uri) or next((name for mark, name in _FOREIGN_MARKS if mark in lower), None)
