"""What happens to entries between reading and writing: rewrite, select, sort, limit, drop."""

from collections.abc import Callable, Iterator, Mapping
from itertools import compress
from operator import not_
from typing import Any

from msgspec.structs import replace

from ..diagnostics.report import Report
from ..errors import OptionError
from ..model import CONTENT_FIELDS, Entry, FeedInfo
from ..options import FilterOptions
from ..values.urls import normalise_all
from ..wording import counted
from .patterns import matcher, moment, precedes

DROPPABLE = (*CONTENT_FIELDS, "source", "feed")


class Filters:
    """The filters of one run. Making them checks the options."""

    def __init__(self, options: FilterOptions, report: Report) -> None:
        self._report = report
        self._include = matcher(include) if (include := options.get("include")) else None
        self._exclude = matcher(exclude) if (exclude := options.get("exclude")) else None
        since, until = options.get("since"), options.get("until")
        self.since = None if since is None else moment(since, "--since")
        self._until = None if until is None else moment(until, "--until")
        self._unique = options.get("unique", False)
        self._sort, self._limit = options.get("sort"), options.get("limit")
        if self._sort not in (None, "lastmod", "loc"):
            raise OptionError("entries can be sorted by 'lastmod' or 'loc'")
        if self._limit is not None and self._limit < 0:
            raise OptionError("the limit cannot be negative")
        drop = options.get("drop", ())
        self.dropped = frozenset(
            n.strip()
            for names in ([drop] if isinstance(drop, str) else drop)
            for n in names.split(",")
        )
        if unknown := self.dropped.difference(DROPPABLE):
            raise OptionError(
                f"'{min(unknown)}' cannot be dropped; choose from {', '.join(DROPPABLE)}"
            )
        report.losses.dropped |= self.dropped
        self._rewriter = None
        if rules := options.get("rewrite"):
            from .rewrite import Rewriter

            self._rewriter = Rewriter(rules.items() if isinstance(rules, Mapping) else rules)
        self._undated = self._repeated = 0
        #: Is given the entries that only their date kept out.
        self.on_outside: Callable[[list[Entry]], None] | None = None
        #: Whether `select` does anything.
        self.selects = any((rules, include, exclude, self.since, self._until))

    def feed(self, feed: FeedInfo) -> FeedInfo:
        """A feed's own details, filtered."""
        if "feed" in self.dropped:
            return FeedInfo()
        feed = replace(feed, extra=()) if "extra" in self.dropped else feed
        return self._rewriter.record(feed) if self._rewriter else feed

    def select(self, entries: list[Entry]) -> list[Entry]:
        """The entries that the patterns and dates let through."""
        if self._rewriter:
            entries = list(map(self._rewriter.record, entries))
        if include := self._include:
            entries = [entry for entry in entries if include(entry.loc)]
        if exclude := self._exclude:
            entries = [entry for entry in entries if not exclude(entry.loc)]
        if not (self.since or self._until):
            return entries
        inside = list(map(self._in_period, entries))
        if self.on_outside and (outside := list(compress(entries, map(not_, inside)))):
            self.on_outside(self._without_dropped(outside))
        return list(compress(entries, inside))

    def _in_period(self, entry: Entry) -> bool:
        if (date := entry.date) is None:
            self._undated += 1
            return False
        return not (
            (self.since and precedes(date, self.since))
            or (self._until and precedes(self._until, date))
        )

    def apply(self, batches: Iterator[list[Entry]]) -> Iterator[list[Entry]]:
        """Yield what is left of the batches. No more is read than the limit needs."""
        batches = map(self.select, batches)
        if self._unique:
            batches = self._first_of_each(batches)
        if self._sort:
            from .sorting import sort

            batches = sort(batches, self._sort, self._limit)
        room = self._limit
        for batch in batches if room != 0 else ():
            if room is not None:
                batch, room = batch[:room], max(room - len(batch), 0)
            if batch:
                yield self._without_dropped(batch) if self.dropped else batch
            if room == 0:
                break
        if self._rewriter:
            self._rewriter.conclude(self._report, saw_all=room != 0 or bool(self._sort))
        if self._undated:
            self._report.notes.append(
                f"the date filter left out {counted(self._undated, 'undated entry')}"
            )
        if self._repeated:
            self._report.notes.append(f"left out {counted(self._repeated, 'repeated URL')}")

    def _first_of_each(self, batches: Iterator[list[Entry]]) -> Iterator[list[Entry]]:
        from ..values.seen import Seen

        seen = Seen()
        for batch in batches:
            if repeated := set(seen.add_all(normalise_all([entry.loc for entry in batch]))):
                self._repeated += len(repeated)
                batch = [entry for index, entry in enumerate(batch) if index not in repeated]
            yield batch

    def _without_dropped(self, entries: list[Entry]) -> list[Entry]:
        absent: dict[str, Any] = {
            name: getattr(Entry(""), name) for name in self.dropped - {"feed"}
        }
        entries = [replace(entry, **absent) for entry in entries]
        if absent.keys() & {"title", "summary", "content"}:
            entries = [
                replace(e, html=tuple(n for n in e.html if n not in absent)) if e.html else e
                for e in entries
            ]
        return entries
