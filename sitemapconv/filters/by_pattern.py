"""`include` and `exclude`: chooses pages by their URLs, and notices patterns that match nothing."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress

from ..model.wording import option, shown
from ..parse.events import Event, Listed
from ..values.patterns import Patterns, matcher, pattern_list
from .step import Counted, Step


class PatternFilter(Step):
    """One of the two options. It counts the batches in which each pattern matches."""

    def __init__(self, keyword: str, patterns: Patterns) -> None:
        self.keyword = keyword
        listed = pattern_list(patterns)
        self.calls_user_code = any(map(callable, listed))
        self._matches = matcher(listed)
        self._tests = [(pattern, matcher([pattern])) for pattern in listed if not callable(pattern)]

    def apply(self, batch: Listed) -> Iterator[Event]:
        entries = batch.entries
        matches = self._matches
        keeps_matches = self.keyword == "include"
        assert matches
        hits = [entry.kind == "page" and matches(entry.loc) for entry in entries]
        urls = [entry.loc for entry in compress(entries, hits)]
        matched = [pattern for pattern, test in self._tests if test and any(map(test, urls))]
        yield Counted(batch.document, self.keyword, Counter(matched))
        yield batch.only(
            entry.kind != "page" or hit == keeps_matches for entry, hit in zip(entries, hits)
        )

    def notes(self, counts: Counter[object], saw_all: bool) -> list[str]:
        unmatched = [pattern for pattern, _ in self._tests if saw_all and not counts[pattern]]
        texts = [pattern if isinstance(pattern, str) else pattern.pattern for pattern in unmatched]
        return [f"{option(self.keyword)} '{shown(text)}' matched no page" for text in texts]
