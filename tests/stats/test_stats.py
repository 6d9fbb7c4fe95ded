"""`stats`."""

import gzip
import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from helpers import REAL, SAMPLES, E, index, needs_shared, pages, run, url, urlset, written
from lxml import etree

import sitemapconv
from sitemapconv import Alternate, Entry, stats


def dated(path, date):
    return url(path, f"<lastmod>{date}</lastmod>")


def test_the_figures_of_the_sample_set():
    figures = json.loads(run("stats", SAMPLES / "sitemap-index.xml", "--json").out)
    assert (figures["urls"], figures["unique_urls"], figures["sitemaps"], figures["undated"]) == (
        7,
        7,
        3,
        3,
    )
    assert figures["lastmod_by_month"] == {"2024-03": 1, "2024-05": 3}
    assert figures["depth"] == {"0": 1, "1": 1, "2": 4, "3": 1}
    assert figures["languages"] == {"en": 6, "de": 1}
    assert figures["coverage"] == {"images": 1, "videos": 1, "news": 0, "alternates": 2}
    assert [(s["name"], s["urls"]) for s in figures["sections_by_sitemap"]] == [
        ("sitemap", 4),
        ("urls", 3),
    ]
    assert figures["newest"][0]["loc"] == f"{E}/de/blog/bohnenstangen"


@pytest.mark.parametrize(
    ("path", "section", "language"),
    [
        ("", "/", None),
        ("about", "/", None),
        ("blog/", "/", None),
        ("blog/post/", "/blog/", None),
        ("blog/2024/05/post", "/blog/", None),
        ("2026/07/health/post", "/health/", None),
        ("world/2026/jul/04/post", "/world/", None),
        ("news/2026-07-04/local/post", "/news/local/", None),
        ("s/e97kbr/post", "/s/", None),
        ("d/123e4567-e89b-12d3-a456-426614174000/post", "/d/", None),
        ("office365/ps5/post", "/office365/ps5/", None),
        ("blog/page/2", "/blog/", None),
        ("it/printers", "/it/", None),
        ("shop/item?from=/a/b/c", "/shop/", None),
        ("de/", "/", "de"),
        ("pt-BR/docs/api/v1/x", "/docs/api/", "pt-br"),
        ("qq", "/", None),
        ("qq/x", "/qq/", None),
        ("b%C3%BCcher/x", "/bücher/", None),
    ],
)
def test_sections_look_past_a_language_and_never_at_the_slug(path, section, language):
    figures = stats(pages(path))
    assert ([s.name for s in figures.sections], list(figures.languages)) == (
        [section],
        [language or "und"],
    )


@needs_shared
@pytest.mark.parametrize(
    "name",
    [
        "adobe-theblog__sitemap.xml",
        "adobe-theblog__post-sitemap2.xml",
        "journalduhacker-journalduhacker.net__sitemap1.xml.gz",
        "sergiykarpenko-bb-sitemap-output__sitemap_products_1.xml",
    ],
)
@pytest.mark.slow
def test_figures_agree_with_counts_made_with_lxml(name):
    data = (REAL / name).read_bytes()
    root = etree.fromstring(gzip.decompress(data) if name.endswith(".gz") else data)
    locs, dates, frequencies = (
        [e.text.strip() for e in root.findall(f"{{*}}url/{{*}}{tag}")]
        for tag in ("loc", "lastmod", "changefreq")
    )
    figures = stats(data)
    assert (figures.urls, figures.unique_urls, figures.undated) == (
        len(locs),
        len(set(locs)),
        len(locs) - len(dates),
    )
    assert figures.lastmod_by_month == Counter(date[:7] for date in dates)
    assert figures.hosts == Counter(urlsplit(loc).netloc for loc in locs)
    assert figures.depth == Counter(
        len([s for s in urlsplit(loc).path.split("/") if s]) for loc in locs
    )
    assert (figures.changefreq, figures.images) == (
        Counter(frequencies),
        len(root.findall("{*}url/{*}image")),
    )
    assert figures.stamped or figures.newest[0].date[:10] == max(dates)[:10]


def test_a_stamp_is_not_publishing_activity(folder):
    now = datetime.now(UTC)
    (folder / "sitemap_products_1.xml").write_bytes(
        urlset(url(""), *(dated(f"products/{n}", now.isoformat()) for n in range(50)))
    )
    (folder / "post-sitemap.xml").write_bytes(
        urlset(*(dated(f"blog/{n}", (now - timedelta(days=n)).date()) for n in (1, 20, 400, -400)))
    )
    (folder / "i.xml").write_bytes(index(f"{E}/sitemap_products_1.xml", f"{E}/post-sitemap.xml"))
    sitemapconv.convert("i.xml", "snapshot.jsonl")
    for figures in (stats("i.xml"), stats("snapshot.jsonl")):
        assert (
            figures.stamped_urls,
            sum(figures.activity_by_month.values()),
            sum(figures.lastmod_by_month.values()),
        ) == (50, 3, 54)
        assert (figures.changed_in_30_days, figures.freshness["future"], figures.newest[0].loc) == (
            2,
            1,
            f"{E}/blog/1",
        )
        assert [(s.name, s.urls, bool(s.newest)) for s in figures.sections_by_sitemap] == [
            ("products", 51, False),
            ("post", 4, True),
        ]
    assert "50 pages stamped with one time" in run("stats", "i.xml").out


@pytest.mark.slow
def test_tallies_stay_bounded_and_say_when_they_are_approximate():
    urls = [f"{E}/{f'f-{n}' if n % 10 else 'big'}/x/page" for n in range(60_000)]
    figures = stats(written(urls, "txt")[0])
    assert (figures.urls, figures.unique_urls, len(figures.sections)) == (60_000, 54_001, 200)
    assert (figures.sections[1].name, figures.sections[1].urls) == ("/big/x/", 6000)
    assert "sections" in figures.approximate and figures.hosts == {"example.com": 60_000}


def test_a_second_folder_that_is_an_id_is_not_shown_as_a_section():
    figures = stats(pages(*(f"item/{n}/slug" for n in range(99)), "blog/tips/a", "blog/news/b"))
    assert [s.name for s in figures.main_sections] == ["/item/", "/blog/news/", "/blog/tips/"]


def test_one_screen_and_side_by_side():
    one = run("stats", SAMPLES / "sitemap-index.xml", env={"COLUMNS": "80"}).out.splitlines()
    assert len(one) <= 36 and max(map(len, one)) <= 80 and any("█" in line for line in one)
    two = run("stats", SAMPLES / "sitemap.xml", SAMPLES / "urls.txt").out.splitlines()
    assert any("4 URLs" in line and "3 URLs" in line for line in two)
    assert [line for line in one + two if line != line.rstrip()] == []
    assert "0 URLs" in run("stats", input=urlset()).out


def test_one_failed_source_leaves_the_others_figures():
    done = run("stats", "--json", "gone.xml", "-", input=pages("a"))
    assert (done.returncode, [site["urls"] for site in json.loads(done.out)]) == (3, [1])
    assert "gone.xml" in done.err


@pytest.mark.parametrize(("others", "stamped"), [(1, 100), (5, 100), (6, 0)])
def test_a_few_true_dates_do_not_hide_a_stamp(others, stamped):
    dates = [f"2020-01-{n + 1:02}" if n < others else "2024-05-01T10:00:00Z" for n in range(100)]
    assert stats(urlset(*(dated(str(n), d) for n, d in enumerate(dates)))).stamped_urls == stamped


def in_folders(*folders, paths=("shoes", "hats", "coats", "bags")):
    return [f"{folder}/{path}".lstrip("/") for folder in folders for path in paths]


DEPARTMENTS = ["it/printers", "it/contact", "hr/leave", "hr/contact", "my/orders", "id/card"]


@pytest.mark.parametrize(
    ("paths", "languages", "sections"),
    [
        (DEPARTMENTS, ["und"], ["/hr/", "/it/", "/id/", "/my/"]),
        ([*in_folders("shop"), "de/fense"], ["und"], ["/shop/", "/de/"]),
        (in_folders("shop", "it/shop"), ["it", "und"], ["/shop/"]),
        (["", *in_folders("en/shop", "hr/shop")], ["en", "hr"], ["/shop/", "/"]),
        (
            [*in_folders("shop"), "it/come-fare-il-caffe-con-la-moka"],
            ["und", "it"],
            ["/shop/", "/"],
        ),
    ],
)
def test_a_folder_is_a_language_only_with_evidence(paths, languages, sections):
    figures = stats(pages(*paths))
    assert (list(figures.languages), [s.name for s in figures.sections]) == (languages, sections)


def test_hreflang_decides_whether_a_folder_is_a_language():
    stated = {"us/shop/a": "en-US", "id/shop/b": "id", "it/help/c": "en"}
    figures = stats(
        Entry(f"{E}/{p}", alternates=(Alternate(f"{E}/{p}", c),)) for p, c in stated.items()
    )
    assert [s.name for s in figures.sections] == ["/shop/", "/it/help/"]
    assert (figures.languages, figures.language_count) == ({"en": 1, "en-us": 1, "id": 1}, 2)


NOW = datetime.now(UTC)


def days_ago(days):
    return NOW - timedelta(days=days)


@pytest.mark.parametrize(("days", "name"), [(40, "{n}"), (2, "{day}")])
def test_a_sitemap_for_each_day_is_activity(days, name, folder):
    files = []
    for n in range(days):
        day = days_ago(n + 1).date()
        files.append(folder / f"sitemap-{name.format(n=n, day=day)}.xml")
        files[-1].write_bytes(urlset(*(dated(f"news/story-{n}-{k}", day) for k in range(40))))
    figures = stats(files)
    assert (figures.stamped, figures.bursts) == ([], [])
    assert sum(figures.activity_by_month.values()) == 40 * days
    assert figures.sections[0].newest == str(days_ago(1).date())


def test_one_sitemap_with_one_day_is_stamped():
    figures = stats(urlset(*(dated(f"tea-{n}", NOW.date()) for n in range(9))))
    assert (figures.stamped_urls, figures.newest, figures.topics[0].newest) == (9, [], None)


@pytest.mark.parametrize("files", [1, 60])
def test_a_burst_is_shown_apart(files):
    began = days_ago(3).replace(hour=9, minute=45)
    dates = [days_ago(10 + 3 * n) for n in range(100)]
    dates += [began + timedelta(seconds=2 * n) for n in range(900)]
    entries = [
        Entry(f"{E}/blog/tea-{n}", lastmod=date, source=f"{n % files}.xml")
        for n, date in enumerate(dates)
    ]
    figures = stats(sorted(entries, key=lambda entry: entry.source))
    assert [(burst.date, burst.urls) for burst in figures.bursts] == [(str(began.date()), 900)]
    assert (sum(figures.activity_by_month.values()), figures.changed_in_30_days) == (100, 7)
    newest = figures.newest[0].date[:10], figures.sections[0].newest, figures.topics[0].newest
    assert set(newest) == {str(days_ago(10).date())}
    assert (figures.published_per_week, sum(figures.lastmod_by_month.values())) == (2.1, 1000)


@pytest.mark.parametrize(("step", "steps"), [(timedelta(hours=1), 40), (timedelta(days=1), 10)])
def test_a_steady_high_pace_is_no_burst(step, steps):
    start = days_ago(1).replace(minute=0)
    dates = [start - step * (n // 50) + timedelta(minutes=n % 50) for n in range(50 * steps)]
    dates += [start - timedelta(hours=5 * n + 2) for n in range(50)]
    assert stats(Entry(f"{E}/{n}", lastmod=date) for n, date in enumerate(dates)).bursts == []


def test_a_date_in_the_url_is_the_date_of_publication():
    undated = "2021/03/04/a", "b/2021/mar/05/b", "c-2021-04-06", "2021/05/d", "20210607/e"
    not_dates = "2021/13/01/a", "2021/02/30/a", "2099/01/01/a", "2021/05/", "sku-20210607"
    figures = stats(urlset(*map(url, undated + not_dates), dated("2019/01/02/f", "2024-05-01")))
    from_urls = {"2021-03": 2, "2021-04": 1, "2021-05": 1, "2021-06": 1}
    assert (figures.dated_by_url, figures.undated) == (5, 5)
    assert figures.activity_by_month == from_urls | {"2024-05": 1}
    assert figures.published_by_month == from_urls | {"2019-01": 1}


def test_the_newest_pages_name_a_url_once():
    figures = stats(
        urlset(dated("a", "2024-05-01"), dated("a", "2024-05-03"), dated("b", "2024-05-02"))
    )
    assert [(p.loc[-1], p.date) for p in figures.newest] == [
        ("a", "2024-05-03"),
        ("b", "2024-05-02"),
    ]


def test_templates():
    slugs = [f"item-{n}" for n in range(60)]
    paths = [f"products/{slug}{tab}" for slug in slugs for tab in ("", "/reviews")]
    paths += [f"2026/07/{n + 1:02}/story-{n}.html" for n in range(9)] + ["p/123", "about", ""]
    assert {t.name: t.urls for t in stats(pages(*paths)).templates} == {
        "/products/{slug}": 60,
        "/products/{slug}/reviews": 60,
        "/{year}/{month}/{day}/{slug}.html": 9,
        "/p/{id}": 1,
        "/{slug}": 1,
        "/": 1,
    }


@needs_shared
@pytest.mark.slow
def test_the_sections_and_topics_of_real_sites():
    adobe = stats((REAL / "adobe-theblog__sitemap.xml").read_bytes())
    assert ([s.name for s in adobe.sections], adobe.languages) == (["/publish/"], {"en": 12_964})
    names = {topic.name for topic in adobe.topics}
    assert {"customer experience", "creative cloud"} <= names and not names & {"adobe", "how"}
    links = stats((REAL / "journalduhacker-journalduhacker.net__sitemap1.xml.gz").read_bytes())
    assert (links.sections[0].name, links.sections[0].urls) == ("/s/", 37_392)
    assert (links.templates[0].name, links.topics[0].name) == ("/s/{id}/{slug}", "linux")
