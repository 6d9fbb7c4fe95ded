"""The recorded changes, as the filters let them through, and how they look as rows."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec import json
from msgspec.structs import replace

from ...filters.pipeline import Filters
from ...model.changes import KINDS, Change
from ...model.diagnostics.report import Report
from ...model.entries import Entry
from ...model.errors import OptionError
from ...model.wording import option
from ...options import FilterOptions, Settings, defaults
from ...output.changes import CHANGE_LAYOUT
from ...output.rows import Layout
from ...parse.events import Document, Entries
from ...values.patterns import comma_separated, matcher
from .pages import as_entries
from .state import SiteRow, State

_BATCH = 1000


class SiteChange(Change, frozen=True, kw_only=True):
    """A `Change`, with the site that it is on and the time of the run that saw it."""

    site: str
    seen: datetime


def _line(change: SiteChange) -> str:
    line = CHANGE_LAYOUT.line(change)
    return f"{line}  was {change.old.loc}" if change.old and "loc" in change.fields else line


SITE_CHANGE_LAYOUT = Layout[SiteChange](
    _line,
    lambda change: CHANGE_LAYOUT.object(change) | {"site": change.site, "seen": change.seen},
    (*CHANGE_LAYOUT.columns, "site", "seen"),
    lambda change: (*CHANGE_LAYOUT.cells(change), change.site, change.seen),
)


class History:
    """The state holds every page and every change, so other filters never look like a change."""

    def __init__(self, options: Settings, only: str | Sequence[str]) -> None:
        self.kinds = comma_separated(only) or frozenset(KINDS)
        if not self.kinds <= set(KINDS):
            raise OptionError(f"{option('only')} takes {', '.join(KINDS)}")
        self._dropped = comma_separated(options["drop"])
        self._is_chosen = matcher(options["sitemaps"])
        self._choose = Filters(options, Report())
        shaping = {"drop": options["drop"], "clean_html": options["clean_html"]}
        self._shape = Filters(defaults(FilterOptions) | shaping, Report())

    def changes(
        self, state: State, site: SiteRow, where: str, *values: object, newest_first: bool = False
    ) -> Iterator[SiteChange]:
        """Those of a site's changes that meet a condition. No query stays open between them."""
        sign, order, last = ("<", "DESC", 2**62) if newest_first else (">", "ASC", 0)
        query = f"""SELECT id, seen, change, url, fields, old, new FROM changes WHERE site = ?
            AND id {sign} ? AND {where} ORDER BY id {order} LIMIT {_BATCH}"""
        while rows := state.rows(query, site.id, last, *values):
            last = rows[-1][0]
            yield from self._filtered(site, [row for row in rows if row[2] in self.kinds])

    def _filtered(self, site: SiteRow, rows: list[Any]) -> Iterator[SiteChange]:
        chosen: set[int] = set()
        sides: list[dict[int, Entry]] = []
        for column in (-2, -1):
            numbers = [row[0] for row in rows if row[column]]
            entries = as_entries([json.decode(row[column]) for row in rows if row[column]])
            batch = Entries(Document(), entries, numbers)
            sides.append(_through(self._shape, batch))
            if is_chosen := self._is_chosen:
                batch = batch.only(is_chosen(entry.source or "") for entry in entries)
            chosen.update(_through(self._choose, batch))
        for id, seen, kind, url, names, *_ in rows:
            fields = tuple(name for name in names.split() if name not in self._dropped)
            if id in chosen and (fields or not names):
                old, new = (side.get(id) for side in sides)
                time = datetime.fromisoformat(seen).astimezone(UTC)
                yield SiteChange(kind, url, fields, old, new, site=site.url, seen=time)


def _through(filters: Filters, batch: Entries) -> dict[int, Entry]:
    batches = (event for event in filters.apply(iter([batch])) if isinstance(event, Entries))
    return {number: entry for b in batches for number, entry in zip(b.lines, b.entries)}


def as_feed_entry(change: SiteChange) -> Entry:
    """A new page, dated by when it was seen unless the site says when it was published."""
    entry = change.new or Entry(change.loc)
    published = entry.published or change.seen
    return replace(entry, published=published, lastmod=entry.lastmod or published)
