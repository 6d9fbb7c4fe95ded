"""The table of formats. Choices, file names, loss reports and the docs' table all come from it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..diagnostics.losses import Losses
from ..errors import OptionError
from ..model import CONTENT_FIELDS, Columns, Record, count_present

if TYPE_CHECKING:
    from ..context import Document, FormatReader
    from .writer import Writer


class Format(Record, frozen=True):
    """`reader` and `writer` are "module:class", so that only those in use are imported."""

    name: str
    suffixes: tuple[str, ...]
    reader: str
    writer: str | None
    holds: tuple[str, ...] = ()
    #: The family whose foreign elements it keeps, where it does not keep all.
    family: str | None = None
    #: Whether its entries can be child sitemaps.
    lists_sitemaps: bool = True

    def new_reader(self, document: "Document") -> "FormatReader":
        """A reader for one document."""
        reader: FormatReader = _load(self.reader)(document)
        return reader

    def writer_class(self) -> "type[Writer]":
        """The class that writes this format."""
        if self.writer is None:
            raise OptionError(
                f"{self.name} can be read but not written; choose one of {', '.join(WRITABLE)}"
            )
        writer: type[Writer] = _load(self.writer)
        return writer


def _load(path: str) -> Any:
    module, _, name = path.partition(":")
    return getattr(import_module(f".{module}", __package__), name)


_XML = ".xml.engine:XmlReader"
_MEDIA = ("images", "videos", "alternates", "extra")
_SITEMAP = ("lastmod", "changefreq", "priority", "news", *_MEDIA)
_FEED = (
    "lastmod",
    "title",
    "summary",
    "content",
    "published",
    "id",
    "authors",
    "categories",
    "enclosures",
    *_MEDIA,
)

FORMATS = {
    format.name: format
    for format in (
        Format("xml", (".xml",), _XML, "sitemap.writer:UrlsetWriter", _SITEMAP, "sitemap", False),
        Format("index", (), _XML, "sitemap.writer:IndexWriter", ("lastmod",)),
        Format("txt", (".txt",), "text:TextReader", "text_writer:TextWriter"),
        Format("rss", (".rss",), _XML, "feed.rss:RssWriter", _FEED, "feed", False),
        Format("atom", (".atom",), _XML, "feed.atom:AtomWriter", _FEED, "feed", False),
        Format("robots", (), "robots:RobotsReader", None),
        Format(
            "jsonl",
            (".jsonl", ".ndjson"),
            "table.jsonl:JsonLinesReader",
            "table.jsonl_writer:JsonLinesWriter",
            CONTENT_FIELDS,
        ),
        Format(
            "csv",
            (".csv",),
            "table.csv_reader:CsvReader",
            "table.csv_writer:CsvWriter",
            CONTENT_FIELDS,
        ),
    )
}
WRITABLE = tuple(name for name, format in FORMATS.items() if format.writer)
FEEDS = tuple(name for name, format in FORMATS.items() if format.family == "feed")
# Our own formats, which remember each page's sitemap and which no search engine reads.
SNAPSHOTS = tuple(name for name, format in FORMATS.items() if format.holds == CONTENT_FIELDS)


def format_named(name: str) -> Format:
    """Look a format up, or say which there are."""
    if name not in FORMATS:
        raise OptionError(f"unknown format '{name}'; choose one of {', '.join(FORMATS)}")
    return FORMATS[name]


def count_losses(format: Format, columns: Columns, losses: Losses) -> None:
    """Count the fields of a batch that `format` has no place for, and that it does not imply."""
    for field in CONTENT_FIELDS:
        if (column := columns.get(field)) is None:
            continue
        if field == "extra":
            if format.family or field not in format.holds:
                for extras in filter(None, column):
                    for extra in extras:
                        if extra.family != format.family:
                            losses.add("minor", f"<{extra.name}>")
        elif field not in format.holds and not (
            field == "published" and "lastmod" in losses.dropped
        ):
            losses.add("field", field, count_present(_not_implied(format, field, columns)))


def _not_implied(format: Format, field: str, columns: Columns) -> Any:
    column, absent = columns[field], [None] * len(columns[field])
    if field == "id":
        return [None if id == loc else id for id, loc in zip(column, columns["loc"])]
    if field == "published":  # It stands in for a missing lastmod.
        stand_in = column if "lastmod" in format.holds else absent
        pairs = zip(column, columns.get("lastmod", absent), stand_in)
        return [None if date == (lastmod or other) else date for date, lastmod, other in pairs]
    if field == "title" and "news" in format.holds:
        pairs_ = zip(column, columns.get("news", absent))
        return [None if news and news.title in (title, None) else title for title, news in pairs_]
    return column
