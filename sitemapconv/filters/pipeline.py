"""The filters of one run, in their order: rewrite, select, unique, sort, limit, drop and clean."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import not_
from typing import get_args

from msgspec.structs import astuple, replace

from ..model.diagnostics.report import Report
from ..model.entries import CONTENT_FIELDS, Entry, FeedInfo
from ..model.errors import OptionError
from ..model.wording import counted
from ..options import FilterOptions, SortKey
from ..parse.events import Entries, Event, OutsidePeriod, Work
from ..values.fields import fields_of
from ..values.patterns import comma_separated, moment, precedes
from .by_pattern import Matched, PatternFilter

DROPPABLE = (*CONTENT_FIELDS, "source", "feed")
_SORT_KEYS = (None, *get_args(SortKey))


class Filters:
    """Making them checks the options. Patterns and dates choose pages, and no child sitemap."""

    def __init__(self, options: FilterOptions, report: Report, keeps_ids: bool = True) -> None:
        self._report = report
        patterns = {"include": options["include"], "exclude": options["exclude"]}
        self._by_pattern = [PatternFilter(name, given) for name, given in patterns.items() if given]
        self._matched: set[tuple[str, int]] = set()
        since, until = options["since"], options["until"]
        self._since = None if since is None else moment(since, "since")
        self._until = None if until is None else moment(until, "until")
        self._sort, self._limit = options["sort"], options["limit"]
        if self._sort not in _SORT_KEYS:
            raise OptionError("entries can be sorted by 'lastmod' or 'loc'")
        if self._limit is not None and self._limit < 0:
            raise OptionError("the limit cannot be negative")
        self._dropped = report.losses.dropped = comma_separated(options["drop"])
        if unknown := self._dropped.difference(DROPPABLE):
            choices = ", ".join(DROPPABLE)
            raise OptionError(f"'{min(unknown)}' cannot be dropped; choose from {choices}")
        self.rewriter = None
        if options["map"] or options["rewrite"] or options["rewrite_regex"]:
            from .rewrite import Rewriter

            self.rewriter = Rewriter(options)
        self._unique = None
        if options["unique"]:
            from .unique import Unique

            enough = None if self._sort else self._limit
            self._unique = Unique(keeps_ids and "id" not in self._dropped, enough)
        self._cleans_html = options["clean_html"]
        self._undated = 0
        steps = self.rewriter, self._since, self._until, self._unique, self._sort, self._dropped
        self._need_entries = any(steps) or self._cleans_html or self._limit is not None
        choose = self._by_pattern, self._since, self._until, self._unique, self._sort
        #: So many entries of a source are sure to be all that the run needs, if any number is.
        self.enough = None if any(choose) else self._limit
        #: Whether every entry passes as it is.
        self.are_idle = not (self._need_entries or self._by_pattern)

    def for_one_document(self) -> Work | None:
        """All the filters as one picklable step, unless some must see the entries here."""
        if self._need_entries or any(step.has_a_function for step in self._by_pattern):
            return None
        return partial(_through, self._by_pattern)

    def feed(self, feed: FeedInfo) -> FeedInfo:
        """A feed's own details, filtered."""
        if "feed" in self._dropped:
            return FeedInfo()
        feed = replace(feed, extra=()) if "extra" in self._dropped else feed
        return self.rewriter.feed(feed) if self.rewriter else feed

    def apply(self, events: Iterator[Event]) -> Iterator[Event]:
        """Yield what is left of the events. No more is read than the limit needs."""
        if self.rewriter:
            events = _each_batch(partial(_rewritten, self.rewriter.entries), events)
        events = _through(self._by_pattern, events)
        if self._since or self._until:
            events = _each_batch(self._by_period, events)
        if self._unique:
            events = self._unique.apply(events)
        if self._sort:
            from .sorting import sort

            events = sort(events, self._sort, self._limit)
        room = self._limit
        for event in events if room != 0 else ():
            if isinstance(event, Matched):
                self._matched.update((event.keyword, position) for position in event.positions)
                continue
            if isinstance(event, Entries) and room is not None:
                event = event.only([True] * room) if room < len(event.entries) else event
                room -= len(event.entries)
            if self._dropped and isinstance(event, Entries | OutsidePeriod):
                event = replace(event, entries=self._without_dropped(event.entries))
            if self._cleans_html and isinstance(event, Entries):
                from .clean_html import cleaned

                losses = self._report.losses
                event = replace(event, entries=[cleaned(e, losses) for e in event.entries])
            yield event
            if room == 0:
                break
        self._add_notes(saw_all=room != 0 or bool(self._sort))

    def _add_notes(self, saw_all: bool) -> None:
        notes = self._report.notes
        if self.rewriter:
            notes += self.rewriter.notes(saw_all)
        for step in self._by_pattern if saw_all else ():
            notes += step.notes(self._matched)
        if self._undated:
            notes.append(f"the date filter left out {counted(self._undated, 'undated entry')}")
        if self._unique and self._unique.merged:
            notes.append(f"merged {counted(self._unique.merged, 'repeated URL')}")

    def _by_period(self, event: Entries) -> Iterator[Entries | OutsidePeriod]:
        inside = list(map(self._is_in_period, event.entries))
        yield OutsidePeriod(*astuple(event.only(map(not_, inside))))
        yield event.only(inside)

    def _is_in_period(self, entry: Entry) -> bool:
        if entry.kind != "page":
            return True
        if (date := entry.date) is None:
            self._undated += 1
            return False
        too_early = self._since and precedes(date, self._since)
        return not (too_early or (self._until and precedes(self._until, date)))

    def _without_dropped(self, entries: list[Entry]) -> list[Entry]:
        absent = {name: fields_of()[name].default for name in self._dropped - {"feed"}}
        entries = [replace(entry, **absent) for entry in entries]
        if absent.keys() & {"title", "summary", "content"}:
            entries = [
                replace(e, html=tuple(n for n in e.html if n not in absent)) if e.html else e
                for e in entries
            ]
        return entries


def _rewritten(rewrite: Callable[[list[Entry]], list[Entry]], event: Entries) -> Iterator[Entries]:
    yield replace(event, entries=rewrite(event.entries), originals=[e.loc for e in event.entries])


def _through(steps: Sequence[Work], events: Iterator[Event]) -> Iterator[Event]:
    for step in steps:
        events = step(events)
    return events


def _each_batch(
    step: Callable[[Entries], Iterator[Entries | OutsidePeriod]], events: Iterator[Event]
) -> Iterator[Event]:
    """Put each batch of entries through a step, and leave out the batches that end up empty."""
    for event in events:
        if isinstance(event, Entries):
            yield from (result for result in step(event) if result.entries)
        else:
            yield event
