"""What the user wrote in a map beats what was inferred."""

import csv
from pathlib import Path

import openpyxl
import pytest
from helpers import DATA, E, Read, pages, run

from sitemapconv import FormatError, redirects

NEW_SITE = "https://new.example"
OLD = pages("about", "Our_Team.html", "über-uns", "shop/acme-phone-12-leather-case", "qqq")
NEW = pages("about", "our-team", "ueber-uns", "shop/acme-phone-13-leather-case", "contact")
STORED = DATA / "stored"


def outcome(result):
    return {r.old.removeprefix(E): (r.match, r.new and r.new.removeprefix(E)) for r in result}


def rules(result):
    return [line.replace(E, "") for line in result.for_server("netlify").text.splitlines()[1:]]


def rows_in(name):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))


def edit(name, changes):
    """Change cells, which are given by the old path and the heading."""
    rows = [row | changes.get(row["old"].removeprefix(E), {}) for row in rows_in(name)]
    with open(name, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({heading: 0 for row in rows for heading in row}))
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture(params=[(OLD, NEW), ()], ids=["with sources", "alone"])
def sources(request, folder):
    Path("map.csv").write_bytes(redirects(OLD, NEW).for_review("csv"))
    return request.param


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
def test_an_untouched_guess_gets_no_rule_however_often_the_map_is_written(sources, format):
    name = "map.csv"
    for _ in range(3):
        result = redirects(*sources, map=name)
        assert rules(result) == ["/Our_Team.html /our-team 301"]
        assert (result.counts["likely"], result.counts["none"], result.ok) == (2, 1, False)
        Path(name := f"again.{format}").write_bytes(result.for_review(format))
    assert Read(OLD, map=name).paths[1:3] == ["our-team", "über-uns"]


@pytest.mark.parametrize(
    ("cells", "rule"),
    [
        ({"match": "given"}, "/ueber-uns 301"),
        ({"match": "OK "}, "/ueber-uns 301"),
        ({"new": f"{E}/contact"}, "/contact 301"),
        ({"new": "/files/about.pdf"}, "/files/about.pdf 301"),
        ({"status": "302"}, "/ueber-uns 302"),
        ({"Status": "410"}, "/404.html 410"),
        ({"match": "gone"}, "/404.html 410"),
        ({"new": ""}, None),
        ({"match": "no"}, None),
        ({"match": "given", "status": "disabled"}, None),
        ({"match": "given", "Enabled": "FALSE"}, None),
        ({"match": "given", "disabled": "x"}, None),
    ],
)
def test_each_way_to_decide_a_row_lasts(sources, cells, rule):
    others = {"/shop/acme-phone-12-leather-case": {"new": ""}, "/qqq": {"match": "disabled"}}
    edit("map.csv", {"/über-uns": cells, "/Our_Team.html": {"new": ""}} | others)
    for _ in range(2):
        result = redirects(*sources, map="map.csv")
        assert (rules(result), result.ok) == ([f"/%C3%BCber-uns {rule}"] if rule else [], True)
        Path("map.csv").write_bytes(result.for_review("csv"))


def test_an_added_row_and_an_unlisted_target_are_on_the_new_host(folder):
    new = pages(f"{NEW_SITE}/our-team")
    Path("map.csv").write_bytes(redirects(pages("Our_Team.html"), new).for_review("csv"))
    with open("map.csv", "a") as file:
        file.write("/flyer,/files/flyer.pdf\n")
    expected = [f"/Our_Team.html {NEW_SITE}/our-team 301", f"/flyer {NEW_SITE}/files/flyer.pdf 301"]
    result = redirects(pages("Our_Team.html"), new, map="map.csv")
    assert rules(result) == rules(redirects(map="map.csv")) == expected
    assert (result.missing, result.ok) == ({f"{E}/flyer": f"{NEW_SITE}/files/flyer.pdf"}, True)


def test_a_map_of_paths_needs_no_site(folder):
    Path("a.csv").write_text("from,to\n/a,/b\n/b,/c\n")
    Path("b.txt").write_text("/d https://other.example/d 307\n/e /f 302\n")
    done = run("redirects", "--map", "a.csv", "--map", "b.txt", "-t", "nginx")
    answers = [line.partition("return ")[2] for line in done.out.splitlines() if "~" in line]
    targets = '301 "/c', '301 "/c', '307 "https://other.example/d', '302 "/f'
    assert (done.returncode, answers) == (0, [f'{start}$is_args$args"; }}' for start in targets])


def test_a_written_row_beats_an_inferred_one_and_two_written_ones_must_agree(sources):
    extra = {"/x": "/contact", f"{E}/Our_Team.html": "/contact"}
    for maps in (["map.csv", extra], [extra, "map.csv"]):
        assert outcome(redirects(*sources, map=maps))["/Our_Team.html"] == ("given", "/contact")
    Path("b.csv").write_text("old,new\n/x,/about\n")
    with pytest.raises(FormatError, match=r"b\.csv:2: /x goes to /about here, and to /contact"):
        redirects(*sources, map=[extra, "b.csv"])


@pytest.mark.parametrize(
    "typed", ["/Our_Team.html", "/Our_Team.html/", "www.example.com/Our_Team.html"]
)
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("/contact,", ["/Our_Team.html /contact 301"]),
        (",410", ["/Our_Team.html /404.html 410"]),
        ("/contact,disabled", []),
    ],
)
def test_a_typed_row_beats_an_inferred_one_however_it_is_spelled(sources, typed, cells, expected):
    Path("mine.csv").write_text(f"old,new,status\n{typed},{cells}\n")
    for maps in (["map.csv", "mine.csv"], ["mine.csv", "map.csv"]):
        assert rules(redirects(*sources, map=maps)) == expected
    moved = Read(OLD, map=["map.csv", "mine.csv"]).paths[1]
    assert moved == ("contact" if cells == "/contact," else "Our_Team.html")


def test_a_typed_path_and_a_written_url_must_agree(sources):
    edit("map.csv", {"/Our_Team.html": {"match": "given"}})
    agreeing = redirects(*sources, map=["map.csv", {"/Our_Team.html": "/our-team"}])
    assert rules(agreeing) == ["/Our_Team.html /our-team 301"]
    with pytest.raises(FormatError, match=r"goes to /contact here, and to .* of map\.csv"):
        redirects(*sources, map=["map.csv", {"/Our_Team.html": "/contact"}])


@pytest.mark.parametrize("base_url", [None, E, NEW_SITE])
def test_typed_paths_join_the_site_of_the_map_and_a_chain_ends_at_a_gone_page(sources, base_url):
    extra = "".join(f"/off-{number},,\n" for number in range(9))
    rows = "/a,/b,\n/b,/contact,\n/g,,410\n/h,/g,\n/i,/h,\n"
    Path("mine.csv").write_text("old,new,status\n" + rows + extra)
    result = redirects(*sources, map=["map.csv", "mine.csv"], base_url=base_url)
    gone = [f"/{name} /404.html 410" for name in "ghi"]
    assert rules(result)[1:] == ["/a /contact 301", "/b /contact 301", *gone]
    assert result.dead_ends == [(f"{E}/h", f"{E}/g"), (f"{E}/i", f"{E}/h", f"{E}/g")]
    Path("map.csv").write_bytes(result.for_review("csv"))
    assert rules(redirects(*sources, map="map.csv")) == rules(result)
    assert rules(redirects(*sources, map=["map.csv", "mine.csv"])) == rules(result)


def test_a_path_that_may_be_a_target_too_needs_the_old_site():
    rows = {"/a": f"{E}/b", "/b": f"{E}/c", "/c2": f"{E}/c2"}
    unwritten = redirects(map=rows).for_server("nginx").unwritten
    assert list(unwritten) == ["/b"] and "name the old site with base_url" in unwritten["/b"]
    assert rules(redirects(map=rows, base_url=E)) == ["/a /c 301", "/b /c 301"]


def test_a_map_written_over_itself_keeps_the_users_targets_and_columns(folder):
    Path("old.xml").write_bytes(OLD)
    Path("new.xml").write_bytes(NEW)
    run("redirects", "old.xml", "new.xml", "-o", "map.xlsx")
    book = openpyxl.load_workbook("map.xlsx")
    sheet = book.active
    sheet["G1"], sheet["H1"], sheet["I1"] = "Owner", "status", "New title"
    sheet["B6"], sheet["G6"], sheet["H6"], sheet["G4"] = "/a.pdf", "Sales", 302, "Ask legal"
    book.save("map.xlsx")
    run("redirects", "old.xml", "new.xml", "--map", "map.xlsx", "-o", "map.xlsx")
    rows = list(openpyxl.load_workbook("map.xlsx").active.values)
    assert rows[0][6:] == ("Owner", "status", "New title")
    assert (rows[5][1], *rows[5][6:8], rows[3][6]) == (f"{E}/a.pdf", "Sales", 302, "Ask legal")
    assert Path("map.old-1.xlsx").exists()
    assert run("redirects", "--map", "map.xlsx", "-t", "nginx", "-o", "map.xlsx").returncode == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("old,new,status\n/a,/b,301\n/c,/d,200\n", "map.csv:3: '200' is no status"),
        ("old,new,match\n/a,/b,sure\n/c,/d,maybe\n", "map.csv:3: 'maybe' is no match"),
    ],
)
def test_a_mark_without_a_meaning_is_an_error(folder, text, message):
    Path("map.csv").write_text(text)
    with pytest.raises(FormatError, match=message):
        redirects(map="map.csv")


def test_the_export_of_a_redirect_plugin_and_a_column_that_tracks_work(folder):
    Path("a.csv").write_text(
        "source,target,code,type,status\n/a,/b,307,url,active\n/c,/d,301,url,disabled\n"
    )
    Path("b.csv").write_text("old,new,status,reason,Status Code\n/e,/f,done,typo,404\n")
    result = redirects(map=["a.csv", "b.csv"])
    assert rules(result) == ["/a /b 307", "/e /f 301"]
    Path("map.csv").write_bytes(result.for_review("csv"))
    assert rules(redirects(map="map.csv")) == rules(result)
    assert rows_in("map.csv")[2]["reason (2)"] == "typo"


def test_an_outage_of_the_new_site_changes_no_row_of_the_map(folder):
    Path("map.csv").write_bytes(redirects(OLD, NEW).for_review("csv"))
    cut_off = pages("contact", "last")[:-20]
    result = redirects(OLD, cut_off, map="map.csv")
    assert outcome(result)["/about"] == ("same", "/about")
    assert (result.complete, result.missing) == (False, {})


@pytest.mark.parametrize("origin", ["http://example.com", "https://www.example.com"])
def test_a_change_of_scheme_or_www_is_left_to_the_server(folder, origin):
    Path("map.csv").write_bytes(redirects(pages(f"{origin}/about"), NEW).for_review("csv"))
    done = run("redirects", "--map", "map.csv", "-t", "nginx")
    assert done.returncode == 0 and "only the scheme or www. changes for 1 page" in done.err


def test_a_page_that_keeps_its_path_on_another_host_gets_a_rule(folder):
    result = redirects(pages("a", "b"), pages(f"{NEW_SITE}/a", f"{NEW_SITE}/b"))
    Path("map.csv").write_bytes(result.for_review("csv"))
    again = redirects(map="map.csv")
    assert result.for_server("nginx") == again.for_server("nginx")
    assert (result.for_server("nginx").written, again.rules) == (2, {})


def test_a_page_that_has_left_the_new_site_is_not_the_same_any_more(folder):
    Path("map.csv").write_bytes(redirects(OLD, NEW).for_review("csv"))
    assert outcome(redirects(OLD, pages("our-team"), map="map.csv"))["/about"] == ("none", None)


@pytest.mark.parametrize("name", ["2.0.0.csv", "2.0.0.xlsx", "2.0.0.jsonl", "with-guess.xlsx"])
def test_a_stored_map_opens_whole(sources, name):
    assert outcome(redirects(*sources, map=STORED / f"redirect-map-{name}")) == {
        "/about": ("same", "/about"),
        "/Our_Team.html": ("given", "/our-team"),
        "/über-uns": ("likely", "/ueber-uns"),
        "/shop/acme-phone-12-leather-case": ("likely", "/shop/acme-phone-13-leather-case"),
        "/qqq": ("none", None),
    }


def test_an_edit_shows_in_a_map_that_does_not_record_its_guesses(folder):
    Path("map.csv").write_bytes((STORED / "redirect-map-2.0.0.csv").read_bytes())
    edit("map.csv", {"/über-uns": {"new": f"{E}/contact"}})
    assert outcome(redirects(OLD, NEW, map="map.csv"))["/über-uns"] == ("given", "/contact")


VARIANTS = "?utm_source=mail&gclid=1", "#sizes", "?page=2", "/", "/page/3/", "?page=2&fbclid=x"


def test_variants_follow_their_page_even_when_the_review_changes_it(folder):
    old = pages("red-shoes.html", *(f"red-shoes.html{v.replace('&', '&amp;')}" for v in VARIANTS))
    new = pages("shop/red-shoes", "contact")
    result = redirects(old, new)
    assert set(outcome(result).values()) == {("sure", "/shop/red-shoes")}
    assert not result.collisions and not result.for_server("nginx").unwritten
    Path("map.csv").write_bytes(result.for_review("csv"))
    edit("map.csv", {"/red-shoes.html": {"new": "/contact"}, "/red-shoes.html/": {"new": "/own"}})
    for sources in ((old, new), ()):
        found = outcome(redirects(*sources, map="map.csv"))
        assert found.pop("/red-shoes.html/") == ("given", "/own")
        assert set(found.values()) == {("given", "/contact")}


def test_a_variant_of_a_page_that_stays_or_is_not_listed(folder):
    old = pages("a?gclid=1", "b", "b/", "b?page=2", "b/page/2", "red-shoes.html?gclid=1", "#!/app")
    new = pages("a", "b/", "red-shoes", "")
    result = redirects(old, new)
    assert outcome(result) | {"/#!/app": None} == {
        "/a?gclid=1": ("same", "/a?gclid=1"),
        "/b": ("sure", "/b/"),
        "/b/": ("same", "/b/"),
        "/b?page=2": ("sure", "/b/"),
        "/b/page/2": ("likely", "/b/"),
        "/red-shoes.html?gclid=1": ("sure", "/red-shoes"),
        "/#!/app": None,
    }
    assert outcome(result)["/#!/app"][0] != "same"
    assert "/red-shoes.html /red-shoes 301" in rules(result)
    Path("map.csv").write_bytes(result.for_review("csv"))
    for sources in ((old, new), ()):
        assert rules(redirects(*sources, map="map.csv")) == rules(result)
