import csv
import gzip
import json
from collections import Counter
from pathlib import Path

import pytest
from helpers import SHARED, run
from migrations import NEW, OLD, SHAPES, Migration, score, shares, tally

from sitemapconv import Alternate, Entry, redirects
from sitemapconv.jobs.redirects import index, matching

REAL = SHARED / "corpus" / "moves"


def side(origin, text):
    """Paths or URLs, each perhaps with `|` and a title in which `_` is a space."""
    pairs = (word.partition("|")[::2] for word in text.split())
    return [
        Entry(origin + path if path[0] == "/" else path, title=title.replace("_", " ") or None)
        for path, title in pairs
    ]


def result_of(old, new, origin=NEW, **options):
    return redirects(side(OLD, old), side(origin, new), **options)


def outcome(result):
    return [(r.match, r.new and r.new.removeprefix(NEW).removeprefix(OLD)) for r in result]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/blog/2019/05/slug/", "/articles/slug"),
        ("/about.html", "/about/"),
        ("/index.html", "/"),
        ("/team/index.php", "/team"),
        ("/Team_Members.aspx", "/team-members"),
        ("/TeamMembers", "/team-members"),
        ("/caf%C3%A9-cr%C3%A8me", "/menu/cafe-creme"),
        ("/%E6%9D%B1%E4%BA%AC.html", "/東京"),
        ("/?p=123|Hello,_World!", "/hello-world"),
        ("/?p=123|Hello_World_-_Acme /?p=9|Bye_-_Acme", "/n/7|Hello_World"),
        ("/product.php?id=4711", "/p/4711-blue-widget"),
        ("/wiki.php?title=Sourdough_starter", "/wiki/sourdough-starter"),
        ("/topics/it", "/it"),
        ("/kb/reset-your-password", "/en/reset-your-password"),
        ("/shop?page=2", "/shop/page/2"),
        ("/blog/rye", "/articles/rye"),
        ("/blog/2019/05/03/rye", "/blog/2019/rye"),
        ("/posts/2019-05-03-baking-with-rye", "/2019/05/03/baking-with-rye"),
        ("/about.html", "/about/ /about/team"),
        ("/releases/3.14.2", "/blog/kiln-3.14.2 /blog/kiln-3.14.1 /blog/kiln-3.2.14"),
        ("/blog/baking-with-rye", "/baking-with-rye-3f9a1c07be42 /baking-with-oats-77ab01c9d3e5"),
        ("/baking-with-rye-3f9a1c07be42", "/blog/baking-with-rye"),
        ("/rye", "/rye-0b1c2d3e-4f50-6172-8394-a5b6c7d8e9f0"),
        ("/rye-bread-3f9a1c07be42", "/a-dark-bread-3f9a1c07be42"),
    ],
)
def test_a_clear_move_is_sure(old, new):
    first = outcome(result_of(old, f"{new} / /contact /articles/something-else"))[0]
    assert first == ("sure", new.split()[0].partition("|")[0])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/shop/acme-phone-12-leather-case", "/shop/acme-phone-13-leather-case"),
        ("/shop/red-leather-hiking-boots", "/shop/blue-leather-hiking-boots"),
        ("/a/काम", "/b/कम"),
        ("/contact", "/a/contact /b/contact"),
        ("/?p=2 /?p=3 /?p=4", "/page/2 /page/3 /page/4"),
        ("/fr/our-story", "/en/our-story"),
        ("/shop/soap-500", "/shop/cream-500"),
        ("/c/123/soap /c/123/a /c/123/b /c/123/d", "/k/123/cream /k/123/a /k/123/b /k/123/d"),
        ("/docs/c/install /docs/a/install", "/docs/a/install"),
        ("/guides/baking/rye /guides/baking", "/learn/baking"),
        ("/tools/pub/get-started", "/web/get-started /tools/pub/packages"),
        ("/js/api/context", "/php/context"),
        ("/js/context", "/php/context /js/other"),
        ("/js/context /php/other", "/php/context"),
        ("/get-started /guides/get-started", "/web/get-started"),
        ("/tutorials/server", "/server /server/deploy"),
        ("/tutorials/server /tutorials/web", "/server /server/deploy /web /web/deploy"),
        ("/safety/unsound-null-safety", "/safety|Sound_null_safety /safety/faq"),
        ("/releases/1.29.0", "/blog/kiln-1.29 /blog/oven-1.29.0"),
        ("/docs/concepts/our-concepts", "/docs/concepts /docs/concepts/signals"),
        ("/blog/2019/05/monthly-baking-report", "/blog/2021/06/monthly-baking-report"),
        ("/news/2019-05-03-baking-report", "/news/2019-03-05-baking-report"),
        ("/blog/annual-baking-survey-results", "/blog/annual-baking-survey-results-2"),
        ("/blog/announcing-kiln-1.2", "/blog/announcing-kiln-1.2.1"),
        ("/blog/announcing-kiln-1.2", "/blog/announcing-kiln-2.1"),
        ("/v1/install-the-kiln", "/v2/install-the-kiln"),
        ("/2.0", "/blog/oven-2.0"),
        ("/shop/linen-shirt-ff0000", "/shop/linen-shirt-0000ff"),
    ],
)
def test_a_look_alike_is_never_sure(old, new):
    assert outcome(result_of(old, new))[0][0] in ("likely", "none")


@pytest.mark.parametrize(("old", "new"), [("oak", "pine"), ("2019", "2020")])
def test_a_removed_page_is_not_surely_its_new_sibling(old, new):
    olds, news = Migration("near_duplicates", 200).entries()
    slug = "garden-table-with-folding-legs-and-waterproof-cover"
    olds.append(Entry(f"{OLD}/shop/{old}-{slug}"))
    news.append(Entry(f"{NEW}/products/{new}-{slug}"))
    assert outcome(redirects(olds, news))[-1] == ("likely", f"/products/{new}-{slug}")


def test_a_doubt_is_named_in_the_reason():
    (row,) = result_of("/js/api/context", "/php/context")
    assert (row.match, row.reason) == ("likely", "same slug, but in another section")


def test_a_section_that_moved_takes_its_landing_page_and_its_common_slugs_along():
    slugs = ["", "/faq", "/get-started", "/publishing-a-package", "/private-repositories"]
    old = " ".join(f"/tools/pub{slug}" for slug in slugs)
    new = " ".join(f"/pub{slug}" for slug in slugs)
    result = result_of(old, f"{new} /web/faq /web/get-started")
    assert outcome(result) == [("sure", path) for path in new.split()]


def test_short_versions_are_sure_when_their_neighbours_moved_alike():
    old = " ".join(f"/releases/1.{minor}.0" for minor in range(2, 12))
    new = [f"/{2010 + minor}/05/kiln-1.{minor}" for minor in range(2, 12)]
    assert outcome(result_of(old, " ".join(new))) == [("sure", path) for path in new]


def translated(origin, **paths):
    """One page in several languages, with `hreflang` links between them."""
    links = tuple(Alternate(origin + path, tag) for tag, path in paths.items())
    return [Entry(link.href, alternates=links) for link in links]


@pytest.mark.parametrize(
    "old",
    [
        translated(OLD, de="/ueber-uns.html", en="/our-story.html"),
        translated(OLD, de_AT="/ueber-uns.html", en="/our-story"),
        side(OLD, "/de/our-story /en/our-story"),
        side(OLD, "/de/our-story /our-story"),
    ],
)
def test_a_translated_slug_follows_its_translation(old):
    new = translated(NEW, en="/our-story", de="/de/geschichte", fr="/fr/histoire")
    assert outcome(redirects(old, new))[0] == ("sure", "/de/geschichte")


def test_a_page_is_not_sent_to_another_language_or_after_a_mere_guess():
    old = translated(OLD, de="/ueber-uns", en="/our-story")
    no_german = translated(NEW, en="/our-story", fr="/fr/histoire")
    assert outcome(redirects(old, no_german))[0] == ("none", None)
    two_stories = translated(NEW, en="/a/our-story", de="/geschichte") + side(NEW, "/b/our-story")
    assert outcome(redirects(old, two_stories))[0] == ("none", None)


def test_links_that_contradict_a_sure_slug_are_for_review():
    old = translated(OLD, de="/ueber-uns.html", en="/our-story")
    new = translated(NEW, en="/our-story", de="/geschichte") + side(NEW, "/ueber-uns")
    row = next(iter(redirects(old, new)))
    assert (row.match, row.new) == ("likely", NEW + "/geschichte")
    assert row.runners_up == (NEW + "/ueber-uns",)


def test_long_similar_slugs_are_each_compared_with_only_a_few_others(monkeypatch):
    sizes = []
    extract = index.process.extract

    def counting_extract(key, keys, **options):
        sizes.append(len(keys))
        return extract(key, keys, **options)

    monkeypatch.setattr(index.process, "extract", counting_extract)
    migration = Migration("dated_blog", 1)
    slugs = [f"/blog/the-guide-to-garden-furniture-by-{w}" for w in migration.vocabulary[:400]]
    result = result_of(" ".join(slugs), " ".join(f"{slug}-new" for slug in slugs))
    assert [new for _, new in outcome(result)] == [f"{slug}-new" for slug in slugs]
    assert max(sizes) <= 100


def test_nothing_falls_back_to_the_home_page():
    result = result_of("/welcome|Home /index/gone /?p=5 /--", "/|Home /other")
    assert outcome(result) == [("none", None)] * 4
    assert not any(NEW + "/" in row.runners_up for row in result)
    assert outcome(result_of("/de /de/gone", "/de/ /de/other")) == [
        ("sure", "/de/"),
        ("none", None),
    ]


def test_a_respelt_word_is_offered_for_review():
    assert outcome(result_of("/über-uns", "/ueber-uns /x")) == [("likely", "/ueber-uns")]


def test_the_moves_of_neighbours_decide_between_namesakes_and_are_reported():
    slugs = "apples pears plums cherries figs".split()
    old = " ".join(f"/fruit/{slug}.html" for slug in ["faq", *slugs])
    result = result_of(old, " ".join(f"/orchard/{s}" for s in [*slugs, "faq"]) + " /dairy/faq")
    assert outcome(result)[0] == ("sure", "/orchard/faq")
    assert result.rules == {"/fruit/ went to /orchard/": 6, "the ending .html was dropped": 6}
    assert result.ok


def test_same_means_any_spelling_and_either_host_and_each_url_has_one_row():
    result = result_of("/caf%c3%a9 /café /a?b=1", "/café /a?b=1 /a")
    assert outcome(result) == [("same", "/café"), ("same", "/a?b=1")]


def test_a_path_is_not_the_same_across_several_hosts():
    result = result_of(
        "https://blog.old.example/faq https://shop.old.example/faq", "/faq /blog/faq /shop/faq"
    )
    assert [new for _, new in outcome(result)] == ["/blog/faq", "/shop/faq"]


def test_a_given_target_must_exist():
    rules = {"/a": "/x", "/big-launch": "/typo", "/c": "/nowhere"}
    result = result_of("/a /big-launch /c", "/x /news/big-launch", rewrite=rules)
    assert outcome(result) == [("given", "/x"), ("likely", "/news/big-launch"), ("none", None)]
    assert result.missing == {OLD + "/big-launch": OLD + "/typo", OLD + "/c": OLD + "/nowhere"}


def test_a_rule_for_the_host_leaves_the_rest_to_the_matching():
    result = result_of("/a /b.html", "/a /b", rewrite={OLD: NEW})
    assert (outcome(result), result.missing) == ([("given", "/a"), ("sure", "/b")], {})


@pytest.mark.parametrize("new", ["/c", "/b /c"])
def test_a_chain_becomes_one_redirect_and_a_collision(new):
    result = result_of("/a /b", new, OLD, rewrite={"/a": "/b", "/b": "/c"})
    assert (outcome(result), result.missing) == ([("given", "/c")] * 2, {})
    assert result.chains == [(OLD + "/a", OLD + "/b", OLD + "/c")]
    assert result.collisions == {OLD + "/c": [OLD + "/a", OLD + "/b"]}


@pytest.mark.parametrize("new", ["/z", "/a /b"])
def test_a_loop_and_what_leads_into_it_are_never_served(new):
    result = result_of("/a /b /c", new, OLD, rewrite={"/a": "/b", "/b": "/a", "/c": "/a"})
    assert result.loops[0] == (OLD + "/a", OLD + "/b", OLD + "/a")
    assert (len(result.loops), result.for_server("nginx").written, result.ok) == (3, 0, False)


def test_filters_choose_among_the_old_urls_only():
    result = result_of("/blog/big-launch /tag/x", "/news/big-launch", include="/blog/")
    assert outcome(result) == [("sure", "/news/big-launch")]


def test_an_empty_side():
    assert (len(result_of("", "/a")), outcome(result_of("/a", ""))) == (0, [("none", None)])


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.slow
def test_generated_migrations(shape, is_large, monkeypatch):
    if is_large:
        monkeypatch.setattr(matching, "_MOST_THOROUGH", 0)
        monkeypatch.setattr(matching, "_MOST_LEARNED", 100)
    migration = Migration(shape, 400, seed=50)
    right, sure, precision = score(redirects(*migration.entries()), migration.moves)
    assert right > (0.85 if is_large else 0.95) and sure > 0.5 and precision > 0.97


@pytest.mark.slow
@pytest.mark.skipif(not REAL.exists(), reason="the corpus of real files is absent")
@pytest.mark.parametrize(
    ("sites", "least"),
    [
        (["mdn"], (0.75, 0.522, 0.974)),
        (["dart-docs", "opentelemetry", "rust-blog"], (0.78, 0.65, 0.992)),
    ],
)
def test_real_migrations(sites, least):
    counts = Counter()
    for site in sites:
        real = json.loads(gzip.decompress((REAL / f"{site}.json.gz").read_bytes()))
        olds = [Entry(OLD + path) for path in real["moves"]]
        news = [Entry(NEW + path) for path in real["new"]]
        counts += tally(redirects(olds, news), real["moves"])
    for measured, required in zip(shares(counts), least):
        assert measured >= required


def command(folder, old, new, *arguments):
    for name, origin, paths in (("old.txt", OLD, old), ("new.txt", NEW, new)):
        (folder / name).write_text("".join(f"{e.loc}\n" for e in side(origin, paths)))
    return run("redirects", "old.txt", "new.txt", *arguments)


def test_the_command_writes_rows_and_exits_with_0_only_if_none_needs_review(folder):
    done = command(folder, "/a.html", "/a", "-t", "jsonl")
    row = {"old": OLD + "/a.html", "new": NEW + "/a", "match": "sure", "reason": "same slug"}
    assert (done.returncode, json.loads(done.out)) == (0, row | {"runners_up": []})
    assert command(folder, "/a.html /gone", "/a", "-o", "map.csv").returncode == 1
    rows = list(csv.DictReader(Path("map.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[0], rows[1]["new"], rows[1]["match"]) == (row | {"runners_up": ""}, "", "none")


def test_the_command_says_what_a_server_format_leaves_out(folder):
    done = command(folder, "/a.html /gone /kept", "/a /kept", "-t", "netlify")
    assert done.out.splitlines()[1:3] == [f"/a.html {NEW}/a 301", f"{OLD}/kept {NEW}/kept 301!"]
    assert "wrote 2 redirects; left out 0 likely, 1 none and 0 same" in done.err
    done = command(folder, "/a*.html", "/a", "-t", "netlify")
    assert done.returncode == 1 and f"{OLD}/a*.html: Netlify reads *" in done.err


def test_an_incomplete_side_gives_3_and_no_none_and_replaces_no_file(folder):
    Path("old.txt").write_text(f"{OLD}/a.html\n{OLD}/gone\n")
    Path("new.xml").write_text(f"<urlset><url><loc>{NEW}/a</loc></url><url><loc>{NEW}/go")
    Path("map.csv").write_text("reviewed")
    done = run("redirects", "old.txt", "new.xml", "-o", "map.csv")
    assert (done.returncode, Path("map.csv").read_text()) == (3, "reviewed")
    rows = csv.DictReader(Path("map.partial.csv").read_text("utf-8-sig").splitlines())
    assert [(row["match"], row["new"]) for row in rows] == [("likely", NEW + "/a"), ("likely", "")]
