"""The filters of one run, in their order: rewrite, select, unique, sort, limit, drop and clean."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any, get_args

from msgspec.structs import replace

from ..model.diagnostics.report import Report
from ..model.entries import FeedInfo
from ..model.errors import OptionError
from ..model.wording import counted
from ..options import FilterOptions, SortKey
from ..parse.events import Entries, Event, Work
from ..values.patterns import comma_separated
from .step import Counted, Lost, Step, through

_SORT_KEYS = (None, *get_args(SortKey))


class Filters:
    """Checks the filter options, and applies them. Patterns and dates never drop a child sitemap.

    `unique`, `sort` and `limit` need the entries of the whole run. The others are `Step`s.
    """

    def __init__(self, options: FilterOptions, report: Report, keeps_ids: bool = True) -> None:
        self._report = report
        choosing = _choosing_steps(options)
        self._sort = options["sort"]
        self._limit = options["limit"]
        if self._sort not in _SORT_KEYS:
            raise OptionError("entries can be sorted by 'lastmod' or 'loc'")
        if self._limit is not None and self._limit < 0:
            raise OptionError("the limit cannot be negative")
        self._dropped = comma_separated(options["drop"])
        report.losses.dropped = self._dropped
        self._last_steps = _shaping_steps(self._dropped, options["clean_html"])
        self.rewriter = None
        if options["map"] or options["rewrite"] or options["rewrite_regex"]:
            from .rewrite import Rewriter

            self.rewriter = Rewriter(options)
        self._first_steps = [self.rewriter, *choosing] if self.rewriter else choosing
        self._unique = None
        if options["unique"]:
            from .unique import Unique

            enough = None if self._sort else self._limit
            self._unique = Unique(keeps_ids and "id" not in self._dropped, enough)
        self._counts: dict[str, Counter[Any]] = defaultdict(Counter)
        self._need_whole_run = bool(self._unique or self._sort) or self._limit is not None
        #: The most entries that the run can need from one source, or None if there is no bound.
        self.enough = None if choosing or self._unique or self._sort else self._limit
        #: Whether every entry passes as it is.
        self.are_idle = not (self._need_whole_run or self._first_steps or self._last_steps)

    def for_one_document(self) -> Work | None:
        """All the filters as one picklable step, unless some must see the entries here."""
        steps = self._first_steps + self._last_steps
        if self._need_whole_run or any(step.calls_user_code for step in steps):
            return None
        return partial(through, steps)

    def feed(self, feed: FeedInfo) -> FeedInfo:
        """A feed's own details, filtered."""
        if "feed" in self._dropped:
            return FeedInfo()
        if "extra" in self._dropped:
            feed = replace(feed, extra=())
        if self.rewriter:
            feed = self.rewriter.feed(feed, self._counts[self.rewriter.keyword])
        return feed

    def apply(self, events: Iterator[Event]) -> Iterator[Event]:
        """Yield what is left of the events. No more is read than the limit needs."""
        events = through(self._first_steps, events)
        if self._unique:
            events = self._unique.apply(events)
        if self._sort:
            from .sorting import sort

            events = sort(events, self._sort, self._limit)
        limit = _Limit(self._limit)
        for event in through(self._last_steps, limit.apply(events)):
            if isinstance(event, Counted):
                self._counts[event.keyword].update(event.counts)
            elif isinstance(event, Lost):
                self._report.record(*event.losses)
            else:
                yield event
        self._add_notes(saw_all=limit.room != 0 or bool(self._sort))

    def _add_notes(self, saw_all: bool) -> None:
        for step in self._first_steps:
            self._report.notes += step.notes(self._counts[step.keyword], saw_all)
        if self._unique and self._unique.merged:
            self._report.notes.append(f"merged {counted(self._unique.merged, 'repeated URL')}")


def _choosing_steps(options: FilterOptions) -> list[Step]:
    steps: list[Step] = []
    for keyword in "include", "exclude":
        if options[keyword]:
            from .by_pattern import PatternFilter

            steps.append(PatternFilter(keyword, options[keyword]))
    if options["since"] is not None or options["until"] is not None:
        from .by_date import DateFilter

        steps.append(DateFilter(options["since"], options["until"]))
    return steps


def _shaping_steps(dropped: frozenset[str], cleans_html: bool) -> list[Step]:
    steps: list[Step] = []
    if dropped:
        from .drop import FieldDropper

        steps.append(FieldDropper(dropped))
    if cleans_html:
        from .clean_html import HtmlCleaner

        steps.append(HtmlCleaner())
    return steps


class _Limit:
    """Ends the events once `room` entries have passed."""

    def __init__(self, room: int | None) -> None:
        self.room = room

    def apply(self, events: Iterator[Event]) -> Iterator[Event]:
        while self.room != 0 and (event := next(events, None)):
            if isinstance(event, Entries) and self.room is not None:
                if len(event.entries) > self.room:
                    event = event.only([True] * self.room)
                self.room -= len(event.entries)
            yield event
