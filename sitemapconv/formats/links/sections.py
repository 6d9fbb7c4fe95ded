"""The base of the writers that group their links by section."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter

from ...diagnostics.report import Report
from ...model import Entry, FeedInfo
from ...values.columns import Columns, in_batches
from ...values.urls import encode_urls, split_origin
from ..feed.writer import FeedLikeWriter, words_of

_TOP_SECTION = "Pages"
# Dates, ids and the codes of languages say nothing of what a page is about.
_NO_SECTION = r"[\d_-]*|[a-z]{2}(?:[-_][A-Za-z]{2})?"
_CONTROLS = r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"


class SectionWriter(FeedLikeWriter):
    """A page's section is its category, or else its first folder. Lines wait on disk."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._lines = sqlite3.connect("", check_same_thread=False)
        self._lines.execute("CREATE TABLE lines (section, line)")
        self._sections: dict[str, int] = {}

    def line(self, entry: Entry, url: str, title: str, note: str) -> str:
        """The text for one page. `url` is percent-encoded, and the rest is one line each."""
        raise NotImplementedError

    def around_section(self, name: str) -> tuple[str, str]:
        """The text before and after a section's lines."""
        raise NotImplementedError

    def around(self, feed: FeedInfo) -> tuple[str, str]:
        """The text before and after all sections. `feed` has a title."""
        raise NotImplementedError

    def one_line(self, field: str, text: str | None) -> str:
        """Text without line breaks or control characters."""
        line = " ".join(re.sub(_CONTROLS, " ", text or "").split())
        if line != (text or ""):
            self.complain(field)("line breaks, runs of spaces and control characters were removed")
        return line

    def write(self, entries: list[Entry], columns: Columns) -> bytes:
        self.first_url = self.first_url or entries[0].loc
        rows = []
        for entry, url in zip(entries, encode_urls(columns["loc"])):
            title = self.one_line("title", self.plain(entry, "title") or self.title(entry))
            note = self.one_line("summary", self.plain(entry, "summary"))
            number = self._sections.setdefault(self._section(entry), len(self._sections))
            rows.append((number, self.line(entry, url, title or url, note)))
        self._lines.executemany("INSERT INTO lines VALUES (?, ?)", rows)
        return b""

    def _section(self, entry: Entry) -> str:
        if len(entry.categories) > 1:
            self.complain("categories")("only the first is kept, as the page's section")
        if name := self.one_line("categories", entry.categories[0] if entry.categories else ""):
            return name
        folders = re.split("[?#]", split_origin(entry.loc)[1])[0].strip("/").split("/")[:-1]
        named = (folder for folder in folders if not re.fullmatch(_NO_SECTION, folder))
        return self.one_line("categories", words_of(next(named, ""))) or _TOP_SECTION

    def end(self, feed: FeedInfo) -> Iterator[bytes]:
        head, tail = self.around(self.titled(feed))
        yield head.encode()
        names = list(self._sections)
        with closing(self._lines) as lines:
            rows = lines.execute("SELECT * FROM lines ORDER BY section, rowid")
            for number, section in groupby(rows, itemgetter(0)):
                before, after = self.around_section(names[number])
                yield before.encode()
                yield from ("".join(line for _, line in b).encode() for b in in_batches(section))
                yield after.encode()
        yield tail.encode()
