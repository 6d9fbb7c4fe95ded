"""`validate` refuses what Google refuses, and no more; and the forms of its findings."""

import csv
import json
import re

import openpyxl
import pytest
from helpers import ROOT, E, index, item, pages, rss, run, url, urlset

import sitemapconv
from sitemapconv import validate
from sitemapconv.net.robots_rules import Robots

IMAGE = f"<image:image><image:loc>{E}/i.png</image:loc></image:image>"
VIDEO = (
    f"<video:video><video:thumbnail_loc>{E}/t.png</video:thumbnail_loc><video:title>T</video:title>"
    f"<video:description>D</video:description><video:content_loc>{E}/v.mp4</video:content_loc>"
    "</video:video>"
)


def dated(path, date):
    return url(path, f"<lastmod>{date}</lastmod>")


def save(folder, **files):
    for name, data in files.items():
        (folder / f"{name}.xml").write_bytes(data)
    return [f"{name}.xml" for name in files]


@pytest.mark.parametrize(
    "data",
    [
        pages("a", "a"),
        urlset(url("a", "<priority>1</priority><lastmod>2024-01-01</lastmod>")),
        urlset(url("a", VIDEO.replace(">T<", f">{'x' * 101}<"))),
    ],
)
def test_what_google_accepts_fails_only_in_strict_mode(data):
    assert validate(data).ok and not validate(data, strict=True).ok


def test_a_page_may_be_in_one_sitemap_of_each_kind(folder):
    plain, with_image = pages("a"), urlset(url("a", IMAGE))
    kinds = save(folder, a=plain, b=with_image, images=with_image, c=urlset(url("a", VIDEO)))
    assert not validate(kinds).counts
    assert validate(save(folder, a=with_image, b=with_image)).counts == {"url-duplicate": 1}
    assert validate(urlset(url("a"), url("a", IMAGE))).counts == {"url-duplicate": 1}


def test_fragments_are_found_in_any_order(folder):
    for first, second in (("a", "a#x"), ("a#x", "a"), ("a#x", "a#y")):
        assert validate(pages(first, second)).counts == {"url-fragment": 1}
        assert validate(save(folder, a=pages(first), b=pages(second))).counts == {"url-fragment": 1}
    assert not validate(pages("a#x", "b")).counts


@pytest.mark.parametrize("host", ["localhost:1313", "0.0.0.0:4000", "127.0.0.1", "[::1]"])
def test_a_local_address_is_an_error_unless_the_sitemap_is_served_there(host):
    data = pages(f"http://{host}/page")
    assert validate(data).counts == {"url-local": 1}
    assert not validate(data, base_url=f"http://{host}/").counts


def test_two_slashes_count_only_in_the_path():
    result = validate(pages(f"{E}//a", f"{E}/b//c", f"{E}/go?to={E}/d"))
    assert (result.counts, result.ok) == ({"url-double-slash": 2}, True)


def test_robots_txt_is_matched_with_a_url_as_it_is_listed():
    result = validate(pages("a,b", "c%2Cd"), robots=b"User-agent: *\nDisallow: /*%2C")
    assert [finding.url for finding in result] == [f"{E}/c%2Cd"]


def test_regions_of_one_language_may_share_a_page():
    codes = ("en", "en-GB", "x-default")
    links = "".join(f'<xhtml:link rel="alternate" hreflang="{c}" href="{E}/a"/>' for c in codes)
    assert not validate(urlset(url("a", links))).counts


@pytest.mark.parametrize(("date", "count"), [("2024-04-30", 1), ("2024-05-01", 0)])
def test_an_index_date_older_than_the_pages(folder, date, count):
    child = f"<sitemap><loc>{E}/a.xml</loc><lastmod>{date}</lastmod></sitemap>"
    save(folder, i=index(child), a=urlset(dated("a", "2024-05-01T09:00:00Z")))
    assert validate("i.xml").counts["index-date-old"] == count


def test_daily_sitemaps_do_not_stamp_their_pages(folder):
    def day(number):
        return urlset(*(dated(f"{number}/{n}", f"2024-05-0{number}") for n in range(5)))

    assert not validate(save(folder, a=day(1), b=day(2), c=day(3))).counts
    assert not validate(save(folder, **{"2024-05-01": day(1)})).counts
    assert validate("a.xml").counts == {"lastmod-uniform": 1}


@pytest.mark.parametrize(
    ("rules", "path", "is_allowed"),
    [
        ("User-agent: googlebot\nCrawl-delay: 1\nUser-agent: b\nDisallow: /", "a", False),
        ("User-agent: googlebot\nSitemap: /s\nUser-agent: b\nDisallow: /", "a", False),
        ("User-agent: googlebot\nDisallow:\nUser-agent: *\nDisallow: /", "a", True),
        ("User-agent: Googlebot/2.1\nDisallow: /\nUser-agent: *\nAllow: /", "a", False),
        ("User-agent: *\nDisallow: /*%3F", "a?b", True),
        ("User-agent: *\nDisallow: /*%3F", "a%3fb", False),
        ("User-agent: *\nDisallow: /*%3F", "a%253Fb", True),
        ("User-agent: *\nDisallow: /*?", "a%3Fb", True),
        ("User-agent: *\nDisallow: /*%2C", "a,b", True),
        ("User-agent: *\nDisallow: /a%2A", "a*", False),
        ("User-agent: *\nDisallow: /é", "%c3%a9", False),
        ("User-agent: *\nDisallow: /*?\nAllow: /ab", "ab?c", True),
        ("User-agent: *\nAllow: /*?\nDisallow: /abc", "abc?d", False),
        (
            "User-agent: *\nDisallow: /a\nUser-agent: b\nAllow: /\nUser-agent: *\nAllow: /c",
            "a",
            False,
        ),
        ("\ufeffuser agent: * # all\rDisalow /é", "%C3%A9", False),
        ("User-agent: *\nDisallow: /\nAllow: /a/index.html", "a/", True),
        ("User-agent: *\nDisallow: /*.pdf$", "a.pdf?x", True),
        ("Disallow: /", "a", True),
    ],
)
def test_robots_txt_is_read_as_google_reads_it(rules, path, is_allowed):
    assert Robots(rules.encode()).allows(f"{E}/{path}", "googlebot") == is_allowed


def test_robots_txt_may_block_media_and_the_sitemap_itself(folder):
    elsewhere = IMAGE.replace(E, "https://cdn.example")
    (name,) = save(folder, s=urlset(url("a", IMAGE + elsewhere + VIDEO)))
    robots = (
        b"User-agent: *\nDisallow: /*.xml\nDisallow: /v\nUser-agent: Googlebot-Image\nDisallow: /i"
    )
    result = validate(name, base_url=E + "/", robots=robots)
    assert [(f.code, f.message.split("'")[1]) for f in result] == [
        ("media-disallowed", f"{E}/i.png"),
        ("media-disallowed", f"{E}/v.mp4"),
        ("sitemap-disallowed", f"{E}/s.xml"),
    ]


def test_the_video_rules_hold_for_media_rss():
    def codes(address, inside):
        media = f'<media:content medium="video" url="{address}">{inside}</media:content>'
        return validate(rss(item("a", f"<title>t</title>{media}"))).counts

    whole = (
        "<media:title>T</media:title><media:description>D</media:description>"
        f'<media:thumbnail url="{E}/t"/>'
    )
    assert not codes(f"{E}/v", whole)
    assert codes(f"{E}/v", "") == {"element-missing": 3}
    assert codes(f"{E}/a", whole) == {"video-same-as-page": 1}
    assert codes("rtmp://example.com/v", whole) == {"video-streaming": 1}


def test_a_generated_set_passes_when_its_parts_are_named_too(folder):
    sitemapconv.write((f"{E}/{n}" for n in range(5)), "sitemap.xml", max_urls=2)
    names = sorted(path.name for path in folder.glob("sitemap*.xml"))
    for order in (names, names[::-1]):
        result = validate(order, strict=True)
        assert (result.ok, result.report.as_dict()["entries"]) == (True, 5)


@pytest.mark.parametrize("start", [b"", b"\n", b"Notice\n", b'<?xml version="1.0"?>'])
def test_an_html_page_is_called_one(start):
    with pytest.raises(sitemapconv.FormatError, match="an HTML page titled 'Home'"):
        validate(start + b"<!doctype html><html><head><title>Home</title></head></html>")


def test_a_finding_about_a_page_has_its_url():
    records = url("a"), dated("b", "soon"), url("c", "<x/>"), url("a"), "<url><loc>?</loc></url>"
    assert {f.code: f.url for f in validate(urlset(*records[:4]))} == {
        "date-invalid": f"{E}/b",
        "element-unknown": f"{E}/c",
        "url-duplicate": f"{E}/a",
    }
    assert [f.url for f in validate(urlset(records[0], records[4]))] == [None]


@pytest.mark.slow
def test_findings_as_files_and_annotations(folder):
    (folder / "a,b.xml").write_bytes(pages("100%", "a", "a"))
    for name in ("f.csv", "f.jsonl", "f.xlsx"):
        assert run("validate", "a,b.xml", "-o", name).returncode == 1
    urls = [f"{E}/a", f"{E}/100%"]
    assert [row["url"] for row in csv.DictReader(open("f.csv", encoding="utf-8-sig"))] == urls  # noqa: SIM115
    assert [json.loads(row)["url"] for row in (folder / "f.jsonl").read_text().splitlines()] == urls
    assert [cell.value for cell in openpyxl.load_workbook("f.xlsx").active["C"]] == ["url", *urls]
    done = run("validate", "a,b.xml", "-t", "github")
    assert done.out.splitlines()[1].startswith(
        f"::error file=a%2Cb.xml,line=3,title=url-unescaped::'{E}/100%25' has"
    )
    assert "the pages were not fetched" in done.err


@pytest.mark.slow
def test_checks_for_a_pipeline(folder):
    save(folder, old=pages("a"), sitemap=pages("a", "b"))
    assert [run("validate", "old.xml", "--min-urls", n).returncode for n in (1, 2)] == [0, 1]
    assert run("diff", "old.xml", "sitemap.xml", "--fail-on", "removed").returncode == 0
    assert run("diff", "sitemap.xml", "old.xml", "--fail-on", "removed").returncode == 1
    hook = dict(re.findall(r"(\w+): (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text()))
    files = [name for name in ("old.xml", "sitemap.xml") if re.search(hook["files"], name)]
    assert "in 2 URLs" in run(*hook["entry"].split()[1:], *files).err
