"""Keeps a changed document's pages aside, in the table `staged`, until its whole site is read."""

from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import repeat
from sqlite3 import Connection

from ...formats.table.json_text import encode_columns
from ...model.diagnostics.report import Report
from ...model.entries import Entry
from ...model.errors import FormatError, SitemapError
from ...parse.events import Children, Document, Entries, Event, Failed, Reported
from ...values.columns import to_columns
from ...values.generated_dates import GeneratedDate
from ...values.urls import normalise_all, without_credentials
from .state import IS_LISTED, SitemapRow

_LACKING = f"""FROM pages WHERE sitemap = :id AND {IS_LISTED}
    AND url NOT IN (SELECT url FROM staged WHERE sitemap = :id)"""


class Staging:
    """One reading of one document."""

    def __init__(self, database: Connection, row: SitemapRow, most_children: int) -> None:
        self._database = database
        self._row = row
        self._most_children = most_children
        self._children: list[str] = []
        self._dates = GeneratedDate(read_at=datetime.now(UTC))
        self._pages = self._articles = self._skipped = 0
        self.document = Document()
        #: Why the document was not read to its end.
        self.error: SitemapError | None = None

    def read(self, events: Iterable[Event], report: Report) -> None:
        """Stage the pages among the events of the document."""
        for event in events:
            self.document = event.document
            if isinstance(event, Entries | Children):
                self._add(event.entries)
            elif isinstance(event, Reported):
                cases = [case for case in event.diagnostics if case.meaning.effect != "unread"]
                self._skipped += sum(c.count for c in cases if c.meaning.effect == "skipped")
                report.record(*cases)
            elif isinstance(event, Failed):
                self.error = event.error
        if not self.error and self.document.unread:
            self.error = FormatError(self.document.unread)

    def finish(self) -> None:
        """Stage the known pages that may be in a part that was lost, and update the row."""
        row = self._row
        if self._pages:
            row.is_rolling = self.document.format.is_feed or self._articles * 2 > self._pages
        row.format = self.document.format.name
        row.pages = self._pages + self._keep_lacking_pages()
        row.children = "\n".join(dict.fromkeys(self._children + self._lacking_children()))
        # A part of a document does not show that the skipped entries have been repaired.
        row.skipped = max(self._skipped, row.skipped) if self.error else self._skipped

    @property
    def stamp(self) -> datetime | None:
        """The date that a generator gave to the pages, if it gave them all the same."""
        return self._dates.stamp_of(self._row.url)

    def _add(self, entries: list[Entry]) -> None:
        self._children += (without_credentials(e.loc) for e in entries if e.kind != "page")
        del self._children[self._most_children :]
        pages = [entry for entry in entries if entry.kind == "page"]
        if pages:
            self._insert(pages)
            self._dates.add([page.lastmod for page in pages if page.lastmod])
            self._pages += len(pages)
            self._articles += sum(1 for page in pages if page.news)

    def _insert(self, pages: list[Entry]) -> None:
        columns = to_columns(pages)
        columns.pop("source", None)
        urls = normalise_all(columns["loc"])
        # Most pages spell their URL in the normal way, and then it is not stored twice.
        columns["loc"] = ["" if loc == url else loc for loc, url in zip(columns["loc"], urls)]
        lines = encode_columns(columns).replace(b'{"loc":"",', b"{").replace(b'{"loc":""}', b"{}")
        rows = zip(repeat(self._row.id), urls, lines.decode().split("\n"))
        self._database.executemany("INSERT INTO staged VALUES (?, ?, ?, NULL)", rows)

    def _keep_lacking_pages(self) -> int:
        """Stage the known pages that the document lacks but may still have, and count them."""
        if self._skipped > self._row.skipped:
            return self._keep(f"'skipped' {_LACKING}")
        if self.error:
            return self._keep(f"status {_LACKING}")
        if not self._skipped:
            return 0
        # The pages that went when entries were first skipped stay for as long as those may be them.
        suspects = f"{_LACKING} AND status = 'skipped'"
        counting = self._database.execute(f"SELECT count(*) {suspects}", {"id": self._row.id})
        if self._skipped == self._row.skipped or counting.fetchone()[0] <= self._skipped:
            return self._keep(f"status {suspects}")
        return 0

    def _keep(self, status_and_source: str) -> int:
        query = f"INSERT INTO staged SELECT sitemap, url, entry, {status_and_source}"
        return self._database.execute(query, {"id": self._row.id}).rowcount

    def _lacking_children(self) -> list[str]:
        """The known children that an index lacks but may still have."""
        listed = set(self._children)
        lacking = [url for url in self._row.child_urls if url not in listed]
        if self.error or self._skipped > self._row.skipped or len(lacking) <= self._skipped:
            return lacking
        return []
