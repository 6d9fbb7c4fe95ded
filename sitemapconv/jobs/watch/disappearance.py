"""Tells a mass disappearance, which is taken for an outage, from the removal of some pages.

The rule looks only at the pages, so the cause does not matter: a sitemap may be empty, cut short,
missing from its index or robots.txt, or redirected to another.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from ...model.wording import counted
from .state import SitemapRow, is_a_week_ago, timestamp

#: The fewest pages that count as a mass, unless they are all that a site has.
MASS = 10


class Turnover(NamedTuple):
    """How one sitemap's pages have come and gone. Moves within the site are not counted."""

    #: The pages that it listed before this run.
    had: int = 0
    #: Its pages that the site no longer lists, and those of them that went in this run.
    missing: int = 0
    just_lost: int = 0
    #: Its pages that are new to the site.
    gained: int = 0


def find_outages(
    rows: Sequence[SitemapRow], turnovers: Mapping[int, Turnover], is_site_empty: bool
) -> dict[str, str]:
    """Mark the sitemaps that have collapsed. Give the reason for each whose week is not over."""
    collapsed = []
    for row in rows:
        if _has_collapsed(row, turnovers.get(row.id, Turnover())):
            if not is_a_week_ago(row.missing_since):
                collapsed.append(row)
        else:
            end_outage(row)
    if is_site_empty or sum(turnovers[row.id].missing for row in collapsed) >= MASS:
        return {row.url: _reason(row, turnovers[row.id]) for row in collapsed}
    for row in collapsed:
        end_outage(row)
    return {}


def end_outage(row: SitemapRow) -> None:
    """Note that a sitemap's missing pages are back, or have been reported as removed."""
    row.missing_since = None
    row.pages_before = 0


def _has_collapsed(row: SitemapRow, turnover: Turnover) -> bool:
    """Whether half of a sitemap's pages went in one run, were not replaced, and are still gone."""
    if row.pages_before:
        if turnover.missing * 2 >= row.pages_before:
            return True
        end_outage(row)
    if turnover.had and (turnover.just_lost - turnover.gained) * 2 >= turnover.had:
        row.missing_since = row.missing_since or timestamp()
        row.pages_before = turnover.had
        return True
    return False


def _reason(row: SitemapRow, turnover: Turnover) -> str:
    due = datetime.fromisoformat(row.missing_since or timestamp()) + timedelta(weeks=1)
    lost = min(turnover.missing, row.pages_before)
    return (
        f"{lost:,} of its {counted(row.pages_before, 'page')} vanished at once, which looks like "
        f"an outage; those that are still missing on {due:%Y-%m-%d} will count as removed"
    )
