"""Atom 1.0."""

from ...model import Author, Enclosure, Entry, FeedInfo
from ...values.dates import format_w3c
from ...values.kinds import LANGUAGE_TAG
from ...wording import option
from ...xml.namespaces import OFFICIAL
from .ids import wrap_id
from .media_writer import MediaWriter
from .writer import FEED_DATE, FeedWriter, declarations

_FEED = "  "
_ENTRY = "    "


class AtomWriter(FeedWriter):
    """Writes Atom 1.0."""

    _all_have_authors = True

    def entry(self, entry: Entry, link: str) -> str:
        self._all_have_authors &= bool(entry.authors)
        if entry.id:
            identifier = self._id(entry.id, "id")
        else:
            self.made_up("id", "from the URL")
            identifier = link
        if date := entry.date:
            self.note_midnight(date)
        else:
            self.made_up("lastmod", "from the feed's date")
        if entry.published and entry.published != date:
            self.note_midnight(entry.published)
        updated = format_w3c(date, with_time=True) if date else FEED_DATE
        published = entry.published and format_w3c(entry.published, with_time=True)
        parts = [
            f"  <entry>\n{_ENTRY}<id>{identifier}</id>\n",
            self._text("title", self.title(entry), entry),
            f"{_ENTRY}<updated>{updated}</updated>\n",
            f"{_ENTRY}<published>{published}</published>\n" if published else "",
            self.alternates(entry, "link", _ENTRY) if entry.alternates else "",
            *map(self._enclosure, entry.enclosures),
            # Last, because feedparser takes the last alternate link for the entry's.
            f'{_ENTRY}<link rel="alternate" href="{link}"/>\n',
            *(self._author(author, "authors", _ENTRY) for author in entry.authors),
            *(
                f'{_ENTRY}<category term="{term}"/>\n'
                for name in entry.categories
                if (term := self.text("categories", name, True))
            ),
            self._text("summary", entry.summary, entry) if entry.summary else "",
            self._text("content", entry.content, entry) if entry.content else "",
            MediaWriter(self).write(entry, _ENTRY),
            self.foreign(entry.extra, "feed", _ENTRY),
            "  </entry>\n",
        ]
        return "".join(parts)

    def _id(self, guid: str, field: str) -> str:
        if (iri := wrap_id(guid)) != guid:
            self.complain(field)("not an IRI, so wrapped as urn:x-guid:..., which reading undoes")
        return self.text(field, iri)

    def _text(self, field: str, text: str, entry: Entry) -> str:
        kind = ' type="html"' if field in entry.html and getattr(entry, field) else ""
        return f"{_ENTRY}<{field}{kind}>{self.text(field, text)}</{field}>\n"

    def _author(self, author: Author, field: str, indent: str) -> str:
        if not author.name:
            self.made_up(f"{field}.name", "from the address")
        parts = {
            "name": author.name or author.email or author.uri or "Unknown",
            "email": author.email,
            "uri": author.uri,
        }
        inner = "".join(
            f"<{tag}>{self.text(field, text)}</{tag}>" for tag, text in parts.items() if text
        )
        return f"{indent}<author>{inner}</author>\n"

    def _enclosure(self, enclosure: Enclosure) -> str:
        if not (url := self.url("enclosures", enclosure.url)):
            return ""
        kind = f' type="{self.text("enclosures", enclosure.type, True)}"' if enclosure.type else ""
        length = f' length="{max(enclosure.length, 0)}"' if enclosure.length else ""
        return f'{_ENTRY}<link rel="enclosure"{kind}{length} href="{url}"/>\n'

    def around(self, feed: FeedInfo) -> tuple[str, str, str]:
        if not feed.id:
            self.made_up("feed.id", "from its address")
        authors = feed.authors
        if not authors and not (self._all_have_authors and self.report.entries):
            self.made_up("feed.authors", f"from the title; set {option('feed.authors')}")
            authors = (Author(feed.title),)
        identifier = (
            feed.id or feed.self_url or self.site(feed) or f"urn:x-feed:{wrap_id(feed.title or '')}"
        )
        updated = format_w3c(self.updated(feed), with_time=True)
        language = feed.language and LANGUAGE_TAG.write(
            feed.language, self.complain("feed.language")
        )
        lang = f' xml:lang="{language}"' if language else ""
        link, self_url = self.url("feed.link", feed.link), self.url("feed.self_url", feed.self_url)
        logo = self.url("feed.logo", feed.logo)
        parts = [
            f'<feed xmlns="{OFFICIAL["atom"]}"{lang}{declarations("dcterms", "media")}>\n',
            f"{_FEED}<id>{self._id(identifier, 'feed.id')}</id>\n",
            self.element("title", "feed.title", feed.title, _FEED),
            self.element("subtitle", "feed.description", feed.description, _FEED),
            f"{_FEED}<updated>{updated}</updated>\n",
            self_url
            and f'{_FEED}<link rel="self" type="application/atom+xml" href="{self_url}"/>\n',
            link and f'{_FEED}<link rel="alternate" href="{link}"/>\n',
            *(self._author(author, "feed.authors", _FEED) for author in authors),
            self.element("rights", "feed.rights", feed.rights, _FEED),
            logo and f"{_FEED}<logo>{logo}</logo>\n",
            self.foreign(feed.extra, "feed", _FEED),
        ]
        return "".join(parts), updated, "</feed>\n"
