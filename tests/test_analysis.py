"""`stats` and `diff`."""

import csv
import gzip
import io
import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from helpers import (
    REAL,
    SAMPLES,
    E,
    converted,
    index,
    needs_shared,
    pages,
    run,
    url,
    urlset,
    written,
)
from lxml import etree

import sitemapconv
from sitemapconv import Entry, diff, stats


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


def changes(old, new, **options):
    return [(c.change, c.loc.removeprefix(E + "/"), *c.fields) for c in diff(old, new, **options)]


def test_added_removed_and_changed():
    old = urlset(
        url("blog/gone"),
        dated("blog/same", "2024-01-01"),
        url("shop/edit", "<priority>0.1</priority>"),
    )
    new = urlset(
        dated("shop/edit", "2024-02-02"), dated("blog/same", "2024-01-01"), url("shop/new")
    )
    assert changes(old, new) == [
        ("removed", "blog/gone"),
        ("changed", "shop/edit", "lastmod", "priority"),
        ("added", "shop/new"),
    ]
    result = diff(old, new)
    assert [(s.name, s.old, s.new, s.added, s.removed, s.changed) for s in result.sections] == [
        ("/shop/", 1, 2, 1, 0, 1),
        ("/blog/", 2, 1, 0, 1, 0),
    ]
    assert (result.unchanged, next(result.changes("changed")).old.priority) == (1, 0.1)


def test_order_encoding_and_the_spelling_of_an_instant_are_no_change():
    images = [
        f"<image:image><image:loc>{E}/{name}</image:loc></image:image>"
        for name in ("é", "b", "%c3%a9")
    ]
    old = urlset(dated("é", "2024-01-01T12:00:00+02:00"), url("b", images[0] + images[1]), url("b"))
    new = urlset(url("b", images[1] + images[2]), dated("%C3%A9", "2024-01-01T10:00:00.000Z"))
    assert not diff(old, new)


@pytest.mark.parametrize("format", ["xml", "txt", "rss", "atom", "jsonl", "csv"])
@pytest.mark.parametrize("name", ["sitemap.xml", "feed.rss", "feed.atom", "export.csv"])
def test_a_conversion_is_no_change(name, format):
    assert changes(SAMPLES / name, converted(SAMPLES / name, format)[0]) == []


def test_a_migration_can_be_proved(folder):
    rewrite = ["--rewrite", E, "https://n.example"]
    run(SAMPLES / "sitemap.xml", *rewrite, "-o", "s.xml", "--max-urls", 2)
    assert run("diff", SAMPLES / "sitemap.xml", "s.xml", *rewrite).returncode == 0
    assert run("diff", SAMPLES / "sitemap.xml", "s.xml").returncode == 1


def test_dates_that_moved_in_bulk_can_be_ignored(folder):
    for name, date in (("old", "2024-01-01"), ("new", "2024-01-08")):
        (folder / name).write_bytes(urlset(*(dated(str(n), date) for n in range(9))))
    assert "--drop lastmod" in run("diff", "old", "new").err
    assert run("diff", "old", "new", "--drop", "lastmod").returncode == 0


def test_rows_of_changes():
    sides = (SAMPLES / "snapshot.jsonl", SAMPLES / "sitemap.xml")
    as_json = [json.loads(line) for line in run("diff", *sides, "-t", "jsonl").out.splitlines()]
    as_csv = list(
        csv.DictReader(io.StringIO(run("diff", *sides, "-t", "csv").stdout.decode("utf-8-sig")))
    )
    assert [(r["change"], r["loc"]) for r in as_json] == [(r["change"], r["loc"]) for r in as_csv]
    assert (as_json[0]["fields"], as_json[0]["old"]["lastmod"], as_csv[0]["new_lastmod"]) == (
        ["lastmod"],
        "2024-05-14",
        "2024-05-21",
    )


def test_the_pages_of_an_unreadable_sitemap_are_neither_removed_nor_added(site, folder):
    site.routes = {
        "/i.xml": index(f"{site.url}/a.xml", f"{site.url}/inner.xml"),
        "/inner.xml": index(f"{site.url}/b.xml"),
        "/a.xml": pages("a", "gone"),
        "/b.xml": pages("b"),
    }
    run(site.url + "/i.xml", "-o", "whole.jsonl.gz")
    site.routes |= {"/inner.xml": 404, "/a.xml": pages("a", "new")}
    run(site.url + "/i.xml", "-o", "holed.jsonl.gz")
    for new in (site.url + "/i.xml", "holed.jsonl.gz"):
        done = run("diff", "whole.jsonl.gz", new)
        assert (done.returncode, done.out) == (
            3,
            f"- {E}/gone\n+ {E}/new\n",
        ) and "1 URL could not be compared" in done.err
    assert changes("holed.jsonl.gz", "whole.jsonl.gz") == [("added", "gone"), ("removed", "new")]


def test_a_cut_off_side_removes_nothing():
    whole = written([Entry(f"{E}/{n}", source="s") for n in range(9)], "jsonl")[0]
    result = diff(whole, whole[:-20])
    assert (result.removed, result.unknown, result.complete) == (0, 1, False)


def snapshot(sitemaps):
    """Each sitemap's pages are letters, or None where it was not read."""
    rows = []
    for name, letters in sitemaps.items():
        rows += [{"loc": f"{E}/{letter}", "source": f"{E}/{name}"} for letter in letters or ""]
        rows += [{"kind": "unread", "source": f"{E}/{name}", "error": "500"}] * (letters is None)
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


@pytest.mark.parametrize(
    ("whole", "holed", "removed", "unknown"),
    [
        ({"en/p.xml": "ab", "fr/p.xml": "cd"}, {"en/all.xml": None, "fr/p.xml": "c"}, 1, 2),
        ({"p1.xml": "ab", "p2.xml": "c"}, {"p1.xml": "za", "p2.xml": None}, 0, 2),
        ({"p1.xml": "ab", "p2.xml": "c"}, {"p1.xml": "az", "p2.xml": None}, 1, 1),
        ({"p1.xml": "ab", "p2.xml": "c"}, {"p1.xml": "a", "p2.xml": None}, 1, 1),
        ({"p1.xml": "ab", "p2.xml": "cd"}, {"p1.xml": None, "p2.xml": "dz"}, 0, 3),
        ({"old/p.xml": "ab", "old/q.xml": "c"}, {"p.xml": "za", "q.xml": None}, 1, 1),
    ],
)
def test_a_page_that_may_be_in_the_unread_sitemap_is_unknown(whole, holed, removed, unknown):
    forth, back = diff(snapshot(whole), snapshot(holed)), diff(snapshot(holed), snapshot(whole))
    assert (forth.removed, forth.unknown) == (back.added, back.unknown) == (removed, unknown)


def test_a_period_chooses_changes_and_invents_none():
    def dated(**years):
        return urlset(*(url(p, f"<lastmod>{y}-01-01</lastmod>") for p, y in years.items()))

    old, new = dated(a=2020, b=2020, c=2020), dated(a=2024, b=2021, d=2024, e=2020)
    changes = [(c.change, c.loc[-1]) for c in diff(old, new, since="2023-01-01")]
    assert changes == [("changed", "a"), ("added", "d")]


def test_sitemaps_can_be_chosen_in_a_snapshot():
    old = snapshot({"posts.xml": "ab", "tags.xml": "c"})
    result = diff(old, snapshot({"posts.xml": "a"}), sitemaps="posts")
    assert [(c.change, c.loc) for c in result] == [("removed", f"{E}/b")]


@pytest.mark.parametrize(
    "options",
    [
        ("-o", "old.jsonl"),
        ("--html", "old.jsonl"),
        ("-o", "a.xml"),
        ("-o", "a.txt", "--report", "a.txt"),
    ],
)
def test_a_diff_is_not_written_over_what_matters(folder, options):
    (folder / "old.jsonl").write_bytes(old := snapshot({"p.xml": "ab"}))
    assert run("diff", "old.jsonl", "-", *options, input=pages("a")).returncode == 2
    assert [path.read_bytes() for path in folder.iterdir()] == [old]


def test_an_incomplete_diff_replaces_no_file(folder):
    (folder / "old.jsonl").write_bytes(snapshot({"p.xml": "a", "q.xml": None}))
    (folder / "changes.txt").write_text("kept")
    assert run("diff", "old.jsonl", "-", "-o", "changes.txt", input=pages("b")).returncode == 3
    assert (folder / "changes.txt").read_text() == "kept"
    assert (folder / "changes.partial.txt").read_text() == f"- {E}/a\n"


def test_one_failed_source_leaves_the_others_figures():
    done = run("stats", "--json", "gone.xml", "-", input=pages("a"))
    assert (done.returncode, [site["urls"] for site in json.loads(done.out)]) == (3, [1])
    assert "gone.xml" in done.err


def test_escaped_punctuation_is_no_change_unless_it_has_a_meaning():
    assert not diff(pages("Foo_(bar)", "it's,@u"), pages("Foo_%28bar%29", "it%27s%2c%40u"))
    assert diff(pages("a/b", "?q=a+b"), pages("a%2Fb", "?q=a%2Bb")).removed == 2


@pytest.mark.parametrize(("others", "stamped"), [(1, 100), (5, 100), (6, 0)])
def test_a_few_true_dates_do_not_hide_a_stamp(others, stamped):
    dates = [f"2020-01-{n + 1:02}" if n < others else "2024-05-01T10:00:00Z" for n in range(100)]
    assert stats(urlset(*(dated(str(n), d) for n, d in enumerate(dates)))).stamped_urls == stamped
