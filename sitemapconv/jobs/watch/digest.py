"""The digest: one page with each site's changes by section, its moves and its history."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from ...html.charts import Period
from ...html.pages import render
from ...values.columns import in_batches
from ...values.dates import MONTHS
from ...values.urls import normalise_all, split_origin
from ..diff.result import KINDS
from ..stats.sections import locate, places, top_level
from .history import History, SiteChange
from .state import SiteRow, State, timestamp

_MOST_LISTED, _MOST_SECTIONS, _FEWEST_DAYS, _MOST_DAYS = 50, 30, 14, 90

# One removed and one added page with the same slug become one row.
_FIND_MOVES = """
CREATE TEMP TABLE moves AS
    SELECT slug, max(CASE change WHEN 'removed' THEN url END) AS origin FROM shown WHERE slug != ''
    GROUP BY slug HAVING sum(change = 'added') = 1 AND sum(change = 'removed') = 1
    AND count(DISTINCT CASE WHEN change != 'changed' THEN url END) = 2;
CREATE INDEX moves_by_slug ON moves (slug);
DELETE FROM shown WHERE change = 'removed' AND slug IN (SELECT slug FROM moves);
UPDATE shown SET change = 'moved', note = (SELECT origin FROM moves WHERE slug = shown.slug)
    WHERE change = 'added' AND slug IN (SELECT slug FROM moves);
DROP TABLE moves
"""


def digest(
    state: State,
    sites: list[SiteRow],
    changes: Callable[[State, SiteRow], Iterable[SiteChange]],
    history: History,
) -> str:
    """The page for the changes that `changes` gives for each site."""
    parts = [_summary(state, changes(state, s)) | _chart(state, s, history) for s in sites]
    totals = sum((part["counts"] for part in parts), Counter[str]())
    return render("watch.html", parts=parts, totals=totals, today=timestamp()[:10])


def _slug(url: str) -> str:
    """The last part of a URL. A short number, such as that of a page in a list, names nothing."""
    path, _, query = split_origin(url)[1].lower().partition("?")
    name = re.sub(r"(?:/index)?\.(?:html?|php|aspx?)\Z", "", path).rstrip("/").rpartition("/")[2]
    return "" if re.fullmatch(r"\d{0,4}", name) else f"{name}?{query}"


def _summary(state: State, changes: Iterable[SiteChange]) -> dict[str, Any]:
    state.rows("CREATE TEMP TABLE shown (change, url, note, slug, section)")
    for batch in in_batches(changes):
        sections = (top_level(locate(p)[2]) for p in places(normalise_all([c.loc for c in batch])))
        rows = [
            (c.change, c.loc, ", ".join(c.fields), _slug(c.loc), s) for c, s in zip(batch, sections)
        ]
        with state.transaction() as database:
            database.executemany("INSERT INTO shown VALUES (?, ?, ?, ?, ?)", rows)
    state.database.executescript(_FIND_MOVES)
    counts = Counter(dict(state.rows("SELECT change, count(*) FROM shown GROUP BY 1")))
    kinds = ("added", "removed", "changed", "moved")
    sums = ", ".join(f"sum(change = '{kind}')" for kind in kinds)
    by_section = f"SELECT section, {sums} FROM shown GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?"
    listing = "SELECT url, note FROM shown WHERE change = ? LIMIT ?"
    summary = {
        "counts": counts,
        "sections": state.rows(by_section, _MOST_SECTIONS),
        "pages": {kind: state.rows(listing, kind, _MOST_LISTED) for kind in kinds},
    }
    state.rows("DROP TABLE shown")
    return summary


def _chart(state: State, site: SiteRow, history: History) -> dict[str, Any]:
    now = datetime.now(UTC)
    age = (now.date() - datetime.fromisoformat(site.baseline or timestamp()).date()).days + 1
    length = min(max(age, _FEWEST_DAYS), _MOST_DAYS)
    days = [now.date() - timedelta(back) for back in reversed(range(length))]
    recent = history.changes(state, site, "seen >= ?", days[0].isoformat())
    counts = Counter((change.change, change.seen.date()) for change in recent)
    labels = [f"{day.day} {MONTHS[day.month - 1]}" for day in days]
    periods = [
        Period(n, n + 1, label, "" if n % (length // 5) else label)
        for n, label in enumerate(labels)
    ]
    lanes = [(kind.title(), [counts[kind, day] for day in days], [0] * length) for kind in KINDS]
    return {"site": site, "periods": periods, "lanes": [lane for lane in lanes if any(lane[1])]}
