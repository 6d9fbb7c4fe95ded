"""The HTML reports, in a real browser."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest
from helpers import SAMPLES, E, pages, run, urlset, written
from playwright.sync_api import sync_playwright

import sitemapconv
from sitemapconv import Entry

pytestmark = pytest.mark.slow

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")

ATTACK = "</title></svg><script>window.hit=1</script><img/src=x/onerror=window.hit=1>"


def large():
    start = datetime(2020, 1, 1, tzinfo=UTC)
    entries = [
        Entry(
            f"{E}/s{n % 7}/{n}/{'long' * 30}",
            lastmod=start + timedelta(hours=n),
            source=f"{E}/map-{n // 100}.xml",
        )
        for n in range(30_000)
    ]
    return written(entries, "jsonl")[0]


def hostile():
    entry = Entry(
        f'{E}/"{ATTACK.replace("</", "<")}/a',
        lastmod=datetime(2024, 1, 1, tzinfo=UTC),
        title=ATTACK,
        source="javascript:alert(1)" + ATTACK,
    )
    return (
        written([entry, Entry("ftp://example.com/b/c", lastmod=entry.lastmod)], "jsonl")[0]
        + f'{{"loc":"{ATTACK}"}}\n'.encode()
    )


REPORTS = {
    "large": lambda: sitemapconv.stats(large()).html(),
    "undated": lambda: sitemapconv.stats(pages("a/b", "c/d")).html(),
    "empty": lambda: sitemapconv.stats(urlset()).html(),
    "hostile": lambda: sitemapconv.stats(hostile()).html(),
    "comparison": lambda: sitemapconv.stats(SAMPLES / "sitemap-index.xml").html(
        sitemapconv.stats(pages("a")), sitemapconv.stats(urlset())
    ),
    "diff": lambda: sitemapconv.diff(hostile(), large()).html(),
    "same": lambda: sitemapconv.diff(pages("a"), pages("a")).html(),
}


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_is_small_inert_and_fits_a_phone_in_light_and_dark(browser, tmp_path, name):
    (path := tmp_path / "report.html").write_text(html := REPORTS[name](), "utf-8")
    assert len(html) < 100_000
    backgrounds = set()
    for scheme, width in (("light", 1200), ("dark", 360)):
        # The page's own policy is bypassed, so that escaping alone has to keep scripts out.
        page = browser.new_page(
            color_scheme=scheme,
            viewport={"width": width, "height": 800},
            bypass_csp=True,
            offline=True,
        )
        requests = []
        page.on("request", lambda request, requests=requests: requests.append(request.url))
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        assert page.evaluate("[window.hit, document.querySelectorAll('script, img').length]") == [
            None,
            0,
        ]
        assert page.evaluate("[...document.links].every(a => /^https?:$/.test(a.protocol))")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        page.close()
    assert len(backgrounds) == 2


def test_the_commands_write_reports(folder):
    assert run("stats", SAMPLES / "sitemap-index.xml", "--html", "s.html").returncode == 0
    assert (
        run(
            "diff", SAMPLES / "snapshot.jsonl", SAMPLES / "sitemap.xml", "--html", "d.html"
        ).returncode
        == 1
    )
    for words in (
        "How the site is built",
        "Publishing timeline",
        "Languages",
        "Newest pages",
        "urls.txt",
    ):
        assert words in (folder / "s.html").read_text("utf-8")
    assert "What grew" in (folder / "d.html").read_text("utf-8")
