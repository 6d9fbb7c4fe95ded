"""The HTML reports, in a real browser."""

import shutil
from datetime import UTC, datetime, timedelta

import generated_sites
import pytest
from helpers import SAMPLES, E, pages, run, urlset, written
from playwright.sync_api import sync_playwright

import sitemapconv
from sitemapconv import Entry
from sitemapconv.html.charts import periods_for, totals_in

pytestmark = pytest.mark.slow

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")

CLIPPED = """[...document.querySelectorAll("h1, h2, th, td, dd, text")].filter(e => {
    const box = e.getBoundingClientRect();
    const card = e.closest("section, main").getBoundingClientRect();
    const overflows = e.tagName != "text" && e.scrollWidth > e.clientWidth + 1;
    return box.width && (overflows || box.left < card.left || box.right > card.right);
}).map(e => e.textContent)"""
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


def market():
    topics = {f"blend {chr(97 + n) * 3}ish": 4 + n for n in range(20)}
    client, *rivals = generated_sites.market()
    long_name = generated_sites.wordpress("the-speciality-coffee-roasters.example", topics)
    return sitemapconv.compare([client, *rivals, long_name])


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
    "market": lambda: market().html(),
    "hostile names": lambda: sitemapconv.compare([hostile(), hostile(), large()]).html(),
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
    assert len(html) < 250_000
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
            1,
        ]
        assert page.evaluate("[...document.links].every(a => /^https?:$/.test(a.protocol))")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(CLIPPED) == []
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
    for words in ("Findings", "Publishing", "Languages", "Newest pages", "urls.txt"):
        assert words in (folder / "s.html").read_text("utf-8")
    assert "What grew" in (folder / "d.html").read_text("utf-8")


def test_tables_sort_and_search_and_are_whole_without_the_script(browser, tmp_path):
    (path := tmp_path / "report.html").write_text(market().html(), "utf-8")

    def topics(page):
        card = page.locator("section", has_text="Content gaps")
        return card, lambda: card.locator("td.name:visible").all_inner_texts()

    page = browser.new_page()
    page.goto(path.as_uri())
    card, shown = topics(page)
    assert (shown()[:2], len(shown())) == (["cold brew", "latte art"], 10)
    card.get_by_role("searchbox").fill("DECAF")
    assert shown() == ["decaf"]
    card.get_by_role("searchbox").fill("")
    card.get_by_role("button", name="dailycup").click()
    assert shown()[:3] == ["cold brew", "matcha", "pour over"]
    card.get_by_role("button", name="Show all").click()
    everything = shown()

    plain = browser.new_page(java_script_enabled=False)
    plain.goto(path.as_uri())
    assert sorted(topics(plain)[1]()) == sorted(everything) and len(everything) > 10
    assert plain.locator("input, button").count() == 0


def test_print_is_light_and_has_no_controls(browser, tmp_path):
    (path := tmp_path / "report.html").write_text(market().html(), "utf-8")
    page = browser.new_page(color_scheme="dark")
    page.goto(path.as_uri())
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(23, 32, 44)"
    assert page.locator("input:visible, .more:visible").count() == 0


def test_cards_that_say_nothing_are_left_out():
    html = sitemapconv.stats(pages(*(f"en/how-to-brew-{n}" for n in range(20)))).html()
    for title in ("Languages", "Sections", "Kinds of page", "Sitemaps", "Path depth", "Publishing"):
        assert f"<h2>{title}" not in html
    assert "<h2>Topics" in html


@pytest.mark.parametrize("years", [1, 4, 18, 70])
def test_the_time_axis_holds_nearly_all_pages(years):
    months = {f"{2026 - n // 12}-{12 - n % 12:02}": 10 for n in range(12 * years)}
    periods = periods_for([months | {"0001-01": 1}], 60)
    assert len(periods) <= 61 and sum(totals_in(periods, months)) >= 0.98 * 120 * years
    assert len([period for period in periods if period.tick]) in range(2, 9)
