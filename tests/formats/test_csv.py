"""CSV as we write it, and as people export it."""

import csv
import io

import pytest
from helpers import SAMPLES, E, Read, chunked, converted, outcome, read_every_way, written

import sitemapconv
from sitemapconv import Entry
from sitemapconv.values.dates import format_w3c


def table(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_the_columns_are_stable_and_excel_is_told_the_encoding():
    plain, rich = written([f"{E}/a"], "csv")[0], converted(SAMPLES / "sitemap.xml", "csv")[0]
    assert (
        plain.startswith(b"\xef\xbb\xbfloc,lastmod,")
        and plain.partition(b"\r\n")[0] == rich.partition(b"\r\n")[0]
    )
    assert table(rich)[1]["images"] == f'[{{"loc":"{E}/images/poles.jpg"}}]' and table(rich)[1][
        "source"
    ].endswith("sitemap.xml")


@pytest.mark.parametrize(
    "text",
    ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "'=1", "''-", "'tis", "a;=1", 'say "a",\nb'],
)
def test_no_cell_is_a_formula_and_each_reads_back_unchanged(text):
    entry = Entry(f"{E}/a", title=text, id=text, categories=(text,), source=text)
    data = written([entry], "csv")[0]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in table(data)[0].values())
    assert b",a;" not in data and Read(data).entries == [entry]


@pytest.mark.parametrize(
    "text",
    [
        "URL,Last modified,Priority\n{0}/é,2024-05-21,0.5\n{0}/z,,\n",
        "Address;LASTMOD;priority\r\n{0}/é;21.05.2024;0,5\r\n;;\r\n{0}/z;;\r\n",
        "url,lastmod,priority\n{0}/é,45433,0.5\n{0}/z,,\n",
        "page\tUpdated\tPriority\n{0}/é\t5/21/2024\t.5\n\n{0}/z\n",
        "Internal - All\nExported 1 June, by the "
        'crawler\n,,\n"Link","Modified","Priority"\n"{0}/é","21 '
        'May 2024","0,5"\n"{0}/z","",""',
        "sep=;\nPriority;Seite;last_modified\n0,5;{0}/é;2024/05/21\n;{0}/z;\n",
        ",url,lastmod,priority,\n, {0}/é , 2024-05-21 , 0.5 ,\n,url,lastmod,priority,\n,{0}/z,,,\n",
    ],
)
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_exports_give_the_clean_files_result(text, codec):
    data = text.format(E).encode(codec)
    read = Read(data)
    assert [(e.loc, e.lastmod and format_w3c(e.lastmod), e.priority) for e in read.entries] == [
        (f"{E}/é", "2024-05-21", 0.5),
        (f"{E}/z", None, None),
    ]
    assert read.complete and outcome(chunked(data, 1)) == outcome(data)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_rows_without_a_header(delimiter):
    read = Read(f"{E}/a{delimiter}2024-05-21\n{E}/z{delimiter}2024-05-22\n".encode())
    assert [(path, entry.lastmod.day) for path, entry in zip(read.paths, read.entries)] == [
        ("a", 21),
        ("z", 22),
    ]


def test_unused_columns_are_reported():
    assert Read(f"Top pages,Clicks,Source\n{E}/a,3,web\n".encode()).losses == {
        "column 'Clicks'": 1,
        "column 'Source'": 1,
    }


def test_an_ambiguous_column_names_the_option_that_settles_it():
    data = f"From,To,Modified,Updated\n{E}/old,{E}/new,2024-01-01,2024-02-02\n".encode()
    with pytest.raises(sitemapconv.FormatError, match=r"'From' and 'To'.*url_column="):
        Read(data)
    with pytest.raises(sitemapconv.FormatError, match="date_column="):
        Read(data, url_column="to")
    assert [
        (e.loc, e.lastmod.month) for e in Read(data, url_column="2", date_column="Updated").entries
    ] == [(f"{E}/new", 2)]


def test_an_ambiguous_date_names_the_option_that_settles_it():
    data = f"url,lastmod\n{E}/a,03/04/2024\n".encode()
    assert "date_order=" in Read(data).problems[0].message and Read(data).entries[0].lastmod is None
    assert Read(data, date_order="dmy").entries[0].lastmod.month == 4


def test_a_url_split_by_an_unquoted_comma_is_not_given_in_half():
    read = Read(f"url,lastmod\n{E}/a,2024-01-01\n{E}/b,c,2024-01-01\n".encode())
    assert (read.paths, read.complete, read.problems[0].line) == (["a"], False, 3)


@pytest.mark.parametrize("title", ["Site:,{0}/\nDate:,2024-05-01", "{0}/,", "Page,{0}/\nMap,{0}/m"])
def test_a_title_row_may_name_the_site(title):
    data = f"{title}\n\nURL,Clicks\n{{0}}/a,1\n{{0}}/z,2\n".format(E).encode()
    read = Read(data)
    assert (read.paths, read.codes, read.complete) == (["a", "z"], {"line-ignored"}, True)
    assert outcome(chunked(data, 1)) == outcome(data)


def test_a_table_below_a_bare_url_is_not_read_as_a_list():
    data = f"{E}/\nURL,Clicks\n{E}/a,1\n".encode()
    read = Read(data)
    assert (read.paths, read.complete) == ([""], False) and 'format="csv"' in read.problems[
        0
    ].message
    assert Read(data, format="csv").paths == ["a"]


def test_a_stray_quote_costs_only_its_row():
    read = Read(f'Title,URL\n"Best,{E}/a\nPlain,{E}/b\n"Other",{E}/c\n'.encode())
    assert (read.paths, [(p.code, p.line) for p in read.problems]) == (
        ["b", "c"],
        [("entry-unreadable", 2)],
    )


@pytest.mark.parametrize(("first", "paths"), [("", ["z"]), ("/a", ["a", "z"])])
def test_the_named_column_wins_even_if_its_first_cell_is_poor(first, paths):
    data = f"URL,Canonical\n{first},{E}/no\n{E}/z,{E}/no\n".encode()
    assert Read(data, base_url=E).paths == paths


@pytest.mark.parametrize("cells", [(",Home", ",About us"), (",200", ",404"), (";301;x", ";200;y")])
def test_rows_that_could_be_urls_are_told_by_their_cells(cells):
    read = read_every_way(f"{E}/a{cells[0]}\n{E}/z{cells[1]}\n".encode())
    assert read.paths == ["a", "z"] and "header-missing" in read.codes


@pytest.mark.parametrize("cell", ["17", "0.5,daily", "Home"])
def test_lines_that_may_be_rows_or_urls_need_a_name_or_an_option(folder, cell):
    data = f"{E}/a,{cell}\n{E}/z,{cell}\n".encode()
    with pytest.raises(sitemapconv.FormatError, match=r'format="txt".* or format="csv"'):
        Read(data)
    (folder / "pages.CSV").write_bytes(data)
    assert Read("pages.CSV").paths == Read(data, url_column="1").paths == ["a", "z"]
    assert Read(data, format="txt").paths == [f"a,{cell}", f"z,{cell}"]


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("{0}/a,red\n{0}/z,blue\n", ["a", "z"]),
        ("/a,red\n/z,blue\n", ["a", "z"]),
        ("{0}/a\n{0}/z,200\n", ["a", "z"]),
        ("{0}/a,1,b.html\n{0}/z\n", ["a,1,b.html", "z"]),
    ],
)
def test_a_file_with_the_name_of_a_table(folder, text, paths):
    (folder / "pages.csv").write_text(text.format(E))
    assert Read("pages.csv", base_url=E).paths == paths


@pytest.mark.parametrize(
    "text",
    [
        "Von;Nach\n{0}/?p=1;{0}/a\n{0}/?p=2;{0}/z\n",
        "{0}/?p=1,{0}/a,301\n{0}/?p=2,{0}/z,301\n",
        "Old,New\n/one,{0}/a\n/two,{0}/z\n",
    ],
)
def test_a_sheet_of_redirects_needs_its_column_named(text):
    with pytest.raises(sitemapconv.FormatError, match="could each be meant"):
        Read(data := text.format(E).encode())
    assert read_every_way(data, url_column="2").paths == ["a", "z"]


@pytest.mark.parametrize(
    ("others", "month"),
    [
        (["25/04/2024"], 4),
        (["4/25/2024 9:00 PM"], 3),
        (["04/25/24"], 3),
        (["25/04/24"], None),
        (["25/04/2024", "04/25/2024"], None),
        (["99/04/2024", "2024-04-25"], None),
    ],
)
def test_the_order_of_day_and_month_comes_from_the_whole_column(others, month):
    for dates in (["03/04/2024", *others], [*others, "03/04/2024"]):
        rows = "".join(f"{E}/{n},{date}\n" for n, date in enumerate(dates))
        read = read_every_way(f"URL,Modified\n{rows}".encode())
        lastmod = read.entries[dates.index("03/04/2024")].lastmod
        assert read.paths == [str(n) for n in range(len(dates))]
        assert (lastmod and lastmod.month, "date-order" in read.codes) == (month, bool(month))


def test_a_row_that_shows_the_order_may_come_after_many(monkeypatch):
    monkeypatch.setattr("sitemapconv.formats.table.date_order._HELD_IN_MEMORY", 1000)
    rows = "".join(f'{E}/{n},03/04/2024,"a\nb"\n' for n in range(6000))
    read = Read(f"URL,Modified,Title\n{rows}{E}/z,25/04/2024,\n".encode())
    assert len(read.entries) == 6001 and {e.lastmod.month for e in read.entries} == {4}


def test_rows_that_wait_for_the_order_outlive_a_limit():
    data = f"URL,Modified\n{E}/a,03/04/2024\n{E}/b,25/04/2024\n{'x' * 2000}\n".encode()
    read = Read(data, limits=sitemapconv.Limits(entry_bytes=1000))
    assert (read.paths, read.complete) == (["a", "b"], False)


def test_only_quotes_keep_a_space_after_the_separator():
    read = Read(f'URL, Title\n{E}/a, One\n{E}/z, " Two"\n'.encode())
    assert ([e.title for e in read.entries], read.codes) == (["One", " Two"], {"cell-padded"})


@pytest.mark.parametrize(
    ("odd", "paths", "codes"),
    [
        ("loc,lastmod,title", [], set()),
        (",,", [], set()),
        (f"{E}/b, 2024-01-02,B", ["b"], {"cell-padded"}),
        (f'{E}/b,2024-01-02,"B, and\nmore"', ["b"], set()),
        (f"{E}/b,c,2024-01-02,B\n{E}/d,2024-01-02", ["d"], {"entry-unreadable"}),
    ],
)
def test_one_odd_row_is_noticed_in_a_later_batch_of_regular_rows(odd, paths, codes):
    regular = f"{E}/a,2024-01-01,A\n"
    pieces = ["loc,lastmod,title\n" + regular * 300, regular + odd + "\n" + regular]
    read = Read([piece.encode() for piece in pieces])
    assert (read.paths, read.codes) == (["a"] * 301 + paths + ["a"], codes)
