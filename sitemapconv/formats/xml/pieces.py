"""What the scanner finds, and what it knows of an element while that is still open."""

from typing import Literal

from ...model.entries import Record
from .scope import Scope
from .syntax import Syntax

# HTML's void elements, which have no end tag.
VOID = frozenset(b"br hr img input wbr meta".split())
# The tags in which a server prints an error.
ERROR_HTML = frozenset("b body div font h1 h2 html p pre span strong table".split())
# A record that starts inside a field is content if the field then closes. Otherwise the field was
# left open. This is how far to read before deciding: further than a batch, so both paths agree.
NESTED_RECORD_BYTES = 2**18

PieceKind = Literal["container", "record", "other", "ahead"]


class Piece(Record, frozen=True):
    """A container's start tag, a record, or another element.

    "ahead" names a record that has not been scanned yet.
    """

    kind: PieceKind
    data: bytes
    line: int
    #: The syntax of a container, or of a record that is outside any container.
    syntax: Syntax | None = None

    @property
    def name(self) -> bytes:
        """The name in its first tag."""
        return self.data[1:200].partition(b">")[0].split(None, 1)[0].partition(b"/")[0]


class OpenElement:
    """A record or other element that has not ended yet. Offsets count from the document's start."""

    def __init__(self, kind: PieceKind, name: bytes, start: int, scope: Scope, line: int) -> None:
        self.kind = kind
        #: The lower-case names of the element and of those open inside it.
        self.stack = [name]
        self.start = start
        self.scope = scope
        self.line = line
        #: The start tag of a record that lacks one, and the name of the element that implies it.
        self.implied_tag = b""
        self.implied_by = b""
        #: Where a record started inside a field that is still open, and that field's depth.
        self.nested_record_at = 0
        self._field_depth = 0
        self._nested_records = 0
        #: The limit that it has passed.
        self.passed_limit = ""

    def close(self, name: bytes) -> None:
        """Close an open element and all inside it. A record that it held was only content."""
        while self.stack.pop() != name:
            pass
        if len(self.stack) < self._field_depth and (self.stack or self._field_depth == 1):
            self.nested_record_at = 0
            self._field_depth = 0
            self._nested_records = 0

    def note_nested_record(self, at: int) -> None:
        """A record starts inside one of the element's fields."""
        if not self.nested_record_at:
            self.nested_record_at = at
            self._field_depth = len(self.stack)
        self._nested_records += 1

    @property
    def lost_its_end(self) -> bool:
        """Whether a record nested in a field shows that this element lacks its end tag.

        In a truncated feed, a single such record is more likely to be quoted text.
        """
        return not self.scope.syntax.holds_prose or self._nested_records > 1
