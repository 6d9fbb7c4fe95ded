"""The findings of an earlier run, and which of them this run has again."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

import msgspec

from ...model.diagnostics.catalogue import CATALOGUE, Diagnostic
from ...model.errors import FormatError, SitemapError
from ...model.wording import printable
from ...values.streams import file_chunks
from ...values.urls import document_key, is_absolute, normalise
from .finding import Finding, Since, beside_its_url, severity_of

if TYPE_CHECKING:
    from ...formats.table.plain import Table

# Every release has written these columns.
_COLUMNS = {"severity", "code", "url", "message", "source"}
_ELEMENT = re.compile(r"<[\w:.-]+>")
_ELEMENT_OR_VALUE = re.compile(rf"{_ELEMENT.pattern}|(?<!\w)'.*?'(?!\w)|https?://\S+")
_FAILURES = ("link-broken", "page-status", "page-unchecked")

_Identity = tuple[str, ...]


class Baseline:
    """Each earlier finding matches at most one of this run, so a second one like it is new."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._unmatched: dict[_Identity, list[Finding]] = {}
        #: The files and URLs that the earlier findings are in.
        self.sources: set[str] = set()
        for old in _findings_in(os.fspath(path)):
            identity = _identity(old.severity, old.code, old.url, old.source, old.message)
            self._unmatched.setdefault(identity, []).append(old)
            self.sources.add(old.source or "")
        #: The pages that failed in the earlier run. A 500 from one of them is no outage.
        self.broken_pages = frozenset(
            document_key(old.url) for old in self.unmatched() if old.url and old.code in _FAILURES
        )

    def since(self, case: Diagnostic) -> Since:
        """Whether a finding of this run is new. Ask once for each."""
        identity = _identity(severity_of(case), case.code, case.url, case.source, case.message)
        if earlier := self._unmatched.get(identity):
            earlier.pop()
            return "known"
        return "new"

    def unmatched(self) -> Iterator[Finding]:
        """The earlier findings that this run does not have."""
        return chain.from_iterable(self._unmatched.values())


def file_key(source: str | None) -> str:
    """A fetched file is known by its URL, and another by its name, since builds change folders."""
    source = source or ""
    return source if is_absolute(source) else re.split(r"[/\\]", source)[-1]


def _identity(
    severity: str, code: str, url: str | None, source: str | None, message: str
) -> _Identity:
    """What stays the same while a fault lasts: its code, its page or file, and its subject.

    Lines shift, pages move from one sitemap to another, and a release may reword a message. So of
    a message only the elements and values count that it quotes from the document.
    """
    meaning = CATALOGUE.get(code)
    is_about_a_page = url and not (meaning and meaning.is_for_a_file)
    place = normalise(printable(url)) if url and is_about_a_page else file_key(source)
    subjects = _ELEMENT if meaning and meaning.varies else _ELEMENT_OR_VALUE
    return severity, code, place, *subjects.findall(beside_its_url(message, url))


def _findings_in(path: str) -> list[Finding]:
    """The rows of a file that `validate` wrote, which may have been saved again since."""
    from ...parse.tables import read_tables

    data = b"".join(file_chunks(path))
    if not data.strip():
        return []  # JSON Lines has no header, so this is what a run without findings writes.
    try:
        tables = read_tables(data, urls_in_a_row=0, fits=_is_header)
        with_findings = [t for t in tables if any(_is_header(cells) for cells, _ in t.rows)]
        if not with_findings and any(table.rows for table in tables):
            raise FormatError("it lacks the columns " + ", ".join(sorted(_COLUMNS)))
        return list(_rows_of(with_findings[0])) if with_findings else []
    except SitemapError as error:
        wanted = "a baseline must be the findings of validate as jsonl, csv or xlsx"
        raise FormatError(f"{wanted}, but {error.reason}", path, error.line) from error


def _headings(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _is_header(cells: list[str]) -> bool:
    return _COLUMNS.issubset(_headings(cells))


def _rows_of(table: "Table") -> Iterator[Finding]:
    rows = iter(table.rows)
    headings = next(_headings(cells) for cells, _ in rows if _is_header(cells))
    for cells, line in rows:
        values = {name: cell.strip() for name, cell in zip(headings, cells) if cell.strip()}
        for name in ("severity", "code"):
            values[name] = values.get(name, "").lower()
        values.pop("since", None)  # It compares that run with a still earlier one.
        row = {"source": None, "line": None, "fix": ""} | values
        try:
            yield msgspec.convert(row, Finding, strict=False)
        except msgspec.ValidationError as error:
            raise FormatError(f"this row is no finding: {error}", line=line) from None
