"""Layers of gzip."""

import gzip

import pytest
from helpers import E, Read, chunked, pages, read_every_way

import sitemapconv

CLEAN = pages("a", "b", "z")


@pytest.mark.parametrize(
    ("data", "codes"),
    [
        (gzip.compress(CLEAN[:200]) + gzip.compress(CLEAN[200:]), set()),
        (gzip.compress(CLEAN) + b"\0" * 9, set()),
        (gzip.compress(CLEAN) + b"<!-- cached -->", {"gzip-trailing"}),
        (gzip.compress(gzip.compress(CLEAN)), {"gzip-nested"}),
        (b"\xef\xbb\xbf\r\n" + gzip.compress(CLEAN), {"text-before"}),
        (gzip.compress(CLEAN)[:-5], {"truncated"}),
    ],
)
def test_gzip(data, codes):
    read = read_every_way(data)
    assert (read.paths, read.codes) == (["a", "b", "z"], codes)


def test_a_list_cut_off_inside_gzip_gives_no_half_url():
    urls = [f"{E}/{n}/page" for n in range(2000)]
    data = gzip.compress("\n".join(urls).encode())
    for cut in range(1000, 1040):
        read = Read(data[:cut])
        assert read.locs == urls[: len(read.locs)] and not read.complete


URLS = [f"{E}/section-{n % 7}/page-{n}" for n in range(3000)]
LIST = gzip.compress("".join(url + "\n" for url in URLS).encode(), mtime=0)


def flipped(at):
    return LIST[:at] + bytes([LIST[at] ^ 1 << at % 8]) + LIST[at + 1 :]


@pytest.mark.slow
def test_no_flipped_bit_gives_a_wrong_url(folder):
    refused = 0
    for at in (*range(10, len(LIST), 37), *range(len(LIST) - 60, len(LIST))):
        (folder / "urls.gz").write_bytes(flipped(at))
        try:
            assert Read("urls.gz").locs == URLS, at
        except sitemapconv.FormatError as error:
            refused += "damaged" in error.reason
    assert refused > 200


@pytest.mark.parametrize("at", [3000, 5001, len(LIST) - 6])
def test_a_parser_says_that_what_it_gave_is_suspect(at):
    def given(size):
        parser = sitemapconv.Parser(on_problem=lambda _: None)
        entries = []
        with pytest.raises(sitemapconv.FormatError, match="already given are suspect"):
            for chunk in (*chunked(flipped(at), size), b""):
                entries += parser.feed(chunk)
        return entries

    assert given(1) == given(1000) == given(2**20)
