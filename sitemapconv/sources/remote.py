"""Parses a download as it arrives. One that breaks and is fetched again repeats nothing."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import TypeVar

from msgspec.structs import replace

from ..model.diagnostics.catalogue import Diagnostic
from ..net.messages import Response, RestartedError
from ..parse.events import Document, Entries, Event, Reported, Started
from .reference import Reference

Key = TypeVar("Key")
_loc = attrgetter("loc")


def as_fetched(document: Document, download: Response) -> Document:
    """A document with what HTTP has said of its bytes."""
    return replace(
        document,
        address=document.address or download.body_url,
        is_served=True,
        is_fetched=True,
        charset=download.charset,
        is_compressed_in_transit="gzip" in str(download.body_headers.get("content-encoding")),
        # Gzip marks its own end.
        has_sure_end=download.has_sure_end or download.read(2) == b"\x1f\x8b",
    )


def parse_download(
    reference: Reference, parse: Callable[[Reference], Iterator[Event]]
) -> Iterator[Event]:
    """The events that follow `Started`, for a download whose first bytes have come."""
    download = reference.download
    assert download
    given, reported = array("q"), Counter[tuple[str, str]]()
    while True:
        old_entries, old_diagnostics = Counter(given), reported.copy()
        download.ready(2).result()
        document = as_fetched(reference.document, download)
        try:
            for event in parse(replace(reference, document=document, chunks=download.chunks())):
                if isinstance(event, Entries):
                    if old_entries:
                        event = event.only(_new(old_entries, hash(e.loc)) for e in event.entries)
                    given.extend(map(hash, map(_loc, event.entries)))
                elif isinstance(event, Reported):
                    event = replace(event, diagnostics=_unsaid(event, old_diagnostics, reported))
                if not isinstance(event, Started):
                    yield event
            return
        except RestartedError:
            continue


def _new(old: Counter[Key], key: Key, count: int = 1) -> int:
    """How many of `count` cases are new. The others are taken off what was given before."""
    repeated = min(count, old[key])
    if repeated:
        old[key] -= repeated
    return count - repeated


def _unsaid(
    event: Reported, old: Counter[tuple[str, str]], reported: Counter[tuple[str, str]]
) -> list[Diagnostic]:
    unsaid = []
    for case in event.diagnostics:
        key = (case.code, case.detail if case.meaning.effect == "loss" else "")
        if count := _new(old, key, case.count):
            reported[key] += count
            unsaid.append(replace(case, count=count))
    return unsaid
