"""Makes the variants of an old page follow that page."""

from collections.abc import Container, Sequence
from urllib.parse import urlsplit

from ...filters.url_map import Move
from ...values.urls import normalise, split_origin
from .rows import Redirect
from .variants import first_page, has_variant_mark, page_key, without_tracking

# Where several spellings of one page are listed, the one whose match comes first leads.
_LEADING = ("given", "gone", "emptied", "disabled", "same", "sure", "likely", "none")


def follow_pages(
    rows: list[Redirect], moves: Sequence[Move | None], implied: Container[str]
) -> None:
    """Replace the row of each variant that has no target of its own. `moves` has the map's rows."""
    keys = [page_key(row.old) for row in rows]

    def rank(number: int) -> tuple[bool, int]:
        return _is_copied(moves[number]), _LEADING.index(rows[number].match)

    plain = {row.old: n for n, row in enumerate(rows) if without_tracking(row.old) == row.old}
    leaders: dict[str, int] = {}
    for number in plain.values():
        earlier = leaders.setdefault(keys[number], number)
        if earlier != number and rank(number) < rank(earlier):
            leaders[keys[number]] = number

    def follow(number: int, leader: int) -> None:
        row, page = rows[number], rows[leader]
        if number == leader or (page.old in implied and page.match == "none"):
            return
        followed = _following(row, page)
        if not _has_own_target(row, moves[number], followed, bool(moves[leader])):
            rows[number] = followed

    # Page numbers, then final slashes, then tracking: a row is settled before others follow it.
    for number in leaders.values():
        if has_variant_mark(url := rows[number].old):
            follow(number, leaders.get(page_key(first_page(url)), number))
    for number in plain.values():
        follow(number, leaders[keys[number]])
    for number, row in enumerate(rows):
        if row.old not in plain:
            follow(number, plain.get(without_tracking(row.old), leaders.get(keys[number], number)))


def _is_copied(move: Move | None) -> bool:
    """Whether a row still has the target that we gave it. That changes when its page's does."""
    return bool(move and move.new and move.new == move.guess and move.status == 301)


def _has_own_target(
    row: Redirect, move: Move | None, followed: Redirect, page_is_in_map: bool
) -> bool:
    if row.match == "same":
        return True
    if move and move.decision == "open":
        return not page_is_in_map
    if move:
        return not (_is_copied(move) and page_is_in_map) or followed.needs_review
    if row.match == "sure" and row.new:
        return _has_page_number(row.old) and _has_page_number(row.new)
    return not row.needs_review


def _has_page_number(url: str) -> bool:
    return first_page(url) != url.partition("#")[0]


def _following(row: Redirect, page: Redirect) -> Redirect:
    match, target = page.match, page.new
    if match == "same" and target:
        own_path, page_path = (urlsplit(normalise(url)).path for url in (row.old, page.old))
        if own_path == page_path:
            stays_on_host = split_origin(target)[0] == split_origin(row.old)[0]
            target = row.old if stays_on_host else target
        elif own_path.removesuffix("/") == page_path.removesuffix("/"):
            match = "sure"
        else:  # Sitemaps seldom list /page/2/, so the new site may well have it.
            match = "likely"
    reason = f"a variant of {page.old}"
    return Redirect(row.old, target, match, reason, page.runners_up, page.status, follows=page.old)
