"""Gaps that a reader would accept: true, whole, and no brand or fragment."""

from io import BytesIO

import pytest
from helpers import REAL, needs_shared, run
from python_calamine import CalamineWorkbook

from sitemapconv import Comparison, Entry, compare, iter_bytes, stats

SHARED = ["espresso", "arabica", "cappuccino"]


def site(host, *paths):
    """A site with these paths, and three subjects that all such sites have."""
    shared = [f"{subject}-{n}" for subject in SHARED for n in range(5)]
    return [Entry(f"https://{host}/{path}") for path in (*paths, *shared)]


def many(slug, count=10):
    return [f"{slug}-{n}" for n in range(count)]


def gaps(own, *paths, host="a.example", **options):
    result = compare([site(host, *own), site("b.example", *paths)], **options)
    return [gap.name for gap in result.gaps]


def test_a_word_of_the_clients_name_is_not_said_to_be_missing():
    own = many("boiler-repair")
    assert gaps(own, *many("boiler"), *many("radiator"), host="boiler-repair.test") == ["radiator"]


@pytest.mark.parametrize(
    ("own", "topic"),
    [
        ([f"release-notes/v1.{n}" for n in range(9)], "release-notes"),
        (many("quickstart"), "quick-start"),
        (many("quick-start"), "quickstart"),
        (many("cake-with-carrots"), "carrot-cake"),
        (many("smokers"), "smoker"),
        (many("grilling"), "grill"),
        (["category/vegan"], "vegan"),
    ],
)
def test_what_the_client_has_in_another_form_is_no_gap(own, topic):
    assert gaps([], *many(topic)) == [topic.replace("-", " ")]
    assert gaps(own, *many(topic)) == []


def test_fragments_give_way_to_phrases():
    sugar = [*many("sugar-free"), *many("brown-sugar"), *many("sugar", 12)]
    assert set(gaps([], *sugar, *many("sour"), *many("roasted"))) == {"sugar free", "brown sugar"}


def test_a_word_does_not_hide_its_phrase():
    assert gaps([], *many("sugar-free", 20), *many("sugar", 90)) == ["sugar", "sugar free"]


def test_versions_of_a_page_count_once():
    versions = ["", "v1.9.0/old/", "v1.10.0/", "4.x/", "next/"]
    paths = [f"docs/{version}{page}" for version in versions for page in many("kafka", 3)]
    paths += [f"docs/v1.{n}.0/kafka-legacy" for n in (9, 10)]
    (gap,) = compare([site("a.example"), site("b.example", *paths)]).gaps
    assert (gap.name, gap.urls) == ("kafka", 4)
    assert "https://b.example/docs/kafka-0" in gap.examples


def test_camel_case_is_cut_and_brands_give_no_topic():
    paths = [f"{n}/0{n}AcmeMQQuickStart" for n in range(4)] + many("AcmeMQ")
    paths += many("zorbix%E2%84%A2") + many("zorbixtm")
    assert gaps([], *paths) == ["quick start"]


def test_the_widest_gap_need_not_rank_first():
    result = compare([site("a.example"), site("b.example", *many("table", 12), *many("matcha"))])
    assert [gap.name for gap in result.gaps] == ["matcha", "table"]
    assert result.findings[1].startswith("The widest gap is “table”: 12 pages")


def test_the_widest_gap_counts_no_page_of_an_unrelated_competitor():
    paths = [*many("kafka", 40), *many("matcha", 5)]
    stranger = [Entry(f"https://c.example/{path}") for path in paths]
    result = compare([site("a.example"), site("b.example", *many("matcha")), stranger])
    assert result.findings[1].startswith("The widest gap is “matcha”: 10 pages at b.example,")
    assert "shares hardly any subject with c.example" in result.findings[2]


def test_a_client_that_was_cut_off_is_not_said_to_lack_a_topic():
    urls = [entry.loc for entry in site("a.example")] + ["https://a.example/matcha-1"]
    whole = b"".join(iter_bytes(urls, "xml"))
    rival = site("b.example", *many("matcha"))
    result = compare([whole[: whole.index(b"matcha")], rival], on_problem=lambda _: None)
    assert result.findings[0].startswith("No gap is certain")
    assert "matcha" not in " ".join(result.findings) and "Possible gaps" in result.html()


def test_a_competitor_that_failed_is_named(sites):
    down = sites()
    rivals = [down.url.replace("//", "//user:secret@") + "/sitemap.xml", "folder/gone.xml"]
    last = compare([site("a.example"), *rivals], retries=0).findings[-1]
    assert last == f"This leaves out {down.url[7:]} and gone.xml, which could not be read."


def test_sites_without_a_shared_subject_get_no_headline():
    result = compare([site("a.example"), [Entry(f"https://b.example/{p}") for p in many("kafka")]])
    assert "shares hardly any subject with b.example" in result.findings[0]
    assert "kafka" not in " ".join(result.findings) and "Content gaps" not in result.html()


def test_an_ignored_topic_is_left_out_everywhere(folder):
    paths = [*many("gift-cards"), *many("matcha")]
    assert gaps([], *paths, ignore_topics=["Gift Card"]) == ["matcha"]
    assert gaps([], *paths, ignore_topics="matcha") == ["gift cards"]
    (folder / "a.txt").write_text("\n".join(entry.loc for entry in site("a.example", *paths)))
    assert '"matcha"' in run("stats", "a.txt", "--json").out
    assert '"matcha"' not in run("stats", "a.txt", "--json", "--ignore-topic", "matcha").out


def test_the_workbook_lists_the_pages_behind_each_gap():
    result = compare([site("a.example", "berry"), site("b.example", *many("berries"))])
    book = CalamineWorkbook.from_filelike(BytesIO(result.workbook()))
    _, *rows = book.get_sheet_by_name("Gap pages", load_merged_cells=False).to_python()
    theirs = [["berries", "b.example", f"https://b.example/{path}"] for path in many("berries")]
    assert rows == [*theirs, ["berries", "a.example", "https://a.example/berry"]]


def real(*names):
    return [stats(REAL.parent / "topics" / f"{name}.xml.gz") for name in names]


@needs_shared
def test_real_recipe_sites():
    sites = real("rcpbx", "5best2buy", "foodrecipes", "purecane")
    assert [list(site.languages) for site in sites] == [["en"]] * 4
    found = {gap.name: gap.urls for gap in Comparison(sites).gaps}
    assert found["sugar free"] == 58
    assert found.keys().isdisjoint("white hot sour set add sugar purecane purecanetm".split())
    assert "hardly any subject" in Comparison([sites[0], *real("flink")]).findings[0]


@needs_shared
def test_real_documentation_sites():
    result = Comparison(real("eventmesh", "rocketmq", "flink"))
    names = [gap.name for gap in result.gaps]
    assert {"stateful functions", "quick start"} <= set(names) and "release notes" not in names
    assert not [name for name in names if {"flink", "rocketmq", "rocket"} & set(name.split())]
    assert "hardly any" not in " ".join(result.findings)
