"""The HTML reports, in a real browser."""

import shutil
from datetime import UTC, datetime, timedelta

import generated_sites
import pytest
from helpers import REAL, SAMPLES, E, pages, run, urlset, written
from playwright.sync_api import sync_playwright

import sitemapconv
from sitemapconv import Entry
from sitemapconv.html.charts import periods_for, totals_in

pytestmark = pytest.mark.slow

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
REAL_SITES = sorted(REAL.with_name("topics").glob("*.xml.gz"))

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
    "many sites": lambda: sitemapconv.compare(generated_sites.market() * 3).html(),
    "same": lambda: sitemapconv.diff(pages("a"), pages("a")).html(),
}


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def opened(browser):
    """Opens a report at the width of a phone, or another."""
    page = browser.new_page(offline=True)

    def open_report(html, width=390):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto("about:blank")
        page.set_content(html)
        return page

    yield open_report
    page.close()


def card(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_is_small_inert_and_fits_a_phone_in_light_and_dark(browser, tmp_path, name):
    (path := tmp_path / "report.html").write_text(html := REPORTS[name](), "utf-8")
    assert len(html) < 500_000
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


def test_a_search_says_that_a_list_is_cut_and_where_the_rest_are(opened):
    new = pages("a", *(f"part-{n:04}/page" for n in range(1200)))
    page = opened(sitemapconv.diff(pages("a"), new).html())
    for title in ("Added", "By section", "What grew"):
        listing = card(page, title)
        listing.get_by_role("searchbox").fill("part-0999")
        assert listing.locator("tbody tr:visible").count() == 1
        listing.get_by_role("searchbox").fill("part-1100")
        status = listing.get_by_role("status").inner_text()
        assert "No rows match" in status and "1,000 of 1,200" in status and "diff -o" in status
    added = card(page, "By section").locator("td:nth-child(2)").all_text_contents()
    assert sum(map(int, added)) == 1200


def test_show_all_keeps_the_focus(opened):
    page = opened(sitemapconv.diff(pages("a"), pages(*map(str, range(30)))).html())
    card(page, "Added").get_by_role("button", name="Show all 30").focus()
    for rows in (30, 10):
        page.keyboard.press("Enter")
        assert card(page, "Added").locator("tbody tr:visible").count() == rows
        assert page.locator(".more:focus:visible").count() == 1


def test_a_search_stays_within_one_visible_cell(opened):
    html = market().html()

    def found(words, width):
        gaps = card(opened(html, width), "Content gaps")
        gaps.get_by_role("searchbox").fill(words)
        return gaps.locator("tbody tr:visible").count()

    assert (found("cold brew", 1200), found("cold brew–", 1200)) == (1, 0)
    assert found("dailycup", 1200) > 0 == found("dailycup", 390)


def test_shares_near_none_and_all_sort_in_their_places(opened):
    def site(undated):
        start = datetime(2020, 1, 1, tzinfo=UTC)
        dates = [None] * undated + [start + timedelta(n) for n in range(300 - undated)]
        return [Entry(f"https://s{undated}.example/{n}", lastmod=d) for n, d in enumerate(dates)]

    page = opened(sitemapconv.compare(map(site, (1, 3, 0, 297, 299, 300))).html())
    sites = card(page, "The sites at a glance")
    falling = ["100%", ">99%", "99%", "1%", "<1%", "0%"]
    for expected in (falling, falling[::-1]):
        sites.get_by_role("button", name="Undated").click()
        assert sites.locator("td:last-child").all_inner_texts() == expected


def test_urls_are_shown_in_their_own_script_and_found_in_either_form(opened):
    url = "https://xn--e1afmkfd.example/%D1%87%D0%B0%D0%B9/a%2Fb%E2%80%AE%FF"
    new = [Entry(url), *(Entry(f"{E}/{n}") for n in range(20))]
    added = card(opened(sitemapconv.diff(pages("a"), new).html()), "Added")
    for words in ("чай", "%D1%87%D0%B0"):
        added.get_by_role("searchbox").fill(words)
        link = added.locator("a:visible")
        assert link.inner_text() == "https://пример.example/чай/a%2Fb%E2%80%AE%FF"
        assert link.get_attribute("href") == url


@pytest.mark.parametrize("sites", ["generated", "real"])
def test_a_phone_shows_every_number_and_marks_every_link(opened, sites):
    if sites == "real" and not REAL_SITES:
        pytest.skip("needs the real sitemaps")
    result = sitemapconv.compare(REAL_SITES) if sites == "real" else market()
    page = opened(result.html())
    assert page.evaluate(CLIPPED) == []
    assert page.locator("tr:visible > .num:not(:visible)").count() == 0
    styles = "[...document.links].map(a => getComputedStyle(a).textDecorationLine)"
    assert set(page.evaluate(styles)) == {"underline"}


def test_a_diff_shows_old_and_new_values_and_no_chart_of_one_bar():
    old = [Entry(f"{E}/a/1", title="Before")]
    html = sitemapconv.diff(old, [Entry(f"{E}/a/1", title="After"), Entry(f"{E}/a/2")]).html()
    assert "Before → After" in html and "What grew" in html and "<svg" not in html


def test_one_month_of_publishing_is_no_chart():
    def report(*months):
        dates = [datetime(2024, month, day, tzinfo=UTC) for month in months for day in (1, 9)]
        return sitemapconv.stats([Entry(f"{E}/{d:%j}", lastmod=d) for d in dates]).html()

    assert "<h2>Publishing" in report(1, 2) and "<h2>Publishing" not in report(1)


def test_an_incomplete_diff_never_reads_no_differences():
    result = sitemapconv.diff(pages("a", "b"), pages("a", "b")[:-30], on_problem=lambda _: None)
    assert not result and "No differences" not in result.html()
