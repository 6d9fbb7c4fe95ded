"""The base of the writers that group their links by section."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from ...model.diagnostics.report import Report
from ...model.entries import Entry, FeedInfo
from ...values.columns import Columns, convert_present
from ...values.urls import encode_urls
from ..feed.writer import FeedLikeWriter, paths_and_queries, words_of

_TOP_SECTION = "Pages"
# Dates, ids and the codes of languages say nothing of what a page is about.
_NO_SECTION = r"[\d_-]*|[a-z]{2}(?:[-_][A-Za-z]{2})?"
_CONTROLS = r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"


@lru_cache(maxsize=1024)
def _section_of(folders: str) -> str:
    named = (folder for folder in folders.split("/") if not re.fullmatch(_NO_SECTION, folder))
    return words_of([next(named, "")])[0]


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
        if not text:
            return ""
        line = " ".join((text if text.isprintable() else re.sub(_CONTROLS, " ", text)).split())
        if line != text:
            self.complain(field)("line breaks, runs of spaces and control characters were removed")
        return line

    def write(self, entries: list[Entry], columns: Columns) -> bytes:
        self.first_url = self.first_url or entries[0].loc
        given = [self.plain(entry, "title") if entry.title else None for entry in entries]
        untitled = [None if title else entry for entry, title in zip(entries, given)]
        made = convert_present(lambda some: self.titles(some, columns), untitled) or ()
        urls, paths = encode_urls(columns["loc"]), paths_and_queries(columns["loc"])[0]
        sections: dict[str, list[str]] = {}
        for entry, url, path, own, other in zip(entries, urls, paths, given, made):
            title = self.one_line("title", own or other)
            note = self.one_line("summary", self.plain(entry, "summary")) if entry.summary else ""
            line = self.line(entry, url, title or url, note)
            sections.setdefault(self._section(entry, path), []).append(line)
        rows = [
            (self._sections.setdefault(name, len(self._sections)), "".join(lines))
            for name, lines in sections.items()
        ]
        self._lines.executemany("INSERT INTO lines VALUES (?, ?)", rows)
        return b""

    def _section(self, entry: Entry, path: str) -> str:
        if len(entry.categories) > 1:
            self.complain("categories")("only the first is kept, as the page's section")
        if entry.categories and (name := self.one_line("categories", entry.categories[0])):
            return name
        name = _section_of(path.strip("/").rpartition("/")[0])
        return self.one_line("categories", name) or _TOP_SECTION

    def end(self, feed: FeedInfo) -> Iterator[bytes]:
        head, tail = self.around(self.titled(feed))
        yield head.encode()
        names = list(self._sections)
        with closing(self._lines) as lines:
            rows = lines.execute("SELECT * FROM lines ORDER BY section, rowid")
            for number, section in groupby(rows, itemgetter(0)):
                before, after = self.around_section(names[number])
                yield before.encode()
                yield from (text.encode() for _, text in section)
                yield after.encode()
        yield tail.encode()
