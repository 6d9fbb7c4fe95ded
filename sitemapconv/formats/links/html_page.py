"""A sitemap page for visitors: the links of an HTML page, and a plain page of links."""

import re
from collections.abc import Iterator

from ...model.entries import Entry, FeedInfo
from ...values.columns import in_batches
from ...values.kinds import PAGE_LINK, ValueContext
from ...values.text import escape, escape_attribute, parse_html
from ...values.urls import normalise, resolve
from ..context import Found
from ..whole import WholeReader
from ..xml.parsing import Element
from .head import head_of
from .sections import SectionWriter

_HEAD = """<!doctype html>
<html{language}>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>body {{ font: 1rem/1.6 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; \
padding: 0 1rem; overflow-wrap: anywhere }}</style>
</head>
<body>
<h1>{title}</h1>
"""


def _text(element: Element) -> str | None:
    return " ".join("".join(map(str, element.itertext())).split()) or None


class HtmlReader(WholeReader):
    """Each page that is linked to comes once, with the link's text and the heading above it."""

    separator = b"<"

    def read(self, data: bytearray) -> Iterator[Found]:
        context = self.context
        root = parse_html(bytes(data))
        head = head_of(root, context.values.base)
        context.values = ValueContext(head.base or head.canonical)
        context.feed = FeedInfo(head.title)
        for batch in in_batches(self._links(root)):
            yield Found([entry for entry, _ in batch], [line for _, line in batch])

    def _links(self, root: Element) -> Iterator[tuple[Entry, int]]:
        context, seen, section = self.context, set[str](), None
        for element in root.iter("a", "h2", "h3"):
            # A fragment names a place in a page, unless it is the route of a single-page app.
            href, fragments = re.subn(r"(?s)#(?![!/]).*", "", element.get("href", "").strip())
            line = element.sourceline or 1
            if element.tag != "a":
                section = _text(element)
            elif re.match(r"(?i)(?!https?:|ftp:)[a-z][\w+.-]*:", href):
                context.lose("minor", "<link to no page>")
            elif href:
                url = resolve(context.values.base, href) if context.values.base else href
                loc = context.value(PAGE_LINK, "the link", url, line)
                if loc and (key := normalise(loc)) not in seen:
                    seen.add(key)
                    if fragments:
                        context.lose("minor", "<fragment of a link>")
                    categories = (section,) if section else ()
                    title, source = _text(element), context.source
                    yield Entry(loc, title=title, categories=categories, source=source), line


class HtmlWriter(SectionWriter):
    """Writes a page that needs no other file."""

    def line(self, entry: Entry, url: str, title: str, note: str) -> str:
        return f'<li><a href="{escape_attribute(url)}">{escape(title)}</a></li>\n'

    def around_section(self, name: str) -> tuple[str, str]:
        return f"<h2>{escape(name)}</h2>\n<ul>\n", "</ul>\n"

    def around(self, feed: FeedInfo) -> tuple[str, str]:
        language = f' lang="{escape_attribute(feed.language)}"' if feed.language else ""
        head = _HEAD.format(language=language, title=escape(feed.title or ""))
        description = f"<p>{escape(feed.description)}</p>\n" if feed.description else ""
        return head + description, "</body>\n</html>\n"
