"""`validate()`: the problems that reading finds, and the rules that search engines add."""

import os
from collections.abc import Sequence
from contextlib import closing
from typing import Unpack

from ..context import ReadContext
from ..crawl.crawler import Crawler
from ..errors import FormatError
from ..events import Children, Entries, Event, Failed, Finished, Reported
from ..formats import FORMATS, FormatName
from ..options import ReadOptions, SourcesOrEntries, with_options
from ..run import Run
from ..user_entries import source_for
from ..xml.dialect import Inspector
from .content import ContentRules, SetRules
from .feeds import FeedRules
from .findings import OnFinding, Validation
from .robots import RobotsRules, given_rules
from .schema import SchemaRules


def _inspector(context: ReadContext) -> Inspector | None:
    format = FORMATS[context.format or ""]
    rules = FeedRules if format.is_feed else SchemaRules
    return rules(context) if format.is_submitted else None


class _Validator:
    """Hands each event to the rules for its document."""

    def __init__(self, shared: SetRules) -> None:
        self._shared = shared
        self._open: dict[int, ContentRules] = {}

    def take(self, event: Event) -> None:
        document, result = event.document, self._shared.result
        if isinstance(event, Reported):
            result.record(*event.diagnostics)
        elif isinstance(event, Entries | Children):
            if document.number not in self._open:
                self._open[document.number] = ContentRules(document, self._shared)
            self._open[document.number].entries(
                event.entries, event.lines or [1] * len(event.entries)
            )
            result.entries += len(event.entries) if isinstance(event, Entries) else 0
        elif isinstance(event, Finished | Failed):
            rules = self._open.pop(document.number, None) or ContentRules(document, self._shared)
            rules.finish(document, is_whole=isinstance(event, Finished))


@with_options
def validate(
    source: SourcesOrEntries,
    *,
    format: FormatName | None = None,
    robots: str | os.PathLike[str] | bytes | None = None,
    ignore: str | Sequence[str] = (),
    on_finding: OnFinding | None = None,
    **options: Unpack[ReadOptions],
) -> Validation:
    """Check a document, a set, a whole site or an iterable of entries as a search engine would.

    `robots` is a robots.txt, as a path or bytes, to use in place of the site's own. `on_finding`
    is given every finding; the result keeps counts and examples. With `strict`, warnings also
    make `ok` false. A source that is no sitemap at all raises a `SitemapError`.
    """
    result = Validation(ignore, on_finding, options["strict"])
    # These would hide faults that the documents have.
    options |= {"strict": False, "unique": False, "sort": None, "drop": ()}
    events = source_for(source, format, options, _inspector)
    crawler = events if isinstance(events, Crawler) else None
    rules = RobotsRules(given_rules(robots, source if crawler else None), crawler, result)
    run = Run(events, options)
    result.report = run.report
    with closing(SetRules(result, rules)) as shared:
        validator = _Validator(shared)
        try:
            for event in run.events():
                validator.take(event)
            shared.finish()
        except FormatError:
            # A sitemap in which every entry is wrong has been validated, and has failed.
            if not (result.errors and (run.first.format.name or not crawler)):
                raise
    result.sitemaps = len(run.documents)
    return result
