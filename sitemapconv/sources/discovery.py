"""Where a site's sitemaps may be, when robots.txt does not say."""

import re
from collections.abc import Callable, Iterable, Mapping

from ..formats.webpage.challenge import has_challenge_words
from ..formats.webpage.page import PAGE_BYTES, Link, read_page
from ..model.entries import Record
from ..values.streams import gunzipped_start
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
# WordPress also announces a feed of comments and its API, which list no pages.
_LISTS_NO_PAGES = "/comments/|/wp-json/|rest_route="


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


def is_html(head: bytes) -> bool:
    """Whether a document that is no sitemap begins as a web page does."""
    tag = rb"(?i)<(?:!doctype html|html|head|body|script|meta)\b"
    return bool(re.search(tag, gunzipped_start(head, 1024)))


def mentions_a_challenge(head: bytes) -> bool:
    """Whether a page has the words of a bot challenge, as an ordinary one with a form may too."""
    return has_challenge_words(gunzipped_start(head, PAGE_BYTES))


def is_challenge(head: bytes) -> bool:
    """Whether a page's title says that it is a bot challenge."""
    title = read_page(gunzipped_start(head, PAGE_BYTES), None).title if is_html(head) else None
    return has_challenge_words((title or "").encode())


class Announced(Record, frozen=True):
    """The documents that a web page announces."""

    #: Its sitemaps and feeds in the order of the page, and the feeds alone.
    links: list[str]
    feeds: list[str]
    refreshes_to: str | None
    #: The feeds that are announced only as JSON, as a site's search index or its API also is.
    plain_json: list[str]

    def only(self, is_wanted: Callable[[str], bool]) -> "Announced":
        """The same, without the URLs that are not wanted."""
        target = self.refreshes_to
        return Announced(
            list(filter(is_wanted, self.links)),
            list(filter(is_wanted, self.feeds)),
            target if target and is_wanted(target) else None,
            list(filter(is_wanted, self.plain_json)),
        )


def announced_by(body: bytes, url: str, headers: Mapping[str, list[str]]) -> Announced:
    """The sitemaps and feeds that a page or its `Link` headers name, and its meta refresh."""
    page = read_page(gunzipped_start(body, PAGE_BYTES), url, headers, with_links=True)

    def absolute(links: Iterable[Link]) -> list[str]:
        urls = (without_credentials(resolve(page.base or url, link.href)) for link in links)
        return list(filter(is_absolute, dict.fromkeys(urls)))[:_MOST_LINKS]

    documents = [link for link in page.related if "sitemap" in link.rel or _is_feed(link)]
    documents += [
        link
        for link in page.links
        if "sitemap" in link.rel or _is_feed(link) or re.search(_SITEMAP_NAME, link.href)
    ]
    feeds = list(filter(_is_feed, documents))
    plain_json = [link for link in feeds if "/json" in link.type.lower()]
    # We run no JavaScript, so a refresh inside <noscript> is meant for us too.
    refresh = without_credentials(page.refresh or page.noscript_refresh or "")
    refreshes_to = refresh if is_absolute(refresh) else None
    return Announced(absolute(documents), absolute(feeds), refreshes_to, absolute(plain_json))


def _is_feed(link: Link) -> bool:
    if "alternate" not in link.rel or "sitemap" in link.rel:
        return False
    return bool(re.match(_FEED_TYPES, link.type)) and not re.search(_LISTS_NO_PAGES, link.href)
