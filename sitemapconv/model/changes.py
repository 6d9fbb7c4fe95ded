"""One difference between two states of a site, as `diff` and `watch` report it."""

from typing import TYPE_CHECKING, Any, Literal, get_args

from .entries import Entry, Record

ChangeKind = Literal["added", "removed", "changed"]
KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)

# The kind of a change says which side is None, and a type checker cannot follow that. As in
# typeshed, a union with Any checks each use of the entry, and demands no test for None.
if TYPE_CHECKING:
    MaybeNone = Any
else:
    MaybeNone = None


class Change(Record, frozen=True):
    """One URL that differs. `fields` names what changed, for a URL that is on both sides."""

    change: ChangeKind
    loc: str
    fields: tuple[str, ...] = ()
    old: Entry | MaybeNone = None
    new: Entry | MaybeNone = None
    #: For a page that is lost because a rewrite gives it the same URL as another: that other page.
    collides_with: str | None = None
