"""One difference between two states of a site, as `diff` and `watch` report it."""

from typing import Literal, get_args

from .entries import Entry, Record

ChangeKind = Literal["added", "removed", "changed"]
KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)


class Change(Record, frozen=True):
    """One URL that differs. `fields` names what changed, for a URL that is on both sides."""

    change: ChangeKind
    loc: str
    fields: tuple[str, ...] = ()
    old: Entry | None = None
    new: Entry | None = None
    #: For a page that is lost because a rewrite gives it the same URL as another: that other page.
    collides_with: str | None = None
