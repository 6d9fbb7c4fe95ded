"""Where one old URL goes, how that looks as a row, and the rules that many rows follow."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec.structs import asdict

from ...model.entries import Record
from ...output.rows import Layout
from .names import EXTENSION

Match = Literal["same", "given", "sure", "likely", "none"]


class Redirect(Record, frozen=True):
    """One old URL. `runners_up` are the other new URLs that fit it, the best first."""

    old: str
    new: str | None
    match: Match
    reason: str
    runners_up: tuple[str, ...] = ()
    #: The HTTP status that its rule answers with.
    status: int = 301

    @property
    def is_served(self) -> bool:
        """Whether it belongs in a server's configuration."""
        return self.match in ("given", "sure")


def _line(row: Redirect) -> str:
    target = f" -> {row.new}" if row.new and row.new != row.old else ""
    others = f"; or {' '.join(row.runners_up)}" if row.runners_up and not row.is_served else ""
    return f"{row.match:6} {row.old}{target}  ({row.reason}{others})"


def _cells(row: Redirect) -> tuple[str, ...]:
    return row.old, row.new or "", row.match, row.reason, " ".join(row.runners_up)


def _object(row: Redirect) -> dict[str, object]:
    return {name: value for name, value in asdict(row).items() if name != "status"}


REDIRECT_LAYOUT = Layout(_line, _object, Redirect.__struct_fields__[:5], _cells)


def _ending(path: str) -> str:
    match = EXTENSION.search(path) or re.search(r"/\Z", path)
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
