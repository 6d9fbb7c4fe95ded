import os
import re

import pytest
from helpers import E, Read, run

import sitemapconv
from sitemapconv import Alternate, Image


def build(folder, files):
    for name, head in files.items():
        (path := folder / "public" / name).parent.mkdir(parents=True, exist_ok=True)
        page = f"<!doctype html><html><head>{head}</head><body>x" if isinstance(head, str) else None
        path.write_bytes(page.encode() if page else head)


def test_the_pages_are_listed_and_the_others_counted(folder):
    build(
        folder,
        {
            **dict.fromkeys(["index.html", "blog/index.html", "blog/é #1.htm", "myindex.html"], ""),
            **dict.fromkeys(["404.html", "de/404/index.html", ".git/a.html", "style.css"], ""),
            "pretty.html": f'<link rel="canonical" href="{E}/docs/pretty">',
            "reloads.html": '<meta http-equiv="refresh" content="60">',
            "copy.html": '<link rel="canonical" href="blog/">',
            "old.html": '<META HTTP-EQUIV="Refresh" content="0; URL=/new">',
            "draft.html": '<script>"</head>"</script><meta name=Robots content="follow,NOINDEX">',
            "long.html": f'<style>{" " * 50_000}</style><meta name="googlebot" content="none">',
            "google1.html": b"google-site-verification: google1.html",
        },
    )
    read = Read("public", base_url=f"{E}/docs")
    paths = ["", "blog/", "blog/%C3%A9%20%231.htm", "myindex.html", "pretty", "reloads.html"]
    assert read.locs == [f"{E}/docs/{path}" for path in paths]
    assert not any(entry.lastmod for entry in read.entries) and read.complete
    assert read.reader.report.notes == [
        "left out of public: 2 for errors (404.html), 1 with another canonical (copy.html), "
        "2 with noindex (draft.html), 1 without HTML (google1.html), 1 that redirect (old.html)"
    ]


def test_each_head_gives_its_details(folder):
    head = """<!doctype html><meta charset="iso-8859-2"><title> Łódź &amp;\n more</title>
        <link rel="alternate" hreflang="de" href="/de/"><meta property="og:image" content="a.png">
        <link rel="alternate" hreflang="de" type="application/rss+xml" href="/de/feed">
        <meta property="article:modified_time" content="2024-05-01T09:00:00+02:00"><p>x"""
    dated = '<script type="application/ld+json">{"dateModified": "2024-06-01"}</script>'
    build(folder, {"index.html": head.encode("iso-8859-2"), "z.html": dated})
    first, second = Read("public", base_url=E).entries
    assert (first.title, first.lastmod.hour, second.lastmod.month) == ("Łódź & more", 9, 6)
    assert (first.alternates, first.images) == (
        (Alternate(f"{E}/de/", "de"),),
        (Image(f"{E}/a.png"),),
    )


def test_no_link_leads_out_of_the_folder(folder):
    build(folder, {"a.html": "", "../secret/b.html": "<title>Secret</title>"})
    for name, target in {"out": "../secret", "b.html": "../secret/b.html", "loop": "."}.items():
        os.symlink(target, folder / "public" / name)
    read = Read("public", base_url=E)
    assert read.paths == ["a.html"] and "3 behind a link" in read.reader.report.notes[0]


def test_the_command_writes_the_sitemap_into_the_folder(folder):
    build(folder, {"index.html": ""})
    assert "--base-url" in run("public/").err
    assert run("public/", "--base-url", E, "-o", "public/sitemap.xml").returncode == 0
    assert Read("public/sitemap.xml").locs == [f"{E}/"]
    os.remove("public/index.html")
    with pytest.raises(sitemapconv.SourceError, match="no HTML files"):
        Read("public", base_url=E)


def test_two_files_with_one_url_are_listed_once(folder):
    canonical = '<link rel="canonical" href="/a">'
    build(
        folder, {"index.html": "", "index.htm": "", "a.html": canonical, "a/index.html": canonical}
    )
    assert Read("public", base_url=E).paths == ["", "a"]


@pytest.mark.parametrize("start", ["", "<!-- built -->\n<!doctype html>"])
def test_a_charset_counts_however_the_page_starts(folder, start):
    page = f"{start}<meta charset=windows-1251><title>Привет</title>"
    build(folder, {"index.html": page.encode("cp1251")})
    assert Read("public", base_url=E).entries[0].title == "Привет"


@pytest.mark.parametrize(
    ("listed", "left_out"),
    [
        ([], ["403.html", "500.html", "50x.html", "503/index.html", "pt-br/500.html"]),
        (["2024/a.html", "200.html"], ["404/index.html"]),
        ([f"shops/{n}/index.html" for n in (403, 404, 405)], []),
        ([f"{n}/index.html" for n in (399, 404, 500)], ["404.html"]),
        (["rooms/404/index.html", "docs/v2/a.html"], ["docs/v2/404.html"]),
        (["tags/.net/index.html"], [".cache/index.html", "a/.git/x.html", "a/._b.html"]),
        (["a.shtml", "b.xhtml", "c/index.shtml"], []),
    ],
)
def test_which_files_are_pages(folder, listed, left_out):
    build(folder, dict.fromkeys(["a.htm", *listed, *left_out], "<title>Some page</title>"))
    expected = {re.sub(r"index\.s?html", "", name) for name in ["a.htm", *listed]}
    assert set(Read("public", base_url=E).paths) == expected


def test_a_title_tells_an_error_page_deep_in_a_site(folder):
    titles = {"errors/500.html": "500: Server error", "rankings/500.html": "The top 500"}
    build(folder, {name: f"<title>{title}</title>" for name, title in titles.items()})
    assert Read("public", base_url=E).paths == ["rankings/500.html"]


def test_a_page_is_judged_by_its_body_and_by_every_canonical(folder):
    files = {
        "a.html": "",
        "draft.html": b"<body>" + b"<p>x" * 9000 + b"<meta name=robots content=noindex>",
        "over.html": '<meta name=robots content="unavailable_after: 2020-01-01">',
        "two.html": "<link rel=canonical href=/two.html><link rel=canonical href=/a.html>",
    }
    build(folder, files)
    assert Read("public", base_url=E).paths == ["a.html"]


def test_a_site_that_was_built_for_another_host_is_an_error(folder):
    def elsewhere(name):
        return {name: f'<link rel="canonical" href="http://localhost:1313/{name}">'}

    build(folder, elsewhere("a.html"))
    with pytest.raises(sitemapconv.SourceError, match="name http://localhost:1313, and none"):
        Read("public", base_url=E)
    build(folder, {"index.html": ""})  # Now a.html may be a copy of an article.
    assert Read("public", base_url=E).paths == [""]
    build(folder, elsewhere("b.html"))
    assert not Read("public", base_url=E).complete
