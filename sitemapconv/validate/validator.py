"""`validate()`: the problems that reading finds, and the rules that search engines add."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Unpack

from ..context import Document
from ..crawl.files import check_file, file_chunks
from ..diagnostics.problems import Problem
from ..diagnostics.report import Report
from ..errors import FormatError, SitemapError, is_outage
from ..filters.pipeline import Filters
from ..formats import FEEDS, SNAPSHOTS
from ..model import Entry
from ..options import ReadOptions, Sources, check_names
from ..output.names import format_of_file
from ..reader import Run, source_list
from ..values.markup import Element
from ..values.urls import split_origin
from ..xml.columns import Column
from .content import ContentRules, SetRules
from .feeds import FeedRules
from .findings import Finding, Validation
from .schema import FormRules

Allows = Callable[[str], bool]

# Google reads this much of a robots.txt, and its rules for Googlebot or else for everyone.
_ROBOTS_BYTES = 512_000
_AGENT = "Googlebot"


def _robots_rules(data: bytes) -> Allows:
    from protego import Protego

    text = data[:_ROBOTS_BYTES].decode("utf-8-sig", "replace")
    # protego would also apply a group for "Google" or "bot", which Google does not.
    named = re.search(rf"(?im)^[^#\n:]{{0,20}}:\s*{_AGENT}(?![\w-])", text)
    return partial(Protego.parse(text).can_fetch, user_agent=_AGENT if named else "*")


def _is_robots_file(source: object) -> bool:
    is_file = isinstance(source, str | os.PathLike) and os.path.isfile(source)
    return is_file and format_of_file(str(source)) == "robots"


class _Validator:
    """The `Observer` that hands what the readers see to the rules."""

    def __init__(
        self, run: Run, filters: Filters, result: Validation, robots: Allows | None
    ) -> None:
        self._run = run
        self._filters = filters
        self._result = result
        self._given_robots = robots
        self._robots: dict[str, Allows | None] = {}
        self.shared = SetRules(result, self._allows)
        self.shared.vouched = run.walk.robots.__contains__
        self._document: Document | None = None
        self._content: ContentRules
        self._form: FormRules | FeedRules

    def _turn_to(self, document: Document) -> None:
        if document is not self._document:
            self._document, self._content = document, ContentRules(document, self.shared)
            self._form = (FeedRules if document.format in FEEDS else FormRules)(
                document, self._content.flag
            )

    def entries(self, document: Document, entries: Sequence[Entry], lines: Sequence[int]) -> None:
        self._turn_to(document)
        if self._filters.selects and entries and entries[0].kind == "page":
            kept = [
                (e, line)
                for entry, line in zip(entries, lines)
                for e in self._filters.select([entry])
            ]
            entries, lines = [entry for entry, _ in kept], [line for _, line in kept]
        if entries:
            self._content.entries(entries, lines)

    def records(self, document: Document, records: Column, offset: int) -> None:
        self._turn_to(document)
        self._form.records(records, offset)

    def element(self, document: Document, element: Element, offset: int) -> None:
        self._turn_to(document)
        self._form.element(element, offset)

    def finish(self, document: Document) -> None:
        self._turn_to(document)
        self._form.finish()
        self._content.finish()

    def _allows(self, document: Document, origin: str) -> Allows | None:
        """A site's own robots.txt is fetched only if its sitemaps were."""
        walk = self._run.walk
        if self._given_robots or not document.fetched:
            return self._given_robots
        if origin not in self._robots and (
            origin in walk.robots or origin == split_origin(document.base_url or "")[0]
        ):
            data = walk.robots.get(origin) or self._fetch(origin + "/robots.txt")
            self._robots[origin] = _robots_rules(data) if data else None
        return self._robots.get(origin)

    def _fetch(self, url: str) -> bytes:
        fetcher = self._run.walk.fetcher()
        download = fetcher.start(url, depth=2**20)
        try:
            return download.head(_ROBOTS_BYTES)
        except SitemapError as error:
            if is_outage(error):
                self._result.add("robots-unread", url, 1, error.reason)
            return b""
        finally:
            fetcher.release(download)


def validate(
    source: Sources,
    *,
    format: str | None = None,
    robots: str | os.PathLike[str] | bytes | None = None,
    ignore: str | Sequence[str] = (),
    on_finding: Callable[[Finding], object] | None = None,
    **options: Unpack[ReadOptions],
) -> Validation:
    """Check a document, a set or a whole site as a search engine would.

    `robots` is a robots.txt, as a path or bytes, to use in place of the site's own. `on_finding`
    is given every finding; the result keeps counts and examples. With `strict`, warnings also
    make `ok` false. A source that is no sitemap at all raises a `SitemapError`.
    """
    check_names(options, ReadOptions)
    result = Validation(
        [ignore] if isinstance(ignore, str) else ignore, on_finding, options.pop("strict", False)
    )
    if robots is None:
        robots = next(filter(_is_robots_file, source_list(source)), None)
    if robots is not None and not isinstance(robots, bytes):
        check_file(path := os.fspath(robots))
        robots = next(file_chunks(path), b"")
    listener = options.get("on_problem")

    def on_problem(problem: Problem) -> None:
        result.add_problem(problem)
        if listener:
            listener(problem)

    options["on_problem"] = on_problem
    run = Run(source, format, options)
    result.report = run.report
    validator = _Validator(
        run, Filters(options, Report()), result, None if robots is None else _robots_rules(robots)
    )
    run.walk.opener.observer = validator
    try:
        for batch in run.batches():
            result.entries += len(batch)
        validator.shared.finish()
    except FormatError:
        # A sitemap in which every entry is wrong has been validated, and has failed.
        if not (result.errors and run.walk.opener.first and run.walk.opener.first.format):
            raise
    finally:
        validator.shared.links.close()
    result.sitemaps = len(run.walk.sitemaps)
    parents: list[str | None] = []
    for sitemap in run.walk.sitemaps:
        parents[sitemap.depth :] = [sitemap.format]
        if parents[-2:] == ["index", "index"]:
            result.add("index-nested", sitemap.source, 1)
        if sitemap.depth and sitemap.format in SNAPSHOTS:
            result.add("sitemap-format", sitemap.source, 1, sitemap.format)
    return result
