"""Chooses the delimiter of a CSV file from its first records."""

import re

from ..context import ReadSettings
from .csv_records import split
from .header import HeaderSearch, is_url_like
from .shape import DELIMITERS


class DelimiterSearch:
    """Gathers the first records, until they hold the header or the first URLs."""

    def __init__(self, settings: ReadSettings) -> None:
        self._most_cells = settings.limits.entry_elements
        #: The records that are not empty, by their line.
        self.records: dict[int, str] = {}
        # The search for the header sees each record split at every delimiter.
        self._search = HeaderSearch(settings)

    def add(self, record: str, line: int) -> bool:
        """Keep a record, and say whether there are enough to choose the delimiter."""
        unquoted = record.replace('"', "")
        if not unquoted.strip().strip(DELIMITERS + " "):
            return False
        self.records[line] = record
        cells = re.split(f"[{DELIMITERS}]", unquoted, maxsplit=self._most_cells)
        return self._search.add(cells, line)

    def result(self) -> str:
        """The delimiter that splits the header, or else one that sets the first URLs apart."""
        if self._search.named is None:
            delimiter = self._around_the_urls()
        else:
            _, line = self._search.rows[self._search.named]
            delimiter = self._of_the_header(self.records[line])
        # A single column is split at tabs, because its commas belong to the URLs.
        return delimiter or "\t"

    def _of_the_header(self, header: str) -> str | None:
        for delimiter in DELIMITERS:
            if delimiter in header and self._search.names_the_urls(split(header, delimiter)):
                return delimiter
        return None

    def _around_the_urls(self) -> str | None:
        records = list(self.records.values())
        for index, record in enumerate(records):
            usable = [d for d in DELIMITERS if any(map(is_url_like, split(record, d)))]
            if usable:
                return _likeliest(usable, records[index - 1] if index else "", records[index:])
        return _likeliest(list(DELIMITERS), "", records)


def _likeliest(delimiters: list[str], above: str, records: list[str]) -> str:
    """Prefer a delimiter that is also in the record above, then the one that splits the most."""

    def rank(delimiter: str) -> tuple[bool, int]:
        return delimiter in above, sum(len(split(record, delimiter)) > 1 for record in records)

    return max(delimiters, key=rank)
