"""Any table as plain rows of cells."""

import gzip
import io
import json
import zipfile

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from sitemapconv import FormatError, LimitError
from sitemapconv.parse.tables import read_tables

ROWS = [["Old", "New", "Note"], ["/a", "/b", "Café, déjà vu"], ["/c", "/d", "x"]]
TEXT = 'Old,New,Note\r\n/a,/b,"Café, déjà vu"\r\n/c,/d,x\r\n'


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def as_workbook():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def as_parquet():
    columns = {name: cells for name, *cells in zip(*ROWS)}
    parquet.write_table(pyarrow.table(columns), out := io.BytesIO())
    return out.getvalue()


SAVED = {
    "plain": TEXT.encode,
    "bom": lambda: TEXT.encode("utf-8-sig"),
    "utf-16": lambda: TEXT.encode("utf-16"),
    "windows-1252": lambda: TEXT.encode("cp1252"),
    "semicolons": lambda: "\n".join(map(";".join, ROWS)).encode(),
    "tabs-and-empty-rows": lambda: "\r\t\t\r".join(map("\t".join, ROWS)).encode(),
    "gzip": lambda: gzip.compress(TEXT.encode()),
    "zip": lambda: zipped({"a.csv": TEXT.encode("utf-16"), "__MACOSX/._a.csv": b"\0\5"}),
    "xlsx": as_workbook,
    "parquet": as_parquet,
    "jsonl": lambda: "\n".join(json.dumps(dict(zip(ROWS[0], row))) for row in ROWS[1:]).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_to_save_a_table_gives_the_same_rows(form):
    (table,) = read_tables(SAVED[form]())
    assert [cells for cells, _ in table.rows] == ROWS


def test_rows_have_their_lines_and_tables_their_names():
    files = {"Queries.csv": "Query;Clicks\nbeans;3", "Pages.csv": 'url,x\n\n/a,"1\n2"\n/b,\'=1'}
    queries, pages = read_tables(zipped(files))
    assert (queries.name, queries.rows[1]) == ("Queries.csv", (["beans", "3"], 2))
    assert pages.rows[1:] == [(["/a", "1\n2"], 3), (["/b", "=1"], 5)]


def test_the_callers_test_of_a_row_chooses_the_delimiter():
    def has_two_paths(cells):
        return sum(cell.startswith("/") for cell in cells) == 2

    for text in b"/a;1,/b", b"/a;1   /b":
        assert read_tables(text, fits=has_two_paths)[0].rows == [(["/a;1", "/b"], 1)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'old,new\n/a,"/b\n/c,/d\n', "never closed"),
        (gzip.compress(TEXT.encode())[:-12], "ends early"),
        (zipped({"a.csv": TEXT})[:-30], "cut off"),
        (zipped({"a.pdf": TEXT}), "no xlsx or CSV"),
    ],
    ids=["quote", "gzip", "zip", "no-table"],
)
def test_a_table_that_cannot_be_read_whole_is_an_error(data, cause):
    with pytest.raises(FormatError, match=cause):
        read_tables(data)


def test_an_archive_that_expands_without_bound_is_refused():
    with pytest.raises(LimitError, match="gzip_ratio"):
        read_tables(zipped({"a.csv": b"\n" * (2**26 + 1)}))
