"""RSS 2.0, with the modules that hold what its own elements cannot."""

from collections.abc import Sequence
from functools import partial

from ...model.entries import Author, Enclosure, Entry, FeedInfo
from ...model.wording import option
from ...values.columns import Columns, convert_present, dates_of
from ...values.dates import format_rfc822_all, format_w3c
from ...values.text import is_inert
from .media_writer import MediaWriter
from .text import protect_title
from .writer import FeedWriter, declarations, each, each_item

_CHANNEL = "    "
_ITEM = "      "


class RssWriter(FeedWriter):
    """Writes RSS 2.0."""

    def parts(
        self, entries: list[Entry], columns: Columns, links: Sequence[str]
    ) -> list[Sequence[str]]:
        has = columns.get
        return [
            "    <item>\n",
            self._titles(entries, columns),
            each(partial(self.alternates, "atom:link", _ITEM), has("alternates")),
            f"{_ITEM}<link>",
            links,
            f"</link>\n{_ITEM}<guid",
            *([list(map(self._guid, entries, links))] if has("id") else [">", links]),
            "</guid>\n",
            *self._dates(entries, columns),
            each(partial(self._html, "description", "summary"), has("summary") and entries),
            each(partial(self._html, "content:encoded", "content"), has("content") and entries),
            each_item(lambda a: self._author(a, "author", "authors", _ITEM), has("authors")),
            each_item(
                lambda c: self.element("category", "categories", c, _ITEM), has("categories")
            ),
            each_item(self._enclosure, has("enclosures")),
            *MediaWriter(self).parts(columns, _ITEM),
            each(lambda extras: self.foreign(extras, "feed", _ITEM), has("extra")),
            "    </item>\n",
        ]

    def _titles(self, entries: list[Entry], columns: Columns) -> list[str]:
        # RSS needs no title beside a summary, so none is made up for such an item. The exception is
        # an item with media, because feed readers would show the media's title as the item's.
        titled = [
            e if not e.summary or e.title or e.news or e.images or e.videos else None
            for e in entries
        ]
        titles = convert_present(lambda some: self.titles(some, columns), titled, "") or ()
        if "html" in columns:
            titles = [
                self.plain(e, "title") or e.loc if e.title and "title" in e.html else title
                for e, title in zip(entries, titles)
            ]
        if not is_inert("".join(titles)):
            return [self.element("title", "title", protect_title(t), _ITEM) for t in titles]
        return [title and f"{_ITEM}<title>{title}</title>\n" for title in titles]

    def _guid(self, entry: Entry, link: str) -> str:
        """What follows `<guid`: any attribute, the closing bracket and the text."""
        if entry.id is None:
            return ">" + link
        # A guid is compared as a string, so the source's own is never percent-encoded.
        end_of_tag = ">" if entry.id == entry.loc else ' isPermaLink="false">'
        return end_of_tag + self.text("id", entry.id)

    def _dates(self, entries: list[Entry], columns: Columns) -> tuple[list[str], list[str]]:
        """Each item's <pubDate>, and an <atom:updated> where that does not give lastmod exactly."""
        dates = dates_of(entries, columns)
        self.note_midnights(dates, columns)
        if published := columns.get("published"):
            dates = [own or date for own, date in zip(published, dates)]
            for entry in entries:
                if (
                    entry.published
                    and entry.published.microsecond
                    and entry.published != entry.lastmod
                ):
                    self.complain("published")("RSS dates have no fractions of a second")
        texts = convert_present(format_rfc822_all, dates, "") or ()
        updated = [
            f"{_ITEM}<atom:updated>{format_w3c(lastmod, with_time=True)}</atom:updated>\n"
            if lastmod and date and (date.microsecond or lastmod != date)
            else ""
            for lastmod, date in zip(columns.get("lastmod", ()), dates)
        ]
        return [text and f"{_ITEM}<pubDate>{text}</pubDate>\n" for text in texts], updated

    def _html(self, tag: str, field: str, entry: Entry) -> str:
        """Readers take these elements for HTML, so plain text is escaped as HTML first."""
        text: str = getattr(entry, field) or ""
        if field not in entry.html:
            text = text.replace("&", "&amp;").replace("<", "&lt;")
        return self.element(tag, field, text, _ITEM)

    def _author(self, author: Author, tag: str, field: str, indent: str) -> str:
        if author.uri:
            self.report.losses.add("minor", f"{field}.uri")
        if not author.email:
            return self.element("dc:creator", field, author.name, indent)
        text = f"{author.email} ({author.name})" if author.name else author.email
        return self.element(tag, field, text, indent)

    def _enclosure(self, enclosure: Enclosure) -> str:
        if not (url := self.url("enclosures", enclosure.url)):
            return ""
        kind = self.text("enclosures", self.media_type(enclosure), attribute=True)
        return (
            f'{_ITEM}<enclosure url="{url}" '
            f'length="{max(enclosure.length or 0, 0)}" type="{kind}"/>\n'
        )

    def around(self, feed: FeedInfo) -> tuple[str, str, str]:
        if not feed.link:
            self.made_up("feed.link", f"from the first URL; set {option('feed.link')}")
        if not feed.description:
            self.made_up("feed.description", f"from the title; set {option('feed.description')}")
        if feed.id and feed.id not in (feed.link, feed.self_url):
            self.report.losses.add("minor", "feed.id")
        site = self.url("feed.link", self.site(feed)) or "https://example.invalid/"
        link = f"<link>{site}</link>"
        updated = format_rfc822_all([feed.updated])[0] if feed.updated else ""
        title = self.element("title", "feed.title", protect_title(feed.title or ""), _CHANNEL)
        self_url = self.url("feed.self_url", feed.self_url)
        logo = self.url("feed.logo", feed.logo)
        parts = [
            f'<rss version="2.0"{declarations("atom", "content", "dc", "dcterms", "media")}>\n',
            f"  <channel>\n{title}{_CHANNEL}{link}\n",
            self.element(
                "description", "feed.description", feed.description or feed.title, _CHANNEL
            ),
            self_url
            and f'{_CHANNEL}<atom:link rel="self" type="application/rss+xml" href="{self_url}"/>\n',
            self.element("language", "feed.language", feed.language, _CHANNEL),
            self.element("copyright", "feed.rights", feed.rights, _CHANNEL),
            self.element("lastBuildDate", "feed.updated", updated, _CHANNEL),
            *(
                self._author(a, "dc:creator" if n else "managingEditor", "feed.authors", _CHANNEL)
                for n, a in enumerate(feed.authors)
            ),
            logo and f"{_CHANNEL}<image><url>{logo}</url>{title.strip()}{link}</image>\n",
            self.foreign(feed.extra, "feed", _CHANNEL),
        ]
        return "".join(parts), "", "  </channel>\n</rss>\n"
