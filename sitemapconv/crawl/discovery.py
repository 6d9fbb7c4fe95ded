"""Where a site's sitemaps may be, when robots.txt does not say."""

import re

from ..values.text import parse_html
from ..values.urls import is_absolute, resolve, split_origin

WELL_KNOWN = (
    *("sitemap.xml", "sitemap_index.xml", "sitemap-index.xml", "wp-sitemap.xml"),
    *("sitemap.xml.gz", "sitemap_index.xml.gz", "sitemap-index.xml.gz", "sitemap.txt"),
)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_SITEMAP_NAME = r"(?i)sitemap[\w-]{0,50}\.(?:xml|txt)"
_MOST_LINKS = 20


def is_root(url: str) -> bool:
    """Whether an address names only a site."""
    return split_origin(url)[1].partition("#")[0] in ("", "/")


def names_a_document(url: str) -> bool:
    """Whether an address is plainly that of a sitemap or feed, and not of a part of a site."""
    path, _, query = split_origin(url)[1].lower().partition("?")
    name = path.rstrip("/").rpartition("/")[2]
    has_suffix = (
        "." in name and not path.endswith("/") and not re.search(r"\.(?:html?|\d+)\Z", name)
    )
    return has_suffix or bool(re.search(r"sitemap|\b(?:feed|rss|atom)", f"{name} {query}"))


def folders(url: str) -> list[str]:
    """The folders to look in: the one that was named, then the site's root."""
    origin, rest = split_origin(url)
    path = re.sub(r"[^/]*\.html?\Z", "", re.split("[?#]", rest)[0])
    return list(dict.fromkeys((origin + path.rstrip("/") + "/", origin + "/")))


def linked_from(page: bytes, url: str) -> list[str]:
    """The sitemaps and feeds that an HTML page links to."""
    root = parse_html(page.decode(errors="replace").encode())
    base = next((resolve(url, e.get("href", "").strip()) for e in root.iter("base")), url)
    found = []
    for link in root.iter("link", "a"):
        href, rel = link.get("href", "").strip(), link.get("rel", "").lower().split()
        is_feed = "alternate" in rel and link.get("type", "").strip().lower() in _FEED_TYPES
        is_sitemap = "sitemap" in rel or (link.tag == "a" and re.search(_SITEMAP_NAME, href))
        # WordPress also announces a feed of comments, whose links are not the site's pages.
        if href and (is_sitemap or (is_feed and "/comments/" not in href)):
            found.append(resolve(base, href))
    return list(filter(is_absolute, dict.fromkeys(found)))[:_MOST_LINKS]
