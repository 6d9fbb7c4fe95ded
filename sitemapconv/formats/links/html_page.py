"""A sitemap page for visitors: the links of an HTML page, and a plain page of links."""

import re
from collections.abc import Iterator

from ...model.entries import Entry, FeedInfo
from ...values.columns import in_batches
from ...values.html import ends_inside_markup, last_elements, parse_html
from ...values.kinds import PAGE_LINK, ValueContext
from ...values.text import escape, escape_attribute
from ...values.urls import normalise, resolve
from ..context import Found
from ..webpage.page import read_page
from ..whole import WholeReader
from ..xml.parsing import Element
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
# HTML allows a page to leave out many end tags, but not those of these elements.
_ALWAYS_CLOSED = "a ul ol dl table div nav main section article header footer h1 h2 h3".split()
# A fragment names a place in a page, unless it is the route of a single-page app.
_FRAGMENT = r"(?s)#(?![!/]).*"
_OTHER_SCHEME = r"(?i)(?!https?:|ftp:)[a-z][\w+.-]*:"


def _where_cut_off(data: bytes) -> str | None:
    """Describe the sign that a page is truncated, or return None if there is no such sign."""
    if ends_inside_markup(data):
        return "it ends inside a tag, a comment or a script"
    if re.search(rb"(?i)</(?:body|html)\s*>", data):
        return None
    # </head>, </body> and </html> are optional, but a page that has the first should have the rest.
    if re.search(rb"(?i)</head\s*>", data):
        return "it has no </body> or </html>"
    # Find the elements that are still open: an appended <wbr> is parsed as their descendant.
    for element in reversed(last_elements(parse_html(data + b"<wbr>"))):
        if element.tag in _ALWAYS_CLOSED:
            return f"it ends inside <{element.tag!s}>"
    return None


def _text(element: Element) -> str | None:
    return " ".join("".join(map(str, element.itertext())).split()) or None


class HtmlReader(WholeReader):
    """Each page that is linked to comes once, with the link's text and the heading above it."""

    separator = b"<"

    _is_known_to_be_cut_off = False

    def close(self, cut_off: bool) -> Iterator[Found]:
        self._is_known_to_be_cut_off = cut_off
        return super().close(cut_off)

    def read(self, data: bytearray) -> Iterator[Found]:
        context = self.context
        text = bytes(data)
        page = read_page(text, context.values.base, with_links=True)
        context.values.context = ValueContext(page.base or next(iter(page.canonicals), None))
        context.facts.feed = FeedInfo(page.title)
        if not self._is_known_to_be_cut_off and (end := _where_cut_off(text)):
            context.log.problem("truncated", self.line_reached(), end)
        for batch in in_batches(self._links(parse_html(text))):
            yield Found([entry for entry, _ in batch], [line for _, line in batch])

    def _links(self, root: Element) -> Iterator[tuple[Entry, int]]:
        context = self.context
        seen: set[str] = set()
        categories: tuple[str, ...] = ()
        for element in root.iter("a", "h2", "h3"):
            if element.tag != "a":
                heading = _text(element)
                categories = (heading,) if heading else ()
                continue
            href, has_fragment = re.subn(_FRAGMENT, "", element.get("href", "").strip())
            line = element.sourceline or 1
            loc = self._url(href, line) if href else None
            if not loc or (key := normalise(loc)) in seen:
                continue
            seen.add(key)
            if has_fragment:
                context.log.lose("minor", "<fragment of a link>")
            entry = Entry(
                loc, title=_text(element), categories=categories, source=context.settings.source
            )
            yield entry, line

    def _url(self, href: str, line: int) -> str | None:
        if re.match(_OTHER_SCHEME, href):
            self.context.log.lose("minor", "<link to no page>")
            return None
        base = self.context.values.base
        url = resolve(base, href) if base else href
        loc: str | None = self.context.values.read(PAGE_LINK, "the link", url, line)
        return loc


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
