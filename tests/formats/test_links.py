"""OPML, llms.txt and HTML pages."""

import pytest
from helpers import SAMPLES, E, Read, item, read_every_way, rss, written
from lxml import html

import sitemapconv
from sitemapconv import Entry, FeedInfo, Limits

PATHS = ["blog/sowing-beans", "blog/crème-de-cassis", "about"]
HOSTILE = "<script>x</script> [a](b) *c* &amp; `d` # \\"


def test_opml_is_followed_as_an_index_is(site):
    assert len(Read(SAMPLES / "feeds.opml").entries) == 2 + len(Read(SAMPLES / "feed.rss").entries)
    site.routes = {"/a?x=1&y=2": rss(item("a")), "/b": rss(item("b"))}
    site.routes["/list.opml"] = f"""<opml version="1.0"><head><title>A & B</title></head><body>
        <outline text="x"><outline text="y"><outline xmlUrl="{site.url}/a?x=1&y=2"/></outline>
        </outline><outline xmlurl="/b" text="B"/><outline xmlUrl="/gone"/><outline text="a note"/>
        </body></opml>""".encode()
    read = Read(f"{site.url}/list.opml")
    assert read.paths == ["a", "b"] and list(read.reader.report.unread) == [f"{site.url}/gone"]
    assert read.losses == {"<outline without a feed>": 1}


def test_opml_lists_its_feeds_when_it_is_not_followed():
    data = (SAMPLES / "feeds.opml").read_bytes()
    read = read_every_way(data)
    assert [(e.kind, e.title) for e in read.entries][1:] == [("sitemap", "News")]
    assert (read.reader.format, read.codes) == ("opml", set())
    assert sitemapconv.validate(data).entries == 2


def test_opml_that_is_cut_off_is_never_complete():
    data = (SAMPLES / "feeds.opml").read_bytes()
    with pytest.raises(sitemapconv.FormatError, match="cut off"):
        Read(data[: data.rindex(b"<outline")])


def test_llms_txt_gives_titles_notes_and_sections():
    read = read_every_way((SAMPLES / "llms.txt").read_bytes())
    assert (read.paths, read.codes, read.losses) == (PATHS, set(), {})
    first = read.entries[0]
    assert (first.title, first.summary) == ("Sowing beans", "Wait until the soil is warm.")
    assert [entry.categories for entry in read.entries] == [("Guides",), ("Guides",), ("Optional",)]
    assert read.reader.feed == FeedInfo("Notes from the garden", None, "What to sow, and when.")


def test_llms_txt_as_people_write_it():
    text = f"""# Docs\r\n\r\nSee [the shop]({E}/no), or {E}/neither, for more.\r\n
```\n- [code]({E}/no)\n```
* [A [beta]]({E}/a_(b) "tip") - A note
  1. **[B](</b c>)**
- {E}/c: bare
- [broken]({E}/d e)
"""
    read = read_every_way(text.encode(), base_url=E)
    assert [(e.loc, e.title, e.summary) for e in read.entries] == [
        (f"{E}/a_(b)", "A [beta]", "A note"),
        (f"{E}/b c", "B", None),
        (f"{E}/c", None, "bare"),
    ]
    assert not read.complete and read.losses == {"<link in running text>": 1}


def test_a_list_or_robots_txt_under_a_comment_is_not_llms_txt():
    assert Read(f"# Pages\n{E}/a\n".encode()).reader.format == "txt"
    assert Read(f"# Robots\nUser-agent: *\nSitemap: {E}/s.xml\n".encode()).reader.format == "robots"


@pytest.mark.parametrize("format", ["llms", "html"])
def test_links_are_grouped_by_section_and_text_stays_text(format):
    pages = [f"{E}/de/blog/2024/a", f"{E}/about", Entry(f"{E}/blog/b(c)", title=HOSTILE)]
    data, _ = written(pages, format, feed=FeedInfo(HOSTILE))
    read = Read(data, format=format)
    assert [(e.categories[0], e.title) for e in read.entries] == [
        *(("Blog", "A"), ("Blog", HOSTILE), ("Pages", "About"))
    ]
    assert read.reader.feed.title == HOSTILE and b"<script>" not in data
    assert format != "html" or not html.fromstring(data).xpath("//script")


def test_html_is_read_only_when_it_is_asked_for():
    data = (SAMPLES / "sitemap.html").read_bytes()
    with pytest.raises(sitemapconv.FormatError, match=r'format="html".* reads its links'):
        Read(data)
    read = read_every_way(data, format="html")
    assert (read.paths, read.codes, read.entries[2].categories) == (PATHS, set(), ("Pages",))


def test_each_page_of_an_html_page_comes_once():
    links = ["/a", "/a#x", "#top", "mailto:a@example.com", "javascript:go()", "b?x=1&amp;y=2", "/ж"]
    body = "".join(f'<a href="{link}">x</a>' for link in links)
    data = f'<html><meta charset="windows-1251">{body}'.encode("cp1251")
    read = Read(data, format="html", base_url=f"{E}/map/")
    assert read.paths == ["a", "map/b?x=1&y=2", "ж"] and read.losses == {"<link to no page>": 2}
    with pytest.raises(sitemapconv.FormatError, match="base_url"):
        Read(data, format="html")


def test_a_page_of_too_many_tags_is_refused():
    with pytest.raises(sitemapconv.LimitError, match="whole_bytes"):
        Read(b"<a>" * 40_000, format="html", limits=Limits(whole_bytes=2**20))


@pytest.mark.parametrize(
    "broken",
    [
        '<outline text="a xmlUrl="{}"/>',
        '<outline text="<c>" "a" xmlUrl="{}"/>',
        'outline xmlUrl="{}"/>',
    ],
)
def test_a_feed_that_broken_opml_hides_is_reported(broken):
    data = f'<opml><body>{broken.format(E)}<outline xmlUrl="{E}/a"/></body></opml>'
    read = read_every_way(data.encode())
    assert read.locs[-1] == f"{E}/a" and (E in read.locs or not read.complete)


def test_an_open_outline_keeps_the_next_and_a_feed_without_a_url_is_reported():
    outlines = f'<outline xmlUrl="{E}/a">><outline xmlUrl="{E}/b"/><outline type="rss" xmlUrl=""/>'
    read = read_every_way(f"<opml><body>{outlines}</body></opml>".encode())
    assert read.paths == ["a", "b"] and "url-missing" in read.codes


def test_an_empty_page_is_an_error():
    with pytest.raises(sitemapconv.FormatError, match="empty"):
        Read(b"\n", format="html")


FEEDS = "".join(f'<outline text="{name}" xmlUrl="{E}/{name}"/>\n' for name in "abc")
OPML = f'<opml><head/><body><outline text="All">\n{FEEDS}</outline></body></opml>'


@pytest.mark.parametrize(
    ("whole", "broken"),
    [
        ('<outline text="b"', '</outline text="b"'),
        ('/>\n<outline text="b"', ""),
        ('<outline text="c"', '</body text="c"'),
        ('<outline text="c"', '</body></opml><outline text="c"'),
        ('b" xmlUrl=', 'b" xmlUrl'),
        ('<outline text="b"', '<?outline text="b"'),
    ],
)
def test_every_feed_of_opml_comes_out_or_is_reported(whole, broken):
    read = read_every_way(OPML.replace(whole, broken).encode())
    lost = read.reader.problems.count("skipped")
    assert read.paths[0] == "a" and len(read.paths) + lost == 3


def test_a_commented_feed_and_a_folder_with_an_empty_url_are_no_losses():
    text = OPML.replace('"All">', f'"All" xmlUrl=""><!-- {FEEDS} -->')
    read = read_every_way(text.encode())
    assert (read.paths, read.codes) == (["a", "b", "c"], set())


@pytest.mark.parametrize(
    ("plain", "changed"),
    [
        ("<head/>", "<head><title>Sorted by xmlUrl</title></head>"),
        ('text="b"', 'text="b" description="Set the xmlUrl, always."'),
        ('text="b"', """text='Write xmlUrl="https://example.com/"'"""),
        ('text="b"', f'text="b" oldXmlUrl="{E}/old"'),
        ('text="b"', f'text="b" htmlUrl="{E}/xmlurl/?feed_xmlurl=b"'),
        ('text="All"', f'text="All" type="included" url="{E}/"'),
    ],
)
def test_a_mention_of_a_feeds_attribute_is_no_lost_feed(plain, changed):
    read = read_every_way(OPML.replace(plain, changed).encode())
    assert (read.paths, read.codes) == (["a", "b", "c"], set())
