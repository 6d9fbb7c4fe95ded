"""Fills documents up to the protocol's limits."""

from collections.abc import Callable
from datetime import datetime

from ..formats.writer import ListWriter, Records
from ..model.errors import WriteError
from ..model.limits import MAX_NEWS
from .files import Output

_NEWS = "\n    <news:news>\n"


class Part:
    """One document of a set, and how full it is."""

    def __init__(self, output: Output, size: int) -> None:
        self.output = output
        self.size = size
        self.count = self.news = 0
        self.lastmod: datetime | None = None


class Splitter:
    """Writes entries to a part until the next would pass a limit, and then begins another."""

    def __init__(
        self,
        writer: ListWriter,
        max_urls: int,
        max_bytes: int,
        first: Output,
        another: Callable[[Output, str], Output],
    ) -> None:
        """`another` is given the full part's output and the limit that was reached."""
        self._writer = writer
        self._max_urls, self._max_bytes = max_urls, max_bytes
        self._another = another
        self.parts: list[Part] = []
        self._begin(first)

    def _begin(self, output: Output) -> None:
        output.write(self._writer.head)
        self.parts.append(Part(output, len(self._writer.head) + len(self._writer.tail)))

    def add(self, piece: Records) -> None:
        """Write a batch."""
        records, dates, has_news = piece
        part, text = self.parts[-1], "".join(records)
        data, news = text.encode(), text.count(_NEWS) if has_news else 0
        if part.count + len(records) > self._max_urls:
            limit = f"{self._max_urls:,} entries"
        elif part.size + len(data) > self._max_bytes:
            limit = f"{self._max_bytes:,} bytes"
        elif part.news + news > MAX_NEWS:
            limit = f"{MAX_NEWS:,} news entries"
        else:
            part.output.write(data)
            part.count += len(records)
            part.size += len(data)
            part.news += news
            part.lastmod = max(filter(None, (part.lastmod, *dates)), default=None)
            return
        if len(records) > 1:
            half = len(records) // 2
            self.add(Records(records[:half], dates[:half], has_news))
            self.add(Records(records[half:], dates[half:], has_news))
        elif not part.count:
            raise WriteError(
                f"a file with one entry takes {part.size + len(data):,} "
                f"bytes, over the limit of {limit}"
            )
        else:
            self._begin(self._another(part.output, limit))
            self.add(piece)
