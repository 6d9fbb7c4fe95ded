"""Makes the piece of output for each batch of entries, here or in a worker process."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..formats import Format
from ..formats.writer import Records, Writer
from ..model.diagnostics.catalogue import Diagnostic
from ..model.diagnostics.losses import loss
from ..model.diagnostics.report import Report
from ..model.entries import Entry
from ..model.errors import OptionError
from ..model.wording import option
from ..parse.events import Listed
from ..parse.job import Job
from ..values.columns import to_columns
from ..values.dates import DateColumn
from .losses import count_losses


class Piece(NamedTuple):
    """What a writer made of a batch. A job's piece also holds what is still to be counted of it."""

    content: Any
    first_url: str
    entries: int = 0
    notes: Sequence[str] = ()
    diagnostics: Sequence[Diagnostic] = ()


def piece_for(entries: list[Entry], format: Format, writer: Writer) -> Piece:
    """Write a batch, and count it and its losses in the writer's report."""
    columns = to_columns(entries)
    if not format.can_list_sitemaps and "sitemap" in columns["kind"]:
        raise OptionError(
            f"{format.name} lists pages, but the source lists child sitemaps; read their pages "
            f"with {option('follow=True')}, or write them with {option('format=index')}"
        )
    count_losses(format, columns, writer.report.losses)
    writer.report.entries += len(entries)
    return Piece(writer.write(entries, columns), entries[0].loc)


class _Notebook(Report):
    """A report whose problems are kept as they are, to be sent on."""

    def __init__(self) -> None:
        super().__init__()
        self.diagnostics: list[Diagnostic] = []

    def record(self, *diagnostics: Diagnostic) -> None:
        self.diagnostics += diagnostics


class WriteJob(Job[Piece]):
    """Writes each batch in a format whose writer keeps no state."""

    def __init__(self, format: Format, is_split: bool, dropped: frozenset[str]) -> None:
        """The `dropped` fields are not made up from others, and are no loss."""
        self._dropped = dropped
        self._format = format
        self._is_split = is_split

    def result_of(self, batch: Listed) -> Piece:
        assert self._format.writer
        report = _Notebook()
        report.losses.dropped = self._dropped
        content, first_url, *_ = piece_for(batch.entries, self._format, self._format.writer(report))
        if isinstance(content, Records):  # Only an index needs the dates.
            content = content._replace(dates=DateColumn(content.dates if self._is_split else ()))
        losses = [loss(d.kind, d.name, d.count, d.reason) for d in report.losses.details]
        return Piece(content, first_url, report.entries, report.notes, report.diagnostics + losses)
