"""A filter that needs only one batch at a time, and the events by which it reports."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ..model.diagnostics.catalogue import Diagnostic
from ..parse.events import Entries, Event, Listed


class Counted(Event, frozen=True):
    """What the step with this keyword counted in one batch."""

    keyword: str
    counts: Counter[Any]


class Lost(Event, frozen=True):
    """What a step removed from one batch, although the user did not name it."""

    losses: Sequence[Diagnostic]


class Step(ABC):
    """A stateless filter. Any thread or worker may apply it, and its work may be discarded.

    Its counts and losses therefore travel with the entries, as `Counted` and `Lost` events.
    """

    #: The option that asks for it.
    keyword: str
    #: The kinds of batch that it acts on.
    takes: tuple[type[Listed], ...] = (Entries,)
    #: The user's own code is called only on the user's thread.
    calls_user_code = False

    @abstractmethod
    def apply(self, batch: Listed) -> Iterator[Event]:
        """The events that take the place of a batch."""

    def notes(self, counts: Counter[Any], saw_all: bool) -> list[str]:
        """The report's notes for the summed counts. `saw_all` is false if the run ended early."""
        return []


def through(steps: Sequence[Step], events: Iterator[Event]) -> Iterator[Event]:
    """The events after some steps, without the batches that end up empty."""
    for step in steps:
        events = _through_one(step, events)
    return events


def _through_one(step: Step, events: Iterator[Event]) -> Iterator[Event]:
    for event in events:
        if not isinstance(event, step.takes):
            yield event
            continue
        for result in step.apply(event):
            if not isinstance(result, Listed) or result.entries:
                yield result
