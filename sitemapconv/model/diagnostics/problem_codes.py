"""The codes of what reading repairs or loses, and of what writing loses."""

from .code import Code

_GZIP = "compress the file once, and append nothing"
_UTF8 = "save the file as UTF-8, and declare that"
_REMOVE = "remove it"
_ROOT = "put all entries inside one root element"
_DECLARE = "declare the official namespace on the root element"
_VALUE = "use a value that the format allows, or remove the element"
_DATE = "write 2024-05-01 or 2024-05-01T09:30:00+02:00 (in RSS: Wed, 01 May 2024 09:30:00 +0200)"
_URL = "give the whole URL, starting with https://"
_SERVE = "see that the whole file is written and served"

# fmt: off
PROBLEM_CODES: dict[str, Code] = {
    # Bytes
    "gzip-nested": Code("repaired", "the file was compressed more than once", _GZIP),
    "gzip-trailing": Code(
        "repaired", "bytes after the end of the gzip data were ignored", _GZIP, severity="warning"),
    "encoding-not-utf8": Code("repaired", "the text is {}, and sitemaps must be UTF-8", _UTF8),
    "encoding-mislabelled": Code(
        "repaired", "the text is not in the declared encoding, '{}'", _UTF8),
    "encoding-guessed": Code(
        "repaired", "text that is not UTF-8 was read as {} (see {option})", _UTF8, "encoding"),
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

    # In a JSON document
    "json-malformed": Code(
        "repaired", "JSON that is not valid was read leniently: {}",
        "write the document with a JSON library"),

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
    "url-prefixed": Code(
        "repaired", "{} has a prefix such as / or feed:, which was removed", _URL),
    "url-backslash": Code("repaired", "{} has backslashes, which were read as slashes", "write /"),
    "header-missing": Code(
        "repaired", "the table has no header, so its columns were told by their values",
        "add a header"),
    "cell-padded": Code("repaired", "spaces after '{}' were ignored", "remove them"),
    "line-ignored": Code("note", "the heading or comment '{}' was ignored", _REMOVE),
    "outline-commented": Code(
        "note", "the feed '{}' is marked isComment, and was left out",
        "remove the mark if the feed is wanted", severity="warning"),
    "list-like-table": Code(
        "note", "every URL holds '{}'; if that ends a cell, give {option}",
        "list nothing but the URLs", "source_format=csv", "warning"),
    "table-unfiltered": Code(
        "note", "a crawl also lists errors, scripts and images; keep only its pages with {}",
        "leave out the rows that are no pages", severity="warning"),
    "sheet-hidden": Code(
        "note", "the sheet '{}' is hidden, and was read like the others",
        "delete the sheet if its pages are not wanted", severity="warning"),
    "document-repeated": Code(
        "note", "'{}' is listed again, and was read only once", "list each sitemap once",
        severity="warning"),
    "feed-moved": Code(
        "note", "the feed says that it has moved to '{}'", "read and list the new address",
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
        "remove the cause that the message names, and check again", severity="warning",
        title="a page could not be checked"),

    # Lost parts of a source
    "truncated": Code("unread", "the document is cut off: {}", _SERVE),
    "end-unsure": Code(
        "unread", "the last line, '{}', was not read: it may be cut off, as the server sent "
        "neither a length nor a final line break", "end the file with a line break"),
    "generator-failed": Code(
        "unread", "the program that wrote the document failed with '{}'", _SERVE),
    "comment-unclosed": Code(
        "unread", "a comment that is not properly closed hides {}", "end the comment with -->"),
    "fence-unclosed": Code(
        "unread", "a code fence is not closed, so links taken for code may be entries: {}",
        "close every code fence"),
    "limit": Code("unread", "{}", _SERVE),
    "unreadable": Code("unread", "{}", _SERVE,
        title="a sitemap could not be read"),
    "snapshot-hole": Code("unread", "not read in full when the snapshot was made: {}", _SERVE),

    # Losses, whose detail is the name of a field or an element
    "loss-field": Code("loss", "the target has no place for {}"),
    "loss-value": Code("loss", "the target's rules refused or changed {}"),
    "loss-column": Code("loss", "{} of a table is no field"),
    "loss-minor": Code("loss", "{} is a foreign or unknown element, or a feed's own detail"),
    "loss-made-up": Code("loss", "the target requires {}, so it was made up"),
}
# fmt: on
