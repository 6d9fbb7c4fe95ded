"""What the scanner finds, and what it knows of an element while that is still open."""

from typing import NamedTuple

from .scope import Scope

# A record that starts inside a field is content if the field then closes. Otherwise the field was
# left open. This is how long to wait and see: longer than a batch, so that both paths agree.
DOUBT_BYTES = 2**18


class Piece(NamedTuple):
    """`kind` is "container" (a start tag), "record", "other", or "ahead" (a record's name)."""

    kind: str
    data: bytes
    line: int
    #: That of a container, or of a record that stands outside any.
    format: str = ""


class Open:
    """A record or other element that has not ended yet. Offsets count from the document's start."""

    def __init__(self, kind: str, name: bytes, start: int, scope: Scope, line: int) -> None:
        self.kind = kind
        #: The lower-case names of the element and of those open inside it.
        self.stack = [name]
        self.start = start
        self.scope = scope
        self.line = line
        #: The start tag of a record that lacks one.
        self.implied = b""
        #: Where a record started inside a field, that field's depth, and how many have since.
        self.doubt = self.doubt_depth = self.doubts = 0
        #: The limit that it has passed.
        self.too_large = ""

    def close(self, name: bytes) -> None:
        """Close an open element and all inside it. A record that it held was only content."""
        while self.stack.pop() != name:
            pass
        if len(self.stack) < self.doubt_depth and (self.stack or self.doubt_depth == 1):
            self.doubt = self.doubt_depth = self.doubts = 0

    def suspect(self, at: int) -> None:
        """A record starts inside one of the element's fields."""
        if not self.doubt:
            self.doubt, self.doubt_depth = at, len(self.stack)
        self.doubts += 1

    @property
    def lost_its_end(self) -> bool:
        """In a cut-off feed, a single record inside a field is more likely a quotation."""
        return self.scope.family == "sitemap" or self.doubts > 1
