"""xlsx, Parquet and data frames."""

import io
import re
import sys
import zipfile
from datetime import UTC, date, datetime

import duckdb
import openpyxl
import polars
import pyarrow
import pytest
import xlsxwriter
from helpers import DATA, SAMPLES, E, Read, converted, index, pages, read_every_way, run, written
from pyarrow import parquet

import sitemapconv
from sitemapconv import Entry
from sitemapconv.formats.table.workbook import Workbook
from sitemapconv.parse.tables import read_tables

BINARY = ["xlsx", "parquet"]


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def with_sheet(data, change):
    """A workbook in which the XML of the first sheet has been changed."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "sheet1" in name else old.read(name))
    return out.getvalue()


def parquet_file(**columns):
    parquet.write_table(pyarrow.table(columns), out := io.BytesIO(), compression="zstd")
    return out.getvalue()


@pytest.mark.parametrize("format", BINARY)
def test_stored_files_and_samples_open_whole(format):
    stored, first = (Read(DATA / "stored" / name) for name in (f"2.0.0.{format}", "1.0.0.jsonl"))
    assert repr(stored.entries) == repr(first.entries)
    assert list(stored.reader.report.unread) == list(first.reader.report.unread) != []
    sample = read_every_way((SAMPLES / f"pages.{format}").read_bytes())
    assert sample.reader.format == format and not sample.codes
    assert not sitemapconv.diff(sample.entries, SAMPLES / "sitemap.xml")


@pytest.mark.parametrize("format", BINARY)
def test_an_empty_a_gzipped_and_a_damaged_file(format):
    assert Read(written([], format)[0]).entries == []
    assert Read(written([E], format, gzip=True)[0]).locs == [E]
    with pytest.raises(sitemapconv.FormatError, match="damaged"):
        Read(written([E], format)[0][:-30])


def test_excel_gets_real_dates_a_frozen_header_filters_and_no_formula():
    entry = Entry(E, lastmod="2024-05-01T09:30:00+02:00", title="=1+1", summary="'=quoted")
    data = written([entry], "xlsx")[0]
    sheet = openpyxl.load_workbook(io.BytesIO(data)).active
    cells = {head.value: cell for head, cell in zip(*sheet.rows)}
    assert cells["lastmod"].value == datetime(2024, 5, 1, 9, 30)
    assert cells["lastmod"].number_format == "yyyy-mm-dd hh:mm:ss"
    assert (cells["title"].value, cells["title"].data_type) == ("=1+1", "s")
    assert sheet.freeze_panes == "A2" and sheet.auto_filter.ref.startswith("A1:")
    assert (Read(data).entries[0].title, Read(data).entries[0].summary) == ("=1+1", "'=quoted")


def test_a_day_is_shown_without_a_time():
    data = written([Entry(E, lastmod="2024-05-01")], "xlsx")[0]
    assert openpyxl.load_workbook(io.BytesIO(data)).active["B2"].number_format == "yyyy-mm-dd"


def test_a_date_that_a_person_changes_counts():
    book = openpyxl.load_workbook(SAMPLES / "pages.xlsx")
    book.active["B2"] = date(2025, 1, 2)
    book.save(out := io.BytesIO())
    edited, sample = Read(out.getvalue()).entries, Read(SAMPLES / "pages.xlsx").entries
    assert edited[0].lastmod == datetime(2025, 1, 2, tzinfo=UTC)
    assert repr(edited[1:]) == repr(sample[1:])


def test_excels_limits_are_errors_that_keep_the_old_file(folder, monkeypatch):
    monkeypatch.setattr("sitemapconv.formats.table.workbook.MOST_ROWS", 2)
    sitemapconv.write([f"{E}/a", f"{E}/b"], "a.xlsx")
    for entries, limit in ([E] * 3, "2 rows"), ([Entry(E, content="x" * 32_768)], "32,767"):
        with pytest.raises(sitemapconv.WriteError, match=limit):
            sitemapconv.write(entries, "a.xlsx")
    assert Read("a.xlsx").paths == ["a", "b"]


def test_an_emoji_counts_as_two_characters_of_a_cell():
    fitting = Entry(E, content="😀" * 16_383 + "x")
    assert Read(written([fitting], "xlsx")[0]).entries == [fitting]
    with pytest.raises(sitemapconv.WriteError, match="an emoji counts as two"):
        written([Entry(E, content="😀" * 16_384)], "xlsx")


def test_every_kind_of_cell_is_read_back_by_both_libraries():
    texts = ["a&b<c>]]>", " padded ", "two\r\nlines\t.", "=1+1", "😀", "\xa0é"]
    others = [3, 0, 0.1, 1e-20, True, datetime(2024, 5, 1, 9, 30, 15), None, "end"]
    escaped = ["a\x0bb", "_x0041_", "_x0041_x0042_", "_x0041\x01"]
    book = Workbook()
    for name, cells in {"Texts": texts, "Others": others, "Escaped": escaped, "None": []}.items():
        book.add_sheet(name, ["cell"])
        for cell in cells:
            book.add_rows([[cell]])
    data = b"".join(book.chunks())
    sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
    for name, cells in {"Texts": texts, "Others": others, "None": []}.items():
        assert [cell for (cell,) in sheets[name].values] == ["cell", *cells]
    ours = {table.name: [cells[0] for cells, _ in table.rows[1:]] for table in read_tables(data)}
    assert (ours["Texts"], ours["Escaped"]) == (texts, escaped)


@pytest.mark.parametrize(
    "lastmod", ["1850-01-02", "1850-01-02T03:04:05+01:00", "2024-05-01T23:59:59.999999-08:00"]
)
def test_any_date_is_read_back_exactly_from_a_workbook(lastmod):
    entries = Read(written([Entry(E, lastmod=lastmod)], "jsonl")[0]).entries
    assert repr(Read(written(entries, "xlsx")[0]).entries) == repr(entries)


def test_a_persons_workbook_is_read_as_csv_is():
    rows = [["Crawl of May"], [], [None, "Page URL", "Last modified", "Words"]]
    rows += [[None, f"{E}/a", date(2024, 5, 1), 3], [None, f" {E}/b ", datetime(2024, 5, 2, 8), 4]]
    read = Read(workbook(Notes=[["Read me"]], Pages=rows))
    assert read.paths == ["a", "b"] and read.complete
    assert read.losses == {"column 'Words'": 2, "sheet 'Notes'": 1}
    assert [sitemapconv.is_date_only(entry.lastmod) for entry in read.entries] == [True, False]
    assert [p.line for p in read.problems if p.code == "date-no-zone"] == [5]


def test_cells_that_only_have_a_style_do_not_count_against_the_limits():
    styled = b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
    data = with_sheet(workbook(A=[["url"], [E]]), lambda xml: xml.replace(b"</sheetData>", styled))
    assert Read(data).locs == [E]


def test_our_workbook_may_be_moved_down_and_its_headings_respelled():
    book = openpyxl.load_workbook(SAMPLES / "pages.xlsx")
    for cell in book.active[1]:
        cell.value = cell.value.replace("_", " ").title()
    book.active.insert_rows(0, 2)
    book.save(out := io.BytesIO())
    assert repr(Read(out.getvalue()).entries) == repr(Read(SAMPLES / "pages.xlsx").entries)


def test_every_sheet_of_urls_is_read():
    read = Read(workbook(A=[["url"], [f"{E}/a"]], B=[["x", "Address"], [1, f"{E}/b"]], C=[]))
    assert read.paths == ["a", "b"] and read.complete


@pytest.mark.parametrize("above", [[], ["A note"]], ids=["empty-rows", "notes"])
@pytest.mark.parametrize("header", ["URL", "Seite"])
@pytest.mark.parametrize("row", [150, 3000])
def test_a_header_far_down_is_found(above, header, row):
    rows = [*[above] * (row - 1), [header, "Clicks"], *([f"{E}/{n}", 1] for n in "bcd")]
    read = Read(workbook(A=[["url"], [f"{E}/a"]], B=rows))
    assert (read.paths, read.complete) == (list("abcd"), True)
    text = "\n".join(",".join(map(str, cells)) for cells in rows)
    assert Read(text.encode()).paths == list("bcd")


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_named(state):
    data = workbook(Now=[["url"], [f"{E}/a"]], Drafts=[["url"], [f"{E}/b"]])
    book = openpyxl.load_workbook(io.BytesIO(data))
    book["Drafts"].sheet_state = state
    book.save(out := io.BytesIO())
    read = Read(out.getvalue())
    assert (read.paths, read.codes) == (["a", "b"], {"sheet-hidden"})
    assert "'Drafts'" in read.problems[0].message


SEARCH_CONSOLE = {
    "Queries": [["Top queries", "Clicks"], ["address", 3], ["beans", 2], ["www.example.com", 1]],
    "Pages": [["Häufigste Seiten", "Clicks"], [f"{E}/ä", 3], [f"{E}/b", 1]],
    "Filters": [["Filter", "Value"], ["Search type", "Web"], ["Page", f"{E}/filtered"]],
}


def zip_of_csv(tables, delimiter=",", encoding="utf-8", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        for name, rows in tables.items():
            text = "\r\n".join(delimiter.join(map(str, row)) for row in rows)
            archive.writestr(f"export/{name}.csv", text.encode(encoding))
            archive.writestr(f"__MACOSX/export/._{name}.csv", b"\0\5\x16\7")
    return out.getvalue()


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), ("\t", "utf-16")])
def test_the_table_of_pages_is_found_in_a_zip_of_csv_files(delimiter, encoding):
    read = read_every_way(zip_of_csv(SEARCH_CONSOLE, delimiter, encoding))
    assert (read.paths, read.codes, read.reader.format) == (["ä", "b"], set(), "csv")
    assert "file 'export/Filters.csv'" in read.losses
    assert Read(workbook(**SEARCH_CONSOLE)).paths == read.paths


def test_a_zip_whose_file_has_lost_its_name_is_damaged():
    data = zip_of_csv({"A": [["url"], [f"{E}/a"]], "B": [["url"], [f"{E}/b"]]})
    with pytest.raises(sitemapconv.FormatError, match="a file in it has no name"):
        Read(data.replace(b"export/B", b"\0xport/B"))


def test_a_damaged_file_in_a_zip_gives_no_entry():
    data = zip_of_csv({"A": [["url"], *[[f"{E}/a"]] * 60_000]}, method=zipfile.ZIP_STORED)
    with pytest.raises(sitemapconv.FormatError, match="damaged"):
        next(sitemapconv.read(data.replace(b"com/a", b"com/b", 1)))


@pytest.mark.parametrize("format", BINARY)
def test_a_binary_table_that_an_index_lists_is_not_read(folder, format):
    (folder / "a.xml").write_bytes(pages("a"))
    (folder / "b.xml").write_bytes(written([f"{E}/b"], format)[0])
    (folder / "index.xml").write_bytes(index(f"{E}/a.xml", f"{E}/b.xml"))
    read = Read("index.xml", follow=True, base_url=f"{E}/index.xml")
    assert (read.paths, read.complete) == (["a"], False)
    assert "only if you name it" in read.problems[-1].message
    assert Read("b.xml").paths == ["b"]


@pytest.mark.parametrize("format", BINARY)
def test_a_fetched_binary_table_is_read_only_if_its_url_is_named(site, format):
    site.routes["/sitemap.xml"] = written([f"{E}/a"], format)[0]
    with pytest.raises(sitemapconv.SitemapError, match="only if you name it"):
        Read(site.url + "/")
    assert Read(site.url + "/sitemap.xml").paths == ["a"]


def test_a_workbook_without_urls_and_another_archive_are_named():
    with pytest.raises(sitemapconv.FormatError, match="no sheet has a column of URLs"):
        Read(workbook(A=[["a", "b"], [1, 2]]))
    with pytest.raises(sitemapconv.FormatError, match="no CSV file in the ZIP archive has"):
        Read(zip_of_csv({"Queries": SEARCH_CONSOLE["Queries"]}))
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("sitemap.xml", pages("a"))
    with pytest.raises(sitemapconv.FormatError, match="ZIP archive, but no xlsx"):
        Read(out.getvalue())


@pytest.mark.parametrize(
    "rows",
    [
        lambda: b" " * 2**27,
        lambda: b'<row r="200000"><c r="CV200000"><v>1</v></c></row>',
        lambda: b"<row>" + b'<c t="s"><v>1</v></c>' * 3000 + b"</row>",
        lambda: b'<row r="200000"><c r="CV200000" s="0"/><c><v>1</v></c></row>',
    ],
    ids=["bytes", "far-cell", "shared-text", "cell-without-place"],
)
@pytest.mark.slow
def test_a_workbook_that_expands_without_bound_is_refused(rows):
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        book.add_worksheet().write_column(0, 0, ["url", "a" * 30_000])
    data = with_sheet(
        out.getvalue(), lambda xml: xml.replace(b"</sheetData>", rows() + b"</sheetData>")
    )
    with pytest.raises(sitemapconv.LimitError, match="gzip_ratio"):
        Read(data)


def test_any_parquet_file_with_a_column_of_urls_is_read():
    moments = [datetime(2024, 5, 1, 8, tzinfo=UTC), None]
    data = parquet_file(status=[200, 404], url=[f"{E}/a", f"{E}/b"], updated=moments, x=[[1], []])
    read = Read(data)
    assert [(e.loc, e.lastmod) for e in read.entries] == list(zip([f"{E}/a", f"{E}/b"], moments))
    assert read.losses == {"column 'status'": 2, "column 'x'": 1}
    assert Read(data, where="status=404").paths == ["b"]


@pytest.mark.parametrize(
    ("text", "count"), [(E, 9_000_000), (f"{E}/" + "a" * 100_000, 2000)], ids=["rows", "text"]
)
@pytest.mark.slow
def test_a_parquet_file_that_expands_without_bound_is_refused(text, count):
    indices = pyarrow.repeat(pyarrow.scalar(0, pyarrow.int8()), count)
    data = parquet_file(url=pyarrow.DictionaryArray.from_arrays(indices, [text]))
    with pytest.raises(sitemapconv.LimitError, match="gzip_ratio"):
        next(sitemapconv.read(data))


def test_parquet_has_one_typed_schema():
    names = ("urls.txt", "sitemap.xml", "feed.rss")
    files = [io.BytesIO(converted(SAMPLES / name, "parquet")[0]) for name in names]
    schemas = list(map(parquet.read_schema, files))
    assert schemas[0] == schemas[1] == schemas[2]
    assert schemas[0].field("lastmod").type == pyarrow.timestamp("us", "UTC")
    assert "publication_date" in schemas[0].field("videos").type.value_type.names


@pytest.mark.slow
def test_a_missing_extra_gives_the_command(folder):
    (folder / "pyarrow.py").write_text("raise ImportError")
    path = {"PYTHONPATH": ":".join([str(folder), *sys.path])}
    for arguments in (SAMPLES / "urls.txt", "-o", "a.parquet"), (SAMPLES / "pages.parquet",):
        done = run(*arguments, env=path)
        assert done.returncode == 2 and "pip install" in done.err and "[parquet]" in done.err


def test_data_frames_take_a_reader(folder):
    late = [*(f"{E}/{n}" for n in range(21_000)), Entry(E, published="2024-05-01", images=[E])]
    data = written(late, "jsonl")[0]
    frame = polars.DataFrame(sitemapconv.read(data))
    assert (len(frame), frame["date"][-1].day, frame["images"][-1][0]["loc"]) == (21_001, 1, E)
    entries = sitemapconv.read(data)  # noqa: F841
    assert duckdb.sql("SELECT count(*), count(date) FROM entries").fetchall() == [(21_001, 1)]
    for source in (SAMPLES / "sitemap.xml", index(), SAMPLES / "feed.rss"):
        table = sitemapconv.read(source).to_pandas()
        table.to_parquet("frame.parquet")
        assert list(table.columns) == frame.columns
    assert Read("frame.parquet").locs == Read(SAMPLES / "feed.rss").locs


def test_a_frame_of_an_unusable_source_raises_our_own_error():
    with pytest.raises(sitemapconv.FormatError):
        sitemapconv.read(b"nothing").to_pandas()


def test_a_link_stands_for_its_target_where_the_row_shows_no_url():
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["Title", "URL"])
        sheet.write_url(3, 2, f"{E}/a#top", string="Open")
        sheet.write_url(4, 1, f"{E}/edit", string="B")
        sheet.write_url(4, 2, f"{E}/stale", string=f"{E}/b")
    read = Read(out.getvalue())
    assert [(e.loc, e.title) for e in read.entries] == [(f"{E}/a#top", None), (f"{E}/b", "B")]
    assert read.losses == {"<text of a link>": 1}


def test_a_long_link_that_many_cells_share_is_refused():
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        book.add_worksheet().write_url(0, 0, f"{E}/" + "a" * 2000, string="x")
    link = b'<hyperlink ref="A1" r:id="rId1"/>'
    with pytest.raises(sitemapconv.LimitError, match="gzip_ratio"):
        Read(with_sheet(out.getvalue(), lambda xml: xml.replace(link, link * 50_000)))


def by_xlsxwriter(*rows):
    """It saves 0 as the value of every formula."""
    with xlsxwriter.Workbook(out := io.BytesIO(), {"strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return out.getvalue()


def by_openpyxl(*rows):
    """It saves no value for a formula."""
    return workbook(A=rows)


@pytest.mark.parametrize("make", [by_openpyxl, by_xlsxwriter])
@pytest.mark.parametrize("row", [["=A2&1"], ["=A2&1", "Title"], ['=HYPERLINK(A2&"b","Open")']])
def test_a_url_that_is_a_formula_without_a_value_is_reported(make, row):
    read = Read(make(["url", "title"], [f"{E}/a"], row))
    assert read.paths == ["a"] and not read.complete
    assert [(p.line, "save it again" in p.message) for p in read.problems] == [(3, True)]
    with pytest.raises(sitemapconv.FormatError, match="save it again"):
        Read(make(["url", "title"], row))


@pytest.mark.parametrize("make", [by_openpyxl, by_xlsxwriter])
def test_another_field_that_is_a_formula_without_a_value_is_reported(make):
    read = Read(make(["url", "title"], [E, "=UPPER(A2)"]))
    assert [(e.loc, e.title) for e in read.entries] == [(E, None)]
    assert (read.codes, read.complete) == ({"value-invalid"}, True)


def test_a_formula_gives_the_value_that_was_saved_with_it():
    saved = (
        f'<c r="A2" t="str"><f>D1&amp;"a"</f><v>{E}/a</v></c><c r="B2" t="str"><f>""</f><v/></c>'
        '<c r="C2"><f t="shared" si="0"/><v>0.5</v></c></row><row r="3"><c r="A3" t="str">'
        f"<f>HYPERLINK(&quot;{E}/b&quot;,D2)</f><v>Open</v></c></row></sheetData>"
    )
    rows = f'<row r="2">{saved}'.encode()
    data = by_openpyxl(["url", "title", "priority"])
    read = Read(with_sheet(data, lambda xml: xml.replace(b"</sheetData>", rows)))
    assert (read.paths, read.entries[0].priority, read.codes) == (["a", "b"], 0.5, set())


def test_a_formula_is_found_in_a_sheet_whose_tags_have_a_prefix():
    def with_prefix(xml):
        return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x=")

    data = by_openpyxl(["url"], [f'=HYPERLINK("{E}/a","Open")'], ["=A2"])
    read = Read(with_sheet(data, with_prefix))
    assert (read.paths, read.codes) == (["a"], {"entry-unreadable"})


def test_a_formulas_error_in_place_of_a_url_is_reported():
    read = Read(by_openpyxl(["url"], [f"{E}/a"], ["#REF!"]))
    assert read.paths == ["a"] and not read.complete


@pytest.mark.parametrize("make", [by_openpyxl, by_xlsxwriter])
def test_the_hyperlink_function_gives_its_url(make):
    links = [f'=HYPERLINK("{E}/a?x=1&y=2","Open")', f'=hyperlink( "{E}/b" )']
    title = f'=HYPERLINK("{E}/edit", "A ""B""")'
    read = Read(make(["Title", "URL", "Canonical"], *([title, link, E] for link in links)))
    assert (read.paths, read.complete) == (["a?x=1&y=2", "b"], True)
    assert {entry.title for entry in read.entries} == {'A "B"'}
    assert Read(make(*([link] for link in links))).paths == read.paths


def test_a_sheet_of_paths_is_read():
    assert Read(workbook(A=[["Path"], ["/a"], ["/b"]]), base_url=E).paths == ["a", "b"]


def test_typed_values_in_parquet_are_read_exactly_and_without_complaint():
    time = pyarrow.array([1714550400 * 10**9], pyarrow.timestamp("ns", "+02:00"))
    read = Read(parquet_file(url=[E], lastmod=time, priority=pyarrow.array([0.1], "float32")))
    assert read.entries[0].lastmod.isoformat() == "2024-05-01T10:00:00+02:00"
    assert (read.entries[0].priority, read.codes) == (0.1, set())


def test_our_parquet_may_be_saved_again_by_polars():
    video = sitemapconv.Video(title="V", publication_date="2024-05-01T09:30:00+02:00")
    data = written([Entry(E, videos=[video])], "parquet")[0]
    polars.read_parquet(data).write_parquet(out := io.BytesIO())
    assert repr(Read(out.getvalue()).entries) == repr(Read(data).entries)


@pytest.mark.parametrize(
    ("time", "offset"),
    [("2024-05-01T08:00:00Z", "soon"), ("May", "+02:00"), (True, ""), ("x", [1])],
)
def test_a_bad_time_or_offset_in_our_parquet_costs_only_its_date(time, offset):
    read = Read(parquet_file(loc=[E], lastmod=[time], lastmod_offset=[offset]))
    assert (read.locs, read.entries[0].lastmod, read.codes) == ([E], None, {"date-invalid"})


def test_text_that_looks_like_a_workbooks_own_markup_stays_text():
    entries = [Entry(E, title="<r><t>Not this</t></r>")]
    assert Read(written(entries, "xlsx")[0]).entries == entries
