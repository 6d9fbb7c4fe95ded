"""`validate --baseline`: which findings are new, known and fixed."""

import csv
import json

import pytest
from helpers import DATA, E, index, pages, run, url, urlset
from server import HTML, broken, redirect, reply, with_children

from sitemapconv import FormatError, SourceError, validate
from sitemapconv.jobs.validate.rows import LAYOUTS

STORED = DATA / "stored"
NOINDEX = b"<html><head><meta name=robots content=noindex></head></html>"
BAD = "<priority>2</priority>"


@pytest.fixture
def saved(folder):
    """Validates a source, and gives the file of its findings."""

    def save(source, format="jsonl", **options):
        findings = []
        validate(source, on_finding=findings.append, **options)
        path = folder / f"baseline.{format}"
        path.write_bytes(b"".join(LAYOUTS[format].encode(findings, format)))
        return path

    return save


def new(result):
    return [(f.code, f.url) for f in result if f.since == "new"]


def codes(findings):
    return sorted(finding.code for finding in findings)


@pytest.mark.parametrize("format", ["csv", "jsonl", "xlsx"])
def test_a_file_of_any_release_serves(format, saved):
    source = STORED / "findings.xml"
    for baseline in (STORED / f"findings-2.0.0.{format}", saved(source, format)):
        result = validate(source, baseline=baseline)
        assert result.errors > 5 and result.ok
        assert {finding.since for finding in result} == {"known"}
        assert result.fixed == result.not_rechecked == []


@pytest.mark.parametrize(
    ("delimiter", "encoding"), [(";", "cp1252"), ("\t", "utf-16"), (",", "utf-8")]
)
def test_a_file_that_was_saved_again_serves(folder, delimiter, encoding):
    with open(STORED / "findings-2.0.0.csv", encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    with open("edited.csv", "w", encoding=encoding, newline="") as file:
        edited = [
            ["Owner", *map(str.title, header)],
            *(["me", row[0].title(), *row[1:]] for row in reversed(rows)),
        ]
        csv.writer(file, delimiter=delimiter).writerows(edited)
    assert not validate(STORED / "findings.xml", baseline="edited.csv").new_counts


def test_findings_are_known_wherever_their_lines_have_moved(saved):
    baseline = saved(urlset(url("a", BAD), url("b", BAD)))
    result = validate(urlset(url("c", BAD), url("b"), url("a", BAD)), baseline=baseline)
    assert new(result) == [("value-invalid", f"{E}/c")]
    assert [finding.url for finding in result.fixed] == [f"{E}/b"]
    assert (result.errors, result.new_errors, result.failed) == (2, 1, True)


@pytest.mark.parametrize(
    ("before", "after", "count"),
    [
        (url("a", BAD), url("a", "<changefreq>never ever</changefreq>"), 1),
        (url("a") * 2, url("a") * 3, 1),
        ("<url><loc>/a</loc></url>", "<url><loc>/b</loc></url>", 1),
        (
            url("a", "<lastmod>2024-05-01 10:00</lastmod>"),
            url("a", "<lastmod>2024-06-02 11:00</lastmod>"),
            0,
        ),
        (url("a", "<v:x xmlns:v='urn:v'/>"), url("b", "<v:x xmlns:v='urn:v'/>"), 0),
    ],
)
def test_what_makes_a_finding_new(saved, before, after, count):
    baseline = saved(urlset(url("z"), before))
    assert len(new(validate(urlset(url("z"), after), baseline=baseline))) == count


def test_a_new_finding_is_shown_behind_any_number_of_known_ones(saved):
    old = [url(str(n), BAD) for n in range(1100)]
    result = validate(urlset(*old, url("last", BAD)), baseline=saved(urlset(*old)))
    assert new(result) == [("value-invalid", f"{E}/last")]
    assert f"{E}/last" in result.html()


@pytest.mark.parametrize("format", ["csv", "jsonl", "xlsx"])
def test_a_run_without_findings_is_a_baseline(saved, format):
    assert validate(urlset(url("a", BAD)), baseline=saved(pages("a"), format)).new_errors == 1


def test_another_file_is_refused(folder, saved):
    (folder / "s.xml").write_bytes(pages("a&"))
    (folder / "cut.jsonl").write_bytes(saved("s.xml").read_bytes()[:-20])
    for path in ("s.xml", "cut.jsonl", saved("s.xml", "txt"), STORED / "1.0.0.csv"):
        with pytest.raises(FormatError, match="a baseline must be the findings of validate"):
            validate("s.xml", baseline=path)
    with pytest.raises(SourceError, match=r"missing\.csv"):
        validate("s.xml", baseline="missing.csv")


@pytest.mark.parametrize(
    "answer", [503, 404, 429, broken(pages("x", "y"), 150), urlset(), HTML], ids=lambda _: ""
)
def test_a_sitemap_that_fails_fixes_nothing(site, saved, answer):
    source = with_children(site, a=pages(f"{site.url}/a"), b=urlset(url(f"{site.url}/b", BAD)))
    baseline = saved(source)
    site.routes["/b"] = answer
    result = validate(source, baseline=baseline, retries=0)
    assert (result.fixed, codes(result.not_rechecked)) == ([], ["value-invalid"])


def test_a_known_dead_sitemap_passes_but_an_outage_does_not(site, saved):
    source = with_children(site, a=pages(f"{site.url}/a"), b=404)
    baseline = saved(source)
    assert validate(source, baseline=baseline).ok
    site.routes["/b"] = 503
    result = validate(source, baseline=baseline, retries=0)
    assert (result.failed, result.ok) == (False, False)


def test_a_sitemap_that_was_cut_off_before_too_fixes_nothing(site, saved):
    data = urlset(url(f"{site.url}/a"), url(f"{site.url}/b", BAD), url(f"{site.url}/c"))
    baseline = saved(source := with_children(site, a=data[: data.rindex(b"<url>")]))
    site.routes["/a"] = data[: data.index(b"</url>") + 6]
    result = validate(source, baseline=baseline)
    assert (result.new_counts, result.fixed) == ({}, [])


def test_a_return_link_is_not_fixed_by_its_page_failing(site, saved):
    links = b'<link rel=alternate hreflang=en href="/a"><link rel=alternate hreflang=de href="/b">'
    site.routes = {"/a": links, "/b": HTML, "/s.xml": pages(f"{site.url}/a", f"{site.url}/b")}
    baseline = saved(source := f"{site.url}/s.xml", pages=True)
    site.routes["/b"] = 500
    result = validate(source, pages=True, baseline=baseline, retries=0)
    assert (result.fixed, codes(result.not_rechecked)) == ([], ["hreflang-no-return"])


def test_only_a_run_that_reads_the_index_knows_that_a_sitemap_has_gone(site, saved):
    source = with_children(site, a=pages(f"{site.url}/a"), b=urlset(url(f"{site.url}/b", BAD)))
    baseline = saved(source)
    assert not validate(f"{site.url}/a", baseline=baseline).fixed
    assert not validate(source, sitemaps="/a", baseline=baseline).fixed
    assert not validate(source, exclude="/b", baseline=baseline).fixed
    site.routes["/index.xml"] = index(f"{site.url}/a")
    assert codes(validate(source, baseline=baseline).fixed) == ["value-invalid"]


def test_a_file_that_was_not_given_is_not_fixed(folder, saved):
    for name in ("en", "de"):
        (folder / name).mkdir()
        (folder / name / "s.xml").write_bytes(urlset(url(name, BAD)))
    baseline = saved(["en/s.xml", "de/s.xml"])
    (folder / "en/s.xml").write_bytes(pages("other"))
    assert [f.url for f in validate("en/s.xml", baseline=baseline).fixed] == [f"{E}/en"]


@pytest.fixture
def noindex(site, saved):
    """The sitemap of a site whose page /a is noindex, and the baseline that says so."""
    site.routes = {"/a": NOINDEX, "/b": HTML, "/s.xml": pages(f"{site.url}/a", f"{site.url}/b")}
    return f"{site.url}/s.xml", saved(f"{site.url}/s.xml", pages=True)


@pytest.mark.parametrize(
    ("answer", "is_fixed"),
    [
        (HTML, True),
        (reply(status=301, Location="/b"), True),
        *((status, False) for status in (403, 404, 429, 500, 503)),
        (redirect("/b"), False),
        (broken(NOINDEX, 10), False),
    ],
    ids=lambda _: "",
)
def test_a_page_is_fixed_only_by_a_sure_answer(site, noindex, answer, is_fixed):
    source, baseline = noindex
    site.routes["/a"] = answer
    result = validate(source, pages=True, baseline=baseline, retries=0)
    assert (len(result.fixed), len(result.not_rechecked)) == (is_fixed, not is_fixed)


def test_a_page_that_was_not_fetched_is_fixed_only_by_leaving_the_sitemap(site, noindex):
    source, baseline = noindex
    assert not validate(source, baseline=baseline).fixed
    site.routes["/s.xml"] = pages(f"{site.url}/b")
    assert codes(validate(source, baseline=baseline).fixed) == ["page-noindex"]


def test_a_page_outside_the_sample_is_not_fixed(site, saved):
    site.routes["/s.xml"] = pages(*(f"{site.url}/{n}" for n in range(5)))
    baseline = saved(f"{site.url}/s.xml", pages=True)
    site.default = HTML
    result = validate(f"{site.url}/s.xml", sample=2, baseline=baseline)
    assert (len(result.fixed), len(result.not_rechecked)) == (2, 3)


def test_language_links_in_html_are_not_fixed_by_a_run_without_pages(site, saved):
    page = b'<head><link rel="alternate" hreflang="en-UK" href="/a"></head>'
    site.routes = {"/a": page, "/s.xml": pages(f"{site.url}/a")}
    baseline = saved(source := f"{site.url}/s.xml", pages=True)
    assert codes(validate(source, baseline=baseline).not_rechecked) == ["hreflang-code"]
    site.routes["/a"] = HTML
    assert codes(validate(source, pages=True, baseline=baseline).fixed) == ["hreflang-code"]


@pytest.mark.parametrize(
    "options",
    [{"robots": b"User-agent: *\nDisallow: /a"}, {"base_url": f"{E}/maps/"}, {"min_urls": 2}],
)
def test_a_rule_that_did_not_apply_fixes_nothing(saved, options):
    baseline = saved(pages("a"), **options)
    result = validate(pages("a"), baseline=baseline)
    assert (len(result.fixed), len(result.not_rechecked)) == (0, 1)
    assert len(validate(pages("maps/a", "maps/b"), baseline=baseline, **options).fixed) == 1


def test_a_robots_txt_that_fails_fixes_nothing(site, saved):
    site.routes = {"/robots.txt": b"User-agent: *\nDisallow: /a", "/s.xml": pages(f"{site.url}/a")}
    baseline = saved(source := f"{site.url}/s.xml")
    site.routes["/robots.txt"] = 500
    assert not validate(source, baseline=baseline, retries=0).fixed
    site.routes["/robots.txt"] = 404
    assert codes(validate(source, baseline=baseline).fixed) == ["url-disallowed"]


@pytest.mark.slow
def test_the_command_fails_only_on_new_errors(folder):
    (folder / "s.xml").write_bytes(urlset(url("a", BAD), url("b", BAD)))
    assert run("validate", "s.xml", "-o", "old.csv").returncode == 1
    gate = "validate", "s.xml", "--baseline", "old.csv"
    (folder / "s.xml").write_bytes(urlset(url("a", BAD), url("é")))
    done = run(*gate, "--report", "report.json")
    assert done.returncode == 0 and "value-invalid" not in done.out
    assert "0 new errors, 1 new warning, 1 known, 1 fixed" in done.err
    assert [f["url"] for f in json.loads((folder / "report.json").read_text())["fixed"]] == [
        f"{E}/b"
    ]
    done = run(*gate, "--strict", "-t", "github")
    assert done.returncode == 1
    assert [line.split()[0] for line in done.out.splitlines()] == ["::notice", "::warning"]
