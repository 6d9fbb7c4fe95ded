"""`since` and `until`: chooses pages by their dates."""

from collections import Counter
from collections.abc import Iterator
from operator import not_

from msgspec.structs import astuple

from ..model.entries import Entry
from ..model.wording import counted
from ..parse.events import Event, Listed, OutsidePeriod
from ..values.patterns import Moment, moment, precedes
from .step import Counted, Step


class DateFilter(Step):
    """A page without a date is outside every period, and is counted."""

    keyword = "since"

    def __init__(self, since: Moment | None, until: Moment | None) -> None:
        self._since = None if since is None else moment(since, "since")
        self._until = None if until is None else moment(until, "until")

    def apply(self, batch: Listed) -> Iterator[Event]:
        inside = list(map(self._is_in_period, batch.entries))
        outside = batch.only(map(not_, inside))
        if undated := sum(entry.date is None for entry in outside.entries):
            yield Counted(batch.document, self.keyword, Counter(undated=undated))
        yield OutsidePeriod(*astuple(outside))
        yield batch.only(inside) if outside.entries else batch

    def _is_in_period(self, entry: Entry) -> bool:
        if entry.kind != "page":
            return True
        if (date := entry.date) is None:
            return False
        too_early = self._since and precedes(date, self._since)
        return not (too_early or (self._until and precedes(self._until, date)))

    def notes(self, counts: Counter[str], saw_all: bool) -> list[str]:
        if undated := counts["undated"]:
            return [f"the date filter left out {counted(undated, 'undated entry')}"]
        return []
