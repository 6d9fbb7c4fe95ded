"""Makes sure that `where`, which the readers of tables apply, met a table in the whole call."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol

from ..formats.detect import no_table_for_where
from ..parse.events import Document


class FilteredRun(Protocol):
    """What this module needs of a run."""

    documents: dict[int, Document]
    #: Whether the run must raise an error at its end unless it has read a table.
    needs_a_table: bool


def require_a_table(documents: Iterable[Document]) -> None:
    """Raise `FormatError` unless one of the documents is a table."""
    if not any(document.format.is_table for document in documents):
        raise no_table_for_where()


@contextmanager
def one_table_among(*runs: FilteredRun) -> Iterator[None]:
    """For a call that reads several runs inside this block, a table in any of them is enough."""
    is_needed = any(run.needs_a_table for run in runs)
    for run in runs:
        run.needs_a_table = False
    yield
    if is_needed:
        require_a_table(document for run in runs for document in run.documents.values())
