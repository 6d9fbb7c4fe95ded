"""Where a site's sitemaps may be, when robots.txt does not say."""

import re
from html.parser import HTMLParser

from ..values.urls import is_absolute, resolve, split_origin

WELL_KNOWN = (
    *("sitemap.xml", "sitemap_index.xml", "sitemap-index.xml", "wp-sitemap.xml"),
    *("sitemap.xml.gz", "sitemap_index.xml.gz", "sitemap-index.xml.gz", "sitemap.txt"),
)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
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


class _Links(HTMLParser):
    def __init__(self, base: str) -> None:
        super().__init__()
        self.base = base
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: (value or "").strip() for name, value in attrs}
        href, rel = given.get("href", ""), given.get("rel", "").lower().split()
        if tag == "base" and href:
            self.base = resolve(self.base, href)
        # WordPress also announces a feed of comments, whose links are not the site's pages.
        feed = (
            "alternate" in rel
            and given.get("type", "").lower() in _FEED_TYPES
            and "/comments/" not in href
        )
        sitemap = "sitemap" in rel or (
            tag == "a" and re.search(r"(?i)sitemap[\w-]{0,50}\.(?:xml|txt)", href)
        )
        if (
            tag in ("link", "a")
            and href
            and (feed or sitemap)
            and is_absolute(url := resolve(self.base, href))
        ):
            self.found.append(url)


def linked_from(page: bytes, url: str) -> list[str]:
    """The sitemaps and feeds that an HTML page links to."""
    links = _Links(url)
    # Only the tags that matter are parsed, so that broken markup elsewhere costs nothing.
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", page.decode(errors="replace"))
    for tag in re.findall(r"(?i)<(?:link|a|base)\s[^<>]{0,2000}>", text):
        links.reset()
        links.feed(tag)
    return list(dict.fromkeys(links.found))[:_MOST_LINKS]
