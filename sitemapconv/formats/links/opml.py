"""OPML: a list of feeds, which is followed as an index is."""

import re
from collections.abc import Callable, Sequence

from ...model.entries import Entry
from ...model.errors import FormatError
from ...values.kinds import PAGE_LINK, TEXT
from ..context import ReadContext
from ..problem_log import describe
from ..xml.batch import RECORD, Batch
from ..xml.columns import Column
from ..xml.parsing import Element, split_tag
from ..xml.scope import Scope

# These schemes open a feed reader or a podcast app. One either wraps a whole URL, as in
# feed:https://example.com/, or stands for http, as in feed://example.com/.
_FEED_SCHEME = re.compile(
    r"\s*(?:feed|itpc|pcast|podcast):(?:(?://)?(?=https?://)|(?P<before_host>//)(?!https?[:/]))",
    re.IGNORECASE,
)


class OpmlDialect:
    """Outlines nest to any depth, so the whole <body> is taken as one record."""

    keep_blanks = False
    reads_columns = False

    def __init__(self, scope: Scope, context: ReadContext) -> None:
        if not scope.name:
            raise FormatError("not a sitemap: it looks like a part of an HTML page")
        context.facts.lists_sitemaps = True

    def name_of(self, tag: str) -> str:
        name = split_tag(tag)[1].lower()
        return RECORD if name == "body" else name

    def own_address(self) -> None:
        """OPML does not say where it is."""

    def enter(self, container: Element, line: int) -> None:
        """The root says nothing that matters."""

    def tidy(self, root: Element, batch: Batch) -> None:
        """Nothing has to be moved."""

    def read_other(
        self, name: str, data: bytes, parse: Callable[[], Element | None], batch: Batch
    ) -> bool:
        return name.lower() == "head"

    def read(self, records: Column, batch: Batch) -> Sequence[Entry | None]:
        entries = []
        for body in records.elements():
            # isComment="true" also comments out the outline's descendants.
            commented: set[Element] = set()
            for outline in body.iter():
                attributes = {name.lower(): value for name, value in outline.items()}
                is_comment = attributes.get("iscomment", "").strip().lower() == "true"
                if is_comment or outline.getparent() in commented:
                    commented.add(outline)
                    if url := _url_of(attributes):
                        batch.problem(outline, "outline-commented", url)
                elif entry := _entry(outline, attributes, batch):
                    entries.append(entry)
        return entries


def _url_of(attributes: dict[str, str]) -> str | None:
    """The address of an outline's feed, or of the further list that it includes."""
    included = attributes.get("url") if attributes.get("type") == "include" else None
    return attributes.get("xmlurl") or included


def _entry(outline: Element, attributes: dict[str, str], batch: Batch) -> Entry | None:
    if not (url := _url_of(attributes)):
        is_folder = len(outline) > 0
        if attributes and not is_folder:
            if "xmlurl" in attributes or attributes.get("type") == "rss":
                batch.problem(outline, "url-missing")
            else:
                batch.losses.append(("<outline without a feed>", 1))
        return None
    if scheme := _FEED_SCHEME.match(url):
        batch.problem(outline, "url-prefixed", describe("url-prefixed", "the feed", url))
        url = ("http://" if scheme["before_host"] else "") + url[scheme.end() :]
    if not (loc := batch.value(PAGE_LINK, outline, url)):
        return None
    title = TEXT.read(attributes.get("title") or attributes.get("text") or "")[0]
    return Entry(loc, "sitemap", title=title, source=batch.source)
