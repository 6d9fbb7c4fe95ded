"""Makes the entry that lists a web page."""

from ...model.diagnostics.catalogue import Diagnostic
from ...model.entries import Alternate, Entry, Image
from ...values.kinds import DATE, LINK, ValueContext
from ..problem_log import ProblemLog, ValueReader
from .page import WebPage

#: The fields that a page can give.
PAGE_FIELDS = frozenset(("title", "lastmod", "alternates", "images"))


def page_entry(page: WebPage, loc: str, source: str, place: str) -> tuple[Entry, list[Diagnostic]]:
    """The entry, and the problems of its values, which name `place`: the page's file or URL."""
    values = ValueReader(ProblemLog(place), ValueContext(loc))
    image = values.read(LINK, "og:image", page.image, 1) if page.image else None
    alternates = [
        Alternate(href, link.hreflang)
        for link in page.alternates
        if (href := values.read(LINK, "hreflang", link.href, 1))
    ]
    lastmod = values.read(DATE, "the modified date", page.modified, 1) if page.modified else None
    entry = Entry(
        loc,
        lastmod=lastmod,
        title=page.title,
        alternates=tuple(alternates),
        images=(Image(image),) if image else (),
        source=source,
    )
    return entry, values.log.take_diagnostics()
