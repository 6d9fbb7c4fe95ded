"""Old URLs from several sources, and from tables of traffic."""

import json
import zipfile
from pathlib import Path

import openpyxl
import pytest
from helpers import E, pages, run

from sitemapconv import FormatError, redirects

OLD = pages("about", "Our_Team.html", "qqq")
NEW = pages("about", "our-team", "hello-world")
ROWS = [("/about", 100), ("/Our_Team.html", 1500), ("/qqq", 50), ("/zzz", 350)]
SEARCH_CONSOLE = "Top pages,Clicks,Impressions,CTR\n" + "".join(
    f"{E}{path},{clicks},9000,1.5%\n" for path, clicks in ROWS
)
QUERIES = "Top queries,Clicks\nexample.com,70\n" + "".join(f"word {n},1\n" for n in range(9))


def traffic_of(source):
    return [(row.old.removeprefix(E), row.traffic) for row in redirects(OLD, NEW, traffic=source)]


@pytest.mark.parametrize(
    "text",
    [
        SEARCH_CONSOLE,
        "# Pages\n# All users\n\nPage path,Users,Sessions\n(not set),1,2\n"
        + "".join(f'{path},7,"{count:,}"\n' for path, count in ROWS),
        "Seite;Klicks\n/about;100\n/Our_Team.html;1.500\n/qqq;50\n/zzz;300\n/zzz;50\n",
        "".join(f"{count:7} {path}\n" for path, count in ROWS),
        "URL,Position,Impressions,Klicks\n" + "".join(f"{p},2,9000,{n}\n" for p, n in ROWS),
        "Page,Engaged sessions,Sessions\n" + "".join(f"{p},2,{n}\n" for p, n in ROWS),
        "Seite,Aufrufe\n" + "".join(f"{p},{n}\n" for p, n in ROWS),
    ],
    ids=["Search Console", "Analytics", "German", "uniq -c", "last", "engaged", "only"],
)
def test_rows_to_review_come_first_and_the_busiest_first(folder, text):
    Path("traffic.csv").write_text(text)
    assert traffic_of("traffic.csv") == [ROWS[3], ROWS[2], ROWS[1], ROWS[0]]


def test_search_consoles_archive_and_workbook(folder):
    tables = {"Queries": QUERIES, "Pages": SEARCH_CONSOLE, "Filters": f"Filter,Value\nPage,{E}/\n"}
    book = openpyxl.Workbook()
    with zipfile.ZipFile("export.zip", "w") as archive:
        for name, text in tables.items():
            archive.writestr(f"{name}.csv", text)
            sheet = book.create_sheet(name)
            for line in text.splitlines():
                sheet.append([int(cell) if cell.isdigit() else cell for cell in line.split(",")])
    book.save("export.xlsx")
    assert traffic_of("export.zip") == traffic_of("export.xlsx") == traffic_of(dict(ROWS))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (QUERIES, "no column of URLs"),
        ("URL,Hits\n/a,1\n/b,many\n", "csv:3: 'many' is no number"),
        ("URL,Position,Aufrufe\n/a,2,1200\n", "'Position', 'Aufrufe' could each be the traffic"),
        ("URL,May clicks,June clicks,Rank\n/a,2,9,1\n", "'May clicks', 'June clicks' could each"),
        ("/a,200,17\n/b,404,3\n", "columns 2, 3 could each"),
    ],
)
def test_a_table_without_traffic_is_an_error(folder, text, message):
    Path("traffic.csv").write_text(text)
    with pytest.raises(FormatError, match=message):
        traffic_of("traffic.csv")


def test_the_command_takes_a_sitemap_a_crawl_and_traffic(folder):
    Path("old.xml").write_bytes(OLD)
    Path("new.xml").write_bytes(NEW)
    Path("traffic.csv").write_text(SEARCH_CONSOLE)
    Path("crawl.csv").write_text(
        f'Address,Status Code,Title 1\n{E}/?p=7,200,"Hello, World"\n{E}/broken,404,Not found\n'
    )
    options = "--where", "Status Code=200", "--traffic", "traffic.csv", "-t", "jsonl"
    done = run("redirects", "old.xml", "crawl.csv", "new.xml", *options)
    rows = {row["old"].removeprefix(E): row for row in map(json.loads, done.out.splitlines())}
    assert list(rows) == ["/zzz", "/qqq", "/Our_Team.html", "/about", "/?p=7"]
    assert (rows["/?p=7"]["new"], rows["/?p=7"]["traffic"]) == (f"{E}/hello-world", 0)
    assert "75.0% of the traffic has a redirect, 5.0% keeps its path, and 20.0%" in done.err
    assert run("redirects", "old.xml", "new.xml", *options[:2]).returncode == 2
    assert (
        run("redirects", "old.xml", "new.xml", *options[2:4], "-o", "traffic.csv").returncode == 2
    )


def test_the_filters_apply_to_every_old_url():
    result = redirects(OLD, NEW, traffic={"/tag/a": 1}, map={"/tag/b": "/tag/c"}, exclude="/tag/")
    assert len(result) == 3
