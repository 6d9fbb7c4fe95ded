"""Whether the old and the new entries for one URL say different things."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..model.entries import Entry
from .fields import URL_FIELDS, map_fields
from .merging import are_episodes, by_id, merged, own_id
from .text import html_to_text
from .urls import normalise

_TEXTS = ("title", "summary", "content")
# Sitemaps and feeds hold different details of these records. So when one is compared with the
# other, only the fields that identify a record count.
_IDENTITY = {
    "images": ("loc",),
    "videos": ("content_loc", "player_loc"),
    "alternates": ("href", "hreflang"),
}
_SPELT_SEVERAL_WAYS = URL_FIELDS | {"hreflang", "tags"}


def _one_spelling(name: str, value: Any) -> object:
    if name == "tags":
        return frozenset(value)
    return value.lower() if name == "hreflang" else normalise(value)


def _comparable(entry: Entry, name: str, across: bool) -> object:
    """A field's value, normalised so that order, percent-encoding and spacing do not count."""
    value = getattr(entry, name)
    if name == "id":
        return own_id(entry)
    if name == "published":  # RSS has one date for both.
        return value or entry.lastmod
    if value and name in _TEXTS:
        is_escaped = name in entry.html and "<" not in value
        return html_to_text(value) if is_escaped else " ".join(value.split())
    if name == "authors":
        return {(author.name or author.email, author.email) for author in value}
    value = map_fields(value, _SPELT_SEVERAL_WAYS, _one_spelling)
    if across and name in _IDENTITY:
        return {tuple(getattr(item, key) for key in _IDENTITY[name]) for item in value}
    return set(value) if isinstance(value, tuple) else value


def changed_fields(old: Entry, new: Entry, fields: Iterable[str], across: bool) -> list[str]:
    """Those of `fields` that differ. `across` means that only one entry is from a feed."""
    return [
        name
        for name in fields
        if getattr(old, name) != getattr(new, name)
        and _comparable(old, name, across) != _comparable(new, name, across)
    ]


def paired(
    olds: list[Entry], news: list[Entry], compares_ids: bool
) -> Iterator[tuple[Entry | None, Entry | None]]:
    """Match the old entries for one URL with the new ones, as (old, new) pairs.

    Episodes that share a URL are paired by id. Otherwise each side is merged into one entry.
    """
    # One entry whose id alone has changed is still the same entry.
    is_renamed = len(olds) == len(news) == 1 and olds[0].enclosures == news[0].enclosures
    if not is_renamed and (compares_ids or not (olds and news)) and are_episodes(olds + news):
        before = {id: merged(group) for id, group in by_id(olds).items()}
        after = {id: merged(group) for id, group in by_id(news).items()}
        yield from ((before.get(id), after.get(id)) for id in before | after)
        return
    # An article leaves its news sitemap after two days, which is no change in the page.
    if news and not any(entry.news for entry in news):
        olds = [entry for entry in olds if not entry.news] or olds
    yield merged(olds) if olds else None, merged(news) if news else None
