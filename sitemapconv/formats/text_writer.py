"""Plain text: one percent-encoded URL a line."""

from collections.abc import Sequence

from ..model import Columns, Entry
from ..values.urls import encode_urls
from .writer import ListWriter


class TextWriter(ListWriter):
    """Writes the URLs alone."""

    def records(self, entries: list[Entry], columns: Columns) -> Sequence[str]:
        return [url + "\n" for url in encode_urls(columns["loc"])]
