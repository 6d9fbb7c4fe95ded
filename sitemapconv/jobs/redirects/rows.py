"""Where one old URL goes, how that looks as a row, and the rules that many rows follow."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Any, Literal

from ...filters.map_rows import NO_GUESS
from ...formats.table.shape import heading
from ...formats.table.workbook import Cell
from ...model.entries import Record
from ...output.rows import Layout
from ...values.paths import PAGE_ENDING

Match = Literal["same", "given", "sure", "likely", "none", "gone", "emptied", "disabled"]


class Redirect(Record, frozen=True):
    """One old URL. `runners_up` are the other new URLs that fit it, the best first."""

    old: str
    new: str | None
    match: Match
    reason: str
    runners_up: tuple[str, ...] = ()
    #: The HTTP status that its rule answers with.
    status: int = 301
    #: The old URL whose target it shares, if it is a variant of that page.
    follows: str | None = None
    #: Its clicks, sessions or hits, if a table of traffic was given.
    traffic: int | None = None
    #: The heading and the text of each cell that the user added to its row of the map.
    columns: tuple[tuple[str, str], ...] = ()

    @property
    def is_redirected(self) -> bool:
        """Whether its rule sends visitors to `new`."""
        return self.match in ("given", "sure")

    @property
    def is_served(self) -> bool:
        """Whether it belongs in a server's configuration."""
        return self.is_redirected or self.match == "gone"

    @property
    def needs_review(self) -> bool:
        """Whether a person has still to decide on it."""
        return self.match in ("likely", "none")


def layout_for(rows: Sequence[Redirect]) -> Layout[Redirect]:
    """How these rows look. A column that none of them needs is left out."""
    own = ["old", "new", "match", "reason", "runners_up"]
    if any(map(_guess, rows)):
        own.append("guess")
    has_traffic = any(row.traffic is not None for row in rows)
    if has_traffic:
        own.append("traffic")
    # The heading that each of the user's columns is written under.
    headings: dict[tuple[str, int], str] = {}
    taken = {*map(heading, own), "guess"}
    for row in rows:
        for key, (label, _) in _users_cells(row).items():
            if key not in headings and not (has_traffic and key == ("traffic", 0)):
                headings[key] = _unused(label, taken)
                taken.add(heading(headings[key]))

    def as_object(row: Redirect) -> dict[str, Any]:
        values = {name: _guess(row) if name == "guess" else getattr(row, name) for name in own}
        texts = {key: text for key, (_, text) in _users_cells(row).items()}
        return values | {name: _typed(texts.get(key, "")) for key, name in headings.items()}

    def as_cells(row: Redirect) -> list[Cell]:
        values = as_object(row) | {"runners_up": " ".join(row.runners_up)}
        return list(values.values())

    return Layout(_line, as_object, [*own, *headings.values()], as_cells)


def _guess(row: Redirect) -> str:
    """The target as we wrote it, by which an edit shows when the map comes back."""
    if row.match == "likely":
        return row.new or NO_GUESS
    return (row.new or "") if row.follows and row.is_redirected else ""


def _users_cells(row: Redirect) -> dict[tuple[str, int], tuple[str, str]]:
    """Each of `row.columns` by its heading in one spelling, and by how often that came before."""
    seen, cells = Counter[str](), {}
    for label, text in row.columns:
        name = heading(label)
        cells[name, seen[name]] = label, text
        seen[name] += 1
    return cells


def _unused(label: str, taken: set[str]) -> str:
    candidates = chain([label], (f"{label} ({number})" for number in count(2)))
    return next(name for name in candidates if heading(name) not in taken)


def _typed(text: str) -> str | int:
    """A whole number stays a number, so that a spreadsheet sorts it as one."""
    return int(text) if re.fullmatch(r"0|[1-9][0-9]{0,14}", text) else text


def _line(row: Redirect) -> str:
    target = f" -> {row.new}" if row.new and row.new != row.old and row.match != "gone" else ""
    notes = [row.reason]
    if row.is_served and row.status != 301:
        notes.append(f"status {row.status}")
    if row.runners_up and row.needs_review:
        notes.append(f"or {' '.join(row.runners_up)}")
    if row.traffic is not None:
        notes.append(f"traffic {row.traffic:,}")
    return f"{row.match:6} {row.old}{target}  ({'; '.join(notes)})"


def _ending(path: str) -> str:
    match = PAGE_ENDING.search(path) or re.search(r"/\Z", path)
    return match[0] if match else ""


def rules_behind(old: str, new: str) -> Iterator[str]:
    """What happened to a path, in words that are the same for all the paths that moved alike."""
    old, has_query, query = old.partition("?")
    new, keeps_query, _ = new.partition("?")
    if has_query and not keeps_query:
        yield f"{old}?{query.partition('=')[0]}=* became a path"
        return
    lost, gained = _ending(old), _ending(new)
    *was, old_slug = old.removesuffix(lost).split("/")
    *now, new_slug = new.removesuffix(gained).split("/")
    while was[1:] and now[1:] and was[-1] == now[-1]:
        del was[-1], now[-1]
    if was != now:
        folders = ("".join("*/" if s.isdigit() else s + "/" for s in path) for path in (was, now))
        yield " went to ".join(folders)
    if lost != gained:
        change = f"{lost} became {gained}" if gained else f"{lost} was dropped"
        yield f"the ending {change if lost else gained + ' was added'}"
    lower = old_slug.lower()
    if old_slug != lower and new_slug.replace("-", "_") == lower.replace("-", "_"):
        yield "slugs became lower case"
    if "_" in old_slug and "-" in new_slug and "_" not in new_slug:
        yield "_ became -"
