"""`include` and `exclude`: chooses pages by their URLs, and notices patterns that match nothing."""

from collections.abc import Iterator
from itertools import compress

from ..model.wording import option, shown
from ..parse.events import Entries, Event
from ..values.patterns import Patterns, matcher, pattern_list


class Matched(Event, frozen=True):
    """Some patterns have matched a page. A worker has no other way to say so."""

    keyword: str
    positions: list[int]


class PatternFilter:
    """One of the two options. It is picklable unless it has a function."""

    def __init__(self, keyword: str, patterns: Patterns) -> None:
        """Making it checks the patterns."""
        self.keyword = keyword
        self._patterns = pattern_list(patterns)
        matcher(self._patterns)

    @property
    def has_a_function(self) -> bool:
        """Whether it calls the user's own code."""
        return any(map(callable, self._patterns))

    def __call__(self, events: Iterator[Event]) -> Iterator[Event]:
        """The events without the pages that it leaves out, and with `Matched` among them."""
        matches, keeps_matches = matcher(self._patterns), self.keyword == "include"
        assert matches
        unmatched = {n: matcher([p]) for n, p in enumerate(self._patterns) if not callable(p)}
        for event in events:
            if not isinstance(event, Entries):
                yield event
                continue
            entries = event.entries
            hits = [entry.kind == "page" and matches(entry.loc) for entry in entries]
            if unmatched and (urls := [entry.loc for entry in compress(entries, hits)]):
                found = [n for n, test in unmatched.items() if test and any(map(test, urls))]
                unmatched = {n: test for n, test in unmatched.items() if n not in found}
                yield Matched(event.document, self.keyword, found)
            kept = event.only(
                entry.kind != "page" or hit == keeps_matches for entry, hit in zip(entries, hits)
            )
            if kept.entries:
                yield kept

    def notes(self, matched: set[tuple[str, int]]) -> list[str]:
        """A note for each pattern whose keyword and position are not among those `matched`."""
        unmatched = (
            pattern if isinstance(pattern, str) else pattern.pattern
            for position, pattern in enumerate(self._patterns)
            if (self.keyword, position) not in matched and not callable(pattern)
        )
        return [f"{option(self.keyword)} '{shown(text)}' matched no page" for text in unmatched]
