"""CSV that Excel opens correctly: UTF-8 with a byte order mark, CRLF, and no formulas."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

from ...model.entries import Entry, FeedInfo
from ...values.columns import Columns, convert_present
from ...values.dates import format_w3c_all
from ...values.fields import DATE_FIELDS
from ..writer import Writer
from .cells import COLUMNS, JSON_FIELDS, guard, json_cell
from .rows import unread_rows

BOM = "\ufeff".encode()
_EXCEL_CELL = 32_767
_EXCEL_ROWS = 1_048_575
_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"


def encode_table(rows: Iterable[Iterable[object]]) -> bytes:
    """Rows whose text has been guarded, as CSV."""
    out = io.StringIO()
    rows = list(map(tuple, rows))  # The cells may be needed twice.
    csv.writer(out).writerows(rows)
    text = out.getvalue()
    # Some spreadsheets also split at semicolons or tabs, so cells that hold those are quoted too.
    if ";" in text or "\t" in text:
        text = "".join(",".join(map(_quoted, row)) + "\r\n" for row in rows)
    return text.encode()


def _quoted(cell: object) -> str:
    text = "" if cell is None else str(cell)
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


class CsvWriter(Writer):
    """Writes one row an entry, with the same columns whatever the entries hold."""

    head = BOM + ",".join(COLUMNS).encode() + b"\r\n"

    def write(self, entries: list[Entry], columns: Columns) -> bytes:
        size = len(entries)
        cells = [
            self._cells(name, columns[name]) if name in columns else repeat("", size)
            for name in COLUMNS
        ]
        return encode_table(zip(*cells))

    def _cells(self, name: str, values: Sequence[Any]) -> Sequence[Any]:
        if name in ("loc", "priority", "kind", "changefreq"):  # These can never be formulas.
            return values
        if name in DATE_FIELDS:
            return convert_present(format_w3c_all, values) or ()
        if name in JSON_FIELDS:
            cells = list(map(json_cell, values))
        else:
            clean = {text: self._text(name, text) for text in set(values) if text}
            cells = list(map(clean.get, values, repeat("")))
        if max(map(len, cells)) > _EXCEL_CELL:
            limit = f"the {_EXCEL_CELL:,} characters that Excel shows"
            note = f"some {name} cells are longer than {limit}"
            if note not in self.report.notes:
                self.report.notes.append(note)
        return cells

    def _text(self, name: str, text: str) -> str:
        if not text.isprintable() and re.search(_CONTROLS, text):
            self.complain(name)("carriage returns and other control characters were removed")
            text = re.sub(_CONTROLS, "", re.sub(r"\r\n?", "\n", text)).strip()
        return guard(text)

    def end(self, feed: FeedInfo) -> Iterator[bytes]:
        if self.report.entries > _EXCEL_ROWS:
            self.report.notes.append(f"Excel shows only the first {_EXCEL_ROWS:,} rows")
        for row in unread_rows(self.report):
            yield encode_table([[self._text(name, row.get(name, "")) for name in COLUMNS]])
