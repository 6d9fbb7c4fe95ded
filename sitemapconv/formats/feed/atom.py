"""Atom 1.0."""

from collections.abc import Sequence
from functools import partial

from ...model.entries import Author, Enclosure, Entry, FeedInfo
from ...model.namespaces import OFFICIAL
from ...model.wording import option
from ...values.columns import Columns, dates_of
from ...values.dates import format_w3c
from ...values.kinds import LANGUAGE_TAG
from .ids import wrap_id
from .media_writer import MediaWriter
from .writer import FEED_DATE, FeedWriter, declarations, each, each_item, times

_FEED = "  "
_ENTRY = "    "


def _type_attribute(field: str, entry: Entry) -> str:
    return ' type="html"' if field in entry.html and getattr(entry, field) else ""


class AtomWriter(FeedWriter):
    """Writes Atom 1.0."""

    needs_a_date = True

    def parts(
        self, entries: list[Entry], columns: Columns, links: Sequence[str]
    ) -> list[Sequence[str]]:
        has = columns.get
        dates = dates_of(entries, columns)
        ids = each(lambda id: self._id(id, "id"), has("id"))
        self.made_up("id", "from the URL", len(entries) - sum(map(bool, ids)))
        self.note_midnights(dates, columns)
        self.made_up("lastmod", "from the feed's date", len(dates) - sum(map(bool, dates)))
        return [
            f"  <entry>\n{_ENTRY}<id>",
            [id or link for id, link in zip(ids, links)] or links,
            f"</id>\n{_ENTRY}<title",
            each(partial(_type_attribute, "title"), has("html") and entries),
            ">",
            self.texts("title", self.titles(entries, columns)),
            f"</title>\n{_ENTRY}<updated>",
            [time or FEED_DATE for time in times(dates)],
            "</updated>\n",
            each(f"{_ENTRY}<published>{{}}</published>\n".format, times(has("published", ()))),
            each(partial(self.alternates, "link", _ENTRY), has("alternates")),
            each_item(self._enclosure, has("enclosures")),
            # Last, because feedparser takes the last alternate link for the entry's.
            f'{_ENTRY}<link rel="alternate" href="',
            links,
            '"/>\n',
            each_item(lambda author: self._author(author, "authors", _ENTRY), has("authors")),
            each_item(self._category, has("categories")),
            each(partial(self._text, "summary"), has("summary") and entries),
            each(partial(self._text, "content"), has("content") and entries),
            *MediaWriter(self).parts(columns, _ENTRY),
            each(lambda extras: self.foreign(extras, "feed", _ENTRY), has("extra")),
            "  </entry>\n",
        ]

    def _category(self, name: str) -> str:
        term = self.text("categories", name, attribute=True)
        return term and f'{_ENTRY}<category term="{term}"/>\n'

    def _id(self, guid: str, field: str) -> str:
        if (iri := wrap_id(guid)) != guid:
            self.complain(field)("not an IRI, so wrapped as urn:x-guid:..., which reading undoes")
        return self.text(field, iri)

    def _text(self, field: str, entry: Entry) -> str:
        if not (text := getattr(entry, field)):
            return ""
        attribute = _type_attribute(field, entry)
        return f"{_ENTRY}<{field}{attribute}>{self.text(field, text)}</{field}>\n"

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
        if not authors and not (self.all_have_authors and self.report.entries):
            self.made_up("feed.authors", f"from the title; set {option('feed.authors')}")
            authors = (Author(feed.title),)
        identifier = feed.id or feed.self_url or self.site(feed)
        if not identifier:
            identifier = f"urn:x-feed:{wrap_id(feed.title or '')}"
        updated = format_w3c(self.updated(feed), with_time=True)
        language = feed.language and LANGUAGE_TAG.write(
            feed.language, self.complain("feed.language")
        )
        lang = f' xml:lang="{language}"' if language else ""
        link = self.url("feed.link", feed.link)
        self_url = self.url("feed.self_url", feed.self_url)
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
