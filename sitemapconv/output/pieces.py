"""Makes the piece of output for each batch of entries, here or in a worker process."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..formats import FORMATS, Format
from ..formats.writer import Records, Writer
from ..model.diagnostics.catalogue import Diagnostic
from ..model.diagnostics.losses import loss
from ..model.diagnostics.report import Report
from ..model.entries import Entry
from ..model.errors import OptionError
from ..model.wording import option
from ..parse.events import Digested, Event, Reported, holds_pages
from ..values.columns import to_columns
from ..values.dates import DateColumn
from .losses import count_losses


class Piece(NamedTuple):
    """What a writer made of a batch, and what another process has still to count of it."""

    content: Any
    first_url: str
    entries: int = 0
    notes: tuple[str, ...] = ()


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


def in_a_worker(name: str, is_split: bool, events: Iterator[Event]) -> Iterator[Event]:
    """The events of a document, with pieces in the format `name` in place of its pages."""
    format = FORMATS[name]
    assert format.writer
    for event in events:
        if not holds_pages(event):
            yield event
            continue
        piece = piece_for(event.entries, format, format.writer(report := _Notebook()))
        if isinstance(records := piece.content, Records):  # Only an index needs the dates.
            dates = DateColumn(records.dates if is_split else ())
            piece = piece._replace(content=records._replace(dates=dates))
        losses = (loss(d.kind, d.name, d.count, d.reason) for d in report.losses.details)
        yield Reported(event.document, [*report.diagnostics, *losses])
        piece = piece._replace(entries=report.entries, notes=tuple(report.notes))
        yield Digested(event.document, len(event.entries), piece)
