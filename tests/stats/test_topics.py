"""Topics, gaps, and the comparison of several sites."""

import json
import re
import threading
import zipfile
from itertools import permutations

import generated_sites
import pytest
from generated_sites import GAPS, SHARED, market, news, shopify, wordpress
from helpers import REAL, E, needs_shared, pages, run

import sitemapconv
from sitemapconv import Entry, News, compare, stats
from sitemapconv.jobs.stats import sample


def topics(*paths, host=E):
    return {t.name: t.urls for t in stats(Entry(f"{host}/{path}") for path in paths).topics}


def titled(*titles, host=E):
    return [Entry(f"{host}/{n}", title=title) for n, title in enumerate(titles)]


@pytest.mark.parametrize("shape", [wordpress, shopify, news])
def test_topics_are_phrases_without_filler_brand_ids_or_listings(shape):
    found = {t.name: t for t in stats(shape("beanhouse.example", {"cold brew": 40})).topics}
    assert found.keys() == {"cold brew", *SHARED, *generated_sites.SETTINGS}
    topic = found["cold brew"]
    assert (topic.urls, len(topic.examples)) == (40, 3) and topic.newest


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["tea-and-more-tea", "teas", "Tea.html", "tea-x/123", "tea/index.php"], {"tea": 5}),
        (["cost-of-living-1", "the-cost-of-living", "cost_of_living"], {"cost of living": 3}),
        (["home-office-a", "home-office-b", "my-home-office"], {"home office": 3}),
        (["how-to-1", "how-to-2", "how-to-3", "item/4", "item/5", "item/6"], {}),
        (["tag/tea", "tag/tea-a", "tea-b/page/2", "tea-c?page=2", "author/tea"], {}),
        (["der-käse-für-dich", "der-kase-und-ich", "der-käse-mit-uns"], {"käse": 3}),
        (["la-recette-de-x", "une-recette-de-y", "les-recettes-de-z"], {"recette": 3}),
        (["चाय-की-a", "चाय-का-b", "चाय-के-c"], {"चाय": 3}),
        ([f"matcha-{x}-{n}" for x in ("latte", "whisk", "cake") for n in range(3)], {"matcha": 9}),
    ],
)
def test_the_words_of_slugs(paths, expected):
    found = topics(*paths)
    assert dict(list(found.items())[:1]) == expected


def test_the_brand_is_no_topic():
    assert topics(*(f"blue-bottle-tea-{n}" for n in range(5)), host="https://bluebottle.com") == {
        "tea": 5
    }
    found = stats(titled(*(f"Tea {n} | Morning Herald" for n in range(5)))).topics
    assert [topic.name for topic in found] == ["tea"]


def test_each_news_keyword_is_a_topic():
    entries = [Entry(f"{E}/{n}", news=News(keywords="Interest Rates, Bonds")) for n in range(3)]
    entries += [Entry(f"{E}/b/{n}", news=News(keywords="Bonds")) for n in range(3)]
    assert {t.name: t.urls for t in stats(entries).topics} == {"bonds": 6, "interest rates": 3}


def test_scripts_without_spaces_give_names_and_never_sentences():
    japanese = titled("コーヒーの淹れ方", "おいしいコーヒーとは", "朝にコーヒーを飲む")
    assert [topic.name for topic in stats(japanese).topics] == ["コーヒー"]
    sentences = titled(*["如何在家制作好喝的冷萃咖啡"] * 9, host="https://a.example")
    assert stats(sentences).topics == []
    keywords = titled(*["冷萃咖啡，一", "手冲，二"] * 9, host="https://b.example")
    assert [gap.name for gap in compare([sentences, keywords]).gaps] == ["手冲"]


def test_a_rising_topic():
    assert [t.name for t in stats(wordpress("a.example", {"matcha": (20, 80)})).rising] == [
        "matcha"
    ]
    assert stats(wordpress("a.example", {})).rising == []


def test_planted_gaps_are_the_gaps():
    result = compare(market())
    assert [(gap.name, gap.urls) for gap in result.gaps] == list(GAPS.items())
    assert (result.gaps[1].own_urls, list(result.gaps[1].competitors.values())) == (1, [22, 18, 9])
    assert len({url.split("/")[2] for url in result.gaps[0].examples}) == 3
    assert [site.language_count for site in result.sites] == [1, 1, 2, 1]
    assert "“cold brew”, “latte art” and “pour over”" in result.findings[0]
    assert [site.gaps for site in result.sites[1:]] == [[], [], []]


@pytest.mark.parametrize("shapes", list(permutations([wordpress, shopify, news])))
def test_planted_gaps_rank_first_whatever_the_shape_of_the_urls(shapes):
    planted = {"oat milk": 25, "kombucha": 12, "zero waste packaging": 8}
    sites = [
        shape(f"{shape.__name__}{n}.example", planted if n else {})
        for n, shape in enumerate(shapes)
    ]
    assert [gap.name for gap in compare(sites).gaps[:3]] == list(planted)


@needs_shared
@pytest.mark.slow
def test_gaps_cut_out_of_a_real_site_rank_first():
    posts = sitemapconv.read((REAL / "adobe-theblog__sitemap.xml").read_bytes())
    urls = sorted({entry.loc for entry in posts})
    sites = [[url.replace("blog.", f"site{n}.") for url in urls[n::4]] for n in range(4)]
    sites[0] = [url for url in sites[0] if not re.search("lightroom|premiere|email|retail", url)]
    gaps = {gap.name for gap in compare(map(Entry, urls) for urls in sites).gaps[:5]}
    assert gaps == {"lightroom", "premiere pro", "email marketing", "retail", "retailers"}


def test_a_passing_mention_or_a_stop_word_does_not_cover_a_topic():
    def site(host, *slugs):
        return [Entry(f"https://{host}/{slug}-{n}") for n, slug in enumerate(slugs)]

    english = site("b.example", *["le-mans", "tea"] * 3, *["racing"] * 99)
    french = site("c.example", *["le-tea-de-la-maison"] * 99, *["le-vin"] * 99)
    gaps = {gap.name: gap.competitors for gap in compare([pages("a"), english, french]).gaps}
    assert gaps["le mans"] == {"b.example": 3} and max(map(len, gaps.values())) == 1


def test_another_spelling_or_a_fair_share_is_no_gap():
    def site(host, **counts):
        return [Entry(f"https://{host}/{w}-{n}") for w, k in counts.items() for n in range(k)]

    client = site("a.example", grinder=20, cafe=20, kettle=4)
    rival = site("b.example", grinders=20, café=20, kettle=100, scales=900)
    assert [gap.name for gap in compare([client, rival]).gaps] == ["scales"]


def test_a_large_site_is_sampled_but_its_small_sitemaps_stay_whole(monkeypatch):
    monkeypatch.setattr(sample, "MOST_PAGES", 2000)
    shop = [
        Entry(f"{E}/p/{'cup' if n % 4 else 'pot'}-{n}", source="products.xml") for n in range(9000)
    ]
    blog = [Entry(f"{E}/blog/matcha-{n}", source="posts.xml") for n in range(7)]
    result = compare([pages("a"), shop + blog])
    found = {topic.name: topic.urls for topic in result.sites[1].topics}
    assert found == {"cup": pytest.approx(6750, 0.1), "pot": pytest.approx(2250, 0.2), "matcha": 7}
    assert "topics" in result.sites[1].approximate and result.sites[0].approximate == ["gaps"]
    # What a sample may merely have missed is no gap.
    rival = (
        Entry(f"https://b.example/{word}-{n}")
        for word, k in (("rare", 5), ("decaf", 99))
        for n in range(k)
    )
    assert [gap.name for gap in compare([shop, rival]).gaps] == ["decaf"]


def test_sites_are_read_side_by_side(sites):
    """Each server answers only once all have been asked."""
    servers = [sites() for _ in range(8)]
    all_asked = threading.Barrier(len(servers), timeout=20)
    for server in servers:
        server.default = lambda handler: (all_asked.wait(), handler.reply(pages("a")))
    result = compare([server.url + "/s.xml" for server in servers], retries=0)
    assert [site.urls for site in result.sites] == [1] * 8


def test_a_competitor_never_takes_the_place_of_a_client_that_failed(folder):
    result = compare(["gone.xml", *market()[:2]])
    assert (list(result.failures), result.gaps) == ([0], [])
    assert "gaps are not known" in result.findings[-1] and "Compared with" not in result.html()
    with pytest.raises(sitemapconv.SourceError, match=r"gone\.xml"):
        compare(["gone.xml", "lost.xml"])
    with pytest.raises(sitemapconv.OptionError, match="list of sites"):
        compare("a.xml")


def test_html_of_separate_figures_has_the_gaps():
    client, rival = map(stats, market()[:2])
    assert "Content gaps" in client.html(rival) and client.gaps == []


@pytest.mark.slow
def test_the_command_prints_and_writes_the_comparison(folder):
    names = [f"{name}.jsonl" for name in "abcd"]
    for name, entries in zip(names, market()):
        sitemapconv.write(entries, name)
    done = run("stats", *names, "--html", "report.html", "-o", "tables.xlsx")
    assert done.returncode == 0 and re.search(r"cold brew █+ 115 at 3 of 3", done.out)
    figures = json.loads(run("stats", *names, "--json").out)
    assert [gap["name"] for gap in figures[0]["gaps"]] == list(GAPS)
    with zipfile.ZipFile("tables.xlsx") as book:
        assert b'<sheet name="Gaps" sheetId="1"' in book.read("xl/workbook.xml")
        assert re.search(b"cold brew.*>46<", book.read("xl/worksheets/sheet1.xml"))

    before = (folder / "report.html").read_bytes(), (folder / "tables.xlsx").read_bytes()
    done = run("stats", "a.jsonl", "gone.xml", "--html", "report.html", "-o", "tables.xlsx")
    assert done.returncode == 3 and (folder / "report.partial.html").exists()
    assert before == ((folder / "report.html").read_bytes(), (folder / "tables.xlsx").read_bytes())
    assert ".xlsx" in run("stats", "a.jsonl", "-o", "tables.csv").err
