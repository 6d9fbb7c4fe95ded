"""What the engine hands its parsed elements to: a format's dialect, and perhaps an inspector."""

from collections.abc import Callable, Sequence
from typing import Protocol

from ...model.entries import Entry
from .batch import Batch
from .columns import Column, Namer
from .parsing import Element


class UntidyError(Exception):
    """Elements are well-formed but misplaced."""


class Dialect(Protocol):
    """Reads the elements inside one container. `read` and `tidy` may run on two threads at once."""

    #: Whether white space between elements can matter.
    keep_blanks: bool
    #: Whether it reads the records by column. A feed stops after a batch that is not plain.
    reads_columns: bool

    def name_of(self, tag: str) -> str:
        """The name by which the dialect knows a tag."""

    def own_address(self) -> str | None:
        """Where the document says that it is. Relative URLs resolve against it as a last resort."""

    def enter(self, container: Element, line: int) -> None:
        """A root, or a container inside it, begins."""

    def read(self, records: Column, batch: Batch) -> Sequence[Entry | None]:
        """An entry for each record, or None where it has no usable URL.

        Raises `UntidyError` if `tidy` has to put the records in order first.
        """

    def tidy(self, root: Element, batch: Batch) -> None:
        """Move misplaced elements to where they belong."""

    def read_other(
        self, name: str, data: bytes, parse: Callable[[], Element | None], batch: Batch
    ) -> bool:
        """Deal with an element that is not a record. If False, it is reported as unexpected."""


class DialectWithDetails(Dialect, Protocol):
    """The dialect of a syntax that `has_details`."""

    def read_detail(self, element: Element, batch: Batch) -> None:
        """Read an element that is not a record, and that describes the document."""


class Inspector(Protocol):
    """Sees what reading discards: the order of elements, and their values as they were written.

    An element stands on line `offset + element.sourceline`.
    """

    def records(self, records: Column, name_of: Namer, offset: int) -> None:
        """A batch of records was parsed, and is about to be read."""

    def element(self, element: Element, name_of: Namer, offset: int) -> None:
        """A container's start tag, or an element that is not a record, was parsed."""

    def finish(self) -> None:
        """The document was read to its end."""
