"""`validate()`: the problems that reading finds, and the rules that search engines add."""

import os
from bisect import bisect
from collections.abc import Sequence
from contextlib import ExitStack, closing
from itertools import filterfalse
from typing import TYPE_CHECKING, Unpack

from msgspec.structs import replace

from ...formats import FORMATS, FormatName
from ...formats.context import ReadContext
from ...formats.xml.dialect import Inspector
from ...model.diagnostics.catalogue import INCOMPLETE_CODES, Diagnostic
from ...model.errors import FormatError, OptionError, kind_of
from ...model.wording import counted, option
from ...net.robots_rules import Robots
from ...options import SourcesOrEntries, ValidateOptions, settings_of, with_options
from ...parse.events import Children, Entries, Event, Failed, Finished, Listed, Partial, Reported
from ...parse.job import Job
from ...run import Run
from ...sources.entries import UserEntries
from ...sources.files import File
from ...sources.links.options import check_crawl_has_site
from ...sources.named import sources_or_entries
from ...sources.scheduler import Scheduler
from ...sources.source import Source
from .baseline import Baseline
from .content import ContentRules, SetRules
from .feeds import FeedRules
from .finding import OnFinding
from .findings import Validation
from .recheck import Extent, Recheck
from .robots import RobotsRules, given_rules
from .schema import SchemaRules

if TYPE_CHECKING:
    from ...sources.links.source import LinkedSite
    from .pages import PageRules

_MOST_WAITING = 10_000
# The options that leave out entries, and those that leave out whole sitemaps.
_ENTRY_FILTERS = ("include", "exclude", "since", "until", "limit")
_OTHER_FILTERS = ("sitemaps", "where")
# How the codes begin that concern one entry, and not its whole document.
_ABOUT_AN_ENTRY = tuple(
    "ampersand cdata character date element entity feed link reference title url value".split()
)


def _inspector(context: ReadContext) -> Inspector | None:
    format = FORMATS[context.facts.format or ""]
    rules = FeedRules if format.is_feed else SchemaRules
    return rules(context) if format.is_submitted else None


class _KeepEntries(Job[Listed]):
    """A worker checks only the markup. It sends the entries back, as their rules span documents."""

    def result_of(self, batch: Listed) -> Listed:
        return batch


class _Validator:
    """Hands each event to the rules for its document."""

    def __init__(
        self, shared: SetRules, pages: "PageRules | None", named: set[str], is_filtered: bool
    ) -> None:
        self._shared = shared
        self._pages = pages
        self._named = named
        self._is_filtered = is_filtered
        self._open: dict[int, ContentRules] = {}
        # The reader's problems wait for the entries that they concern, which give their URLs.
        self._waiting: list[Diagnostic] = []

    def read(self, run: Run) -> None:
        """Check all the documents of a run."""
        try:
            for event in run.events():
                if isinstance(event, Partial):  # A worker's copy of the document has no parent.
                    event = replace(event.result, document=event.document)
                self._take(event)
        except FormatError as error:
            # A sitemap in which every entry is wrong has been validated, and has failed.
            self._record_all_waiting()
            # A list or a table was one only if the error is about one of its lines.
            found = run.first.format
            is_sitemap = found.is_submitted or (found.name and error.line is not None)
            is_from_the_caller = isinstance(run.sources[0], UserEntries)
            if not (self._shared.result.errors and (is_sitemap or is_from_the_caller)):
                raise
        self._record_all_waiting()
        self._shared.finish()

    def _take(self, event: Event) -> None:
        document, result = event.document, self._shared.result
        if isinstance(event, Reported):
            if kind_of(event.error) not in (None, "absent") and "unreadable" not in result.ignored:
                result.had_outage = True
            if len(self._waiting) > _MOST_WAITING:
                self._flush(None)
            self._waiting += filterfalse(self._is_named_part, event.diagnostics)
            return
        self._flush(event if isinstance(event, Entries) and not self._is_filtered else None)
        if isinstance(event, Entries | Children):
            if document.number not in self._open:
                self._open[document.number] = ContentRules(document, self._shared)
            lines = event.lines or [1] * len(event.entries)
            self._open[document.number].entries(event.entries, lines)
            if isinstance(event, Entries):
                result.entries += len(event.entries)
                if self._pages:
                    self._pages.add(event.entries, lines, document)
        elif isinstance(event, Finished | Failed):
            rules = self._open.pop(document.number, None) or ContentRules(document, self._shared)
            rules.finish(document, is_whole=isinstance(event, Finished))
            self._shared.files.release(document if isinstance(event, Finished) else None)

    def _flush(self, batch: Entries | None) -> None:
        """Record the waiting problems, each with its page where the lines leave no doubt of it."""
        cases, self._waiting = self._waiting, []
        lines = batch.lines if batch else ()
        skips = {bisect(lines, c.line or 0) for c in cases if c.code in INCOMPLETE_CODES}
        for case in cases:
            if case.meaning.is_for_a_file:
                self._shared.files.add(case)
                continue
            if batch and not case.url and case.code.startswith(_ABOUT_AN_ENTRY):
                # The problem is in the last entry that starts on its line or before it.
                begun = bisect(lines, case.line or 0)
                shares_its_line = begun > 1 and lines[begun - 2] == lines[begun - 1]
                if begun and not shares_its_line and begun not in skips:
                    case = replace(case, url=batch.entries[begun - 1].loc)
            self._shared.result.record(case)

    def _record_all_waiting(self) -> None:
        self._flush(None)
        self._shared.files.release()

    def _is_named_part(self, case: Diagnostic) -> bool:
        """Whether a sitemap is met twice only because the user named it as well as its index."""
        if case.code != "document-repeated":
            return False
        name, index = os.path.basename(case.detail), os.path.basename(case.source or "")
        return case.detail == case.source or (name != index and name in self._named)


@with_options
def validate(
    source: SourcesOrEntries,
    *,
    format: FormatName | None = None,
    robots: str | os.PathLike[str] | bytes | None = None,
    ignore: str | Sequence[str] = (),
    on_finding: OnFinding | None = None,
    pages: bool = False,
    sample: int | None = None,
    min_urls: int = 0,
    baseline: str | os.PathLike[str] | None = None,
    **keywords: Unpack[ValidateOptions],
) -> Validation:
    """Check a document, a set, a whole site or an iterable of entries as a search engine would.

    `robots` is a robots.txt, as a path or bytes, to use in place of the site's own. `on_finding`
    is given every finding; the result keeps counts and examples. With `strict`, warnings also
    make `ok` false. A source that is no sitemap at all raises a `SitemapError`.

    `pages` also fetches every listed page, and `sample` so many of them, spread over the site's
    sections. Fewer URLs than `min_urls` are an error. `crawl` includes `pages`, and compares the
    sitemaps with the pages that the site's links lead to.

    `baseline` is a file of an earlier run's findings. Only those that it lacks fail this run.
    """
    options = settings_of(keywords)
    if (sample is not None and sample < 1) or min_urls < 0:
        raise OptionError(f"{option('sample')} and {option('min_urls')} must be positive")
    if options["crawl"] and (sample or options["limit"] is not None):
        bound = option("sample" if sample else "limit")
        raise OptionError(f"a crawl is bounded by {option('max_pages')}, and not by {bound}")
    earlier = None if baseline is None else Baseline(baseline)
    result = Validation(ignore, on_finding, options["strict"], earlier)
    options["strict"] = False  # The findings decide, once all are known.
    sources = sources_or_entries(source, format, options)
    check_crawl_has_site(sources, options)
    files = [one.path for one in sources if isinstance(one, File)]
    given = given_rules(robots, files)
    scheduler = Scheduler(options)
    run = Run(sources, options, _KeepEntries(), inspect=_inspector, scheduler=scheduler)
    result.report = run.report
    with ExitStack() as stack:
        stack.callback(scheduler.close)
        shared = stack.enter_context(closing(SetRules(result, RobotsRules(given, run, result))))
        linked_sites = _sites_to_crawl(sources, given, stack) if options["crawl"] else []
        for site in linked_sites:
            site.known_broken = result.known_broken
        page_rules = link_rules = None
        if pages or sample or linked_sites:
            from ...pages.fetching import Fetcher
            from .pages import PageRules

            fetcher = Fetcher(scheduler.client, run.named_by_source, given)
            page_rules = stack.enter_context(closing(PageRules(fetcher, shared, sample)))
        named = {os.path.basename(one.name) for one in sources}
        is_filtered = any(map(options.get, _ENTRY_FILTERS))
        _Validator(shared, page_rules, named, is_filtered).read(run)
        crawled = [site.crawled for site in linked_sites if site.crawled]
        if page_rules:
            page_rules.check(crawled)
        if page_rules and crawled:
            from .links import LinkRules

            link_rules = LinkRules(crawled, page_rules, shared, options)
            link_rules.check()
        if result.entries < min_urls:
            detail = f"{counted(result.entries, 'URL')} found, and at least {min_urls:,} required"
            result.record(Diagnostic("too-few-urls", detail, run.first.source))
        if earlier:
            is_partial = any(map(options.get, _OTHER_FILTERS)) or options["follow"] is False
            extent = Extent(list(run.documents.values()), is_filtered or is_partial, bool(min_urls))
            Recheck(earlier, extent, shared, page_rules, link_rules).sort_out()
    result.name, result.sitemaps = run.name, len(run.documents)
    run.report.entries = result.entries
    return result


def _sites_to_crawl(
    sources: Sequence[Source], robots: Robots | None, stack: ExitStack
) -> "list[LinkedSite]":
    """Make each site give its sitemaps, and keep what its crawl finds until the stack closes."""
    from ...sources.links.source import LinkedSite
    from .soft_404 import signature

    sites = [source for source in sources if isinstance(source, LinkedSite)]
    for site in sites:
        site.keep_for_audit(signature, robots)
        stack.callback(site.close)
    return sites
