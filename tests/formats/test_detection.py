"""Documents that are no sitemap."""

import pytest
from helpers import Read, pages, urlset

import sitemapconv

CLEAN = pages("a", "b", "z")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (
            b"<!DOCTYPE html><title>Shop</title><feed><item><link>https://a.example/</link></item>",
            "HTML page titled 'Shop'",
        ),
        (b"<html><head><title>Just a moment...</title></head></html>", "bot challenge"),
        (b"<Error><Code>AccessDenied</Code></Error>", "AccessDenied"),
        (b"<project><url>https://example.com/</url></project>", "root is <project>"),
        (
            b"<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><a/></rdf:RDF>",
            "root is <rdf:RDF>",
        ),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "PNG"),
        (b"PK\x03\x04\0\0\0", "ZIP"),
        (bytes(range(256)) * 4, "binary"),
        (b"Hello", "text without URLs"),
        (b"Access Denied\nReference 18\nhttps://example.com/help\n", "error page"),
        (b"<html><title>How to</title><textarea>" + CLEAN + b"</textarea>", "HTML page"),
        (CLEAN[:70], "cut off"),
        (b'{"error": "gone"}', "JSON"),
        (b'{\n "version": "https://jsonfeed.org/version/1.1"\n}', "JSON"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xff\xff\xff\xff\xff", "gzip data is damaged"),
        (urlset("<url><loc>/a</loc></url>"), "base_url="),
    ],
)
def test_what_is_no_sitemap_is_named(data, words):
    with pytest.raises(sitemapconv.FormatError, match=words):
        Read(data)
