"""Broken documents: what comes out of each kind, what is reported, and on which line."""

import pytest
from helpers import (
    DECLARATION,
    NS,
    E,
    Read,
    atom,
    chunked,
    encoded,
    item,
    outcome,
    pages,
    read_every_way,
    rss,
    url,
    urlset,
)

from sitemapconv import Limits

A, Z = url("a"), url("z")

CLEAN = pages("a", "b", "z")

BODY = CLEAN.removeprefix(DECLARATION.encode())


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"\n\n" + CLEAN, "text-before"),
        (b"\xef\xbb\xbf\xef\xbb\xbf" + CLEAN, "text-before"),
        (b"\0\0\0" + CLEAN, "text-before"),
        (
            b"Warning: fopen(https://example.com/x) failed in /a.php on line 3\n" + CLEAN,
            "text-before",
        ),
        (
            b"<script>if (a<b) x = '<url><loc>https://no.example/</loc></url>'</script>" + CLEAN,
            "text-before",
        ),
        (b"<?php header('x'); $a->b ?>" + CLEAN, "text-before"),
        (b"This XML file does not appear to have any style information.\n" + BODY, "text-before"),
        (b"HTTP/1.1 200 OK\r\nLink: <https://example.com/>; rel=x\r\n\r\n" + CLEAN, "text-before"),
        (b"---\nlayout: null\n---\n" + CLEAN, "text-before"),
        (b"<!DOCTYPE html><html><body><pre>" + BODY + b"</pre></body></html>", "text-before"),
        (DECLARATION.encode() + CLEAN, "text-before"),
        (b'<?xml version="1.0">' + BODY, "markup-malformed"),
        (CLEAN + b"<!-- cached -- 0.2s -->", "comment-malformed"),
        (CLEAN + b"\0\0\0", "text-after"),
        (CLEAN + b"</urlset>", "text-after"),
        (CLEAN + b"<html><body>404 <a href='https://example.com/'>", "text-after"),
        (CLEAN.replace(b"</urlset>", b"</sitemapindex>"), "markup-malformed"),
        (pages("a") + pages("b", "z"), "root-repeated"),
        (pages("a", "b") + Z.encode(), "root-missing"),
        (urlset(A, f"<urlset {NS}>{url('b')}</urlset>", Z), "root-repeated"),
        (urlset(f"<urlset {NS}>", A, url("b"), Z), "root-repeated"),
        (encoded(f"<urls>{A}{url('b')}{Z}</urls>"), "root-missing"),
        (encoded(f"<sitemap {NS}>{A}{url('b')}{Z}</sitemap>"), "root-missing"),
        (urlset(A, f"<group><more>{url('b')}</more></group>", Z), "text-stray"),
        (CLEAN.replace(b"<url>", b"- <url>"), "text-stray"),
        (CLEAN.replace(b"<url>", b'<url xmlns="">'), "namespace-wrong"),
        (CLEAN.replace(b"url", b"URL").replace(b"loc", b"Loc"), "namespace-wrong"),
        (
            CLEAN.replace(
                b"www.sitemaps.org/schemas/sitemap/0.9", b"www.google.com/schemas/sitemap/0.84"
            ),
            "namespace-wrong",
        ),
        (
            CLEAN.replace(b"http://www.sitemaps.org/schemas/sitemap/0.9", b"https://example.com/"),
            "namespace-wrong",
        ),
        (CLEAN.replace(b"<urlset ", b'<urlset xsi:schemaLocation="a b" '), "prefix-undeclared"),
        (CLEAN.replace(b"<urlset ", f"<urlset {NS} ".encode()), "markup-malformed"),
        (CLEAN.replace(b'" xmlns:image', b'"xmlns:image'), "markup-malformed"),
    ],
)
def test_faults_around_the_entries_lose_none(data, code):
    read = read_every_way(data)
    assert (read.paths, read.complete) == (["a", "b", "z"], True)
    assert code in read.codes


@pytest.mark.parametrize(
    ("record", "paths", "code"),
    [
        (url("b?x=1&y=2&copy=3&amp;z=4"), ["b?x=1&y=2&copy=3&z=4"], "ampersand-bare"),
        (url("b?x&y;z&#"), ["b?x&y;z&#"], "ampersand-bare"),
        (url("caf&eacute;&#X41;"), ["caféA"], "entity-html"),
        (
            f"<url><loc><![CDATA[{E}/b?x&amp;y]]></loc><x:a>&</x:a></url>",
            ["b?x&amp;y"],
            "ampersand-bare",
        ),
        (url("b&nbsp;"), ["b"], "url-padded"),
        (f"<url><loc>\u200b{E}/b\u3000</loc></url>", ["b"], "url-padded"),
        (url("b", "<!-- a -- b -->"), ["b"], "comment-malformed"),
        (url("b", "<changefreq>daily\x0b</changefreq>"), ["b"], "character-forbidden"),
        (url("b", "<lastmod>2024-01-01"), ["b"], "markup-malformed"),
        (url("b", "</lastmod>"), ["b"], "markup-malformed"),
        (f"<url><loc>{E}/b</url>", ["b"], "markup-malformed"),
        (f"<url><loc>{E}/b</LOC></url>", ["b"], "markup-malformed"),
        (f"<url><loc>{E}/b</lco></url>", ["b"], "markup-malformed"),
        (f"<url><loc>{E}/b<lastmod>2024-01-01</lastmod></url>", ["b"], "markup-malformed"),
        (f"<url><loc>{E}/b<lastmod>2024-01-01</lastmod></loc></url>", ["b"], "element-misplaced"),
        (f"<url><loc>{E}/b</loc><url>", ["b"], "markup-malformed"),
        (f"<url><loc>{E}/b</loc><lastmod>2024", ["b"], "markup-malformed"),
        (f"<url><loc>{E}/b</loc>{url('c')}</url>", ["b", "c"], "markup-malformed"),
        (f"<url>{url('b')}</url>", ["b"], "markup-malformed"),
        (f"<loc>{E}/b</loc></url>", ["b"], "element-misplaced"),
        (f"<loc>{E}/b</loc><loc>{E}/c</loc>", ["b", "c"], "element-misplaced"),
        (f"<url>{E}/b</url>", ["b"], "markup-malformed"),
        (url("b", f"<loc>{E}/b</loc>"), ["b"], "element-repeated"),
        (url("b", f"<loc>{E}/c</loc>"), ["b", "c"], "element-misplaced"),
        (f"<url><loc/><loc>{E}/b</loc></url>", ["b"], "value-empty"),
        ("<br /><b>Notice</b>: see https://example.com/help<br />", [], "text-stray"),
    ],
)
def test_a_mended_entry(record, paths, code):
    read = read_every_way(urlset(A, record, Z))
    assert (read.paths, read.complete) == (["a", *paths, "z"], True)
    assert code in read.codes
    assert {problem.line for problem in read.problems} == {4}


@pytest.mark.parametrize(
    "record",
    [
        url("b\x08c"),
        url("b&#0;c"),
        url("b\udcc3"),
        url("é\udcff"),
        url("b\nc"),
        url(f"b {E}/c"),
        url("b<b>c</b>"),
        url("b<br>c"),
        url("b</i>c"),
        f"<url><loc>{E}/b",
        f"<url><loc>{E}/b</loc</url>",
        f"<url><loc>{E}/b/loc></url>",
        f"<url><loc><![CDATA[{E}/b</loc></url>",
        f"<url><loc><![CDATA[{E}/b]></loc></url>",
        f"<urc>{E}/b</loc></url>",
        f"<url><loc>{E}/b</lastmod></url>",
        f"<urk><loc>{E}/b</loc></url>",
        f"{E}/b",
        "<url/>",
        url(f"{E}{E}/b"),
        url(f"https://{E}/b"),
        item("b"),
        url("b").replace("<", "&lt;").replace(">", "&gt;"),
        "<url><lastmod>2024-01-01</lastmod></url>",
        *(
            f"<url><loc>{text}</loc></url>"
            for text in (
                "None",
                "www.example.com/b",
                "/b",
                "https://",
                "javascript:alert(1)",
                "file:///etc/passwd",
                "https://{{host}}/b",
            )
        ),
    ],
)
@pytest.mark.parametrize("last", [Z, f"<url><loc><![CDATA[{E}/z]]></loc></url>"])
def test_a_url_that_is_not_certain_is_skipped(record, last):
    read = read_every_way(urlset(A, record, last))
    assert (read.paths, read.complete) == (["a", "z"], False)
    assert [p.line for p in read.problems if p.effect == "skipped"] == [4]


@pytest.mark.parametrize(
    "between",
    [
        f"<!-- {url('no')} -->",
        f"<?note {url('no')} ?>",
        "<x:meta xmlns:x='urn:x'><url>https://no.example/</url></x:meta>",
    ],
)
def test_what_only_looks_like_an_entry_is_none(between):
    read = read_every_way(
        urlset(
            A,
            between,
            url("b", f"<x:a xmlns:x='urn:x'><![CDATA[</url>{url('no')}]]>{url('no')}</x:a>"),
            Z,
        )
    )
    assert (read.paths, read.codes) == (["a", "b", "z"], set())


def test_an_unclosed_comment_is_never_resumed_inside():
    read = read_every_way(urlset(A, "<!-- old", url("no"), Z))
    assert (read.paths, read.codes) == (["a"], {"truncated", "comment-unclosed"})


@pytest.mark.parametrize(
    ("markup", "namespaces"),
    [
        (
            "<image:image><image:loc>{}</image:loc></image:image>",
            'xmlns:image="https://www.google.com/schemas/sitemap-image/1.0"',
        ),
        ("<image:image><image:loc>{}</image:loc></image:image>", 'xmlns:image=""'),
        ("<image:image><image:loc>{}</image:loc></image:image>", ""),
        ("<image:image><loc>{}</loc></image:image>", ""),
        ("<image><loc>{}</loc></image>", ""),
        ("<image:image><image:loc>{}</image:loc>", ""),
        ("<image:image><image:loc>{}</image:image>", ""),
        ("<image:image>{}</image:image>", ""),
        ("<image:loc>{}</image:loc>", ""),
        ("<img:image><img:loc>{}</img:loc></img:image>", ""),
    ],
)
def test_an_image_in_the_wrong_form_stays_an_image(markup, namespaces):
    data = encoded(
        f"<urlset {NS} {namespaces}>{url('a', markup.format(E + '/i.jpg') * 2)}{Z}</urlset>"
    )
    read = read_every_way(data)
    assert [[image.loc for image in e.images] for e in read.entries] == [[f"{E}/i.jpg"] * 2, []]
    assert read.paths == ["a", "z"] and read.problems


def test_equal_column_lengths_do_not_shift_values():
    def dated(n):
        return (
            ""
            if n == 3000
            else "<lastmod>2001-01-01</lastmod><lastmod>2002-02-02</lastmod>"
            if n == 3005
            else f"<lastmod>2024-01-{n % 28 + 1:02}</lastmod>"
        )

    read = Read(urlset(*(url(str(n), dated(n)) for n in range(6000))))
    days = [entry.lastmod and entry.lastmod.day for entry in read.entries]
    assert days == [None if n == 3000 else 1 if n == 3005 else n % 28 + 1 for n in range(6000)]
    assert [(p.code, p.line) for p in read.problems] == [("element-repeated", 3008)]


def test_an_element_that_first_appears_late_is_not_missed():
    late = {
        5000: "<priority>0.3</priority>",
        7000: "<title>t</title>",
        9000: "<lastmod a='b'>2024-01-01</lastmod>",
    }
    read = Read(urlset(*(url(str(n), late.get(n, "")) for n in range(12000))))
    assert [n for n, entry in enumerate(read.entries) if entry.priority or entry.lastmod] == [
        5000,
        9000,
    ]
    assert read.losses == {"<title>": 1, "<lastmod a>": 1}


def test_lines_are_true_past_65535():
    records = [
        url(str(n), "\n<priority>high</priority>" if n == 80_000 else "\n") for n in range(80_002)
    ]
    records[-1] = url("x&y", "\n<lastmod>never\n")
    assert {(p.code, p.line) for p in Read(urlset(*records)).problems} == {
        ("value-invalid", 160_004),
        ("ampersand-bare", 160_005),
        ("markup-malformed", 160_006),
        ("date-invalid", 160_006),
    }


@pytest.mark.parametrize(
    "ending", ["\r\n", "\n\r \n", "<!--\n-->", "<v:x xmlns:v='urn:v'\n a='\n'><![CDATA[\n]]></v:x>"]
)
def test_lines_are_true_whatever_holds_the_breaks(ending):
    data = urlset(*(url(str(n), ending) for n in range(9000)), url("caf\udce9&"))
    assert {problem.line for problem in Read(data).problems} == {data.count(b"\n") - 1}


@pytest.mark.parametrize(
    ("inside", "summary"),
    [
        ("<description><p>One<br>two &amp; <b>three</description>", "<p>One<br>two &amp; <b>three"),
        ("<description><p>One <b>two</b></p></description>", "<p>One <b>two</b></p>"),
        ("<description><img src=a.jpg alt='x'>One</description>", "<img src=a.jpg alt='x'>One"),
        ("<description>1 < 2 &mdash; Q&A</description>", "1 < 2 — Q&A"),
        ("<description><p>Never closed<category>c</category>", "<p>Never closed"),
        ("<description>An <item> tag</description>", "An <item> tag"),
        (
            "<description><item><link>https://no.example/</link></item></description>",
            "<item><link>https://no.example/</link></item>",
        ),
        ("<description><![CDATA[Never closed</description>", "Never closed"),
        (
            "<description><![CDATA[<item><![CDATA[a]]]]><![CDATA[></item><item><![CDATA[b]]></description>",
            "<item><![CDATA[a]]></item><item><![CDATA[b",
        ),
        ("<description>&#55357;&#56832;\x1b</description>", "😀"),
    ],
)
def test_raw_html_in_a_feed_is_kept_as_its_text(inside, summary):
    last = item("z", "<description><![CDATA[<p>z</p>]]></description>")
    read = read_every_way(
        rss(item("a"), f"<item>{inside}<link>{E}/b?x=1&amp;copy=2</link></item>", last)
    )
    assert (read.paths, read.complete) == (["a", "b?x=1&copy=2", "z"], True)
    assert [entry.summary for entry in read.entries] == [None, summary, "<p>z</p>"]


def test_a_feed_item_left_open_inside_a_field_costs_no_other():
    read = read_every_way(rss(f"<item><link>{E}/a</link><title>Open", item("b"), item("z")))
    assert read.paths == ["a", "b", "z"]


@pytest.mark.parametrize(
    "middle",
    [
        f"</item><title>t</title><link>{E}/b</link></item><item>",
        f"</item>{url('b')}<item>",
        f"<title>t</title><link>{E}/b</link></item><item>",
        f"<description>cut <!-- mo</description></item>{item('b', '<!-- x -->')}<item>",
    ],
)
def test_a_feed_item_that_cannot_be_told_apart_is_reported(middle):
    read = read_every_way(rss(item("a", f"<title>t</title>{middle}<link>{E}/z</link>")))
    assert (read.paths, read.complete) == (["a", "z"], False)


@pytest.mark.parametrize("href", ["'{}/it's-here'", "'{}/rock-'n'-roll'", '"{}/say "hi" now"'])
def test_a_quote_inside_an_attribute_cuts_no_url_short(href):
    links = (f'"{E}/a"rel="alternate"', href.format(E), f'"{E}/z" async')
    read = read_every_way(atom(*(f"<entry><link href={link}/></entry>" for link in links)))
    assert (read.paths, read.complete) == (["a", "z"], False)


def test_atom_links_that_are_not_closed_or_quoted():
    read = read_every_way(
        atom(
            f'<entry><link href="{E}/a?x&y"><title>t</title></entry>',
            f"<entry><link href={E}/b ></entry>",
            f"<entry><link href={E}/c/></entry>",
        )
    )
    assert (read.paths, read.complete) == (["a?x&y", "b"], False)


@pytest.mark.parametrize("opener", ["<!-- posts ->", "<!-- posts", "<!-- posts --"])
def test_a_mistyped_comment_says_how_many_entries_it_hides(opener):
    data = urlset(A, opener, *(url(str(n)) for n in range(999)), "<!-- pages -->", Z)
    read = Read(data)
    (problem,) = (p for p in read.problems if p.effect != "repaired")
    assert (read.paths, problem.effect, problem.line) == (["a", "z"], "unread", 4)
    assert "hides 999 entries, up to line 1003" in problem.message
    assert outcome(chunked(data, 100)) == outcome(data)


@pytest.mark.parametrize(
    "error",
    [
        "<br />\n<b>Fatal error</b>:  Out of memory in <b>a.php</b> on line <b>9</b><br />",
        "PHP Parse error:  syntax error in a.php on line 9",
        "<font><table><tr><th>Fatal error: Uncaught TypeError</th></tr></table></font>",
        "<p>There has been a critical error on this website.</p>",
        "Traceback (most recent call last):",
    ],
)
def test_a_generator_that_died_leaves_the_document_unread_in_part(error):
    inside_an_entry = urlset(A, f"<url><loc>{E}/b</loc>{error}")
    for data in (urlset(A, error), rss(item("a"), error), inside_an_entry, encoded(A + error)):
        read = read_every_way(data)
        assert (read.paths[0], read.complete) == ("a", False) and "generator-failed" in read.codes
    assert Read(urlset(A) + error.encode()).complete


def test_a_warning_or_an_article_about_errors_is_no_failure():
    assert Read(urlset(A, "<b>Warning</b>: slow", Z)).complete
    title = "<title>Fatal error: & you</title>"
    assert read_every_way(rss(item("a", title), head=title)).complete


@pytest.mark.parametrize(
    "data",
    [
        rss(item("a", "<?x </item> <?y ?>"), item("b"), item("z")),
        rss(item("a"), "<?x & &#146; ?>", item("b", "<title>R&D</title>")),
        urlset(A, url("b", BODY.decode()), Z),
        rss(item("a", '<channel xmlns="urn:shop">web</channel>'), item("z")),
        urlset("<url><lastmod><x>", A, url("b" + BODY.decode()), Z),
    ],
    ids=lambda data: f"{len(data)} bytes",
)
def test_batches_agree_with_the_scanner(data):
    assert outcome(chunked(data, 1)) == outcome(data)


@pytest.mark.parametrize("tag", ["<category>c</category>", "<category><![CDATA[c]]></category>"])
@pytest.mark.parametrize(("count", "paths"), [(998, ["a", "z"]), (999, ["z"])])
def test_an_element_counts_once_against_the_limit(tag, count, paths):
    data = rss(item("a", tag * count), item("z"))
    assert Read(data, limits=Limits(entry_elements=1000)).paths == paths


@pytest.mark.parametrize("space", ["\n", "\r\n   ", "\t"])
@pytest.mark.parametrize("fault", ["", "<title>a < b</title>"])
def test_a_line_break_in_an_attribute_does_not_become_a_space(space, fault):
    links = (f"{E}/long-{space}path?a&amp;b", f"{space}{E}/padded{space}", f"{E}/my file")
    read = read_every_way(atom(*(f'<entry><link href="{link}"/>{fault}</entry>' for link in links)))
    assert (read.paths, read.complete) == (["padded", "my file"], False)


@pytest.mark.parametrize(
    ("text", "path", "code"),
    [
        (E + r"\a\b?c\d", r"a/b?c\d", "url-backslash"),
        (E + r"/größe\b", "größe/b", "url-backslash"),
        (r"\a\b", "a/b", "url-relative"),
        (f"&lt;![CDATA[{E}/a]]&gt;", "a", "cdata-escaped"),
    ],
)
def test_urls_that_have_one_meaning(text, path, code):
    read = Read(urlset(f"<url><loc>{text}</loc></url>"), base_url=E)
    assert (read.paths, read.codes) == ([path], {code})
