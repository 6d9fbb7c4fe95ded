"""Makes valid entries of what a caller's iterable holds: entries, dictionaries and URLs."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ..formats.context import ReadContext
from ..formats.table.dictionaries import Dictionaries
from ..model.entries import Entry
from ..values.coercion import coerced, needs_nothing, with_links_resolved


class Items:
    """A wrong type raises, and a wrong value is reported with the item's position, from 1."""

    def __init__(self, context: ReadContext, takes_urls: bool) -> None:
        self._context = context
        self._takes_urls = takes_urls
        self._dictionaries = Dictionaries(context)
        self._taken = 0

    def entries(self, items: list[Any]) -> list[Entry]:
        """The entries of the next batch of items."""
        first_line = self._taken + 1
        self._taken += len(items)
        if set(map(type, items)) != {Entry}:
            self._dictionaries.learn_keys([item for item in items if isinstance(item, Mapping)])
            items = [self._as_entry(item, line) for line, item in enumerate(items, first_line)]
        is_clean = all(items) and needs_nothing(items)
        has_base = bool(self._context.values.base)
        if is_clean and not has_base:
            return items
        entries = []
        for line, item in enumerate(items, first_line):
            if item is None:
                continue
            read = partial(self._context.values.read, line=line)
            entry = item if is_clean else coerced(item, read)
            if entry.loc:
                entries.append(with_links_resolved(entry, read) if has_base else entry)
                self._context.log.consecutive_skips = 0
        return entries

    def _as_entry(self, item: Any, line: int) -> Entry | None:
        if isinstance(item, Entry):
            return item
        if isinstance(item, Mapping):
            return self._dictionaries.entry(item, line)
        if not self._takes_urls:
            raise TypeError(
                f"item {line} is a {type(item).__name__}, among entries; "
                "give only sources, or make each page an Entry"
            )
        return Entry(item)
