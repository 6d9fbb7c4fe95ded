"""The codes of the rules that only `validate` applies."""

from .code import Code, error, warning

_REMOVE = "remove it"
_SPLIT = "split it, as converting it to a file does"
_AS_XML = "format=xml"

# fmt: off
RULE_CODES: dict[str, Code] = {
    # Rules about the XML
    "element-missing": error("{}", "add it, or leave out its parent",
        title="a required element or attribute is missing or empty"),
    "element-order": warning(
        "{}", "put the elements in the schema's order, as {option} does", _AS_XML,
        title="elements are not in the schema's order"),
    "element-unknown": error("{}", "remove it, or check its spelling and prefix",
        title="the schema has no such element here"),
    "element-count": error("{}", "remove the extra ones",
        title="a page has over 1,000 images, or a video over 32 tags"),
    "element-text": error("<{}> holds text outside any field", "remove the text"),
    "attribute-unknown": error("{}", _REMOVE,
        title="the schema has no such attribute here"),
    "value-refused": error("{}", "correct it, or let {option} mend it", _AS_XML,
        title="the schema refuses a value's length, range or form"),
    "date-no-seconds": warning("{} has no seconds, which the schema wants", "add :00"),
    "element-foreign": warning(
        "no official schema covers <{}>", "keep it only if a consumer needs it"),
    "element-deprecated": warning("{} is no longer used by Google", "it can be removed",
        title="an element is no longer used by Google"),
    "url-unescaped": error(
        "'{}' has characters that must be percent-encoded", "encode them, as {option} does",
        _AS_XML,
        title="a URL has characters that must be percent-encoded"),
    "url-not-ascii": warning("'{}' is not ASCII", "percent-encode it, as the protocol asks",
        title="a URL is not ASCII"),
    "url-size": error("'{}' is not 12 to 2,047 characters long", "use a URL of that length",
        title="a URL is not 12 to 2,047 characters long"),

    # Rules about files and sets
    "sitemap-missing": Code(
        "note", "no sitemap was found, so the feed {} was read in its place",
        "publish a sitemap and name it in robots.txt, as a feed lists only the newest pages",
        title="the site has a feed, but no sitemap"),
    "sitemap-empty": warning("the sitemap has no entries", "stop publishing it until it has some"),
    "too-many-entries": error("the file has more than {}", _SPLIT,
        title="a file has over 50,000 entries, or over 1,000 news entries"),
    "too-large": error("the file is {} bytes, over the limit of 52,428,800", _SPLIT),
    "index-nested": error(
        "this index is listed by another index", "list its sitemaps in the outer index"),
    "sitemap-format": error("search engines do not read {}", "convert it with {option}", _AS_XML),
    "url-duplicate": warning(
        "'{}' is listed more than once", "keep one, as {option} does", "unique=True",
        title="a URL is listed more than once"),
    "url-fragment": warning(
        "'{}' differs from another URL only after the #", "list the page once, with no fragment",
        title="two URLs differ only by their fragment"),
    "url-double-slash": warning(
        "'{}' has // in its path", "join the site's address and the path with one slash",
        title="a URL has // in its path"),
    "url-local": error(
        "'{}' is on the reader's own machine", "build the site with its public address",
        title="a URL is on localhost, 0.0.0.0 or a loopback address"),
    "too-few-urls": error("{}", "find out why the sitemaps have shrunk",
        title="there are fewer URLs than were required"),
    "url-other-site": error(
        "{}", "list only the sitemap's own scheme and host, or name the sitemap in that site's "
        "robots.txt",
        title="a URL has another scheme, host or port than its sitemap"),
    "url-outside-folder": error("{}", "move the sitemap up to the site's root",
        title="a URL is not at or below its sitemap's folder"),
    "url-disallowed": error(
        "robots.txt disallows '{}'", "remove it from the sitemap, or allow it",
        title="robots.txt disallows a page"),
    "sitemap-disallowed": error(
        "robots.txt disallows the sitemap itself, '{}'", "allow it, or move the sitemap",
        title="robots.txt disallows the sitemap itself"),
    "media-disallowed": error(
        "robots.txt disallows the image or video '{}'", "allow it, or leave it out",
        title="robots.txt disallows an image or a video"),
    "robots-unread": warning(
        "robots.txt could not be read: {}", "pass a copy with {option}", "robots"),
    "mixed-schemes": warning("{}", "list each page only under the scheme that it is served on",
        title="pages are listed under both http and https"),
    "mixed-hosts": warning("{}", "give each host its own sitemap",
        title="pages are listed under several hosts"),
    "date-future": warning(
        "the date {} is in the future", "give the time of the last real change"),
    "date-before-1970": error("the date {} is before 1970", "give the true date, or none"),
    "index-date-old": warning(
        "{}", "give each sitemap in the index the date of its newest page, or none",
        title="an index gives a sitemap a date older than its pages"),
    "lastmod-uniform": warning(
        "{}", "give each page its own date, or none: search engines ignore dates that they cannot "
        "trust",
        title="every page of a sitemap has one lastmod"),

    # Rules about the extensions
    "video-same-as-page": error(
        "a video's file or player is the page itself, '{}'", "give the address of the video"),
    "video-duration": error(
        "a video's duration is 0", "give 1 to 28,800 seconds, or leave it out"),
    "video-streaming": error(
        "the video '{}' uses a streaming protocol", "give an http or https address"),
    "video-title-long": warning(
        "the video title '{}' is over the schema's 100 characters", "shorten it"),
    "video-detail": warning("{}", "correct it, or leave it out",
        title="segments without a player, an uploader elsewhere, or an unknown country"),
    "price-incomplete": error(
        "a video's price says too little", "give an amount with its currency, or else a type"),
    "news-old": warning("the article is from {}, over two days ago", "remove its news element"),
    "hreflang-code": error(
        "'{}' is not an hreflang code",
        "use a language and perhaps a region, such as en or en-GB, or x-default",
        title="a language link has an unknown code"),
    "hreflang-conflict": error(
        "{}", "give one link for each language, and media on links of its own",
        title="one language has two URLs, or one link has both hreflang and media"),
    "hreflang-two-languages": warning(
        "'{}' is given as the page for two languages", "give each language a URL of its own"),
    "hreflang-no-self": error(
        "the language links of '{}' leave out the page itself", "add a link to the page"),
    "hreflang-no-return": error("{}", "list every version on every version's entry",
        title="a listed alternate does not link back"),

    # Rules about feeds
    "feed-missing": error("{}", "add it, as converting the feed does",
        title="something that RSS or Atom requires is missing"),
    "feed-value": warning("{}", "correct it, as converting the feed does",
        title="a feed's id, guid, date, author or links break its rules"),
    "feed-id-repeated": warning("the id '{}' is used again", "give each entry its own"),
    "feed-no-self": warning(
        "the feed has no link to itself", "add one, as {option} does", "feed.self_url"),

    # Rules about the pages themselves
    "page-status": error("{url} answers {}", "restore the page, or take it out of the sitemap",
        title="a page answers with an error status"),
    "page-unreachable": error(
        "{url} gives no answer: {}", "repair the server, or take the page out of the sitemap",
        title="a page gives no answer"),
    "page-redirect": error("{url} redirects {}", "list the address that the redirect ends at",
        title="a page redirects"),
    "page-noindex": error(
        "{url} is marked {}",
        "remove that from its meta tags and X-Robots-Tag, or take it out of the sitemap",
        title="a page is marked noindex, or its unavailable_after has passed"),
    "page-canonical": error(
        "{url} has the canonical URL {}", "list the canonical URL, or correct the page's link",
        title="a page's canonical is another URL, or its canonicals disagree"),
    "page-hreflang": warning(
        "{url} disagrees with the sitemap: {}", "give the same language links in both, or in one",
        title="a page's language links disagree with the sitemap's"),
    "page-hreflang-dead": error(
        "{url} has a language link to the dead page {}", "correct the link, or remove it",
        title="a language link leads to a dead page"),
    "page-lastmod": warning("{url} {}", "update lastmod whenever the page changes",
        title="a page was changed over two days after its lastmod"),
}
# fmt: on
