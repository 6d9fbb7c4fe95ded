"""Where a site's sitemaps may be, when robots.txt does not say."""

import re

from lxml.etree import strip_tags

from ..formats.explain import CHALLENGE
from ..formats.links.head import head_of
from ..model.entries import Record
from ..values.streams import gunzipped_start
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
#: So much of a page is read.
PAGE_BYTES = 2**21
#: The headers that mark an answer as a bot challenge.
CHALLENGE_HEADERS = frozenset(("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated"))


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


def plain_start(body: bytes, most: int = PAGE_BYTES) -> bytes:
    """The start of a body that the parser will not see, without the gzip that it may come in."""
    return gunzipped_start(body, most)


def is_html(head: bytes) -> bool:
    """Whether a document that is no sitemap begins as a web page does."""
    tag = rb"(?i)<(?:!doctype html|html|head|body|script|meta)\b"
    return bool(re.search(tag, plain_start(head, 1024)))


def mentions_a_challenge(head: bytes) -> bool:
    """Whether a page has the words of a bot challenge, as an ordinary one with a form may too."""
    return bool(re.search(CHALLENGE.encode(), plain_start(head), re.IGNORECASE))


def is_challenge(head: bytes) -> bool:
    """Whether a page's title says that it is a bot challenge."""
    title = is_html(head) and re.search(rb"(?i)<title[^<>]{0,99}>([^<]*)", plain_start(head))
    return bool(title and mentions_a_challenge(title[1]))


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
    root = parse_html(plain_start(page).decode(errors="replace").encode())
    strip_tags(root, "noscript")  # We run no JavaScript, so a refresh in there is meant for us.
    head = head_of(root, url)
    documents, feeds, plain_json = [], [], []
    for link in (*parse_html(tags.encode()).iter("link"), *root.iter("link", "a")):
        href, rel = link.get("href", "").strip(), link.get("rel", "").lower().split()
        is_feed = "alternate" in rel and re.match(_FEED_TYPES, link.get("type", ""))
        if "sitemap" in rel or (link.tag == "a" and re.search(_SITEMAP_NAME, href)):
            documents.append(href)
        # WordPress also announces a feed of comments and its API, which list no pages.
        elif is_feed and not re.search("/comments/|/wp-json/|rest_route=", href):
            documents.append(href)
            feeds.append(href)
            plain_json += [href] if "/json" in link.get("type", "").lower() else []

    def absolute(hrefs: list[str]) -> list[str]:
        urls = dict.fromkeys(
            without_credentials(resolve(head.base or url, href)) for href in hrefs if href
        )
        return list(filter(is_absolute, urls))[:_MOST_LINKS]

    refreshes_to = next(iter(absolute([head.refresh or ""])), None)
    return Page(absolute(documents), absolute(feeds), refreshes_to, absolute(plain_json))
