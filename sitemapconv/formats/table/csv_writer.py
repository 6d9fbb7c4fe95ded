"""CSV that Excel opens correctly: UTF-8 with a byte order mark, CRLF, and no formulas."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

from msgspec import json

from ...model import Columns, Entry
from ...values.dates import format_w3c_all
from ..writer import Writer
from .cells import COLUMNS, JSON_FIELDS, guard
from .jsonl_writer import inert, with_days

BOM = "\ufeff".encode()
_EXCEL_CELL = 32_767
_EXCEL_ROWS = 1_048_575
_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"


def encode_table(rows: Iterable[Iterable[object]]) -> bytes:
    """Rows whose text has been guarded, as CSV."""
    out = io.StringIO()
    # Some spreadsheets also split at semicolons or tabs, so cells that hold those are quoted too.
    rows = list(rows)
    csv.writer(out).writerows(rows)
    text = out.getvalue()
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
        if name in (
            "loc",
            "priority",
            "kind",
            "changefreq",
        ):  # Checked already, and never formulas.
            return values
        if name in ("lastmod", "published"):
            texts = iter(format_w3c_all(list(filter(None, values))))
            return [value and next(texts) for value in values]
        if name in JSON_FIELDS:
            cells = [inert(json.encode(with_days(v))).decode() if v else "" for v in values]
        else:
            clean = {text: self._text(name, text) for text in set(values) if text}
            cells = list(map(clean.get, values, repeat("")))
        if max(map(len, cells)) > _EXCEL_CELL:
            note = (
                f"some {name} cells are longer than the {_EXCEL_CELL:,} characters that Excel shows"
            )
            self.report.notes += [note] * (note not in self.report.notes)
        return cells

    def _text(self, name: str, text: str) -> str:
        if not text.isprintable() and re.search(_CONTROLS, text):
            self.complain(name)("carriage returns and other control characters were removed")
            text = re.sub(_CONTROLS, "", re.sub(r"\r\n?", "\n", text)).strip()
        return guard(text)

    def end(self) -> Iterator[bytes]:
        if self.report.entries > _EXCEL_ROWS:
            self.report.notes.append(f"Excel shows only the first {_EXCEL_ROWS:,} rows")
        for source, error in self.report.unread.items():
            row = {"kind": "unread", "source": self._text("source", source), "error": guard(error)}
            yield encode_table([[row.get(name) for name in COLUMNS]])
