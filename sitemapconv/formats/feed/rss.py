"""RSS 2.0, with the modules that hold what its own elements cannot."""

from ...model import Author, Enclosure, Entry, FeedInfo
from ...values.dates import format_rfc822, format_w3c
from ...wording import option
from .media_writer import MediaWriter
from .text import protect_title
from .writer import FeedWriter, declarations

_CHANNEL = "    "
_ITEM = "      "


class RssWriter(FeedWriter):
    """Writes RSS 2.0."""

    def entry(self, entry: Entry, link: str) -> str:
        # A summary can stand in for the title, unless readers would take that of some media.
        is_titled = entry.title or entry.news or entry.images or entry.videos
        title = self.title(entry) if is_titled or not entry.summary else ""
        if entry.title and "title" in entry.html:
            title = self.plain(entry, "title") or entry.loc
        if entry.id in (None, entry.loc):
            # A guid is compared as a string, so the source's own is never percent-encoded.
            guid = f"<guid>{link if entry.id is None else self.text('id', entry.loc)}</guid>"
        else:
            guid = f'<guid isPermaLink="false">{self.text("id", entry.id or "")}</guid>'
        parts = [
            "    <item>\n",
            self.element("title", "title", protect_title(title), _ITEM),
            self.alternates(entry, "atom:link", _ITEM) if entry.alternates else "",
            f"{_ITEM}<link>{link}</link>\n{_ITEM}{guid}\n",
            self._dates(entry),
            self._html("description", "summary", entry) if entry.summary else "",
            self._html("content:encoded", "content", entry) if entry.content else "",
            *(self._author(author, "author", "authors", _ITEM) for author in entry.authors),
            *(self.element("category", "categories", name, _ITEM) for name in entry.categories),
            *map(self._enclosure, entry.enclosures),
            MediaWriter(self).write(entry, _ITEM),
            self.foreign(entry.extra, "feed", _ITEM),
            "    </item>\n",
        ]
        return "".join(parts)

    def _dates(self, entry: Entry) -> str:
        if (date := entry.published or entry.date) is None:
            return ""
        self.note_midnight(date)
        written = f"{_ITEM}<pubDate>{format_rfc822(date)}</pubDate>\n"
        if date.microsecond and entry.published and entry.published != entry.lastmod:
            self.complain("published")("RSS dates have no fractions of a second")
        if entry.lastmod and (entry.lastmod != date or date.microsecond):
            if entry.lastmod != date:
                self.note_midnight(entry.lastmod)
            written += (
                f"{_ITEM}<atom:updated>{format_w3c(entry.lastmod, with_time=True)}</atom:updated>\n"
            )
        return written

    def _html(self, tag: str, field: str, entry: Entry) -> str:
        """Readers take these elements for HTML, so plain text is escaped as HTML first."""
        text: str = getattr(entry, field)
        if field not in entry.html:
            text = text.replace("&", "&amp;").replace("<", "&lt;")
        return self.element(tag, field, text, _ITEM)

    def _author(self, author: Author, tag: str, field: str, indent: str) -> str:
        if author.uri:
            self.report.losses.add("minor", f"{field}.uri")
        if not author.email:
            return self.element("dc:creator", field, author.name, indent)
        return self.element(
            tag, field, f"{author.email} ({author.name})" if author.name else author.email, indent
        )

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
        link = (
            f"<link>{self.url('feed.link', self.site(feed)) or 'https://example.invalid/'}</link>"
        )
        updated = format_rfc822(feed.updated) if feed.updated else ""
        title = self.element("title", "feed.title", protect_title(feed.title or ""), _CHANNEL)
        self_url, logo = self.url("feed.self_url", feed.self_url), self.url("feed.logo", feed.logo)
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
