"""Counts what a format has no place for. Its writer reports only what is lost inside a field."""

from collections.abc import Sequence
from typing import Any

from ..formats import Format
from ..model.diagnostics.losses import Losses
from ..model.entries import CONTENT_FIELDS, FeedInfo
from ..values.columns import Columns, count_present, to_columns


def count_losses(format: Format, columns: Columns, losses: Losses) -> None:
    """Count the fields of a batch that `format` has no place for, and that it does not imply."""
    for field in CONTENT_FIELDS:
        if field not in columns or format.is_snapshot:
            continue
        if field == "extra":
            for extra in (extra for extras in columns[field] for extra in extras):
                if field not in format.holds or extra.family != format.family:
                    losses.add("minor", f"<{extra.name}>")
        elif field == "published" and "lastmod" in losses.dropped:
            continue
        elif field not in format.holds:
            losses.add("field", field, count_present(_not_implied(format, field, columns)))


def _not_implied(format: Format, field: str, columns: Columns) -> Sequence[Any]:
    column, absent = columns[field], [None] * len(columns[field])
    if field == "id":
        return [None if id == loc else id for id, loc in zip(column, columns["loc"])]
    if field == "published":  # It stands in for a missing lastmod.
        stand_in = column if "lastmod" in format.holds else absent
        dates = zip(column, columns.get("lastmod", absent), stand_in)
        return [None if date == (lastmod or other) else date for date, lastmod, other in dates]
    if field == "title" and "news" in format.holds:
        titles = zip(column, columns.get("news", absent))
        return [None if news and news.title in (title, None) else title for title, news in titles]
    return column


def count_feed_losses(format: Format, feed: FeedInfo, losses: Losses) -> None:
    """Count the details of a feed that `format` has no place for."""
    for field in to_columns([feed]):
        if field not in format.details:
            names = [f"<{e.name}>" for e in feed.extra] if field == "extra" else [f"feed.{field}"]
            for name in names:
                losses.add("minor", name)
