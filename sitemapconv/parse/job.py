"""What a job does with the entries of one document, in this process or in a worker."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, Self, TypeVar

from .events import Document, Entries, Event, Failed, Finished, Listed, Partial

Result = TypeVar("Result")


class Job(ABC, Generic[Result]):
    """A pure function from the batches of one document to partial results.

    The job and its results must be picklable. Whoever starts the run merges the results.
    """

    def for_a_document(self) -> Self:
        """A job that keeps state from one batch to the next gives a fresh copy of itself."""
        return self

    @abstractmethod
    def result_of(self, batch: Listed) -> Result:
        """What stands in for a batch."""

    def last_result(self) -> Result | None:
        """What is known only once the document has ended."""
        return None

    def __call__(self, events: Iterator[Event]) -> Iterator[Event]:
        """The events, with a `Partial` in place of each batch of entries."""
        job, document = self, None
        for event in events:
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
