"""OPML: a list of feeds, which is followed as an index is."""

from collections.abc import Callable, Sequence

from ...model.entries import Entry
from ...model.errors import FormatError
from ...values.kinds import PAGE_LINK, TEXT
from ..context import ReadContext
from ..xml.batch import RECORD, Batch
from ..xml.columns import Column
from ..xml.parsing import Element, split_tag
from ..xml.scope import Scope


class OpmlDialect:
    """Outlines nest to any depth, so the whole <body> is taken as one record."""

    keep_blanks = False

    def __init__(self, scope: Scope, context: ReadContext) -> None:
        if not scope.name:
            raise FormatError("not a sitemap: it looks like a part of an HTML page")
        context.lists_sitemaps = True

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
        for outline in (inner for body in records.elements() for inner in body.iter()):
            given = {name.lower(): value for name, value in outline.items()}
            # An outline of the type "include" names a further list.
            url = given.get("xmlurl") or (given.get("type") == "include" and given.get("url"))
            if url:
                if loc := batch.value(PAGE_LINK, outline, url.replace("feed://", "http://", 1)):
                    title = TEXT.read(given.get("title") or given.get("text") or "")[0]
                    entries.append(Entry(loc, "sitemap", title=title, source=batch.source))
            elif given and not len(outline):
                if "xmlurl" in given or given.get("type") == "rss":
                    batch.problem(outline, "url-missing")
                else:
                    batch.losses.append(("<outline without a feed>", 1))
        return entries
