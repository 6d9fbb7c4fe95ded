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
from sitemapconv import stats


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
    assert figures["languages"] == {"de": 1, "en": 1}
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
        ("blog/2024/05/post", "/blog/2024/", None),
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
        [language] * bool(language),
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


def test_tallies_stay_bounded_and_say_when_they_are_approximate():
    urls = [f"{E}/{n if n % 10 else 'big'}/x/page" for n in range(60_000)]
    figures = stats(written(urls, "txt")[0])
    assert (figures.urls, figures.unique_urls, len(figures.sections)) == (60_000, 54_001, 200)
    assert (figures.sections[0].name, figures.sections[0].urls) == (
        "/big/x/",
        6000,
    ) and "sections" in figures.approximate


def test_a_second_folder_that_is_an_id_is_not_shown_as_a_section():
    figures = stats(pages(*(f"item/{n}/slug" for n in range(99)), "blog/tips/a", "blog/news/b"))
    assert [s.name for s in figures.main_sections] == ["/item/", "/blog/news/", "/blog/tips/"]


def test_one_screen_and_side_by_side():
    one = run("stats", SAMPLES / "sitemap-index.xml", env={"COLUMNS": "80"}).out.splitlines()
    assert len(one) <= 30 and max(map(len, one)) <= 80 and any("█" in line for line in one)
    two = run("stats", SAMPLES / "sitemap.xml", SAMPLES / "urls.txt").out.splitlines()
    assert "4 URLs" in two[1] and "3 URLs" in two[1]
    assert "0 URLs" in run("stats", input=urlset()).out


def test_one_failed_source_leaves_the_others_figures():
    done = run("stats", "--json", "gone.xml", "-", input=pages("a"))
    assert (done.returncode, [site["urls"] for site in json.loads(done.out)]) == (3, [1])
    assert "gone.xml" in done.err


@pytest.mark.parametrize(("others", "stamped"), [(1, 100), (5, 100), (6, 0)])
def test_a_few_true_dates_do_not_hide_a_stamp(others, stamped):
    dates = [f"2020-01-{n + 1:02}" if n < others else "2024-05-01T10:00:00Z" for n in range(100)]
    assert stats(urlset(*(dated(str(n), d) for n, d in enumerate(dates)))).stamped_urls == stamped
