"""`validate --pages` and `--live`, against servers on loopback."""

import gzip
from collections import Counter
from itertools import pairwise

import pytest
from helpers import E, converted, pages, run, url, urlset
from lxml import html
from server import needs_nginx, nginx, raw, redirect, reply, stall

from sitemapconv import validate

CHALLENGE = b"<html><head><title>Just a moment...</title></head></html>"


NOINDEX = "<meta name=robots content=noindex>"


def page(head="", body="Text"):
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>".encode()


def canonical(href, more=""):
    return f'<link rel="canonical" href="{href}" {more}>'


def cut_short(handler):
    handler.begin(Content_Length=9999)
    handler.wfile.write(page()[:-10])
    handler.close_connection = True


def listing(site, answers, more=""):
    site.routes |= {f"/{path}": answer for path, answer in answers.items()}
    site.routes["/s.xml"] = urlset(*(url(f"{site.url}/{path}", more) for path in answers))
    return site.url + "/s.xml"


def hreflang(code, href, tag="link"):
    return f'<{tag} rel="alternate" hreflang="{code}" href="{href}"/>'


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (page(), None),
        (404, "page-status"),
        (403, "page-status"),
        (500, "page-status"),
        (reply(b"<script src=captcha.js>", 404), "page-status"),
        (raw(b""), "page-unreachable"),
        (redirect("/other"), "page-redirect"),
        (redirect("/a"), "page-redirect"),
        (page('<meta http-equiv="refresh" content="0; url=/other">'), "page-redirect"),
        (page('<meta http-equiv="refresh" content="300">'), None),
        (page('<META NAME="Googlebot" CONTENT="NONE">'), "page-noindex"),
        (page('<meta name="robots" content="max-image-preview:none">'), None),
        (page('<!-- <meta name="robots" content="noindex"> -->'), None),
        (
            page(f'<script>"</head>"{" " * 99999}</script><meta name=robots content=noindex>'),
            "page-noindex",
        ),
        (page("<meta name=robots content=noindex>").decode().encode("utf-16"), "page-noindex"),
        (
            reply(gzip.compress(page("<meta name=robots content=none>")), Content_Encoding="gzip"),
            "page-noindex",
        ),
        (reply(b"%PDF", Content_Type="application/pdf", X_Robots_Tag="noindex"), "page-noindex"),
        (reply(page(), X_Robots_Tag="bingbot: nofollow, googlebot: none"), "page-noindex"),
        (reply(page(), X_Robots_Tag="max-snippet: 9, noindex"), "page-noindex"),
        (reply(page(), X_Robots_Tag="bingbot: nofollow, noindex"), None),
        (page('<link rel="canonical" href="/a/">'), "page-canonical"),
        (page('<link rel="canonical" href="%61#top">'), None),
        (reply(page(), Link='</x.css>; rel=preload, </other>; rel="canonical"'), "page-canonical"),
        (reply(page(), Link='</a>; rel="canonical", </b>; rel=shortlink'), None),
        (page('<meta property="article:modified_time" content="2024-06-01">'), "page-lastmod"),
        (page('<meta property="article:modified_time" content="2024-05-01T23:00:00-08:00">'), None),
        (page(body="<p>Text</p>" * 20_000 + NOINDEX), "page-noindex"),
        (reply(page(), X_Robots_Tag="unavailable_after: 25 Jun 2010 15:00 PST"), "page-noindex"),
        (page('<meta name=robots content="unavailable_after: 2999-01-01">'), None),
        (reply(page(), Refresh="0; url=/other"), "page-redirect"),
        (reply(page(), Refresh="600; url="), None),
        (page(canonical("/a") + canonical("/other")), "page-canonical"),
        (reply(page(canonical("/a")), Link="</other>; rel=canonical"), "page-canonical"),
        (page(canonical("/a") + canonical("%61")), None),
        (page(canonical("/other", "hreflang=de")), None),
        (reply(page(), Content_Encoding="UTF-8"), None),
        (reply(page(NOINDEX), Content_Encoding="none"), "page-noindex"),
        (cut_short, "page-unreachable"),
        (page(body="x" * 2**22), None),
        (429, "page-unchecked"),
        (reply(CHALLENGE, 403), "page-unchecked"),
        (reply(CHALLENGE, 503), "page-unchecked"),
        (reply(status=403, Cf_Mitigated="challenge"), "page-unchecked"),
        (CHALLENGE, "page-unchecked"),
        (page("<title>How a captcha works</title>"), None),
        (page(" " * 2**22), "page-unchecked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.slow
def test_what_a_page_can_answer(site, answer, code):
    site.routes["/other"] = page()
    result = validate(listing(site, {"a": answer}, "<lastmod>2024-05-01</lastmod>"), pages=True)
    assert [(f.code, f.url, f.line) for f in result] == (
        [(code, site.url + "/a", 3)] if code else []
    )


def test_a_redirect_names_its_hops_and_its_end(site):
    site.routes["/b"] = reply(status=301, Location="/c")
    (finding,) = validate(listing(site, {"a": redirect("/b")}), pages=True)
    assert finding.message == (
        f"{site.url}/a redirects to {site.url}/c in 2 hops (302, 301 from {site.url}/b), "
        "and then: HTTP 404 Not Found"
    )


def test_a_whole_page_counts_although_its_transfer_never_ends(site):
    def endless(handler):
        handler.begin(Content_Length=2**30)
        handler.wfile.write(page())
        stall(handler)

    assert validate(listing(site, {"a": endless}), pages=True, timeout=0.5, retries=0).ok


def test_language_links_are_compared_and_followed_once(site):
    own = hreflang("en", "/a") + hreflang("de", "/gone") + hreflang("fr", "/b")
    listed = hreflang("en", site.url + "/a", "xhtml:link")
    site.routes = {"/a": page(own), "/b": page(own)}
    site.routes["/s.xml"] = urlset(url(site.url + "/a", listed), url(site.url + "/b"))
    result = validate(site.url + "/s.xml", pages=True)
    assert [(f.code, f.url[-1]) for f in result] == [
        ("page-hreflang", "a"),
        ("page-hreflang-dead", "a"),
        ("page-hreflang-dead", "b"),
    ]
    assert [len(site.hits(path)) for path in ("/a", "/b", "/gone")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("links_of_a", "links_of_b", "codes"),
    [
        ("en=/a de=/b", "en=/a de=/b", {}),
        ("en=/a de=/b", "", {"hreflang-no-return": 1}),
        ("de=/b", "en=/a de=/b", {"hreflang-no-self": 1}),
        ("en-UK=/a", "", {"hreflang-code": 1}),
        ("en=/a en=/b", "en=/a en=/b", {"hreflang-conflict": 2}),
        ("en=/a de=/a", "", {"hreflang-two-languages": 1}),
    ],
)
def test_language_links_in_html_get_the_rules_of_a_sitemap(site, links_of_a, links_of_b, codes):
    def linking(links):
        return page("".join(hreflang(*link.split("=")) for link in links.split()))

    source = listing(site, {"a": linking(links_of_a), "b": linking(links_of_b)})
    assert validate(source, pages=True).counts == codes


def test_a_link_back_is_not_asked_of_a_page_that_was_not_read(site):
    links = hreflang("en", "/a") + hreflang("de", "/b")
    source = listing(site, {"a": page(links), "b": reply(CHALLENGE, 403)})
    assert validate(source, pages=True).counts == {"page-unchecked": 1}
    site.routes["/b"] = page(links)
    assert not validate(source, sample=1).counts


def test_robots_txt_is_obeyed_at_every_hop(site):
    site.routes["/robots.txt"] = (
        b"User-agent: *\nDisallow: /no\nCrawl-delay: 0.05\nUser-agent: googlebot\nDisallow: /nor"
    )
    answers = {"no": page(), "nor": page(), "a": redirect("/not"), "b": page(), "c": page()}
    result = validate(listing(site, answers), pages=True)
    assert result.counts == {"url-disallowed": 1, "page-unchecked": 1, "page-redirect": 1}
    assert not [path for path, *_ in site.requests if path.startswith("/no")]
    assert site.requests[-1][2] - site.hits("/robots.txt")[-1][2] >= 0.15


@pytest.mark.parametrize("path", ["", "/s.xml"])
def test_a_robots_txt_that_comes_in_gzip_is_read(site, path):
    robots = f"User-agent: *\nDisallow: /a\nSitemap: {listing(site, {'a': page()})}"
    site.routes["/robots.txt"] = reply(gzip.compress(robots.encode()), Content_Encoding="gzip")
    assert validate(site.url + path).counts == {"url-disallowed": 1}


def test_the_advice_for_an_unchecked_page_fits_its_cause(sites):
    site, other = sites(), sites()
    site.routes["/a"] = CHALLENGE
    result = validate(pages(site.url + "/a", other.url + "/b"), base_url=site.url, pages=True)
    challenged, guarded = (f.message + f.fix for f in result if f.code == "page-unchecked")
    assert "user_agent=" in challenged and "allow_private=" not in challenged
    assert "allow_private=" in guarded and "delay" not in guarded


def test_no_page_is_fetched_while_robots_txt_fails(site):
    site.routes["/robots.txt"] = 500
    result = validate(listing(site, {"a": page()}), pages=True)
    assert (result.unchecked, result.failed, result.ok, site.hits("/a")) == (1, False, False, [])


def test_the_guard_holds_for_pages_and_their_links(sites):
    site, other = sites(), sites()
    listing(site, {"a": page(hreflang("de", other.url + "/de")), "b": redirect(other.url + "/b")})
    source = pages(site.url + "/a", site.url + "/b", other.url + "/c")
    assert validate(source, base_url=site.url, pages=True).unchecked == 2
    assert not other.requests
    validate(source, pages=True, allow_private=True)
    assert {path for path, *_ in other.requests} == {"/robots.txt", "/de", "/b", "/c"}


def test_cookies_are_not_kept(site):
    answers = {"a": reply(page(), Set_Cookie="language=de"), "b": page()}
    assert validate(listing(site, answers), pages=True, concurrency=1).ok
    assert "Cookie" not in site.hits("/b")[0][1]


def test_a_mirror_stands_for_the_live_site(site):
    live = "https://live.invalid"
    site.routes = {
        "/a": page(f'<link rel="canonical" href="{site.url}/a">'),
        "/b": page(f'<link rel="canonical" href="{live}/b">'),
    }
    source = pages(*(f"{live}/{path}" for path in "abc"))
    result = validate(source, pages=True, mirror={live: site.url})
    assert [(f.code, f.url) for f in result] == [("page-status", live + "/c")]


def test_a_sample_is_seeded_and_reaches_every_section(site):
    paths = [f"shop/p{n}x" for n in range(300)] + [f"blog/p{n}x" for n in range(100)] + ["help/a"]
    source = listing(site, dict.fromkeys(paths, 404))
    first, second = ([f.url for f in validate(source, sample=21)] for _ in range(2))
    assert first == second
    assert Counter(u.split("/")[3] for u in first) == {"shop": 15, "blog": 5, "help": 1}


@pytest.mark.slow
def test_a_host_that_slows_down_gets_fewer_requests_at_once(site):
    def slow(handler):
        site.closing.wait(0.3)
        handler.reply(page())

    answers = {f"a{n}": page() for n in range(40)} | {f"b{n}": slow for n in range(20)}
    assert validate(listing(site, answers), pages=True).ok
    starts = [request[2] for request in site.requests[-6:]]
    assert min(b - a for a, b in pairwise(starts)) > 0.01


def test_a_host_that_has_stopped_answering_is_left_alone(site, monkeypatch):
    monkeypatch.setattr("sitemapconv.net.hosts._MOST_TIMEOUTS", 2)
    source = listing(site, {f"a{n}": stall for n in range(9)})
    result = validate(source, pages=True, timeout=0.3, retries=0, concurrency=1)
    assert result.counts == {"page-unreachable": 2, "page-unchecked": 7}


def test_live_keeps_the_pages_that_pass_in_their_order(site):
    good = {f"p{n}": page() for n in range(70)}
    bad = {"gone": 404, "moved": redirect("/p1"), "hid": page("<meta name=robots content=none>")}
    source, progress = listing(site, bad | good), []
    text, report = converted(source, "txt", live=True, on_pages=lambda *n: progress.append(n))
    assert text.decode().split() == [f"{site.url}/{path}" for path in good]
    assert report.complete and progress[-1] == (73, 73)
    assert "left out 3 pages: 1 with an error status" in report.notes[-1]
    assert converted(source, "txt", live=True, limit=2)[0].split() == text.split()[:2]


@pytest.mark.parametrize(
    ("answer", "is_definite"),
    [
        *((status, True) for status in (404, 410)),
        *((status, False) for status in (400, 401, 403, 500, 503)),
        (reply(status=301, Location="/ok"), True),
        (reply(status=301, Location="/a"), False),
        (raw(b""), False),
        (cut_short, False),
        (redirect("/maintenance"), False),
        (lambda handler: redirect(f"/maintenance?from={handler.path}")(handler), False),
    ],
)
def test_live_leaves_a_page_out_only_for_a_definite_answer(site, answer, is_definite):
    site.routes |= {f"/maintenance{end}": page() for end in ("", "?from=/a", "?from=/b")}
    source = listing(site, {"ok": page(), "a": answer, "b": answer})
    text, report = converted(source, "txt", live=True, retries=0)
    assert (text.decode().split(), report.complete) == ([site.url + "/ok"], is_definite)


@pytest.mark.slow
def test_an_unchecked_page_makes_the_run_incomplete(site, folder):
    source = listing(site, {"a": page(), "b": reply(CHALLENGE, 403)})
    assert run("validate", source, "--pages", "--strict").returncode == 3
    (folder / "clean.xml").write_bytes(pages("old"))
    assert run(source, "--live", "-o", "clean.xml").returncode == 3
    assert E in (folder / "clean.xml").read_text()


@pytest.mark.slow
def test_the_audit_lists_each_kind_with_its_fix_and_pages(site, folder):
    answers = {"a": 404, "b": page('<link rel="canonical" href="/<img src=x>">'), "c": page()}
    done = run("validate", listing(site, answers), "--pages", "--html", "audit.html")
    assert "2 errors, 0 warnings in 3 URLs of 1 document; 3 pages checked" in done.err
    root = html.parse("audit.html").getroot()
    assert root.xpath("//table[contains(@class, 'data')]//td[1]/a/@href") == [
        site.url + p for p in ("/a", "/b")
    ]
    assert "Fix: restore the page" in root.text_content() and not root.xpath("//img")
    assert "without running JavaScript" in root.findtext(".//footer")


@needs_nginx
@pytest.mark.slow
def test_a_real_server_that_limits_its_rate_has_no_broken_pages(folder):
    (folder / "www").mkdir()
    for n in range(60):
        (folder / f"www/p{n}").write_bytes(page("<!--" + "x" * 50_000 + "-->"))
    zone = "gzip on; limit_req_zone $binary_remote_addr zone=z:1m rate=20r/s;"
    with nginx(folder, "limit_req zone=z burst=20 nodelay;", zone) as address:
        source = pages(*(f"{address}/p{n}" for n in range(61)))
        result = validate(source, base_url=address, pages=True)
    assert [(f.code, f.url) for f in result] == [("page-status", f"{address}/p60")]
