"""The table of formats. The rest of the code asks a format's row, and never compares its name."""

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any, Literal

from ..model.entries import CONTENT_FIELDS, FeedInfo, Record
from ..model.errors import OptionError
from ..model.namespaces import OFFICIAL
from .xml.syntax import Syntax

# Type checkers cannot read the table, so its names are repeated here.
FormatName = Literal[
    "xml", "index", "rss", "atom", "opml", "xlsx", "parquet", "html",
    "jsonfeed", "jsonl", "llms", "robots", "csv", "txt",
]  # fmt: skip


class Format(Record, frozen=True):
    """All that there is to know about a format, outside its own reader and writer."""

    name: str
    #: A "sitemap" is bound by the sitemap protocol. A "snapshot" is a format of our own, which
    #: holds every field, and remembers each page's sitemap and the documents that were not read.
    family: Literal["sitemap", "feed", "links", "robots", "snapshot", "unknown"]
    #: The file name endings that select this format.
    suffixes: tuple[str, ...] = ()
    #: The fields that it has a place for, beside `loc`.
    holds: tuple[str, ...] = ()
    #: The fields of `FeedInfo` that it has a place for.
    details: tuple[str, ...] = ()
    #: An XML format has a syntax. Any other has a reader of its own, and is known by its first
    #: bytes if it is binary, or else by a test of its first line.
    syntax: Syntax | None = None
    magic: bytes = b""
    reader: Callable[..., Any] | None = None
    recognises: Callable[..., Any] | None = None
    writer: Callable[..., Any] | None = None
    #: Whether it lists other documents, and not pages.
    is_index: bool = False
    #: Whether it has rows and named columns.
    is_table: bool = False
    #: Whether it can be published as parts with an index.
    can_split: bool = False
    #: Whether its writer's `write` keeps no state, so that a worker process can call it.
    is_stateless: bool = False
    #: Whether a feed in this format must have an id of its own.
    needs_id: bool = False
    #: The other formats that a file with its name may hold, and that it may therefore replace.
    replaces: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the name, because another process has the same table."""
        return _row_named, (self.name,)

    @property
    def is_snapshot(self) -> bool:
        return self.family == "snapshot"

    @property
    def is_feed(self) -> bool:
        return self.family == "feed"

    @property
    def is_xml_sitemap(self) -> bool:
        """Whether the official schemas describe it."""
        return self.family == "sitemap" and self.syntax is not None

    @property
    def can_list_sitemaps(self) -> bool:
        """Whether child sitemaps can be written in it."""
        return self.is_index or self.is_snapshot or not self.holds

    @property
    def is_submitted(self) -> bool:
        """Whether search engines take it as a sitemap."""
        return self.family == "sitemap" or (self.is_feed and self.syntax is not None)


@cache
def _load(path: str) -> Any:
    module, _, name = path.partition(":")
    return getattr(import_module(f".{module}", __package__), name)


def _call(path: str, *arguments: object) -> Any:
    return _load(path)(*arguments)


def _lazy(path: str) -> Callable[..., Any]:
    """The callable at "module:name". Its module is imported only when it is called."""
    return partial(_call, path)


_MEDIA = ("images", "videos", "alternates", "extra")
_FEED = tuple("lastmod title summary content published id authors categories enclosures".split())
_ALL_DETAILS = FeedInfo.__struct_fields__
_SITEMAP_TAGS = partial(
    Syntax, _lazy("sitemap.reader:SitemapDialect"), "sitemap", OFFICIAL["sitemap"], address=b"loc"
)
_FEED_TAGS = partial(Syntax, _lazy("feed.dialect:FeedDialect"), holds_prose=True, has_details=True)
# An xmlUrl that is given a value, however badly, or an outline that includes another list.
_OPML_FEED = rb"""
    \s [\w:.-]+ xmlurl \s*=  # This is another attribute, such as oldXmlUrl.
    | ( xmlurl (?= \s*= (?! \s*["']{2}[\s/>] ) | \W{0,3} \w{1,9} :/ | ["']/\w )
      | < (?! [^<]* xmlurl ) (?= [^<]* type=["']include\b ) )
"""

# fmt: off
_ROWS = (
    Format(
        "xml", "sitemap", (".xml",), ("lastmod", "changefreq", "priority", "news", *_MEDIA),
        syntax=_SITEMAP_TAGS(root=b"urlset", record=b"url"),
        writer=_lazy("sitemap.writer:UrlsetWriter"), can_split=True, is_stateless=True,
        replaces=("index",)),
    Format(
        "index", "sitemap", (), ("lastmod",),
        syntax=_SITEMAP_TAGS(root=b"sitemapindex", record=b"sitemap"),
        writer=_lazy("sitemap.writer:IndexWriter"), is_index=True),
    Format(
        "rss", "feed", (".rss", "rss.xml"), (*_FEED, *_MEDIA), _ALL_DETAILS,
        _FEED_TAGS("rss", "", b"rss", b"item", inner=b"channel", shared_root=b"rdf"),
        writer=_lazy("feed.rss:RssWriter"), is_stateless=True),
    Format(
        "atom", "feed", (".atom", "atom.xml"), (*_FEED, *_MEDIA), _ALL_DETAILS,
        _FEED_TAGS("atom", OFFICIAL["atom"], b"feed", b"entry", lone_records=True, relative=True),
        writer=_lazy("feed.atom:AtomWriter"), needs_id=True, is_stateless=True),
    Format(
        "opml", "links", (), ("title",), is_index=True,
        syntax=Syntax(
            _lazy("links.opml:OpmlDialect"), "opml", "", b"opml", b"body", holds_prose=True,
            entry_mark=_OPML_FEED)),
    Format(
        "xlsx", "snapshot", (".xlsx",), CONTENT_FIELDS, magic=b"PK\x03\x04", is_table=True,
        reader=_lazy("table.xlsx:XlsxReader"), writer=_lazy("table.xlsx_writer:XlsxWriter")),
    Format(
        "parquet", "snapshot", (".parquet",), CONTENT_FIELDS, magic=b"PAR1", is_table=True,
        reader=_lazy("table.parquet:ParquetReader"), writer=_lazy("table.parquet:ParquetWriter")),
    # Any error page is HTML too, so this is read only when it is asked for.
    Format(
        "html", "links", (".html", ".htm"), ("title", "categories"),
        ("title", "description", "language"),
        reader=_lazy("links.html_page:HtmlReader"), writer=_lazy("links.html_page:HtmlWriter")),
    # The first of the following that recognises a document's first line reads it.
    Format(
        "jsonfeed", "feed", ("feed.json",), (*_FEED, "images"),
        ("title", "description", "language", "link", "self_url", "logo", "authors"),
        reader=_lazy("feed.json_feed:JsonFeedReader"), recognises=_lazy("detect:is_json_feed"),
        writer=_lazy("feed.json_feed:JsonFeedWriter")),
    Format(
        "jsonl", "snapshot", (".jsonl", ".ndjson"), CONTENT_FIELDS,
        reader=_lazy("table.jsonl:JsonLinesReader"), recognises=_lazy("table.jsonl:recognises"),
        writer=_lazy("table.jsonl:JsonLinesWriter"), is_stateless=True),
    Format(
        "llms", "links", ("llms.txt",), ("title", "summary", "categories"),
        ("title", "description"),
        reader=_lazy("links.llms:LlmsReader"), writer=_lazy("links.llms:LlmsWriter"),
        recognises=_lazy("detect:is_markdown_list")),
    Format(
        "robots", "robots",
        reader=_lazy("robots:RobotsReader"), recognises=_lazy("robots:recognises"), is_index=True),
    Format(
        "csv", "snapshot", (".csv",), CONTENT_FIELDS,
        reader=_lazy("table.csv_reader:CsvReader"), recognises=_lazy("table.shape:recognises"),
        writer=_lazy("table.csv_writer:CsvWriter"), is_table=True, is_stateless=True,
        replaces=("txt",)),
    Format(
        "txt", "sitemap", (".txt",),
        reader=_lazy("text:TextReader"), recognises=_lazy("text:recognises"),
        writer=_lazy("text:TextWriter"), can_split=True, is_stateless=True),
)
# fmt: on

xml_reader = _lazy("markup:MarkupReader")
FORMATS = {format.name: format for format in _ROWS}
WRITABLE = tuple(format.name for format in _ROWS if format.writer)
#: The format of a document that has not been recognised, and of entries that a caller made.
UNKNOWN = Format("", "unknown", holds=CONTENT_FIELDS)


def _row_named(name: str) -> Format:
    return FORMATS.get(name, UNKNOWN)


def format_named(name: str) -> Format:
    """Look a format up, or say which there are."""
    if name not in FORMATS:
        raise OptionError(f"unknown format '{name}'; choose one of {', '.join(FORMATS)}")
    return FORMATS[name]
