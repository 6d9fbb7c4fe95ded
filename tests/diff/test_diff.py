"""`diff`."""

import csv
import gc
import io
import json
from datetime import UTC, datetime

import pytest
from helpers import SAMPLES, E, converted, index, item, pages, rss, run, url, urlset, written

from sitemapconv import Author, Entry, Video, diff


def dated(path, date):
    return url(path, f"<lastmod>{date}</lastmod>")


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


@pytest.mark.parametrize("size", [40, 5000])
def test_the_stamp_of_a_generator_is_no_change_but_a_true_date_beside_it_is(size):
    def build(day, home):
        pages = (dated(str(n), f"2024-01-{day}T10:00:{n % 30:02}Z") for n in range(size))
        return urlset(dated("home", home), *pages)

    result = diff(build("01", "2023-05-01"), build("08", "2023-06-01"))
    assert [change.loc for change in result] == [f"{E}/home"]
    assert (result.stamped, result.unchanged) == (size, size)
    assert "when the sitemap was built" in result.html()


def test_each_sitemap_of_a_snapshot_has_its_own_stamp():
    def build(day):
        stamp = datetime(2024, 1, day, 10, tzinfo=UTC)
        shop = [Entry(f"{E}/p/{n}", lastmod=stamp, source="shop.xml") for n in range(30)]
        dates = (stamp.replace(year=1990 + n) for n in range(30))
        return shop + [Entry(f"{E}/{d.year}", lastmod=d, source="blog.xml") for d in dates]

    result = diff(build(1), build(8))
    assert (result.stamped, result.changed) == (30, 30)


def test_the_date_of_a_sitemap_that_is_named_for_its_day_is_a_change(folder):
    for day in ("2024-01-01", "2024-01-08"):
        (folder / f"{day}.xml").write_bytes(urlset(*(dated(str(n), day) for n in range(9))))
    assert diff("2024-01-01.xml", "2024-01-08.xml").changed == 9


def test_dates_that_moved_in_bulk_can_be_ignored(folder):
    for name, month in (("old", "2024-01"), ("new", "2024-02")):
        (folder / name).write_bytes(urlset(*(dated(str(n), f"{month}-1{n}") for n in range(9))))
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


def test_escaped_punctuation_is_no_change_unless_it_has_a_meaning():
    assert not diff(pages("Foo_(bar)", "it's,@u"), pages("Foo_%28bar%29", "it%27s%2c%40u"))
    assert diff(pages("a/b", "?q=a+b"), pages("a%2Fb", "?q=a%2Bb")).removed == 2


def test_sorting_does_not_change_which_fields_are_compared(folder):
    (folder / "l.txt").write_text(f"{E}/list\n")
    for name, date in (("a.xml", "2024-01-01"), ("b.xml", "2024-02-02")):
        (folder / name).write_bytes(urlset(dated("page", date)))
    sides, expected = (["a.xml", "l.txt"], ["b.xml", "l.txt"]), [("changed", "page", "lastmod")]
    assert changes(*sides) == changes(*sides, sort="loc", limit=100) == expected


@pytest.mark.parametrize("format", [None, "jsonl", "csv"])
def test_skipped_entries_are_unknown_unless_both_sides_skipped_the_same(format):
    def side(*locs):
        data = urlset(*(f"<url><loc>{loc}</loc></url>" for loc in locs))
        return converted(data, format)[0] if format else data

    result = diff(side(f"{E}/a", f"{E}/b"), side(f"{E}/a", "/b"))
    assert (result.removed, result.unknown, result.complete) == (0, 1, False)
    result = diff(side(f"{E}/a", f"{E}/b", "None"), side("None", f"{E}/a"))
    assert (result.removed, result.unknown) == (1, 0)
    result = diff(side(f"{E}/a", f"{E}/b", "/c"), side(f"{E}/a", "/b", f"{E}/c"))
    assert (result.added, result.removed, result.unknown) == (0, 0, 2)


@pytest.mark.parametrize("lost", [f"{E}/old/a", f"{E}/older/a"])
def test_two_pages_that_are_rewritten_to_one_url_are_a_loss(folder, lost):
    (folder / "old.txt").write_text(f"{lost}\n{E}/new/a\n{E}/new/a\n")
    rule = ["--rewrite", lost.removesuffix("/a"), f"{E}/new"]
    done = run("diff", "old.txt", "-", *rule, input=pages("new/a"))
    assert (done.returncode, done.out) == (
        1,
        f"- {lost}  (rewritten to the same URL as {E}/new/a)\n",
    )


NEWS = "<news:news><news:title>T</news:title></news:news>"


def test_a_page_that_is_listed_twice_is_one_page():
    plain, other = dated("a", "2024-01-01"), url("a", "<priority>0.1</priority>")
    rival, article = (
        url("a", "<priority>0.9</priority>"),
        url("a", "<lastmod>2024-02-02</lastmod>" + NEWS),
    )
    assert not diff(urlset(plain, other, rival), urlset(rival, other, plain))
    assert not diff(urlset(article, plain), urlset(plain))
    assert changes(urlset(plain, other), urlset(plain, rival)) == [("changed", "a", "priority")]
    assert changes(urlset(url("a", NEWS)), pages("a")) == [("changed", "a", "news")]


def test_episodes_that_share_a_link_are_told_apart_by_their_ids():
    def feed(*numbers):
        return rss(*(item("show", f"<guid isPermaLink='false'>{n}</guid>") for n in numbers))

    result = diff(feed(2, 1), feed(4, 3, 2))
    assert sorted((c.change, (c.new or c.old).id) for c in result) == [
        ("added", "3"),
        ("added", "4"),
        ("removed", "1"),
    ]
    assert changes(feed(1), feed(2)) == [("changed", "show", "id")]
    assert not diff(feed(1, 2), pages("show"))


def test_the_first_changes_of_one_kind_are_found_among_many():
    old = [Entry(f"{E}/{n:03}", priority=0.1) for n in range(100)]
    new = [Entry(f"{E}/{n:03}", priority=0.2) for n in range(1, 150)]
    result = diff(old, new)
    assert [c.loc[-3:] for c in result.changes("added", 2)] == ["100", "101"]
    assert [c.loc[-3:] for c in result.changes(limit=2)] == ["000", "001"]
    counts = [len(list(result.changes(kind))) for kind in ("added", "removed", "changed", None)]
    assert counts == [50, 1, 99, 150]


def test_the_order_of_tags_and_authors_is_no_change():
    def entry(*names):
        video = Video(content_loc=f"{E}/v.mp4", tags=names)
        return [Entry(E, videos=(video,), authors=tuple(map(Author, names)))]

    assert changes(entry("a", "b"), entry("b", "a")) == []
    assert changes(entry("a", "b"), entry("a", "c")) == [("changed", E, "authors", "videos")]


def test_a_feed_and_a_sitemap_are_compared_on_what_identifies_an_image():
    def feed(name):
        return rss(item("a", f'<media:content url="{E}/{name}.png" medium="image"/>'))

    image = f"<image:loc>{E}/i.png</image:loc><image:geo_location>Oslo</image:geo_location>"
    sitemap = urlset(url("a", f"<image:image>{image}</image:image>"))
    assert changes(sitemap, feed("i")) == []
    assert changes(sitemap, feed("j")) == [("changed", "a", "images")]


def test_the_changes_outlive_the_callers_hold_on_the_result():
    found = iter(diff([Entry(E)], [Entry(f"{E}/{n}") for n in range(100)]))
    gc.collect()
    assert len(list(found)) == 101


def test_the_entries_in_a_row_are_those_of_json_lines(folder):
    (folder / "old.xml").write_bytes(urlset(dated("a", "2024-01-01")))
    (folder / "new.xml").write_bytes(urlset(dated("a", "2024-02-02")))
    row = json.loads(run("diff", "old.xml", "new.xml", "-t", "jsonl").out)
    assert row["new"] == json.loads(run("new.xml", "-t", "jsonl").out)


@pytest.mark.parametrize(("skipped", "removed"), [("javascript:a", 1), ("javascript:b", 0)])
def test_a_snapshot_of_2_0_0_still_says_which_values_it_skipped(folder, skipped, removed):
    error = "1 entry skipped (checksum of their URLs: ecd9436de6ba8270)"  # Of javascript:a.
    rows = [
        {"loc": f"{E}/a", "source": "map.xml"},
        {"kind": "unread", "source": "map.xml", "error": error},
    ]
    (folder / "new.jsonl").write_text("\n".join(map(json.dumps, rows)))
    records = (f"<url><loc>{loc}</loc></url>" for loc in (f"{E}/a", f"{E}/b", skipped))
    (folder / "map.xml").write_bytes(urlset(*records))
    result = diff("map.xml", "new.jsonl")
    assert (result.removed, result.unknown) == (removed, 1 - removed)


def test_a_repeated_url_is_one_page_of_its_section():
    result = diff(pages("a/1", "a/1", "a/2"), pages("a/1", "a/2", "a/2", "a/3", "a/3"))
    [section] = result.sections
    assert (section.old, section.new) == (result.old_urls, result.new_urls) == (2, 3)
