"""The base of the writers that group their links by section."""

import re
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from urllib.parse import quote

from ...model.diagnostics.report import Report
from ...model.entries import Entry, FeedInfo
from ...values.columns import Columns, convert_present
from ...values.paths import top_sections
from ...values.spool import TemporaryDatabase
from ...values.urls import encode_urls, normalise_all
from ..feed.writer import FeedLikeWriter, words_of

_TOP_SECTION = "Pages"
_CONTROLS = r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"


@lru_cache(maxsize=1024)
def _heading_of(section: str) -> str:
    """The heading for a folder: /cold-brew/ becomes Cold brew."""
    return words_of([quote(section.strip("/"), errors="replace")])[0]


class SectionWriter(FeedLikeWriter):
    """Groups pages by their category, or else by their first folder.

    Entries come in any order, so their lines are kept in a temporary database until the end.
    """

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._lines = TemporaryDatabase()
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
        urls = encode_urls(columns["loc"])
        folders = top_sections(normalise_all(columns["loc"]))
        sections: dict[str, list[str]] = {}
        for entry, url, folder, own, other in zip(entries, urls, folders, given, made):
            title = self.one_line("title", own or other)
            note = self.one_line("summary", self.plain(entry, "summary")) if entry.summary else ""
            line = self.line(entry, url, title or url, note)
            sections.setdefault(self._section(entry, folder), []).append(line)
        rows = [
            (self._sections.setdefault(name, len(self._sections)), "".join(lines))
            for name, lines in sections.items()
        ]
        self._lines.executemany("INSERT INTO lines VALUES (?, ?)", rows)
        return b""

    def _section(self, entry: Entry, folder: str) -> str:
        if len(entry.categories) > 1:
            self.complain("categories")("only the first is kept, as the page's section")
        if entry.categories and (name := self.one_line("categories", entry.categories[0])):
            return name
        return self.one_line("categories", _heading_of(folder)) or _TOP_SECTION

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
