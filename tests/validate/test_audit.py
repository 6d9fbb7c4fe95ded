"""What the findings say to a site's owner, and the HTML audit in a real browser."""

import json
import re
import shutil
import tarfile

import pytest
from helpers import SHARED, E, needs_shared, pages, url, urlset
from playwright.sync_api import sync_playwright

from sitemapconv import validate
from sitemapconv.model.diagnostics.catalogue import CATALOGUE

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
SITES = SHARED / "corpus" / "sites"
HIDDEN_OR_CLIPPED = """[...document.querySelectorAll("tr:not([hidden]) td:not(.bar)")].filter(e => {
    const box = e.getBoundingClientRect(), card = e.closest("section").getBoundingClientRect();
    const fits = box.width && box.right <= card.right && e.scrollWidth <= e.clientWidth + 1;
    return e.textContent && !fits;
}).map(e => e.textContent)"""


def image(*more):
    return f"<image:image><image:loc>{E}/i</image:loc>{''.join(more)}</image:image>"


def test_every_code_has_a_name_of_its_own_and_a_fix_for_the_owner():
    assert len({code.title for code in CATALOGUE.values()}) == len(CATALOGUE)
    for name, code in CATALOGUE.items():
        assert code.title[0].isupper() and not re.search("[{}…]", code.title), name
        assert code.fix or code.effect == "loss", name
        assert not re.search(r"[{}]|--[a-z]|convert", code.fix), name


@pytest.mark.parametrize("count", [3, 20_000])
def test_a_finding_for_a_file_counts_its_pages(count):
    titled = image("<image:title>T</image:title>") * 2
    data = urlset(url("plain", image()), *(url(str(n), titled) for n in range(count)))
    result = validate(b"\n" + data)
    assert {f.code: f.pages for f in result} == {
        "text-before": count + 1,
        "element-deprecated": count,
    }
    assert result.warnings == 1 and f"1 warning on {count:,} pages" in result.html()


def test_the_host_with_fewer_pages_is_the_odd_one():
    (finding,) = validate(pages("https://a.example/1", "a", "b", "https://a.example/2", "c"))
    assert (finding.code, finding.url, finding.pages) == ("mixed-hosts", "https://a.example/1", 2)


def test_a_finding_for_a_file_survives_the_file_being_cut_off():
    data = urlset(url("a", image("<image:title>T</image:title>")), url("b"))
    assert set(validate(data[:-30]).counts) == {"element-deprecated", "truncated"}


def test_the_audit_names_no_option_of_ours():
    result = validate(urlset(url("a"), "<url><loc>/b</loc></url>"))
    assert "base_url" in result.findings[0].message and "base_url" not in result.html()


@pytest.fixture(scope="module")
def page():
    if not BROWSER:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        yield browser.new_page(offline=True, bypass_csp=True)


def show(page, html, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto("about:blank")
    page.set_content(html)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(HIDDEN_OR_CLIPPED) == []


def card(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("name", ["jekyll-jekyllrb", "docusaurus-kvrocks", "hugo-0xnf"])
def test_the_audit_of_a_real_site(page, tmp_path, name):
    expected = json.loads((SITES / "expected.json").read_text())[name]
    with tarfile.open(SITES / f"{name}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    base = expected["base"]
    result = validate(base, crawl=True, mirror={base: str(tmp_path / name)})
    orphans, broken = (
        sorted(f.url for f in result if f.code == code) for code in ("page-orphan", "link-broken")
    )
    assert orphans == expected["listed_but_not_linked"]
    assert broken == [base + path[1:] for path in expected["broken_paths"]]
    assert "page-soft-404" not in result.counts
    for width in (1200, 390):
        show(page, result.html(), width)
        assert page.locator("h2").first.inner_text() == "The sitemap and the site's links"
        assert str(len(orphans)) in page.locator("tr", has_text="but not linked").inner_text()
        rows = card(page, "Orphan pages").locator("tbody tr").all_inner_texts()
        assert sorted(row.split()[0] for row in rows) == orphans
        assert all("/sitemap.xml" in row for row in rows)


@pytest.mark.slow
def test_a_long_list_is_decoded_searchable_and_says_that_it_is_cut(page):
    show(page, validate(pages(*[f"%D1%8F{n}" for n in range(1200)] * 2)).html(), 390)
    duplicates = card(page, "Duplicate URLs")
    duplicates.get_by_role("searchbox").fill("я999")
    (row,) = duplicates.locator("tbody tr:visible").all_inner_texts()
    assert row.count(E) == 1 and f"{E}/я999" in row and "Line 2202" in row
    duplicates.get_by_role("searchbox").fill("я1199")
    assert "first 1,000 of 1,200" in duplicates.inner_text()


@pytest.mark.slow
def test_fixed_findings_are_listed_as_text(page, tmp_path):
    attack = "<img src=x onerror=window.hit=1>"
    old = {"severity": "error", "code": "value-invalid", "url": f"{E}/a", "source": None}
    (baseline := tmp_path / "old.jsonl").write_text(json.dumps(old | {"message": attack}))
    result = validate(pages("a", "b&"), baseline=baseline)
    show(page, result.html(), 390)
    assert attack in card(page, "Fixed since the last audit").inner_text()
    assert "New" in card(page, "Unescaped ampersands").inner_text()
    assert page.evaluate("window.hit") is None
