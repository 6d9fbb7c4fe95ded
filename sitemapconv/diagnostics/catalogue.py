"""Everything that can be wrong with a source or lost from it: one record, and its codes."""

from typing import Literal

from ..model import Record
from ..wording import option, shown

# note: nothing was wrong enough to change; repaired: the meaning was certain and came out whole;
# dropped: a value was lost; skipped: an entry was lost; unread: part of a source was not read.
Effect = Literal["note", "repaired", "dropped", "skipped", "unread"]
Severity = Literal["error", "warning"]


class Code(Record, frozen=True):
    """What a code means. In the message and the fix, `{option}` names the option that helps."""

    #: A problem has an `Effect`. A "loss" is a field that the output lacks, and a "rule" is one
    #: that only `validate` applies.
    effect: Effect | Literal["loss", "rule"]
    #: The diagnostic's detail goes where this has `{}`, and its page where it has `{url}`.
    message: str
    fix: str = "correct the markup; converting the file writes a valid one"
    option: str = ""
    #: How `validate` rates it.
    severity: Severity = "error"


def _error(message: str, fix: str, option: str = "") -> Code:
    return Code("rule", message, fix, option)


def _warning(message: str, fix: str, option: str = "") -> Code:
    return Code("rule", message, fix, option, "warning")


_GZIP = "compress the file once, and append nothing"
_UTF8 = "save the file as UTF-8, and declare that"
_REMOVE = "remove it"
_ROOT = "put all entries inside one root element"
_DECLARE = "declare the official namespace on the root element"
_VALUE = "use a value that the format allows, or remove the element"
_DATE = "write 2024-05-01 or 2024-05-01T09:30:00+02:00 (in RSS: Wed, 01 May 2024 09:30:00 +0200)"
_URL = "give the whole URL, starting with https://"
_SERVE = "see that the whole file is written and served"
_SPLIT = "split it, as converting it to a file does"
_AS_XML = "format=xml"

# fmt: off
CATALOGUE: dict[str, Code] = {
    # Bytes
    "gzip-nested": Code("repaired", "the file was compressed more than once", _GZIP),
    "gzip-trailing": Code(
        "repaired", "bytes after the end of the gzip data were ignored", _GZIP, severity="warning"),
    "encoding-not-utf8": Code("repaired", "the text is {}, and sitemaps must be UTF-8", _UTF8),
    "encoding-mislabelled": Code(
        "repaired", "the text is not in the declared encoding, '{}'", _UTF8),
    "encoding-guessed": Code(
        "repaired", "text that is not UTF-8 was read as {} (see {option})", _UTF8, "encoding"),
    "encoding-surrogates": Code("repaired", "an emoji is encoded as two halves of UTF-16", _UTF8),
    "bytes-invalid": Code(
        "dropped", "bytes that are not text became U+FFFD (see {option})", _UTF8, "encoding"),

    # Around and inside an XML document
    "text-before": Code("repaired", "{} before the document was ignored", _REMOVE),
    "text-after": Code("repaired", "{} after the document was ignored", _REMOVE),
    "text-stray": Code("repaired", "{} between entries was ignored", _REMOVE),
    "root-missing": Code("repaired", "entries stand outside any root element", _ROOT),
    "root-repeated": Code(
        "repaired", "a further <{}> was read as part of the same document", _ROOT),
    "namespace-wrong": Code("repaired", "<{}> lacks the official namespace or spelling", _DECLARE),
    "prefix-undeclared": Code("repaired", "the prefix '{}' is used but not declared", _DECLARE),
    "ampersand-bare": Code("repaired", "a bare & was read as &amp;", "write &amp;"),
    "entity-html": Code(
        "repaired", "the HTML entity {} is not defined in XML", "write the character itself"),
    "reference-windows": Code(
        "repaired", "{} is a control character, and was read as in Windows-1252",
        "write the character itself", severity="warning"),
    "character-forbidden": Code("repaired", "a character that XML forbids was removed"),
    "comment-malformed": Code("repaired", "a comment holds '--' or a control character"),
    "markup-malformed": Code("repaired", "malformed markup was mended: {}"),
    "element-misplaced": Code("repaired", "<{}> is not where it belongs"),
    "element-repeated": Code("dropped", "<{}> is repeated, and only the first was kept"),
    "element-incomplete": Code("dropped", "<{}> has no usable URL or value, and was ignored"),

    # Values
    "value-empty": Code("repaired", "{} is empty", _VALUE),
    "value-form": Code("repaired", "{} is not in the standard form", _VALUE),
    "value-invalid": Code("dropped", "{} is not usable, and was ignored", _VALUE),
    "cdata-escaped": Code(
        "repaired", "{} has a CDATA wrapper as part of its text", "escape the text only once",
        severity="warning"),
    "title-escaped": Code(
        "repaired", "the title '{}' still held character references", "escape the text only once",
        severity="warning"),
    "title-missing": Code(
        "repaired", "an entry has no title, so its <media:title> was taken", "add a title",
        severity="warning"),
    "link-missing": Code(
        "repaired", "an entry has no link, so its {} was taken as its URL", "add a link",
        severity="warning"),
    "link-redirector": Code(
        "repaired", "the link is a redirector's, so <{}> was taken as the URL",
        "link to the page itself", severity="warning"),
    "date-form": Code("repaired", "{} is not in the format's date form", _DATE),
    "date-no-zone": Code(
        "repaired", "{} has no time zone, and was read as UTC", _DATE, severity="warning"),
    "date-zero": Code("repaired", "{} stands for no date", _DATE),
    "date-zone-unknown": Code(
        "dropped", "{} has an unknown or unclear time zone, so only its day was kept", _DATE),
    "date-ambiguous": Code(
        "dropped", "{} may be day first or month first, and was ignored (see {option})", _DATE,
        "date_order"),
    "date-order": Code(
        "repaired", "dates were read with the {} first, as this row shows", _DATE),
    "date-invalid": Code("dropped", "{} is not a date, and was ignored", _DATE),
    "url-relative": Code("repaired", "{} is relative, and was resolved", _URL),
    "url-padded": Code("repaired", "{} has invisible characters or quotes around it", _URL),
    "url-backslash": Code("repaired", "{} has backslashes, which were read as slashes", "write /"),
    "header-missing": Code(
        "repaired", "the table has no header, so its columns were told by their values",
        "add a header"),
    "cell-padded": Code("repaired", "spaces after '{}' were ignored", "remove them"),
    "line-ignored": Code("note", "the heading or comment '{}' was ignored", _REMOVE),
    "list-like-table": Code(
        "note", "every URL holds '{}'; if that ends a cell, give {option}",
        "list nothing but the URLs", "source_format=csv", "warning"),
    "table-unfiltered": Code(
        "note", "a crawl also lists errors, scripts and images; keep only its pages with {}",
        "leave out the rows that are no pages", severity="warning"),
    "document-repeated": Code(
        "note", "'{}' is listed again, and was read only once", "list each sitemap once",
        severity="warning"),
    "field-lost": Code("dropped", "{}"),

    # Lost entries
    "url-missing": Code("skipped", "an entry has no URL, and was skipped", _URL),
    "url-invalid": Code(
        "skipped", "'{}' is not an absolute http, https or ftp URL, and was skipped", _URL),
    "url-unresolved": Code(
        "skipped", "'{}' is relative, and was skipped; give {option}", _URL, "base_url"),
    "url-damaged": Code("skipped", "the URL '{}' is damaged or not alone, and was skipped", _URL),
    "url-length": Code(
        "skipped", "'{}' is too long or short for a sitemap, and was not written", _URL),
    "entry-unreadable": Code("skipped", "an entry could not be read, and was skipped: {}"),
    "entry-too-large": Code("skipped", "{}"),
    "sitemap-passed-over": Code(
        "skipped", "the child sitemap '{}' is not a page, and was left out"),
    "page-unchecked": Code(
        "skipped", "{url} was not checked: {}",
        "remove the cause that the message names, and check again", severity="warning"),

    # Lost parts of a source
    "truncated": Code("unread", "the document is cut off: {}", _SERVE),
    "end-unsure": Code(
        "unread", "the last line, '{}', was not read: it may be cut off, as the server sent "
        "neither a length nor a final line break", "end the file with a line break"),
    "generator-failed": Code(
        "unread", "the program that wrote the document failed with '{}'", _SERVE),
    "comment-unclosed": Code(
        "unread", "a comment that is not properly closed hides {}", "end the comment with -->"),
    "limit": Code("unread", "{}", _SERVE),
    "unreadable": Code("unread", "{}", _SERVE),
    "snapshot-hole": Code("unread", "not read in full when the snapshot was made: {}", _SERVE),

    # Losses, whose detail is the name of a field or an element
    "loss-field": Code("loss", "the target has no place for {}"),
    "loss-value": Code("loss", "the target's rules refused or changed {}"),
    "loss-column": Code("loss", "{} of a table is no field"),
    "loss-minor": Code("loss", "{} is a foreign or unknown element, or a feed's own detail"),
    "loss-made-up": Code("loss", "the target requires {}, so it was made up"),

    # Rules about the XML
    "element-missing": _error("{}", "add it, or leave out its parent"),
    "element-order": _warning(
        "{}", "put the elements in the schema's order, as {option} does", _AS_XML),
    "element-unknown": _error("{}", "remove it, or check its spelling and prefix"),
    "element-count": _error("{}", "remove the extra ones"),
    "element-text": _error("<{}> holds text outside any field", "remove the text"),
    "attribute-unknown": _error("{}", _REMOVE),
    "value-refused": _error("{}", "correct it, or let {option} mend it", _AS_XML),
    "date-no-seconds": _warning("{} has no seconds, which the schema wants", "add :00"),
    "element-foreign": _warning(
        "no official schema covers <{}>", "keep it only if a consumer needs it"),
    "element-deprecated": _warning("{} is no longer used by Google", "it can be removed"),
    "url-unescaped": _error(
        "'{}' has characters that must be percent-encoded", "encode them, as {option} does",
        _AS_XML),
    "url-not-ascii": _warning("'{}' is not ASCII", "percent-encode it, as the protocol asks"),
    "url-size": _error("'{}' is not 12 to 2,047 characters long", "use a URL of that length"),

    # Rules about files and sets
    "sitemap-empty": _warning("the sitemap has no entries", "stop publishing it until it has some"),
    "too-many-entries": _error("the file has more than {}", _SPLIT),
    "too-large": _error("the file is {} bytes, over the limit of 52,428,800", _SPLIT),
    "index-nested": _error(
        "this index is listed by another index", "list its sitemaps in the outer index"),
    "sitemap-format": _error("search engines do not read {}", "convert it with {option}", _AS_XML),
    "url-duplicate": _warning(
        "'{}' is listed more than once", "keep one, as {option} does", "unique=True"),
    "url-fragment": _warning(
        "'{}' differs from another URL only after the #", "list the page once, with no fragment"),
    "url-local": _error(
        "'{}' is on the reader's own machine", "build the site with its public address"),
    "too-few-urls": _error("{}", "find out why the sitemaps have shrunk"),
    "url-other-site": _error(
        "{}", "list only the sitemap's own scheme and host, or name the sitemap in that site's "
        "robots.txt"),
    "url-outside-folder": _error("{}", "move the sitemap up to the site's root"),
    "url-disallowed": _error(
        "robots.txt disallows '{}'", "remove it from the sitemap, or allow it"),
    "sitemap-disallowed": _error(
        "robots.txt disallows the sitemap itself, '{}'", "allow it, or move the sitemap"),
    "media-disallowed": _error(
        "robots.txt disallows the image or video '{}'", "allow it, or leave it out"),
    "robots-unread": _warning(
        "robots.txt could not be read: {}", "pass a copy with {option}", "robots"),
    "mixed-schemes": _warning("{}", "list each page only under the scheme that it is served on"),
    "mixed-hosts": _warning("{}", "give each host its own sitemap"),
    "date-future": _warning(
        "the date {} is in the future", "give the time of the last real change"),
    "date-before-1970": _error("the date {} is before 1970", "give the true date, or none"),
    "index-date-old": _warning(
        "{}", "give each sitemap in the index the date of its newest page, or none"),
    "lastmod-uniform": _warning(
        "{}", "give each page its own date, or none: search engines ignore dates that they cannot "
        "trust"),

    # Rules about the extensions
    "video-same-as-page": _error(
        "a video's file or player is the page itself, '{}'", "give the address of the video"),
    "video-duration": _error(
        "a video's duration is 0", "give 1 to 28,800 seconds, or leave it out"),
    "video-streaming": _error(
        "the video '{}' uses a streaming protocol", "give an http or https address"),
    "video-title-long": _warning(
        "the video title '{}' is over the schema's 100 characters", "shorten it"),
    "video-detail": _warning("{}", "correct it, or leave it out"),
    "price-incomplete": _error(
        "a video's price says too little", "give an amount with its currency, or else a type"),
    "news-old": _warning("the article is from {}, over two days ago", "remove its news element"),
    "hreflang-code": _error(
        "'{}' is not an hreflang code",
        "use a language and perhaps a region, such as en or en-GB, or x-default"),
    "hreflang-conflict": _error(
        "{}", "give one link for each language, and media on links of its own"),
    "hreflang-two-languages": _warning(
        "'{}' is given as the page for two languages", "give each language a URL of its own"),
    "hreflang-no-self": _error(
        "the language links of '{}' leave out the page itself", "add a link to the page"),
    "hreflang-no-return": _error("{}", "list every version on every version's entry"),

    # Rules about feeds
    "feed-missing": _error("{}", "add it, as converting the feed does"),
    "feed-value": _warning("{}", "correct it, as converting the feed does"),
    "feed-id-repeated": _warning("the id '{}' is used again", "give each entry its own"),
    "feed-no-self": _warning(
        "the feed has no link to itself", "add one, as {option} does", "feed.self_url"),

    # Rules about the pages themselves
    "page-status": _error("{url} answers {}", "restore the page, or take it out of the sitemap"),
    "page-unreachable": _error(
        "{url} gives no answer: {}", "repair the server, or take the page out of the sitemap"),
    "page-redirect": _error("{url} redirects {}", "list the address that the redirect ends at"),
    "page-noindex": _error(
        "{url} is marked noindex",
        "remove noindex from its meta tags and X-Robots-Tag, or take it out of the sitemap"),
    "page-canonical": _error(
        "{url} has the canonical URL {}", "list the canonical URL, or correct the page's link"),
    "page-hreflang": _warning(
        "{url} disagrees with the sitemap: {}", "give the same language links in both, or in one"),
    "page-hreflang-dead": _error(
        "{url} has a language link to the dead page {}", "correct the link, or remove it"),
    "page-lastmod": _warning("{url} {}", "update lastmod whenever the page changes"),
}
# fmt: on

#: The codes that make a run incomplete.
INCOMPLETE_CODES = frozenset(
    code for code, meaning in CATALOGUE.items() if meaning.effect in ("skipped", "unread")
)


class Diagnostic(Record, frozen=True):
    """Something that happened `count` times. `Problem`, `Finding` and `Loss` are views of it."""

    code: str
    detail: str = ""
    source: str | None = None
    line: int | None = None
    count: int = 1
    #: Why a value was lost, or why a document was not read.
    reason: str = ""
    #: Set where the case is less severe than its code usually is.
    severity: Severity | None = None
    #: The page that it is about.
    url: str | None = None

    @property
    def meaning(self) -> Code:
        """The catalogue's row for the code."""
        return CATALOGUE[self.code]

    @property
    def message(self) -> str:
        """What happened. A detail that ends the message is a sentence, and may be longer."""
        template = self.meaning.message
        return self._filled(template, shown(self.detail, 1000 if template.endswith("{}") else 140))

    @property
    def fix(self) -> str:
        """What the document's owner can do about it."""
        return self._filled(self.meaning.fix)

    def _filled(self, template: str, detail: str = "") -> str:
        named = self.meaning.option and option(self.meaning.option)
        return template.format(detail, option=named, url=shown(self.url, 300))
