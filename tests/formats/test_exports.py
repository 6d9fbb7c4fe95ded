"""The exports of crawlers: choosing rows, and hreflang."""

import shlex

import pytest
from helpers import E, Read, pages, run, written

import sitemapconv
from sitemapconv import Alternate, Entry

CRAWL = f"""Address,Content Type,Status Code,Indexability
{E}/a,text/html; charset=UTF-8,200,Indexable
{E}/gone,text/html,404,Non-Indexable
{E}/app.js,application/javascript,200,Indexable
{E}/private,text/html,200,Non-Indexable
""".encode()
LINKS = (Alternate(f"{E}/en", "en-GB"), Alternate(f"{E}/de", "de"))


@pytest.mark.parametrize(
    ("where", "paths"),
    [
        ("Status Code=200", ["a", "app.js", "private"]),
        ("status code != 200", ["gone"]),
        (["content-type~HTML", "4=indexable"], ["a"]),
        ("Indexability=", []),
    ],
)
def test_rows_are_chosen_by_any_column(where, paths):
    read = Read(CRAWL, where=where)
    assert (read.paths, read.codes) == (paths, set())


def test_the_message_gives_flags_that_leave_only_the_pages():
    flags = run("-", input=CRAWL).err.partition("its pages with ")[2].partition(" [")[0]
    assert run("-", *shlex.split(flags), input=CRAWL).out == f"{E}/a\n"


def test_a_condition_that_cannot_apply_is_an_error():
    with pytest.raises(sitemapconv.OptionError, match="COLUMN=VALUE"):
        Read(CRAWL, where="200")
    with pytest.raises(sitemapconv.FormatError, match="there are: Address, Content Type"):
        Read(CRAWL, where="Code=200")
    with pytest.raises(sitemapconv.FormatError, match="rows of a table"):
        Read(pages("a"), where="loc~a")


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet"])
def test_a_filtered_snapshot_keeps_its_holes(format):
    hole = b'{"kind": "unread", "source": "s", "error": "down"}\n'
    rows = written([Entry(f"{E}/a", title="Yes"), f"{E}/b"], "jsonl")[0] + hole
    read = Read(written(sitemapconv.read(rows), format)[0], where="title=yes")
    assert read.paths == ["a"] and list(read.reader.report.unread) == ["s"]


@pytest.mark.parametrize(
    "table",
    [
        "Address,HTML hreflang 1,HTML hreflang 1 URL,HTML hreflang 2,HTML hreflang 2 URL\n"
        f"{E}/en,en-GB,{E}/en,de,{E}/de",
        f"URL;en_GB;de;x-default\n{E}/en;{E}/en;{E}/de;",
    ],
)
def test_hreflang_is_read_from_columns(table):
    read = Read(table.encode())
    assert [(e.loc, e.alternates) for e in read.entries] == [(f"{E}/en", LINKS)]
    assert (read.codes, read.losses) == (set(), {})


def test_in_a_table_of_languages_every_url_is_a_page():
    read = Read(f"en-GB,de,x-default\n{E}/en,{E}/de,{E}/en\n{E}/only,,\n".encode())
    assert read.paths == ["en", "de", "only"]
    assert read.entries[1].alternates == (*LINKS, Alternate(f"{E}/en", "x-default"))


def test_ordinary_words_are_no_languages():
    read = Read(f"No,ID,URL,To\n1,{E}/?p=1,{E}/a,{E}/b\n".encode())
    assert read.entries[0].alternates == () and len(read.losses) == 3


@pytest.mark.parametrize("comment", ["# Made on 5 March", "#End,,", "# Rows: 2, of 9, in all, now"])
@pytest.mark.parametrize("row", ["{url},1,2", "#12,{url},2"])
@pytest.mark.parametrize("size", [2, 20_000])
def test_a_comment_among_or_after_the_rows_is_no_entry(comment, row, size):
    header = row.format(url="Page").replace("#12", "Ticket")
    rows = [row.format(url=f"/{number}") for number in range(size)]
    read = Read("\n".join([header, rows[0], comment, *rows[1:], comment, ""]).encode(), base_url=E)
    assert (read.paths, read.complete) == ([str(number) for number in range(size)], True)
    assert "line-ignored" in read.codes
