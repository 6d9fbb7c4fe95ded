"""The digest: one page with each site's changes by section, its moves and its history."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from msgspec import json

from ...html.charts import Period
from ...html.pages import MOST_ROWS, render
from ...model.changes import KINDS
from ...values.columns import in_batches
from ...values.dates import MONTHS
from ...values.old_and_new import old_and_new
from ...values.paths import split_slug, top_sections
from ...values.urls import normalise_all, split_origin
from .history import History, SiteChange
from .state import SiteRow, State, timestamp

#: The chart's span in days.
_FEWEST_DAYS = 14
_MOST_DAYS = 90
_KINDS = (*KINDS, "moved")

# One removed and one added page with the same slug become one row.
_FIND_MOVES = """
CREATE TEMP TABLE moves AS
    SELECT slug, max(CASE change WHEN 'removed' THEN url END) AS origin FROM shown WHERE slug != ''
    GROUP BY slug HAVING sum(change = 'added') = 1 AND sum(change = 'removed') = 1
    AND count(DISTINCT CASE WHEN change != 'changed' THEN url END) = 2;
CREATE INDEX moves_by_slug ON moves (slug);
DELETE FROM shown WHERE change = 'removed' AND slug IN (SELECT slug FROM moves);
UPDATE shown
    SET change = 'moved', detail = json_quote((SELECT origin FROM moves WHERE slug = shown.slug))
    WHERE change = 'added' AND slug IN (SELECT slug FROM moves);
DROP TABLE moves
"""


def digest(
    state: State,
    sites: list[SiteRow],
    changes: Callable[[State, SiteRow], Iterable[SiteChange]],
    history: History,
    baselines: Collection[str],
) -> str:
    """The page for the changes that `changes` gives. `baselines` have just had their first run."""
    parts: list[dict[str, Any]] = [
        {"site": site, "is_first_run": site.url in baselines}
        | _summary(state, changes(state, site))
        | _chart(state, site, history)
        for site in sites
    ]
    for part in parts:
        part["has_details"] = bool(part["counts"] or part["site"].error or part["lanes"])
    # The sites with the most changes come first, then those that failed, and then the quiet ones.
    parts.sort(key=lambda part: (-part["counts"].total(), not part["site"].error))
    return render(
        "watch.html",
        parts=parts,
        totals=sum((part["counts"] for part in parts), Counter[str]()),
        failed=sum(1 for site in sites if site.error),
        today=timestamp()[:10],
    )


def _slug(url: str) -> str:
    """The last part of a URL. A short number, such as that of a page in a list, names nothing."""
    path, _, query = split_origin(url)[1].lower().partition("?")
    name = split_slug(path)[1]
    return "" if re.fullmatch(r"\d{0,4}", name) else f"{name}?{query}"


def _summary(state: State, changes: Iterable[SiteChange]) -> dict[str, Any]:
    _fill_shown(state, changes)
    state.database.executescript(_FIND_MOVES)
    counts = Counter(dict(state.rows("SELECT change, count(*) FROM shown GROUP BY 1")))
    listing = "SELECT url, detail FROM shown WHERE change = ? LIMIT ?"
    pages = {
        kind: [(url, json.decode(detail)) for url, detail in state.rows(listing, kind, MOST_ROWS)]
        for kind in _KINDS
    }
    sections = _sections(state, counts)
    [(section_count,)] = state.rows("SELECT count(DISTINCT section) FROM shown")
    state.rows("DROP TABLE shown")
    return {"counts": counts, "sections": sections, "section_count": section_count, "pages": pages}


def _fill_shown(state: State, changes: Iterable[SiteChange]) -> None:
    """Put the changes in a table. A row's `detail` is JSON, and only a listed row needs one."""
    state.rows("CREATE TEMP TABLE shown (change, url, detail, slug, section)")
    changed = 0
    for batch in in_batches(changes):
        sections = top_sections(normalise_all([change.loc for change in batch]))
        rows = []
        for change, section in zip(batch, sections):
            changed += change.change == "changed"
            detail = json.encode(old_and_new(change) if changed <= MOST_ROWS else []).decode()
            rows.append((change.change, change.loc, detail, _slug(change.loc), section))
        with state.transaction() as database:
            database.executemany("INSERT INTO shown VALUES (?, ?, ?, ?, ?)", rows)


def _sections(state: State, counts: Counter[str]) -> list[Any]:
    """Each section's name and its count of each kind. The columns add up to `counts`."""
    sums = ", ".join(f"sum(change = '{kind}')" for kind in _KINDS)
    query = f"SELECT section, {sums} FROM shown GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?"
    rows = state.rows(query, MOST_ROWS)
    rest = [counts[kind] - sum(row[n] for row in rows) for n, kind in enumerate(_KINDS, 1)]
    if any(rest):
        rows.append(("All other sections", *rest))
    return rows


def _chart(state: State, site: SiteRow, history: History) -> dict[str, Any]:
    today = datetime.now(UTC).date()
    age = (today - datetime.fromisoformat(site.baseline or timestamp()).date()).days + 1
    length = min(max(age, _FEWEST_DAYS), _MOST_DAYS)
    days = [today - timedelta(back) for back in reversed(range(length))]
    recent = history.changes(state, site, "seen >= ?", days[0].isoformat())
    counts = Counter((change.change, change.seen.date()) for change in recent)
    if len({day for _, day in counts}) < 2:  # One bar says no more than the count above it.
        return {"periods": [], "lanes": []}
    labels = [f"{day.day} {MONTHS[day.month - 1]}" for day in days]
    periods = [
        Period(n, n + 1, label, "" if n % (length // 5) else label)
        for n, label in enumerate(labels)
    ]
    lanes = [(kind.title(), [counts[kind, day] for day in days], [0] * length) for kind in KINDS]
    return {"periods": periods, "lanes": [lane for lane in lanes if any(lane[1])]}
