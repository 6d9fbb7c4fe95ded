"""What all writers share."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import compress
from typing import Any, NamedTuple, cast

from ..model.diagnostics.report import Report
from ..model.entries import Entry, Extra, FeedInfo
from ..values.columns import Columns
from ..values.kinds import Complain
from .foreign import writable


class Writer:
    """Writes one document. Whole fields that its format lacks have been counted already."""

    #: What comes before the first entry.
    head = b""

    def __init__(self, report: Report) -> None:
        self.report = report

    def write(self, entries: list[Entry], columns: Columns) -> Any:
        """The written form of a batch, which is given both as entries and as columns."""
        raise NotImplementedError

    def add(self, written: Any) -> bytes:
        """The bytes to output for the next result of `write`. Most results are bytes already."""
        return cast(bytes, written)

    def end(self, feed: FeedInfo) -> Iterator[bytes]:
        """What comes after the last entry. Only then are a feed's own details certain."""
        return iter(())

    def complain(self, name: str) -> Complain:
        """A function that counts a changed or refused value of the field `name`."""
        return partial(self.report.losses.add, "value", name, 1)

    def made_up(self, name: str, how: str, count: int = 1) -> None:
        """Count a required value that the source lacked."""
        self.report.losses.add("made-up", name, count, how)

    def foreign(self, extras: Sequence[Extra], family: str, indent: str) -> str:
        """The foreign elements that came from this family of formats."""
        written = ""
        for extra in extras:
            if extra.family != family:
                continue
            if xml := writable(extra.xml, family):
                written += f"{indent}{xml}\n"
            else:
                self.complain(f"<{extra.name}>")("not a valid foreign element, left out")
        return written


class Records(NamedTuple):
    """The text of each entry of a batch, and its lastmod if any of them has one."""

    texts: Sequence[str]
    dates: Sequence[datetime | None]
    has_news: bool


class ListWriter(Writer):
    """A writer whose document is a head, one text for each entry, and a tail: it can be split."""

    tail = b""

    def records(self, entries: list[Entry], columns: Columns) -> Sequence[str]:
        """The text of each entry, or "" for one that cannot be written."""
        raise NotImplementedError

    def write(self, entries: list[Entry], columns: Columns) -> Records:
        texts = self.records(entries, columns)
        dates = columns.get("lastmod", ())
        if not all(texts):
            self.report.entries -= texts.count("")
            dates = list(compress(dates, texts))
            texts = list(filter(None, texts))
        return Records(texts, dates, "news" in columns)

    def add(self, written: Records) -> bytes:
        return "".join(written.texts).encode()

    def end(self, feed: FeedInfo) -> Iterator[bytes]:
        yield self.tail
