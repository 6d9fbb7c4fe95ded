"""`validate`: each rule, and its agreement with the official schemas."""

import copy
import gzip
import json
import random
from datetime import UTC, datetime

import pytest
from helpers import (
    DATA,
    REAL,
    SAMPLES,
    SHARED,
    E,
    atom,
    converted,
    index,
    item,
    needs_shared,
    pages,
    rss,
    run,
    schema_errors,
    url,
    urlset,
    written,
)
from hypothesis import given
from lxml import etree
from strategies import entry_lists

import sitemapconv
from sitemapconv import validate

NOW = datetime.now(UTC).isoformat()

# What a converter cannot mend, because it is what the source says and not how.
CONTENT = (
    "url-duplicate,mixed-hosts,mixed-schemes,date-future,lastmod-uniform,"
    "element-deprecated,element-foreign,news-old,video-same-as-page,video-duration,"
    "hreflang-code,hreflang-conflict,hreflang-no-self,hreflang-no-return,price-incomplete,"
    "video-detail,feed-id-repeated,url-fragment,url-local,date-before-1970,"
    "hreflang-two-languages,video-streaming"
)


def found(source, **options):
    return sorted({(finding.code, finding.line) for finding in validate(source, **options)})


def link(code, path):
    return f'<xhtml:link rel="alternate" hreflang="{code}" href="{E}/{path}"/>'


def video(more="", title="T", content=f"<video:content_loc>{E}/v</video:content_loc>"):
    return (
        f"<video:video><video:thumbnail_loc>{E}/t</video:thumbnail_loc><video:title>{title}</video:title>"
        f"<video:description>D</video:description>{content}{more}</video:video>"
    )


def news(language="en", date=NOW):
    return (
        f"<news:news><news:publication><news:name>N</news:name><news:language>{language}</news:language></news:publication>"
        f"<news:publication_date>{date}</news:publication_date><news:title>T</news:title></news:news>"
    )


@pytest.mark.parametrize("name", ["sitemap-index.xml", "feed.atom", "robots.txt"])
def test_the_samples_are_valid(name):
    assert run("validate", SAMPLES / name, "--strict", "--base-url", E + "/").returncode == 0


@pytest.mark.parametrize(
    ("record", "code"),
    [
        (url("b", "<priority>1</priority><lastmod>2024-01-01</lastmod>"), "element-order"),
        (url("b", video() + "<priority>1</priority>"), "element-order"),
        (url("b", "<title>t</title>"), "element-unknown"),
        (url("b", "text"), "element-text"),
        (url("b", "<priority x='1'>1</priority>"), "attribute-unknown"),
        (url("b", "<changefreq> daily</changefreq>"), "value-refused"),
        (url("b", "<changefreq>Daily</changefreq>"), "value-form"),
        (url("b", "<priority>2</priority>"), "value-invalid"),
        (url("b", "<lastmod>2024-01-01T10:00Z</lastmod>"), "date-no-seconds"),
        (url("b", "<lastmod>2999-01-01</lastmod>"), "date-future"),
        (url("b", "<v:x xmlns:v='urn:v'/>"), "element-foreign"),
        (url("b", video("<video:category>c</video:category>")), "element-deprecated"),
        (url("b", video(title="x" * 101)), "video-title-long"),
        (
            url("b", video(content="<video:content_loc>rtmp://example.com/v</video:content_loc>")),
            "video-streaming",
        ),
        (url("b", "<lastmod>1969-12-31</lastmod>"), "date-before-1970"),
        (url("a#top"), "url-fragment"),
        (url("b", link("en", "b") + link("de", "b")), "hreflang-two-languages"),
        (url("b", video(content="")), "element-missing"),
        (url("b", video("<video:tag>t</video:tag>" * 33)), "element-count"),
        (url("b", video("<video:duration>0</video:duration>")), "video-duration"),
        (url("b", video("<video:restriction>DE</video:restriction>")), "element-missing"),
        (
            url("b", video("<video:restriction relationship='deny'>UK</video:restriction>")),
            "video-detail",
        ),
        (
            url("b", video("<video:uploader info='https://b.example/'>U</video:uploader>")),
            "video-detail",
        ),
        (url("v", video()), "video-same-as-page"),
        (url("b", news("en-US")), "value-refused"),
        (url("b", news(date="2020-01-01")), "news-old"),
        (url("b c"), "url-unescaped"),
        (url("100%"), "url-unescaped"),
        (url("é"), "url-not-ascii"),
        (url("x" * 2048), "url-size"),
        (url("b&c"), "ampersand-bare"),
        (url("%61"), "url-duplicate"),
        (url("http://example.com/b"), "mixed-schemes"),
        (url("https://www.example.com/b"), "mixed-hosts"),
        (url("b", link("en-UK", "b")), "hreflang-code"),
        (url("b", link("en", "b") + link("en", "c")), "hreflang-conflict"),
        (url("b", link("de", "elsewhere")), "hreflang-no-self"),
        (url("b", link("en", "b") + link("zh-Hant-TW", "a")), "hreflang-no-return"),
    ],
)
def test_a_sitemap_rule(record, code):
    assert found(urlset(url("a"), record)) == [(code, 4)]


@pytest.mark.slow
def test_rules_about_whole_files():
    assert found(urlset()) == [("sitemap-empty", 1)]
    assert found(urlset(*(url(str(n), "<lastmod>2024-01-01</lastmod>") for n in range(5)))) == [
        ("lastmod-uniform", 1)
    ]
    assert found(pages(*map(str, range(50_002)))) == [("too-many-entries", 50_003)]
    assert found(urlset(*(url(str(n), news()) for n in range(1001)))) == [
        ("too-many-entries", 1003)
    ]
    assert found(gzip.compress(pages(*(f"{n}/{'x' * 2000}" for n in range(26_000))), 1)) == [
        ("too-large", 1)
    ]
    assert found(pages("a").decode().replace("UTF-8", "UTF-16").encode("utf-16")) == [
        ("encoding-not-utf8", 1)
    ]
    assert found(f"Heading\n{E}/a\n".encode()) == [("line-ignored", 1)]
    assert found(urlset("<url><loc>/a</loc></url>")) == [("url-unresolved", 3)]


def test_scope_is_checked_where_the_address_is_known():
    data = urlset(url("maps/a"), url("b"), url("https://other.example/c"))
    assert found(data, base_url=f"{E}/maps/s.xml", ignore="mixed-hosts") == [
        ("url-other-site", 5),
        ("url-outside-folder", 4),
    ]
    assert found(data, ignore="mixed-hosts") == []


def test_a_whole_site_with_its_robots_txt(site):
    def page(path, more=""):
        return url(f"{site.url}/{path}", more.replace(E, site.url))

    both = link("en", "en") + link("de", "de")
    site.routes = {
        "/robots.txt": b"User-agent: *\nDisallow: /cart\nAllow: /cart/help\nSitemap: /i.xml",
        "/i.xml": index(f"{site.url}/a.xml", f"{site.url}/inner.xml", f"{site.url}/gone.xml"),
        "/inner.xml": index(f"{site.url}/b.xml"),
        "/a.xml": urlset(page("en", both), page("cart/1"), page("cart/help")),
        "/b.xml": urlset(page("de", both), page("cart/help")),
    }
    faults = {(f.code, f.source.rpartition("/")[2], f.line) for f in validate(site.url + "/i.xml")}
    assert faults == {
        ("url-disallowed", "a.xml", 4),
        ("url-duplicate", "b.xml", 4),
        ("index-nested", "inner.xml", 1),
        ("unreadable", "gone.xml", 1),
    }
    assert validate(site.url).counts["url-disallowed"] == 1


@pytest.mark.parametrize(
    ("data", "codes"),
    [
        (rss(item("a", "<title>t</title>")), []),
        (rss(item("a")), ["feed-missing"]),
        (rss(item("a", "<title>t</title>"), head="<title>T</title>"), ["feed-missing"]),
        (rss(item("a", "<title>t</title><guid>7</guid>")), ["feed-value"]),
        (
            rss(item("a", "<title>t</title><pubDate>Mon, 01 May 2024 09:00:00 GMT</pubDate>")),
            ["feed-value"],
        ),
        (rss(item("a", "<title>t</title><pubDate>2024-05-01</pubDate>")), ["date-form"]),
        (rss(item("a", f"<title>t</title><enclosure url='{E}/e'/>")), ["feed-missing"]),
        (
            atom(
                "<entry><id>7</id><title>t</title><updated>2024-05-01</updated><link "
                f"href='{E}/a'/></entry>"
            ),
            ["feed-missing", "feed-no-self", "feed-value"],
        ),
    ],
)
def test_feed_rules(data, codes):
    assert sorted(validate(data).counts) == codes


@pytest.mark.slow
def test_the_command_reads_like_a_compiler(folder):
    (folder / "s.xml").write_bytes(pages(*(f"{n}&" for n in range(5000)), "é"))
    (folder / "robots.txt").write_text("User-agent: *\nDisallow: /17&")
    done = run("validate", "s.xml")
    assert (done.returncode, done.out.count("\n")) == (1, 7)
    assert (
        done.out.startswith("s.xml:3: error: a bare & was read as &amp; [ampersand-bare]\n")
        and "4,997 more" in done.out
    )
    assert run("validate", "s.xml", "--ignore", "ampersand-bare").returncode == 0
    assert run("validate", "s.xml", "--ignore", "ampersand-bare", "--strict").returncode == 1
    assert run("validate", "s.xml", "--ignore", "typo").returncode == 2
    rows = [
        json.loads(line)
        for line in run("validate", "s.xml", "--json", "--robots", "robots.txt").out.splitlines()
    ]
    assert len(rows) == 5002
    assert [
        (r["source"], r["line"], r["severity"]) for r in rows if r["code"] == "url-disallowed"
    ] == [("s.xml", 20, "error")]


@given(entry_lists)
@pytest.mark.slow
def test_our_own_output_has_no_fault_of_form(entries):
    for format in ("xml", "txt"):
        assert found(written(entries, format)[0], ignore=CONTENT) == []


def corpus():
    paths = [*(DATA / "quirks").iterdir(), *(REAL.iterdir() if REAL.is_dir() else ())]
    return [
        pytest.param(path, id=path.name)
        for path in sorted(paths)
        if path.suffix not in (".json", ".tsv")
    ]


@needs_shared
@pytest.mark.parametrize("path", corpus())
@pytest.mark.slow
def test_corpus_files_that_the_schemas_refuse_get_a_finding(path):
    data = path.read_bytes()
    try:
        result = validate(data, ignore=CONTENT.replace("element-foreign,", ""))
    except sitemapconv.FormatError:
        assert schema_errors(data)
        return
    format = sitemapconv.read(data, base_url=E).format
    if format in ("xml", "index") and schema_errors(
        gzip.decompress(data) if data[0] == 0x1F else data
    ):
        assert result.counts
    if result.entries and format not in ("index", "robots") and "mixed" not in path.name:
        assert found(converted(data, "xml")[0], ignore=CONTENT) == []


VALUES = [
    "",
    " ",
    "x",
    "X y",
    "-1",
    "1e1",
    "1.5",
    "99999",
    "0",
    "yes ",
    "2024",
    "2024-01-01T10:00:00+15:00",
    "2024-01-01 ",
    "%",
    "a#b#c",
    f"{E}/[",
    "http://a.co",
    "x" * 3000,
    "\xa01",
    "DAILY",
    "de  FR",
    "a_b",
    ",",
    "\xa02024-01-01",
]


def mutated(root, choose):
    element = choose.choice(list(root.iter()))
    parent, action = element.getparent(), choose.randrange(9)
    if action == 0:
        element.text = choose.choice(VALUES)
    elif action == 1:
        element.set(choose.choice([*element.attrib, "x"]), choose.choice(VALUES))
    elif action == 2 and element.attrib:
        del element.attrib[choose.choice(element.keys())]
    elif action == 3:
        element.tag = choose.choice(
            [
                element.tag + "x",
                element.tag.title(),
                element.tag.replace("http:", "https:"),
                choose.choice(list(root.iter())).tag,
            ]
        )
    elif action == 4:
        choose.choice(list(root.iter())).append(copy.deepcopy(element))
    elif parent is not None and action == 5:
        parent.remove(element)
    elif parent is not None and action == 6:
        parent.insert(choose.randrange(len(parent)), element)
    elif parent is not None and action == 7:
        element.addnext(copy.deepcopy(element))
    elif parent is not None:
        element.tail = choose.choice(VALUES)
    return etree.tostring(root)


@needs_shared
@pytest.mark.parametrize(
    ("name", "count"), [("sample-urlset.xml", 2500), ("sample-index.xml", 400)]
)
@pytest.mark.slow
def test_mutations_that_the_schemas_refuse_get_a_finding(name, count):
    choose, original, refused = random.Random(5), (SHARED / "xsd" / name).read_bytes(), 0
    ignore = CONTENT.replace("element-foreign,", "")
    assert found(original, ignore=ignore) == []
    for _ in range(count):
        data = mutated(etree.fromstring(original), choose)
        if errors := schema_errors(data):
            refused += 1
            try:
                assert found(data, ignore=ignore), errors
            except sitemapconv.FormatError as error:
                assert "not a sitemap" in str(error)
    assert refused > count / 2


@pytest.mark.parametrize(
    ("inside", "code"),
    [
        (f'<content type="video/mp4" src="{E}/v"/>', "feed-missing"),
        ('<summary type="xhtml">bare</summary>', "feed-value"),
        ('<summary type="html"><b>raw</b></summary>', "feed-value"),
        ('<summary type="foo">s</summary>', "feed-value"),
    ],
)
def test_atom_text_rules(inside, code):
    entry = (
        f'<entry><id>urn:a</id><title>T</title><updated>{NOW}</updated><link href="{E}/a"/>'
        f"<author><name>N</name></author>{inside}</entry>"
    )
    assert found(atom(entry), ignore="feed-no-self") == [(code, 3)]


def test_two_items_with_one_id():
    more = "<title>t</title><guid isPermaLink='false'>1</guid>"
    assert found(rss(item("a", more), item("b", more))) == [("feed-id-repeated", 4)]


@pytest.mark.parametrize(
    ("agent", "errors"), [("Google", 0), ("Googlebot-Image", 0), ("googlebot", 1)]
)
def test_only_googlebots_own_group_replaces_the_general_one(agent, errors):
    robots = f"User-agent: {agent}\nDisallow: /\n\nUser-agent: *\nAllow: /\n".encode()
    assert validate(pages("a"), robots=robots).errors == errors


def test_a_robots_txt_that_is_the_source_is_also_the_rules(folder, site):
    (folder / "r.txt").write_text(f"User-agent: *\nDisallow: /a\nSitemap: {E}/s.xml\n")
    (folder / "s.xml").write_bytes(pages("a", "b"))
    assert found("r.txt") == [("url-disallowed", 3)]
    site.routes = {"/robots.txt": b"Sitemap: /m/s.xml", "/m/s.xml": pages(f"{site.url}/a")}
    assert list(validate(site.url + "/robots.txt")) == list(validate(site.url)) != []


def test_an_index_may_not_list_a_table(folder):
    (folder / "i.xml").write_bytes(index(f"{E}/a.csv"))
    (folder / "a.csv").write_text(f"url,title\n{E}/a,A\n")
    assert found("i.xml") == [("sitemap-format", 1)]


def test_a_validation_is_true_only_if_it_is_ok():
    assert validate(pages("a")) and not validate(pages("a&b"))


def test_a_root_of_another_format_is_not_held_to_the_first_formats_rules():
    outline = f'<outline xmlUrl="{E}/feed"/>'
    feeds = f'<opml version="2.0"><body>{outline * 2}</body></opml>'
    result = validate(pages("a") + feeds.encode())
    assert (result.entries, set(result.counts)) == (3, {"root-repeated", "url-duplicate"})
