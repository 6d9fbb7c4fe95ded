"""What an XML sitemap has no room for, when it is read and when it is written."""

from helpers import E, Read, read_every_way, url, urlset, written

from sitemapconv import Entry, Extra, Image


def test_images_past_the_protocols_limit_are_reported():
    images = tuple(Image(f"{E}/{n}") for n in range(1002))
    data, report = written([Entry(E, images=images)], "xml")
    assert Read(data).entries[0].images == images[:1000]
    assert dict(report.losses) == {"images": 1}


def test_an_element_without_a_namespace_does_not_join_that_of_the_sitemap():
    extra = Extra("x:a", '<x:a xmlns:x="urn:x"><b/></x:a>', "sitemap")
    data, _ = written([Entry(E, extra=(extra,))], "xml")
    assert "sitemaps.org" not in Read(data).entries[0].extra[0].xml


def test_a_link_that_is_no_alternate_is_a_loss():
    read = read_every_way(urlset(url("a", f'<xhtml:link rel="canonical" href="{E}/b"/>')))
    assert (read.entries[0].alternates, read.losses) == ((), {"<xhtml:link rel=canonical>": 1})


def test_a_warning_of_the_parser_does_not_hide_an_earlier_error():
    read = read_every_way(urlset(url("a", '<q:a>1</q:a><b xmlns="relative"/>')))
    assert (read.paths, read.codes) == (["a"], {"prefix-undeclared"})


def test_an_entry_that_cannot_be_written_costs_no_other():
    urls = [f"{E}/a", f"{E}/{'x' * 3000}", f"{E}/b"]
    data, report = written(list(map(Entry, urls)), "xml")
    assert [entry.loc for entry in Read(data).entries] == [urls[0], urls[2]]
    assert report.entries == 2
    assert dict(report.problems.counts) == {"url-length": 1}
