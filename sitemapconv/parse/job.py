"""What a job does with the entries of one document, in this process or in a worker."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Generic, NamedTuple, Self, TypeVar

from .events import Document, Entries, Event, Failed, Finished, Listed, OutsidePeriod, Partial, Work

Result = TypeVar("Result")


class Job(ABC, Generic[Result]):
    """A pure function from the batches of one document to partial results.

    The job and its results must be picklable. Whoever starts the run merges the results.
    """

    def for_a_document(self) -> Self:
        """The job for a new document. One that keeps state between batches gives a fresh copy."""
        return self

    @abstractmethod
    def result_of(self, batch: Listed) -> Result:
        """The partial result for a batch of entries."""

    def result_outside_period(self, batch: Listed) -> Result | None:
        """The partial result for entries that the date filter left out. Most jobs need none."""
        return None

    def last_result(self) -> Result | None:
        """A partial result to give when the document has ended, if there is one."""
        return None

    def __call__(self, events: Iterator[Event]) -> Iterator[Event]:
        """The events, with a `Partial` in place of each batch of entries."""
        job = self
        document = None
        for event in events:
            if isinstance(event, OutsidePeriod):
                if (result := self.result_outside_period(event)) is not None:
                    yield Partial(event.document, 0, result)
                continue
            is_batch = isinstance(event, Entries)
            if document and (
                isinstance(event, Finished | Failed | Partial)
                or (is_batch and event.document.number != document.number)
            ):
                yield from job._end(document)
                document = None
            if isinstance(event, Entries):
                job = job if document else self.for_a_document()
                document = event.document
                event = Partial(document, len(event.entries), job.result_of(event))
            yield event
        if document:
            yield from job._end(document)

    def results(self, events: Iterator[Event]) -> Iterator[Result]:
        """The partial results among the events of a run that was given this job."""
        return (event.result for event in events if isinstance(event, Partial))

    def _end(self, document: Document) -> Iterator[Event]:
        if (result := self.last_result()) is not None:
            yield Partial(document, 0, result)


class DocumentWork(NamedTuple):
    """What can be done with one document alone, and therefore early or in a worker."""

    #: These never change, and may hold a large map, so a worker is given them once.
    filters: Work
    #: A worker is given this with each document, as it may have learnt from the earlier ones.
    job: Job[Any]

    def __call__(self, events: Iterator[Event]) -> Iterator[Event]:
        return self.job(self.filters(events))
