"""Where a site's sitemaps may be, when robots.txt does not say."""

import re

from ..formats.explain import CHALLENGE
from ..model import Record
from ..values.text import parse_html
from ..values.urls import is_absolute, resolve, split_origin, without_credentials

WELL_KNOWN = (
    *("sitemap.xml", "sitemap_index.xml", "sitemap-index.xml", "wp-sitemap.xml"),
    *("sitemap.xml.gz", "sitemap_index.xml.gz", "sitemap-index.xml.gz", "sitemap.txt"),
)
_FEED_TYPES = (
    r"(?i)\s*(?:application/(?:(?:(?:rss|atom|rdf)\+)?xml|(?:feed\+)?json)|text/xml)\s*(?:;|\Z)"
)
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


def is_html(head: bytes) -> bool:
    """Whether a document that is no sitemap begins as a web page does."""
    return bool(re.search(rb"(?i)<(?:!doctype html|html|head|body|script|meta)\b", head[:1024]))


def mentions_a_challenge(head: bytes) -> bool:
    """Whether a page has the words of a bot challenge, as an ordinary one with a form may too."""
    return bool(re.search(CHALLENGE.encode(), head, re.IGNORECASE))


def is_challenge(head: bytes) -> bool:
    """Whether a page's title says that it is a bot challenge."""
    title = re.search(rb"(?i)<title[^<>]{0,99}>([^<]*)", head)
    return bool(title and is_html(head) and mentions_a_challenge(title[1]))


class Page(Record, frozen=True):
    """Where an HTML page points."""

    #: Its sitemaps and feeds in the order of the page, and the feeds alone.
    links: list[str]
    feeds: list[str]
    refreshes_to: str | None
    #: The feeds that are announced only as JSON, as a site's search index or its API also is.
    plain_json: list[str]


def links_of(page: bytes, url: str, link_headers: list[str]) -> Page:
    """The sitemaps and feeds that a page or its `Link` headers name, and its meta refresh."""
    # A Link header has the attributes of a <link>, so it is parsed as one.
    links = re.findall(r'<([^<>"]*)>([^<>]*)', ",".join(link_headers))
    tags = "".join(
        f'<link href="{resolve(url, to)}" {re.sub("[;,]", " ", rest)}>' for to, rest in links
    )
    root = parse_html(page.decode(errors="replace").encode())
    base = next((resolve(url, e.get("href", "").strip()) for e in root.iter("base")), url)
    documents, feeds, targets, plain_json = [], [], [], []
    for link in (*parse_html(tags.encode()).iter("link"), *root.iter("link", "a", "meta")):
        href, rel = link.get("href", "").strip(), link.get("rel", "").lower().split()
        is_feed = "alternate" in rel and re.match(_FEED_TYPES, link.get("type", ""))
        if link.get("http-equiv", "").lower() == "refresh":
            targets += re.findall(r"""(?i)url\s*=\s*['"]?([^'"\s]+)""", link.get("content", ""))
        elif "sitemap" in rel or (link.tag == "a" and re.search(_SITEMAP_NAME, href)):
            documents.append(href)
        # WordPress also announces a feed of comments and its API, which list no pages.
        elif is_feed and not re.search("/comments/|/wp-json/|rest_route=", href):
            documents.append(href)
            feeds.append(href)
            plain_json += [href] if "/json" in link.get("type", "").lower() else []

    def absolute(hrefs: list[str]) -> list[str]:
        urls = dict.fromkeys(without_credentials(resolve(base, href)) for href in hrefs if href)
        return list(filter(is_absolute, urls))[:_MOST_LINKS]

    refreshes_to = next(iter(absolute(targets)), None)
    return Page(absolute(documents), absolute(feeds), refreshes_to, absolute(plain_json))
