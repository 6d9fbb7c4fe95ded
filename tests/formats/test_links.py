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
    assert not read.complete
    assert read.losses == {"<link in running text>": 2, "<link in code or a comment>": 1}


def llms(body):
    return read_every_way(f"# Site\n\n## Pages\n\n{body}\n".encode(), format="llms")


@pytest.mark.parametrize(
    ("item", "path", "title", "summary"),
    [
        (f"Shop: [Peas]({E}/a): Seeds", "a", "Peas", "Seeds"),
        (f"_[**Peas** &amp; `beans`]({E}/a)_", "a", "Peas & beans", None),
        (f"[Pea]({E}/a_(b_(c)))", "a_(b_(c))", "Pea", None),
        (f"[List<T>]({E}/a?x=1&copy=2&amp;y=%20é)", "a?x=1&copy=2&y=%20é", "List<T>", None),
        (f"[![Logo]({E}/i.png)]({E}/a)", "a", "Logo", None),
        (f"[A]({E}/a): One\n  two", "a", "A", "One two"),
        (f"[A]({E}/a): See [B]({E}/b).", "a", "A", f"See B ({E}/b)."),
        (f"[A]({E}/a): .NET and C", "a", "A", ".NET and C"),
        (f"[A][1]\n\n[1]: {E}/a", "a", "A", None),
        (f"{E}/a.", "a", None, None),
        (f"{E}/a, the first", "a", None, "the first"),
        (f"{E}/a,b.c_(d)", "a,b.c_(d)", None, None),
        (f"{E}/_a_/*b*/c_", "_a_/*b*/c_", None, None),
        (f"**{E}/a**: bold", "a", None, "bold"),
        (f"Peas ({E}/a).", "a", "Peas", None),
        (f"Peas: <{E}/a.>", "a.", "Peas", None),
        (f"[Peas]: {E}/a", "a", "[Peas]", None),
    ],
)
def test_an_item_of_llms_txt(item, path, title, summary):
    read = llms(f"- {item}")
    assert [(e.loc, e.title, e.summary) for e in read.entries] == [(f"{E}/{path}", title, summary)]
    assert read.codes == set()


def test_each_link_before_the_note_is_an_entry():
    assert llms(f"- Shops: [A]({E}/a), [B]({E}/b): like [C]({E}/c)").paths == ["a", "b"]


@pytest.mark.parametrize(
    "item",
    [
        f"[A]({E}/{'a' * 10_000})",
        f"[A]({E}/a",
        f"Shop: [A]({E}/a b)",
        f"[{E}/a]({E}/a",
        "[A][1]",
        f'<a href="{E}">A</a>',
    ],
)
def test_a_broken_link_is_reported(item):
    read = llms(f"- {item}\n- [Z]({E}/z)")
    assert (read.paths, read.codes) == (["z"], {"entry-unreadable"})


@pytest.mark.parametrize(
    "above", ["```", "~~~sh\nls", "````\n```\n```", "```a```", "<details>", "<!-- a", "    - b"]
)
def test_nothing_that_is_left_open_hides_a_list(above):
    read = llms(f"{above}\n- [A]({E}/a)\n\n```sh\nls\n```\n- [B]({E}/b)")
    assert (read.paths, read.complete) == (["a", "b"], True)


def test_links_between_fences_that_do_not_pair_up_are_reported():
    read = llms(f"```\n- [A]({E}/a)\n```\nls\n```\n- [B]({E}/b)")
    assert (read.paths, read.complete) == (["b"], False)


@pytest.mark.parametrize("hidden", ["<!--\n- {}\n-->", "- <!-- {} -->", "- `{}`", "~~~\n- {}\n~~~"])
def test_a_link_in_a_comment_or_code_is_no_entry(hidden):
    read = llms(hidden.format(f"[A]({E}/a)") + f"\n- [Z]({E}/z)")
    assert (read.paths, read.complete) == (["z"], True)


@pytest.mark.parametrize("size", range(14, 30))
def test_the_end_of_a_window_changes_nothing(monkeypatch, size):
    part = f"## S\n- [A]({E}/a): one\n  two\n  - [B]({E}/b)\n```\n- [C]({E}/c)\n\n```\n"
    whole = llms(part * 10)
    monkeypatch.setattr("sitemapconv.formats.links.markdown._WINDOW_LINES", size)
    windowed = llms(part * 10)
    assert (windowed.entries, windowed.codes) == (whole.entries, set())
    assert whole.paths == ["a", "b"] * 10


def test_lists_that_are_nested_too_deeply_are_refused():
    with pytest.raises(sitemapconv.FormatError, match="nested too deeply"):
        llms("- " * 60 + f"[A]({E}/a)")


def test_a_long_note_and_an_entity_in_a_url_survive_llms_txt():
    entry = Entry(f"{E}/a?x&copy;=1", title="A", summary="a_b " * 9000 + "c")
    back = Read(written([entry], "llms")[0]).entries[0]
    assert (back.loc, back.summary) == (entry.loc, entry.summary)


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


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (f"feed:{E}/a", f"{E}/a"),
        (f"FEED://{E}/a", f"{E}/a"),
        ("feed://example.com/a?u=feed://b", "http://example.com/a?u=feed://b"),
        ("itpc://example.com/a", "http://example.com/a"),
    ],
)
def test_the_scheme_of_a_feed_reader_is_removed(given, meant):
    read = read_every_way(f'<opml><body><outline xmlUrl="{given}"/></body></opml>'.encode())
    assert (read.locs, read.codes) == ([meant], {"url-prefixed"})


def test_outlines_that_are_comments_are_left_out_with_all_below_them():
    outlines = f"""<outline isComment="true"><outline text="x">{FEEDS}</outline></outline>
        <outline isComment="true" xmlUrl="{E}/d"/><outline isComment="false" xmlUrl="{E}/e"/>"""
    read = read_every_way(f"<opml><body>{outlines}</body></opml>".encode())
    assert (read.paths, read.complete, len(read.problems)) == (["e"], True, 4)


def test_a_very_long_title_is_cut_so_that_its_link_can_be_read_back():
    output, report = written([Entry(f"{E}/a", title="<b> " * 5000)], "llms")
    (entry,) = Read(output).entries
    assert (entry.loc, entry.title) == (f"{E}/a", ("<b> " * 250).strip())
    assert "cut to 1,000 characters" in " ".join(report.losses.sentences("llms", verbose=True))
