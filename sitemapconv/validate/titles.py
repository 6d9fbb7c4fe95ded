"""What each code is called where it stands for all its cases, as in the audit and the manual."""

from ..diagnostics.catalogue import CATALOGUE, Diagnostic

# Any other code is called by its message, without the detail.
_TITLES = {
    "video-detail": "segments without a player, an uploader elsewhere, or an unknown country",
    "element-missing": "a required element or attribute is missing or empty",
    "element-order": "elements are not in the schema's order",
    "element-unknown": "the schema has no such element here",
    "element-count": "a page has over 1,000 images, or a video over 32 tags",
    "attribute-unknown": "the schema has no such attribute here",
    "value-refused": "the schema refuses a value's length, range or form",
    "too-many-entries": "a file has over 50,000 entries, or over 1,000 news entries",
    "url-other-site": "a URL has another scheme, host or port than its sitemap",
    "url-outside-folder": "a URL is not at or below its sitemap's folder",
    "mixed-schemes": "pages are listed under both http and https",
    "mixed-hosts": "pages are listed under several hosts",
    "lastmod-uniform": "every page of a sitemap has one lastmod",
    "hreflang-conflict": "one language has two URLs, or one link has both hreflang and media",
    "hreflang-no-return": "a listed alternate does not link back",
    "feed-missing": "something that RSS or Atom requires is missing",
    "feed-value": "a feed's id, guid, date, author or links break its rules",
    "url-duplicate": "a URL is listed more than once",
    "url-fragment": "two URLs differ only by their fragment",
    "url-not-ascii": "a URL is not ASCII",
    "url-unescaped": "a URL has characters that must be percent-encoded",
    "url-size": "a URL is not 12 to 2,047 characters long",
    "hreflang-code": "a language link has an unknown code",
    "element-deprecated": "an element is no longer used by Google",
    "url-local": "a URL is on localhost, 0.0.0.0 or a loopback address",
    "url-disallowed": "robots.txt disallows a page",
    "sitemap-disallowed": "robots.txt disallows the sitemap itself",
    "media-disallowed": "robots.txt disallows an image or a video",
    "too-few-urls": "there are fewer URLs than were required",
    "index-date-old": "an index gives a sitemap a date older than its pages",
    "unreadable": "a sitemap could not be read",
    "page-status": "a page answers with an error status",
    "page-unreachable": "a page gives no answer",
    "page-redirect": "a page redirects",
    "page-noindex": "a page is marked noindex",
    "page-canonical": "a page's canonical is another URL",
    "page-hreflang": "a page's language links disagree with the sitemap's",
    "page-hreflang-dead": "a language link leads to a dead page",
    "page-lastmod": "a page was changed over two days after its lastmod",
    "page-unchecked": "a page could not be checked",
}


def title_of(code: str) -> str:
    """A sentence without its capital and its full stop."""
    if code in _TITLES or CATALOGUE[code].message == "{}":
        return _TITLES.get(code, code)
    return Diagnostic(code, "…").message
