"""`map` and `rewrite_regex`."""

import openpyxl
import pytest
from helpers import E, Read, pages, run, url, urlset

import sitemapconv

NEW = "https://new.example"
SITE = pages("a", "b/", "?p=1", "é", "stays")
MOVED = [f"{E}/one", f"{NEW}/two", f"{E}/three", f"{E}/four", f"{E}/stays"]
ROWS = [("/a", "/one"), (f"{E}/b/", f"{NEW}/two"), ("/?p=1", "/three"), ("/é", "/four")]


def table(header, delimiter=",", rows=ROWS):
    return "".join(delimiter.join(row) + "\r\n" for row in ([header] if header else []) + rows)


@pytest.mark.parametrize(
    "data",
    [
        table(("old", "new")).encode(),
        table(None).encode("utf-8-sig"),
        table(None, " ").encode(),
        table(None, rows=[("a", "/one"), *ROWS[1:]]).encode(),
        table(("Redirect From", "Redirect To"), ";").encode("cp1252"),
        table(("Address", "Redirect URL"), "\t").encode("utf-16"),
        ("Our move\n\n" + table(("Source URL", "Target URL"), ", ") + ",\n").encode(),
        table(("Old title", "New URL", "Old URL"), rows=[("T", n, o) for o, n in ROWS]).encode(),
        b"from,to\n a ,/one\nhttp://EXAMPLE.com/b,new.example/two\n?p=1,/three\n/%c3%a9,/four\n",
        table(None, " ").replace("\r", ";\r").encode(),
        (table(("old", "new")) + "/stays,#N/A").encode(),
    ],
)
def test_a_map_as_people_save_it(folder, data):
    (folder / "map.csv").write_bytes(data)
    assert Read(SITE, map="map.csv").locs == MOVED


def test_a_workbook_and_a_mapping(folder):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the move"])
    sheet = book.create_sheet()
    for row in [("Old URL", "New URL", "Status"), *((*row, 301) for row in ROWS)]:
        sheet.append(row)
    book.save("map.xlsx")
    assert Read(SITE, map="map.xlsx").locs == Read(SITE, map=dict(ROWS)).locs == MOVED


def save_workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("map.xlsx")


@pytest.mark.parametrize("header", [[], [("old", "new")]])
@pytest.mark.parametrize("rows", [[("/a", '=A2&"x"')], [("/a", "/b"), ('="/"&"b"', "/c")]])
def test_a_formula_without_a_value_is_an_error(folder, header, rows):
    save_workbook(header + rows)
    with pytest.raises(sitemapconv.FormatError, match=rf"xlsx:{len(header + rows)}: a formula"):
        Read(SITE, map="map.xlsx")


def test_links_stand_for_their_targets_and_other_formulas_do_not_matter(folder):
    rows = [(old, f'=HYPERLINK("{new}","New page")', "=LEN(A2)") for old, new in ROWS]
    save_workbook([("old", "new", "length"), *rows])
    assert Read(SITE, map="map.xlsx").locs == MOVED


def test_an_exact_row_beats_a_similar_one_and_a_query_counts():
    rows = {"/a": "/1", "/a/": "/2", "https://other.example/c": "/3", "/d": "/4"}
    assert Read(pages("a", "a/", "c", "d?x=1"), map=rows).paths == ["1", "2", "c", "d?x=1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("old,new\n/a,/b\n/a,/c\n", r"map.csv:3: /a goes to /c here, and to /b on line 2"),
        ("/a,/b,/c\n", "columns 1, 2, 3 could each be meant"),
        ("old,new\n/a,1,/b\n", "too many cells"),
        ("old,new\n/a,javascript://x y\n", "is no URL or path"),
        ("old,new\n/a,/b\n/c,N/A\n", "map.csv:3: 'N/A' is no URL or path; start"),
        ("/a,/b\n/c,410\n", "'410' is no URL or path"),
        ("old,new\n/a,#REF!\n", "map.csv:2: '#REF!' is no URL"),
        ("old,new\n/a,=A2&1\n", "map.csv:2: '=A2&1' is no URL"),
        ("/a\n/b\n", "no rows of an old and a new URL"),
        ("old,new\n/nowhere,/b\n", "matches no URL"),
    ],
)
def test_a_map_that_cannot_be_meant_is_an_error(folder, text, message):
    (folder / "map.csv").write_text(text)
    with pytest.raises(sitemapconv.SitemapError, match=message):
        Read(SITE, map="map.csv")


@pytest.mark.parametrize(
    ("pattern", "replacement", "moved"),
    [
        (r"^/blog/\d+/\d+/([^/]+)/$", r"/articles/\1", f"{E}/articles/rye"),
        (r"/blog/\d+/\d+/(.*)/", "/articles/$1", f"{E}/articles/rye"),
        (r"/\d+/(?P<slug>\w+)/$", rf"{NEW}/\g<slug>", f"{NEW}/rye"),
        (r"^https://example\.com/blog", NEW, f"{NEW}/2019/05/rye/"),
        (r"(?i)^/BLOG/(\d+)/\d+/(?P<s>\w+)/", "/${1}0${s}", f"{E}/20190rye"),
        (r"^\/blog\/", "/", f"{E}/2019/05/rye/"),
        (r"\d+/", "", f"{E}/blog/05/rye/"),
    ],
)
def test_a_pattern_replaces_its_first_match(pattern, replacement, moved):
    read = Read(pages("blog/2019/05/rye/", "about"), rewrite_regex={pattern: replacement})
    assert read.locs == [moved, f"{E}/about"]


@pytest.mark.parametrize(
    ("rule", "message"),
    [(("(", ""), "cannot be used"), (("a", r"\2"), "cannot be used"), (("^https", ""), "no URL")],
)
def test_a_pattern_that_cannot_work_is_an_error(rule, message):
    with pytest.raises(sitemapconv.OptionError, match=message):
        Read(SITE, rewrite_regex=[rule])


def test_the_first_kind_that_matches_applies_and_the_whole_site_still_moves():
    image = f"<image:image><image:loc>{E}/b/3.png</image:loc></image:image>"
    read = Read(
        urlset(url("b/1"), url("b/2", image), url("b/x"), url("c")),
        map={"/b/1": "/b/one"},
        rewrite_regex={r"/b/(\d)": r"/b/n\1"},
        rewrite={"/b": f"{NEW}/z", E: NEW},
    )
    assert read.locs == [f"{NEW}/{path}" for path in ("b/one", "b/n2", "z/x", "c")]
    assert read.entries[1].images[0].loc == f"{NEW}/b/n3.png"


def test_diff_applies_them_to_the_old_side_and_no_output_replaces_a_map(folder):
    rules = {"map": {"/a": "/b"}, "rewrite_regex": {"/b$": "/c"}}
    assert not sitemapconv.diff(pages("a", "b"), pages("b", "c"), **rules)
    (folder / "map.csv").write_text("/a,/b")
    assert run("--map", "map.csv", "-o", "map.csv", input=SITE).returncode == 2
    done = run("--map", "map.csv", "--rewrite-regex", "/b/", "/c", input=SITE)
    assert done.out.split()[:2] == [f"{E}/b", f"{E}/c"]


def test_a_column_of_bare_paths_and_a_target_that_a_later_row_gives(folder):
    (folder / "map.csv").write_text("old,new\n/a/,\n/a/,one\n/b,two/\n")
    assert Read(pages("a", "b"), map="map.csv").paths == ["one", "two/"]
