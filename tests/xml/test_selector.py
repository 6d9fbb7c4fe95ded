"""Batches after the first are selected with XPath, and never walked."""

from helpers import E, Read, url, urlset

from sitemapconv.formats.xml.columns import Column


def test_only_the_first_batch_of_a_regular_document_is_walked(monkeypatch):
    walked, walk = [], Column._walk
    monkeypatch.setattr(Column, "_walk", lambda c, namer: walked.append(c.size) or walk(c, namer))
    more = f"<priority>0.5</priority><image:image><image:loc>{E}/i</image:loc></image:image>"
    entries = Read(urlset(*(url(str(n), more) for n in range(20_000)))).entries
    assert [entry.images[0].loc for entry in entries] == [f"{E}/i"] * 20_000
    assert 0 < sum(walked) < 200


def test_thousands_of_attributes_in_one_entry_hide_no_others_link():
    junk = " ".join(f'a{n}="1"' for n in range(1000))
    link = f'<xhtml:link rel="alternate" hreflang="de" href="{E}/de"/>'
    read = Read(urlset(url("a", f"<xhtml:link {junk}/>"), url("b", link)))
    assert [len(entry.alternates) for entry in read.entries] == [0, 1]
